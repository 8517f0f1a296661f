"""`sensetag similarity`."""

from __future__ import annotations

import json
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sensetag import storage
from sensetag.cli.common import Encoding, Json, OutputFile, Seed, show_progress
from sensetag.errors import SensetagError
from sensetag.files import open_output

if TYPE_CHECKING:
    from sensetag.similarity.scoring import Correlation

app = typer.Typer(
    name="similarity", help="Score how alike two texts are, from 0 to 4.", no_args_is_help=True
)

RegressorName = StrEnum("RegressorName", ["gp-mixed", "gp-puk", "gp-rbf", "svr-puk"])

Level = Annotated[
    str | None,
    typer.Option(
        help="paragraph2sentence, sentence2phrase, phrase2word or word2sense.",
        show_default="from the input",
    ),
]
ModelName = Annotated[
    str, typer.Option("--model", "-m", metavar="classic|encoder|DIR", help="The model to use.")
]
Text = Annotated[str, typer.Argument(metavar="TEXT", help="A text, a word, or a sense: dog#n#1.")]


@app.command()
def pair(
    first: Text,
    second: Text,
    model: ModelName = "classic",
    level: Level = None,
    measures: Annotated[
        bool, typer.Option("--measures", help="Also show the level and each measure.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score two texts: 0 is unrelated, 2 is related, and 4 is the same meaning."""
    from sensetag.similarity.model import SimilarityModel

    judgement = SimilarityModel.load(model).compare(first, second, level)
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
    pairs: Annotated[Path, typer.Argument(help="The task's format, or two columns of TSV or CSV.")],
    model: ModelName = "classic",
    level: Level = None,
    output: OutputFile = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score each pair of a file, and print one score a line."""
    from sensetag.corpora.pairs import read_pairs
    from sensetag.similarity.levels import level_in_name
    from sensetag.similarity.model import SimilarityModel

    loaded = SimilarityModel.load(model)
    with open_output(output, [pairs]) as stream:
        with show_progress() as progress:
            given = read_pairs(pairs, encoding)
            scores = loaded.predict(given, level or level_in_name(pairs), progress)
        stream.writelines(f"{score:.3f}\n" for score in scores)


@app.command()
def train(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="PAIRS GOLD...", help="Each file of pairs, then its scores."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Store the model here.")
    ] = None,
    level: Level = None,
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
    encoding: Encoding = "utf-8",
) -> None:
    """Train one regressor for each level, and print its cross-validation."""
    from sensetag.similarity.measures import ENCODER_FAMILIES, choose_measures
    from sensetag.similarity.model import KIND
    from sensetag.similarity.resources import Resources
    from sensetag.similarity.training import Examples, build_model, read_rated

    if output:
        storage.check_target(output, KIND)
    resources = Resources(space_name=space)
    rated = read_rated(_in_twos(files, "PAIRS GOLD"), level, resources.wordnet, encoding)
    names = {name: choose_measures(measures, name) for name in rated}
    if encoder:
        if not any(set(each) & set(ENCODER_FAMILIES) for each in names.values()):
            raise SensetagError("--encoder goes with --measures encoder: add that, or drop it")
        resources.encoder_name = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
    examples, results = {}, {}
    with show_progress() as progress:
        for name, (pairs, scores) in rated.items():
            examples[name] = measured = Examples.measure(
                pairs, scores, names[name], resources, regressor.value, seed=seed, progress=progress
            )
            results[name] = {"all": measured.evaluate(folds, seed)}
            for measure, alone in measured.each_alone().items() if each_measure else ():
                results[name][measure] = alone.evaluate(folds, seed)
    if output:
        build_model(examples, resources).save(output)
    _print(results, f"{folds}-fold cross-validation", "Measures", as_json)


@app.command()
def score(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="GOLD PREDICTED...", help="Two files of scores for each level."),
    ],
    pairs: Annotated[
        list[Path] | None,
        typer.Option(help="The task's pairs, whose ids name the genres. One for each GOLD."),
    ] = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Correlate predicted scores with gold ones, for each level and each genre."""
    from sensetag.corpora.pairs import check_lined_up, read_pairs, read_scores
    from sensetag.similarity.levels import level_in_name
    from sensetag.similarity.scoring import correlate, correlate_by_genre

    twos, results = _in_twos(files, "GOLD PREDICTED"), {}
    if pairs and len(pairs) != len(twos):
        raise SensetagError(f"give --pairs once for each GOLD file: there are {len(twos)}")
    for number, (gold_path, predicted_path) in enumerate(twos):
        gold, predicted = read_scores(gold_path, encoding), read_scores(predicted_path, encoding)
        check_lined_up(predicted_path, len(predicted), gold_path, len(gold))
        name = level_in_name(gold_path) or gold_path.name
        name = f"{name} ({number + 1})" if name in results else name
        results[name] = {"all": correlate(gold, predicted)}
        if pairs:
            genres = [each.genre for each in read_pairs(pairs[number], encoding)]
            check_lined_up(pairs[number], len(genres), gold_path, len(gold))
            results[name] |= correlate_by_genre(gold, predicted, genres)
    _print(results, "", "Genre", as_json)


def _in_twos(files: list[Path], names: str) -> list[tuple[Path, Path]]:
    if len(files) % 2:
        raise SensetagError(f"the files come in twos, {names}, and {files[-1]} is left over")
    return list(zip(files[::2], files[1::2], strict=True))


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
