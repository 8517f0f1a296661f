"""TEI and other XML: the text of the elements, with notes at the end and speeches as turns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from sensetag.core.errors import InputError, Option
from sensetag.corpora.formats.extraction import (
    Element,
    Gap,
    ProseWriter,
    Role,
    TreeReader,
    name_of,
    text_of,
)
from sensetag.corpora.formats.html import read_html
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.source import Source, count_words, has_words
from sensetag.corpora.text.languages.base import word_set

_START = re.compile(r"\s*(?:<!--.*?-->\s*)*+<(?:\?xml|!DOCTYPE|([A-Za-z][\w:.-]*)[\s>])", re.S)
_ESCAPED_HTML = r"</(?:p|a|div|span|b|i|em|strong|li)>|<br ?/?>"
_RAISED_RENDITION = r"\bsup(?:er|\b)"
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# A raised dot that counts as a letter, so that a word with illegible letters stays one token.
_LOST_LETTERS = "\ua78f"

# The names are TEI's, with their usual counterparts in other schemas. Divisions hold only blocks.
_DIVISIONS = word_set(
    """tei tei.2 teicorpus text group front body back floatingtext div div0 div1 div2 div3 div4 div5
    div6 div7 argument epigraph opener closer postscript titlepage doctitle castlist castgroup
    prologue epilogue performance set sp spgrp lg list listbibl table row figure"""
)
_PARAGRAPHS = word_set(
    """p ab head item cell s sentence para byline dateline salute signed trailer titlepart docauthor
    docimprint docedition imprimatur castitem entry entryfree post li td th"""
)
_LINES = word_set("l line addrline")
# Blocks where they stand between paragraphs, and phrases where they stand inside one.
_BLOCKS_OR_PHRASES = word_set("q quote said cit bibl label title desc address docdate")
_WORDS = word_set(
    """w pc wf instance mw tok token word forename surname rolename addname genname namelink
    settlement region country"""
)
# Outside TEI, only these make blocks inside running text, where <group> may hold a name.
_BLOCKS_IN_TEXT = word_set("p para div head list item li table row cell td th s sentence lg l")
_INLINE = word_set("b bold em emph hi i italic sc span strong sub sup")
_SPEECHES = word_set("sp speech u turn utterance")
# White space between their children is only layout.
_ALTERNATIVES = word_set("choice app rdggrp subst")
_EDITORS_READINGS = word_set("lem corr reg expan ex")
_READINGS = _EDITORS_READINGS | word_set("rdg rdggrp sic orig abbr seg unclear supplied")

_OMITTED_KINDS = {
    "teiheader meta metadata facsimile standoff": "headers and metadata",
    "del": "deleted text",
    "am": "other readings",
    "fw": "running heads and page numbers",
    "figdesc": "descriptions of images",
    "script style": "code",
}
_KINDS_BY_ELEMENT = {name: kind for names, kind in _OMITTED_KINDS.items() for name in names.split()}
_TEI_ANNOTATIONS = word_set("index interp interpgrp spangrp fs binaryobject")
_STAGE_DIRECTIONS = word_set("stage stagedir incident kinesic vocal")
_TEI_STAGE_DIRECTIONS = word_set("sound view camera tech")
_BREAKS = word_set("lb pb cb br break milestone space pause")


class Xml(Prose):
    name = "xml"
    title = "XML"
    suffixes = (".xml", ".tei")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        if source.suffix in cls.suffixes:
            return True
        start = _START.match(source.start)
        if not start:
            return False
        if not start[1] or "xmlns" in source.start[:500]:
            return True
        # Raw text may open with a tag too: `<ann> hello`, or `<i>Emma</i> is a novel.`
        return source.start.rstrip().endswith(f"</{start[1]}>")

    @classmethod
    def extract(cls, source: Source, writer: ProseWriter) -> None:
        if re.search(r"<mediawiki[\s>]", source.start[:2000]):
            problem = "this is a MediaWiki dump, which `sensetag index` reads. Give its texts"
            raise InputError(source.name, None, problem)
        text = source.text()
        if not text.strip():
            return
        root = _parse_document(text, source.name)
        reader = _XmlReader(writer, root, source.name)
        reader.read(root)
        if not reader.is_tei:
            # Beside other text, only an attribute that holds a phrase is worth a note.
            least_words = 3 if has_words(writer.text) else 1
            for value in root.xpath("//@*[local-name() != 'schemaLocation']"):
                if count_words(value) >= least_words:
                    writer.omissions.add("attributes", value)


def parse_xml(data: bytes, encoding: str | None = None) -> Element:
    """Return the tree of some XML, without comments. No DTD and no other file is read."""
    from html.entities import html5

    from lxml import etree

    def as_character_references(entity: re.Match[bytes]) -> bytes:
        characters = html5.get(entity[1].decode(), "")
        return b"".join(b"&#%d;" % ord(character) for character in characters) or entity[0]

    # Entities such as &mdash; are defined in a DTD that we do not fetch.
    named_entity = rb"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z]\w{1,30};)"
    parser = etree.XMLParser(
        encoding=encoding,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        resolve_entities="internal",
    )
    return etree.fromstring(re.sub(named_entity, as_character_references, data), parser)


def _parse_document(text: str, source: str) -> Element:
    from lxml import etree

    # A blank line before the declaration is not XML, but is easily typed.
    document = text.lstrip()
    try:
        return parse_xml(document.encode(), "utf-8")
    except etree.XMLSyntaxError as error:
        line = error.lineno + text.count("\n", 0, len(text) - len(document))
        cause = error.msg.partition(", line")[0]
        problem = f"this is not well-formed XML ({cause}). Mend it, or give "
        raise InputError(source, line, problem, Option("format", "html")) from error


class _XmlReader(TreeReader):
    """In TEI, an unknown element is inline. In other XML, it is so only inside running text."""

    def __init__(self, writer: ProseWriter, root: Element, source: str) -> None:
        super().__init__(writer)
        self.is_tei = name_of(root) in ("tei", "tei.2", "teicorpus") or "tei-c.org" in root.tag
        self._source = source
        self._names_by_id = _speakers_by_id(root)
        # Each speaker's name as it is first written, since an edition may have `King` and `KING`.
        self._spellings: dict[str, str] = {}
        self._other_readings = set(_other_readings(root))
        # For each open element, whether its children stand in running text.
        self._in_running_text = [False]
        # Each open speech, with the speaker before it.
        self._speeches: list[tuple[Element, str]] = []

    def enter(self, element: Element) -> Role:
        name = name_of(element)
        is_in_text = self._in_running_text[-1]
        role = self._enter_non_text(element, name) or self._role_of(element, name, is_in_text)
        holds_text = role in (Role.INLINE, Role.WORD, Role.LINE) or name in _PARAGRAPHS
        self._in_running_text.append(holds_text or _has_own_text(element))
        return role

    def leave(self, element: Element) -> None:
        self._in_running_text.pop()
        if self._speeches and self._speeches[-1][0] is element:
            _, speaker_before = self._speeches.pop()
            self.writer.set_speaker(speaker_before)

    def add_text(self, text: str, parent: Element) -> None:
        if text.strip() or name_of(parent) not in _ALTERNATIVES:
            super().add_text(text, parent)

    def _enter_non_text(self, element: Element, name: str) -> Role | None:
        """Deal with an element whose content is not the text. Return None for any other."""
        if name in _KINDS_BY_ELEMENT:
            return self.omit(_KINDS_BY_ELEMENT[name], element)
        if name in _TEI_ANNOTATIONS and self.is_tei:
            return self.omit("annotations", element)
        if name in _STAGE_DIRECTIONS or (name in _TEI_STAGE_DIRECTIONS and self.is_tei):
            return self.omit("stage directions", element, Gap.WORD)
        if name == "speaker" and self._speeches:
            return self.omit("speakers' names", element, Gap.WORD)
        if element in self._other_readings:
            return self.omit("other readings", element)
        if name == "gap":
            extent = f"{element.get('unit', '')} {element.get('extent', '')}".strip()
            if re.search("letter|char", extent):
                self.writer.write(_LOST_LETTERS)
                return Role.DONE
            return self.omit("descriptions of gaps", element, Gap.WORD if extent else Gap.NONE)
        if name in _BREAKS and not text_of(element):
            self._break(element, name)
            return Role.DONE
        return None

    def _break(self, element: Element, name: str) -> None:
        """Write a break of the printed line or page, which is seldom one of the text."""
        if element.get("break") == "no" or element.get("type") == "inWord":
            self.writer.join_word()
        elif name in ("br", "break"):
            self.writer.break_line()
        elif name in ("space", "pause") or (name != "lb" and element.get("break") == "yes"):
            self.writer.separate(Gap.SPACE)
        else:
            self.writer.keep_hyphenation()
            if name == "lb":
                # Some editions mark verse in this way, and not by <l>.
                may_be_verse = name_of(element.getparent()) in ("ab", "lg", "sp")
                self.writer.separate(Gap.LINE if may_be_verse else Gap.SPACE)

    def _role_of(self, element: Element, name: str, is_in_text: bool) -> Role:
        if name in _SPEECHES and self._start_speech(element):
            return Role.PARAGRAPH
        if not len(element) and element.text and re.search(_ESCAPED_HTML, element.text):
            # A feed carries its HTML as text.
            read_html(element.text, self._source, self.writer)
            return Role.DONE
        if name in ("note", "footnote", "fn") or (name == "figure" and is_in_text):
            return Role.NOTE
        if self.is_tei or not is_in_text or name in _BLOCKS_IN_TEXT:
            if name in _LINES:
                return Role.LINE
            if name in _DIVISIONS or name in _PARAGRAPHS or (name == "u" and self.is_tei):
                return Role.PARAGRAPH
        if name in _WORDS or (name == "bibl" and is_in_text):
            return Role.WORD
        rendition = element.get("rend") or element.get("rendition", "")
        is_raised = name == "sup" or bool(rendition and re.search(_RAISED_RENDITION, rendition))
        if is_raised or (is_in_text and name in ("ref", "xref")):
            is_link = any(name_of(each) in ("ref", "xref") for each in element.iter())
            return self.read_possible_mark(element, is_raised, is_link)
        if name in _INLINE:
            return Role.INLINE
        if not is_in_text and (name in _BLOCKS_OR_PHRASES or not self.is_tei):
            return Role.PARAGRAPH
        return Role.WORD if not self.is_tei and _is_next_field(element) else Role.INLINE

    def _start_speech(self, element: Element) -> bool:
        """Start a turn, if the element says whose it is. Return whether it does."""
        who = element.get("who", "")
        speaker = self._names_by_id.get(who) or _label_of(element) or element.get("speaker")
        speaker = speaker or who.replace("#", "")
        if speaker:
            speaker = self._spellings.setdefault(speaker.casefold(), speaker)
            self._speeches.append((element, self.writer.speaker))
            self.writer.set_speaker(speaker)
        return bool(speaker)


def _speakers_by_id(root: Element) -> dict[str, str]:
    """Return one name for each value of `who`, since editions vary a character's label.

    It is the commonest label of their speeches, or else their name in the list of persons.
    """
    names = {}
    for person in root.iter("{*}person", "{*}role"):
        name = person if name_of(person) == "role" else person.find("{*}persName")
        if name is not None and person.get(_XML_ID):
            names[f"#{person.get(_XML_ID)}"] = " ".join(name.itertext())
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for speech in root.iterfind(".//*[@who]"):
        label = _label_of(speech)
        if label:
            labels[speech.get("who")][label] += 1
    return names | {who: counts.most_common(1)[0][0] for who, counts in labels.items()}


def _label_of(speech: Element) -> str:
    """Return the name that is printed before a speech, without punctuation or directions."""
    labels = []
    for label in speech:
        if name_of(label) == "speaker":
            parts = label.xpath(".//text()[not(ancestor::*[local-name()='stage'])]")
            labels.append(" ".join("".join(parts).split()).rstrip(".:, "))
    return ", ".join(labels)


def _has_own_text(element: Element) -> bool:
    texts = [element.text, *(child.tail for child in element)]
    return any(text and not text.isspace() for text in texts)


def _is_next_field(element: Element) -> bool:
    """Return whether an element follows another at once, as in `<first>Ann</first><last>`."""
    previous = element.getprevious()
    return previous is not None and not previous.tail and name_of(previous) not in _INLINE


def _other_readings(root: Element) -> Iterator[Element]:
    """Yield the readings of each passage but for the one taken: the editor's, or else the first."""
    for alternatives in root.iter("{*}choice", "{*}app", "{*}rdgGrp"):
        readings = [child for child in alternatives if name_of(child) != "note"]
        # Outside TEI, <choice> may be an answer in a quiz, and <app> an appendix.
        if any(name_of(reading) in _READINGS for reading in readings):
            editors = (reading for reading in readings if name_of(reading) in _EDITORS_READINGS)
            taken = next(editors, readings[0])
            yield from (reading for reading in readings if reading is not taken)
