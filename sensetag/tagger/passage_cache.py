"""Keeps a slow model's labels on disk, so that a text is tagged once for all later commands.

For a large model, an entry is one document's part of a passage, so a table's rows are found in any
selection of them. Other scores can depend on what shares their batch, so an entry is the passage.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from sensetag import __version__
from sensetag.core.cache import Cache
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.contexts import context_numbers, document_numbers
from sensetag.tagger.labelling import Labelling
from sensetag.tagger.systems import Tagger

_CACHE = Cache("labelled documents")

Sentences = Sequence[Sentence]
Labeller = Callable[[Sentences], Labelling]


def cached_labelling(
    tagger: Tagger, identity: object, passage: Sentences, label: Labeller
) -> Labelling:
    """Return `label(passage)`, which has confidences, but label only what is not in the cache.

    `identity` must differ between any two taggers that label differently.
    """
    parts = [passage]
    if tagger.scorer.reads_context:
        starts = np.flatnonzero(np.diff(document_numbers(passage), prepend=0)).tolist()
        parts = [passage[start:stop] for start, stop in pairwise([*starts, len(passage)])]
    keys = [_key(tagger, identity, part) for part in parts]

    stored = zip(keys, _CACHE.get_many(keys), strict=True)
    entries = {key: _encipher(content, key) for key, content in stored if content}
    missing = {key: part for key, part in zip(keys, parts, strict=True) if key not in entries}
    if missing:
        new_entries = dict(zip(missing, _entries(list(missing.values()), label), strict=True))
        _CACHE.put_many({key: _encipher(entry, key) for key, entry in new_entries.items()})
        entries |= new_entries
    return _joined([entries[key] for key in keys])


def _key(tagger: Tagger, identity: object, part: Sentences) -> bytes:
    lexicon = tagger.features.lexicon
    # A lexicon that comes from the installed wordnets can change under one model.
    model = (__version__, identity, lexicon and len(lexicon.sense_classes))
    words = list(tagger.features.inputs.word_types(part))
    numbers = context_numbers(part) if tagger.scorer.reads_context else document_numbers(part)
    layout = (list(map(len, part)), numbers.tolist())
    return hashlib.sha256(ascii((model, words, layout)).encode()).digest()


def _encipher(content: bytes, key: bytes) -> bytes:
    """Return `content` enciphered, or deciphered if it was enciphered.

    Senses would spell out much of a text. The key is made from that text, and the cache stores
    only its hash.
    """
    stream = hashlib.shake_256(key).digest(len(content))
    return (np.frombuffer(content, np.uint8) ^ np.frombuffer(stream, np.uint8)).tobytes()


def _entries(parts: Sequence[Sentences], label: Labeller) -> list[bytes]:
    """Return for each part a line of JSON with its senses, then a row of float32 a token."""
    sentences = parts[0]
    if len(parts) > 1:
        # Two documents of one name would merge where a cached one no longer lies between them.
        sentences = [
            replace(sentence, document=str(number))
            for number, part in enumerate(parts)
            for sentence in part
        ]
    labelling = label(sentences)
    columns = (labelling.path, labelling.confidences, labelling.sense_confidences)
    rows = np.column_stack([each for each in columns if each is not None]).astype(np.float32)
    ends = np.cumsum([sum(map(len, part)) for part in parts]).tolist()
    entries = []
    for start, stop in pairwise([0, *ends]):
        senses = None if labelling.senses is None else labelling.senses[start:stop]
        entries.append(json.dumps(senses).encode() + b"\n" + rows[start:stop].tobytes())
    return entries


def _joined(entries: Sequence[bytes]) -> Labelling:
    """Return the labelling of consecutive parts, given their `_entries`."""
    lines, numbers = zip(*(entry.split(b"\n", 1) for entry in entries), strict=True)
    senses = list(map(json.loads, lines))
    has_senses = senses[0] is not None
    rows = np.frombuffer(b"".join(numbers), np.float32).reshape(-1, 3 if has_senses else 2)
    labelling = Labelling(rows[:, 0].astype(np.int64), rows[:, 1])
    if has_senses:
        labelling.senses = list(chain.from_iterable(senses))
        labelling.sense_confidences = rows[:, 2]
    return labelling
