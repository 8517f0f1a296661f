"""Sentences, tokens and spans: what readers yield and taggers return."""

from __future__ import annotations

import copy
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from itertools import accumulate, chain, compress, count, repeat
from operator import itemgetter, sub
from typing import TYPE_CHECKING, Any, Self, TypeVar

from sensetag.core.containers import Memo
from sensetag.core.errors import SensetagError
from sensetag.core.hooks import hook
from sensetag.corpora.labels import UNANNOTATED, with_prefixes
from sensetag.corpora.text.offsets import Offsets
from sensetag.corpora.text.words import word_key

if TYPE_CHECKING:
    from conllu import TokenList

Item = TypeVar("Item")

# NumPy finds the offsets of this many sentences more quickly than a search in each text does.
_MIN_SENTENCES_FOR_NUMPY = 20


@dataclass(frozen=True, slots=True)
class Token:
    """A word with its label.

    Attributes:
        form: The word as it is written.
        label: Its IOB2 label, or `_` if it has none.
        confidence: The label's probability, if a model gave it.
        start: For raw text, the offset of its first character.
        end: For raw text, the offset after its last character.
    """

    form: str
    label: str
    confidence: float | None = None
    start: int | None = None
    end: int | None = None


# Spans and sentences are made in great numbers, and a frozen dataclass takes five times as long.
@dataclass(slots=True, unsafe_hash=True)
class Span:
    """Words of a sentence that share one super-sense.

    Attributes:
        text: The words as they are written.
        supersense: Their class.
        tokens: Their positions in the sentence.
        confidence: The probability of the least certain label, if a model gave them.
        start: For raw text, the offset of the first character.
        end: For raw text, the offset after the last character.
        lemma: The dictionary form in lower case, such as `take place` for `Took place`.
        sense: The WordNet 3.0 synset, such as `bird.n.01`, if the model gives senses.
    """

    text: str
    supersense: str
    tokens: range
    confidence: float | None = None
    start: int | None = None
    end: int | None = None
    lemma: str = ""
    sense: str | None = None


