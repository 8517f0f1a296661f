"""French, German and Spanish, and the general rules for all further languages.

French is tokenised as its treebanks are, but with `du` and `au` whole. Spanish pronouns stay on
their verbs, since wordnets list `irse` and lemmatisers know `dámelo`.
"""

import re
from functools import partial

from sensetag.corpora.text.languages.base import APOSTROPHE, Language, PartsOfSpeech, word_set
from sensetag.corpora.text.words import word_key

_FRENCH_ELIDED = rf"(?i)(?:[cçdjlmnst]|(?:jus|lors|puis|quoi|pres|quel)?qu){APOSTROPHE}(?=.)"
_FRENCH_PRONOUNS = (
    r"(?:-t)?-"
    r"(?:je|tu|ils?|elles?|on|[nv]ous|ce|[mt]oi|lui|leur|les?|la|y|en|ci|là"
    rf"|[mt]{APOSTROPHE}en)"
)
_FRENCH_WHOLE = word_set(
    """c'est-à-dire quelqu'un quelqu'une quelques-uns quelques-unes presqu'île rendez-vous
    chez-moi chez-nous au-delà par-delà peut-être celui-ci celle-ci ceux-ci celles-ci celui-là
    celle-là ceux-là celles-là qu'en-dira-t-on vis-à-vis là-bas là-haut au-dessus au-dessous
    moi-même toi-même lui-même elle-même soi-même nous-mêmes vous-mêmes eux-mêmes elles-mêmes"""
)
# Other apostrophes than in `l'home` are inside a word: `auto's`, `Ankara'da`, `s'ka`.
_ELIDED = rf"(?i)(?:[dlmnst]|qu){APOSTROPHE}(?=[aeiouhàèéíòóú])"
# Catalan's `donar-li` and `porta'l`, and Portuguese `disse-lhe`.
_PRONOUNS = {
    "ca": rf"-(?:[mtsn]e|l[oaie]|l[oe]s|[nv]os|us|hi|ho)|{APOSTROPHE}(?:[mtsnl]|[ln]s)",
    "pt": "-(?:[mts]e|lhes?|[nv]os|[ln]?[oa]s?)",
}


def _split_clitics(
    elided: str,
    pronouns: str | None,
    whole: frozenset[str],
    word: str,
    parts_of_speech: PartsOfSpeech,
) -> list[str]:
    """Return a word cut after what matches `elided`, and before what matches `pronouns`."""
    if whole and word_key(word) in whole:
        return [word]
    split = partial(_split_clitics, elided, pronouns, whole, parts_of_speech=parts_of_speech)
    prefix = re.match(elided, word)
    if prefix:
        return [prefix[0], *split(word[prefix.end() :])]
    suffix = pronouns and re.search(rf"(?i)(?<=.)(?:{pronouns})$", word)
    if suffix and "n" not in parts_of_speech(word_key(word)):
        return [*split(word[: suffix.start()]), suffix[0]]
    return [word]


