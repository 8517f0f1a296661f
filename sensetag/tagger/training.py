"""Trains any system: checks the corpus and the resources, then hands them to a learner."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from sensetag import __version__
from sensetag.core.errors import InputError, SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.labels import LABEL, OUTSIDE, SUPERSENSES, UNANNOTATED, to_iob2
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.arguments import as_lexicon, as_space, check_numbers, sentence_list
from sensetag.tagger.calibration import fit_temperature
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features.gazetteer import Gazetteer, as_gazetteers
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.learners import adapting
from sensetag.tagger.learners.paper import check_features
from sensetag.tagger.learners.start import Start
from sensetag.tagger.learners.task import Task, labels_of
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.languages import recognise_language
from sensetag.tagger.model import Model

if TYPE_CHECKING:
    from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)

Need = Literal["never", "optional", "required"]


class Needs(NamedTuple):
    lexicon: Need
    space: Need
    gazetteer: Need = "optional"


RESOURCES = {
    "first-sense": Needs("required", "never", "never"),
    "closed-chunker": Needs("never", "never", "never"),
    "open-chunker": Needs("required", "never"),
    "open-svm": Needs("required", "required"),
    "linear": Needs("optional", "optional"),
    "encoder": Needs("optional", "never"),
}
SYSTEMS = tuple(RESOURCES)

DEFAULT_ENCODER = "FacebookAI/roberta-base"
DEFAULT_COMPONENTS = 100
MAX_CLASSES = 500


def train(
    sentences: Iterable[Sentence],
    system: str | None = None,
    *,
    init: Model | str | Path | None = None,
    lexicon: Lexicon | str | Path | None = None,
    space: Space | str | Path | None = None,
    gazetteers: Sequence[Gazetteer | str | Path] = (),
    dev: Iterable[Sentence] | None = None,
    use: Sequence[str] | None = None,
    language: str | None = None,
    components: int | None = DEFAULT_COMPONENTS,
    encoder: str | Path | None = None,
    fine_tune: bool = False,
    without: Collection[int] = (),
    passes: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """Train a tagger.

    Args:
        sentences: The corpus, with labels in IOB2, IOB1, BIOES or BILOU. `_` is not annotated.
        system: `linear` (the default), `encoder`, `closed-chunker`, `open-chunker`, `open-svm` or
            `first-sense`.
        init: A `Model` to go on from, or its name or folder. It is left as it is, and the new model
            has its system, columns and resources.
        lexicon: A `Lexicon`, or its name: `wordnet`, `wordnet:ita` and the like, or a table's path.
        space: A `Space`, or its name: `en-window` or a folder.
        gazetteers: Files with a name or term on each line, and perhaps its class.
        dev: Labelled sentences that pick the best pass and calibrate the confidences.
        use: The columns to read: `form`, `lemma`, `pos`, `xpos` and those in `Sentence.extra`. By
            default all but the last. With `["form"]` the model tags raw text.
        language: The code that picks the tokeniser's rules and the inflections, such as `en`. By
            default it is recognised from the corpus.
        components: The space is reduced to so many, or kept whole if this is None.
        encoder: The Hugging Face model or the folder that the system `encoder` starts from. By
            default it is `FacebookAI/roberta-base`.
        fine_tune: Whether `encoder` trains the transformer too, and not only a head on it.
        without: The numbers of the paper's features that a chunker or `open-svm` leaves out.
        passes: Passes over the corpus. Each system has its own default.
        seed: The same seed, corpus and machine give the same model.
        progress: Called with the name of a stage, the amount done and the total.
    """
    check_numbers(1, passes=passes, components=components)
    check_numbers(0, seed=seed)
    corpus = labelled(sentence_list(sentences, "sentences"))
    held_out = labelled(sentence_list(dev or (), "dev"))
    if init is not None:
        options: dict[str, object] = {"--lexicon": lexicon, "--space": space, "--use": use}
        options |= {"--gazetteer": gazetteers}
        options |= {"--encoder": encoder, "--fine-tune": fine_tune, "--without": without}
        model = adapting.open_init(init, system, language, options)
        return _adapt(model, corpus, held_out, passes, seed, progress)
    system = system or "linear"
    check_resources(system, lexicon is not None, space is not None, bool(gazetteers))
    check_features(system, without)
    if (encoder or fine_tune) and system != "encoder":
        flag = "--encoder" if encoder else "--fine-tune"
        raise SensetagError(f"{system} uses no encoder: add --system encoder, or drop {flag}")
    encoder = encoder or DEFAULT_ENCODER
    lexicon = as_lexicon(lexicon)
    space = None if space is None else as_space(space)
    decoder = Decoder(_classes(corpus))
    inputs = Inputs.fit(corpus, use).with_gazetteers(as_gazetteers(gazetteers), corpus)
    # A dev corpus that the model cannot read is refused before the training, not after it.
    inputs.word_types(held_out)
    language = language or recognise_language(corpus) or (lexicon.language if lexicon else None)
    if lexicon:
        lexicon = lexicon.inflected_like(corpus, language)
    vectors = WordVectors.from_space(space, components, seed) if space else None
    record = {
        "track": "open" if lexicon or space or gazetteers or system == "encoder" else "closed",
        **describe_corpus(corpus),
        **describe_resources(corpus, lexicon, space),
        "encoder": Path(encoder).name if system == "encoder" else None,
        "without_features": sorted(map(int, without)) or None,
    }
    task = Task(
        system, corpus, held_out, inputs, decoder, lexicon, vectors, passes, seed, progress, without
    )
    return finish(_learn(task, encoder, fine_tune), task, language, record)


def _adapt(
    model: Model,
    corpus: list[Sentence],
    dev: list[Sentence],
    passes: int | None,
    seed: int,
    progress: Progress,
) -> Model:
    corpus, dev = adapting.in_classes_of(model, corpus), adapting.in_classes_of(model, dev)
    features = model.features
    features.inputs.word_types(dev)
    start = Start.of(model, corpus, _classes(corpus, model.classes), progress)
    resources = features.inputs, start.decoder, features.lexicon, features.vectors
    task = Task(model.system, start.sentences, dev, *resources, passes, seed, progress)
    record = adapting.describe(model, describe_corpus(corpus))
    return finish(adapting.learn(task, start), task, model.language, record)


def finish(model: Model, task: Task, language: str | None, record: dict[str, object]) -> Model:
    """Check a new model, calibrate it, and note how it was made."""
    # A transformer's weights are out of reach here, but a fault in any shows in every score.
    weights = [each for each in vars(model.scorer).values() if isinstance(each, np.ndarray)]
    if not all(np.isfinite(each).all() for each in (*weights, model.scores(task.sentences[:20]))):
        raise SensetagError(
            "the training diverged: its weights are no longer finite, so there is no model. Try "
            "another --seed or fewer --passes, and check the --space or --encoder"
        )
    model.language = language
    if task.dev:
        model.temperature = fit_temperature(model, task.dev)
    model.provenance = record | {"seed": task.seed}
    return model


def _learn(task: Task, source: str | Path, fine_tune: bool) -> Model:
    # Each learner brings a heavy library, so only the one in use is imported.
    if task.system == "encoder":
        from sensetag.tagger.learners import encoder, frozen
        from sensetag.tagger.scorers.frozen import FrozenEncoder

        if fine_tune:
            return encoder.learn(task, source)
        return frozen.learn(task, FrozenEncoder(source))
    if task.system == "linear":
        from sensetag.tagger.learners import linear

        return linear.learn(task)
    if task.system == "first-sense":
        from sensetag.tagger.learners import first_sense

        return first_sense.learn(task)
    from sensetag.tagger.learners import paper

    return paper.learn_svm(task) if task.system == "open-svm" else paper.learn_chunker(task)


def check_resources(
    system: str, has_lexicon: bool, has_space: bool, has_gazetteer: bool = False
) -> None:
    """Refuse a resource that a system cannot use, and ask for one that it needs."""
    if system not in SYSTEMS:
        raise SensetagError(f"there is no system '{system}': choose from {', '.join(SYSTEMS)}")
    given = {"lexicon": has_lexicon, "space": has_space, "gazetteer": has_gazetteer}
    examples = {"lexicon": "--lexicon wordnet", "space": "--space DIR"}
    for name, need in RESOURCES[system]._asdict().items():
        if need == "required" and not given[name]:
            raise SensetagError(f"{system} needs a {name}: add {examples[name]}")
        if need == "never" and given[name]:
            users = [other for other, needs in RESOURCES.items() if getattr(needs, name) != "never"]
            raise SensetagError(
                f"{system} uses no {name}: leave out --{name}, or choose from {', '.join(users)}"
            )


def labelled(sentences: Iterable[Sentence]) -> list[Sentence]:
    """The sentences that have something to teach, with well-formed labels."""
    kept = []
    for sentence in sentences:
        if sentence.labels is None or len(sentence.labels) != len(sentence):
            problem = "each word needs a label: add a label column, or name it with --columns"
            raise InputError(sentence.source, sentence.line, problem)
        for label in set(sentence.labels):
            if not (isinstance(label, str) and LABEL.fullmatch(label)):
                problem = f"{label!r:.40} is not a label. Write O, _, or B- or I- and a class"
                raise InputError(sentence.source, sentence.line, problem)
        if any(label != UNANNOTATED for label in sentence.labels):
            kept.append(replace(sentence, labels=to_iob2(sentence.labels)))
    return kept


def _classes(corpus: Sequence[Sentence], earlier: Sequence[str] = ()) -> list[str]:
    """The corpus's classes. Those of an `earlier` model make up for what it lacks."""
    labels = set(labels_of(corpus))
    names = {label[2:] for label in labels - {OUTSIDE, UNANNOTATED}}
    known = {*names, *SUPERSENSES, *earlier}
    # `a|b` allows either of two classes, and is no third one.
    alternatives = {name for name in names if known.issuperset(name.split("|"))}
    classes = sorted(names - alternatives | {p for name in alternatives for p in name.split("|")})
    if not (classes or (earlier and labels)):
        raise SensetagError("the corpus has no labelled span, such as B-noun.person, to learn from")
    if UNANNOTATED in labels and OUTSIDE not in labels and not earlier:
        raise SensetagError(
            "the corpus is partly annotated and has no O, so the model would label every word. "
            "Change _ to O on the words that take no class (articles, punctuation), or train on "
            "a fully annotated file as well"
        )
    if len(classes) > MAX_CLASSES:
        raise SensetagError(
            f"the corpus has {len(classes):,} classes, and the limit is {MAX_CLASSES}: "
            "check the label column with --columns"
        )
    return classes


