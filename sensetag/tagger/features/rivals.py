"""The classes that compete for an ambiguous word, each with a row for a vector of its senses."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sensetag.core.arrays import Floats, Integers, ranges
from sensetag.core.storage import Draft, Stored
from sensetag.tagger.lexicon import Lexicon, Lookup
from sensetag.tagger.lexicon.glosses import Glosses
from sensetag.tagger.lexicon.morphology import POS_LETTERS

# A word with more classes than this is common enough to be learnt without glosses.
MOST_RIVALS = 6


@dataclass(frozen=True)
class Rivals:
    """A row for each class of each noun or verb that has several. Row 0 stands for none."""

    # The lexicon's slots (4 * lemma + PoS), in order.
    slots: Integers
    classes: Integers
    # The row's place among those of its lemma, by falling weight.
    ranks: Integers

    @classmethod
    def of(cls, lexicon: Lexicon, glosses: Glosses, width: int) -> tuple[Rivals, Floats]:
        """With each row's first vector: the mean of its senses' glosses."""
        from scipy import sparse

        assert lexicon.sense_synsets is not None
        count, per_lemma = len(lexicon.classes), len(POS_LETTERS)
        slots = np.repeat(np.arange(lexicon.sizes.size), lexicon.sizes.ravel())
        is_word = np.array([" " not in lemma for lemma in lexicon.lemmas])
        senses = np.flatnonzero(is_word[slots // per_lemma] & (slots % per_lemma < 2))
        pairs = slots[senses] * count + lexicon.sense_classes[senses]
        pairs, rows = np.unique(pairs, return_inverse=True)
        weights = lexicon.sense_weights[senses]
        mixtures = sparse.csr_array((np.sqrt(weights), (rows, np.arange(len(rows)))))
        vectors = mixtures @ glosses.of(lexicon.sense_synsets[senses])[:, :width]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9

        lemmas = pairs // count // per_lemma
        ranks = _places(lemmas, -np.bincount(rows, weights))
        kept = np.flatnonzero((np.bincount(lemmas)[lemmas] > 1) & (ranks < MOST_RIVALS))
        columns = pairs // count, pairs % count, ranks
        kinds = np.int32, np.uint16, np.uint8
        padded = (np.insert(a[kept], 0, 0).astype(t) for a, t in zip(columns, kinds, strict=True))
        return cls(*padded), np.insert(vectors[kept], 0, 0, axis=0).astype(np.float32)

    def of_words(self, lookup: Lookup) -> Integers:
        """For each word, the rows of its rivals, padded with 0. No class comes twice."""
        words, slots = lookup.readings
        starts, stops = (self.slots[1:].searchsorted(slots, side) for side in ("left", "right"))
        rows, words = ranges(starts + 1, stops - starts), words.repeat(stops - starts)
        order = np.argsort(self.ranks[rows], kind="stable")
        rows, words = rows[order], words[order]
        distinct = np.unique((words << 16) + self.classes[rows], return_index=True)[1]
        rows, words = rows[distinct], words[distinct]
        places = _places(words, self.ranks[rows])
        table = np.zeros((len(lookup.lemmas), MOST_RIVALS + 1), np.int32)
        table[words, np.minimum(places, MOST_RIVALS)] = rows
        return table[:, :MOST_RIVALS]

    def write(self, draft: Draft) -> None:
        draft.settings["rivals"] = len(self.slots)
        for name, array in vars(self).items():
            draft.add_array(f"rival-{name}", array)

    @classmethod
    def read(cls, stored: Stored) -> Rivals:
        return cls(*(stored.array(f"rival-{name}") for name in ("slots", "classes", "ranks")))


def _places(groups: Integers, keys: Floats | Integers) -> Integers:
    """Each item's place in its group, by rising key. `groups` are in order."""
    places = np.empty(len(groups), np.int64)
    places[np.lexsort((keys, groups))] = np.arange(len(groups)) - groups.searchsorted(groups)
    return places
