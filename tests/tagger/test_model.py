import inspect
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest

import sensetag
from sensetag import SensetagError, Sentence


@pytest.fixture(scope="module")
def en():
    return sensetag.load("en")


def labels(sentences):
    return [list(sentence.labels) for sentence in sentences]


def test_the_api_is_imported_on_first_use():
    script = "import sensetag, sys; assert 'numpy' not in sys.modules; sensetag.Model"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not hasattr(sensetag, "Modle")


@pytest.mark.parametrize("name", sorted(set(sensetag.__all__) - {"SensetagError", "Results"}))
def test_every_public_parameter_is_documented(name):
    public = getattr(sensetag, name)
    text = inspect.getdoc(public)
    assert [each for each in inspect.signature(public).parameters if each not in text] == []


def test_many_texts_are_tagged_as_each_would_be_alone(en):
    texts = ["They rode to Ashcombe. It rained.", "Ashcombe smiled and said nothing.", " "]
    series = pandas.Series([*texts, None, np.nan, pandas.NA], index=range(9, 3, -1), dtype=object)
    expected = [labels(en.tag(text)) for text in texts] + 3 * [[]]
    assert list(map(labels, en.tag_many(series))) == expected


def test_many_texts_are_read_as_they_are_needed(en):
    assert labels(next(en.tag_many(iter(lambda: "A dog.", None))))[0][1] == "B-noun.animal"


@pytest.mark.parametrize("texts", ["one text", pandas.DataFrame({"text": ["a"]}), [3], [["a"]]])
def test_tag_many_refuses_what_is_not_many_texts(en, texts):
    with pytest.raises(TypeError, match=r"tag_many\(\) takes"):
        list(en.tag_many(texts))


@pytest.mark.parametrize("method", ["tag", "label", "probabilities"])
@pytest.mark.parametrize("given", [[["The", "dog"]], ["The dog."], Sentence(["dog"]), None])
def test_wrong_use_gets_a_plain_error(en, method, given):
    with pytest.raises(TypeError, match="a list of Sentence objects"):
        getattr(en, method)(given)


def test_labels_confidences_and_probabilities_agree(en):
    tagged = en.tag("Ann left Highbury for New York. Highbury was glad. She missed Highbury.")
    tagged = en.tag(replace(sentence, document="Emma") for sentence in tagged)
    for sentence, (found, rows) in zip(tagged, en.predict(tagged), strict=True):
        assert found == sentence.labels
        assert rows.sum(axis=1) == pytest.approx(1, abs=1e-4)
        for span in sentence.spans:
            share = rows[span.tokens[0], 1 + en.classes.index(span.supersense)]
            assert 0 < span.confidence <= share + 0.02


@pytest.mark.parametrize("system", ["distilled", "linear"])
def test_earlier_texts_change_no_bit_of_a_result(en, system):
    examples = Path(__file__).parents[2] / "examples"
    text, other = ((examples / name).read_text("utf-8") for name in ("harbour.txt", "reviews.csv"))
    model = en if system == "distilled" else sensetag.train(en.tag(other), space="en-window")
    # Each worker has met other words, and a copy has met none.
    fresh, used = (pickle.loads(pickle.dumps(model)) for _ in range(2))
    used.tag(other)
    assert used.tag(text) == fresh.tag(text)


def test_a_model_that_has_tagged_can_be_pickled(en):
    expected = labels(en.tag("The dogs barked."))
    assert labels(pickle.loads(pickle.dumps(en)).tag("The dogs barked.")) == expected


def test_a_model_of_one_language_refuses_another():
    assert sensetag.load("en", "English").language == "en"
    with pytest.raises(SensetagError, match='model="es-large"'):
        sensetag.load("en", "es")


@pytest.mark.parametrize(
    ("words", "supersense", "lemma"),
    [
        ("saw", "verb.perception", "see"),
        ("saw", "noun.artifact", "saw"),
        ("Took place", "verb.change", "take place"),
        ("ice creams", "noun.food", "ice cream"),
        ("United States", "noun.location", "united states"),
        ("Banks", "noun.person", "banks"),
        ("'m", "verb.stative", "be"),
        ("glorks", "noun.animal", "glorks"),
    ],
)
def test_the_class_decides_the_lemma(en, words, supersense, lemma):
    assert " ".join(en.lemmas.of_span(tuple(words.split()), supersense)) == lemma
