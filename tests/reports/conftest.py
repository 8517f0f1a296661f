import io
from dataclasses import replace
from itertools import groupby

import pytest

from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import Block
from sensetag.corpora.formats.text import Text
from sensetag.corpora.tagged import TaggedBlock
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.reports.text_page import TextPageWriter, render_excerpts

LABELS = {
    "sailors": "B-noun.person",
    "left": "B-verb.motion",
    "new": "B-noun.location",
    "york": "I-noun.location",
    "caffè": "B-noun.food",
}


@pytest.fixture(scope="session")
def tag():
    """Splits raw text, and labels the words of LABELS with a confidence of 0.75."""

    def tag(text, source="story.txt"):
        return [
            replace(
                sentence,
                labels=[LABELS.get(form.lower(), "O") for form in sentence.forms],
                confidences=[0.75] * len(sentence),
            )
            for sentence in Tokeniser().sentences(text, source)
        ]

    return tag


@pytest.fixture(scope="session")
def text_page():
    def text_page(sentences, title="story", index="", show=()):
        groups = groupby(sentences, lambda sentence: (sentence.source, sentence.document))
        documents = [Document(*names, sentences=list(group)) for names, group in groups]
        tagged = TaggedBlock(Text(), Block(""), documents)
        stream = io.StringIO()
        TextPageWriter(show).write([render_excerpts(show, tagged)], stream, title, index)
        return stream.getvalue()

    return text_page
