"""Similarity on the test set of SemEval-2014 task 3: the built-in models and the paper's runs.

python benchmarks/similarity.py DATA [--only paper classic encoder]
"""

import argparse
from dataclasses import replace
from pathlib import Path

from sensetag.corpora.pairs import LEVELS, read_pairs, read_scores, task_files
from sensetag.reports.tables import Table
from sensetag.similarity import load
from sensetag.similarity.measures import choose_measures, take_measures
from sensetag.similarity.paper_measures import PAPER_MEASURES
from sensetag.similarity.regressors import PAPER_RUNS, stack
from sensetag.similarity.resources import Resources
from sensetag.similarity.scoring import correlate, correlate_by_genre
from sensetag.similarity.training import Examples, read_rated

# The paper's Table 2, with the last two levels from its Table 4.
PUBLISHED = {
    "gp-puk": (0.769, 0.729, 0.263, 0.242),
    "gp-rbf": (0.784, 0.734, 0.257, 0.237),
    "svr-puk": (0.769, 0.729, 0.263, 0.242),
}


def row(name: str, figures: list[float]) -> list[str]:
    return [name, *(f"{figure:.3f}" for figure in (*figures, sum(figures)))]


def paper_runs(task: Path) -> tuple[list[list[str]], Table]:
    """A row for each run, and the paper's Table 3: run 2 on each measure alone."""
    resources, runs = Resources(), {run: [] for run in PAPER_RUNS}
    alone = {name: dict.fromkeys(LEVELS, "") for name in PAPER_MEASURES}
    tests = read_rated(task_files(task, "test"), None, resources.wordnet)
    training = read_rated(task_files(task, "train", "trial"), None, resources.wordnet)
    for level, (pairs, gold) in tests.items():
        names = choose_measures("paper", level)
        examples = Examples.measure(*training[level], names, resources, "gp-rbf")
        test = take_measures(pairs, names, resources)
        for run, figures in runs.items():
            predicted = replace(examples, regressor=run).fit().predict(*stack(test))
            figures.append(correlate(gold, predicted).pearson)
        for name, single in examples.each_alone().items():
            predicted = single.fit().predict(*stack({name: test[name]}))
            alone[name][level] = f"{correlate(gold, predicted).pearson:.3f}"
    rows = []
    for number, (run, figures) in enumerate(runs.items(), 1):
        rows.append(row(f"Run {number} as published", PUBLISHED[run]))
        rows.append(row(f"Run {number} here (`{run}`)", figures))
    cells = [[name, *figures.values()] for name, figures in alone.items()]
    return rows, Table("Run 2 on each measure alone", ["Measure", *LEVELS], cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds clss/")
    parts = ["paper", "classic", "encoder"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    task, models = options.data / "clss", [name for name in options.only if name != "paper"]

    pearson, *others = paper_runs(task) if "paper" in options.only else ([],)
    spearman, genres = [], {}
    for name in models:
        model, overall = load(name), []
        model.resources.keep_texts = True
        for level, (pairs_file, gold_file) in zip(LEVELS, task_files(task, "test"), strict=True):
            pairs, gold = read_pairs(pairs_file), read_scores(gold_file)
            predicted = model.predict(pairs, level)
            overall.append(correlate(gold, predicted))
            by_genre = correlate_by_genre(gold, predicted, [pair.genre for pair in pairs])
            for genre, found in by_genre.items():
                genres.setdefault((level, genre, found.pairs), []).append(f"{found.pearson:.3f}")
        pearson.append(row(f"`{name}`", [each.pearson for each in overall]))
        spearman.append(row(f"`{name}`", [each.spearman for each in overall]))
    header, by_genre = ["System", *LEVELS, "Sum"], [[*key, *cells] for key, cells in genres.items()]
    tables = [
        Table("Pearson", header, pearson),
        Table("Spearman", header, spearman),
        Table("Pearson by genre", ["Level", "Genre", "Pairs", *models], by_genre, name_columns=2),
    ]
    print("\n".join(table.as_text() for table in (*tables, *others) if table.rows))


if __name__ == "__main__":
    main()
