"""`tag_files`: what `sensetag tag` does."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Unpack

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.staging import real_path
from sensetag.corpora.inputs import Paths, as_paths
from sensetag.corpora.tagged import Piece
from sensetag.pipeline.options import RunKeywords, RunOptions
from sensetag.pipeline.pipeline import Pipeline
from sensetag.pipeline.texts import Texts
from sensetag.reports.outputs import choose_output, names_a_file


def tag_files(
    paths: Paths,
    output: str | os.PathLike[str] | None = None,
    *,
    to: str | None = None,
    confidence: bool = False,
    show: str | Sequence[str] = (),
    force: bool = False,
    **options: Unpack[RunKeywords],
) -> list[Path]:
    """Tag files and folders as `sensetag tag` does, and return the files that hold the results.

    Without `skip`, the first faulty file's error is raised once the other files are done.

    Args:
        paths: A file or a folder, or several.
        output: A file, or a folder to mirror the input into. By default, standard output.
        to: `columns`, `conllu`, `dimsum`, `jsonl`, `spans` or `html`. By default, what the name
            of `output` says, or else the input's own format, or else columns.
        confidence: Whether to add each label's probability to columns or CoNLL-U.
        show: The columns of a table that a page may show.
        force: Whether to replace files in an output folder that were edited, or are not ours.
        options: `model`, `corrections`, `text_column`, `jobs` and the other
            `sensetag.pipeline.options.RunKeywords`.
    """
    inputs = as_paths(paths)
    if not inputs:
        raise SensetagError("`paths` is empty: give a file or a folder")
    name = "-" if output is None else os.fspath(output)
    faults: list[InputError] = []
    options["skip"] = options.get("skip") or faults.append
    with Pipeline(RunOptions.from_keywords(**options)) as pipeline:
        output_for = partial(
            choose_output,
            to,
            confidence=confidence,
            has_senses=pipeline.model.has_senses,
            lines=pipeline.options.reading.lines,
            show=[show] if isinstance(show, str) else show,
        )
        if _is_folder(name, inputs):
            from sensetag.pipeline.folders import Mirror

            mirror = Mirror(pipeline, output_for(None, waits=True), Path(name), force)
            written = mirror.update(inputs)
        else:
            file = None if name == "-" else Path(name)
            texts = Texts(pipeline, inputs)
            kind = output_for(file, waits=bool(file) or len(texts.files) > 1)
            with pipeline.open_output(file) as stream:
                kind.write(_flushing(texts.pieces(kind.rendering), stream), stream, texts.title)
            written = [file] if file else []
    if faults:
        for other in faults[1:]:
            faults[0].add_note(str(other))
        raise faults[0]
    return written


def _is_folder(output: str, inputs: Sequence[Path]) -> bool:
    if output in ("", "-"):
        return False
    if real_path(output).exists() or Path(output).exists():
        return Path(output).is_dir()
    is_many = len(inputs) > 1 or inputs[0].is_dir()
    return output.endswith(("/", os.sep)) or (is_many and not names_a_file(output))


def _flushing(pieces: Iterable[Piece], stream: IO[str]) -> Iterator[Piece]:
    """Flush after each piece, so that whoever reads the other end of a pipe gets it at once."""
    for piece in pieces:
        yield piece
        stream.flush()
