"""French, tokenised as the French treebanks are, but with `du` and `au` whole."""

import re

from sensetag.corpora.text.languages.base import APOSTROPHE, Language, PartsOfSpeech, words
from sensetag.corpora.text.words import word_key

_ELIDED = rf"(?i)(?:[cçdjlmnst]|(?:jus|lors|puis|quoi|pres|quel)?qu){APOSTROPHE}(?=.)"
_PRONOUN = (
    r"(?i)(?<=.)(?:-t)?-"
    r"(?:je|tu|ils?|elles?|on|[nv]ous|ce|[mt]oi|lui|leur|les?|la|y|en|ci|là"
    rf"|[mt]{APOSTROPHE}en)$"
)
_WHOLE = words(
    """c'est-à-dire quelqu'un quelqu'une quelques-uns quelques-unes presqu'île rendez-vous
    chez-moi chez-nous au-delà par-delà peut-être celui-ci celle-ci ceux-ci celles-ci celui-là
    celle-là ceux-là celles-là qu'en-dira-t-on vis-à-vis là-bas là-haut au-dessus au-dessous
    moi-même toi-même lui-même elle-même soi-même nous-mêmes vous-mêmes eux-mêmes elles-mêmes"""
)


def _split_clitics(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    if word_key(word) in _WHOLE:
        return [word]
    if elided := re.match(_ELIDED, word):
        return [elided[0], *_split_clitics(word[elided.end() :], parts_of_speech)]
    if (pronoun := re.search(_PRONOUN, word)) and "n" not in parts_of_speech(word_key(word)):
        return [*_split_clitics(word[: pronoun.start()], parts_of_speech), pronoun[0]]
    return [word]


FRENCH = Language(
    common=words(
        """le la les un une des du de et est en que qui dans pour pas sur au aux avec ce cette ces
        il elle ils elles je tu nous vous on ne se sa son ses leur leurs mais ou où par plus sont
        été était ont a à y comme tout très pendant après quand si lui mon me or as c'est l d qu
        n'est n'a j'ai cet ma mes notre votre être avait fait sans sous chez entre aussi même tous
        bien dont depuis avant deux suis ai peu"""
    ),
    connectives=words("le la les un une des du de à au aux et ou que dans pour sur avec par en"),
    titles=words("M MM mme mmes mlle mlles Me mgr dr pr prof st ste cf ex av bd"),
    abbreviations=words("etc apr env éd ibid cie janv févr avr juill oct nov déc j.-c"),
    before_numbers=words("art p pp no vol chap fig t tél"),
    speech_verbs=words("dit demanda demande répondit répond cria murmura ajouta reprit fit"),
    clipped=words("l' d' c' j' m' n' s' t' qu' jusqu' lorsqu' puisqu'"),
    compounds=_WHOLE,
    split_clitics=_split_clitics,
)
