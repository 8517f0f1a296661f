"""The prose of a tree of HTML or XML, given the part that each element plays in it."""

import re
from collections.abc import Callable
from enum import Enum
from typing import Any

_SPACES = re.compile(r"[ \t\r\n\f]+")
# No XML holds a NUL, so it can mark a break inside a word.
_JOINT = re.compile(r"-? ?\0 ?")
# What is no word where it is raised: the mark of a footnote, or numbered citations.
FOOTNOTE_MARK = re.compile(r"\s*+(?:\[[\w ,–-]{1,20}\]|[\d,;–()*†‡ -]{1,30})\s*+")


class Role(Enum):
    """The value is what stands before an element's text, and what stands after it."""

    INLINE = "", ""
    WORD = " ", " "
    LINE = "", "\n"
    PARAGRAPH = "\n\n", "\n\n"
    JOINT = "\0", ""
    # A paragraph that would interrupt a sentence, and so goes to the end.
    NOTE = "note", ""
    SKIPPED = "skipped", ""


def name_of(element: Any) -> str:
    """The tag in lower case, without its namespace."""
    return str(element.tag).rpartition("}")[2].lower()


def mark_role(element: Any, is_raised: bool, is_link: bool) -> Role | None:
    """The role of an element that marks a footnote. A link must cling to the word before it."""
    if is_link and not is_raised:
        previous = element.getprevious()
        before = element.getparent().text if previous is None else previous.tail or "."
        is_raised = bool(re.fullmatch(r"[^\s(\[]", (before or "")[-1:]))
    if not (is_raised and FOOTNOTE_MARK.fullmatch(text := "".join(element.itertext()))):
        return None
    # It may hold the only space between two words.
    return Role.SKIPPED if text == text.strip() else Role.WORD


def prose_of(root: Any, role_of: Callable[[Any], Role]) -> str:
    """The text of an lxml tree that has no comments, with a blank line between paragraphs."""
    from lxml import etree

    parts, trees = [], [root]
    for tree in trees:
        walk, roles, verbatim = etree.iterwalk(tree, ("start", "end")), [], 0
        for event, element in walk:
            if event == "start":
                roles.append(Role.PARAGRAPH if element is tree else role_of(element))
                verbatim += element.tag == "pre"
                if roles[-1] in (Role.NOTE, Role.SKIPPED):
                    trees += [element] * (roles[-1] is Role.NOTE)
                    walk.skip_subtree()
                    continue
                mark, text = roles[-1].value[0], element.text
            else:
                verbatim -= element.tag == "pre"
                mark, text = roles.pop().value[1], None if element is tree else element.tail
            parts += [mark, (text or "") if verbatim else _SPACES.sub(" ", text or "")]
    text = _JOINT.sub("", re.sub(" {2,}", " ", "".join(parts)))
    return re.sub(r"\n{3,}", "\n\n", re.sub(r" ?\n ?", "\n", text)).strip()
