import hashlib
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from sensetag import load
from sensetag.core import storage
from sensetag.core.errors import SensetagError
from sensetag.core.staging import guarding_inputs
from sensetag.corpora.wikipedia.articles import ArticleSummary
from sensetag.wordspace.index import Index
from sensetag.wordspace.random_indexing import build_random_space
from sensetag.wordspace.space import Space

# These were written by format version 1, and must always open. Never rebuild them.
FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1"


def test_an_index_of_format_1_opens_whole():
    index = Index.load(FORMAT_1 / "index")
    words = list(index.words())
    text = " ".join(words[token] for token in index.tokens(2, 3))
    assert text == "a café is a place the café sells coffee"
    assert next(index.pages()) == ArticleSummary("Dog", "A dog is a pet. The dog barks.", ("Pets",))
    members = dict(zip(index.categories(), map(list, index.category_pages()), strict=True))
    assert members == {"Pets": [0, 1], "Places": [2]}
    assert index.search("cafe")[0].title == "Café"
    assert build_random_space(index, "pages", min_count=3).words == ["a", "is", "the"]


def test_a_space_of_format_1_opens_whole():
    space = Space.load(FORMAT_1 / "space")
    assert space.words == ["a", "is", "the", "dog", "pet", "cat", "café"]
    assert space.counts.tolist() == [6, 3, 3, 2, 2, 2, 2]
    assert sorted(space.vectors[space.find("Dog")]) == [-2, 0, 0, 0, 0, 0, 0, 2]
    assert space.neighbours("dog", 1) == [("pet", pytest.approx(1))]
    assert space.provenance["index"] == Index.load(FORMAT_1 / "index").hash


def edit_manifest(**changes):
    return lambda data: json.dumps(json.loads(data) | changes).encode()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("vectors.npy", lambda data: data[:-1], "vectors.npy has been cut short or changed"),
        ("vectors.npy", lambda data: data[:-1] + b"?", "cut short or changed"),
        ("words.json.gz", None, "words.json.gz is missing"),
        ("manifest.json", None, "it has no manifest.json"),
        ("manifest.json", lambda data: data[:50], "cannot be read"),
        ("manifest.json", edit_manifest(settings={}), "has been edited"),
        ("manifest.json", edit_manifest(format_version=99), "upgrade sensetag"),
    ],
)
def test_damage_is_named(tmp_path, name, damage, message):
    file = shutil.copytree(FORMAT_1 / "space", tmp_path / "space") / name
    if damage:
        file.write_bytes(damage(file.read_bytes()))
    else:
        file.unlink()
    with pytest.raises(SensetagError, match=message):
        Space.load(file.parent)


def store(folder, card="# A model\nFirst\n", **arrays):
    with storage.create(folder, "model") as draft:
        for name, array in (arrays or {"weights": np.ones(3)}).items():
            draft.add_array(name, array)
        (draft.folder / "README.md").write_text(card)


