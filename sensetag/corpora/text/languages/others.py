"""Languages with generic tokeniser rules, of which only the commonest words are known."""

import re
from functools import partial

from sensetag.corpora.text.languages.base import APOSTROPHE, Language, PartsOfSpeech, words
from sensetag.corpora.text.words import word_key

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


_ELIDED = rf"(?i)(?:[dlmnst]|qu){APOSTROPHE}(?=[aeiouhàèéíòóú])"
# Catalan's `donar-li` and `porta'l`, and Portuguese `disse-lhe`.
_PRONOUNS = {
    "ca": rf"-(?:[mtsn]e|l[oaie]|l[oe]s|[nv]os|us|hi|ho)|{APOSTROPHE}(?:[mtsnl]|[ln]s)",
    "pt": "-(?:[mts]e|lhes?|[nv]os|[ln]?[oa]s?)",
}


def _split_clitics(word: str, parts_of_speech: PartsOfSpeech, pronouns: str | None) -> list[str]:
    """Other apostrophes than in `l'home` are inside a word: `auto's`, `Ankara'da`, `s'ka`."""
    if elided := re.match(_ELIDED, word):
        return [elided[0], *_split_clitics(word[elided.end() :], parts_of_speech, pronouns)]
    found = pronouns and re.search(rf"(?i)(?<=.)(?:{pronouns})$", word)
    if found and "n" not in parts_of_speech(word_key(word)):
        return [*_split_clitics(word[: found.start()], parts_of_speech, pronouns), found[0]]
    return [word]


def generic(code: str | None) -> Language:
    return Language(
        common=words(_COMMON_WORDS.get(code or "", "")),
        titles=words("mr mrs ms mme dr dra prof sr sra hr dhr mevr ing st vs cf e.g i.e bijv"),
        abbreviations=words("etc enz jr inc ltd lda co ca"),
        before_numbers=words("no nr art fig vol p pp pág blz tel"),
        dotted_ordinals=code in words("cs da et eu fi hr hu is lv nb nn pl sk sl sr tr"),
        clipped=words("'t 's 'n 'k" if code == "nl" else ""),
        split_clitics=partial(_split_clitics, pronouns=_PRONOUNS.get(code or "")),
    )


OTHERS = {code: generic(code) for code in _COMMON_WORDS}
