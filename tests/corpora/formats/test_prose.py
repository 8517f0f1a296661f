"""The formats that hold prose among other things."""

import logging
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain

import pytest

from sensetag.core import files
from sensetag.core.errors import InputError
from sensetag.corpora import source
from sensetag.corpora.reading import Reading, read_documents, read_sentences
from tests.corpora.formats.documents import (
    docx_file,
    epub_file,
    lines_at,
    pdf_file,
    run,
    tei,
    zipped,
)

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


def left_out(path):
    source = Reading().source(path)
    list(Reading().open(source)[1])
    return dict(source.omissions.words)


def pdf(*pages):
    return pdf_file(*(lines_at(700 - 14, lines) for lines in pages))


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
        *(("a.html", f"<sup>{text}</sup>") for text in ("d", "a,b", "a–c", "iv", "II", "1−3")),
        ("a.html", "<sup>1</sup><sup>–</sup><sup>3</sup>"),
        ("a.html", '<a href="#a"><sup>1</sup></a><sup>–</sup><a href="#c"><sup>3</sup></a>'),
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


@pytest.mark.parametrize("name", ["a.html", "a.xml", "a.docx", "a.pdf"])
@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("It is dated by ^14^C or by ^40^Ar/^39^Ar.", "It is dated by ¹⁴C or by ⁴⁰Ar/³⁹Ar."),
        ("We weighed the ^18^O and the ^3^He in it.", "We weighed the ¹⁸O and the ³He in it."),
        ("We gave them all [^3^H]thymidine.", "We gave them all [³H]thymidine."),
        ("Take 5 m^2^ or 10^3^ on the 1^st^ of May.", "Take 5 m² or 10³ on the 1st of May."),
        ("Both Ca^2+^ and 10^0.5^ stay.", "Both Ca²⁺ and 10^0.5 stay."),
        ("Now add a good ^1^/2 cup.", "Now add a good ¹/2 cup."),
        ("It was so.^3^ He said it.", "It was so. He said it."),
        ("We saw a horse.^12^ C. Li saw it.", "We saw a horse. C. Li saw it."),
    ],
)
def test_a_superscript_that_is_no_mark_stays(save, name, marked, expected):
    parts = marked.split("^")
    if name == "a.docx":
        runs = (run(text, RAISED if at % 2 else "") for at, text in enumerate(parts))
        content = docx_file(f"<w:p>{''.join(runs)}</w:p>")
    elif name == "a.pdf":
        pytest.importorskip("pypdfium2")
        content = pdf([re.sub(r"\^(.*?)\^", r") Tj /F 7 Tf 5 Ts (\1) Tj /F 12 Tf 0 Ts (", marked)])
    else:
        content = re.sub(r"\^(.*?)\^", r"<sup>\1</sup>", f"<p>{marked}</p>")
    assert prose(save(content, name)) == expected


def test_the_number_of_a_verse_or_a_note_is_no_isotope(save):
    page = "<p><sup>3</sup>He said so. <sup>14</sup>In the end.<p><sup>1</sup>I think not."
    assert prose(save(page, "a.html")) == "He said so. In the end.\n\nI think not."


@pytest.mark.parametrize("before", ["", "So it was. "])
@pytest.mark.parametrize("verse", ["16 O give thanks", "33 As he walked", "49 In it", "16 O, Lord"])
def test_a_verse_may_open_with_the_symbol_of_an_element(save, before, verse):
    number, words = verse.split(" ", 1)
    assert prose(save(f"<p>{before}<sup>{number}</sup>{words}", "a.html")) == before + words


@pytest.mark.parametrize(
    "word",
    ["1^st", "1^a", "2^e", "M^me", "XIX^e", "n^o", "Sig^ra", "Gov^r", "Rich^d", "serv^t", "x^n-1"],
)
def test_raised_letters_may_end_a_word(save, word):
    page = f"<p>the {word.replace('^', '<sup>')}</sup> one"
    assert prose(save(page, "a.html")) == f"the {word.replace('^', '')} one"


def test_an_exponent_may_come_in_pieces(save):
    assert prose(save("<p>10<sup>–</sup><sup>3</sup> of Cl<sup>–</sup>", "a.html")) == "10⁻³ of Cl⁻"


