import numpy as np
import pytest
from scipy import sparse

from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.sentence import Sentence
from sensetag.similarity.wsd.instances import Context, Instance
from sensetag.similarity.wsd.lesk import (
    CandidateSenses,
    extended_glosses,
    weigh_by_inverse_gloss_frequency,
)


def bank(resources, context, evidence=None):
    """The two senses of `bank`, the firm and the shore, before some words."""
    instance = Instance("bank", range(1), resources.inventory.senses("bank"), evidence)
    context = Context(Sentence(["bank", *context.split()]), [instance])
    return CandidateSenses([[context]], resources.wordnet, resources.vectors)


def test_the_prior_is_smoothed(tiny):
    # Counts of 20 and 15: (20 + 1) / (35 + 2) and (15 + 1) / (35 + 2).
    assert bank(tiny, "").prior == pytest.approx([21 / 37, 16 / 37])


def test_a_related_gloss_counts_half(tiny):
    wordnet = tiny.wordnet
    puppy = wordnet.synset_of_sense[wordnet.senses("puppy")]
    (row,) = extended_glosses(wordnet, puppy).toarray()
    weights = {wordnet.gloss_words[column]: row[column] for column in np.flatnonzero(row)}
    # "puppy: a young dog", and its hypernym's gloss at distance 1, which says `dog` twice.
    halves = dict.fromkeys(["hound", "pet", "animal", "barks", "barked"], 0.5)
    assert weights == {"puppy": 1, "young": 1, "dog": 1 + 2 / 2, **halves}


def test_inverse_gloss_frequency():
    glosses = sparse.csr_array(np.array([[2, 1, 1], [0, 1, 1], [0, 0, 1], [0, 0, 1], [5, 0, 0.0]]))
    weighted = weigh_by_inverse_gloss_frequency(glosses, [4, 1]).toarray()
    # In 1, 2 and 4 of four glosses: 1 + log2(4), 1 + log2(2), 1 + log2(1). The last row is alone.
    assert weighted.tolist() == [[6, 2, 1], [0, 2, 1], [0, 0, 1], [0, 0, 1], [5, 0, 0]]


def test_the_score_is_half_the_cosine_and_half_the_prior(tiny):
    # The glosses lie on the axes of money and of water, and `fish` is (0, 0.6, 0.8).
    found = bank(tiny, "fish")
    assert found.lesk == pytest.approx([0.5 * 0 + 0.5 * 21 / 37, 0.5 * 0.6 + 0.5 * 16 / 37])
    assert found.best(found.lesk) == [1]


def test_without_context_the_commonest_sense_wins(tiny):
    found = bank(tiny, "")
    assert found.best(found.lesk) == found.best(found.probabilities) == [0]
    assert found.best(np.ones(2)) == [0]


def test_the_tagger_is_evidence(tiny):
    found = bank(tiny, "", (np.array(SUPERSENSES) == "noun.object").astype(float))
    assert found.best(found.probabilities) == [1]
    assert found.probabilities.sum() == pytest.approx(1)
    assert found.best(found.lesk) == [0]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Mice", ["mouse%1:05:00::", "mouse%1:06:00::"]),
        ("gave up", ["give_up%2:41:00::"]),
        ("hot-dogs", ["hot_dog%1:13:00::"]),
        ("Míce", ["mouse%1:05:00::", "mouse%1:06:00::"]),
        ("qwzx", []),
    ],
)
def test_inflected_forms_find_their_senses(tiny, text, keys):
    assert list(map(tiny.wordnet.key, tiny.inventory.senses(text))) == keys
