import csv
import io
import json
import re
import shlex

import lxml.html
import pytest

import sensetag
from sensetag.analysis.concordance import PAGE_LINES, DrawnLine, Line, Quotations


@pytest.fixture
def page(pet_model, tmp_path):
    def page(step, *texts, **options):
        step(*texts, page=tmp_path / "page.html", model=pet_model, **options)
        html = (tmp_path / "page.html").read_text(encoding="utf-8")
        assert str(tmp_path) not in html
        return lxml.html.fromstring(html)

    return page


def test_bars_are_as_long_as_their_rates(page):
    table = {"g": ["a", "b"], "text": ["Dogs bark.", "The cats sleep in New York."]}
    bars = page(sensetag.count, table, by="g").xpath("//svg//a[text='noun.animal']/rect[title]")
    assert [bar.text_content() for bar in bars] == ["a: 1 in 2 words", "b: 1 in 6 words"]
    assert float(bars[0].get("width")) == pytest.approx(3 * float(bars[1].get("width")), 0.01)


def test_a_course_rises_with_its_class_and_a_long_text_is_sampled(page, tmp_path):
    (tmp_path / "a#1.txt").write_text("The cats sleep.\n\n" * 100 + "Dogs bark.\n\n" * 150)
    found = page(sensetag.count, tmp_path / "a#1.txt", segments=2)
    (line,) = found.xpath("//svg[starts-with(@aria-label, 'verb.communication')]//polyline")
    _, first, _, second = map(float, re.split("[ ,]", line.get("points")))
    assert second < first
    lines = found.xpath("//dialog[@aria-label='noun.animal']//p[@class='line']")
    assert len(lines) == PAGE_LINES
    assert {each.findtext(".//mark") for each in lines} == {"cats", "Dogs"}


@pytest.mark.parametrize(("rows", "charts", "tables"), [(0, 0, 0), (9, 3, 1), (600, 1, 0)])
def test_many_documents_are_summed(page, rows, charts, tables):
    found = page(sensetag.count, {"text": ["Dogs bark."] * rows})
    assert (len(found.xpath("//svg")), len(found.xpath("//table"))) == (charts, tables)
    assert f"{rows} documents, {2 * rows:,} words" in found.findtext(".//header/p")


@pytest.mark.parametrize(
    ("texts", "verdict"),
    [
        (["Dogs bark."], "Too few documents to tell target from reference"),
        (["dogs sleep"] * 9, "No class tells target from reference"),
        (["Dogs bark."] * 9, "2 classes tell target from reference"),
    ],
)
def test_keyness_opens_with_its_verdict(page, texts, verdict):
    found = page(sensetag.keyness, {"text": texts}, {"text": ["dogs sleep"] * 9})
    assert found.findtext(".//h2") == verdict


def test_a_concordance_may_be_a_page(run, pet_model, tmp_path):
    (tmp_path / "a.txt").write_text("The cats sleep <b> now.")
    out = run("concordance", tmp_path, "-m", pet_model, "--word", "cats", "--to", "html").out
    assert "<mark>cats</mark> sleep &lt;b&gt; now.</span> <small>a.txt, line 1" in out


@pytest.mark.parametrize("groups", [2, 300])
def test_a_sample_keeps_the_lowest_lots(groups):
    quotations = Quotations(max_series=8)
    for lot in reversed(range(3000)):
        line = Line("", lot, 0, "", "", "", "X", "", None, 1, 0, None, {})
        quotations.add_drawn((f"{lot % groups}",), [DrawnLine(lot, line)])
    starts = [line.start for lines in quotations.sample("X").values() for line in lines]
    assert sorted(starts) == list(range(PAGE_LINES))


def test_past_the_limit_a_segment_keeps_its_first_lines_and_a_rare_class_all(page, monkeypatch):
    monkeypatch.setattr("sensetag.analysis.concordance.MAX_QUOTES", 50)
    text = "".join(f"Dogs bark {number} .\n\n" for number in range(100)) + "The cats sleep ."
    found = page(sensetag.count, {"text": [text]}, segments=1)
    data = json.loads(found.get_element_by_id("segment-lines").text)
    dots = {name: (count, numbers[::4]) for name, count, numbers in data["dots"].values()}
    count, sentences = dots["verb.communication"]
    assert count == 100 > 25 > len(sentences) > 10
    texts = [data["sentences"][number][0] for number in sentences]
    assert texts == [f"Dogs bark {number} ." for number in range(len(texts))]
    assert (dots["verb.body"][0], len(dots["verb.body"][1])) == (1, 1)


