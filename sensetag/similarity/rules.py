"""The word lists and settings by which contradictions are found and scored.

The lists are model-written. Patterns read a sentence as `split_words` gives it: in lower case,
without punctuation or hyphens, and with `n't` as a word.
"""

import re
from dataclasses import dataclass

from sensetag.corpora.text.languages.base import word_set


@dataclass(frozen=True)
class Rules:
    """A stored model names its rules, so a set that has been released never changes.

    A *scale* is a string of two poles, with a bar between them. A word is a near synonym of those
    at its own pole, and an opposite of those at the other.

    Attributes:
        name: The name under which a stored model records this set.
        negators: The words that deny what follows.
        rewrites: Patterns and their replacements, which are applied in turn to a sentence.
        scales: Everyday opposites, most of which WordNet does not link.
        judgements: Scales from praise to blame, from which any adjective's valence is learnt.
        is_broad: Whether words also match and oppose through their derivations, near synonyms,
            rarer senses and valences.
        ceilings: For each kind of contrast, what a sure one leaves of a score of 4. It must be
            under what paraphrases get.
    """

    name: str
    negators: frozenset[str]
    rewrites: tuple[tuple[re.Pattern[str], str], ...]
    scales: tuple[str, ...]
    judgements: tuple[str, ...]
    is_broad: bool
    ceilings: dict[str, float]


def _any_of(*patterns: str) -> re.Pattern[str]:
    """Return the pattern that matches any of these, as whole words."""
    return re.compile(rf"(?<!\S)(?:{'|'.join(patterns)})(?!\S)")


_NEGATORS = word_set(
    """not n't no non never nobody nothing none nowhere neither nor without cannot can't won't
    shan't dont cant wont doesnt didnt isnt wasnt arent werent aint hasnt havent hadnt couldnt
    wouldnt shouldnt hardly barely scarcely rarely seldom lack lacks lacked lacking"""
)
_DETERMINER = r"(an?|the|this|that|these|those|my|your|his|her|its|our|their)"
_BE = r"(am|is|are|was|were|be|been|'s|'re|'m)"
_CANNOT = r"(cannot|can't|could not|could n't)"
_COMPARATIVE = r"(more |\w+er($| (to|with|about|if) ))"
# What follows `less than` in a comparison, and not in `less than helpful`.
_COMPARED = (
    rf"({_DETERMINER}|i|you|he|she|it|we|they|me|him|us|them|mine|yours|ours|theirs|in|at|on|for"
    r"|\d\S*|zero|half|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)ty|what|when|expected|planned|predicted|forecast"
    r"|usual|normal|average|before|last|ever|others?|most|previous\w*|yesterday|any\w*|some\w*)"
    r"(?!\S)"
)

