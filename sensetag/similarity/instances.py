"""Finds what there is to disambiguate: words and multiword units, with their senses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, chunks
from sensetag.corpora.raganato import Item
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wordnet.graph import PARTS_OF_SPEECH
from sensetag.similarity.bags import Array
from sensetag.similarity.inventory import Inventory, lemma_key
from sensetag.tagger.model import Model

MIN_WORDS_TO_TAG = 3

_POS_OF_PREFIX = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
# SUPERSENSES by PARTS_OF_SPEECH.
_HAS_POS = np.array([[name.startswith(each) for each in _POS_OF_PREFIX] for name in SUPERSENSES])


@dataclass(frozen=True, slots=True)
class Instance:
    """The words at positions `tokens`, and their possible senses: none if WordNet lacks them."""

    text: str
    tokens: range
    senses: tuple[int, ...]
    # The tagger's probability of each of SUPERSENSES, where it is to be trusted.
    evidence: Array | None = None


@dataclass(frozen=True, slots=True)
class Context:
    """A sentence with its instances."""

    sentence: Sentence
    instances: Sequence[Instance]


class InstanceFinder:
    """The tagger gives the parts of speech and the multiword units, and WordNet the senses."""

    def __init__(self, inventory: Inventory, tagger: Model) -> None:
        self._inventory, self._tagger = inventory, tagger

    def in_texts(self, texts: Sequence[Sequence[Sentence]]) -> list[list[Context]]:
        found = list(map(self.in_fragment, texts))
        untagged = [x for text, own in zip(texts, found, strict=True) if not own for x in text]
        tagged = iter(self.in_sentences(untagged))
        return [own or list(islice(tagged, len(x))) for x, own in zip(texts, found, strict=True)]

    def in_sentences(self, sentences: Sequence[Sentence]) -> list[Context]:
        tagged = self._tagged(sentences)
        return [
            Context(sentence, list(self._tagged_instances(sentence.forms, labels, evidence)))
            for sentence, (labels, evidence) in zip(sentences, tagged, strict=True)
        ]

    def in_fragment(self, sentences: Sequence[Sentence], pos: str = "") -> list[Context]:
        """The instances of a text that is one WordNet entry or too short to tag, and else nothing.

        Without `pos`, every part of speech is possible, as in the paper's Table 4.
        """
        if len(sentences) != 1:
            return []
        forms = sentences[0].forms
        words = [at for at, form in enumerate(forms) if any(map(str.isalnum, form))]
        tokens = range(words[0], words[-1] + 1) if words else range(0)
        whole = " ".join(forms[tokens.start : tokens.stop])
        if senses := self._inventory.senses(whole, pos) or self._inventory.senses(whole):
            return [Context(sentences[0], [Instance(whole, tokens, senses)])]
        if len(words) >= MIN_WORDS_TO_TAG:
            return []
        instances = [
            Instance(forms[at], range(at, at + 1), self._inventory.senses(forms[at]))
            for at in words
            if _is_content_word(forms[at])
        ]
        return [Context(sentences[0], instances)]

    def in_items(self, sentences: Sequence[Sequence[Item]]) -> list[Context]:
        """The instances of Raganato's XML, which come with their lemma and part of speech."""
        tokens = [[item.form.replace("_", " ").split() or ["_"] for item in s] for s in sentences]
        plain = [Sentence([form for forms in each for form in forms]) for each in tokens]
        contexts = []
        # A tagger that scores senses is asked for those, which tell more than its classes do.
        blank: list[tuple[list[str], Any]] = [([], None)] * len(plain)
        tagged = blank if self._tagger.has_senses else self._tagged(plain)
        for items, forms, sentence, (_, evidence) in zip(
            sentences, tokens, plain, tagged, strict=True
        ):
            starts = np.cumsum([0, *map(len, forms)]).tolist()
            instances = [
                Instance(
                    item.form,
                    range(start, stop),
                    self._item_senses(item),
                    None if evidence is None else evidence[start],
                )
                for item, start, stop in zip(items, starts, starts[1:], strict=False)
                if item.id
            ]
            contexts.append(Context(sentence, instances))
        return contexts

    def _item_senses(self, item: Item) -> tuple[int, ...]:
        pos = item.pos or PARTS_OF_SPEECH
        exact = self._inventory.wordnet.senses(lemma_key(item.lemma), pos)
        return (
            tuple(exact)
            or self._inventory.senses(item.lemma, pos)
            or self._inventory.senses(item.lemma)
        )

    def _tagged(self, sentences: Sequence[Sentence]) -> list[tuple[list[str], Array]]:
        """For each sentence, its labels, and the probabilities of SUPERSENSES at each token."""
        columns = np.array(self._tagger.classes)[:, None] == np.array(SUPERSENSES)
        return [(labels, rows[:, 1:] @ columns) for labels, rows in self._tagger.predict(sentences)]

    def _tagged_instances(
        self, forms: Sequence[str], labels: Sequence[str], evidence: Array
    ) -> Iterator[Instance]:
        spans = {start: (stop, name) for start, stop, name in chunks(labels)}
        start = 0
        while start < len(forms):
            stop, name = spans.get(start, (start + 1, OUTSIDE))
            if name == OUTSIDE and not _is_content_word(forms[start]):
                start = stop
                continue
            instance = self._instance(forms, range(start, stop), name, evidence[start])
            is_name = (
                name.startswith("noun") and forms[start].istitle() and forms[stop - 1].istitle()
            )
            if stop > start + 1 and not instance.senses and not is_name:
                # WordNet lacks the expression, so its words stand alone.
                stop, name = start + 1, OUTSIDE
                instance = self._instance(forms, range(start, stop), name, evidence[start])
            if _is_content_word(forms[start]) or (name != OUTSIDE and (instance.senses or is_name)):
                yield instance
            start = stop

    def _instance(
        self, forms: Sequence[str], tokens: range, label: str, evidence: Array
    ) -> Instance:
        """Takes the label's part of speech or, if WordNet has no such word, the next likeliest."""
        text = " ".join(forms[tokens.start : tokens.stop])
        named = _POS_OF_PREFIX.get(label.partition(".")[0])
        probabilities = dict(zip(PARTS_OF_SPEECH, (evidence @ _HAS_POS).tolist(), strict=True))
        ranked = sorted(probabilities, key=lambda pos: (pos != named, -probabilities[pos]))
        senses = next(filter(None, (self._inventory.senses(text, pos) for pos in ranked)), ())
        return Instance(text, tokens, senses, evidence)


def _is_content_word(form: str) -> bool:
    return any(map(str.isalpha, form)) and word_key(form) not in STOP_WORDS
