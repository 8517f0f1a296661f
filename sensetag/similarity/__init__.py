"""Word sense disambiguation (`wsd`), and the similarity of texts of different sizes."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sensetag.similarity.model import SimilarityModel

__all__ = ["load"]


def load(model: str | Path = "classic") -> SimilarityModel:
    """Open a similarity `model`: `classic`, `encoder` or the folder of a trained one."""
    # `wsd` is in this package too, and starts sooner without the measures.
    from sensetag.similarity.model import SimilarityModel

    return SimilarityModel.load(model)