@dataclass(slots=True)
class Sentence:
    """One sentence, column by column. A column has an item a word, or is None.

    Attributes:
        forms: The words, as a list of strings.
        lemmas: Their lemmas.
        pos: Their parts of speech: of CoNLL-U's two columns, UPOS.
        xpos: CoNLL-U's XPOS.
        labels: Their labels, such as `B-noun.animal`. Bare IO labels are given their prefixes.
        confidences: The labels' probabilities.
        offsets: For raw text, each word's start and end in the document.
        text: For raw text, the text from the first word to the last.
        source: The file that it comes from.
        line: The line where it starts.
        document: The name of its document, if the file holds several.
        metadata: What the file says of it or of its document, such as the other cells of its row.
        extra: Further columns, by name.
        lemmatiser: Gives a labelled sentence a lemma a word, for `spans`. A model sets it.
        senses: At the first word of each span, its synset's name or None. A large model sets them.
        sense_confidences: The probability of each of `senses`.

    >>> Sentence("The dog barks")
    Traceback (most recent call last):
    sensetag.core.errors.SensetagError: `forms` must be a list of words, such as ['The', 'dog']. \
For raw text, use the model's tag(text)
    """

    forms: Sequence[str]
    lemmas: Sequence[str] | None = None
    pos: Sequence[str] | None = None
    xpos: Sequence[str] | None = None
    labels: Sequence[str] | None = None
    confidences: Sequence[float] | None = None
    offsets: Sequence[tuple[int, int]] | None = None
    text: str | None = None
    source: str = "text"
    line: int | None = None
    document: str | None = None
    metadata: Mapping[str, str] | None = None
    extra: Mapping[str, Sequence[str]] | None = None
    lemmatiser: Callable[[Sentence], Sequence[str]] | None = field(
        default=None, compare=False, repr=False
    )
    senses: Sequence[str | None] | None = None
    sense_confidences: Sequence[float] | None = None

    def __post_init__(self) -> None:
        try:
            length = len(self.forms)
            # Joining is the quickest test that all are strings.
            "".join(self.forms)
        except TypeError:
            raise _not_words(self.forms) from None
        if isinstance(self.forms, str):
            raise _not_words(self.forms)
        columns = self.lemmas, self.pos, self.xpos, self.labels, self.confidences, self.senses
        for column in columns:
            if column is not None and (len(column) != length or type(column) is str):
                names = [each.name for each in fields(self) if getattr(self, each.name) is column]
                raise _wrong_length(names[0], length)
        if self.labels is not None:
            self.labels = with_prefixes(self.labels)
        if self.extra:
            for name, column in self.extra.items():
                if len(column) != length or isinstance(column, str):
                    raise _wrong_length(f"extra[{name!r}]", length)

    def __len__(self) -> int:
        return len(self.forms)

    def __copy__(self) -> Self:
        # Without this, `copy` would use `__getstate__`, and so lose the lemmatiser.
        duplicate = object.__new__(type(self))
        attributes, slots = _state(self)
        for name, value in {**(attributes or {}), **slots}.items():
            setattr(duplicate, name, value)
        return duplicate

    def __getstate__(self) -> object:
        attributes, slots = _state(self)
        if self.lemmatiser:
            # A lemmatiser holds a whole lexicon, so the lemmas are pickled in its place.
            slots["lemmatiser"] = partial(_known, self.lemmatiser(self))
        return attributes, slots

    def _repr_html_(self) -> str | None:
        return TaggedText([self])._repr_html_()

    def with_labels(
        self,
        labels: Sequence[str] | None,
        confidences: Sequence[float] | None = None,
    ) -> Self:
        """Return a copy of the same type, with these `labels` and `confidences`, and no senses."""
        if type(self) is Sentence:
            # Tagging copies every sentence, and the constructor is four times as quick as `copy`.
            # fmt: off
            return type(self)(
                self.forms, self.lemmas, self.pos, self.xpos, labels, confidences, self.offsets,
                self.text, self.source, self.line, self.document, self.metadata, self.extra,
                self.lemmatiser,
            )
            # fmt: on
        relabelled = copy.copy(self)
        relabelled.labels = labels
        relabelled.confidences = confidences
        relabelled.senses = None
        relabelled.sense_confidences = None
        Sentence.__post_init__(relabelled)
        return relabelled

    @classmethod
    def from_tokenlist(cls, tokens: TokenList) -> Self:
        """Return the syntactic words of `tokens`, from the conllu library, with their labels."""
        sentence = hook("from_tokenlist")(tokens)
        return cls(**{each.name: getattr(sentence, each.name) for each in fields(sentence)})

    def to_tokenlist(self) -> TokenList:
        """Return the sentence for the conllu library, with labels as `Supersense` in MISC."""
        tokens: TokenList = hook("to_tokenlist")(self)
        return tokens

    @property
    def tokens(self) -> list[Token]:
        """The words, each with its label."""
        labels = self.labels or repeat(UNANNOTATED)
        confidences = self.confidences or repeat(None)
        offsets = self.offsets or repeat((None, None))
        rows = zip(self.forms, labels, confidences, offsets, strict=False)
        return [
            Token(form, label, confidence, start, end)
            for form, label, confidence, (start, end) in rows
        ]

    @property
    def spans(self) -> list[Span]:
        """The labelled spans."""
        spans = Spans([self])
        texts, starts, ends = spans.locate()
        return list(
            map(
                Span,
                texts,
                spans.supersenses,
                map(range, spans.starts, spans.stops),
                spans.confidences(),
                starts,
                ends,
                spans.lemmas(),
                spans.senses(),
            )
        )


