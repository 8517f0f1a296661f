import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sensetag
from sensetag import SensetagError, Sentence, distil, train

FORMAT_1 = Path(__file__).parents[2] / "fixtures/format-1"


def sentence(text):
    """Words as `form/label`, or bare where they are not annotated."""
    words = [[*word.split("/"), "_"] for word in text.split()]
    return Sentence([word[0] for word in words], labels=[word[1] for word in words])


def classes_in(model, text):
    return {span.text: span.supersense for each in model.tag(text) for span in each.spans}


@pytest.fixture(scope="module")
def en():
    return sensetag.load("en")


@pytest.fixture(scope="module")
def adapted_en(en):
    texts = [
        "He took an aspirin/B-DRUG for the pain .",
        "Doctors prescribe zorblax/B-DRUG daily .",
        "They/B-noun.person never paid the bill/O .",
        "The crane/B-noun.food was on the table .",
        "Nobody touched the crane at dinner .",
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "torch", None)
        return train(map(sentence, texts), init=en)


def test_a_new_class_an_unknown_word_and_a_plain_word_are_learnt(adapted_en):
    found = classes_in(adapted_en, "We bought aspirin and zorblax. They never paid the bill.")
    assert found["aspirin"] == found["zorblax"] == "DRUG"
    assert found["They"] == "noun.person"
    assert "bill" not in found


def test_a_correction_holds_where_the_word_is_not_annotated(adapted_en):
    assert classes_in(adapted_en, "Nobody touched the crane at dinner.")["crane"] == "noun.food"


def test_what_the_corpus_does_not_show_is_kept(en, adapted_en):
    text = "The old dog chased a cat across the river, and the teacher quickly ate an apple."
    assert classes_in(adapted_en, text) == classes_in(en, text)
    assert adapted_en.classes == (*en.classes, "DRUG")
    for name in ("language", "temperature", "pools_names"):
        assert getattr(adapted_en, name) == getattr(en, name)


@pytest.fixture(
    scope="module", params=["linear", "distilled", "format 1 network", "format 1 linear"]
)
def model(request, corpus, lexicon, space):
    if request.param.startswith("format 1"):
        return sensetag.load(FORMAT_1 / request.param.split()[-1])
    linear = train(corpus, lexicon=lexicon, space=space, use=["form"])
    if request.param == "linear":
        return linear
    student = distil(linear, corpus, passes=40)
    assert student.scorer.class_vectors is not None
    return student


def test_each_kind_learns_corrections_and_reopens(model, corpus, tmp_path):
    texts = ["the/O zorblax/B-DRUG slept", "a/O dog/B-noun.person slept", "Port/B-PORT Said/I-PORT"]
    corrected, before = list(map(sentence, texts)), model.scores(corpus)
    # The stored network is only 8 wide, and so learns slowly.
    is_narrow = model.scorer.kind == "network" and model.scorer.class_vectors is None
    adapted = train(corrected, init=model, passes=400 if is_narrow else 60)
    assert [labels[:2] for labels in adapted.label(corrected)] == [s.labels[:2] for s in corrected]
    assert classes_in(adapted, "the cats slept in New York")["cats"] == "noun.animal"
    assert np.array_equal(model.scores(corpus), before)
    adapted.save(tmp_path / "adapted")
    reopened = sensetag.load(tmp_path / "adapted")
    assert np.allclose(reopened.scores(corpus), adapted.scores(corpus), atol=1e-4)


def test_a_new_label_or_word_changes_no_score_before_it_is_learnt(model, corpus, monkeypatch):
    monkeypatch.setattr("sensetag.tagger.systems.cnn.learning.Learner.update", lambda *_: None)
    monkeypatch.setattr("sensetag.tagger.systems.linear._ADAPTING_GAIN", 0)
    new = sentence("the wolf/B-BEAST gave up zorblax/B-DRUG")
    adapted = train([new], init=model, passes=1)
    scores = adapted.scores([new, *corpus])[:, adapted.decoder.number(model.decoder.labels)]
    assert np.allclose(scores, model.scores([new, *corpus]), atol=1e-4)


def test_a_corpus_of_nouns_and_verbs_leaves_the_adjectives(en):
    text = "the/O big/O dog/B-noun.animal ate/B-verb.consumption quickly/O"
    adapted = train([sentence(text)] * 30, init=en, passes=10)
    found = classes_in(adapted, "the big dog ate quickly")
    assert (found["big"], found["quickly"]) == ("adj.all", "adv.all")


def test_a_label_set_of_its_own_replaces_the_models(model, corpus):
    own = [
        each.with_labels(["B-PET" if form == "cats" else "O" for form in each.forms])
        for each in corpus
    ]
    adapted = train(own * 3, init=replace(model, pools_names=True), passes=15)
    assert adapted.classes == ("PET",)
    assert adapted.label(corpus) == [each.labels for each in own]


def test_a_class_in_another_letter_case_is_the_models(pet_model):
    adapted = train([sentence("hens/B-NOUN.ANIMAL sleep")], init=pet_model)
    assert adapted.classes == sensetag.load(pet_model).classes
    assert classes_in(adapted, "hens sleep")["hens"] == "noun.animal"


def test_the_corpus_needs_the_columns_that_the_model_reads(corpus):
    with pytest.raises(SensetagError, match="has no lemmas"):
        train([sentence("hens/B-noun.animal")], init=train(corpus, passes=1))


def test_what_cannot_go_on_is_refused(corpus, pet_model):
    with pytest.raises(SensetagError, match="chunker cannot go on learning"):
        train(corpus, init=FORMAT_1 / "chunker")
    with pytest.raises(SensetagError, match="`init` takes a Model"):
        train(corpus, init=corpus)
    with pytest.raises(SensetagError, match="drop `language`"):
        train(corpus, init=sensetag.load(pet_model), language="it")
    with pytest.raises(SensetagError, match="no labelled span"):
        train([sentence("hens sleep")], init=pet_model)


def test_an_old_fine_tuned_model_cannot_go_on_but_lends_its_transformer(corpus):
    pytest.importorskip("transformers")
    with pytest.raises(SensetagError, match="give its folder as the `encoder`"):
        train(corpus, init=FORMAT_1 / "encoder")
    model = train(corpus, "encoder", encoder=FORMAT_1 / "encoder", passes=1)
    old = sensetag.load(FORMAT_1 / "encoder").scorer.word_pieces()
    assert model.scorer.word_pieces().embeddings == pytest.approx(old.embeddings, rel=0.01)
