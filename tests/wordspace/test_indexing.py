import bz2
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import SensetagError
from sensetag.corpora.wikipedia.articles import ArticleSummary
from sensetag.wordspace import indexing, random_indexing, window
from sensetag.wordspace.index import Index
from sensetag.wordspace.indexing import Numbering, build_index
from sensetag.wordspace.random_indexing import build_random_space
from sensetag.wordspace.window import build_window_space

COMMAND = [sys.executable, "-m", "sensetag", "index", "--jobs", "1"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(indexing, "BATCH_BYTES", 2000)
    monkeypatch.setattr(random_indexing, "BATCH_TOKENS", 500)
    monkeypatch.setattr(window, "PAIRS_AT_ONCE", 2000)


@pytest.fixture
def dump(wiki, tmp_path):
    path = tmp_path / "wiki.xml"
    path.write_text(wiki.dump(wiki.pages(40)))
    return path


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_an_index_holds_words_pages_and_category_documents(wiki, tmp_path, run):
    first = [
        wiki.page("Eridano", "#RINVIA [[Po]]", redirect="Po"),
        wiki.page("Arno", "L'Arno.[[File:a.png|thumb|135px]][[Categoria:Fiumi]]"),
        wiki.page("Bad", "[//a " * 9000),
    ]
    second = [wiki.page("Po", "Il Po, il fiume.[[Categoria:Italia]][[Categoria:fiumi]]")]
    for name, pages in {"1.xml": first, "2.xml": second}.items():
        (tmp_path / name).write_text(wiki.dump(pages))
    # The second run finds the first one's index in the folder that it reads.
    for _ in range(2):
        result = run("index", tmp_path, "-o", tmp_path / "index", "-j", 1)
    assert "2 pages, 2 categories, 1 redirect," in result.err
    assert '1.xml: "Bad": its markup is too costly' in result.err
    assert '"Bad"' in (tmp_path / "index/skipped.txt").read_text()

    index = Index.load(tmp_path / "index")
    words = list(index.words())
    assert words == ["l'", "arno", "il", "po", "fiume"]
    assert [words[token] for token in index.tokens(1, 2)] == ["il", "po", "il", "fiume"]
    assert list(index.pages())[1] == ArticleSummary(
        "Po", "Il Po, il fiume.", ("Italia", "Fiumi"), ("Eridano",)
    )
    members = dict(zip(index.categories(), map(list, index.category_pages()), strict=True))
    assert members == {"Fiumi": [0, 1], "Italia": [1]}
    assert index.totals["skipped"] == 1


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("<ns>14</ns><revision><text>x</text></revision>", "no article"),
        ("<revision><text>{{stub}}</text></revision>", "no article"),
        ('<revision><text bytes="5" id="1"/></revision>', "stub dump"),
    ],
)
def test_a_dump_with_no_text_is_an_error_that_leaves_nothing(wiki, tmp_path, run, page, message):
    (tmp_path / "a.xml").write_text(wiki.dump([f"<page><title>A</title>{page}</page>"]))
    result = run("index", tmp_path / "a.xml", "-o", tmp_path / "index", "-j", 1)
    assert result.status == 1
    assert message in result.err
    assert names(tmp_path) == ["a.xml"]


def test_spawned_workers_and_a_cluster_give_the_same_output(wiki, tmp_path, small_batches):
    distributed = pytest.importorskip("distributed")
    dump = tmp_path / "wiki.xml.bz2"
    lines = wiki.dump(wiki.pages(40)).encode().splitlines(keepends=True)
    dump.write_bytes(b"".join(map(bz2.compress, lines)))

    def hashes(**workers):
        index = build_index([dump], tmp_path / "index", **workers)
        pages = build_random_space(index, "pages", dimensions=50, **workers)
        return index.hash, pages.hash, build_window_space(index, **workers).hash

    alone = hashes(jobs=1)
    assert hashes(jobs=2) == alone
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        assert hashes(scheduler=cluster.scheduler_address) == alone
        assert cluster.scheduler.n_tasks > 10


def test_a_cut_off_dump_keeps_its_work_for_the_whole_one(dump, tmp_path, run, small_batches):
    whole, expected = dump.read_bytes(), build_index([dump], tmp_path / "expected").hash
    dump.write_bytes(whole[:-900])
    command = ("index", dump, "-o", tmp_path / "index", "-j", 1)
    result = run(*command)
    assert result.status == 1
    assert "cut off" in result.err and "index.unfinished" in result.err

    dump.write_bytes(whole)
    assert "Resuming after 3" in run(*command).err
    assert Index.load(tmp_path / "index").hash == expected
    assert names(tmp_path) == ["expected", "index", "wiki.xml"]

    dump.write_bytes(whole[:-900])
    assert "37 pages" in run(*command, "--allow-cut-off").err


