"""Builds the built-in tagger `it`: `multi` labels text, and a small network learns from it."""

import re
from pathlib import Path

import numpy as np
import sense_corpora as corpora
from multilingual import trust_wordnets_less
from selection import Forms, choose, prose, texts
from teaching import card, labelled_by, read_options, saved_stage, sentence_of

from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.distilling import train_student
from sensetag.tagger.model import Model
from sensetag.tagger.soft_targets import SoftTargets

# Each source, and how many of its tokens to take.
SOURCES = {
    "Wikipedia": ("wikipedia/dumps/itwiki.xml.gz", 260_000),
    "Europarl": ("italian/europarl.txt.xz", 200_000),
    "novels": ("text/novels-it.jsonl.xz", 260_000),
}
GOLD_REPEATS = 8
# The share of the sentences that the student also meets with their contractions split.
SPLIT_SHARE = 0.2
EPOCHS = 10
# So few levels lose nothing on the dev split, and keep the wheel small.
HIGHEST_LEVEL = 15

PREPOSITIONS = {"de": "di", "a": "a", "da": "da", "ne": "in", "su": "su", "co": "con"}
ARTICLES = {"l": "il", "llo": "lo", "lla": "la", "i": "i", "gli": "gli", "lle": "le", "ll'": "l'"}
CONTRACTIONS = {
    start + end: [preposition, article]
    for start, preposition in PREPOSITIONS.items()
    for end, article in ARTICLES.items()
    if start != "co" or len(end) == 1
}


def unlabelled_text(data: Path, teacher: Model) -> dict[str, list[Forms]]:
    """Return the chosen sentences of each source."""
    chosen = {}
    for name, (path, tokens) in SOURCES.items():
        # Europarl sets its apostrophes apart: dell ' Unione.
        whole = (re.sub(r"(?<=\w) ' (?=\w)", "'", text) for text in texts(data, path))
        pool = prose((line for text in whole for line in text.splitlines()), teacher.tokeniser)
        chosen[name] = choose(pool, tokens, teacher.features.lexicon, None)
    return chosen


def split_contraction(form: str) -> list[str]:
    """Return a form's words as Universal Dependencies has them: `del` is `di il`."""
    first, *others = CONTRACTIONS.get(word_key(form), [form])
    return [first.capitalize() if others and form.istitle() else first, *others]


def main() -> None:
    options = read_options(__doc__, "it")
    data = options.data
    work = options.work
    teacher = Model.load("multi", "it")
    # The student leans on the wordnet for rare words, so its teacher trusts that fully.
    trust_wordnets_less(teacher, steps=-1)

    unlabelled = saved_stage(work, "Italian text", lambda: unlabelled_text(data, teacher))
    text = [Sentence(forms) for part in unlabelled.values() for forms in part]
    gold = list(map(sentence_of, corpora.italian(data / "italian/pmb-train.tsv")))
    dev = list(map(sentence_of, corpora.italian(data / "italian/pmb-dev.tsv")))
    parts = [labelled_by(teacher, text, work)]
    parts += GOLD_REPEATS * [SoftTargets.given_by(teacher, gold)]
    targets = SoftTargets.joined(parts)
    copies = targets.sample(SPLIT_SHARE, np.random.default_rng(1)).respelt(split_contraction)

    student = train_student(SoftTargets.joined([targets, copies]), teacher, dev=dev, epochs=EPOCHS)
    student.scorer = student.scorer.trainable().quantised(HIGHEST_LEVEL)
    student.provenance["corpus"] = [*unlabelled, "Parallel Meaning Bank train"]
    student.save(options.output, card("it"))


if __name__ == "__main__":
    main()
