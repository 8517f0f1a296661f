"""Column files: a token on each line, and a blank line after each sentence.

A column's role is `form`, `lemma`, `pos`, `label`, `_` (not read), or a name of the user's own.
The roles come from the user, from a header, or else from what the first rows hold.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.corpora.document import SPEAKER, Document
from sensetag.corpora.formats.base import FIELDS, Block, LabelRows, Opened, ReadOptions
from sensetag.corpora.formats.token_lines import (
    META,
    LineFormat,
    as_cells,
    as_comments,
    await_first_sentence,
    squeezed,
)
from sensetag.corpora.labels import (
    BARE_CLASS,
    BARE_PREFIXES,
    LABEL,
    OUTSIDE,
    SUPERSENSES,
    UNANNOTATED,
    check_labels,
    to_iob2,
)
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.table_shape import header_in_doubt, share, trimmed, usual_width
from sensetag.corpora.tables import (
    SAMPLE_ROWS,
    SEPARATOR_NAMES,
    TableKind,
    find_separator,
    split_row,
)
from sensetag.corpora.text.boundaries import short_parts
from sensetag.corpora.text.tokeniser import Tokeniser

DOCSTART = "-DOCSTART-"
# A longer sentence is tagged in parts.
MAX_WHOLE_TOKENS = 1000

_DOCSTART_ROW = re.compile(rf"""[ \t]*"?{DOCSTART}(?![^\s",;])""")
_SPEAKER_COMMENT = re.compile(rf"(?m)^# {SPEAKER} =(.*)\n(?:#[^\t\n]*=.*\n)*")
_SENTENCE_ID = re.compile(r"sent(?:ence)?_?(?:id|idx|no|number|#)?")
_THOUSANDTHS = [f"{number / 1000:.3f}" for number in range(1001)]

Cells = Sequence[str]
# A sentence's first line, and some of its columns. A `-DOCSTART-` row has no columns.
_SentenceColumns = tuple[int, list[list[str]]]


class Dialect(NamedTuple):
    """How a line is split. If `is_quoted`, a cell may stand in quotes that are no part of it."""

    separator: str = "\t"
    is_quoted: bool = False

    def split(self, line: str) -> list[str]:
        """Return a line's cells. Unless spaces separate them, one may hold spaces or be empty."""
        return split_row(line, self.separator, self.is_quoted)


