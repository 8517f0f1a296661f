"""Turns wiki markup into plain text and categories.

mwparserfromhell is slow on whole pages, and quadratic on some. So a linear pass first drops what is
not prose and unwraps simple links, and the parser gets the lines that still have markup.
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import unquote
from xml.etree import ElementTree

import mwparserfromhell

# The numbers of namespaces.
ARTICLE = 0
FILE = 6
CATEGORY = 14

# These are valid on every wiki, whatever its language.
_ENGLISH_NAMESPACES = {
    "media": -2,
    "special": -1,
    "talk": 1,
    "user": 2,
    "user talk": 3,
    "project": 4,
    "wikipedia": 4,
    "project talk": 5,
    "wikipedia talk": 5,
    "file": FILE,
    "image": FILE,
    "file talk": 7,
    "image talk": 7,
    "mediawiki": 8,
    "mediawiki talk": 9,
    "template": 10,
    "template talk": 11,
    "help": 12,
    "help talk": 13,
    "category": CATEGORY,
    "category talk": 15,
}
# Names that some wikis accept, though their <siteinfo> does not list them.
_ALIASES = dict.fromkeys(["分类", "分類", "カテゴリ", "kategorija", "категория", "санат"], CATEGORY)
_ALIASES |= dict.fromkeys(
    ["immagine", "imagen", "imagem", "arquivo", "bild", "изображение", "文件", "檔案", "画像"], FILE
)
_ENTITY = re.compile(r"&#?\w+;")
_DIRECTION_MARK = re.compile("[\u200e\u200f\u202a-\u202e]")

# The parser may read to the end of a line from each bracket in it. This bounds a page's total.
MAX_PARSING_STEPS = 10_000_000
_NODE_STEPS = 100
MAX_DEPTH = 8

# Stands where something was dropped, and becomes a space if two words would otherwise fuse.
_GAP = "\x1f"
_GAP_BETWEEN_WORDS = re.compile(r"\x1f(?<=[^\s(\"'’]\x1f)\x1f*+(?=[\w&<\[])")

_NOT_PROSE = (
    "ref|references|nowiki|pre|source|syntaxhighlight|code|math|chem|ce|score|timeline|gallery|"
    "imagemap|graph|hiero|mapframe|maplink|templatedata|inputbox|categorytree|indicator|"
    "includeonly|dynamicpagelist|table|style|script"
)
_HIDDEN_START = re.compile(rf"<(?:!--|(?i:({_NOT_PROSE}))(?![\w-])[^<>]*+>)")
_HIDDEN_ENDS = {name: re.compile(rf"</(?i:{name})\s*>") for name in _NOT_PROSE.split("|")}
_PLAIN = re.compile(r"[\w\s'’.,-]+")
# A raised number is a power or a footnote, and no part of the word before it.
_INLINE_TAG = re.compile(
    r"</?(?i:[biuqs]|em|strong|span|small|big|font|abbr|sub|tt|var|cite|del|ins|strike|mark|wbr|"
    r"kbd|bdi|dfn|noinclude|onlyinclude|(?<=/)sup(?!>\w)|(?<!/)sup(?=>[^\W\d]))(?![\w-])[^<>]*+>"
)
_TAG = re.compile(r"</?[a-zA-Z]\w*+(?:/?>|\s[^<>\n]*+>)")

_PREFIXED_LINK = re.compile(r"\[\[([^\[\]|:\n]++:)([^\[\]|{}<>\n]++)(?:\]\]|\|)")
# `[[target]]` or `[[target|label]]` with no colon in the target. The group is what readers see.
_SIMPLE_LINK = re.compile(r"\[\[(?:[^\[\]|:\n]*+\||(?=[^\[\]|:\n]*+\]\]))([^\[\]]*+)\]\]")
_LANGUAGE = re.compile(r"\s*(?:[a-z]{2,3}(?:-[a-z]+)*|simple)\s*:|[A-Za-z]{2}:\S")
# A wiki may have more names for the file namespace than its <siteinfo> lists.
_MEDIA = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|midi?|wav|pdf)\s*$", re.I)

# The group marks an opening bracket. A table's end swallows no `}}`, as templates go first.
_TEMPLATE_BRACKET = re.compile(r"\{(\{)|\}\}")
_TABLE_BRACKET = re.compile(r"\n[ \t:]*+(?:\{(\|)|\|\})")
# In `[[File:x|[http://y z]]]`, the last two brackets close the link.
_LINK_BRACKET = re.compile(r"\[(\[)|\]\](?:\](?!\]))?")
_UNCLOSED = -1

_TABLE_ROW = re.compile(r"\n[ \t]*+[|!][^\n]*")
_LINE_MARK = re.compile(r"\n(?:[*#:;]+|-{4,}|=+)")
_SWITCH = re.compile(r"__[^\W\d_a-z]{2,}+(?:_[^\W\d_a-z]++)*+__")
_EMPHASIS = re.compile(r"(''+)")
_BARE_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+\]")
_URL = re.compile(r"(?:https?:|ftp:|(?<=\[))//\S*|\bwww\.\S*")
_STRAY_BRACKETS = re.compile(r"\[\[(?:[^\[\]|\n]*+\|)*+|\]\]|\}\}")

# The vertical bar of a link separates no arguments.
_ARGUMENT = re.compile(r"\|((?:[^|\[]++|\[\[[^\[\]]*+\]\]|\[)*+)")
_NAMED_ARGUMENT = re.compile(r"\s*+([\w -]{1,40})=(.*)", re.DOTALL)
_TEMPLATE_NAME = re.compile(
    r"\s*+(?:template:)?(formatnum(?=:)|lang-|[^|{]{1,40}(?=\||$))", re.IGNORECASE
)
_NUMBER_OR_RANGE_WORD = re.compile(r"[-–x×+]|to|and|or|by|(?:to|and)\(-\)|[-−+]?[\d.,/+]+")


class WikitextError(Exception):
    """A page that the parser cannot read, or not in reasonable time."""


@dataclass(frozen=True)
class Site:
    """A wiki's own names for its namespaces, and its rule for titles."""

    namespaces: dict[str, int] = field(default_factory=_ENGLISH_NAMESPACES.copy)
    # Every Wikipedia capitalises titles; Wiktionary does not.
    capitalises: bool = True

    @classmethod
    def from_siteinfo(cls, siteinfo: ElementTree.Element) -> Site:
        own_namespaces = {
            _namespace_key(namespace.text): int(namespace.attrib["key"])
            for namespace in siteinfo.iter("namespace")
            if namespace.text
        }
        capitalises = siteinfo.findtext("case") != "case-sensitive"
        return cls(_ALIASES | _ENGLISH_NAMESPACES | own_namespaces, capitalises)

    def namespace(self, title: str) -> int:
        """Return the number of the namespace that a title or a link's target lies in."""
        prefix, colon, _ = title.partition(":")
        return self.namespaces.get(_namespace_key(prefix), ARTICLE) if colon else ARTICLE

    def normalise(self, target: str) -> str:
        """Return a link's target as MediaWiki stores it.

        >>> Site().normalise(" rivers_of  C%C3%B4te d&#39;Ivoire#Lists")
        "Rivers of Côte d'Ivoire"
        """
        title = _DIRECTION_MARK.sub("", unescape(unquote(target)))
        title = title.partition("#")[0]
        title = tidy_name(title.replace("_", " "))
        capital = title[:1].title()
        # A letter such as ß has no single capital, and stays.
        if self.capitalises and len(capital) == 1:
            return capital + title[1:]
        return title


