import unicodedata

import pytest

import sensetag
from sensetag.core import storage
from sensetag.corpora.sentence import Sentence


def spans(model, text):
    return {
        span.text: span.supersense for each in sensetag.load(model).tag(text) for span in each.spans
    }


@pytest.mark.parametrize("name", ["en", "it"])
def test_they_are_small_and_have_a_card(name):
    folder = storage.locate(name)
    assert sum(file.stat().st_size for file in folder.iterdir()) < 20e6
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


@pytest.fixture(scope="module", params=["en", "en-large"])
def english(request):
    return sensetag.load(request.param)


@pytest.mark.parametrize(
    ("text", "word", "supersense"),
    [
        ("Right-click with the mouse and choose a folder.", "mouse", "noun.artifact"),
        ("The cat caught a mouse in the barn.", "mouse", "noun.animal"),
        ("A crane hoisted the girders into place.", "crane", "noun.artifact"),
        ("We built an app for commuters.", "app", "noun.communication"),
        ("Her uncle had covid twice.", "covid", "noun.state"),
        ("The senator tweeted an apology.", "tweeted", "verb.communication"),
        ("It was a gift to mankind.", "mankind", "noun.group"),
        ("He moved to the US last year.", "US", "noun.location"),
        ("Every body laughed at him.", "body", None),
        ("She never told any body.", "body", None),
    ],
)
def test_english_as_a_reader_would_have_it(english, text, word, supersense):
    found = {span.text: span.supersense for span in english.tag(text)[0].spans}
    assert found.get(word) == supersense


def test_a_name_keeps_its_class(english):
    text = "We drove to Ellingham. Ellingham was dull. They had lived in Ellingham for years."
    found = [
        s.supersense for each in english.tag(text) for s in each.spans if s.text == "Ellingham"
    ]
    assert found == 3 * ["noun.location"]


def test_multi_reads_the_wordnet_of_its_language(mini_wordnet):
    pytest.importorskip("transformers")
    (sentence,) = sensetag.load("multi", "it").tag("Il cane di Giacinto mangia il formaggio.")
    classes = [label[2:] for label in sentence.labels]
    assert classes[:4] == ["", "noun.animal", "", "noun.person"]
    assert classes[4:] == ["verb.consumption", "", "noun.food", ""]


@pytest.mark.parametrize(
    ("language", "problem"), [(None, "say which"), ("ja", "without spaces"), ("xx", "no wordnet")]
)
def test_multi_needs_a_language_that_it_can_read(mini_wordnet, language, problem):
    with pytest.raises(sensetag.SensetagError, match=problem):
        sensetag.load("multi", language)


def test_the_words_of_a_list_are_not_taken_for_verbs(english):
    tagged = english.tag("bread\n\nMilk\n\n- cheese\n\nbutter\n\nfresh eggs\n")
    found = {span.text: span.supersense for each in tagged for span in each.spans}
    assert found == dict.fromkeys(found, "noun.food") | {"fresh": "adj.all"}
    assert len(found) == 6


@pytest.mark.parametrize("name", ["it", "it-large", "multi"])
def test_nor_are_those_of_an_italian_list(mini_wordnet, name):
    if name == "multi":
        pytest.importorskip("transformers")
    tagged = sensetag.load(name, "it").tag("pane\n\npesce\n\nlatte\n\nformaggio\n")
    assert [each.labels[0][:6] for each in tagged] == 4 * ["B-noun"]


def test_en_large_gives_accented_english_words_their_lemmas_and_senses():
    (sentence,) = sensetag.load("en-large").tag("My fiancée runs two cafés.")
    found = {span.text: (span.lemma, span.sense) for span in sentence.spans}
    assert found["fiancée"] == ("fiancée", "fiancee.n.01")
    assert found["cafés"] == ("café", "cafe.n.01")
    (corrected,) = sensetag.load("en-large").tag("Two cafés.", corrections={"café": "my.place"})
    assert corrected.labels[1] == "B-my.place"


def test_en_large_finds_accented_units_and_compounds():
    (sentence,) = sensetag.load("en-large").tag("Beyoncé bought papier-mâché in São Paulo.")
    found = {span.lemma: span.sense for span in sentence.spans}
    assert found["são paulo"] == "sao_paulo.n.01"
    assert found["papier-mâché"] == "papier-mache.n.01"
    assert found["beyoncé"] is None
