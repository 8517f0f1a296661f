"""Uses the pages as a reader would, in one Chromium."""

import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import sensetag
from sensetag.corpora.sentence import Sentence
from sensetag.reports.score_report import NO_SPAN, Mistakes, score_page
from sensetag.tagger.scoring import score

MARKUP = '</style></title></script><img/src=x>"&amp;'
SHOWN = """spans => spans.filter((span) => {
    const style = getComputedStyle(span);
    return style.backgroundColor != "rgba(0, 0, 0, 0)" || style.borderBottomStyle != "none";
}).map((span) => span.textContent).join()"""
# The number of the paragraph under the toolbar, and how far down the screen it starts.
PLACE = """() => {
    const below = document.getElementById("toolbar").getBoundingClientRect().bottom;
    const paragraph = document.elementFromPoint(innerWidth / 2, below + 2).closest("p");
    return [parseInt(paragraph.textContent), paragraph.getBoundingClientRect().top];
}"""
IS_IN_REACH = """element => {
    const { x, y, height } = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(x + 4, y + height / 2));
}"""


@pytest.fixture(scope="module")
def tab():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=flags)
        yield browser.new_page(offline=True, has_touch=True)
        browser.close()


@pytest.fixture
def browse(tab, tmp_path):
    """Opens a page as a file. It must raise no error, and ask for nothing but local pages."""
    problems = []

    def on_request(request):
        if not (request.url.startswith(tmp_path.as_uri()) and request.is_navigation_request()):
            problems.append(request.url)

    def browse(html, width=1200):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 700})
        tab.goto((tmp_path / "page.html").as_uri())
        return settled(tab)

    listeners = {"request": on_request, "pageerror": lambda error: problems.append(error)}
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield browse
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not problems


def settled(page):
    """Blocks near the screen are laid out a frame or two after a jump."""
    page.evaluate(
        "async () => { for (const _ of 'four') await new Promise(requestAnimationFrame) }"
    )
    return page


@pytest.fixture(scope="module")
def book(tag, text_page):
    """Three chapters of 300 numbered paragraphs, of uneven length, and two of one line."""
    filler = "and then nothing at all happened for a good while, "
    chapters = [range(300), range(300, 600), range(600, 900), [900], [901]]
    sentences = []
    for chapter, numbers in enumerate(chapters):
        lines = (f"{n}: the sailors left New York, {filler * (n % 7)}or so." for n in numbers)
        sentences += tag("\n\n".join(lines), f"chapter{chapter}.txt")
    return text_page(sentences)


def press(page, button):
    """The number of the paragraph that the button leads to, and the span."""
    assert page.eval_on_selector(button, IS_IN_REACH)
    page.touchscreen.tap(*(page.locator(button).bounding_box()[axis] + 9 for axis in "xy"))
    assert settled(page).eval_on_selector("mark.current", IS_IN_REACH)
    script = "span => `${parseInt(span.parentNode.textContent)} ${span.textContent}`"
    return page.eval_on_selector("mark.current", script)


def scroll_to(page, number):
    page.evaluate("n => document.querySelectorAll('.block p')[n].scrollIntoView()", number)
    settled(page).evaluate("scrollBy(0, 12 - document.getElementById('toolbar').offsetHeight)")
    assert settled(page).evaluate(PLACE)[0] == number


