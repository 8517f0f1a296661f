"""The CNN system: the small NumPy network of `en`, `it` and every distilled model.

`train` and `adapt` import `learning` when called, since SciPy would slow the start of tagging.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sensetag.tagger.systems.cnn.network import Network

if TYPE_CHECKING:
    from sensetag.tagger.soft_targets import SoftTargets
    from sensetag.tagger.systems import Tagger
    from sensetag.tagger.systems.start import Start
    from sensetag.tagger.systems.task import Task

load = Network.read


def train(task: Task, targets: SoftTargets) -> Tagger:
    """Return a network that has learnt a teacher's probabilities for the task's sentences."""
    from sensetag.tagger.systems.cnn.learning import fit_new_network

    return fit_new_network(task, targets)


def adapt(task: Task, start: Start) -> Tagger:
    from sensetag.tagger.systems.cnn.learning import adapt_with_rehearsal

    return adapt_with_rehearsal(task, start)