# These look like denials, and deny nothing.
_IDLE_NEGATIONS = _any_of(
    r"(not|n't) (only|just|merely|to mention)",
    r"or not",
    r"in no time",
    r"(no|without( a)?) (doubt|matter|wonder|less|fail|question)( than)?",
    r"nothing (short of|less than|if not)",
    r"(nothing|nobody|no one|none) (but|except)",
    r"none other( than)?",
    r"(not|n't|no) (much )?(more|less|fewer) than",
    rf"{_CANNOT} (help but|help(?= \w+ing)|wait to)",
    # Superlatives: `could not be better`, `never had a better meal`, `cannot thank you enough`.
    rf"{_CANNOT} (have been|'ve been|be)(?= {_COMPARATIVE})",
    rf"{_CANNOT} (have )?(asked?|hoped?|wish(ed)?) for(?= (an? )?(more|\w+er)(?!\S))",
    rf"{_CANNOT}(?= agree (\S+ ){{0,3}}more$)",
    rf"{_CANNOT}(?= (recommend|thank|praise|stress|emphasi[sz]e) (\S+ ){{0,5}}enough$)",
    r"never(?= (been|felt|had|seen|tasted|eaten) (an? )?(better|happier|nicer|finer)(?!\S))",
    # Tag questions. `That isn't it` is none.
    r"(?<!this )(?<!that )(\w+ n't|can't|won't) (it|he|she|we|they)$",
    r"(do|did|are|have) n't you$",
    r"^no(?= (i|you|he|she|it|we|they|the|that|this|thanks)(?!\S))",
)
# Idioms, by the word of the scales that each stands for.
_IDIOMS = {
    "punctual": r"on (time|schedule)",
    "broken": r"out of (order|service)",
    "outdated": r"out of date|old fashioned",
    "modern": r"up to date",
    "useless": r"(of )?no use|a waste of (time|money)",
    "hate": rf"{_CANNOT} (stand|bear|abide)(?! (up|on|in|by|still))",
    "poor": r"second rate|(sub|below) par|(leaves?|left) (much|a lot|something) to be desired",
}
# These deny a word of their own, or need the word before them.
_FREE_OF = _any_of(r"(sugar|gluten|fat|dairy|alcohol|smoke|pain|stress|risk|error|bug|dust) free")
_TOO_TO = _any_of(r"too (\w+) to")
_NO_HELP = _any_of(rf"{_BE} (of )?(no|little|not much|not any|n't much|n't any) help")
_OUT_OF = _any_of(
    rf"{_BE} ((all |clean |completely )?out of|(miles|light years) (away )?from)"
    rf"(?! {_DETERMINER} )"
)
# Before a singular noun with no determiner, `little` is an amount: `has little experience`.
_HAS_LITTLE = _any_of(
    r"(ha(?:s|ve|d)|(?:show|offer|provid)\w*|ma[dk]es?|g[ai]ves?) (very |precious )?"
    r"(little|scant|zero)(?= \w+([^\Ws]|ss)($| (in|of|for|to|with|on|about) ))"
)
_LESS_THAN = _any_of(
    rf"(an?|{_BE}|(?:seem|look|sound|prove)\w*|felt|feels?)"
    rf" (rather |somewhat |far )?(less|other) than(?! {_COMPARED})"
)
_DENIALS = _any_of(
    r"(far( away)?|a far cry|a long way|distant) from( being)?",
    r"(anything|everything) (but|other than)",
    r"by no (means|stretch( of the imagination)?)|in no (way|sense|respect)|at no (time|point)",
    r"under no circumstances|on no account|no (way|one|longer)|none too",
    r"(nowhere|nothing) (near|close to|like)( being)?",
    r"(the )?(very |exact |complete )?(opposite|reverse|antithesis) (of|from)",
    r"the (furthest|farthest) thing from",
    r"(f[ae]ll\w*|stop\w*) (\w+ )?short of( being)?",
    r"(free|devoid|bereft|deprived|incapable|short|absence|shortage|dearth) (of|from)",
    r"(short|low) on|(wanting|deficient) in",
    rf"(ran|runs?|running) out of(?! {_DETERMINER} )",
    r"(very |precious )?(little|scant|zero)(?= (use|help|value|effect|interest|importance|sense"
    r"|hope|chance|patience|respect|regard|evidence|doubt|attention|taste|flavou?r|charm)(?!\S))",
    rf"missing(?= ({_DETERMINER}|any) )",
    r"((fail|refus|declin|neglect|ceas|omitt?)(e?s|ed|e|ing)?|forg[eo]ts?)(?= to )",
    r"(unable|unwilling|impossible|unlikely|yet|failure|refusal|inability)(?= to )",
    r"(stop(s|ped)?|quits?|cease[sd]?|avoid(s|ed)?|g[ai]ves? up)(?= \w{2,}(?<!th)ing(?!\S))",
    r"((refrain|abstain)\w*|prevented|barred) from",
    r"den(y|ies|ied)|(i|we) doubt|(false|untrue|a myth|a lie)(?= that )",
    r"(wrong|untrue|a mistake|a lie|a stretch) to (say|call|think|claim)",
    r"the last (thing|person|place|word) (i|you|anyone) (would|'d|could) (call|describe as)",
    r"((i|we) wish|if only)(?= .*\b(had been|was|were)(?!\S))",
    rf"(could|should) (have been|'ve been|be)(?= {_COMPARATIVE})",
    rf"less than(?= (?!{_COMPARED})\w+(ly|ful|ive|ble|ous|ing|ed|ic)$)",
)
# These stand between a denial and the word that it denies.
_FILLERS = _any_of(
    r"(what )?(i|you|we|one|anyone) (would|'d|could|might) (call|describe as)",
    r"be (called|described as|considered)",
    r"(in )?the (least|slightest)( bit)?|(a|one) bit|at all|by any (means|stretch)|whatsoever",
    r"exactly|remotely|particularly|especially|really|quite|entirely|terribly|overly|altogether",
    r"completely|totally|absolutely|extremely|certainly|definitely|truly|utterly|incredibly",
)
_DOUBLE_DENIAL = _any_of(r"(not|n't|never|hardly|rarely|seldom|cannot|can't|won't) +not")