@dataclass(frozen=True)
class Columns(LineFormat):
    """The layout of one column file.

    Attributes:
        names: The role of each column.
        dialect: How its lines are split.
        title_lines: The lines above the table that hold a title.
        header_line: The line that names the columns, if one does.
        doubt: Why the roles other than `form` are no more than a guess, if they are.
        outermost: Of several columns of labels, the one whose spans hold all the others' spans.
        prefixed: The columns whose first rows have labels with prefixes, and so no bare classes.
        is_certain: Whether the user, or the file's name, says that it is a column file.
        gold_column: The column of gold labels, if the header tells them from predicted ones.
    """

    names: tuple[str, ...]
    dialect: Dialect = field(default_factory=Dialect)
    title_lines: tuple[int, ...] = ()
    header_line: int | None = None
    doubt: str | None = None
    outermost: int | None = None
    prefixed: tuple[int, ...] = ()
    is_certain: bool = True
    gold_column: int | None = None

    name = "columns"
    title = "columns"
    suffixes = (".tsv", ".conll", ".iob", ".iob2", ".bio")
    document_mark = DOCSTART
    bare_heading = f"{DOCSTART}\t{OUTSIDE}\n\n"

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        await_first_sentence(source)
        # A `.tsv` file may as well be a table of texts.
        is_certain = bool(reading.columns or reading.format) or source.suffix in cls.suffixes[1:]
        layout = _find_layout(source, reading, is_certain)
        if not layout or (reading.text_column and layout.header_line and not is_certain):
            return None
        for line in layout.title_lines:
            source.omissions.add("titles of tables", source.sample[line - 1])
        header = source.sample[layout.header_line - 1] if layout.header_line else ""
        gold_column = _gold_column(layout.dialect.split(header), layout._label_columns())
        return replace(layout, is_certain=is_certain, gold_column=gold_column).opened(source)

    def describe(self) -> str:
        separator = SEPARATOR_NAMES[self.dialect.separator]
        title = f" (line {self.title_lines[0]} starts a title)" if self.title_lines else ""
        return f"{separator}-separated columns {','.join(self.names)}{title}"

    @property
    def fields(self) -> tuple[str, ...]:
        return self.names

    def check_labels_are_plain(self, path: str | Path) -> None:
        """Ask which column holds the labels, if that is in doubt."""
        label_columns = self._label_columns()
        if not self.doubt and len(label_columns) < 2:
            return
        is_nested = self.outermost in label_columns
        kept = [self.outermost] if is_nested else label_columns[-1:]
        guess = [
            "_" if name == "label" and index not in kept else name
            for index, name in enumerate(self.names)
        ]
        raise InputError(
            path,
            None,
            self.doubt or "only one column can be the label",
            ". Name the columns, with _ for one that is not read, such as ",
            Option("columns", ",".join(guess)),
            " for the outermost layer" if is_nested else "",
        )

    def whole_length(self, text: str) -> int:
        ends = [super().whole_length(text), text.rfind(f"\n{DOCSTART}") + 1]
        if self.dialect.is_quoted:
            empty_row = f'(?:"")?(?:{re.escape(self.dialect.separator)}(?:"")?)*+'
            whole = re.match(f"(?s:.*)\n{empty_row}\n", text)
            ends.append(whole.end() if whole else 0)
        id_column = self._sentence_id_column
        if id_column is None or max(ends):
            return max(ends)
        *lines, cut_line = text.rsplit("\n", MAX_WHOLE_TOKENS)
        ids = ["".join(self.dialect.split(line)[id_column : id_column + 1]) for line in lines[1:]]
        # The first of these rows may lie inside a sentence.
        last_start = _sentence_starts(ids)[-1]
        if not last_start:
            return 0
        return len(text) - len("\n".join([*lines[1 + last_start :], cut_line]))

    def document_name(self, line: str) -> str | None:
        if not _DOCSTART_ROW.match(line):
            return None
        cells = self.dialect.split(line)
        name = cells[1] if len(cells) > 1 else ""
        return "" if name in ("-X-", DOCSTART) or LABEL.fullmatch(name) else name

    # Reading

    def sentences(self, block: Block, fields: Sequence[str]) -> list[Sentence]:
        own_names = [name for name in self.names if name not in (*FIELDS, "_")]
        wanted = [index for index, name in enumerate(self.names) if name in (*fields, *own_names)]
        position = {self.names[index]: number for number, index in enumerate(wanted)}
        form = position["form"]
        lemma = position.get("lemma")
        pos = position.get("pos")
        label = position.get("label")

        found = [sentence for sentence in self._read(block, wanted) if sentence[1]]
        speakers = _speakers_by_line(block)
        metadata = block.metadata or None
        sentences = []
        for line, columns in _in_short_parts(found, form) if label is None else found:
            sentence = Sentence(
                columns[form],
                None if lemma is None else columns[lemma],
                None if pos is None else columns[pos],
            )
            # Keyword arguments would make this loop, which tagging runs, a fifth slower.
            sentence.source = block.source
            sentence.line = line
            sentence.document = block.document
            sentence.metadata = metadata
            if line in speakers:
                sentence.metadata = {**block.metadata, SPEAKER: speakers[line]}
            if label is not None:
                labels = self._checked(columns[label], wanted[label], block.source, line)
                sentence.labels = to_iob2(labels)
            if own_names:
                sentence.extra = {name: columns[position[name]] for name in own_names}
            sentences.append(sentence)
        return sentences

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        label_columns = self._label_columns()
        if not label_columns:
            problem = f"none of its {self.describe()} holds labels. Tag it, or give "
            raise InputError(block.source, None, problem, Option("columns"))
        # As in conlleval, the last two are gold and predicted, unless the header says otherwise.
        if self.gold_column in label_columns:
            label_columns.remove(self.gold_column)
            label_columns.insert(-1, self.gold_column)
        label_columns = label_columns[-2:]
        has_gold = len(label_columns) == 2
        for line, columns in self._read(block, [self.names.index("form"), *label_columns]):
            if not columns:
                gold = [OUTSIDE] if has_gold else None
                yield LabelRows([DOCSTART], [line], [OUTSIDE], gold, is_document_start=True)
                continue
            forms, *layers = columns
            checked = [
                self._checked(layer, index, block.source, line)
                for layer, index in zip(layers, label_columns, strict=True)
            ]
            lines = range(line, line + len(forms))
            yield LabelRows(forms, lines, checked[-1], checked[0] if has_gold else None)

    def _label_columns(self) -> list[int]:
        return [index for index, name in enumerate(self.names) if name == "label"]

    def _checked(self, labels: Cells, column: int, source: str, first_line: int) -> Cells:
        lines = range(first_line, first_line + len(labels))
        return check_labels(labels, lines, source, allows_io=column not in self.prefixed)

    @property
    def _sentence_id_column(self) -> int | None:
        named = (index for index, name in enumerate(self.names) if _SENTENCE_ID.fullmatch(name))
        return next(named, None)

    def _read(self, block: Block, wanted: Sequence[int]) -> list[_SentenceColumns]:
        """Return the `wanted` columns of each sentence, which a blank line or a new id ends."""
        id_column = self._sentence_id_column
        if id_column is None:
            return self._read_paragraphs(block, wanted)
        sentences: list[_SentenceColumns] = []
        for line, columns in self._read_paragraphs(block, [*wanted, id_column]):
            if not columns:
                sentences.append((line, columns))
                continue
            ids = columns.pop()
            for start, stop in pairwise([*_sentence_starts(ids), len(ids)]):
                sentences.append((line + start, [column[start:stop] for column in columns]))
        return sentences

    def _read_paragraphs(self, block: Block, wanted: Sequence[int]) -> list[_SentenceColumns]:
        """Return the `wanted` columns between blank lines. Tidy rows are split all at once."""
        if self.dialect.is_quoted:
            return list(self._read_by_line(block, wanted))
        headings = [line - block.line for line in (self.header_line or 0, *self.title_lines)]
        odd_lines = [*headings, *_docstart_lines(block.text)]
        paragraphs = split_tidy_paragraphs(
            block.text, self.dialect.separator, len(self.names), wanted, odd_lines
        )
        sentences: list[_SentenceColumns] = []
        for lines_before, paragraph in paragraphs:
            line = block.line + lines_before
            if isinstance(paragraph, str):
                sentences += self._read_by_line(Block(paragraph, block.source, line), wanted)
            else:
                sentences.append((line, paragraph))
        return sentences

    def _read_by_line(self, block: Block, wanted: Sequence[int]) -> Iterator[_SentenceColumns]:
        headings = {self.header_line, *self.title_lines}

        def sentence(rows: list[list[str]], last_line: int) -> list[_SentenceColumns]:
            columns = [[row[index] for row in rows] for index in wanted]
            return [(last_line - len(rows) + 1, columns)] if rows else []

        for paragraph in block.paragraphs():
            rows: list[list[str]] = []
            for line, text in paragraph:
                cells = self.dialect.split(text)
                if not any(cells) or _DOCSTART_ROW.match(text):
                    yield from sentence(rows, line - 1)
                    rows = []
                    if any(cells):
                        yield line, []
                elif line not in headings and (rows or not self._is_comment(text, cells)):
                    self._check_row(cells, block.source, line)
                    rows.append(cells)
            yield from sentence(rows, line)

    def _is_comment(self, text: str, cells: Cells) -> bool:
        """Return whether a line is a comment. `#` starts a token if the row has its columns."""
        if not _could_be_comment(text):
            return False
        is_phrase = "=" in cells or (len(cells) == 1 and " " in cells[0])
        return len(cells) != len(self.names) or is_phrase or text.startswith(f"# {META}")

    def _check_row(self, cells: Cells, source: str, line: int) -> None:
        width = len(self.names)
        if width == 1 and not self.is_certain and cells[0].count(" ") > 2:
            cells = cells[0].split()
        if len(cells) < width or any(cells[width:]):
            fault = "has 1 column" if len(cells) == 1 else f"has {len(cells)} columns"
        elif not cells[self.names.index("form")]:
            fault = "has no form"
        else:
            return
        problem = f"this row {fault}, and the file has {self.describe()}"
        remedy = "Mend or remove the row, or for running text give "
        raise InputError(source, line, f"{problem}. {remedy}", Option("format", "text"))

    # Writing

    def annotate(self, block: Block, tagged: Sequence[Sentence]) -> str:
        separator = self.dialect.separator
        lines = block.text.split("\n")[:-1]
        if separator != " " and f"{separator}\n" in block.text:
            lines = [self._without_surplus_cells(line) for line in lines]

        new_columns = [[sentence.labels or () for sentence in tagged]]
        if tagged and tagged[0].confidences:
            new_columns.append([_format_confidences(sentence) for sentence in tagged])
        if self.header_line and 0 <= self.header_line - block.line < len(lines):
            headings = ["supersense", "confidence"][: len(new_columns)]
            lines[self.header_line - block.line] += separator + separator.join(headings)
        for number in _docstart_lines(block.text):
            if _DOCSTART_ROW.match(lines[number]):
                cells = [OUTSIDE, "1.000"][: len(new_columns)]
                lines[number] = separator.join([lines[number].rstrip(), *cells])

        # Each line has a slot for its text, two for each new column, and one for its end. Filling
        # the slots by slices and joining them once builds no string for a token.
        step = 2 + 2 * len(new_columns)
        slots = [*[""] * (step - 1), "\n"] * len(lines)
        slots[::step] = lines
        for number, column in enumerate(new_columns):
            for sentence, new_cells in zip(tagged, column, strict=True):
                first = ((sentence.line or 0) - block.line) * step + 1 + 2 * number
                stop = first + len(new_cells) * step
                slots[first:stop:step] = [separator] * len(new_cells)
                slots[first + 1 : stop : step] = new_cells
        return "".join(slots)

    def _without_surplus_cells(self, line: str) -> str:
        """Return a line without the empty cells that follow the file's columns."""
        if not line.endswith(self.dialect.separator):
            return line
        surplus = len(self.dialect.split(line)) - len(self.names)
        return line.rsplit(self.dialect.separator, surplus)[0] if surplus > 0 else line

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        """Return the form, those of lemma, PoS and label that are in `fields`, and confidences."""
        input_count = sum(name in fields for name in ("lemma", "pos"))
        heading_cells = ["-X-"] * (input_count - 1)
        if "label" in fields:
            heading_cells.append(OUTSIDE)
        if any(document.sentences and document.sentences[0].confidences for document in documents):
            heading_cells.append("1.000")

        parts = []
        for document in documents:
            if document.name and not document.is_continued:
                heading = "\t".join([DOCSTART, squeezed(document.name), *heading_cells])
                parts.append("\n".join([heading, *as_comments(document.metadata, META), "\n"]))
            for sentence in document.sentences:
                if sentence.metadata and SPEAKER in sentence.metadata.keys() - document.metadata:
                    parts += [*as_comments({SPEAKER: sentence.metadata[SPEAKER]}), "\n"]
                parts += [_token_rows(sentence, fields), "\n"]
        return "".join(parts)


