"""Italian inflection as suffix rules. They overgenerate: a lexicon keeps the lemmas that exist."""

import re
from collections.abc import Iterable, Iterator

from sensetag.corpora.text.languages.base import Rule

_NOMINAL = {
    "na": "i:o i:e e:a i:a i:io chi:co ghi:go che:ca ghe:ga ce:cia ge:gia trici:trice",
    "a": "a:o e:o che:co ghe:go",
    "n": "trice:tore trici:tore essa:e esse:e essa:o",
}
_FUTURE = "ò ai à emo ete anno ei esti ebbe emmo este ebbero"
# These follow the conjugation's own vowel.
_PAST = "vo vi va vamo vate vano sti mmo ste rono ssi sse ssimo ssero te"
_OTHER_ENDINGS = {
    "are": "o i a iamo ano ino iate ai ò ato ata ati ante anti",
    "ere": """o i e a iamo ono ano iate ei é è ea eano ette ettero uto uta uti ute iuto iuta iuti
        ente enti""",
    "ire": "o i e a iamo ono ano iate ii ì ito ita iti isco isci isce iscono isca iscano ente enti",
}
_CLITICS = "lo la li le ne gli mi ti si ci vi"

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


def irregular_forms() -> Iterator[Rule]:
    """Whole words with their lemmas."""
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


def suffix_rules() -> Iterator[Rule]:
    for pos, pairs in _NOMINAL.items():
        yield from ((ending, replacement, pos) for ending, replacement in _pairs(pairs))
    yield from ((ending, replacement, "na") for ending, replacement in _pairs(_TRUNCATED))
    for vowel in "oaie":
        yield from ((f"issim{vowel}", replacement, "a") for replacement in "oe")
    yield from _with_truncations(_verb_rules(), shortest=2)
    yield from (rule for rule in irregular_forms() if len(rule[0]) >= _SHORTEST_IN_COMPOUNDS)


def _with_truncations(rules: Iterable[Rule], shortest: int) -> Iterator[Rule]:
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
    for infinitive in _OTHER_ENDINGS:
        for ending in _regular_endings(infinitive):
            # Wordnets list some verbs only as reflexives: accorgersi.
            yield from ((ending, verb, "v") for verb in (infinitive, f"{infinitive[:2]}si"))
            if infinitive == "are" and ending[0] in "ei":
                # Spelling keeps the stem's sound: cerchi, mangerò.
                yield from ((f"h{ending}", "are", "v"), (ending, "iare", "v"))


def _regular_endings(infinitive: str) -> list[str]:
    vowel = infinitive[0]
    future_stems = {"a": ["er"], "e": ["er", "r"], "i": ["ir"]}[vowel]
    bare = (infinitive[:2], "ando" if vowel == "a" else "endo")
    return [
        infinitive,
        *_OTHER_ENDINGS[infinitive].split(),
        *(vowel + ending for ending in _PAST.split()),
        *(stem + ending for stem in future_stems for ending in _FUTURE.split()),
        *(stem + clitic for stem in bare for clitic in ["", *_CLITICS.split()]),
    ]


def _pairs(text: str) -> list[tuple[str, str]]:
    return [(left, right) for left, _, right in (pair.partition(":") for pair in text.split())]
