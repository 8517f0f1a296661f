"""The labelled text that the built-in taggers learn from."""

import json
import lzma
import re
import zipfile
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import conllu

import sensetag
from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, UNANNOTATED
from sensetag.corpora.lexicons import lemma_key, supersense_of, synset_of
from sensetag.corpora.reading import read_corpus
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wordnet.files import SynsetRecord, read_senses, read_synsets
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.systems.transformer.examples import ANY_CLASS, NO_OWN_CLASS

ANY_NOUN = "|".join(name for name in SUPERSENSES if name.startswith("noun."))
NAME_CLASSES = {"person": "noun.person", "group": "noun.group", "location": "noun.location"}
COPULA = "02604760-v"
FORMS_OF_BE = {"be", "been", "being", "is", "am", "are", "was", "were", "'s", "'m", "'re"}
DETERMINERS = ("a", "an", "the")
# Articles, prepositions, conjunctions, determiners, pronouns, auxiliaries and punctuation.
FUNCTION_TAG = re.compile(r"[RECDFT].*|P[CDEPQR].*|AP|V[AM]")
_TOKENISER = Tokeniser("en")


class Word(NamedTuple):
    form: str
    label: str = UNANNOTATED
    synset: str = ""


Words = list[Word]


def span(forms: list[str], classes: str, synset: str = "") -> Words:
    """Return the words of one span. `classes` may be `a|b`, where either is right."""
    return [
        Word(form, f"I-{classes}" if position else f"B-{classes}", synset)
        for position, form in enumerate(forms)
    ]


def training_documents() -> set[str]:
    return set((Path(__file__).parent / "semcor_splits/train.txt").read_text("utf-8").split())


def semcor(data: Path, documents: set[str] | None) -> Iterator[Words]:
    """Yield the sentences of `documents`, or for None, of the files that tag only verbs."""
    senses = {sense.key: sense for sense in read_senses()}
    with zipfile.ZipFile(data / "nltk_data/corpora/semcor.zip") as archive:
        for name in sorted(archive.namelist()):
            is_wanted = Path(name).stem in documents if documents else "/brownv/" in name
            if not (is_wanted and name.endswith(".xml")):
                continue
            for sentence in ElementTree.fromstring(archive.read(name)).iter("s"):
                words = [word for element in sentence for word in _semcor_words(element, senses)]
                if words:
                    yield words


def _semcor_words(element: ElementTree.Element, senses: dict) -> Words:
    """Return the words of one of SemCor's elements, given the senses by their keys."""
    forms = (element.text or "").replace("_", " ").split()
    if element.get("pn"):
        return span(forms, NAME_CLASSES.get(element.get("pn"), ANY_NOUN))
    lemma = element.get("lemma", "")
    first_sense = element.get("lexsn", "").split(";")[0]
    sense = senses.get(f"{lemma.lower()}%{first_sense}")
    if sense:
        return span(forms, supersense_of(sense), synset_of(sense))
    # As O, a noun that WordNet lacked would teach a model to skip new words.
    command = element.get("cmd")
    is_content_word = command == "tag" or lemma or element.get("pos") in ("NN", "NNS", "NNP")
    label = UNANNOTATED if is_content_word and command != "ignore" else OUTSIDE
    return [Word(form, label) for form in forms]


def rarer_verbs(data: Path, reference: list[Words], tokens: int) -> list[Words]:
    """Return about `tokens` of SemCor's verbs-only text, with the senses rarest in `reference`."""
    seen = Counter(word.synset for sentence in reference for word in sentence)

    def worth(sentence: Words) -> float:
        synsets = {word.synset for word in sentence if word.synset}
        return sum((2 + seen[synset]) ** -0.5 for synset in synsets) / (len(sentence) + 4)

    ranked = sorted(semcor(data, None), key=worth, reverse=True)
    return ranked[: bisect(list(accumulate(map(len, ranked))), tokens)]


def semeval_2007(data: Path) -> Iterator[Words]:
    """Yield sentences of news, in which some nouns and verbs have a class."""
    senses = {sense.key: sense for sense in read_senses()}
    rows = map(str.split, (data / "wsd/semeval2007.gold.key.txt").read_text("utf-8").splitlines())
    classes = {name: supersense_of(senses[key]) for name, key, *_ in rows}
    for sentence in ElementTree.parse(data / "wsd/semeval2007.data.xml").iter("sentence"):
        words = []
        for element in sentence:
            forms = element.text.split()
            supersense = classes.get(element.get("id"))
            words += span(forms, supersense) if supersense else map(Word, forms)
        yield words


