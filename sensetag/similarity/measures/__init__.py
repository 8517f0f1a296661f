"""Names the measures, and takes them of pairs of texts. Each pair has its larger text first."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from sensetag.core.errors import SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.pairs import is_sense
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.text.words import spelling
from sensetag.similarity.levels import TextPair, larger_first, split_pos
from sensetag.similarity.measures import contrasts
from sensetag.similarity.measures.families import ENCODER_FAMILIES, FAMILIES
from sensetag.similarity.measures.fragments import Family, Fragments, Terms
from sensetag.similarity.measures.paper import PAPER_MEASURES, SENSE_MEASURES, character_ngrams
from sensetag.similarity.regressors import MAX_SCORE, Inputs
from sensetag.similarity.resources import Resources
from sensetag.similarity.rules import Rules
from sensetag.similarity.vectors import Array, content_words, cosines, count_items
from sensetag.wordspace.space import split_words

# The measures of some pairs, by family. Each of the paper's measures is a family of one.
Measured = dict[str, Family]

# Steps that are chosen by name as measures are, but that no regressor reads. Punctuation is removed
# before texts are measured, and contrasts lower the regressor's score.
NO_PUNCTUATION = "no-punctuation"
CONTRASTS = "contrasts"
STEPS = (NO_PUNCTUATION, CONTRASTS)

_CLASSIC = (*PAPER_MEASURES, *(name for name in FAMILIES if name not in ENCODER_FAMILIES), *STEPS)
SETS = {"paper": tuple(PAPER_MEASURES), "classic": _CLASSIC, "encoder": _CLASSIC + ENCODER_FAMILIES}
ALL_NAMES = SETS["encoder"]
# What `classic` and `encoder` leave out at each level. docs/results/similarity.md has the gains.
_LEFT_OUT = {
    # The task's longest paragraphs are fables, rated as close to morals that share no word with
    # them. From L1, EDIT and DIFF, a regressor would learn to score any long text highly.
    "paragraph2sentence": "glosses paths taxonomy synonyms encoded-glosses L1 EDIT DIFF",
    "sentence2sentence": "WSD PPR WSD-SDS PPR-SDS EDIT L1 L2 DIFF alignment glosses mentions paths "
    "taxonomy kinds encoded-glosses",
    "sentence2phrase": "mentions paths kinds matching encoded-glosses",
    "phrase2word": "supersenses matching synonyms",
    "word2sense": "kinds matching synonyms",
}

# An encoder gives paraphrases more, so its contrasts may score this much higher.
_ENCODER_HEADROOM = 0.2
_BATCH_CHARACTERS = 200_000
# What a pair costs apart from its length: a lone word has many senses.
_PAIR_CHARACTERS = 200
_SPACE_OR_HYPHEN = re.compile(r"\s+|(?<=[^\W\d])-(?=\w)")
# The marks that stand for a word, or are part of a word or a number, and then any other.
_MARK = re.compile(
    r"""(?P<kept> [%‰\#&@] | (?<=[^\W_])[-'./_](?=[^\W_]) | (?<=\d)[,:](?=\d)
                | (?<![\w.-])[-.](?=\d) | (?<=\.[^\W\d])\. )
    | [^\w\s] | _""",
    re.VERBOSE,
)


def choose_measures(wanted: str, level: str) -> list[str]:
    """Return the names that a list such as `classic` or `DSM,WSD,paths` comes to at a level."""
    known = {name.lower(): [name] for name in ALL_NAMES}
    known["paper"] = list(PAPER_MEASURES)
    for model in ("classic", "encoder"):
        known[model] = [name for name in SETS[model] if name not in _LEFT_OUT[level].split()]
    names: list[str] = []
    for name in wanted.replace(",", " ").split():
        if name.lower() not in known:
            choices = ", ".join([*SETS, *ALL_NAMES])
            raise SensetagError(f"there is no measure '{name}': choose from {choices}")
        names += known[name.lower()]
    if level == "word2sense":
        names = [name for name in names if name in SENSE_MEASURES or name not in PAPER_MEASURES]
    if set(names) <= set(STEPS):
        raise SensetagError(f"none of the measures '{wanted}' applies to {level}: choose others")
    return list(dict.fromkeys(names))


def uses_encoder(names: Iterable[str]) -> bool:
    return not set(names).isdisjoint(ENCODER_FAMILIES)


def take_measures(
    pairs: Sequence[TextPair],
    names: Sequence[str],
    resources: Resources,
    progress: Progress = silent,
) -> Measured:
    """Return the measures of `pairs` that `names` lists."""
    parts = []
    done = 0
    for batch in batches(pairs):
        parts.append(_measure_batch(batch, names, resources))
        done += len(batch)
        progress("Measuring pairs", done, len(pairs))
    return join_measures(parts)


def batches(pairs: Sequence[TextPair]) -> Iterator[Sequence[TextPair]]:
    """Yield runs of `pairs` that are small enough to measure at once."""
    start = 0
    size = 0
    for stop, (larger, smaller) in enumerate(pairs, 1):
        size += len(larger) + len(smaller) + _PAIR_CHARACTERS
        if size >= _BATCH_CHARACTERS or stop == len(pairs):
            yield pairs[start:stop]
            start = stop
            size = 0


def join_measures(parts: Sequence[Measured]) -> Measured:
    """Return the measures of several batches, end to end."""
    return {
        family: {name: np.concatenate([part[family][name] for part in parts]) for name in values}
        for family, values in parts[0].items()
    }


def _measure_batch(
    pairs: Sequence[TextPair], names: Sequence[str], resources: Resources
) -> Measured:
    pairs = _as_measured(pairs, names, resources)
    larger = Fragments([text for text, _ in pairs], resources)
    smaller = Fragments([text for _, text in pairs], resources)
    measured: Measured = {name: {} for name in names}
    for name in PAPER_MEASURES.keys() & names:
        measured[name] = {name: PAPER_MEASURES[name](larger, smaller)}
    if _uses_families(names):
        larger_terms = Terms(larger)
        smaller_terms = Terms(smaller)
        for name in FAMILIES.keys() & names:
            measured[name] = FAMILIES[name](larger_terms, smaller_terms)
    if CONTRASTS in names:
        measured[CONTRASTS] = contrasts.contrasts(larger, smaller)
    return measured


def _uses_families(names: Iterable[str]) -> bool:
    return not FAMILIES.keys().isdisjoint(names)


def _as_measured(
    pairs: Sequence[TextPair], names: Sequence[str], resources: Resources
) -> Sequence[TextPair]:
    """Return the pairs without their punctuation, if `names` asks for that."""
    if NO_PUNCTUATION not in names:
        return pairs

    def strip(text: str) -> str:
        _, pos = split_pos(text)
        if pos or is_sense(text):
            return text
        return strip_punctuation(text, resources.tagger.tokeniser)

    return [larger_first(strip(larger), strip(smaller)) for larger, smaller in pairs]


def strip_punctuation(text: str, tokeniser: Tokeniser) -> str:
    r"""Return the words of each sentence, between blank lines. Punctuation alone stays as it is.

    >>> strip_punctuation('“Well, it’s -3.5%!” (In the U.S., too...)', Tokeniser())
    "Well it's -3.5%\n\nIn the U.S. too"
    """

    def replacement(mark: re.Match[str]) -> str:
        is_punctuation = unicodedata.category(mark[0][0]).startswith("P")
        return " " if is_punctuation and not mark["kept"] else mark[0]

    sentences = (spelling(sentence.text or "") for sentence in tokeniser.sentences(text))
    bare = (" ".join(_MARK.sub(replacement, sentence).split()) for sentence in sentences)
    return "\n\n".join(filter(None, bare)) or text


def fixed_scores(pairs: Sequence[TextPair], names: Sequence[str], resources: Resources) -> Array:
    """Return the scores that are a matter of definition, and NaN for the other pairs."""
    pairs = _as_measured(pairs, names, resources)
    return np.array([_fixed_score(pair, names, resources) for pair in pairs], float)


def _fixed_score(pair: TextPair, names: Sequence[str], resources: Resources) -> float:
    if not all(pair):
        return 0
    spellings = {text.lower() for text in pair}
    if NO_PUNCTUATION in names:
        spellings = {_SPACE_OR_HYPHEN.sub(" ", text) for text in spellings}
    if len(spellings) == 1:
        return MAX_SCORE
    if not all(map(split_words, pair)):
        return 0
    if _uses_families(names) and _is_opaque(pair, uses_encoder(names), resources):
        trigrams = count_items(character_ngrams(3, text.lower()) for text in pair)
        return float(MAX_SCORE * cosines(trigrams[:1], trigrams[1:])[0])
    return np.nan


def _is_opaque(pair: TextPair, has_encoder: bool, resources: Resources) -> bool:
    """Return whether the measures can make nothing of a pair, so that only its spelling counts."""
    known_parts = resources.vectors.known_parts

    def is_known(text: str) -> bool:
        text_alone, _ = split_pos(text)
        if is_sense(text) or resources.inventory.senses(text_alone):
            return True
        if has_encoder:
            return any(known_parts(word) == [word] for word in split_words(text_alone))
        return any(known_parts(word) for word in split_words(text_alone))

    # An encoder makes something of an unknown word, if it has a known one to compare it with.
    is_readable = any(map(is_known, pair)) if has_encoder else all(map(is_known, pair))
    return not is_readable or not any(map(content_words, pair))


def regressor_inputs(measured: Measured) -> Inputs:
    """Return the measures as a regressor reads them."""
    families = [family for name, family in measured.items() if name not in STEPS]
    measures = [measure for family in families for measure in family.values()]
    no_columns = np.zeros((len(measures[0]), 0))
    scalars = np.column_stack([no_columns, *(each for each in measures if each.ndim == 1)])
    return Inputs(scalars, [each for each in measures if each.ndim == 2])


def final_scores(predicted: Array, measured: Measured, fixed: Array, rules: Rules) -> Array:
    """Return the `fixed` scores, or else the `predicted` ones, lowered by any contrasts."""
    scores = np.where(np.isnan(fixed), predicted, fixed)
    if CONTRASTS not in measured:
        return scores
    ceilings = rules.ceilings
    if uses_encoder(measured):
        ceilings = {kind: ceiling + _ENCODER_HEADROOM for kind, ceiling in ceilings.items()}
    return contrasts.lower(scores, measured[CONTRASTS], ceilings)
