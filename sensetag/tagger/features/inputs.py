"""The columns that a model reads, and the check that some input really has them."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import Any

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.storage import Draft, Stored
from sensetag.corpora.labels import OUTSIDE
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.arguments import names_in
from sensetag.tagger.features.gazetteer import Gazetteer
from sensetag.tagger.features.tagsets import OTHER, recognise_tagset, share_in

logger = logging.getLogger(__name__)

_FIELDS = {"form": "forms", "lemma": "lemmas", "pos": "pos", "xpos": "xpos"}
_NAMES = {"lemma": "lemmas", "pos": "PoS tags", "xpos": "XPOS tags"}
_MIN_FITTING_SHARE = 0.5

Column = Sequence[str]


@dataclass(frozen=True)
class Inputs:
    """`columns` is `form`, perhaps `lemma` and `pos`, then the user's own. Training saw `tags`."""

    columns: tuple[str, ...] = ("form",)
    tagset: str | None = None
    tags: tuple[str, ...] = ()
    gazetteers: tuple[Gazetteer, ...] = ()

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], use: Sequence[str] | None = None) -> Inputs:
        """Read the columns in `use`, or else the usual ones."""
        known = [*_FIELDS, *_own_columns(sentences)]
        use = [
            name if name in known else str(name).strip().lower().replace("upos", "pos")
            for name in (usual_columns(sentences) if use is None else names_in(use))
        ]
        if unknown := [name for name in use if name not in known]:
            raise SensetagError(
                f"--use has no column '{unknown[0]}': choose from {', '.join(known)}, or name a "
                "column of your own with --columns"
            )
        for sentence in sentences:
            for name in use:
                if not _column(sentence, name):
                    problem = f"there are no {_described(name)} here: leave {name} out of --use"
                    raise InputError(sentence.source, sentence.line, problem)
        columns = ("form", "lemma") if "lemma" in use else ("form",)
        own = [name for name in known[len(_FIELDS) :] if name in use]
        pos_column = next((name for name in ("pos", "xpos") if name in use), None)
        if pos_column is None:
            return cls((*columns, *own))
        by_file: dict[str, Counter[str]] = {}
        for sentence in sentences:
            by_file.setdefault(sentence.source, Counter()).update(_column(sentence, pos_column))
        tags = sum(by_file.values(), Counter[str]())
        tagsets = {recognise_tagset(counts): source for source, counts in by_file.items()}
        if len(tagsets.keys() - {OTHER}) > 1:
            mixture = " and ".join(f"{name} ({source})" for name, source in tagsets.items())
            raise SensetagError(f"the files mix PoS tag sets, {mixture}: train with `--use form`")
        seen = tuple(sorted({tag.upper() for tag in tags}))
        return cls((*columns, "pos", *own), recognise_tagset(tags), seen)

    def with_gazetteers(
        self, gazetteers: Sequence[Gazetteer], corpus: Sequence[Sentence]
    ) -> Inputs:
        """Also read the matches of each gazetteer, and report how much of the corpus they cover."""
        for each in gazetteers:
            matches = Counter(self._matches(each, corpus))
            if not (share := 1 - matches[OUTSIDE] / matches.total()):
                raise SensetagError(
                    f"no entry of {each.name} occurs in the corpus, so a model cannot learn to use "
                    "it. Each line should hold one entry, and perhaps a tab and its class"
                )
            logger.info("%s covers %.1f%% of the corpus's tokens", each.describe(), 100 * share)
        return replace(self, gazetteers=tuple(gazetteers))

    @property
    def extra(self) -> dict[str, str]:
        """The attribute of each of the user's own columns and gazetteers, with its name."""
        names = [name for name in self.columns if name not in _FIELDS]
        names += [each.name for each in self.gazetteers]
        return {f"extra{number}": name for number, name in enumerate(names, 1)}

    def word_types(self, sentences: Sequence[Sentence]) -> Iterable[Any]:
        """For each token, its form, or a tuple of its columns where the model reads several."""
        forms = chain.from_iterable([sentence.forms for sentence in sentences])
        if len(self.columns) == 1 and not self.gazetteers:
            return forms
        columns: list[Iterable[str]] = [forms]
        if "lemma" in self.columns:
            columns.append(chain(*(self._required(each, "lemma") for each in sentences)))
        if "pos" in self.columns:
            files = groupby(sentences, key=lambda sentence: sentence.source)
            columns.append(chain(*(self._fitting_tags(list(part)) for _, part in files)))
        for name in (name for name in self.columns if name not in _FIELDS):
            columns.append(chain(*[map(str, self._required(each, name)) for each in sentences]))
        columns += [self._matches(each, sentences) for each in self.gazetteers]
        return zip(*columns, strict=True)

    def unzip(self, word_types: list[Any]) -> dict[str, Column]:
        """What `word_types` gave, under `form`, `lemma`, `pos` and the keys of `extra`."""
        names = [*(name for name in self.columns if name in _FIELDS), *self.extra]
        if len(names) == 1:
            return {"form": word_types}
        columns = list(zip(*word_types, strict=True)) or [()] * len(names)
        return dict(zip(names, columns, strict=True))

    def _matches(self, gazetteer: Gazetteer, sentences: Sequence[Sentence]) -> Iterator[str]:
        for each in sentences:
            yield from gazetteer.matches(
                each.forms, each.lemmas if "lemma" in self.columns else None
            )

    def _required(self, sentence: Sentence, name: str) -> Column:
        column = _column(sentence, name)
        if len(column) != len(sentence):
            raise InputError(
                sentence.source,
                sentence.line,
                f"the model reads {', '.join(self.columns)}, and this input has no "
                f"{_described(name)}. Add that column (--columns says where it is), or use a model "
                "that needs word forms alone: en, it, or one trained with `--use form`",
            )
        return column

    def _fitting_tags(self, sentences: list[Sentence]) -> list[str]:
        """The sentences' UPOS or XPOS tags: those of the tag set that the model was trained on."""
        choices = [
            [tag for sentence in sentences for tag in _column(sentence, name)]
            for name in ("pos", "xpos")
            if all(_column(sentence, name) for sentence in sentences if sentence.forms)
        ]
        choices = choices or [[tag for each in sentences for tag in self._required(each, "pos")]]
        tags = max(choices, key=self._fit)
        if tags and self._fit(tags) <= _MIN_FITTING_SHARE:
            found = recognise_tagset(tags)
            examples = ", ".join(tag for tag, _ in Counter(tags).most_common(3))
            raise InputError(
                sentences[0].source,
                sentences[0].line,
                f"the model was trained on {self.tagset} PoS tags, and this input has {found} "
                f"tags ({examples}). Convert them, or use a model trained with `--use form`",
            )
        return tags

    def _fit(self, tags: list[str]) -> float:
        if self.tagset and self.tagset != OTHER:
            return share_in(self.tagset, Counter(tags))
        seen = set(self.tags)
        return sum(tag.upper() in seen for tag in tags) / max(len(tags), 1)

    def write(self, draft: Draft) -> None:
        lemmas = "input" if "lemma" in self.columns else "lexicon, where there is one"
        draft.settings.update(columns=self.columns, lemmas=lemmas)
        draft.settings.update(pos_tagset=self.tagset, pos_tags=self.tags)
        if self.gazetteers:
            draft.settings["gazetteers"] = [each.name for each in self.gazetteers]
            draft.add_json("gazetteers", [each.entries for each in self.gazetteers])

    @classmethod
    def read(cls, stored: Stored) -> Inputs:
        settings = stored.settings
        columns, tags = tuple(settings["columns"]), tuple(settings["pos_tags"])
        names = settings.get("gazetteers", ())
        gazetteers = map(Gazetteer, names, stored.json("gazetteers") if names else ())
        return cls(columns, settings["pos_tagset"], tags, tuple(gazetteers))


def usual_columns(sentences: Sequence[Sentence]) -> list[str]:
    """Those that every sentence has. The user's own wait to be named, as they may hold answers."""
    usual = [name for name in _FIELDS if all(_column(each, name) for each in sentences)]
    if own := _own_columns(sentences):
        logger.info("to learn from %s too, give --use %s", ", ".join(own), ",".join(usual + own))
    return usual


def _own_columns(sentences: Sequence[Sentence]) -> list[str]:
    names = dict.fromkeys(name for each in sentences for name in each.extra or ())
    return [name for name in names if name not in _FIELDS]


def _column(sentence: Sentence, name: str) -> Column:
    if name in _FIELDS:
        return getattr(sentence, _FIELDS[name]) or ()
    return (sentence.extra or {}).get(name, ())


def _described(name: str) -> str:
    return _NAMES.get(name, f"'{name}' values")
