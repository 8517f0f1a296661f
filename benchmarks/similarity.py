"""Every figure of docs/results/similarity.md.

python benchmarks/similarity.py DATA --work work [--only speed models paper choices wsd]
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

sys.path.append(str(Path(__file__).parent.parent / "recipes"))

from similarity_choices import choice_tables, with_sum
from similarity_data import MODELS, Data, add_arguments
from similarity_speed import speed_tables
from wsd import wsd_table

from sensetag.corpora.pairs import TASK_LEVELS, Pair, task_files
from sensetag.reports.result_table import ResultTable
from sensetag.similarity import load
from sensetag.similarity.measures import regressor_inputs
from sensetag.similarity.measures.paper import PAPER_MEASURES
from sensetag.similarity.ratings import correlate, correlate_by_genre, read_rated
from sensetag.similarity.regressors import PAPER_RUNS

# The paper's Table 2, with the last two levels from its Table 4.
PUBLISHED = {
    "gp-puk": (0.769, 0.729, 0.263, 0.242),
    "gp-rbf": (0.784, 0.734, 0.257, 0.237),
    "svr-puk": (0.769, 0.729, 0.263, 0.242),
}
HEADER = ["System", *TASK_LEVELS, "Sum"]


def paper_tables(data: Data) -> Iterator[ResultTable]:
    """Yield the three runs, and the paper's Table 3. Like the paper, they learn from every pair."""
    runs = defaultdict(list)
    alone = {name: dict.fromkeys(TASK_LEVELS, "") for name in PAPER_MEASURES}
    training = data.examples("paper", data.of_task("train", "trial"), "gp-rbf")
    for level, (pairs, gold) in data.of_task("test").items():
        examples = training[level]
        test = data.take(pairs, list(examples.measured))
        for run in PAPER_RUNS:
            predicted = replace(examples, regressor=run).fit().predict(regressor_inputs(test))
            runs[run].append(correlate(gold, predicted).pearson)
        for name, single in examples.each_alone().items():
            predicted = single.fit().predict(regressor_inputs({name: test[name]}))
            alone[name][level] = f"{correlate(gold, predicted).pearson:.3f}"
    rows = []
    for number, (run, figures) in enumerate(runs.items(), 1):
        rows.append(with_sum(f"Run {number} as published", PUBLISHED[run]))
        rows.append(with_sum(f"Run {number} here (`{run}`)", figures))
    yield ResultTable("The paper's runs: Pearson", HEADER, rows)
    rows = [[name, *figures.values()] for name, figures in alone.items()]
    yield ResultTable("Run 2 on each measure alone", ["Measure", *TASK_LEVELS], rows)


def predict(name: str, pairs: list[Pair], level: str | None, data: Data) -> np.ndarray:
    """Return what a built-in model's own `predict` does, from the measures on disk."""
    model = load(name)
    assert model.resources.rules == data.resources.rules
    model.resources = data.resources
    levels, texts = zip(*(model.route(pair, level) for pair in pairs), strict=True)
    scores = np.zeros(len(pairs))
    for chosen in set(levels):
        rows = np.flatnonzero(np.array(levels) == chosen)
        batch = [texts[row] for row in rows]
        measured = data.take(batch, model.levels[chosen].measures)
        scores[rows] = model.score_measured(batch, measured, chosen)
    return scores


def model_tables(data: Data) -> Iterator[ResultTable]:
    """Yield the figures of the built-in models. `encoder` has all the measures of `classic`."""
    overall = defaultdict(list)
    by_genre = defaultdict(dict)
    for level, files in zip(TASK_LEVELS, task_files(data.task, "test"), strict=True):
        (test,) = read_rated(files)
        genres = [pair.genre for pair in test.pairs]
        for name in reversed(MODELS):
            predicted = predict(name, test.pairs, level, data)
            overall[name].append(correlate(test.scores, predicted))
            for genre, found in correlate_by_genre(test.scores, predicted, genres).items():
                by_genre[level, genre, found.pairs][name] = f"{found.pearson:.3f}"
    for kind in ("pearson", "spearman"):
        rows = [with_sum(f"`{x}`", [getattr(each, kind) for each in overall[x]]) for x in MODELS]
        yield ResultTable(f"SemEval-2014: {kind.title()}", HEADER, rows)
    rows = [[*key, *map(cells.get, MODELS)] for key, cells in by_genre.items()]
    yield ResultTable(
        "Pearson by genre", ["Level", "Genre", "Pairs", *MODELS], rows, name_columns=2
    )

    (dev,) = read_rated([data.sts / "dev.csv"])
    texts = [text for pair in dev.pairs for text in (pair.first, pair.second)]
    tf_idf = TfidfVectorizer().fit_transform(texts)
    systems = {f"`{name}`": predict(name, dev.pairs, None, data) for name in reversed(MODELS)}
    systems["TF-IDF cosine"] = tf_idf[::2].multiply(tf_idf[1::2]).sum(axis=1).A1
    rows = []
    for name, predicted in reversed(systems.items()):
        _, pearson, spearman = correlate(dev.scores, predicted)
        rows.append([name, f"{pearson:.3f}", f"{spearman:.3f}"])
    yield ResultTable("Two sentences", ["System", "Pearson", "Spearman"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_arguments(parser)
    parts = {
        # A child's peak memory starts at its parent's, so this goes first.
        "speed": speed_tables,
        "models": model_tables,
        "paper": paper_tables,
        "choices": choice_tables,
        "wsd": lambda _: [wsd_table(options.data / "wsd", options.taggers)],
    }
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--taggers", nargs="+", default=["en", "en-large"], help="for wsd")
    options = parser.parse_args()
    data = Data(options.data, options.work)
    for part in options.only:
        for table in parts[part](data):
            print(table.as_text(), flush=True)


if __name__ == "__main__":
    main()