def synset_members() -> dict[str, dict[str, str]]:
    """Return the lemmas of each synset, each with its class."""
    members = defaultdict(dict)
    for sense in read_senses():
        members[synset_of(sense)][lemma_key(sense.lemma)] = supersense_of(sense)
    return members


def synset_id(record: SynsetRecord) -> str:
    pos, offset = record.address
    return f"{offset:08}-{pos}"


def english_forms(text: str) -> list[str]:
    return [form for sentence in _TOKENISER.sentences(text) for form in sentence.forms]


def wordnet_examples(lexicon: Lexicon, of_every_word: bool = False) -> Iterator[Words]:
    """Yield WordNet's examples, with a label on the word that each illustrates.

    Unless `of_every_word`, only those of nouns and verbs that have several classes.
    """
    members = synset_members()
    classes = defaultdict(set)
    for sense in read_senses():
        classes[lemma_key(sense.lemma)].add(sense.supersense)
    for record in read_synsets():
        synset = synset_id(record)
        for example in re.findall(r'"([^"]+)"', record.gloss):
            forms = english_forms(example)
            for start, stop, lemma in islice(mentions(forms, members[synset], lexicon), 1):
                if of_every_word or (synset[-1] in "nv" and len(classes[lemma]) > 1):
                    words = list(map(Word, forms))
                    words[start:stop] = span(forms[start:stop], members[synset][lemma], synset)
                    yield words


def keyed_rows(path: Path) -> Iterator[tuple[dict, Words]]:
    """Yield each row of JSON Lines with `tokens` and `spans` of sense keys, and its words."""
    senses = {sense.key: sense for sense in read_senses()}
    with lzma.open(path, "rt", encoding="utf-8") as stream:
        for row in map(json.loads, stream):
            spans = defaultdict(list)
            for start, stop, key, _ in row["spans"]:
                # Corpora disagree on when these are auxiliaries.
                if key in senses and senses[key].lemma not in ("be", "have", "do", "will"):
                    spans[start, stop].append(senses[key])
            words = list(map(Word, row["tokens"]))
            for (start, stop), choices in spans.items():
                classes = "|".join(sorted(set(map(supersense_of, choices))))
                synset = synset_of(choices[0]) if len(choices) == 1 else ""
                words[start:stop] = span(row["tokens"][start:stop], classes, synset)
            if spans:
                yield row, words


def with_sense_keys(path: Path) -> list[Words]:
    return [words for _, words in keyed_rows(path)]


def definitions(gloss_corpus: Path) -> Iterator[Words]:
    """Yield `lemma : definition` for each synset, so that every ambiguous sense has an example.

    The lemma is the synset's most ambiguous one. The gloss corpus gives senses in the definition.
    """
    members = synset_members()
    sense_counts = Counter(lemma_key(sense.lemma) for sense in read_senses())
    tagged = {
        row["synset"].replace("-s", "-a"): words
        for row, words in keyed_rows(gloss_corpus)
        if row["kind"] == "def"
    }
    for record in read_synsets():
        synset = synset_id(record)
        lemma = max(members[synset], key=sense_counts.__getitem__)
        if sense_counts[lemma] > 1 or synset in tagged:
            text = record.gloss.partition('"')[0].strip(" ;:")
            definition = tagged.get(synset) or list(map(Word, english_forms(text)[:40]))
            headword = span(lemma.split(), members[synset][lemma], synset)
            yield [*headword, Word(":", OUTSIDE), *definition]


def treebank(path: Path) -> Iterator[Words]:
    """Yield a UD treebank's sentences, labelled only as content words and function words."""
    with lzma.open(path, "rt", encoding="utf-8") as stream:
        for tree in conllu.parse_incr(stream):
            syntactic_words = {token["id"]: token for token in tree}
            words = []
            covered = 0
            for token in tree:
                # A multiword token, such as `del`, takes the label of its first word.
                first, mark, last = (
                    token["id"]
                    if isinstance(token["id"], tuple)
                    else (token["id"], "-", token["id"])
                )
                if mark == "-" and first > covered:
                    covered = last
                    label = _treebank_label(syntactic_words[first])
                    words += [Word(form, label) for form in token["form"].split()]
            yield words


def _treebank_label(token: conllu.Token) -> str:
    if token["deprel"] in ("cop", "fixed"):
        return UNANNOTATED
    if token["form"] in set(",.;:!?()"):
        return OUTSIDE
    if token["upos"] in ("DET", "ADP", "PRON", "CCONJ", "SCONJ", "PUNCT", "AUX"):
        return NO_OWN_CLASS
    return ANY_CLASS if token["upos"] in ("NOUN", "PROPN", "VERB", "ADJ") else UNANNOTATED