def test_only_sup_is_raised_by_its_name(save):
    assert prose(save("<p>Ask <supervisor>12</supervisor> now</p>", "a.xml")) == "Ask 12 now"


def test_a_mark_that_holds_a_space_joins_no_words(save):
    assert prose(save("<p>horse<sup>4 </sup>ran</p>", "a.html")) == "horse ran"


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


@pytest.mark.parametrize("text", ["<ann> hello\n<bo> hi\n", "<i>Emma</i> is a novel.\n"])
def test_raw_text_may_open_with_a_tag(save, text):
    assert prose(save(text)) == text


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


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<header><h1>A Tale</h1><p>By Ann.</p></header><main>Rain.</main>",
            "A Tale|By Ann.|Rain.",
        ),
        ("<header><nav>Home</nav><h1>Blog</h1><p>It rained all day.", "Blog|It rained all day."),
        ("<nav><a href=/>Home</a><main>Rain.</main>", "Home|Rain."),
        ("<header><a href=/>Blog</a></header><p>Rain.</p><aside>A note.</aside>", "Rain.|A note."),
        ("<main>Rain.</main><aside>See <a href=x>this</a> post too</aside><footer>© Us", "Rain."),
        ("<blockquote>Rain.<footer>Ann</footer></blockquote><main>Yes.</main>", "Rain.|Ann|Yes."),
        ("<div role=navigation>Next</div><h1>Dogs<a href=#dogs>¶</a></h1>", "Dogs"),
        ("<div class=highlight><pre>x = 1</pre></div><pre>Rain,\n  rain</pre>", "Rain,\nrain"),
        ("<p>The <span class=sidenote>A short note.</span>dog ran.", "The dog ran.|A short note."),
        ('<p>The hor<span class="pagenum">[Pg 17]</span>ses ran.', "The horses ran."),
        ("<div class=pagebreak>Chapter 2 starts.</div>", "Chapter 2 starts."),
        ('<p>The <video src="a"/>dog<button>Go</button>ran.', "The dog ran."),
        ('<p><img alt="H" src=h.png>orses<img alt="A horse" src=a.png>ran.', "Horses ran."),
        ("<p>One<br>two<br><br>three", "One\ntwo|three"),
        ("<p>x<sup>2</sup>, 3 km<sup>2</sup>, 2×10<sup>-3</sup>", "x², 3 km², 2×10⁻³"),
        (
            "<p>In 1984<sup>2</sup> horses<sup>a</sup> met M<sup>r</sup> Li",
            "In 1984 horses met Mr Li",
        ),
        ("<p>We saw 12<sup><a href=#n>2</a></sup> dogs", "We saw 12 dogs"),
        ("<nav>Home<p>Rain <audio cuts out> fell.<p>A <title of book>.", "Home|Rain fell.|A ."),
        ("<h2>Rain<span class=sr-only>Skip</span></h2><p hidden=until-found>Yes", "Rain|Yes"),
        ("<b style='display: block'>One</b>two", "One|two"),
        (
            "<p>A dog<i role=doc-pagebreak>Seite 18</i> ran<a role=doc-noteref>note 1</a>",
            "A dog ran",
        ),
        ("<p>(a+b)<sup>2</sup> (in Li)<sup>2</sup>", "(a+b)² (in Li)"),
        (
            "<style>.c3{color:red;vertical-align:super}</style><p>4 m<span class=c3>2</span> of hay"
            "<span class='c1 c3'>12</span>.<span style='vertical-align: super'>7</span>",
            "4 m² of hay.",
        ),
        ("<body style='display:none'><p>Rain.", "Rain."),
    ],
)
def test_html_leaves_out_only_what_is_marked_as_no_text(save, html, expected):
    assert prose(save(html, "a.html")) == expected.replace("|", "\n\n")


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("See [[Roses|my notes]] and [[Tulips]].![[a.png]]", "See my notes and Tulips."),
        ("A <video freezes> b\n\n<script>\n\n*c*", "A <video freezes> b|<script>|c"),
        ("<title of talk>\n\nRain <!-- fell\n\nhard", "<title of talk>|Rain <!-- fell|hard"),
        ("A<br>b <!-- c --><audio controls>No sound</audio> <sub>d</sub>", "A\nb d"),
        ("`<nav>` and <https://a.org> and [b](<c d>)", "<nav> and https://a.org and b"),
        ("---\nAnn: Hello\nBo: Hi\n---\nRain.", "Ann: Hello\nBo: Hi|Rain."),
        ("---\nTitle: Rain.\ntags:\n  - wet\n\n---\nRain.", "Rain."),
        ("+++\ndraft = true\n+++\nRain.", "Rain."),
        ("[Ann]: Yes.\n\n[Go][1]\n\n[1]: https://a.org", "[Ann]: Yes.|Go"),
        ("Rain.\n\n~~~~\n\nSnow.\n\n~~~~\n\n```\nHail.", "Rain.|Snow.|Hail."),
        ("~~~sh\nls\n~~~\n\n- ```sh\n  ls\n  ```\n\nRain.", "Rain."),
        ("1984. It was 2*3*4.", "1984. It was 2*3*4."),
        ("# Rain {#top}\n\n> [!NOTE]\n> Wet.\n\n- [x] Dry", "Rain|Wet.|Dry"),
        ("---\nann: we went to the river\n---\nRain.", "ann: we went to the river|Rain."),
        ("Song\n\n    Rain, rain,\n    go away", "Song|Rain, rain,\ngo away"),
    ],
)
def test_nothing_in_markdown_swallows_its_prose(save, markdown, expected):
    assert prose(save(markdown, "a.md")) == expected.replace("|", "\n\n")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p><name><forename>Al</forename><surname>Li</surname></name>'s dog</p>", "Al Li's dog"),
        ("<p>A <mine><x>ho</x><y>rse</y></mine>, <q>run</q>!</p>", "A horse, run!"),
        ("<p>wo<subst>\n <del>n</del>\n <add>m</add>\n</subst>en</p>", "women"),
        ("<p>A <app><rdg>cat</rdg><lem>dog</lem><note>B</note></app> ran</p>", "A dog ran|B"),
        ("<p>A <choice><unclear>dog</unclear><unclear>log</unclear></choice></p>", "A dog"),
        ("<p>The\n<lb/>dog<lb/>ran to the hor-\n<pb/><lb/>ses</p>", "The dog ran to the hor-\nses"),
        ("<p>The hor- <fw>12</fw>\n<pb break='no'/>\nses</p>", "The horses"),
        ("<p>The<gap extent='2 words'><desc>torn</desc></gap>dog</p>", "The dog"),
        ("<p>The <figure><head>A cat</head></figure> dog</p>", "The dog|A cat"),
        (
            "<p>A <index><term>cats</term></index>dog<pb break='yes'/>ran<pause/>off</p>",
            "A dog ran off",
        ),
        ("<p><cit><quote>Go</quote><bibl>Li</bibl></cit><sound>Bang</sound></p>", "Go Li"),
        ("<quote>One</quote><quote>Two</quote>", "One|Two"),
        ("<s><w>Dogs</w><w>bark</w><pc>.</pc></s><s><w>Yes</w></s>", "Dogs bark.|Yes"),
        ("<lg><l>Rain,<lb/>rain,</l>\n<l>go</l></lg><lg><l>away</l></lg>", "Rain, rain,\ngo|away"),
    ],
)
def test_tei_cuts_and_joins_no_words(save, body, expected):
    assert prose(save(tei(body), "a.xml")) == expected.replace("|", "\n\n")


