"""English, tokenised as SemCor is."""

from collections.abc import Iterator

from sensetag.corpora.text.languages.base import Language, PartsOfSpeech, Rule, word_set
from sensetag.corpora.text.words import word_key

_STOP_GROUPS = (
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
# Words that say little about what a text means.
STOP_WORDS = word_set(" ".join(_STOP_GROUPS))

# English words, and those of chat, code and old spelling, that are common in another language.
FALSE_FRIENDS = word_set(
    """die man war hat den son pour plus come per door met van non con sin para ma am im um ha hi
    yo ya ye em ur un os ok op id io ai el al si lo os mine men dig sin sent go ten ale pod till
    var med mot fan han om ex ad cum sum dare tend pro via et etc vi ve ja na bin"""
)

_CLITICS = ("n't", "'s", "'d", "'m", "'ll", "'re", "'ve")
# SemCor has these whole, or as `can` + `n't`, which is no split of the text.
_WHOLE = word_set("can't won't shan't")


def _split_clitics(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    ending = word[-3:].lower().replace("’", "'").replace("ʼ", "'")
    for clitic in _CLITICS:
        if ending.endswith(clitic) and len(word) > len(clitic) and word_key(word) not in _WHOLE:
            cut = len(word) - len(clitic)
            return [*_split_clitics(word[:cut], parts_of_speech), word[cut:]]
    return [word]


def _suffix_rules() -> Iterator[Rule]:
    """Yield the detachment rules of WordNet's Morphy."""
    yield from (("s", "", "nv"), ("es", "", "v"), ("ies", "y", "nv"), ("men", "man", "n"))
    yield from ((f"{end}es", end, "n") for end in ("s", "x", "z", "ch", "sh"))
    for suffix, pos in (("ed", "v"), ("ing", "v"), ("er", "a"), ("est", "a")):
        yield from ((suffix, "e", pos), (suffix, "", pos))


ENGLISH = Language(
    common=word_set(
        """the a an this that these those there here he she it we they you his her its our their my
        your but and or so yet however then now if when while although because after before as in
        on at for by with from what who why how where some many most all no not one thanks of to is
        was are were be been has have had would which him them said"""
    ),
    stop_words=STOP_WORDS,
    connectives=word_set(
        "the a an of to in on at for by with from and or but as than that his her their is was"
    ),
    titles=word_set(
        """mr mrs ms messrs mme mlle dr drs prof Rev Hon Gov Sen Sens Rep Reps Pres Gen Col Maj capt
        lt lieut sgt cpl pvt cmdr Adm supt Fr Mt vs v cf viz e.g i.e approx esp incl"""
    ),
    abbreviations=word_set(
        """etc jr sr st esq inc ltd co corp bros dept univ assn govt ave blvd rd ft al seq ibid
        jan feb apr jun jul aug sep sept oct nov dec tues thurs fri yr yrs mos hr hrs lb lbs oz sq
        tsp tbsp ed eds ph.d Ala Ariz Calif Colo Conn Fla Ga Ill Ind Kan Ky Md Mass Mich Minn Mo
        Neb Nev Okla Pa Tenn Tex Va Vt Wash Wis Wyo"""
    ),
    before_numbers=word_set("no nos fig figs vol vols p pp ch chap sec art op eq ca c b d mar tel"),
    speech_verbs=word_set(
        """said says asked asks answered replied replies cried demanded exclaimed shouted whispered
        muttered murmured inquired enquired added continued repeated returned retorted called
        yelled screamed snapped gasped sighed groaned growled roared stammered protested insisted
        suggested wondered observed remarked interrupted echoed urged pleaded begged queried
        responded declared breathed hissed barked wailed sobbed ventured persisted
        grumbled mumbled snarled bellowed shrieked moaned laughed chuckled sneered scoffed
        questioned prompted pressed countered challenged ordered commanded warned agreed admitted
        explained announced began thought mused faltered ejaculated rejoined interposed"""
    ),
    clipped=word_set("'s 'd 'm 'll 're 've 'em 'tis 'twas 'til 'cause 'n'"),
    split_clitics=_split_clitics,
    respell=lambda word: word.replace("æ", "ae").replace("œ", "oe").replace("Æ", "Ae"),
    suffix_rules=_suffix_rules,
)
