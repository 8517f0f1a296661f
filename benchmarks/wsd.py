"""All-words WSD on the corpora of Raganato et al. (2017).

python benchmarks/wsd.py DATA           F1 of the first sense, the paper's Lesk and the default
python benchmarks/wsd.py DATA --tune    fits lesk.WEIGHTS, on semeval2007 alone
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from sensetag.corpora.raganato import read_keys, read_texts
from sensetag.files import read_blocks
from sensetag.reports.tables import Table
from sensetag.similarity.lesk import Candidates
from sensetag.similarity.resources import Resources
from sensetag.similarity.wsd import Disambiguator, score_keys

PARTS = ("senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015")


def read(folder: Path, name: str) -> tuple[list, dict[str, set[str]]]:
    corpus = folder / f"{name}.data.xml"
    return list(read_texts(read_blocks(corpus), corpus)), read_keys(folder / f"{name}.gold.key.txt")


def tune(folder: Path, resources: Resources) -> None:
    """Maximises the likelihood of the gold senses, which on 455 instances is steadier than F1."""
    texts, gold = read(folder, "semeval2007")
    passages = [resources.units.in_items(text) for text in texts]
    found = Candidates(passages, resources.inventory, resources.vectors)
    ids = [item.id for text in texts for sentence in text for item in sentence if item.id]
    owners = np.repeat(np.arange(len(ids)), found.sizes)
    keys = map(resources.wordnet.key, found.senses)
    right = np.array([key in gold[ids[owner]] for key, owner in zip(keys, owners, strict=True)])

    def loss(weights: np.ndarray) -> float:
        chances = np.bincount(owners, found.combine(weights) * right)
        return -np.log(chances + 1e-9).sum() + 0.05 * weights @ weights

    weights = minimize(loss, np.ones(found.clues.shape[1])).x
    f1 = 100 * right[found.best(found.combine(weights))].mean()
    print(f"weights {weights.round(2).tolist()}, F1 {f1:.1f}, loss {loss(weights):.1f}")


def measure(folder: Path, resources: Resources) -> None:
    texts, gold = read(folder, "ALL")
    wordnet = resources.wordnet
    instances = [item for text in texts for sentence in text for item in sentence if item.id]
    first = {item.id: wordnet.key(wordnet.senses(item.lemma, item.pos)[0]) for item in instances}
    systems = {"WordNet's first sense": first}
    for name, method in (("The paper's Lesk (`--method lesk`)", "lesk"), ("Default", "full")):
        answers = (Disambiguator(resources, method).answer(text) for text in texts)
        systems[name] = {id: found.key for text in answers for id, found in text if found}
    parts = [{id: keys for id, keys in gold.items() if id.startswith(part)} for part in PARTS]
    rows = [
        [name, *(f"{score_keys(keys, answers)['f1']:.1f}" for keys in (*parts, gold))]
        for name, answers in systems.items()
    ]
    print(Table("F1", ["System", *PARTS, "ALL"], rows).as_text())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds wsd/")
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    (tune if options.tune else measure)(options.data / "wsd", Resources())
