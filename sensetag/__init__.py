"""WordNet super-sense tagging, Wikipedia word spaces and cross-level similarity."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from sensetag.errors import SensetagError

if TYPE_CHECKING:
    from sensetag.tagger.model import Model

__all__ = ["SensetagError", "load"]
__version__ = "0.1.0"


def load(model: str | Path = "en") -> Model:
    """Open a tagger: `en`, `it` or the folder of a trained model.

    >>> [span.supersense for span in load("en").tag("The jury said little.")[0].spans][:2]
    ['noun.group', 'verb.communication']
    """
    from sensetag.tagger.model import Model

    return Model.load(model)
