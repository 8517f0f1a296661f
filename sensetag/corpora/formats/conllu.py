"""CoNLL-U and CoNLL-U Plus, with each word's label as `Supersense=` in MISC."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.document import Document
from sensetag.corpora.formats import streusle
from sensetag.corpora.formats.base import FIELDS, Block, LabelRows, Opened
from sensetag.corpora.formats.conllu_writing import (
    CONFIDENCE_KEY,
    LABEL_KEY,
    label_items,
    write_conllu,
)
from sensetag.corpora.formats.tokens import (
    META,
    LineFormat,
    check_labels,
    check_number,
    token_lines,
    unless_empty,
)
from sensetag.corpora.labels import UNANNOTATED, to_iob2
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from conllu import TokenList

    from sensetag.corpora.reading import Reading

GOLD_KEY = "GoldSupersense"
STANDARD = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

_ID = re.compile(r"\d+(?:[-.]\d+)?")
_NEWDOC = re.compile(r"#[ \t]*newdoc\b(?:[ \t]+id[ \t]*=(.*))?")
_COLUMNS = re.compile(r"(?m)^#[ \t]*global\.columns[ \t]*=.*")
_NO_METADATA = re.compile(rf"text$|new(?:doc|par)\b|global\.|{META}")


class _Words(NamedTuple):
    """The syntactic words of a sentence: their line numbers and their columns, by name."""

    lines: list[int]
    columns: dict[str, list[str]]
    comments: list[str]

    def column(self, name: str) -> list[str]:
        return self.columns.get(name) or [UNANNOTATED] * len(self.lines)


@dataclass(frozen=True)
class Conllu(LineFormat):
    """Lines are split here, since the conllu library does not give them back as they were."""

    names: tuple[str, ...] = STANDARD
    # The keys of MISC that hold STREUSLE's classes, and not IOB2.
    streusle_keys: tuple[str, ...] = ()

    name, title = "conllu", "CoNLL-U"
    suffixes = (".conllu", ".conllup")
    document_mark, bare_heading = "newdoc", "# newdoc\n"

    @classmethod
    def open(cls, source: Source, reading: Reading, tokeniser: Tokeniser) -> Opened | None:
        header = next(filter(_COLUMNS.match, source.sample[:100]), None)
        names = tuple(_comments([header])["global.columns"].lower().split()) if header else STANDARD
        if "form" not in names:
            raise InputError(source.name, 1, "its global.columns has no FORM. Add the words")
        found = cls(names, streusle.keys_in(source.start, (LABEL_KEY, GOLD_KEY)))
        if not (reading.format or header):
            rows = token_lines(source)
            # Ten words that follow a number are no CoNLL-U: its HEAD is a number or `_`.
            heads = [fields[6] for fields in map(found._split, rows) if fields]
            if not 2 * sum(head == "_" or head.isdigit() for head in heads) >= len(rows) > 0:
                return None
        return found.opened(source)

    def describe(self) -> str:
        plus = "" if self.names == STANDARD else " Plus"
        return f"{self.title}{plus}" + " with STREUSLE's classes" * bool(self.streusle_keys)

    @property
    def labels_modifiers(self) -> bool:
        return LABEL_KEY not in self.streusle_keys

    def document_name(self, line: str) -> str | None:
        newdoc = _NEWDOC.match(line)
        return (newdoc[1] or "").strip() if newdoc else None

    def has_labels(self, block: Block) -> bool:
        return f"{LABEL_KEY}=" in block.text

    def sentences(self, block: Block, fields: Sequence[str]) -> list[Sentence]:
        sentences = []
        for words in self._words(block):
            labels = self._labels(words, LABEL_KEY, block.source) if "label" in fields else None
            own = _comments(words.comments).items()
            metadata = {key: value for key, value in own if not _NO_METADATA.match(key)}
            extra = {name: each for name, each in words.columns.items() if name not in STANDARD}
            sentences.append(
                Sentence(
                    words.columns["form"],
                    unless_empty(words.column("lemma")),
                    unless_empty(words.column("upos")),
                    unless_empty(words.column("xpos")),
                    labels=to_iob2(labels) if labels else None,
                    source=block.source,
                    line=words.lines[0],
                    document=block.document,
                    metadata={**block.metadata, **metadata} or None,
                    extra=extra or None,
                )
            )
        return sentences

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        for words in self._words(block):
            labels, gold = (self._labels(words, key, block.source) for key in (LABEL_KEY, GOLD_KEY))
            yield LabelRows(words.columns["form"], words.lines, labels, unless_empty(gold))

    def annotate(self, block: Block, tagged: Sequence[Sentence]) -> str:
        if "misc" not in self.names:
            return Conllu((*self.names, "misc")).annotate(_with_misc(block), tagged)
        text, place = block.text.split("\n"), self.names.index("misc")
        for sentence, words in zip(tagged, self._words(block), strict=True):
            # After one tagging the gold labels have been moved, and Supersense= is a prediction.
            is_retagged = GOLD_KEY in self.streusle_keys or GOLD_KEY in "".join(
                words.column("misc")
            )
            new = sentence.labels or (), sentence.confidences or repeat(None)
            rows = zip(words.lines, words.column("misc"), *new, strict=False)
            for line, misc, label, confidence in rows:
                row = text[line - block.line].strip()
                separator = "\t" if "\t" in row else " "
                cells = row.split("\t" if "\t" in row else None)
                items = _keep_gold(misc, is_retagged) if misc not in ("_", "") else []
                cells[place] = "|".join(items + label_items(label, confidence)) or "_"
                text[line - block.line] = separator.join(cells)
        return "\n".join(text)

    def with_iob2(self, block: Block) -> str:
        """The text of a block, with any of STREUSLE's classes moved aside for IOB2."""
        return block.text if self.labels_modifiers else self.annotate(block, self.parse(block))

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        return write_conllu(documents)

    def _split(self, line: str) -> list[str] | None:
        """The fields of a word, a range or an empty node. None for any other line."""
        fields = [field.strip() for field in line.strip().split("\t" if "\t" in line else None)]
        fits = len(fields) == len(self.names) and fields[self.names.index("form")]
        return fields if fits and (self.names[0] != "id" or _ID.fullmatch(fields[0])) else None

    def _words(self, block: Block) -> Iterator[_Words]:
        has_ids = self.names[0] == "id"
        for paragraph in block.paragraphs():
            lines, rows, comments = [], list[list[str]](), []
            for number, line in paragraph:
                if line.lstrip().startswith("#") and (has_ids or "\t" not in line):
                    comments.append(line)
                elif (fields := self._split(line)) is None:
                    problem = f"a CoNLL-U row has {len(self.names)} fields between tabs, ID first"
                    raise InputError(block.source, number, f"{problem}. Mend the row")
                elif not has_ids or fields[0].isdigit():
                    if has_ids:
                        check_number(fields[0], len(rows), block.source, number)
                    lines.append(number)
                    rows.append(fields)
            if rows:
                columns = map(list, zip(*rows, strict=True))
                yield _Words(lines, dict(zip(self.names, columns, strict=True)), comments)

    def _labels(self, words: _Words, key: str, source: str) -> Sequence[str]:
        from conllu.parser import parse_dict_value

        items = [
            (parse_dict_value(misc) or {}) if key in misc else {} for misc in words.column("misc")
        ]
        if key in self.streusle_keys:
            return streusle.labels(items, key)
        return check_labels([each.get(key) or UNANNOTATED for each in items], words.lines, source)


