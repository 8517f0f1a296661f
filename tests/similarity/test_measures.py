from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from sensetag.core.errors import SensetagError
from sensetag.similarity.measures import SETS, choose_measures, take_measures
from sensetag.similarity.measures.families import build_ancestry
from sensetag.similarity.measures.fragments import Fragments
from sensetag.similarity.measures.paper import (
    PAPER_MEASURES,
    common_substring,
    page_rank,
    reflect,
    synset_space,
)

# A path of four synsets, and one alone.
PATH = sparse.csr_array(np.diag([1.0, 1, 1, 0], 1) + np.diag([1.0, 1, 1, 0], -1))


def measure(resources, family, larger, smaller):
    values = take_measures([(larger, smaller)], [family], resources)[family]
    return {name: value[0] for name, value in values.items()}


def cosine(first, second):
    return np.dot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)


def synset(resources, name):
    return resources.wordnet.synset_of_sense[resources.wordnet.find_sense(name)]


@pytest.mark.parametrize(
    ("name", "larger", "smaller", "expected"),
    [
        # (0, 1, 0) + (0, 0, 1) against (0, 0.6, 0.8).
        ("DSM", "the river dog", "fish", 1.4 / 2**0.5),
        ("DSM", "dogs", "cat", 1),
        ("DSM", "money", "qwzx", 0),
        # A sense is its gloss: "bank, shore: the land beside the water of a river".
        ("DSM", "fish#n", "bank#n#2", 0.6),
        # Without context a sense scores half its prior. Only the shore is shared.
        ("WSD", "shore", "bank", 16 / (21**2 + 16**2) ** 0.5),
        ("WSD", "car", "automobile", 1),
        ("WSD", "car", "cheese", 0),
        ("EDIT", "Sitting", "kitten", 3),
        ("MCS", "sitting", "kitten", 3 / 6),
        # ba an na an na, against an na.
        ("2-gram", "banana", "ana", 4 / (3 * 2**0.5)),
        # ban ana nan ana, against ana.
        ("3-gram", "banana", "ana", 2 / 6**0.5),
        ("BOW", "The cat, the dog.", "the dog", 3 / (6 * 2) ** 0.5),
        ("L1", "banana", "ana", 6),
        ("L2", "banana", "nana", 4),
        ("DIFF", "banana", "nana", 2),
    ],
)
def test_worked_cases(tiny, name, larger, smaller, expected):
    assert measure(tiny, name, larger, smaller)[name] == pytest.approx(expected, abs=1e-6)


@given(st.text("ab", min_size=1), st.text("ab", min_size=1))
def test_the_longest_common_substring_is_difflibs(first, second):
    longest = SequenceMatcher(None, first, second, autojunk=False).find_longest_match().size
    assert common_substring(first, second) == longest / min(len(first), len(second))


def test_page_rank_stays_within_one_step_of_its_seeds():
    seeds = sparse.csr_array(np.array([[2.0, 0, 0, 0, 0], [0, 0, 0, 0, 1], [0, 0, 0, 0, 0]]))
    ranks = page_rank(seeds, PATH).toarray()
    # a = 0.15 + 0.85 b and b = 0.85 a.
    assert ranks[0] == pytest.approx([1 / 1.85, 0.85 / 1.85, 0, 0, 0], abs=1e-3)
    assert ranks[1:].tolist() == [pytest.approx([0, 0, 0, 0, 1]), [0] * 5]


def test_page_rank_solves_its_equation():
    priors = np.array([0.75, 0, 0.25, 0, 0])
    steps = PATH.toarray()[:4, :4] / [1, 2, 2, 1]
    exact = np.linalg.solve(np.eye(4) - 0.85 * steps, 0.15 * priors[:4])
    ranks = page_rank(sparse.csr_array(priors[None]), PATH).toarray()[0]
    assert ranks[:4] == pytest.approx(exact, abs=1e-3)


def test_ppr_finds_a_shared_neighbour(tiny):
    # Each is a seed with one neighbour, `person`: ranks of 1 and 0.85, over 1.85.
    found = measure(tiny, "PPR", "physicist", "mayor")["PPR"]
    assert found == pytest.approx(0.85**2 / (1 + 0.85**2), abs=1e-3)


def test_reflection_adds_up_neighbours():
    once, twice = (reflect(PATH, np.eye(5), cycles) for cycles in (1, 2))
    half = 0.5**0.5
    assert once[1] == pytest.approx([half, 0, half, 0, 0])
    assert twice[0] == pytest.approx(once[1])
    assert cosine(twice[1], [0, 1 + half, 0, half, 0]) == pytest.approx(1)


