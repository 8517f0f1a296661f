"""Finds the pages and categories of an index, with Whoosh."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from whoosh import analysis, fields, qparser
from whoosh.index import create_in, open_dir
from whoosh.query import Term

from sensetag import __version__
from sensetag.core.cache import cached_folder
from sensetag.core.errors import SensetagError
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wikipedia.articles import ArticleSummary
from sensetag.wordspace.space import split_words

logger = logging.getLogger(__name__)

MAX_QUERY_WORDS = 100
_FIELD_BOOSTS = {"title": 4.0, "name": 2.0, "category": 1.0, "lead": 1.0}
_FIELD_PREFIX = re.compile(rf"\b({'|'.join(_FIELD_BOOSTS)}):(?=\S)", re.IGNORECASE)
# As in `Mercury (god)`.
_TITLE_QUALIFIER = re.compile(r" \([^()]*\)$")
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?]) ")
_ACCENT = re.compile("[\u0300-\u036f]")


class SearchHit(NamedTuple):
    """`kind` is `page`, with its lead as `text`, or `category`, with its number of pages."""

    kind: str
    title: str
    text: str


class SearchEngine:
    """Whoosh's index of titles, other names, categories and lead sentences.

    Whoosh pickles its files, so they are a private cache and never part of a stored index.
    """

    def __init__(
        self,
        index_hash: str,
        index_folder: Path,
        read_articles: Callable[[], Iterable[ArticleSummary]],
    ) -> None:
        def build(folder: Path) -> None:
            logger.info("Preparing to search %s. This is done once", index_folder)
            _write_whoosh_index(read_articles(), folder)

        key = f"search {index_hash} {__version__}"
        self._searcher = cached_folder(key, build, open_dir).searcher()

    def search(self, query: str, limit: int) -> list[SearchHit]:
        """Return the hits with all the words. An exact title or other name comes first."""
        if len(query.split()) > MAX_QUERY_WORDS:
            raise SensetagError(f"the query has over {MAX_QUERY_WORDS} words: shorten it")
        # With only these plugins, wildcards and operators are plain text.
        plugins = [qparser.WhitespacePlugin(), qparser.FieldsPlugin(), qparser.PhrasePlugin()]
        parser = qparser.MultifieldParser(
            list(_FIELD_BOOSTS), self._searcher.schema, _FIELD_BOOSTS, plugins=plugins
        )
        exact = self._searcher.search(Term("exact_name", _fold(query)), limit=limit)
        matching = self._searcher.search(parser.parse(_whoosh_query(query)), limit=limit)
        hits = {found.docnum: found["hit"] for found in (*exact, *matching)}
        return list(map(SearchHit._make, hits.values()))[:limit]

    def lookup(self, name: str) -> list[ArticleSummary]:
        """Return the articles with this title or other name, then those with a qualifier too."""
        documents = [
            *self._searcher.documents(exact_name=_fold(name)),
            *self._searcher.documents(bare_title=_fold(name)),
        ]
        articles = []
        for document in documents:
            kind, title, lead = document["hit"]
            if kind == "page":
                categories, names = document["details"]
                articles.append(ArticleSummary(title, lead, categories, names))
        return list(dict.fromkeys(articles))


def _write_whoosh_index(articles: Iterable[ArticleSummary], folder: Path) -> None:
    text_fields = dict.fromkeys(_FIELD_BOOSTS, fields.TEXT(analysis.SpaceSeparatedTokenizer()))
    schema = fields.Schema(
        hit=fields.STORED,
        details=fields.STORED,
        exact_name=fields.KEYWORD(analyzer=analysis.RegexTokenizer(r"[^\n]+")),
        bare_title=fields.ID,
        **text_fields,
    )
    category_sizes: Counter[str] = Counter()
    # Whoosh would copy all of a compound file into memory for every search.
    with create_in(folder, schema).writer(limitmb=256, compound=False) as writer:
        for article in articles:
            category_sizes.update(article.categories)
            lead_sentence = _SENTENCE_END.split(article.lead, maxsplit=1)[0]
            writer.add_document(
                hit=("page", article.title, article.lead),
                details=(article.categories, article.names),
                exact_name="\n".join(map(_fold, (article.title, *article.names))),
                bare_title=_fold(_TITLE_QUALIFIER.sub("", article.title)),
                title=_terms(article.title),
                name=_terms(" ".join(article.names)),
                category=_terms(" ".join(article.categories)),
                lead=_terms(lead_sentence),
            )
        for category, size in category_sizes.items():
            writer.add_document(
                hit=("category", category, "1 page" if size == 1 else f"{size:,} pages"),
                exact_name=_fold(category),
                title=_terms(category),
                category=_terms(category),
            )


def _fold(text: str) -> str:
    """Remove case, accents and underscores, which people do not type reliably."""
    text = " ".join(word_key(text).replace("_", " ").split())
    if text.isascii():
        return text
    unaccented = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", unaccented)


def _terms(text: str) -> str:
    return " ".join(split_words(_fold(text)))


def _whoosh_query(query: str) -> str:
    """Return the query as folded terms. Only its field names and paired quotes keep a meaning.

    >>> _whoosh_query('Città* title:"Mar Nero"')
    'citta title:"mar nero"'
    """
    quote = '"' if query.count('"') % 2 == 0 else " "
    parts = _FIELD_PREFIX.split(word_key(query))
    parts[0::2] = [quote.join(map(_terms, text.split('"'))) for text in parts[0::2]]
    parts[1::2] = [f" {field}:" for field in parts[1::2]]
    return "".join(parts)
