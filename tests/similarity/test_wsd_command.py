import csv
import gzip
import io
import json
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest

from sensetag.corpora.raganato import read_texts
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.wordnet.files import read_senses
from sensetag.similarity.wsd import Disambiguator, score_keys
from sensetag.tagger.model import Model, label_sentences
from sensetag.wordspace.indexing import build_index

pytestmark = pytest.mark.usefixtures("mini_wordnet")

XML = """<corpus><text id="d"><sentence id="s">
<wf>The</wf> <wf>river</wf> <wf>flooded</wf> <wf>its</wf> <wf>muddy</wf>
<instance id="t0" lemma="bank" pos="NOUN">banks</instance> <wf>with</wf> <wf>water</wf>
<instance id="t1" lemma="qwzx" pos="NOUN">qwzx</instance>
<instance id="t2" lemma="run" pos="NOUN">run</instance>
</sentence></text></corpus>
"""


def table(result):
    return {row["text"]: row for row in csv.DictReader(io.StringIO(result.out), delimiter="\t")}


@pytest.mark.parametrize("model", ["en", "en-large"])
def test_raw_text_gives_words_with_offsets(run, model):
    text = "The mayor of New York gave up.\r\nMice ate the cheese."
    rows = table(run("wsd", "-", "-m", model, stdin=text))
    assert rows["New York"]["key"] == "new_york%1:15:00::"
    assert rows["gave up"]["gloss"] == "stop trying"
    assert rows["Mice"]["supersense"] == "noun.animal"
    assert all(text[int(row["start"]) : int(row["end"])] == word for word, row in rows.items())


@pytest.mark.parametrize("method", ["full", "lesk"])
def test_xml_gives_key_lines(run, tmp_path, method):
    (tmp_path / "gold").write_text("t0 bank%1:17:00::\nt1 dog%1:05:00::\nt2 run%1:04:00::\n")
    result = run("wsd", "-", "-m", "en", "--method", method, "--gold", tmp_path / "gold", stdin=XML)
    assert result.out == "t0 bank%1:17:00::\nt2 run%1:04:00::\n"
    assert "WordNet lacks their word: 1" in result.err
    assert "precision 100.0, recall 66.7, F1 80.0" in result.err


def test_a_word_that_wordnet_lacks_is_looked_up_in_the_index(run, tmp_path):
    pages = {
        "Zorbia (band)": "Zorbia is a rock band whose albums and songs feature guitar and drums.",
        "Zorbia (river)": "Zorbia is a river whose water flows through a valley into a lake.",
        "Mayor": "A mayor is an official.",
    }
    lines = (json.dumps({"title": title, "text": text}) for title, text in pages.items())
    (tmp_path / "wiki.jsonl").write_text("\n".join(lines))
    build_index([tmp_path / "wiki.jsonl"], tmp_path / "index")
    text = "The mayor sailed a boat down the Zorbia to the sea."
    rows = table(run("wsd", "-", "--index", tmp_path / "index", stdin=text))
    assert rows["Zorbia"]["key"] == "wikipedia:Zorbia_(river)"
    assert rows["mayor"]["key"] == "mayor%1:18:00::"


@pytest.mark.parametrize("text", ["", "?!", "qwzx of the zzyq"])
def test_nothing_to_disambiguate_gives_only_the_header(run, text):
    result = run("wsd", "-", stdin=text)
    assert (result.status, result.out) == (0, "start\tend\ttext\tkey\tsupersense\tscore\tgloss\n")


def test_each_row_of_a_table_has_its_name_and_its_cells(run, tmp_path):
    (tmp_path / "a.csv").write_text("id,said\n7,The mayor gave up.\n8,Mice ate the cheese.\n")
    row = table(run("wsd", tmp_path / "a.csv", "--text-column", "said"))["cheese"]
    assert (row["start"], row["id"]) == ("13", "8")
    assert row["document"].endswith("a.csv#row 2")


def test_another_language_is_refused(run):
    german = "Der Hund und die Katze sind nicht in dem Haus, weil sie mit den Kindern spielen. " * 9
    assert "wsd is for English alone" in run("wsd", "-", stdin=german).err
    assert run("wsd", "-", "--language", "en", stdin=german).status == 0
    assert "English alone" in run("wsd", "-", "--language", "de", stdin=german).err


@pytest.mark.parametrize("model", ["en", "en-large"])
def test_results_do_not_depend_on_what_shares_a_batch(run, tmp_path, model):
    story = "The mayor sat on the bank. The river had much water. Mice ate the cheese."
    (tmp_path / "alone.csv").write_text(f"text\n{story}\n")
    # The story's sentences are the 300th, 301st and 302nd.
    (tmp_path / "among.csv").write_text("text\n" + "Dogs bark at cats.\n" * 299 + f"{story}\n")
    options = ["-m", model, "--header"]
    alone, among = (table(run("wsd", tmp_path / x, *options)) for x in ("alone.csv", "among.csv"))
    assert "bank" in alone
    for word, row in alone.items():
        assert (among[word]["key"], among[word]["score"]) == (row["key"], row["score"])


