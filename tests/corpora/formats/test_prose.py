"""The formats that hold prose among other things."""

import io
import zipfile
from contextlib import suppress

import pytest

from sensetag.core import files
from sensetag.core.errors import InputError
from sensetag.corpora import source
from sensetag.corpora.reading import read_documents, read_sentences

PAGE = """<!DOCTYPE html><html><head><title>Site</title><style>body{color:red}</style></head>
<body><header>Log in</header><nav>Home</nav><script>var head;</script><!-- draft -->
<article><header><h1>Bones</h1></header><p>The <b>d</b>og&rsquo;s bone<sup>[1]</sup> &amp;
   the cat.<p hidden>Secret</p><table><tr><td>one<td>two<br>three</table></article>
<footer>Terms</footer></body></html><p>Late.</p>"""
TEI = """<?xml version="1.0"?><!DOCTYPE TEI SYSTEM "tei.dtd"><TEI xmlns="urn:tei">
<teiHeader><title>Edition</title></teiHeader><text><body><div><head>One</head>
<p><hi>S</hi>he read <title>Emma</title><note>A novel.</note> to the <choice><sic>dgo</sic>
<corr>dog</corr></choice>&mdash;twi
<lb break="no"/>ce.<fw>12</fw></p><lg><l>Roses are red</l><l>and so on</l></lg>
</div></body></text></TEI>"""
PLAY = "<PLAY><SPEECH><WHO>ANN</WHO><LINE>Go home.</LINE><LINE>Now.</LINE></SPEECH></PLAY>"
FEED = "<rss><item><text>&lt;p&gt;A &lt;b&gt;dog&lt;/b&gt;.&lt;/p&gt;</text></item></rss>"
MARKDOWN = """---
title: Notes
---
# A *dog*

It [barked](https://example.org/a)[^1] ![photo](a.png) loudly.

```python
print(cat)
```

[^1]: Twice.
"""
SRT = """1
00:00:01,000 --> 00:00:02,000
<i>We went to</i>

2
00:00:02,100 --> 00:00:03,000
the sea.
- Really?
"""
VTT = """WEBVTT

intro
00:01.000 --> 00:02.000 align:start
<v Ann>We <00:01.500><c.loud>went</c> to

NOTE checked
by Bo

second
00:02.000 --> 00:03.000
We went to
the sea &amp; back.
"""