_JUDGEMENTS = (
    "good great excellent wonderful fantastic amazing awesome brilliant superb perfect lovely "
    "nice outstanding fine terrific marvellous marvelous splendid fabulous exceptional impressive "
    "stellar ideal | bad terrible awful horrible dreadful poor lousy disappointing atrocious "
    "appalling mediocre abysmal dismal horrid horrendous rubbish inferior subpar shoddy dire",
    "pleasant enjoyable delightful agreeable charming fun | unpleasant nasty miserable nightmare "
    "ordeal disagreeable annoying irritating",
    "delicious tasty flavourful flavorful yummy appetising appetizing delectable scrumptious | "
    "disgusting bland tasteless inedible revolting gross foul vile flavourless flavorless insipid",
    "happy glad delighted pleased thrilled satisfied cheerful joyful content merry elated "
    "overjoyed | sad unhappy angry upset furious miserable annoyed disappointed depressed gloomy "
    "glum dissatisfied heartbroken",
    "friendly polite kind helpful welcoming courteous hospitable gracious cordial amiable "
    "attentive considerate respectful accommodating caring warm pleasant | rude hostile nasty "
    "cruel surly unfriendly impolite insolent arrogant curt dismissive grumpy aloof frosty mean "
    "obnoxious abrupt indifferent",
    "clean spotless immaculate tidy neat pristine hygienic | dirty filthy grubby messy grimy "
    "stained dusty squalid untidy smelly",
    "quiet silent peaceful calm tranquil hushed serene soft | noisy loud deafening rowdy raucous "
    "chaotic",
    "comfortable comfy cosy cozy snug | uncomfortable lumpy painful",
    "spacious roomy | cramped poky",
    "fresh crisp | stale rotten mouldy moldy spoiled spoilt rancid soggy",
    "beautiful pretty gorgeous attractive handsome stunning lovely elegant | ugly hideous "
    "unsightly unattractive shabby drab",
    "interesting fascinating exciting gripping thrilling entertaining engaging captivating "
    "compelling riveting | boring dull tedious monotonous tiresome dreary",
    "funny hilarious amusing comical witty | humourless humorless unfunny",
    "smart clever intelligent bright wise brilliant sensible | stupid dumb foolish silly idiotic",
    "brave courageous fearless bold daring | cowardly timid afraid scared frightened fearful",
    "honest truthful sincere trustworthy frank | dishonest deceitful liar corrupt crooked",
    "generous charitable | stingy mean miserly greedy selfish",
    "reliable dependable stable sturdy durable robust solid | unreliable flaky buggy faulty "
    "flimsy fragile erratic defective",
    "useful helpful valuable effective handy beneficial worthwhile | useless worthless pointless "
    "futile ineffective",
    "clear plain understandable lucid obvious | confusing vague unclear obscure ambiguous baffling",
    "correct right accurate true factual exact | wrong incorrect mistaken false erroneous untrue "
    "fictitious inaccurate",
    "safe harmless secure | dangerous risky harmful toxic deadly hazardous unsafe",
    "healthy well fit | sick ill unwell ailing unhealthy",
    "skilled competent capable professional efficient talented | incompetent inept clumsy sloppy "
    "careless amateurish",
    "remarkable breathtaking spectacular magnificent extraordinary memorable | unremarkable "
    "ordinary forgettable underwhelming",
    "plentiful abundant ample generous | meagre meager sparse skimpy scanty insufficient",
    "gentle mild tame docile | harsh fierce ferocious violent savage aggressive",
    "obedient | naughty unruly",
    "confident assured | insecure shy",
    "humble modest | conceited vain smug",
    "reasonable fair | outrageous exorbitant extortionate absurd ridiculous",
    "careful cautious thorough | careless reckless negligent",
    "convenient | awkward",
    "hardworking diligent industrious | lazy idle",
    "successful succeed success triumph thrive flourish work | fail failure flop disaster fiasco",
    "love like enjoy adore admire fond | hate dislike detest loathe despise",
)
_SCALES = (
    "cheap inexpensive affordable economical bargain | expensive costly pricey overpriced dear",
    "fast quick rapid swift prompt speedy brisk | slow sluggish",
    "punctual early timely prompt | late delayed overdue",
    "easy simple straightforward effortless | difficult hard tough challenging complicated "
    "complex tricky demanding",
    "big large huge enormous giant vast massive gigantic spacious roomy | small little tiny "
    "minuscule cramped",
    "tall high | short low",
    "long lengthy | short brief",
    "wide broad | narrow",
    "thick fat plump obese overweight | thin slim skinny slender",
    "heavy weighty | light lightweight",
    "strong powerful mighty muscular | weak feeble frail",
    "rich wealthy affluent prosperous | poor broke penniless destitute",
    "hot warm boiling scorching steaming | cold cool freezing chilly icy frozen lukewarm",
    "dry arid parched | wet damp soaked moist soggy drenched humid",
    "bright sunny light luminous | dark dim gloomy cloudy overcast rainy murky",
    "new modern contemporary recent current | old ancient outdated dated obsolete antiquated",
    "new | worn battered threadbare",
    "talkative chatty outgoing | reserved taciturn quiet",
    "young youthful | old elderly aged",
    "full crowded packed busy bustling | empty deserted vacant",
    "open | closed shut locked",
    "near close nearby | far distant remote",
    "soft tender | hard tough firm",
    "smooth | rough bumpy",
    "sweet sugary | sour bitter",
    "calm relaxed | nervous anxious tense stressed worried agitated",
    "energetic lively rested refreshed | tired exhausted weary sleepy",
    "awake | asleep sleep",
    "common frequent usual ordinary | rare unusual uncommon scarce",
    "always constantly often frequently | occasionally",
    "important essential crucial vital | trivial unimportant irrelevant",
    "same identical similar alike | different",
    "present | absent missing",
    "work function operational intact | broken dead",
    "innocent acquit | guilty convict",
    "support back favour favor endorse praise welcome defend | oppose criticise criticize condemn "
    "attack reject denounce",
    "accept approve agree | reject refuse disagree veto",
    "help benefit protect cure | harm hurt damage hinder endanger",
    "cause promote encourage allow permit | prevent block discourage ban forbid prohibit",
    "pass succeed win victorious | fail lose",
    "survive live alive save | die dead perish kill",
    "rise raise increase grow soar surge climb jump gain boost double | fall drop decrease "
    "decline cut reduce lower shrink plunge plummet slump sink tumble halve",
    "improve recover | worsen deteriorate",
    "build create | destroy demolish",
    "repair fix mend | break wreck",
    "start begin commence | stop end finish cease",
    "arrive come enter | leave depart exit",
    "remember recall | forget",
    "find | lose misplace",
    "catch | miss",
    "laugh smile | cry weep frown",
    "whisper murmur | shout yell scream",
    "hire recruit | fire sack dismiss",
    "friend ally | enemy foe",
    "profit surplus gain victory | loss deficit defeat",
)

RULES = Rules(
    name="0.3",
    negators=_NEGATORS,
    rewrites=(
        (_IDLE_NEGATIONS, ""),
        *((_any_of(idiom), word) for word, idiom in _IDIOMS.items()),
        (_FREE_OF, r"not \1"),
        (_TOO_TO, r"\1 not to"),
        (_NO_HELP, r"\1 not helpful"),
        (_OUT_OF, r"\1 not"),
        (_HAS_LITTLE, r"\1 not"),
        (_LESS_THAN, r"\1 not"),
        (_DENIALS, "not"),
        (_FILLERS, ""),
        (_DOUBLE_DENIAL, ""),
    ),
    scales=_SCALES,
    judgements=_JUDGEMENTS,
    is_broad=True,
    ceilings={"negation": 1.2, "opposites": 1.2, "numbers": 1.8, "roles": 1.8},
)
