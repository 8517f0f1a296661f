import csv
import io
import json

import numpy as np
import pytest

from sensetag.corpora.wordnet.files import read_senses
from sensetag.similarity.wsd import Disambiguator, score_keys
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


def test_raw_text_gives_words_with_offsets(run):
    text = "The mayor of New York gave up.\r\nMice ate the cheese."
    rows = table(run("wsd", "-", stdin=text))
    assert rows["New York"]["key"] == "new_york%1:15:00::"
    assert rows["gave up"]["gloss"] == "stop trying"
    assert rows["Mice"]["supersense"] == "noun.animal"
    assert all(text[int(row["start"]) : int(row["end"])] == word for word, row in rows.items())


@pytest.mark.parametrize("method", ["full", "lesk"])
def test_xml_gives_key_lines(run, tmp_path, method):
    (tmp_path / "gold").write_text("t0 bank%1:17:00::\nt1 dog%1:05:00::\nt2 run%1:04:00::\n")
    result = run("wsd", "-", "--method", method, "--gold", tmp_path / "gold", stdin=XML)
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


class RarestSense:
    """A scorer of senses that is sure of the one with the least weight."""

    kind, has_senses = "rarest", True

    def __init__(self, scorer):
        self.scores = scorer.scores

    def sense_scores(self, _, targets):
        self.targets = targets
        return [np.where(np.equal(x.weights, min(x.weights)), 0, -20.0) for x in targets]


def test_a_model_that_scores_senses_is_asked_for_them():
    disambiguator = Disambiguator()
    tagger = disambiguator.resources.tagger
    tagger.scorer = RarestSense(tagger.scorer)
    meanings = disambiguator.disambiguate("Qwzx came. The bank lends money.")
    assert "bank%1:17:00::" in [meaning.key for meaning in meanings]
    names = [f"{x.offset:08}-n" for x in read_senses() if x.lemma == "bank"]
    assert (1, range(1, 2), names, [21, 15.5]) in tagger.scorer.targets


def test_any_gold_key_is_right():
    scores = score_keys({"a": {"x", "y"}, "b": {"x"}, "c": {"x"}}, {"a": "y", "b": "y"})
    assert scores == pytest.approx({"precision": 50, "recall": 100 / 3, "f1": 40})
