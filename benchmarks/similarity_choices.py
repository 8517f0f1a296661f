"""The cross-validation behind our readings of the paper, and behind each family of `classic`.

    python benchmarks/similarity_choices.py DATA [--only readings|families]

It uses the training and trial pairs alone.
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from nltk import ngrams
from rapidfuzz.distance import LCSseq

from sensetag.corpora.pairs import LEVELS, task_files
from sensetag.reports.tables import Table
from sensetag.similarity.fragments import Fragments
from sensetag.similarity.measures import FAMILIES, SETS, choose_measures, settle
from sensetag.similarity.paper_measures import (
    PAPER_MEASURES,
    character_ngrams,
    common_substring,
    cosine_of_items,
    of_texts,
)
from sensetag.similarity.resources import Resources
from sensetag.similarity.synset_graph import build_synset_space
from sensetag.similarity.training import Examples, read_rated
from sensetag.wordspace.tokens import split_words


def subsequence(larger: str, smaller: str) -> float:
    return LCSseq.similarity(larger, smaller) / min(len(larger), len(smaller))


def word_ngrams(size: int, text: str) -> list[tuple[str, ...]]:
    return list(ngrams(split_words(text), size))


def grams(of_text) -> dict:
    return {f"{size}-gram": cosine_of_items(partial(of_text, size)) for size in (2, 3)}


SURFACE_READINGS = {
    "MCS as a subsequence": {"MCS": of_texts(subsequence)},
    "MCS as a substring": {"MCS": of_texts(common_substring)},
    "n-grams of characters": grams(character_ngrams),
    "n-grams of words": grams(word_ngrams),
}


def by_reading(rated: dict, resources: Resources) -> dict[str, list[float]]:
    """Run 2, with one unclear measure read in each way."""
    spaces = {cycles: build_synset_space(resources.wordnet, cycles) for cycles in (2, 3)}
    default_space, results = resources.synset_space, defaultdict(list)
    for level, (pairs, scores) in rated.items():
        sides = [Fragments(texts, resources) for texts in zip(*pairs, strict=True)]
        names = choose_measures("paper", level)
        default = take(PAPER_MEASURES, names, sides)
        changes = {name: take(each, names, sides) for name, each in SURFACE_READINGS.items()}
        for cycles, space in spaces.items():
            resources.synset_space = space
            in_space = take(PAPER_MEASURES, ["WSD-SDS", "PPR-SDS"], sides)
            changes[f"SDS, retraining cycles: {cycles - 1}"] = in_space
        resources.synset_space = default_space
        settled = settle(pairs, names, resources)
        for name, changed in changes.items():
            examples = Examples("gp-rbf", default | changed, np.array(scores), settled)
            results[name].append(examples.evaluate().pearson)
    return results


def take(measures: dict, names: list[str], sides: list[Fragments]) -> dict:
    return {name: {name: measures[name](*sides)} for name in names if name in measures}


def by_family(rated: dict, resources: Resources) -> dict[str, list[float]]:
    """What `classic` gains from each family, whether or not it takes it at that level."""
    families, results = [name for name in SETS["classic"] if name in FAMILIES], defaultdict(list)
    for level, (pairs, scores) in rated.items():
        every = choose_measures(" ".join(["paper", *families]), level)
        examples = Examples.measure(pairs, scores, every, resources)
        idle = set(every) - set(choose_measures("classic", level))
        classic = examples.without(idle).evaluate().pearson
        results["`classic`"].append(classic)
        results["The paper's measures alone"].append(examples.without(families).evaluate().pearson)
        for name in families:
            change = examples.without(idle ^ {name}).evaluate().pearson - classic
            results[f"Gain from `{name}`"].append(change if name in idle else -change)
    return results


def main() -> None:
    parts = {"readings": by_reading, "families": by_family}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds clss/")
    parser.add_argument("--only", choices=parts)
    options, resources = parser.parse_args(), Resources()
    rated = read_rated(task_files(options.data / "clss", "train", "trial"), None, resources.wordnet)
    for part in [options.only] if options.only else parts:
        results = parts[part](rated, resources).items()
        rows = [[name, *(f"{r:.3f}" for r in (*rs, sum(rs)))] for name, rs in results]
        print(Table("", ["Variant", *LEVELS, "Sum"], rows).as_text())


if __name__ == "__main__":
    main()
