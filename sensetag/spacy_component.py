"""A spaCy component: `nlp.add_pipe("sensetag")` fills `doc.spans` and `token._.supersense`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from sensetag.core.errors import SensetagError, needs_extra
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages.codes import has_spaces, two_letter_code

with needs_extra("spacy"):
    from spacy.language import Language
    from spacy.tokens import Doc, Span, SpanGroup, Token
    from spacy.util import minibatch

if TYPE_CHECKING:
    from sensetag.tagger.model import Model

SPANS_KEY = "supersenses"

# The tokens that the model sees as one word: spaCy cuts `well-known`, which its lexicon has whole.
Word = list[Token]


class SupersenseTagger:
    """Tags spaCy's own tokens, so the spans always line up with the document."""

    def __init__(self, model: str, language: str) -> None:
        self.model_name, self.language = model, language

    # A saved pipeline brings its own copy of the model, so the name may lead nowhere by then.
    @cached_property
    def tagger(self) -> Model:
        return _load(self.model_name, self.language)

    def __reduce__(self) -> tuple[type[SupersenseTagger], tuple[str, str]]:
        """A process spawned by `nlp.pipe` gets the model's name, and loads it for itself."""
        return SupersenseTagger, (self.model_name, self.language)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, size=batch_size):
            sentences = [(n, words) for n, doc in enumerate(batch) for words in self._split(doc)]
            for doc in batch:
                doc.spans[SPANS_KEY] = SpanGroup(doc, name=SPANS_KEY, attrs={"scores": []})
            tagged = self.tagger.tag([_as_sentence(words, n) for n, words in sentences])
            for (_, words), sentence in zip(sentences, tagged, strict=True):
                doc = words[0][0].doc
                group = doc.spans[SPANS_KEY]
                for span in sentence.spans:
                    first, last = words[span.tokens[0]][0], words[span.tokens[-1]][-1]
                    # `Doc.from_docs` drops a group's attrs, but keeps each span's id. An id stays
                    # in the vocabulary for good, so there must be few of them.
                    score = f"{span.confidence:.4f}"
                    group.append(Span(doc, first.i, last.i + 1, span.supersense, span_id=score))
                    group.attrs["scores"].append(float(score))
            yield from batch

    def _split(self, doc: Doc) -> Iterator[list[Word]]:
        """The words of each sentence: the document's own sentences, or else our tokeniser's."""
        ours = [sentence.offsets or () for sentence in self.tagger.tokeniser.sentences(doc.text)]
        if doc.has_annotation("SENT_START"):
            starts = [sentence.start_char for sentence in doc.sents]
        else:
            starts = [offsets[0][0] for offsets in ours]
        word_starts = [start for offsets in ours for start, _ in offsets]
        # Lemmas and PoS tags belong to spaCy's tokens, so a model that reads them gets those.
        joins = self.tagger.columns == ("form",) and has_spaces(self.language)

        def word_number(token: Token) -> int:
            return bisect_right(word_starts, token.idx) if joins else int(token.i)

        tokens = (token for token in doc if not token.is_space)
        for _, sentence in groupby(tokens, lambda token: bisect_right(starts, token.idx)):
            yield [list(word) for _, word in groupby(sentence, word_number)]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.tagger.save(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> SupersenseTagger:
        self.model_name = str(Path(path).resolve())
        self.tagger = _load(self.model_name, self.language)
        return self


def _load(name: str, language: str) -> Model:
    from sensetag.core import storage
    from sensetag.tagger.model import Model

    # A model of one language was chosen by the user, whatever the pipeline's is.
    takes_any = storage.open_stored(storage.locate(name)).settings.get("lexicon_by_language")
    return Model.load(name, language if takes_any else None)


def _as_sentence(words: list[Word], document: int) -> Sentence:
    def column(attribute: str) -> list[str] | None:
        values = [getattr(word[0], attribute) for word in words]
        return values if all(values) else None

    doc = words[0][0].doc
    forms = [doc[w[0].i : w[-1].i + 1].text if w[1:] else w[0].text for w in words]
    columns = column("lemma_"), column("pos_"), column("tag_")
    return Sentence(forms, *columns, source="the Doc", document=str(document))


def make_component(
    nlp: Language, name: str, model: str | None, language: str | None
) -> SupersenseTagger:
    """`model` is a built-in name or a folder. `language` stands in for the pipeline's."""
    code = two_letter_code(language or nlp.lang)
    if code in ("xx", "mul") and model in (None, "multi"):
        raise SensetagError(
            'this pipeline has no single language: add config={"language": "es"} or the like'
        )
    return SupersenseTagger(model or (code if code in ("en", "it") else "multi"), code)


def _span_number(token: Token) -> int | None:
    spans = token.doc.spans.get(SPANS_KEY, ())
    number = bisect_right(spans, token.i, key=lambda span: span.start) - 1
    return number if number >= 0 and token.i < spans[number].end else None


def _supersense(token: Token) -> str | None:
    number = _span_number(token)
    return None if number is None else str(token.doc.spans[SPANS_KEY][number].label_)


def _confidence(token: Token) -> float | None:
    number = _span_number(token)
    if number is None:
        return None
    group = token.doc.spans[SPANS_KEY]
    return float(group[number].id_ or group.attrs["scores"][number])


# Read from the spans, the attributes survive wherever spans do: in a DocBin, or between processes.
Token.set_extension("supersense", getter=_supersense, force=True)
Token.set_extension("supersense_confidence", getter=_confidence, force=True)
Language.factory(
    "sensetag",
    default_config={"model": None, "language": None},
    assigns=["doc.spans", "token._.supersense", "token._.supersense_confidence"],
    func=make_component,
)
