"""Finds what there is to disambiguate: words and multiword units, with their possible senses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, chunks
from sensetag.corpora.raganato import Item
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wordnet.graph import PARTS_OF_SPEECH
from sensetag.similarity.inventory import Inventory, as_lemma
from sensetag.similarity.vectors import Array
from sensetag.tagger.model import Model

MIN_WORDS_TO_TAG = 3

_POS_OF_PREFIX = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
# Shape (SUPERSENSES, PARTS_OF_SPEECH).
_HAS_POS = np.array([[name.startswith(each) for each in _POS_OF_PREFIX] for name in SUPERSENSES])


@dataclass(frozen=True, slots=True)
class Instance:
    """A word or a multiword unit to disambiguate.

    Attributes:
        text: Its words.
        tokens: Their positions in the sentence.
        senses: Its candidate senses: none if WordNet lacks it.
        class_probabilities: The tagger's probability of each of SUPERSENSES, if it was asked.
        is_name: Whether it is capitalised, and tagged as a noun.
    """

    text: str
    tokens: range
    senses: tuple[int, ...]
    class_probabilities: Array | None = None
    is_name: bool = False


@dataclass(frozen=True, slots=True)
class Context:
    """A sentence with its instances."""

    sentence: Sentence
    instances: Sequence[Instance]


@dataclass(frozen=True)
class InstanceFinder:
    """The tagger gives the parts of speech and the multiword units, and WordNet the senses."""

    inventory: Inventory
    tagger: Model

    def in_texts(self, texts: Sequence[Sequence[Sentence]]) -> list[list[Context]]:
        """Return the contexts of each text, which is tagged unless it is a fragment."""
        contexts = list(map(self.in_fragment, texts))
        to_tag = [row for row, found in enumerate(contexts) if not found]
        tagged = iter(self.in_sentences([sentence for row in to_tag for sentence in texts[row]]))
        for row in to_tag:
            contexts[row] = [next(tagged) for _ in texts[row]]
        return contexts

    def in_sentences(self, sentences: Sequence[Sentence]) -> list[Context]:
        """Tag `sentences`, and return their contexts."""
        contexts = []
        for sentence, (labels, probabilities) in zip(sentences, self._tag(sentences), strict=True):
            instances = self.in_labelled(sentence.forms, labels, probabilities)
            contexts.append(Context(sentence, list(instances)))
        return contexts

    def in_fragment(self, sentences: Sequence[Sentence], pos: str = "") -> list[Context]:
        """Return the context of a text that is one WordNet entry or too short to tag, or else [].

        Without `pos`, every part of speech is possible, as in the paper's Table 4.
        """
        if len(sentences) != 1:
            return []
        forms = sentences[0].forms
        words = [position for position, form in enumerate(forms) if any(map(str.isalnum, form))]
        tokens = range(words[0], words[-1] + 1) if words else range(0)
        whole = " ".join(forms[tokens.start : tokens.stop])
        senses = self.inventory.senses(whole, pos) or self.inventory.senses(whole)
        if senses:
            return [Context(sentences[0], [Instance(whole, tokens, senses)])]
        if len(words) >= MIN_WORDS_TO_TAG:
            return []
        instances = [
            Instance(form, range(position, position + 1), self.inventory.senses(form))
            for position, form in enumerate(forms)
            if _is_content_word(form)
        ]
        return [Context(sentences[0], instances)]

    def in_labelled(
        self, forms: Sequence[str], labels: Sequence[str], probabilities: Array | None = None
    ) -> Iterator[Instance]:
        """Yield the instances of a sentence. `probabilities` has shape (tokens, SUPERSENSES)."""
        spans = {start: (stop, supersense) for start, stop, supersense in chunks(labels)}
        start = 0
        while start < len(forms):
            stop, supersense = spans.get(start, (start + 1, OUTSIDE))
            is_content = _is_content_word(forms[start])
            if supersense != OUTSIDE or is_content:
                row = None if probabilities is None else probabilities[start]
                instance = self._instance(forms, range(start, stop), supersense, row)
                is_known = bool(instance.senses) or instance.is_name
                if stop > start + 1 and not is_known:
                    # WordNet lacks the expression, so its words stand alone.
                    stop = start + 1
                    instance = self._instance(forms, range(start, stop), OUTSIDE, row)
                if is_content or is_known:
                    yield instance
            start = stop

    def _instance(
        self, forms: Sequence[str], tokens: range, supersense: str, probabilities: Array | None
    ) -> Instance:
        """Return an instance in its class's PoS or, if WordNet has none, the next likeliest."""
        text = " ".join(forms[tokens.start : tokens.stop])
        own_pos = _POS_OF_PREFIX.get(supersense.partition(".")[0], "")
        senses = self.inventory.senses(text, own_pos)
        if not senses and probabilities is None:
            senses = self.inventory.senses(text)
        elif not senses:
            likeliest_first = np.argsort(-(probabilities @ _HAS_POS), kind="stable")
            by_pos = (self.inventory.senses(text, PARTS_OF_SPEECH[i]) for i in likeliest_first)
            senses = next(filter(None, by_pos), ())
        is_capitalised = forms[tokens[0]].istitle() and forms[tokens[-1]].istitle()
        return Instance(text, tokens, senses, probabilities, own_pos == "n" and is_capitalised)

    def in_items(self, sentences: Sequence[Sequence[Item]]) -> list[Context]:
        """Return the contexts of Raganato's XML, whose instances bring their lemma and PoS."""
        contexts = []
        for items in sentences:
            forms: list[str] = []
            instances = []
            for item in items:
                start = len(forms)
                forms += item.form.replace("_", " ").split() or ["_"]
                if item.id:
                    tokens = range(start, len(forms))
                    instances.append(Instance(item.form, tokens, self._item_senses(item)))
            contexts.append(Context(Sentence(forms), instances))
        return contexts

    def _item_senses(self, item: Item) -> tuple[int, ...]:
        pos = item.pos or PARTS_OF_SPEECH
        exact = tuple(self.inventory.wordnet.senses(as_lemma(item.lemma), pos))
        return exact or self.inventory.senses(item.lemma, pos) or self.inventory.senses(item.lemma)

    def with_class_probabilities(self, contexts: Sequence[Context]) -> list[Context]:
        """Tag the sentences of `contexts`, and give each instance its class probabilities."""
        tagged = self._tag([context.sentence for context in contexts])
        completed = []
        for context, (_, probabilities) in zip(contexts, tagged, strict=True):
            instances = [
                replace(instance, class_probabilities=probabilities[instance.tokens.start])
                for instance in context.instances
            ]
            completed.append(Context(context.sentence, instances))
        return completed

    def _tag(self, sentences: Sequence[Sentence]) -> list[tuple[list[str], Array]]:
        """Return each sentence's labels, and its probabilities, shape (tokens, SUPERSENSES)."""
        columns = np.array(self.tagger.classes)[:, None] == np.array(SUPERSENSES)
        # The tagger's first column is that of `O`.
        return [(labels, rows[:, 1:] @ columns) for labels, rows in self.tagger.predict(sentences)]


def _is_content_word(form: str) -> bool:
    return any(map(str.isalpha, form)) and word_key(form) not in STOP_WORDS