def test_the_synset_space_measures_add_up_their_bags(tiny):
    def vector(name):
        return synset_space(tiny.wordnet)[synset(tiny, name)].astype(float)

    assert synset_space(tiny.wordnet).shape == (len(tiny.wordnet), 400)
    by_wsd = cosine(21 * vector("bank#n#1") + 16 * vector("bank#n#2"), vector("jury#n#1"))
    assert measure(tiny, "WSD-SDS", "bank", "jury")["WSD-SDS"] == pytest.approx(by_wsd, abs=1e-5)
    mayor = vector("mayor#n#1") + 0.85 * vector("person#n#1")
    by_ppr = cosine(mayor, vector("jury#n#1") + 0.85 * vector("group#n#1"))
    assert measure(tiny, "PPR-SDS", "mayor", "jury")["PPR-SDS"] == pytest.approx(by_ppr, abs=1e-3)


def test_ancestry_gives_the_information_that_two_synsets_share():
    # 1 and 2 are kinds of 0, and 3 of 1. Of the five, 0 covers four, 1 two, and the others one.
    hypernyms = sparse.csr_array((np.ones(3), ([1, 2, 3], [0, 0, 1])), (5, 5))
    ancestry = build_ancestry(hypernyms)
    shared = (ancestry @ ancestry.T).toarray()
    assert shared[3] == pytest.approx([*np.log([5 / 4, 5 / 2, 5 / 4, 5]), 0])


def test_taxonomy_tells_which_is_a_kind_of_which(tiny):
    found = measure(tiny, "taxonomy", "puppy", "dog#n#1")
    dog, puppy = np.log(len(tiny.wordnet) / np.array([2, 1]))
    assert list(found.values()) == pytest.approx([2 * dog / (dog + puppy), 1, (dog / puppy) ** 2])


def test_alignment_matches_lemmas_and_counts_names(tiny):
    found = measure(tiny, "alignment", "mice fled from Qwzx and Zzyq", "the mouse and Zzyq")
    assert found["alignment cover"] == found["alignment worst"] == pytest.approx(1)
    assert found["names unmatched in larger"] == found["names matched in larger"] == np.log(2)
    assert found["names unmatched in smaller"] == 0


def test_matching_counts_synonyms_and_hypernyms_but_no_siblings(tiny):
    def cover(word):
        return measure(tiny, "matching", "dog", word)["lower cover in WordNet"]

    assert list(map(cover, ["hound", "puppy", "cat"])) == pytest.approx([1, 0.85, 0])
    found = measure(tiny, "matching", "dogs and cheese", "a dog")
    assert 0 < found["lower cover by lemma"] < found["higher cover by lemma"] == pytest.approx(1)


def test_paths_and_mentions_follow_wordnet(tiny):
    def values(family, name):
        return [measure(tiny, family, "puppy", word)[name] for word in ("dog#n#1", "cat", "eat")]

    near, far, apart = values("paths", "paths")
    assert 1 > near > far > apart == 0
    # The dog's extended gloss has its hyponym's.
    near, *others = values("mentions", "mentions of larger")
    assert near > max(others) == 0


def test_super_senses_overlap(tiny):
    assert measure(tiny, "supersenses", "puppy", "cat")["super-senses"] == pytest.approx(1)
    assert measure(tiny, "supersenses", "puppy", "cheese")["super-senses"] == 0


def test_short_fragments_ignore_parts_of_speech(tiny):
    def keys(text):
        (contexts,) = Fragments([text], tiny).contexts
        return {tiny.wordnet.key(sense) for sense in contexts[0].instances[-1].senses}

    assert keys("dogs bark") == {"bark%1:20:00::", "bark%2:32:00::"}
    assert keys("the dogs bark") == keys("bark#v") == {"bark%2:32:00::"}


def test_a_pair_is_measured_alike_in_any_batch(tiny):
    pairs = [("The cats sleep. Dogs bark.", "a river bank"), ("mouse", "cat#n#1"), ("of", "!")]
    names = SETS["classic"]
    together = take_measures(pairs, names, tiny)
    for row, pair in enumerate(pairs):
        for family, values in take_measures([pair], names, tiny).items():
            for name, value in values.items():
                assert value[0] == pytest.approx(together[family][name][row], abs=1e-4), name


def test_word_to_sense_has_the_first_five_measures():
    assert choose_measures("paper", "phrase2word") == list(PAPER_MEASURES)
    assert len(PAPER_MEASURES) == 13
    assert choose_measures("paper", "word2sense") == ["DSM", "WSD", "PPR", "WSD-SDS", "PPR-SDS"]
    assert choose_measures("dsm, bow", "phrase2word") == ["DSM", "BOW"]
    with pytest.raises(SensetagError, match="no measure 'DMS'"):
        choose_measures("DMS", "phrase2word")


def test_synonyms_match_by_kind_and_by_the_vectors_of_glosses(with_gloss_vectors):
    resources = with_gloss_vectors({"cat.n.01": (127, 0), "puppy.n.01": (76, 102)})
    found = measure(resources, "synonyms", "puppy", "cat")
    assert found["senses"] == pytest.approx(0.6, abs=0.01)
    assert found["worst match"] == pytest.approx(0.6, abs=0.01)
    assert found["higher cover by synonym"] == 0
    assert measure(resources, "synonyms", "puppy", "hound")["lower cover by synonym"] == 1
