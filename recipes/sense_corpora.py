"""The labelled text that `en-large` and `multi` learn from."""

import re
import zipfile
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, UNANNOTATED
from sensetag.corpora.lexicons import lemma_key, supersense_of, synset_of
from sensetag.corpora.reading import read_corpus
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wordnet.files import find_corpus, read_senses
from sensetag.tagger.lexicon import Lexicon

ANY_NOUN = "|".join(name for name in SUPERSENSES if name.startswith("noun."))
NAME_CLASSES = {"person": "noun.person", "group": "noun.group", "location": "noun.location"}
COPULA, DETERMINERS = "02604760-v", ("a", "an", "the")
# Articles, prepositions, conjunctions, determiners, pronouns, auxiliaries and punctuation.
FUNCTION_TAG = re.compile(r"[RECDFT].*|P[CDEPQR].*|AP|V[AM]")


class Word(NamedTuple):
    form: str
    label: str = UNANNOTATED
    synset: str = ""


Words = list[Word]


def span(forms: list[str], classes: str, synset: str = "") -> Words:
    return [Word(form, f"{'I' if at else 'B'}-{classes}", synset) for at, form in enumerate(forms)]


def training_documents() -> set[str]:
    return set((Path(__file__).parent / "semcor_splits/train.txt").read_text("utf-8").split())


def semcor(data: Path, documents: set[str] | None) -> Iterator[Words]:
    """These documents with their senses; or, for None, the files in which only verbs have any."""
    senses = {sense.key: sense for sense in read_senses()}

    def words(element: ElementTree.Element) -> Words:
        forms, get = (element.text or "").replace("_", " ").split(), element.get
        sense = senses.get(f"{get('lemma', '').lower()}%{get('lexsn', '').split(';')[0]}")
        if name := get("pn"):
            return span(forms, NAME_CLASSES.get(name, ANY_NOUN))
        if sense:
            return span(forms, supersense_of(sense), synset_of(sense))
        # A noun that WordNet lacked would teach a model to skip new words.
        is_open = get("cmd") == "tag" or get("lemma") or get("pos", "") in ("NN", "NNS", "NNP")
        is_open = is_open and get("cmd") != "ignore"
        return [Word(form, UNANNOTATED if is_open else OUTSIDE) for form in forms]

    with zipfile.ZipFile(data / "nltk_data/corpora/semcor.zip") as archive:
        for name in sorted(archive.namelist()):
            is_wanted = Path(name).stem in documents if documents else "/brownv/" in name
            if is_wanted and name.endswith(".xml"):
                for sentence in ElementTree.fromstring(archive.read(name)).iter("s"):
                    if found := [word for element in sentence for word in words(element)]:
                        yield found


def rarer_verbs(data: Path, reference: list[Words], tokens: int) -> list[Words]:
    """Of SemCor's verbs-only files, the sentences that add most to `reference` for their length."""
    seen = Counter(word.synset for sentence in reference for word in sentence)

    def worth(sentence: Words) -> float:
        synsets = {word.synset for word in sentence if word.synset}
        return sum((2 + seen[synset]) ** -0.5 for synset in synsets) / (len(sentence) + 4)

    ranked = sorted(semcor(data, None), key=worth, reverse=True)
    return ranked[: bisect(list(accumulate(map(len, ranked))), tokens)]


def semeval_2007(data: Path) -> Iterator[Words]:
    """News with a sense on some nouns and verbs."""
    senses = {sense.key: sense for sense in read_senses()}
    rows = map(str.split, (data / "wsd/semeval2007.gold.key.txt").read_text("utf-8").splitlines())
    classes = {name: supersense_of(senses[key]) for name, key, *_ in rows}
    for sentence in ElementTree.parse(data / "wsd/semeval2007.data.xml").iter("sentence"):
        found = ((word.text.split(), classes.get(word.get("id"))) for word in sentence)
        yield [
            w for forms, name in found for w in (span(forms, name) if name else map(Word, forms))
        ]


