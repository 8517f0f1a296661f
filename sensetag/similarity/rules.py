"""The word lists and settings by which contradictions are found and scored.

The lists are model-written. Patterns read a sentence as `split_words` gives it: in lower case,
without punctuation or hyphens, and with `n't` as a word until the first rewrites spell it out.
"""

import re
from dataclasses import dataclass

from sensetag.corpora.text.languages.base import word_set

# Stands for a wording that only implies a denial, such as `should have`. No text has this word.
IMPLIED_NOT = "implied_not"


@dataclass(frozen=True)
class Rules:
    """A stored model names its rules, so a set that has been released never changes.

    A *scale* is a string of two poles, with a bar between them. A word is a near synonym of those
    at its own pole, and an opposite of those at the other.

    Attributes:
        name: The name under which a stored model records this set.
        negators: The words that deny what follows.
        privatives: The lemmas that deny a sentence to which they are added, as in `has lost its
            colour`. Elsewhere they are ordinary words.
        rewrites: Patterns and their replacements, which are applied in turn to a sentence.
        scales: Everyday opposites, most of which WordNet does not link.
        judgements: Scales from praise to blame, from which any word's valence is learnt.
        is_broad: Whether words also match and oppose through their derivations, near synonyms,
            rarer senses and glosses, and a bare `Not at all` denies the sentence before.
        ceilings: For each kind of contrast, what a sure one leaves of a score of 4. It must be
            under what paraphrases get.
    """

    name: str
    negators: frozenset[str]
    privatives: frozenset[str]
    rewrites: tuple[tuple[re.Pattern[str], str], ...]
    scales: tuple[str, ...]
    judgements: tuple[str, ...]
    is_broad: bool
    ceilings: dict[str, float]


def _any_of(*patterns: str) -> re.Pattern[str]:
    """Return the pattern that matches any of these, as whole words."""
    return re.compile(rf"(?<!\S)(?:{'|'.join(patterns)})(?!\S)")


_NEGATORS = word_set(
    """not no non never nobody nothing none nowhere neither nor without hardly barely scarcely
    rarely seldom lack lacks lacked lacking"""
) | {IMPLIED_NOT}
# Words with a common other use, such as `bar`, `drop` and `lie`, are in the patterns instead.
_PRIVATIVES = word_set(
    """absent nonexistent miss lose remove omit exclude except insufficient insufficiently scant
    inadequate inadequately negligible abandon cancel scrap halt postpone discontinue withhold
    prevent ban prohibit forbid discourage deter veto reject resist oppose avoid skip ignore forget
    hesitate reluctant struggle trouble difficulty regret false falsely untrue myth nonsense pretend
    doubt doubtful unlikely improbable sceptical skeptical disagree dispute dismiss refute disprove
    debunk formerly supposedly"""
)
# Contractions are spelt out first, with or without their apostrophes.
_CONTRACTIONS = {
    "can not": r"can'?t|cannot",
    "will not": r"(won|shan)'?t|sha n't",
    "is not": r"ain'?t|ai n't",
    r"\1 not": r"(do|does|did|is|are|was|were|has|have|had|could|would|should|must|need)nt",
    "not": r"n't",
    "have": r"'ve",
    "nobody": r"no one",
}
_DETERMINER = r"(an?|the|this|that|these|those|my|your|his|her|its|our|their)"
_BE = r"(am|is|are|was|were|be|been|'s|'re|'m)"
_NOT_AFTER_BE = r"(?<!(am|'m|is|be) )(?<!(are|was|get|got) )(?<!(were|been) )"
_AUXILIARY = rf"({_BE}|do|does|did|has|have|had|can|could|will|would|should)"
_CANNOT = r"(can|could) not"
_GERUND = r"\w{2,}(?<!th)(?<!morn)(?<!even)ing(?!\S)"
_PAST = (
    r"(\w{2,}(ed|en|ought|aught)|been|done|gone|went|came|come|made|got|had|paid|said|told|sent"
    r"|left|kept|lost|won|fell|broke|hit|put|run|known|shown|found|held|met|sold|built|forgot)"
    r"(?!\S)"
)
# Most words in `-er` are nouns, except after `be`.
_COMPARATIVE = (
    r"((?<!any )more|better|worse|(fin|nic|kind|clean|cheap|fast|quick|great|warm|saf|fresh|smooth"
    r"|quiet|simpl|clear|bigg|friendli|tasti|happi|easi|comfi|loveli)er)(?!\S)"
)
_BE_MORE = rf"(be|been)(?= (a (bit|little|lot) |much |far |any )?({_COMPARATIVE}|\w+er$))"
# What follows `less than` in a comparison, and not in `less than helpful`.
_COMPARED = (
    rf"({_DETERMINER}|i|you|he|she|it|we|they|me|him|us|them|mine|yours|ours|theirs|in|at|on|for"
    r"|\d\S*|zero|half|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)ty|what|when|expected|planned|predicted|forecast"
    r"|usual|normal|average|before|last|ever|others?|most|previous\w*|yesterday|any\w*|some\w*)"
    r"(?!\S)"
)
# What follows the number zero, and not the `zero` of `has zero windows`.
_AFTER_ZERO = rf"(degrees?|percent|per|point|to|and|or|in|on|at|by|for|{_BE}|\d\S*)(?!\S)"

