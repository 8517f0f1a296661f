"""Tagged text as a page to read, with a legend and a chart, and the index of such pages."""

import html
import json
import logging
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, count, groupby, islice
from os import fsencode
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote

from sensetag.analysis.counts import Tally, count_documents
from sensetag.analysis.groups import short_names
from sensetag.core.errors import Option, SensetagError
from sensetag.core.files import open_output
from sensetag.corpora.document import Document, source_name
from sensetag.corpora.sentence import Sentence, Spans
from sensetag.corpora.table_shape import name_key
from sensetag.corpora.tables import listed
from sensetag.corpora.tagged import TaggedBlock
from sensetag.reports.pages import (
    Figures,
    FigureTable,
    class_key,
    definition_lookup,
    note_quoting,
    render,
)
from sensetag.reports.paragraphs import MarkedSentence, mark_spans, paragraphs

logger = logging.getLogger(__name__)

# The browser lays out only the blocks on screen, which keeps a whole novel quick.
_BLOCK_CHARACTERS = 30_000
# With its markup, a line of text takes about this many characters.
_LINE_CHARACTERS = 400
_COMMONEST_LEMMAS = 8
_META = re.compile(rb'<meta name="sensetag-(\w+)" content="(.*)">')
_HEAD_LINES = 10


class Excerpt(NamedTuple):
    """As much of one document as a worker gets.

    Attributes:
        document: The document without its text, and with only the metadata that is shown.
        tally: The excerpt's words and spans.
        sentences: Its sentences as HTML.
        senses: The synsets that they name.
        metadata_names: The names of all metadata of the document and its sentences, shown or not.
    """

    document: Document
    tally: Tally
    sentences: list[MarkedSentence]
    senses: set[str]
    metadata_names: Collection[str]


def render_excerpts(show: Sequence[str], tagged: TaggedBlock) -> list[Excerpt]:
    """Return an excerpt for each document of a block, with the metadata that `show` names."""
    captions = [
        _caption(sentence, document, show)
        for document in tagged.documents
        for sentence in document.sentences
    ]
    marked = iter(mark_spans(Spans(tagged), _class_attribute, captions))
    excerpts = []
    for document, tally in zip(tagged.documents, count_documents(tagged.documents), strict=True):
        sentences = document.sentences
        senses = {sense for sentence in sentences for sense in sentence.senses or () if sense}
        names = chain(document.metadata, *(sentence.metadata or () for sentence in sentences))
        shown = _shown(document.metadata, show)
        bare = Document(document.source, document.name, shown, is_continued=document.is_continued)
        html_sentences = list(islice(marked, len(sentences)))
        excerpts.append(Excerpt(bare, tally, html_sentences, senses, dict.fromkeys(names)))
    return excerpts


def _caption(sentence: Sentence, document: Document, show: Sequence[str]) -> str:
    """Return the shown metadata that a sentence has and its document lacks, such as a speaker."""
    if not show or not sentence.metadata:
        return ""
    own = _shown(sentence.metadata, show).items() - document.metadata.items()
    return " · ".join(value for _, value in sorted(own) if value)


def _shown(metadata: Mapping[str, str], show: Sequence[str]) -> dict[str, str]:
    """Return the metadata that `show` names, in any letter case."""
    if not show:
        return {}
    wanted = set(map(name_key, show))
    return {name: value for name, value in metadata.items() if name_key(name) in wanted}


class TextPageWriter:
    """Writes the pages of one run. Each of its notes is given once, however many pages there are.

    Attributes:
        show: The names of the metadata that the pages show.
        keeps_lines: Whether every line break is kept. Otherwise wrapped prose flows.
    """

    def __init__(self, show: Sequence[str] = (), keeps_lines: bool = False) -> None:
        self.show = show
        self.keeps_lines = keeps_lines
        self._define = definition_lookup()
        self._has_written = False
        self._noted_names: set[str] = set()

    def write(
        self, pieces: Iterable[list[Excerpt]], stream: IO[str], title: str, index: str = ""
    ) -> None:
        """Write one page. If it is one of a folder, `index` is the address of their index."""
        contents = _Contents()
        # The counts come first on the page, so the text waits on disk and not in memory.
        with tempfile.TemporaryFile(
            "w+", encoding="utf-8", errors="backslashreplace", newline="\n"
        ) as body:
            sizes = []
            for sentences in contents.read(chain.from_iterable(pieces)):
                sizes.append(0)
                for block in _blocks(paragraphs(sentences, self.keeps_lines)):
                    body.write(block)
                    sizes[-1] += 1
            self._check_names(list(contents.metadata_names), title, is_one_of_many=bool(index))
            body.seek(0)
            page = render(
                "text.html",
                title,
                table=contents.table(),
                commonest=contents.tally.commonest(_COMMONEST_LEMMAS),
                texts=[islice(body, size) for size in sizes],
                has_senses=bool(contents.senses),
                definitions=self._definitions(contents.senses),
                index=index,
            )
            stream.writelines(page)
        if not self._has_written:
            note_quoting()
            self._has_written = True

    def _definitions(self, senses: Iterable[str]) -> dict[str, str]:
        """Return the definition of each of `senses` that has one."""
        definitions = {sense: self._define(sense) for sense in sorted(senses)}
        return {sense: definition for sense, definition in definitions.items() if definition}

    def _check_names(self, names: Sequence[str], title: str, is_one_of_many: bool) -> None:
        """Refuse a name in `show` that is not among `names`, and note those left out."""
        keys = set(map(name_key, names))
        for name in self.show:
            if name_key(name) in keys or name in self._noted_names:
                continue
            known = f"It has {listed(names)}" if names else "It has no metadata"
            error = SensetagError(f"{title} has no {name!r} for ", Option("show"), f". {known}")
            if not is_one_of_many:
                raise error
            logger.warning("%s", error)
            self._noted_names.add(name)
        shown = _shown(dict.fromkeys(names, ""), self.show)
        hidden = [name for name in names if name not in shown and name not in self._noted_names]
        if hidden:
            logger.info("The page leaves out %s: name any with %s", listed(hidden), Option("show"))
            self._noted_names.update(hidden)


