import pickle
import unicodedata
from types import SimpleNamespace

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
    corrections = pickle.loads(pickle.dumps(Corrections.open(entries, model)))
    (result,) = corrections.apply([sentence]).sentences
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
        ({"luxur*": "X"}, "Luxury lux luxury-class", "Luxury/B-X lux luxury-class/B-X"),
        (
            {"lux*": "X", "luxur*": "Y", "luxury": "O"},
            "luxe luxurious luxury",
            "luxe/B-X luxurious/B-Y luxury",
        ),
        (
            {"room servic*": "X", "Ital*": "Y"},
            "room servicing italic Italy",
            "room/B-X servicing/I-X italic Italy/B-Y",
        ),
        ({"f*ck": "X"}, "f*ck flock", "f*ck/B-X flock"),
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
        "My corrections\t\nWord\tClass\n" + CLEAN,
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


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize("first", ["name tag,my.cost", "word,label", "O,my.cost", "text,my.cost"])
def test_a_word_makes_no_header_and_swaps_no_columns(model, tmp_path, first, header):
    text, name = first.split(",")
    (tmp_path / "own.csv").write_text(f"{first}\nbill,noun.possession\nfee,{name}\n")
    expected = Corrections.open({text: name, "bill": "noun.possession", "fee": name}, model)
    assert Corrections.open(tmp_path / "own.csv", model, header=header) == expected


@pytest.mark.parametrize("name", ["PET", "my.pet"])
def test_a_header_of_the_texts_takes_no_correction(model, tmp_path, name):
    (tmp_path / "own.csv").write_text(f"dog,{name}\nbe,O\n")
    assert Corrections.open(tmp_path / "own.csv", model, header=True).classes == [name]


def test_a_workbook_is_read(model, tmp_path, caplog):
    caplog.set_level("INFO", "sensetag")
    workbook = pytest.importorskip("openpyxl").Workbook()
    for row in [("Class", "Note", "Word"), ("PET", "mine", "dog")]:
        workbook.active.append(row)
    workbook.save(tmp_path / "own.xlsx")
    assert Corrections.open(tmp_path / "own.xlsx", model) == Corrections.open({"dog": "PET"}, model)
    assert caplog.text.count("line 1 is read as a header") == 1


def test_corrections_have_no_second_header_row(model, tmp_path):
    (tmp_path / "own.txt").write_text("bill, money\nwait*, money\nthe, my.the\n")
    assert len(Corrections.open(tmp_path / "own.txt", model, header=True).entries) == 3