def describe_corpus(corpus: Sequence[Sentence]) -> dict[str, object]:
    sources = list(dict.fromkeys(Path(sentence.source).name for sentence in corpus))
    more = [f"and {len(sources) - 8} more"] if len(sources) > 8 else []
    return {"corpus": sources[:8] + more, "tokens": sum(map(len, corpus)), "sensetag": __version__}


def describe_resources(
    corpus: Sequence[Sentence], lexicon: Lexicon | None, space: Space | None
) -> dict[str, object]:
    """Report how much of the corpus each resource covers, and say so for the model's record."""
    counts = Counter(form for sentence in corpus for form in sentence.forms)
    words = {form: count for form, count in counts.items() if any(map(str.isalpha, form))}

    def coverage(name: str, known: list[str]) -> float:
        tokens = sum(words[form] for form in known) / max(sum(words.values()), 1)
        types = len(known) / max(len(words), 1)
        logger.info(
            "the %s covers %.1f%% of the corpus's words (%.1f%% of its word types)",
            name,
            100 * tokens,
            100 * types,
        )
        if not known:
            raise SensetagError(f"the {name} has no word of the corpus: is it in another language?")
        return round(tokens, 4)

    record: dict[str, object] = {}
    if lexicon:
        known = [form for form in words if lexicon.parts_of_speech(word_key(form))]
        record["lexicon"] = {"name": lexicon.name, "coverage": coverage("lexicon", known)}
    if space:
        known = [form for form in words if space.find(form) is not None]
        record["space"] = {"hash": space.hash, "coverage": coverage("space", known)}
    return record
