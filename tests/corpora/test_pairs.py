import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.pairs import is_sense, read_pairs, read_scores
from sensetag.errors import InputError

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


def texts(path):
    return [(pair.first, pair.second) for pair in read_pairs(path)]


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        TSV.replace("\n", "\t\t\n\n"),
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
    pairs = read_pairs(write('"Go, he said\tleave\tTravel-1\n\nup\tdown"\tCQA-2\n'))
    found = [(pair.first, pair.second, pair.genre, pair.line) for pair in pairs]
    assert found == [('"Go, he said', "leave", "Travel", 1), ("up", 'down"', "CQA", 3)]


def test_the_task_names_a_sense_twice(write):
    assert texts(write("cat#n\tdog%1:05:00::\tdog#n#1\tw2s-1\n")) == [("cat#n", "dog%1:05:00::")]


def test_a_pair_with_an_item_id_is_no_header(write):
    assert texts(write("phrase\tword\tSearch-1\n")) == [("phrase", "word")]


def test_an_empty_text_is_kept(write):
    assert texts(write("dog\t\n\tcat\n")) == [("dog", ""), ("", "cat")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no pairs"),
        ("text1,text2\n", "no pair"),
        ("dog\tcat\nmouse\n", "line 2: expected 2 columns between tabs"),
        ("dog,cat\nbig,small\nwell, well,fine\n", "line 3: expected 2 columns"),
        ("text1,text2\nwell, well,fine\n", "line 2: expected 2 columns"),
        ("x1\tdog\tcat\n", "line 1: expected two texts"),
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
    "text", ["1.5\n0\n", "\ufeffScore\r\n1,5\r\n\r\n0\r\n", "1.5\t0.9\n0\t1\n", '"1,5";\n0;\n']
)
def test_scores_as_people_save_them(write, text):
    assert read_scores(write(text)) == [1.5, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("score\n", "no scores"),
        ("1\nnan\n", "line 2"),
        ("1\nhigh\n", "line 2"),
        ("1\t3.5\n2\t0\n3\t2\n", "numbers the rows"),
    ],
)
def test_faulty_scores_name_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_scores(write(text))


def test_what_is_a_sense():
    assert all(map(is_sense, ["dog%1:05:00::", "huge%5:00:00:big:00", "Hot_dog#N#1"]))
    assert not any(map(is_sense, ["dog#n", "up 5%", "C# 4", "dog"]))
