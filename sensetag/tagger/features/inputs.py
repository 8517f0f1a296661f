"""The columns that a model reads, and the check that some input really has them."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import Any

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.storage import Draft, Stored
from sensetag.corpora.labels import OUTSIDE
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.arguments import names_in
from sensetag.tagger.features.attributes import OTHER_TAGSET, recognise_tagset, share_in_tagset
from sensetag.tagger.features.gazetteer import Gazetteer

logger = logging.getLogger(__name__)

# The standard columns, with the attribute of `Sentence` that holds each.
_STANDARD = {"form": "forms", "lemma": "lemmas", "pos": "pos", "xpos": "xpos"}
_DESCRIPTIONS = {"lemma": "lemmas", "pos": "PoS tags", "xpos": "XPOS tags"}
_MIN_FITTING_SHARE = 0.5
_FORMS_ONLY = Option("use", "form")

Column = Sequence[str]


@dataclass(frozen=True)
class Inputs:
    """What a model reads of each token.

    Attributes:
        columns: `form`, perhaps `lemma` and `pos`, then the user's own columns.
        tagset: The name of the PoS tag set, if `pos` is read.
        tags: The PoS tags of the training corpus.
        gazetteers: The matches of each are read as one more column.
    """

    columns: tuple[str, ...] = ("form",)
    tagset: str | None = None
    tags: tuple[str, ...] = ()
    gazetteers: tuple[Gazetteer, ...] = ()

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], use: Sequence[str] | None = None) -> Inputs:
        """Return the inputs that read the columns in `use`, or else `usual_columns`."""
        wanted = usual_columns(sentences) if use is None else _checked_columns(use, sentences)
        standard = ["form", "lemma"] if "lemma" in wanted else ["form"]
        own = [name for name in _own_columns(sentences) if name in wanted]
        if "pos" not in wanted and "xpos" not in wanted:
            return cls((*standard, *own))
        tags = _count_tags(sentences, "pos" if "pos" in wanted else "xpos")
        seen = sorted({tag.upper() for tag in tags})
        return cls((*standard, "pos", *own), recognise_tagset(tags), tuple(seen))

    def with_gazetteers(
        self, gazetteers: Sequence[Gazetteer], corpus: Sequence[Sentence]
    ) -> Inputs:
        """Return a copy that also reads `gazetteers`, and log how much of `corpus` each covers."""
        for gazetteer in gazetteers:
            labels = Counter(self._gazetteer_labels(gazetteer, corpus))
            coverage = 1 - labels[OUTSIDE] / labels.total()
            if not coverage:
                raise SensetagError(
                    f"no entry of {gazetteer.name} occurs in the corpus, so a model cannot learn "
                    "to use it. Each line should hold one entry, and perhaps a tab and its class"
                )
            message = "%s covers %.1f%% of the corpus's tokens"
            logger.info(message, gazetteer.describe(), 100 * coverage)
        return replace(self, gazetteers=tuple(gazetteers))

    @property
    def extra(self) -> dict[str, str]:
        """The user's own columns and gazetteers, by attribute: `{"extra1": "cluster", ...}`."""
        names = [name for name in self.columns if name not in _STANDARD]
        names += [gazetteer.name for gazetteer in self.gazetteers]
        return {f"extra{number}": name for number, name in enumerate(names, 1)}

    def word_types(self, sentences: Sequence[Sentence]) -> Iterable[Any]:
        """Return each token's form, or a tuple of its columns if the model reads several.

        Raises:
            InputError: If a column is missing, or the PoS tags are of another tag set.
        """
        forms = chain.from_iterable([sentence.forms for sentence in sentences])
        if len(self.columns) == 1 and not self.gazetteers:
            return forms
        columns: list[Iterable[str]] = [forms]
        for name in self.columns[1:]:
            if name == "pos":
                files = groupby(sentences, key=lambda sentence: sentence.source)
                parts: list[Column] = [self._pos_tags(list(part)) for _, part in files]
            else:
                parts = [self._required(sentence, name) for sentence in sentences]
            columns.append(map(str, chain.from_iterable(parts)))
        columns += [self._gazetteer_labels(gazetteer, sentences) for gazetteer in self.gazetteers]
        return zip(*columns, strict=True)

    def unzip(self, word_types: list[Any]) -> dict[str, Column]:
        """Return `word_types` as columns, named `form`, `lemma`, `pos` and as in `extra`."""
        names = [name for name in self.columns if name in _STANDARD] + list(self.extra)
        if len(names) == 1:
            return {"form": word_types}
        return {name: [word[index] for word in word_types] for index, name in enumerate(names)}

    def _gazetteer_labels(self, gazetteer: Gazetteer, sentences: Sequence[Sentence]) -> list[str]:
        return gazetteer.labels(sentences, use_lemmas="lemma" in self.columns)

    def _required(self, sentence: Sentence, name: str) -> Column:
        column = _column(sentence, name)
        if len(column) != len(sentence):
            raise InputError(
                sentence.source,
                sentence.line,
                f"the model reads {', '.join(self.columns)}, and this input has no "
                f"{_description(name)}. Add that column (",
                Option("columns"),
                " says where a file has it), or use a model that needs word forms alone: a "
                "built-in one, or one trained with ",
                _FORMS_ONLY,
            )
        return column

    def _pos_tags(self, sentences: list[Sentence]) -> list[str]:
        """Return one file's UPOS or XPOS tags: whichever are of the model's tag set."""
        choices = []
        for name in ("pos", "xpos"):
            if all(_column(sentence, name) for sentence in sentences if sentence.forms):
                choices.append([tag for sentence in sentences for tag in _column(sentence, name)])
        if not choices:
            choices = [[tag for sentence in sentences for tag in self._required(sentence, "pos")]]
        tags = max(choices, key=self._fitting_share)
        if tags and self._fitting_share(tags) <= _MIN_FITTING_SHARE:
            examples = ", ".join(tag for tag, _ in Counter(tags).most_common(3))
            raise InputError(
                sentences[0].source,
                sentences[0].line,
                f"the model was trained on {self.tagset} PoS tags, and this input has "
                f"{recognise_tagset(tags)} tags ({examples}). Convert them, or use a model trained "
                "with ",
                _FORMS_ONLY,
            )
        return tags

    def _fitting_share(self, tags: list[str]) -> float:
        """Return the share of `tags` that belong to the model's tag set."""
        if self.tagset and self.tagset != OTHER_TAGSET:
            return share_in_tagset(self.tagset, Counter(tags))
        seen = set(self.tags)
        return sum(tag.upper() in seen for tag in tags) / max(len(tags), 1)

    def write(self, draft: Draft) -> None:
        draft.settings.update(
            columns=self.columns,
            lemmas="input" if "lemma" in self.columns else "lexicon, where there is one",
            pos_tagset=self.tagset,
            pos_tags=self.tags,
        )
        if self.gazetteers:
            draft.settings["gazetteers"] = [gazetteer.name for gazetteer in self.gazetteers]
            draft.add_json("gazetteers", [gazetteer.entries for gazetteer in self.gazetteers])

    @classmethod
    def read(cls, stored: Stored) -> Inputs:
        settings = stored.settings
        gazetteers: tuple[Gazetteer, ...] = ()
        if "gazetteers" in settings:
            gazetteers = tuple(map(Gazetteer, settings["gazetteers"], stored.json("gazetteers")))
        return cls(
            columns=tuple(settings["columns"]),
            tagset=settings["pos_tagset"],
            tags=tuple(settings["pos_tags"]),
            gazetteers=gazetteers,
        )


