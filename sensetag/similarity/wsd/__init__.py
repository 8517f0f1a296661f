"""Word sense disambiguation: from raw text or Raganato's XML to WordNet senses.

A large model gives senses as it tags. With any other tagger, and with the method `lesk`, senses
are scored by their glosses.
"""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from sensetag.core.errors import Option, SensetagError
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.raganato import Item
from sensetag.corpora.sentence import Sentence
from sensetag.similarity.resources import DEFAULT_SPACE, Resources
from sensetag.similarity.vectors import content_words, normalise
from sensetag.similarity.wsd.instances import Context, Instance, InstanceFinder
from sensetag.similarity.wsd.lesk import CandidateSenses, weigh_by_inverse_gloss_frequency
from sensetag.tagger.contexts import cut_passages
from sensetag.tagger.model import default_model
from sensetag.tagger.senses import Target

if TYPE_CHECKING:
    from sensetag.wordspace.index import Index

Method = Literal["full", "lesk"]
# A sense and its score, or None for an instance that has no sense.
Choice = tuple[int, float] | None

# Glosses are compared with a document in stretches of this many sentences, counted from its start.
_STRETCH_SENTENCES = 300

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Meaning:
    """The sense chosen for a word or a multiword unit.

    Attributes:
        start: For raw text, the offset of its first character.
        end: For raw text, the offset after its last character.
        text: Its words as they are written.
        key: The sense key, or `wikipedia:Title` for a page of the index.
        supersense: The sense's class in WordNet. A page has none.
        score: The sense's probability. With the method `lesk`, and for a page, it is Lesk's score.
        gloss: The sense's definition, or the page's lead.
    """

    start: int | None
    end: int | None
    text: str
    key: str
    supersense: str | None
    score: float
    gloss: str


