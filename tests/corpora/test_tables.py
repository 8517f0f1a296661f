import csv
import io
import random
from contextlib import suppress

import pytest

from sensetag.core.errors import HeaderInDoubtError, InputError, Option, SensetagError
from sensetag.corpora.tables import (
    TableKind,
    find_separator,
    parse_table,
    read_table,
    split_table,
    table_in_memory,
)

SENTENCES = ["The soup was cold again.", "We slept well all week.", "Nobody came to help us."]


def parsed(text, name="a.csv", header=None, **kind):
    """`/` ends a line, and each `*` is another sentence."""
    for sentence in SENTENCES * 9:
        text = text.replace("*", sentence, 1)
    return parse_table(text.split("/"), name, header, TableKind(**kind))


def cells(table):
    return [row.cells for row in table.rows]


@pytest.mark.parametrize(
    "text",
    [
        "text,label/*,pos/*,neg",
        "text,label/Great food,pos/Bad service,neg",
        "text,label/" + "/".join(f"{word},{'pn'[n % 2]}" for n, word in enumerate("cdefghijklm")),
        "Review" + "/*" * 20,
        "Name,Opinion" + "".join(f"/{name}n,*" for name in "ABCDEFGHIJKLMNOPQRST"),
        "Review/*/*/*",
        "Name,Opinion/Ann,*/Bob,*/Cy,*",
        "Name,Opinion/Ann,Great/Bob,*/Cy,*",
        "Customer,Review Text/Ann,*/Bob,*",
        "Nome,Recensione/Ann,*/Bob,*",
        "Who,Your comments/Ann,*/Bob,*",
        "speaker,line/Ann,*/Bob,*/Ann,*/Bob,*",
        "label,experience" + "/pos,*/neg,*" * 3,
        "Stay,Mood" + "/*,good/*,bad" * 10,
        "text,group/Dogs bark.,x",
        "Date,Tell us about your stay./5 March 2024,*/7 April 2024,*",
        "user,tweet/@ann,lol/@bob,*/@cy,omg",
        "review/*/Good",
        "opinione/Well, it was good, I think./It was not at all./We paid 1,000 for it.",
        "name,opinion/Ann,No comment/Bob,*/Cy,*/Di,*",
        "id,zzz/1,dog",
        "Time,How was your stay?/10:30,*/11:00,*",
        "When,Tell us about the food.,Tell us more./2024-05-01T10:30:00Z,*,*/2024-05-02,*,*",
        "Who,Said/ann@example.org,Yes/bo@example.org,No",
        "id,text,2019,2020/1,*,5,6/2,*,7,8",
        ",0/0,*/1,*",
        "0,1/dog,cat/up,down",
        "w1,w2/dog,cat/up,down",
        "sentence_a,sentence_b/dog,cat/up,down",
        "Word,Class/dog,animal/oak,plant",
        "word,class/bank,noun.group/bill,my.cost",
        "name\tkind/Paris\tcity/Ann\tperson",
        "id, text/1, */2, *",
        "id;note/1;Well, yes/2;No, no",
        "文本,标签" + "/这家餐厅的菜非常好吃。,好/服务员的态度太差了。,差" * 10,
    ],
)
def test_shape_shows_a_header(text):
    assert [row.line for row in parsed(text).headers] == [1]
    assert len(cells(parsed(text))) == text.count("/")


@pytest.mark.parametrize(
    "text",
    [
        "review,*/tweet,*/review,*",
        "comment,*/tweet,*/post,*",
        "1,No comment/2,*/3,*",
        "1,text/2,*/3,*",
        "pos,Great/neg,*/pos,*",
        "*,NA/*,4/*,5",
        "*/*/*",
        "Well, it was good/It was not at all",
        "Why not?,3/*,4",
        "price tag,my.cost/bill,noun.possession/fee,my.fee",
        "BRCA1\tgene/TP53\tgene/IL2\tprotein/CD4\tprotein",
        "EGFR\tgene/TP53\tgene/IL2\tprotein",
        "car,auto/dog,puppy/tag,label",
        "tag,marker/dog,puppy",
        "Paris,city/Ann,person/Rome,city",
        "Paris/Washington, D.C./New York",
        "dog/cat/guinea pig",
        "Good,/Bad service,neg/Fine food,pos",
        "1,*/,*/3,*",
        "*/*,pos/*,neg",
        "Google/University of Chicago/Apple/Bank of England",
        "dog,cat",
    ],
)
def test_shape_shows_that_there_is_none(text):
    assert len(cells(parsed(text))) == text.count("/") + 1


