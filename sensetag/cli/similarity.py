"""`sensetag similarity`: `pair`, `predict`, `rank`, `train` and `score`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from sensetag import similarity
from sensetag.cli.common import (
    Encoding,
    Format,
    Header,
    Inputs,
    Json,
    Lines,
    OutputFile,
    Seed,
    TextColumn,
    show_progress,
)
from sensetag.core import storage
from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import open_output

if TYPE_CHECKING:
    from sensetag.corpora.document import Document
    from sensetag.similarity.ratings import Correlation

app = typer.Typer(
    name="similarity", help="Score how alike two texts are, from 0 to 4.", no_args_is_help=True
)

RegressorName = StrEnum("RegressorName", ["gp-mixed", "gp-puk", "gp-rbf", "svr-puk"])
SimilarityModelName = Annotated[
    str, typer.Option("--model", "-m", metavar="classic|encoder|DIR", help="The model to use.")
]
Fragment = Annotated[
    str, typer.Argument(metavar="TEXT", help="A text, a word, or a sense: dog#n#1.")
]
Level = Annotated[
    str | None,
    typer.Option(
        help="paragraph2sentence, sentence2sentence, sentence2phrase, phrase2word or word2sense.",
        show_default="from the input",
    ),
]
TextColumns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="A column of texts: give it twice.", show_default="by content"
    ),
]
ScoreColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column of people's scores.", show_default="by content"),
]


@app.command()
def pair(
    first: Fragment,
    second: Fragment,
    model: SimilarityModelName = "classic",
    level: Level = None,
    measures: Annotated[
        bool, typer.Option("--measures", help="Also show the level and each measure.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score two texts: 0 is unrelated, 2 is related, and 4 is the same meaning."""
    judgement = similarity.load(model).compare(first, second, level)
    if as_json:
        print(json.dumps(asdict(judgement), indent=1))
        return
    print(f"{judgement.score:.2f}")
    if measures:
        width = max(map(len, ["level", *judgement.measures]))
        print(f"{'level':{width}}  {judgement.level}")
        for name, value in judgement.measures.items():
            print(f"{name:{width}}  {value:.3f}")


