"""Which classes a tagger confuses, with examples in their sentences."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sensetag.corpora.labels import chunks
from sensetag.tagger.scoring import judged_spans

NO_SPAN = "no such span"
_MAX_EXAMPLES = 4
_CONTEXT_TOKENS = 7
_MAX_MATRIX_CLASSES = 100


class ConfusionExample(NamedTuple):
    """A span, with the words before and after it, and the line of its sentence."""

    before: str
    text: str
    after: str
    # The other side's spans on these words, where their boundaries differ.
    overlapping: str
    line: int | None


class Mistakes:
    """Counts pairs of gold and predicted class, for spans with the same boundaries.

    A span that the other side lacks is paired with NO_SPAN, so a class's row adds up to its gold
    spans and its column to its predicted ones.
    """

    def __init__(self) -> None:
        self.confusions: Counter[tuple[str, str]] = Counter()
        self.examples: defaultdict[tuple[str, str], list[ConfusionExample]] = defaultdict(list)

    def add(
        self, forms: Sequence[str], gold: Sequence[str], predicted: Sequence[str], line: int | None
    ) -> None:
        """Count one sentence."""
        gold_spans = {(start, end): name for start, end, name in chunks(gold)}
        predicted_spans = {(start, end): name for start, end, name in judged_spans(gold, predicted)}
        for bounds in sorted(gold_spans | predicted_spans):
            pair = (gold_spans.get(bounds, NO_SPAN), predicted_spans.get(bounds, NO_SPAN))
            self.confusions[pair] += 1
            examples = self.examples[pair]
            if len(examples) < _MAX_EXAMPLES:
                other_side = predicted_spans if bounds in gold_spans else gold_spans
                example = _make_example(forms, bounds, other_side, line)
                if all(example.text != earlier.text for earlier in examples):
                    examples.append(example)

    @property
    def errors(self) -> list[tuple[str, str]]:
        """The pairs of two different classes, commonest first."""
        pairs = (pair for pair, _ in self.confusions.most_common())
        return [(gold, predicted) for gold, predicted in pairs if gold != predicted]

    @property
    def classes(self) -> list[str]:
        """The rows and columns of the confusion matrix: the commonest classes, by name."""
        sizes: Counter[str] = Counter()
        for pair, count in self.confusions.items():
            sizes.update(dict.fromkeys(set(pair) - {NO_SPAN}, count))
        commonest = [name for name, _ in sizes.most_common(_MAX_MATRIX_CLASSES)]
        return [*sorted(commonest), NO_SPAN]

    def shares(self, gold_class: str) -> dict[str, float]:
        """Return the share of a gold class's spans that each predicted class has."""
        row = {
            predicted: count
            for (gold, predicted), count in self.confusions.items()
            if gold == gold_class
        }
        total = sum(row.values())
        return {predicted: count / total for predicted, count in row.items()}


def _make_example(
    forms: Sequence[str],
    bounds: tuple[int, int],
    other_side: Mapping[tuple[int, int], str],
    line: int | None,
) -> ConfusionExample:
    start, end = bounds
    overlapping = [
        f"“{' '.join(forms[other_start:other_end])}” {name}"
        for (other_start, other_end), name in other_side.items()
        if other_start < end and start < other_end and (other_start, other_end) != bounds
    ]
    return ConfusionExample(
        before=" ".join(forms[max(start - _CONTEXT_TOKENS, 0) : start]),
        text=" ".join(forms[start:end]),
        after=" ".join(forms[end : end + _CONTEXT_TOKENS]),
        overlapping=", ".join(overlapping),
        line=line,
    )
