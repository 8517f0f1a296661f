from sensetag.corpora.formats.base import ReadOptions  # MOVED
from sensetag.corpora.formats.delimited import record_documents, row_blocks  # MOVED

as_documents = record_documents  # MOVED


def as_blocks(source, documents):  # type: ignore  # MOVED
    return row_blocks(source, documents, ReadOptions())
