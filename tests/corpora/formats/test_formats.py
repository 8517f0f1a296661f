"""CoNLL-U, DiMSUM and SemCor."""

import os
import random
import sys
from xml.sax.saxutils import escape

import conllu
import pytest

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document
from sensetag.corpora.formats import WRITABLE
from sensetag.corpora.labels import to_iob2
from sensetag.corpora.reading import Reading, read_corpus, read_documents, read_sentences
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.writing import convert

CONLLU = """# newdoc id = primo
# a comment without an equals sign
1	Vado	andare	VERB	V	_	0	root	_	Note=a|Note=b
2-3	al	_	_	_	_	_	_	_	_
2	a	a	ADP	E	_	4	case	_	Supersense=O
3	il	il	DET	RD	_	4	det	_	_
4	mare	mare	NOUN	S	_	1	obl	_	Supersense=B-noun.object|SpaceAfter=No
4.1	vado	andare	VERB	V	_	_	_	0:root	_

"""

DIMSUM = """1	She	she	PRON	O	0			s1
2	picked	pick	VERB	B	0		v.motion	s1
3	fresh	fresh	ADJ	o	0			s1
4	sea	sea	NOUN	b	0		n.natural_object	s1
5	shells	shell	NOUN	i	4			s1
6	up	up	ADP	I	2			s1
7	of	of	ADP	B	0			s1
8	course	course	NOUN	I	7			s1

"""

TAIL = "\t_" * 8 + "\n"

SEMCOR = """<contextfile concordance="brown">
<context filename="br-x01" paras="yes"><p pnum="1">
<s snum="1">
<wf cmd="done" pos="NNP" lemma="person" lexsn="1:03:00::" pn="person">Ann_Lee</wf>
<wf cmd="done" pos="VB" lemma="give_up" lexsn="2:40:00::;2:31:00::">gave_up</wf>
<wf cmd="done" pos="NN" lemma="food" lexsn="1:03:00::">food</wf>
<wf cmd="done" pos="NN" lemma="thing" lexsn="1:03:00::">things</wf>
<wf cmd="done" pos="NNP" pn="other">Zork</wf>
<wf cmd="tag" pos="RB">at_once</wf>
<punc>.</punc>
</s></p></context>
</contextfile>
"""


def annotated(path, labels):
    format, (block,) = Reading().open(path)
    (sentence,) = format.parse(block, ["form"])
    assert sentence.labels is None
    return format.annotate(block, [sentence.with_labels(labels)])


@pytest.mark.parametrize("text", [CONLLU, CONLLU.replace("\n", "\r\n"), CONLLU.replace("\t", " ")])
def test_conllu_gives_the_syntactic_words(save, text):
    (sentence,) = read_sentences(save(text))
    assert (sentence.forms, sentence.document) == (["Vado", "a", "il", "mare"], "primo")
    assert (sentence.pos[0], sentence.xpos[0], sentence.lemmas[0]) == ("VERB", "V", "andare")
    assert sentence.labels == ["_", "O", "_", "B-noun.object"]


def test_conllu_is_given_back_with_only_misc_changed(save):
    text = annotated(save(CONLLU), ["B-x", "O", "O", "B-y"])
    before, after = ([line.split("\t")[:9] for line in each.split("\n")] for each in (CONLLU, text))
    assert after == before
    assert "\tNote=a|Note=b|Supersense=B-x\n" in text
    misc = conllu.parse(text)[0].filter(id=4)[0]["misc"]
    assert misc == {"GoldSupersense": "B-noun.object", "SpaceAfter": "No", "Supersense": "B-y"}


def test_conllu_keeps_its_gold_labels_through_two_taggings(save):
    twice = annotated(save(annotated(save(CONLLU), ["B-x"] * 4)), ["B-y"] * 4)
    (rows,) = Reading().label_rows(save(twice))[1]
    assert (rows.gold, rows.labels) == (["_", "O", "_", "B-noun.object"], ["B-y"] * 4)
    assert rows.lines == [3, 5, 6, 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CONLLU.replace("\tdet\t", "\t"), "line 6: a CoNLL-U row"),
        (CONLLU.replace("=B-noun", "=noun"), "line 7: 'noun.object' is not a label"),
        (CONLLU[:-1] + CONLLU.partition("\n")[2], "line 10: word 1 is out of place"),
        (DIMSUM.replace("\n2", "\n\n2"), "line 3: word 2 is out of place"),
        (DIMSUM.replace("\to\t0", "\to"), "line 3: a DiMSUM row"),
        (SEMCOR.replace("</punc>", ""), "line 11: this is not well-formed XML"),
    ],
)
def test_faults_name_their_line(save, text, message):
    with pytest.raises(InputError, match=message):
        list(read_sentences(save(text)))