@pytest.mark.parametrize("width", [390, 800])
def test_stepping_goes_on_from_what_the_reader_sees(browse, book, width):
    page = browse(book, width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert [press(page, "#next") for _ in range(2)] == ["0 sailors", "0 left"]
    scroll_to(page, 450)
    assert page.input_value("#document") == "d1"
    assert [press(page, "#next") for _ in range(2)] == ["450 sailors", "450 left"]
    assert page.inner_text("#status") == "left: verb.motion 75% (1,352 of 2,706)"
    scroll_to(page, 300)
    assert (press(page, "#previous"), page.input_value("#document")) == ("299 New York", "d0")
    page.select_option("#document", "d2")
    assert press(page, "#next") == "600 sailors"
    # The last chapter is too short to reach the top of the screen.
    page.select_option("#document", "d4")
    assert (press(page, "#next"), page.input_value("#document")) == ("901 sailors", "d4")
    assert [press(page, "#next") for _ in range(3)][-1] == "0 sailors"


@pytest.mark.parametrize("width", [390, 800])
def test_a_reload_keeps_the_place_and_the_filter(browse, book, width):
    page = browse(book, width)
    page.click("#documents a >> text=chapter1.txt")
    page.click("#toolbar >> text=Classes")
    page.uncheck(".entry:has-text('noun.person') input")
    page.check("#names")
    page.click("text=Done")
    scroll_to(page, 720)
    assert press(page, "#next") == "720 left"
    scroll_to(page, 720)
    before = page.evaluate(PLACE)
    page.reload()
    assert settled(page).evaluate(PLACE) == pytest.approx(before, abs=1)
    assert page.eval_on_selector_all("#d4 mark", SHOWN) == "left,New York"
    assert page.is_checked("#names") and page.input_value("#document") == "d2"
    assert [press(page, "#next") for _ in range(2)] == ["720 New York", "721 left"]


def test_turning_the_phone_keeps_the_place(browse, book):
    page = browse(book, 390)
    scroll_to(page, 720)
    for width, height in [(700, 390), (390, 700), (1000, 700), (900, 700), (500, 700), (390, 700)]:
        page.set_viewport_size({"width": width, "height": height})
        assert settled(settled(page)).evaluate(PLACE)[0] == 720
    page.click("#toolbar >> text=Classes")
    page.check("#names")
    page.click("text=Done")
    assert settled(page).evaluate(PLACE)[0] == 720


@pytest.mark.parametrize("width", [390, 1200])
def test_back_returns_to_the_table_of_documents(browse, book, width):
    page = browse(book, width)
    link = page.locator("#documents a >> text=chapter2.txt")
    link.scroll_into_view_if_needed()
    before = link.bounding_box()
    link.click()
    assert settled(page).input_value("#document") == "d2"
    for reloads in (False, True):
        if reloads:
            page.reload()
        page.go_back()
        settled(page)
        assert link.evaluate(IS_IN_REACH) and link.bounding_box() == pytest.approx(before, abs=1)
        page.go_forward()
        assert settled(page).eval_on_selector("#d2 h2", IS_IN_REACH)


@pytest.mark.parametrize("has_lines", [False, True])
def test_verse_and_speeches_start_their_own_lines(browse, run, pet_model, tmp_path, has_lines):
    verse = [
        "The cats went out at midnight when the moon was on the wall,",
        "and every dog in Dover sat and listened to them call.",
        "They sang until the morning and they sang until the noon,",
        "and not a soul in Dover could have told you of the tune.",
    ]
    play = [
        "ANN: Did you hear them? I lay awake until four, and then I gave up and",
        "went down to make the bread, since there was nothing else to be done.",
        "BOB (yawning): I heard nothing at all, and I slept like a stone too.",
    ]
    (tmp_path / "a.txt").write_text("\n".join([*verse, "", *play]))
    options = ["--lines"] if has_lines else []
    page = browse(run("tag", tmp_path / "a.txt", "-m", pet_model, "--to", "html", *options).out)
    speeches = play if has_lines else [" ".join(play[:2]), play[2]]
    shown = [line.strip() for line in page.inner_text("article").splitlines()]
    assert list(filter(None, shown)) == [*verse, *speeches]


@pytest.mark.parametrize("width", [390, 1200])
def test_a_span_shows_its_sense_and_its_definition(browse, tag, text_page, mini_wordnet, width):
    (sentence,) = tag("The sailors left.")
    sentence.senses = [None, "mouse.n.01", None, None]
    page = browse(text_page([sentence]), width)
    definition = "a small animal with a long tail that eats cheese"
    for _ in range(2):
        page.tap("mark >> nth=0")
        assert page.inner_text("#status") == f"sailors: noun.person 75% · mouse.n.01: {definition}"
    assert page.eval_on_selector("#status", "box => box.scrollHeight <= box.clientHeight + 1")
    page.tap("mark >> nth=1")
    assert page.inner_text("#status") == "left: verb.motion 75%"


def test_the_status_covers_no_text_and_closes(browse, tag, text_page):
    page = browse(text_page(tag("The sailors left.")), 390)
    before = page.locator("#text").bounding_box()
    page.tap("mark >> nth=0")
    assert page.inner_text("#status") == "sailors: noun.person 75%"
    status, toolbar = (page.locator(name).bounding_box() for name in ("#status", "#toolbar"))
    assert toolbar["y"] <= status["y"] <= toolbar["y"] + toolbar["height"] - status["height"]
    assert page.locator("#text").bounding_box() == before
    page.tap("#close")
    assert (page.inner_text("#status"), page.locator(".current").count()) == ("", 0)


def test_the_legend_and_the_chart_filter_the_text(browse, tag, text_page):
    page = browse(text_page(tag("The sailors left New York. Sailors slept.") + tag("I left.", "b")))
    for control, shown in [
        (".entry", "left,New York,left"),
        ("#none", ""),
        ("input.family", "sailors,New York,Sailors"),
        ("#all", "sailors,left,New York,Sailors,left"),
        (".bars button", "sailors,Sailors"),
    ]:
        page.locator(control).first.tap()
        assert page.eval_on_selector_all("mark", SHOWN) == shown
    assert page.inner_text("#words").startswith("noun.person, 222.2 per thousand words: sailor")
    row = "story.txt 7 4 285.7 (2)"
    assert page.inner_text("#documents tbody tr").split() == row.split()
    page.focus("[aria-label='noun.location: 1']")
    assert page.inner_text("#words").lower().endswith("new york (1)")
    page.check("#names")
    name = page.eval_on_selector("mark", "span => getComputedStyle(span, '::after').content")
    assert name == '"person"'


def test_markup_in_words_classes_and_names_stays_text(browse, text_page):
    sentence = Sentence([MARKUP] * 3, labels=["O", f"B-{MARKUP}", "O"], document=MARKUP)
    page = browse(text_page([sentence, replace(sentence, document="b")], MARKUP))
    texts = [page.text_content(each) for each in ("h1", "h2", "article p", "mark", ".sample")]
    assert texts == [MARKUP, MARKUP, " ".join([MARKUP] * 3), MARKUP, MARKUP]
    assert (page.get_attribute("mark", "title"), page.locator("img").count()) == (MARKUP, 0)


@pytest.mark.parametrize("width", [390, 1200])
def test_the_errors_of_the_worst_class_are_found_by_sorting(browse, width):
    # Forty classes, each with more errors than the worst one has.
    rows = [(f"w{n}", f"B-c{n}", label) for n in range(40) for label in (f"B-c{n}", "O", "O")]
    rows += [(MARKUP, f"B-z{MARKUP}", "B-c7")]
    forms, gold, predicted = zip(*rows, strict=True)
    mistakes = Mistakes()
    mistakes.add(forms, gold, predicted, line=7)
    page = browse("".join(score_page(score([gold], [predicted]), False, mistakes, MARKUP)), width)
    table = page.locator("#classes ~ .scroll").first
    table.evaluate("box => { box.scrollIntoView(); box.scrollBy(0, 500); }")
    table.locator("tbody tr").nth(28).evaluate("row => row.scrollIntoView({ block: 'nearest' })")
    assert not table.locator(".link").first.evaluate(IS_IN_REACH)
    heading = table.get_by_role("button", name="Class")
    assert heading.evaluate(IS_IN_REACH)
    for name in ("c0", f"z{MARKUP}"):
        table.get_by_title("Sort").nth(3).click()
        assert table.locator(".link").first.text_content() == name
    table.locator(".link").first.click()
    assert page.locator("dialog mark").all_text_contents() == [MARKUP]
    page.click("dialog button")
    for predicted_class in (NO_SPAN, "c39"):
        page.click(f".matrix [data-gold=c39][data-predicted='{predicted_class}']")
        assert page.locator("dialog mark").all_text_contents() == ["w39"]
        page.keyboard.press("Escape")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(("step", "width"), [("count", 390), ("keyness", 1200)])
def test_a_chart_is_saved_and_a_class_leads_to_its_lines(browse, pet_model, tmp_path, step, width):
    table = {"g": [MARKUP, "b"], "text": [f"The cats sleep {MARKUP}", "Dogs bark."]}
    getattr(sensetag, step)(table, by="g", page=tmp_path / "made.html", model=pet_model)
    page = browse((tmp_path / "made.html").read_text(encoding="utf-8"), width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    with page.expect_download() as download:
        page.locator(".save").first.click()
    chart = ElementTree.parse(download.value.path()).getroot()
    assert chart.tag == "{http://www.w3.org/2000/svg}svg"
    assert MARKUP in "".join(chart.itertext())
    page.locator("svg text", has_text="noun.animal").first.click()
    assert page.locator("dialog[open] mark").all_inner_texts() == ["cats", "Dogs"]
    page.get_by_role("button", name="Close").click()
    assert not page.locator("dialog[open]").count()


@pytest.mark.parametrize("how", ["mouse", "tap", "keyboard"])
def test_a_peak_leads_to_its_segments_lines_in_order(browse, pet_model, tmp_path, how):
    sentences = [f"The cats sleep {n} ." for n in range(40)]
    sentences[20:26] = [f"\N{DOG} {n} . Dogs bark {MARKUP}" for n in range(20, 26)]
    text = "\n\n".join(sentences)
    sensetag.count({"text": [text]}, segments=2, page=tmp_path / "made.html", model=pet_model)
    page = browse((tmp_path / "made.html").read_text(encoding="utf-8"), 390)
    dots = page.locator("svg[aria-label^='verb.body'] circle")
    dots.first.scroll_into_view_if_needed()
    box = dots.first.bounding_box()
    if how == "mouse":
        dots.first.click()
    elif how == "tap":
        page.touchscreen.tap(box["x"] + 15, box["y"] + 15)
    else:
        peak = min(dots.all(), key=lambda dot: float(dot.get_attribute("cy")))
        assert peak.get_attribute("tabindex") == "0"
        dots.first.focus()
        for key in ("ArrowRight", "ArrowLeft", "Enter"):
            page.keyboard.press(key)
    lines = page.locator("dialog[open] .line").all_text_contents()
    assert lines[:20] == [f"The cats sleep {n} . table#row 1" for n in range(20)]
    assert not any("sleep 30" in line for line in lines)
    assert set(page.locator("dialog[open] mark").all_text_contents()[:20]) == {"sleep"}
    page.keyboard.press("Escape")
    assert dots.first.evaluate("dot => dot === document.activeElement")
    assert page.locator("img").count() == 0


def test_a_saved_chart_has_whole_names_headings_and_no_transparency(browse, pet_model, tmp_path):
    names = [f"{'Speeches of those who belonged to ' * 5}{party}" for party in ("Red", "Blue")]
    table = {"g": names * 5, "text": ["Dogs bark. The cats sleep.", "Dogs bark."] * 5}
    sensetag.keyness(table, by="g", page=tmp_path / "made.html", model=pet_model)
    page = browse((tmp_path / "made.html").read_text(encoding="utf-8"))
    assert page.locator("svg").first.evaluate("svg => svg.getBBox().width <= 881")
    with page.expect_download() as download:
        page.locator(".save").first.click()
    saved = download.value.path().read_text(encoding="utf-8")
    words = "".join(ElementTree.fromstring(saved).itertext())
    assert all(text in words for text in (*names, "Driving words", "95% intervals over 5 and 5"))
    assert "opacity" not in saved and "currentColor" not in saved