def test_a_long_text_gives_what_the_library_does_whatever_its_blocks(run, tmp_path):
    text = "The bank lends money.\n\nThe river has water. The mouse is on the bank.\n\n" * 300
    path = tmp_path / "long.txt"
    path.write_text(text.replace("\n\n", " " * 1000 + "\n\n"))
    assert len(list(Reading().blocks(path))) > 1
    lines = run("wsd", path, "-m", "en", "--json").out.splitlines()
    expected = [(x.key, round(x.score, 3)) for x in Disambiguator("en").disambiguate(text)]
    assert [(row["key"], row["score"]) for row in map(json.loads, lines)] == expected


def tagged(disambiguator, words, labels, senses):
    sentence = Sentence(words.split(), labels=labels.split())
    sentence.senses = senses
    sentence.sense_confidences = [0.25] * len(senses)
    return [(x.text, x.key, x.score) for x in disambiguator.of_tagged(sentence)]


def test_the_models_sense_is_taken_and_else_the_commonest():
    labels = "B-noun.object B-noun.animal O"
    assert tagged(Disambiguator(), "shore mice barked", labels, ["bank.n.02", None, None]) == [
        ("shore", "shore%1:17:00::", 0.25),
        ("mice", "mouse%1:05:00::", 15 / 16),
        ("barked", "bark%2:32:00::", 1),
    ]


def test_a_name_that_the_model_gives_no_sense_is_left_out():
    assert tagged(Disambiguator(), "said Bank", "O B-noun.person", [None, None])[1:] == []


def test_the_default_tags_a_text_once_and_opens_no_word_space(monkeypatch):
    disambiguator = Disambiguator()
    assert disambiguator.resources.tagger_name == "en-large"
    calls = []

    def count_calls(*arguments, **options):
        calls.append(arguments)
        return label_sentences(*arguments, **options)

    monkeypatch.setattr("sensetag.tagger.model.label_sentences", count_calls)
    text = "Only this test says that the bank lends money."
    first, again = (list(disambiguator.disambiguate(text)) for _ in range(2))
    assert first == again
    assert "lends" in [meaning.text for meaning in first]
    assert len(calls) == 1
    assert "vectors" not in vars(disambiguator.resources)
    assert list(pickle.loads(pickle.dumps(disambiguator)).disambiguate(text)) == first


def test_a_space_alone_chooses_the_model_that_reads_one(axes):
    disambiguator = Disambiguator(space=axes)
    assert disambiguator.resources.tagger_name == "en"
    assert not disambiguator.uses_model_senses


def test_for_xml_a_model_with_senses_is_asked_for_them(monkeypatch):
    asked = []

    def prefer_the_rarest(model, sentences, targets):
        asked.extend(targets)
        return [np.where(np.equal(x.weights, min(x.weights)), 0, -20.0) for x in targets]

    monkeypatch.setattr(Model, "sense_scores", prefer_the_rarest)
    (text,) = read_texts([XML], "corpus.xml")
    answers = dict(Disambiguator().answer(text))
    assert (answers["t0"].key, answers["t0"].score, answers["t1"]) == ("bank%1:17:00::", 1, None)
    names = [f"{x.offset:08}-n" for x in read_senses() if x.lemma == "bank"]
    assert asked[0] == (0, range(5, 6), names, [21, 15.5])


def test_lesk_keeps_its_tagger():
    assert Disambiguator(method="lesk").resources.tagger_name == "en"


@pytest.mark.parametrize("model", ["en", "en-large"])
def test_live_answers_each_line_before_the_next_is_sent(model):
    command = [sys.executable, "-m", "sensetag", "wsd", "-", "--live", "--json", "-m", model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as wsd:
        watchdog = threading.Timer(120, wsd.kill)
        watchdog.start()
        for number, word in enumerate(["cheese", "mayor"], 1):
            print(f"It is the {word}.", file=wsd.stdin, flush=True)
            rows = map(json.loads, iter(wsd.stdout.readline, ""))
            row = next(row for row in rows if row["text"] == word)
            assert row["metadata"]["document"].endswith(f"line {number}")
        watchdog.cancel()


def test_any_gold_key_is_right():
    scores = score_keys({"a": {"x", "y"}, "b": {"x"}, "c": {"x"}}, {"a": "y", "b": "y"})
    assert scores == pytest.approx({"precision": 50, "recall": 100 / 3, "f1": 40})


def test_the_name_of_the_output_chooses_its_format(run, tmp_path):
    for name in ("a.jsonl", "a.csv.gz"):
        run("wsd", "-", "-m", "en", "-o", tmp_path / name, stdin="cheese")
    assert json.loads((tmp_path / "a.jsonl").read_text())["text"] == "cheese"
    assert b"start,end,text" in gzip.decompress((tmp_path / "a.csv.gz").read_bytes())


def test_a_list_of_texts_is_refused_with_advice():
    with pytest.raises(TypeError, match="call it on each"):
        list(Disambiguator("en").disambiguate(["The dog barked."]))
