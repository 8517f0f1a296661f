"""`sensetag count`, `keyness`, `concordance` and `audit`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from sensetag.cli.common import (
    Columns,
    CorrectionsFile,
    Encoding,
    Format,
    Header,
    Inputs,
    Jobs,
    Language,
    Lines,
    OutputFile,
    Scheduler,
    Seed,
    Show,
    Tagger,
    TextColumn,
    open_pipeline,
)
from sensetag.core.errors import Option, SensetagError

if TYPE_CHECKING:
    from sensetag.pipeline.findings import Study

app = typer.Typer()

By = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="Group by a column, folder or file. Several are crossed."),
]
Bin = Annotated[
    str | None,
    typer.Option(metavar="N", help="Group the column's numbers in stretches of N, such as 10."),
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=VALUE",
        help="Take only such texts. Also != < <= > >=, in quotes: 'year>=1980'. May be repeated.",
    ),
]
MinConfidence = Annotated[
    float, typer.Option(metavar="P", help="Leave out spans that are less certain, from 0 to 1.")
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

_FORMATS = ("csv", "tsv", "html", "text")
_FORMAT_OF_SUFFIX = {".tsv": "tsv", ".html": "html", ".htm": "html"}
_DESIGN_OPTIONS = ("where", "by", "bin", "trend", "unit", "segments", "show", "min_confidence")
# The options that decide which lines `concordance` finds.
_SHARED_OPTIONS = (
    *("model", "language", "corrections", "min_confidence", "where"),
    *("format", "text_column", "header", "lines", "columns", "encoding"),
)
_MAX_SUGGESTED_PATHS = 100


@app.command()
def count(
    context: typer.Context,
    paths: Inputs,
    by: By = None,
    bin: Bin = None,
    where: Where = None,
    segments: Annotated[
        int | None, typer.Option(metavar="N", help="Cut each document into N equal stretches.")
    ] = None,
    output: OutputFile = None,
    show: Show = None,
    top: Annotated[int, typer.Option(min=0, help="Commonest lemmas to list for each class.")] = 5,
    wide: Annotated[
        bool, typer.Option("--wide", help="A row for each document, a column for each class.")
    ] = False,
    min_confidence: MinConfidence = 0,
    corrections: CorrectionsFile = None,
    model: Tagger = None,
    language: Language = None,
    format: Format = None,
    text_column: TextColumn = None,
    header: Header = None,
    lines: Lines = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Count the super-senses of each document or group: as CSV, or with -o as .tsv or .html."""
    to = _choose_format(output, None) or "csv"
    with _open_study(context, [paths]) as (study, stream):
        _write(study.count(top, wide, to == "html"), stream, to)


@app.command()
def keyness(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE|DIR...",
            help="A target and a reference, or with --by or --trend any number of texts.",
        ),
    ],
    by: By = None,
    bin: Bin = None,
    trend: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Test for a rise or a fall along these numbers."),
    ] = None,
    unit: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN|document",
            help="What the test takes to be independent, such as an author.",
            show_default="the coarsest column within the groups",
        ),
    ] = None,
    where: Where = None,
    output: OutputFile = None,
    to: ReportFormat = None,
    show: Show = None,
    top: Annotated[int, typer.Option(min=0, help="Driving words to list for each class.")] = 5,
    min_confidence: MinConfidence = 0,
    corrections: CorrectionsFile = None,
    model: Tagger = None,
    language: Language = None,
    format: Format = None,
    text_column: TextColumn = None,
    header: Header = None,
    lines: Lines = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the super-senses that set corpora or groups apart, or that rise and fall."""
    to = _choose_format(output, to)
    collections = [paths] if by or trend else [[path] for path in paths]
    with _open_study(context, collections) as (study, stream):
        to = to or _default_format(stream)
        _write(study.keyness(top, to == "html"), stream, to)


@app.command()
def concordance(
    context: typer.Context,
    paths: Inputs,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            "--class", metavar="CLASS", help="Such as noun.food, or noun. May be repeated."
        ),
    ] = None,
    words: Annotated[
        list[str] | None,
        typer.Option(
            "--word", metavar="WORDS", help="A word or phrase, in all its forms. May be repeated."
        ),
    ] = None,
    where: Where = None,
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", help="Draw N lines of each class, as a sheet for `audit`."),
    ] = None,
    seed: Seed = 0,
    width: Annotated[
        int | None,
        typer.Option(help="Characters on each side.", show_default="60, or what fits the terminal"),
    ] = None,
    output: OutputFile = None,
    to: ReportFormat = None,
    show: Show = None,
    min_confidence: MinConfidence = 0,
    corrections: CorrectionsFile = None,
    model: Tagger = None,
    language: Language = None,
    format: Format = None,
    text_column: TextColumn = None,
    header: Header = None,
    lines: Lines = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Show each span of a class, or each place of a word, in its context."""
    from sensetag.analysis.concordance import WIDTH
    from sensetag.reports.concordance_report import terminal_width

    to = _choose_format(output, to)
    with _open_study(context, [paths]) as (study, stream):
        to = to or _default_format(stream)
        if width is None:
            width = terminal_width() if to == "text" else WIDTH
        _write(study.concordance(classes, words, width, sample, seed), stream, to)


