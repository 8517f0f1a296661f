"""Generated prose in generated markup comes back word for word, and the rest is accounted for."""

import textwrap
from html import escape
from random import Random

import pytest

from sensetag.corpora.reading import Reading
from sensetag.corpora.text.tokeniser import Tokeniser
from tests.corpora.formats.documents import docx_file, epub_file, lines_at, pdf_file, run, tei

WORDS = ("dog", "horses", "the", "ran", "to", "river", "and", "café", "well-fed", "1984", "R&D")
OPENINGS = ("The", "She", "They", "When")
# Each piece of markup that is not text holds this word.
NOISE = "zzz"


def sentence(random):
    words = random.choices(WORDS, k=random.randint(1, 14))
    return " ".join([random.choice(OPENINGS), *words, "today."])


def marked_up(random, text, styles, insertions):
    """The text cut anywhere, with each piece in one of the styles, and insertions between."""
    cuts = sorted(random.sample(range(1, len(text)), random.randint(0, 8)))
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    return "".join(
        random.choice(styles).format(escape(piece)) + random.choice(["", *insertions])
        for piece in pieces
    )


def html(random, paragraphs):
    styles = ["{}", "<b>{}</b>", "<span class=a><i>{}</i></span>", "<my-tag>{}</my-tag>"]
    insertions = ["<!-- a -->", "<wbr>", '<a id="a"/>', "<span hidden>zzz</span>", "<del>zzz</del>"]
    blocks = ["<p>{}</p>", "<div>\n{}\n</div>", "<ul><li>{}</ul>", "<header><h2>{}</h2></header>"]
    return "".join(
        random.choice(blocks).format(marked_up(random, text, styles, insertions))
        + random.choice(["", "<nav>zzz</nav>", "<pre><code>zzz</code></pre>"])
        for text in paragraphs
    )


def epub(random, paragraphs):
    return epub_file(html(random, paragraphs[:2]), html(random, paragraphs[2:]))


def xml(random, paragraphs):
    styles = ["{}", "<hi>{}</hi>", "<name><new>{}</new></name>", "<q>{}</q>"]
    styles += ["<choice>\n<sic>zzz</sic>\n<corr>{}</corr></choice>"]
    styles += ["<app> <rdg><seg>{}</seg></rdg> <rdg>zzz</rdg> </app>"]
    insertions = ["<pb/>", "<anchor/>", "<fw>zzz</fw>", "<del>zzz</del>", "<?a b?>"]
    blocks = ["<p>{}</p>", "<div><head>{}</head></div>", "<lg><l>{}</l></lg>"]
    blocks += ["<sp><speaker>zzz</speaker><stage>zzz</stage><p>{}</p></sp>"]
    marked = (marked_up(random, text, styles, insertions) for text in paragraphs)
    return tei("".join(random.choice(blocks).format(text) for text in marked), NOISE)


def docx(random, paragraphs):
    styles = [run("{}"), run("{}", "<w:b/>"), f"<w:ins>{run('{}')}</w:ins>"]
    styles += [f"<w:hyperlink>{run('{}')}</w:hyperlink>", f"<w:smartTag>{run('{}')}</w:smartTag>"]
    insertions = ["\n<w:bookmarkStart/>\n", "<w:r><w:lastRenderedPageBreak/></w:r>"]
    insertions += [
        run(NOISE, "<w:vanish/>"),
        "<w:del><w:r><w:delText>zzz</w:delText></w:r></w:del>",
    ]
    blocks = ["<w:p>{}</w:p>", "<w:tbl><w:tr><w:tc><w:p>{}</w:p></w:tc></w:tr></w:tbl>"]
    marked = (marked_up(random, text, styles, insertions) for text in paragraphs)
    body = "".join(random.choice(blocks).format(text) for text in marked)
    return docx_file(body, is_strict=random.random() < 0.5)


def markdown(random, paragraphs):
    styles = ["{}"] * 4 + ["*{}*", "**{}**", "[{}](a.html)", "<u>{}</u>", "`{}`", "{}<!-- a -->"]
    blocks = ["{}", "# {}", "> {}", "- {}", "\t{}", "{}\n\n---", "{}\n\n```\nzzz\n```"]
    marked = (
        " ".join(random.choice(styles).format(word) for word in text.split()) for text in paragraphs
    )
    return "\n\n".join(random.choice(blocks).format(text) for text in marked)


def subtitles(random, paragraphs):
    styles = ["{}", "<i>{}</i>", "<c.loud>{}</c>"]
    cues = ["WEBVTT\n\n"]
    for number, text in enumerate(paragraphs):
        for line in textwrap.wrap(text, random.randint(10, 40), break_on_hyphens=False):
            said = marked_up(random, line.ljust(10), styles, ["<00:01.500>"])
            before = random.choice(["", "7\n", "NOTE zzz\n\n"])
            cues.append(f"{before}00:01.000 --> 00:02.000\n<v {'AB'[number % 2]}>{said}\n\n")
    return "".join(cues)


def chat(random, paragraphs):
    heading = random.choice(["3/4/21, 9:15 PM - Al: ", "[03.04.21, 09:15:00] Al: "])
    notices = ["", f"{heading}<Media zzz>\n", f"{heading}\u200ezzz omitted\n"]
    return "".join(f"{heading}{text}\n{random.choice(notices)}" for text in paragraphs)


def pdf(random, paragraphs):
    pytest.importorskip("pypdfium2")
    lines = textwrap.wrap(" ".join(paragraphs), 70, break_on_hyphens=False)
    # 302 is the acute accent, which is drawn over the letter after it.
    lines = [line.replace("é", ") Tj [-100(\\302)433] TJ (e") for line in lines]
    size = len(lines) // random.randint(3, 4) or 1
    pages = [lines[start : start + size] for start in range(0, len(lines), size)]
    return pdf_file(
        *(
            lines_at(700, page) + lines_at(770, [f"zzz, page {number}."], 9)
            for number, page in enumerate(pages)
        )
    )


def text(random, paragraphs):
    book = "\n\n".join(textwrap.fill(each, 72, break_on_hyphens=False) for each in paragraphs)
    start, end = (f"*** {each} OF THE PROJECT GUTENBERG EBOOK zzz ***" for each in ("START", "END"))
    return random.choice([book, f"{start}\n\n{book}\n\n{end}\n\nzzz"])


MAKERS = {"a.html": html, "a.epub": epub, "a.xml": xml, "a.docx": docx, "a.md": markdown}
MAKERS |= {"a.vtt": subtitles, "chat.txt": chat, "a.pdf": pdf, "a.txt": text}


@pytest.mark.parametrize("name", MAKERS)
def test_prose_comes_back_word_for_word(save, name):
    reading = Reading()
    tokeniser = Tokeniser()
    for seed in range(40):
        random = Random(seed)
        paragraphs = [[sentence(random) for _ in range(random.randint(1, 3))] for _ in range(5)]
        content = MAKERS[name](random, list(map(" ".join, paragraphs)))
        source = reading.source(save(content, name))
        sentences = [each for batch in reading.batches(source, tokeniser) for each in batch]
        # A page may break after a hyphen.
        found = [each.text.replace("-\n", "-").split() for each in sentences]
        assert found == [each.split() for paragraph in paragraphs for each in paragraph], seed
        if isinstance(content, str):
            assert source.omissions.words.total() >= content.count(NOISE), seed
