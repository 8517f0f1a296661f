"""The texts that a finding rests on: files or a table in memory, with what tags them."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

from sensetag import __version__
from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import file_identity
from sensetag.core.progress import Progress, silent
from sensetag.corpora.formats.base import Opened
from sensetag.corpora.formats.delimited import Delimited
from sensetag.corpora.formats.headings import choose_column
from sensetag.corpora.formats.rows import as_blocks, as_documents
from sensetag.corpora.inputs import Paths, as_paths, find_inputs
from sensetag.corpora.reading import ColumnNames, Reading
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.pipeline.blocks import Tagged
from sensetag.pipeline.language import choose_model
from sensetag.pipeline.pipeline import Pipeline, Skip
from sensetag.reports.groups import Grouping
from sensetag.reports.observations import Counting, Observation, observe
from sensetag.reports.outputs import Piece, Rendering
from sensetag.reports.sample import Sample
from sensetag.tagger.corrections import Corrections, Given

if TYPE_CHECKING:
    from pandas import DataFrame, Series

    from sensetag.tagger.model import Model

    Input: TypeAlias = Paths | DataFrame | Series | Mapping[str, Iterable[object]]

_TABLE = "table"
_SAMPLE_ROWS = 500


class Options(TypedDict, total=False):
    """What `count`, `keyness` and `concordance` all take, as `tag_files` does.

    Attributes:
        min_confidence: Spans that are less certain than this, from 0 to 1, are left out.
        corrections: A file of words and phrases with the class that each must get, or a dict.
        model: A built-in name, a folder or a loaded model. By default, the one for `language`.
        language: The texts' language, such as `es`.
        text_column: The name or the number of a table's column that holds the text.
        format: The format of files, as for `--from`. By default each file's own.
        columns: What each column of a column file holds, such as `"form,pos,_,label"`.
        encoding: The encoding of files of text.
        lines: Whether each line of raw text is one sentence.
        jobs: The number of processes, 1 by default, or None for one a core.
        scheduler: The address of a Dask cluster to work on.
        progress: Called with a stage's name, the characters done and their total.
        skip: Called with the error of each faulty file. By default, that error is raised.
    """

    min_confidence: float
    corrections: Given
    model: str | Path | Model | None
    language: str | None
    text_column: str | None
    format: str | None
    columns: ColumnNames
    encoding: str
    lines: bool
    jobs: int | None
    scheduler: str | None
    progress: Progress
    skip: Skip


class Texts:
    """Files and folders, a DataFrame, one of its columns, or a dict of columns."""

    def __init__(self, texts: Input, **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__annotations__:
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        self.min_confidence = options.get("min_confidence", 0)
        self._skip = options.get("skip", _raise)
        if not 0 <= self.min_confidence <= 1:
            raise SensetagError("--min-confidence is a probability from 0 to 1, such as 0.8")
        layout = options.get("format"), options.get("columns"), options.get("encoding", "utf-8")
        self._reading = Reading(*layout, options.get("text_column"), options.get("lines", False))
        workers = options.get("jobs", 1), options.get("scheduler"), options.get("progress", silent)
        model, language = options.get("model"), options.get("language")
        self._pipeline = Pipeline(model, self._reading, language, *workers)
        given = options.get("corrections")
        self._own_files = as_paths(given) if isinstance(given, str | os.PathLike) else []
        self._take(texts)
        self._pipeline.correct(given)

    def _take(self, texts: Any) -> None:
        self._pipeline.reading = self._reading
        if hasattr(texts, "to_frame") and not isinstance(next(iter(texts), None), os.PathLike):
            texts = {self._reading.text_column or "text": texts}
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):
            self.paths = self.files = [Path(_TABLE)]
            self._pipeline.reading = _InMemory(**vars(self._reading), table=texts)
            return
        self.paths = as_paths(texts)
        if not self.paths:
            raise SensetagError("there are no texts: give a file, a folder or a table")
        first = texts[0] if isinstance(texts, list | tuple) else texts
        if isinstance(first, str) and " " in first and not os.path.lexists(first):
            problem = 'no such file or folder. Give texts themselves as {"text": [...]}'
            raise InputError(first[:60], None, problem)
        # The corrections may lie in the folder of the texts.
        own, found = {*map(file_identity, self._own_files)} - {None}, find_inputs(self.paths)
        self.files = [file for file in found if not own or file_identity(file) not in own]

    def others(self, texts: Input) -> Texts:
        """Other texts with the same options and the same loaded model."""
        other = copy.copy(self)
        other._pipeline = copy.copy(self._pipeline)
        other._take(texts)
        return other

    @property
    def title(self) -> str:
        return ", ".join(path.name or path.resolve().name for path in self.paths[:3])

    @property
    def inputs(self) -> list[Path]:
        """The files that an output must not replace."""
        return self.files + self._own_files

    @property
    def method(self) -> str:
        """What a reader must know to get the same figures."""
        model = self._pipeline.model
        name = "a model"
        if model is None or isinstance(model, str | Path):
            name = Path(choose_model(model, self._pipeline.language)).name
        parts = [f"Tagged by {name} in sensetag {__version__}"]
        parts += [f"corrections: {len(self.corrections.entries):,}"] if self.corrections else []
        parts += [f"least confidence: {self.min_confidence:g}"] if self.min_confidence else []
        return "; ".join(parts)

    @property
    def tagger(self) -> Model:
        return self._pipeline.tagger

    @property
    def corrections(self) -> Corrections | None:
        revise = self._pipeline.revise
        return revise if isinstance(revise, Corrections) else None

    @property
    def classes(self) -> list[str]:
        """The model's, and then those that only the corrections have."""
        own = self.corrections.classes if self.corrections else ()
        return list(dict.fromkeys([*self.tagger.classes, *own]))

    def pieces(self, render: Callable[[Tagged], Piece], confidence: bool) -> Iterator[Piece]:
        return self._pipeline.pieces(Rendering(render, confidence), self.files, self._skip)

    def observations(
        self, grouping: Grouping, segments: int | None = None, sample: Sample | None = None
    ) -> Iterator[Observation]:
        counting = Counting(grouping.by, self.min_confidence, bool(segments), bool(sample))
        blocks = self.pieces(counting, confidence=self.min_confidence > 0)
        return observe(blocks, grouping, segments, sample)


@dataclass(frozen=True)
class _InMemory(Reading):
    """Reads one table that is no file."""

    table: Any = field(default=None, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker gets its rows in blocks, and so needs no copy of the table.
        return Reading, (None, None, self.encoding, None, self.lines)

    def open(self, path: str | Path | Source, tokeniser: Tokeniser | None = None) -> Opened:
        keys = list(getattr(self.table, "columns", self.table))
        source, names, columns = Source(_TABLE), list(map(str, keys)), [self.table[k] for k in keys]
        sizes = {len(x) if hasattr(x, "__len__") and type(x) is not str else -1 for x in columns}
        if len(sizes) != 1 or -1 in sizes or len(set(names)) < len(names):
            raise SensetagError("columns must be lists of one length, with distinct names")
        cells = zip(*(map(_as_cell, column) for column in columns), strict=True)
        rows = (dict(zip(names, row, strict=True)) for row in cells)
        sample = list(islice(rows, _SAMPLE_ROWS))
        column = choose_column(source, names, sample, self.text_column)
        documents = as_documents(source, enumerate(chain(sample, rows), 1), column)
        return Delimited(f"text in the column {column!r}"), as_blocks(source, documents)


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    # pandas turns a column of whole numbers with a gap in it into floats.
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text


def _raise(fault: InputError) -> None:
    raise fault