def _namespace_key(prefix: str) -> str:
    return " ".join(prefix.replace("_", " ").lower().split())


def tidy_name(name: str) -> str:
    """Return a title or category with its accents composed and its spaces single."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def unescape(text: str) -> str:
    """Decode HTML's entities. `html.unescape` alone would find `&not` in `this&nothing`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def read_wikitext(wikitext: str, site: Site) -> tuple[str, tuple[str, ...]]:
    """Return the prose of a page, one paragraph a line, and the categories that it is in.

    >>> read_wikitext("'''Po''' is a [[River|river]].{{fact}} [[Category:rivers|Po]]", Site())
    ('Po is a river.', ('Rivers',))
    """
    # The patterns find the start of a line by the line break before it.
    text = _drop_hidden(f"\n{wikitext}")
    categories = _find_categories(text, site)
    text = _replace_templates(text)
    if "{|" in text:
        text = _replace_nested(text, _TABLE_BRACKET, lambda table: "\n")
    # Splitting keeps the pattern's group, and is quicker than `sub`.
    text = "".join(_SIMPLE_LINK.split(text))
    text = _replace_nested(text, _LINK_BRACKET, partial(_visible_link, site))
    text = _SWITCH.sub(_GAP, text)
    text = _BARE_LINK.sub(_GAP, text)
    text = "\n".join(map(_drop_emphasis, text.split("\n")))
    text = _GAP_BETWEEN_WORDS.sub(" ", text).replace(_GAP, "")
    text = without_tags(text)
    text = _TABLE_ROW.sub("", text)
    text = _LINE_MARK.sub("\n", text)
    return _parse_lines(text), categories


