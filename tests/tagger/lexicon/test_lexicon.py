import unicodedata

import pytest

from sensetag.core.errors import SensetagError
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.features import FIRST_VALUE, Features
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.morphology import ANY_POS, NOUN, Morphology

TABLE = "lemma\tpos\tsupersense\tweight\ncittà\tn\tnoun.group\t0.2\ncittà\tn\tnoun.location\t0.8\n"
TABLE += "dare retta\tv\tverb.social\t1\n"


def first_senses(lexicon, *words):
    return [lexicon.classes[at] if at >= 0 else None for at in lexicon.look_up(words).first_senses]


def test_inflected_english_words_find_their_commonest_sense(lexicon):
    found = first_senses(lexicon, "dogs", "mice", "ran", "people", "zebra")
    assert found == ["noun.animal", "noun.animal", "verb.motion", "noun.person", None]


def test_the_longest_multiword_unit_matches_in_any_inflection_within_a_sentence(lexicon):
    sentences = [Sentence(["gave", "up", "hot", "dogs", "in", "New"]), Sentence(["York"])]
    features = Features.fit(sentences, ["phrase_label"], Inputs(), lexicon)
    batch = features.encode(sentences)
    names = [None] * FIRST_VALUE + features.values["phrase_label"]
    assert [names[number] for number in batch.attributes[batch.types, 0]] == [
        *("B-verb.social", "I-verb.social", "B-noun.food", "I-noun.food", None, None, None)
    ]


def test_italian_words_find_their_lemmas(mini_wordnet):
    italian = Lexicon.open("wordnet:ita").inflected_like([], "it")
    found = first_senses(italian, "gatti", "banche", "mangerò", "vanno", "mangiarlo", "erano")
    assert found == [
        *("noun.animal", "noun.group", "verb.consumption", "verb.motion", "verb.consumption"),
        "verb.stative",
    ]


@pytest.mark.parametrize(
    ("form", "lemma"),
    [
        ("cerchiamo", "cercare"),
        ("convenne", "convenire"),
        ("preso", "prendere"),
        ("finisce", "finire"),
        *[("vien", "venire"), ("amor", "amore"), ("far", "fare"), ("son", "essere")],
        *[("avean", "avere"), ("saran", "essere"), ("andiam", "andare"), ("dim", "dire")],
    ],
)
def test_italian_conjugation(form, lemma):
    assert lemma in dict(Morphology.italian().candidates(form))


def test_inflection_is_learnt_for_other_languages():
    stems = ["gat", "perr", "libr", "barc", "camin", "puebl", "cuart", "mund"]
    pairs = [(f"{stem}os", f"{stem}o") for stem in stems] + [("luces", "luz")]
    morphology = Morphology.learn(pairs, lambda lemma: NOUN)
    assert morphology.candidates("vinos") == [("vino", NOUN)]
    assert ("luz", ANY_POS) in morphology.candidates("luces")


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\t", " "),
        TABLE.upper(),
        TABLE.partition("\n")[2],
        "My lexicon\n\n" + TABLE.replace("\n", "\n\t\t\t\n"),
        "My lexicon\t\t\t\n" + TABLE,
        TABLE.replace("\t", ","),
        TABLE.replace("\t", ";").replace("0.", "0,"),
        unicodedata.normalize("NFD", TABLE),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "lexicon.tsv").write_bytes(text.encode())
    lexicon = Lexicon.open(tmp_path / "lexicon.tsv")
    assert first_senses(lexicon, "città", "dare retta") == ["noun.location", "verb.social"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE + "gatto\tn\n", "line 5: expected a lemma"),
        (TABLE + "gatto\tn\tnoun.animal\tmany\n", "line 5: the weight 'many'"),
        (TABLE + "gatto\tn\tnoun.animal\t\n", "line 5: only some rows have a weight"),
        (TABLE + "gatto\tn\tnoun.animal\t0,5\n", "line 5: the weight '0,5'"),
        ("", "no lexicon rows"),
    ],
)
def test_a_faulty_table_names_the_line(text, message, tmp_path):
    (tmp_path / "lexicon.tsv").write_text(text, encoding="utf-8")
    with pytest.raises(SensetagError, match=message):
        Lexicon.open(tmp_path / "lexicon.tsv")


def test_only_the_english_wordnet_reads_a_word_without_its_accents(mini_wordnet):
    english = Lexicon.open("wordnet")
    assert [english.spelling(form) for form in ("Dógs", "чай")] == ["Dogs", "чай"]
    assert Lexicon.open("wordnet:ita").spelling("gattò") == "gattò"
