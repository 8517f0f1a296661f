import csv
import io
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import Block
from sensetag.corpora.formats.text import Text
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.tagged import TaggedBlock
from sensetag.reports.csv_output import row_formatter
from sensetag.reports.outputs import choose_output

TEXT = "🙂 The sailors left New\r\nYork.\r\n\r\nThey drank “caffè”,\u2028then left."
OUTPUTS = {name: choose_output(name, None, waits=True) for name in ("spans", "jsonl", "html")}


def as_block(sentences):
    documents = [Document(each.source, sentences=[each]) for each in sentences]
    return TaggedBlock(Text(), Block(""), documents)


def written(output, *batches):
    stream = io.StringIO(newline="")
    output.write([output.rendering.render(as_block(batch)) for batch in batches], stream, "title")
    return stream.getvalue()


def rows_of(text, separator=","):
    stream = io.StringIO(text.removeprefix("\ufeff"), newline="")
    return list(csv.DictReader(stream, delimiter=separator))


def test_span_offsets_give_back_the_text(tag):
    rows = rows_of(written(OUTPUTS["spans"], tag(TEXT)))
    assert [row["text"] for row in rows] == ["sailors", "left", "New\r\nYork", "caffè", "left"]
    assert all(TEXT[int(row["start"]) : int(row["end"])] == row["text"] for row in rows)
    assert list(rows[0].values()) == [
        *("story.txt", "6", "13", "sailors", "noun.person", "0.75", "1", "2", "sailors")
    ]


@pytest.mark.parametrize("form", ["=SUM(A1)", "+1+1", "-2+3", "@cmd"])
def test_a_formula_stays_text(form):
    sentence = Sentence([form], labels=[f"B-{form}"], source=form, line=3)
    (row,) = rows_of(written(OUTPUTS["spans"], [sentence]))
    assert row["document"] == row["text"] == row["supersense"] == f"'{form}"
    assert (row["start"], row["line"]) == ("", "3")


def test_the_files_name_chooses_the_separator(tag):
    commas = written(choose_output("spans", "spans.csv"), tag(TEXT))
    tabs = written(choose_output("spans", "spans.TSV.gz"), tag(TEXT))
    assert commas.startswith("\ufeffdocument,") and tabs.startswith("document\t")
    assert rows_of(commas) == rows_of(tabs, "\t")


@given(st.lists(st.lists(st.text(',"\t\r\n aé'), min_size=2)), st.sampled_from(",\t"))
def test_any_cells_are_read_back(rows, separator):
    stream = io.StringIO("\n".join(map(row_formatter(separator), rows)), newline="")
    assert list(csv.reader(stream, delimiter=separator)) == rows


def test_spans_have_their_senses_if_the_model_gives_any(tag):
    (sentence,) = tag("Sailors left.")
    sentence.senses = ["sailor.n.01", None, None]
    rows = rows_of(written(choose_output("spans", None, has_senses=True), [sentence]))
    assert [row["sense"] for row in rows] == ["sailor.n.01", ""]
    spans = json.loads(written(OUTPUTS["jsonl"], [sentence]))["spans"]
    assert [span["sense"] for span in spans] == ["sailor.n.01", None]


def test_jsonl_has_a_sentence_a_line(tag):
    first, second = map(json.loads, written(OUTPUTS["jsonl"], tag(TEXT)).splitlines())
    assert TEXT[second["start"] : second["end"]] == second["text"]
    assert [TEXT[start:end] for start, end in first["offsets"]] == first["tokens"]
    assert first["spans"][2] == {
        "text": "New\r\nYork",
        "supersense": "noun.location",
        "confidence": 0.75,
        "start": 19,
        "end": 28,
        "tokens": [4, 6],
        "lemma": "new york",
    }


@pytest.mark.parametrize("name", OUTPUTS)
def test_batches_travel_and_do_not_show(name, tag):
    output = OUTPUTS[name]
    rendering = pickle.loads(pickle.dumps(output.rendering))
    sentences = tag(TEXT)
    pieces = [pickle.loads(pickle.dumps(rendering.render(as_block([each])))) for each in sentences]
    stream = io.StringIO(newline="")
    output.write([*pieces, output.rendering.render(as_block([]))], stream, "title")
    assert stream.getvalue() == written(output, sentences)


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_file_name_that_is_not_utf8_can_be_written(name, tag):
    assert b"caf\\" in written(OUTPUTS[name], tag(TEXT), tag(TEXT, "caf\udce8.txt")).encode()
