"""Raw text, which the tokeniser splits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sensetag.corpora.formats.base import FIELDS, Block, Format
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.tokeniser import Tokeniser

_TAIL_CHARACTERS = 4000


@dataclass(frozen=True)
class Text(Format):
    tokeniser: Tokeniser = field(default_factory=Tokeniser)

    name = "text"
    suffix = ".txt"

    def describe(self) -> str:
        return "raw text"

    @property
    def fields(self) -> tuple[str, ...]:
        return ("form",)

    def cut(self, text: str) -> int:
        """At a blank line, or else before a sentence near the end, or else anywhere."""
        if length := super().cut(text):
            return length
        tail = max(len(text) - _TAIL_CHARACTERS, 0)
        sentences = self.tokeniser.sentences(text[tail:], offset=tail)
        starts = [sentence.offsets[0][0] for sentence in sentences if sentence.offsets]
        # The last start may rest on a word or a line that is cut short.
        return starts[1:][-2:][0] if len(starts) > 1 else text.rfind(" ") + 1 or len(text)

    def parse(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Sentence]:
        return list(self.tokeniser.sentences(block.text, block.source, block.offset, block.line))


def write_text(sentences: Sequence[Sentence]) -> str:
    """A sentence a line, with spaces between its tokens."""
    return "".join(" ".join(sentence.forms) + "\n" for sentence in sentences)