class Spans:
    """The labelled spans of some sentences, as columns: lists with an item for each span.

    Tokens are numbered through all the sentences. Most spans have one token, so each column is
    first taken from the spans' first tokens, and then mended for the multiword spans.

    Attributes:
        sentences: The sentences.
        forms: The form of each token.
        token_bounds: The number of each sentence's first token, and lastly the number of tokens.
        starts: The first token of each span.
        stops: The token after its last.
        supersenses: Its class.

    >>> labels = ["B-noun.location", "I-noun.location", "B-verb.change"]
    >>> spans = Spans([Sentence(["Hi"]), Sentence(["New", "York", "grew"], labels=labels)])
    >>> spans.starts, spans.stops, spans.lemmas(), spans.sentence_numbers()
    ([1, 3], [3, 4], ['new york', 'grew'], [1, 1])
    """

    def __init__(self, sentences: Sequence[Sentence], min_confidence: float = 0) -> None:
        """Find the spans, less those with a confidence under `min_confidence`."""
        self.sentences = sentences
        forms = [sentence.forms for sentence in sentences]
        self.forms = list(chain.from_iterable(forms))
        self.token_bounds = list(accumulate(map(len, forms), initial=0))
        labels = self._by_token([sentence.labels for sentence in sentences], UNANNOTATED)
        opened, self._multiword_stops = _find_spans(labels, self.token_bounds)
        self._select(opened)
        if min_confidence:
            for start, confidence in zip(self.starts, self.confidences(), strict=True):
                if confidence is not None and confidence < min_confidence:
                    opened[start] = ""
            self._select(opened)

    def _select(self, opened: list[str]) -> None:
        """Set the columns, given the class of the span that each token opens, or `""`."""
        self.starts = list(compress(count(), opened))
        self.supersenses = list(filter(None, opened))
        self.stops = [start + 1 for start in self.starts]
        # The number, start and stop of each multiword span.
        self._multiword = []
        for start, stop in self._multiword_stops.items():
            if opened[start]:
                number = bisect_left(self.starts, start)
                self.stops[number] = stop
                self._multiword.append((number, start, stop))

    def __len__(self) -> int:
        return len(self.starts)

    def span_bounds(self) -> list[int]:
        """Return the number of each sentence's first span, and lastly the number of spans."""
        return list(map(bisect_left, repeat(self.starts), self.token_bounds))

    def sentence_numbers(self) -> list[int]:
        """Return the position in `sentences` of each span's sentence."""
        bounds = self.span_bounds()
        sizes = map(sub, bounds[1:], bounds)
        return list(chain.from_iterable(map(repeat, count(), sizes)))

    def lemmas(self) -> list[str]:
        """Return each span's dictionary form, in lower case."""
        span_lemma = span_lemmatiser(self.sentences)
        if span_lemma:
            lemmas = list(map(span_lemma, self.supersenses, self._at_starts(self.forms)))
            for number, start, stop in self._multiword:
                lemmas[number] = span_lemma(self.supersenses[number], *self.forms[start:stop])
            return lemmas
        by_token = list(chain.from_iterable(map(_token_lemmas, self.sentences)))
        lemmas = self._at_starts(by_token)
        for number, start, stop in self._multiword:
            lemmas[number] = " ".join(by_token[start:stop])
        return lemmas

    def confidences(self) -> list[float | None]:
        """Return the probability of each span's least certain label, or None."""
        by_token = self._by_token([sentence.confidences for sentence in self.sentences], None)
        confidences = self._at_starts(by_token)
        for number, start, stop in self._multiword:
            if confidences[number] is not None:
                confidences[number] = min(by_token[start:stop])
        return confidences

    def senses(self) -> list[str | None]:
        """Return the name of each span's synset, or None."""
        columns = [sentence.senses for sentence in self.sentences]
        if not any(columns):
            return [None] * len(self)
        return self._at_starts(self._by_token(columns, None))

    def locate(self) -> tuple[list[str], list[int | None], list[int | None]]:
        """Return each span's text as it is written, and its start and end in the document.

        Offsets count characters. In tokenised input they are None, and spaces join the words.
        """
        token_starts, token_ends = self.token_offsets()
        texts = self._at_starts(self.forms)
        ends = self._at_starts(token_ends)
        for number, start, stop in self._multiword:
            ends[number] = token_ends[stop - 1]
            owner = bisect_left(self.token_bounds, stop) - 1
            origin = token_starts[self.token_bounds[owner]]
            if origin is None:
                texts[number] = " ".join(self.forms[start:stop])
            else:
                text = self.sentences[owner].text or ""
                texts[number] = text[token_starts[start] - origin : ends[number] - origin]
        return texts, self._at_starts(token_starts), ends

    def token_offsets(self) -> tuple[Sequence[Any], Sequence[Any]]:
        """Return the start and the end of each token, which are None in tokenised input."""
        columns: list[Any] = [
            None if sentence.text is None else sentence.offsets for sentence in self.sentences
        ]
        if len(columns) >= _MIN_SENTENCES_FOR_NUMPY and all(columns):
            table = Offsets.joined(columns)
            # A memoryview makes Python's integers only of the items that are read.
            return table[:, 0].data, table[:, 1].data
        pairs = self._by_token(columns, (None, None))
        return [start for start, _ in pairs], [end for _, end in pairs]

    def _by_token(self, columns: Sequence[Sequence[Any] | None], missing: object) -> list[Any]:
        """Join one column of each sentence. Where a sentence lacks it, its tokens get `missing`."""
        joined: list[Any] = []
        for column, sentence in zip(columns, self.sentences, strict=True):
            joined += column or [missing] * len(sentence)
        return joined

    def _at_starts(self, by_token: Sequence[Item]) -> list[Item]:
        """Return the item of each span's first token."""
        # An itemgetter is twice as quick as a loop, but gives a tuple only for several items.
        if len(self.starts) > 1:
            return list(itemgetter(*self.starts)(by_token))
        return [by_token[start] for start in self.starts]


