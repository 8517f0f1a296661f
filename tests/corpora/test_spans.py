import copy
import pickle
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import chunks
from sensetag.corpora.sentence import Sentence, Span, Spans
from sensetag.corpora.text.tokeniser import Tokeniser

LABELS = st.sampled_from(["O", "_", *(f"{prefix}-{name}" for prefix in "BIESLU" for name in "xy")])
TOKENS = st.tuples(
    st.sampled_from(["a", "b", "A"]),
    LABELS,
    st.sampled_from([0.25, 0.5, 1.0]),
    st.sampled_from([None, "dog.n.01"]),
)


@given(st.lists(st.lists(TOKENS, max_size=6), max_size=4), st.sampled_from([0, 0.5]))
def test_the_columns_hold_the_chunks_of_each_sentence(rows, least):
    sentences = []
    expected = []
    for number, row in enumerate(rows):
        forms, labels, confidences, senses = ([token[at] for token in row] for at in range(4))
        sentences.append(Sentence(forms, labels=labels, confidences=confidences, senses=senses))
        for start, stop, name in chunks(labels):
            text = " ".join(forms[start:stop])
            confidence = min(confidences[start:stop])
            if confidence >= least:
                expected.append((number, text, text.lower(), name, confidence, senses[start]))
    spans = Spans(sentences, least)
    texts, starts, ends = spans.locate()
    columns = [spans.sentence_numbers(), texts, spans.lemmas(), spans.supersenses]
    assert list(zip(*columns, spans.confidences(), spans.senses(), strict=True)) == expected
    assert starts == ends == [None] * len(spans)


@pytest.mark.parametrize("copies", [1, 30])
def test_raw_spans_are_cut_from_the_text(copies):
    text = "In New  York, it rained. " * copies
    labels = ["O", "B-x", "I-x", "O", "O", "B-y", "O"]
    sentences = [each.with_labels(labels) for each in Tokeniser("en").sentences(text)]
    texts, starts, ends = Spans(sentences).locate()
    assert texts == ["New  York", "rained"] * copies
    assert texts == [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert sentences[0].spans[0] == Span("New  York", "x", range(1, 3), None, 3, 12, "new york")


class Noted(Sentence):
    def __init__(self, note, forms):
        super().__init__(forms)
        self.note = note


@dataclass(slots=True)
class Slotted(Sentence):
    note: str = ""


@pytest.mark.parametrize("sentence", [Noted("mine", ["Dogs"]), Slotted(["Dogs"], note="mine")])
def test_a_subclass_survives_relabelling_copying_and_pickling(sentence):
    labelled = sentence.with_labels(["B-x"], [0.5])
    labelled.senses = ["dog.n.01"]
    labelled.lemmatiser = lambda each: ["dog"]
    assert sentence.labels is None
    assert copy.copy(labelled).lemmatiser is labelled.lemmatiser
    for other in copy.copy(labelled), copy.deepcopy(labelled), pickle.loads(pickle.dumps(labelled)):
        assert (type(other), other.note) == (type(sentence), "mine")
        assert other.spans == [Span("Dogs", "x", range(1), 0.5, lemma="dog", sense="dog.n.01")]
    assert labelled.with_labels(["B-y"]).senses is None
    with pytest.raises(SensetagError, match="`labels` must be a list"):
        sentence.with_labels([])
