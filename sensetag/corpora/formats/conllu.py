"""CoNLL-U and CoNLL-U Plus, with each word's label as `Supersense=` in MISC.

Lines are split here, since the conllu library does not give them back as they were. That library
is imported where it is used, so that other formats start sooner.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, NamedTuple

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import (
    FIELDS,
    INPUT_FIELDS,
    Block,
    LabelRows,
    Opened,
    ReadOptions,
)
from sensetag.corpora.formats.dimsum import from_dimsum
from sensetag.corpora.formats.token_lines import (
    META,
    LineFormat,
    as_cells,
    as_comments,
    await_first_sentence,
    check_word_number,
    first_token_lines,
    squeezed,
    unless_empty,
)
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED, check_labels, from_chunks, to_iob2
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from conllu import TokenList

LABEL_KEY = "Supersense"
GOLD_KEY = "GoldSupersense"
CONFIDENCE_KEY = "SupersenseConfidence"
STANDARD = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

_ID = re.compile(r"\d+(?:[-.]\d+)?")
_NEWDOC = re.compile(r"#[ \t]*newdoc\b(?:[ \t]+id[ \t]*=(.*))?")
_GLOBAL_COLUMNS = re.compile(r"(?m)^#[ \t]*global\.columns[ \t]*=.*")
_NOT_METADATA = re.compile(rf"text$|new(?:doc|par)\b|global\.|{META}")
_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X _".split()  # noqa: SIM905
)
# A worker cannot know how many sentences came before its block. No input holds a NUL.
_UNNUMBERED = "\0"


class _Words(NamedTuple):
    """The syntactic words of a sentence: their line numbers, and their columns by name."""

    lines: list[int]
    columns: dict[str, list[str]]
    comments: list[str]

    def column(self, name: str) -> list[str]:
        return self.columns.get(name) or [UNANNOTATED] * len(self.lines)


@dataclass(frozen=True)
class Conllu(LineFormat):
    """The layout of one CoNLL-U file.

    Attributes:
        names: Its columns.
        streusle_keys: The keys of MISC that hold STREUSLE's classes, and not IOB2.
    """

    names: tuple[str, ...] = STANDARD
    streusle_keys: tuple[str, ...] = ()

    name = "conllu"
    title = "CoNLL-U"
    suffixes = (".conllu", ".conllup")
    document_mark = "newdoc"
    bare_heading = "# newdoc\n"

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        await_first_sentence(source)
        declaration = next(filter(_GLOBAL_COLUMNS.match, source.sample[:100]), None)
        names = tuple(declaration.partition("=")[2].lower().split()) if declaration else STANDARD
        if "form" not in names:
            raise InputError(source.name, 1, "its global.columns has no FORM. Add the words")
        layout = cls(names, _streusle_keys(source.start))
        if reading.format or declaration or layout._fits(first_token_lines(source)):
            return layout.opened(source)
        return None

    def _fits(self, lines: Sequence[str]) -> bool:
        """Return whether most lines are rows. Ten words of prose have no number or `_` as HEAD."""
        heads = [fields[STANDARD.index("head")] for fields in map(self._split, lines) if fields]
        return 2 * sum(head == "_" or head.isdigit() for head in heads) >= len(lines) > 0

    def describe(self) -> str:
        plus = "" if self.names == STANDARD else " Plus"
        classes = " with STREUSLE's classes" if self.streusle_keys else ""
        return f"{self.title}{plus}{classes}"

    @property
    def labels_modifiers(self) -> bool:
        return LABEL_KEY not in self.streusle_keys

    def document_name(self, line: str) -> str | None:
        newdoc = _NEWDOC.match(line)
        return (newdoc[1] or "").strip() if newdoc else None

    def has_labels(self, block: Block) -> bool:
        return f"{LABEL_KEY}=" in block.text

    # Reading

    def sentences(self, block: Block, fields: Sequence[str]) -> list[Sentence]:
        sentences = []
        for words in self._words(block):
            labels = self._labels(words, LABEL_KEY, block.source) if "label" in fields else None
            extra = {name: cells for name, cells in words.columns.items() if name not in STANDARD}
            sentence = Sentence(
                words.columns["form"],
                lemmas=unless_empty(words.column("lemma")),
                pos=unless_empty(words.column("upos")),
                xpos=unless_empty(words.column("xpos")),
                labels=to_iob2(labels) if labels else None,
                source=block.source,
                line=words.lines[0],
                document=block.document,
                metadata={**block.metadata, **_sentence_metadata(words.comments)} or None,
                extra=extra or None,
            )
            sentences.append(sentence)
        return sentences

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        for words in self._words(block):
            labels = self._labels(words, LABEL_KEY, block.source)
            gold = self._labels(words, GOLD_KEY, block.source)
            yield LabelRows(words.columns["form"], words.lines, labels, unless_empty(gold))

    def _split(self, line: str) -> list[str] | None:
        """Return the fields of a word, a range or an empty node, and None for any other line."""
        fields = [field.strip() for field in line.strip().split("\t" if "\t" in line else None)]
        if len(fields) != len(self.names) or not fields[self.names.index("form")]:
            return None
        return fields if self.names[0] != "id" or _ID.fullmatch(fields[0]) else None

    def _words(self, block: Block) -> Iterator[_Words]:
        has_ids = self.names[0] == "id"
        for paragraph in block.paragraphs():
            lines = []
            rows: list[list[str]] = []
            comments = []
            for number, line in paragraph:
                if line.lstrip().startswith("#") and (has_ids or "\t" not in line):
                    comments.append(line)
                    continue
                fields = self._split(line)
                if fields is None:
                    problem = f"a CoNLL-U row has {len(self.names)} fields between tabs, ID first"
                    raise InputError(block.source, number, f"{problem}. Mend the row")
                if has_ids:
                    # Ranges and empty nodes are no syntactic words.
                    if not fields[0].isdigit():
                        continue
                    check_word_number(fields[0], len(rows), block.source, number)
                lines.append(number)
                rows.append(fields)
            if rows:
                columns = map(list, zip(*rows, strict=True))
                yield _Words(lines, dict(zip(self.names, columns, strict=True)), comments)

    def _labels(self, words: _Words, key: str, source: str) -> Sequence[str]:
        """Return each word's label, from the item of MISC that has `key`."""
        from conllu.parser import parse_dict_value

        miscs = [
            (parse_dict_value(misc) or {}) if key in misc else {} for misc in words.column("misc")
        ]
        if key in self.streusle_keys:
            return _streusle_labels(miscs, key)
        return check_labels([misc.get(key) or UNANNOTATED for misc in miscs], words.lines, source)

    # Writing

    def annotate(self, block: Block, tagged: Sequence[Sentence]) -> str:
        if "misc" not in self.names:
            return Conllu((*self.names, "misc")).annotate(_with_misc_column(block), tagged)
        lines = block.text.split("\n")
        misc_index = self.names.index("misc")
        for sentence, words in zip(tagged, self._words(block), strict=True):
            miscs = words.column("misc")
            # After one tagging the gold labels have been moved, and Supersense= is a prediction.
            is_retagged = GOLD_KEY in self.streusle_keys or GOLD_KEY in "".join(miscs)
            confidences = sentence.confidences or repeat(None)
            rows = zip(words.lines, miscs, sentence.labels or (), confidences, strict=False)
            for number, misc, label, confidence in rows:
                line = lines[number - block.line].strip()
                has_tabs = "\t" in line
                fields = line.split("\t" if has_tabs else None)
                items = _items_to_keep(misc, is_retagged) + _label_items(label, confidence)
                fields[misc_index] = "|".join(items) or "_"
                lines[number - block.line] = ("\t" if has_tabs else " ").join(fields)
        return "\n".join(lines)

    def with_iob2(self, block: Block) -> str:
        """Return the text of a block, with any of STREUSLE's classes moved aside for IOB2."""
        return block.text if self.labels_modifiers else self.annotate(block, self.parse(block))

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        """Return CoNLL-U with `_` for the missing fields. `number_sentences` fills in its ids."""
        lines = []
        for document in documents:
            if document.name and document.sentences and not document.is_continued:
                lines.append(squeezed(f"# newdoc id = {document.name}"))
                lines += as_comments(document.metadata, META)
            for sentence in document.sentences:
                own = (sentence.metadata or {}).items()
                metadata = {
                    key: value
                    for key, value in own
                    if key != "sent_id" and key not in document.metadata
                }
                lines += [*_sentence_lines(sentence, {"sent_id": _UNNUMBERED, **metadata}), ""]
        # Universal Dependencies asks for composed accents.
        return unicodedata.normalize("NFC", "\n".join([*lines, ""]))


