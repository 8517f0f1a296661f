"""A similarity model: for each level, some measures and the regressor that combines them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from sensetag.core import storage
from sensetag.core.errors import SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.pairs import Pair
from sensetag.similarity.bags import Array
from sensetag.similarity.card import write_card
from sensetag.similarity.levels import (
    TextPair,
    available_level,
    check_level,
    choose_level,
    prepare,
    tidy,
)
from sensetag.similarity.measures import (
    SETS,
    batches,
    final_scores,
    fixed_scores,
    regressor_inputs,
    take_measures,
    uses_encoder,
)
from sensetag.similarity.regressors import Regressor
from sensetag.similarity.resources import Resources
from sensetag.similarity.shortlist import find_shortlist
from sensetag.similarity.word_measures import Values

KIND = "similarity model"
# How many texts `rank` scores in full.
SHORTLIST, ENCODER_SHORTLIST = 1000, 200
_ARRAYS = [each.name for each in fields(Regressor) if each.name != "kernel"]


@dataclass(frozen=True)
class LevelModel:
    measures: Sequence[str]
    regressor: Regressor

    def score(self, families: dict[str, Values], fixed: Array) -> Array:
        return final_scores(self.regressor.predict(*regressor_inputs(families)), families, fixed)


@dataclass(frozen=True)
class Judgement:
    """A score from 0 (unrelated) to 4 (the same meaning), and what it rests on."""

    score: float
    level: str
    measures: dict[str, float]


@dataclass
class SimilarityModel:
    """Scores pairs of English texts. The order of a pair's two texts never matters."""

    levels: dict[str, LevelModel]
    resources: Resources
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)

    def compare(self, first: str, second: str, level: str | None = None) -> Judgement:
        """Score the texts `first` and `second`, at `level` or else at the one for their sizes."""
        level, pair = self.route(Pair(first, second), level)
        (score,), values = self._score([pair], level)
        measures = (measure for family in values.values() for measure in family.items())
        shown = {name: float(value[0]) for name, value in measures if value.ndim == 1}
        return Judgement(float(score), level, shown)

    def predict(
        self,
        pairs: Iterable[Pair | tuple[str, str]],
        level: str | None = None,
        progress: Progress = silent,
    ) -> list[float]:
        """Score many `pairs` as `compare` would at `level`, but far quicker.

        `progress` is called with a stage, the pairs done and the pairs in all.
        """
        by_level: dict[str, dict[int, TextPair]] = {}
        for row, pair in enumerate(pairs):
            if isinstance(pair, str):
                raise TypeError("predict() takes pairs of texts, such as [('car', 'automobile')]")
            name, texts = self.route(pair if isinstance(pair, Pair) else Pair(*pair), level)
            by_level.setdefault(name, {})[row] = texts
        scores, done = np.zeros(sum(map(len, by_level.values()))), 0
        for name, rows in by_level.items():
            parts = []
            for batch in batches(list(rows.values())):
                parts.append(self._score(batch, name)[0])
                done += len(batch)
                progress("Scoring pairs", done, len(scores))
            scores[list(rows)] = np.concatenate(parts)
        return [float(score) for score in scores]

    def rank(
        self,
        query: str,
        texts: Iterable[str],
        top: int = 10,
        shortlist: int | None = None,
        progress: Progress = silent,
    ) -> list[tuple[int, float]]:
        """The place and the score of the `top` of `texts` that are most like `query`, best first.

        Word vectors first choose a `shortlist`: by default 1,000 texts, or 200 for a model with an
        encoder, and never fewer than `top`. `progress` is as for `predict`.
        """
        if isinstance(texts, str):
            raise TypeError("rank() takes many texts, such as a list of strings")
        if not (query := tidy(query)):
            raise SensetagError("the query is empty: give a word, a phrase or a sentence")
        texts = list(texts)
        size = max(top, shortlist or (ENCODER_SHORTLIST if self._has_encoder else SHORTLIST))
        places = find_shortlist(query, texts, size, self.resources)
        scores = self.predict(((query, texts[at]) for at in places), progress=progress)
        return sorted(zip(places, scores, strict=True), key=lambda each: -each[1])[:top]

    def route(self, pair: Pair, level: str | None = None) -> tuple[str, TextPair]:
        """The level that scores `pair`, unless `level` names one, and its texts as measured."""
        texts = prepare(pair, level, self.resources.wordnet)
        wanted = check_level(level) if level else choose_level(*texts, self.levels)
        return available_level(wanted, self.levels, exactly=bool(level)), texts

    def _score(self, pairs: Sequence[TextPair], level: str) -> tuple[Array, dict[str, Values]]:
        model = self.levels[level]
        values = take_measures(pairs, model.measures, self.resources)
        return model.score(values, fixed_scores(pairs, model.measures, self.resources)), values

    @property
    def _has_encoder(self) -> bool:
        return any(uses_encoder(each.measures) for each in self.levels.values())

    def save(self, folder: str | Path, notes: str = "", *, self_contained: bool = True) -> None:
        """Store the model in `folder`, with `notes` added to its card.

        If `self_contained`, it holds copies of its tagger and space, which later releases may
        change. The built-in models, which are rebuilt with those, name them instead.
        """
        resources = self.resources
        with storage.create(folder, KIND) as draft:
            for part, name in (("tagger", resources.tagger_name), ("space", resources.space_name)):
                source = storage.open_stored(storage.locate(name))
                draft.settings[part] = {"hash": source.hash, "builtin": None}
                if self_contained:
                    source.copy_to(draft.folder / part)
                else:
                    draft.settings[part]["builtin"] = name
            draft.settings["encoder"] = None
            if self._has_encoder:
                draft.settings["plain_encoder"] = resources.plain_encoder
                draft.settings["encoder"] = resources.encoder_name
                draft.add_array("encoder-fingerprint", resources.encoder.fingerprint)
            draft.settings["levels"] = {}
            for level, model in self.levels.items():
                regressor = model.regressor
                draft.settings["levels"][level] = {
                    "measures": model.measures,
                    "kernel": regressor.kernel,
                }
                for name in _ARRAYS:
                    array = getattr(regressor, name).astype(np.float32)
                    draft.add_array(f"{level}-{name}", array)
            draft.provenance.update(self.provenance)
            write_card(draft, notes)

    @classmethod
    def load(cls, model: str | Path = "classic") -> SimilarityModel:
        """Open `model`: `classic`, `encoder` or a folder made by `sensetag similarity train`."""
        stored = storage.open_stored(storage.locate(model), KIND)
        settings, levels = stored.settings, {}
        for level, entry in settings["levels"].items():
            if unknown := set(entry["measures"]) - set(SETS["encoder"]):
                raise SensetagError(f"{model} has the measure {min(unknown)}: upgrade sensetag")
            arrays = {name: stored.array(f"{level}-{name}").astype(float) for name in _ARRAYS}
            levels[level] = LevelModel(entry["measures"], Regressor(entry["kernel"], **arrays))
        tagger, space = (
            settings[part]["builtin"] or stored.folder / part for part in ("tagger", "space")
        )
        resources = Resources(tagger, space)
        if settings["encoder"]:
            resources.encoder_name = settings["encoder"]
            resources.plain_encoder = settings.get("plain_encoder", True)
            resources.encoder_fingerprint = stored.array("encoder-fingerprint")
        return cls(levels, resources, stored.provenance)