def _token_rows(sentence: Sentence, fields: Sequence[str]) -> str:
    blank = [UNANNOTATED] * len(sentence.forms)
    columns = [as_cells(sentence.forms)]
    if "lemma" in fields:
        columns.append(sentence.lemmas or blank)
    if "pos" in fields:
        columns.append(sentence.pos or sentence.xpos or blank)
    if "label" in fields:
        columns.append(sentence.labels or blank)
    if sentence.confidences:
        columns.append(_format_confidences(sentence))
    # Each cell is followed by a tab or a line end. As in `annotate`, slices fill in the cells.
    step = 2 * len(columns)
    slots = [*["\t"] * (step - 1), "\n"] * len(blank)
    for number, column in enumerate(columns):
        slots[2 * number :: step] = column
    return "".join(slots)


def _format_confidences(sentence: Sentence) -> list[str]:
    return [_THOUSANDTHS[int(1000 * value + 0.5)] for value in sentence.confidences or ()]


def _sentence_starts(ids: Cells) -> list[int]:
    """Return the first row, and each that has a new sentence id. An empty id repeats the last."""
    starts = [0]
    current = None
    for row, sentence_id in enumerate(ids):
        if sentence_id and sentence_id != current:
            current = sentence_id
            if row:
                starts.append(row)
    return starts


