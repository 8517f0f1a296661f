import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.tagger.lexicon.phrases import PhraseList, phrase_pieces, pieces_of, typed_words

WORDS = st.sampled_from(["a", "A", "ab", "b", "-", "a-b", "ab-a", "c"])
PHRASES = st.lists(st.sampled_from(["a", "ab", "b", "-", "a*", "ab*"]), min_size=1, max_size=3)


def is_match(phrase, words):
    pattern = " ".join(piece.replace("*", r"\w*") for piece in phrase)
    *head, last = map(pieces_of, words)
    head = [piece for pieces in head for piece in pieces]
    sizes = range(1, len(last) + 1) if phrase[-1].endswith("*") else [len(last)]
    return any(re.fullmatch(pattern, " ".join([*head, *last[:size]])) for size in sizes)


@given(
    st.lists(PHRASES.map(tuple), max_size=4, unique=True),
    st.lists(st.lists(WORDS, max_size=5), max_size=3),
)
def test_it_finds_what_brute_force_finds(phrases, sentences):
    expected = [
        (number, start, stop, phrase)
        for number, words in enumerate(sentences)
        for start in range(len(words))
        for stop in range(len(words), start, -1)
        for phrase, pieces in enumerate(phrases)
        if is_match(pieces, words[start:stop])
    ]
    assert pickle.loads(pickle.dumps(PhraseList(phrases))).find(sentences) == expected


def test_a_lemma_stands_for_its_word_but_not_for_a_wildcard():
    phrases = PhraseList([("go", "home"), ("go*",)])
    lemmas = {"went": "go"}
    found = phrases.find([["went", "home"]], lambda word: (word, lemmas.get(word, word)))
    assert found == [(0, 0, 2, 0)]


@pytest.mark.parametrize(
    ("typed", "pieces"),
    [
        ("Luxur* hotel", "luxur* hotel"),
        ("e-mail*", "e - mail*"),
        ("f*ck", "f * ck"),
        ("*sigh*", "* sigh *"),
        ("5 *", "5 *"),
    ],
)
def test_an_asterisk_is_a_wildcard_only_at_the_end_of_a_word(typed, pieces):
    assert phrase_pieces(typed_words(typed, Tokeniser("en"))) == tuple(pieces.split())
