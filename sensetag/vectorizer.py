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

from sensetag.analysis.counts import count_classes
from sensetag.core.errors import Message, Option, SensetagError
from sensetag.corpora.tagged import Rendering, TaggedBlock
from sensetag.pipeline.options import RunOptions
from sensetag.pipeline.pipeline import Pipeline
from sensetag.pipeline.texts import Texts
from sensetag.tagger.corrections import Given
from sensetag.tagger.model import Model

_LANGUAGE_ADVICE = ("Say which language to tag it as, with ", Option("language"))
_NOT_A_COLUMN = "SupersenseVectorizer takes a list of strings, or one column of a table"


class SupersenseVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A row for each text and a column for each class, with the figures of `count`.

    Once fitted it holds its tagger and corrections, so a pickle of it needs no other file.

    Args:
        model: A built-in name, a folder or a loaded model. By default, `language`'s large one.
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
        self.model = model
        self.language = language
        self.per_thousand = per_thousand
        self.min_confidence = min_confidence
        self.corrections = corrections

    def fit(self, X: Iterable[str | None], y: object = None) -> Self:
        """Load the model and the corrections. Nothing is learnt from the texts `X`, or from `y`."""
        if not 0 <= self.min_confidence <= 1:
            raise SensetagError(Option("min_confidence"), " is a probability from 0 to 1")
        options = RunOptions(model=self.model, language=self.language, corrections=self.corrections)
        pipeline = Pipeline(options)
        self.model_ = pipeline.model
        self.corrections_ = pipeline.corrections
        self.classes_ = pipeline.classes
        return self

    def transform(self, X: Iterable[str | None]) -> NDArray[np.float64]:
        """Return the matrix for the texts `X`, shape (texts, classes).

        A missing text, such as None or NaN, gives zeros.
        """
        check_is_fitted(self)
        return self._matrix(X)

    def fit_transform(self, X: Iterable[str | None], y: object = None) -> NDArray[np.float64]:
        """Fit, and return the matrix. With no `model` or `language`, the texts must be English."""
        is_chosen = self.model or self.language
        return self.fit(X)._matrix(X, () if is_chosen else _LANGUAGE_ADVICE)

    def _matrix(self, X: Iterable[object], language_advice: Message = ()) -> NDArray[np.float64]:
        """Return the matrix. With `language_advice`, another language is an error."""
        column = _as_column(X)
        if not column:
            return np.zeros((0, len(self.classes_)))
        options = RunOptions(
            model=self.model_, corrections=self.corrections_, language_advice=language_advice
        )
        # With no `with` block there are no closing notes, which each fold would repeat.
        texts = Texts(Pipeline(options), {"text": column})
        rendering = Rendering(self._rows_of, confidence=self.min_confidence > 0)
        return np.concatenate(list(texts.pieces(rendering)))

    def _rows_of(self, block: TaggedBlock) -> NDArray[np.float64]:
        words, counts = count_classes(block, self.classes_, self.min_confidence)
        if not self.per_thousand:
            return counts.astype(np.float64)
        return counts * (1000 / np.maximum(words, 1))[:, np.newaxis]

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the classes, in the order of the columns. `input_features` is not used."""
        check_is_fitted(self)
        return np.array(self.classes_, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _as_column(texts: Any) -> list[object]:
    """Return the texts as a list. Raise ValueError for one text, or for rows of several cells."""
    # A ColumnTransformer hands over a table if its one column is named in a list.
    if getattr(texts, "shape", ())[1:] == (1,):
        texts = np.asarray(texts, object)[:, 0]
    if isinstance(texts, str | bytes | Mapping) or getattr(texts, "ndim", 1) != 1:
        raise ValueError(_NOT_A_COLUMN)
    column = list(texts)
    for text in column:
        if not isinstance(text, str) and isinstance(text, Iterable | os.PathLike):
            raise ValueError(_NOT_A_COLUMN)
    return column