@app.command()
def predict(
    pairs: Annotated[Path, typer.Argument(help="A TSV or CSV with two columns of texts.")],
    model: SimilarityModelName = "classic",
    level: Level = None,
    output: OutputFile = None,
    header: Header = None,
    text_column: TextColumns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print a score for each row of a file of pairs, and nan for an empty row."""
    from sensetag.corpora.pairs import read_pairs
    from sensetag.reports.outputs import check_ending
    from sensetag.similarity.levels import level_in_name

    check_ending(output, ".txt or .csv")
    scorer = similarity.load(model)
    rows = read_pairs(pairs, encoding, header, text_column or ()).pairs
    with open_output(output) as stream:
        with show_progress() as progress:
            filled = filter(None, rows)
            scores = iter(scorer.predict(filled, level or level_in_name(pairs), progress))
        stream.writelines(f"{next(scores):.3f}\n" if row else "nan\n" for row in rows)


class _Entry(NamedTuple):
    """One of the texts that `rank` ranks."""

    text: str
    document: Document
    line: int | None
    metadata: Mapping[str, str]


@app.command()
def rank(
    query: Annotated[str, typer.Argument(help="A word, a phrase or a sentence to look for.")],
    inputs: Inputs,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="How many to list.")] = 10,
    model: SimilarityModelName = "classic",
    shortlist: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="How many texts, chosen by word vectors, the model scores.",
            show_default="1,000, or 200 with an encoder",
        ),
    ] = None,
    lines: Lines = False,
    text_column: TextColumn = None,
    header: Header = None,
    format: Format = None,
    output: OutputFile = None,
    encoding: Encoding = "utf-8",
) -> None:
    """List the sentences, lines or table rows that are most like a query."""
    from sensetag.corpora.inputs import find_inputs
    from sensetag.corpora.reading import Reading
    from sensetag.reports.csv_output import Rows, as_text, separator_for, write_table
    from sensetag.reports.outputs import check_ending
    from sensetag.similarity.levels import MAX_TEXT_CHARACTERS, TOO_LONG

    check_ending(output)
    scorer = similarity.load(model)
    tokeniser = scorer.resources.tagger.tokeniser
    files = find_inputs(inputs)
    reading = Reading(
        format, encoding=encoding, text_column=text_column, lines=lines, header=header
    )
    with open_output(output) as stream:
        entries: list[_Entry] = []
        for found_format, block in reading.blocks(files, tokeniser):
            for document in reading.split(found_format, block, tokeniser, ("form",)):
                entries += _entries(document)
        for entry in entries:
            if len(entry.text) > MAX_TEXT_CHARACTERS:
                problem = f"{entry.document.name or 'this text'} {TOO_LONG}. Split it, or remove it"
                raise InputError(entry.document.source, entry.line, problem)
        with show_progress() as progress:
            best = scorer.rank(query, [entry.text for entry in entries], top, shortlist, progress)
        separator = separator_for(output or "out.tsv")
        rows = []
        for index, score in best:
            entry = entries[index]
            text = " ".join(entry.text.split())
            cells = [f"{score:.2f}", as_text(text), as_text(entry.document.full_name), entry.line]
            rows.append(Rows.of([cells], separator, entry.metadata))
        write_table(["score", "text", "document", "line"], [rows], stream, separator, waits=False)


def _entries(document: Document) -> Iterator[_Entry]:
    """Yield a table's row whole, or else each sentence."""
    if document.name and document.text and document.sentences and not document.turns:
        yield _Entry(document.text, document, document.line, document.metadata)
        return
    for sentence in document.sentences:
        text = sentence.text or " ".join(sentence.forms)
        yield _Entry(text, document, sentence.line, sentence.metadata or document.metadata)


@app.command()
def train(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="PAIRS [GOLD]...",
            help="Files of pairs, each with a column of scores or followed by a file of them.",
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Store the model here.")
    ] = None,
    level: Level = None,
    scale: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LOW HIGH",
            help="The scores of unrelated texts and of the same meaning.",
            show_default="the lowest and highest",
        ),
    ] = None,
    measures: Annotated[
        str, typer.Option(help="paper, classic, encoder, or a list such as DSM,WSD,paths.")
    ] = "classic",
    regressor: Annotated[
        RegressorName, typer.Option(help="The paper's runs 1 to 3: gp-puk, gp-rbf, svr-puk.")
    ] = RegressorName["gp-mixed"],
    space: Annotated[str, typer.Option(metavar="DIR", help="Any word space.")] = "en-window",
    encoder: Annotated[
        str | None,
        typer.Option(help="A Hugging Face name or a folder.", show_default="all-mpnet-base-v2"),
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="Of the cross-validation.")] = 10,
    each_measure: Annotated[
        bool, typer.Option("--each-measure", help="Also cross-validate each measure alone.")
    ] = False,
    seed: Seed = 0,
    as_json: Json = False,
    header: Header = None,
    text_column: TextColumns = None,
    score_column: ScoreColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train one regressor for each level, and print its cross-validation."""
    from sensetag.similarity.measures import choose_measures, take_measures, uses_encoder
    from sensetag.similarity.model import KIND
    from sensetag.similarity.ratings import by_level, read_rated
    from sensetag.similarity.resources import Resources
    from sensetag.similarity.training import Examples, build_model

    if output:
        storage.check_target(output, KIND, Option("output"))
    resources = Resources(space_name=space)
    rated_files = read_rated(files, encoding, header, text_column or (), score_column)
    rated = by_level(rated_files, resources.wordnet, level, scale)
    names = {name: choose_measures(measures, name) for name in rated}
    if encoder:
        if not any(map(uses_encoder, names.values())):
            needed = Option("measures", "encoder")
            raise SensetagError(Option("encoder"), " goes with ", needed, ": add that, or drop it")
        resources.encoder_name = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
    examples = {}
    results = {}
    with show_progress() as progress:
        take = partial(take_measures, progress=progress)
        for name, (pairs, scores) in rated.items():
            examples[name] = Examples.measure(
                pairs, scores, names[name], resources, regressor.value, seed=seed, take=take
            )
            variants = {"all": examples[name]}
            if each_measure:
                variants |= examples[name].each_alone()
            results[name] = {key: each.evaluate(folds, seed) for key, each in variants.items()}
    if output:
        build_model(examples, resources).save(output)
    _print_correlations(results, f"{folds}-fold cross-validation", "Measures", as_json)


@app.command()
def score(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="GOLD PREDICTED...",
            help="Two files for each level. GOLD may be the pairs, with a column of scores.",
        ),
    ],
    pairs: Annotated[
        list[Path] | None,
        typer.Option(help="The task's pairs, whose ids name the genres. One for each GOLD."),
    ] = None,
    as_json: Json = False,
    header: Header = None,
    score_column: ScoreColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Correlate predicted scores with gold ones, for each level and each genre."""
    from sensetag.corpora.pairs import line_up, read_pairs, read_scores
    from sensetag.similarity.levels import level_in_name
    from sensetag.similarity.ratings import correlate, correlate_by_genre

    if len(files) % 2:
        raise SensetagError(f"the files come in twos, GOLD PREDICTED, and {files[-1]} is left over")
    gold_paths = files[::2]
    if pairs and len(pairs) != len(gold_paths):
        problem = f" once for each GOLD file: there are {len(gold_paths)}"
        raise SensetagError("give ", Option("pairs"), problem)
    results: dict[str, dict[str, Correlation]] = {}
    for number, (gold_path, predicted_path) in enumerate(zip(gold_paths, files[1::2], strict=True)):
        gold_rows = read_scores(gold_path, encoding, score_column, header)
        predicted_rows = read_scores(predicted_path, encoding, header=header)
        both = line_up(predicted_path, predicted_rows, gold_path, gold_rows)
        predicted, gold = zip(*both, strict=True)
        name = level_in_name(gold_path) or gold_path.name
        if name in results:
            name = f"{name} ({number + 1})"
        results[name] = {"all": correlate(gold, predicted)}
        if pairs:
            pair_rows = read_pairs(pairs[number], encoding, header).pairs
            rated = line_up(pairs[number], pair_rows, gold_path, gold_rows)
            if len(rated) != len(gold):
                problem = "the rows with no score are not those with no pair. Drop "
                raise InputError(predicted_path, None, problem, Option("pairs"))
            results[name] |= correlate_by_genre(gold, predicted, [each.genre for each, _ in rated])
    _print_correlations(results, "", "Genre", as_json)


def _print_correlations(
    results: dict[str, dict[str, Correlation]], title: str, part_heading: str, as_json: bool
) -> None:
    """Print the correlation of each part, such as a genre or `all`, of each level."""
    from sensetag.reports.result_table import Cell, ResultTable

    if as_json:
        nested = {
            level: {part: correlation._asdict() for part, correlation in parts.items()}
            for level, parts in results.items()
        }
        print(json.dumps(nested, indent=1))
        return
    rows: list[list[Cell]] = []
    for level, parts in results.items():
        for part, (pair_count, pearson, spearman) in parts.items():
            figures = ["undefined" if r is None else f"{r:.3f}" for r in (pearson, spearman)]
            rows.append([level, part, pair_count, *figures])
    total = sum(parts["all"].pearson or 0 for parts in results.values())
    notes = [f"Sum of Pearson over the levels: {total:.3f}"] if len(results) > 1 else []
    headings = ["Level", part_heading, "Pairs", "Pearson", "Spearman"]
    print(ResultTable(title, headings, rows, notes, name_columns=2).as_text(), end="")
