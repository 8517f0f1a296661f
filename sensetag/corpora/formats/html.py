"""Web pages: the text that a reader sees, without the site's menus, forms and code."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from sensetag.core.errors import InputError
from sensetag.corpora.formats.extraction import (
    FOOTNOTE_MARKS,
    Element,
    Gap,
    ProseWriter,
    Role,
    TreeReader,
    name_of,
    text_of,
)
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.source import Source, count_words, has_words
from sensetag.corpora.text.languages.base import word_set

_PAGE_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+)?html\b", re.I | re.S
)
# A piece of a page, or wikiextractor's output: neither is well-formed XML.
_FRAGMENT_START = re.compile(
    r"\s*<(head|body|div|p|h[1-6]|article|section|ul|table|doc)[\s>]", re.I
)
_OUR_GENERATOR = '<meta name="generator" content="sensetag '

BLOCK_ELEMENTS = word_set(
    """address article aside blockquote body caption center dd details dialog div dl doc dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p
    section summary table td th tr ul"""
)
VOID_ELEMENTS = word_set("area base br col embed hr img input link meta source track wbr")

_MENUS = "menus"
_SITE_PARTS = "the site's header, footer and sidebars"
_HIDDEN = "hidden text"
_KINDS_BY_ELEMENT = {
    "title": "page titles",
    "del": "deleted text",
    "math": "formulas",
    "svg": "text in drawings",
    "template": _HIDDEN,
    **dict.fromkeys(["rp", "rt"], "ruby annotations"),
    **dict.fromkeys(["button", "datalist", "select", "textarea"], "form controls"),
    **dict.fromkeys(["audio", "canvas", "iframe", "noscript", "object", "video"], "fallback text"),
}
# By ARIA's `role`, or by `epub:type`.
_KINDS_BY_ROLE = {
    **dict.fromkeys(["navigation", "menu", "menubar", "search", "doc-toc"], _MENUS),
    **dict.fromkeys(["banner", "contentinfo"], _SITE_PARTS),
}
_NOTE_MARK_ROLES = word_set("doc-noteref doc-backlink noteref backlink")
_NOTE_ROLES = word_set("doc-footnote footnote sidenote marginnote")
_PAGE_BREAK_ROLES = word_set("doc-pagebreak pagebreak")
# The classes by which the usual themes and frameworks mark what is no text.
_KINDS_BY_CLASS = {
    **dict.fromkeys(["sr-only", "visually-hidden", "screen-reader-text"], _HIDDEN),
    "mw-editsection": _MENUS,
}
_MARKING_CLASSES = _KINDS_BY_CLASS.keys() | _NOTE_ROLES
_NOT_DISPLAYED = r"(?i)display\s*:\s*none|visibility\s*:\s*hidden"
_DISPLAYED_AS_BLOCK = r"(?i)display\s*:\s*(?:block|list-item|table)"
_RAISED = r"(?i:vertical-align)\s*:\s*(?i:super)"
# Google Docs raises text by a class of its own, and e-books by one with a name such as these.
_RAISING_RULE = rf"\.([\w-]++)\s*+\{{[^{{}}]*{_RAISED}"
_RAISED_CLASSES = word_set("sup super superscript")
_PAGE_NUMBER_CLASS = re.compile(r"(?i)page-?(?:num|break|no\b)|(?<!\S)(?:page|pb)(?!\S)")
_PAGE_NUMBER = r"(?i)\W*+(?:(?:pg|page|p)\W*+)?(?:\d+|[ivxlc]+)\W*+"
# The elements whose content may be left out, and whose end tag is not optional.
_HIDING_ELEMENTS = (_KINDS_BY_ELEMENT.keys() | {"nav"}) - {"rp", "rt"}
_HIDING_TAG = rf"<(?P<end>/?)(?P<name>(?i:{'|'.join(_HIDING_ELEMENTS)}))(?:\s[^<>]*+)?>"
# Unless an attribute marks it, any other element is a plain paragraph or plainly inline.
_SPECIAL_ELEMENTS = _HIDING_ELEMENTS | word_set(
    "aside br footer header img input label pre rp rt script style sup"
)
_CODE_CLASS = r"(?i)highlight|\bcode\b|sourcecode|programlisting|\blang(?:uage)?-"


class Html(Prose):
    name = "html"
    title = "HTML"
    suffixes = (".html", ".htm", ".xhtml")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        if source.suffix in cls.suffixes or _PAGE_START.match(source.start):
            return True
        fragment = _FRAGMENT_START.match(source.start)
        return bool(fragment and source.suffix != ".xml" and f"</{fragment[1]}>" in source.start)

    @classmethod
    def extract(cls, source: Source, writer: ProseWriter) -> None:
        if _OUR_GENERATOR in source.start[:2000]:
            problem = "this is a page that sensetag made. Move it away from the texts"
            raise InputError(source.name, None, problem)
        root = read_html(source.text(), source.name, writer, may_be_site=True)
        if not has_words(writer.text):
            # The browser would have made the text.
            for script in root.iter("script"):
                writer.omissions.add("scripts", text_of(script))


def read_html(html: str, source: str, writer: ProseWriter, may_be_site: bool = False) -> Element:
    """Write the text of some HTML, and return its tree.

    Unless `may_be_site`, as in a book, every `<header>`, `<footer>` and `<aside>` is text.
    """
    from lxml import etree

    # A browser shows what follows the end of a page.
    html = re.sub(r"</(?i:body|html)\s*>", "", html)
    if "/>" in html:
        # XHTML may close any element at once, which a parser of HTML does not expect.
        html = re.sub(r"<([\w:]++)(\s[^<>]*+)?(?<=/)>|<([\w:]++)/>", _with_end_tag, html)
    html = _without_unclosed_tags(html)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(html.encode(), parser) if html.strip() else None
    for fault in parser.error_log.filter_from_fatals():
        problem = "its tags are nested too deeply to be read. Close them, or export its text"
        raise InputError(source, fault.line, problem)
    if root is None:
        return etree.Element("html")
    _HtmlReader(writer, root, may_be_site).read(root)
    return root


def unclosed_tags(tags: Iterable[re.Match[str]]) -> set[int]:
    """Return the offsets of the start tags with no end tag. `tags` have groups `end` and `name`."""
    open_tags: dict[str, list[int]] = defaultdict(list)
    for tag in tags:
        starts = open_tags[tag["name"].lower()]
        if tag["end"]:
            del starts[-1:]
        elif not tag[0].endswith("/>"):
            starts.append(tag.start())
    return {start for starts in open_tags.values() for start in starts}


def _without_unclosed_tags(html: str) -> str:
    """Return `html` with a space for each start tag that would hide all the rest of the page."""
    unclosed = unclosed_tags(re.finditer(_HIDING_TAG, html))
    if not unclosed:
        return html
    return re.sub(_HIDING_TAG, lambda tag: " " if tag.start() in unclosed else tag[0], html)


def _with_end_tag(tag: re.Match[str]) -> str:
    name = tag[1] or tag[3]
    start_tag = tag[0].removesuffix("/>")
    # In `<a href=/news/>`, the slash belongs to the address.
    if name.lower() in VOID_ELEMENTS or (tag[2] and start_tag[-1] not in "\"' \n"):
        return tag[0]
    return f"{start_tag}></{name}>"


class _HtmlReader(TreeReader):
    def __init__(self, writer: ProseWriter, root: Element, may_be_site: bool) -> None:
        super().__init__(writer)
        self._root = root
        self._may_be_site = may_be_site
        style_sheets = "".join(text_of(style) for style in root.iterfind("head/style"))
        self._raised_classes = _RAISED_CLASSES.union(re.findall(_RAISING_RULE, style_sheets))

    def enter(self, element: Element) -> Role:
        name = name_of(element)
        if name == "span" and self._is_raised(element):
            name = "sup"
        elif name == "tr":
            self.writer.start_row()
        if name in _SPECIAL_ELEMENTS or any(map(_may_mark, element.items())):
            return self._enter_special(element, name)
        return Role.PARAGRAPH if name in BLOCK_ELEMENTS else Role.INLINE

    def leave(self, element: Element) -> None:
        if name_of(element) in ("td", "th"):
            self.writer.end_cell()

    def _is_raised(self, span: Element) -> bool:
        style = span.get("style")
        if style and re.search(_RAISED, style):
            return True
        return not self._raised_classes.isdisjoint(span.get("class", "").split())

    def _enter_special(self, element: Element, name: str) -> Role:
        """Return the role of an element that its name or its attributes may mark as no text."""
        if name in ("script", "style"):
            return Role.DONE
        roles = f"{element.get('role', '')} {element.get('epub:type', '')}".split()
        classes = element.get("class", "")
        if _is_page_number(element, roles, classes):
            self.writer.omit("page numbers", text_of(element))
            return Role.DONE
        if _NOTE_MARK_ROLES.intersection(roles) and _is_short_mark(text_of(element)):
            self.writer.omit(FOOTNOTE_MARKS, text_of(element))
            return Role.DONE
        marks = roles + classes.split()
        # E-readers hide a note until its mark is touched.
        if name in ("aside", "span") and _NOTE_ROLES.intersection(marks):
            is_mark = name == "span" and count_words(text_of(element)) <= 1
            return Role.INLINE if is_mark else Role.NOTE
        kind = self._kind_of_non_text(element, name, roles, classes)
        if kind:
            return self.omit(kind, element, _gap_in_place_of(name, kind))
        if name == "pre":
            return Role.PREFORMATTED
        style = element.get("style")
        if name in BLOCK_ELEMENTS or (style and re.search(_DISPLAYED_AS_BLOCK, style)):
            return Role.PARAGRAPH
        return self._enter_inline(element, name)

    def _enter_inline(self, element: Element, name: str) -> Role:
        if name == "br":
            self.writer.break_line()
        elif name == "img":
            return self._enter_image(element)
        elif name in ("label", "input"):
            return Role.WORD
        elif name == "sup":
            is_link = element.find(".//a") is not None
            return self.read_possible_mark(element, is_raised=True, is_link=is_link)
        elif name == "a" and "#" in element.get("href", ""):
            text = text_of(element)
            if text.strip() in ("¶", "#", "↩", "↩\ufe0e"):
                return Role.DONE
            is_raised = len(element) > 0 and text == element.findtext("sup")
            return self.read_possible_mark(element, is_raised, is_link=True)
        return Role.INLINE

    def _enter_image(self, image: Element) -> Role:
        description = image.get("alt", "")
        if re.fullmatch(r"[\"“‘]?[A-Z]", description):
            # An ornamental first letter.
            self.writer.write(description)
            return Role.DONE
        self.writer.omissions.add("descriptions of images", description)
        return Role.WORD

    def _kind_of_non_text(
        self, element: Element, name: str, roles: list[str], classes: str
    ) -> str | None:
        """Return the kind of thing that an element is marked as, or None if it is text."""
        if name in _KINDS_BY_ELEMENT:
            return _KINDS_BY_ELEMENT[name]
        if name == "pre" and _is_code(element):
            return "code"
        style = element.get("style")
        # A search in the page reveals what is `until-found`, such as a folded section.
        is_hidden = element.get("hidden") not in (None, "until-found")
        if is_hidden or (style and re.search(_NOT_DISPLAYED, style)):
            # A script shows such a page once it has loaded.
            return None if name in ("html", "body") else _HIDDEN
        kinds = [*map(_KINDS_BY_ROLE.get, roles), *map(_KINDS_BY_CLASS.get, classes.split())]
        kind = _MENUS if name == "nav" else next(filter(None, kinds), None)
        if not kind and name in ("header", "footer", "aside") and self._is_site_part(element):
            kind = _SITE_PARTS
        # An element that was left unclosed takes in the rest of the page.
        return None if kind and element in self._content_holders else kind

    def _is_site_part(self, element: Element) -> bool:
        """Return whether a header, footer or aside is plainly the site's, and not the text's."""
        owners = ("article", "main", "section", "blockquote", "figure", "header", "footer", "aside")
        if not self._may_be_site or next(element.iterancestors(*owners), None) is not None:
            return False
        own_words = _words_in(element)
        link_words = sum(_words_in(link) for link in element.iterfind(".//a[@href]"))
        if 2 * link_words > own_words:
            return True
        has_heading = any(True for _ in element.iter("h1", "h2", "h3"))
        if not link_words and (has_heading or element.tag == "aside"):
            return False
        return bool(self._content_holders) or (self._has_menu and 2 * own_words < self._page_words)

    @cached_property
    def _content_holders(self) -> set[Element]:
        """The elements that are marked as the page's content, and all those around them."""
        marked = self._root.xpath("//main | //@role[.='main']/..") or self._root.xpath("//article")
        return {holder for each in marked for holder in (each, *each.iterancestors())}

    @cached_property
    def _has_menu(self) -> bool:
        return self._root.find(".//nav") is not None

    @cached_property
    def _page_words(self) -> int:
        return _words_in(self._root)


