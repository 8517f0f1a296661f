"""English words that say little about what a text means."""

_GROUPS = (
    "a an the this that these those some any each every either neither no all both such another",
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves u",
    "he him his himself she her hers herself it its itself they them their theirs themselves",
    "who whom whose which what when where why how whether whatever whoever",
    "someone somebody something anyone anybody anything everyone everybody everything",
    "be am is are was were been being have has had having do does did doing",
    "will would shall should can could may might must ought ca wo",
    "'s 're 've 'd 'll 'm n't not",
    "of in on at by for with about against between into through during before after to from",
    "up down out off over under upon onto within without among across along around per via",
    "and or but nor so yet if then than as because while although though unless until since",
    "there here also just very too only even still again more most much many other others etc",
)
STOP_WORDS = frozenset(" ".join(_GROUPS).split())
