import datetime
import random
import tracemalloc
import zipfile

import openpyxl
import pandas
import pytest
from odf import opendocument, table

from sensetag.core.errors import InputError
from sensetag.corpora import workbooks
from sensetag.corpora.lexicons import Entry, table_entries
from sensetag.corpora.pairs import holds_pairs, read_pairs, read_scores
from sensetag.corpora.reading import read_documents
from sensetag.corpora.source import Source
from sensetag.corpora.tables import TableKind, read_table
from tests.corpora.formats.documents import zipped

ONE = "We slept well all week."
TWO = "There was too much noise."
ROWS = [["id", "opinion"], [1, ONE], [2, TWO]]
CODEBOOK = [
    ["variable", "meaning"],
    *([f"v{n}", f"The age of child {n} in years"] for n in range(9)),
]


def content(path, **options):
    return [(each.text, each.metadata) for each in read_documents(path, **options)]


def texts(path, **options):
    return [text for text, _ in content(path, **options)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def saved(tmp_path):
    def saved(book):
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return saved


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
@pytest.mark.parametrize("seed", range(4))
def test_generated_texts_come_back_word_for_word(tmp_path, make_texts, name, seed):
    expected = make_texts(seed)
    pandas.DataFrame({"opinion": expected}).to_excel(tmp_path / name, startrow=seed, startcol=seed)
    assert list(map(str.split, texts(tmp_path / name))) == list(map(str.split, expected))


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
def test_values_are_read_as_they_are_typed(tmp_path, name):
    values = {
        "count": 3,
        "share": 0.1 + 0.2,
        "seen": True,
        "day": datetime.date(2024, 5, 1),
        "time": datetime.datetime(2024, 5, 1, 10, 30),
    }
    pandas.DataFrame([{"text": ONE, **values}]).to_excel(tmp_path / name, index=False)
    [(_, metadata)] = content(tmp_path / name)
    assert list(metadata.values()) == ["3", "0.3", "True", "2024-05-01", "2024-05-01 10:30:00"]


def test_every_sheet_with_the_column_of_texts_is_read(saved, caplog):
    caplog.set_level("INFO")
    book = workbook(April=ROWS, Notes=[["Exported on Monday by Ann"]], Sums=[["n"], [2]])
    assert content(saved(book)) == [(ONE, {"id": "1"}), (TWO, {"id": "2"})]
    assert "the sheet 'Notes' (5)" in caplog.text
    book.copy_worksheet(book["April"]).title = "May"
    last = list(read_documents(saved(book)))[-1]
    assert (last.name, last.metadata) == ("May row 2", {"sheet": "May", "id": "2"})


def test_a_codebook_is_never_taken_for_the_texts(saved):
    path = saved(workbook(codebook=CODEBOOK, data=ROWS))
    with pytest.raises(InputError, match="one of 'meaning' in 'codebook', 'opinion' in 'data'"):
        content(path)
    assert texts(path, text_column="opinion") == [ONE, TWO]
    assert texts(saved(workbook(codebook=CODEBOOK, data=[["id", "text"], *ROWS[1:]]))) == [ONE, TWO]


def test_what_xlsx_hides_is_left_out_with_a_note(saved, caplog):
    caplog.set_level("INFO")
    book = workbook(
        data=[[*row, name] for row, name in zip(ROWS, ["who", "Ann", "Bo"], strict=True)], old=ROWS
    )
    book["data"].row_dimensions[3].hidden = True
    book["data"].column_dimensions.group("C", "F", hidden=True)
    book["old"].sheet_state = "hidden"
    assert content(saved(book)) == [(ONE, {"id": "1"})]
    assert "hidden sheets (14), hidden rows (7), hidden columns (2)" in caplog.text


def test_what_ods_hides_is_left_out(tmp_path):
    path = tmp_path / "a.ods"
    sheet = table.Table(name="data")
    sheet.addElement(table.TableColumn(visibility="collapse"))
    for cells, visibility in [
        (["who", "text"], "visible"),
        (["Ann", ONE], "visible"),
        (["Bo", TWO], "filter"),
    ]:
        row = table.TableRow(visibility=visibility)
        for value in cells:
            row.addElement(table.TableCell(valuetype="string", stringvalue=value))
        sheet.addElement(row)
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(path)
    assert content(path) == [(ONE, {})]


def test_a_stray_cell_costs_no_memory(saved):
    book = workbook(data=[*ROWS, *ROWS[1:] * 300])
    book["data"]["XFD1000000"] = "x"
    path = saved(book)
    tracemalloc.start()
    found = texts(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == [*[ONE, TWO] * 301, ""]
    assert peak < 10_000_000


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
@pytest.mark.parametrize("margin", [0, 2])
def test_a_merged_cell_belongs_to_all_its_rows(tmp_path, name, margin):
    groups = ["patient", "patient", "patient", "carer", "nurse", "nurse"]
    columns = {"group": groups, "id": range(6), "text": "It was fine.", "note": ["late", *[""] * 5]}
    # pandas merges the cells that an index repeats.
    frame = pandas.DataFrame(columns).set_index(["group", "id"])
    frame.to_excel(tmp_path / name, startrow=margin, startcol=margin)
    found = [(cells["group"], cells["note"]) for _, cells in content(tmp_path / name)]
    assert found == list(zip(groups, columns["note"], strict=True))


def test_a_merged_text_counts_once_and_a_merge_ends(saved):
    book = workbook(a=[["id", "text", "group"], [1, "It was fine.", "a"], [2], [3, "It was not."]])
    book["a"].merge_cells("B2:B3")
    book["a"].merge_cells("C2:C3")
    found = [(text, cells["group"]) for text, cells in content(saved(book))]
    assert found == [("It was fine.", "a"), ("", "a"), ("It was not.", "")]


def test_a_list_is_found_on_its_sheet_with_its_filtered_rows(saved):
    book = workbook(codebook=CODEBOOK, data=ROWS)
    book["data"].row_dimensions[2].hidden = True
    found = read_table(saved(book), kind=TableKind(names=["opinion"]))
    assert [row.cells for row in found.rows] == [["1", ONE], ["2", TWO]]


def test_strings_are_shared_as_excel_saves_them(tmp_path):
    links = {"s": ("worksheet", "/xl/one.xml"), "t": ("sharedStrings", "strings.xml")}
    members = {
        "_rels/workbook.xml.rels": "".join(
            f'<Relationship Id="{name}" Type="types/{kind}" Target="{target}"/>'
            for name, (kind, target) in links.items()
        ),
        "workbook.xml": '<sheets><sheet xmlns:r="links" name="data" r:id="s"/></sheets>',
        "strings.xml": "<si><t>opinion</t></si>"
        "<si><r><t>We sl</t></r><r><rPr/><t>ept_x000A_very well.</t></r><rPh><t>ui</t></rPh></si>",
        "one.xml": '<sheetData><row><c t="s"><v>0</v></c><c t="str"><v>n</v></c></row>'
        '<row><c t="s"><v>1</v></c><c><f>1+1</f><v>2</v></c><c t="e"><v>#REF!</v></c></row>'
        "</sheetData>",
    }
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        for name, xml in members.items():
            archive.writestr(f"xl/{name}", f'<root xmlns="sheets">{xml}</root>')
    assert content(tmp_path / "a.xlsx") == [("We slept\nvery well.", {"n": "2"})]


def test_xls_is_read_as_it_is_shown(tmp_path, caplog):
    caplog.set_level("INFO")
    pytest.importorskip("xlrd")
    xlwt = pytest.importorskip("xlwt")
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    rows = [
        ["id", "text", "who", "seen"],
        [1, ONE, "Ann", True],
        [2, TWO, "Bo", True],
        [3, TWO, "Cy", False],
    ]
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            sheet.write(line, column, value)
    sheet.write(1, 5, "day")
    sheet.write_merge(2, 4, 5, 5, datetime.date(2024, 5, 1), xlwt.easyxf("", "D/M/YY"))
    sheet.row(3).hidden = True
    sheet.col(3).hidden = True
    old = book.add_sheet("old")
    old.write(0, 0, ONE)
    old.visibility = 1
    book.save(str(tmp_path / "a.xls"))
    assert content(tmp_path / "a.xls") == [
        (ONE, {"id": "1", "seen": "True", "day": "2024-05-01"}),
        (TWO, {"id": "3", "seen": "False", "day": "2024-05-01"}),
    ]
    assert "hidden rows (8), hidden sheets (5), hidden columns (3)" in caplog.text


@pytest.mark.parametrize("header", [[], [["text1", "text2", "score"]]])
def test_pairs_may_be_a_workbook(saved, header):
    path = saved(
        workbook(cover=[["Our pairs"]], pairs=[*header, [ONE, TWO, 0.5], [], [TWO, "noise", 3]])
    )
    table = read_pairs(path)
    assert [pair and pair.second for pair in table.pairs] == [TWO, None, "noise"]
    assert table.scores() == [0.5, None, 3]
    assert holds_pairs(path)


PAIRS = [["text1", "text2", "score"], [ONE, TWO, 0.5], [TWO, ONE, 3], [ONE, ONE, 4]]
NOTES = [["Title", "Our rated pairs"], ["Author", "Ann Lee of Leeds"]]


@pytest.mark.parametrize(
    "cover",
    [NOTES, [["Our pairs"], ["Rated in May"]], [["variable", "meaning"], ["score", "The mean"]]],
)
def test_a_cover_sheet_is_not_the_data(saved, cover):
    path = saved(workbook(cover=cover, pairs=[["Study 1"], *PAIRS]))
    assert [pair.first for pair in read_pairs(path).pairs] == [ONE, TWO, ONE]
    assert read_scores(path) == read_scores(path, score_column="score") == [0.5, 3, 4]
    assert holds_pairs(path)

    path = saved(workbook(cover=cover, gold=[row[2:] for row in PAIRS]))
    assert read_scores(path) == [0.5, 3, 4]
    assert not holds_pairs(path)


@pytest.mark.parametrize(
    ("first", "second"), [(PAIRS, PAIRS), (NOTES, PAIRS[1:]), (PAIRS, PAIRS[1:] * 9)]
)
def test_sheets_in_doubt_are_named(saved, first, second):
    book = workbook(a=first, b=second)
    with pytest.raises(InputError, match=r"which sheet to read: 'a', 'b'\. .*hide the others"):
        read_pairs(saved(book))
    book["a"].sheet_state = "hidden"
    assert read_pairs(saved(book)).scores()[:3] == [0.5, 3, 4]


def test_scores_may_be_a_workbook(saved):
    path = saved(workbook(gold=[["score"], [0.5], [], [3]]))
    assert read_scores(path) == [0.5, None, 3]
    assert not holds_pairs(path)


@pytest.mark.parametrize("header", [[], [["Lemma", "PoS", "Supersense", "Weight"]]])
def test_a_lexicon_may_be_a_workbook(saved, header):
    rows = [["hot dog", "n", "noun.food", 0.25], ["bark", "v", "verb.communication", 2]]
    entries = table_entries(saved(workbook(words=[*header, *rows])))
    assert list(entries) == [Entry(*row) for row in rows]


@pytest.mark.parametrize("chunk_bytes", [7, 100, 1 << 15])
def test_plain_cells_are_read_as_the_parser_reads_them(saved, monkeypatch, chunk_bytes):
    values = [
        None,
        7,
        0.5,
        True,
        "dog",
        " a & b ",
        "café",
        "a_b",
        "=1+1",
        datetime.date(2024, 5, 1),
    ]
    choose = random.Random(0).choices
    book = workbook(data=[choose(values, k=4) for _ in range(60)])
    book["data"].row_dimensions[3].hidden = True
    path = saved(book)
    monkeypatch.setattr(workbooks, "_CHUNK_BYTES", chunk_bytes)
    (quick,) = workbooks.read_sheets(Source(path))
    monkeypatch.setattr(workbooks, "_take_plain_cells", lambda xml, sheet, book: xml)
    (parsed,) = workbooks.read_sheets(Source(path))
    assert list(quick.rows()) == list(parsed.rows())
    assert quick.hidden_rows == parsed.hidden_rows == {3}


def test_a_cell_with_no_reference_follows_the_one_before(saved):
    path = saved(workbook(data=[[1, 2, 3, 4]]))
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).replace(b' r="C1"', b"") for name in archive.namelist()}
    path.write_bytes(zipped(members))
    (sheet,) = workbooks.read_sheets(Source(path))
    assert sheet.cells == {1: {0: "1", 1: "2", 2: "3", 3: "4"}}
