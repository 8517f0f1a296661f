"""A spaCy component: `nlp.add_pipe("sensetag")` fills `doc.spans` and `token._.supersense`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path

from sensetag.core import storage
from sensetag.core.errors import SensetagError, needs_extra
from sensetag.corpora.sentence import Sentence, Spans
from sensetag.corpora.text.languages.codes import has_spaces, two_letter_code
from sensetag.tagger.model import Model, default_model

with needs_extra("spacy"):
    from spacy.language import Language
    from spacy.tokens import Doc, Span, SpanGroup, Token
    from spacy.util import minibatch

SPANS_KEY = "supersenses"
SENSES_KEY = "senses"
# spaCy leaves zero-width spaces, marks of direction and a BOM on its tokens, which hides the word.
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\ufeff"

# The tokens that the model sees as one word: spaCy cuts `well-known`, which its lexicon has whole.
Word = list[Token]


class SupersenseTagger:
    """Tags spaCy's own tokens, so the spans always line up with the document."""

    def __init__(self, model: str, language: str) -> None:
        self.model_name = model
        self.language = language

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
            words_by_doc = []
            sentences_by_doc = []
            for number, doc in enumerate(batch):
                text = doc.text
                words_by_sentence = list(self._split(doc, text))
                words_by_doc.append(list(chain.from_iterable(words_by_sentence)))
                sentences_by_doc.append(_as_sentences(words_by_sentence, text, str(number)))
            self.tagger.annotate(list(chain.from_iterable(sentences_by_doc)))
            for doc, words, sentences in zip(batch, words_by_doc, sentences_by_doc, strict=True):
                self._set_spans(doc, words, Spans(sentences))
            yield from batch

    def _split(self, doc: Doc, text: str) -> Iterator[list[Word]]:
        """Yield the words of each sentence: the document's own, or else our tokeniser's."""
        offsets = [sentence.offsets or () for sentence in self.tagger.tokeniser.sentences(text)]
        if doc.has_annotation("SENT_START"):
            sentence_starts = [sentence.start_char for sentence in doc.sents]
        else:
            sentence_starts = [words[0][0] for words in offsets]
        word_starts = [start for words in offsets for start, _ in words]
        # Lemmas and PoS tags belong to spaCy's tokens, so a model that reads them gets those.
        joins_tokens = self.tagger.columns == ("form",) and has_spaces(self.language)

        def sentence_number(token: Token) -> int:
            return bisect_right(sentence_starts, _visible_start(token, text))

        def word_number(token: Token) -> int:
            if not joins_tokens:
                return int(token.i)
            return bisect_right(word_starts, _visible_start(token, text))

        tokens = (token for token in doc if not token.is_space and token.text.strip(_INVISIBLE))
        for _, sentence in groupby(tokens, sentence_number):
            yield [list(word) for _, word in groupby(sentence, word_number)]

    def _set_spans(self, doc: Doc, words: Sequence[Word], spans: Spans) -> None:
        """Replace the document's span groups. `spans` counts in `words`."""
        # A string stays in the vocabulary for good, so there must be few of these.
        scores = [f"{confidence:.4f}" for confidence in spans.confidences()]
        supersenses = SpanGroup(doc, name=SPANS_KEY, attrs={"scores": list(map(float, scores))})
        senses = SpanGroup(doc, name=SENSES_KEY)
        columns = (spans.starts, spans.stops, spans.supersenses, scores, spans.senses())
        for start, stop, supersense, score, sense in zip(*columns, strict=True):
            first = words[start][0].i
            end = words[stop - 1][-1].i + 1
            # `Doc.from_docs` drops a group's attrs, and JSON also drops `id`. Both keep `kb_id`.
            supersenses.append(Span(doc, first, end, supersense, kb_id=score, span_id=score))
            if sense:
                senses.append(Span(doc, first, end, sense))
        doc.spans[SPANS_KEY] = supersenses
        if self.tagger.has_senses or SENSES_KEY in doc.spans:
            doc.spans[SENSES_KEY] = senses

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.tagger.save(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> SupersenseTagger:
        self.model_name = str(Path(path).resolve())
        self.tagger = _load(self.model_name, self.language)
        return self


def _load(name: str, language: str) -> Model:
    # A model of one language was chosen by the user, whatever the pipeline's is.
    settings = storage.read_manifest(storage.locate(name)).settings
    needs_language = "lexicon_by_language" in settings and not settings["language"]
    return Model.load(name, language if needs_language else None)


def _as_sentences(words_by_sentence: Iterable[list[Word]], text: str, name: str) -> list[Sentence]:
    """Return a document's sentences, with the text and lines that tell which share a context."""
    sentences = []
    line = 1
    counted = 0
    for words in words_by_sentence:
        start = words[0][0].idx
        line += text.count("\n", counted, start)
        counted = start
        forms = (text[word[0].idx : _end_of(word)] if word[1:] else word[0].text for word in words)
        sentence = Sentence(
            [form.strip(_INVISIBLE) for form in forms],
            lemmas=_column(words, "lemma_"),
            pos=_column(words, "pos_"),
            xpos=_column(words, "tag_"),
            text=text[start : _end_of(words[-1])],
            source="the Doc",
            line=line,
            document=name,
        )
        sentences.append(sentence)
    return sentences


def _visible_start(token: Token, text: str) -> int:
    start: int = token.idx
    while text[start] in _INVISIBLE:
        start += 1
    return start


def _end_of(word: Word) -> int:
    return int(word[-1].idx) + len(word[-1])


def _column(words: Sequence[Word], attribute: str) -> list[str] | None:
    """Return an attribute of each word, or None unless the pipeline has set it for all."""
    if not getattr(words[0][0], attribute):
        return None
    values = [getattr(word[0], attribute) for word in words]
    return values if all(values) else None


def make_component(
    nlp: Language, name: str, model: str | None, language: str | None
) -> SupersenseTagger:
    """`model` is a built-in name or a folder. `language` stands in for the pipeline's."""
    code = two_letter_code(language or nlp.lang)
    if code in ("xx", "mul") and model in (None, "multi"):
        raise SensetagError(
            'this pipeline has no single language: add config={"language": "es"} or the like'
        )
    return SupersenseTagger(model or default_model(code), code)


def _span_number(token: Token, key: str) -> int | None:
    """Return the position, in a span group, of the span that holds `token`."""
    spans = token.doc.spans.get(key, ())
    number = bisect_right(spans, token.i, key=lambda span: span.start) - 1
    return number if number >= 0 and token.i < spans[number].end else None


def _label(token: Token, key: str) -> str | None:
    number = _span_number(token, key)
    return None if number is None else str(token.doc.spans[key][number].label_)


def _confidence(token: Token) -> float | None:
    number = _span_number(token, SPANS_KEY)
    if number is None:
        return None
    group = token.doc.spans[SPANS_KEY]
    # Documents that earlier versions stored have only the `id`, or only the scores.
    score = group[number].kb_id_ or group[number].id_
    if score:
        return float(score)
    return float(group.attrs["scores"][number]) if "scores" in group.attrs else None


def _span_sense(span: Span) -> str | None:
    number = _span_number(span[0], SENSES_KEY) if len(span) else None
    if number is None:
        return None
    sense = span.doc.spans[SENSES_KEY][number]
    return str(sense.label_) if (sense.start, sense.end) == (span.start, span.end) else None


# Read from the spans, the attributes survive wherever spans do: in a DocBin, or between processes.
Token.set_extension("supersense", getter=lambda token: _label(token, SPANS_KEY), force=True)
Token.set_extension("supersense_confidence", getter=_confidence, force=True)
Token.set_extension("sense", getter=lambda token: _label(token, SENSES_KEY), force=True)
Span.set_extension("sense", getter=_span_sense, force=True)
Language.factory(
    "sensetag",
    default_config={"model": None, "language": None},
    assigns=[
        "doc.spans",
        "token._.supersense",
        "token._.supersense_confidence",
        "token._.sense",
        "span._.sense",
    ],
    func=make_component,
)
