"""Made-up pairs for the ends of the scale, which rated pairs seldom reach."""

from collections.abc import Sequence

import numpy as np

from sensetag.corpora.pair_columns import is_sense
from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.similarity.antonyms import neighbours
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.levels import TextPair, larger_first
from sensetag.similarity.regressors import MAX_SCORE

# For every 100 rated pairs: texts paired with a synonym or themselves, with their own rewording,
# and at random.
SAME, REWORDED, RANDOM = 15, 60, 30
REWORDED_SCORE = 3.5
# Past this many rated pairs, more anchors only cost time.
_ENOUGH_PAIRS = 1000


def make_anchors(
    pairs: Sequence[TextPair], inventory: Inventory, seed: int, reword: bool = False
) -> dict[TextPair, float]:
    generator, size = np.random.default_rng(seed), min(len(pairs), _ENOUGH_PAIRS)

    def draw(count: int) -> list[str]:
        rows = generator.choice(len(pairs), count, replace=False)
        return [pairs[row][generator.integers(2)] for row in rows]

    random = [draw(2) for _ in range(RANDOM * size // 100)]
    same = [(text, _synonym(text, inventory)) for text in draw(SAME * size // 100)]
    anchors = {larger_first(*pair): 0.0 for pair in random if pair[0] != pair[1]}
    for text in draw(REWORDED * size // 100) if reword else ():
        anchors[larger_first(text, _reworded(text, inventory, generator))] = REWORDED_SCORE
    return anchors | {larger_first(*pair): MAX_SCORE for pair in same}


def _reworded(text: str, inventory: Inventory, generator: np.random.Generator) -> str:
    """Other words in another order. Rated pairs that mean the same mostly share their words too."""
    words = []
    for word in text.rstrip(".").split():
        if word.lower() in STOP_WORDS:
            words += [word] if generator.random() < 0.5 else []
        else:
            words.append(str(generator.choice(_substitutes(word, inventory))))
    turn = generator.integers(len(words) + 1)
    return " ".join(words[turn:] + words[:turn]) or text


def _substitutes(word: str, inventory: Inventory) -> list[str]:
    """The other words of its commonest sense, and the first of that sense's hypernym."""
    wordnet = inventory.wordnet
    if (synset := _commonest(word, inventory)) is None or not word.isalpha():
        return [word]
    parents = neighbours(wordnet.hypernyms, synset)
    found = wordnet.synonyms(synset)[:3] + [wordnet.synonyms(each)[0] for each in parents]
    return [x for x in found if x.lower() not in inventory.forms(word.lower())] or [word]


def _synonym(text: str, inventory: Inventory) -> str:
    """A sense's word, or a word whose commonest meaning is that of the text, or else the text."""
    wordnet = inventory.wordnet
    if is_sense(text):
        return inventory.word(wordnet.find_sense(text))
    if (synset := _commonest(text, inventory)) is None:
        return text
    others = (word for word in wordnet.synonyms(synset) if word.lower() != text.lower())
    return next((word for word in others if _commonest(word, inventory) == synset), text)


def _commonest(text: str, inventory: Inventory) -> int | None:
    senses, wordnet = list(inventory.senses(text)), inventory.wordnet
    synsets = wordnet.synset_of_sense[senses]
    return int(synsets[wordnet.tag_counts[senses].argmax()]) if senses else None
