"""Builds the built-in tagger `en`: `en-large` labels text, and a small network learns from it."""

from collections import Counter

import numpy as np
import supplement
from english_large import ENCODER, calibration_text, labelled_text
from english_text import unlabelled_text
from teaching import card, kept, labelled_by, open_teacher, read_options, sentence_of

from sensetag.corpora.sentence import Sentence
from sensetag.tagger import distilling
from sensetag.tagger.calibration import fit_temperature
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.learners.network import favour_names
from sensetag.tagger.model import Model
from sensetag.tagger.soft_targets import SoftTargets
from sensetag.wordspace.space import Space

# How many times the student meets each labelled part in a pass.
REPEATS = {
    "SemCor train": 2,
    "WordNet's examples": 2,
    "web names": 3,
    "newer senses": 12,
    "split pronouns": 3,
    "informal copies": 2,
    "fragments": 2,
}
PASSES, NAME_WEIGHT = 9, 12
# A misspelt or archaic word is better left out of a count than put in a class by guesswork.
SURE = 0.9


def late_targets(
    labelled: dict[str, SoftTargets], everything: SoftTargets, counts: Counter[str]
) -> SoftTargets:
    """Names that the student has never met, among a sample of what it already knows."""

    def misspelt(form: str) -> list[str]:
        is_name = form[0].isupper() and form.isalpha() and counts[form.lower()] <= 3
        is_rare = len(form) > 3 and counts[form] < 40
        return [form[:3] + form[1] + form[3:] if is_name and is_rare else form]

    random, web = np.random.default_rng(0), labelled["web names"]
    strangers = web.respelt(misspelt)
    # Text that has no names goes into lower case too, or that case alone would suggest a name.
    plain = labelled["MASC"].where(
        lambda forms: all(form.islower() or not form.isalpha() or form == "I" for form in forms[1:])
    )
    lowered = SoftTargets.joined([strangers.sample(0.6, random), plain.sample(0.6, random)])
    lowered = lowered.respelt(lambda form: [form.lower()])
    others = labelled["MASC"].sample(0.2, random).respelt(misspelt), everything.sample(0.25, random)
    return SoftTargets.joined([web, web, *3 * [strangers], lowered, *others])


def main() -> None:
    options = read_options(__doc__, "en")
    data, work = options.data, options.work
    teacher = open_teacher("en-large", ENCODER, work)
    lexicon, space = teacher.features.lexicon, Space.load("en-window")

    topics = WordVectors.from_space(space, 80)
    unlabelled = kept(work / "en-text.pickle", lambda: unlabelled_text(data, lexicon, topics))
    texts = {name: list(map(Sentence, text)) for name, text in unlabelled.items()}
    for name, part in labelled_text(data, lexicon).items():
        texts[name] = list(map(sentence_of, part.sentences))
    labelled = {name: labelled_by(teacher, text, work) for name, text in texts.items()}
    counts = Counter(form for text in texts.values() for each in text for form in each.forms)
    strange = {
        form
        for form, count in counts.items()
        if count == 1 and form.isalpha() and form.islower() and not lexicon.parts_of_speech(form)
    }
    parts = [part for name, part in labelled.items() for _ in range(REPEATS.get(name, 1))]
    targets = SoftTargets.joined(parts).without_guesses(strange, SURE)

    dev, first = calibration_text(data), work / f"{options.output.name}-{teacher.hash[:8]}"
    if not first.exists():
        distilling.learn(targets, teacher, space=space, dev=dev, passes=PASSES).save(first)
    rare = list(map(sentence_of, supplement.examples("rare_examples.txt")))
    late = [late_targets(labelled, targets, counts), *30 * [labelled_by(teacher, rare, work)]]
    student = favour_names(Model.load(first), SoftTargets.joined(late), NAME_WEIGHT)
    student.temperature = fit_temperature(student, dev)
    student.provenance["corpus"] = list(texts)
    student.save(options.output, card("en"))


if __name__ == "__main__":
    main()