class Disambiguator:
    """Chooses WordNet senses for English words.

    Args:
        model: The tagger: `en-large`, `en` or a folder. By default `en-large`, or `en` for `lesk`
            and for a `space` that no `index` needs.
        method: `full` is the best that the tagger allows, and `lesk` is the paper's method.
        index: Where a word that WordNet lacks is looked up. Without one, it is left out.
        space: The word space in which glosses are compared: a built-in name or a folder.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        method: Method = "full",
        index: Index | None = None,
        space: str | Path = DEFAULT_SPACE,
    ) -> None:
        if method not in get_args(Method):
            raise SensetagError("there is no ", Option("method", method), ": choose full or lesk")
        if model is None:
            asks_for_glosses = method == "lesk" or (space != DEFAULT_SPACE and index is None)
            model = "en" if asks_for_glosses else default_model("en")
        self.resources = Resources(model, space)
        self.method = method
        self.index = index
        if space != DEFAULT_SPACE and index is None and self.uses_model_senses:
            logger.warning(
                "%s needs no word space, so %s is unused. The model en uses one", model, space
            )

    @property
    def uses_model_senses(self) -> bool:
        """Whether the tagger itself gives the senses, so that no gloss is compared."""
        return self.method == "full" and self.resources.tagger.scorer.can_score_senses

    @property
    def _finder(self) -> InstanceFinder:
        return InstanceFinder(self.resources.inventory, self.resources.tagger)

    def disambiguate(self, text: str | Iterable[Sentence]) -> Iterator[Meaning]:
        """Yield the meanings of the words of `text`, which is raw text or sentences, in order."""
        if isinstance(text, str):
            # Sentences of one named source are read as one document.
            text = self.resources.tagger.tokeniser.sentences(text, "document")
        for _, meanings in self.by_sentence(text):
            yield from meanings

    def by_sentence(
        self, sentences: Iterable[Sentence]
    ) -> Iterator[tuple[Sentence, list[Meaning]]]:
        """Yield each of `sentences`, with the meanings of its words."""
        sentences = map(_checked, sentences)
        if self.uses_model_senses:
            sentences, to_copy = tee(sentences)
            passages = cut_passages(sentence.with_labels(None) for sentence in to_copy)
            tagged = chain.from_iterable(self.resources.tagger.annotate_blocks(passages))
            yield from zip(sentences, map(self.of_tagged, tagged), strict=True)
            return
        for stretches in _batches_of_stretches(sentences):
            texts = self._finder.in_texts(stretches)
            choices = iter(self._choose_by_glosses(texts))
            for context in chain.from_iterable(texts):
                own_choices = islice(choices, len(context.instances))
                yield context.sentence, self._meanings(context, own_choices)

    def of_tagged(self, sentence: Sentence) -> list[Meaning]:
        """Return the meanings in a `sentence` that a model with senses has annotated."""
        assert sentence.labels is not None
        context = Context(sentence, list(self._finder.in_labelled(sentence.forms, sentence.labels)))
        if sentence.senses is None:
            # A frozen encoder, such as `multi`, gives senses only when it is asked.
            return self._meanings(context, self._choose_by_model([context]))
        choices = [self._tagged_choice(sentence, instance) for instance in context.instances]
        return self._meanings(context, choices)

    def answer(self, sentences: Sequence[Sequence[Item]]) -> Iterator[tuple[str, Meaning | None]]:
        """Yield the id of each instance in the `sentences` of a Raganato text, with its meaning."""
        contexts = self._finder.in_items(sentences)
        choices: list[Choice] = []
        for start in range(0, len(contexts), _STRETCH_SENTENCES):
            stretch = contexts[start : start + _STRETCH_SENTENCES]
            if self.uses_model_senses:
                choices += self._choose_by_model(stretch)
            else:
                choices += self._choose_by_glosses([self._finder.with_class_probabilities(stretch)])
        ids = [item.id for items in sentences for item in items if item.id]
        places = [(each.sentence, instance) for each in contexts for instance in each.instances]
        for identifier, (sentence, instance), choice in zip(ids, places, choices, strict=True):
            yield identifier, self._meaning(sentence, instance, choice)

    def _choose_by_glosses(self, texts: Sequence[Sequence[Context]]) -> list[Choice]:
        candidates = CandidateSenses(texts, self.resources.wordnet, self.resources.vectors)
        scores = candidates.lesk if self.method == "lesk" else candidates.probabilities
        return [
            None if best is None else (int(candidates.senses[best]), float(scores[best]))
            for best in candidates.best(scores)
        ]

    def _choose_by_model(self, contexts: Sequence[Context]) -> list[Choice]:
        """Return the model's choice among the senses of each instance of one document."""
        wordnet = self.resources.wordnet
        instances = []
        targets = []
        for row, context in enumerate(contexts):
            for instance in context.instances:
                instances.append(instance)
                senses = list(instance.senses)
                if senses:
                    synsets = [wordnet.offset_id(each) for each in wordnet.synset_of_sense[senses]]
                    weights = wordnet.tag_counts[senses] + 1 / wordnet.sense_numbers[senses]
                    targets.append(Target(row, instance.tokens, synsets, weights.tolist()))
        document = [Sentence(context.sentence.forms, source="document") for context in contexts]
        log_probabilities = iter(self.resources.tagger.sense_scores(document, targets))
        choices: list[Choice] = []
        for instance in instances:
            if instance.senses:
                probabilities = np.exp(next(log_probabilities))
                choices.append(
                    (instance.senses[probabilities.argmax()], float(probabilities.max()))
                )
            else:
                choices.append(None)
        return choices

    def _tagged_choice(self, sentence: Sentence, instance: Instance) -> Choice:
        """Return the sense that the model gave an instance, or else its commonest sense."""
        assert sentence.senses is not None
        assert sentence.sense_confidences is not None
        wordnet = self.resources.wordnet
        start = instance.tokens.start
        synset_name = sentence.senses[start]
        if synset_name is not None:
            for sense in instance.senses:
                if wordnet.name(wordnet.synset_of_sense[sense]) == synset_name:
                    return sense, sentence.sense_confidences[start]
        # The model gives a name no sense where it is not the one that WordNet lists.
        if not instance.senses or instance.is_name:
            return None
        counts = wordnet.tag_counts[list(instance.senses)] + 1
        return instance.senses[counts.argmax()], float(counts.max() / counts.sum())

    def _meanings(self, context: Context, choices: Iterable[Choice]) -> list[Meaning]:
        chosen = zip(context.instances, choices, strict=True)
        meanings = (self._meaning(context.sentence, instance, each) for instance, each in chosen)
        return list(filter(None, meanings))

    def _meaning(self, sentence: Sentence, instance: Instance, choice: Choice) -> Meaning | None:
        if choice is None:
            return self._look_up_page(sentence, instance)
        wordnet = self.resources.wordnet
        sense, score = choice
        synset = wordnet.synset_of_sense[sense]
        supersense = SUPERSENSES[wordnet.supersenses[synset]]
        start, end, text = _locate(sentence, instance)
        key = wordnet.key(sense)
        return Meaning(start, end, text, key, supersense, score, wordnet.definition(synset))

    def _look_up_page(self, sentence: Sentence, instance: Instance) -> Meaning | None:
        """Return the best page of this name by Lesk, with each page's lead as its gloss."""
        start, end, text = _locate(sentence, instance)
        pages = self.index.lookup(text.replace("_", " ")) if self.index else []
        if not pages:
            return None
        vectors = self.resources.vectors
        leads = vectors.bags([content_words(f"{page.title} {page.lead}") for page in pages])
        glosses = vectors.centred_sums(weigh_by_inverse_gloss_frequency(leads, [len(pages)]))
        others = [form for i, form in enumerate(sentence.forms) if i not in instance.tokens]
        context = vectors.centred_sums(vectors.bags([content_words(" ".join(others))]))
        cosines = normalise(glosses) @ normalise(context)[0]
        page = pages[cosines.argmax()]
        key = f"wikipedia:{page.title.replace(' ', '_')}"
        return Meaning(start, end, text, key, None, float(cosines.max()), page.lead)