def with_content_words(sentences: list[Words]) -> list[Words]:
    """Return partly labelled text in which the words that `en` is sure to tag must have a class.

    Text whose only labels are names and O would teach that tweets have no nouns and verbs.
    """
    unlabelled = [sensetag.Sentence([word.form for word in words]) for words in sentences]
    probabilities = sensetag.load("en").probabilities(unlabelled)
    return [
        [
            Word(word.form, ANY_CLASS) if word.label == UNANNOTATED and outside < 0.15 else word
            for word, outside in zip(words, rows[:, 0], strict=True)
        ]
        for words, rows in zip(sentences, probabilities, strict=True)
    ]


def mentions(
    forms: list[str], lemmas: dict[str, str], lexicon: Lexicon
) -> Iterator[tuple[int, int, str]]:
    """Yield (start, stop, lemma) wherever a lemma occurs in any inflection, the longest first."""
    keys = list(map(word_key, forms))
    readings = [{key, *(each for each, _ in lexicon.morphology.candidates(key))} for key in keys]
    for lemma in sorted(lemmas, key=len, reverse=True):
        parts = lemma.split()
        for start in range(len(forms) - len(parts) + 1):
            if all(part in readings[at] for at, part in enumerate(parts, start)):
                yield start, start + len(parts), lemma


def columns(path: Path) -> list[Words]:
    """Return the sentences of a column file with their labels as they stand, so `a|b` stays."""
    sentences = []
    for block in path.read_text("utf-8").split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if line]
        words = [Word(row[0], row[-1]) for row in rows if row[0] != "-DOCSTART-"]
        if words:
            sentences.append(words)
    return sentences


def italian(path: Path) -> list[Words]:
    """Return the sentences of a file with lemmas and Tanl PoS tags, with O on function words."""

    def word(form: str, lemma: str, tag: str, label: str) -> Word:
        if label == UNANNOTATED and (FUNCTION_TAG.fullmatch(tag) or lemma == "essere"):
            return Word(form, OUTSIDE)
        # That corpus takes "she is a nurse" for a verb of working, where SemCor has a state.
        if lemma == "essere" and label == "B-verb.social":
            return Word(form, "B-verb.stative")
        return Word(form, label)

    return [
        list(map(word, sentence.forms, sentence.lemmas, sentence.pos, sentence.labels))
        for sentence in read_corpus(path)
    ]


def without_copulas(sentence: Words) -> Words:
    """Return the sentence with O on `be` unless a noun phrase follows, much as in the PMB."""
    words = []
    for word, following in pairwise([*sentence, Word("")]):
        precedes_noun = following.form in DETERMINERS or following.label.startswith("B-noun")
        if word.label == ANY_CLASS and word_key(word.form) in FORMS_OF_BE:
            words.append(Word(word.form))
        elif word.synset == COPULA and not precedes_noun:
            words.append(Word(word.form, OUTSIDE))
        else:
            words.append(word)
    return words


def with_function_words(
    sentences: list[Words], reference: list[Words], lexicon: Lexicon
) -> list[Words]:
    """Return partly labelled text with O on the words that nearly always have it in `reference`.

    Without any O, a model would tag everything.
    """

    def key_counts(text: list[Words], label: str) -> Counter[str]:
        words = chain.from_iterable(text)
        return Counter(word_key(word.form) for word in words if word.label == label)

    annotated = Counter(word_key(word.form) for word in chain.from_iterable(reference))
    annotated -= key_counts(reference, UNANNOTATED)
    outside = key_counts(reference, OUTSIDE)
    unannotated = key_counts(sentences, UNANNOTATED)

    def is_outside(key: str) -> bool:
        if annotated[key] >= 3:
            return outside[key] >= 0.97 * annotated[key]
        is_word = re.fullmatch(r"[^\W_][\w'.-]*", key)
        # What WordNet lacks and is frequent here is chat: lol, RT, dont.
        return not is_word or (unannotated[key] >= 8 and not lexicon.parts_of_speech(key))

    function_words = set(filter(is_outside, unannotated))

    def completed(word: Word) -> Word:
        if word.label == UNANNOTATED and word_key(word.form) in function_words:
            return Word(word.form, OUTSIDE)
        return word

    return [list(map(completed, sentence)) for sentence in sentences]
