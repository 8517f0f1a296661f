"""`sensetag train` and `sensetag distil`."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sensetag.cli.common import (
    Columns,
    Encoding,
    Format,
    Gazetteers,
    Header,
    Language,
    LexiconName,
    Lines,
    OutputFolder,
    Seed,
    TextColumn,
    Use,
    columns_to_use,
    show_progress,
)
from sensetag.core.errors import Option, SensetagError
from sensetag.core.staging import real_path

if TYPE_CHECKING:
    from sensetag.corpora.sentence import Sentence

app = typer.Typer()
logger = logging.getLogger(__name__)

SpaceName = Annotated[
    str | None, typer.Option("--space", metavar="DIR", help="A word space, or en-window.")
]
Dev = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A labelled corpus to follow progress and calibrate on."),
]
Passes = Annotated[
    int | None, typer.Option(min=1, help="Passes over the corpus.", show_default="by system")
]


def _check_output(output: Path, model: str | None, role: str) -> None:
    """Refuse a folder that cannot take a model, or that holds the `model` to learn from."""
    from sensetag.core import storage

    storage.check_target(output, "model", Option("output"))
    if model and real_path(storage.locate(model)) == real_path(output):
        problem = f"{output} is {role}, which would be lost: give "
        raise SensetagError(problem, Option("output"), " a new folder")


@app.command()
def train(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled corpora.")],
    output: OutputFolder,
    system: Annotated[
        str | None,
        typer.Option(
            "--system",
            metavar="SYSTEM",
            help="linear, encoder, closed-chunker, open-chunker, open-svm or first-sense.",
            show_default="linear",
        ),
    ] = None,
    init: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="Go on from this model: en-large, en and the like, or a folder."
        ),
    ] = None,
    lexicon: LexiconName = None,
    space: SpaceName = None,
    gazetteer: Gazetteers = None,
    dev: Dev = None,
    use: Use = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Such as en, it or es.", show_default="by content"),
    ] = None,
    components: Annotated[
        int, typer.Option(min=0, help="Reduce the space to so many components. 0 keeps them all.")
    ] = 100,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|DIR",
            help="The Hugging Face model that --system encoder starts from.",
            show_default="FacebookAI/roberta-base",
        ),
    ] = None,
    fine_tune: Annotated[
        bool,
        typer.Option("--fine-tune", help="Train the encoder too, not only a head on it. Slow."),
    ] = False,
    without: Annotated[
        str | None,
        typer.Option(
            metavar="NUMBERS", help="Leave out these of the paper's features, such as 4,8."
        ),
    ] = None,
    passes: Passes = None,
    seed: Seed = 0,
    format: Format = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a tagger on a labelled corpus, or adapt one to it."""
    from sensetag.corpora.reading import read_corpus
    from sensetag.tagger import training
    from sensetag.tagger.arguments import numbers_in
    from sensetag.tagger.features.gazetteer import Gazetteer
    from sensetag.tagger.lexicon import Lexicon
    from sensetag.wordspace.space import Space

    system = system and system.lower()
    if init is None:
        training.check_resources(
            system or "linear", lexicon is not None, space is not None, bool(gazetteer)
        )
    _check_output(output, init, "the model of --init")
    corpus = read_corpus(files, format, columns, encoding, header=header)
    with show_progress() as progress:
        model = training.train(
            corpus,
            system,
            init=init,
            lexicon=Lexicon.open(lexicon, encoding, header) if lexicon else None,
            space=Space.load(space) if space else None,
            gazetteers=[Gazetteer.open(path, encoding, header) for path in gazetteer or ()],
            dev=read_corpus([dev], format, columns, encoding, header=header) if dev else None,
            use=columns_to_use(use, None if init else columns),
            language=language,
            components=components or None,
            encoder=encoder,
            fine_tune=fine_tune,
            without=numbers_in(without or "", "without"),
            passes=passes,
            seed=seed,
            progress=progress,
        )
    notes = "It went on from another model, whose card gives its sources and their licences."
    model.save(output, notes if init else "")
    track = model.provenance["track"]
    reads = ", ".join(model.columns)
    logger.info("%s: %s (%s track), which reads %s", output, model.system, track, reads)


@app.command()
def distil(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="The teacher, such as en-large or a folder.")
    ],
    texts: Annotated[
        list[Path], typer.Argument(metavar="TEXT...", help="Files or folders. Labels are ignored.")
    ],
    output: OutputFolder,
    gold: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A labelled corpus to learn as well. Repeats."),
    ] = None,
    language: Language = None,
    lexicon: LexiconName = None,
    space: SpaceName = None,
    dev: Dev = None,
    max_tokens: Annotated[
        int, typer.Option(min=1, help="Read no more text than this.")
    ] = 5_000_000,
    passes: Passes = None,
    seed: Seed = 0,
    format: Format = None,
    text_column: TextColumn = None,
    header: Header = None,
    lines: Lines = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a quick tagger, like en, on text that another model labels."""
    from sensetag.corpora.reading import Reading, read_corpus
    from sensetag.pipeline.options import RunOptions
    from sensetag.pipeline.pipeline import Pipeline
    from sensetag.pipeline.texts import Texts
    from sensetag.tagger import distilling
    from sensetag.tagger.lexicon import Lexicon
    from sensetag.wordspace.space import Space

    _check_output(output, model, "the teacher")
    reading = Reading(format, columns, encoding, text_column, lines, header)
    with Pipeline(RunOptions(reading, model, language)) as pipeline, show_progress() as progress:
        teacher = pipeline.model
        sentences = chain.from_iterable(Texts(pipeline, texts).blocks())
        student = distilling.distil(
            teacher,
            _up_to(max_tokens, sentences),
            gold=read_corpus(gold, encoding=encoding) if gold else (),
            lexicon=Lexicon.open(lexicon, encoding, header) if lexicon else None,
            space=Space.load(space) if space else None,
            dev=read_corpus([dev], encoding=encoding) if dev else (),
            passes=passes,
            seed=seed,
            progress=progress,
        )
    notes = f"Its training text is model-labelled, by a model of system `{teacher.system}`."
    student.save(output, notes)
    logger.info("%s: a distilled model, which reads word forms", output)


def _up_to(max_tokens: int, sentences: Iterable["Sentence"]) -> Iterator["Sentence"]:
    """Yield sentences until they have `max_tokens`, since distilling holds them all in memory."""
    token_count = 0
    for sentence in sentences:
        if token_count >= max_tokens:
            note = "stopped after %s tokens, in %s: see %s"
            logger.info(note, f"{max_tokens:,}", sentence.source, Option("max_tokens"))
            return
        token_count += len(sentence)
        yield sentence