# These look like denials, and deny nothing.
_IDLE_NEGATIONS = _any_of(
    r"not (only|just|merely|to mention)|or not|if not(?! for)|last but not least|only too",
    r"in no time|at no (extra )?(cost|charge)",
    r"(no|(without|beyond)( a| any)?) (doubt|matter|wonder|less|fail|question|exception)( than)?",
    r"nothing (short of|less than|if not)|(nothing|nobody|none) (but|except)|none other( than)?",
    r"(not|no) (much )?(more|less|fewer) than|like no other|nothing against",
    rf"{_CANNOT} (help but|help(?= {_GERUND})|wait (to|for)|get enough of|believe(?= how ))",
    r"(?<!will )not(?= (\S+ ){1,4}(until|till) )",
    # A denied comparative is a superlative: `never had a better meal`, `nothing is nicer`.
    rf"{_CANNOT} (possibly )?(have )?{_BE_MORE}",
    rf"{_CANNOT}(?= (have \w+|(ask|hope|wish) for|imagine|agree) (\S+ ){{0,3}}{_COMPARATIVE})",
    rf"(?<=you )(will|would|can|could) (not|never)(?= (\S+ ){{1,2}}an? {_COMPARATIVE})",
    rf"never(?= (been|felt|looked|had|seen|tasted|eaten|(\S+ ){{1,3}}an?) {_COMPARATIVE})",
    rf"(^no|nothing|nobody|nowhere)(?= (\S+ ){{1,4}}(?<!the )(?<! a ){_COMPARATIVE})",
    r"no(?= better (?!than))",
    rf"{_CANNOT}(?= (recommend|thank|praise|stress|emphasi[sz]e|say|speak|do) (\S+ ){{0,5}}enough)",
    # Tag questions. `That isn't it` is none.
    rf"(?<!this )(?<!that )(?<!^){_AUXILIARY} not (it|he|she|we|they)$",
    r"(do|did|are|have) not you$",
    r"^no(?= (i|you|he|she|it|we|they|the|that|this|thanks|not|never)(?!\S))",
)
# Idioms, by the word of the scales or the privative that each stands for.
_IDIOMS = {
    "punctual": r"on (time|schedule)",
    "broken": r"out of (order|service)",
    "outdated": r"out of date|old fashioned",
    "modern": r"up to date",
    "useless": r"(of )?no use|a waste of (time|money)",
    "hate": rf"{_CANNOT} (stand|bear|abide)(?! (up|on|in|by|still))",
    "absent": r"nowhere to be (found|seen)",
    "cancel": r"call(s|ed)? off",
    "formerly": rf"{_NOT_AFTER_BE}used to(?! {_GERUND})",
    "supposedly": r"(was|were) (supposed|meant) to|had (hoped|expected)|would have liked",
    "ripoff": r"rip off",
    "excellent": r"second to none|top notch|first (rate|class)$",
    "poor": r"second rate|(sub|below) par|(leaves?|left) (much|a lot|something) to be desired",
}
# A last clause with no words of its own denies the one before: `It should be safe, but it is not`.
_ELLIPSIS = _any_of(
    rf"(but|yet|though|which) (\w+ )?(it|they|he|she|we|i|there)? ?{_AUXILIARY} not( be)?$",
    r"in name only$",
)
# These deny a word of their own, or need the word before them.
_FREE_OF = _any_of(
    r"(sugar|gluten|fat|dairy|nut|alcohol|caffeine|smoke|pain|stress|risk|error|bug|dust|hassle"
    r"|trouble) free"
)
_TOO_TO = _any_of(r"too (\w+) (?:for \w+ )?to")
_NO_HELP = _any_of(rf"{_BE} (of )?(no|little|not much|not any) help")
_OUT_OF = _any_of(
    rf"{_BE} ((all |clean |completely )?out of|(miles|light years) (away )?from)"
    rf"(?! {_DETERMINER} )"
)
# Before a singular noun with no determiner, `little` is an amount: `has little experience`.
_HAS_LITTLE = _any_of(
    rf"(ha(?:s|ve|d)|(?:show|offer|provid)\w*|ma[dk]es?|g[ai]ves?|there {_BE}|with|pa(?:ys?|id))"
    r" (very |precious )?(little|scant|zero)(?= \w+([^\Ws]|ss)($| (in|of|for|to|with|on|about) ))"
)
_LESS_THAN = _any_of(
    rf"(an?|{_BE}|(?:seem|look|sound|prove)\w*|felt|feels?)"
    rf" (rather |somewhat |far )?((less|other) than(?! {_COMPARED})|less(?! than)|the least)"
)
_ADVISE_AGAINST = _any_of(r"(recommend|advis|counsel)\w* (\w+ )?against")
_KEEP_FROM = _any_of(
    r"(?:(?:prevent|stop|keep|bar|block)\w*|kept) ((?:\S+ ){0,3})"
    rf"from(?= {_GERUND})"
)
_DENIALS = _any_of(
    # Distance from a quality.
    r"(far( away)?|a far cry|a long way|distant|the (furthest|farthest) thing) from( being)?",
    r"(anything|everything) (but|other than)|(nowhere|nothing) (near|close to|like)( being)?",
    r"(the )?(very |exact |complete )?(opposite|reverse|antithesis) (of|from)",
    r"(f[ae]ll\w*|stop\w*) (\w+ )?short of( being)?",
    rf"less than(?= (?!{_COMPARED})\w+(ly|ful|ive|ble|ous|ing|ed|ic)$)",
    r"by no (means|stretch( of the imagination)?)|in no (way|sense|respect)|at no (time|point)",
    r"under no circumstances|on no account|no (way|longer)|none too",
    # Absence.
    r"(free|devoid|bereft|deprived|incapable|short|absence|shortage|dearth) (of|from)",
    r"(short|low) on|(wanting|deficient) in",
    rf"(?<!(ground|around) )(?<!(below|above) )zero(?= (?!{_AFTER_ZERO})\w)",
    rf"(ran|runs?|running) out of(?! {_DETERMINER} )",
    rf"missing(?= ({_DETERMINER}|any) )",
    r"(very |precious )?(little|scant|zero)(?= (use|help|value|effect|interest|importance|sense"
    r"|hope|chance|patience|respect|regard|evidence|doubt|attention|taste|flavou?r|charm)(?!\S))",
    # Verbs and adjectives whose complement does not come about.
    r"((fail|refus|declin|neglect|ceas|omitt?)(e?s|ed|e|ing)?|forg[eo]ts?)(?= to )",
    r"(unable|unwilling|impossible|unlikely|yet|failure|refusal|inability)(?= to )",
    rf"(stop(s|ped)?|quits?|cease[sd]?|avoid(s|ed)?|g[ai]ves? up)(?= {_GERUND})",
    r"((refrain|abstain)\w*|prevented|barred) from",
    # What is called false.
    r"den(y|ies|ied|ying)|(i|we) (\w+ly |very much )?doubt|(false|untrue|a myth|a lie)(?= that )",
    r"(wrong|untrue|a mistake|a lie|a stretch) to (say|call|think|claim)",
    r"the last (thing|person|place|word) (i|you|anyone) (would|'d|could) (call|describe as)",
)
_IMPLIED_DENIALS = _any_of(
    # What is scarce, or passed over.
    r"(^|very |too |only a )few|only a handful of|(very )?little(?= to )",
    r"instead of|rather than(?= (an? )?\S+$)|drop\w* (\w+ )?plans?(?= to )",
    rf"(rule[sd]? out|g[eo]ts? out of|decide[sd]? against|good luck)(?= {_GERUND})",
    # What is doubted.
    r"(hard|difficult)(?= to (believe|recommend|call|say) )|question\w*(?= (whether|if) )",
    r"so much for|be lying if|(?<=is )the last (thing|word)",
    # What is only wished for, or due.
    r"((i|we) wish(ed)?|if only)(?= .*\b(had|was|were|could|would|\w+ed)(?!\S))",
    rf"(could|should|might|needs? to|ought to) (have )?{_BE_MORE}|could (do with|use(?= more ))",
    rf"(should|ought to) have(?= (\w+ly )?{_PAST})|still (waiting (for|on|to)|awaiting)",
    # What was missed narrowly. `Nearly doubled` is a rough amount.
    rf"(almost|nearly)(?= (?!doubled|tripled|halved){_PAST})",
)
# These stand between a denial and the word that it denies.
_FILLERS = _any_of(
    r"(what )?(i|you|we|one|anyone) (would|'d|could|might) (call|describe as)",
    r"be (called|described as|considered)|bother(s|ed)? to",
    r"(in )?the (least|slightest)( bit)?|(a|one) bit|at all|by any (means|stretch)|whatsoever",
    r"exactly|remotely|particularly|especially|really|quite|entirely|terribly|overly|altogether",
    r"completely|totally|absolutely|extremely|certainly|definitely|truly|utterly|incredibly|awfully",
)
_DOUBLE_DENIAL = _any_of(
    rf"(not|no|never|hardly|rarely|seldom) +(not|{IMPLIED_NOT}|without|lack(s|ed|ing)?)",
    rf"(nobody|nothing|none) (who|that|i|we) {_AUXILIARY} not",
)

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
    "calm relaxed | nervous anxious tense stressed worried agitated",
    "energetic lively rested refreshed | tired exhausted weary sleepy",
    "work function operational intact | broken dead",
    "support back favour favor endorse praise welcome defend | oppose criticise criticize condemn "
    "attack reject denounce",
    "accept approve agree | reject refuse disagree veto",
    "help benefit protect cure | harm hurt damage hinder endanger",
    "pass succeed win victorious | fail lose",
    "survive live alive save | die dead perish kill",
    "improve recover | worsen deteriorate",
    "build create | destroy demolish",
    "repair fix mend | break wreck",
    "laugh smile | cry weep frown",
    "friend ally | enemy foe",
    "profit surplus gain victory | loss deficit defeat",
)
_SCALES = (
    "cheap inexpensive affordable economical bargain free | expensive costly pricey overpriced "
    "dear ripoff",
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
    "awake | asleep sleep",
    "common frequent usual ordinary | rare unusual uncommon scarce",
    "always constantly often frequently | occasionally",
    "important essential crucial vital | trivial unimportant irrelevant",
    "same identical similar alike | different",
    "present | absent missing",
    "innocent acquit | guilty convict",
    "cause promote encourage allow permit | prevent block discourage ban forbid prohibit",
    "rise raise increase grow soar surge climb jump gain boost double | fall drop decrease "
    "decline cut reduce lower shrink plunge plummet slump sink tumble halve",
    "start begin commence | stop end finish cease",
    "arrive come enter | leave depart exit",
    "remember recall | forget",
    "find | lose misplace",
    "catch | miss",
    "whisper murmur | shout yell scream",
    "hire recruit | fire sack dismiss",
)

