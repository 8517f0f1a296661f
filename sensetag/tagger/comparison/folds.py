"""Divides a corpus into documents and folds, by the positions of its sentences."""

from collections import defaultdict
from collections.abc import Sequence

from sensetag.core.errors import SensetagError
from sensetag.corpora.sentence import Sentence

Positions = Sequence[int]


def documents_of(corpus: Sequence[Sentence]) -> list[list[int]]:
    """A file that names no documents is one."""
    documents = defaultdict(list)
    for position, sentence in enumerate(corpus):
        documents[sentence.source, sentence.document].append(position)
    return list(documents.values())


def split(corpus: Sequence[Sentence], count: int) -> list[Positions]:
    """Folds of whole documents. A corpus of one document is cut into consecutive parts.

    Neighbouring sentences share names and topics, so dealing them out would flatter every system.
    """
    documents = documents_of(corpus)
    available, kind = (len(documents), "documents") if documents[1:] else (len(corpus), "sentences")
    if available < count:
        raise SensetagError(
            f"the corpus has {available} {kind}, too few for {count} folds: lower --folds"
        )
    if len(documents) == 1:
        return [range(n * available // count, (n + 1) * available // count) for n in range(count)]
    folds: list[list[int]] = [[] for _ in range(count)]
    for document in sorted(documents, key=len, reverse=True):
        min(folds, key=len).extend(document)
    return [sorted(fold) for fold in folds]
