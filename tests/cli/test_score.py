import json
import re

import pytest

BOTH = """\
-DOCSTART- -X- O O

The DT O O
New NNP B-noun.location B-noun.location
York NNP I-noun.location O
jury NN B-noun.group I-noun.group
met VBD B-verb.social B-verb.social

# SYM O O
Go VB B-verb.motion B-verb.social
"""
GOLD = "Dogs\tB-noun.animal\nbark\tB-verb.communication\n\nCats\tB-noun.animal\ndon't\tO\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return write


def conllu(*misc):
    return "".join(f"{n}\tw{n}\t_\tX\t_\t_\t0\t_\t_\t{each}\n" for n, each in enumerate(misc, 1))


def dimsum(*rows):
    return "".join(
        f"{n}\tw{n}\tw\tX\t{unit}\t0\t\t{name}\ts1\n" for n, (unit, name) in enumerate(rows, 1)
    )


def test_conlleval_output_counts_document_rows(run):
    assert run("score", "-", "--conlleval", stdin=BOTH).out == (
        "processed 8 tokens with 4 phrases; found: 4 phrases; correct: 2.\n"
        "accuracy:  62.50%; precision:  50.00%; recall:  50.00%; FB1:  50.00\n"
        "       noun.group: precision: 100.00%; recall: 100.00%; FB1: 100.00  1\n"
        "    noun.location: precision:   0.00%; recall:   0.00%; FB1:   0.00  1\n"
        "      verb.motion: precision:   0.00%; recall:   0.00%; FB1:   0.00  0\n"
        "      verb.social: precision:  50.00%; recall: 100.00%; FB1:  66.67  2\n"
    )


def test_the_table_says_what_was_ill_formed(run):
    out = " ".join(run("score", "-", stdin=BOTH).out.split())
    assert "| overall | 50.00 | 50.00 | 50.00 | 4 | 4 | 2 |" in out
    assert "| verb.social | 50.00 | 100.00 | 66.67 | 1 | 2 | 1 |" in out
    assert "Accuracy: 57.14 on 7 tokens." in out
    assert "Ill-formed predicted spans: 1" in out


def test_a_file_saved_on_windows_scores_the_same(run, write):
    saved = write("windows.tsv", "\ufeff" + BOTH.replace(" ", "\t").replace("\n", "\r\n"))
    assert run("score", saved, "--json").out == run("score", "-", "--json", stdin=BOTH).out


def test_a_title_and_quotes_change_no_score(run):
    quoted = re.sub(r"\S+", r'"\g<0>"', BOTH).replace(" ", "\t")
    result = run("score", "-", "--json", stdin=f"The first run\n\n{quoted}")
    assert result.out == run("score", "-", "--json", stdin=BOTH).out
    assert "line 1 starts a title" in result.err


def test_two_files_may_differ_in_layout_and_quotes(run, write):
    predicted = "-DOCSTART- O O\nDogs NNS B-noun.animal\nbark VBP O\n\nCats NNS O\ndon’t VBP O\n"
    scores = json.loads(run("score", write("gold", GOLD), "-", "--json", stdin=predicted).out)
    assert (scores["overall"]["gold"], scores["overall"]["correct"]) == (3, 1)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (GOLD.replace("Cats", "Rats"), "predicted, line 4: 'Rats' does not line up with 'Cats'"),
        (GOLD.replace("\n\n", "\n"), "line 3: 'Cats' does not line up with the end of a sentence"),
        (GOLD.replace("don't\tO\n", ""), "predicted, line 5: the end of a sentence"),
        (GOLD.partition("\n\n")[0], "gold, line 4: "),
        (GOLD + "\nMore\tO\n", "predicted, line 7: "),
    ],
)
def test_files_that_do_not_line_up_name_the_first_line(run, write, predicted, message):
    result = run("score", write("gold", GOLD), write("predicted", predicted))
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_conllu_is_scored_from_two_files_or_from_one_that_was_tagged(run, write):
    gold = write("gold", conllu("Supersense=B-noun.act", "Supersense=O", "_"))
    predicted = write("predicted", conllu(*["Supersense=B-noun.act"] * 3))
    both = conllu(
        "GoldSupersense=B-noun.act|Supersense=B-noun.act",
        "GoldSupersense=O|Supersense=B-noun.act",
        "Supersense=B-noun.act",
    )
    scores = json.loads(run("score", gold, predicted, "--json").out)
    assert (scores["overall"]["precision"], scores["unannotated"]["ignored_spans"]) == (50, 1)
    assert json.loads(run("score", "-", "--json", stdin=both).out) == scores
    assert "Tag it first" in run("score", gold, "-", stdin=conllu("_", "_", "_")).err