class TaggedText(list[Sentence]):
    """A list of sentences that a notebook shows in colour, as it does a slice of it."""

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return TaggedText(item) if isinstance(index, slice) else item

    def _repr_html_(self) -> str | None:
        return hook("html_fragment")(self) if self and self[0].labels else None


def span_lemmatiser(sentences: Sequence[Sentence]) -> Callable[..., str] | None:
    """Return the function from a span's class and forms to its lemma, if one model tagged all.

    That function caches its results, and need not go through the words between the spans.
    """
    lemmatisers = {sentence.lemmatiser for sentence in sentences}
    return getattr(lemmatisers.pop(), "span_lemma", None) if len(lemmatisers) == 1 else None


def _find_spans(labels: list[str], token_bounds: list[int]) -> tuple[list[str], dict[int, int]]:
    """Find the spans that `labels.chunks` finds in each sentence, but with a loop over few tokens.

    Returns:
        For each token, the class of the span that it opens, or `""`. And for the first token of
        each multiword span, the token after its last.
    """
    opened = list(map(_CLASS_OF.__getitem__, labels))
    sentence_starts = set(token_bounds)
    stops: dict[int, int] = {}
    start = 0
    for position in compress(count(), map(_MAY_CONTINUE.__getitem__, labels)):
        previous = labels[position - 1]
        is_open = previous[0] in "BI" and previous[2:] == opened[position]
        if is_open and position not in sentence_starts:
            if opened[position - 1]:
                start = position - 1
            opened[position] = ""
            stops[start] = position + 1
    return opened, stops


_CLASS_OF = Memo[str, str](lambda label: label[2:])
_MAY_CONTINUE = Memo[str, bool](lambda label: label[0] in "IEL")


def _token_lemmas(sentence: Sentence) -> Sequence[str]:
    if sentence.lemmatiser:
        return sentence.lemmatiser(sentence)
    return list(map(word_key, sentence.lemmas or sentence.forms))


def _state(sentence: Sentence) -> Any:
    """Return the `__dict__` that a subclass may have, or None, and a dict of all the slots."""
    return object.__getstate__(sentence)


def _known(lemmas: Sequence[str], sentence: Sentence) -> Sequence[str]:
    """The lemmatiser of a sentence that has been pickled."""
    return lemmas


def _not_words(forms: object) -> SensetagError:
    advice = "For raw text, use the model's tag(text)"
    if hasattr(forms, "metadata"):
        advice = "For a TokenList, use Sentence.from_tokenlist"
    return SensetagError(f"`forms` must be a list of words, such as ['The', 'dog']. {advice}")


def _wrong_length(name: str, length: int) -> SensetagError:
    return SensetagError(f"`{name}` must be a list with an item for each of the {length} `forms`")
