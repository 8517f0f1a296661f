"""Options and displays that several commands share."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from sensetag.core.errors import SensetagError, printable
from sensetag.core.progress import Progress, silent

if TYPE_CHECKING:
    from sensetag.pipeline.options import RunKeywords
    from sensetag.pipeline.pipeline import Pipeline

Encoding = Annotated[str, typer.Option(help="Encoding of the input, such as cp1252 or utf-16.")]
Format = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        help="text, table, jsonl, xlsx, html, xml, markdown, subtitles, transcript, docx, epub, "
        "pdf, columns, conllu, dimsum or semcor.",
        show_default="by content",
    ),
]
Columns = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES",
        help="What each column holds, such as form,pos,_,label (_ is not read).",
        show_default="by content",
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The column of a table that holds the text: its name or its number.",
        show_default="by content",
    ),
]
Lines = Annotated[bool, typer.Option("--lines", help="Each line of raw text is one sentence.")]
Live = Annotated[
    bool, typer.Option("--live", help="Answer each line of - as it arrives, as its own document.")
]
Show = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="A column of a table that a page may show. Repeats."),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="Whether a table's first row names its columns.",
        show_default="by its shape",
    ),
]
Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE|DIR...", help="Texts, documents, tables or corpora. - is standard input."
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, help="The most cores to use.", show_default="all"),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster at this address.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Tagger = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="NAME|DIR",
        help="The tagger: en-large, it-large, es-large, fr-large, de-large, the quick en and it, "
        "multi, or a folder.",
        show_default="en-large, or the one for --language",
    ),
]
Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="The language of the texts, such as es.")
]
CorrectionsFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Words, phrases, stems* or synsets, each with the class it must get."
    ),
]
LexiconName = Annotated[
    str | None,
    typer.Option(
        "--lexicon", metavar="LEXICON", help="wordnet, wordnet:ita and the like, or a table."
    ),
]
Use = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES", help="Read only these columns. With form, raw text can be tagged."
    ),
]
Gazetteers = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A list of names or terms, perhaps with classes. Repeats."),
]
OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
]
OutputFolder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Write here.")]

_LOG_SECONDS = 10
_LATE_SECONDS = 1


def columns_to_use(use: str | None, columns: str | None) -> list[str] | None:
    """Return the columns of --use, or else those of --columns if one is the user's own."""
    from sensetag.corpora.formats.columns import parse_names

    if use:
        return [name.strip() for name in use.split(",")]
    names = [name for name in parse_names(columns or "form") if name not in ("label", "_")]
    has_own_column = any(name not in ("form", "lemma", "pos") for name in names)
    return names if has_own_column else None


def print_error(message: str) -> None:
    print(f"error: {printable(message)}", file=sys.stderr)


@contextmanager
def show_progress(in_bytes: bool = False) -> Iterator[Progress]:
    """Show progress on standard error: bars in a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        yield _ProgressLog(in_bytes)
        return

    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[amount]}"),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def draw(stage: str, done: float, total: float | None) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total, amount="")
            amount = _amount(done, total, in_bytes)
            bars.update(tasks[stage], completed=done, total=total, amount=amount)

        yield draw


class _ProgressLog:
    """Prints a line of progress every few seconds."""

    def __init__(self, in_bytes: bool) -> None:
        self._in_bytes = in_bytes
        # When each stage started, and how much was done by then.
        self._starts: dict[str, tuple[float, float]] = {}
        self._last_line_time = time.monotonic()

    def __call__(self, stage: str, done: float, total: float | None) -> None:
        now = time.monotonic()
        # A stage starts again for each fold or seed.
        if stage not in self._starts or done <= self._starts[stage][1]:
            self._starts[stage] = (now, done)
            return
        if now - self._last_line_time < _LOG_SECONDS:
            return
        self._last_line_time = now
        line = f"{stage}: {_amount(done, total, self._in_bytes)}"
        if total:
            start_time, done_at_start = self._starts[stage]
            seconds_left = (total - done) * (now - start_time) / (done - done_at_start)
            line += f", {seconds_left:,.0f} s left"
        print(line, file=sys.stderr)


def _amount(done: float, total: float | None, in_bytes: bool) -> str:
    from rich import filesize

    spell = filesize.decimal if in_bytes else "{:,}".format
    return f"{spell(int(done))} of {spell(int(total))}" if total else spell(int(done))


@contextmanager
def show_late_progress(output: str | Path | None) -> Iterator[Progress]:
    """Show progress in bytes once a run proves long, unless its `output` fills the terminal."""
    if output in (None, "-") and sys.stdout.isatty():
        yield silent
        return
    start = time.monotonic()
    display: Progress | None = None
    with ExitStack() as stack:

        def show(stage: str, done: float, total: float | None) -> None:
            nonlocal display
            if display is None and time.monotonic() - start > _LATE_SECONDS:
                display = stack.enter_context(show_progress(in_bytes=True))
            if display:
                display(stage, done, total)

        yield show


@contextmanager
def skipping_faults() -> Iterator[Callable[[SensetagError], None]]:
    """Yield a function that names a faulty file. If it is called, fail once the rest are done."""
    faults = []

    def skip(fault: SensetagError) -> None:
        faults.append(fault)
        print_error(fault.for_command_line)

    yield skip
    if faults:
        raise typer.Exit(1)


@contextmanager
def run_keywords(context: typer.Context) -> Iterator["RunKeywords"]:
    """Yield those of a command's options that are `RunKeywords`, with its displays."""
    from sensetag.pipeline.options import RunKeywords

    names = context.params.keys() & RunKeywords.__annotations__
    keywords = cast("RunKeywords", {name: context.params[name] for name in names})
    with skipping_faults() as skip, show_late_progress(context.params.get("output")) as progress:
        # Live input has no end to make progress towards.
        yield {**keywords, "skip": skip, "progress": silent if keywords.get("live") else progress}


@contextmanager
def open_pipeline(context: typer.Context) -> Iterator["Pipeline"]:
    """Yield the pipeline for a command's options."""
    from sensetag.pipeline.options import RunOptions
    from sensetag.pipeline.pipeline import Pipeline

    with run_keywords(context) as keywords, Pipeline(RunOptions.from_keywords(**keywords)) as run:
        yield run
