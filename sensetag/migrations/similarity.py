"""What the similarity models stored by 0.1.0 and 0.2.0 need, to give the scores that they gave."""

import re
from typing import Any

from sensetag.corpora.text.languages.base import word_set
from sensetag.similarity.rules import Rules

# The settings that such a model may lack. 0.1.0 averaged an encoder's tokens, in floats.
MISSING_SETTINGS: dict[str, Any] = {"rules": "0.2", "plain_encoder": True}

_NEGATORS = word_set(
    "not n't no non never nobody nothing none nowhere neither nor without cannot can't won't dont "
    "cant doesnt didnt isnt wasnt arent hardly barely scarcely rarely seldom lack lacks lacked "
    "lacking"
)
_IDLE_NEGATION = re.compile(
    r"\b(not (only|just|merely|to mention)|or not|(no|without( a)?) (doubt|matter|wonder|less)"
    r"|nothing but|none other|not (much )?(more|less) than"
    r"|^no(?= (i|you|he|she|it|we|they|the|that|this|thanks)\b))\b"
)
_IMPLIED_NEGATION = re.compile(
    r"\b((fail|refus|declin|neglect)(e?s|ed|e|ing)?|unable|impossible|unlikely|yet)(?= to )"
    r"|\b(free|devoid|opposite) (of|from)\b|\bden(y|ies|ied)\b|\bno (one|longer)\b"
    r"|\b(false|untrue)(?= that )"
)
_SCALES = (
    "good great excellent wonderful fantastic amazing awesome brilliant superb perfect lovely nice "
    "delicious outstanding fine | bad terrible awful horrible dreadful poor lousy disgusting "
    "disappointing atrocious appalling mediocre",
    "happy glad delighted pleased thrilled satisfied | sad angry upset furious miserable annoyed "
    "disappointed",
    "love like enjoy adore admire | hate dislike detest loathe despise",
    "support back favour favor endorse praise welcome defend | oppose criticise criticize condemn "
    "attack reject denounce",
    "help benefit protect cure | harm hurt damage hinder endanger",
    "cause promote encourage allow permit | prevent block discourage ban forbid prohibit",
    "pass succeed win | fail lose",
    "survive live alive save | die dead perish kill",
    "hot warm boiling | cold cool freezing chilly",
    "rise raise increase grow soar surge climb jump gain boost double | fall drop decrease decline "
    "cut reduce lower shrink plunge plummet slump sink tumble halve",
    "build create | destroy demolish",
    "hire recruit | fire sack dismiss",
    "friendly polite kind helpful | rude hostile nasty cruel",
    "safe harmless healthy | risky harmful toxic deadly",
    "profit surplus gain victory | loss deficit defeat",
)

RULES_0_2 = Rules(
    name="0.2",
    negators=_NEGATORS,
    privatives=frozenset(),
    rewrites=((_IDLE_NEGATION, ""), (_IMPLIED_NEGATION, "not")),
    scales=_SCALES,
    judgements=(),
    is_broad=False,
    ceilings={"negation": 1.8, "opposites": 1.8, "numbers": 1.8, "roles": 1.8},
)
