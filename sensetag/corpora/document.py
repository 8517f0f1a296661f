"""Documents: what every format gives, and every command takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.tokeniser import Tokeniser


@dataclass(frozen=True, slots=True)
class Document:
    """A text file, a table's row or a corpus's document. A long one comes in several parts.

    Attributes:
        source: The file.
        name: Its name within the file, or None if it is the whole file.
        metadata: What the file says of it, such as the other cells of its row.
        text: Its raw text, or None if it comes as tokens.
        sentences: Its tokens. Raw text has none until it is split.
        line: The line where this part starts.
        offset: The characters of the document before this part.
        is_continued: Whether a part came before this one.
    """

    source: str
    name: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    text: str | None = None
    sentences: Sequence[Sentence] = ()
    line: int = 1
    offset: int = 0
    is_continued: bool = False

    @property
    def full_name(self) -> str:
        """Its name in outputs, such as `reviews.csv#row 3`."""
        return _full_name(self.source, self.name)

    def with_sentences(self, sentences: Sequence[Sentence]) -> "Document":
        place = self.line, self.offset, self.is_continued
        return Document(self.source, self.name, self.metadata, self.text, sentences, *place)

    def split(self, tokeniser: Tokeniser, lines: bool = False) -> "Document":
        """The document with its sentences. With `lines`, each line of raw text is one."""
        if self.text is None:
            return self
        place = self.source, self.offset, self.line
        sentences = list(tokeniser.sentences(self.text, *place, lines=lines))
        if self.name or self.metadata:
            for sentence in sentences:
                sentence.document, sentence.metadata = self.name, self.metadata or None
        return self.with_sentences(sentences)


def source_name(source: str) -> str:
    # A file's name need not be valid UTF-8, but what we write must be.
    return "stdin" if source == "-" else source.encode(errors="backslashreplace").decode()


def document_name(sentence: Sentence) -> str:
    """The sentence's file, and after `#` its document where the file names one."""
    return _full_name(sentence.source, sentence.document)


def _full_name(source: str, name: str | None) -> str:
    return f"{source_name(source)}#{name}" if name else source_name(source)
