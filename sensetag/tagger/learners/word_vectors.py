"""Word vectors for a student, from what its teacher's encoder and lexicon know of each word."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from sensetag.core.arrays import Floats, Quantised
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.glosses import Glosses

if TYPE_CHECKING:
    from sensetag.tagger.scorers.transformer import Transformer
    from sensetag.wordspace.space import Space

_MOST_WORDS, _SAMPLE = 82_000, 20_000
# Enough for unit vectors, and a quarter smaller than whole bytes once compressed.
_LEVELS = 31
_SOURCE_WIDTH, _PIECES_SEARCHED = 128, 100_000
# Byte-level tokenisers mark the start of a word with Ġ, and SentencePiece with ▁.
_NAME_PIECE = re.compile(r"[Ġ▁]([A-Z][A-Za-z]+)")


def combined_vectors(
    sentences: Sequence[Sentence],
    transformer: Transformer,
    lexicon: Lexicon | None,
    space: Space | None,
    width: int,
) -> WordVectors:
    """The main components of each word's pieces, its glosses and its vector in `space`."""
    forms = Counter(form for sentence in sentences for form in sentence.forms).most_common()
    # The commonest spelling, since an encoder knows `Paris` better than `paris`.
    names = {word_key(name): name for name in _whole_names(transformer)}
    spellings = names | {word_key(form): form for form, _ in reversed(forms)}
    repeated = [word_key(form) for form, count in forms if count > 1]
    words = list(dict.fromkeys([*repeated, *names, *(space.words if space else ())]))[:_MOST_WORDS]

    pieces = [word for (word,) in transformer.pieces([[spellings.get(w, w)] for w in words])]
    table = transformer.body.get_input_embeddings().weight.detach().cpu().numpy()
    used, columns = np.unique(np.concatenate(pieces), return_inverse=True)
    sizes = np.array(list(map(len, pieces)))
    rows = np.repeat(np.arange(len(words)), sizes)
    # Many pieces say less of a word than one does.
    means = sparse.csr_array((1 / sizes[rows].astype(np.float32), (rows, columns)))
    sources = [means @ _reduced(normalize(table[used]), _SOURCE_WIDTH)]
    if space:
        sources.append(WordVectors.from_space(space, _SOURCE_WIDTH).of(words))
    if lexicon and lexicon.sense_synsets is not None:
        readings, slots, _ = lexicon.readings(words)
        senses, owners = lexicon.senses(slots)
        weights = lexicon.sense_weights[senses], (readings[owners], np.arange(len(senses)))
        glosses = Glosses.builtin().of(lexicon.sense_synsets[senses])[:, :_SOURCE_WIDTH]
        sources.append(normalize(sparse.csr_array(weights, (len(words), len(senses))) @ glosses))
    vectors = _reduced(np.hstack(sources), width)
    return WordVectors(words, Quantised.of(np.vstack([vectors, 0 * vectors[:1]]), _LEVELS))


def _whole_names(transformer: Transformer) -> list[str]:
    """The commonest capitalised words that the encoder has in one piece."""
    count = min(len(transformer.tokeniser), _PIECES_SEARCHED)
    pieces = transformer.tokeniser.convert_ids_to_tokens(range(count))
    return [found[1] for piece in pieces if (found := _NAME_PIECE.fullmatch(piece or ""))]


def _reduced(rows: Floats, width: int) -> Floats:
    sample = rows[:: len(rows) // _SAMPLE + 1]
    reduction = PCA(min(width, *sample.shape), random_state=0).fit(sample)
    reduced: Floats = normalize(reduction.transform(rows)).astype(np.float32)
    return reduced
