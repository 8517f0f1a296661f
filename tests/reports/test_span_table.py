import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.reports.csv_output import as_text
from sensetag.reports.outputs import SpanTable

labels = st.sampled_from(["O", "_", *(f"{place}-{name}" for place in "BIESLU" for name in "xy")])
pieces = ["dog", "Cat", "=", ",", '"', ". ", " ", "\n\n", "\xa0", "\u200b", "hor-\nses", "🙂"]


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
