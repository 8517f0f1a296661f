import bz2
import gzip
import json
import lzma
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import InputError
from sensetag.core.parallel import Workers
from sensetag.corpora.wikipedia import dump, sources
from sensetag.corpora.wikipedia.articles import Article, CutOffError, Redirect
from sensetag.corpora.wikipedia.sources import PageReader, read_documents

PO = Article("Po", "Il Po è un fiume.", ("Fiumi",))
PO_WIKITEXT = "Il '''Po''' è un [[fiume]].\n[[Categoria:Fiumi]]"


@pytest.fixture
def read(tmp_path):
    def read(content, name="source", workers=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        pages = PageReader([path]).pages(workers or Workers())
        entries = (page.parse() for page in pages)
        return [entry for entry in entries if entry]

    return read


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("a.xml", str.encode),
        ("a.xml", lambda xml: xml.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.xml", lambda xml: xml.encode("utf-16")),
        ("a.xml.gz", lambda xml: gzip.compress(xml.encode())),
        ("a.xml.xz", lambda xml: lzma.compress(xml.encode())),
        ("a.xml-p1p9.bz2", lambda xml: bz2.compress(xml.encode("utf-16"))),
    ],
)
def test_a_dump_gives_its_articles_and_redirects(read, wiki, name, encode):
    pages = [
        wiki.page("Po", PO_WIKITEXT),
        wiki.page("Discussione:Po", "Talk", namespace=1),
        wiki.page("Eridano", "#RINVIA [[Po]]", redirect="Po"),
    ]
    assert read(encode(wiki.dump(pages)), name) == [PO, Redirect("Eridano", "Po")]


def test_an_old_schema_is_read_by_its_titles(read, wiki):
    texts = {
        "Po": PO_WIKITEXT,
        "Categoria:Fiumi": "x",
        "Padus": "#redirect [[po#Nome]]",
        "A: B": "",
    }
    pages = [wiki.page(title, text, namespace=None) for title, text in texts.items()]
    assert read(wiki.dump(pages)) == [PO, Redirect("Padus", "Po"), Article("A: B", "")]


def test_the_newest_revision_counts(read, wiki):
    revisions = "".join(
        f"<revision><timestamp>{year}</timestamp><text>In {year}</text></revision>"
        for year in (2005, 2020, 2010)
    )
    assert read(wiki.dump([f"<page><title>A</title>{revisions}</page>"]))[0].text == "In 2020"


def test_the_size_limit_is_on_the_newest_revision_alone(read, wiki, monkeypatch):
    monkeypatch.setattr(dump, "MAX_PAGE_BYTES", 20_000)
    texts = ["old " * 1000] * 20 + ["vandal " * 100_000, "Now"]
    revisions = "".join(f"<revision><text>{text}</text></revision>\n" for text in texts)
    history = f"<page><title>A</title>{revisions}</page>"
    assert read(wiki.dump([history, wiki.page("Po", PO_WIKITEXT)])) == [Article("A", "Now"), PO]


def test_a_stub_dump_is_refused_and_one_missing_text_is_skipped(read, wiki):
    stub = '<page><title>A</title><revision><text bytes="51" id="1" /></revision></page>'
    for count in (1, 500):
        with pytest.raises(InputError, match="stub dump"):
            read(wiki.dump([stub] * count))
    skipped, article = read(wiki.dump([stub, wiki.page("Po", PO_WIKITEXT)]))
    assert (skipped.reason, article) == ("the dump lacks its text", PO)


def test_bad_pages_are_named_and_the_rest_are_read(read, wiki, monkeypatch):
    monkeypatch.setattr(dump, "MAX_PAGE_BYTES", 100_000)
    pages = [
        wiki.page("Broken", "x").replace("x</text>", "&entity;</text>"),
        wiki.page("Unclosed", "x").replace("</page>", ""),
        wiki.page("Huge", "word " * 200_000),
        wiki.page("Costly", "[//a " * 9_000),
        wiki.page("Po", PO_WIKITEXT),
    ]
    *skipped, last = read(wiki.dump(pages))
    assert last == PO
    assert [page.title for page in skipped] == ["Broken", "Unclosed", "Huge", "Costly"]
    for page, reason in zip(skipped, ["XML", "</page>", "MB", "costly"], strict=True):
        assert reason in str(page)


@pytest.mark.parametrize("cut", [-12, -100, 150])
def test_a_dump_that_ends_early_says_so(read, wiki, cut):
    xml = wiki.dump(wiki.pages(3)).encode()
    for name, content in {"a.xml": xml[:cut], "a.xml.bz2": bz2.compress(xml)[:cut]}.items():
        with pytest.raises(CutOffError, match="cut off"):
            read(content, name)


@given(size=st.integers(1, 300))
def test_pages_do_not_depend_on_where_blocks_end(wiki, size):
    xml = wiki.dump(wiki.pages(3)).encode()
    blocks = [xml[start : start + size] for start in range(0, len(xml), size)]
    pages = [page.data.decode() for page in dump.split_dump(blocks, "a.xml")]
    assert pages == [page.strip() for page in wiki.pages(3)]


