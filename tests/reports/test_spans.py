import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.reports.span_table import SpanTable
from sensetag.reports.spans import Spans
from sensetag.reports.spreadsheet import as_text

labels = st.sampled_from(["O", "_", *(f"{place}-{name}" for place in "BIESLU" for name in "xy")])
tokens = st.tuples(st.sampled_from(["a", "b", "A"]), labels, st.sampled_from([0.25, 0.5, 1.0]))
pieces = ["dog", "Cat", "=", ",", '"', ". ", " ", "\n\n", "\xa0", "\u200b", "hor-\nses", "🙂"]


@given(st.lists(st.lists(tokens, max_size=6), max_size=4), st.sampled_from([0, 0.5]))
def test_they_are_the_spans_of_each_sentence(rows, least):
    columns = ([[token[at] for token in row] for at in range(3)] for row in rows)
    sentences = [Sentence(forms, labels=x, confidences=y) for forms, x, y in columns]
    expected = [
        (number, (tuple(span.text.split()), span.supersense), span.confidence)
        for number, sentence in enumerate(sentences)
        for span in sentence.spans
        if span.confidence >= least
    ]
    spans = Spans(sentences, least)
    distinct, places = spans.distinct()
    found = spans.owners, [distinct[at] for at in places], spans.confidences()
    assert list(zip(*found, strict=True)) == expected
    assert len(distinct) == len(set(distinct))


@given(st.lists(st.sampled_from(pieces), max_size=30), st.integers(0, 2500), st.data())
def test_the_table_has_the_fields_of_each_span(parts, offset, data):
    raw = list(Tokeniser().sentences("".join(parts), offset=offset))
    sentences = [
        each.with_labels([data.draw(labels) for _ in each.forms], [0.0626] * len(each))
        for each in (*raw, Sentence(["New", "York"], line=7))
    ]
    table, stream = SpanTable(), io.StringIO(newline="")
    table.write([table.render(sentences)], stream, "")
    _, *found = csv.reader(io.StringIO(stream.getvalue(), newline=""))
    assert found == [
        [
            *("text", *("" if at is None else str(at) for at in (span.start, span.end))),
            *(as_text(span.text), span.supersense, "0.063", str(each.line)),
            *(str(span.tokens.start), as_text(span.lemma)),
        ]
        for each in sentences
        for span in each.spans
    ]