def _could_be_comment(line: str) -> bool:
    return line.startswith("#") and "\t" not in line.strip()


def _docstart_lines(text: str) -> Iterator[int]:
    """Yield the number of lines before each line that has `-DOCSTART-`."""
    lines_before = 0
    counted_to = 0
    found = text.find(DOCSTART)
    while found >= 0:
        lines_before += text.count("\n", counted_to, found)
        yield lines_before
        counted_to = text.index("\n", found)
        found = text.find(DOCSTART, counted_to)


def _speakers_by_line(block: Block) -> dict[int, str]:
    """Return the speakers that comments name, by the first line of each one's sentence."""
    if f"# {SPEAKER} =" not in block.text:
        return {}
    speakers = {}
    line = block.line
    counted_to = 0
    for comment in _SPEAKER_COMMENT.finditer(block.text):
        line += block.text.count("\n", counted_to, comment.end())
        counted_to = comment.end()
        speakers[line] = comment[1].strip()
    return speakers


def _in_short_parts(sentences: list[_SentenceColumns], form: int) -> list[_SentenceColumns]:
    """Return the sentences with the overlong ones cut, as in a file with no blank lines."""
    short = []
    for line, columns in sentences:
        if len(columns[form]) <= MAX_WHOLE_TOKENS:
            short.append((line, columns))
            continue
        for part in short_parts(columns[form]):
            short.append((line + part.start, [column[part] for column in columns]))
    return short


def split_tidy_paragraphs(
    text: str, separator: str, width: int, wanted: Sequence[int], odd_lines: Sequence[int]
) -> Iterator[tuple[int, list[list[str]] | str]]:
    r"""Yield each run of lines between empty ones, after the number of lines before it.

    A run comes as its `wanted` columns if it is tidy: each row has `width` filled cells and no
    other white space. It comes as text if it is not, starts with `#`, or has one of `odd_lines`.
    The work is done on arrays of bytes, and makes no string for a cell that is not wanted.

    >>> list(split_tidy_paragraphs("a,b\nc,d\n\ne, f\n", ",", 2, [1], []))
    [(0, [['b', 'd']]), (3, 'e, f\n')]
    """
    # Importing NumPy would slow the start of commands that read no tokens.
    import numpy as np

    data = b"\n%s\n" % text.encode()
    codes = np.frombuffer(data, np.uint8)
    is_gap = codes <= ord(" ")
    if separator > " ":
        is_gap |= codes == ord(separator)
    # The offset and the byte of each separator, space or line end, shape (gaps,).
    gaps = np.flatnonzero(is_gap)
    gap_codes = codes.take(gaps)
    # Line n lies between the gaps line_ends[n] and line_ends[n + 1], shape (lines + 1,).
    line_ends = np.flatnonzero(gap_codes == ord("\n"))
    line_starts = gaps.take(line_ends) + 1
    is_filled = np.diff(line_starts) > 1
    run_edges = np.flatnonzero(np.diff(is_filled, prepend=False, append=False))
    run_starts = run_edges[::2]
    run_stops = run_edges[1::2]

    # For each line, shape (lines,).
    is_tidy = np.diff(line_ends) == width
    is_stray = (gap_codes[1:] != ord(separator)) & (gap_codes[1:] != ord("\n"))
    ends_empty_cell = np.diff(gaps) == 1
    faults = np.flatnonzero(is_stray | ends_empty_cell)
    is_tidy[line_ends.searchsorted(faults, side="right") - 1] = False
    is_tidy[run_starts] &= codes[line_starts[run_starts]] != ord("#")
    is_tidy[[line for line in odd_lines if 0 <= line < len(is_tidy)]] = False

    tidy_lines = np.flatnonzero(is_tidy)
    columns = []
    for index in wanted:
        gap_before = line_ends.take(tidy_lines) + index
        ends = gaps.take(gap_before + 1)
        # Each cell is copied with the gap after it, at which the copy is then split.
        sizes = ends - gaps.take(gap_before)
        offsets = np.repeat(ends - sizes.cumsum(), sizes)
        offsets += np.arange(1, len(offsets) + 1)
        cells = codes.take(offsets).tobytes().decode()
        columns.append(cells.split("\n" if index == width - 1 else separator))

    first_rows = tidy_lines.searchsorted(run_starts).tolist()
    stop_rows = tidy_lines.searchsorted(run_stops).tolist()
    runs = zip(run_starts.tolist(), run_stops.tolist(), first_rows, stop_rows, strict=True)
    for start, stop, first_row, stop_row in runs:
        if stop_row - first_row == stop - start:
            yield start, [column[first_row:stop_row] for column in columns]
        else:
            yield start, data[line_starts[start] : line_starts[stop]].decode()