def number_sentences(text: str, numbers: Iterator[int]) -> str:
    """Return what `Conllu.write` wrote, with the next of `numbers` as each sentence's id."""
    return re.sub(_UNNUMBERED, lambda _: str(next(numbers)), text)


def from_tokenlist(tokens: TokenList) -> Sentence:
    """Return the sentence of the syntactic words of a TokenList, with any labels in MISC."""
    from conllu import TokenList
    from conllu.serializer import serialize_field

    if not hasattr(tokens, "serialize") or not tokens:
        problem = "`tokens` must be one TokenList with words, as from conllu.parse(text)[0]"
        raise SensetagError(problem)
    names = tuple(dict.fromkeys(name for token in tokens for name in token))
    comments = TokenList([], tokens.metadata).serialize().strip()
    rows = ("\t".join(serialize_field(token.get(name)) for name in names) for token in tokens)
    block = Block("\n".join([comments, *rows, ""]), "the TokenList")
    layout = Conllu(names, _streusle_keys(block.text))
    return layout.parse(block, FIELDS if layout.has_labels(block) else INPUT_FIELDS)[0]


def to_tokenlist(sentence: Sentence) -> TokenList:
    """Return a sentence as a TokenList, with its labels in MISC."""
    import conllu

    return conllu.parse("\n".join([*_sentence_lines(sentence, sentence.metadata or {}), ""]))[0]


