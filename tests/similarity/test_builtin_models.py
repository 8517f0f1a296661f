"""The shipped models, here on the miniature WordNet."""

import pickle

import pytest

from sensetag import SensetagError
from sensetag.core import storage
from sensetag.corpora.pairs import TASK_LEVELS
from sensetag.similarity import load
from sensetag.similarity.levels import LEVELS

SENTENCE = "The jury praised the mayor of New York for the loans that he gave to small firms."
PARAGRAPH = f"{SENTENCE} " + "The city had lent money to shops, and they had paid it back. " * 4
OTHER = "A hungry cat chased several mice along the muddy river until the sun went down."


@pytest.fixture(scope="module")
def classic(mini_wordnet):
    return load()


@pytest.mark.parametrize("name", ["classic", "encoder"])
def test_they_were_built_on_the_shipped_tagger_and_space(name):
    """If this fails, run recipes/similarity.py."""
    settings = storage.open_stored(storage.locate(name)).settings
    assert tuple(settings["levels"]) == LEVELS
    for part in (settings["tagger"], settings["space"]):
        assert part["hash"] == storage.open_stored(storage.locate(part["builtin"])).hash


def test_restricted_pairs_are_left_out_and_the_two_are_small():
    for name in ("classic", "encoder"):
        levels = storage.open_stored(storage.locate(name)).provenance["levels"]
        pairs = sum(levels[level]["pairs"] for level in TASK_LEVELS)
        # Those of Microsoft, Reuters-21578 and Yahoo! Answers.
        assert pairs == 534 + 536 + 538 + 548 - 94 - 126 - 193
        assert sum(file.stat().st_size for file in storage.locate(name).iterdir()) < 2e6


def test_the_space_is_compact():
    assert sum(file.stat().st_size for file in storage.locate("en-window").iterdir()) < 12e6


@pytest.mark.parametrize(
    ("first", "second", "level"),
    [
        (PARAGRAPH, SENTENCE, "paragraph2sentence"),
        (PARAGRAPH, PARAGRAPH[:-30], "paragraph2sentence"),
        (SENTENCE, OTHER, "sentence2sentence"),
        (PARAGRAPH, "loan", "sentence2phrase"),
        (SENTENCE, "praise for the mayor", "sentence2phrase"),
        ("a young pet dog", "a small black cat", "sentence2sentence"),
        ("a young dog", "puppy", "phrase2word"),
        ("dog", "cat", "phrase2word"),
        ("physicist#n", "mayor%1:18:00::", "word2sense"),
    ],
)
def test_the_level_follows_from_the_texts_in_either_order(classic, first, second, level):
    judgement = classic.compare(first, second)
    assert judgement.level == level
    assert classic.compare(second, first) == judgement
    assert classic.predict([("a", "b"), (first, second)])[1] == pytest.approx(
        judgement.score, abs=1e-3
    )


def test_the_ends_of_the_scale(classic):
    same = [
        (SENTENCE, SENTENCE),
        (SENTENCE, SENTENCE[:-1]),
        ("Dog", "dog."),
        ("café", "cafe\u0301"),
    ]
    assert min(classic.predict(same)) > 3.5
    apart = [(PARAGRAPH, OTHER), (PARAGRAPH * 30, OTHER), (SENTENCE, "cheese made from milk")]
    assert max(classic.predict([*apart, ("the", "of")])) < 0.8


@pytest.mark.parametrize(
    ("text", "paraphrase", "contraries"),
    [
        (
            "The big dog chased two cars.",
            "The large hound chased two automobiles.",
            [
                "The big dog never chased two cars.",
                "The small dog chased two cars.",
                "The big dog chased nine cars.",
                "Two cars chased the big dog.",
            ],
        ),
        (
            PARAGRAPH,
            "The jury said good things about the mayor of New York for lending to firms.",
            ["The jury did not praise the mayor of New York for the loans that he gave to firms."],
        ),
        (SENTENCE, "loans for little firms", ["loans for big firms", "no loans for small firms"]),
        (
            "The mayor was friendly.",
            "The mayor was welcoming.",
            ["The mayor was rude.", "The mayor was far from friendly."],
        ),
        ("big", "large", ["small", "not big"]),
        ("big#a", "huge#a#1", ["small#a#1"]),
    ],
    ids=range(6),
)
def test_a_contrary_stays_below_a_paraphrase_at_every_level(classic, text, paraphrase, contraries):
    same, *others = classic.predict((text, other) for other in [paraphrase, *contraries])
    assert max(others) < min(same, 2)


@pytest.mark.parametrize("other", [PARAGRAPH, OTHER, "praise for the mayor", "jury"])
def test_punctuation_costs_nothing(classic, other):
    marked = f"“{SENTENCE[:-1].replace(' for', ', for')} !”"
    assert classic.compare(marked, other) == classic.compare(SENTENCE, other)
    assert classic.compare(marked, SENTENCE).score == 4


def test_rank_finds_the_best_through_a_shortlist(classic):
    texts = [OTHER, "", "Mice eat cheese.", "A large hound barked.", SENTENCE, "The big dog ran."]
    scores = classic.predict(("The big dog barked.", text) for text in texts)
    ranked = classic.rank("The big dog barked.", texts, top=2, shortlist=3)
    assert ranked == [(at, pytest.approx(scores[at], abs=1e-3)) for at in (3, 5)]


def test_a_model_pickles_after_use(classic):
    pairs = [(SENTENCE, OTHER), ("money#n", "bank#n#1")]
    scores = classic.predict(pairs)
    assert pickle.loads(pickle.dumps(classic)).predict(pairs) == scores


def test_rank_names_a_text_over_the_limit(classic):
    with pytest.raises(SensetagError, match=r"texts\[1\] has over 100,000 characters"):
        classic.rank("dog", ["cat", "cat " * 30_000], top=1, shortlist=1)


def test_the_sense_matters(classic):
    firm, shore = classic.predict([("money#n", "bank#n#1"), ("money#n", "bank#n#2")])
    assert firm > shore + 0.5
    assert classic.compare("money#n", "bank%1:14:00::").score == pytest.approx(firm, abs=1e-3)


@pytest.mark.parametrize("text", ["", " \n", "?!", "qwzx", "犬", "\udcff"])
def test_a_text_with_no_known_word_scores_0(classic, text):
    assert classic.compare(text, "a young dog").score == 0
    assert classic.compare(text, "dog#n#1").score == 0


@pytest.mark.parametrize(
    ("second", "level", "message"),
    [
        ("cat", "word2sense", "needs a sense"),
        ("cat#n#1", "phrase2word", "is a sense"),
        ("cat", "word2word", "no level 'word2word'"),
        ("cat " * 30_000, None, "over 100,000 characters"),
    ],
    ids=range(4),
)
def test_refusals(classic, second, level, message):
    with pytest.raises(SensetagError, match=message):
        classic.compare("dog", second, level)
