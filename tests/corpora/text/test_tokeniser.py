import pickle
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.text.boundaries import MAX_SENTENCE_TOKENS
from sensetag.corpora.text.tokeniser import Tokeniser

LEXICON = {
    **dict.fromkeys(("punire", "dare", "porre", "pare", "guardando"), "v"),
    **dict.fromkeys(("fare", "guarda", "andiamo", "dim", "vat", "regala", "dal", "parlò"), "v"),
    **dict.fromkeys(("farsi", "regalo", "città", "meta", "metà", "casa", "horses"), "n"),
    **dict.fromkeys(("four", "year", "well", "known", "news", "paper", "newspaper"), "n"),
    "well-known": "a",
    "porti": "nv",
}


def parts_of_speech(word):
    return LEXICON.get(word, "")


def split(text, language="en"):
    sentences = Tokeniser(language, parts_of_speech).sentences(text)
    return " | ".join(" ".join(sentence.forms) for sentence in sentences)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She didn't say it's Ann's.", "She did n't say it 's Ann 's ."),
        ("“We’re DONE,” they’d’ve said.", "“ We ’re DONE , ” they ’d ’ve said ."),
        ("I can't and won't; I cannot.", "I can't and won't ; I cannot ."),
        ("the boys' hats, 'em, the '90s, O'Neil", "the boys ' hats , 'em , the '90s , O'Neil"),
        ("Messrs. Day and J. A. Roe met Dr. No.", "Messrs. Day and J. A. Roe met Dr. No ."),
        (
            "The U.S. Army, e.g. here, at 5 p.m. today",
            "The U.S. Army , e.g. here , at 5 p.m. today",
        ),
        ("It cost $4,500.25 (5%) at 3:30, or .5", "It cost $ 4,500.25 ( 5 % ) at 3:30 , or .5"),
        ("a well-known four-year plan--or not", "a well-known four - year plan -- or not"),
        ("AT&T and _Emma_ and/or co—ops…", "AT&T and _ Emma _ and / or co — ops …"),
        ("See https://a.org/x?y=1, or a.b@c.org.", "See https://a.org/x?y=1 , or a.b@c.org ."),
        ("@ann_1 #fun :-) wow!!! <3", "@ann_1 #fun :-) wow !!! | <3"),
        ("nice😀👍🏽👩‍🔬🇮🇹", "nice 😀 👍🏽 👩‍🔬 🇮🇹"),
        ("the mill² has 9 m²", "the mill ² has 9 m²"),
        ("𝐌𝐫. Ⓐⓝⓝ didn´t ｇｏ，ok", "𝐌𝐫. Ⓐⓝⓝ did n´t ｇｏ ， ok"),
        ("the of\xadﬁ\xadcer's hor\xadses.", "the of\xadﬁ\xadcer 's hor\xadses ."),
        ("the hor-\nses, news- \r\n paper", "the hor-\nses , news- \r\n paper"),
        ("A well-\nknown four-\nyear plan.", "A well-\nknown four - year plan ."),
        ("Both pre-\nand anti-\nNazi.", "Both pre - and anti - Nazi ."),
        ("Ann\u200b's", "Ann ' s"),
        ("a\tb\u00a0c \u200b d", "a b c d"),
    ],
)
def test_english_tokens(text, expected):
    assert split(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He left. "Why?" she asked. "No."', 'He left . | " Why ? " she asked . | " No . "'),
        ("It is in the U.S. The rest is not.", "It is in the U.S. | The rest is not ."),
        ("See No. 5. I said no. He left.", "See No. 5 . | I said no . | He left ."),
        ("great food. we came back! loved it", "great food . | we came back ! | loved it"),
        ("Well... maybe. Oh! he said.", "Well ... maybe . | Oh ! he said ."),
        ("1. Mix well.\n2. Bake", "1 . Mix well . | 2 . Bake"),
        ("A title\n\nand a text", "A title | and a text"),
        ("A title\r\n \r\nand a text", "A title | and a text"),
        (
            "CHAPTER I\nEmma Woodhouse was rich and clever.",
            "CHAPTER I | Emma Woodhouse was rich and clever .",
        ),
        (
            "It shut.[4] He left.[a][6] Why?² It fell.3 So",
            "It shut . [ 4 ] | He left . [ a ] [ 6 ] | Why ? ² | It fell . 3 | So",
        ),
        ("Why?²,³ It fell.", "Why ? ² , ³ | It fell ."),
        ('"Why?" Mr. Li asked. "Go!" I cried.', '" Why ? " Mr. Li asked . | " Go ! " I cried .'),
        (
            '"Why?" Ann ran. "Go!" He said no more.',
            '" Why ? " | Ann ran . | " Go ! " | He said no more .',
        ),
        (
            "Rain hits Rome\nPope visits US\nOil falls",
            "Rain hits Rome | Pope visits US | Oil falls",
        ),
        (
            "not what i paid for\nnice soft towels\nthe lid was loose\nok",
            "not what i paid for | nice soft towels | the lid was loose | ok",
        ),
        ("Great!\nwould stay again", "Great ! | would stay again"),
        ("The Decline and Fall of\nthe Empire", "The Decline and Fall of the Empire"),
        ("Early life\nShe was born.", "Early life | She was born ."),
        ("We need\n- eggs\n- milk", "We need | - eggs | - milk"),
        (
            "He met the mayor of New\nYork and Mr.\nSmith.",
            "He met the mayor of New York and Mr. Smith .",
        ),
    ],
)
def test_sentence_ends(text, expected):
    assert split(text) == expected


