"""Stops a text that is plainly not in the model's language."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from sensetag.core.errors import InputError, Message, Option, SensetagError
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages import plainly_other
from sensetag.corpora.text.languages.codes import NAMES, has_spaces, two_letter_code

logger = logging.getLogger(__name__)

_SAMPLE_SENTENCES = 400


def sample_text(sentences: Sequence[Sentence]) -> str:
    """Return the text of a few hundred sentences, evenly spread."""
    step = len(sentences) // _SAMPLE_SENTENCES + 1
    return " ".join(sentence.text or " ".join(sentence.forms) for sentence in sentences[::step])


@dataclass(frozen=True)
class LanguageCheck:
    """Text in another language is an error, or only a warning if the user chose the model.

    Attributes:
        language: The model's language. With None, any text passes.
        is_model_chosen: Whether the user named the model or the language.
        advice: The error's remedy, if not to name the text's language.
    """

    language: str | None
    is_model_chosen: bool
    advice: Message = ()

    def of_file(self, source: str, text: str) -> InputError | None:
        """Judge a sample of one file. Return the warning, if there is one."""
        found = self._other_language(text)
        if found is None:
            return None
        fault = InputError(source, None, "this is ", *self._explanation(found))
        if self.is_model_chosen:
            return fault
        raise fault

    def of_run(self, texts: Sequence[str]) -> None:
        """Judge together the files that are too short to tell alone. Log any warning."""
        if self._other_language("\n".join(texts)) is None:
            return
        # A file that tells by itself has its own error, which does not stop the others.
        undecided = [text for text in texts if self._other_language(text) is None]
        found = self._other_language("\n".join(undecided))
        if found is None:
            return
        fault = SensetagError("taken together, these files are ", *self._explanation(found))
        if not self.is_model_chosen:
            raise fault
        logger.warning("%s", fault)

    def _other_language(self, text: str) -> str | None:
        return plainly_other(text, two_letter_code(self.language)) if self.language else None

    def _explanation(self, found: str) -> Message:
        own = str(self.language)
        problem = f"{NAMES.get(found, found)}, and the model tags {NAMES.get(own, own)}"
        if self.is_model_chosen:
            return (f"{problem}, so many labels will be wrong",)
        if self.advice:
            return (f"{problem}. ", *self.advice)
        insist = (Option("language", own), " to tag it all the same")
        if not has_spaces(found):
            return (f"{problem}. No model can find its words. Give ", *insist)
        return (f"{problem}. Give ", Option("language", found), ", or ", *insist)
