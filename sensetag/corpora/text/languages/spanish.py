"""Spanish. Pronouns stay on their verbs, as wordnets list `irse` and lemmatisers know `dámelo`."""

from sensetag.corpora.text.languages.base import Language, words

SPANISH = Language(
    common=words(
        """el la los las un una de del al y en que es por con para no se su sus lo le como más pero
        este esta esto estos ese fue son ha han hay muy ya yo él ella ellos cuando también sin sobre
        entre porque está están era había desde hasta todo mi me a he si
        unos unas nos les esa eso estas donde qué así ni ser sido fueron tiene tienen estaba todos
        otro otra cada dos durante después según aunque mucho ahora"""
    ),
    connectives=words("el la los las un una de del al a y o en que por con para su sus"),
    titles=words("sr sra sres srta dr dra D Dña prof lic ing gral sto sta av avda ej cf vs"),
    abbreviations=words("etc ud uds vd vds ee uu ee.uu cía ed aprox dpto admón"),
    before_numbers=words("art núm no pág págs p pp vol cap fig tel"),
    speech_verbs=words("dijo dice preguntó respondió contestó exclamó gritó murmuró añadió"),
)