def wordnet_examples(lexicon: Lexicon) -> Iterator[Words]:
    """WordNet's examples of words that have several classes. Only that word is labelled."""
    tokeniser, members, classes = Tokeniser("en"), {}, {}
    for sense in read_senses():
        members.setdefault(synset_of(sense), {})[lemma_key(sense.lemma)] = supersense_of(sense)
        classes.setdefault(lemma_key(sense.lemma), set()).add(sense.supersense)
    for part, pos in (("noun", "n"), ("verb", "v")):
        for line in (find_corpus("wordnet") / f"data.{part}").read_text("utf-8").splitlines():
            synset = f"{line[:8]}-{pos}"
            for example in re.findall(r'"([^"]+)"', line.partition("|")[2]):
                forms = [form for each in tokeniser.sentences(example) for form in each.forms]
                for start, stop, lemma in mentions(forms, members[synset], lexicon):
                    if len(classes[lemma]) > 1:
                        found = list(map(Word, forms))
                        found[start:stop] = span(forms[start:stop], members[synset][lemma], synset)
                        yield found
                    break


def mentions(
    forms: list[str], lemmas: dict[str, str], lexicon: Lexicon
) -> Iterator[tuple[int, int, str]]:
    """Where these lemmas occur in any inflection, the longest first."""
    keys = list(map(word_key, forms))
    readings = [{key, *(each for each, _ in lexicon.morphology.candidates(key))} for key in keys]
    for lemma in sorted(lemmas, key=len, reverse=True):
        parts = lemma.split()
        for start in range(len(forms) - len(parts) + 1):
            if all(part in readings[at] for at, part in enumerate(parts, start)):
                yield start, start + len(parts), lemma


def columns(path: Path) -> list[Words]:
    """A file's first and last columns as they stand, so that `a|b` stays."""
    blocks = (block.splitlines() for block in path.read_text("utf-8").split("\n\n"))
    rows = ([line.split("\t") for line in block if line] for block in blocks)
    sentences = ([Word(r[0], r[-1]) for r in each if r[0] != "-DOCSTART-"] for each in rows)
    return list(filter(None, sentences))


def italian(path: Path) -> list[Words]:
    """A file with lemmas and Tanl PoS tags, which say where `_` is a function word."""

    def word(form: str, lemma: str, tag: str, label: str) -> Word:
        is_outside = label == UNANNOTATED and (FUNCTION_TAG.fullmatch(tag) or lemma == "essere")
        # That corpus takes "she is a nurse" for a verb of working, where SemCor has a state.
        if lemma == "essere" and label == "B-verb.social":
            return Word(form, "B-verb.stative")
        return Word(form, OUTSIDE if is_outside else label)

    return [list(map(word, s.forms, s.lemmas, s.pos, s.labels)) for s in read_corpus(path)]


def without_copulas(sentence: Words) -> Words:
    """`be` is O unless a noun phrase follows, much as in the Parallel Meaning Bank."""
    has_noun = [w.form in DETERMINERS or w.label.startswith("B-noun") for w in sentence[1:]]
    return [
        Word(word.form, OUTSIDE) if word.synset == COPULA and not is_kept else word
        for word, is_kept in zip(sentence, [*has_noun, False], strict=True)
    ]


def with_function_words(
    sentences: list[Words], reference: list[Words], lexicon: Lexicon
) -> list[Words]:
    """Partly labelled text with O where that is safe. Without it, a model would tag everything."""
    known = Counter(word_key(w.form) for s in reference for w in s if w.label != UNANNOTATED)
    outside = Counter(word_key(w.form) for s in reference for w in s if w.label == OUTSIDE)
    here = Counter(word_key(w.form) for s in sentences for w in s if w.label == UNANNOTATED)

    def is_outside(key: str) -> bool:
        if known[key] >= 3:
            return outside[key] >= 0.97 * known[key]
        is_word = re.fullmatch(r"[^\W_][\w'.-]*", key)
        # What WordNet lacks and is frequent here is chat: lol, RT, dont.
        return not is_word or (here[key] >= 8 and not lexicon.parts_of_speech(key))

    safe = set(filter(is_outside, here))
    return [
        [
            Word(w.form, OUTSIDE) if w.label == UNANNOTATED and word_key(w.form) in safe else w
            for w in sentence
        ]
        for sentence in sentences
    ]
