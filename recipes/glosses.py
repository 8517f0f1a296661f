"""Builds the built-in gloss vectors, which `multi` and the training of networks read.

    python recipes/glosses.py $DATA

It makes DATA/glosses/glosses.npz first if that is missing, which takes a core some hours.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from sensetag.core import storage
from sensetag.core.arrays import Quantised
from sensetag.corpora.lexicons import synset_of
from sensetag.corpora.wordnet.files import read_senses
from sensetag.corpora.wordnet.graph import WordNet
from sensetag.tagger.lexicon import synset_numbers
from sensetag.tagger.lexicon.synsets import GLOSSES_KIND, Glosses

ENCODER = "sentence-transformers/all-mpnet-base-v2"
WIDTH = 256
MAX_PIECES = 32
TEXTS_AT_A_TIME = 32
# How much of its related synsets a vector takes in, since a gloss alone says little.
RELATED_SHARE = 0.6
# Fifteen levels compress to half the size of bytes.
HIGHEST_LEVEL = 7
CARD = Path(__file__).parent / "cards" / "glosses.md"


def synset_names(wordnet: WordNet) -> list[str]:
    """Return each synset's offset and PoS, such as `00001740-n`."""
    names = [""] * len(wordnet)
    by_key = {sense.key: synset_of(sense) for sense in read_senses()}
    for sense, synset in enumerate(wordnet.synset_of_sense.tolist()):
        names[synset] = by_key[wordnet.key(sense)]
    return names


def gloss_text(wordnet: WordNet, synset: int) -> str:
    """Return a synset's first synonyms, its hypernym in brackets, and its definition."""
    hypernyms = wordnet.hypernyms.indices[slice(*wordnet.hypernyms.indptr[synset : synset + 2])]
    kind = f" ({wordnet.synonyms(hypernyms[0])[0]})" if len(hypernyms) else ""
    return f"{', '.join(wordnet.synonyms(synset)[:3])}{kind}: {wordnet.definition(synset)}"


def encode(texts: list[str]) -> np.ndarray:
    """Return the texts' mean states on their principal components, shape (texts, WIDTH)."""
    import torch

    from sensetag.wordspace.pretrained import PretrainedEncoder

    encoder = PretrainedEncoder(ENCODER)
    order = np.argsort(list(map(len, texts)))
    vectors = np.empty((len(texts), encoder.width), np.float32)
    for rows in np.array_split(order, len(order) // TEXTS_AT_A_TIME + 1):
        options = {"padding": True, "truncation": True, "max_length": MAX_PIECES}
        batch = encoder.tokeniser([texts[row] for row in rows], return_tensors="pt", **options)
        with torch.no_grad():
            states = encoder.body(**batch.to(encoder.device)).last_hidden_state
        vectors[rows] = (states * batch.attention_mask[..., None]).sum(dim=1).cpu()
    return PCA(WIDTH, random_state=0).fit_transform(normalize(vectors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the data folder that docs/data.md describes")
    parser.add_argument("-o", "--output", type=Path, default=storage.BUILTIN / "glosses")
    options = parser.parse_args()
    wordnet = WordNet.open()
    path = options.data / "glosses/glosses.npz"
    names = synset_names(wordnet)
    if not path.exists():
        table = Quantised.of(encode([gloss_text(wordnet, at) for at in range(len(wordnet))]))
        path.parent.mkdir(exist_ok=True)
        np.savez_compressed(path, synsets=names, vectors=table.levels, scales=table.scales[:, 0])
    stored = np.load(path)
    rows = {name: row for row, name in enumerate(stored["synsets"].tolist())}
    vectors = (stored["vectors"] * stored["scales"][:, None])[[rows[name] for name in names]]

    # Half whitened, so that a few levels serve the weak components too.
    vectors = normalize(vectors / np.sqrt(vectors.std(axis=0)))
    vectors = normalize(vectors + RELATED_SHARE * normalize(wordnet.related @ vectors))
    numbers = synset_numbers(names)
    order = np.argsort(numbers)
    with storage.create(options.output, GLOSSES_KIND) as draft:
        Glosses(numbers[order], Quantised.of(vectors[order], HIGHEST_LEVEL)).write(draft)
        draft.provenance["encoder"] = ENCODER
        (draft.folder / "README.md").write_text(CARD.read_text(encoding="utf-8"), encoding="utf-8")


if __name__ == "__main__":
    main()
