"""A tagger as users hold it: it loads, tags text and sentences, and saves."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sensetag.core import storage
from sensetag.core.arrays import Floats
from sensetag.core.errors import Option, SensetagError
from sensetag.corpora.sentence import Sentence, TaggedText
from sensetag.corpora.text.languages.codes import two_letter_code
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.tagger import systems
from sensetag.tagger.contexts import cut_passages
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.labelling import Labelling, label_sentences
from sensetag.tagger.lexicon import wordnet_of
from sensetag.tagger.lexicon.lemmas import Lemmatiser

if TYPE_CHECKING:
    from sensetag.tagger.corrections import Given
    from sensetag.tagger.senses import Target

KIND = "model"
LARGE_MODEL_LANGUAGES = ("en", "it", "es", "fr", "de")

# How much of an iterable of texts is read ahead.
_WAITING_TOKENS = 40_000

Item = TypeVar("Item")
SentenceBlock = TypeVar("SentenceBlock", bound=Sequence[Sentence])
PassageMap = Callable[[Iterable[Sequence[Sentence]]], Iterator[Labelling]]


def default_model(language: str | None = None) -> str:
    """Return the name of the built-in model for a language, or for English.

    >>> default_model(), default_model("ita"), default_model("pt")
    ('en-large', 'it-large', 'multi')
    """
    code = two_letter_code(language.strip()) if language else "en"
    return f"{code}-large" if code in LARGE_MODEL_LANGUAGES else "multi"


@dataclass(kw_only=True)
class Model(systems.Tagger):
    """A tagger with its language and its provenance, as `load`, `train` and `distil` give it.

    Attributes:
        features: What it knows of words: its lexicon, its vectors and the columns that it reads.
        scorer: Scores each label at each token.
        decoder: Finds the best well-formed labels.
        temperature: Divides the scores, so that confidences are calibrated.
        pools_names: Whether a name keeps one class within a document.
        system: How it was trained, such as `linear` or `distilled`.
        language: The two-letter code that picks the tokeniser's rules.
        provenance: What it was made from.
        hash: Identifies the stored model, once it has been saved or loaded.
        new_classes: Set if the model stores no lexicon, and reads its language's installed wordnet.
            It has the synsets that the model moves to another class.
    """

    system: str
    language: str | None = None
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)
    hash: str = field(default="", repr=False)
    new_classes: dict[str, str] | None = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the tokeniser and the lemmatiser behind, with all that they remember."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def classes(self) -> tuple[str, ...]:
        return self.decoder.classes

    @property
    def columns(self) -> tuple[str, ...]:
        return self.features.inputs.columns

    @property
    def has_senses(self) -> bool:
        """Whether the model gives each span a WordNet sense, as the large models do."""
        return self.scorer.has_senses

    @property
    def is_slow(self) -> bool:
        """Whether it runs a transformer, which outweighs all other work on a text."""
        return self.scorer.is_slow

    @property
    def threads(self) -> int | None:
        """The most threads that a large model uses. With None, OMP_NUM_THREADS or all cores."""
        return self.scorer.threads

    @threads.setter
    def threads(self, count: int | None) -> None:
        self.scorer.threads = count

    @cached_property
    def tokeniser(self) -> Tokeniser:
        lexicon = self.features.lexicon
        return Tokeniser(self.language, lexicon.parts_of_speech if lexicon else None)

    @cached_property
    def lemmas(self) -> Lemmatiser:
        """Call it with a labelled sentence, for a lemma for each token."""
        return Lemmatiser(self.features.lexicon)

    def tag(self, text: str | Iterable[Sentence], corrections: Given = None) -> list[Sentence]:
        """Return tagged sentences, with a label and its probability for each token.

        Args:
            text: Raw text, or sentences, which are left as they are.
            corrections: A file of words and phrases with the class that each must get, or a dict.
        """
        if isinstance(text, str):
            return next(self.tag_many([text], corrections))
        tagged = TaggedText(sentence.with_labels(None) for sentence in _sentence_list(text))
        self.annotate(tagged)
        return self._corrector(corrections)(tagged)

    def tag_many(
        self, texts: Iterable[str | None], corrections: Given = None
    ) -> Iterator[list[Sentence]]:
        """Yield what `tag` gives for each of `texts`, with the same `corrections`.

        A missing value, such as None or NaN, has no sentences.

        >>> tagged = Model.load("en").tag_many(["A dog barked. It rained.", None])
        >>> [len(sentences) for sentences in tagged]
        [2, 0]
        """
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
            raise TypeError(
                f"tag_many() takes many texts, such as a list or one column of a table, and not a "
                f"{type(texts).__name__}. For one text, use tag()"
            )
        return map(self._corrector(corrections), self._tag_texts(iter(texts)))

    def label(self, sentences: Iterable[Sentence]) -> list[list[str]]:
        """Return only the labels of `sentences`, which is quicker."""
        labels = []
        for passage in self._passages(_sentence_list(sentences)):
            labelling = label_sentences(self, passage)
            names = self._label_names(labelling)
            labels += [names[tokens] for tokens in _token_slices(passage)]
        return labels

    def probabilities(self, sentences: Iterable[Sentence]) -> list[Floats]:
        """Return for each of `sentences` shape (tokens, 1 + classes): O, then each class."""
        return [probabilities for _, probabilities in self.predict(sentences)]

    def predict(self, sentences: Iterable[Sentence]) -> Iterator[tuple[list[str], Floats]]:
        """Yield what `label` and `probabilities` give for each of `sentences`, in one pass."""
        results = []
        for passage in self._passages(_sentence_list(sentences)):
            labelling = label_sentences(self, passage, with_class_probabilities=True)
            labels = self._label_names(labelling)
            probabilities = labelling.class_probabilities
            assert probabilities is not None
            results += [(labels[each], probabilities[each]) for each in _token_slices(passage)]
        return iter(results)

    def sense_scores(
        self, sentences: Sequence[Sentence], targets: Sequence[Target]
    ) -> list[Floats]:
        """Return the log-probabilities of the synsets of each of `targets` in `sentences`."""
        if not self.scorer.can_score_senses:
            raise SensetagError("this model knows classes, but no senses: use en-large")
        return self.scorer.sense_scores(self.encode(sentences), targets)

    def annotate(self, sentences: Sequence[Sentence], confidence: bool = True) -> None:
        """Give the `sentences` themselves their labels and senses, and perhaps `confidence`."""
        for passage in self._passages(sentences):
            labelling = label_sentences(self, passage, confidence)
            self._fill_in(passage, labelling)

    def annotate_blocks(
        self,
        blocks: Iterable[SentenceBlock],
        map_passages: PassageMap | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Iterator[SentenceBlock]:
        """Yield the blocks of a stream, annotated. A large model ignores where they were cut.

        Args:
            blocks: Lists of sentences, which may be empty.
            map_passages: Maps `label_passage` over passages, in order, such as on workers.
            progress: Called with the number of tokens of each finished passage.
        """
        waiting: deque[SentenceBlock] = deque()
        # `itertools.tee` would keep dozens of finished passages in memory.
        sent: deque[Sequence[Sentence]] = deque()
        passages: Iterable[Sequence[Sentence]] = filter(None, _queued(blocks, waiting))
        if self.scorer.reads_context:
            passages = cut_passages(chain.from_iterable(passages))
        map_passages = map_passages or partial(map, self.label_passage)
        # How many sentences at the front of `waiting` are annotated.
        finished = 0
        for labelling in map_passages(_queued(passages, sent)):
            passage = sent.popleft()
            self._fill_in(passage, labelling)
            if progress:
                progress(len(labelling.path))
            finished += len(passage)
            while waiting and len(waiting[0]) <= finished:
                finished -= len(waiting[0])
                yield waiting.popleft()
        yield from waiting

    def label_passage(self, passage: Sequence[Sentence]) -> Labelling:
        """Return the labelling of a `passage` of `annotate_blocks`. A stored model's is cached."""
        # Tagging with a quick model starts sooner without SQLite.
        from sensetag.tagger.passage_cache import cached_labelling

        label = partial(label_sentences, self, with_confidences=True)
        if not self.hash:
            return label(passage)
        identity = (self.hash, self.language, self.temperature, self.pools_names)
        return cached_labelling(self, identity, passage, label)

    def _passages(self, sentences: Sequence[Sentence]) -> Iterable[Sequence[Sentence]]:
        return cut_passages(sentences) if self.scorer.reads_context else [sentences]

    def _tag_texts(self, texts: Iterator[object]) -> Iterator[list[Sentence]]:
        waiting = []
        token_count = 0
        for text in texts:
            waiting.append(TaggedText(self.tokeniser.sentences(_as_text(text))))
            token_count += 1 + sum(map(len, waiting[-1]))
            if token_count >= _WAITING_TOKENS:
                self._annotate_documents(waiting)
                yield from waiting
                waiting = []
                token_count = 0
        self._annotate_documents(waiting)
        yield from waiting

    def _annotate_documents(self, documents: Sequence[Sequence[Sentence]]) -> None:
        """Annotate sentences of raw text, which name no document, with each list as one."""
        for number, document in enumerate(documents):
            name = str(number)
            for sentence in document:
                sentence.document = name
        sentences = list(chain.from_iterable(documents))
        self.annotate(sentences)
        for sentence in sentences:
            sentence.document = None

    def _corrector(self, corrections: Given) -> Callable[[list[Sentence]], list[Sentence]]:
        if corrections is None:
            return lambda sentences: sentences
        from sensetag.tagger.corrections import Corrections

        opened = Corrections.open(corrections, self)
        return lambda sentences: TaggedText(opened.apply(sentences)[0])

    def _label_names(self, labelling: Labelling) -> list[str]:
        names: list[str] = np.array(self.decoder.labels, object)[labelling.path].tolist()
        return names

    def _fill_in(self, sentences: Sequence[Sentence], labelling: Labelling) -> None:
        """Set the columns of `sentences` from their `labelling`."""
        slices = _token_slices(sentences)
        labels = self._label_names(labelling)
        lemmatiser = self.lemmas
        for sentence, tokens in zip(sentences, slices, strict=True):
            sentence.labels = labels[tokens]
            sentence.lemmatiser = lemmatiser
        if labelling.confidences is not None:
            confidences = labelling.confidences.tolist()
            for sentence, tokens in zip(sentences, slices, strict=True):
                sentence.confidences = confidences[tokens]
        if labelling.senses is not None and labelling.sense_confidences is not None:
            sense_confidences = labelling.sense_confidences.tolist()
            for sentence, tokens in zip(sentences, slices, strict=True):
                sentence.senses = labelling.senses[tokens]
                sentence.sense_confidences = sense_confidences[tokens]

    def save(self, folder: str | Path, notes: str = "", shares_with: Sequence[str] = ()) -> None:
        """Store the model with its card.

        Args:
            folder: A new or empty folder, or that of a model to replace.
            notes: Text to add to the card.
            shares_with: For a built-in model, others whose files it need not repeat.
        """
        with storage.create(folder, KIND, shares_with) as draft:
            draft.settings.update(
                system=self.system,
                scorer=self.scorer.kind,
                language=self.language,
                classes=self.classes,
                temperature=self.temperature,
                pools_names=self.pools_names,
                transitions=self.decoder.transitions is not None,
            )
            if self.decoder.transitions is not None:
                draft.add_array("transitions", self.decoder.transitions)
            if self.new_classes is None:
                self.features.write(draft)
            else:
                draft.settings["lexicon_by_language"] = self.new_classes
                replace(self.features, lexicon=None).write(draft)
            self.scorer.write(draft)
            draft.provenance.update(self.provenance)
            facts = {
                "system": self.system,
                "language": self.language,
                "reads": ", ".join(self.columns),
                "pos_tagset": self.features.inputs.tagset,
                "classes": len(self.classes),
            }
            draft.write_card("A sensetag tagger", facts | self.provenance, notes)
        self.hash = storage.open_stored(folder).hash

    @classmethod
    def load(cls, model: str | Path | None = None, language: str | None = None) -> Model:
        """Open `model`, a built-in name or a folder, or else the large model of the `language`."""
        name = model or default_model(language)
        stored = storage.open_stored(storage.locate(name), KIND)
        settings = stored.settings
        if not systems.is_tagger(stored):
            raise SensetagError(f"{name} is not a tagger: give en-large, or one made by `train`")
        language = _checked_language(str(name), settings["language"], language)
        features = Features.read(stored)
        new_classes = settings.get("lexicon_by_language")
        if new_classes is not None:
            features = replace(features, lexicon=wordnet_of(language, new_classes))
        transitions = stored.array("transitions") if settings["transitions"] else None
        return cls(
            system=settings["system"],
            features=features,
            scorer=systems.load(stored, features),
            decoder=Decoder(settings["classes"], transitions),
            language=language,
            temperature=settings["temperature"],
            provenance=stored.provenance,
            hash=stored.hash,
            pools_names=settings.get("pools_names", False),
            new_classes=new_classes,
        )


