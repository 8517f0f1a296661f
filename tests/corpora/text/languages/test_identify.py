import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.text.languages import LANGUAGES, identify, plainly_other
from sensetag.corpora.text.languages.codes import NAMES

TEXTS = {
    "en": "The baker said that she would open the shop when it was light.",
    "de": "Die Bäckerin sagte, dass sie den Laden nicht vor dem Morgen öffnen wird.",
    "fr": "La boulangère a dit que les pains sont dans le four et que tout est prêt.",
    "es": "La panadera dijo que los panes están en el horno y que todo está listo para su hija.",
    "it": "La fornaia ha detto che il pane è nel forno e che non si vende prima delle sei.",
    "pt": "A padeira disse que o pão já está no forno e que não é para vender com pressa.",
    "nl": "De bakker zei dat het brood nog in de oven ligt en dat hij niet voor zes uur opent.",
    "sv": "Bagaren sa att brödet är i ugnen och att hon inte öppnar för tidigt.",
    "pl": "Piekarz powiedział, że chleb jest już w piecu i że nie otworzy się przez godzinę.",
    "ru": "Пекарь сказал, что хлеб уже в печи и что он не откроет лавку, как это было вчера.",
    "el": "Ο φούρναρης είπε ότι το ψωμί είναι στον φούρνο.",
    "zh": "面包师说面包已经在烤箱里了。",
    "ja": "パン屋はパンがもう窯に入っていると言った。",
    "ar": "قال الخباز إن الخبز في الفرن.",
}


@pytest.mark.parametrize("code", TEXTS)
def test_plain_text_is_identified(code):
    assert identify(TEXTS[code]) == code
    assert identify(unicodedata.normalize("NFD", TEXTS[code] + "\r\n") * 500) == code


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Die hard, man. War hat den.",
        "Juan de la Cruz\nAna del Río\nLuis de los Santos\nOrtega y Gasset\nPilar de las Heras",
        "AL DE LA MA MI NE UN EU",
        "omg ya lol im so ded rn ma ha ha @el_toro #que",
        "for el in es: de = la(el, en); y = se[de]",
        "I haue no hope, yet my loue doth liue, & vnto thee I giue it.",
        'She said "je ne sais pas ce que vous voulez" and left.',
        "He wrote 面包师说面包已经在烤箱里了",
        "chili con carne, café au lait, pie à la mode, crème de la crème, eau de vie",
        "𝐁𝐢𝐠 𝐬𝐚𝐥𝐞 ｔｏｄａｙ ¯\\_(ツ)_/¯",
    ],
)
def test_odd_english_is_never_another_language(text):
    assert identify(text) in ("en", None)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Der Hund bellt. " * 40),
        ("de", "Die Kinder spielen im Garten. Das Wetter war schön.\n" * 400),
        (
            "it",
            "Stanze ampie, pulizia scarsa.\nOttimo cibo.\nPersonale scortese.\nTutto bene. " * 2,
        ),
        (
            "fr",
            "Chambre propre, personnel aimable.\nRepas froid.\nLit confortable, belle vue. " * 2,
        ),
        (
            "es",
            "Habitación limpia.\nComida fría, servicio lento.\nCama cómoda, buenas vistas. " * 2,
        ),
        (None, "Clean room, friendly staff.\nCold dinner, slow service.\nGreat pizza, nice pasta."),
        (None, "Mario Rossi\nBianca Ferrari\nFranco Bello\nRosa Conti\nLuca Neri\nAnna di Leo"),
    ],
    ids=["de", "de long", "it", "fr", "es", "English", "names"],
)
def test_text_with_few_distinct_common_words_is_identified(code, text):
    assert plainly_other(text, "en") == code


def test_only_a_plainly_other_language_is_named():
    assert [plainly_other(TEXTS["en"], code) for code in ("it", "en", None)] == ["en", None, None]
    # Galician is close to Portuguese, and Norwegian to Swedish.
    assert plainly_other(TEXTS["pt"], "gl") is plainly_other(TEXTS["sv"], "nb") is None


def test_a_foreign_preface_does_not_decide():
    assert identify((TEXTS["fr"] + " ") * 100 + (TEXTS["en"] + " ") * 2000) == "en"


@given(st.text())
def test_any_text_gets_a_named_language_or_none(text):
    assert identify(text) in {*NAMES, None} >= LANGUAGES.keys()
