"""How often `keyness` finds a difference between groups that were drawn at random.

    python benchmarks/false_alarms.py documents TEXTS
    python benchmarks/false_alarms.py authors BOOKS

The documents of TEXTS are dealt into groups whole, and then by their first 25 words, which are as
short as reviews. Each of the BOOKS stands for an author and gives several pieces, and the authors
are dealt into groups or put in a random order.
"""

import argparse
import logging
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import stats

import sensetag
from sensetag.analysis.counts import Passage
from sensetag.analysis.design import Design
from sensetag.analysis.groups import Grouping, Part
from sensetag.analysis.keyness import Keyness, Trend
from sensetag.analysis.statistics import LEVEL, log_likelihood, p_values, sum_sides
from sensetag.analysis.units import MIN_UNITS
from sensetag.tagger.scoring.bootstrap import holm

SHORT_WORDS = 25
PIECE_WORDS = 1000
PIECES = 6
PLANTED_CLASS = "noun.cognition"
PLANTED_FACTORS = (2, 4)


@dataclass
class Counts:
    """The spans of each text and class, shape (texts, classes), and the words of each text."""

    classes: list[str]
    spans: np.ndarray
    words: np.ndarray

    @classmethod
    def of(cls, texts, model):
        rows = sensetag.count({"text": texts}, wide=True, model=model)
        rows = [row for row in rows if row["words"]]
        spans = np.array([[row[name] for name in model.classes] for row in rows])
        return cls(list(model.classes), spans, np.array([row["words"] for row in rows], float))


def shuffle_documents(counts, sizes, generator):
    """Return the share of p-values under the level, and for three tests whether any class is."""
    chosen = generator.permutation(len(counts.words))[: sum(sizes)]
    spans = counts.spans[chosen].astype(float)
    spans = spans[:, spans.any(axis=0)]
    words = counts.words[chosen]
    sides = sum_sides(spans.T, words, np.repeat([0, 1], sizes))
    ours = p_values(*sides)[0]
    by_words = stats.chi2.sf(log_likelihood(*sides)[0], 1)
    rates = np.split(spans / words[:, None], [sizes[0]])
    moments = [each for side in rates for each in (side.mean(0), side.std(0, ddof=1), len(side))]
    welch = stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue
    return [np.mean(ours < LEVEL), *(holm(p).min() < LEVEL for p in (ours, by_words, welch))]


def run_keyness(counts, authors, places, design, factors):
    """Return the rows of `keyness` on the authors' pieces, as if they had just been tagged.

    Each author has a place, which is a group or a year, and a factor for the planted class.
    """
    parts = []
    for author, place, factor in zip(authors, places, factors, strict=True):
        cells = {"author": str(author), "place": str(place)}
        for piece in range(author * PIECES, (author + 1) * PIECES):
            spans = []
            for name, count in zip(counts.classes, counts.spans[piece].tolist(), strict=True):
                spans += [(name, "")] * round(count * factor if name == PLANTED_CLASS else count)
            passage = Passage(int(counts.words[piece]), spans)
            parts.append(Part("texts", str(piece), cells, cells, False, 1, passage))
    grouping = Grouping(design, [[Path("texts")]])
    if design.trend:
        return Trend([parts], grouping, counts.classes, top=0).rows
    return Keyness({"": [parts]}, grouping, counts.classes, top=0).rows


def shuffle_authors(counts, size, is_trend, generator):
    """Return one shuffle's outcomes, in the order of the columns for authors."""
    authors = generator.permutation(len(counts.words) // PIECES)[:size].tolist()
    places = np.arange(size) if is_trend else np.arange(size) % 2
    options = {"trend": "place"} if is_trend else {"by": "place"}
    unchanged = np.ones(size)
    by_default = run_keyness(counts, authors, places, Design.of(**options), unchanged)
    by_piece = run_keyness(
        counts, authors, places, Design.of(**options, unit="document"), unchanged
    )
    is_found = []
    for factor in PLANTED_FACTORS:
        factors = 1 + (factor - 1) * places / places.max()
        planted = run_keyness(counts, authors, places, Design.of(**options), factors)
        is_found.append(any(row.significant for row in planted if row.supersense == PLANTED_CLASS))
    measure = "slope" if is_trend else "log_ratio"
    holds_zero = [
        getattr(row, f"{measure}_low") <= 0 <= getattr(row, f"{measure}_high") for row in by_default
    ]
    return [
        np.mean([row.p < LEVEL for row in by_default]),
        any(row.significant for row in by_default),
        any(row.significant for row in by_piece),
        np.mean(holds_zero),
        *is_found,
    ]


def print_row(names, outcomes):
    shares = [f"{share:.1%}" for share in np.mean(outcomes, axis=0)]
    print(f"| {' | '.join([*names, *shares])} |", flush=True)


def print_documents(texts, model, shuffles):
    print("| Documents | Groups | One class | Any class | By G² alone | By Welch's alone |")
    print("|---|---|--:|--:|--:|--:|")
    openings = [" ".join(text.split()[:SHORT_WORDS]) for text in texts]
    for name, chosen in (("Whole", texts), ("Openings", openings)):
        counts = Counts.of(chosen, model)
        total = len(counts.words)
        for sizes in ((total // 2,) * 2, (10, total - 10), (MIN_UNITS,) * 2):
            generator = np.random.default_rng(0)
            outcomes = [shuffle_documents(counts, sizes, generator) for _ in range(shuffles)]
            print_row([name, f"{sizes[0]} and {sizes[1]}"], outcomes)


def print_authors(texts, model, shuffles):
    pieces = []
    for text in texts:
        words = iter(text.split())
        own = [list(islice(words, PIECE_WORDS)) for _ in range(PIECES)]
        if len(own[-1]) == PIECE_WORDS:
            pieces += map(" ".join, own)
    counts = Counts.of(pieces, model)
    print(f"Authors: {len(pieces) // PIECES}\n")
    print("| Test | Authors | One class | Any class | By piece | Intervals | Twice | Four times |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for test in ("--by", "--trend"):
        for size in (14, 40):
            generator = np.random.default_rng(0)
            is_trend = test == "--trend"
            outcomes = [shuffle_authors(counts, size, is_trend, generator) for _ in range(shuffles)]
            print_row([f"`{test}`", str(size)], outcomes)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shuffled", choices=["documents", "authors"])
    parser.add_argument("texts", type=Path)
    parser.add_argument("--model", default="en")
    parser.add_argument("--shuffles", type=int, default=1000)
    options = parser.parse_args()
    logging.getLogger("sensetag").setLevel(logging.ERROR)
    model = sensetag.load(options.model)
    texts = [document.text for document in sensetag.read_documents(options.texts)]
    print_table = print_authors if options.shuffled == "authors" else print_documents
    print_table(texts, model, options.shuffles)


if __name__ == "__main__":
    main()
