"""Names the measures, and takes them of pairs of texts."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from sensetag.core.errors import SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.pair_columns import is_sense
from sensetag.similarity import contrasts, encoder_measures, word_measures
from sensetag.similarity.bags import Array, cosines, count_items
from sensetag.similarity.fragments import Fragments
from sensetag.similarity.levels import TextPair, larger_first, split_pos
from sensetag.similarity.matching import matching
from sensetag.similarity.paper_measures import PAPER_MEASURES, SENSE_MEASURES, character_ngrams
from sensetag.similarity.punctuation import strip_punctuation
from sensetag.similarity.regressors import MAX_SCORE, stack
from sensetag.similarity.resources import Resources
from sensetag.similarity.terms import Terms
from sensetag.similarity.word_measures import Values
from sensetag.similarity.word_vectors import content_words
from sensetag.wordspace.tokens import split_words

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
    "matching": matching,
    "encoded": encoder_measures.encoded,
    "encoded-glosses": encoder_measures.encoded_glosses,
}
ENCODER_FAMILIES = ("encoded", "encoded-glosses")
# These are named like measures, but no regressor reads them. One comes before it, and one after.
NO_PUNCTUATION, CONTRASTS = RULES = "no-punctuation", "contrasts"
_CLASSIC = (*PAPER_MEASURES, *(name for name in FAMILIES if name not in ENCODER_FAMILIES), *RULES)
SETS = {"paper": tuple(PAPER_MEASURES), "classic": _CLASSIC, "encoder": _CLASSIC + ENCODER_FAMILIES}
# What `classic` and `encoder` leave out at each level, as it gains little in cross-validation.
_UNHELPFUL = {
    "paragraph2sentence": ("glosses", "paths", "taxonomy", "encoded-glosses"),
    "sentence2sentence": (
        *("WSD", "PPR", "WSD-SDS", "PPR-SDS", "glosses", "mentions", "paths", "taxonomy", "kinds"),
        *("EDIT", "L1", "L2", "DIFF", "alignment", "encoded-glosses"),
    ),
    "sentence2phrase": ("mentions", "paths", "kinds", "matching", "encoded-glosses"),
    "phrase2word": ("supersenses", "matching"),
    "word2sense": ("kinds", "matching"),
}
# The task's longest paragraphs are fables, rated as close to morals that share no word with them.
# A regressor that knows a paragraph's length learns to score any long text highly.
_MISLEADING = {"paragraph2sentence": ("L1", "EDIT", "DIFF")}

_GAP = re.compile(r"\s+|(?<=[^\W\d])-(?=\w)")
_BATCH_CHARACTERS = 200_000
# What a pair costs apart from its length: a lone word has many senses.
_PAIR_CHARACTERS = 200


def choose_measures(wanted: str, level: str) -> list[str]:
    """What a list such as `classic` or `DSM,WSD,paths` comes to at a level."""
    known = {name.lower(): [name] for name in SETS["encoder"]}
    left_out = _UNHELPFUL[level] + _MISLEADING.get(level, ())
    known |= {key: [name for name in SETS[key] if name not in left_out] for key in SETS}
    known["paper"] = list(PAPER_MEASURES)
    names: list[str] = []
    for name in wanted.replace(",", " ").split():
        if name.lower() not in known:
            choices = ", ".join([*SETS, *SETS["encoder"]])
            raise SensetagError(f"there is no measure '{name}': choose from {choices}")
        names += known[name.lower()]
    if level == "word2sense":
        names = [name for name in names if name in SENSE_MEASURES or name not in PAPER_MEASURES]
    if set(names) <= set(RULES):
        raise SensetagError(f"none of the measures '{wanted}' applies to {level}: choose others")
    return list(dict.fromkeys(names))


def uses_encoder(names: Iterable[str]) -> bool:
    return not set(names).isdisjoint(ENCODER_FAMILIES)


def fixed_scores(pairs: Sequence[TextPair], names: Sequence[str], resources: Resources) -> Array:
    """The scores that are a matter of definition, and NaN for the other pairs."""
    parts, has_encoder = resources.vectors.parts, uses_encoder(names)

    def is_unknown(text: str) -> bool:
        if is_sense(text) or resources.inventory.senses(words := split_pos(text)[0]):
            return False
        if has_encoder:
            return not any(parts(word) == [word] for word in split_words(words))
        return not any(map(parts, split_words(words)))

    def spelling(text: str) -> str:
        return _GAP.sub(" ", text.lower()) if NO_PUNCTUATION in names else text.lower()

    def score(larger: str, smaller: str) -> float:
        if not larger or not smaller:
            return 0
        if spelling(larger) == spelling(smaller):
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

    return np.array([score(*pair) for pair in _as_measured(pairs, names, resources)], float)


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
    return join_measures(parts)


def join_measures(parts: Sequence[dict[str, Values]]) -> dict[str, Values]:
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
    pairs = _as_measured(pairs, names, resources)
    sides = [Fragments(texts, resources) for texts in zip(*pairs, strict=True)]
    terms = [Terms(side) for side in sides] if set(names) & set(FAMILIES) else []

    def take(name: str) -> Values:
        if name in RULES:
            return contrasts.contrasts(*sides) if name == CONTRASTS else {}
        return FAMILIES[name](*terms) if name in FAMILIES else {name: PAPER_MEASURES[name](*sides)}

    return {name: take(name) for name in names}


def _as_measured(
    pairs: Sequence[TextPair], names: Sequence[str], resources: Resources
) -> Sequence[TextPair]:
    if NO_PUNCTUATION not in names:
        return pairs

    def strip(text: str) -> str:
        is_entry = is_sense(text) or split_pos(text)[1]
        return text if is_entry else strip_punctuation(text, resources.tagger.tokeniser)

    return [larger_first(strip(larger), strip(smaller)) for larger, smaller in pairs]


def regressor_inputs(families: dict[str, Values]) -> tuple[Array, list[Array]]:
    return stack({name: values for name, values in families.items() if name not in RULES})


def final_scores(predicted: Array, families: dict[str, Values], fixed: Array) -> Array:
    """A regressor's scores, or else the fixed ones, lowered by any contrasts."""
    scores = np.where(np.isnan(fixed), predicted, fixed)
    if CONTRASTS not in families:
        return scores
    ceiling = contrasts.ENCODER_CEILING if uses_encoder(families) else contrasts.CEILING
    return contrasts.lower(scores, families[CONTRASTS], ceiling)