@app.command()
def audit(
    sheet: Annotated[
        Path,
        typer.Argument(
            metavar="SHEET", help="A sample from `concordance`, with yes or no under `correct`."
        ),
    ],
    output: OutputFile = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="csv, tsv or text.",
            show_default="by the name after -o, or text on a terminal",
        ),
    ] = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Give the tagger's precision for each class, from a sample that you have judged."""
    from sensetag.core.files import open_output
    from sensetag.pipeline.findings import audit_report

    to = _choose_format(output, to)
    if to == "html":
        raise SensetagError("an audit has no page. Write it as csv, tsv or text")
    report = audit_report(sheet, encoding, header)
    with open_output(output) as stream:
        _write(report, stream, to or _default_format(stream))


@contextmanager
def _open_study(
    context: typer.Context, collections: Sequence[Sequence[Path]]
) -> Iterator[tuple["Study", IO[str]]]:
    """Yield the study that a command's options describe, and its output."""
    from sensetag.analysis.design import Design
    from sensetag.pipeline.findings import Study

    options = context.params
    design = Design.of(**{key: options[key] for key in _DESIGN_OPTIONS if key in options})
    with open_pipeline(context) as pipeline:
        study = Study(pipeline, collections, design, _concordance_command(context))
        with pipeline.open_output(options["output"]) as stream:
            yield study, stream


def _choose_format(output: Path | None, to: str | None) -> str | None:
    """Return `to`, or else the format that the name of the output asks for, or None."""
    from sensetag.core.files import ending_of
    from sensetag.reports.outputs import check_ending

    check_ending(output, ".csv, which Excel opens, .tsv or .html", (".csv", *_FORMAT_OF_SUFFIX))
    if to and to not in _FORMATS:
        raise SensetagError(f"cannot write {to!r}: ", Option("to"), f" takes {', '.join(_FORMATS)}")
    return to or _FORMAT_OF_SUFFIX.get(ending_of(output))


def _default_format(stream: IO[str]) -> str:
    return "text" if stream.isatty() else "csv"


def _write(report: Any, stream: IO[str], to: str) -> None:
    if to == "html":
        report.write_page(stream)
    elif to == "text":
        report.write_text(stream)
    else:
        report.rows().write(stream, "\t" if to == "tsv" else ",")


def _concordance_command(context: typer.Context) -> list[str]:
    """Return the words of a `concordance` command on the same texts, or none if none would run."""
    paths = context.params["paths"]
    can_be_read_again = all(Path(path).is_file() or Path(path).is_dir() for path in paths)
    if not can_be_read_again or len(paths) > _MAX_SUGGESTED_PATHS:
        return []
    words = ["sensetag", "concordance", *map(_relative, paths)]
    for option in context.command.params:
        value = context.params.get(option.name or "")
        if option.name not in _SHARED_OPTIONS or value == option.default:
            continue
        flag = Option(option.name).for_command_line
        if isinstance(value, bool):
            words.append(Option(option.name, value).for_command_line)
        elif option.name in ("model", "corrections") and Path(str(value)).is_absolute():
            words += [flag, _relative(str(value))]
        else:
            for each in value if isinstance(value, tuple | list) else [value]:
                words += [flag, str(each)]
    return words


def _relative(path: str) -> str:
    """Return a path from the working folder, since a page may be mailed."""
    try:
        relative = os.path.relpath(path)
    except ValueError:
        # On Windows, the path is on another drive.
        return str(path)
    return f"./{relative}" if relative.startswith("-") else relative