@pytest.mark.parametrize("change", ["nothing", "input", "journal.jsonl", "tokens.npy", "zeros"])
def test_resuming_gives_what_a_fresh_run_does(dump, tmp_path, small_batches, change):
    def interrupt(stage, done, total):
        calls.append(done)
        if len(calls) == 6:
            raise KeyboardInterrupt

    calls = []
    with pytest.raises(KeyboardInterrupt):
        build_index([dump], tmp_path / "index", progress=interrupt)
    if change == "input":
        dump.write_text(dump.read_text().replace("only9\n", "edited\n"))
    elif change == "zeros":
        torn = tmp_path / "index.unfinished/tokens.npy"
        torn.write_bytes(torn.read_bytes()[:-40] + bytes(40))
    elif change != "nothing":
        torn = tmp_path / "index.unfinished" / change
        torn.write_bytes(torn.read_bytes()[:-2])
    stages = []
    resumed = build_index([dump], tmp_path / "index", progress=lambda *call: stages.append(call[0]))
    assert resumed.hash == build_index([dump], tmp_path / "fresh").hash
    assert stages.count("Checking the work done") == {"nothing": 6, "input": 1}.get(change, 5)


@posix_only
def test_a_killed_run_leaves_the_stored_index_whole_and_resumes(wiki, dump, tmp_path):
    target, journal = tmp_path / "index", tmp_path / "index.unfinished/journal.jsonl"
    earlier, lines = build_index([dump], target).hash, wiki.json_lines(50).encode() * 150
    with subprocess.Popen([*COMMAND, "-", "-o", target], stdin=subprocess.PIPE) as process:
        process.stdin.write(lines)
        process.stdin.flush()
        while process.poll() is None and not (journal.exists() and journal.stat().st_size):
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    assert Index.load(target).hash == earlier
    rerun = subprocess.run([*COMMAND, "-", "-o", target], input=lines, capture_output=True)
    assert b"Resuming after" in rerun.stderr
    assert Index.load(target).totals["pages"] == 7500
    assert names(tmp_path) == ["index", "wiki.xml"]


@posix_only
def test_a_full_disk_leaves_the_stored_index_whole(dump, tmp_path):
    import resource

    earlier = build_index([dump], tmp_path / "index").hash
    result = subprocess.run(
        [*COMMAND, dump, "-o", tmp_path / "index"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
        capture_output=True,
        text=True,
    )
    assert result.stderr.startswith("error:") and "Make room" in result.stderr
    assert Index.load(tmp_path / "index").hash == earlier
    assert names(tmp_path) == ["index", "wiki.xml"]


def test_the_folder_for_unfinished_work_is_not_taken_from_others(dump, tmp_path):
    unfinished = tmp_path / "index.unfinished"
    unfinished.mkdir()
    with FileLock(unfinished / "journal.lock"), pytest.raises(SensetagError, match="another run"):
        build_index([dump], tmp_path / "index")
    (unfinished / "notes.txt").write_text("mine")
    with pytest.raises(SensetagError, match="move it"):
        build_index([dump], tmp_path / "index")
    assert (unfinished / "notes.txt").exists()


def test_an_earlier_index_among_the_sources_is_not_read_as_text(tmp_path):
    (tmp_path / "a.txt").write_text("Dogs bark at night.")
    (tmp_path / "b.jsonl").write_text('{"text": "Cats purr."}\n{"text": broken\n')
    first = build_index(tmp_path, tmp_path / "first")
    assert (tmp_path / "first" / "skipped.txt").exists()
    assert build_index(tmp_path, tmp_path / "second").totals == first.totals


def test_progress_is_in_bytes_of_the_files(dump, tmp_path):
    calls = []
    build_index([dump], tmp_path / "index", progress=lambda *call: calls.append(call))
    assert calls[-1] == ("Indexing", dump.stat().st_size, dump.stat().st_size)


def test_a_long_document_overflows_no_count(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "la " * 70_000 + "fine"}))
    index = build_index([tmp_path / "a.jsonl"], tmp_path / "index")
    space = build_random_space(index, "pages", weighting="tf", min_count=1)
    assert list(space.counts) == list(space.vectors.max(axis=1)) == [70_000, 1]


@given(st.lists(st.lists(st.text("abc", max_size=3), unique=True)))
def test_names_are_numbered_as_a_dictionary_would(batches):
    numbering, expected = Numbering(), {}
    for names in batches:
        numbers, new = numbering.number(names)
        assert new == [name for name in names if name not in expected]
        assert numbers.tolist() == [expected.setdefault(name, len(expected)) for name in names]


@pytest.mark.parametrize(("option", "pages"), [("--header", 2), ("--no-header", 3)])
def test_the_header_option_says_whether_the_first_row_is_a_page(tmp_path, run, option, pages):
    (tmp_path / "a.csv").write_text("1,Dogs bark at night.\n2,Cats sleep all day.\n3,Birds sing.\n")
    assert run("index", tmp_path / "a.csv", option, "-o", tmp_path / "index", "-j", 1).status == 0
    assert Index.load(tmp_path / "index").totals["pages"] == pages
