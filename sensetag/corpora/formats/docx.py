"""Word documents: paragraphs, tables, text boxes and notes, with tracked changes accepted.

Elements are matched without their namespace, which differs between Strict and Transitional files.
"""

import posixpath
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sensetag.core.errors import InputError
from sensetag.corpora.formats.extraction import (
    Element,
    Gap,
    ProseWriter,
    Role,
    TreeReader,
    name_of,
)
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.formats.xml import parse_xml
from sensetag.corpora.source import Source, has_words, is_archive, parsing, read_checked

if TYPE_CHECKING:
    from zipfile import ZipFile

_KINDS_BY_PART = {
    "header": "headers and footers",
    "footer": "headers and footers",
    "comments": "comments",
    "diagramData": "text in drawings",
}
_KINDS_BY_ELEMENT = {
    "del": "deleted text",
    "movefrom": "deleted text",
    "omath": "formulas",
    "rt": "ruby annotations",
}
# Fields whose result is no part of the text.
_KINDS_BY_FIELD = {"TOC": "tables of contents", "INDEX": "indexes", "PAGE": "page numbers"}
_SUPERSCRIPT_HALF_POINTS = 6
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "nobreakhyphen": "-"}


class Docx(Prose):
    name = "docx"
    title = "DOCX"
    suffixes = (".docx", ".docm")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return is_archive(source, cls.suffixes, b"word/")

    @classmethod
    def extract(cls, source: Source, writer: ProseWriter) -> None:
        from zipfile import ZipFile

        with parsing(source, cls.title), ZipFile(read_checked(source)) as package:
            main_name = next(iter(_related_names(package, "")["officeDocument"]), None)
            main_name = main_name or "word/document.xml"
            body = parse_xml(package.read(main_name))
            related = _related_names(package, main_name)
            parts = {
                kind: [parse_xml(package.read(name)) for name in related[kind]]
                for kind in ("styles", "footnotes", "endnotes", *_KINDS_BY_PART)
            }
        if body.find(".//{*}altChunk") is not None:
            problem = "it embeds text in another format. Open it in Word, and save it again"
            raise InputError(source.name, None, problem)

        reader = _WordReader(writer, parts["styles"])
        for root in [body, *parts["footnotes"], *parts["endnotes"]]:
            reader.read(root)
        for part, kind in _KINDS_BY_PART.items():
            for root in parts[part]:
                writer.omissions.add(kind, _plain_text(root))
        if not has_words(writer.text) and body.find(".//{*}blip") is not None:
            problem = "it has only images. Run OCR on them first"
            raise InputError(source.name, None, problem)


def _related_names(package: "ZipFile", part: str) -> dict[str, list[str]]:
    """Return the members that `part` refers to, by kind. Word passes over any that are missing."""
    folder, name = posixpath.split(part)
    members = set(package.namelist())
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    related = defaultdict(list)
    for link in parse_xml(package.read(listing)) if listing in members else ():
        target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        if target in members:
            related[link.get("Type", "").rpartition("/")[2]].append(target)
    return related


@dataclass
class _Field:
    """A field is stored as its instruction, and then the result that Word shows."""

    instruction: str = ""
    is_in_result: bool = False


