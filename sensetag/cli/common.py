"""Options and displays that several commands share."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sensetag.core.errors import SensetagError, printable
from sensetag.core.progress import Progress

if TYPE_CHECKING:
    from sensetag.pipeline.texts import Texts

Encoding = Annotated[str, typer.Option(help="Encoding of the input, such as cp1252 or utf-16.")]
Format = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        help="text, table, jsonl, xlsx, html, xml, markdown, subtitles, docx, epub, pdf, columns, "
        "conllu, dimsum or semcor.",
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
    int | None, typer.Option("--jobs", "-j", min=1, help="Processes.", show_default="all cores")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster at this address.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ModelName = Annotated[
    str, typer.Option("--model", "-m", metavar="en|it|DIR", help="The tagger to use.")
]
# For the commands that read users' texts, which must know whether the model was chosen.
Tagger = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="NAME|DIR",
        help="The tagger: en, en-large, it, multi or a folder.",
        show_default="en, or the one for --language",
    ),
]
Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="The language of the texts, such as es.")
]
CorrectionsFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Words and phrases, each with the class that it must get."),
]
MinConfidence = Annotated[
    float, typer.Option(metavar="P", help="Leave out spans that are less certain, from 0 to 1.")
]
By = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Group by this column of a table, or by folder or file."),
]
ReportFormat = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        help="csv, tsv, html or text.",
        show_default="by the name after -o, or text on a terminal",
    ),
]
OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
]
OutputFolder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Write here.")]

_LOG_SECONDS = 10


@contextmanager
def show_progress(in_bytes: bool = False) -> Iterator[Progress]:
    """Progress on standard error: bars in a terminal, and a line now and then in a log."""

    def amount(done: float, total: float | None) -> str:
        from rich import filesize

        numbers = [int(done), int(total)] if total else [int(done)]
        return " of ".join(filesize.decimal(n) if in_bytes else f"{n:,}" for n in numbers)

    if not sys.stderr.isatty():
        starts: dict[str, tuple[float, float]] = {}
        last_line = time.monotonic()

        def log(stage: str, done: float, total: float | None) -> None:
            nonlocal last_line
            now = time.monotonic()
            # A stage starts again for each fold or seed.
            if stage not in starts or done <= starts[stage][1]:
                starts[stage] = now, done
            started, done_before = starts[stage]
            if now - last_line >= _LOG_SECONDS and done > done_before:
                last_line = now
                seconds_each = (now - started) / (done - done_before)
                left = f", {seconds_each * (total - done):,.0f} s left" if total else ""
                print(f"{stage}: {amount(done, total)}{left}", file=sys.stderr)

        yield log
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
            bars.update(tasks[stage], completed=done, total=total, amount=amount(done, total))

        yield draw


@contextmanager
def show_late_progress(output: str | Path | None) -> Iterator[Progress]:
    """Progress in bytes once a run proves long, unless its `output` is filling the terminal."""
    start = time.monotonic()
    is_in_the_way = output in (None, "-") and sys.stdout.isatty()
    with ExitStack() as stack:
        display: list[Progress] = []

        def show(stage: str, done: float, total: float | None) -> None:
            if not display and not is_in_the_way and time.monotonic() - start > 1:
                display.append(stack.enter_context(show_progress(in_bytes=True)))
            for draw in display:
                draw(stage, done, total)

        yield show


@contextmanager
def skipping_faults() -> Iterator[Callable[[SensetagError], None]]:
    """Names each faulty file as it is met, and fails once the others are done."""
    faults = []

    def skip(fault: SensetagError) -> None:
        faults.append(fault)
        print(f"error: {printable(fault.for_command_line)}", file=sys.stderr)

    yield skip
    if faults:
        raise typer.Exit(1)


@contextmanager
def opening_texts(paths: Path | list[Path], context: typer.Context) -> Iterator["Texts"]:
    """The texts of a command, under those of its options that `Texts` takes."""
    from sensetag.pipeline.texts import Options, Texts

    options = {
        key: value for key, value in context.params.items() if key in Options.__annotations__
    }
    with skipping_faults() as skip, show_late_progress(context.params["output"]) as progress:
        yield Texts(paths, **{**options, "skip": skip, "progress": progress})
