"""The options of every command that takes texts through a model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from sensetag.core.errors import InputError, Message, Option, SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.formats.base import ColumnNames
from sensetag.corpora.reading import Reading

if TYPE_CHECKING:
    from sensetag.tagger.corrections import Given
    from sensetag.tagger.model import Model

Skip = Callable[[InputError], None]


class RunKeywords(TypedDict, total=False):
    """The keywords that `tag_files`, `count`, `keyness` and `concordance` all take.

    Attributes:
        model: A built-in name, a folder or a loaded model. By default, the one for `language`.
        language: The texts' language, such as `es`. With no `model` either, it must be English.
        corrections: A file of words and phrases with the class that each must get, or a dict.
        format: The format of files, as for `--from`. By default each file's own.
        columns: What each column of a column file holds, such as `"form,pos,_,label"`.
        encoding: The encoding of files of text.
        text_column: The name or the number of a table's column that holds the text.
        header: Whether a table's first row names its columns. By default, its shape tells.
        lines: Whether each line of raw text is one sentence.
        live: Whether each line is a document, which is tagged as soon as it is read.
        jobs: The most cores to use, or None for all. By default there is one process, in which a
            large model uses all cores.
        scheduler: The address of a Dask cluster to work on.
        progress: Called with a stage's name, the characters done and an estimate of their total.
        skip: Called with the error of each faulty file, in place of raising it.
    """

    model: str | Path | Model | None
    language: str | None
    corrections: Given
    format: str | None
    columns: ColumnNames
    encoding: str
    text_column: str | int | None
    header: bool | None
    lines: bool
    live: bool
    jobs: int | None
    scheduler: str | None
    progress: Progress
    skip: Skip | None


@dataclass(frozen=True)
class RunOptions:
    """The values of `RunKeywords`, with those that concern reading in `reading`.

    Attributes:
        jobs: The most processes, or None for one a core.
        threads: The most threads of a large model that runs in this process, or None for its own
            choice.
        language_advice: If given, text in another language is an error even for a chosen model,
            with this as its remedy.
    """

    reading: Reading = field(default_factory=Reading)
    model: str | Path | Model | None = None
    language: str | None = None
    corrections: Given = None
    jobs: int | None = 1
    threads: int | None = None
    scheduler: str | None = None
    progress: Progress = silent
    skip: Skip | None = None
    language_advice: Message = ()

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs > 0):
            problem = f" is a number of cores, or None for all, and not {self.jobs!r}"
            raise SensetagError(Option("jobs"), problem)

    @classmethod
    def from_keywords(cls, **keywords: Unpack[RunKeywords]) -> RunOptions:
        unknown = keywords.keys() - RunKeywords.__annotations__
        if unknown:
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        given: dict[str, Any] = dict(keywords)
        reading_names = given.keys() & {option.name for option in fields(Reading)}
        reading = Reading(**{name: given.pop(name) for name in reading_names})
        return cls(reading, threads=given.get("jobs"), **given)

    @property
    def is_model_chosen(self) -> bool:
        """Whether the user has said which model to use, or which language the texts are in."""
        return bool(self.model or self.language) and not self.language_advice