def test_a_word_with_lost_letters_is_one_token(save):
    path = save(tei("<p>The win<gap unit='chars'>\n<desc>••</desc></gap> shut.</p>"), "a.xml")
    assert [sentence.forms for sentence in read_sentences(path)] == [["The", "winꞏ", "shut", "."]]


def test_other_xml_has_blocks_only_outside_running_text(save):
    name = "<by><first>Al</first><last>Li</last></by>"
    xml = f"<all><header>Pop</header><x>The <group>Who</group> met {name}.</x><y>Yes</y></all>"
    assert prose(save(xml, "a.xml")) == "Pop\n\nThe Who met Al Li.\n\nYes"


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.xml", '<all><sms body="Hello"/></all>', "attributes"),
        ("a.html", "<div id=app></div><script>show('Rain')</script>", "scripts"),
        ("a.md", "```\nIt rained.\n```", "code"),
        ("a.docx", docx_file(f"<w:p>{run('Rain', '<w:vanish/>')}</w:p>"), "hidden text"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n[rain falls]\n", "sounds"),
    ],
    ids=["xml", "html", "markdown", "docx", "srt"],
)
def test_a_file_whose_text_is_all_left_out_is_an_error(save, name, content, kind):
    with pytest.raises(InputError, match=f"parts that are not read.*{kind}"):
        prose(save(content, name))