def _comments(lines: Sequence[str]) -> Mapping[str, str]:
    from conllu.parser import parse_comment_line

    return {key: value or "" for line in lines for key, value in parse_comment_line(line)}


def _with_misc(block: Block) -> Block:
    """A block of CoNLL-U Plus with the column that its labels need."""
    text = re.sub(r"(?m)^(?!#[^\t\n]*$)(.*\S)[^\S\n]*$", "\\1\t_", block.text)
    text = _COLUMNS.sub(lambda header: f"{header[0].rstrip()} MISC", text)
    return Block(text, block.source, block.line)


def _keep_gold(misc: str, is_retagged: bool) -> list[str]:
    """The items of MISC, with an earlier label moved out of the way of the new one."""
    stale = (f"{CONFIDENCE_KEY}=", f"{LABEL_KEY}=")[: 1 + is_retagged]
    return [
        GOLD_KEY + item.removeprefix(LABEL_KEY) if item.startswith(f"{LABEL_KEY}=") else item
        for item in misc.split("|")
        if not item.startswith(stale)
    ]


def from_tokenlist(tokens: TokenList) -> Sentence:
    if not hasattr(tokens, "serialize") or not tokens:
        raise SensetagError(
            "`tokens` must be one TokenList with words, as from conllu.parse(text)[0]"
        )
    from conllu import TokenList
    from conllu.serializer import serialize_field

    names = tuple(dict.fromkeys(name for token in tokens for name in token))
    rows = ("\t".join(serialize_field(token.get(name)) for name in names) for token in tokens)
    text = TokenList([], tokens.metadata).serialize().strip() + "\n" + "\n".join(rows) + "\n"
    format = Conllu(names, streusle.keys_in(text, [LABEL_KEY]))
    block = Block(text, "the TokenList")
    return format.parse(block, FIELDS if format.has_labels(block) else FIELDS[:3])[0]
