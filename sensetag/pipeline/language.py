"""Chooses the model for a language, and stops a text that is plainly in another."""

from collections.abc import Sequence
from pathlib import Path

from sensetag.core.errors import InputError
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages import plainly_other
from sensetag.corpora.text.languages.codes import NAMES, has_spaces, two_letter_code

_OWN_MODELS = ("en", "it")
_SAMPLE_SENTENCES = 400


def choose_model(model: str | Path | None, language: str | None) -> str | Path:
    """The model that the user named, or else the built-in one for `language`, or else `en`."""
    code = two_letter_code(language.strip()) if language else "en"
    return model or (code if code in _OWN_MODELS else "multi")


def check_language(sentences: Sequence[Sentence], own: str | None, is_chosen: bool) -> str | None:
    """A note if the sentences are not in the model's language, `own`.

    It is an error unless the user has chosen the model or the language.
    """
    sample = sentences[:: len(sentences) // _SAMPLE_SENTENCES + 1]
    text = " ".join(each.text or " ".join(each.forms) for each in sample)
    if not own or not (found := plainly_other(text, two_letter_code(own))):
        return None
    remedy = (
        f"`--model {found}`"
        if found in _OWN_MODELS
        else f"`--model multi` with `--language {found}`"
    )
    problem = f"this is {NAMES.get(found, found)}, and the model tags {NAMES.get(own, own)}"
    if is_chosen:
        return f"{problem}, so many labels will be wrong"
    advice = f"Give {remedy}, or" if has_spaces(found) else "No model can find its words. Give"
    advice += f" `--model {own}` to tag it all the same"
    raise InputError(sample[0].source, None, f"{problem}. {advice}")