def test_a_large_file_is_read_again_only_once_it_is_touched(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_LARGE_BYTES", 2 << 20)
    read, sha256 = [], storage.sha256_of
    monkeypatch.setattr(storage, "sha256_of", lambda path: read.append(path.name) or sha256(path))
    store(tmp_path, weights=np.ones(3 << 20, np.uint8))
    storage.open_stored(tmp_path)
    assert read.count("weights.npy") == 1
    storage.open_stored(tmp_path, reread=True)
    assert read.count("weights.npy") == 2

    file = tmp_path / "weights.npy"
    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        np.load(file, mmap_mode="r+")[3 << 19] = 0
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    for _ in range(2):
        with pytest.raises(SensetagError, match="changed"):
            storage.open_stored(tmp_path)


def test_a_large_array_of_format_1_is_known_by_its_ends(tmp_path):
    data = bytes(range(256)) * (3 << 12)
    ends = hashlib.sha256(data[: 1 << 20] + data[-1 << 20 :]).hexdigest()
    for content, is_whole in ((data, True), (data[:-1] + b"?", False)):
        (tmp_path / "a.npy").write_bytes(content)
        expected = {"bytes": len(data), "sha256_of_ends": ends}
        assert storage.matches(tmp_path / "a.npy", expected) == is_whole


def test_a_mistyped_name_lists_the_built_in_ones():
    with pytest.raises(SensetagError, match=r"no such folder. Built in: en\b"):
        storage.open_stored(storage.locate("english"), "model")


def test_a_failed_write_keeps_what_was_stored(tmp_path):
    folder = shutil.copytree(FORMAT_1 / "space", tmp_path / "space")
    with pytest.raises(KeyboardInterrupt), storage.create(folder, "space") as draft:
        draft.add_array("vectors", np.zeros(3))
        raise KeyboardInterrupt
    assert Space.load(folder).hash == Space.load(FORMAT_1 / "space").hash
    assert list(tmp_path.iterdir()) == [folder]


def test_only_a_folder_of_the_same_kind_is_replaced(tmp_path):
    folder = shutil.copytree(FORMAT_1 / "space", tmp_path / "space")
    with pytest.raises(SensetagError, match="is not a sensetag index"):
        storage.check_target(folder, "index")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("edit", ["{}\nMy notes\n", "My notes\n{}"])
def test_notes_stay_in_the_card_however_often_it_is_rewritten(tmp_path, edit, line_end):
    card = tmp_path / "README.md"
    store(tmp_path)
    card.write_text(edit.format(card.read_text()), newline=line_end)
    for text in ("# A model\nSecond\n", "# A model\nThe third\n"):
        store(tmp_path, text)
        assert card.read_text() == edit.format(text)


def test_a_card_that_was_edited_within_is_kept_beside_the_new_one(tmp_path):
    for number in (1, 2):
        store(tmp_path)
        (tmp_path / "README.md").write_text(f"# My model {number}\nFirst\n")
    store(tmp_path)
    cards = {path.name: path.read_text()[:12] for path in tmp_path.glob("*.md")}
    assert cards.pop("README.md").startswith("# A model")
    assert cards == {"README.earlier.md": "# My model 1", "README.earlier-2.md": "# My model 2"}


def test_the_users_own_files_are_kept_and_never_copied_on(tmp_path):
    folder = tmp_path / "model"
    store(folder)
    (folder / "runs").mkdir()
    for name in ("runs/log.txt", ".hidden", "bias.npy"):
        (folder / name).write_text(name)
    (folder / "link").symlink_to("nowhere")
    store(folder, bias=np.zeros(2))
    assert (folder / "runs/log.txt").read_text() == "runs/log.txt"
    assert (folder / "bias.earlier.npy").read_text() == "bias.npy"
    assert (folder / ".hidden").exists() and (folder / "link").is_symlink()
    assert not (folder / "weights.npy").exists()
    storage.open_stored(folder).copy_to(tmp_path / "copy")
    copied = sorted(path.name for path in (tmp_path / "copy").iterdir())
    assert copied == ["README.md", "bias.npy", "manifest.json"]


def test_a_replaced_folder_keeps_its_permissions(tmp_path):
    folder = tmp_path / ("é" * 127)
    store(folder)
    modes = {"": 0o750, "manifest.json": 0o600, "weights.npy": 0o640}
    for name, mode in modes.items():
        (folder / name).chmod(mode)
    store(folder, weights=np.ones(2), bias=np.ones(2))
    modes["bias.npy"] = 0o600
    assert {name: (folder / name).stat().st_mode & 0o777 for name in modes} == modes


def test_a_run_that_was_killed_between_two_renames_loses_nothing(tmp_path):
    earlier = tmp_path / ".model.partial-99999999/earlier"
    store(earlier)
    (earlier / "notes.txt").write_text("mine")
    store(tmp_path / "model")
    assert (tmp_path / "model/notes.txt").read_text() == "mine"
    assert not earlier.parent.exists()


def test_a_folder_that_the_command_has_read_is_not_replaced(tmp_path):
    store(tmp_path)
    with guarding_inputs(), pytest.raises(SensetagError, match="also an input"):
        storage.open_stored(tmp_path)
        store(tmp_path)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs a list of mapped files")
def test_a_loaded_model_maps_none_of_the_files_that_saving_replaces(tmp_path, pet_model):
    folder = shutil.copytree(pet_model, tmp_path / "model")
    model = load(folder)
    labels = model.tag("Dogs bark.")[0].labels
    assert str(folder) not in Path("/proc/self/maps").read_text()
    model.save(folder)
    assert load(folder).tag("Dogs bark.")[0].labels == labels


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs a list of mapped files")
def test_a_built_in_holds_few_files_open():
    stored = storage.open_stored(storage.locate("en-large"))
    open_before = len(list(Path("/proc/self/fd").iterdir()))
    names = [name.removesuffix(".npy") for name in stored.files if name.endswith(".npy")]
    arrays = list(map(stored.array, names))
    assert len(list(Path("/proc/self/fd").iterdir())) - open_before < 10 < len(arrays)


def test_saving_advises_no_option_that_it_lacks(tmp_path, pet_model):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(SensetagError, match=r"not a sensetag model: choose a new folder$"):
        load(pet_model).save(tmp_path)


def test_a_card_keeps_a_files_name_as_text(tmp_path):
    with storage.create(tmp_path, "model") as draft:
        draft.provenance["files"] = ["<a|b>\udc80"]
        draft.write_card("A tagger", {"trained_on": draft.provenance, "space": None}, "Notes")
    assert (tmp_path / "README.md").read_text().splitlines()[4:] == [
        r"| trained on | files: \<a\|b\>\udc80 |",
        "",
        "Notes",
    ]
    assert storage.open_stored(tmp_path).provenance == draft.provenance


def test_a_file_that_a_built_in_has_is_stored_once(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "BUILTIN", tmp_path)
    store(tmp_path / "first", weights=np.ones(3), bias=np.ones(2))
    with storage.create(tmp_path / "second", "model", ["first"]) as draft:
        draft.add_array("weights", np.ones(3))
        draft.add_array("bias", np.zeros(2))
    assert not (tmp_path / "second/weights.npy").exists()
    storage.open_stored(tmp_path / "second").copy_to(tmp_path / "copy")
    copy = storage.open_stored(tmp_path / "copy")
    assert [copy.array(name).tolist() for name in ("weights", "bias")] == [[1, 1, 1], [0, 0]]
    store(tmp_path / "first", weights=np.zeros(3))
    with pytest.raises(SensetagError, match=r"weights\.npy has been cut short or changed"):
        storage.open_stored(tmp_path / "second")