def usual_columns(sentences: Sequence[Sentence]) -> list[str]:
    """Return the standard columns that every sentence has.

    The user's own columns are read only if they are named, since they may hold the answers.
    """
    usual = [name for name in _STANDARD if all(_column(sentence, name) for sentence in sentences)]
    own = _own_columns(sentences)
    if own:
        option = Option("use", ",".join(usual + own))
        logger.info("to learn from %s too, give %s", ", ".join(own), option)
    return usual


def _checked_columns(use: Sequence[str], sentences: Sequence[Sentence]) -> list[str]:
    """Return the columns that `use` names, having checked that every sentence has them."""
    known = [*_STANDARD, *_own_columns(sentences)]
    names = []
    for given in names_in(use):
        name = given if given in known else str(given).strip().lower().replace("upos", "pos")
        if name not in known:
            raise SensetagError(
                Option("use"),
                f" has no column '{name}': choose from {', '.join(known)}, or name a column of "
                "your own with ",
                Option("columns"),
            )
        names.append(name)
    for sentence in sentences:
        for name in names:
            if not _column(sentence, name):
                problem = f"there are no {_description(name)} here: leave {name} out of "
                raise InputError(sentence.source, sentence.line, problem, Option("use"))
    return names


def _count_tags(sentences: Sequence[Sentence], column: str) -> Counter[str]:
    """Return the counts of the PoS tags in `column`. The files must agree on a tag set."""
    by_file: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        by_file[sentence.source].update(_column(sentence, column))
    file_of_tagset = {recognise_tagset(counts): source for source, counts in by_file.items()}
    if len(file_of_tagset.keys() - {OTHER_TAGSET}) > 1:
        mixture = " and ".join(f"{name} ({source})" for name, source in file_of_tagset.items())
        raise SensetagError(f"the files mix PoS tag sets, {mixture}: train with ", _FORMS_ONLY)
    return sum(by_file.values(), Counter[str]())


def _own_columns(sentences: Sequence[Sentence]) -> list[str]:
    names = dict.fromkeys(name for sentence in sentences for name in sentence.extra or ())
    return [name for name in names if name not in _STANDARD]


def _column(sentence: Sentence, name: str) -> Column:
    """Return a column of the sentence, which is empty if the sentence lacks it."""
    if name in _STANDARD:
        return getattr(sentence, _STANDARD[name]) or ()
    return (sentence.extra or {}).get(name, ())


def _description(column: str) -> str:
    return _DESCRIPTIONS.get(column, f"'{column}' values")
