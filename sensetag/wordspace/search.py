"""Finds the pages and categories of an index, with Whoosh."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from whoosh import analysis, fields, qparser, query
from whoosh import index as whoosh_index

from sensetag import __version__
from sensetag.core.errors import SensetagError
from sensetag.core.files import cache_folder
from sensetag.core.staging import staged_folder
from sensetag.corpora.text.words import word_key
from sensetag.wordspace.space import split_words
from sensetag.wordspace.summary import Page

logger = logging.getLogger(__name__)

MAX_QUERY_WORDS = 100
_BOOSTS = {"title": 4.0, "name": 2.0, "category": 1.0, "lead": 1.0}
_QUALIFIER = re.compile(r" \([^()]*\)$")
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?]) ")
_FIELD = re.compile(rf"\b({'|'.join(_BOOSTS)}):(?=\S)", re.IGNORECASE)


class Hit(NamedTuple):
    """`kind` is `page`, with its lead as `text`, or `category`, with its number of pages."""

    kind: str
    title: str
    text: str


class Catalogue:
    """Whoosh pickles its files, so they are a private cache and never part of a stored index."""

    def __init__(self, index_hash: str, name: Path, pages: Iterable[Page]) -> None:
        folder = cache_folder() / "search" / f"{index_hash[:32]}-{__version__}"
        if not whoosh_index.exists_in(folder):
            folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(folder.parent / "lock"):
                if not whoosh_index.exists_in(folder):
                    logger.info("Preparing to search %s. This is done once", name)
                    _build(pages, folder)
        self._searcher = whoosh_index.open_dir(folder).searcher()

    def search(self, text: str, limit: int) -> list[Hit]:
        """Pages and categories with all the words. An exact title or other name comes first."""
        if len(text.split()) > MAX_QUERY_WORDS:
            raise SensetagError(f"the query has over {MAX_QUERY_WORDS} words: shorten it")
        schema = self._searcher.schema
        plugins = [qparser.WhitespacePlugin(), qparser.FieldsPlugin(), qparser.PhrasePlugin()]
        parser = qparser.MultifieldParser(list(_BOOSTS), schema, _BOOSTS, plugins=plugins)
        named = self._searcher.search(query.Term("exact", _fold(text)), limit=limit)
        matched = self._searcher.search(parser.parse(_query_terms(text)), limit=limit)
        hits = {hit.docnum: Hit(*hit["hit"]) for hit in (*named, *matched)}
        return list(hits.values())[:limit]

    def lookup(self, name: str) -> list[Page]:
        found = (self._searcher.documents(**{field: _fold(name)}) for field in ("exact", "bare"))
        pages = (
            Page(*stored["hit"][1:], *stored["page"])
            for documents in found
            for stored in documents
            if "page" in stored
        )
        return list(dict.fromkeys(pages))


def _build(pages: Iterable[Page], folder: Path) -> None:
    schema = fields.Schema(
        hit=fields.STORED,
        page=fields.STORED,
        exact=fields.KEYWORD(analyzer=analysis.RegexTokenizer(r"[^\n]+")),
        bare=fields.ID,
        **dict.fromkeys(_BOOSTS, fields.TEXT(analysis.SpaceSeparatedTokenizer())),
    )
    sizes: Counter[str] = Counter()
    with (
        staged_folder(folder) as staging,
        whoosh_index.create_in(staging, schema).writer(limitmb=256) as writer,
    ):
        for page in pages:
            sizes.update(page.categories)
            writer.add_document(
                hit=("page", page.title, page.lead),
                page=(page.categories, page.names),
                exact="\n".join(map(_fold, (page.title, *page.names))),
                bare=_fold(_QUALIFIER.sub("", page.title)),
                title=_terms(page.title),
                name=_terms(" ".join(page.names)),
                category=_terms(" ".join(page.categories)),
                lead=_terms(_SENTENCE_END.split(page.lead, maxsplit=1)[0]),
            )
        for name, size in sizes.items():
            hit = ("category", name, f"{size:,} page{'s' * (size != 1)}")
            terms = _terms(name)
            writer.add_document(hit=hit, exact=_fold(name), title=terms, category=terms)


def _fold(text: str) -> str:
    """Without case, accents or underscores, which people do not type reliably."""
    text = " ".join(word_key(text).replace("_", " ").split())
    if text.isascii():
        return text
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare)


def _terms(text: str) -> str:
    return " ".join(split_words(_fold(text)))


def _query_terms(text: str) -> str:
    """The query in the catalogue's terms. Only its quotes and field names keep a meaning."""
    parts = _FIELD.split(word_key(text))
    parts[::2] = ('"'.join(map(_terms, part.split('"'))) for part in parts[::2])
    parts[1::2] = (f" {field}:" for field in parts[1::2])
    return "".join(parts) if text.count('"') % 2 == 0 else "".join(parts).replace('"', " ")
