import numpy as np
import pytest

from sensetag import Model, Sentence
from sensetag.tagger.decoder import Decoder, Scores
from sensetag.tagger.features import Features
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.systems import Scorer

# How much the word before it favours a place over a person, for a capitalised word.
CUES = {"in": 3, "with": -1, "said": -8, "": -1}


class Cues(Scorer):
    kind = "cues"

    def write(self, draft):
        raise NotImplementedError

    def scores(self, batch):
        rows = []
        for forms in batch.forms:
            for before, form in zip(["", *forms], forms, strict=False):
                if form.islower():
                    rows.append([20, 0, 0, 0, 0])
                elif before.istitle():
                    rows.append([0, 0, 0, 20, 20])
                else:
                    rows.append([0, 20 + CUES[before], 20, 0, 0])
        return Scores.of(np.array(rows, np.float32).reshape(-1, 5))


def tagged(*texts, documents=None):
    decoder = Decoder(["noun.location", "noun.person"])
    model = Model(Features(Inputs(), {}), Cues(), decoder, pools_names=True, system="cues")
    documents = documents or ["one"] * len(texts)
    return model.tag(Sentence(t.split(), document=d) for t, d in zip(texts, documents, strict=True))


def classes(*texts, **options):
    return [span.supersense[5:] for each in tagged(*texts, **options) for span in each.spans]


def test_a_name_keeps_its_class_unless_the_context_is_clear():
    texts = 3 * ["in Hartfield"] + ["with Hartfield", "Hartfield", "said Hartfield", "with Emma"]
    assert classes(*texts) == 5 * ["location"] + 2 * ["person"]


def test_a_name_of_several_words_moves_whole():
    last = tagged("in Box Hill", "in Box Hill", "with Box Hill")[-1]
    assert last.labels == ["O", "B-noun.location", "I-noun.location"]


def test_confidence_rises_with_agreement_and_stays_a_probability():
    alone, pooled = (tagged(*n * ["in Bath"])[0].spans[0].confidence for n in (1, 5))
    assert alone == pytest.approx(1 / (1 + np.exp(-3)), abs=1e-3)
    assert alone < pooled <= 1


@pytest.mark.parametrize("documents", [["a", "a", "b"], [None] * 3])
def test_other_documents_and_bare_sentences_stand_apart(documents):
    assert classes("in Bath", "in Bath", "with Bath", documents=documents)[-1] == "person"


def test_the_pool_spans_batches(monkeypatch):
    monkeypatch.setattr(Cues, "batch_tokens", 2)
    assert classes("with Bath", "", "no name", "in Bath", "in Bath") == 3 * ["location"]


def test_a_model_without_nouns_has_nothing_to_pool():
    decoder = Decoder(["LOC", "PER"])
    model = Model(Features(Inputs(), {}), Cues(), decoder, pools_names=True, system="cues")
    assert model.tag("with Bath")[0].labels == ["O", "B-PER"]
