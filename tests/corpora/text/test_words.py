import pytest

import sensetag
from sensetag.corpora.reading import Reading
from sensetag.corpora.text.words import spelling
from sensetag.corpora.writing import convert
from sensetag.wordspace.space import split_words


@pytest.mark.parametrize(
    "form", ["m²", "½", "nº", "™", "…", "po'", "dell'", "tho'", "ação", "aquí"]
)
def test_plain_spellings_stay(form):
    assert spelling(form) == form


@pytest.mark.parametrize(
    ("model", "typed", "plain"),
    [
        ("en", "The oﬃcer sold ﬁsh and hor\xadses.", "The officer sold fish and horses."),
        ("en", "Ｔｈｅ 𝐝𝐨𝐠 𝑑𝑖𝑑𝑛'𝑡 eat Ⓑⓡⓔⓐⓓ.", "The dog didn't eat Bread."),
        (
            "en",
            "A well-\nknown but-\r\ncher left be\xad\ncause of it.",
            "A well-known butcher left because of it.",
        ),
        ("en", "An encyclopædia of manœuvres.", "An encyclopaedia of manoeuvres."),
        ("it", "E' l'universita' della citta'.", "È l'università della città."),
        ("it", "Partí perchè la virtú é piú rara.", "Partì perché la virtù è più rara."),
    ],
)
def test_a_tagger_sees_the_plain_spelling(model, typed, plain):
    tagger = sensetag.load(model)
    (found,), (expected,) = tagger.tag(typed), tagger.tag(plain)
    assert found.labels == expected.labels
    assert found.confidences == pytest.approx(expected.confidences, abs=1e-4)
    assert [typed[start:end] for start, end in found.offsets] == found.forms


def test_an_index_gets_the_plain_spelling():
    assert split_words("ﬁne hor-\nses, 𝐁𝐮𝐭\xadｃｈｅｒ") == ["fine", "horses", "butcher"]


@pytest.mark.parametrize("to", ["columns", "conllu", "dimsum", "text"])
def test_a_word_broken_across_lines_is_written_on_one(to, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"He fed two hor-\r\nses.")
    written = "".join(convert(tmp_path / "a.txt", to, Reading()))
    assert "hor-ses" in written
    assert "\nses" not in written
