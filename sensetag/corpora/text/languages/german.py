"""German."""

import re

from sensetag.corpora.text.languages.base import APOSTROPHE, Language, PartsOfSpeech, words


def _split_clitics(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    """`geht's` is `geht es`."""
    return [word[:-2], word[-2:]] if re.fullmatch(rf".+{APOSTROPHE}s", word) else [word]


GERMAN = Language(
    common=words(
        """der die das den dem des ein eine einen einem einer und ist nicht zu von mit sich auf für
        im in an am auch es er sie wir ich du ihr aber als dass daß wenn wie nach bei aus um war
        wird wurde werden sind hat haben hatte noch nur oder über vor zum zur so was dann doch sein
        seine diese man sehr eines ihre ihm ihn mir mich uns mein meine dieser kein keine durch
        unter gegen ohne schon immer wieder hier kann habe waren weil denn bis vom beim"""
    ),
    connectives=words(
        "der die das den dem des ein eine einen einem einer und oder von mit für im in am zum zur"
    ),
    titles=words("dr prof hr fr frl st bzw vgl ca sog ggf evtl inkl bspw z.b d.h u.a z d u"),
    abbreviations=words("usw etc str jh mio mrd hrsg geb gest chr co jan feb aug sept okt nov dez"),
    before_numbers=words("nr art abs abb bd kap tab tel s"),
    dotted_ordinals=True,
    speech_verbs=words("sagte sagt fragte fragt rief antwortete erwiderte flüsterte meinte schrie"),
    split_clitics=_split_clitics,
)
