"""Italian, tokenised as the Italian treebanks are, but with `del` and `nella` whole."""

import re

from sensetag.corpora.text.languages.base import Language, PartsOfSpeech, words
from sensetag.corpora.text.languages.italian_inflection import irregular_forms, suffix_rules
from sensetag.corpora.text.words import word_key

# Patterns are compiled on first use, so that other languages do not pay for them at start-up.
# Any apostrophe inside a word, but for those of O'Connor and McDonald's.
_ELISION = r"(?<=.['’ʼ])(?<!^O.)(?!s$)(?=.)"
_ENDINGS = words("lo la li le ne mi ti ci vi si LO LA LI LE NE MI TI CI VI SI")
_PAIR = r"(glie|[mtcvs]e)(l[oaie]|ne)|(gli|[mtcv]i)([sc]i)"
_AFTER_INFINITIVE = rf"(?i)(.+?(?:[aeiou]r|[ae]ndo))(?:{_PAIR}|(l[oaie]|ne|gli|[mtcvs]i))"
# An imperative of one syllable doubles the consonant after it: `dimmi`, `vattene`.
_SYLLABLE = r"(?:d[ai]|fa|sta|va)(?:c(?=c)|l(?=l)|m(?=m)|n(?=n)|t(?=t))|(?:fa|sta)(?=gl)"
_PARTICIPLE = r"(?:[aiutlr]t|[io]st|ess|res)[oaie]"
# After a bare -a or -i, `ne`, `vi` and `si` far more often end a noun or an adjective.
_AFTER_OTHER_FORM = rf"""(?ix)({_SYLLABLE}
    | .+(?:[aei]te|iamo|[aei]va|{_PARTICIPLE})(?<!tiv.)(?<!ati(?=[cv]i))
    | .{{2,}}[ai](?!ne|[vs]i|(?<=i)ci)) (?:{_PAIR}|(l[oaie]|ne|gli|[mtcvs]i))"""
# These only look like a verb with a clitic: `par` is from `pare`, not from an infinitive.
_NOT_INFINITIVES = words("par appar compar scompar spar riappar")
_WHOLE = words(
    """dalla dalle dallo dalli tremila duemila seimila officiale officiali spedale spedali figliale
    campale penetrali fiorami stecchiti vagiti portone tortili eccessivi sciti benedettine"""
)
# A lexicon knows these whole, some as nouns (a language, a shrike) that are rare in running text.
_SPLIT = words("farsi averla averle averli darsene starne berne vacci dimmi dammi fammi")

_ACUTE = r"(?i)(?:.+(?<!lac)ch|[ns]|.+tr|pot)è"
_GRAVE = r"(?i).*[áíóú]|(?:cio|caff|t|ahim|ohim)?é"
_OTHER_ACCENT = str.maketrans("áéíóúèÁÉÍÓÚÈ", "àèìòùéÀÈÌÒÙÉ")


def _split_clitics(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    if word.isalpha() and "ʼ" not in word:
        return _split_enclitics(word, parts_of_speech)
    *elided, last = re.split(_ELISION, word)
    return elided + (_split_enclitics(last, parts_of_speech) if last[-2:] in _ENDINGS else [last])


def _split_enclitics(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    if found := re.fullmatch(_AFTER_INFINITIVE, word):
        stem, key = word_key(found[1]), word_key(word)
        verb = stem if stem[-1] == "o" else stem + ("re" if stem[-2] in "ou" else "e")
        if "v" in parts_of_speech(verb) and stem not in _NOT_INFINITIVES:
            is_word = key not in _SPLIT and set(parts_of_speech(key)) & set("na")
            return [word] if is_word else list(filter(None, found.groups()))
    found = re.fullmatch(_AFTER_OTHER_FORM, word)
    if (
        not found
        or (key := word_key(word)) in _WHOLE
        or (key not in _SPLIT and parts_of_speech(key))
    ):
        return [word]
    is_verb = "v" in parts_of_speech(word_key(found[1]))
    return list(filter(None, found.groups())) if is_verb else [word]


def _respell(word: str) -> str:
    """Publishers and typists differ on which way a last accent leans: `piú`, `perchè`."""
    is_other = re.fullmatch(_GRAVE, word) or re.fullmatch(_ACUTE, word)
    return word[:-1] + word[-1].translate(_OTHER_ACCENT) if is_other else word


ITALIAN = Language(
    common=words(
        """il lo la i gli le un uno una questo questa questi queste egli lui lei noi loro io ma e
        però tuttavia poi se quando mentre dopo in nel nella per con da dal a al non si ci che come
        è sono anche di del della dei delle alla ha hanno era più mi ne suo sua ed sul molto no me
        so l d dell nell sull dall degli alle ai agli dalla dai dello allo nei nelle negli sulla sui
        tra fra tutti tutto ancora senza dove perché così già cui ogni sempre stato stata essere
        aveva erano fu ho sta mio mia suoi loro quella quello quel due solo prima"""
    ),
    stop_words=words("perché né sé già può così ciò là lì sì giù"),
    connectives=words(
        """il lo la i gli le un uno una di a da in con su per tra fra e ed o che del della dei delle
        al alla dal dalla nel nella"""
    ),
    titles=words(
        """sig sigg sig.ra sig.na dott dott.ssa dr prof prof.ssa avv ing arch geom rag on sen mons
        gen col magg ten cav comm egr gent spett mr mrs ss cfr v vs es"""
    ),
    abbreviations=words(
        """ecc etc ca cit ibid ed sec secc ab vd op jr st inc ltd co spa srl lett cod proc civ pen
        lgs d.lgs reg prov fraz loc trad sgg segg"""
    ),
    before_numbers=words("l n nn nr num art artt pag pagg p pp vol voll cap fig tab tav par tel"),
    speech_verbs=words(
        """disse dice chiese chiede domandò rispose risponde esclamò gridò mormorò sussurrò
        soggiunse aggiunse riprese replicò ripeté urlò"""
    ),
    clipped=words(
        """l' d' c' un' all' dall' dell' nell' sull' coll' quell' quest' po' mo' be' da' di' fa'
        va' sta' de' 'ndrangheta"""
    ),
    typed_accents=True,
    respell=_respell,
    split_clitics=_split_clitics,
    enclitics=_ENDINGS,
    suffix_rules=suffix_rules,
    irregular_forms=irregular_forms,
)
