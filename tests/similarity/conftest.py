import numpy as np
import pytest

from sensetag.similarity.resources import Resources
from sensetag.wordspace.space import Space

# Three subjects, each on its own axis, so that cosines can be worked out by hand.
AXES = {
    (1, 0, 0): "money loans cash",
    (0, 1, 0): "river water",
    (0, 0, 1): "dog cat pet",
    (0, 3, 4): "fish",
}
RATED = """
a pet that barks | dog | 4
a young dog | puppy | 4
coins and notes | money | 3.5
a small pet that purrs | cat | 3.5
the dog barked at the postman | hound | 2.5
water flows in a stream | river | 3
the mayor of a large town | city | 2
the bank lends money | loan | 3
a mouse eats cheese | food | 2
the jury in court | cheese | 0
a machine with wheels | puppy | 0
a large city in America | cat | 0
software on a screen | river | 0
the postman brings letters | physicist | 0.5
"""


@pytest.fixture(scope="session")
def axes(tmp_path_factory):
    vectors = {word: axis for axis, words in AXES.items() for word in words.split()}
    folder = tmp_path_factory.mktemp("spaces") / "axes"
    Space(list(vectors), np.array(list(vectors.values()), np.float32)).save(folder)
    return folder


@pytest.fixture(scope="module")
def tiny(mini_wordnet, pet_model, axes):
    """The miniature WordNet with a tiny tagger and the three axes."""
    return Resources(pet_model, axes)


@pytest.fixture(scope="session")
def rated(tmp_path_factory):
    """A file of phrases with words, and the file of their scores."""
    folder = tmp_path_factory.mktemp("rated")
    rows = [line.split(" | ") for line in RATED.strip().splitlines()]
    (folder / "pairs.tsv").write_text("".join(f"{row[0]}\t{row[1]}\n" for row in rows))
    (folder / "gold.txt").write_text("".join(f"{row[2]}\n" for row in rows))
    return folder / "pairs.tsv", folder / "gold.txt"


@pytest.fixture
def with_gloss_vectors(mini_wordnet, pet_model, axes):
    """Makes resources in which the named synsets have these gloss vectors, and others none."""

    def make(vectors):
        resources = Resources(pet_model, axes)
        table = np.zeros((len(resources.wordnet), 2), np.int8)
        for name, vector in vectors.items():
            table[resources.wordnet.find_synset(name)] = vector
        resources.inventory.synset_vectors = table
        return resources

    return make
