"""A similarity model: for each level, some measures and the regressor that combines them."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from sensetag.core import storage
from sensetag.core.errors import Option, SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.pairs import Pair
from sensetag.corpora.wordnet.graph import SYNSET_NAME
from sensetag.migrations.similarity import MISSING_SETTINGS, RULES_0_2
from sensetag.similarity.levels import (
    TextPair,
    choose_level,
    clean_text,
    nearest_level,
    parse_level,
    prepare_pair,
)
from sensetag.similarity.measures import (
    ALL_NAMES,
    Measured,
    batches,
    final_scores,
    fixed_scores,
    regressor_inputs,
    take_measures,
    uses_encoder,
)
from sensetag.similarity.measures.fragments import Fragments
from sensetag.similarity.regressors import Regressor
from sensetag.similarity.resources import Resources
from sensetag.similarity.rules import RULES
from sensetag.similarity.vectors import Array, content_words, normalise

KIND = "similarity model"
# How many texts `rank` scores in full.
SHORTLIST = 1000
ENCODER_SHORTLIST = 200

_SHORTLIST_BATCH = 5000
_REGRESSOR_ARRAYS = [each.name for each in fields(Regressor) if each.name != "kernel"]
_RULES_BY_NAME = {rules.name: rules for rules in (RULES, RULES_0_2)}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LevelModel:
    """The names of the measures that one level takes, and the regressor that reads them."""

    measures: Sequence[str]
    regressor: Regressor


@dataclass(frozen=True)
class Judgement:
    """A score from 0 (unrelated) to 4 (the same meaning), and what it rests on."""

    score: float
    level: str
    measures: dict[str, float]


@dataclass
class SimilarityModel:
    """Scores pairs of English texts. The order of a pair's two texts never matters.

    Attributes:
        levels: The model of each level that it was trained for.
        resources: Its tagger, word space and any sentence encoder.
        provenance: What it was made from.
    """

    levels: dict[str, LevelModel]
    resources: Resources
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)

    def compare(self, first: str, second: str, level: str | None = None) -> Judgement:
        """Score the texts `first` and `second`, at `level` or else at the one for their sizes."""
        level, texts = self.route(Pair(first, second), level)
        _warn_of_synset_names([texts])
        measured = take_measures([texts], self.levels[level].measures, self.resources)
        (score,) = self.score_measured([texts], measured, level)
        scalars = {
            name: float(values[0])
            for family in measured.values()
            for name, values in family.items()
            if values.ndim == 1
        }
        return Judgement(float(score), level, scalars)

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
            if isinstance(pair, str | Mapping):
                raise TypeError("predict() takes pairs of texts, such as [('car', 'automobile')]")
            name, texts = self.route(pair if isinstance(pair, Pair) else Pair(*pair), level)
            by_level.setdefault(name, {})[row] = texts
        _warn_of_synset_names(texts for rows in by_level.values() for texts in rows.values())
        scores = np.zeros(sum(map(len, by_level.values())))
        done = 0
        for name, texts_by_row in by_level.items():
            parts = []
            for batch in batches(list(texts_by_row.values())):
                measured = take_measures(batch, self.levels[name].measures, self.resources)
                parts.append(self.score_measured(batch, measured, name))
                done += len(batch)
                progress("Scoring pairs", done, len(scores))
            scores[list(texts_by_row)] = np.concatenate(parts)
        return [float(score) for score in scores]

    def rank(
        self,
        query: str,
        texts: Iterable[str],
        top: int = 10,
        shortlist: int | None = None,
        progress: Progress = silent,
    ) -> list[tuple[int, float]]:
        """Return the index and score of the `top` of `texts` most like `query`, best first.

        Word vectors first choose a `shortlist`: by default 1,000 texts, or 200 for a model with an
        encoder, and never fewer than `top`. `progress` is as for `predict`.
        """
        # A mapping would give its keys, and a data frame the names of its columns.
        if isinstance(texts, str | Mapping) or hasattr(texts, "columns"):
            raise TypeError("rank() takes many texts, such as a list of strings or one column")
        if top < 0:
            raise SensetagError(Option("top"), f" cannot be negative, and is {top}")
        query = clean_text(query, "the query")
        if not query:
            raise SensetagError("the query is empty: give a word, a phrase or a sentence")
        texts = [clean_text(text, f"texts[{index}]") for index, text in enumerate(texts)]
        size = shortlist or (ENCODER_SHORTLIST if self._has_encoder else SHORTLIST)
        indices = _shortlist(query, texts, max(size, top), self.resources)
        scores = self.predict(((query, texts[index]) for index in indices), progress=progress)
        return sorted(zip(indices, scores, strict=True), key=lambda each: -each[1])[:top]

    def route(self, pair: Pair, level: str | None = None) -> tuple[str, TextPair]:
        """Return the level that scores `pair`, unless `level` names one, and its cleaned texts."""
        level = parse_level(level) if level else None
        texts = prepare_pair(pair, level, self.resources.wordnet)
        wanted = level or choose_level(texts, self.levels)
        return nearest_level(wanted, self.levels, exactly=level is not None), texts

    def score_measured(self, pairs: Sequence[TextPair], measured: Measured, level: str) -> Array:
        """Return the scores at `level` of `pairs`, whose measures are `measured`."""
        model = self.levels[level]
        predicted = model.regressor.predict(regressor_inputs(measured))
        fixed = fixed_scores(pairs, model.measures, self.resources)
        return final_scores(predicted, measured, fixed, self.resources.rules)

    @property
    def _has_encoder(self) -> bool:
        return any(uses_encoder(model.measures) for model in self.levels.values())

    def save(self, folder: str | Path, notes: str = "", *, self_contained: bool = True) -> None:
        """Store the model in `folder`, with `notes` added to its card.

        If `self_contained`, it holds copies of its tagger and space, which later releases may
        change. The built-in models, which are rebuilt with those, name them instead.
        """
        with storage.create(folder, KIND) as draft:
            self._write_resources(draft, self_contained)
            draft.settings["levels"] = {}
            for level, model in self.levels.items():
                entry = {"measures": model.measures, "kernel": model.regressor.kernel}
                draft.settings["levels"][level] = entry
                for name in _REGRESSOR_ARRAYS:
                    array = getattr(model.regressor, name)
                    draft.add_array(f"{level}-{name}", array.astype(np.float32))
            draft.provenance.update(self.provenance)
            draft.write_card("A sensetag similarity model", _card_facts(draft), notes)

    def _write_resources(self, draft: storage.Draft, self_contained: bool) -> None:
        resources = self.resources
        for part, name in (("tagger", resources.tagger_name), ("space", resources.space_name)):
            source = storage.open_stored(storage.locate(name))
            draft.settings[part] = {
                "hash": source.hash,
                "builtin": None if self_contained else name,
            }
            if self_contained:
                source.copy_to(draft.folder / part)
        draft.settings["rules"] = resources.rules.name
        draft.settings["encoder"] = None
        if self._has_encoder:
            draft.settings["encoder"] = resources.encoder_name
            draft.settings["plain_encoder"] = resources.plain_encoder
            draft.add_array("encoder-fingerprint", resources.encoder.fingerprint)

    @classmethod
    def load(cls, model: str | Path = "classic") -> SimilarityModel:
        """Open `model`: `classic`, `encoder` or a folder made by `sensetag similarity train`."""
        stored = storage.open_stored(storage.locate(model), KIND)
        levels = {}
        for level, entry in stored.settings["levels"].items():
            unknown = set(entry["measures"]).difference(ALL_NAMES)
            if unknown:
                raise SensetagError(f"{model} has the measure {min(unknown)}: upgrade sensetag")
            arrays = {
                name: stored.array(f"{level}-{name}").astype(float) for name in _REGRESSOR_ARRAYS
            }
            levels[level] = LevelModel(entry["measures"], Regressor(entry["kernel"], **arrays))
        return cls(levels, _read_resources(stored), stored.provenance)


def _warn_of_synset_names(pairs: Iterable[TextPair]) -> None:
    """Warn once if a text is like `dog.n.01`, as a span's `sense` is. Models read it as words."""
    for text in chain.from_iterable(pairs):
        name = SYNSET_NAME.fullmatch(text)
        if name and " " not in text:
            sense = f"{name[1]}#{name[2]}#{int(name[3])}"
            logger.warning("%s is read as words: write that sense as %s", text, sense)
            return


