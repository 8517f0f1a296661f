import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import InputError
from sensetag.corpora.pairs import holds_pairs, is_sense, line_up, read_pairs, read_scores

PAIRS = [("A dog, barking", "hound"), ('He said "no"', "refusal")]
TSV = 'A dog, barking\thound\nHe said "no"\trefusal\n'
CSV = '"A dog, barking",hound\n"He said ""no""",refusal\n'


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")

    def write(text, name="pairs.txt"):
        data = text.encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return folder / name

    return write


def texts(path, **options):
    return [pair and (pair.first, pair.second) for pair in read_pairs(path, **options).pairs]


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        TSV.replace("\n", "\t\t\n") + "\n",
        "w1,w2\n" + CSV,
        "0,1\n" + CSV,
        'x1\tA dog, barking\thound\nx2\tHe said "no"\trefusal\n',
        'No.\tmine\tyours\n7\tA dog, barking\thound\n9\tHe said "no"\trefusal\n',
        '"V1"\t"V2"\n"1"\t"A dog, barking"\t"hound"\n"2"\t"He said \\"no\\""\t"refusal"\n',
        'A dog, barking;hound;3,5\n"He said ""no""";refusal;1,4\n',
        "Text1,Text2\n" + CSV + ",\n",
        "My pairs\n\nsentence_a\tsentence_b\n" + TSV,
        'sep=;\nA dog, barking;hound\n"He said ""no""";refusal',
        'A dog, barking\thound\n"He said ""no"""\trefusal\n',
        ',note,premise,hypothesis\n0,x,"A dog, barking",hound\n1,,"He said ""no""",refusal\n',
    ],
)
def test_pairs_as_people_save_them(write, text):
    assert texts(write(text)) == PAIRS


def test_compressed_pairs(write):
    assert texts(write(CSV, "pairs.csv.gz")) == PAIRS


def test_the_task_format_gives_genres_and_lines(write):
    pairs = read_pairs(write('"Go, he said\tleave\tTravel-1\n\nup\tdown"\tCQA-2\n')).pairs
    found = [(pair.first, pair.second, pair.genre, pair.line) for pair in pairs if pair]
    assert found == [('"Go, he said', "leave", "Travel", 1), ("up", 'down"', "CQA", 3)]


def test_the_task_names_a_sense_twice(write):
    assert texts(write("cat#n\tdog%1:05:00::\tdog#n#1\tw2s-1\n")) == [("cat#n", "dog%1:05:00::")]


def test_a_pair_with_an_item_id_is_no_header(write):
    assert texts(write("phrase\tword\tSearch-1\n")) == [("phrase", "word")]


def test_an_empty_row_keeps_its_place(write):
    assert texts(write("car,auto\n,\n\ndog,puppy\n,\n")) == [
        ("car", "auto"),
        None,
        None,
        ("dog", "puppy"),
    ]


def test_words_above_sentences_may_be_a_pair(write):
    path = write("expected,answer\n" + CSV)
    with pytest.raises(InputError, match="may be a header"):
        read_pairs(path)
    assert texts(path, header=True) == PAIRS


def test_a_first_row_that_may_be_a_header_is_asked_about(write):
    path = write("cue,target\ndog,cat\n")
    with pytest.raises(InputError, match="line 1: 'cue, target' may be a header or a row"):
        read_pairs(path)
    assert texts(path, header=True) == [("dog", "cat")]
    assert texts(path, header=False) == [("cue", "target"), ("dog", "cat")]


def test_columns_by_name(write):
    path = write("mine,Yours,hers,a1,a2\ndog,cat,cow,1,2\nup,down,left,3,\n")
    table = read_pairs(path, text_columns=["hers", "yours"])
    assert [(pair.first, pair.second) for pair in table.pairs] == [("cow", "cat"), ("left", "down")]
    assert table.scores("A2") == [2, None]
    with pytest.raises(InputError, match="several columns may hold the scores"):
        table.scores()


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("id,s1,s2,year,score\n1,up,down,2012,4.4\n2,in,out,2013,0\n", [4.4, 0]),
        ("up;down;4,4\nin;out;0\n", [4.4, 0]),
        ("up\tdown\t1\nin\tout\t2\n", None),
        ("up\tdown\tSlang-1\n", None),
    ],
)
def test_a_column_of_scores_is_no_id(write, text, scores):
    assert read_pairs(write(text)).scores() == scores


