"""What we add to WordNet 3.0 and SemCor, so that today's text and old novels are read rightly."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from sense_corpora import Word, Words, english_forms, span

from sensetag.corpora.labels import OUTSIDE, chunks
from sensetag.corpora.lexicons import english_entries, lemma_key, synset_of
from sensetag.corpora.wordnet.files import read_senses
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.morphology import VERB, Morphology

FOLDER = Path(__file__).parent / "english"
CLITICS = {"'s": "be", "'m": "be", "'re": "be", "'ve": "have"}
COMPOUND_PRONOUN = re.compile(r"(?i)(every|any)(body|thing|where)|(some|no)(body)")
# What stands before and after a fragment.
SURROUNDINGS = [*12 * [("", "")], ("-", ""), ("•", ""), ("", "."), ("", ":")]


def lines(name: str) -> list[str]:
    text = (FOLDER / name).read_text("utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


@cache
def new_classes() -> dict[str, str]:
    """Return the new class of each synset that is moved."""
    by_key = dict(line.split("\t") for line in lines("new_classes.tsv"))
    return {synset_of(sense): by_key[sense.key] for sense in read_senses() if sense.key in by_key}


def reclassed(sentence: Words) -> Words:
    """Return the sentence with the new classes of the moved synsets."""
    moved = new_classes()
    return [
        word._replace(label=word.label[:2] + moved[word.synset]) if word.synset in moved else word
        for word in sentence
    ]


def english_lexicon() -> Lexicon:
    """Return WordNet with the moved synsets, the new senses, and the clitics of `be` and `have`."""
    moved = new_classes()
    entries = []
    for entry in english_entries():
        # A lone letter is seldom a vitamin or a unit.
        is_letter = len(entry.lemma) == 1 and not entry.lemma.isdigit()
        if not (is_letter and entry.supersense in ("noun.substance", "noun.quantity")):
            entries.append(entry._replace(supersense=moved.get(entry.synset, entry.supersense)))
    by_weight = sorted(entries, key=lambda entry: entry.weight)
    heaviest = {(entry.lemma, entry.supersense): entry for entry in by_weight}
    for line in lines("new_senses.tsv"):
        supersense, synonym, weight, words = line.split("\t")
        for word in map(lemma_key, words.split(", ")):
            if (word, supersense) not in heaviest:
                entry = heaviest[synonym, supersense]
                entries.append(entry._replace(lemma=word, weight=float(weight)))
    rules = Morphology.english()
    clitics = {form: [(lemma, VERB)] for form, lemma in CLITICS.items()}
    morphology = Morphology(rules.rules, rules.irregular | clitics)
    return replace(Lexicon.of(entries, "wordnet", "en", morphology), ignores_accents=True)


def examples(name: str) -> Iterator[Words]:
    """Yield a file's sentences. Words in brackets have the class that heads their section."""
    for line in lines(name):
        if "[" not in line:
            supersense = line
            continue
        words = []
        for number, part in enumerate(re.split(r"[\[\]]", line)):
            forms = english_forms(part)
            if number % 2 == 0:
                words += map(Word, forms)
            elif supersense == OUTSIDE:
                words += [Word(form, OUTSIDE) for form in forms]
            else:
                words += span(forms, supersense)
        yield words


def split_pronouns(sentences: Iterable[Words]) -> Iterator[Words]:
    """Yield sentences with `everybody` and its kin as two words, as old novels spell them."""
    for sentence in sentences:
        words = []
        has_body = False
        for word in sentence:
            match = COMPOUND_PRONOUN.fullmatch(word.form)
            if match:
                words += [Word(part, OUTSIDE) for part in match.groups() if part]
                has_body |= word.form.lower().endswith("body")
            else:
                words.append(word)
        if has_body or len(sentence) < min(len(words), 15):
            yield words


def informal_copies(semcor: list[Words], web: list[Words]) -> Iterator[Words]:
    """Yield short sentences with no apostrophes or in Title Case, and tweets with no links."""

    def respelt(sentences: Iterable[Words], respell: Callable[[str], str]) -> list[Words]:
        changed = []
        for sentence in sentences:
            words = [word._replace(form=respell(word.form)) for word in sentence]
            if words != sentence:
                changed.append(words)
        return changed

    short = [sentence for sentence in semcor if len(sentence) <= 12]
    yield from respelt(short, lambda form: re.sub(r"^(n?)'(?=[a-z]{1,2}$)", r"\1", form))
    yield from respelt(short[::6], lambda form: form.capitalize() if form.isalpha() else form)
    yield from respelt(web, lambda form: re.sub(r"^https?://.+", "URL", form))[::10]


def fragments(sentences: Iterable[Words]) -> Iterator[Words]:
    """Yield words and short noun phrases on their own, as in a list, a heading or a table's cell.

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
