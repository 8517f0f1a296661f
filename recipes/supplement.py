"""What we add to WordNet 3.0 and SemCor, so that today's text and old novels are read rightly."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from sense_corpora import Word, Words, span

from sensetag.corpora.labels import OUTSIDE, chunks
from sensetag.corpora.lexicons import english_entries, lemma_key, synset_of
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.wordnet.files import read_senses
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.morphology import VERB, Morphology

FOLDER = Path(__file__).parent / "english"
CLITICS = {"'s": "be", "'m": "be", "'re": "be", "'ve": "have"}
SURROUNDINGS = [*12 * [("", "")], ("-", ""), ("•", ""), ("", "."), ("", ":")]


def lines(name: str) -> list[str]:
    text = (FOLDER / name).read_text("utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


@cache
def new_classes() -> dict[str, str]:
    """The class of each synset that is moved."""
    by_key = dict(line.split("\t") for line in lines("new_classes.tsv"))
    return {synset_of(sense): by_key[sense.key] for sense in read_senses() if sense.key in by_key}


def reclassed(sentence: Words) -> Words:
    moved = new_classes()
    return [
        word._replace(label=word.label[:2] + moved[word.synset]) if word.synset in moved else word
        for word in sentence
    ]


def english_lexicon() -> Lexicon:
    moved = new_classes()
    entries = [
        entry._replace(supersense=moved[entry.synset]) if entry.synset in moved else entry
        for entry in english_entries()
        # A lone letter is seldom a vitamin or a unit.
        if not (len(entry.lemma) == 1 and entry.supersense in ("noun.substance", "noun.quantity"))
        or entry.lemma.isdigit()
    ]
    main = {(e.lemma, e.supersense): e for e in sorted(entries, key=lambda entry: entry.weight)}
    for supersense, known, weight, words in (line.split("\t") for line in lines("new_senses.tsv")):
        for word in map(lemma_key, words.split(", ")):
            if (word, supersense) not in main:
                entries.append(main[known, supersense]._replace(lemma=word, weight=float(weight)))
    rules = Morphology.english()
    clitics = {form: [(lemma, VERB)] for form, lemma in CLITICS.items()}
    return Lexicon.of(entries, "wordnet", "en", Morphology(rules.rules, rules.irregular | clitics))


def examples(name: str) -> Iterator[Words]:
    tokeniser = Tokeniser("en")
    for line in lines(name):
        if "[" not in line:
            supersense = line
            continue
        words = []
        for number, part in enumerate(re.split(r"[\[\]]", line)):
            forms = [form for sentence in tokeniser.sentences(part) for form in sentence.forms]
            if number % 2 and supersense != OUTSIDE:
                words += span(forms, supersense)
            else:
                words += (Word(form, OUTSIDE) if number % 2 else Word(form) for form in forms)
        yield words


def split_pronouns(sentences: Iterable[Words]) -> Iterator[Words]:
    """The sentences with `everybody` and its kin, spelt as two words as old novels have them."""
    pronoun = re.compile(r"(?i)(every|any)(body|thing|where)|(some|no)(body)")
    for sentence in sentences:
        found = [pronoun.fullmatch(word.form) for word in sentence]
        if any(each and each[0].lower().endswith("body") for each in found) or (
            any(found) and len(sentence) < 15
        ):
            yield [
                part
                for word, each in zip(sentence, found, strict=True)
                for part in ([Word(x, OUTSIDE) for x in each.groups() if x] if each else [word])
            ]


def informal_copies(semcor: list[Words], web: list[Words]) -> Iterator[Words]:
    """Short sentences with no apostrophes or in Title Case, and tweets with their links hidden."""

    def respelt(sentences: Iterable[Words], respell: Callable[[str], str]) -> list[Words]:
        pairs = ((s, [w._replace(form=respell(w.form)) for w in s]) for s in sentences)
        return [after for before, after in pairs if after != before]

    short = [sentence for sentence in semcor if len(sentence) <= 12]
    yield from respelt(short, lambda form: re.sub(r"^(n?)'(?=[a-z]{1,2}$)", r"\1", form))
    yield from respelt(short[::6], lambda form: form.capitalize() if form.isalpha() else form)
    yield from respelt(web, lambda form: re.sub(r"^https?://.+", "URL", form))[::10]


def fragments(sentences: Iterable[Words]) -> Iterator[Words]:
    """Words and short noun phrases on their own, as in a list, a heading or a table's cell.

    Nearly all other such text is WordNet's examples of verbs, such as `butter bread`.
    """
    counts: Counter[tuple[Word, ...]] = Counter()
    for sentence in sentences:
        labels = [word.label for word in sentence]
        counts.update((word,) for word in sentence if word.label == OUTSIDE and word.form.isalpha())
        for start, stop, name in chunks(labels):
            counts[tuple(sentence[start:stop])] += 1
            if name.startswith("noun.") and start and re.match("B-(adj|noun)", labels[start - 1]):
                counts[tuple(sentence[start - 1 : stop])] += 1
    random = np.random.default_rng(0)
    for (first, *others), count in counts.items():
        # Lists are mostly of nouns. The root keeps the commonest words from taking over.
        share = 0.8 if first.label.startswith("B-noun.") and not others else 0.2
        for _ in range(random.poisson(share * count**0.5)):
            form = first.form[0].upper() + first.form[1:] if random.random() < 0.4 else first.form
            before, after = SURROUNDINGS[random.integers(len(SURROUNDINGS))]
            words = [
                Word(before, OUTSIDE),
                first._replace(form=form),
                *others,
                Word(after, OUTSIDE),
            ]
            yield [word for word in words if word.form]


def thinned(
    lexicon: Lexicon, lemma_dropout: float, sense_dropout: float, random: np.random.Generator
) -> Lexicon:
    """Return the lexicon without a random share of its single words, and of all its senses."""
    lemma_count, pos_count = lexicon.sizes.shape
    slot_of_sense = np.repeat(np.arange(lexicon.sizes.size), lexicon.sizes.ravel())
    keeps_lemma = random.random(lemma_count) >= lemma_dropout
    keeps_lemma |= [" " in lemma for lemma in lexicon.lemmas]
    is_kept = keeps_lemma[slot_of_sense // pos_count]
    is_kept &= random.random(len(slot_of_sense)) >= sense_dropout
    sizes = np.bincount(slot_of_sense[is_kept], minlength=lexicon.sizes.size)
    return replace(
        lexicon,
        sizes=sizes.reshape(lexicon.sizes.shape),
        sense_classes=lexicon.sense_classes[is_kept],
        sense_weights=lexicon.sense_weights[is_kept],
        sense_synsets=lexicon.sense_synsets[is_kept],
    )
