"""`train`: checks a corpus and its resources, hands them to a system, and makes the `Model`."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sensetag import __version__
from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.labels import LABEL, OUTSIDE, SUPERSENSES, UNANNOTATED, to_iob2, with_prefixes
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages import LANGUAGES, identify, plainly_other
from sensetag.corpora.text.languages.codes import NAMES, OMW_CODES, two_letter_code
from sensetag.corpora.text.words import word_key
from sensetag.tagger.arguments import as_lexicon, as_space, check_numbers, sentence_list
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features.batch import lengths_of
from sensetag.tagger.features.gazetteer import Gazetteer, as_gazetteers
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.model import Model
from sensetag.tagger.systems import SYSTEMS, TRAINABLE, Tagger
from sensetag.tagger.systems.paper import check_features
from sensetag.tagger.systems.start import Start
from sensetag.tagger.systems.task import Task, labels_of

if TYPE_CHECKING:
    from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)

DEFAULT_ENCODER = "FacebookAI/roberta-base"
DEFAULT_COMPONENTS = 100
MAX_CLASSES = 500

_CALIBRATION_SENTENCES = 3000
_LANGUAGE_SENTENCES = 2000
_FILES_NAMED = 8


def train(
    sentences: Iterable[Sentence],
    system: str | None = None,
    *,
    init: Model | str | Path | None = None,
    lexicon: Lexicon | str | Path | None = None,
    space: Space | str | Path | None = None,
    gazetteers: Sequence[Gazetteer | str | Path] = (),
    header: bool | None = None,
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
        header: Whether the files of `lexicon` and `gazetteers` start with a header row. By default
            their shape tells.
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
    language = two_letter_code(language.strip()) if language else None
    if init is not None:
        _refuse_with_init(
            lexicon=lexicon,
            space=space,
            use=use,
            gazetteers=gazetteers,
            encoder=encoder,
            fine_tune=fine_tune,
            without=without,
        )
        model = _open_init(init, system, language)
        return _adapt(model, corpus, held_out, passes, seed, progress)

    system = system or "linear"
    check_resources(system, lexicon is not None, space is not None, bool(gazetteers))
    check_features(system, without)
    if (encoder or fine_tune) and not TRAINABLE[system].is_pretrained:
        raise SensetagError(
            f"{system} uses no encoder: add ",
            Option("system", "encoder"),
            ", or drop ",
            Option("encoder" if encoder else "fine_tune"),
        )
    if fine_tune:
        system = "transformer"
    if SYSTEMS[system].is_pretrained:
        encoder = encoder or DEFAULT_ENCODER

    lexicon = as_lexicon(lexicon, header)
    space = None if space is None else as_space(space)
    decoder = Decoder(_classes(corpus))
    check_languages(corpus, lexicon, space, language)
    inputs = Inputs.fit(corpus, use)
    inputs = inputs.with_gazetteers(as_gazetteers(gazetteers, header=header), corpus)
    # A dev corpus that the model cannot read is refused before the training, not after it.
    inputs.word_types(held_out)
    language = language or identify(_language_sample(corpus))
    if lexicon:
        language = language or lexicon.language
        lexicon = lexicon.inflected_like(corpus, language)

    record = {
        "track": "open" if lexicon or space or gazetteers or encoder else "closed",
        **describe_corpus(corpus),
        **describe_resources(corpus, lexicon, space),
        "encoder": Path(encoder).name if encoder else None,
        "without_features": sorted(map(int, without)) or None,
    }
    task = Task(
        system=system,
        sentences=corpus,
        decoder=decoder,
        dev=held_out,
        inputs=inputs,
        lexicon=lexicon,
        vectors=WordVectors.from_space(space, components, seed) if space else None,
        encoder=encoder,
        epochs=passes,
        seed=seed,
        progress=progress,
        without=without,
    )
    return finish(SYSTEMS[system].implementation().train(task), task, language, record)


def finish(tagger: Tagger, task: Task, language: str | None, record: Mapping[str, object]) -> Model:
    """Return a new tagger as a model: checked, calibrated on the dev corpus, and with `record`."""
    # A transformer's weights are out of reach here, but a fault in any shows in every score.
    arrays = [value for value in vars(tagger.scorer).values() if isinstance(value, np.ndarray)]
    arrays.append(tagger.scores(task.sentences[:20]))
    if not all(np.isfinite(array).all() for array in arrays):
        raise SensetagError(
            "the training diverged: its weights are no longer finite, so there is no model. Check "
            "the space or the encoder if it has one, and try another ",
            Option("seed"),
            " or fewer ",
            Option("passes"),
        )
    model = Model(
        system=task.system,
        features=tagger.features,
        scorer=tagger.scorer,
        decoder=tagger.decoder,
        language=language,
        temperature=tagger.temperature,
        provenance={**record, "seed": task.seed},
    )
    if task.dev:
        model.temperature = fit_temperature(model, task.dev)
    return model


def fit_temperature(model: Model, dev: Sequence[Sentence]) -> float:
    """Return the temperature under which the gold labels of `dev` are likeliest."""
    from scipy.optimize import minimize_scalar  # Slow to import, and needed only with a dev corpus.

    dev = dev[:_CALIBRATION_SENTENCES]
    scores = replace(model, temperature=1.0).scores(dev)
    lengths = lengths_of(dev)
    gold = model.decoder.number(labels_of(dev))
    annotated = np.flatnonzero(gold >= 0)

    def nll(log_temperature: float) -> float:
        marginals = model.decoder.marginals(scores / np.float32(np.exp(log_temperature)), lengths)
        return -float(np.log(marginals[annotated, gold[annotated]] + 1e-9).sum())

    best = minimize_scalar(nll, bounds=(-3, 5), method="bounded", options={"xatol": 0.01})
    return round(float(np.exp(best.x)), 3)


# Adapting.


def _refuse_with_init(**options: object) -> None:
    for keyword, value in options.items():
        if value:
            problem = " keeps its own features and kind: drop "
            raise SensetagError("the model of ", Option("init"), problem, Option(keyword))


def _open_init(init: Model | str | Path, system: str | None, language: str | None) -> Model:
    """Return the model to go on from, having checked that it can."""
    option = Option("init")
    if not isinstance(init, Model | str | Path):
        raise SensetagError(
            option, f" takes a Model, a built-in name or a folder, not {init!r:.40}"
        )
    model = init if isinstance(init, Model) else Model.load(init, language)
    if not (model.system in SYSTEMS and SYSTEMS[model.system].can_adapt):
        raise SensetagError(
            f"a model of system {model.system} cannot go on learning. Train it again on its own "
            "corpus and the new one, or give ",
            option,
            " a built-in, distilled, linear or encoder model",
        )
    if not model.scorer.can_adapt:
        raise SensetagError(
            "a model that an earlier sensetag fine-tuned cannot go on learning. To start from its "
            "transformer, give its folder as the ",
            Option("encoder"),
            ", with ",
            Option("system", "encoder"),
        )
    if language not in (None, model.language):
        problem = " keeps its own language: drop "
        raise SensetagError("the model of ", option, problem, Option("language"))
    if system not in (None, model.system):
        problem = f" is of system {model.system}: drop "
        raise SensetagError("the model of ", option, problem, Option("system"))
    return model


def _adapt(
    old: Model,
    corpus: list[Sentence],
    dev: list[Sentence],
    epochs: int | None,
    seed: int,
    progress: Progress,
) -> Model:
    corpus = _with_class_spellings(corpus, old.classes)
    dev = _with_class_spellings(dev, old.classes)
    old.features.inputs.word_types(dev)
    start = Start.of(old, corpus, _classes(corpus, old.classes), progress)
    new_classes = [name for name in start.decoder.classes if name not in old.classes]
    if new_classes:
        logger.info("new classes: %s", ", ".join(new_classes))
    found = identify(_language_sample(corpus))
    if found and old.language and found != old.language:
        message = "the corpus is in %s, and the model goes on reading text as %s"
        logger.warning(message, _language_name(found), _language_name(old.language))

    task = Task(
        system=old.system,
        sentences=start.sentences,
        decoder=start.decoder,
        dev=dev,
        inputs=old.features.inputs,
        lexicon=old.features.lexicon,
        vectors=old.features.vectors,
        epochs=epochs,
        seed=seed,
        progress=progress,
    )
    tagger = SYSTEMS[old.system].implementation().adapt(task, start)
    tagger.temperature = old.temperature
    model = finish(tagger, task, old.language, _describe_adaptation(old, corpus))
    # Names are pooled among the classes of nouns, which another label set lacks.
    model.pools_names = old.pools_names and start.keeps_classes
    # A stored lexicon would lose the dictionary that finds the lemmas of inflected words.
    model.new_classes = old.new_classes
    return model


def _with_class_spellings(corpus: Sequence[Sentence], classes: Sequence[str]) -> list[Sentence]:
    """Return the corpus with the spelling in `classes` of each class that differs only in case."""
    spellings = {name.lower(): name for name in classes}

    def respell(label: str) -> str:
        name = label[2:]
        return label if name in classes else label[:2] + spellings.get(name.lower(), name)

    return [
        replace(sentence, labels=list(map(respell, sentence.labels or ()))) for sentence in corpus
    ]


# Checks.


def check_resources(
    system: str, has_lexicon: bool, has_space: bool, has_gazetteers: bool = False
) -> None:
    """Refuse a resource that a system cannot use, and ask for one that it needs."""
    if system not in TRAINABLE:
        raise SensetagError(f"there is no system '{system}': choose from {', '.join(TRAINABLE)}")
    if TRAINABLE[system].lexicon == "required" and not has_lexicon:
        raise SensetagError(f"{system} needs a lexicon: add ", Option("lexicon", "wordnet"))
    given = {"lexicon": has_lexicon, "space": has_space, "gazetteers": has_gazetteers}
    for resource, is_given in given.items():
        users = [name for name, entry in TRAINABLE.items() if getattr(entry, resource) != "never"]
        if is_given and system not in users:
            raise SensetagError(
                f"{system} uses no {resource}: leave out ",
                Option(resource),
                f", or choose from {', '.join(users)}",
            )


def check_languages(
    corpus: Sequence[Sentence],
    lexicon: Lexicon | None,
    space: Space | None,
    language: str | None = None,
) -> None:
    """Refuse a lexicon or a space that is plainly not in the corpus's language.

    That is `language`, or else the one that the corpus's commonest words show.
    """
    text = _language_sample(corpus)
    if lexicon and lexicon.language:
        found = language or plainly_other(text, lexicon.language)
        if found and found != lexicon.language:
            wordnet = "wordnet" if found == "en" else f"wordnet:{OMW_CODES.get(found, found)}"
            raise SensetagError(
                f"the corpus is in {_language_name(found)}, and the lexicon {lexicon.name} is in "
                f"{_language_name(lexicon.language)}: give ",
                Option("lexicon", wordnet),
            )
    # A space's language is only recognised, and one that we do not know passes for its neighbour.
    if space and space.language and (language is None or language in LANGUAGES):
        found = language or plainly_other(text, space.language)
        if found and found != space.language:
            name = _language_name(found)
            remedy = "en-window" if found == "en" else f"a space built from text in {name}"
            raise SensetagError(
                f"the corpus is in {name}, and the space is in {_language_name(space.language)}: "
                "give ",
                Option("space"),
                f" {remedy}",
            )


def language_fault(corpus: Sequence[Sentence], model: Model) -> str | None:
    """Return a clause such as `is in Italian, and the model tags English`, if that is plain."""
    found = plainly_other(_language_sample(corpus), model.language)
    if not found or not model.language:
        return None
    return f"is in {_language_name(found)}, and the model tags {_language_name(model.language)}"


def _language_sample(corpus: Sequence[Sentence]) -> str:
    return " ".join(" ".join(sentence.forms) for sentence in corpus[:_LANGUAGE_SENTENCES])


def _language_name(code: str) -> str:
    return NAMES.get(code, code)


def labelled(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Return the sentences that have at least one annotated token, with their labels in IOB2."""
    kept = []
    for sentence in sentences:
        if sentence.labels is None or len(sentence.labels) != len(sentence):
            problem = "each word needs a label: add a label column, or name it with "
            raise InputError(sentence.source, sentence.line, problem, Option("columns"))
        labels = with_prefixes(sentence.labels)
        for label in set(labels):
            if not (isinstance(label, str) and LABEL.fullmatch(label)):
                problem = f"{label!r:.40} is not a label. Write O, _, or B- or I- and a class"
                raise InputError(sentence.source, sentence.line, problem)
        if any(label != UNANNOTATED for label in labels):
            kept.append(replace(sentence, labels=to_iob2(labels)))
    return kept


