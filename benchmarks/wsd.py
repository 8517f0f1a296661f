"""All-words WSD on the corpora of Raganato et al. (2017).

python benchmarks/wsd.py DATA           F1 of the first sense, the paper's Lesk and each model
python benchmarks/wsd.py DATA --tune    fits the weights in lesk.py, on semeval2007 alone
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from sensetag.core.files import read_blocks
from sensetag.corpora.raganato import Item, read_keys, read_texts
from sensetag.reports.result_table import ResultTable
from sensetag.similarity.resources import Resources
from sensetag.similarity.wsd import Disambiguator, score_keys
from sensetag.similarity.wsd.instances import InstanceFinder
from sensetag.similarity.wsd.lesk import CandidateSenses

PARTS = ("senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015")
PENALTY = 0.05


def read(folder: Path, name: str) -> tuple[list, dict[str, set[str]]]:
    """Return a corpus's texts, and its gold keys."""
    corpus = folder / f"{name}.data.xml"
    return list(read_texts(read_blocks(corpus), corpus)), read_keys(folder / f"{name}.gold.key.txt")


def instances(texts: list) -> Iterator[Item]:
    return (item for text in texts for sentence in text for item in sentence if item.id)


def tune(folder: Path) -> None:
    """Maximise the likelihood of the gold senses, which on 455 instances is steadier than F1."""
    texts, gold = read(folder, "semeval2007")
    resources = Resources("en")
    finder = InstanceFinder(resources.inventory, resources.tagger)
    contexts = [finder.with_class_probabilities(finder.in_items(text)) for text in texts]
    candidates = CandidateSenses(contexts, resources.wordnet, resources.vectors)
    gold_keys = [gold[item.id] for item in instances(texts)]
    owners = np.repeat(np.arange(len(gold_keys)), candidates.sizes)
    keys = map(resources.wordnet.key, candidates.senses)
    is_right = np.array([key in gold_keys[owner] for key, owner in zip(keys, owners, strict=True)])
    features = candidates.features

    def loss(weights: np.ndarray) -> float:
        probabilities = np.bincount(owners, candidates.softmax(features @ weights) * is_right)
        return -np.log(probabilities + 1e-9).sum() + PENALTY * weights @ weights

    prior_alone = np.eye(features.shape[1])[0]
    fitted = minimize(loss, prior_alone).x
    for name, weights in (("the prior alone", prior_alone), ("fitted", fitted)):
        f1 = 100 * is_right[candidates.best(features @ weights)].mean()
        print(f"{name}: {weights.round(2).tolist()}, F1 {f1:.1f}, loss {loss(weights):.1f}")


def wsd_table(folder: Path, models: list[str]) -> ResultTable:
    texts, gold = read(folder, "ALL")
    lesk = Disambiguator(method="lesk")
    wordnet = lesk.resources.wordnet
    first_senses = {x.id: wordnet.key(wordnet.senses(x.lemma, x.pos)[0]) for x in instances(texts)}
    answers = {"WordNet's first sense": first_senses}
    systems = {"The paper's Lesk (`--method lesk`)": lesk}
    systems |= {f"`--model {Path(model).name}`": Disambiguator(model) for model in models}
    for name, system in systems.items():
        found = (answer for text in texts for answer in system.answer(text))
        answers[name] = {identifier: meaning.key for identifier, meaning in found if meaning}
    parts = [{x: keys for x, keys in gold.items() if x.startswith(part)} for part in PARTS]
    rows = [
        [name, *(f"{score_keys(keys, found)['f1']:.1f}" for keys in (*parts, gold))]
        for name, found in answers.items()
    ]
    return ResultTable("Word sense disambiguation: F1", ["System", *PARTS, "ALL"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds wsd/")
    parser.add_argument("--models", nargs="+", default=["en", "en-large"])
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    if options.tune:
        tune(options.data / "wsd")
    else:
        print(wsd_table(options.data / "wsd", options.models).as_text())