def test_a_segments_lines_mark_the_spans_of_tokenised_input(page, tmp_path):
    (tmp_path / "a.tsv").write_text(
        "The\tDT\ncats\tNN\nsleep\tVB\nin\tIN\nNew\tNN\nYork\tNN\n\n" * 2
    )
    found = page(sensetag.count, tmp_path / "a.tsv", segments=1)
    data = json.loads(found.get_element_by_id("segment-lines").text)
    (numbers,) = [numbers for name, _, numbers in data["dots"].values() if name == "noun.location"]
    sentence, start, end, _ = numbers[4:]
    text, place = data["sentences"][sentence]
    assert (text[start:end], place) == ("New York", "a.tsv, line 8")


def test_a_chart_says_when_nothing_was_tested(page):
    found = page(sensetag.keyness, {"text": ["Dogs bark."]}, {"text": ["dogs sleep"]})
    assert "Nothing was tested" in found.find(".//svg").text_content()
    assert not re.search("significant|hollow", found.find(".//main").text_content())


def test_a_trend_is_drawn_with_its_line(page):
    texts = ["Dogs bark . " * n + "dogs sleep . " * (20 - n) for n in range(20)]
    found = page(sensetag.keyness, {"year": range(1990, 2010), "text": texts}, trend="year", bin=5)
    assert found.findtext(".//h2") == "2 classes change with year"
    (chart,) = found.xpath("//svg[starts-with(@aria-label, 'verb.communication')]")
    assert [dot.text_content() for dot in chart.iter("circle")][::3] == [
        "year 1992: 10 in 200 words",
        "year 2007: 85 in 200 words",
    ]
    heights = [dot.get("cy") for dot in chart.iter("circle")]
    assert re.findall(r" ([\d.]+)", chart.findall(".//path")[-1].get("d")) == heights[::3]


@pytest.fixture
def survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answer = "Dogs bark . " * 9
    rows = [
        f"{n % 2},{1990 + n // 2 + 20 * (n % 2)},w{n % 10}riter,{n}@example.org,Oslo,{answer}"
        for n in range(20)
    ]
    text = "\n".join(["g,year,writer,email,town,answer", *rows])
    (tmp_path / "my survey.csv").write_text(text)
    return "my survey.csv"


@pytest.mark.parametrize(
    "command",
    [
        "count",
        "count --segments 2",
        "count --by g --segments 2 --where email!=3@example.org",
        "keyness --by g",
        "keyness --trend year",
        "concordance --class noun",
    ],
)
def test_a_page_shows_only_the_columns_asked_for(run, pet_model, survey, tmp_path, command):
    arguments = *command.split(), survey, "-m", pet_model, "-o", "page.html"
    assert "quotes the texts" in run(*arguments).err
    assert not re.search(r"example\.org|w\driter|Oslo", (tmp_path / "page.html").read_text())
    assert run(*arguments, "--show", "TOWN").status == 0
    html = (tmp_path / "page.html").read_text()
    assert "town: Oslo" in html
    assert "example.org" not in html


def test_a_suggested_command_gives_the_lines_that_were_counted(run, pet_model, survey, tmp_path):
    (tmp_path / "own.txt").write_text("word, class\nbark, my.noise\n")
    options = "--where", "year>1992", "--corrections", "own.txt", "--text-column", "answer"
    run("count", tmp_path / survey, "-m", pet_model, "--header", *options, "-o", "page.html")
    page = lxml.html.parse(tmp_path / "page.html")
    (note,) = page.xpath("//dialog[@aria-label='my.noise']//p[code]")
    assert " of 153 lines" in note.text
    program, *arguments = shlex.split(note.findtext("code"))
    assert (program, arguments[:2]) == ("sensetag", ["concordance", survey])
    assert len(list(csv.DictReader(io.StringIO(run(*arguments).out)))) == 153


def test_lines_show_their_sense_and_its_definition(run, mini_wordnet, tmp_path):
    table = {"text": ["The dog barked at the postman."]}
    (row,) = sensetag.concordance(table, word="dog", page=tmp_path / "lines.html")
    assert row["sense"] == "dog.n.01"
    assert row["definition"]
    sensetag.count(table, segments=1, page=tmp_path / "count.html")
    explained = f"dog.n.01: {row['definition']}"
    assert explained in (tmp_path / "lines.html").read_text()
    assert (tmp_path / "count.html").read_text().count(explained) == 2
    text = run("concordance", "-", "--word", "dog", "--to", "text", stdin=table["text"][0]).out
    assert text.endswith(f"\n{explained}\n")
