import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from sensetag import storage
from sensetag.errors import SensetagError
from sensetag.wordspace.index import Index, Page
from sensetag.wordspace.random_indexing import build_random_space
from sensetag.wordspace.space import Space

# These were written by format version 1, and must always open. Never rebuild them.
FORMAT_1 = Path(__file__).parent / "fixtures/format-1"


def test_an_index_of_format_1_opens_whole():
    index = Index.load(FORMAT_1 / "index")
    words = list(index.words())
    text = " ".join(words[token] for token in index.tokens(2, 3))
    assert text == "a café is a place the café sells coffee"
    assert next(index.pages()) == Page("Dog", "A dog is a pet. The dog barks.", ("Pets",))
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


def test_an_edit_deep_in_a_large_model_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_MAX_HASHED_BYTES", 2 << 20)
    with storage.create(tmp_path, "model") as draft:
        draft.add_array("weights", np.zeros(3 << 20, np.uint8))
    np.load(tmp_path / "weights.npy", mmap_mode="r+")[3 << 19] = 1
    with pytest.raises(SensetagError, match="changed"):
        storage.open_stored(tmp_path)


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
    (folder / "notes.txt").touch()
    with pytest.raises(SensetagError, match=r"notes.txt, which would be lost"):
        storage.check_target(folder, "space")