# The roles of the columns

# What people call the roles, in a header or in the option `columns`.
_ROLES = {
    **dict.fromkeys(("form", "word", "token", "wordform", "text"), "form"),
    **dict.fromkeys(("pos", "upos", "xpos", "postag"), "pos"),
    **dict.fromkeys(("label", "supersense", "sst", "ner", "gold", "predicted"), "label"),
    **dict.fromkeys(("_", "-", "", "skip", "ignore", "id", "confidence"), "_"),
    "lemma": "lemma",
}
# The words by which a header tells two columns of labels apart, as in `y_true` and `y_pred`.
_GOLD_WORDS = {"gold", "true", "truth", "reference", "expected", "actual", "correct"}
_PREDICTED_WORDS = {"pred", "preds", "predicted", "prediction", "predictions", "guess"}
# By the number of columns before the labels.
_USUAL_INPUTS = {1: ("form",), 2: ("form", "pos"), 3: ("form", "lemma", "pos")}
_UNKNOWN = "?"

# Wider than a valid label, so that a column of faulty labels is named as such.
_LABEL_LIKE = re.compile(r"[Oo_]|[BIESULbies]-(?!\d+$)\S+")
_TAG_LIKE = re.compile(r"[A-Z][A-Z0-9$:+|_-]{0,11}|[^\w\s]{1,2}|-[A-Z]+-")
_NUMBER_LIKE = re.compile(r"[\w./-]{0,60}\d[\d._/-]{0,20}")
_COMMON_TAG = re.compile(r"NNP?S?|VB[DGNPZ]?|NOUN|VERB|PROPN")


def parse_names(columns: str | Sequence[str]) -> tuple[str, ...]:
    """Return the roles that the option `columns` gives.

    Raises:
        SensetagError: If `form` is missing, or a role is repeated or mistyped.
    """
    from difflib import get_close_matches

    given = re.split(r"[,\s]+", columns.strip()) if isinstance(columns, str) else columns
    names = tuple(_ROLES.get(name.lower(), name.lower()) for name in given)
    counts = Counter(name for name in names if name not in ("label", "_"))
    own_names = (name for name in names if name not in _ROLES and name.isalpha())
    is_mistyped = any(get_close_matches(name, _ROLES, cutoff=0.8) for name in own_names)
    if counts["form"] != 1 or max(counts.values()) > 1 or is_mistyped:
        raise SensetagError(
            "cannot use ",
            Option("columns", ",".join(given)),
            ": name each column in order, as form (once), lemma, pos, label, _ (not read) or a "
            "name of your own, such as form,pos,_,label",
        )
    return names


def _role(heading: str) -> str:
    """Return the role that a heading names, or else the heading as a name of the user's own."""
    key = re.sub(r"[\W_]", "", heading.lower())
    return _ROLES.get(key) or _ROLES.get(key.removesuffix("s")) or "_".join(heading.lower().split())