def test_what_is_left_out_of_all_files_is_said_once(save, tmp_path, caplog):
    save("<nav>Home page</nav><p>Rain.<p hidden>Snow", "a.html")
    save("<nav>Home</nav><p>Sun.", "b.html")
    with caplog.at_level(logging.INFO):
        list(read_documents(tmp_path))
    notes = [message for message in caplog.messages if "Left out" in message]
    assert notes == ["Left out 4 words: menus (3), hidden text (1)"]


def field(instruction, result):
    steps = [
        f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end")
    ]
    return (
        f"{steps[0]}<w:r><w:instrText>{instruction}</w:instrText></w:r>{steps[1]}{result}{steps[2]}"
    )


BOX = f"<w:txbxContent><w:p>{run('A box.')}</w:p></w:txbxContent>"
RAISED = '<w:vertAlign w:val="superscript"/>'
SECRET = '<w:rStyle w:val="Secret"/>'


@pytest.mark.parametrize("is_strict", [False, True])
@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        (run("See ") + field(" REF a ", run("Table 1")), "See Table 1"),
        (field("TOC", f"{run('Dogs 1')}</w:p><w:p>{run('Cats 2')}") + run("Rain."), "Rain."),
        (
            f"{run('The ')}<w:r><AlternateContent><Choice>{BOX}</Choice><Fallback>{BOX}</Fallback>"
            f"</AlternateContent></w:r>{run('dog.')}",
            "The dog.\n\nA box.",
        ),
        (f"<w:moveFrom>{run('Go ')}</w:moveFrom><w:moveTo>{run('Run')}</w:moveTo>", "Run"),
        (run("A") + run("x", SECRET) + run("B", SECRET + '<w:vanish w:val="0"/>'), "AB"),
        (run("10") + run("−", RAISED) + run("3", RAISED) + run(" g"), "10⁻³ g"),
        (run("10") + run("6", '<w:position w:val="8"/>'), "10⁶"),
        (
            f"<w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>{run('New ')}</w:p><w:p>{run('York')}",
            "New York",
        ),
        ("<w:r><w:t>a</w:t><w:noBreakHyphen/><w:t>b</w:t><w:br/><w:t>c</w:t></w:r>", "a-b\nc"),
        (
            f"<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>{run('Name: ')}<w:sdt><w:sdtPr>"
            f"<w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>",
            "Name:",
        ),
    ],
)
def test_docx_gives_what_word_shows(save, paragraph, expected, is_strict):
    styles = (
        '<w:style w:styleId="Hidden"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Secret"><w:basedOn w:val="Hidden"/></w:style>'
    )
    data = docx_file(f"<w:p>{paragraph}</w:p>", is_strict, styles=styles)
    assert prose(save(data, "a.docx")) == expected


def test_docx_accounts_for_its_other_parts(save):
    deleted = "<w:del><w:r><w:delText>Old words</w:delText></w:r></w:del>"
    other = f"<w:p>{run('Dra')}{run('ft')}</w:p>"
    path = save(
        docx_file(f"<w:p>{deleted}{run('New')}</w:p>", header=other, comments=other), "a.docx"
    )
    assert left_out(path) == {"deleted text": 2, "headers and footers": 1, "comments": 1}