def _classes(corpus: Sequence[Sentence], old_classes: Sequence[str] = ()) -> list[str]:
    """Return the corpus's classes, having checked that it has enough to learn from.

    An adaptation, which has `old_classes`, can learn from a corpus with no span or with no O.
    """
    labels = set(labels_of(corpus))
    names = {label[2:] for label in labels - {OUTSIDE, UNANNOTATED}}
    known = {*names, *SUPERSENSES, *old_classes}
    classes: set[str] = set()
    for name in names:
        # `a|b` allows either of two known classes, and is no third one.
        alternatives = name.split("|")
        classes.update(alternatives if known.issuperset(alternatives) else [name])
    if not (classes or (old_classes and labels)):
        raise SensetagError("the corpus has no labelled span, such as B-noun.person, to learn from")
    if UNANNOTATED in labels and OUTSIDE not in labels and not old_classes:
        raise SensetagError(
            "the corpus is partly annotated and has no O, so the model would label every word. "
            "Change _ to O on the words that take no class (articles, punctuation), or train on "
            "a fully annotated file as well"
        )
    if len(classes) > MAX_CLASSES:
        raise SensetagError(
            f"the corpus has {len(classes):,} classes, and the limit is {MAX_CLASSES}: check the "
            "label column with ",
            Option("columns"),
        )
    return sorted(classes)


