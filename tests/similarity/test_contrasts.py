"""On the miniature WordNet, whose only antonyms are `big` and `small`."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.similarity.measures import STEPS, strip_punctuation, take_measures
from sensetag.similarity.measures.contrasts import join_numbers, lower
from sensetag.similarity.rules import RULES

STORY = "The jury met. The mayor saw the dog in the city. It ran."


def found(resources, first, second):
    values = take_measures([(first, second)], STEPS, resources)["contrasts"]
    return {kind: strength for kind, (strength,) in values.items() if strength}


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        ("negation", "The dog barked.", "The dog didn’t bark."),
        ("negation", "Cats eat cheese.", "No cats eat cheese."),
        ("negation", "He did it.", "He never did it."),
        ("negation", "The mayor failed to pay.", "The mayor did pay."),
        ("negation", "not big", "large"),
        ("negation", STORY, "The mayor did not see the dog."),
        ("negation", "The dog is big.", "The dog is far from big."),
        ("negation", "The dog is big.", "The dog is anything but huge."),
        ("negation", "The dog is big.", "The dog is by no means large."),
        ("negation", "The dog is big.", "The dog is hardly what I would call big."),
        ("negation", "The dog is big.", "The dog is not exactly big."),
        ("negation", "The dog is big.", "The dog is nowhere near big."),
        ("negation", "The mayor was helpful.", "The mayor was less than kind."),
        ("negation", "The city has a river.", "The city lacks a river."),
        ("negation", "The dog is barking.", "The dog has stopped barking."),
        ("negation", "The dog ran.", "The dog was too big to run."),
        ("negation", "The cheese has fat.", "The cheese is fat-free."),
        ("negation", "The mayor was helpful.", "The mayor was of little help."),
        ("negation", "We have cheese.", "We are all out of cheese."),
        ("negation", "The mayor has cash.", "The mayor has very little cash."),
        ("negation", "The dog is big.", "The dog is miles from big."),
        ("negation", "The dog is big.", "It would be wrong to say the dog is big."),
        ("negation", "The dog was big.", "I wish the dog had been big."),
        ("negation", "That is it.", "That isn't it."),
        ("negation", "The dog could bark.", "The dog couldnt bark."),
        ("negation", "The dog is big.", "They say the dog is big, but it isn't."),
        ("negation", "The dog is big.", "Is the dog big? Not really."),
        ("negation", "The dog is big.", "The dog used to be big."),
        ("negation", "The dog was big.", "The dog was supposed to be big."),
        ("negation", "The dog was big.", "The dog was less big than we thought."),
        ("negation", "The dog is big.", "That the dog is big is a myth."),
        ("negation", "The mayor paid.", "The mayor should have paid."),
        ("negation", "The mayor is kind.", "The mayor needs to be more kind."),
        ("negation", "The dog will bark.", "The mayor kept the dog from barking."),
        ("negation", "The bank will lend money.", "The bank has ruled out lending money."),
        ("negation", "The bank will lend money.", "The bank is reluctant to lend money."),
        ("negation", "The city has a river.", "A river is absent from the city."),
        ("negation", "Dogs barked.", "Few dogs barked."),
        ("negation", "We ate cheese.", "We ate mice instead of cheese."),
        ("negation", "The dog barked.", "The dog didn't bother to bark."),
        ("negation", "The dog ran without trouble.", "The dog did not run."),
        ("negation", "The mayor came.", "The mayor never came any more."),
        ("negation", "The city has dogs.", "The city has zero dogs."),
        ("negation", "I recommend the cheese.", "I would advise against the cheese."),
        ("negation", "The dog barked.", "The dog almost barked."),
        ("opposites", "The mayor is overpaid.", "The mayor is underpaid."),
        ("opposites", "The room was quiet.", "The room was loud."),
        ("opposites", "The car came on time.", "The car came late."),
        ("opposites", "The river has hope.", "The river is hopeless."),
        ("opposites", "The city is big.", "The city is small."),
        ("opposites", "a huge dog", "a little dog"),
        ("opposites", "big#a", "small#a#1"),
        ("opposites", "The river is safe.", "The river is unsafe."),
        ("opposites", "Loans went up today.", "Loans went down today."),
        ("opposites", "The food was excellent.", "The food was awful."),
        ("numbers", "The bank gave 50 loans.", "The bank gave five hundred loans."),
        ("numbers", "A dog barked.", "Two dogs barked."),
        ("numbers", "3 cats and 5 dogs", "5 cats and 3 dogs"),
        ("numbers", "It was -5 degrees.", "It was 5 degrees."),
        ("roles", "The dog chased the cat.", "The cat chased the dog."),
        ("roles", "The dog chased the cat.", "The dog was chased by the cat."),
        ("roles", "She saw him.", "He saw her."),
        ("roles", "We ran from the river to the city.", "We ran from the city to the river."),
        ("roles", "A dog is bigger than a cat.", "A cat is bigger than a dog."),
        ("roles", STORY, "The dog saw the mayor."),
    ],
)
def test_contrasts(tiny, kind, first, second):
    assert found(tiny, first, second) == {kind: 1}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The dog chased the cat.", "The cat was chased by the dog."),
        ("The city is not big.", "The city is small."),
        ("A dog is bigger than a cat.", "A cat is smaller than a dog."),
        ("No dogs barked.", "The dogs did not bark."),
        ("The mayor failed to come.", "The mayor did not come."),
        ("It not only barks but runs.", "It barks and runs."),
        ("The bank gave 2,000 loans.", "The bank gave two thousand loans."),
        ("The bank gave about 100 loans.", "The bank gave 98 loans."),
        ("Cats and dogs run.", "Dogs and cats run."),
        ("In May the dog saw a cat in the city.", "In the city the dog saw a cat in May."),
        ("The jury is not in court.", "Three mice eat cheese."),
        ("The city is far from big.", "The city is small."),
        ("The dog is far from big.", "The dog is not large."),
        ("The bank is not far from the river.", "The bank is by the river."),
        ("The dog never fails to bark.", "The dog barks."),
        ("The dog is nothing short of huge.", "The dog is huge."),
        ("The loan was less than the cash.", "The loan was smaller than the cash."),
        ("The loan is less than five coins.", "The loan is under five coins."),
        ("The dog ran out of the city.", "The dog ran from the city."),
        ("The dog came in no time.", "The dog came quickly."),
        ("The dog was big.", "The dog was big, wasn't it?"),
        ("You like cheese.", "You like cheese, don't you?"),
        ("I agree with the mayor.", "I couldn't agree with the mayor more."),
        ("I recommend the bank.", "I cannot recommend the bank enough."),
        ("The cheese was good.", "I have never had better cheese."),
        ("The mayor was kind to us.", "The mayor couldn't have been kinder to us."),
        ("Only the mayor came.", "Nobody but the mayor came."),
        ("The mayor has little dogs.", "The mayor has small dogs."),
        ("The bank is two miles from town.", "The bank is two miles outside town."),
        ("a group of little dogs", "a group of small dogs"),
        ("The dog came at noon.", "The dog did not come until noon."),
        ("The mayor was kind.", "You won't find a kinder mayor."),
        ("I like cheese.", "There is nothing I like more than cheese."),
        ("We had a good dog.", "We couldn't have had a better dog."),
        ("The dog is big.", "There is no denying that the dog is big."),
        ("Everyone liked the dog.", "There was nobody who didn't like the dog."),
        ("I would recommend the bank.", "I would not hesitate to recommend the bank."),
        ("We found the bank.", "We had no trouble finding the bank."),
        ("The bank will not lend money.", "The bank is reluctant to lend money."),
        ("The machine cuts cheese.", "The machine is used to cut cheese."),
        ("The dogs barked.", "A few dogs barked."),
        ("The mayor is in court.", "The mayor is in court, to miss lunch."),
        ("I like the dog.", "I like the dog. Why not?"),
        ("The jury said the mayor should have given loans to firms in the city.", "loans to firms"),
        ("big#a", "large#a#1"),
        ("a gang protest", "an anti protest"),
    ],
)
def test_no_contrast(tiny, first, second):
    assert found(tiny, first, second) == {}


def test_one_sentence_of_many_counts_for_less(tiny):
    filler = "Mice eat cheese. " * 19
    assert found(tiny, f"{filler}Dogs do not bark.", f"{filler}Dogs bark.") == {"negation": 0.25}


def test_a_summary_counts_for_less(tiny):
    sentence = "The jury said that the bank in the city gave no loans to the mayor."
    assert found(tiny, sentence, "loans to the mayor") == {"negation": 0.75}


def test_lowering_keeps_the_order_and_stays_under_related():
    scores = np.linspace(0.1, 4, 40)
    sure, half, none = (
        lower(scores, {"roles": np.full(40, x)}, RULES.ceilings) for x in (1, 0.5, 0)
    )
    assert (np.diff(sure) > 0).all()
    assert (sure < half).all()
    assert sure.max() < 2
    assert none.tolist() == scores.tolist()


WORDS = "not,no,dog,big,small,by,and,3,minus,hundred,up,went,.,far from,less than,fails to,really"
words = st.sampled_from(WORDS.split(","))
texts = st.lists(words, max_size=7).map(" ".join)


@given(texts, texts)
def test_any_words_give_strengths_and_a_text_agrees_with_itself(tiny, first, second):
    assert all(0 < strength <= 1 for strength in found(tiny, first, second).values())
    assert found(tiny, first, first) == {}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("twenty one", [21]),
        ("one two", [1, 2]),
        ("2.5 million", [2.5e6]),
        ("one million two hundred thousand", [1.2e6]),
        ("3rd and third", [3, 3]),
        ("minus dogs", []),
    ],
)
def test_numbers(text, values):
    assert list(join_numbers(text.split())[1].values()) == values


@pytest.mark.parametrize("text", ["C# costs $1,000.50 at 3:30", "a well-known R&B act", "?!"])
def test_marks_that_mean_something_stay(text):
    assert strip_punctuation(text, Tokeniser()) == text


def test_an_adjective_whose_gloss_is_like_praise_opposes_one_that_is_unlike(with_gloss_vectors):
    # Of these, only `good` is listed. As three examples against a penalty of 3, it gets 1 / 2.
    vectors = {"good.a.01": (127, 0), "huge.s.01": (127, 0), "civic.a.01": (-127, 0)}
    resources = with_gloss_vectors(vectors)
    resources.rules = replace(RULES, judgements=("good good good | bad",))
    relations = resources.relations
    assert [relations.valence(word) for word in ("huge", "small", "civic")] == [1, 0, -1]
    assert relations.are_loose_opposites("huge", "civic")
    assert not relations.are_loose_opposites("huge", "good")
    assert not relations.are_loose_opposites("small", "civic")


@pytest.mark.parametrize(
    ("civic", "expected"),
    [((-90, 90), {"opposites": 1}), ((0, -127), {}), ((90, 90), {})],
    ids=["the other pole", "neither pole", "the same pole"],
)
def test_words_that_lean_to_two_antonyms_are_opposites(with_gloss_vectors, civic, expected):
    poles = {"big.a.01": (127, 0), "small.a.01": (-127, 0)}
    resources = with_gloss_vectors({**poles, "good.a.01": (90, 90), "civic.a.01": civic})
    resources.rules = replace(RULES, scales=(), judgements=("qwzx | zxqw",))
    assert found(resources, "The mayor is good.", "The mayor is civic.") == expected


def test_a_denial_reaches_a_word_with_a_close_gloss(with_gloss_vectors):
    pair = ("The mayor is good.", "The mayor is not civic.")
    close = with_gloss_vectors({"good.a.01": (127, 0), "civic.a.01": (90, 90)})
    apart = with_gloss_vectors({"good.a.01": (127, 0), "civic.a.01": (0, 127)})
    assert found(close, *pair) == {"negation": 1}
    assert found(apart, *pair) == {}