def test_a_gappy_dimsum_unit_keeps_its_first_part(save):
    (sentence,) = read_sentences(save(DIMSUM))
    expected = ["O", "B-verb.motion", "O", "B-noun.object", "I-noun.object", "O", "O", "O"]
    assert sentence.labels == expected
    (rows,) = Reading().label_rows(save(DIMSUM))[1]
    assert rows.labels[:4] == ["", "v.motion", "", "n.natural_object"]


def test_dimsum_gets_columns_5_6_and_8_replaced(save):
    labels = ["B-noun.Tops", "O", "B-adj.all", "B-verb.body", "I-verb.body", "O", "O", "O"]
    rows = [line.split("\t") for line in annotated(save(DIMSUM), labels).split("\n")[:5]]
    assert [row[4:8] for row in rows] == [
        ["O", "0", "", "n.other"],
        ["O", "0", "", ""],
        ["O", "0", "", ""],
        ["B", "0", "", "v.body"],
        ["I", "4", "", ""],
    ]
    assert rows[1][:4] + rows[1][8:] == ["2", "picked", "pick", "VERB", "s1"]


def test_dimsum_adjectives_are_unannotated_only_beside_another_format(save):
    dimsum, semcor = save(DIMSUM, "dimsum"), save(SEMCOR, "semcor")
    assert read_corpus([dimsum])[0].labels[2] == "O"
    assert read_corpus([dimsum, semcor])[0].labels[:3] == ["O", "B-verb.motion", "_"]


def test_semcor_splits_units_and_withholds_lemmas_and_pos(save):
    (sentence,) = read_sentences(save(SEMCOR))
    assert " ".join(sentence.forms) == "Ann Lee gave up food things Zork at once ."
    assert sentence.labels == [
        *("B-noun.person", "I-noun.person", "B-verb.possession", "I-verb.possession"),
        *("B-noun.food", "B-noun.Tops", "O", "_", "_", "O"),
    ]
    assert (sentence.lemmas, sentence.pos) == (None, None)
    assert (sentence.document, sentence.line) == ("br-x01", 3)


def test_a_semcor_folder_is_read_without_its_notes(save, tmp_path):
    save("Read the licence first.", "README")
    for name, ending in (("x02", ".XML"), ("x01", ".xml")):
        save(SEMCOR.replace("x01", name), f"brown1/tagfiles/{name}{ending}")
    assert [sentence.document for sentence in read_corpus([tmp_path])] == ["br-x01", "br-x02"]


def plus(columns, *rows):
    return f"# global.columns = {columns}\n" + "".join(f"{row}\n" for row in rows).replace(
        " ", "\t"
    )


def test_conllu_plus_is_read_by_its_header(save):
    path = save(plus("ID FORM MISC NER", "1-2 dal _ *", "1 da _ a", "2 il Supersense=B-x b"))
    (sentence,) = read_sentences(path)
    assert (sentence.forms, sentence.labels) == (["da", "il"], ["_", "B-x"])
    assert sentence.extra == {"ner": ["a", "b"]}
    assert annotated(path, ["O", "O"]).endswith("2\til\tGoldSupersense=B-x|Supersense=O\tb\n")


def test_conllu_plus_gains_misc_if_it_has_none(save):
    text = annotated(save(plus("ID FORM", "1-2 dal", "1 da", "2 il")), ["O", "B-x"])
    assert text == plus("ID FORM MISC", "1-2 dal _", "1 da Supersense=O", "2 il Supersense=B-x")


def test_streusles_classes_become_iob2_and_stay_gold_after_tagging(save):
    misc = [
        "MWELen=2|Supersense=n.PERSON",
        "_",
        "MWELemma=pick <1> up|MWELen=3|Supersense=v.motion",
    ]
    misc += ["Supersense=n.NATURALOBJECT", "_", "Supersense=p.Topic", "Supersense=??"]
    path = save("".join(f"{n}\tw" + "\t_" * 7 + f"\t{each}\n" for n, each in enumerate(misc, 1)))
    gold = ["B-noun.person", "I-noun.person", "B-verb.motion", "B-noun.object", "O", "O", "_"]
    assert read_corpus(path)[0].labels == gold
    (rows,) = Reading().label_rows(save(annotated(path, ["B-x"] * 7)))[1]
    assert (rows.gold, rows.labels) == (gold, ["B-x"] * 7)


