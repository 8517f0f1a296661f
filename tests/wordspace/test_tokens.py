import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.text.words import word_key
from sensetag.wordspace.tokens import split_words


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("it", "L’arte dell'Ottocento è un'idea d'ITALIA, c'è all'FBI. Perche\u0301 quest'anno?"),
        ("en", "John's dog didn't bark, we'll see; I can't, O'Neill won't at six o'clock."),
        ("en", "The U.S. paid 1,000.50 for a far-off café in the 1960s, they've said."),
        (None, "हिन्दी भाषा и русский язык"),
    ],
)
def test_the_index_and_the_tagger_agree_on_words(language, text):
    forms = [form for sentence in Tokeniser(language).sentences(text) for form in sentence.forms]
    assert split_words(text) == [word_key(form) for form in forms if any(map(str.isalnum, form))]


@given(st.text(st.sampled_from("aeloNnst'’.,1_- \n\u0301É")))
def test_words_are_keys_with_no_space(text):
    assert all(word.split() == [word] == [word_key(word)] for word in split_words(text))