def _says(heading: str, words: set[str]) -> bool:
    """Return whether a heading such as `gold_tag` or `GoldTag` has one of `words`."""
    return any(word.lower() in words for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", heading))


def _gold_column(headings: Cells, label_columns: Sequence[int]) -> int | None:
    """Return the column of labels that is called gold, or else stands beside predicted ones."""
    headed = [index for index in label_columns if index < len(headings)]
    gold = [index for index in headed if _says(headings[index], _GOLD_WORDS)]
    unpredicted = [index for index in headed if not _says(headings[index], _PREDICTED_WORDS)]
    if not gold and len(unpredicted) < len(headed):
        gold = unpredicted
    return gold[0] if gold else None


def _is_label(cell: str) -> bool:
    return cell in SUPERSENSES or (cell != UNANNOTATED and bool(LABEL.fullmatch(cell)))


def _names_roles(cells: Cells) -> bool:
    """Return whether a row names the column of forms and another role, and so is no token's."""
    roles = [_role(cell) for cell in cells]
    unknown_count = sum(role not in _ROLES for role in roles)
    has_second_role = not {"lemma", "pos", "label", "tag", "tags"}.isdisjoint(roles)
    has_predictions = any(_says(cell, _PREDICTED_WORDS) for cell in cells)
    has_label = any(map(_is_label, cells))
    is_mostly_roles = unknown_count < max(3, len(cells) - 2)
    is_named = "form" in roles and (has_second_role or has_predictions)
    return is_named and is_mostly_roles and not has_label


def _content_kinds(rows: Sequence[Cells], form: int | None = None) -> list[str]:
    """Return what each column looks like: form, lemma, pos, label, number, blank or unknown."""
    columns = list(zip(*rows, strict=True))
    if form is None:
        kinds = enumerate(_content_kind(column, ()) for column in columns)
        form = next((index for index, kind in kinds if kind in (_UNKNOWN, "pos")), 0)
    return [
        "form" if index == form else _content_kind(column, columns[form])
        for index, column in enumerate(columns)
    ]


def _content_kind(column: Cells, forms: Cells) -> str:
    """Return what a column looks like. `forms` is the column of forms, once that is known."""
    values = set(column)
    if values <= {"_", "-", ""}:
        return "blank"
    # Tanl has the PoS tags B, E, I and S too, but no O.
    are_prefixes = OUTSIDE in values and values <= BARE_PREFIXES
    if are_prefixes or share(column, _LABEL_LIKE.fullmatch) > 0.6 or (forms and _is_io(column)):
        return "label"
    if share(column, _NUMBER_LIKE.fullmatch) > 0.9:
        return "number"
    pairs = list(zip(forms, column, strict=False))
    if share(pairs, lambda pair: pair[0][:2].lower() == pair[1][:2].lower()) >= 0.6:
        return "lemma"
    if share(column, _TAG_LIKE.fullmatch) > 0.8 and any(map(str.isupper, values)):
        return "pos"
    return _UNKNOWN


def _is_io(column: Cells) -> bool:
    """Return whether a column holds bare classes. Where `O` is a PoS tag, it is not so common."""
    classes = set(column) - {OUTSIDE, UNANNOTATED}
    if classes <= set(SUPERSENSES):
        return OUTSIDE in column or UNANNOTATED in column
    are_names = all(map(BARE_CLASS.fullmatch, classes)) and len(classes) <= 100
    return are_names and 4 * column.count(OUTSIDE) >= len(column)


def _outermost_layer(rows: Sequence[Cells], kinds: Cells) -> int | None:
    """Return the outer one of nested columns of labels. Syntactic chunks are no such layer."""
    labelled_rows = {
        index: {number for number, cell in enumerate(column) if cell != OUTSIDE}
        for index, column in enumerate(zip(*rows, strict=True))
        if kinds[index] == "label" and "B-NP" not in column and "I-NP" not in column
    }
    outer = [
        index
        for index, own in labelled_rows.items()
        if all(own >= other for other in labelled_rows.values())
    ]
    return outer[0] if len(labelled_rows) > 1 and len(outer) == 1 else None


def _names_by_header(header: Cells, kinds: Cells, outermost: int | None) -> tuple[str, ...]:
    """Return the roles that a header gives. A heading such as `Tag` says less than its cells."""
    roles = [_role(heading) for heading in header]
    label_columns = [index for index, kind in enumerate(kinds) if kind == "label"]
    scored = [i for i in label_columns if _says(header[i], _GOLD_WORDS | _PREDICTED_WORDS)]
    unpredicted = [i for i in label_columns if not _says(header[i], _PREDICTED_WORDS)]
    main_labels = outermost if outermost in unpredicted else max(unpredicted, default=None)
    names: list[str] = []
    for index, (role, kind) in enumerate(zip(roles, kinds, strict=True)):
        if index in scored:
            names.append("label")
            continue
        cells_tell = index == main_labels or (kind == "pos" and role.startswith("tag"))
        name = kind if cells_tell and role not in _ROLES and kind not in roles else role
        names.append("_" if name in names and name != "label" else name)
    return tuple(names)


def _names_by_content(content_kinds: Cells) -> tuple[tuple[str, ...], str | None]:
    """Return the role of each column, and the reason to doubt the roles, if there is one."""
    kinds = list(content_kinds)
    # Tagging with confidences ends each row in a label and a number.
    end = len(kinds) - 1 if kinds[-2:] == ["label", "number"] else len(kinds)
    if kinds[end - 1] == "blank":
        kinds[end - 1] = "label"
    input_count = end
    while kinds[input_count - 1] == "label":
        input_count -= 1

    usual = _USUAL_INPUTS[min(input_count, 3)]
    pairs = list(zip(kinds, usual, strict=False))
    is_usual = all(kind in (name, _UNKNOWN, "blank") for kind, name in pairs)
    if is_usual:
        kinds[: len(usual)] = ["_" if kind == "blank" else name for kind, name in pairs]
    names = tuple(
        kind if kind == "label" or (kind in FIELDS and kind not in kinds[:index]) else "_"
        for index, kind in enumerate(kinds)
    )
    if names.count("label") > 1:
        return names, "more than one column holds labels"
    if (is_usual and input_count <= 3) or names[:input_count] == ("form", "lemma"):
        return names, None
    return names, "the columns are not form, lemma, PoS and label"


# Recognising a column file

_MAX_ROW_CHARACTERS = 1000
_MAX_TITLE_ROWS = 6


class _Sample(NamedTuple):
    """The first rows of a file, without its comments and `-DOCSTART-` rows.

    Attributes:
        title_lines: The lines of its title.
        header_line: The line of its header, if it has one.
        header: The cells of that header, or none.
        first_line: The line of `rows[0]`.
        rows: The rows below the title and the header.
    """

    title_lines: tuple[int, ...]
    header_line: int | None
    header: Cells
    first_line: int
    rows: list[list[str]]


def _find_layout(source: Source, reading: ReadOptions, is_certain: bool) -> Columns | None:
    """Return a file's layout. Unless it `is_certain`, return None if its rows may not be tokens."""
    names = parse_names(reading.columns) if reading.columns else None
    if DOCSTART in source.start and any(map(_DOCSTART_ROW.match, source.sample)):
        is_certain = True
    lines = _first_lines(source)
    if not is_certain and _is_prose(list(lines.values())):
        return None
    dialect = _find_dialect(list(lines.values()), names)
    sample = _take_sample(lines, dialect, reading.header)
    if not sample:
        return Columns(names or ("form",), dialect) if is_certain else None

    rows = _even_rows(sample.rows)
    columns = list(zip(*rows, strict=True))
    if len(columns) == 1 and dialect.separator == " ":
        dialect = Dialect("\t", dialect.is_quoted)
    prefixed = tuple(
        index
        for index, column in enumerate(columns)
        if any(len(cell) > 2 and LABEL.fullmatch(cell) for cell in set(column))
    )
    layout = Columns((), dialect, sample.title_lines, sample.header_line, prefixed=prefixed)
    if names:
        layout = replace(layout, names=names)
    else:
        roles = [_role(heading) for heading in sample.header]
        has_roles = "form" in roles and len(roles) == len(columns)
        kinds = _content_kinds(rows, roles.index("form") if has_roles else None)
        # A table of texts has the heading `text` too.
        is_named = has_roles and "text" not in sample.header[roles.index("form")].lower()
        is_even = 2 * len(rows) >= len(sample.rows)
        if not (is_certain or (is_even and _are_tokens(source, rows, kinds, dialect, is_named))):
            return None
        layout = replace(layout, outermost=_outermost_layer(rows, kinds))
        if has_roles:
            return replace(layout, names=_names_by_header(sample.header, kinds, layout.outermost))
        _check_forms_are_plain(source, columns, kinds)
        names, doubt = _names_by_content(kinds)
        layout = replace(layout, names=names, doubt=doubt)
    if reading.header is None and not sample.header and _may_be_header(sample.rows, layout):
        raise header_in_doubt(source.name, sample.first_line, sample.rows[0])
    return layout


def _first_lines(source: Source) -> dict[int, str]:
    """Return the first lines that may be tokens, by their numbers."""
    lines = {
        number: line[:_MAX_ROW_CHARACTERS].rstrip()
        for number, line in enumerate(source.sample, 1)
        if line.strip() and not _DOCSTART_ROW.match(line)
    }
    uncommented = ((number, line) for number, line in lines.items() if not _looks_commented(line))
    return dict(islice(uncommented, SAMPLE_ROWS)) or lines


def _looks_commented(line: str) -> bool:
    """Return whether a line is a comment. Between spaces, a row such as `# SYM O` is a token."""
    if not _could_be_comment(line):
        return False
    words = line.split()
    ends_in_tag = _LABEL_LIKE.fullmatch(words[-1]) or words[-1].isupper()
    return not ends_in_tag or "=" in words[2:-1]


def _is_prose(lines: Sequence[str]) -> bool:
    """Return whether most lines have several words, and seldom as many: a quick test for text."""
    lengths = [len(line.split()) for line in lines if "\t" not in line]
    long_lines = Counter(length for length in lengths if length > 3)
    return 2 * long_lines.total() > len(lines) > 2 * max(long_lines.values(), default=0)


def _find_dialect(lines: Sequence[str], names: Cells | None) -> Dialect:
    if not lines:
        return Dialect()
    separator = find_separator(lines, kind=TableKind(allows_spaces=True))
    if names and len(names) == 1:
        separator = "\t"
    if separator not in ("\t", " "):
        # Between spaces, a column of features may be full of commas and bars.
        saved = Dialect(separator, is_quoted=True)
        if _has_tags(lines, saved) and not _has_tags(lines, Dialect(" ")):
            return saved
        separator = " "
    rows = [Dialect(separator).split(line) for line in lines]
    cells = {cell for row in rows for cell in row}
    # A spreadsheet quotes only where it must, so the tokens `"` and `,` give it away.
    quotes_where_needed = '"' not in cells and not cells.isdisjoint(('""""', '","'))
    quotes_words = share(rows, lambda row: any(map(_is_quoted_word, row))) > 0.7
    return Dialect(separator, quotes_where_needed or quotes_words)


def _is_quoted_word(cell: str) -> bool:
    return len(cell) > 2 and cell[0] == cell[-1] == '"'


def _has_tags(lines: Sequence[str], dialect: Dialect) -> bool:
    """Return whether a dialect gives even rows, with a column of labels or of PoS tags."""
    rows = [cells for cells in (trimmed(dialect.split(line)) for line in lines) if cells]
    if len(rows) < 2:
        return False
    even_rows = _even_rows(rows)
    return 2 * len(even_rows) > len(rows) and bool({"label", "pos"} & {*_content_kinds(even_rows)})


def _even_rows(rows: Sequence[list[str]]) -> list[list[str]]:
    width = usual_width(rows)
    return [cells for cells in rows if len(cells) == width]


def _take_sample(lines: dict[int, str], dialect: Dialect, header: bool | None) -> _Sample | None:
    """Return the rows of some lines, with the title and the header set apart. None if all empty."""
    split = {number: trimmed(dialect.split(line)) for number, line in lines.items()}
    numbers = [number for number, cells in split.items() if cells]
    rows = [split[number] for number in numbers]
    if not rows:
        return None
    start = _count_title_rows(rows)
    titles = tuple(numbers[:start])
    has_header = _names_roles(rows[start]) if header is None else header
    # `header` may be meant for another of a command's tables, such as its gazetteer.
    if any(map(_is_label, rows[start])):
        has_header = False
    if has_header and len(rows) > start + 1:
        return _Sample(titles, numbers[start], rows[start], numbers[start + 1], rows[start + 1 :])
    return _Sample(titles, None, (), numbers[start], rows[start:])


def _count_title_rows(rows: Sequence[list[str]]) -> int:
    """Return how many rows stand above the table. What may be a faulty token is no title."""
    width = usual_width(rows)
    above = list(takewhile(lambda cells: len(cells) != width, rows[: _MAX_TITLE_ROWS + 1]))
    if width == 1 or len(above) > _MAX_TITLE_ROWS:
        return 0
    if _names_roles(rows[len(above)]):
        return len(above)
    return len(list(takewhile(_is_title, above)))


def _is_title(cells: Cells) -> bool:
    later_words = " ".join(cells).split()[1:]
    has_tag = any(_LABEL_LIKE.fullmatch(word) or word.isupper() for word in later_words)
    is_phrase = len(later_words) >= len(cells) or len(later_words) > 1
    return is_phrase and not has_tag and not _names_roles(cells)


def _may_be_header(rows: Sequence[Cells], layout: Columns) -> bool:
    """Return whether the first row has something else than a label above a column of labels."""
    first, *others = rows
    if len(first) != len(layout.names) or not others:
        return False
    for index, name in enumerate(layout.names):
        cell = first[index]
        if name != "label" or _LABEL_LIKE.fullmatch(cell) or cell in BARE_PREFIXES:
            continue
        # A bare class is spelt as the others are, as in `PER` or `noun.act`.
        classes = {row[index] for row in others if index < len(row)} - {OUTSIDE, UNANNOTATED}
        spellings = {(name.isupper(), "." in name) for name in classes}
        if index in layout.prefixed or (classes and (cell.isupper(), "." in cell) not in spellings):
            return True
    return False


def _check_forms_are_plain(source: Source, columns: Sequence[Cells], kinds: Cells) -> None:
    """Ask which column holds the words if another is far more varied than the one taken for it."""
    distinct_forms = len(set(columns[kinds.index("form")]))
    for column, kind in zip(columns, kinds, strict=True):
        if kind == _UNKNOWN and len(set(column)) > 2 * distinct_forms:
            problem = "it is not plain which column holds the words. Name the columns, such as "
            raise InputError(source.name, None, problem, Option("columns", "_,form,pos,label"))


def _are_tokens(
    source: Source, rows: Sequence[Cells], kinds: Cells, dialect: Dialect, is_named: bool
) -> bool:
    """Return whether each row is a token beyond doubt. Prose read so would lose most of its words.

    `is_named` says that a header names the column of forms.
    """
    all_columns = list(zip(*rows, strict=True))
    columns = dict(zip(kinds, all_columns, strict=True))
    is_spaced = dialect.separator == " "
    if share(columns["form"], lambda form: len(form.split()) > 2) > 0.3:
        return False
    if is_spaced and len(rows) < 2:
        return False
    # A headline may end in `U-turn`.
    labels = columns.get("label", ())
    if labels and not is_spaced:
        return True
    if any(label in (OUTSIDE, UNANNOTATED) or label.startswith(("B-", "I-")) for label in labels):
        return True
    if any(share(column, lambda cell: " " in cell) > 0.3 for column in all_columns):
        return False

    # Prose keeps its punctuation on the word, and a list has none.
    has_punctuation = not set(".!?,。").isdisjoint(columns["form"])
    if is_spaced and not is_named:
        return any(has_punctuation or _COMMON_TAG.fullmatch(tag) for tag in columns.get("pos", ()))
    if is_named or not {"pos", "lemma", "blank"}.isdisjoint(kinds):
        return True
    start = source.start.replace("\r\n", "\n")
    if len(kinds) == 1 and (source.suffix == ".csv" or re.search(r"(?m)^(?!#)\S+ +\S+ +\S", start)):
        return False
    sentence_ends = re.findall(r"\S\n\S+\n\s*\n", start[:10_000])
    return has_punctuation or len(sentence_ends) > 1