# A model's provenance.


def describe_corpus(corpus: Sequence[Sentence]) -> dict[str, Any]:
    """Return the names of the corpus's files, its size, and this version of sensetag."""
    files = list(dict.fromkeys(Path(sentence.source).name for sentence in corpus))
    if len(files) > _FILES_NAMED:
        files[_FILES_NAMED:] = [f"and {len(files) - _FILES_NAMED} more"]
    return {"corpus": files, "tokens": sum(map(len, corpus)), "sensetag": __version__}


def describe_resources(
    corpus: Sequence[Sentence], lexicon: Lexicon | None, space: Space | None
) -> dict[str, object]:
    """Return each resource's name or hash, and its coverage of the corpus, which is also logged."""
    counts = Counter(form for sentence in corpus for form in sentence.forms)
    words = {form: count for form, count in counts.items() if any(map(str.isalpha, form))}

    def coverage(resource: str, known: list[str]) -> float:
        if not known:
            problem = f"the {resource} has no word of the corpus: is it in another language?"
            raise SensetagError(problem)
        token_share = sum(words[form] for form in known) / sum(words.values())
        message = "the %s covers %.1f%% of the corpus's words (%.1f%% of its word types)"
        logger.info(message, resource, 100 * token_share, 100 * len(known) / len(words))
        return round(token_share, 4)

    record: dict[str, object] = {}
    if lexicon:
        known = [form for form in words if lexicon.parts_of_speech(word_key(form))]
        record["lexicon"] = {"name": lexicon.name, "coverage": coverage("lexicon", known)}
    if space:
        known = [form for form in words if space.find(form) is not None]
        record["space"] = {"hash": space.hash, "coverage": coverage("space", known)}
    return record


def _describe_adaptation(old: Model, corpus: Sequence[Sentence]) -> dict[str, object]:
    """Return the old model's provenance, with the new corpus added to it."""
    earlier = old.provenance
    new = describe_corpus(corpus)
    return earlier | {
        "track": earlier.get("track", "open"),
        "corpus": list(dict.fromkeys([*earlier.get("corpus", ()), *new["corpus"]])),
        "tokens": earlier.get("tokens", 0) + new["tokens"],
        "sensetag": new["sensetag"],
        "adapted": {"from": old.hash or None, "on": new["corpus"], "tokens": new["tokens"]},
    }