def _checked_language(model: str, own: str | None, wanted: str | None) -> str | None:
    if not wanted:
        return own
    code = two_letter_code(wanted.strip())
    if own and own != code:
        problem = f"{model} tags the language {own}, and not {code}: give "
        raise SensetagError(problem, Option("model", default_model(code)), " for that")
    return code


def _queued(items: Iterable[Item], queue: deque[Item]) -> Iterator[Item]:
    """Yield `items`, and append each to `queue` first."""
    for item in items:
        queue.append(item)
        yield item


def _token_slices(sentences: Sequence[Sentence]) -> list[slice]:
    """Return where each sentence's tokens lie among those of all."""
    ends = list(accumulate([len(sentence.forms) for sentence in sentences]))
    return list(map(slice, [0, *ends], ends))


def _sentence_list(sentences: Iterable[Sentence]) -> list[Sentence]:
    if isinstance(sentences, Iterable) and not isinstance(sentences, str | bytes):
        sentences = list(sentences)
        if all(issubclass(kind, Sentence) for kind in set(map(type, sentences))):
            return sentences
    raise TypeError(
        "this takes a list of Sentence objects, such as [Sentence(['The', 'dog'])]. "
        "For one raw text use tag(text), and for many, tag_many(texts)"
    )


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    # As pandas, NumPy and Polars print what is missing.
    if str(value) in ("None", "nan", "<NA>", "NaT"):
        return ""
    raise TypeError(f"tag_many() takes strings, and one text is of type {type(value).__name__}")
