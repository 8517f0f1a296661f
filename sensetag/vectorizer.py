"""Texts as rates of super-senses, for scikit-learn."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sensetag.pipeline.texts import Texts
from sensetag.reports.groups import Grouping
from sensetag.tagger.corrections import Given
from sensetag.tagger.model import Model


class SupersenseVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A row for each text and a column for each class, with the figures of `count`.

    Once fitted it holds its tagger and corrections, so a pickle of it needs no other file.

    Args:
        model: A built-in name, a folder or a loaded model. By default, the one for `language`.
        language: The texts' language, such as `es`.
        per_thousand: Whether to give spans per thousand words, and not counts.
        min_confidence: Spans that are less certain than this, from 0 to 1, are left out.
        corrections: A file of words and phrases with the class that each must get, or a dict.

    >>> vectorizer = SupersenseVectorizer(per_thousand=False)
    >>> (row,) = vectorizer.fit_transform(["A dog met two dogs."]).tolist()
    >>> row[vectorizer.classes_.index("noun.animal")]
    2.0
    """

    def __init__(
        self,
        model: str | Path | Model | None = None,
        *,
        language: str | None = None,
        per_thousand: bool = True,
        min_confidence: float = 0,
        corrections: Given = None,
    ) -> None:
        self.model, self.language, self.per_thousand = model, language, per_thousand
        self.min_confidence, self.corrections = min_confidence, corrections

    def fit(self, X: Iterable[str | None], y: object = None) -> Self:
        """Load the model and the corrections. Nothing is learnt from the texts `X`, or from `y`."""
        texts = Texts(
            {"text": []},
            model=self.model,
            language=self.language,
            min_confidence=self.min_confidence,
            corrections=self.corrections,
        )
        self.model_, self.corrections_ = texts.tagger, texts.corrections
        self.classes_ = texts.classes
        return self

    def transform(self, X: Iterable[str | None]) -> NDArray[np.float64]:
        """`X` is a list or a column of texts. A missing one, such as None or NaN, gives zeros."""
        check_is_fitted(self)
        column = _as_column(X)
        texts = Texts(
            {"text": column},
            model=self.model_,
            min_confidence=self.min_confidence,
            corrections=self.corrections_,
        )
        matrix = np.zeros((len(column), len(self.classes_)))
        for row, seen in zip(matrix, texts.observations(Grouping(texts.files)), strict=True):
            counts = seen.tally.counts()
            row[:] = [counts.get(name, 0) for name in self.classes_]
            row *= 1000 / (seen.tally.words or np.inf) if self.per_thousand else 1
        return matrix

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The classes, in the order of the columns. `input_features` is not used."""
        check_is_fitted(self)
        return np.array(self.classes_, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _as_column(texts: Any) -> list[object]:
    # A ColumnTransformer hands over a table if its one column is named in a list.
    if getattr(texts, "shape", ())[1:] == (1,):
        texts = np.asarray(texts, object)[:, 0]
    if not (isinstance(texts, str | bytes | Mapping) or getattr(texts, "ndim", 1) != 1):
        column = list(texts)
        if not any(
            isinstance(x, Iterable | os.PathLike) and not isinstance(x, str) for x in column
        ):
            return column
    raise ValueError("SupersenseVectorizer takes a list of strings, or one column of a table")