def _split_german_clitics(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    """Return `geht's`, which is `geht es`, as two words."""
    return [word[:-2], word[-2:]] if re.fullmatch(rf".+{APOSTROPHE}s", word) else [word]


FRENCH = Language(
    common=word_set(
        """le la les un une des du de et est en que qui dans pour pas sur au aux avec ce cette ces
        il elle ils elles je tu nous vous on ne se sa son ses leur leurs mais ou où par plus sont
        été était ont a à y comme tout très pendant après quand si lui mon me or as c'est l d qu
        n'est n'a j'ai cet ma mes notre votre être avait fait sans sous chez entre aussi même tous
        bien dont depuis avant deux suis ai peu"""
    ),
    connectives=word_set("le la les un une des du de à au aux et ou que dans pour sur avec par en"),
    titles=word_set("M MM mme mmes mlle mlles Me mgr dr pr prof st ste cf ex av bd"),
    abbreviations=word_set("etc apr env éd ibid cie janv févr avr juill oct nov déc j.-c"),
    before_numbers=word_set("art p pp no vol chap fig t tél"),
    speech_verbs=word_set("dit demanda demande répondit répond cria murmura ajouta reprit fit"),
    clipped=word_set("l' d' c' j' m' n' s' t' qu' jusqu' lorsqu' puisqu'"),
    compounds=_FRENCH_WHOLE,
    split_clitics=partial(_split_clitics, _FRENCH_ELIDED, _FRENCH_PRONOUNS, _FRENCH_WHOLE),
)

GERMAN = Language(
    common=word_set(
        """der die das den dem des ein eine einen einem einer und ist nicht zu von mit sich auf für
        im in an am auch es er sie wir ich du ihr aber als dass daß wenn wie nach bei aus um war
        wird wurde werden sind hat haben hatte noch nur oder über vor zum zur so was dann doch sein
        seine diese man sehr eines ihre ihm ihn mir mich uns mein meine dieser kein keine durch
        unter gegen ohne schon immer wieder hier kann habe waren weil denn bis vom beim"""
    ),
    connectives=word_set(
        "der die das den dem des ein eine einen einem einer und oder von mit für im in am zum zur"
    ),
    titles=word_set("dr prof hr fr frl st bzw vgl ca sog ggf evtl inkl bspw z.b d.h u.a z d u"),
    abbreviations=word_set(
        "usw etc str jh mio mrd hrsg geb gest chr co jan feb aug sept okt nov dez"
    ),
    before_numbers=word_set("nr art abs abb bd kap tab tel s"),
    dotted_ordinals=True,
    speech_verbs=word_set(
        "sagte sagt fragte fragt rief antwortete erwiderte flüsterte meinte schrie"
    ),
    split_clitics=_split_german_clitics,
)

SPANISH = Language(
    common=word_set(
        """el la los las un una de del al y en que es por con para no se su sus lo le como más pero
        este esta esto estos ese fue son ha han hay muy ya yo él ella ellos cuando también sin sobre
        entre porque está están era había desde hasta todo mi me a he si
        unos unas nos les esa eso estas donde qué así ni ser sido fueron tiene tienen estaba todos
        otro otra cada dos durante después según aunque mucho ahora"""
    ),
    connectives=word_set("el la los las un una de del al a y o en que por con para su sus"),
    titles=word_set("sr sra sres srta dr dra D Dña prof lic ing gral sto sta av avda ej cf vs"),
    abbreviations=word_set("etc ud uds vd vds ee uu ee.uu cía ed aprox dpto admón"),
    before_numbers=word_set("art núm no pág págs p pp vol cap fig tel"),
    speech_verbs=word_set("dijo dice preguntó respondió contestó exclamó gritó murmuró añadió"),
)

# Of these languages, only the commonest words are known.
_COMMON_WORDS = {
    "bg": "и в на да се не за от с че е са по това като ще но към той тя беше който",
    "ca": """el la els les un una de del dels i en que és per amb no es al als com més però aquest
        aquesta va ha han són també seu seva hi ho molt a on""",
    "cs": """a se na je že v ve s z o k do to pro ale jako by byl byla jsou jsem který která které
        také nebo jak po od při jeho už když není""",
    "da": """og i at det er en et til på af for med den de som ikke der har jeg han hun var vi fra
        sig men kan blev efter også meget ud op hvad mig her""",
    "fi": """ja on ei se että oli hän ovat mutta kun niin myös kuin ole joka tai sen ovat tämä
        mukaan vain jo nyt kanssa olla hänen minä jos sekä ollut he""",
    "hr": """i je u se na da za su od s sa ne a to koji koja koje što kao iz ali bi će bio bila ili
        nije sam samo kako on""",
    "hu": """a az és hogy nem is egy meg de van volt ez csak már el még mint ki vagy azt be ha kell
        sem most nagyon után szerint""",
    "id": """yang dan di dengan untuk dari ini itu tidak dalam pada ke akan adalah juga saya oleh
        ada mereka sudah karena bisa atau kami telah""",
    "la": """et in est non ad ut cum quod qui quae sed si ab ex de esse sunt enim autem atque nec
        quam hoc per etiam eius erat aut neque a an his""",
    "nb": """og i å at det er en et til på av for med den de som ikke har jeg han hun var vi fra seg
        men kan ble etter også mye ut opp hva meg her""",
    "nl": """de het een en van in is dat op te zijn voor met niet aan er ook als maar om bij naar
        die dit ik je hij zij ze we wij was werd wordt heeft hebben uit nog door over dan geen of
        had""",
    "pl": """i w z na się nie do to że jest o a jak ale po co od za przez dla czy tak już jego był
        była są oraz który która tylko jej tym by on my""",
    "pt": """o a os as um uma de do da dos das e em no na nos que é não para com por se ao mais mas
        como foi são seu sua ele ela eu você muito também já está pelo pela quando isso tem me""",
    "ro": """și şi de în la a cu pe că nu un o din este să se care pentru mai au fost sunt dar ca
        lui sau prin acest după foarte are an""",
    "ru": "и в не на я что он с как а то это по но она они к у из за от был было его для мы",
    "sv": """och i att det är en ett till på av för med den de som inte har jag han hon var vi från
        sig men kan blev efter också mycket om så""",
    "tr": """ve bir bu da de için ile çok daha olarak gibi ama en ne o ben var değil kadar sonra
        olan her mi ise diye yok""",
    "uk": "і в у не на я що він з як а це та але вона вони до із за від був було його для ми",
}


def generic(code: str | None) -> Language:
    """Return the rules for a language that has none of its own."""
    return Language(
        common=word_set(_COMMON_WORDS.get(code or "", "")),
        titles=word_set("mr mrs ms mme dr dra prof sr sra hr dhr mevr ing st vs cf e.g i.e bijv"),
        abbreviations=word_set("etc enz jr inc ltd lda co ca"),
        before_numbers=word_set("no nr art fig vol p pp pág blz tel"),
        dotted_ordinals=code in word_set("cs da et eu fi hr hu is lv nb nn pl sk sl sr tr"),
        clipped=word_set("'t 's 'n 'k" if code == "nl" else ""),
        split_clitics=partial(_split_clitics, _ELIDED, _PRONOUNS.get(code or ""), frozenset()),
    )


OTHERS = {code: generic(code) for code in _COMMON_WORDS}
