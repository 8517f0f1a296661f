import unicodedata

import pytest

import sensetag
from sensetag import storage
from sensetag.corpora.sentence import Sentence


def spans(model, text):
    return {
        span.text: span.supersense for each in sensetag.load(model).tag(text) for span in each.spans
    }


@pytest.mark.parametrize("name", ["en", "it"])
def test_they_are_small_and_have_a_card(name):
    folder = storage.locate(name)
    assert sum(file.stat().st_size for file in folder.iterdir()) < 15e6
    assert "model-labelled" in (folder / "README.md").read_text(encoding="utf-8")


def test_english_uses_context():
    assert spans("en", "She runs a small company.")["runs"] == "verb.social"
    assert spans("en", "The dog runs across the field.")["runs"] == "verb.motion"


def test_english_in_lower_case():
    found = spans("en", "we ate great pizza in new york with john")
    assert (
        found.items()
        >= {"pizza": "noun.food", "new york": "noun.location", "john": "noun.person"}.items()
    )


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_italian_raw_text(form):
    found = spans("it", unicodedata.normalize(form, "Il sindaco della città ha mangiato un’oliva."))
    assert list(found.values()) == ["noun.person", "noun.location", "verb.consumption", "noun.food"]


def test_italian_contractions_whole_and_split():
    whole, split = sensetag.load("it").label(
        [Sentence(text.split()) for text in ("il cane del medico", "il cane di il medico")]
    )
    assert whole == ["O", "B-noun.animal", "O", "B-noun.person"]
    assert split == ["O", "B-noun.animal", "O", "O", "B-noun.person"]