def without_tags(text: str) -> str:
    """Remove HTML tags. One that styles part of a word leaves nothing, and any other a space.

    >>> without_tags("H<sub>2</sub>O<br>19<sup>th</sup>, 10<sup>6</sup>")
    'H2O 19th, 10 6'
    """
    return _TAG.sub(" ", _INLINE_TAG.sub("", text))


def _find_categories(text: str, site: Site) -> tuple[str, ...]:
    categories = [
        site.normalise(name)
        for prefix, name in _PREFIXED_LINK.findall(text)
        if site.namespace(prefix) == CATEGORY
    ]
    return tuple(dict.fromkeys(filter(None, categories)))


def _drop_hidden(text: str) -> str:
    """Remove comments, and the elements that hold no prose, such as references and formulas."""
    kept: list[str] = []
    position = 0
    # Searching again for an end tag that is not there would take quadratic time.
    never_closed = set()
    while True:
        start_tag = _HIDDEN_START.search(text, position)
        if not start_tag:
            return "".join(kept) + text[position:]
        kept.append(text[position : start_tag.start()])
        position = start_tag.end()
        if start_tag[0] == "<!--":
            end = text.find("-->", position)
            position = len(text) if end < 0 else end + len("-->")
            continue
        name = start_tag[1].lower()
        if start_tag[0].endswith("/>"):
            # Editors use `<nowiki/>` to keep two characters from being read as one piece of markup.
            kept.append("<span>" if name == "nowiki" else _GAP)
            continue
        end_tag = None
        if name in _HIDDEN_ENDS and name not in never_closed:
            end_tag = _HIDDEN_ENDS[name].search(text, position)
        if not end_tag:
            never_closed.add(name)
            kept.append(_GAP)
            continue
        content = text[position : end_tag.start()]
        position = end_tag.end()
        is_prose = name == "nowiki" and _PLAIN.fullmatch(content)
        kept.append(content.replace("'", "’") if is_prose else _GAP)


def _replace_nested(text: str, brackets: re.Pattern[str], replace: Callable[[str], str]) -> str:
    """Replace each outermost pair of brackets. One that never closes takes its line with it."""
    open_starts: list[int] = []
    spans: list[tuple[int, int]] = []
    for bracket in brackets.finditer(text):
        is_opening = bracket.lastindex
        if is_opening:
            open_starts.append(bracket.start())
        elif open_starts:
            start = open_starts.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, bracket.end()))
    spans += [(start, _UNCLOSED) for start in open_starts]

    kept = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            if end == _UNCLOSED:
                line_end = text.find("\n", start + 1)
                end = line_end if line_end >= 0 else len(text)
            kept.append(text[position:start])
            kept.append(replace(text[start:end]))
        position = max(position, end)
    return "".join(kept) + text[position:]


