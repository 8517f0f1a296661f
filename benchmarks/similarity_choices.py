"""The cross-validation behind our readings of the paper, and behind each family of `classic`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from nltk import ngrams
from rapidfuzz.distance import LCSseq
from similarity_data import MODELS, Data

from sensetag.corpora.pairs import TASK_LEVELS
from sensetag.reports.result_table import ResultTable
from sensetag.similarity.measures import CONTRASTS, SETS, paper
from sensetag.similarity.measures.families import FAMILIES
from sensetag.similarity.measures.fragments import Fragments
from sensetag.similarity.training import make_anchors
from sensetag.wordspace.space import split_words


def with_sum(name: str, figures: Sequence[float]) -> list[str]:
    """Return a table's row: `name`, the figure of each level, and their sum."""
    return [name, *(f"{figure:.3f}" for figure in (*figures, sum(figures)))]


def common_subsequence(larger: str, smaller: str) -> float:
    return LCSseq.similarity(larger, smaller) / min(len(larger), len(smaller))


def word_ngrams(size: int, text: str) -> list[tuple[str, ...]]:
    return list(ngrams(split_words(text), size))


def readings(data: Data) -> dict[str, dict[str, paper.Measure]]:
    """Return, for each reading of the paper, the measures that differ from ours."""
    space = paper.build_synset_space(data.resources.wordnet, cycles=2)
    synsets = {"WSD-SDS": paper.bag_of_synsets, "PPR-SDS": paper.ranked_synsets}
    return {
        "As we read it": {},
        "MCS as a subsequence": {"MCS": paper.of_strings(common_subsequence)},
        "n-grams of words": {
            f"{size}-gram": paper.cosine_of_counts(partial(word_ngrams, size)) for size in (2, 3)
        },
        "SDS with one retraining cycle": {
            name: paper.cosine_of(partial(paper.in_synset_space, find, space=space))
            for name, find in synsets.items()
        },
    }


def by_reading(data: Data) -> dict[str, list[float]]:
    """Return the figures of run 2, with one unclear measure read in each way."""
    rated = data.of_task("train", "trial")
    variants = readings(data)
    results = defaultdict(list)
    for level, examples in data.examples("paper", rated, "gp-rbf").items():
        sides = [
            Fragments(texts, data.resources) for texts in zip(*rated[level].pairs, strict=True)
        ]
        for variant, measures in variants.items():
            names = measures.keys() & examples.measured.keys()
            changed = {name: {name: measures[name](*sides)} for name in names}
            correlation = replace(examples, measured=examples.measured | changed).evaluate()
            results[variant].append(correlation.pearson)
    return results


def by_family(data: Data) -> dict[str, list[float]]:
    """Return what `classic` gains from each family, whether or not it takes it at that level."""
    families = [name for name in SETS["classic"] if name in FAMILIES or name == CONTRASTS]
    rated = {level: pairs for level, pairs in data.training().items() if level in TASK_LEVELS}
    results = defaultdict(list)
    for model in MODELS:
        results[f"`{model}`"] = [x.evaluate().pearson for x in data.examples(model, rated).values()]
    classic = data.examples("classic", rated)
    for (level, examples), baseline in zip(classic.items(), results["`classic`"], strict=True):
        pairs = rated[level].pairs
        anchors = make_anchors(pairs, data.resources.inventory, 0, "matching" in examples.measured)
        names = list(dict.fromkeys([*examples.measured, *families]))
        full = replace(examples, measured=data.take([*pairs, *anchors], names))
        left_out = set(names) - set(examples.measured)
        results["`classic` without any of these"].append(full.without(families).evaluate().pearson)
        for name in families:
            if name in left_out:
                gain = full.without(left_out - {name}).evaluate().pearson - baseline
            else:
                gain = baseline - full.without(left_out | {name}).evaluate().pearson
            results[f"Gain from `{name}`"].append(gain)
    return results


def choice_tables(data: Data) -> Iterator[ResultTable]:
    for title, part in (("Readings of the paper", by_reading), ("Families", by_family)):
        rows = [with_sum(name, figures) for name, figures in part(data).items()]
        yield ResultTable(title, ["Variant", *TASK_LEVELS, "Sum"], rows)
