import gzip
import io
import os
import sys
import threading
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core import files
from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.formats import FORMATS
from sensetag.corpora.reading import Reading, read_corpus, read_documents, read_sentences
from sensetag.corpora.text.tokeniser import Tokeniser

PROSE = "Mr. Li’s dog ran to the U.S. border. “Why?” she asked. Nobody knew."
TEXTS = {
    "paragraphs": f"{PROSE}\r\n\r\n" * 200,
    "a book on one line": f"{PROSE} " * 200,
    "columns": "".join(f"-DOCSTART-\td{n}\tO\n" + "A\tO\ndog\tB-x\r\n\n" * 30 for n in range(9)),
    "a spreadsheet": '"A","O"\n"dog","B-x"\n"",""\n' * 300,
    "a table": "id,text\n" + f'1,"{PROSE}\n{PROSE}"\n' * 100,
    "conllu": "".join(
        f"# newdoc id = {n}\n" + "1\tA\ta\tX\t_\t_\t0\troot\t_\t_\n\n" * 30 for n in range(9)
    ),
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("size", [257, 1000])
def test_the_size_of_blocks_changes_nothing(tmp_path, monkeypatch, name, size):
    path = tmp_path / "corpus"
    path.write_bytes(TEXTS[name].encode())
    whole = list(read_sentences(path))
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", size)
    assert list(read_sentences(path)) == whole


def test_offsets_count_characters_and_line_ends_but_no_bom(tmp_path):
    text = "Un café.\r\n\r\nThe 😀 end."
    path = tmp_path / "text.gz"
    path.write_bytes(gzip.compress(text.encode("utf-8-sig")))
    tokens = [token for sentence in read_sentences(path) for token in sentence.tokens]
    assert " ".join(text[token.start : token.end] for token in tokens) == "Un café . The 😀 end ."


def test_other_encodings_must_be_named(tmp_path):
    path = tmp_path / "old.txt"
    path.write_bytes("One line.\nUn café.".encode("cp1252"))
    with pytest.raises(InputError, match=r"old.txt, line 2: .*`encoding`"):
        list(read_sentences(path))
    assert list(read_sentences(path, encoding="cp1252"))[1].forms == ["Un", "café", "."]


def test_a_legacy_encoding_does_not_garble_utf8(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 100)
    for encoding in ("cp1252", "utf-8"):
        (tmp_path / encoding).write_bytes(("Plain words. " * 30 + "“Café”").encode(encoding))
    forms = [form for each in read_sentences(tmp_path, encoding="cp1252") for form in each.forms]
    assert forms.count("Café") == 2


@pytest.mark.parametrize("encoding", ["utf-8", "latin1", "utf-16-le"])
@pytest.mark.parametrize("data", [b"\x89PNG\r\nabcd", b"{\\rtf1 A dog.}", bytes(range(256)) * 9])
def test_a_binary_file_is_never_text(tmp_path, data, encoding):
    (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(InputError, match=r"binary|not UTF"):
        list(read_sentences(tmp_path / "a.txt", "text", encoding=encoding))


@pytest.fixture
def pipe(monkeypatch):
    """The writing end of standard input."""
    reader, writer = os.pipe()
    with io.FileIO(writer, "w") as pipe, os.fdopen(reader) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        yield pipe


def test_a_pause_in_a_pipe_changes_nothing(pipe):
    def finish():
        pipe.write(b"2,Bad,The dog barked at the postman all day.\n3,Good,We ate soup today.\n")
        pipe.close()

    pipe.write(b"id,title,answer\n1,A very fine day out,\n")
    threading.Timer(0.4, finish).start()
    texts = [document.text for document in read_documents("-")]
    assert texts == ["", "The dog barked at the postman all day.", "We ate soup today."]


def test_live_input_gives_each_line_before_the_next_is_written(pipe):
    batches = Reading(live=True).batches("-", Tokeniser())
    lines = [
        ("Dogs bark. Cats\r\n", [["Dogs", "bark", "."], ["Cats"]]),
        ("\n", []),
        ("id,text\n", [["id", ",", "text"]]),
        ('{"id": 7, "text": "Cats sleep"}\n', [["Cats", "sleep"]]),
        ('{"tokens": ["New York", "sleeps"]}\n', [["New York", "sleeps"]]),
    ]
    for number, (line, forms) in enumerate(lines, 1):
        pipe.write(line.encode())
        sentences = next(batches)
        assert [list(sentence.forms) for sentence in sentences] == forms
        assert all((each.document, each.line) == (f"line {number}", number) for each in sentences)
    pipe.write(b'{"text": \n')
    with pytest.raises(InputError, match="line 6"):
        next(batches)


def test_live_input_is_refused_in_formats_that_are_read_whole():
    with pytest.raises(SensetagError, match='`live` does not go with `format="html"`'):
        Reading("html", live=True)


def test_one_path_is_no_list_of_letters(tmp_path):
    (tmp_path / "a.tsv").write_text("A\tO\ndog\tB-x\n")
    assert read_corpus(str(tmp_path / "a.tsv")) == read_corpus([tmp_path / "a.tsv"])


def test_columns_with_no_sentence_end_are_refused(tmp_path):
    path = tmp_path / "endless.tsv"
    path.write_text("dog\tNN\tO\n" * 200_000)
    with pytest.raises(InputError, match="line 1: no sentence ends"):
        list(read_sentences(path))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no sentence"),
        ("Just some prose.\n", "raw text, it has no labelled span"),
        ("A\tDT\ndog\tNN\n", "form,pos, it has no labelled span"),
        ("A\tO\ndog\tO\n", "no labelled span"),
    ],
)
def test_a_corpus_needs_labels(tmp_path, text, message):
    (tmp_path / "corpus").write_text(text)
    with pytest.raises(InputError, match=message):
        read_corpus([tmp_path / "corpus"])


def test_folders_are_listed_in_order_without_hidden_files_or_loops(tmp_path):
    for name in ("b.txt", "a/c.txt", ".git/d", "a/.DS_Store"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert files.list_files(tmp_path) == [tmp_path / "a/c.txt", tmp_path / "b.txt"]


PIECES = [*"\t\t\n\n \r#_1O", "B-x", "NN", "dog", "-DOCSTART-", "\t_" * 8, "<contextfile>", "word"]


@pytest.mark.parametrize("format", [None, *FORMATS])
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_whole_sentences_or_a_named_fault(tmp_path_factory, format, text):
    path = tmp_path_factory.getbasetemp() / "any-text"
    path.write_bytes(text.encode())
    with suppress(InputError):
        for sentence in read_sentences(path, format):
            assert sentence.forms
            assert all(form.strip() for form in sentence.forms)
            assert len(sentence.labels or sentence.forms) == len(sentence)
