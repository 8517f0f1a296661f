import io
import re

import pytest
from lxml import html

from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import Block
from sensetag.corpora.formats.text import Text
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.tagged import TaggedBlock
from sensetag.reports.text_page import TextPageWriter, render_excerpts


def rows(page):
    found = html.fromstring(page).xpath("//table/*/tr")
    return [[cell.text_content() for cell in row] for row in found]


def test_each_document_has_its_metadata_and_figures(run, pet_model, tmp_path):
    table = tmp_path / "pets.csv"
    table.write_text('owner,text\n<Ann>,"Dogs bark. The cats sleep."\nBob,\nCy,Dogs bark.\n')
    page = run("tag", table, "--model", pet_model, "--to", "html", "--show", "Owner").out
    assert [row[1:5] for row in rows(page)] == [
        ["owner", "Words", "Spans", "noun.animal"],
        ["<Ann>", "5", "4", "400.0 (2)"],
        ["Bob", "0", "0", "0.0 (0)"],
        ["Cy", "2", "2", "500.0 (1)"],
    ]
    sections = html.fromstring(page).xpath("//section")
    assert [len(section.xpath(".//mark")) for section in sections] == [4, 0, 2]
    assert sections[0].xpath(".//dd/text()") == ["<Ann>"]


def test_metadata_is_shown_only_if_it_is_named(run, pet_model, tmp_path):
    table = tmp_path / "pets.csv"
    table.write_text("email,pet,text\nann@example.org,Rex,The dogs bark all day.\n")
    options = "--model", pet_model, "--to", "html"
    plain = run("tag", table, *options)
    assert "ann@" not in plain.out and "Rex" not in plain.out
    assert "quotes the texts" in plain.err and "leaves out 'email', 'pet'" in plain.err
    run("tag", table, *options, "--show", "pet", "-o", f"{tmp_path}/pages/")
    for name in ("pets.csv.html", "index.html"):
        page = (tmp_path / "pages" / name).read_text(encoding="utf-8")
        assert "ann@" not in page and "Rex" in page
    assert "has no 'age' for --show" in run("tag", table, *options, "--show", "age").err
    assert "is for pages" in run("tag", table, "--model", pet_model, "--show", "pet").err


def test_a_speaker_stands_above_each_turn(tag, text_page):
    sentences = tag("I left. So did they.\n\nWhy?")
    for sentence, speaker in zip(sentences, ["<Ann>", "<Ann>", "Bob"], strict=True):
        sentence.metadata = {"speaker": speaker}
    page = html.fromstring(text_page(sentences, show=["speaker"]))
    shown = [each.text_content() for each in page.xpath("//article//p")]
    assert shown == ["<Ann>", "I left. So did they.", "Bob", "Why?"]
    assert "Ann" not in text_page(sentences)


def test_a_lone_surrogate_breaks_no_page(text_page):
    sentence = Sentence(["half \ud83d"], labels=["B-\ud83d"])
    assert "half \\ud83d</mark>" in text_page([sentence])


def test_the_parts_of_a_long_document_are_one(tag):
    first, second = tag("The sailors left. Sailors slept.")
    parts = Document("a", sentences=[first]), Document("a", sentences=[second], is_continued=True)
    pieces = [render_excerpts((), TaggedBlock(Text(), Block(""), [part])) for part in parts]
    stream = io.StringIO()
    TextPageWriter().write(pieces, stream, "a")
    page = html.fromstring(stream.getvalue())
    assert page.xpath("//header/p/text()") == ["5 words, 3 spans"]
    assert [each.text_content() for each in page.xpath("//article//p")] == [
        "The sailors left. Sailors slept."
    ]


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        (["/private/a.txt"], []),
        (["/private/a.txt", "/tmp/b.txt"], ["a.txt", "b.txt"]),
        (["/private/x/a.txt", "../private/y/a.txt"], ["x/a.txt", "y/a.txt"]),
    ],
)
def test_a_page_gives_no_path_away(tag, text_page, sources, names):
    page = text_page([sentence for source in sources for sentence in tag("I left.", source)])
    assert "private" not in page
    assert re.findall("<h2>(.*)</h2>", page) == names


def test_a_book_on_one_line_is_cut_into_blocks(tag, text_page):
    page = html.fromstring(text_page(tag("The sailors left. " * 1000)))
    assert len(page.find_class("block")) > 2
    assert len(page.xpath("//mark")) == 2000
    assert len(page.xpath("//article//p[not(@class='continued')]")) == 1


def test_an_empty_text_gives_a_page(text_page):
    assert "0 words" in text_page([])
