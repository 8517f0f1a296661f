"""One side of a batch of pairs: its texts, and what the measures need to know of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
from scipy import sparse

from sensetag.corpora.pair_columns import is_sense
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.corpora.text.words import word_key
from sensetag.similarity.bags import Array, groups, one_hot
from sensetag.similarity.instances import Context, Instance
from sensetag.similarity.lesk import CandidateSenses
from sensetag.similarity.levels import split_pos
from sensetag.similarity.resources import Resources
from sensetag.similarity.synset_graph import page_rank
from sensetag.similarity.word_vectors import content_words


class Fragments:
    """Texts, words such as `dog#n`, or senses. A sense is its own word, with that meaning alone."""

    def __init__(self, items: Sequence[str], resources: Resources) -> None:
        self.resources, self._items = resources, items
        self.senses = [resources.wordnet.find_sense(x) if is_sense(x) else None for x in items]
        self.texts = [
            split_pos(item)[0] if sense is None else resources.inventory.word(sense)
            for item, sense in zip(items, self.senses, strict=True)
        ]

    @cached_property
    def glossed(self) -> "Fragments":
        """The same with its gloss in place of each sense, which is how the paper reads one."""
        if all(sense is None for sense in self.senses):
            return self
        synsets, gloss = self.resources.wordnet.synset_of_sense, self.resources.inventory.gloss
        given = zip(self._items, self.senses, strict=True)
        items = [item if sense is None else gloss(synsets[sense]) for item, sense in given]
        return Fragments(items, self.resources)

    @cached_property
    def sentences(self) -> list[list[Sentence]]:
        return [list(self.resources.tagger.tokeniser.sentences(text)) for text in self.texts]

    @cached_property
    def contexts(self) -> list[list[Context]]:
        """Each text's sentences, with the instances that carry meaning."""
        finder, contexts = self.resources.instances, []
        for item, sense, text, sentences in zip(
            self._items, self.senses, self.texts, self.sentences, strict=True
        ):
            if sense is not None:
                contexts.append([Context(Sentence([text]), [Instance(text, range(1), (sense,))])])
            else:
                contexts.append(finder.in_fragment(sentences, split_pos(item)[1]))
        untagged = [row for row, found in enumerate(contexts) if not found]
        tagged = iter(finder.in_sentences([s for row in untagged for s in self.sentences[row]]))
        for row in untagged:
            contexts[row] = [
                replace(
                    each,
                    instances=[u for u in each.instances if word_key(u.text) not in STOP_WORDS],
                )
                for each in islice(tagged, len(self.sentences[row]))
            ]
        return contexts

    @cached_property
    def candidates(self) -> CandidateSenses:
        return CandidateSenses(self.contexts, self.resources.inventory, self.resources.vectors)

    @cached_property
    def instance_counts(self) -> list[int]:
        return [sum(len(context.instances) for context in text) for text in self.contexts]

    def synsets_of_instances(self, scores: Array) -> sparse.csr_array:
        """Instances by synsets, from a score for each candidate sense."""
        found = self.candidates
        columns = one_hot(found.synsets, len(self.resources.wordnet))
        return groups(found.sizes, scores) @ columns

    @cached_property
    def words(self) -> list[list[str]]:
        """The content words, or all the words of a text that has none."""
        return [content_words(text) or text.lower().split() for text in self.texts]

    @cached_property
    def bag_of_synsets(self) -> sparse.csr_array:
        """Every sense of every word, weighted by its Lesk score."""
        return groups(self.instance_counts) @ self.synsets_of_instances(
            self.candidates.lesk.clip(0)
        )

    @cached_property
    def ranked_synsets(self) -> sparse.csr_array:
        """PageRank from each word's best sense, with its Lesk score as the prior."""
        found = self.candidates
        best = [place for place in found.best(found.lesk) if place is not None]
        priors = np.zeros(len(found.senses))
        priors[best] = found.lesk[best].clip(0)
        seeds = groups(self.instance_counts) @ self.synsets_of_instances(priors)
        return page_rank(seeds, self.resources.wordnet.related)
