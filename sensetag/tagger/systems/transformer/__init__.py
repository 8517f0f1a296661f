"""A fine-tuned transformer that reads the lexicon too, and gives classes and senses in one pass.

It tags and adapts on ONNX Runtime. Only training it needs PyTorch.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sensetag.core.errors import needs_extra
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.transformer.scorer import TransformerScorer

if TYPE_CHECKING:
    from sensetag.tagger.systems.start import Start
    from sensetag.tagger.systems.task import Task

load = TransformerScorer.read


def train(task: Task) -> Tagger:
    with needs_extra("encoder"):
        from sensetag.tagger.systems.transformer.trainer import fine_tune

    return fine_tune(task)


def adapt(task: Task, start: Start) -> Tagger:
    # SciPy's optimisers take longer to import than a sentence takes to tag.
    from sensetag.tagger.systems.transformer.adapting import adapt_head

    return adapt_head(task, start)
