"""Tagged text as one page to read, with a legend that filters the classes and a chart of them."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, groupby, islice
from typing import IO, TYPE_CHECKING, NamedTuple

from sensetag.corpora.document import Document
from sensetag.reports.counts import Tally
from sensetag.reports.figures import Figures, FigureTable
from sensetag.reports.markup import Markup, paragraphs
from sensetag.reports.pages import class_key, render, short_names

if TYPE_CHECKING:
    from sensetag.pipeline.blocks import Tagged

# The browser lays out only the blocks on screen, which keeps a whole novel quick.
_BLOCK_CHARACTERS = 30_000


class Excerpt(NamedTuple):
    """As much of one document as a worker gets. The document itself has lost its text."""

    document: Document
    tally: Tally
    sentences: list[Markup]


def excerpts(tagged: "Tagged") -> list[Excerpt]:
    return [
        Excerpt(
            replace(document, text=None, sentences=()),
            Tally.of(document.sentences),
            [Markup.of(sentence, _attribute) for sentence in document.sentences],
        )
        for document in tagged.documents
    ]


def write_text_page(
    pieces: Iterable[list[Excerpt]], stream: IO[str], title: str, index: str = ""
) -> None:
    """Write the page, with a link to the address `index` if there is one."""
    tally, documents, rows, sizes = Tally(), list[Document](), list[Figures](), list[int]()

    def document_number(part: Excerpt) -> int:
        if not (documents and part.document.is_continued):
            documents.append(part.document)
        return len(documents)

    def counted(parts: Iterable[Excerpt], row: Figures) -> Iterator[Markup]:
        for part in parts:
            tally.add(part.tally)
            row.words += part.tally.words
            row.counts.update(part.tally.counts())
            yield from part.sentences

    # The counts come first on the page, so the text waits on disk and not in memory.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as body:
        for _, parts in groupby(chain.from_iterable(pieces), document_number):
            rows.append(Figures("", documents[-1].metadata))
            sizes.append(0)
            for block in _blocks(paragraphs(counted(parts, rows[-1]))):
                body.write(block)
                sizes[-1] += 1
        for row, name in zip(rows, _names(documents), strict=True):
            row.name = name
        body.seek(0)
        table, texts = FigureTable(rows), [islice(body, size) for size in sizes]
        page = render(
            "text.html", title, table=table, commonest=tally.commonest(8), texts=texts, index=index
        )
        stream.writelines(page)


@cache
def _attribute(name: str) -> str:
    return f'class="{class_key(name)}"'


def _blocks(html_paragraphs: Iterator[str]) -> Iterator[str]:
    """Each block is one line of HTML."""
    for block in html_paragraphs:
        while len(block) < _BLOCK_CHARACTERS and (paragraph := next(html_paragraphs, "")):
            block += paragraph
        # With its markup, a line of text takes about 400 characters.
        lines = len(block) // 400 + block.count("<p ") + block.count("<br>") // 2
        yield f'<div class="block" style="--lines: {lines}">{block}</div>\n'


def _names(documents: list[Document]) -> Iterator[str]:
    files = short_names({each.source for each in documents})
    for document in documents:
        name = replace(document, source=files[document.source]).full_name
        yield document.name if document.name and len(files) == 1 else name