def _sentence_metadata(comments: Sequence[str]) -> dict[str, str]:
    from conllu.parser import parse_comment_line

    pairs = (pair for line in comments for pair in parse_comment_line(line))
    return {key: value or "" for key, value in pairs if not _NOT_METADATA.match(key)}


def _sentence_lines(sentence: Sentence, metadata: Mapping[str, str]) -> Iterator[str]:
    text, *forms = as_cells([sentence.text or " ".join(sentence.forms), *sentence.forms])
    yield from as_comments({**metadata, "text": text})
    blank = ["_"] * len(sentence)
    upos = sentence.pos
    xpos = sentence.xpos
    if upos and not _UNIVERSAL_TAGS.issuperset(upos):
        xpos = xpos or upos
        upos = None
    neighbours = enumerate(pairwise(sentence.offsets or ()))
    unspaced = {index for index, ((_, end), (start, _)) in neighbours if end == start}
    for index, token in enumerate(sentence.tokens):
        items = ["SpaceAfter=No"] if index in unspaced else []
        items += _label_items(token.label, token.confidence)
        tags = [(column or blank)[index] or "_" for column in (sentence.lemmas, upos, xpos)]
        misc = "|".join(items) or "_"
        yield "\t".join([str(index + 1), forms[index], *tags, "_", "_", "_", "_", misc])


def _label_items(label: str, confidence: float | None) -> list[str]:
    items = [] if label == UNANNOTATED else [f"{LABEL_KEY}={label}"]
    if confidence is not None:
        items.append(f"{CONFIDENCE_KEY}={confidence:.3f}")
    return items


def _items_to_keep(misc: str, is_retagged: bool) -> list[str]:
    """Return the items of MISC without an earlier prediction, and with a gold label moved aside."""
    if misc in ("_", ""):
        return []
    items = []
    for item in misc.split("|"):
        key, _, value = item.partition("=")
        if key not in (LABEL_KEY, CONFIDENCE_KEY):
            items.append(item)
        elif key == LABEL_KEY and not is_retagged:
            items.append(f"{GOLD_KEY}={value}")
    return items


def _with_misc_column(block: Block) -> Block:
    """Return a block of CoNLL-U Plus with the column that its labels need."""
    text = re.sub(r"(?m)^(?!#[^\t\n]*$)(.*\S)[^\S\n]*$", "\\1\t_", block.text)
    text = _GLOBAL_COLUMNS.sub(lambda declaration: f"{declaration[0].rstrip()} MISC", text)
    return Block(text, block.source, block.line)


# STREUSLE puts a class with no prefix on the first word of a unit, and the unit's length beside it.

_STREUSLE_GAP = re.compile(r"<\d+>")

Misc = Mapping[str, str | None]


def _streusle_keys(text: str) -> tuple[str, ...]:
    """Return those of our keys that have values such as `n.PERSON` in `text`."""
    keys = (key for key in (LABEL_KEY, GOLD_KEY) if key in text)
    return tuple(key for key in keys if re.search(rf"\b{key}=[nvp]\.\w", text))


def _streusle_labels(miscs: Sequence[Misc], key: str) -> list[str]:
    """Return IOB2 from each word's MISC. A preposition's class is not WordNet's, and gives `O`.

    >>> miscs = [{"Supersense": "n.PERSON", "MWELen": "2"}, {}, {"Supersense": "p.Topic"}]
    >>> _streusle_labels(miscs, "Supersense")
    ['B-noun.person', 'I-noun.person', 'O']
    """
    spans = []
    for start, misc in enumerate(miscs):
        given = misc.get(key) or ""
        if given.startswith(("n.", "v.")):
            supersense = from_dimsum(given.lower().replace("naturalobject", "natural_object"))
            spans.append((start, min(start + _contiguous_length(misc), len(miscs)), supersense))
    return from_chunks(spans, [UNANNOTATED if misc.get(key) == "??" else OUTSIDE for misc in miscs])


def _contiguous_length(misc: Misc) -> int:
    """Return the number of a unit's words before its first gap."""
    before_gap, *after_gap = _STREUSLE_GAP.split(
        misc.get("MWELemma") or misc.get("MWEString") or ""
    )
    if after_gap:
        return max(len(before_gap.split()), 1)
    length = misc.get("MWELen") or ""
    return max(int(length), 1) if length.isdecimal() else 1