@pytest.mark.parametrize("limit", [None, "_MAX_PACKED_BYTES", "_MAX_UNPACKED_BYTES"])
def test_workers_unpack_streams_that_end_anywhere(read, wiki, monkeypatch, limit):
    monkeypatch.setattr(dump, "_BLOCK_BYTES", 100)
    if limit:
        monkeypatch.setattr(dump, limit, 600)
    xml = wiki.dump(wiki.pages(30)).encode()
    packed = b"".join(map(bz2.compress, [xml[:300], xml[300:800], xml[800:9000], xml[9000:]]))
    with ThreadPoolExecutor(2) as pool:
        assert read(packed, "a.bz2", Workers(2, pool.submit)) == read(xml)
        with pytest.raises(CutOffError):
            read(packed[:-30], "a.bz2", Workers(2, pool.submit))


def test_wikiextractor_output(read):
    text = '<doc id="1" url="u" title="R&amp;B">\nR&B\n\nA genre<br>of formula_1 music.\n</doc>\n'
    assert read(text) == [Article("R&B", "A genre of  music.")]
    with pytest.raises(CutOffError):
        read(text.removesuffix("</doc>\n"))


def test_wikiextractor_3_escapes_html_and_leaves_redirects_empty(read):
    pages = {"AT&amp;T": "A &lt;b&gt;f&lt;/b&gt;irm&amp;amp;co, this&nothing.", "ATT": ""}
    expected = [Article("AT&T", "A firm&co, this&nothing.")]
    docs = (
        f'<doc id="1" title="{name}">\n{name}\n\n{text}\n</doc>\n' for name, text in pages.items()
    )
    assert read("".join(docs)) == expected
    objects = ({"revid": "1", "title": name, "text": text} for name, text in pages.items())
    assert read("\n".join(map(json.dumps, objects))) == expected
    assert read('{"title": "Mine", "text": "Type &lt;b&gt;"}')[0].text == "Type &lt;b&gt;"


def test_json_lines(read):
    lines = [
        '\ufeff{"Title": "Po", "text": "Il Po è un fiume.", "categories": ["Fiumi", " Fiumi"]}',
        "",
        '{"text": "half \\ud800", "categories": "One"}',
        '{"title": "no text"}',
        '{"title": "cut',
    ]
    first, second, *skipped = read("\r\n".join(lines))
    assert (first, second) == (PO, Article("line 3", "half ", ("One",)))
    assert [page.line for page in skipped] == [4, 5]


def test_a_folder_of_text_files(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/Rivers.txt").write_bytes(b"Wrapped\r\nli-\r\nnes.\r\n\r\nNext.")
    (tmp_path / "latin.txt").write_bytes("città".encode("cp1252"))
    for name in ("SHA256SUMS", "wiki-md5sums.txt"):
        (tmp_path / name).write_text(f"{'0a' * 16}  wiki.xml.bz2\n")
    for name in (".hidden", "LICENSE", "dumpstatus.json", "map.png", "wiki-multistream-index.txt"):
        (tmp_path / name).write_text("not a document")
    assert list(read_documents([tmp_path, tmp_path / "deep/Rivers.txt"])) == [
        Article("Rivers", "Wrapped lines.\nNext.")
    ]
    with pytest.raises(InputError, match="`encoding`"):
        list(read_documents([tmp_path / "latin.txt"]))
    assert next(read_documents([tmp_path / "latin.txt"], "cp1252")).text == "città"


def test_a_long_text_becomes_several_pages(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_PAGE_BYTES", 1000)
    parts = read("several words " * 40_000, "book.txt")
    assert [part.title for part in parts[:2]] == ["book, part 1", "book, part 2"]
    assert " ".join(part.text for part in parts).split() == ["several", "words"] * 40_000


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("a.xml", '<?xml version="1.0"?><feed><entry>Dogs bark.</entry></feed>', "a"),
        ("a.json", '[{"text": "Dogs bark."}]', "a row 1"),
        ("a.json", '{\n "text": "Dogs bark."\n}', "a row 1"),
        ("a.jsonl", '{"full_text": "Dogs bark.", "n": 1}', "a row 1"),
        ("a.html", "<html><script>x</script><p>Dogs <b>b</b>ark.</p></html>", "a"),
        ("a.xml", "<book><page>Dogs bark.</page></book>", "a"),
        ("a.csv", "Title,text\nPets,Dogs bark.", "Pets"),
    ],
)
def test_any_format_gives_its_documents_as_pages(read, name, content, title):
    assert [(page.title, page.text) for page in read(content, name)] == [(title, "Dogs bark.")]


@pytest.mark.parametrize("cell", ["Pets; Noise", "Pets|Noise", "\"['Pets', 'Noise']\""])
def test_a_table_may_give_categories(read, cell):
    (article,) = read(f"Categories,text\n{cell},Dogs bark at night.", "a.csv")
    assert article == Article("a row 1", "Dogs bark at night.", ("Pets", "Noise"))


def test_a_doc_element_may_have_text_on_the_line_of_its_tag(read):
    content = '<doc title="A">Dogs bark.</doc>\n<doc id="2" title="B">Cats\npurr.\n</doc>\n'
    assert read(content) == [Article("A", "Dogs bark."), Article("B", "Cats\npurr.")]


@pytest.mark.parametrize(
    "content",
    [
        '{"title": "A", "text": "Dogs bark at the moon.", "categories": "Pets; Dogs"}\n',
        '{"title": "A", "text": "Dogs bark at the moon.",\n "categories": ["Pets", "Dogs"]}\n',
        '[{"title": "A", "text": "Dogs bark at the moon.", "categories": "Pets; Dogs"}]',
    ],
)
def test_the_layout_of_json_does_not_change_an_article(read, content):
    assert read(content, "a.json") == [Article("A", "Dogs bark at the moon.", ("Pets", "Dogs"))]
