"""What the recipes for taggers share: each stage's result is kept, so that a run can resume."""

import argparse
import hashlib
import logging
import pickle
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from sense_corpora import Words

from sensetag.core.files import open_binary_output
from sensetag.core.progress import silent
from sensetag.core.storage import BUILTIN
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.learners import frozen
from sensetag.tagger.learners.task import Task
from sensetag.tagger.lexicon import Lexicon, synset_numbers
from sensetag.tagger.model import Model
from sensetag.tagger.scorers.frozen import FrozenEncoder
from sensetag.tagger.soft_targets import SoftTargets
from sensetag.tagger.training import describe_corpus, finish

CARDS = Path(__file__).parent / "cards"
SENTENCES_AT_A_TIME = 4000

log = logging.getLogger("sensetag.recipes")

Result = TypeVar("Result")


class Part(NamedTuple):
    """Some labelled text, the lexicon of its language, and how much each of its tokens counts."""

    sentences: Sequence[Words]
    lexicon: Lexicon
    weight: float = 1.0


def read_options(description: str, name: str) -> argparse.Namespace:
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


class RememberingEncoder(FrozenEncoder):
    """Encoding is most of a recipe's time, so a sentence's vectors are stored, 3 KB a token."""

    def __init__(self, source: str, work: Path) -> None:
        super().__init__(source)
        self.store = sqlite3.connect(work / f"{Path(source).name}.sqlite", timeout=600)
        self.store.execute("create table if not exists vectors(sentence text primary key, rows)")

    def vectors(self, sentences: Sequence[Sequence[str]]) -> torch.Tensor:
        keys = ["\t".join(forms) for forms in sentences]
        query = "select sentence, rows from vectors where sentence = ?"
        found = dict(row for key in keys for row in self.store.execute(query, [key]))
        if missing := {k: s for k, s in zip(keys, sentences, strict=True) if k not in found}:
            table = super().vectors(list(missing.values())).cpu().half()
            parts = table.split(list(map(len, missing.values())))
            found |= {key: rows.numpy().tobytes() for key, rows in zip(missing, parts, strict=True)}
            with self.store:
                rows = [(key, found[key]) for key in missing]
                self.store.executemany("insert or ignore into vectors values (?, ?)", rows)
        table = torch.frombuffer(bytearray().join(found[key] for key in keys), dtype=torch.float16)
        return table.view(sum(map(len, sentences)), -1).float()


def open_teacher(name: str, encoder: str, work: Path, language: str | None = None) -> Model:
    teacher = Model.load(name, language)
    teacher.scorer.encoder = RememberingEncoder(encoder, work)
    return teacher


def kept(path: Path, make: Callable[[], Result]) -> Result:
    """What `make` gives, which is called only if the work folder does not have it yet."""
    if not path.exists():
        log.info("making %s", path.name)
        content = pickle.dumps(make())
        with open_binary_output(path) as stream:
            stream.write(content)
    return pickle.loads(path.read_bytes())


def labelled_by(teacher: Model, text: Sequence[Sentence], work: Path) -> SoftTargets:
    parts = []
    for start in range(0, len(text), SENTENCES_AT_A_TIME):
        part = text[start : start + SENTENCES_AT_A_TIME]
        request = repr([teacher.hash, *((list(each.forms), each.labels) for each in part)])
        path = work / f"labels-{hashlib.sha256(request.encode()).hexdigest()[:16]}.pickle"
        parts.append(kept(path, partial(SoftTargets.given_by, teacher, part)))
    return SoftTargets.joined(parts)


def train_teacher(
    parts: dict[str, Part],
    encoder: FrozenEncoder,
    hidden_lemmas: float,
    hidden_senses: float,
    dev: Sequence[Sentence],
    passes: int,
    heads: int = 1,
) -> Model:
    """In each pass, these shares of each lexicon's lemmas and senses are hidden."""

    def lexicons(random: np.random.Generator) -> list[tuple[int, Lexicon]]:
        groups = (list(group) for _, group in groupby(parts.values(), lambda p: id(p.lexicon)))
        return [
            (
                sum(len(part.sentences) for part in group),
                thinned(group[0].lexicon, hidden_lemmas, hidden_senses, random),
            )
            for group in groups
        ]

    lexicon = next(iter(parts.values())).lexicon
    sentences = [sentence_of(each) for part in parts.values() for each in part.sentences]
    words = [(w, part.weight) for part in parts.values() for each in part.sentences for w in each]
    synsets = np.full(len(words), -1)
    known = [at for at, (word, _) in enumerate(words) if word.synset]
    synsets[known] = synset_numbers(words[at][0].synset for at in known)
    extras = frozen.Extras(synsets, np.array([weight for _, weight in words]), lexicons)
    decoder = Decoder(sorted(SUPERSENSES))
    tasks = [
        Task("encoder", sentences, dev, Inputs(), decoder, lexicon, None, passes, seed, silent)
        for seed in range(heads)
    ]
    model, *others = (frozen.learn(task, encoder, extras) for task in tasks)
    model.scorer.other_heads = [other.scorer.head for other in others]
    model.scorer.is_builtin = model.pools_names = True
    record = describe_corpus(sentences) | {"corpus": list(parts), "encoder": encoder.source}
    return finish(model, tasks[0], lexicon.language, record)


def thinned(lexicon: Lexicon, lemmas: float, senses: float, random: np.random.Generator) -> Lexicon:
    slots = np.repeat(np.arange(lexicon.sizes.size), lexicon.sizes.ravel())
    has_lemma = random.random(len(lexicon.lemmas)) >= lemmas
    has_lemma |= [" " in lemma for lemma in lexicon.lemmas]
    kept = has_lemma[slots // 4] & (random.random(len(slots)) >= senses)
    sizes = np.bincount(slots[kept], minlength=lexicon.sizes.size).reshape(-1, 4)
    columns = ("sense_classes", "sense_weights", "sense_synsets")
    return replace(lexicon, sizes=sizes, **{name: getattr(lexicon, name)[kept] for name in columns})
