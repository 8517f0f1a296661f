"""All-words WSD on the corpora of Raganato et al. (2017).

python benchmarks/wsd.py DATA           F1 of the first sense, the paper's Lesk and each model
python benchmarks/wsd.py DATA --tune    fits each model's weights in lesk.py, on semeval2007 alone
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from sensetag.core.files import read_blocks
from sensetag.corpora.raganato import read_keys, read_texts
from sensetag.reports.tables import Table
from sensetag.similarity.lesk import CandidateSenses
from sensetag.similarity.resources import Resources
from sensetag.similarity.wsd import Disambiguator, score_keys

PARTS = ("senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015")


def read(folder: Path, name: str) -> tuple[list, dict[str, set[str]]]:
    corpus = folder / f"{name}.data.xml"
    return list(read_texts(read_blocks(corpus), corpus)), read_keys(folder / f"{name}.gold.key.txt")


def tune(folder: Path, resources: Resources) -> None:
    """Maximises the likelihood of the gold senses, which on 455 instances is steadier than F1."""
    texts, gold = read(folder, "semeval2007")
    contexts = [resources.instances.in_items(text) for text in texts]
    found = CandidateSenses(contexts, resources.inventory, resources.vectors)
    ids = [item.id for text in texts for sentence in text for item in sentence if item.id]
    owners = np.repeat(np.arange(len(ids)), found.sizes)
    keys = map(resources.wordnet.key, found.senses)
    right = np.array([key in gold[ids[owner]] for key, owner in zip(keys, owners, strict=True)])

    tagger = resources.tagger
    clues = found.clues_with(tagger) if tagger.has_senses else found.clues

    def loss(weights: np.ndarray) -> float:
        probabilities = np.bincount(owners, found.softmax(clues @ weights) * right)
        return -np.log(probabilities + 1e-9).sum() + 0.05 * weights @ weights

    alone = np.eye(clues.shape[1])[0]
    for name, weights in (("first clue alone", alone), ("fitted", minimize(loss, alone).x)):
        f1 = 100 * right[found.best(clues @ weights)].mean()
        print(f"{name}: {weights.round(2).tolist()}, F1 {f1:.1f}, loss {loss(weights):.1f}")


def wsd_table(folder: Path, models: list[str]) -> Table:
    texts, gold = read(folder, "ALL")
    lesk = Disambiguator(method="lesk")
    wordnet = lesk.resources.wordnet
    instances = [item for text in texts for sentence in text for item in sentence if item.id]
    first = {item.id: wordnet.key(wordnet.senses(item.lemma, item.pos)[0]) for item in instances}
    answers = {"WordNet's first sense": first}
    systems = {f"`--model {Path(model).name}`": Disambiguator(model) for model in models}
    for name, system in {"The paper's Lesk (`--method lesk`)": lesk, **systems}.items():
        answers[name] = {id: x.key for text in texts for id, x in system.answer(text) if x}
    parts = [{id: keys for id, keys in gold.items() if id.startswith(part)} for part in PARTS]
    rows = [
        [name, *(f"{score_keys(keys, found)['f1']:.1f}" for keys in (*parts, gold))]
        for name, found in answers.items()
    ]
    return Table("Word sense disambiguation: F1", ["System", *PARTS, "ALL"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds wsd/")
    parser.add_argument("--models", nargs="+", default=["en", "en-large"])
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    if options.tune:
        for model in options.models:
            tune(options.data / "wsd", Resources(model))
    else:
        print(wsd_table(options.data / "wsd", options.models).as_text())
