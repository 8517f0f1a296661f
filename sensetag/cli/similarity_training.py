"""`sensetag similarity train` and `score`."""

from __future__ import annotations

import json
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sensetag.cli.common import Encoding, Json, Seed, show_progress
from sensetag.core import storage
from sensetag.core.errors import InputError, SensetagError

if TYPE_CHECKING:
    from sensetag.similarity.scoring import Correlation

RegressorName = StrEnum("RegressorName", ["gp-mixed", "gp-puk", "gp-rbf", "svr-puk"])

Level = Annotated[
    str | None,
    typer.Option(
        help="paragraph2sentence, sentence2sentence, sentence2phrase, phrase2word or word2sense.",
        show_default="from the input",
    ),
]
Header = Annotated[
    bool | None,
    typer.Option(help="Whether a file of pairs starts with a header.", show_default="by content"),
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
    from sensetag.similarity.rated import by_level, read_rated
    from sensetag.similarity.resources import Resources
    from sensetag.similarity.training import Examples, build_model

    if output:
        storage.check_target(output, KIND)
    resources = Resources(space_name=space)
    given = read_rated(files, encoding, score_column, header=header, text_columns=text_column or ())
    rated = by_level(given, resources.wordnet, level, scale)
    names = {name: choose_measures(measures, name) for name in rated}
    if encoder:
        if not any(map(uses_encoder, names.values())):
            raise SensetagError("--encoder goes with `--measures encoder`: add that, or drop it")
        resources.encoder_name = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
    examples, results = {}, {}
    with show_progress() as progress:
        take = partial(take_measures, progress=progress)
        for name, (pairs, scores) in rated.items():
            examples[name] = measured = Examples.measure(
                pairs, scores, names[name], resources, regressor.value, seed=seed, take=take
            )
            results[name] = {"all": measured.evaluate(folds, seed)}
            for measure, alone in measured.each_alone().items() if each_measure else ():
                results[name][measure] = alone.evaluate(folds, seed)
    if output:
        build_model(examples, resources).save(output)
    _print(results, f"{folds}-fold cross-validation", "Measures", as_json)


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
    score_column: ScoreColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Correlate predicted scores with gold ones, for each level and each genre."""
    from sensetag.corpora.pairs import line_up, read_pairs, read_scores
    from sensetag.similarity.levels import level_in_name
    from sensetag.similarity.scoring import correlate, correlate_by_genre

    if len(files) % 2:
        raise SensetagError(f"the files come in twos, GOLD PREDICTED, and {files[-1]} is left over")
    twos, results = list(zip(files[::2], files[1::2], strict=True)), {}
    if pairs and len(pairs) != len(twos):
        raise SensetagError(f"give --pairs once for each GOLD file: there are {len(twos)}")
    for number, (gold_path, predicted_path) in enumerate(twos):
        scores = read_scores(gold_path, encoding, score_column)
        predicted = read_scores(predicted_path, encoding)
        both = line_up(predicted_path, predicted, gold_path, scores)
        name = level_in_name(gold_path) or gold_path.name
        name = f"{name} ({number + 1})" if name in results else name
        ours, gold = zip(*both, strict=True)
        results[name] = {"all": correlate(gold, ours)}
        if pairs:
            listed = read_pairs(pairs[number], encoding).pairs
            genres = [x.genre for x, _ in line_up(pairs[number], listed, gold_path, scores)]
            if len(genres) != len(gold):
                problem = "the rows with no score are not those with no pair. Drop --pairs"
                raise InputError(predicted_path, None, problem)
            results[name] |= correlate_by_genre(gold, ours, genres)
    _print(results, "", "Genre", as_json)


def _print(
    results: dict[str, dict[str, Correlation]], title: str, part: str, as_json: bool
) -> None:
    from sensetag.reports.tables import Cell, Table

    if as_json:
        nested = {
            level: {n: c._asdict() for n, c in rows.items()} for level, rows in results.items()
        }
        print(json.dumps(nested, indent=1))
        return
    rows: list[list[Cell]] = [
        [level, name, pairs, *("undefined" if r is None else f"{r:.3f}" for r in correlations)]
        for level, parts in results.items()
        for name, (pairs, *correlations) in parts.items()
    ]
    total = sum(parts["all"].pearson or 0 for parts in results.values())
    notes = [f"Sum of Pearson over the levels: {total:.3f}"] if len(results) > 1 else []
    header = ["Level", part, "Pairs", "Pearson", "Spearman"]
    print(Table(title, header, rows, notes, name_columns=2).as_text(), end="")