class _Contents:
    """What a page says of its text as a whole, gathered as the text goes by."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.senses: set[str] = set()
        self.metadata_names: dict[str, None] = {}
        self._documents: list[Document] = []
        self._figures: list[Figures] = []

    def read(self, excerpts: Iterable[Excerpt]) -> Iterator[Iterator[MarkedSentence]]:
        """Yield the sentences of each document. Use up each before taking the next."""
        for _, group in groupby(excerpts, self._add):
            yield (sentence for excerpt in group for sentence in excerpt.sentences)

    def _add(self, excerpt: Excerpt) -> int:
        """Count an excerpt, and return the number of its document."""
        if not (self._documents and excerpt.document.is_continued):
            self._documents.append(excerpt.document)
            self._figures.append(Figures("", excerpt.document.metadata))
        self._figures[-1].words += excerpt.tally.words
        self._figures[-1].counts.update(excerpt.tally.counts())
        self.tally.add(excerpt.tally)
        self.senses |= excerpt.senses
        self.metadata_names.update(dict.fromkeys(excerpt.metadata_names))
        return len(self._documents)

    def table(self) -> FigureTable:
        """Return the figures of the documents, under names that give no path away."""
        files = short_names({document.source for document in self._documents})
        for document, figures in zip(self._documents, self._figures, strict=True):
            if document.name and len(files) == 1:
                figures.name = document.name
            else:
                figures.name = replace(document, source=files[document.source]).full_name
        return FigureTable(self._figures)


@cache
def _class_attribute(name: str) -> str:
    return f'class="{class_key(name)}"'


def _blocks(html_paragraphs: Iterable[str]) -> Iterator[str]:
    """Yield the paragraphs in blocks, each of which is one line of HTML."""
    block = ""
    for paragraph in html_paragraphs:
        block += paragraph
        if len(block) >= _BLOCK_CHARACTERS:
            yield _with_height(block)
            block = ""
    if block:
        yield _with_height(block)


def _with_height(block: str) -> str:
    """Wrap a block with an estimate of its lines, which stands in until it is laid out."""
    lines = len(block) // _LINE_CHARACTERS + block.count("<p ") + block.count("<br>") // 2
    return f'<div class="block" style="--lines: {lines}">{block}</div>\n'


# The index of a folder of pages


def index_path(folder: Path, pages: Collection[Path]) -> Path:
    """Return `index.html` in `folder`, or another name if that is in `pages` or a user's."""
    names = chain(["index.html"], (f"index-{number}.html" for number in count(2)))
    taken = {str(page).casefold() for page in pages}
    return next(
        path
        for path in map(folder.joinpath, names)
        if str(path).casefold() not in taken and (not path.exists() or "index" in _read_meta(path))
    )


def index_link(index: Path, page: Path) -> str:
    """Return the address of `index`, as seen from a `page` in or below its folder."""
    depth = len(page.relative_to(index.parent).parts) - 1
    return "../" * depth + index.name


def write_index(index: Path) -> None:
    """List all pages of tagged text in and below the folder of `index`, of this run or another."""
    rows = []
    links = []
    for page in sorted(index.parent.rglob("*.html")):
        record = _read_meta(page).get("figures")
        if record:
            relative = page.relative_to(index.parent).as_posix()
            metadata, words, counts = json.loads(record)
            name = source_name(relative.removesuffix(".html"))
            rows.append(Figures(name, metadata, words, Counter(counts)))
            links.append(quote(fsencode(relative)))
    if rows:
        title = index.parent.resolve().name
        with open_output(index) as stream:
            stream.writelines(render("index.html", title, table=FigureTable(rows), links=links))


def _read_meta(page: Path) -> dict[str, str]:
    """Return our `<meta>` tags of a page. They spare tagging its text again for the index."""
    if not page.is_file():
        return {}
    with page.open("rb") as stream:
        tags = filter(None, map(_META.match, islice(stream, _HEAD_LINES)))
        return {tag[1].decode(): html.unescape(tag[2].decode()) for tag in tags}
