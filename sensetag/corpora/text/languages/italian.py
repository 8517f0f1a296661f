"""Italian, tokenised as the Italian treebanks are, but with `del` and `nella` whole.

Its inflection is written as suffix rules. They overgenerate: a lexicon keeps the lemmas that exist.
"""

import re
from collections.abc import Iterable, Iterator

from sensetag.corpora.text.languages.base import Language, PartsOfSpeech, Rule, word_set
from sensetag.corpora.text.words import word_key

# Patterns are compiled on first use, so that other languages do not pay for them at start-up.
# Any apostrophe inside a word, but for those of O'Connor and McDonald's.
_ELISION = r"(?<=.['’ʼ])(?<!^O.)(?!s$)(?=.)"
_ENDINGS = word_set("lo la li le ne mi ti ci vi si LO LA LI LE NE MI TI CI VI SI")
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
_NOT_INFINITIVES = word_set("par appar compar scompar spar riappar")
_WHOLE = word_set(
    """dalla dalle dallo dalli tremila duemila seimila officiale officiali spedale spedali figliale
    campale penetrali fiorami stecchiti vagiti portone tortili eccessivi sciti benedettine"""
)
# A lexicon knows these whole, some as nouns (a language, a shrike) that are rare in running text.
_SPLIT = word_set("farsi averla averle averli darsene starne berne vacci dimmi dammi fammi")

_ACUTE = r"(?i)(?:.+(?<!lac)ch|[ns]|.+tr|pot)è"
_GRAVE = r"(?i).*[áíóú]|(?:cio|caff|t|ahim|ohim)?é"
_OTHER_ACCENT = str.maketrans("áéíóúèÁÉÍÓÚÈ", "àèìòùéÀÈÌÒÙÉ")

# Each pair is an ending and what replaces it in the lemma, by parts of speech.
_NOMINAL = {
    "na": "i:o i:e e:a i:a i:io chi:co ghi:go che:ca ghe:ga ce:cia ge:gia trici:trice",
    "a": "a:o e:o che:co ghe:go",
    "n": "trice:tore trici:tore essa:e esse:e essa:o",
}
_FUTURE = "ò ai à emo ete anno ei esti ebbe emmo este ebbero"
# These follow the conjugation's own vowel.
_PAST = "vo vi va vamo vate vano sti mmo ste rono ssi sse ssimo ssero te"
_CONJUGATIONS = {
    "are": "o i a iamo ano ino iate ai ò ato ata ati ante anti",
    "ere": """o i e a iamo ono ano iate ei é è ea eano ette ettero uto uta uti ute iuto iuta iuti
        ente enti""",
    "ire": "o i e a iamo ono ano iate ii ì ito ita iti isco isci isce iscono isca iscano ente enti",
}
_PRONOUNS = "lo la li le ne gli mi ti si ci vi"

# Stems of strong participles (chiuso) and remote pasts (chiuse), each with its infinitive.
_PARTICIPLES = """s:dere s:ndere st:dere st:ndere st:nere tt:ggere tt:vere t:gere t:cere lt:lvere
    lt:gliere nt:mere nt:nguere nt:gnere ss:ttere ss:tere ss:dere ess:imere oss:uovere oss:uotere
    ert:rire ett:igere att:igere rs:rrere rs:rgere rs:rire uls:ellere stit:stere ott:ompere
    ott:uocere ust:ondere ett:ingere us:ondere"""
_REMOTE_PASTS = """s:dere s:ndere s:nere s:gere s:cere s:mere ls:lvere ls:gliere ss:ggere ss:vere
    is:ettere bb:scere cqu:scere cqu:cere dd:dere upp:ompere rv:rire ers:rire ls:lgere ess:igere"""

