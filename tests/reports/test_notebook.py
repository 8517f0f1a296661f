import pickle

from sensetag import load
from sensetag.corpora.sentence import Sentence, TaggedText
from sensetag.reports.colours import COLOURS


def test_what_a_model_returns_shows_in_colour(pet_model):
    model = load(pet_model)
    tagged = model.tag("Dogs bark. The cats sleep.")
    assert tagged == list(tagged) == pickle.loads(pickle.dumps(tagged))
    for shown in (tagged, tagged[:1], tagged[0], next(model.tag_many(["Dogs bark."]))):
        assert f'<mark style="background: {COLOURS["noun.animal"]}' in shown._repr_html_()
    assert "cats" not in tagged[:1]._repr_html_()


def test_words_and_classes_stay_text():
    fragment = Sentence(["<img>", "<img>"], labels=['B-"><img>', "O"])._repr_html_()
    assert "<img" not in fragment
    assert fragment.count("&lt;img&gt;") == 4


def test_a_lone_surrogate_is_spelt_out():
    assert b"\\ud83d" in Sentence(["\ud83d"], labels=["B-\ud83d"])._repr_html_().encode()


def test_a_long_text_is_cut_short_and_says_so(tag):
    fragment = TaggedText(tag("The sailors slept. " * 300))._repr_html_()
    assert fragment.count("<mark") == 200
    assert "The first 200 of 300 sentences" in fragment


def test_an_untagged_sentence_is_printed_as_usual():
    assert Sentence(["Dogs"])._repr_html_() is None
