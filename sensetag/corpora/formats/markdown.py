"""Markdown, without its marks, addresses, fenced code and front matter."""

import re

from sensetag.corpora.formats.extraction import FOOTNOTE_MARKS, ProseWriter
from sensetag.corpora.formats.html import BLOCK_ELEMENTS, VOID_ELEMENTS, read_html, unclosed_tags
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.source import Source
from sensetag.corpora.text.languages.base import word_set

_FENCED_START = r"(?s)\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
_SETTING = r"[\"']?([\w.-]+(?: [\w.-]+)?)[\"']? *[:=](.*)"
_USUAL_KEYS = word_set(
    "title author authors date description tags layout categories output abstract summary"
)
# CommonMark has no footnotes, and would take a short one for a link's address.
_FOOTNOTE_MARK = r"\[\^[\w-]{1,30}\](?:: *)?"
# It would also take `[Ann]: Yes.` for the definition of a link, and show nothing.
_DEFINITION_WITHOUT_ADDRESS = r"(?m)^ {0,3}(?=\[[^\]\n]{1,200}\]:(?!\s*+\S*?(?:[/#]|\w[.:]\w|<>)))"

# The marks of other dialects: `{#id}`, `> [!NOTE]`, `- [x]` and `::: box`.
_OTHER_MARKS = r"""(?mx) \{[#.][A-Za-z][^{}\n]{0,100}\} | (?<=^>\ )\[![A-Za-z]+\]
    | (?<=[-*+]\ )\[[\ xX]\]\  | ^:::+(?:\ *\{.*\}|\ *[\w-]+)?\ *$"""
# A wiki's link shows its page's name, or what follows a bar. With `!` it embeds a file.
_WIKI_LINK = r"!\[\[[^\[\]\n]++\]\]|\[\[(?:[^\[\]|\n]++\|)?([^\W\d][^\[\]|\n]*+)\]\](?!\()"
# Signs that a writer does not mean as markup: in `2*3`, and after a year that opens a line.
_LITERAL_SIGN = r"(?m)(?<=\d)\*(?=\d)|(?<=^\d{4})[.)](?= )"
_FENCE = r"(?m)^[ \t>]*+(?:(?:[-*+]|\d+\.) ++)?(?P<marks>`{3,}+|~{3,}+)(?P<language>[^`\n]*)$"

_TAG = r"(?<!\]\()<(?P<end>/?)(?P<name>[A-Za-z][\w-]*+)(?P<attributes>(?:\s[^<>]*+)?)/?>"
_ATTRIBUTES = r"""(?x)(?: \s++ (?: [\w:.-]++ \s*+=\s*+ (?:"[^"]*+"|'[^']*+'|\S++)
    | (?:controls|autoplay|loop|muted|open|hidden|allowfullscreen|async|defer|markdown)\b ) )*+
    \s*+ /?"""
# These hide nothing if they are never closed.
_NEEDS_NO_END = (BLOCK_ELEMENTS - {"nav"}) | VOID_ELEMENTS | {"a", "b", "i", "font", "span"}
# Noncharacters stand for literal signs while Markdown is parsed.
_STAND_INS = {"<": "\ufdd0", "*": "\ufdd1", ".": "\ufdd2", ")": "\ufdd3"}
_LESS_THAN = _STAND_INS["<"]


class Markdown(Prose):
    name = "markdown"
    title = "Markdown"
    suffixes = (".md", ".markdown", ".rmd", ".qmd")

    @classmethod
    def extract(cls, source: Source, writer: ProseWriter) -> None:
        from markdown_it import MarkdownIt

        text = re.sub(r"\r\n?", "\n", source.text())
        fenced = re.match(_FENCED_START, text)
        if fenced and _is_front_matter(fenced[2]):
            writer.omissions.add("front matter", fenced[2])
            text = text[fenced.end() :]
        writer.omissions.add(FOOTNOTE_MARKS, " ".join(re.findall(_FOOTNOTE_MARK, text)))
        text = re.sub(_FOOTNOTE_MARK, "", text)
        text = re.sub(_DEFINITION_WITHOUT_ADDRESS, r"\\", text)
        text = re.sub(_OTHER_MARKS, "", _without_stray_fences(text))
        text = re.sub(_WIKI_LINK, r"\1", text)
        text = re.sub(_LITERAL_SIGN, lambda sign: _STAND_INS[sign[0]], text)
        parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100})
        parser.enable(["table", "strikethrough"])
        # Writers indent their paragraphs and their verse, so only fences mark code.
        parser.disable("code")
        html = parser.render(_protect_stray_tags(text))
        for sign, stand_in in _STAND_INS.items():
            html = html.replace(stand_in, f"&#{ord(sign)};")
        read_html(html, source.name, writer)


def _is_front_matter(block: str) -> bool:
    """Return whether the text between two rules is YAML or TOML, and not prose or dialogue."""
    lines = [line for line in block.splitlines() if line[:1] not in " \t#-[]"]
    matches = [re.fullmatch(_SETTING, line) for line in lines]
    settings = {match[1]: match[2].strip() for match in matches if match}
    if not settings or not all(matches):
        return False
    if _USUAL_KEYS.intersection(map(str.lower, settings)):
        return True
    has_sentence = any(
        value.endswith((".", "!", "?")) or re.match(r"(?:[^\W\d][\w'’]*,? ){4}", value)
        for value in settings.values()
    )
    return not has_sentence and all(key[0].islower() for key in settings)


def _without_stray_fences(text: str) -> str:
    """Return `text` without the fences that open no code: unclosed ones, and wavy rules."""
    stray = set()
    opening = None
    for fence in re.finditer(_FENCE, text):
        is_bare = not fence["language"].strip("~ \t")
        if opening:
            if is_bare and fence["marks"].startswith(opening["marks"]):
                opening = None
        elif fence["marks"][0] == "~" and (is_bare or fence[0].rstrip().endswith("~")):
            stray.add(fence.start())
        else:
            opening = fence
    if opening:
        stray.add(opening.start())

    def kept(fence: re.Match[str]) -> str:
        return fence["language"].strip("~ \t") if fence.start() in stray else fence[0]

    return re.sub(_FENCE, kept, text)


def _protect_stray_tags(text: str) -> str:
    """Return `text` with a stand-in for each `<` that opens no HTML, as in `<audio cuts out>`."""
    stray = set()
    paired = []
    for tag in re.finditer(_TAG, text):
        if not re.fullmatch(_ATTRIBUTES, tag["attributes"]):
            stray.add(tag.start())
        elif tag["name"].lower() not in _NEEDS_NO_END:
            paired.append(tag)
    stray |= unclosed_tags(paired)
    last_comment_end = text.rfind("-->")
    tag_or_link = re.compile(rf"{_TAG}|<[^\s<>:@]++[:@][^\s<>]*+>|(?<=\]\()<|<!(?i:doctype)")

    def protected(bracket: re.Match[str]) -> str:
        start = bracket.start()
        if text.startswith("<!--", start):
            return "<" if start < last_comment_end else _LESS_THAN
        return "<" if start not in stray and tag_or_link.match(text, start) else _LESS_THAN

    return re.sub("<", protected, text)
