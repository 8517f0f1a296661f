"""Names the measures, and takes them of pairs of texts."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from sensetag.corpora.pairs import is_sense
from sensetag.errors import SensetagError
from sensetag.progress import Progress, silent
from sensetag.similarity import encoder_measures, word_measures
from sensetag.similarity.bags import Array, cosines, count_items
from sensetag.similarity.fragments import Fragments
from sensetag.similarity.levels import split_pos
from sensetag.similarity.paper_measures import PAPER_MEASURES, SENSE_MEASURES, character_ngrams
from sensetag.similarity.regressors import MAX_SCORE
from sensetag.similarity.resources import Resources
from sensetag.similarity.terms import Terms
from sensetag.similarity.word_measures import Values
from sensetag.similarity.word_vectors import content_words
from sensetag.wordspace.tokens import split_words

TextPair = tuple[str, str]

# Stored models name these, so what one computes must never change: add a new one instead.
FAMILIES: dict[str, Callable[[Terms, Terms], Values]] = {
    "alignment": word_measures.alignment,
    "glosses": word_measures.glosses,
    "mentions": word_measures.mentions,
    "paths": word_measures.paths,
    "taxonomy": word_measures.taxonomy,
    "supersenses": word_measures.supersenses,
    "focus": word_measures.focus,
    "topics": word_measures.topics,
    "kinds": word_measures.kinds,
    "encoded": encoder_measures.encoded,
    "encoded-glosses": encoder_measures.encoded_glosses,
}
ENCODER_FAMILIES = ("encoded", "encoded-glosses")
_CLASSIC = (*PAPER_MEASURES, *(name for name in FAMILIES if name not in ENCODER_FAMILIES))
SETS = {"paper": tuple(PAPER_MEASURES), "classic": _CLASSIC, "encoder": _CLASSIC + ENCODER_FAMILIES}
# What `classic` and `encoder` leave out at each level, as it gains little in cross-validation.
_IDLE = {
    "paragraph2sentence": ("glosses", "paths", "taxonomy", "encoded-glosses"),
    "sentence2phrase": ("mentions", "paths", "kinds", "encoded-glosses"),
    "phrase2word": ("supersenses",),
    "word2sense": ("kinds",),
}
# The task's longest paragraphs are fables, rated as close to morals that share no word with them.
# A regressor that knows a paragraph's length learns to score any long text highly.
_MISLEADING = {"paragraph2sentence": ("L1", "EDIT", "DIFF")}

_BATCH_CHARACTERS = 200_000
# What a pair costs apart from its length: a lone word has many senses.
_PAIR_CHARACTERS = 200


def choose_measures(wanted: str, level: str) -> list[str]:
    """What a list such as `classic` or `DSM,WSD,paths` comes to at a level."""
    known = {name.lower(): [name] for name in SETS["encoder"]}
    left_out = _IDLE[level] + _MISLEADING.get(level, ())
    known |= {key: [name for name in SETS[key] if name not in left_out] for key in SETS}
    known["paper"] = list(PAPER_MEASURES)
    names: list[str] = []
    for name in wanted.replace(",", " ").split():
        if name.lower() not in known:
            choices = ", ".join([*SETS, *SETS["encoder"]])
            raise SensetagError(f"there is no measure '{name}': choose from {choices}")
        names += known[name.lower()]
    if level == "word2sense":
        names = [name for name in names if name in SENSE_MEASURES or name in FAMILIES]
    if not names:
        raise SensetagError(f"none of the measures '{wanted}' applies to {level}: choose others")
    return list(dict.fromkeys(names))


def settle(pairs: Sequence[TextPair], names: Sequence[str], resources: Resources) -> Array:
    """The scores that are a matter of definition, and NaN for the other pairs."""
    parts, has_encoder = resources.vectors.parts, bool(set(names) & set(ENCODER_FAMILIES))

    def is_unknown(text: str) -> bool:
        if is_sense(text) or resources.inventory.senses(words := split_pos(text)[0]):
            return False
        if has_encoder:
            return not any(parts(word) == [word] for word in split_words(words))
        return not any(map(parts, split_words(words)))

    def score(larger: str, smaller: str) -> float:
        if not larger or not smaller:
            return 0
        if larger.lower() == smaller.lower():
            return MAX_SCORE
        if not (split_words(larger) and split_words(smaller)):
            return 0
        texts = larger, smaller
        # An encoder makes something of an unknown word, if it has a known one to compare it with.
        is_blind = all if has_encoder else any
        is_opaque = is_blind(map(is_unknown, texts)) or not any(map(content_words, texts))
        if is_opaque and set(names) & set(FAMILIES):
            trigrams = count_items(character_ngrams(3, text.lower()) for text in texts)
            return float(MAX_SCORE * cosines(trigrams[:1], trigrams[1:])[0])
        return np.nan

    return np.array([score(*pair) for pair in pairs], float)


def take_measures(
    pairs: Sequence[TextPair],
    names: Sequence[str],
    resources: Resources,
    progress: Progress = silent,
) -> dict[str, Values]:
    """The measures, by family, of pairs that have their larger text first."""
    parts, done = [], 0
    for batch in batches(pairs):
        parts.append(_measure(batch, names, resources))
        done += len(batch)
        progress("Measuring pairs", done, len(pairs))
    return {
        family: {name: np.concatenate([part[family][name] for part in parts]) for name in values}
        for family, values in parts[0].items()
    }


def batches(pairs: Sequence[TextPair]) -> Iterator[Sequence[TextPair]]:
    start = size = 0
    for stop, (larger, smaller) in enumerate(pairs, 1):
        size += len(larger) + len(smaller) + _PAIR_CHARACTERS
        if size >= _BATCH_CHARACTERS or stop == len(pairs):
            yield pairs[start:stop]
            start, size = stop, 0


def _measure(
    pairs: Sequence[TextPair], names: Sequence[str], resources: Resources
) -> dict[str, Values]:
    """Each of the paper's measures is a family of one."""
    sides = [Fragments(texts, resources) for texts in zip(*pairs, strict=True)]
    terms = [Terms(side) for side in sides] if set(names) & set(FAMILIES) else []
    return {
        name: FAMILIES[name](*terms) if name in FAMILIES else {name: PAPER_MEASURES[name](*sides)}
        for name in names
    }
