"""TEI and other XML: the text of the elements, without the header."""

import re
from functools import lru_cache
from typing import Any

from sensetag.core.errors import InputError
from sensetag.corpora.formats.html import html_prose
from sensetag.corpora.formats.markup import Role, mark_role, name_of, prose_of
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.source import Source

_START = re.compile(r"\s*(?:<!--.*?-->\s*)*+<(?:\?xml|!DOCTYPE|([A-Za-z][\w:.-]*)[\s>])", re.S)
_ESCAPED_HTML = re.compile(r"</(?:p|a|div|span|b|i|em|strong|li)>|<br ?/?>")
_RAISED = re.compile(r"\bsup(?:er|\b)")
_NAMES = {
    Role.PARAGRAPH: "ab cell div head item lg list p row s sentence sp speaker speech title u",
    Role.LINE: "br l lb line",
    Role.WORD: "gap instance mw pc space tok token w wf word",
    Role.INLINE: "abbr add b bold c choice corr em emph ex expan g hi i italic milestone pb reg sc "
    "seg span strong sub sup supplied unclear",
    Role.NOTE: "footnote note",
    Role.SKIPPED: "del facsimile figdesc fw header meta metadata rdg script standoff style "
    "teiheader",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
# Of the readings that a TEI <choice> offers, the editor's is taken.
_AS_PRINTED = ("abbr", "orig", "sic")


class Xml(Prose):
    name, title = "xml", "XML"
    suffixes = (".xml", ".tei")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        start = _START.match(source.start)
        if source.suffix in cls.suffixes or not start:
            return source.suffix in cls.suffixes
        # `<ann> hello` is a line of a chat.
        return not start[1] or f"</{start[1]}>" in source.start or "xmlns" in source.start[:500]

    @classmethod
    def prose(cls, source: Source) -> str:
        from lxml import etree

        if re.search(r"<mediawiki[\s>]", source.start[:2000]):
            problem = "this is a MediaWiki dump, which `sensetag index` reads. Give its texts"
            raise InputError(source.name, None, problem)
        if not (text := source.text()).strip():
            return ""
        try:
            root = parse_xml(text.lstrip().encode(), "utf-8")
        except etree.XMLSyntaxError as error:
            line = error.lineno + text[: len(text) - len(text.lstrip())].count("\n")
            cause = error.msg.partition(", line")[0]
            problem = f"this is not well-formed XML ({cause}). Mend it, or give `--from html`"
            raise InputError(source.name, line, problem) from error
        for element in root.iter():
            # A feed carries its HTML as text.
            if not len(element) and _ESCAPED_HTML.search(element.text or ""):
                element.tag, element.text = "pre", html_prose(element.text, source.name)
        has_text = lru_cache(100)(_has_text)
        return prose_of(root, lambda element: _role(element, has_text(element.getparent())))


def parse_xml(data: bytes, encoding: str | None = None) -> Any:
    """The tree of some XML. No DTD and no other file is read."""
    from html.entities import html5

    from lxml import etree

    def as_number(entity: re.Match[bytes]) -> bytes:
        is_kept = entity[1] in (b"amp;", b"lt;", b"gt;", b"quot;", b"apos;")
        text = "" if is_kept else html5.get(entity[1].decode(), "")
        return b"".join(b"&#%d;" % ord(character) for character in text) or entity[0]

    options = {"remove_comments": True, "remove_pis": True, "resolve_entities": "internal"}
    parser = etree.XMLParser(encoding=encoding, huge_tree=True, **options)
    # Entities such as &mdash; are defined in a DTD that we do not fetch.
    return etree.fromstring(re.sub(rb"&([A-Za-z]\w{1,30};)", as_number, data), parser)


def _has_text(element: Any) -> bool:
    is_paragraph = name_of(element) in ("p", "s", "l", "head", "seg", "q", "said", "hi")
    return is_paragraph or any(
        (text or "").strip() for text in (element.text, *(child.tail for child in element))
    )


def _role(element: Any, is_among_text: bool) -> Role:
    name, parent = name_of(element), element.getparent()
    if name_of(parent) == "choice" and name in _AS_PRINTED and len(parent) > 1:
        return Role.SKIPPED
    if element.get("break") == "no":
        return Role.JOINT
    rendering = element.get("rend") or element.get("rendition", "")
    is_raised = name == "sup" or bool(_RAISED.search(rendering))
    if role := mark_role(element, is_raised, name in ("ref", "xref")):
        return role
    if name in ("title", "head") and is_among_text and name_of(parent) != "div":
        return Role.WORD
    return _ROLES.get(name) or (Role.WORD if is_among_text else Role.PARAGRAPH)
