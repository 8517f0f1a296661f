"""Writes column files: new ones, and old ones with more columns."""

from collections.abc import Sequence

from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import FIELDS, Block
from sensetag.corpora.formats.cells import DOCSTART, DOCSTART_ROW, docstart_lines
from sensetag.corpora.formats.tokens import (
    META,
    as_cells,
    as_comments,
    format_confidences,
    squeezed,
)
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED
from sensetag.corpora.sentence import Sentence


def add_columns(
    block: Block, lines: list[str], tagged: Sequence[Sentence], separator: str, header: int
) -> str:
    """The lines of a block with a label, and any confidence. `header` is a place among them."""
    added = [[sentence.labels or () for sentence in tagged]]
    if tagged and tagged[0].confidences:
        added.append([format_confidences(sentence.confidences or ()) for sentence in tagged])
    if 0 <= header < len(lines):
        lines[header] = separator.join([lines[header], *("supersense", "confidence")[: len(added)]])
    for number in docstart_lines(block.text):
        if DOCSTART_ROW.match(row := lines[number]):
            lines[number] = separator.join([row.rstrip(), *(OUTSIDE, "1.000")[: len(added)]])
    # Each line has a slot for its text, two for each new column, and one for its end. Filling
    # them by slices and joining them once builds no string for a token.
    step = 2 + 2 * len(added)
    slots = [*[""] * (step - 1), "\n"] * len(lines)
    slots[::step] = lines
    for number, column in enumerate(added):
        for sentence, cells in zip(tagged, column, strict=True):
            first = ((sentence.line or 0) - block.line) * step + 1 + 2 * number
            stop = first + len(cells) * step
            slots[first:stop:step] = [separator] * len(cells)
            slots[first + 1 : stop : step] = cells
    return "".join(slots)


def write_columns(documents: Sequence[Document], fields: Sequence[str]) -> str:
    """The form, then whichever of lemma, PoS and label are in `fields`, then any confidence."""
    has_lemmas, has_pos, has_labels = (name in fields for name in FIELDS[1:])
    has_confidences = any(each.sentences and each.sentences[0].confidences for each in documents)
    parts = []
    for document in documents:
        if document.name and not document.is_continued:
            row = [DOCSTART, squeezed(document.name), *["-X-"] * (has_lemmas + has_pos - 1)]
            row += [OUTSIDE] * has_labels + ["1.000"] * has_confidences
            parts.append("\n".join(["\t".join(row), *as_comments(document.metadata, META), "\n"]))
        for sentence in document.sentences:
            blank = [UNANNOTATED] * len(sentence.forms)
            columns = [as_cells(sentence.forms)]
            columns += [sentence.lemmas or blank] * has_lemmas
            columns += [sentence.pos or sentence.xpos or blank] * has_pos
            columns += [sentence.labels or blank] * has_labels
            if sentence.confidences:
                columns.append(format_confidences(sentence.confidences))
            step = 2 * len(columns)
            slots = [*["\t"] * (step - 1), "\n"] * len(blank)
            for number, column in enumerate(columns):
                slots[2 * number :: step] = column
            parts += ["".join(slots), "\n"]
    return "".join(parts)