def _checked(sentence: Sentence) -> Sentence:
    if not isinstance(sentence, Sentence):
        raise TypeError("give one string or some Sentence objects. For many texts, call it on each")
    return sentence


def _batches_of_stretches(sentences: Iterable[Sentence]) -> Iterator[list[list[Sentence]]]:
    """Yield batches of whole stretches, so that no result depends on what shares its batch."""
    batch = []
    size = 0
    for _, document in groupby(sentences, lambda sentence: (sentence.source, sentence.document)):
        while stretch := list(islice(document, _STRETCH_SENTENCES)):
            batch.append(stretch)
            size += len(stretch)
            if size >= _STRETCH_SENTENCES:
                yield batch
                batch = []
                size = 0
    if batch:
        yield batch


def _locate(sentence: Sentence, instance: Instance) -> tuple[int | None, int | None, str]:
    """Return an instance's character offsets, if it is in raw text, and its text as written."""
    if not sentence.offsets or sentence.text is None:
        return None, None, instance.text
    origin, _ = sentence.offsets[0]
    start, _ = sentence.offsets[instance.tokens[0]]
    _, end = sentence.offsets[instance.tokens[-1]]
    return start, end, " ".join(sentence.text[start - origin : end - origin].split())


def score_keys(gold: Mapping[str, set[str]], answers: Mapping[str, str]) -> dict[str, float]:
    """Return precision, recall and F1, from 0 to 100. Any of an instance's gold keys is right."""
    judged = [key in gold[instance] for instance, key in answers.items() if instance in gold]
    right = 100 * sum(judged)
    return {
        "precision": right / max(len(judged), 1),
        "recall": right / len(gold),
        "f1": 2 * right / (len(judged) + len(gold)),
    }
