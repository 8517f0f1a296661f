import csv
import random

import pytest

from sensetag.core.errors import InputError
from sensetag.corpora.tables import find_separator, read_table, split_table


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_what_the_csv_module_writes_is_read_back(tmp_path, separator, quoting):
    choose = random.Random(0).choices
    signs = ["dog", "cat", " ", ",", ";", '"', "\n", "\t"]
    rows = [["id", "text", "note"]]
    rows += [[str(n), *(f"a{''.join(choose(signs, k=4))}z" for _ in "12")] for n in range(200)]
    with (tmp_path / "table").open("w", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    found, read = read_table(tmp_path / "table")
    assert (found, [row.cells for row in read]) == (separator, rows)


def test_unescaped_quotes_between_tabs_are_text():
    lines = ["1\tplain", '2\t"It opens', "", '3\tand closes"', '4\t"Yes" or "no"']
    assert list(split_table(lines, "a.tsv")[1]) == [
        (number, line.split("\t")) for number, line in enumerate(lines, 1)
    ]


def test_excel_may_name_the_separator():
    separator, rows = split_table(["sep=;", "a,b;c,d"], "a.csv")
    assert (separator, list(rows)) == (";", [(2, ["a,b", "c,d"])])


def test_an_unclosed_quote_names_its_line():
    with pytest.raises(InputError, match=r"a\.csv, line 2: this is not valid CSV"):
        list(split_table(["a,b", '1,"open', "2,more"], "a.csv")[1])


def test_the_signs_inside_a_few_long_cells_do_not_separate():
    assert find_separator(["id,text", '1,"So; it', "went; on", 'and; on"'], "novels.csv") == ","
