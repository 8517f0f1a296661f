"""What the recipes of the large models share: training a teacher, and distilling a student."""

import argparse
import json
import logging
import lzma
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from sense_corpora import Words
from torch import nn

from sensetag import __version__
from sensetag.core.arrays import Quantised
from sensetag.core.journal import Journal
from sensetag.core.storage import BUILTIN
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.wordnet.files import read_synsets
from sensetag.corpora.wordnet.graph import WordNet
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.lexicon import Lexicon, synset_numbers
from sensetag.tagger.lexicon.synsets import Glosses, SynsetNames, SynsetVectors
from sensetag.tagger.model import Model
from sensetag.tagger.systems.transformer.examples import NO_SYNSET, Examples, Part
from sensetag.tagger.systems.transformer.graph import HIGHEST_WEIGHT
from sensetag.tagger.systems.transformer.network import Encoder, Network, Senses
from sensetag.tagger.systems.transformer.trainer import (
    SENSE_WIDTH,
    GoldLoss,
    Settings,
    TeacherLoss,
    fit,
    new_network,
)

DECODER = Decoder(sorted(SUPERSENSES))
# A trial reads so many sentences of each text, for one epoch of small steps.
TRIAL_SENTENCES = 60
TRIAL_PIECES = 500
# Weights are stored in steps of these shares of their row's deviation, so that they compress.
LAYER_STEP = 1 / 10
TABLE_STEP = 1 / 3


class Run:
    """The options of a recipe, and the stages that it runs under them."""

    def __init__(self, description: str, teacher: str) -> None:
        parser = argparse.ArgumentParser(description=description.splitlines()[0])
        parser.add_argument("data", type=Path, help="the data folder that docs/data.md describes")
        parser.add_argument("--work", type=Path, required=True, help="keeps the checkpoints")
        parser.add_argument("--teacher", default=teacher, help="the teacher's encoder")
        parser.add_argument("--trial", action="store_true", help="run small, and write to --work")
        options = parser.parse_args()
        self.data: Path = options.data
        self.teacher: str = options.teacher
        self.is_trial: bool = options.trial
        self.output: Path = options.work if options.trial else BUILTIN
        options.work.mkdir(parents=True, exist_ok=True)
        self._journal = Journal(options.work)
        logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
        logging.getLogger("sensetag.tagger").setLevel(logging.INFO)

    def _limited(self, sentences: Iterable) -> list:
        return list(islice(sentences, TRIAL_SENTENCES if self.is_trial else None))

    def _sized(self, settings: Settings) -> Settings:
        return replace(settings, epochs=1, batch_pieces=TRIAL_PIECES) if self.is_trial else settings

    def labelled(self, name: str, text: Iterable[Words], features: Features, **mixture) -> Part:
        """Return labelled text as a part. `mixture` has the other fields of `Part`."""
        text = self._limited(text)
        sentences = [
            Sentence([w.form for w in words], labels=[w.label for w in words], source=name)
            for words in text
        ]
        names = np.array([word.synset for words in text for word in words])
        synsets = np.full(len(names), NO_SYNSET)
        synsets[names != ""] = synset_numbers(names[names != ""])
        return Part(sentences, features, synsets, **mixture)

    def raw(self, name: str, features: Features, repeats: float) -> Part:
        """Return the text of a file of the data folder as a part."""
        tokeniser = Tokeniser(features.lexicon.language, features.lexicon.parts_of_speech)
        sentences = (
            Sentence(sentence.forms, source=name, document=str(number))
            for number, text in enumerate(read_texts(self.data / name))
            for sentence in tokeniser.sentences(text)
        )
        return Part(self._limited(sentences), features, repeats=repeats, context_share=0.75)

    def train_teacher(self, parts: Sequence[Part], settings: Settings) -> Network:
        examples = Examples(parts, DECODER)
        encoder = Encoder.pretrained(self.teacher)
        teacher = new_network(encoder, examples, GlossSenses(), settings.seed)
        list(fit(teacher, examples, GoldLoss(examples), self._sized(settings), self._journal))
        return teacher

    def distil(
        self,
        teacher: Network,
        teacher_settings: Settings,
        student: tuple[Encoder, Senses],
        parts: Sequence[Part],
        settings: Settings,
    ) -> Model:
        """Return a student that has learnt the teacher's labels of `parts`."""
        examples = Examples(parts, DECODER)
        loss = TeacherLoss.given_by(teacher, examples, self._sized(teacher_settings))
        encoder, senses = student
        # The pieces do not learn, so the layers can learn to live with their rounding.
        pieces = coarse(encoder.weights["pieces.weight"], TABLE_STEP)
        weights = {**encoder.weights, "pieces.weight": torch.tensor(pieces.whole())}
        network = new_network(encoder._replace(weights=weights), examples, senses, settings.seed)
        list(fit(network, examples, loss, self._sized(settings), self._journal))

        features = parts[0].features
        scorer = network.to_scorer(features)
        stored = {}
        for name, array in scorer.weights.items():
            if isinstance(array, Quantised):
                stored[name] = coarse(network.state_dict()[name], LAYER_STEP)
            else:
                stored[name] = array.astype(np.float16)
        scorer.weights = {**stored, "pieces.weight": pieces}
        scorer.sense_vectors = SynsetVectors(senses.synsets, coarse(senses.table, TABLE_STEP))
        scorer.sense_names = synset_names()
        provenance = {
            "track": "open",
            "training_text": "model-labelled",
            "tokens": examples.token_count,
            "teachers": [self.teacher],
            "sensetag": __version__,
        }
        language = features.lexicon.language
        return Model(
            features,
            scorer,
            DECODER,
            system="transformer",
            language=language,
            provenance=provenance,
        )


def features_of(lexicon: Lexicon) -> Features:
    return Features(Inputs(), {}, lexicon)


