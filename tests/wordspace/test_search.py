import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.wordspace.indexing import build_index


@pytest.fixture(scope="module")
def index(wiki, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    pages = [
        wiki.page("Po Valley", "The plain of the Po, the Po and the Po. [[Category:Plains]]"),
        wiki.page("Po", "The longest river of Italy. Sturgeon swim there. [[Category:Rivers]]"),
        wiki.page("Padus flumen", "", redirect="Po"),
        wiki.page("Mercury (god)", "A Roman messenger."),
        wiki.page("Mercury (planet)", "The planet nearest the Sun."),
        wiki.page("Città dell'arte", "A museum in Italy."),
    ]
    (folder / "wiki.xml").write_text(wiki.dump(pages), encoding="utf-8")
    return build_index([folder / "wiki.xml"], folder / "index")


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("po", ["Po", "Po Valley"]),
        ("FLUMEN", ["Po"]),
        ("rivers", ["Rivers", "Po"]),
        ("longest Italy", ["Po"]),
        ("citta dell’arte", ["Città dell'arte"]),
        ("arte", ["Città dell'arte"]),
        ('"river of italy"', ["Po"]),
        ('"italy of river"', []),
        ("title:italy", []),
        ("category:plains valley", ["Po Valley"]),
        ("sturgeon", []),
        ("Mercury (god)", ["Mercury (god)"]),
    ],
)
def test_search(index, query, titles):
    assert [hit.title for hit in index.search(query)] == titles


def test_lookup_by_title_or_other_name(index):
    assert [page.title for page in index.lookup("padus_flumen")] == ["Po"]
    assert [page.lead for page in index.lookup("mercury")] == [
        "A Roman messenger.",
        "The planet nearest the Sun.",
    ]
    assert index.lookup("Rivers") == index.lookup("") == []


@given(st.lists(st.sampled_from([*'"*?:()[~^ \\', "title:", "AND", "NOT ", "zzz"])).map("".join))
def test_no_sign_is_an_operator_or_a_syntax_error(index, query):
    # Of these pieces only `and` is a word of any page.
    expected = ["Po Valley"] if "AND" in query else []
    assert {hit.title for hit in index.search(query)} <= set(expected)


@pytest.mark.parametrize("query", ["*", "title:*", "*:*", "riv*", "r?ver", "rivr~", "NOT zzz"])
def test_wildcards_and_operators_find_nothing(index, query):
    assert index.search(query) == []


def test_the_command_keeps_pickles_out_of_the_index(index, run):
    before = sorted(index.folder.iterdir())
    assert run("search", index.folder, "rivers", "-n", 1).out == "category\tRivers\t1 page\n"
    hits = json.loads(run("search", index.folder, "roman", "messenger", "--json").out)
    assert hits == [{"kind": "page", "title": "Mercury (god)", "text": "A Roman messenger."}]
    assert sorted(index.folder.iterdir()) == before


def test_a_terminal_gets_no_control_character(tmp_path, run):
    page = {"title": "Dog \x1b[31m\nred", "text": "The dog \x9b2J barked."}
    (tmp_path / "a.jsonl").write_text(json.dumps(page))
    folder = build_index([tmp_path / "a.jsonl"], tmp_path / "index").folder
    shown = run("search", folder, "dog").out
    assert shown == "page\tDog \\u001b[31m red\tThe dog \\u009b2J barked.\n"
    shown = run("search", folder, "dog", "--json").out
    assert shown.isascii() and json.loads(shown)[0]["text"] == page["text"]