@pytest.mark.parametrize("width", [20, 35, 50, 72])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_hard_wrapping_changes_nothing(width, line_end):
    text = (
        "On Monday Mr. Brown and I walked from New York City to Long Island, which took all day. "
        "Nobody saw Ann Lee, and the Times printed nothing about Lord North."
    )
    assert split(line_end.join(textwrap.wrap(text, width))) == split(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L'arte dell’uomo c'è, un po' qui.", "L' arte dell’ uomo c' è , un po' qui ."),
        ("l' arte del 'vero'", "l' arte del ' vero '"),
        (
            "Il dott. Rossi cita l'art. 5 ecc. Poi esce.",
            "Il dott. Rossi cita l' art. 5 ecc. | Poi esce .",
        ),
        ("la dott.ssa Neri da McDonald's", "la dott.ssa Neri da McDonald's"),
        (
            "punirlo, darglielo, porsi, guardandola.",
            "punir lo , dar glie lo , por si , guardando la .",
        ),
        ("farsi, Guardalo, dimmi, vattene", "far si , Guarda lo , dim mi , vat te ne"),
        ("andiamocene dallo zio col regalo", "andiamo ce ne dallo zio col regalo"),
        ("E' la citta', perche' no? Niccolo'!", "E' la citta' , perche' no ? | Niccolo' !"),
        ("a meta' tra 'la casa' e qui", "a meta' tra ' la casa ' e qui"),
        ("dice 'la meta' e va", "dice ' la meta ' e va"),
        ("— Chi è? — disse Ada. — Io.", "— Chi è ? — disse Ada . | — Io ."),
        ("parlo dei porti di Carlo", "parlo dei porti di Carlo"),
    ],
)
def test_italian(text, expected):
    assert split(text, "it") == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "L'homme qu'il voit aujourd'hui.", "L' homme qu' il voit aujourd'hui ."),
        ("fr", "C’est-à-dire, y a-t-il jusqu'ici", "C’est-à-dire , y a -t-il jusqu' ici"),
        ("fr", "Est-ce M. Roy ? Donne-le-moi.", "Est -ce M. Roy ? | Donne -le -moi ."),
        ("fr", "« Qui ? » dit-il. « Moi. » Il rit.", "« Qui ? » dit -il . | « Moi . » | Il rit ."),
        ("es", "Vino la Sra. Paz. ¿Y tú?", "Vino la Sra. Paz . | ¿ Y tú ?"),
        (
            "de",
            "Am 3. Mai geht's z.B. los. „Ja.“ Er kam.",
            "Am 3 . Mai geht 's z.B. los . | „ Ja . “ | Er kam .",
        ),
        ("pt", "Disse-lhe o Sr. Reis.", "Disse -lhe o Sr. Reis ."),
        ("ca", "L'home del col·legi va donar-li", "L' home del col·legi va donar -li"),
        ("nl", "'t Zijn auto's", "'t Zijn auto's"),
    ],
)
def test_other_languages(language, text, expected):
    assert split(text, language) == expected


def test_other_scripts_get_generic_rules():
    assert split("यह किताब है। 你好。再见", None) == "यह किताब है । | 你好 。 | 再见"


def test_decomposed_accents_stay_in_their_word():
    composed = "L'università è a Forlì. Perché no, cafés?"
    decomposed = unicodedata.normalize("NFD", composed)
    assert split(decomposed, "it") == unicodedata.normalize("NFD", split(composed, "it"))


def test_text_without_punctuation_is_cut_into_bounded_sentences():
    sentences = list(Tokeniser().sentences("word " * 2000))
    assert sum(map(len, sentences)) == 2000
    assert max(map(len, sentences)) == MAX_SENTENCE_TOKENS


@pytest.mark.parametrize(
    "unit", [".", "\n", " ", "a.", "a-", "a'", "www.", "@a", ")", "1,", "a-\n"]
)
def test_long_runs_do_not_hang(unit):
    text = f"a{unit * 10_000}b{unit * 10_000}"
    assert "".join(split(text).replace("|", "").split()) == "".join(text.split())


def test_sentences_know_their_line():
    sentences = Tokeniser().sentences("\nOne is\nhere. Two.\r\n\r\nThree.")
    assert [sentence.line for sentence in sentences] == [2, 3, 5]


def test_a_used_tokeniser_travels_to_workers():
    tokeniser = Tokeniser("it", parts_of_speech)
    sentences = list(tokeniser.sentences("Devi punirlo."))
    assert list(pickle.loads(pickle.dumps(tokeniser)).sentences("Devi punirlo.")) == sentences


PIECES = [*" \n\r\t.,!?'’\"-_:)@#1aAé", "e\u0301", "n't", "Mr.", "no.", "l'", "darlo", "www.", "😀"]
PIECES += ["-\n", "ﬁ", "，", "citta'", "»", "[1]", "-il"]


@pytest.mark.parametrize("language", ["en", "it", "fr", "ca", None])
@given(st.lists(st.sampled_from(PIECES) | st.characters(categories="LMNPSZ")).map("".join))
def test_tokens_cover_the_text_and_lie_at_their_offsets(language, text):
    sentences = list(Tokeniser(language, parts_of_speech).sentences(text))
    for sentence in sentences:
        assert [text[start:end] for start, end in sentence.offsets] == sentence.forms
        assert sentence.text == text[sentence.offsets[0][0] : sentence.offsets[-1][1]]
    forms = [form for sentence in sentences for form in sentence.forms]
    assert all(forms)
    assert "".join("".join(forms).split()) == "".join(text.split())


def test_every_line_can_be_a_sentence():
    text = "One. Two and\r\n\r\n  three of\nfour"
    sentences = list(Tokeniser().sentences(text, offset=10, lines=True))
    assert [each.text for each in sentences] == ["One. Two and", "three of", "four"]
    assert [(each.line, each.offsets[0][0]) for each in sentences] == [(1, 10), (3, 28), (4, 37)]
