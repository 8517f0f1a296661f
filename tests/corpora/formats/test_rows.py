"""Tables of texts: CSV, TSV, JSON and tables in memory."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import InputError
from sensetag.corpora.formats.delimited import open_in_memory
from sensetag.corpora.formats.json_lines import MAX_COLUMNS
from sensetag.corpora.reading import Reading, read_corpus, read_documents, read_sentences

ROWS = [
    ["id", "opinion", "stars"],
    ["1", 'The "food" was great, and cheap.\nWe came back.', "5"],
    ["2", "", "1"],
    ["3", "I loved the onion soup", "-4.5"],
]
EXPECTED = [(text, {"id": number, "stars": stars}) for number, text, stars in ROWS[1:]]


def written(rows, separator=",", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, **options).writerows(rows)
    return stream.getvalue()


def content(path, **options):
    return [(each.text, each.metadata) for each in read_documents(path, **options)]


@pytest.mark.parametrize("name", ["a.csv", "a.TSV", "a.txt", "a"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_each_row_is_a_document_whatever_the_name(save, name, separator):
    assert content(save(written(ROWS, separator), name)) == EXPECTED


@pytest.mark.parametrize(
    "data",
    [
        written(ROWS).encode("utf-8-sig"),
        written(ROWS, "\t").encode("utf-16"),
        written(ROWS, quoting=csv.QUOTE_ALL),
        "sep=;\n" + written(ROWS, ";"),
        written([["Survey of guests"], ["Exported", "today"], [], *ROWS]),
        written([*ROWS[:2], ["", "", ""], [], *ROWS[2:], [], []]),
        written([[*row, "", ""] for row in ROWS]),
        written(ROWS[:2]) + "\ufeff" + written([ROWS[0], *ROWS[2:]], quoting=csv.QUOTE_ALL),
        written([ROWS[0], ["Number", "Why so?", "Stars"], ['{"ImportId":"a"}'] * 3, *ROWS[1:]]),
        "".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) + "\r\n\n" for row in ROWS[1:]),
    ],
)
def test_tables_as_people_save_them_read_alike(save, data):
    assert content(save(data, "a.csv")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Great food here\tPOS\nBad service\tNEG\nNice soup\tPOS\n", "Great food here"),
        ("1\tThe first was good.\n2\tThe second was not.\n", "The first was good."),
        ("text\tlabel\nGreat\tpos\nAwful\tneg\n", "Great"),
        ("Time,How was your stay?\n10:30,We slept well\n11:00,Too much noise\n", "We slept well"),
        ("title,body\nA fine day out,We all went to the sea\n", "We all went to the sea"),
        ("text\nWell, it was good\nIt was not at all\n", "Well, it was good"),
        ("Well, it was good\nIt was not at all\n", "Well, it was good"),
        (
            "Guest,,Stay\nname,answer,nights\nAnn,We slept well,2\nBo,Too much noise,1\n",
            "We slept well",
        ),
        ("id,answer,\n1,We slept well,late\n", "We slept well"),
        (
            "word,sentence,label\nbank,We sat on the bank,river\nbass,She plays the bass,music\n",
            "We sat on the bank",
        ),
        ("Dog bites man | The Post\nMan bites dog | The Star\n", "Dog bites man | The Post"),
        ("1,a|b,We slept well\n2,c|d,Too much noise\n", "We slept well"),
        ("review\nThe soup was cold\nGood\n", "The soup was cold"),
        ("The soup was cold.\nThe staff were kind.\n", "The soup was cold."),
        ('"note"\t"n"\n"1"\t"We slept well"\t5\n"2"\t"Too much noise"\t3\n', "We slept well"),
    ],
)
def test_the_text_is_found_where_it_is_plain(save, text, first):
    assert content(save(text, "a.csv"))[0][0] == first


def test_a_repeated_row_that_is_no_header_counts_again(save):
    assert (
        len(content(save("pos,We slept well\npos,We slept well\nneg,Far too loud\n", "a.csv"))) == 3
    )


def test_two_columns_of_text_need_naming(save):
    path = save("Best part,Worst part\nThe view from the bed,The noise of the street\n", "a.csv")
    with pytest.raises(InputError, match="`text_column` one of 'Best part', 'Worst part'"):
        content(path, header=True)
    for wanted in ("worst PART", "2"):
        assert content(path, text_column=wanted, header=True)[0][0] == "The noise of the street"
    with pytest.raises(InputError, match="no column 'text'"):
        content(path, text_column="text", header=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,text\n1,Fine by me\n2,Well, not quite\n3,All is well\n", "line 3: this row has 3"),
        ('{"text": "A dog."}\n{"text": "A\n', "line 2: this is not one whole JSON"),
        ("document,words,supersense,count,per_thousand\na,9,noun.act,1,1\n", "own results"),
    ],
)
def test_faults_are_named(save, text, message):
    with pytest.raises(InputError, match=message):
        content(save(text, "a.csv"))


def test_json_values_become_cells(save):
    tweet = {"full_text": "My dog \ud83d barks", "user": {"bio": None}, "seen": False, "tags": [1]}
    expected = [("My dog \ufffd barks", {"user.bio": "", "seen": "false", "tags": "[1]"})]
    for text in (json.dumps(tweet), json.dumps([tweet]), json.dumps({"data": [tweet]}, indent=1)):
        assert content(save(text)) == expected


RECORDS = [{"id": 1, "answer": "We slept well."}, {"id": 2, "answer": "Too much noise."}]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("wanted", [None, "answer"])
@pytest.mark.parametrize(
    "value",
    [
        {"data": RECORDS, "meta": {"pages": 1}, "title": "Our guests in May"},
        {"id": [1, 2], "answer": ["We slept well.", "Too much noise."]},
        {"id": {"0": 1, "1": 2}, "answer": {"0": "We slept well.", "1": "Too much noise."}},
        {"1": {"answer": "We slept well."}, "2": {"answer": "Too much noise."}},
        [{"id": 1, "turns": [{"answer": "We slept well."}]}, {"turns": RECORDS[1:]}],
        [{"id": 1, "answer": ["We", "slept", "well."]}, {"id": 2, "answer": ["Too much noise."]}],
    ],
)
def test_json_gives_its_rows_however_it_holds_them(save, value, wanted, indent):
    found = content(save(json.dumps(value, indent=indent), "a.json"), text_column=wanted)
    assert found == [("We slept well.", {"id": "1"}), ("Too much noise.", {"id": "2"})]


@pytest.mark.parametrize("key", ["text", "body", "story"])
def test_an_object_with_its_own_text_is_one_row(save, key):
    row = {key: "We slept well in Bath.", "names": [{"name": "Bath"}]}
    assert [text for text, _ in content(save(json.dumps(row)))] == ["We slept well in Bath."]


def test_a_short_first_text_does_not_make_rows_of_an_array(save):
    awards = [{"description": "Given by a kind stranger"}]
    texts = ["lol", "We all slept very well in Bath.", "It was too loud for us."]
    rows = [{"body": text, "awards": awards * (text == "lol")} for text in texts]
    assert [text for text, _ in content(save("\n".join(map(json.dumps, rows))))] == texts


def test_an_array_is_joined_or_refused(save):
    assert content(save('{"text": ["A title", "It rained."]}'))[0][0] == "A title\n\nIt rained."
    with pytest.raises(InputError, match="line 1: 'data' is an array, and not of texts"):
        content(save('{"data": [[1, "We all slept very well."]]}'))


def test_a_break_tag_is_no_word_and_moves_no_offset(save):
    cell = "Fine film<br /><br />Dogs bark<br>at night."
    first, second = read_sentences(save(f"id,text\n1,{cell}\n", "a.csv"))
    assert first.forms == ["Fine", "film"]
    assert [cell[start:end] for start, end in second.offsets] == [
        "Dogs",
        "bark",
        "at",
        "night",
        ".",
    ]
    assert second.line == 2


def test_sentences_know_their_row(save):
    _, second, third = read_sentences(save(written(ROWS), "a.csv"))
    assert (second.document, second.line, second.offsets[0]) == ("row 1", 3, (33, 35))
    assert (third.document, third.metadata) == ("row 3", {"id": "3", "stars": "-4.5"})


@pytest.mark.parametrize("to", ["columns", "conllu", "jsonl"])
def test_a_tagged_table_reads_back_with_its_metadata(run, save, pet_model, to):
    text = 'text,kind\nDogs bark. The cats sleep.,"a = b\nc"\n,none\nDogs bark.,d\n'
    corpus = read_corpus(save(run("tag", "-", "-m", pet_model, "--to", to, stdin=text).out))
    assert [each.labels[0] for each in corpus] == ["B-noun.animal", "O", "B-noun.animal"]
    assert [each.document[-5:] for each in corpus] == ["row 1", "row 1", "row 3"]
    assert [each.metadata["kind"].replace("\n", " ") for each in corpus] == ["a = b c"] * 2 + ["d"]


@given(st.lists(st.text('ab ,;"\t\n', max_size=9).map(lambda text: f"x{text}y"), min_size=1))
def test_any_text_survives_its_cell(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(written([["id", "text"], *enumerate(texts)]), newline="")
    assert [text for text, _ in content(path)] == texts


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("title", ["What our guests said\n", "What our guests said,\nIn May,\n,\n"])
def test_a_title_above_a_table_with_no_header_is_no_row(tmp_path, title, separator):
    rows = "1,The first was good.\n2,The second was not.\n3,The third was worse.\n"
    (tmp_path / "a.csv").write_text((title + rows).replace(",", separator))
    (tmp_path / "b.csv").write_text(rows)
    assert content(tmp_path / "a.csv") == content(tmp_path / "b.csv")
    assert len(content(tmp_path / "a.csv")) == 3


@pytest.mark.parametrize("start", [-4, 2**70])
def test_offsets_that_no_text_has_are_dropped(tmp_path, start):
    record = {"text": "Dogs", "tokens": ["Dogs"], "labels": ["O"], "offsets": [[start, start + 4]]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    (document,) = read_documents(tmp_path / "a.jsonl")
    assert [(each.forms, each.offsets) for each in document.sentences] == [(["Dogs"], None)]


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        ("title,text", "text"),
        ("headline,body", "body"),
        ("text,full_text", "full_text"),
        ("comment,suggestion", None),
        ("question,answer", None),
    ],
)
def test_of_two_columns_of_prose_only_a_plain_one_is_chosen(save, names, chosen):
    path = save(f"id,{names}\n1,The view from the bed,The noise of the street\n", "a.csv")
    if chosen:
        assert set(content(path)[0][1]) == {"id", *names.split(",")} - {chosen}
    else:
        with pytest.raises(InputError, match="not plain which column"):
            content(path)


def test_a_scale_of_agreement_is_not_the_text(save):
    rows = [[n, "Neither agree nor disagree", f"We slept in room {n} upstairs."] for n in range(4)]
    assert content(save(written([["id", "Q1", "Q2"], *rows]), "a.csv"))[0][0] == rows[0][2]


def test_a_users_counts_are_not_our_results(save):
    assert len(content(save("text,documents,words\nThe cat slept soundly,3,4\n", "a.csv"))) == 1


def test_an_empty_column_of_texts_beside_prose_is_an_error(save):
    with pytest.raises(InputError, match="column of texts is empty"):
        content(save("id,text,note\n1,,We slept well.\n", "a.csv"))


def test_the_header_option_makes_a_table_of_even_lines(save):
    path = save("a,1,Dogs bark here\nb,2,The cats sleep\n", "a.txt")
    assert [text for text, _ in content(path, header=False)] == ["Dogs bark here", "The cats sleep"]


def test_a_table_in_memory_has_its_text_column_by_number():
    columns = {"best": {7: "The view from the bed"}, "worst": {7: "The noise of the street"}}
    _, (block,) = open_in_memory(columns, Reading(text_column=2))
    assert [row.text for row in block.rows] == ["The noise of the street"]


ONE, TWO = (record["answer"] for record in RECORDS)


@pytest.mark.parametrize(
    "value",
    [
        {"response": {"page": {"items": [{"body": ONE}, {"body": TWO}]}}},
        {"description": "What all our guests said of the rooms", "items": RECORDS},
        {"data": [{"paragraphs": [{"context": ONE}]}, {"paragraphs": [{"context": TWO}]}]},
        {"data": [{"text": ONE}, {"text": TWO}], "users": [{"description": "I am a good guest."}]},
        {"ann": {"text": ONE}, "bob": {"text": TWO}},
        {"doc1": ONE, "doc2": TWO},
        {"reviews": [ONE, TWO]},
        {"columns": ["id", "answer"], "index": [0, 1], "data": [[1, ONE], [2, TWO]]},
        [["id", "answer"], [1, ONE], [2, TWO]],
        [{"full_text": ONE}, {"text": TWO}],
        [{"text": "We slept… https://t.co/x", "more": {"whole": ONE}}, {"text": TWO}],
    ],
)
def test_json_loses_no_row_and_adds_none(save, value):
    assert [text for text, _ in content(save(json.dumps(value), "a.json"))] == [ONE, TWO]


def test_objects_may_follow_each_other_over_several_lines(save):
    path = save("\n".join(json.dumps(record, indent=1) for record in RECORDS), "a.json")
    assert [(each.text, each.line) for each in read_documents(path)] == [(ONE, 1), (TWO, 5)]


def test_the_rows_of_several_arrays_know_their_array(save):
    value = {"good": [{"text": ONE}] * 600, "bad": {"rows": [{"text": TWO}]}}
    found = content(save(json.dumps(value), "a.json"))
    assert found[599:] == [(ONE, {"array": "good"}), (TWO, {"array": "bad.rows"})]
    with pytest.raises(InputError, match="one of 'answer', 'review'"):
        content(save(json.dumps({"a": RECORDS, "b": [{"review": ONE}]}), "a.json"))


def test_keys_that_all_differ_meet_a_limit(save):
    rows = (json.dumps({"text": ONE, f"key{number}": 1}) for number in range(2 * MAX_COLUMNS))
    with pytest.raises(InputError, match=f"line {MAX_COLUMNS}: .* over 2,000 different keys"):
        content(save("\n".join(rows), "a.jsonl"))


@pytest.mark.parametrize(
    "render",
    [
        lambda rows: written([["id", "opinion"], *rows]),
        lambda rows: written([["Our guests"], [], ["id", "opinion"], *rows], ";"),
        lambda rows: written(rows, "\t"),
        lambda rows: written([["opinion"], *([text] for _, text in rows)]),
        lambda rows: "\n".join(json.dumps({"id": n, "said": text}) for n, text in rows),
        lambda rows: json.dumps({"a": {"b": [{"said": text} for _, text in rows]}}, indent=2),
    ],
)
@pytest.mark.parametrize("seed", range(15))
def test_generated_texts_come_back_word_for_word(save, make_texts, render, seed):
    texts = make_texts(seed)
    assert [text for text, _ in content(save(render(list(enumerate(texts, 1))), "a.csv"))] == texts


FIRST = "The soup was cold again."
SECOND = "We slept well all week."


@pytest.mark.parametrize(
    ("value", "arrays"),
    [
        ({"posts": [{"text": FIRST}], "comments": [{"body": SECOND}]}, ["posts", "comments"]),
        ({"posts": [{"text": FIRST}], "notes": [SECOND]}, ["posts", "notes"]),
        ([{"text": FIRST, "replies": [{"text": SECOND}]}], ["", "replies"]),
        ([{"text": FIRST, "spans": [{"text": FIRST[:12]}]}, {"text": SECOND}], [None, None]),
        ({"name": "x", "data": {"texts": [FIRST, SECOND]}}, [None, None]),
        ({"data": [None, {"text": FIRST}, {"text": SECOND}]}, [None, None]),
        ([{"text": FIRST}, {"Text": SECOND}], [None, None]),
        ([{"text": "The soup was...", "full_text": FIRST}, {"text": SECOND}], [None, None]),
        ({"a": {"text": [FIRST], "n": [0]}, "b": {"text": [SECOND], "n": [1]}}, [None, None]),
    ],
)
def test_each_text_in_json_is_a_row(save, value, arrays):
    found = content(save(json.dumps(value), "a.json"))
    assert [text for text, _ in found] == [FIRST, SECOND]
    assert [metadata.get("array") for _, metadata in found] == arrays


def test_an_array_of_texts_may_be_named(save):
    path = save(json.dumps({"reviews": [FIRST, SECOND]}), "a.json")
    assert content(path, text_column="reviews") == [(FIRST, {}), (SECOND, {})]


def test_an_array_on_each_line_is_a_row(save):
    path = save(f'[1, "{FIRST}"]\n[2, "{SECOND}"]\n', "a.jsonl")
    assert content(path) == [(FIRST, {"column1": "1"}), (SECOND, {"column1": "2"})]


def test_a_text_beside_the_rows_is_accounted_for(save, caplog):
    caplog.set_level("INFO")
    value = {"about": "Reviews of our hotel", "rows": [{"text": FIRST}, {"text": SECOND}]}
    assert len(content(save(json.dumps(value), "a.json"))) == 2
    assert "texts beside arrays of rows (4)" in caplog.text
