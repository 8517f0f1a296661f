"""`sensetag distil`."""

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
    Header,
    Language,
    Lines,
    OutputFolder,
    Seed,
    TextColumn,
    show_progress,
)
from sensetag.cli.train import Dev, LexiconName, Passes, SpaceName, check_output

if TYPE_CHECKING:
    from sensetag.corpora.sentence import Sentence

app = typer.Typer()
logger = logging.getLogger(__name__)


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

    check_output(output, model, "the teacher")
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
            note = "stopped after %s tokens, in %s: see --max-tokens"
            logger.info(note, f"{max_tokens:,}", sentence.source)
            return
        token_count += len(sentence)
        yield sentence
