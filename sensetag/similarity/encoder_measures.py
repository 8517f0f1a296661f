"""The measures that `encoder` adds, from a sentence encoder over texts and glosses."""

from typing import NamedTuple

import numpy as np

from sensetag.similarity.bags import Array, cosines, normalise
from sensetag.similarity.terms import Terms


class _Encoded(NamedTuple):
    """One text. Unless it is a single WordNet entry, it stands in for its own glosses."""

    text: Array
    glosses: Array
    probabilities: Array

    @property
    def mean_gloss(self) -> Array:
        return _unit(np.sqrt(self.probabilities) @ self.glosses)

    @property
    def blend(self) -> Array:
        return _unit(self.text + self.mean_gloss)


def _unit(vector: Array) -> Array:
    return np.asarray(vector / np.linalg.norm(vector))


def encoded(larger: Terms, smaller: Terms) -> dict[str, Array]:
    """Cosines between the encoded texts, and those vectors themselves."""
    texts = _encode_texts(larger), _encode_texts(smaller)
    return {"encoder": cosines(*texts), "encoder topics": np.hstack(texts)}


def _encode_texts(side: Terms) -> Array:
    """An encoder heeds the start of a text most, so it reads the sentences in both orders."""
    texts = [[sentence.text or "" for sentence in each] for each in side.fragments.sentences]
    encode = side.resources.encoder.texts
    forwards = encode([" ".join(text) for text in texts])
    return normalise(forwards + encode([" ".join(reversed(text)) for text in texts]))


def encoded_glosses(larger: Terms, smaller: Terms) -> dict[str, Array]:
    """The same between the glosses of a lone word's senses and the other text, or its glosses."""
    rows = [_compare(*pair) for pair in zip(_encode(larger), _encode(smaller), strict=True)]
    return {f"encoder {name}": np.array([row[name] for row in rows]) for name in rows[0]}


def _encode(side: Terms) -> list[_Encoded]:
    synsets, probabilities = zip(*side.readings, strict=True)
    vectors = side.resources.encoder.synsets(np.concatenate(synsets))
    by_text = np.split(vectors, np.cumsum([len(each) for each in synsets])[:-1])
    return [
        _Encoded(text, glosses, chances / chances.sum())
        if len(glosses)
        else _Encoded(text, text[None], np.ones(1))
        for text, glosses, chances in zip(_encode_texts(side), by_text, probabilities, strict=True)
    ]


def _compare(larger: _Encoded, smaller: _Encoded) -> dict[str, Array]:
    between = larger.glosses @ smaller.glosses.T
    chances = np.outer(larger.probabilities, smaller.probabilities)
    values = {
        "best glosses": between.max(),
        "best likely glosses": (between + 0.03 * np.log(chances)).max(),
        "expected glosses": (between * chances).sum(),
        "mean glosses": larger.mean_gloss @ smaller.mean_gloss,
        "glosses and texts": larger.blend @ smaller.blend,
    }
    for name, side, other in (("larger", larger, smaller), ("smaller", smaller, larger)):
        values[f"best gloss of {name}"] = (side.glosses @ other.text).max()
        values[f"expected gloss of {name}"] = side.probabilities @ side.glosses @ other.text
        values[f"best gloss of {name} to blend"] = (side.glosses @ other.blend).max()
        values[f"fit of {name}'s glosses"] = side.text @ side.mean_gloss
    return values
