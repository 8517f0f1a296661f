"""Word sense disambiguation: from raw text or Raganato's XML to WordNet senses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import TYPE_CHECKING, Literal

from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.raganato import Item
from sensetag.corpora.sentence import Sentence
from sensetag.similarity.bags import normalise
from sensetag.similarity.lesk import Candidates
from sensetag.similarity.resources import Resources
from sensetag.similarity.units import Passage, Unit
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
    """`lesk` is the paper's method; `full` adds the tagger's evidence and a wider context.

    A word that WordNet lacks is looked up in `index`, and is otherwise left out.
    """

    def __init__(
        self,
        resources: Resources | None = None,
        method: Method = "full",
        index: Index | None = None,
    ) -> None:
        self.resources, self.method, self.index = resources or Resources(), method, index

    def disambiguate(self, text: str | Iterable[Sentence]) -> Iterator[Meaning]:
        """The meanings of the words of raw text, or of sentences, in order."""
        finder = self.resources.units
        sentences = (
            self.resources.tagger.tokeniser.sentences(text) if isinstance(text, str) else text
        )
        for _, document in groupby(
            sentences, lambda sentence: (sentence.source, sentence.document)
        ):
            while batch := list(islice(document, _BATCH_SENTENCES)):
                passages = finder.in_fragment(batch) or finder.in_sentences(batch)
                yield from filter(None, self._choose(passages))

    def answer(self, sentences: Sequence[Sequence[Item]]) -> Iterator[tuple[str, Meaning | None]]:
        """The id of each instance of one Raganato text, with its meaning."""
        for start in range(0, len(sentences), _BATCH_SENTENCES):
            batch = sentences[start : start + _BATCH_SENTENCES]
            ids = [item.id for items in batch for item in items if item.id]
            yield from zip(ids, self._choose(self.resources.units.in_items(batch)), strict=True)

    def _choose(self, passages: Sequence[Passage]) -> Iterator[Meaning | None]:
        wordnet = self.resources.wordnet
        found = Candidates([passages], self.resources.inventory, self.resources.vectors)
        scores = found.lesk if self.method == "lesk" else found.probabilities
        units = ((passage.sentence, unit) for passage in passages for unit in passage.units)
        for (sentence, unit), best in zip(units, found.best(scores), strict=True):
            if best is None:
                yield self._find_page(sentence, unit)
                continue
            key, synset = wordnet.key(found.senses[best]), found.synsets[best]
            supersense, gloss = SUPERSENSES[wordnet.supersenses[synset]], wordnet.definition(synset)
            yield Meaning(*_place(sentence, unit), key, supersense, float(scores[best]), gloss)

    def _find_page(self, sentence: Sentence, unit: Unit) -> Meaning | None:
        """Lesk again, over the pages of this name: a page's lead is its gloss."""
        start, end, text = _place(sentence, unit)
        pages = self.index.lookup(text.replace("_", " ")) if self.index else []
        if not pages:
            return None
        vectors = self.resources.vectors
        leads = vectors.bags([content_words(f"{page.title} {page.lead}") for page in pages])
        glosses = vectors.add_distinctive(weigh_by_inverse_gloss_frequency(leads, [len(pages)]))
        others = [form for at, form in enumerate(sentence.forms) if at not in unit.tokens]
        context = vectors.add_distinctive(vectors.bags([content_words(" ".join(others))]))
        cosines = normalise(glosses) @ normalise(context)[0]
        page = pages[cosines.argmax()]
        key = f"wikipedia:{page.title.replace(' ', '_')}"
        return Meaning(start, end, text, key, None, float(cosines.max()), page.lead)


def _place(sentence: Sentence, unit: Unit) -> tuple[int | None, int | None, str]:
    if not sentence.offsets or sentence.text is None:
        return None, None, unit.text
    start, end = sentence.offsets[unit.tokens[0]][0], sentence.offsets[unit.tokens[-1]][1]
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