# Each holds for the verb and its compounds: venire, convenire. A star stands for _FUTURE.
_IRREGULAR_VERBS = """
andare: vado vai va va' vanno vada vadano vo van vac vat andr*
apparire: appaio appaiono appaia
avere: ho hai ha abbiamo hanno abbia abbiate abbiano ebbi ebbe ebbero avr* abbi han
bere: bevo bevi beve beviamo bevete bevono beva beveva bevevo bevve bevuto bevuta bevendo berr*
cogliere: colgo cogli colgono colga colgano
dare: do dò dai dà da' diamo date danno dia diano dava davano diede diedero dette desse dato data
    dati dando dar darlo dargli darsi dammi dam dac dat daglielo dar*
dire: dico dici dice diciamo dite dicono dica dicano dicevo diceva dicevano dissi disse dissero
    dicesse detto detta detti dette dicendo dir dirlo dirmi dirti dirgli dirle dirvi dir*
    dimmi dim dil dic din dit digli diglielo di'
    dicevi dicevamo dicessi dicessero dicesti dicea diceano
dovere: devo devi deve dobbiamo devono debbo debbono debba debbano
durre: duco duci duce duciamo ducete ducono duca ducano duceva ducevano dusse dussero dotto dotta
    dotti dotte ducendo durlo durla dursi durr*
essere: sono sei è e' siamo siete ero eri era eravamo eravate erano fui fosti fu fummo furono sia
    siate siano fossi fosse fossimo foste fossero stato stata stati state sar* sii son sieno
fare: faccio fai fa fa' facciamo fate fanno faccia facciano facevo faceva facevano feci fece fecero
    facesse fatto fatta fatti fatte facendo far farlo farla farne farsi farmi farti farci far*
    fam fal fac fat fan fo fé facevi facevamo facciate facessi facessero facesti facemmo
    facea faceano fammi
mettere: misi mise misero
morire: muoio muori muore muoiono muoia morto morta morti morte
nascere: nato nata nati nate
parere: paio paiono parso parve parvero par
piacere: piaccio piacciono piaccia
porre: pongo poni pone poniamo ponete pongono ponga pongano poneva ponevano pose posero posto posta
    posti poste ponendo porlo porla porsi porr*
potere: posso puoi può puo' possiamo possono possa possiate possano poté
rimanere: rimango rimangono rimanga rimangano rimarr*
rompere: ruppi ruppe ruppero
salire: salgo salgono salga
sapere: so sai sa sappiamo sanno sappia sappiano seppi seppe seppero sappi sappiate
scegliere: scelgo scegli scelgono scelga scelgano
sedere: siedo siedi siede siedono sieda
stare: sto stai sta stiamo state stanno stia stiano stette stesse star* stam stan
    stavo stavi stava stavano
tenere: tengo tieni tiene tengono tenga tengano tenne tennero terr*
togliere: tolgo togli tolgono tolga
trarre: traggo trai trae traggono tragga traeva trasse tratto tratta tratti tratte traendo trarr*
uscire: esco esci esce escono esca escano
valere: valgo valgono valga valso valse varr*
vedere: vidi vide videro visto vista visti viste
venire: vengo vieni viene vengono venga vengano venni venne vennero venuto venuta venuti venute
    verr*
vivere: vissuto vissuta vissuti vissute
volere: voglio vuoi vuole vuol vogliamo vogliono voglia vogliano volli volle vollero vorr*
"""
# A shorter form would be found at the end of unrelated words.
_SHORTEST_IN_COMPOUNDS = 4

_PLURALS = """uomini:uomo uova:uovo dita:dito braccia:braccio labbra:labbro miglia:miglio ossa:osso
    ginocchia:ginocchio membra:membro lenzuola:lenzuolo corna:corno buoi:bue """
# A word may lose its last vowel after l, m, n or r: amor, vien, siam, avean.
_TRUNCATED = """ar:are er:ere or:ore ier:iero ur:uro al:ale el:ele il:ile ol:ole ol:olo iel:ielo
    el:ello al:allo an:ano an:ane en:ene en:eno in:ino in:ine on:one on:ono"""
_SHORT_TRUNCATED = """mar:mare sol:sole cor:cuore fil:filo vin:vino pan:pane man:mano uom:uomo
    ciel:cielo"""
