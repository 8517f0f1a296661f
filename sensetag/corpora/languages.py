"""What the tokeniser knows about each language: abbreviations, function words and clitics."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from sensetag.corpora.words import word_key

# The letters, of "nvar", that a lexicon has for a word key or its lemma.
PartsOfSpeech = Callable[[str], str]


@dataclass(frozen=True)
class Language:
    """Abbreviations are listed without their last period. One in lower case matches any case."""

    # Abbreviations that never end a sentence.
    titles: frozenset[str]
    # Abbreviations that end a sentence if a capitalised function word follows.
    abbreviations: frozenset[str]
    # Abbreviations only before a number: `No. 5`, but `I said no.`
    before_numbers: frozenset[str]
    # Words that start a sentence when capitalised.
    openers: frozenset[str]
    # Words after which a sentence must go on.
    connectives: frozenset[str]
    # Words whose apostrophe, at either end, is no quotation mark.
    clipped: frozenset[str]
    split_clitics: Callable[[str, PartsOfSpeech], list[str]]
    # A word of letters alone is split only if it has one of these endings.
    enclitics: tuple[str, ...] = ()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH_CLITICS = re.compile(r"(?i)(?:n['’ʼ]t|['’ʼ](?:s|d|m|ll|re|ve))$")
# SemCor has these whole, or as `can` + `n't`, which is no split of the text.
_ENGLISH_WHOLE = _words("can't won't shan't")


def _split_english(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    clitic = _ENGLISH_CLITICS.search(word)
    if not clitic or not clitic.start() or word_key(word) in _ENGLISH_WHOLE:
        return [word]
    return [*_split_english(word[: clitic.start()], parts_of_speech), clitic[0]]


# Any apostrophe inside a word, but for those of O'Connor and McDonald's.
_ITALIAN_ELISION = re.compile(r"(?<=.['’ʼ])(?<!^O.)(?!s$)(?=.)")
_ITALIAN_ENCLITICS = re.compile(
    r"(?i)(.+?(?:[aeiou]r|[ae]ndo))(?:(glie|[mtcvs]e)(l[oaie]|ne)|(l[oaie]|ne|gli|[mtcvs]i))"
)
# `pare` and `appare` are verbs but no infinitives: `parlo` and `apparsi` have no clitic.
_NOT_INFINITIVES = _words("par appar compar scompar spar riappar")


def _split_italian(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    *elided, last = _ITALIAN_ELISION.split(word)
    if found := _ITALIAN_ENCLITICS.fullmatch(last):
        stem = word_key(found[1])
        verb = stem if stem[-1] == "o" else stem + ("re" if stem[-2] in "ou" else "e")
        is_verb = "v" in parts_of_speech(verb) and stem not in _NOT_INFINITIVES
        if is_verb and not set(parts_of_speech(word_key(last))) & set("na"):
            return [*elided, *filter(None, found.groups())]
    return [*elided, last]


_ROMANCE_ELISION = re.compile(r"(?i)(?:[cdjlmnst]|qu)['’ʼ](?=.)")


def _split_any(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    elided = _ROMANCE_ELISION.match(word)
    return [elided[0], word[elided.end() :]] if elided else _split_english(word, parts_of_speech)


ENGLISH = Language(
    titles=_words(
        """mr mrs ms messrs mme mlle dr drs prof Rev Hon Gov Sen Sens Rep Reps Pres Gen Col Maj capt
        lt lieut sgt cpl pvt cmdr Adm supt Fr Mt vs v cf viz e.g i.e approx esp incl"""
    ),
    abbreviations=_words(
        """etc jr sr st esq inc ltd co corp bros dept univ assn govt ave blvd rd ft al seq ibid
        jan feb apr jun jul aug sep sept oct nov dec tues thurs fri yr yrs mos hr hrs lb lbs oz sq
        tsp tbsp ed eds ph.d Ala Ariz Calif Colo Conn Fla Ga Ill Ind Kan Ky Md Mass Mich Minn Mo
        Neb Nev Okla Pa Tenn Tex Va Vt Wash Wis Wyo"""
    ),
    before_numbers=_words("no nos fig figs vol vols p pp ch chap sec art op eq ca c b d mar tel"),
    openers=_words(
        """the a an this that these those there here he she it we they you his her its our their my
        your but and or so yet however then now if when while although because after before as in
        on at for by with from what who why how where some many most all no not one thanks"""
    ),
    connectives=_words(
        "the a an of to in on at for by with from and or but as than that his her their is was"
    ),
    clipped=_words("'s 'd 'm 'll 're 've 'em 'tis 'twas 'til 'cause 'n'"),
    split_clitics=_split_english,
)

ITALIAN = Language(
    titles=_words(
        """sig sigg sig.ra sig.na dott dott.ssa dr prof prof.ssa avv ing arch geom rag on sen mons
        gen col magg ten cav comm egr gent spett mr mrs ss cfr v vs es"""
    ),
    abbreviations=_words(
        """ecc etc ca cit ibid ed sec secc ab vd op jr st inc ltd co spa srl lett cod proc civ pen
        lgs d.lgs reg prov fraz loc trad sgg segg"""
    ),
    before_numbers=_words("l n nn nr num art artt pag pagg p pp vol voll cap fig tab tav par tel"),
    openers=_words(
        """il lo la i gli le un uno una questo questa questi queste egli lui lei noi loro io ma e
        però tuttavia poi se quando mentre dopo in nel nella per con da dal a al non si ci che come
        è sono anche"""
    ),
    connectives=_words(
        """il lo la i gli le un uno una di a da in con su per tra fra e ed o che del della dei delle
        al alla dal dalla nel nella"""
    ),
    clipped=_words(
        """l' d' c' un' all' dall' dell' nell' sull' coll' quell' quest' po' mo' be' e' da' di' fa'
        va' de' perche' piu' gia' puo' cosi' pero' cio' 'ndrangheta"""
    ),
    split_clitics=_split_italian,
    enclitics=("lo", "la", "li", "le", "ne", "mi", "ti", "ci", "vi", "si"),
)

GENERIC = replace(ENGLISH, titles=ENGLISH.titles | _words("sra dra hr"), split_clitics=_split_any)

LANGUAGES = {"en": ENGLISH, "it": ITALIAN}
