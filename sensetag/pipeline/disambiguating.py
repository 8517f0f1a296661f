"""Files through a `Disambiguator`: a row for each word of a text, or keys for Raganato's XML."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import IO

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import ending_of
from sensetag.corpora import raganato
from sensetag.corpora.document import document_name
from sensetag.corpora.formats.base import Opened
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Omissions, Source
from sensetag.corpora.tagged import Rendering
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.wordnet.files import find_corpus
from sensetag.pipeline.options import RunOptions
from sensetag.pipeline.pipeline import InputFile, Pipeline
from sensetag.reports.csv_output import Rows, as_text, write_table
from sensetag.reports.outputs import check_ending
from sensetag.similarity.wsd import Disambiguator, Meaning, score_keys

logger = logging.getLogger(__name__)

# The sentences of a block, each with its meanings.
DisambiguatedBlock = list[tuple[Sentence, list[Meaning]]]

_COLUMNS = [field.name for field in fields(Meaning)]
_LANGUAGE_ADVICE = ("wsd is for English alone: use tag, or ", Option("language", "en"), " to go on")


@dataclass(frozen=True)
class _PeekedFile(InputFile):
    """A file whose start has been read already. A pipe cannot be opened again."""

    source: Source

    def open(self, reading: Reading, tokeniser: Tokeniser) -> tuple[Opened, Omissions]:
        return reading.open(self.source, tokeniser), self.source.omissions


def disambiguate_files(
    disambiguator: Disambiguator,
    paths: Sequence[Path],
    output: Path | None,
    options: RunOptions,
    gold: Path | None = None,
    as_json: bool = False,
) -> dict[str, float] | None:
    """Write the senses of the words in `paths`. With `gold` keys, return the answers' scores."""
    ending = ending_of(output)
    if ending in (".json", ".jsonl"):
        as_json = True
    else:
        check_ending(output, ".csv, which Excel opens, .tsv or .jsonl")
    reading = options.reading
    advice = () if options.is_model_chosen else _LANGUAGE_ADVICE
    options = replace(options, model=disambiguator.resources.tagger, language_advice=advice)
    with Pipeline(options) as pipeline:
        keys = raganato.read_keys(gold) if gold else None
        files = pipeline.find_inputs(paths)
        # A missing WordNet is reported before any text is tagged.
        find_corpus("wordnet")
        first = reading.source(files[0])
        is_corpus = not reading.format and not reading.live and raganato.is_corpus(first)
        if gold and not is_corpus:
            problem = " scores the answers to Raganato XML: leave it out for text"
            raise SensetagError(Option("gold"), problem)
        with pipeline.open_output(output) as stream:
            if is_corpus:
                sources = chain([first], map(reading.source, files[1:]))
                answers = _write_keys(disambiguator, sources, stream, as_json)
            else:
                inputs = [_PeekedFile(files[0], first), *map(InputFile, files[1:])]
                blocks = _flushing(_disambiguate(disambiguator, pipeline, inputs), stream)
                has_many_files = len(files) > 1
                if as_json:
                    _write_json(blocks, stream, has_many_files)
                else:
                    separator = "," if ending == ".csv" else "\t"
                    _write_rows(blocks, stream, has_many_files, separator)
    if not gold or not keys:
        return None
    if keys.keys().isdisjoint(answers):
        raise InputError(gold, None, f"no id here is in {files[0]}. Give that corpus's key file")
    return score_keys(keys, answers)


def _disambiguate(
    disambiguator: Disambiguator, pipeline: Pipeline, files: Sequence[InputFile]
) -> Iterator[DisambiguatedBlock]:
    if disambiguator.uses_model_senses:
        for block in pipeline.pieces(Rendering(list), files):
            yield [(sentence, disambiguator.of_tagged(sentence)) for sentence in block]
        return
    blocks: Iterable[list[Sentence]] = pipeline.pieces(Rendering(list), files, tags=False)
    if pipeline.options.reading.live:
        for block in blocks:
            yield list(disambiguator.by_sentence(block))
        return
    # A sentence's context runs on into the next block.
    blocks, blocks_ahead = tee(blocks)
    results = disambiguator.by_sentence(chain.from_iterable(blocks_ahead))
    for block in blocks:
        yield list(islice(results, len(block)))


def _flushing(
    blocks: Iterable[DisambiguatedBlock], stream: IO[str]
) -> Iterator[DisambiguatedBlock]:
    """Yield `blocks`, and flush what was written of each before the next is awaited."""
    for block in blocks:
        yield block
        stream.flush()


def _write_keys(
    disambiguator: Disambiguator, sources: Iterable[Source], stream: IO[str], as_json: bool
) -> dict[str, str]:
    """Write a line for each instance of Raganato's XML, and return each id's key."""
    texts = (text for each in sources for text in raganato.read_texts(each.pieces(), each.name))
    answers = {}
    unknown_count = 0
    for identifier, meaning in chain.from_iterable(map(disambiguator.answer, texts)):
        if meaning is None:
            unknown_count += 1
            continue
        answers[identifier] = meaning.key
        if as_json:
            stream.write(_json_line(meaning, {"id": identifier}))
        else:
            stream.write(f"{identifier} {meaning.key}\n")
    if unknown_count:
        logger.info("Instances left out, since WordNet lacks their word: %d", unknown_count)
    return answers


def _write_json(
    blocks: Iterable[DisambiguatedBlock], stream: IO[str], has_many_files: bool
) -> None:
    for sentence, meanings in chain.from_iterable(blocks):
        metadata = _metadata(sentence, has_many_files)
        context = {"metadata": metadata} if metadata else {}
        stream.writelines(_json_line(meaning, context) for meaning in meanings)


def _json_line(meaning: Meaning, context: Mapping[str, object]) -> str:
    return json.dumps({**context, **_record(meaning)}, ensure_ascii=False) + "\n"


def _write_rows(
    blocks: Iterable[DisambiguatedBlock], stream: IO[str], has_many_files: bool, separator: str
) -> None:
    def rows(sentence: Sentence, meanings: list[Meaning]) -> Rows:
        records = (_record(meaning).values() for meaning in meanings)
        cells = [[as_text(x) if isinstance(x, str) else x for x in record] for record in records]
        return Rows.of(cells, separator, _metadata(sentence, has_many_files))

    pieces = ([rows(sentence, found) for sentence, found in block if found] for block in blocks)
    write_table(_COLUMNS, pieces, stream, separator, waits=has_many_files)


def _record(meaning: Meaning) -> dict[str, object]:
    record: dict[str, object] = {name: getattr(meaning, name) for name in _COLUMNS}
    record["score"] = round(meaning.score, 3)
    return record


def _metadata(sentence: Sentence, has_many_files: bool) -> dict[str, str]:
    """Return a sentence's metadata, after its document's name if there are several documents."""
    is_named = has_many_files or sentence.document
    name = {"document": document_name(sentence)} if is_named else {}
    return {**name, **(sentence.metadata or {})}