def test_a_book_keeps_its_headers_and_notes_but_no_page_numbers(save):
    chapter = (
        '<header><a href="c.html">Dogs</a></header><p>The hor<span epub:type="pagebreak" '
        'title="7"/>ses <span role="doc-pagebreak">8</span>ran<a epub:type="noteref">i</a>.</p>'
        '<aside epub:type="footnote" hidden=""><p>Far.</p></aside><p>Yes.</p>'
    )
    assert prose(save(epub_file(chapter), "a.epub")) == "Dogs\n\nThe horses ran.\n\nYes.\n\nFar."


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("BT /F 12 Tf 50 700 Td [(a na)-20(\\310)320(\\365ve cat)] TJ ET", "a naïve cat"),
        (lines_at(700, ["it\\302s x^2"]), "it´s x^2"),
        (lines_at(700, ["10) Tj /F 7 Tf 5 Ts (6) Tj /F 12 Tf 0 Ts ( cells"]), "10⁶ cells"),
        (lines_at(672, ["A"], 50) + lines_at(700, ["fter the rain"], left=90), "After the rain"),
        (lines_at(672, ["A"], 50) + lines_at(700, ["farmer came"], left=90), "A farmer came"),
        (
            lines_at(672, ["W"], 50)
            + lines_at(740, ["Rain"])
            + lines_at(700, ["hen", "it"], left=99),
            "Rain\n\nWhen\nit",
        ),
        (lines_at(700, ["Plan", "B", "is good"]), "Plan\nB\nis good"),
    ],
    ids=["accent", "no accent", "exponent", "drop cap", "drop cap word", "floating", "no drop cap"],
)
def test_pdf_mends_words(save, content, expected):
    pytest.importorskip("pypdfium2")
    assert prose(save(pdf_file(content), "a.pdf")) == expected


def test_pdf_tells_running_heads_and_footnotes_from_the_text(save):
    pytest.importorskip("pypdfium2")
    pages = [
        lines_at(770, ["Is it art?"], 9)
        + lines_at(30, [f"Smith et al., p. {number + 40}."], 9)
        + lines_at(700, [f"Chapter {number}"], 18)
        + lines_at(686, ["It rained.", "It went on until"])
        + lines_at(200, [f"{number} See Li."], 8)
        for number in range(1, 5)
    ]
    body = "\n".join(f"Chapter {number}\nIt rained.\nIt went on until" for number in range(1, 5))
    notes = [f"{number} See Li." for number in range(1, 5)]
    assert prose(save(pdf_file(*pages), "a.pdf")) == "\n\n".join([body, *notes])


@pytest.mark.parametrize(
    "heads", [["Who is it?"] * 2, ["1 THE MILL.", "A TALE. 2", "3 THE MILL.", "A TALE. 4"]]
)
def test_a_short_pdf_loses_its_running_heads_and_none_of_its_text(save, heads):
    pytest.importorskip("pypdfium2")
    bodies = [
        [f"On day {n} the farmer sold his wheat and", "went home."] for n in range(len(heads))
    ]
    pages = [
        lines_at(770, [head]) + lines_at(700, body)
        for head, body in zip(heads, bodies, strict=True)
    ]
    assert prose(save(pdf_file(*pages), "a.pdf")).split("\n") == list(chain(*bodies))


def test_pdfs_can_be_read_from_several_threads(save):
    pytest.importorskip("pypdfium2")
    path = save(pdf(*[["The dog barked.", "It rained."]] * 10), "a.pdf")
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(prose, [path] * 60)) == {prose(path)}


@pytest.mark.parametrize(
    "line", ["End of Project Gutenberg's grant.", "*** END OF THE PROJECT GUTENBERG EBOOK A ***"]
)
def test_gutenbergs_name_alone_ends_no_text(save, line):
    text = f"Rain.\n\n{line}\n\nSnow."
    assert prose(save(text)) == text


def test_a_text_that_follows_gutenbergs_licence_is_kept(save):
    footer = (
        "*** END OF THE PROJECT GUTENBERG EBOOK A ***\nour newsletter to hear about new eBooks."
    )
    assert prose(save(f"Rain.\n{footer}\nSnow.")).split() == ["Rain.", "Snow."]
