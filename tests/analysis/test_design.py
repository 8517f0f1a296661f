import pytest

import sensetag
from sensetag import SensetagError

TABLE = {
    "id": list("abcdef"),
    "Year": ["1979", "1980", "1989.0", "2001", "n/a", ""],
    "party": ["Red", "red ", "Blue", "Green", "Blue", "Red"],
    "post": [10**18 + number for number in range(6)],
    "stars": [1, 2, 3, 4, 5, 5],
    "day": ["2019-12-31", "2020-01-01", "2020-03-15 10:00", "2020-12-31", "2021-01-01", ""],
    "price": ["1,5", "1,500", "2", "2", "2", "2"],
    "text": ["Dogs bark ."] * 6,
}


@pytest.fixture(scope="module")
def count(pet_model):
    model = sensetag.load(pet_model)
    return lambda **options: sensetag.count(TABLE, wide=True, model=model, **options)


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("party=RED", "abf"),
        ("party == 'Blue'", "ce"),
        ("party!=red", "cde"),
        (["party=Blue", "Party=Green"], "cde"),
        (["party=Blue", "stars<5"], "c"),
        ("year=1989", "c"),
        (f"post={10**18 + 1}", "b"),
        ("year=", "f"),
        ("year!=", "abcde"),
        ("year>1980", "cd"),
        (["year >= 1980", "year<=1989"], "bc"),
        ("stars<10", "abcdef"),
        ("day=2020", "bcd"),
        ("day<=2020", "abcd"),
        ("day<=2020-03-15", "abc"),
        ("day>2020-03", "de"),
        ("price=1.5", "a"),
    ],
)
def test_where_selects_rows(count, where, ids):
    assert "".join(row["id"] for row in count(where=where)) == ids


def test_several_columns_are_crossed_and_the_one_with_numbers_is_binned(count):
    rows = count(by=["party", "year"], bin=10)
    assert rows.columns[:3] == ["party", "Year", "documents"]
    assert [(row["party"], row["Year"]) for row in rows] == [
        *[("Blue", "1980 to 1989"), ("Blue", "n/a"), ("Green", "2000 to 2009")],
        *[("Red", "1970 to 1979"), ("Red", "1980 to 1989"), ("Red", "(none)")],
    ]


@pytest.mark.parametrize(
    ("by", "width", "groups"),
    [
        ("stars", 2, {"0 to 1": 1, "2 to 3": 2, "4 to 5": 3}),
        ("stars", "2.5", {"0 to under 2.5": 2, "2.5 to under 5": 2, "5 to under 7.5": 2}),
        ("day", 1, {"2019": 1, "2020": 3, "2021": 1, "(none)": 1}),
    ],
)
def test_bins_hold_their_lower_end(count, by, width, groups):
    assert [(row[by], row["documents"]) for row in count(by=by, bin=width)] == list(groups.items())


def test_of_two_columns_of_numbers_the_named_one_is_binned(count):
    first = count(by=["stars", "year"], bin="Year=100")[0]
    assert (first["stars"], first["Year"]) == ("1", "1900 to 1999")


def test_a_value_that_no_text_has_is_named(run, pet_model):
    table = "party,text\nRed,Dogs bark here\nBlue,The cats sleep\n"
    result = run("count", "-", "-m", pet_model, "--where", "party!=Rde", stdin=table)
    assert "No text has 'Rde' in the column 'party'" in result.err
    assert "Documents selected: 2 of 2" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "year"}, "in quotes: 'year>=1980'"),
        ({"where": "year=>1980"}, "cannot read the condition"),
        ({"where": "party>Red"}, "> needs a number"),
        ({"where": "yaer=1"}, "no column 'yaer'. Give `where` one of 'id', 'Year'"),
        ({"where": "year>3000"}, "no text meets 'year>3000'"),
        ({"where": "price>1"}, "'1,500', which is no plain number"),
        ({"where": {"party": "Red"}}, "`where` takes strings"),
        ({"show": "email"}, "no column 'email'. Give `show`"),
        ({"bin": 10}, "name that column in `by`"),
        ({"by": "year", "bin": 0}, "`bin` takes a number above 0"),
        ({"by": "party", "bin": 10}, "found no number in 'party'"),
        ({"by": ["stars", "year"], "bin": 10}, 'as in `bin="year=10"`'),
    ],
)
def test_mistakes_are_named(count, options, message):
    with pytest.raises(SensetagError, match=message):
        count(**options)
