"""The cross-validation behind our readings of the paper, and behind each family of `classic`.

    python benchmarks/similarity_choices.py DATA

It uses the training and trial pairs alone.
"""

import argparse
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

from nltk import ngrams
from rapidfuzz.distance import LCSseq

from sensetag.corpora.pairs import LEVELS, task_files
from sensetag.reports.tables import Table
from sensetag.similarity.fragments import Fragments
from sensetag.similarity.measures import FAMILIES, choose_measures, take_measures
from sensetag.similarity.paper_measures import (
    PAPER_MEASURES,
    character_ngrams,
    cosine_of_items,
    of_texts,
)
from sensetag.similarity.resources import Resources
from sensetag.similarity.synset_graph import build_synset_space
from sensetag.similarity.training import Examples, read_rated
from sensetag.wordspace.tokens import split_words


def substring(larger: str, smaller: str) -> float:
    longest = SequenceMatcher(None, larger, smaller, autojunk=False).find_longest_match()
    return longest.size / min(len(larger), len(smaller))


def subsequence(larger: str, smaller: str) -> float:
    return LCSseq.similarity(larger, smaller) / min(len(larger), len(smaller))


def word_ngrams(size: int, text: str) -> list[tuple[str, ...]]:
    return list(ngrams(split_words(text), size))


def grams(of_text) -> dict:
    return {f"{size}-gram": cosine_of_items(partial(of_text, size)) for size in (2, 3)}


SURFACE_READINGS = {
    "MCS as a subsequence": {"MCS": of_texts(subsequence)},
    "MCS as a substring": {"MCS": of_texts(substring)},
    "n-grams of characters": grams(character_ngrams),
    "n-grams of words": grams(word_ngrams),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds clss/")
    files = task_files(parser.parse_args().data / "clss", "train", "trial")
    resources = Resources()
    spaces = {cycles: build_synset_space(resources.wordnet, cycles) for cycles in (1, 2, 3)}
    readings, families = {}, {}

    for level, (pairs, scores) in read_rated(files, None, resources.wordnet).items():
        classic = Examples.measure(pairs, scores, choose_measures("classic", level), resources)
        variants = {"All": classic, "Without the paper's 13": classic.without(PAPER_MEASURES)}
        for name in filter(FAMILIES.__contains__, classic.families):
            variants[f"Without `{name}`"] = classic.without([name])
        variants["The paper's 13 alone"] = classic.without(FAMILIES)
        for name, examples in variants.items():
            families.setdefault(name, []).append(examples.evaluate().pearson)

        measured = take_measures(pairs, choose_measures("paper", level), resources)
        run_2 = replace(classic, regressor="gp-rbf", scores=classic.scores[: classic.rated])
        sides = [Fragments(texts, resources) for texts in zip(*pairs, strict=True)]
        in_space = {name: PAPER_MEASURES[name] for name in ("WSD-SDS", "PPR-SDS")}
        default_space = resources.synset_space
        options = [(name, measures, default_space) for name, measures in SURFACE_READINGS.items()]
        options += [
            (f"SDS after {n - 1} retraining", in_space, space) for n, space in spaces.items()
        ]
        for name, measures, resources.synset_space in options:
            changed = {
                key: {key: take(*sides)} for key, take in measures.items() if key in measured
            }
            examples = replace(run_2, families=measured | changed)
            readings.setdefault(name, []).append(examples.evaluate().pearson)
        resources.synset_space = default_space

    for title, results in (("Run 2, by reading", readings), ("`classic`, by family", families)):
        rows = [[name, *(f"{r:.3f}" for r in (*rs, sum(rs)))] for name, rs in results.items()]
        print(Table(title, ["Variant", *LEVELS, "Sum"], rows).as_text())


if __name__ == "__main__":
    main()
