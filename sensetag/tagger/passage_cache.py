"""Keeps a slow model's labels on disk, so that a text is tagged once for all later commands."""

import hashlib
import json
import zlib
from collections.abc import Callable, Sequence

import numpy as np

from sensetag import __version__
from sensetag.core.cache import Cache
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.contexts import context_numbers, document_numbers
from sensetag.tagger.features import Features
from sensetag.tagger.labelling import Labelling

_CACHE = Cache("labels")


def cached_labelling(
    model_identity: object,
    features: Features,
    passage: Sequence[Sentence],
    label: Callable[[Sequence[Sentence]], Labelling],
) -> Labelling:
    """Return `label(passage)`, which has confidences, from the cache if it is there."""
    lexicon = features.lexicon
    request = (
        __version__,
        model_identity,
        # A lexicon that comes from the installed wordnets can change under one model.
        lexicon and (lexicon.name, len(lexicon.sense_classes)),
        list(features.inputs.word_types(passage)),
        list(map(len, passage)),
        document_numbers(passage).tolist(),
        context_numbers(passage).tolist(),
    )
    key = hashlib.sha256(ascii(request).encode()).digest()
    if content := _CACHE.get(key):
        return _decode(_encipher(content, key))
    labelling = label(passage)
    _CACHE.put(key, _encipher(_encode(labelling), key))
    return labelling


def _encipher(content: bytes, key: bytes) -> bytes:
    """Encipher or decipher. Senses would spell out much of a text, so only that text unlocks them.

    The cache stores a hash of the key, and never the key.
    """
    stream = hashlib.shake_256(key).digest(len(content))
    return (np.frombuffer(content, np.uint8) ^ np.frombuffer(stream, np.uint8)).tobytes()


def _encode(labelling: Labelling) -> bytes:
    """Return a line of JSON for the senses, then the numbers as rows of float32, compressed."""
    arrays = (labelling.path, labelling.confidences, labelling.sense_confidences)
    numbers = np.array([array for array in arrays if array is not None], np.float32)
    return zlib.compress(json.dumps(labelling.senses).encode() + b"\n" + numbers.tobytes(), 1)


def _decode(content: bytes) -> Labelling:
    names, _, numbers = zlib.decompress(content).partition(b"\n")
    senses = json.loads(names)
    rows = np.frombuffer(numbers, np.float32).reshape(2 if senses is None else 3, -1)
    sense_confidences = None if senses is None else rows[2]
    return Labelling(rows[0].astype(np.int64), rows[1], None, senses, sense_confidences)