def _read_resources(stored: storage.Stored) -> Resources:
    settings = MISSING_SETTINGS | stored.settings
    if settings["rules"] not in _RULES_BY_NAME:
        raise SensetagError(f"{stored.folder} has the rules {settings['rules']}: upgrade sensetag")
    # The parts are opened later, perhaps from another working directory.
    folder = stored.folder.absolute()
    resources = Resources(
        tagger_name=settings["tagger"]["builtin"] or folder / "tagger",
        space_name=settings["space"]["builtin"] or folder / "space",
        rules=_RULES_BY_NAME[settings["rules"]],
    )
    if settings["encoder"]:
        resources.encoder_name = settings["encoder"]
        resources.plain_encoder = settings["plain_encoder"]
        resources.encoder_fingerprint = stored.array("encoder-fingerprint").copy()
    return resources


def _card_facts(draft: storage.Draft) -> dict[str, object]:
    facts: dict[str, object] = {}
    for level, entry in draft.settings["levels"].items():
        training = draft.provenance.get("levels", {}).get(level, {})
        facts[level] = {**training, "measures": entry["measures"]}
    for part in ("tagger", "space"):
        builtin = draft.settings[part]["builtin"]
        place = f"the built-in {builtin}" if builtin else f"in {part}/"
        facts[part] = f"{place} (hash {draft.settings[part]['hash'][:12]})"
    facts["sentence encoder"] = draft.settings["encoder"]
    facts["rules of contrast"] = draft.settings["rules"]
    facts["needs"] = "WordNet 3.0"
    return facts


def _shortlist(query: str, texts: Sequence[str], size: int, resources: Resources) -> list[int]:
    """Return the indices of `size` texts, by their word vectors and the query's lemmas in them."""
    if len(texts) <= size:
        return list(range(len(texts)))
    vectors = resources.vectors
    forms = resources.inventory.forms
    (query_words,) = Fragments([query], resources).glossed.words
    (query_vector,) = normalise(vectors.centred_sums(vectors.bags([query_words])))
    query_lemmas = [set(forms(word)) for word in dict.fromkeys(query_words)]
    cosines = []
    has_lemma = np.zeros((len(texts), len(query_lemmas)), bool)
    for start in range(0, len(texts), _SHORTLIST_BATCH):
        batch = texts[start : start + _SHORTLIST_BATCH]
        words = [content_words(text) or text.lower().split() for text in batch]
        cosines.append(normalise(vectors.centred_sums(vectors.bags(words))) @ query_vector)
        for row, text_words in enumerate(words, start):
            lemmas = {lemma for word in text_words for lemma in forms(word)}
            has_lemma[row] = [not lemmas.isdisjoint(each) for each in query_lemmas]
    idf = np.log((len(texts) + 2) / (has_lemma.sum(axis=0) + 1))
    scores = np.concatenate(cosines) + 0.5 * has_lemma @ (idf / idf.sum())
    return sorted(np.argsort(-scores, kind="stable")[:size].tolist())
