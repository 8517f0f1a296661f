import random

import pytest

import sensetag
from sensetag.core.errors import SensetagError
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.features.gazetteer import Gazetteer
from sensetag.tagger.training import train


@pytest.fixture
def gazetteer(tmp_path):
    def gazetteer(text, name="list.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return Gazetteer.open(tmp_path / name)

    return gazetteer


@pytest.mark.parametrize(
    "text",
    [
        "New York\tLOC\nAnn\tPER\nCôte\tLOC\nRome\tLOC\n",
        "\ufeffNew_York;loc\r\n;\r\nANN;per\r\nCo\u0302te;loc\r\nRome;loc",
        'My names\n\nid,Type,Name\n1,LOC,"New York"\n2,PER,Ann\n3,LOC,Côte\n4,LOC,Rome\n',
        "# From an atlas\nLOC\tNew York\nPER\tAnn\nLOC\tCôte\nLOC\tRome\n",
        "Places\nLOC;Q60;New York;ok\nPER;Q7;Ann;ok\nLOC;Q8;Côte;ok\nLOC;Q9;Rome;ok\n",
        "Places,\nNew York,LOC\nAnn,PER\nCôte,LOC\nRome,LOC\n",
        "New York, LOC\nAnn, PER\nCôte, LOC\nRome, LOC\n",
    ],
)
def test_a_table_is_read_however_it_was_saved(text, gazetteer):
    assert gazetteer(text).entries == {
        "new york": "loc",
        "ann": "per",
        "côte": "loc",
        "rome": "loc",
    }


@pytest.mark.parametrize("first", ["place;sort", "eBay;shop"])
def test_a_first_row_in_another_spelling_is_asked_about(first, gazetteer, tmp_path):
    with pytest.raises(SensetagError, match="may be a header"):
        gazetteer(f"{first}\nParis;loc\nAnn;per\nRome;loc\n")
    assert len(Gazetteer.open(tmp_path / "list.txt", header=True).entries) == 3
    assert len(Gazetteer.open(tmp_path / "list.txt", header=False).entries) == 4


def test_a_title_is_no_entry(gazetteer):
    assert list(gazetteer("Cities of Europe\n\nParis\nRome\n").entries) == ["paris", "rome"]


def test_an_entry_with_several_classes_swaps_no_columns(gazetteer):
    assert gazetteer("Paris\tLOC\nParis\tPER\n").entries == {"paris": "loc|per"}


def test_a_plain_list_keeps_its_commas_and_quotes(gazetteer):
    found = gazetteer('Rome\nWashington, D.C.\n"Big" Apple\n')
    assert list(found.entries) == ["rome", "washington , d . c .", '" big " apple']


def test_the_longest_entry_matches_however_it_is_tokenised(gazetteer):
    found = gazetteer("New York\ta\nNew York Times\tb\nYork\tc\nYork\ta\nBaden-Baden\ta\n")
    words = ["New", "York", "Times", "in", "york", "Baden", "-", "Baden", "Baden-Baden", "New"]
    assert " ".join(found.labels([Sentence(words)])) == "B-b I-b I-b O B-a|c B-a I-a I-a B-a O"
    sentences = [Sentence(["New"], ["new"]), Sentence(["Yorks"], ["York"])]
    assert found.labels(sentences) == ["O", "O"]
    assert found.labels(sentences, use_lemmas=True) == ["O", "B-a|c"]


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("MYC2\tgene\nKRAS4\tgene\nIL6\tprotein\n", "myc2 kras4 il6"),
        ("CD8\tprotein\nCD20\tantigen\n", "cd8 cd20"),
        ("Bell\tname\nhammer\ttool\nsaw\ttool\nAnn\tname\n", "bell hammer saw ann"),
    ],
)
def test_what_a_cell_says_makes_no_header_and_swaps_no_columns(text, entries, gazetteer):
    assert list(gazetteer(text, "list.tsv").entries) == entries.split()


@pytest.mark.parametrize(("text", "message"), [("\n", "is empty"), ("a " * 101, "over 100 words")])
def test_what_is_no_gazetteer_is_refused(text, message, gazetteer):
    with pytest.raises(SensetagError, match=message):
        gazetteer(text)


@pytest.mark.parametrize("system", ["linear", "open-chunker"])
def test_a_model_carries_it_and_tags_names_that_the_corpus_lacks(
    system, gazetteer, lexicon, tmp_path
):
    choose = random.Random(0)
    kinds = {"".join(choose.sample("bcdfgaeiou", 6)): choose.choice("xy") for _ in range(120)}
    corpus = [
        Sentence(["the", "dog", word], labels=["O", "O", f"B-{kind}"])
        for word, kind in kinds.items()
    ]
    gazetteer("\n".join(word for word in kinds if kinds[word] == "x"))
    options = {"gazetteers": [tmp_path / "list.txt"], "lexicon": lexicon}
    train(corpus[:100], system, **options).save(tmp_path / "model")
    (tmp_path / "list.txt").unlink()
    model = sensetag.load(tmp_path / "model")
    tagged = [model.tag(" ".join(each.forms))[0].labels for each in corpus[100:]]
    assert tagged == [each.labels for each in corpus[100:]]


def test_it_is_refused_where_it_can_teach_nothing(gazetteer, corpus):
    with pytest.raises(SensetagError, match=r"no entry of list\.txt occurs"):
        train(corpus, gazetteers=[gazetteer("Atlantis")])
    with pytest.raises(SensetagError, match="closed-chunker uses no gazetteer"):
        train(corpus, "closed-chunker", gazetteers=[gazetteer("dog")])