def prose(path, **options):
    (document,) = read_documents(path, **options)
    return document.text


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def pdf(*pages):
    """PDFium finds the objects without a table of their places."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for lines in pages:
        text = (
            "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"T* ({each}) Tj" for each in lines) + " ET"
        )
        place = f"/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
        objects += [
            f"<</Type/Page{place}{font}>>",
            f"<</Length {len(text)}>>stream\n{text}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.html", PAGE, "Bones\n\nThe dog’s bone & the cat.\n\none\n\ntwo\nthree\n\nLate."),
        (
            "a.xml",
            TEI,
            "One\n\nShe read Emma to the dog—twice.\n\nRoses are red\nand so on\n\nA novel.",
        ),
        ("a.xml", PLAY, "ANN\n\nGo home.\nNow."),
        ("a.xml", FEED, "A dog."),
        ("a.srt", SRT, "We went to the sea.\n\nReally?"),
        ("a.vtt", VTT, "We went to the sea & back."),
    ],
    ids=["html", "tei", "play", "feed", "srt", "vtt"],
)
def test_markup_gives_its_prose_whatever_the_name(save, name, text, expected):
    assert prose(save(text, name)) == expected
    assert prose(save("\ufeff" + text.replace("\n", "\r\n"), "a.txt")) == expected


@pytest.mark.parametrize(
    ("name", "mark"),
    [
        *(("a.html", f"<sup>{text}</sup>") for text in ("4", "4,5", "6–8", "[1, 2]", "†")),
        ("a.html", '<a href="notes.xhtml#n1">1</a>'),
        ("a.html", '<sup><a href="#a">1</a>,<a href="#b">2</a></sup>'),
        ("a.xml", '<hi rend="superscript">4</hi>'),
        ("a.xml", "<sup>4</sup>"),
        ("a.xml", '<sup rend="small">4</sup>'),
        ("a.xml", '<xref rid="n1">1</xref>'),
    ],
)
def test_a_footnote_mark_is_no_part_of_its_word(save, name, mark):
    text = f'<p>The horse{mark} ran on the 4<sup>th</sup>, as in part <a href="#p">3</a> of it</p>'
    assert prose(save(text, name)) == "The horse ran on the 4th, as in part 3 of it"


def test_only_sup_is_raised_by_its_name(save):
    assert prose(save("<p>Ask <supervisor>12</supervisor> now</p>", "a.xml")) == "Ask 12 now"


def test_a_mark_that_holds_a_space_joins_no_words(save):
    assert prose(save("<p>horse<sup>4 </sup>ran</p>", "a.html")) == "horse 4 ran"


def test_docx_leaves_out_raised_numbers(tmp_path):
    document = pytest.importorskip("docx").Document()
    paragraph = document.add_paragraph()
    for at, text in enumerate(["The horse", "4,5 ", "ran on the 4", "th", " to the B12", "6", "."]):
        paragraph.add_run(text).font.superscript = bool(at % 2)
    document.save(tmp_path / "a.docx")
    assert prose(tmp_path / "a.docx") == "The horse ran on the 4th to the B12."


def test_pdf_leaves_out_raised_numbers(save):
    pytest.importorskip("pypdfium2")
    mark = ") Tj /F 7 Tf 5 Ts (4,5) Tj /F 12 Tf 0 Ts ("
    lines = [f"The horse{mark} ran to the B12.{mark}", "12 dogs ran too."]
    assert prose(save(pdf(lines), "a.pdf")) == "The horse ran to the B12.\n12 dogs ran too."


def test_markdown_gives_its_prose(save):
    assert prose(save(MARKDOWN, "a.md")) == "A dog\n\nIt barked loudly.\n\nTwice."


def test_a_chat_is_no_markup(save):
    assert prose(save("<ann> hello\n<bo> hi\n")) == "<ann> hello\n<bo> hi\n"


@pytest.mark.parametrize(
    "start", ['<?xml version="1.0" encoding="ISO-8859-1"?>', '<html><meta charset="latin1">']
)
def test_a_declared_encoding_is_used(save, start):
    assert prose(save(f"{start}<p>café</p>".encode("latin1"))) == "café"


def test_xml_reads_no_other_file_and_does_not_swell(save):
    secret = save("hidden", "secret.txt")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for entities in (f'<!ENTITY e9 SYSTEM "{secret}">', f'<!ENTITY e0 "ha">{laughs}'):
        with pytest.raises(InputError, match="not well-formed"):
            prose(save(f"<!DOCTYPE a [{entities}]><a>&e9;</a>", "a.xml"))


def test_a_deep_page_is_whole_or_refused(save):
    assert prose(save("<b>a " * 1000, "a.html")).count("a") == 1000
    # Only newer versions of libxml2 have a limit.
    with suppress(InputError):
        assert prose(save("<b>a " * 5000, "a.html")).count("a") == 5000


def test_docx_gives_paragraphs_and_tables_with_changes_accepted(tmp_path):
    docx = pytest.importorskip("docx")
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    paragraph = document.add_paragraph("The ")
    for change, word in (("w:del", "cat"), ("w:ins", "dog.")):
        holder = docx.oxml.OxmlElement(change)
        holder.append(paragraph.add_run(word)._r)
        paragraph._p.append(holder)
    document.add_table(1, 1).cell(0, 0).text = "A cell"
    document.add_paragraph("The end.")
    note = "<w:footnote><w:p><w:r><w:t>A note.</w:t></w:r></w:p></w:footnote>"
    notes = f"<w:footnotes {docx.oxml.ns.nsdecls('w')}>{note}</w:footnotes>".encode()
    place, kinds = docx.opc.packuri.PackURI("/word/footnotes.xml"), docx.opc.constants
    part = docx.opc.part.Part(place, kinds.CONTENT_TYPE.WML_FOOTNOTES, notes)
    document.part.relate_to(part, kinds.RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(tmp_path / "a.docx")
    assert prose(tmp_path / "a.docx") == "The dog.\n\nA cell\n\nThe end.\n\nA note."


def test_epub_gives_its_chapters_in_reading_order(save):
    items = '<item id="a" href="a%20b.html"/><item id="z" href="z.html"/>'
    items += '<item id="n" href="n.html" properties="nav"/>'
    spine = "".join(f'<itemref idref="{name}"/>' for name in "nza")
    members = {
        "META-INF/container.xml": '<container><rootfile full-path="book/c.opf"/></container>',
        "book/c.opf": f'<package xmlns="urn:opf">{items}{spine}</package>',
        "book/a b.html": "<html><head><title/></head><body><p>Second café.</p></body></html>",
        "book/z.html": "<p>First.</p>",
    }
    assert prose(save(zipped(members), "a.epub")) == "First.\n\nSecond café."
    members["META-INF/encryption.xml"] = '<CipherReference URI="book/z.html"/>'
    with pytest.raises(InputError, match="DRM"):
        prose(save(zipped(members), "a.epub"))


def test_pdf_runs_on_over_its_pages_and_past_their_margins(save):
    pytest.importorskip("pypdfium2")
    lines = [["The dog ran to the har-", "bour and"], ["barked."], ["It slept."]]
    path = save(pdf(*(["A TALE", *each, f"Page {n}"] for n, each in enumerate(lines, 1))), "a.pdf")
    assert prose(path) == "The dog ran to the har-\nbour and\nbarked.\nIt slept."
    with pytest.raises(InputError, match="OCR"):
        prose(save(pdf([]), "scan.pdf"))


@pytest.mark.parametrize("name", ["a.docx", "a.epub", "a.xlsx"])
def test_zips_that_are_damaged_or_unpack_too_large_are_refused(save, name, monkeypatch):
    pytest.importorskip({"a.docx": "docx", "a.epub": "lxml", "a.xlsx": "python_calamine"}[name])
    data = zipped({"a.xml": " " * 3_000_000})
    with pytest.raises(InputError, match=f"{name}: it cannot be read as"):
        prose(save(data[:-30], name))
    monkeypatch.setattr(source, "MAX_DOCUMENT_BYTES", 2_000_000)
    with pytest.raises(InputError, match="over 2 MB"):
        prose(save(data, name))


@pytest.mark.parametrize("size", [300, 100_000])
def test_gutenbergs_licence_is_left_out_and_offsets_stay(save, monkeypatch, size):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", size)
    book = (
        "The Project Gutenberg eBook of Dogs\r\n\r\nFree for all.\r\n\r\n"
        "*** START OF THE PROJECT GUTENBERG EBOOK DOGS\r\nAND CATS ***\r\n\r\n"
        + "Dogs bark.\r\n\r\n"
        * 50
        + "End of the Project Gutenberg EBook of Dogs\r\n\r\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK DOGS ***\r\n\r\n" + "Please donate.\r\n\r\n" * 50
    )
    found = [each.offsets for each in read_sentences(save(book * 2))]
    assert [(book * 2)[each[0][0] : each[-1][1]] for each in found] == ["Dogs bark."] * 100
