"""Sentences, tokens and spans: what readers yield and taggers return."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import TYPE_CHECKING, Any

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import UNANNOTATED, chunks
from sensetag.corpora.text.words import word_key

if TYPE_CHECKING:
    from conllu import TokenList

SpanFields = tuple[str, str, int, int, float | None, int | None, int | None, str]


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


@dataclass(frozen=True, slots=True)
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


# A frozen dataclass takes five times as long to make, and tagging makes two for each sentence.
@dataclass(slots=True)
class Sentence:
    """One sentence, column by column. A column has an item a word, or is None.

    Attributes:
        forms: The words, as a list of strings.
        lemmas: Their lemmas.
        pos: Their parts of speech: of CoNLL-U's two columns, UPOS.
        xpos: CoNLL-U's XPOS.
        labels: Their labels, such as `B-noun.animal`.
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

    def __post_init__(self) -> None:
        try:
            length = len(self.forms)
            # Joining is the quickest test that all are strings.
            "".join(self.forms)
        except TypeError:
            length = -1
        if length < 0 or isinstance(self.forms, str):
            raise SensetagError(
                "`forms` must be a list of words, such as ['The', 'dog']. "
                + (
                    "For a TokenList, use Sentence.from_tokenlist"
                    if hasattr(self.forms, "metadata")
                    else "For raw text, use the model's tag(text)"
                )
            )
        for column in self.lemmas, self.pos, self.xpos, self.labels, self.confidences:
            if column is not None and (len(column) != length or type(column) is str):
                name = next(
                    each.name for each in fields(self) if getattr(self, each.name) is column
                )
                raise _misfit(name, length)
        if self.extra:
            for name, column in self.extra.items():
                if len(column) != length or isinstance(column, str):
                    raise _misfit(f"extra[{name!r}]", length)

    def __len__(self) -> int:
        return len(self.forms)

    def __reduce__(self) -> tuple[Any, ...]:
        # A lemmatiser holds a lexicon, so its answer travels in its place.
        *values, _, senses = (getattr(self, each.name) for each in fields(self))
        lemmatiser = self.lemmatiser and partial(_known, self.lemmatiser(self))
        return Sentence, (*values, lemmatiser, senses)

    def _repr_html_(self) -> str | None:
        return TaggedText([self])._repr_html_()

    def with_labels(
        self, labels: Sequence[str] | None, confidences: Sequence[float] | None = None
    ) -> Sentence:
        """A copy with these `labels` and `confidences`."""
        # fmt: off
        return Sentence(
            self.forms, self.lemmas, self.pos, self.xpos, labels, confidences, self.offsets,
            self.text, self.source, self.line, self.document, self.metadata, self.extra,
            self.lemmatiser,
        )
        # fmt: on

    @classmethod
    def from_tokenlist(cls, tokens: TokenList) -> Sentence:
        """The syntactic words of `tokens`, from the conllu library, with any labels in MISC."""
        from sensetag.corpora.formats.conllu import from_tokenlist

        return from_tokenlist(tokens)

    def to_tokenlist(self) -> TokenList:
        """The sentence for the conllu library, with its labels as `Supersense` in MISC."""
        from sensetag.corpora.formats.conllu_writing import to_tokenlist

        return to_tokenlist(self)

    @property
    def tokens(self) -> list[Token]:
        """The words, each with its label."""
        return [
            Token(
                form,
                self.labels[position] if self.labels else UNANNOTATED,
                self.confidences[position] if self.confidences else None,
                *(self.offsets[position] if self.offsets else ()),
            )
            for position, form in enumerate(self.forms)
        ]

    @property
    def spans(self) -> list[Span]:
        """The labelled spans."""
        senses = self.senses or [None] * len(self)
        return [
            Span(text, name, range(first, stop), confidence, start, end, lemma, senses[first])
            for text, name, first, stop, confidence, start, end, lemma in self.span_fields()
        ]

    def span_fields(self) -> Iterator[SpanFields]:
        """The fields of each span as a tuple, with both ends of `tokens`, which is quicker."""
        forms, confidences = self.forms, self.confidences
        offsets, text = list(self.offsets or ()), self.text
        origin = offsets[0][0] if offsets else 0
        # A model's lemmatiser remembers spans, and need not go through the words between them.
        of_span = getattr(self.lemmatiser, "of_span", None)
        if not of_span:
            own = self.lemmatiser(self) if self.lemmatiser else map(word_key, self.lemmas or forms)
            lemmas = list(own)
        for first, stop, supersense in chunks(self.labels or ()):
            confidence = min(confidences[first:stop]) if confidences else None
            words = tuple(forms[first:stop])
            lemma = " ".join(of_span(words, supersense) if of_span else lemmas[first:stop])
            if offsets and text is not None:
                start, end = offsets[first][0], offsets[stop - 1][1]
                written = text[start - origin : end - origin]
                yield written, supersense, first, stop, confidence, start, end, lemma
            else:
                yield " ".join(words), supersense, first, stop, confidence, None, None, lemma


class TaggedText(list[Sentence]):
    """A list of sentences that a notebook shows in colour, as it does a slice of it."""

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return TaggedText(item) if isinstance(index, slice) else item

    def _repr_html_(self) -> str | None:
        from sensetag.reports.notebook import html_fragment

        return html_fragment(self) if self and self[0].labels else None


def _known(lemmas: Sequence[str], sentence: Sentence) -> Sequence[str]:
    return lemmas


def _misfit(name: str, length: int) -> SensetagError:
    return SensetagError(f"`{name}` must be a list with an item for each of the {length} `forms`")
