"""Web pages: the text that a reader sees, without menus, forms and code."""

import re
from typing import Any

from sensetag.core.errors import InputError
from sensetag.corpora.formats.markup import Role, mark_role, name_of, prose_of
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.source import Source

_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+)?html\b", re.I | re.S)
# A piece of a page, or wikiextractor's output: neither is well-formed XML.
_FRAGMENT = re.compile(r"\s*<(head|body|div|p|h[1-6]|article|section|ul|table|doc)[\s>]", re.I)
_OUR_OWN = '<meta name="generator" content="sensetag '
_HIDDEN = re.compile(r"display\s*:\s*none")

_PARAGRAPHS = """address article aside blockquote body caption center dd details div dl doc dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre
    section summary table td th tr ul"""
_SKIPPED = """audio button canvas datalist del head iframe math nav noscript object rp rt script
    select style svg template textarea title video"""
_ROLES = {
    **dict.fromkeys(_PARAGRAPHS.split(), Role.PARAGRAPH),
    **dict.fromkeys(_SKIPPED.split(), Role.SKIPPED),
    "br": Role.LINE,
    "label": Role.WORD,
    "input": Role.WORD,
}


class Html(Prose):
    name, title = "html", "HTML"
    suffixes = (".html", ".htm", ".xhtml")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        fragment = source.suffix != ".xml" and _FRAGMENT.match(source.start)
        is_closed = fragment and f"</{fragment[1]}>" in source.start
        return source.suffix in cls.suffixes or bool(is_closed or _START.match(source.start))

    @classmethod
    def prose(cls, source: Source) -> str:
        if _OUR_OWN in source.start[:2000]:
            problem = "this is a page that sensetag made. Move it away from the texts"
            raise InputError(source.name, None, problem)
        return html_prose(source.text(), source.name)


def html_prose(text: str, source: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # A browser shows what follows the end of a page, and XHTML may close any element at once.
    text = re.sub(
        r"</(?:body|html)\s*>|<(?:script|title|style|iframe)\b[^<>]*/>", "", text, flags=re.I
    )
    root = etree.fromstring(text.encode(), parser) if text.strip() else None
    for fault in parser.error_log.filter_from_fatals():
        problem = "its tags are nested too deeply to be read. Close them, or export its text"
        raise InputError(source, fault.line, problem)
    return "" if root is None else prose_of(root, _role)


def _role(element: Any) -> Role:
    name = name_of(element)
    if element.attrib and (
        "hidden" in element.attrib
        or _HIDDEN.search(element.get("style", ""))
        or element.get("role")
        in ("navigation", "banner", "contentinfo", "doc-noteref", "doc-backlink")
        or "pagenum" in element.get("class", "")
    ):
        return Role.SKIPPED
    if name in ("header", "footer", "aside"):
        # An article's own header holds its title. The site's is the same on every page.
        is_own = next(element.iterancestors("article", "main", "section"), None) is not None
        return Role.PARAGRAPH if is_own else Role.SKIPPED
    if name == "code" and element.getparent().tag == "pre":
        return Role.SKIPPED
    is_link = name == "a" and "#" in element.get("href", "")
    return mark_role(element, name == "sup", is_link) or _ROLES.get(name, Role.INLINE)