RULES = Rules(
    name="0.3",
    negators=_NEGATORS,
    privatives=_PRIVATIVES,
    rewrites=(
        *((_any_of(short), words) for words, short in _CONTRACTIONS.items()),
        (_IDLE_NEGATIONS, ""),
        *((_any_of(idiom), word) for word, idiom in _IDIOMS.items()),
        (_ELLIPSIS, IMPLIED_NOT),
        (_FREE_OF, r"not \1"),
        (_TOO_TO, rf"\1 {IMPLIED_NOT} to"),
        (_NO_HELP, r"\1 not helpful"),
        (_OUT_OF, r"\1 not"),
        (_HAS_LITTLE, rf"\1 {IMPLIED_NOT}"),
        (_LESS_THAN, rf"\1 {IMPLIED_NOT}"),
        (_ADVISE_AGAINST, "not recommend"),
        (_KEEP_FROM, rf"\1 {IMPLIED_NOT}"),
        (_DENIALS, "not"),
        (_IMPLIED_DENIALS, IMPLIED_NOT),
        (_FILLERS, ""),
        (_DOUBLE_DENIAL, ""),
    ),
    scales=_SCALES,
    judgements=_JUDGEMENTS,
    is_broad=True,
    ceilings={"negation": 1.2, "opposites": 1.2, "numbers": 1.8, "roles": 1.8},
)