def test_a_header_in_doubt_is_asked_about(model, tmp_path):
    (tmp_path / "own.tsv").write_text("Word or phrase\tNew class\n" + CLEAN, "utf-8")
    with pytest.raises(InputError, match=r"line 1: .*may be a header.*head the columns"):
        Corrections.open(tmp_path / "own.tsv", model)
    assert len(Corrections.open(tmp_path / "own.tsv", model, header=True).entries) == 3


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (b"Word or phrase,New class\ndog,noun.food\n", "head the columns `word` and `class`"),
        ("café,noun.food\n".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_remedy_names_no_option_that_tag_lacks(model, tmp_path, content, remedy):
    (tmp_path / "own.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"own.csv, line 1: .*{remedy}$") as raised:
        model.tag("A dog.", corrections=tmp_path / "own.csv")
    assert all(isinstance(part, str) for part in raised.value.message)


def test_entries_that_matched_in_no_block_are_named(model, caplog):
    corrections = Corrections.open({"dog": "X", "cat*": "X", "York": "X", "unicorn*": "X"}, model)
    texts = ["Two dogs barked.", "Cats left New York."]
    matched = [corrections.apply(model.tag(text)).matched for text in texts]
    corrections.report_unmatched(frozenset().union(*matched))
    assert caplog.messages[-1] == "corrections: 2 of 4 matched nothing: 'York', 'unicorn*'"


def test_many_unmatched_entries_are_named_by_class(model, caplog):
    entries = {f"word{number}": "XY"[number % 2] for number in range(14)}
    Corrections.open(entries, model).report_unmatched(range(0, 6, 2))
    assert caplog.messages[-3].startswith("Unmatched in Y, 7 of 7: 'word1', 'word3'")
    assert caplog.messages[-2] == "Unmatched in X, 4 of 7: 'word6', 'word8', 'word10', 'word12'"
    assert "11 of 14 matched nothing" in caplog.messages[-1]


@pytest.fixture
def large_model(model):
    return SimpleNamespace(classes=model.classes, tokeniser=model.tokeniser, has_senses=True)


SENSED = sensetag.Sentence(
    ["mouse", "mouse", "puppy", "hot", "dog"],
    labels=["B-noun.animal", "B-noun.artifact", "B-noun.animal", "B-noun.food", "I-noun.food"],
    confidences=[0.5] * 5,
    senses=["mouse.n.01", "mouse.n.02", "puppy.n.01", "hot_dog.n.01", None],
)


def test_a_synset_stands_for_all_below_it(large_model, mini_wordnet):
    entries = {"Animal.n.1": "BEAST", "hound.n.01": "PET", "food.n.01": "O", "car.n.01": "CAR"}
    corrections = pickle.loads(pickle.dumps(Corrections.open(entries, large_model)))
    (sentence,), matched = corrections.apply([SENSED])
    assert [(span.supersense, span.sense, span.confidence) for span in sentence.spans] == [
        ("BEAST", "mouse.n.01", 0.5),
        ("noun.artifact", "mouse.n.02", 0.5),
        ("PET", "puppy.n.01", 0.5),
    ]
    assert matched == {0, 1, 2}


def test_a_word_overrules_a_synset(large_model, mini_wordnet):
    corrections = Corrections.open({"animal.n.01": "BEAST", "puppy": "PET"}, large_model)
    assert corrections.apply([SENSED]).sentences[0].labels[:3:2] == ["B-BEAST", "B-PET"]


@pytest.mark.parametrize(
    ("entries", "senses"),
    [
        ({"mouse": "noun.animal"}, ["mouse.n.01", None, "puppy.n.01", "hot_dog.n.01", None]),
        ({"mouse": "O", "puppy": "PET"}, [None, None, "puppy.n.01", "hot_dog.n.01", None]),
        ({"puppy hot": "PET"}, ["mouse.n.01", "mouse.n.02", None, None, None]),
    ],
)
def test_a_sense_that_a_correction_contradicts_is_cleared(model, entries, senses):
    assert Corrections.open(entries, model).apply([SENSED]).sentences[0].senses == senses


def test_a_synset_needs_senses_and_must_exist(model, large_model, mini_wordnet, tmp_path):
    (tmp_path / "own.csv").write_text("be,O\ndog.n.07,PET\n")
    with pytest.raises(InputError, match=r"line 2: .*this model gives no senses"):
        Corrections.open(tmp_path / "own.csv", model)
    with pytest.raises(InputError, match=r"line 2: .*no synset dog\.n\.07.*dog\.n\.01"):
        Corrections.open(tmp_path / "own.csv", large_model)


def test_a_synset_needs_wordnet(large_model, monkeypatch, tmp_path):
    monkeypatch.setattr("sensetag.corpora.wordnet.files.nltk_folders", lambda: [tmp_path])
    with pytest.raises(InputError, match="sensetag download wordnet"):
        Corrections.open({"dog.n.01": "PET"}, large_model)


def test_tag_applies_them_and_a_folder_is_tagged_again_when_they_change(run, tmp_path, pet_model):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("The cats sleep.")
    for name in ("PET", "noun.food"):
        (tmp_path / "own.txt").write_text(f"cats,{name}\n")
        options = "-m", pet_model, "--confidence", "--corrections", tmp_path / "own.txt"
        assert run("tag", tmp_path / "in", "-o", tmp_path / "out", *options).status == 0
        assert f"cats\tB-{name}\t1.0" in (tmp_path / "out/a.txt.tsv").read_text()
