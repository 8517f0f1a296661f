from dataclasses import replace

import pytest

from sensetag.corpora.tokeniser import Tokeniser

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