def _visible_link(site: Site, link: str) -> str:
    """Return a link as far as it is prose: files, categories and other languages' pages are not."""
    target, bar, _ = link[2:].removesuffix("]]").partition("|")
    namespace = site.namespace(target)
    if namespace in (FILE, CATEGORY) or _LANGUAGE.match(target) or _MEDIA.search(target[-20:]):
        return _GAP
    if link.count("[[") > MAX_DEPTH:
        return _GAP
    if not bar and (namespace != ARTICLE or target.lstrip().startswith(":")):
        return target.rpartition(":")[2]
    return link


def _drop_emphasis(line: str) -> str:
    """Remove quotes as MediaWiki does: two are italics, three bold, and the rest apostrophes."""
    if "''" not in line:
        return line
    parts = _EMPHASIS.split(line)
    texts = parts[0::2]
    sizes = [len(quotes) for quotes in parts[1::2]]
    # Four quotes are an apostrophe and bold. Five are bold italics, and any more are apostrophes.
    apostrophes = [1 if size == 4 else max(size - 5, 0) for size in sizes]
    bold_marks = [mark for mark, size in enumerate(sizes) if size in (3, 4)]
    bold_italics = sum(size >= 5 for size in sizes)
    is_bold_open = (len(bold_marks) + bold_italics) % 2 == 1
    is_italic_open = (sizes.count(2) + bold_italics) % 2 == 1
    if bold_marks and is_bold_open and is_italic_open:
        # One of the bold marks is an apostrophe and italics, as in l'''arte'': the first after a
        # word of one letter, or else after any word.
        def rank(mark: int) -> tuple[bool, bool]:
            before = texts[mark][-2:].rjust(2)
            return before[1] == " ", before[0] != " "

        apostrophes[min(bold_marks, key=rank)] += 1
    parts[1::2] = ["’" * count for count in apostrophes]
    return "".join(parts)


def _parse_lines(text: str) -> str:
    """Return the lines with their remaining links and entities parsed, and without URLs."""
    lines = []
    steps = 0
    for line in text.split("\n"):
        if "[" in line or "]" in line or "&" in line:
            # Tags and templates are gone, so these are plain characters, not to be tried as markup.
            line = line.replace("<", "&lt;").replace("{", "&#123;")
            steps += (len(line) + _NODE_STEPS) * line.count("[") + _NODE_STEPS * line.count("&")
            if steps > MAX_PARSING_STEPS:
                raise WikitextError("its markup is too costly to parse")
            try:
                line = mwparserfromhell.parse(line, skip_style_tags=True).strip_code()
            except (mwparserfromhell.parser.ParserError, RecursionError, ValueError) as error:
                raise WikitextError("its markup cannot be parsed") from error
            line = _STRAY_BRACKETS.sub(" ", line)
            # `&#xD800;` is half of a character, which UTF-8 cannot store.
            line = line.encode(errors="ignore").decode()
        if "//" in line or "www." in line:
            line = _URL.sub("", line)
        line = line.strip().rstrip("= ")
        if line:
            lines.append(line)
    return "\n".join(lines)


# A dump does not expand templates, so the common ones inside sentences are rendered here.

# By name, or for an unnamed argument by its position from "1".
TemplateArguments = dict[str, str]


def _replace_templates(text: str, depth: int = 0) -> str:
    return _replace_nested(text, _TEMPLATE_BRACKET, partial(_render_template, depth))


def _render_template(depth: int, template: str) -> str:
    """Return the text that a template shows, or a gap if that is no prose.

    >>> _render_template(0, "{{convert|40|m|ft}}")
    '40 m'
    """
    if depth > MAX_DEPTH or not template.endswith("}}"):
        return _GAP
    content = template[2:-2]
    found = _TEMPLATE_NAME.match(content)
    if not found:
        return _GAP
    name = found[1].strip().lower().replace("_", " ")
    if name not in _RENDERER_OF:
        return _SIGN_OF.get(name, _GAP)
    rest = content[found.end() :]
    if name == "formatnum":
        # Its first argument follows a colon.
        rest = f"|{rest[1:]}"
    arguments = _parse_arguments(_replace_templates(rest, depth + 1))
    return _RENDERER_OF[name](arguments) or _GAP