_ADJECTIVES = "bel:bello gran:grande san:santo"
_CAN_TRUNCATE = re.compile(r".*(?:[aeiou]le|[aeio]ne|[ao]no|[aeiou]r[eo]|[aei]mo|anno)")


def _split_clitics(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    if word.isalpha() and "ʼ" not in word:
        return _split_enclitics(word, parts_of_speech)
    *elided, last = re.split(_ELISION, word)
    return elided + (_split_enclitics(last, parts_of_speech) if last[-2:] in _ENDINGS else [last])


def _split_enclitics(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    """Return a verb and the pronouns after it, unless the lexicon knows the whole as a word."""
    found = re.fullmatch(_AFTER_INFINITIVE, word)
    if found and _is_infinitive_or_gerund(word_key(found[1]), parts_of_speech):
        key = word_key(word)
        is_noun_or_adjective = key not in _SPLIT and set(parts_of_speech(key)) & set("na")
        return [word] if is_noun_or_adjective else list(filter(None, found.groups()))
    found = re.fullmatch(_AFTER_OTHER_FORM, word)
    if not found:
        return [word]
    key = word_key(word)
    if key in _WHOLE or (key not in _SPLIT and parts_of_speech(key)):
        return [word]
    is_verb = "v" in parts_of_speech(word_key(found[1]))
    return list(filter(None, found.groups())) if is_verb else [word]


def _is_infinitive_or_gerund(stem: str, parts_of_speech: PartsOfSpeech) -> bool:
    """Return whether `stem` is a verb. An infinitive loses its end before a pronoun: `por-lo`."""
    if stem[-1] == "o":
        verb = stem
    elif stem[-2] in "ou":
        verb = stem + "re"
    else:
        verb = stem + "e"
    return "v" in parts_of_speech(verb) and stem not in _NOT_INFINITIVES


def _respell(word: str) -> str:
    """Return a word with its standard last accent. Publishers and typists differ: `piú`."""
    is_other = re.fullmatch(_GRAVE, word) or re.fullmatch(_ACUTE, word)
    return word[:-1] + word[-1].translate(_OTHER_ACCENT) if is_other else word


def _irregular_forms() -> Iterator[Rule]:
    """Yield whole words with their lemmas."""
    yield from _with_truncations(_irregular_verbs(), shortest=4)
    yield from ((form, lemma, "n") for form, lemma in _pairs(_PLURALS + _SHORT_TRUNCATED))
    yield from ((form, lemma, "a") for form, lemma in _pairs(_ADJECTIVES))
    yield from (("ben", "bene", "nr"), ("mal", "male", "nr"), ("ancor", "ancora", "r"))
    yield from ((f"giovin{end}", "giovane", "na") for end in ("", "e", "i"))


def _irregular_verbs() -> Iterator[Rule]:
    lemma = ""
    for word in _IRREGULAR_VERBS.split():
        if word.endswith(":"):
            lemma = word[:-1]
        else:
            endings = _FUTURE.split() if word.endswith("*") else [""]
            yield from ((word.removesuffix("*") + ending, lemma, "v") for ending in endings)


def _suffix_rules() -> Iterator[Rule]:
    """Yield the endings of nouns, adjectives and verbs, and those of irregular compounds."""
    for pos, pairs in _NOMINAL.items():
        yield from ((ending, replacement, pos) for ending, replacement in _pairs(pairs))
    yield from ((ending, replacement, "na") for ending, replacement in _pairs(_TRUNCATED))
    for vowel in "oaie":
        yield from ((f"issim{vowel}", replacement, "a") for replacement in "oe")
    yield from _with_truncations(_verb_rules(), shortest=2)
    yield from (rule for rule in _irregular_forms() if len(rule[0]) >= _SHORTEST_IN_COMPOUNDS)


def _with_truncations(rules: Iterable[Rule], shortest: int) -> Iterator[Rule]:
    """Yield each rule, and a rule for its truncated form if that has `shortest` letters."""
    for ending, replacement, pos in rules:
        yield ending, replacement, pos
        truncated = ending[:-2] if ending.endswith("anno") else ending[:-1]
        if len(truncated) >= shortest and _CAN_TRUNCATE.fullmatch(ending):
            yield truncated, replacement, pos


def _verb_rules() -> Iterator[Rule]:
    for vowel in "oaie":
        yield from ((stem + vowel, verb, "v") for stem, verb in _pairs(_PARTICIPLES))
    for ending in ("i", "e", "ero"):
        yield from ((stem + ending, verb, "v") for stem, verb in _pairs(_REMOTE_PASTS))
    for infinitive in _CONJUGATIONS:
        for ending in _regular_endings(infinitive):
            # Wordnets list some verbs only as reflexives: accorgersi.
            yield from ((ending, verb, "v") for verb in (infinitive, f"{infinitive[:2]}si"))
            if infinitive == "are" and ending[0] in "ei":
                # Spelling keeps the stem's sound: cerchi, mangerò.
                yield from ((f"h{ending}", "are", "v"), (ending, "iare", "v"))


def _regular_endings(infinitive: str) -> list[str]:
    """Return the endings of the conjugation in `-are`, `-ere` or `-ire`."""
    vowel = infinitive[0]
    future_stems = {"a": ["er"], "e": ["er", "r"], "i": ["ir"]}[vowel]
    bare = (infinitive[:2], "ando" if vowel == "a" else "endo")
    return [
        infinitive,
        *_CONJUGATIONS[infinitive].split(),
        *(vowel + ending for ending in _PAST.split()),
        *(stem + ending for stem in future_stems for ending in _FUTURE.split()),
        *(stem + clitic for stem in bare for clitic in ["", *_PRONOUNS.split()]),
    ]


def _pairs(text: str) -> list[tuple[str, str]]:
    return [(left, right) for left, _, right in (pair.partition(":") for pair in text.split())]


ITALIAN = Language(
    common=word_set(
        """il lo la i gli le un uno una questo questa questi queste egli lui lei noi loro io ma e
        però tuttavia poi se quando mentre dopo in nel nella per con da dal a al non si ci che come
        è sono anche di del della dei delle alla ha hanno era più mi ne suo sua ed sul molto no me
        so l d dell nell sull dall degli alle ai agli dalla dai dello allo nei nelle negli sulla sui
        tra fra tutti tutto ancora senza dove perché così già cui ogni sempre stato stata essere
        aveva erano fu ho sta mio mia suoi loro quella quello quel due solo prima"""
    ),
    stop_words=word_set("perché né sé già può così ciò là lì sì giù"),
    connectives=word_set(
        """il lo la i gli le un uno una di a da in con su per tra fra e ed o che del della dei delle
        al alla dal dalla nel nella"""
    ),
    titles=word_set(
        """sig sigg sig.ra sig.na dott dott.ssa dr prof prof.ssa avv ing arch geom rag on sen mons
        gen col magg ten cav comm egr gent spett mr mrs ss cfr v vs es"""
    ),
    abbreviations=word_set(
        """ecc etc ca cit ibid ed sec secc ab vd op jr st inc ltd co spa srl lett cod proc civ pen
        lgs d.lgs reg prov fraz loc trad sgg segg"""
    ),
    before_numbers=word_set(
        "l n nn nr num art artt pag pagg p pp vol voll cap fig tab tav par tel"
    ),
    speech_verbs=word_set(
        """disse dice chiese chiede domandò rispose risponde esclamò gridò mormorò sussurrò
        soggiunse aggiunse riprese replicò ripeté urlò"""
    ),
    clipped=word_set(
        """l' d' c' un' all' dall' dell' nell' sull' coll' quell' quest' po' mo' be' da' di' fa'
        va' sta' de' 'ndrangheta"""
    ),
    typed_accents=True,
    respell=_respell,
    split_clitics=_split_clitics,
    enclitics=_ENDINGS,
    suffix_rules=_suffix_rules,
    irregular_forms=_irregular_forms,
)
