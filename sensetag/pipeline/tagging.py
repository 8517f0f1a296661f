"""`tag_files`: what `sensetag tag` does."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import open_output
from sensetag.core.progress import Progress, silent
from sensetag.core.staging import real_path
from sensetag.corpora.inputs import Paths, as_paths, find_inputs
from sensetag.corpora.reading import ColumnNames, Reading
from sensetag.pipeline.pipeline import Pipeline, Skip
from sensetag.reports.outputs import Output, choose_output, names_a_file

if TYPE_CHECKING:
    from sensetag.tagger.corrections import Given
    from sensetag.tagger.model import Model


def tag_files(
    paths: Paths,
    output: str | os.PathLike[str] | None = None,
    *,
    model: str | Path | Model | None = None,
    language: str | None = None,
    to: str | None = None,
    confidence: bool = False,
    corrections: Given = None,
    format: str | None = None,
    columns: ColumnNames = None,
    encoding: str = "utf-8",
    text_column: str | None = None,
    lines: bool = False,
    force: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
    skip: Skip | None = None,
) -> list[Path]:
    """Tag files and folders as `sensetag tag` does, and give the files that hold the results.

    Args:
        paths: A file or a folder, or several.
        output: A file, or a folder to mirror the input into. By default, standard output.
        model: A built-in name, a folder or a loaded model. By default, the one for `language`.
        language: The texts' language, such as `es`. With no `model` either, it must be English.
        to: `columns`, `conllu`, `dimsum`, `jsonl`, `spans` or `html`. By default, what the name
            of `output` says, or else the input's own format, or else columns.
        confidence: Whether to add each label's probability to columns or CoNLL-U.
        corrections: A file of words and phrases with the class that each must get, or a dict.
        format: The format of the input, as for `--from`. By default each file's own.
        columns: What each column of a column file holds, such as `"form,pos,_,label"`.
        encoding: The encoding of files of text.
        text_column: The name or the number of a table's column that holds the text.
        lines: Whether each line of raw text is one sentence.
        force: Whether to replace files in an output folder that were edited, or are not ours.
        jobs: The number of processes, or None for one a core. For more than one, a script must
            make this call under `if __name__ == "__main__":`.
        scheduler: The address of a Dask cluster to work on.
        progress: Called with a stage's name, the characters done and their total.
        skip: Called with the error of each faulty file. By default, the first error is raised
            once the other files are done.
    """
    if not (inputs := as_paths(paths)):
        raise SensetagError("`paths` is empty: give a file or a folder")
    name, faults = None if output is None else os.fspath(output), list[InputError]()
    reading = Reading(format, columns, encoding, text_column, lines)
    pipeline = Pipeline(model, reading, language, jobs, scheduler, progress)
    pipeline.correct(corrections)
    skip = skip or faults.append
    if name and _is_folder(name, inputs):
        from sensetag.pipeline.folders import mirror

        kind = choose_output(to, None, confidence, waits=True)
        written = mirror(pipeline, kind, inputs, Path(name), skip, force)
    else:
        file = None if name in (None, "-") else Path(str(name))
        files = find_inputs(inputs)
        kind = choose_output(to, file, confidence, waits=bool(file) or len(files) > 1)
        _write_one(pipeline, kind, inputs, files, file, skip)
        written = [file] if file else []
    if faults:
        for other in faults[1:]:
            faults[0].add_note(str(other))
        raise faults[0]
    return written


def _is_folder(output: str, paths: list[Path]) -> bool:
    if output == "-" or real_path(output).exists() or Path(output).exists():
        return output != "-" and Path(output).is_dir()
    is_many = len(paths) > 1 or paths[0].is_dir()
    return output.endswith(("/", os.sep)) or (is_many and not names_a_file(output))


def _write_one(
    pipeline: Pipeline,
    kind: Output,
    paths: list[Path],
    files: list[Path],
    output: Path | None,
    skip: Skip,
) -> None:
    title = ", ".join(path.name or path.resolve().name for path in paths[:3])
    with open_output(output, files) as stream:
        pieces = pipeline.pieces(kind.rendering, files, skip)
        kind.write(_flushing(pieces, stream), stream, title)
    mark_output(output, paths)


def mark_output(output: Path | None, paths: list[Path]) -> None:
    if output and output.is_file():
        around = (path for path in paths if output.resolve().is_relative_to(os.path.realpath(path)))
        if folder := next(around, None):
            from sensetag.pipeline.folders import Ledger

            # It lies among the texts, and must not be read as one of them.
            Ledger(output.parent).add("", output, output, folder)


def _flushing(pieces: Iterable[Any], stream: IO[str]) -> Iterator[Any]:
    """Whoever reads the other end of a pipe gets each piece at once."""
    for piece in pieces:
        yield piece
        stream.flush()
