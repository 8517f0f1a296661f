"""The texts that a command is given: files and folders, or a table in memory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.formats.base import Opened
from sensetag.corpora.formats.delimited import open_in_memory
from sensetag.corpora.inputs import Paths, as_paths
from sensetag.corpora.reading import Reading
from sensetag.corpora.source import Omissions
from sensetag.corpora.tables import table_in_memory
from sensetag.corpora.tagged import Piece, Rendering, TaggedBlock
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.pipeline.pipeline import InputFile, Pipeline

if TYPE_CHECKING:
    from pandas import DataFrame, Series

    Input: TypeAlias = Paths | DataFrame | Series | Mapping[str, Iterable[object]]

_TITLE_NAMES = 3


class Texts:
    """Files and folders, or else a DataFrame, one of its columns or a dict of columns.

    Attributes:
        paths: The files and folders as they were named. A table in memory is named `table`.
        files: The files that will be read.
    """

    def __init__(self, pipeline: Pipeline, texts: Input) -> None:
        self._pipeline = pipeline
        self._table: _InputTable | None = None
        if _is_table(texts):
            self._table = _InputTable(Path("table"), texts)
            self.paths = [self._table.path]
            self.files = [self._table.path]
        else:
            self.paths = _as_existing_paths(texts)
            self.files = pipeline.find_inputs(self.paths)

    @property
    def title(self) -> str:
        return ", ".join(path.name or path.resolve().name for path in self.paths[:_TITLE_NAMES])

    def pieces(self, rendering: Rendering[Piece]) -> Iterator[Piece]:
        """Yield what `rendering` makes of each tagged block."""
        return self._pipeline.pieces(rendering, self._inputs())

    def blocks(self) -> Iterator[TaggedBlock]:
        """Yield each block with its sentences, which are not tagged."""
        return self._pipeline.pieces(Rendering(lambda block: block), self._inputs(), tags=False)

    def _inputs(self) -> list[InputFile]:
        return [self._table] if self._table else list(map(InputFile, self.files))


@dataclass(frozen=True)
class _InputTable(InputFile):
    """A table in memory. Workers get its rows in blocks, and so need no copy of it."""

    data: Any = field(repr=False)

    def guess_size(self) -> int:
        """Return the number of rows times the mean length of the longest column's first cells."""
        table = table_in_memory(self.data)
        if not table.sample:
            return 0
        column = next(iter(self.data.values())) if isinstance(self.data, Mapping) else self.data
        sizes = (sum(map(len, table.sample_column(index))) for index in range(len(table.names)))
        return max(sizes) * len(column) // len(table.sample)

    def open(self, reading: Reading, tokeniser: Tokeniser) -> tuple[Opened, Omissions]:
        return open_in_memory(self.data, reading), Omissions()


def _is_table(texts: Any) -> bool:
    if hasattr(texts, "to_frame"):
        # A column may also list files.
        return not isinstance(next(iter(texts), None), os.PathLike)
    if isinstance(texts, list | tuple) and texts:
        return isinstance(texts[0], Mapping)
    return isinstance(texts, Mapping) or hasattr(texts, "columns")


def _as_existing_paths(texts: Any) -> list[Path]:
    """Return the paths, unless there are none or they are plainly texts in place of paths."""
    paths = as_paths(texts)
    if not paths:
        raise SensetagError("there are no texts: give a file, a folder or a table")
    first = texts[0] if isinstance(texts, list | tuple) else texts
    if isinstance(first, str) and " " in first and not os.path.lexists(first):
        problem = 'no such file or folder. Give texts themselves as {"text": [...]}'
        raise InputError(first[:60], None, problem)
    return paths
