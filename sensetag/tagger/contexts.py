"""Decides which sentences a model reads together: documents, contexts and passages.

A *document* is consecutive sentences with the same `source` and `document`. Names are pooled in it.
A *context* is those of a document that run on from each other. A transformer reads them together.
A *passage* is what one call labels: several short documents, or a part of a long one.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from sensetag.core.arrays import Integers
from sensetag.corpora.sentence import Sentence

# Long enough to pool names and to fill batches, and short enough to share out between workers.
PASSAGE_TOKENS = 8000
# The source and document of a bare `Sentence(words)`, which stands alone.
_NO_PLACE = ("text", None)


def document_numbers(sentences: Sequence[Sentence]) -> Integers:
    """Return a number for each sentence, which those of one document share."""
    places = [(sentence.source, sentence.document) for sentence in sentences]
    opens = [place != before or place == _NO_PLACE for before, place in pairwise([None, *places])]
    return np.cumsum(opens, dtype=np.int64)


def context_numbers(sentences: Sequence[Sentence]) -> Integers:
    """Return a number for each sentence, which those that run on from each other share.

    A neighbour can sway a word's sense, so unrelated rows and lines never share a context.
    """
    opens = [not _runs_on(before, sentence) for before, sentence in pairwise(sentences)]
    return np.cumsum([True, *opens][: len(sentences)], dtype=np.int64)


def cut_passages(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Yield runs of sentences that are each labelled in one call.

    A document is cut by its own token count alone, so its labels do not depend on what precedes
    it or on how it was read. Short documents share a passage.
    """
    passage: list[Sentence] = []
    passage_tokens = 0
    document_tokens = 0
    for sentence in sentences:
        if passage and _share_document(passage[-1], sentence):
            is_full = document_tokens >= PASSAGE_TOKENS
        else:
            is_full = passage_tokens >= PASSAGE_TOKENS
            document_tokens = 0
        if is_full:
            yield passage
            passage = []
            passage_tokens = 0
            document_tokens = 0
        passage.append(sentence)
        passage_tokens += len(sentence)
        document_tokens += len(sentence)
    if passage:
        yield passage


def _share_document(first: Sentence, second: Sentence) -> bool:
    place = (first.source, first.document)
    return place == (second.source, second.document) and place != _NO_PLACE


def _runs_on(first: Sentence, second: Sentence) -> bool:
    """Return whether two consecutive sentences are of one paragraph, or may be."""
    if not _share_document(first, second):
        return False
    if first.text is None or second.text is None or first.line is None or second.line is None:
        return True
    line_breaks = second.line - first.line - first.text.count("\n")
    # In wrapped prose, a sentence may happen to end where a line does.
    is_wrapped = "\n" in first.text or "\n" in second.text
    return line_breaks == 0 or (line_breaks == 1 and is_wrapped)