def test_a_documents_metadata_is_shared_and_a_sentences_is_its_own(save):
    word = "1\tGo" + "\t_" * 8 + "\n\n"
    text = f"# newdoc id = a\n# meta::genre = chat\n# speaker = Ann\n# text = Go\n{word}{word}"
    first, second, third = read_sentences(save(f"{text}# newdoc\n{word}"))
    assert first.metadata == {"genre": "chat", "speaker": "Ann"}
    assert (second.metadata, third.metadata) == ({"genre": "chat"}, None)


def test_sentences_come_from_and_go_to_the_conllu_library():
    sentence = Sentence.from_tokenlist(conllu.parse("# sent_id = 7\n" + CONLLU)[0])
    assert (sentence.forms, sentence.labels[-1]) == (["Vado", "a", "il", "mare"], "B-noun.object")
    tokens = sentence.to_tokenlist()
    assert (tokens[3]["lemma"], tokens[3]["misc"]) == ("mare", {"Supersense": "B-noun.object"})
    assert tokens.metadata == {"sent_id": "7", "text": "Vado a il mare"}


@pytest.mark.parametrize("to", ["columns", "conllu", "dimsum", "jsonl"])
@pytest.mark.parametrize("seed", range(8))
def test_a_generated_corpus_comes_back_word_for_word(save, make_texts, to, seed):
    choices = random.Random(seed).choices
    expected = []
    for text in make_texts(seed):
        labels = choices(["O", "B-noun.act", "I-noun.act", "B-verb.body"], k=len(text.split()))
        expected.append((text.split(), to_iob2(labels)))
    rows = ("".join(map("{}\t{}\n".format, *sentence)) for sentence in expected)
    converted = "".join(convert(save("\n".join(rows)), to, Reading()))
    assert [(each.forms, each.labels) for each in read_sentences(save(converted))] == expected


@pytest.mark.parametrize("seed", range(4))
def test_generated_semcor_comes_back_word_for_word(save, make_texts, seed):
    expected = [text.split() for text in make_texts(seed)]
    units = ("".join(f"<wf>{escape(form)}</wf>" for form in forms) for forms in expected)
    body = "".join(f"<s>{each}</s>" for each in units)
    path = save(f"<contextfile><context>{body}</context></contextfile>")
    assert [each.forms for each in read_sentences(path)] == expected


@pytest.mark.parametrize("to", ["columns", "conllu", "jsonl"])
def test_speakers_are_written_and_read_back(save, to):
    speakers = ["Ann Lee", "BOB", "Bo O"]
    sentences = [
        Sentence(["Hi", "."], labels=["O", "O"], metadata={"speaker": x}) for x in speakers
    ]
    text = WRITABLE[to].write([Document("a", sentences=sentences)], ("form", "label"))
    (document,) = read_documents(save(text.replace("\0", "1")))
    assert [each.metadata["speaker"] for each in document.sentences] == speakers
    assert not document.metadata


@pytest.mark.parametrize(
    ("format", "first", "second"),
    [
        ("table", "id,text\n1,Dogs bark\n", '2,"Cats sleep"\n'),
        ("columns", "-DOCSTART- O\n\nDogs O\nbark O\n\n", "Cats O\nsleep O\n\n"),
        (
            "conllu",
            *(f"1\t{a}{TAIL}2\t{b}{TAIL}\n" for a, b in [("Dogs", "bark"), ("Cats", "sleep")]),
        ),
    ],
)
def test_live_input_gives_each_record_before_the_next_is_written(
    monkeypatch, format, first, second
):
    read_end, write_end = os.pipe()
    # Reading ahead would then find no more input, and fail, where it would otherwise wait.
    os.set_blocking(read_end, False)
    with os.fdopen(read_end) as stdin, os.fdopen(write_end, "wb", buffering=0) as writer:
        monkeypatch.setattr(sys, "stdin", stdin)
        batches = Reading(format, live=True).batches("-", Tokeniser())
        for text, forms in [(first, ["Dogs", "bark"]), (second, ["Cats", "sleep"])]:
            writer.write(text.encode())
            assert [sentence.forms for sentence in next(batches)] == [forms]