def test_dimsum_is_scored_on_first_tokens(run, write):
    gold = write("gold", dimsum(("B", "v.motion"), ("o", "n.other"), ("I", "")))
    predicted = dimsum(("O", "v.motion"), ("O", "n.other"), ("O", "n.act"))
    scores = json.loads(run("score", gold, "-", "--json", stdin=predicted).out)
    assert (scores["measure"], scores["overall"]["f1"]) == ("dimsum", pytest.approx(80))
    columns = "w1\tB-verb.motion\nw2\tI-verb.motion\nw3\tB-adv.all\n"
    overall = json.loads(run("score", gold, "-", "--json", stdin=columns).out)["overall"]
    assert (overall["precision"], overall["recall"]) == (100, 50)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (GOLD, [], "score GOLD PREDICTED"),
        ("a\tB-x\tDT\tB-x\nb\tO\tNN\tO\n", [], "last two"),
        (dimsum(("O", "n.act")), [], "score GOLD PREDICTED"),
        (conllu("Supersense=O"), [], "no gold labels"),
        ("Just a sentence of prose.", [], "raw text"),
        ("", [], "error: standard input"),
        ("a\tB-x\tB-x\nb\t_\tO\n", ["--conlleval"], "line 2: conlleval cannot score the label _"),
        (BOTH, ["--conlleval", "--json"], "choose one"),
    ],
)
def test_what_cannot_be_scored_is_refused(run, text, options, message):
    result = run("score", "-", *options, stdin=text)
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_the_page_comes_with_the_table_and_never_replaces_an_input(run, write, tmp_path):
    tagged = write("tagged.txt", BOTH)
    assert "overall" in run("score", tagged, "--html", tmp_path / "page.html").out
    assert "<mark>New York</mark>" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert run("score", tagged, "--html", "-").out.endswith("</html>\n")
    assert run("score", tagged, "--html", tagged).status == 1
    assert tagged.read_text() == BOTH


def test_the_report_says_which_classes_count_and_conlleval_counts_all(run):
    text = "old\tO\tB-adj.all\ndogs\tB-noun.animal\tB-noun.animal\n\n" * 50
    out = " ".join(run("score", "-", stdin=text).out.split())
    assert "| overall | 100.00 |" in out and "Macro F: 100.00" in out
    assert "have no other: noun. With --classes all, F is 66.67" in out
    assert "Macro F: 50.00" in run("score", "-", "--classes", "all", stdin=text).out
    assert "FB1:  66.67" in run("score", "-", "--conlleval", stdin=text).out


def test_bilou_is_scored(run):
    text = "Eva\tB-PER\tB-PER\nRoy\tL-PER\tL-PER\nsaw\tO\tO\nPisa\tU-LOC\tU-ORG\n\n"
    text += "Al\tU-PER\tU-PER\n"
    out = " ".join(run("score", "-", stdin=text).out.split())
    assert "| overall | 66.67 | 66.67 | 66.67 |" in out and "read as BILOU" in out


def test_gold_alternatives_are_no_mistakes_except_to_conlleval(run):
    text = "Kindle\tB-a|b\tB-b\nsold\tO\tO\n"
    assert "Class accuracy: 100.00" in run("score", "-", stdin=text).out
    assert "correct: 0" in run("score", "-", "--conlleval", stdin=text).out


def test_a_header_says_which_labels_are_gold(run, tmp_path):
    rows = [("Ann", "B-PER", "B-PER"), ("left", "O", "O"), ("Rome", "B-LOC", "O")]
    reports = []
    for order in ((0, 1, 2), (0, 2, 1)):
        table = [("word", "Gold", "Predicted"), *rows]
        lines = ("\t".join(row[column] for column in order) + "\n" for row in table)
        (tmp_path / "both.tsv").write_text("".join(lines))
        reports.append(run("score", tmp_path / "both.tsv").out)
    assert reports[0] == reports[1]
    assert re.search(r"LOC +\| +0.00 \| +0.00 \| +0.00 \| +1 \| +0 \|", reports[1])