@pytest.mark.parametrize(
    "text",
    [
        "Great/*/Awful/*",
        "Ann,No comment/Bob,*/Cy,*",
        "EGFR/TP53/IL2",
        "Group,How was the food/patient,*/carer,*",
        "Nothing/*/*/*/*/*/Nothing",
        "Why was it so cold?/*/*",
        "Ann,Great/Bob,*/Cy,*/Di,*",
        "Ann,ok/Bob,*/Cy,*/Di,*",
        "Name,Stay/Ann,*/Bob,*",
        "ok/*/*/*",
        "Excellent" + "/*" * 25,
        "No comment" + "/*" * 25,
        "Great review/*/*/*",
        "Zed,Great" + "".join(f"/{name}n,*" for name in "ABCDEFGHIJKLMNOPQRSTUV"),
        "ned99,Good food" + "".join(f"/{name}n,*" for name in "abcdefghijklmnopqrstuv"),
        "Great,neutral" + "/*,pos/*,neg" * 6,
        "Fine,Nothing" + "/*,*" * 13,
        "anon,No comment/u123,*/u456,*",
        "comment,Great/tweet,*/post,*",
        "Excellent/*/*/*",
        "Great Service" + "/*" * 25,
        "anon,*/u123,*/u456,*",
        "Ann,*,unknown/Bob,*,4/Cy,*,3",
        "Paris,city/dog,animal/oak,plant",
        "id,1,2/7,3,4/8,5,5",
    ],
)
def test_doubt_is_settled_by_the_user(text):
    with pytest.raises(InputError, match=r"line 1: .* may be a header") as raised:
        parsed(text)
    assert raised.value.for_command_line.endswith("--header or --no-header")
    assert len(cells(parsed(text, header=True))) == text.count("/")
    assert len(cells(parsed(text, header=False))) == text.count("/") + 1


@pytest.mark.parametrize(
    "text",
    [
        "iPhone/Paris/Rome/London",
        "aspirin,drug/Tylenol,brand/Advil,brand",
        "insulin/BRCA1/TP53/IL2",
        "bill,money/fee,noun.possession/dog,noun.animal",
        "car,automobile/*,*/*,*",
        "iPhone" + "".join(f"/{name}n" for name in "ABCDEFGHIJKLMNOPQRSTUV"),
    ],
)
def test_spelling_takes_no_record_from_a_list(text):
    with pytest.raises(InputError, match="may be a header"):
        parsed(text, has_word_records=True)


def test_a_long_list_shows_its_header():
    rows = "".join(f"/{name}n,{'ab'[ord(name) % 2]}" for name in "ABCDEFGHIJKLMNOPQRSTUV")
    assert parsed(f"Name,Type{rows}", has_word_records=True).names == ["Name", "Type"]


def test_a_usual_name_confirms_a_header_and_makes_none():
    assert parsed("Author,Text/Ann,*/Bob,*").headers
    assert not parsed("text,*/dog,*").headers
    with pytest.raises(InputError, match="may be a header"):
        parsed("text/dog/cat")
    with pytest.raises(InputError, match="may be a header"):
        parsed("term,class/dog,animal", is_looked_up={"term", "class"}.__contains__)


def test_usual_names_confirm_the_header_of_word_records():
    kind = {"has_word_records": True, "is_looked_up": {"term", "class"}.__contains__}
    assert parsed("term,class/jury,LOC/New York,LOC", **kind).headers
    for text in ("term,class/dog,animal", "term/Paris/Rome"):
        with pytest.raises(InputError, match="may be a header"):
            parsed(text, **kind)


def test_no_short_first_answer_is_lost():
    generator = random.Random(0)
    layouts = ["{text}", "{name},{text}", "{text},{label}", "{text},{text}"]
    for _ in range(200):
        layout = generator.choice(layouts)
        first = generator.choice(
            ["ok", "Great", "No comment", "none really", "LOL", "Why?", "gr8!"]
        )
        texts = [first, *generator.choices(SENTENCES, k=generator.choice([2, 8, 25]))]
        labels = ["pos", *generator.choices(["pos", "neg"], k=len(texts) - 1)]
        lines = [
            layout.format(text=text, name=f"A{chr(97 + number)}n", label=label)
            for number, (text, label) in enumerate(zip(texts, labels, strict=True))
        ]
        with suppress(HeaderInDoubtError):
            assert len(cells(parse_table(lines, "a.csv"))) == len(lines), lines[0]


