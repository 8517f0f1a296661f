"""Builds the built-in space `en-window` from a full window space.

sensetag index DATA/wikipedia/extracted DATA/wikipedia/schools.jsonl.xz -o en-index
sensetag space build en-index --context window -o window
python recipes/en_window.py window
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import ortho_group

from sensetag.core.storage import BUILTIN
from sensetag.corpora.wordnet.graph import WordNet
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.vectors import normalise
from sensetag.wordspace.space import Space

# Past these, a word is kept only if WordNet has it: the rest are mostly numbers and rare names.
COMMON_WORDS = 40_000
# A component is one of the integers -4 to 4, in steps of 0.6 standard deviations.
LARGEST_LEVEL, STEP = 4, 0.6
CARD = """\
# en-window

The English word space of `sensetag wsd` and `sensetag similarity`: {words:,} words in
{dimensions} dimensions. It is LSA over positive PMI, with a window of five words, over 55 million
words of Wikipedia. It keeps the {common:,} commonest words and the rarer ones that WordNet has, and
rounds each component to one of nine values. `recipes/en_window.py` rebuilds it.

| Source | Licence |
|---|---|
| 15,044 articles of the English Wikipedia, by its contributors | CC BY-SA |
| Wikipedia for Schools 2007, from Wikispeedia (West, Leskovec) | GFDL |
| WordNet 3.0 (Princeton University), only to choose the words | WordNet licence |

It knows little slang and few recent words, ignores case, and has Wikipedia's biases.
"""


def compact(space: Space, inventory: Inventory) -> Space:
    dimensions = space.vectors.shape[1]
    words = enumerate(space.words)
    kept = [row for row, word in words if row < COMMON_WORDS or inventory.senses(word)]
    # A rotation keeps every cosine, and spreads the variance evenly so that coarse steps do.
    rotation = ortho_group.rvs(dimensions, random_state=0).astype(np.float32)
    vectors = normalise(space.vectors[kept]) @ rotation
    levels = np.rint(vectors * np.sqrt(dimensions) / STEP).clip(-LARGEST_LEVEL, LARGEST_LEVEL)
    provenance = space.provenance | {"text": "English Wikipedia (CC BY-SA and GFDL)"}
    words = [space.words[row] for row in kept]
    return Space(words, levels.astype(np.float32), space.counts[kept], provenance)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("space", type=Path, help="the full window space")
    parser.add_argument("-o", "--output", type=Path, default=BUILTIN / "en-window")
    options = parser.parse_args()
    space = compact(Space.load(options.space), Inventory(WordNet.open()))
    card = options.output / "README.md"
    card.unlink(missing_ok=True)
    space.save(options.output, compact=True)
    words, dimensions = space.vectors.shape
    card.write_text(CARD.format(words=words, dimensions=dimensions, common=COMMON_WORDS), "utf-8")
    size = sum(file.stat().st_size for file in options.output.iterdir())
    print(f"{words:,} words, {dimensions} dimensions, {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
