"""Goes on from a trained model: checks that it can, and hands it to its kind's learner."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sensetag.core.errors import SensetagError
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages.codes import NAMES
from sensetag.tagger.learners.start import Start
from sensetag.tagger.learners.task import Task
from sensetag.tagger.lexicon.languages import recognise_language
from sensetag.tagger.model import Model

logger = logging.getLogger(__name__)

_SYSTEMS = ("distilled", "linear", "encoder")


def open_init(
    init: Model | str | Path, system: str | None, language: str | None, options: Mapping[str, Any]
) -> Model:
    """The model to go on from. `options` are those of a new model, by flag, and none may be set."""
    if not isinstance(init, Model | str | Path):
        raise SensetagError(f"--init takes a Model, a built-in name or a folder, not {init!r:.40}")
    if flag := next((flag for flag, value in options.items() if value), None):
        raise SensetagError(f"the model of --init keeps its own features and kind: drop {flag}")
    model = init if isinstance(init, Model) else Model.load(init, language)
    if model.system not in _SYSTEMS:
        raise SensetagError(
            f"a model of system {model.system} cannot go on learning. Train it again on its own "
            "corpus and the new one, or give --init a built-in, distilled, linear or encoder model"
        )
    if isinstance(init, Model) and language not in (None, model.language):
        raise SensetagError("the model of --init keeps its own language: drop --language")
    if system not in (None, model.system):
        raise SensetagError(f"the model of --init is of system {model.system}: drop --system")
    return model


def in_classes_of(model: Model, corpus: Sequence[Sentence]) -> list[Sentence]:
    """The corpus with the model's spelling of each class that differs only in letter case."""
    spellings = {name.lower(): name for name in model.classes}

    def respelt(label: str) -> str:
        name = label[2:]
        return label if name in model.classes else label[:2] + spellings.get(name.lower(), name)

    return [replace(each, labels=list(map(respelt, each.labels or ()))) for each in corpus]


def learn(task: Task, start: Start) -> Model:
    old = start.model
    if new := [name for name in start.decoder.classes if name not in old.classes]:
        logger.info("new classes: %s", ", ".join(new))
    found = recognise_language(task.sentences)
    if found and old.language and found != old.language:
        names = (NAMES.get(code, code) for code in (found, old.language))
        logger.warning("the corpus is in %s, and the model goes on reading text as %s", *names)
    # Each learner brings a heavy library, so only the one in use is imported.
    if old.scorer.kind == "network":
        from sensetag.tagger.learners.rehearsal import adapt
    elif old.scorer.kind == "linear":
        from sensetag.tagger.learners.linear import adapt
    elif old.scorer.kind == "encoder":
        from sensetag.tagger.learners.encoder import adapt
    else:
        from sensetag.tagger.learners.frozen import adapt
    # Names are pooled among the classes of nouns, which another label set lacks.
    pools_names = old.pools_names and start.keeps_classes
    return replace(adapt(task, start), temperature=old.temperature, pools_names=pools_names)


def describe(model: Model, corpus: Mapping[str, Any]) -> dict[str, object]:
    """The record of a model that went on from `model`, given that of its new `corpus`."""
    earlier = model.provenance
    return earlier | {
        "track": earlier.get("track", "open"),
        "corpus": list(dict.fromkeys([*earlier.get("corpus", ()), *corpus["corpus"]])),
        "tokens": earlier.get("tokens", 0) + corpus["tokens"],
        "sensetag": corpus["sensetag"],
        "adapted": {"from": model.hash or None, "on": corpus["corpus"], "tokens": corpus["tokens"]},
    }