def test_a_note_may_end_a_table_and_a_record_is_no_title():
    assert len(cells(parsed("id,text/1,*/2,*/Source: our own survey"))) == 3
    assert cells(parsed("id,text/1,*//n,comment/3,*", header=True))[0] == ["1", SENTENCES[0]]


def test_no_word_in_a_record_changes_how_it_is_read():
    for word in ("comment", "review", "tag", "text", "label", "name", "class"):
        assert len(cells(parsed(f"{word},*/dog,*/cat,*"))) == 3
        assert cells(parsed(f"price {word},my.cost/bill,noun.act"))[0] == [
            f"price {word}",
            "my.cost",
        ]


def test_live_lines_are_not_read_ahead():
    lines = iter(["id,text", f"1,{SENTENCES[0]}", f"2,{SENTENCES[1]}"])
    assert next(parse_table(lines, "-", live=True).rows).cells == ["1", SENTENCES[0]]
    assert next(lines).startswith("2,")


def test_what_the_caller_knows_comes_before_the_option():
    assert parsed("word,class/dog,animal", header=False, names=["Class", "word"]).headers
    table = parsed("the,O/bank,noun.group", header=True, is_record=lambda row: row[1] == "O")
    assert len(cells(table)) == 2


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize(
    "title",
    ["Guests/", "Guests,/,/", "Our guests/Exported,today//", ",/Guests, by day//", "sep=,/"],
)
def test_titles_are_passed_over(title, header):
    table = parsed(f"{title}id,opinion/1,*//2,*", header=header)
    assert table.names == ["id", "opinion"]
    assert cells(table) == [["1", SENTENCES[0]], ["2", SENTENCES[1]]]


@pytest.mark.parametrize(
    ("above", "header"),
    [
        ("Our guests//review", None),
        ("# Source: May/# Rows: 2/review", None),
        ("Guest survey 2024/review", None),
        ("Guest survey 2024/Review", True),
    ],
)
def test_titles_above_one_column(above, header):
    assert cells(parsed(f"{above}/*/*", header=header)) == [[text] for text in SENTENCES[:2]]


@pytest.mark.parametrize(
    ("headers", "names"),
    [
        ("V1,V2,Q1,/ResponseID,Start,Tell us about the food.,", ["V1", "V2", "Q1"]),
        ("Id,Date,Why?/,,Open-Ended Response", ["Id", "Date", "Why?"]),
        (
            "ResponseId,StartDate,Why/Response ID,Start Date,Say why.",
            ["ResponseId", "StartDate", "Why"],
        ),
        ("id,day,text/Identifier,Day of the visit,Free text answer", ["id", "day", "text"]),
        ("Id,Date,Any comments/,,Open-Ended Response", ["Id", "Date", "Any comments"]),
        ("Guest,,Stay/number,day,opinion", ["number", "day", "opinion"]),
        ('Id,Day,Q1/Number,Start Date,Why?/{"a":1},{"a":2},{"a":3}', ["Id", "Day", "Q1"]),
    ],
)
def test_a_survey_has_further_header_rows(headers, names):
    table = parsed(f"{headers}/R_1a,2016-03-04 09:15,*/R_2b,2016-03-05 10:15,*")
    assert table.names == names
    assert [row[2] for row in cells(table)] == SENTENCES[:2]


def test_a_group_of_columns_is_named_by_both_rows():
    table = parsed("Id,Why?,Seen,/,Response,Goats,Pigs/51,*,Goats,/52,*,,Pigs")
    assert table.names == ["Id", "Why?", "Seen - Goats", "Seen - Pigs"]
    assert table.column("pigs", Option("text_column")) == 3
    assert len(cells(table)) == 2


def test_two_records_of_one_user_are_no_header_of_two_rows():
    assert len(cells(parsed("yan,*/yan,*/tom99,*"))) == 3


def test_questions_below_their_codes_need_no_ids():
    assert len(cells(parsed("Q1,Q2/Which ward?,How was it?/North,*/South,*"))) == 2


