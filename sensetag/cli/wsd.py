"""`sensetag wsd`."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, astuple, fields, replace
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, cast

import typer

from sensetag.cli.common import Encoding, Format, Inputs, Language, Lines, OutputFile, TextColumn
from sensetag.core.errors import InputError, SensetagError, printable
from sensetag.core.files import open_output

if TYPE_CHECKING:
    from sensetag.corpora.raganato import Item
    from sensetag.corpora.sentence import Sentence
    from sensetag.reports.spreadsheet import Rows
    from sensetag.similarity.wsd import Disambiguator, Meaning, Method

app = typer.Typer()
logger = logging.getLogger(__name__)

MethodName = StrEnum("MethodName", ["full", "lesk"])


@app.command()
def wsd(
    inputs: Inputs,
    method: Annotated[
        MethodName, typer.Option(help="lesk is the paper's method, without the tagger's evidence.")
    ] = MethodName.full,
    index: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Look up here the words that WordNet lacks.")
    ] = None,
    gold: Annotated[
        Path | None, typer.Option(metavar="KEYS", help="Also score the answers to XML by these.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a word.")] = False,
    model: Annotated[
        str | None,
        typer.Option(
            "--model", "-m", metavar="en|en-large|DIR", help="The tagger.", show_default="en"
        ),
    ] = None,
    space: Annotated[str, typer.Option(metavar="DIR", help="The word space.")] = "en-window",
    language: Language = None,
    lines: Lines = False,
    text_column: TextColumn = None,
    format: Format = None,
    output: OutputFile = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Choose each English word's WordNet sense: a table for text, key lines for Raganato XML."""
    from sensetag.corpora import raganato
    from sensetag.corpora.inputs import find_inputs
    from sensetag.corpora.reading import Reading
    from sensetag.corpora.source import Source
    from sensetag.corpora.text.languages.codes import two_letter_code
    from sensetag.reports.spreadsheet import write_table
    from sensetag.similarity.wsd import Disambiguator, Meaning, score_keys
    from sensetag.wordspace.index import Index

    if language and two_letter_code(language.strip()) != "en":
        raise SensetagError(f"wsd is for English alone. For super-senses in {language}, use tag")
    keys, files = raganato.read_keys(gold) if gold else None, find_inputs(inputs)
    pages = Index.load(index) if index else None
    disambiguator = Disambiguator(model or "en", cast("Method", method.value), pages, space)
    reading = Reading(format, None, encoding, text_column, lines)
    source = Source(files[0], encoding)
    with open_output(output, [*files, *filter(None, [gold])]) as stream:
        if not format and raganato.is_corpus(source):
            sources = chain([source], (Source(file, encoding) for file in files[1:]))
            texts = (text for x in sources for text in raganato.read_texts(x.pieces(), x.name))
            answers = _write_keys(disambiguator, texts, stream, as_json)
        elif gold:
            raise SensetagError("--gold scores the answers to Raganato XML: leave it out for text")
        else:
            tokeniser = disambiguator.resources.tagger.tokeniser
            batches = reading.batches(files if files[1:] else source, tokeniser, ("form",))
            batches = _in_english(batches, is_chosen=bool(model or language))
            pieces = _by_sentence(disambiguator, batches, stream, len(files) > 1)
            if as_json:
                for meanings, metadata in chain.from_iterable(pieces):
                    more = {"metadata": metadata} if metadata else {}
                    stream.writelines(f"{_json(meaning, more)}\n" for meaning in meanings)
            else:
                separator = "," if output and output.suffix.lower() == ".csv" else "\t"
                rows = ([_rows(*each, separator) for each in piece] for piece in pieces)
                names = [field.name for field in fields(Meaning)]
                write_table(names, rows, stream, separator, waits=len(files) > 1)
    if gold and keys:
        if keys.keys().isdisjoint(answers):
            problem = f"no id here is in {files[0]}. Give that corpus's key file"
            raise InputError(gold, None, problem)
        scores = score_keys(keys, answers)
        logger.info("precision %.1f, recall %.1f, F1 %.1f", *scores.values())


def _write_keys(
    disambiguator: Disambiguator, texts: Iterable[list[list[Item]]], stream: IO[str], as_json: bool
) -> dict[str, str]:
    answers, unknown = {}, 0
    for instance, meaning in chain.from_iterable(map(disambiguator.answer, texts)):
        if meaning is None:
            unknown += 1
            continue
        answers[instance] = meaning.key
        line = _json(meaning, {"id": instance}) if as_json else f"{instance} {meaning.key}"
        print(line, file=stream)
    if unknown:
        logger.info("Instances left out, since WordNet lacks their word: %d", unknown)
    return answers


def _in_english(batches: Iterable[list[Sentence]], is_chosen: bool) -> Iterator[list[Sentence]]:
    """Each file's first batch is checked. If the user chose the model, a note is enough."""
    from sensetag.pipeline.language import check_language

    checked = set()
    for batch in filter(None, batches):
        source = batch[0].source
        if source not in checked and (note := check_language(batch, "en", True)):
            if not is_chosen:
                problem = "this is not English, and wsd is for English alone"
                raise InputError(source, None, f"{problem}. Use tag, or `--language en` to go on")
            logger.warning("%s: %s", source, note)
        checked.add(source)
        yield batch


def _by_sentence(
    disambiguator: Disambiguator, batches: Iterable[list[Sentence]], stream: IO[str], many: bool
) -> Iterator[list[tuple[list[Meaning], dict[str, str]]]]:
    """Meanings with their metadata. What has been written is flushed before more is awaited."""
    from sensetag.corpora.document import document_name

    def metadata(sentence: Sentence) -> dict[str, str]:
        name = {"document": document_name(sentence)} if many or sentence.document else {}
        return {**name, **(sentence.metadata or {})}

    for batch in batches:
        found = disambiguator.by_sentence(batch)
        yield [(meanings, metadata(sentence)) for sentence, meanings in found if meanings]
        stream.flush()


def _rows(meanings: list[Meaning], metadata: dict[str, str], separator: str) -> Rows:
    from sensetag.reports.spreadsheet import Rows, as_text

    rows = (astuple(replace(meaning, score=round(meaning.score, 3))) for meaning in meanings)
    cells = [[as_text(printable(x)) if isinstance(x, str) else x for x in row] for row in rows]
    return Rows.of(cells, separator, metadata)


def _json(meaning: Meaning, more: Mapping[str, object]) -> str:
    record = {**more, **asdict(meaning), "score": round(meaning.score, 3)}
    return printable(json.dumps(record, ensure_ascii=False))