class _WordReader(TreeReader):
    def __init__(self, writer: ProseWriter, style_sheets: list[Element]) -> None:
        super().__init__(writer)
        self._styles = {
            _attribute(style, "styleId"): style
            for sheet in style_sheets
            for style in sheet.iter("{*}style")
        }
        self._style_properties: dict[str | None, dict[str, str]] = {}
        # The open fields, the outermost first. One may span many paragraphs.
        self._fields: list[_Field] = []
        self._paragraph_style: str | None = None
        # Word cuts runs anywhere, so a superscript is judged only once it is whole.
        self._superscript = ""

    def enter(self, element: Element) -> Role:
        name = name_of(element)
        if name == "r":
            return self._enter_run(element)
        if name == "p":
            self._paragraph_style = _value(element, "{*}pPr/{*}pStyle")
        elif name == "tr":
            self.writer.start_row()
        elif name == "txbxcontent":
            return Role.NOTE
        elif name in ("ppr", "rpr", "fallback"):
            # A fallback repeats a text box for older programs.
            return Role.DONE
        elif name in _KINDS_BY_ELEMENT:
            self.writer.omissions.add(_KINDS_BY_ELEMENT[name], _plain_text(element))
            if name == "omath":
                self.writer.separate(Gap.WORD)
            return Role.DONE
        elif name == "sdt" and element.find("{*}sdtPr/{*}showingPlcHdr") is not None:
            self.writer.omissions.add("placeholders", _plain_text(element))
            return Role.DONE
        return Role.INLINE

    def leave(self, element: Element) -> None:
        name = name_of(element)
        if name == "tc" or (name == "p" and not _runs_on(element)):
            self._end_superscript()
            self.writer.separate(Gap.PARAGRAPH)
        if name == "tc":
            self.writer.end_cell()

    def add_text(self, text: str, parent: Element) -> None:
        """Ignore it: a run's text is written as a whole, and any other is a setting or layout."""

    def _enter_run(self, run: Element) -> Role:
        text = ""
        for child in run:
            name = name_of(child)
            if name == "t":
                text += child.text or ""
            elif name == "br":
                # A sentence goes on over the end of a page or a column.
                text += " " if _attribute(child, "type") in ("page", "column") else "\n"
            elif name in ("fldchar", "instrtext"):
                self._write(text, run)
                text = ""
                self._follow_field(child)
            else:
                text += _CHARACTERS.get(name, "")
        self._write(text, run)
        # It may also hold a text box, or the base of a ruby annotation.
        return Role.DONE if run.find(".//{*}r") is None else Role.INLINE

    def _follow_field(self, element: Element) -> None:
        step = _attribute(element, "fldCharType")
        if step == "begin":
            self._fields.append(_Field())
        elif not self._fields:
            return
        elif step == "separate":
            self._fields[-1].is_in_result = True
        elif step == "end":
            self._fields.pop()
        else:
            self._fields[-1].instruction += element.text or ""

    def _write(self, text: str, run: Element) -> None:
        if not text or not all(field.is_in_result for field in self._fields):
            return
        properties = {
            **self._properties_of_style(self._paragraph_style),
            **self._properties_of_style(_value(run, "{*}rPr/{*}rStyle")),
            **_run_properties(run),
        }
        omitted_kind = "hidden text" if _is_hidden(properties) else self._kind_of_field()
        if omitted_kind:
            self.writer.omit(omitted_kind, text)
        elif _is_raised(properties):
            self._superscript += text
        else:
            self._end_superscript(text)
            self.writer.write_lines(text)

    def _kind_of_field(self) -> str | None:
        """Return the kind of the field that is open, if its result is not text."""
        for field in self._fields:
            keyword = field.instruction.strip().partition(" ")[0].upper()
            if keyword in _KINDS_BY_FIELD:
                return _KINDS_BY_FIELD[keyword]
        return None

    def _end_superscript(self, following: str = "") -> None:
        if self._superscript:
            self.writer.write_raised(self._superscript, following)
            self._superscript = ""

    def _properties_of_style(self, identifier: str | None) -> dict[str, str]:
        """Return the run properties of a style, with those that it inherits."""
        if identifier not in self._style_properties:
            # This ends the search if styles are based on each other.
            self._style_properties[identifier] = {}
            style = self._styles.get(identifier)
            if identifier and style is not None:
                inherited = self._properties_of_style(_value(style, "{*}basedOn"))
                self._style_properties[identifier] = inherited | _run_properties(style)
        return self._style_properties[identifier]


def _is_hidden(properties: dict[str, str]) -> bool:
    return properties.get("vanish", "0") not in ("0", "false", "off")


def _is_raised(properties: dict[str, str]) -> bool:
    """Return whether a run is a superscript, or is lifted as far, as in a converted PDF."""
    half_points = properties.get("position", "")
    is_lifted = half_points.isdecimal() and int(half_points) >= _SUPERSCRIPT_HALF_POINTS
    return is_lifted or properties.get("vertalign") == "superscript"


def _runs_on(paragraph: Element) -> bool:
    """Return whether a paragraph is a drop cap, or its end mark is deleted or hidden."""
    settings = paragraph.find("{*}pPr")
    if settings is None:
        return False
    frame = settings.find("{*}framePr")
    if frame is not None and _attribute(frame, "dropCap") in ("drop", "margin"):
        return True
    end_mark = _run_properties(settings)
    # A hidden mark with `specVanish` follows a heading that shares its line with the text.
    is_hidden = _is_hidden(end_mark) and "specvanish" not in end_mark
    return is_hidden or "del" in end_mark or "movefrom" in end_mark


def _run_properties(holder: Element) -> dict[str, str]:
    """Return the properties that a run or a style sets. One without a value is switched on."""
    return {name_of(each): _attribute(each, "val") or "1" for each in holder.iterfind("{*}rPr/*")}


def _attribute(element: Element, name: str) -> str | None:
    """Return an attribute that is in the element's own namespace."""
    namespace = element.tag[: element.tag.find("}") + 1]
    value: str | None = element.get(namespace + name)
    return value


def _value(element: Element, path: str) -> str | None:
    setting = element.find(path)
    return None if setting is None else _attribute(setting, "val")


def _plain_text(element: Element) -> str:
    """Return the words of a part that is left out, for counting."""
    pieces = element.iter("{*}t", "{*}delText", "{*}p", "{*}tab")
    return "".join(piece.text or " " for piece in pieces)
