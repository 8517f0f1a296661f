import pickle
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sensetag
from sensetag.core.errors import InputError
from sensetag.corpora.labels import to_iob2
from sensetag.tagger.corrections import Corrections


@pytest.fixture(scope="module")
def model():
    return sensetag.load("en")


def corrected(model, entries, tagged):
    """`tagged` is words, each with any label after a slash. So is the result."""
    forms, labels = zip(*((*word.split("/"), "O")[:2] for word in tagged.split()), strict=True)
    sentence = sensetag.Sentence(
        forms, labels=labels, confidences=[0.5] * len(forms), lemmatiser=model.lemmas
    )
    (result,) = pickle.loads(pickle.dumps(Corrections.open(entries, model)))([sentence])
    assert sentence.labels == labels
    assert result.labels == labels or list(result.labels) == to_iob2(result.labels)
    return " ".join(map("/".join, zip(forms, result.labels, strict=True))).replace("/O", "")


@pytest.mark.parametrize(
    ("entries", "before", "after"),
    [
        ({"bass": "noun.food"}, "Bass/B-adj.all , bass", "Bass/B-noun.food , bass/B-noun.food"),
        ({"be": "O"}, "it was/B-verb.stative", "it was"),
        ({"Will": "noun.person"}, "Will will WILL", "Will/B-noun.person will WILL/B-noun.person"),
        ({"apple": "A1", "Apple": "A2"}, "Apple apple", "Apple/B-A2 apple/B-A1"),
        (
            {"book": "noun.artifact"},
            "books/B-verb.social booked/B-verb.social",
            "books/B-noun.artifact booked/B-verb.social",
        ),
        ({"see": "X"}, "saw/B-noun.artifact saw/B-verb.perception", "saw/B-noun.artifact saw/B-X"),
        ({"fish": "X", "fish taco": "Y"}, "fish tacos/B-noun.food", "fish/B-Y tacos/I-Y"),
        ({"York": "X"}, "New/B-L York/I-L , York/B-L", "New/B-L York/I-L , York/B-X"),
        ({"in New": "L"}, "in New/B-L York/I-L", "in/B-L New/I-L York/B-L"),
        ({"wi-fi": "X"}, "Wi - Fi or wi-fi", "Wi/B-X -/I-X Fi/I-X or wi-fi/B-X"),
        ({"don’t care": "X"}, "do n't care", "do/B-X n't/I-X care/I-X"),
        ({"cafe\u0301": "X"}, "café", "café/B-X"),
    ],
)
def test_what_an_entry_matches(model, entries, before, after):
    assert corrected(model, entries, before) == after


WORDS = st.lists(st.sampled_from(["dog", "dogs", "Dog", "ran", "-", "_"]), min_size=1, max_size=3)


@given(st.dictionaries(WORDS.map(" ".join), st.sampled_from("OXY"), max_size=3), st.lists(WORDS))
def test_labels_stay_well_formed(model, entries, spans):
    words = [f"{word}/{'I' if at else 'B'}-X" for span in spans for at, word in enumerate(span)]
    result = corrected(model, entries, " ".join(["so", *words]))
    assert len(result.split()) == 1 + len(words)


CLEAN = "bass\tnoun.food\ncafé au lait\tnoun.food\n#food\tO\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\t", ";"),
        CLEAN.replace("\t", ", "),
        CLEAN.replace("\t", "  "),
        CLEAN.replace("\t", " = "),
        CLEAN.replace("\t", ",", 1),
        CLEAN.replace("noun.food", "Noun.Food").replace("O", "o"),
        unicodedata.normalize("NFD", CLEAN),
        "# Mine\n" + CLEAN.replace("\n", " # why\n", 1),
        "My corrections\t\nWord or phrase\tNew class\n" + CLEAN,
        "word class\n" + CLEAN.replace("\t", " "),
        ',class,word,note\n0,noun.food,bass,"a, b"\n1,noun.food,café au lait,\n2,O,#food,\n',
        "noun.food,bass\nnoun.food,café au lait\nO,#food\n",
    ],
)
def test_a_file_is_read_however_it_was_saved(model, tmp_path, text):
    (tmp_path / "own.csv").write_text(text, "utf-8", newline="")
    clean = dict(line.split("\t") for line in CLEAN.splitlines())
    assert Corrections.open(tmp_path / "own.csv", model) == Corrections.open(clean, model)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("cod\tnoun.fod", "Write noun.food"),
        ("cod\tfood", "Write noun.food"),
        ("cod\tnoun.seafish", "sensetag labels"),
        ("cod\t0", "starts with a letter"),
        ("New York", "no correction"),
        ("cod\tnoun.food\tnoun.animal", "head the columns"),
        ("bass\tnoun.animal", "already noun.food"),
        ("\tO", "expected 1 to 100 words"),
    ],
)
def test_a_faulty_line_is_named(model, tmp_path, line, problem):
    (tmp_path / "own.txt").write_text(f"bass\tnoun.food\n{line}\n")
    with pytest.raises(InputError, match=f"own.txt, line 2: .*{problem}"):
        Corrections.open(tmp_path / "own.txt", model)


def test_tag_applies_them_and_a_folder_is_tagged_again_when_they_change(run, tmp_path, pet_model):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("The cats sleep.")
    for name in ("PET", "noun.food"):
        (tmp_path / "own.txt").write_text(f"cats,{name}\n")
        options = "-m", pet_model, "--confidence", "--corrections", tmp_path / "own.txt"
        assert run("tag", tmp_path / "in", "-o", tmp_path / "out", *options).status == 0
        assert f"cats\tB-{name}\t1.0" in (tmp_path / "out/a.txt.tsv").read_text()
