"""The registry of formats. A new format is one module and one entry."""

from sensetag.corpora.formats.base import Format
from sensetag.corpora.formats.columns import Columns
from sensetag.corpora.formats.conllu import Conllu
from sensetag.corpora.formats.delimited import Delimited
from sensetag.corpora.formats.dimsum import Dimsum
from sensetag.corpora.formats.docx import Docx
from sensetag.corpora.formats.epub import Epub
from sensetag.corpora.formats.html import Html
from sensetag.corpora.formats.json_lines import JsonLines
from sensetag.corpora.formats.markdown import Markdown
from sensetag.corpora.formats.pdf import Pdf
from sensetag.corpora.formats.semcor import Semcor
from sensetag.corpora.formats.spreadsheet import Spreadsheet
from sensetag.corpora.formats.text import Subtitles, Text, Transcript
from sensetag.corpora.formats.xml import Xml

# A file goes to the first that takes it: those that are binary come first, and raw text last.
# Markdown may start with a tag, so it comes before HTML and XML.
_IN_ORDER: list[type[Format]] = [
    Pdf,
    Docx,
    Epub,
    Spreadsheet,
    Markdown,
    Semcor,
    Html,
    Xml,
    Subtitles,
    Transcript,
    JsonLines,
    Conllu,
    Dimsum,
    Columns,
    Delimited,
    Text,
]
FORMATS = {format.name: format for format in _IN_ORDER}
# What a file may be saved as, if the user says that it is a transcript.
TRANSCRIPT_FORMATS: list[type[Format]] = [Pdf, Docx, Epub, Markdown, Html, Subtitles, Transcript]
WRITABLE = {name: format for name, format in FORMATS.items() if format.is_writable}
