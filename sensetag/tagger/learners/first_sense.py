"""The baseline: the first sense of the longest lexicon entry that matches."""

from collections.abc import Collection

import numpy as np

from sensetag.core.errors import SensetagError
from sensetag.tagger.features import FIRST_VALUE, Features
from sensetag.tagger.features.attributes import OTHER_TAGSET as OTHER
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.learners.task import Task
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.model import Model
from sensetag.tagger.scorers.linear import Linear, Templates


def obstacle(inputs: Inputs, classes: Collection[str], lexicon: Lexicon) -> str | None:
    """Why the baseline cannot run on a corpus with these columns and classes, if so."""
    if inputs.tagset in (None, OTHER):
        return "first-sense needs a column of Penn, Universal or Tanl PoS tags"
    if set(classes).isdisjoint(lexicon.classes):
        return "first-sense needs a lexicon that has some of the corpus's classes"
    return None


def learn(task: Task) -> Model:
    """Of the corpus it takes only the classes and the PoS tag set."""
    assert task.lexicon
    if problem := obstacle(task.inputs, task.decoder.classes, task.lexicon):
        raise SensetagError(f"{problem}: use `--system linear`")
    classes = [name for name in task.decoder.classes if name in task.lexicon.classes]
    beginnings = [f"B-{name}" for name in classes]
    in_phrases = [*beginnings, *(f"I-{name}" for name in classes)]
    values = {"sense": classes, "phrase_label": in_phrases}
    keys = [FIRST_VALUE + np.arange(len(each)) for each in values.values()]
    features = Features(task.inputs, values, task.lexicon)
    scorer = Linear.blank(Templates(list(values), features, keys), len(task.decoder.labels))
    # A multiword match outweighs a word's own sense, which outweighs O.
    scorer.bias[0] = 5
    labels = task.decoder.number([*beginnings, *in_phrases])
    weights = [10] * len(beginnings) + [20] * len(in_phrases)
    scorer.weights[1 + np.arange(len(labels)), labels] = weights
    return task.model(features, scorer)