@pytest.mark.parametrize("first", ["test,Good", "anon,*"])
def test_an_odd_id_is_no_second_header(first):
    assert len(cells(parsed(f"id,Q1/{first}/2,*/3,*", header=True))) == 3


@pytest.mark.parametrize("first", [",*", ",Great", "unknown,Good", "NA,Good", "pilot,*"])
def test_an_odd_first_record_is_no_second_header(first):
    assert len(cells(parsed(f"age,opinion/{first}/34,*/51,*"))) == 3


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("width", [1, 2])
def test_what_the_csv_module_writes_is_read_back(tmp_path, separator, quoting, width):
    choose = random.Random(0).choices
    signs = ["dog", "cat", " ", ",", ";", '"', "\n", "\t"]
    rows = [
        [str(n), *(f"a{''.join(choose(signs, k=4))}z" for _ in range(width))] for n in range(200)
    ]
    with (tmp_path / "table").open("w", newline="") as file:
        writer = csv.writer(file, delimiter=separator, quoting=quoting)
        writer.writerows([["id", "text", "note"][: width + 1], *rows])
    table = read_table(tmp_path / "table")
    assert table.separator == separator
    assert cells(table) == rows


def test_one_column_keeps_its_commas_and_quotes():
    texts = ["We paid 1,000,  or so.", 'It was "fine", she said.', "One line\nand another line."]
    stream = io.StringIO()
    csv.writer(stream).writerows([["opinion"], *([text] for text in texts)])
    typed = ['"Yes," he said to us.', "Well, it was not; we left."]
    table = parse_table([*stream.getvalue().splitlines(), *typed], "a.csv")
    assert cells(table) == [[text] for text in texts + typed]


def test_a_long_cell_is_read_and_the_csv_module_is_left_alone():
    limit = csv.field_size_limit()
    speech = "word, " * limit + "end"
    assert cells(parsed(f'id,text/1,"{speech}"')) == [["1", speech]]
    assert csv.field_size_limit() == limit


def test_a_column_may_be_empty_in_all_the_first_rows():
    table = parse_table([*["1,We slept well.,"] * 600, "2,It was cold.,late"], "a.csv")
    assert cells(table)[-1] == ["2", "It was cold.", "late"]


def test_unescaped_quotes_between_tabs_are_text():
    lines = ["1\tplain", '2\t"It opens', "", '3\tand closes"', '4\t"Yes" or "no"']
    expected = [(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    assert list(split_table(lines, "a.tsv")[1]) == expected


def test_excel_may_name_the_separator():
    assert list(parsed("sep=;/a,b;c,d").rows) == [(2, ["a,b", "c,d"])]


def test_the_signs_inside_a_few_long_cells_do_not_separate():
    assert find_separator(["id,text", '1,"So; it', "went; on", 'and; on"'], "novels.csv") == ","


def test_spaces_and_comments_where_the_caller_allows_them():
    text = "# My pairs/cat  dog 7.5/hot dog sausage 9/#tag sign 3"
    table = parsed(text, "a.txt", min_columns=3, allows_spaces=True, allows_comments=True)
    assert cells(table) == [
        ["cat", "dog", "7.5"],
        ["hot dog", "sausage", "9"],
        ["#tag", "sign", "3"],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,b/1,"open/2,more', "line 2: this is not valid CSV"),
        ("id,text/1,Well, yes/2,No, no", "line 2: this row has 3 cells"),
        ("id,text/1,*/and so it went on./2,*", "line 3: this row has only 1 of"),
        ("id,group,text/1,a,*/2,*/3,b,*", "line 3: this row has only 2 of"),
        ("1,*/2,Well, not quite/3,*", "line 2: this row has 3 cells"),
    ],
)
def test_a_faulty_row_is_named(text, message):
    with pytest.raises(InputError, match=message):
        cells(parsed(text))


def test_tables_in_memory():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"n": [1, None], "text": ["A dog \ud83d", "A cat"]}, [7, 9], dtype=object
    )
    for data in (frame, frame.to_dict(), frame.to_dict("list"), frame.to_dict("records")):
        table = table_in_memory(data)
        assert table.column(2, Option("text_column")) == 1
        assert cells(table) == [["1", "A dog \ufffd"], ["", "A cat"]]
    assert cells(table_in_memory(frame["text"]))[1] == ["A cat"]
    with pytest.raises(SensetagError, match="lists of one length"):
        table_in_memory({"text": "A dog"})