@lru_cache(maxsize=1000)
def _may_mark(attribute: tuple[str, str]) -> bool:
    """Return whether `_enter_special` could act on an attribute's name and value."""
    name, value = attribute
    if name == "class":
        return bool(_PAGE_NUMBER_CLASS.search(value) or _MARKING_CLASSES & set(value.split()))
    if name == "href":
        return "#" in value
    return name in ("role", "epub:type", "hidden", "style")


def _words_in(element: Element) -> int:
    return count_words(" ".join(element.itertext()))


def _is_page_number(element: Element, roles: list[str], classes: str) -> bool:
    """Return whether an element is marked as a page break, and holds no more than its number."""
    if _PAGE_BREAK_ROLES.intersection(roles):
        return _is_short_mark(text_of(element))
    is_marked = _PAGE_NUMBER_CLASS.search(classes)
    return bool(is_marked and re.fullmatch(_PAGE_NUMBER, text_of(element)))


def _is_short_mark(text: str) -> bool:
    """Return whether a text is at most one word and a number: `iv`, `note 3`, `Seite 18`."""
    return count_words(re.sub(r"\d+", "", text)) <= 1


def _is_code(pre: Element) -> bool:
    """Return whether a `<pre>` is marked as code. Any other may be verse, or a whole book."""
    classes = f"{pre.get('class', '')} {pre.getparent().get('class', '')}"
    return pre.find("code") is not None or bool(re.search(_CODE_CLASS, classes))


def _gap_in_place_of(name: str, kind: str) -> Gap:
    if kind in (_HIDDEN, "deleted text", "ruby annotations"):
        return Gap.NONE
    return Gap.PARAGRAPH if name in BLOCK_ELEMENTS or name == "pre" else Gap.WORD
