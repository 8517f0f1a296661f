"""WordNet super-sense tagging, Wikipedia word spaces and cross-level similarity.

These names are the public API. Each is imported on first use, so that short runs start quickly.
"""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sensetag.core.errors import SensetagError as SensetagError
from sensetag.core.hooks import register_hook

if TYPE_CHECKING:
    from sensetag.corpora.document import Document as Document
    from sensetag.corpora.reading import read_corpus as read_corpus
    from sensetag.corpora.reading import read_documents as read_documents
    from sensetag.corpora.reading import read_sentences as read_sentences
    from sensetag.corpora.sentence import Sentence as Sentence
    from sensetag.corpora.sentence import Span as Span
    from sensetag.corpora.sentence import Token as Token
    from sensetag.pipeline.findings import audit as audit
    from sensetag.pipeline.findings import concordance as concordance
    from sensetag.pipeline.findings import count as count
    from sensetag.pipeline.findings import keyness as keyness
    from sensetag.pipeline.tagging import tag_files as tag_files
    from sensetag.reports.results import Results as Results
    from sensetag.similarity.model import SimilarityModel as SimilarityModel
    from sensetag.similarity.wsd import Disambiguator as Disambiguator
    from sensetag.tagger.comparison import compare as compare
    from sensetag.tagger.distilling import distil as distil
    from sensetag.tagger.lexicon import Lexicon as Lexicon
    from sensetag.tagger.model import Model as Model
    from sensetag.tagger.scoring import score as score
    from sensetag.tagger.training import train as train
    from sensetag.vectorizer import SupersenseVectorizer as SupersenseVectorizer
    from sensetag.wordspace.index import Index as Index
    from sensetag.wordspace.space import Space as Space

__version__ = "0.3.0"

_HOMES = {
    "Disambiguator": "similarity.wsd",
    "Document": "corpora.document",
    "Index": "wordspace.index",
    "Lexicon": "tagger.lexicon",
    "Model": "tagger.model",
    "Results": "reports.results",
    "Sentence": "corpora.sentence",
    "SimilarityModel": "similarity.model",
    "Space": "wordspace.space",
    "Span": "corpora.sentence",
    "SupersenseVectorizer": "vectorizer",
    "Token": "corpora.sentence",
    "audit": "pipeline.findings",
    "compare": "tagger.comparison",
    "concordance": "pipeline.findings",
    "count": "pipeline.findings",
    "distil": "tagger.distilling",
    "keyness": "pipeline.findings",
    "read_corpus": "corpora.reading",
    "read_documents": "corpora.reading",
    "read_sentences": "corpora.reading",
    "score": "tagger.scoring",
    "tag_files": "pipeline.tagging",
    "train": "tagger.training",
}
# What `Sentence` needs from the layers above it.
register_hook("html_fragment", "sensetag.reports.notebook")
register_hook("from_tokenlist", "sensetag.corpora.formats.conllu")
register_hook("to_tokenlist", "sensetag.corpora.formats.conllu")

__all__ = ["SensetagError", "load"]
__all__ += list(_HOMES)


def load(model: str | Path | None = None, language: str | None = None) -> Model:
    """Open a tagger.

    Args:
        model: A built-in name, such as `en-large` or the quicker `en`, or the folder of a trained
            model. By default, the large model of the language, or `multi` where there is none.
        language: The code of the text's language, such as `es`. By default, English.

    >>> [span.supersense for span in load().tag("The jury said little.")[0].spans][:2]
    ['noun.group', 'verb.communication']
    """
    from sensetag.tagger.model import Model

    return Model.load(model, language)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sensetag' has no attribute '{name}'")
    return getattr(importlib.import_module(f"sensetag.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
