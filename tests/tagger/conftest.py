import random

import numpy as np
import pytest

from sensetag.corpora.sentence import Sentence
from sensetag.tagger.lexicon import Lexicon
from sensetag.wordspace.space import Space

# form/lemma/PoS/label
SUBJECTS = [
    "the/the/DT/O dog/dog/NN/B-noun.animal",
    "the/the/DT/O cats/cat/NNS/B-noun.animal",
    "a/a/DT/O jury/jury/NN/B-noun.group",
    "the/the/DT/O mayor/mayor/NN/B-noun.person",
    "a/a/DT/O postman/postman/NN/B-noun.person",
]
VERBS = [
    "saw/see/VBD/B-verb.perception",
    "praised/praise/VBD/B-verb.communication",
    "chased/chase/VBD/B-verb.motion",
    "gave/give/VBD/B-verb.social up/up/RP/I-verb.social",
]
OBJECTS = [
    *SUBJECTS,
    "New/New/NNP/B-noun.location York/York/NNP/I-noun.location",
    "the/the/DT/O cheese/cheese/NN/B-noun.food",
]


@pytest.fixture(scope="session")
def corpus():
    choose = random.Random(0).choice
    sentences = []
    for _ in range(60):
        words = f"{choose(SUBJECTS)} {choose(VERBS)} {choose(OBJECTS)} ./././O"
        forms, lemmas, pos, labels = map(
            list, zip(*(w.split("/") for w in words.split()), strict=True)
        )
        sentences.append(Sentence(forms, lemmas, pos, labels=labels))
    return sentences


@pytest.fixture(scope="session")
def corpus_file(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "train.tsv"
    rows = (zip(each.forms, each.lemmas, each.pos, each.labels, strict=True) for each in corpus)
    path.write_text("".join("\n".join(map("\t".join, each)) + "\n\n" for each in rows))
    return path


@pytest.fixture(scope="module")
def lexicon(mini_wordnet):
    return Lexicon.open("wordnet")


@pytest.fixture(scope="session")
def space():
    """It knows `wolf` and `sheriff`, which neither the corpus nor the lexicon has."""
    groups = ["dog cats wolf", "mayor postman sheriff", "jury", "cheese", "saw praised chased gave"]
    words = [(word, number) for number, group in enumerate(groups) for word in group.split()]
    vectors = np.eye(len(groups), dtype=np.float32)[[number for _, number in words]]
    return Space([word for word, _ in words], vectors)
