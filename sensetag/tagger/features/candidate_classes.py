"""The classes that an ambiguous noun or verb can have. The CNN learns a vector for each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sensetag.core.arrays import Floats, Integers, ranges
from sensetag.core.storage import Draft, Stored
from sensetag.tagger.lexicon import Lexicon, Lookup
from sensetag.tagger.lexicon.morphology import POS_LETTERS

if TYPE_CHECKING:
    from sensetag.tagger.lexicon.synsets import Glosses

# A word with more classes than this is common enough to be learnt without glosses.
MAX_CANDIDATES = 6


@dataclass(frozen=True)
class CandidateClasses:
    """A table with a row for each class of each lemma that has several. Row 0 is padding.

    Attributes:
        slots: The lemma and PoS, as the lexicon's 4 * lemma + PoS, sorted. Shape (rows,).
        classes: The index into the lexicon's classes, shape (rows,).
        ranks: The row's rank among those of its lemma, by falling weight. Shape (rows,).
    """

    slots: Integers
    classes: Integers
    ranks: Integers

    @classmethod
    def of(cls, lexicon: Lexicon, glosses: Glosses, width: int) -> tuple[CandidateClasses, Floats]:
        """Return the table, and the mean gloss vector of each row's senses, shape (rows, width)."""
        from scipy import sparse  # Only training needs it, and it is slow to import.

        assert lexicon.sense_synsets is not None
        sense_slots = np.repeat(np.arange(lexicon.sizes.size), lexicon.sizes.ravel())
        sense_lemmas, sense_pos = np.divmod(sense_slots, len(POS_LETTERS))
        is_single_word = np.array([" " not in lemma for lemma in lexicon.lemmas])
        is_noun_or_verb = sense_pos <= POS_LETTERS.index("v")
        senses = np.flatnonzero(is_single_word[sense_lemmas] & is_noun_or_verb)

        keys = sense_slots[senses] * len(lexicon.classes) + lexicon.sense_classes[senses]
        keys, row_of_sense = np.unique(keys, return_inverse=True)
        slots, classes = np.divmod(keys, len(lexicon.classes))
        weights = lexicon.sense_weights[senses]
        mixtures = sparse.csr_array((np.sqrt(weights), (row_of_sense, np.arange(len(senses)))))
        vectors = mixtures @ glosses.of(lexicon.sense_synsets[senses])[:, :width]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9

        lemmas = slots // len(POS_LETTERS)
        ranks = _ranks_in_groups(lemmas, -np.bincount(row_of_sense, weights))
        is_kept = (np.bincount(lemmas)[lemmas] > 1) & (ranks < MAX_CANDIDATES)
        table = cls(
            slots=np.insert(slots[is_kept], 0, 0).astype(np.int32),
            classes=np.insert(classes[is_kept], 0, 0).astype(np.uint16),
            ranks=np.insert(ranks[is_kept], 0, 0).astype(np.uint8),
        )
        return table, np.insert(vectors[is_kept], 0, 0, axis=0).astype(np.float32)

    def of_words(self, lookup: Lookup) -> Integers:
        """Return each word's rows, one a class and padded with 0, shape (words, MAX_CANDIDATES)."""
        reading_words, reading_slots = lookup.readings
        starts = self.slots[1:].searchsorted(reading_slots, "left")
        counts = self.slots[1:].searchsorted(reading_slots, "right") - starts
        rows = ranges(starts + 1, counts)
        words = reading_words.repeat(counts)

        # Two lemmas of a word may share a class. The row of better rank stays.
        by_rank = np.argsort(self.ranks[rows], kind="stable")
        word_and_class = (words[by_rank] << 16) + self.classes[rows[by_rank]]
        kept = by_rank[np.unique(word_and_class, return_index=True)[1]]
        rows = rows[kept]
        words = words[kept]

        # An extra column takes the rows past the limit.
        columns = np.minimum(_ranks_in_groups(words, self.ranks[rows]), MAX_CANDIDATES)
        table = np.zeros((len(lookup.lemmas), MAX_CANDIDATES + 1), np.int32)
        table[words, columns] = rows
        return table[:, :MAX_CANDIDATES]

    # In a stored model, candidate classes are called rivals.

    def write(self, draft: Draft) -> None:
        draft.settings["rivals"] = len(self.slots)
        draft.add_array("rival-slots", self.slots)
        draft.add_array("rival-classes", self.classes)
        draft.add_array("rival-ranks", self.ranks)

    @classmethod
    def read(cls, stored: Stored) -> CandidateClasses:
        return cls(
            slots=stored.array("rival-slots"),
            classes=stored.array("rival-classes"),
            ranks=stored.array("rival-ranks"),
        )


def _ranks_in_groups(groups: Integers, keys: Floats | Integers) -> Integers:
    """Return each item's rank in its group, by rising key. `groups` must be sorted."""
    ranks = np.empty(len(groups), np.int64)
    ranks[np.lexsort((keys, groups))] = np.arange(len(groups)) - groups.searchsorted(groups)
    return ranks