def _parse_arguments(text: str) -> TemplateArguments:
    arguments = {}
    position = 0
    for argument in _ARGUMENT.findall(text):
        named = _NAMED_ARGUMENT.match(argument)
        if named:
            arguments[named[1].strip().lower()] = named[2].strip()
        else:
            position += 1
            arguments[str(position)] = argument.strip()
    return arguments


def _unnamed(arguments: TemplateArguments) -> list[str]:
    return [value for name, value in arguments.items() if name.isdigit()]


def _given(arguments: TemplateArguments, *names: str) -> list[str]:
    return [arguments[name] for name in names if arguments.get(name)]


def _showing(*names: str, layout: str = "{}") -> Callable[[TemplateArguments], str]:
    """Return a renderer that shows the first of these arguments that is given."""

    def render(arguments: TemplateArguments) -> str:
        values = _given(arguments, *names)
        return layout.format(values[0] if values else "")

    return render


def _joined(arguments: TemplateArguments) -> str:
    return "".join(_unnamed(arguments)).removesuffix("?")


def _fraction(arguments: TemplateArguments) -> str:
    values = _unnamed(arguments)
    return " ".join([*values[:-2], "/".join(values[-2:])])


def _as_of(arguments: TemplateArguments) -> str:
    opening = "as of" if arguments.get("lc") else "As of"
    return f"{opening} {arguments.get('1', '')}"


def _quantity(arguments: TemplateArguments) -> str:
    """Render `40|m|ft` as 40 m, and `3|to|5|km` as 3 to 5 km."""
    shown = []
    for value in _unnamed(arguments):
        shown.append(value)
        is_unit = not _NUMBER_OR_RANGE_WORD.fullmatch(value)
        if is_unit:
            break
    return " ".join(shown).replace("(-)", "")


def _biography(arguments: TemplateArguments) -> str:
    """Render the first sentence of an Italian biography, without its dates and places."""
    is_woman = arguments.get("sesso") == "F"
    verb = "è"
    if arguments.get("annomorte"):
        verb = "è stata" if is_woman else "è stato"
    article = "una" if is_woman else "un"
    occupations = ", ".join(_given(arguments, "attività", "attività2", "attività3"))
    nationality = " ".join(_given(arguments, "nazionalità", "postnazionalità"))
    predicate = arguments.get("fineincipit") or f"{verb} {article} {occupations} {nationality}"
    sentence = " ".join(_given(arguments, "nome", "cognome") + predicate.split())
    return sentence.replace(" ,", ",").rstrip(".") + "."


# Each key lists the names of a template.
_SIGNS = {
    "ndash|en dash|endash|nsndns": "–",
    "mdash|em dash|emdash": "—",
    "snd|spnd|sndash|spndash|spaced ndash|spaced en dash|dash": " – ",
    "nbhyph": "-",
    "'|`|apostrophe": "’",
    "'s|`s": "’s",
    "okina": "ʻ",
    "shy|wbr|zwj|null": "",
}
_RENDERERS: dict[str, Callable[[TemplateArguments], str]] = {
    "nowrap|nobr|nobreak|small|smaller|big|large|larger|em|strong|sc|smallcaps|small caps|noitalic|"
    "maiuscoletto|nihongo|nihongo2|lang-|unicode|polytonic|abbr|tooltip|formatnum|val|mvar|var|"
    "flag|not a typo|citazione necessaria|senza fonte|uss|hms|ss|rms": _showing("1"),
    "lang|langx|script|color|colour": _showing("2", "text"),
    "transl|transliteration": _showing("3", "2"),
    "ill|interlanguage link": _showing("lt", "1"),
    "quote|blockquote|cquote|quotation|citazione": _showing("text", "quote", "1", layout="\n{}\n"),
    "circa|c.": _showing("1", layout="c. {}"),
    "sic|linktext|chem": _joined,
    "frac|sfrac": _fraction,
    "as of": _as_of,
    "convert|cvt|converti": _quantity,
    "bio": _biography,
}
_SIGN_OF = {name: sign for names, sign in _SIGNS.items() for name in names.split("|")}
_RENDERER_OF = {name: render for names, render in _RENDERERS.items() for name in names.split("|")}
