from urllib.parse import unquote

from lxml import html

from sensetag.reports.text_page import index_link, index_path, write_index


def test_the_index_and_its_pages_link_to_each_other(tag, text_page, tmp_path):
    texts = {"a #1 <b>.txt.html": "The sailors left.", "old/b.txt.html": "I left."}
    pages = [tmp_path / name for name in texts]
    index = index_path(tmp_path, pages)
    for page, text in zip(pages, texts.values(), strict=True):
        page.parent.mkdir(exist_ok=True)
        page.write_text(text_page(tag(text), index=index_link(index, page)), encoding="utf-8")
    (tmp_path / "notes.html").write_text("<p>Not one of ours")
    write_index(index)

    listing = html.fromstring(index.read_bytes())
    assert [[cell.text_content() for cell in row] for row in listing.xpath("//tbody/tr")] == [
        ["a #1 <b>.txt", "3", "2", "333.3 (1)", "333.3 (1)"],
        ["old/b.txt", "2", "1", "500.0 (1)", "0.0 (0)"],
    ]
    assert [tmp_path / unquote(link) for link in listing.xpath("//a/@href")] == pages
    for page in pages:
        (link,) = html.fromstring(page.read_bytes()).xpath("//nav/a/@href")
        assert (page.parent / link).resolve() == index.resolve()
    assert str(tmp_path.parent) not in index.read_text(encoding="utf-8")
    assert index_path(tmp_path, pages) == index == tmp_path / "index.html"


def test_the_index_replaces_no_other_file(tmp_path):
    assert index_path(tmp_path, [tmp_path / "Index.html"]).name == "index-2.html"
    (tmp_path / "index.html").write_text("<p>My own")
    assert index_path(tmp_path, []).name == "index-2.html"


def test_a_second_run_lists_the_pages_that_it_skips(run, pet_model, tmp_path):
    (texts := tmp_path / "texts").mkdir()
    for name in ("a.txt", "b.txt"):
        (texts / name).write_text("Dogs bark.")
        run("tag", texts, "--model", pet_model, "--to", "html", "-o", tmp_path / "pages")
    listing = html.fromstring((tmp_path / "pages/index.html").read_bytes())
    assert listing.xpath("//a/@href") == ["a.txt.html", "b.txt.html"]
    page = (tmp_path / "pages/a.txt.html").read_text(encoding="utf-8")
    assert 'href="index.html"' in page and str(tmp_path) not in page
