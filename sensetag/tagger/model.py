"""A tagger: features, something that scores labels, and the decoder."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np

from sensetag.core import storage
from sensetag.core.arrays import Floats, Integers
from sensetag.core.errors import SensetagError
from sensetag.corpora.sentence import Sentence, TaggedText
from sensetag.tagger.card import write_card
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import Batch, lengths_of
from sensetag.tagger.labelling import BATCH_TOKENS, fill_in, find_labels, in_runs
from sensetag.tagger.scores import Scores

if TYPE_CHECKING:
    from sensetag.corpora.text.tokeniser import Tokeniser
    from sensetag.tagger.lexicon.candidates import Target
    from sensetag.tagger.lexicon.lemmas import Lemmatiser

KIND = "model"
# A stored scorer's name, and the module with its `read_scorer`. The names never change.
_SCORERS = {
    "linear": "sensetag.tagger.scorers.linear",
    "network": "sensetag.tagger.scorers.network",
    "encoder": "sensetag.tagger.scorers.encoder",
    "frozen-encoder": "sensetag.tagger.scorers.frozen",
}


class Scorer(Protocol):
    """Scores the labels of tokens. `kind` is its name in a stored model."""

    kind: str

    def scores(self, batch: Batch) -> Scores: ...

    def write(self, draft: storage.Draft) -> None: ...


@runtime_checkable
class SenseScorer(Protocol):
    has_senses: bool

    def sense_scores(self, batch: Batch, targets: Sequence[Target]) -> list[Floats]: ...


@dataclass
class Model:
    """A tagger, as `load`, `train` and `distil` give it.

    Attributes:
        system: How it was trained, such as `linear` or `distilled`.
        features: What it knows of words: its lexicon, its vectors and the columns that it reads.
        scorer: Scores each label at each token.
        decoder: Finds the best well-formed labels.
        language: The two-letter code that picks the tokeniser's rules.
        temperature: Divides the scores, so that confidences are calibrated.
        provenance: What it was made from.
        hash: Identifies the stored model, once it has been saved or loaded.
        pools_names: Whether a name keeps one class within a document.
        new_classes: For a model that reads the wordnet of any language, the synsets that it moves.
    """

    system: str
    features: Features = field(repr=False)
    scorer: Scorer = field(repr=False)
    decoder: Decoder = field(repr=False)
    language: str | None = None
    temperature: float = 1.0
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)
    hash: str = field(default="", repr=False)
    pools_names: bool = field(default=False, repr=False)
    new_classes: dict[str, str] | None = field(default=None, repr=False)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.decoder.classes

    @property
    def columns(self) -> tuple[str, ...]:
        return self.features.inputs.columns

    @cached_property
    def tokeniser(self) -> Tokeniser:
        from sensetag.corpora.text.tokeniser import Tokeniser

        lexicon = self.features.lexicon
        return Tokeniser(self.language, lexicon.parts_of_speech if lexicon else None)

    @cached_property
    def lemmas(self) -> Lemmatiser:
        """Call it with a labelled sentence, for a lemma for each token."""
        from sensetag.tagger.lexicon.lemmas import Lemmatiser

        return Lemmatiser(self.features.lexicon)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def tag(self, text: str | Iterable[Sentence]) -> list[Sentence]:
        """`text`, a string or sentences, with a label and its probability for each token."""
        if isinstance(text, str):
            return self._tag_texts([list(self.tokeniser.sentences(text))])[0]
        return self._tagged(_checked(text))

    def tag_many(self, texts: Iterable[str | None]) -> Iterator[list[Sentence]]:
        """The tagged sentences of each of `texts`. A missing value, such as None or NaN, has none.

        >>> tagged = Model.load("en").tag_many(["A dog barked. It rained.", None])
        >>> [len(sentences) for sentences in tagged]
        [2, 0]
        """
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
            raise TypeError(
                f"tag_many() takes many texts, such as a list or one column of a table, and not a "
                f"{type(texts).__name__}. For one text, use tag()"
            )
        return self._tag_batches(iter(texts))

    def _tag_batches(self, texts: Iterator[object]) -> Iterator[list[Sentence]]:
        waiting, tokens = [], 0
        for text in texts:
            waiting.append(list(self.tokeniser.sentences(_text_of(text))))
            tokens += 1 + sum(map(len, waiting[-1]))
            if tokens >= BATCH_TOKENS:
                yield from self._tag_texts(waiting)
                waiting, tokens = [], 0
        yield from self._tag_texts(waiting)

    def _tag_texts(self, texts: list[list[Sentence]]) -> list[list[Sentence]]:
        sizes = np.array(list(map(len, texts)), np.int64)
        documents = np.repeat(np.arange(len(texts)), sizes)
        return in_runs(self._tagged(list(chain.from_iterable(texts)), documents), sizes)

    def _tagged(
        self, sentences: list[Sentence], documents: Integers | None = None
    ) -> list[Sentence]:
        copies = TaggedText(sentence.with_labels(None) for sentence in sentences)
        fill_in(self, copies, True, documents)
        return copies

    def label(self, sentences: Iterable[Sentence]) -> list[list[str]]:
        """Only the labels of `sentences`, which is quicker."""
        return find_labels(self, _checked(sentences))

    def probabilities(self, sentences: Iterable[Sentence]) -> list[Floats]:
        """For each of `sentences`, a row a token: the probability of O, then of each class."""
        return [rows for _, rows in self.predict(sentences)]

    def predict(self, sentences: Iterable[Sentence]) -> Iterator[tuple[list[str], Floats]]:
        """What `label` and `probabilities` give for each of `sentences`, in one pass."""
        sentences = _checked(sentences)
        lengths = lengths_of(sentences)
        by_class = np.empty((lengths.sum(), len(self.classes) + 1), np.float32)
        labels = find_labels(self, sentences, by_class=by_class)
        return zip(labels, np.split(by_class, np.cumsum(lengths)), strict=False)

    def scores(self, sentences: Sequence[Sentence]) -> Floats:
        """The calibrated score of each label at each token of `sentences`, end to end."""
        return self.scorer.scores(self.features.encode(sentences)).at() / np.float32(
            self.temperature
        )

    @property
    def has_senses(self) -> bool:
        """Whether the model tells WordNet's senses apart, as `en-large` and `multi` do."""
        return isinstance(self.scorer, SenseScorer) and self.scorer.has_senses

    def sense_scores(
        self, sentences: Sequence[Sentence], targets: Sequence[Target]
    ) -> list[Floats]:
        """For each of `targets` in `sentences`, the log-probability of each of its synsets."""
        if not (isinstance(self.scorer, SenseScorer) and self.scorer.has_senses):
            raise SensetagError("this model knows classes, but no senses: use en-large or multi")
        return self.scorer.sense_scores(self.features.encode(sentences), targets)

    def save(self, folder: str | Path, notes: str = "") -> None:
        """Store the model in `folder` with its card, to which `notes` are added."""
        with storage.create(folder, KIND) as draft:
            draft.settings.update(system=self.system, scorer=self.scorer.kind)
            draft.settings.update(language=self.language, classes=self.classes)
            draft.settings.update(temperature=self.temperature, pools_names=self.pools_names)
            draft.settings["transitions"] = self.decoder.transitions is not None
            if self.decoder.transitions is not None:
                draft.add_array("transitions", self.decoder.transitions)
            if self.new_classes is None:
                self.features.write(draft)
            else:
                draft.settings["lexicon_by_language"] = self.new_classes
                replace(self.features, lexicon=None).write(draft)
            self.scorer.write(draft)
            draft.provenance.update(self.provenance)
            write_card(draft, notes)
        self.hash = storage.open_stored(folder).hash

    @classmethod
    def load(cls, model: str | Path, language: str | None = None) -> Model:
        """Open `model`, a built-in name or a folder. `multi` needs a `language`, such as `es`."""
        stored = storage.open_stored(storage.locate(model), KIND)
        settings = stored.settings
        if settings.get("scorer") not in _SCORERS:
            raise SensetagError(f"{model} is not a tagger: give en, it or a folder made by `train`")
        features = Features.read(stored)
        language = (
            _language_for(str(model), settings, language) if language else settings["language"]
        )
        if "lexicon_by_language" in settings:
            from sensetag.tagger.lexicon.any_language import wordnet_of

            features = replace(
                features, lexicon=wordnet_of(language, settings["lexicon_by_language"])
            )
        module = importlib.import_module(_SCORERS[settings["scorer"]])
        transitions = stored.array("transitions") if settings["transitions"] else None
        return cls(
            settings["system"],
            features,
            module.read_scorer(stored, features),
            Decoder(settings["classes"], transitions),
            language,
            settings["temperature"],
            stored.provenance,
            stored.hash,
            settings.get("pools_names", False),
            settings.get("lexicon_by_language"),
        )


def _language_for(model: str, settings: dict[str, Any], wanted: str) -> str:
    from sensetag.corpora.text.languages.codes import two_letter_code

    own: str | None = settings["language"]
    wanted = two_letter_code(wanted.strip())
    if own and own != wanted:
        raise SensetagError(
            f"{model} tags the language {own}, and not {wanted}: give `--model multi` for that"
        )
    return own or wanted


def _checked(sentences: Iterable[Sentence]) -> list[Sentence]:
    if isinstance(sentences, Iterable) and not isinstance(sentences, str | bytes):
        sentences = list(sentences)
        if set(map(type, sentences)) <= {Sentence}:
            return sentences
    raise TypeError(
        "this takes a list of Sentence objects, such as [Sentence(['The', 'dog'])]. "
        "For one raw text use tag(text), and for many, tag_many(texts)"
    )


def _text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    # As pandas, NumPy and Polars print what is missing.
    if str(value) in ("None", "nan", "<NA>", "NaT"):
        return ""
    raise TypeError(f"tag_many() takes strings, and one text is of type {type(value).__name__}")