def test_files_line_up_with_or_without_their_empty_rows():
    assert line_up("a", [1, None, 3], "b", [4, 5, 6]) == [(1, 4), (3, 6)]
    assert line_up("a", [1, None, 3], "b", [4, 6]) == [(1, 4), (3, 6)]
    with pytest.raises(InputError, match="must match line by line"):
        line_up("a", [1, 2, 3], "b", [4, 6])


def test_an_empty_text_is_kept(write):
    assert texts(write("dog\t\n\tcat\n")) == [("dog", ""), ("", "cat")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no pairs"),
        ("text1,text2\n", "no pair"),
        ("dog\tcat\nmouse\n", "line 2: this row has one cell"),
        ("dog,cat\nbig,small\nwell, well,fine\n", "line 3: this row has 3 cells"),
        ("text1,text2\nwell, well,fine\n", "line 2: this row has 3 cells"),
        ("cow\tdog\tcat\n", "line 1: expected two columns of texts, and found 3"),
        ("1,4\n2,0\n", "only numbers"),
        ("id,text\n1,dog\n2,cat\n", "only numbers"),
        ("1\tdog\n2\tcat\n", "only numbers"),
        ('dog,cat\n"big,small\nup,down\n', "line 2: this is not valid CSV"),
    ],
)
def test_faulty_pairs_name_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_pairs(write(text))


sayings = st.text('xyé ,;"\n', max_size=8).map(lambda text: f"z{text}z")


@given(st.lists(st.tuples(sayings, sayings), min_size=1, max_size=4))
def test_whatever_csv_writes_is_read_back(write, pairs):
    stream = io.StringIO()
    csv.writer(stream).writerows([("text1", "text2"), *pairs])
    assert texts(write(stream.getvalue(), "pairs.csv")) == pairs


@given(st.text('x1#%\t,;"\n\r ', max_size=30))
def test_any_text_is_read_or_refused(write, text):
    for read in (read_pairs, read_scores):
        try:
            assert read(write(text))
        except InputError as error:
            assert "pairs.txt" in str(error)


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n0\n",
        "\ufeffScore\r\n1,5\r\n0\r\n\r\n",
        "1.5\t0.9\n0\t1\n",
        "1.5 0.9\n0 1\n",
        '"1,5";\n0;\n',
        "id,score\n1,1.5\n2,0\n",
        "My scores\n\n,value\n0,1.5\n1,0\n",
        "up,down,1.5\nin,out,0\n",
    ],
)
def test_scores_as_people_save_them(write, text):
    assert read_scores(write(text)) == [1.5, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("score\n", "no scores"),
        ("1\ninf\n", "line 2"),
        ("id,score\n1,\n2,\n", "no column holds scores"),
        ("1,4\n2,0\n3,2\n", "number the rows"),
        ("1\nhigh\n", "line 2"),
        ("1\t3.5\n2\t0\n3\t2\n", "number the rows"),
    ],
)
def test_faulty_scores_name_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_scores(write(text))


def test_a_missing_score_keeps_its_place(write):
    assert read_scores(write("nan\n1\n\n2\n")) == [None, 1, None, 2]


def test_what_is_a_sense():
    assert all(map(is_sense, ["dog%1:05:00::", "huge%5:00:00:big:00", "Hot_dog#N#1"]))
    assert not any(map(is_sense, ["dog#n", "up 5%", "C# 4", "dog"]))


def test_a_file_of_pairs_is_told_from_one_of_scores(write):
    assert holds_pairs(write("text1,text2,score\nup,down,1\n"))
    assert not holds_pairs(write("My scores\nid,score\nq1,1\nq2,3\n"))


def test_the_header_option_takes_no_score_for_a_header(write):
    assert read_scores(write("1.5\n0\n"), header=True) == [1.5, 0]


def test_columns_by_number(write):
    assert texts(write("dog,cat,cow\nup,down,left\n"), text_columns=["3", "1"])[0] == ("cow", "dog")
