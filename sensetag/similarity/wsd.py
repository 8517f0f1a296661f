"""Word sense disambiguation: from raw text or Raganato's XML to WordNet senses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.raganato import Item
from sensetag.corpora.sentence import Sentence
from sensetag.similarity.bags import normalise
from sensetag.similarity.instances import Context, Instance
from sensetag.similarity.lesk import SENSE_MODEL_WEIGHTS, CandidateSenses
from sensetag.similarity.resources import Resources
from sensetag.similarity.word_vectors import content_words, weigh_by_inverse_gloss_frequency

if TYPE_CHECKING:
    from sensetag.wordspace.index import Index

Method = Literal["full", "lesk"]
_BATCH_SENTENCES = 300


@dataclass(frozen=True, slots=True)
class Meaning:
    """The sense chosen for a word or a multiword unit. `start` and `end` are character offsets.

    A Wikipedia page has the key `wikipedia:Title`, its lead as the gloss, and no super-sense.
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
        model: The tagger: `en`, `en-large` or a folder. One that scores senses is asked for them.
        method: `lesk` is the paper's method. `full` adds the tagger's evidence and wider context.
        index: Where a word that WordNet lacks is looked up. Without one, it is left out.
        space: The word space: a built-in name or a folder.
    """

    def __init__(
        self,
        model: str | Path = "en",
        method: Method = "full",
        index: Index | None = None,
        space: str | Path = "en-window",
    ) -> None:
        if method not in get_args(Method):
            raise SensetagError(f"there is no --method '{method}': choose full or lesk")
        self.resources, self.method, self.index = Resources(model, space), method, index

    def disambiguate(self, text: str | Iterable[Sentence]) -> Iterator[Meaning]:
        """The meanings of the words of `text`, which is raw text or sentences, in order."""
        if isinstance(text, str):
            # Sentences of one named source share what they say of a name.
            text = self.resources.tagger.tokeniser.sentences(text, "document")
        return (meaning for _, meanings in self.by_sentence(text) for meaning in meanings)

    def by_sentence(
        self, sentences: Iterable[Sentence]
    ) -> Iterator[tuple[Sentence, list[Meaning]]]:
        """Each of `sentences`, with the meanings of its words."""
        sentences = iter(sentences)
        while batch := list(islice(sentences, _BATCH_SENTENCES)):
            documents = [list(each) for _, each in groupby(batch, lambda x: (x.source, x.document))]
            texts = self.resources.instances.in_texts(documents)
            meanings = self._choose(texts)
            for context in chain.from_iterable(texts):
                yield context.sentence, list(filter(None, islice(meanings, len(context.instances))))

    def answer(self, sentences: Sequence[Sequence[Item]]) -> Iterator[tuple[str, Meaning | None]]:
        """The id of each instance in the `sentences` of one Raganato text, with its meaning."""
        for start in range(0, len(sentences), _BATCH_SENTENCES):
            batch = sentences[start : start + _BATCH_SENTENCES]
            ids = [item.id for items in batch for item in items if item.id]
            contexts = self.resources.instances.in_items(batch)
            yield from zip(ids, self._choose([contexts]), strict=True)

    def _choose(self, texts: Sequence[Sequence[Context]]) -> Iterator[Meaning | None]:
        wordnet, tagger = self.resources.wordnet, self.resources.tagger
        found = CandidateSenses(texts, self.resources.inventory, self.resources.vectors)
        if self.method == "lesk":
            scores = found.lesk
        elif tagger.has_senses:
            scores = found.softmax(found.clues_with(tagger) @ SENSE_MODEL_WEIGHTS)
        else:
            scores = found.probabilities
        places = ((x.sentence, each) for x in chain.from_iterable(texts) for each in x.instances)
        for (sentence, instance), best in zip(places, found.best(scores), strict=True):
            if best is None:
                yield self._find_page(sentence, instance)
                continue
            key, synset = wordnet.key(found.senses[best]), found.synsets[best]
            supersense, gloss = SUPERSENSES[wordnet.supersenses[synset]], wordnet.definition(synset)
            yield Meaning(*_place(sentence, instance), key, supersense, float(scores[best]), gloss)

    def _find_page(self, sentence: Sentence, instance: Instance) -> Meaning | None:
        """Lesk again, over the pages of this name: a page's lead is its gloss."""
        start, end, text = _place(sentence, instance)
        pages = self.index.lookup(text.replace("_", " ")) if self.index else []
        if not pages:
            return None
        vectors = self.resources.vectors
        leads = vectors.bags([content_words(f"{page.title} {page.lead}") for page in pages])
        glosses = vectors.add_distinctive(weigh_by_inverse_gloss_frequency(leads, [len(pages)]))
        others = [form for at, form in enumerate(sentence.forms) if at not in instance.tokens]
        context = vectors.add_distinctive(vectors.bags([content_words(" ".join(others))]))
        cosines = normalise(glosses) @ normalise(context)[0]
        page = pages[cosines.argmax()]
        key = f"wikipedia:{page.title.replace(' ', '_')}"
        return Meaning(start, end, text, key, None, float(cosines.max()), page.lead)


def _place(sentence: Sentence, instance: Instance) -> tuple[int | None, int | None, str]:
    if not sentence.offsets or sentence.text is None:
        return None, None, instance.text
    start, end = sentence.offsets[instance.tokens[0]][0], sentence.offsets[instance.tokens[-1]][1]
    origin = sentence.offsets[0][0]
    return start, end, " ".join(sentence.text[start - origin : end - origin].split())


def score_keys(gold: Mapping[str, set[str]], answers: Mapping[str, str]) -> dict[str, float]:
    """Precision, recall and F1, from 0 to 100. An answer is right if it is among the gold keys."""
    judged = [key in gold[instance] for instance, key in answers.items() if instance in gold]
    right = 100 * sum(judged)
    return {
        "precision": right / max(len(judged), 1),
        "recall": right / len(gold),
        "f1": 2 * right / (len(judged) + len(gold)),
    }