def read_texts(path: Path) -> list[str]:
    """Return the documents of JSON Lines, of wikiextractor's output, or between two blank lines."""
    with lzma.open(path, "rt", encoding="utf-8") as stream:
        if ".jsonl" in path.suffixes:
            return [json.loads(line)["text"] for line in stream]
        text = stream.read()
    return re.findall(r"(?s)<doc [^\n]*\n(.*?)</doc>", text) or text.split("\n\n\n")


class GlossSenses(Senses):
    """A teacher's sense vectors: a function of the gloss, plus learnt rows that hyponyms share.

    So a sense that no corpus shows still gets a useful vector.
    """

    def __init__(self, width: int = 512) -> None:
        glosses = Glosses.builtin()
        super().__init__(glosses.synsets, torch.zeros(len(glosses.synsets), width), learns=True)
        vectors = torch.tensor(glosses.vectors.whole())
        self.glosses = nn.Buffer(vectors / vectors.std(), persistent=False)
        self.parents = nn.Buffer(torch.tensor(parent_rows(glosses.synsets)), persistent=False)
        self.linear = nn.Linear(2 * glosses.width, width)
        self.deep = nn.Sequential(
            nn.Linear(2 * glosses.width, 1024), nn.GELU(), nn.Dropout(0.1), nn.Linear(1024, width)
        )
        self.dropout = nn.Dropout(0.15)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        distinct, places = rows.unique(return_inverse=True)
        parents = self.parents[distinct]
        glosses = self.dropout(torch.cat([self.glosses[distinct], self.glosses[parents]], dim=1))
        family = super().forward(torch.stack([distinct, parents, self.parents[parents]]))
        vectors = self.linear(glosses) + self.deep(glosses) + 0.5 * self.dropout(family).sum(dim=0)
        return vectors.index_select(0, places)

    @torch.no_grad()
    def as_table(self) -> Senses:
        """Return a student's starting table: these vectors on their principal components."""
        vectors = self.eval()(torch.arange(len(self.synsets), device=self.table.device)).cpu()
        vectors -= vectors.mean(dim=0)
        _, components = torch.linalg.eigh(vectors.T @ vectors)
        table = vectors @ components[:, -SENSE_WIDTH:]
        return Senses(self.synsets, table / table.std(), learns=True)


def numbers_of(addresses: Iterable[tuple[str, int]]) -> np.ndarray:
    return synset_numbers(f"{offset}-{pos}" for pos, offset in addresses)


def parent_rows(synsets: np.ndarray) -> np.ndarray:
    """Return the row of each synset's first hypernym, or its own row if it has none."""
    parents = {}
    for record in read_synsets():
        hypernyms = [target for symbol, target in record.pointers if symbol in ("@", "@i")]
        parents[record.address] = hypernyms[0] if hypernyms else record.address
    rows = np.arange(len(synsets))
    rows[synsets.searchsorted(numbers_of(parents))] = synsets.searchsorted(
        numbers_of(parents.values())
    )
    return rows


def synset_names() -> SynsetNames:
    wordnet = WordNet.open()
    numbers = synset_numbers(map(wordnet.offset_id, range(len(wordnet))))
    individuals = numbers_of(
        record.address
        for record in read_synsets()
        if SUPERSENSES[record.supersense] == "noun.person" and "@i" in dict(record.pointers)
    )
    order = np.argsort(numbers)
    names = [wordnet.name(synset) for synset in order.tolist()]
    return SynsetNames.of(numbers[order], names, np.isin(numbers[order], individuals))


def coarse(matrix: torch.Tensor, step: float) -> Quantised:
    """Return a matrix in steps of this share of each row's deviation, within 7 bits."""
    rows = matrix.detach().cpu().numpy()
    scales = np.maximum(step * rows.std(axis=1), np.abs(rows).max(axis=1) / HIGHEST_WEIGHT)
    scales = np.maximum(scales[:, None], np.float32(1e-9))
    return Quantised(np.rint(rows / scales).astype(np.int8), scales)


def trimmed(encoder: Encoder, parts: Sequence[Part]) -> Encoder:
    """Return every second layer of a SentencePiece encoder, with only the pieces in use."""
    vocabulary = encoder.vocabulary
    words = Counter(form for part in parts for each in part.sentences for form in each.forms)
    counts = Counter()
    for count, pieces in zip(words.values(), vocabulary.split(list(words)), strict=True):
        counts.update(dict.fromkeys(pieces, count))

    def is_character(piece: str) -> bool:
        is_common = ord(piece[-1]) < 0x400 or unicodedata.category(piece[-1])[0] in "PS"
        return len(piece.lstrip("▁")) <= 1 and is_common

    definition = json.loads(vocabulary.definition)
    entries = definition["model"]["vocab"]
    # The special pieces come first, and so keep their numbers.
    kept = [
        number
        for number, (piece, _) in enumerate(entries)
        if number <= vocabulary.unknown or counts[number] >= 2 or is_character(piece)
    ]
    definition["model"]["vocab"] = [entries[number] for number in kept]
    definition["added_tokens"] = definition["added_tokens"][: vocabulary.unknown + 1]

    weights = {"pieces.weight": encoder.weights["pieces.weight"][kept]}
    for name, tensor in encoder.weights.items():
        layer = re.fullmatch(r"layers\.(\d+)\.(.+)", name)
        if not layer:
            weights.setdefault(name, tensor)
        elif int(layer[1]) % 2:
            weights[f"layers.{int(layer[1]) // 2}.{layer[2]}"] = tensor
    return Encoder(
        replace(vocabulary, definition=json.dumps(definition, ensure_ascii=False)),
        replace(encoder.architecture, layers=encoder.architecture.layers // 2),
        weights,
    )
