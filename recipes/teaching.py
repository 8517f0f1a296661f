"""What the recipes of `en`, `it` and `multi` share: their options, texts and saved stages."""

import argparse
import logging
import pickle
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import sense_corpora as corpora
import supplement
from sense_corpora import Words

from sensetag.core.journal import Journal, fingerprint
from sensetag.core.storage import BUILTIN
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.model import Model
from sensetag.tagger.soft_targets import SoftTargets

CARDS = Path(__file__).parent / "cards"
SENTENCES_AT_A_TIME = 4000
# How much of SemCor's verbs-only files is used.
VERB_TOKENS = 150_000

logger = logging.getLogger("sensetag.recipes")

Result = TypeVar("Result")


class Part(NamedTuple):
    """Some labelled text, the lexicon of its language, and how much each of its tokens counts."""

    sentences: Sequence[Words]
    lexicon: Lexicon
    weight: float = 1.0


def read_options(description: str, name: str) -> argparse.Namespace:
    """Return the options of the recipe of the built-in model `name`, and start its log."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("data", type=Path, help="the data folder that docs/data.md describes")
    parser.add_argument("--work", type=Path, required=True, help="keeps each stage's result")
    parser.add_argument("-o", "--output", type=Path, default=BUILTIN / name)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("sensetag").setLevel(logging.INFO)
    return options


def card(name: str) -> str:
    return (CARDS / f"{name}.md").read_text(encoding="utf-8")


def sentence_of(words: Words) -> Sentence:
    return Sentence([word.form for word in words], labels=[word.label for word in words])


def labelled_text(data: Path, lexicon: Lexicon) -> dict[str, Part]:
    """Return the labelled English text, by the name of its source."""
    semcor = list(corpora.semcor(data, corpora.training_documents()))

    def completed(sentences: Sequence[Words]) -> list[Words]:
        return corpora.with_function_words(list(sentences), semcor, lexicon)

    web_names = completed(corpora.columns(data / "names/web-train.tsv"))
    novel_names = completed(corpora.columns(data / "names/novels-train.tsv"))
    texts_and_weights = {
        "SemCor train": (semcor, 1),
        "SemCor brownv": (completed(corpora.rarer_verbs(data, semcor, VERB_TOKENS)), 1),
        "WordNet's examples": (completed(corpora.wordnet_examples(lexicon)), 4),
        "web names": (web_names, 2.5),
        "novels' names": (novel_names, 1),
        "newer senses": (completed(supplement.examples("new_examples.txt")), 6),
        "split pronouns": (supplement.split_pronouns(semcor + novel_names), 1),
        "informal copies": (supplement.informal_copies(semcor, web_names), 1),
        "fragments": (supplement.fragments(semcor), 1),
    }
    return {
        name: Part(list(map(supplement.reclassed, text)), lexicon, weight)
        for name, (text, weight) in texts_and_weights.items()
    }


def saved_stage(work: Path, key: str, make: Callable[[], Result]) -> Result:
    """Return the result of `make`, which is called only if the work folder does not have it yet."""
    journal = Journal(work)
    if not journal.saved(key):
        logger.info("making %s", key)
        content = pickle.dumps(make())
        with journal.saving(key) as path:
            path.write_bytes(content)
    return pickle.loads(journal.saved(key).read_bytes())


def labelled_by(teacher: Model, text: Sequence[Sentence], work: Path) -> SoftTargets:
    """Return the teacher's targets for `text`, saving each part as it is done."""
    parts = []
    for start in range(0, len(text), SENTENCES_AT_A_TIME):
        sentences = text[start : start + SENTENCES_AT_A_TIME]
        content = [(list(sentence.forms), sentence.labels) for sentence in sentences]
        key = f"labels {fingerprint(teacher.hash, content)[:16]}"
        label = partial(SoftTargets.given_by, teacher, sentences)
        parts.append(saved_stage(work, key, label))
    return SoftTargets.joined(parts)
