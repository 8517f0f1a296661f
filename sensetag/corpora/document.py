"""Documents: what every format gives, and every command takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.tokeniser import Tokeniser

# The key of a sentence's metadata that says whose turn it is in.
SPEAKER = "speaker"


class Turn(NamedTuple):
    """A stretch of a transcript, which lasts until the next turn starts.

    Attributes:
        start: The offset of its first character in the document's text.
        speaker: Who speaks. It is empty for what nobody says, such as the title of a scene.
    """

    start: int
    speaker: str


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
        turns: For a transcript, who speaks where. Each sentence gets its turn's `speaker`.
    """

    source: str
    name: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    text: str | None = None
    sentences: Sequence[Sentence] = ()
    line: int = 1
    offset: int = 0
    is_continued: bool = False
    turns: Sequence[Turn] = ()

    @property
    def full_name(self) -> str:
        """Its name in outputs, such as `reviews.csv#row 3`."""
        return _full_name(self.source, self.name)

    def with_sentences(self, sentences: Sequence[Sentence]) -> "Document":
        """Return a copy with these `sentences`."""
        # This runs for each row of a table, and `dataclasses.replace` takes twice as long.
        return Document(
            self.source,
            self.name,
            self.metadata,
            self.text,
            sentences,
            self.line,
            self.offset,
            self.is_continued,
            self.turns,
        )

    def split(self, tokeniser: Tokeniser, lines: bool = False) -> "Document":
        """Return the document with its sentences. With `lines`, each line of raw text is one."""
        if self.text is None:
            return self
        sentences = list(
            tokeniser.sentences(self.text, self.source, self.offset, self.line, lines=lines)
        )
        if self.name or self.metadata:
            for sentence in sentences:
                sentence.document = self.name
                sentence.metadata = self.metadata or None
        if self.turns:
            self._name_speakers(sentences)
        return self.with_sentences(sentences)

    def _name_speakers(self, sentences: Sequence[Sentence]) -> None:
        """Give each sentence its speaker. A blank line ends each turn, so none spans two."""
        waiting = list(reversed(self.turns))
        metadata = self.metadata
        for sentence in sentences:
            assert sentence.offsets
            while waiting and waiting[-1].start <= sentence.offsets[0][0]:
                metadata = {**self.metadata, SPEAKER: waiting.pop().speaker}
            sentence.metadata = metadata


def source_name(source: str) -> str:
    """Return a file's name as outputs show it: in valid UTF-8, which the name need not be."""
    return "stdin" if source == "-" else source.encode(errors="backslashreplace").decode()


def document_name(sentence: Sentence) -> str:
    """Return the sentence's file, and after `#` its document where the file names one."""
    return _full_name(sentence.source, sentence.document)


def _full_name(source: str, name: str | None) -> str:
    return f"{source_name(source)}#{name}" if name else source_name(source)
