"""Word documents (extra `documents`): paragraphs, tables and notes, with changes accepted."""

import gc
from collections.abc import Iterator
from typing import Any

from sensetag.corpora.formats.archives import is_archive, parsing, read_checked
from sensetag.corpora.formats.markup import FOOTNOTE_MARK
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.source import Source

# A text box is stored twice, the second time for older programs.
_PARAGRAPHS = ".//*[local-name()='p'][not(ancestor::*[local-name()='Fallback'])]"


class Docx(Prose):
    name, title = "docx", "DOCX"
    suffixes = (".docx",)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return is_archive(source, cls.suffixes, b"word/")

    @classmethod
    def prose(cls, source: Source) -> str:
        # python-docx leaves each document in a cycle of few objects and many megabytes.
        gc.collect(0)
        with parsing(source, cls.title):
            import docx
            from docx.oxml import parse_xml

            document = docx.Document(read_checked(source))
            notes = [
                parse_xml(link.target_part.blob)
                for link in document.part.rels.values()
                if link.reltype.endswith(("/footnotes", "/endnotes"))
            ]
            texts = (text for root in (document.element, *notes) for text in _paragraphs(root))
            return "\n\n".join(filter(str.strip, texts))


def _paragraphs(root: Any) -> Iterator[str]:
    from docx.oxml.ns import qn

    # `Paragraph.text` leaves out tracked insertions, fields and content controls.
    holders = qn("w:p"), qn("w:del"), qn("w:moveFrom")
    for paragraph in root.xpath(_PARAGRAPHS):
        runs = paragraph.iter(qn("w:r"))
        own = (run for run in runs if next(run.iterancestors(*holders)) is paragraph)
        yield "".join(map(_without_mark, own))


def _without_mark(run: Any) -> str:
    text: str = run.text
    is_raised = run.rPr is not None and run.rPr.superscript
    return " " * (" " in text) if is_raised and FOOTNOTE_MARK.fullmatch(text) else text
