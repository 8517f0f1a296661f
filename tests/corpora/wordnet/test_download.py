import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from sensetag.corpora.wordnet import download
from sensetag.corpora.wordnet.files import read_senses, read_translations


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as stored:
        for name, text in files.items():
            stored.writestr(name, text)
    return buffer.getvalue()


def data(name, version="3.0"):
    return f"  1 WordNet {version} Copyright nobody\n00000001 00 {name}\n"


PARTS = ("noun", "verb", "adj", "adv")
FILES = {f"wordnet/data.{name}": data(name) for name in PARTS}
FILES |= {f"wordnet/{name}.exc": "a b\n" for name in PARTS}
KEYS = ("dog%1:05", "eat%2:34", "big%3:00", "well%4:02")
FILES["wordnet/index.sense"] = "".join(f"{key}:00:: 00000001 1 4\n" for key in KEYS)
WORDNET = archive(FILES)
NEWER = archive(FILES | {f"wordnet/data.{name}": data(name, "3.1") for name in PARTS})
OMW = archive({"omw-1.4/ita/wn-data-ita.tab": "00000001-n\tita:lemma\tcane\n"})
EXTENDED = archive({"extended_omw/wikt/wn-wikt-deu.tab": "00000001-n\tdeu:lemma\tHund\n"})
# The server hangs up in place of sending this.
DROPPED = b"dropped"
ARCHIVES = {"/wordnet.zip": WORDNET, "/omw-1.4.zip": OMW, "/extended_omw.zip": EXTENDED}


@pytest.fixture
def mirror(run, tmp_path, monkeypatch):
    """A server on loopback, and an empty folder as the only place where NLTK looks."""
    state = SimpleNamespace(files=dict(ARCHIVES), asked=[], keep=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            content = state.files.get(self.path, b"")
            if content == DROPPED:
                return
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: state.keep])

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr("nltk.data.path", [str(tmp_path / "nltk_data")])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        state.download = lambda *options: run("download", "wordnet", "--mirror", address, *options)
        state.folder = tmp_path / "nltk_data" / "corpora"
        yield state
        server.shutdown()


def test_all_wordnets_arrive_where_they_are_read_and_only_once(mirror):
    assert mirror.download().status == 0
    assert next(read_senses()).supersense == "noun.animal"
    assert list(read_translations("de")) == [("Hund", "n", 1)]
    assert list(read_translations("ita")) == [("cane", "n", 1)]
    assert not (mirror.folder / "wordnet.zip").stat().st_mode & 0o022
    assert "already" in mirror.download().err
    assert mirror.asked == list(ARCHIVES)


@pytest.mark.parametrize("served", [b"", DROPPED, b"<html>Sign in</html>", EXTENDED[:50]])
def test_the_extended_wordnet_is_optional(mirror, served):
    mirror.files["/extended_omw.zip"] = served
    result = mirror.download()
    assert result.status == 0
    assert "Only German and some other languages need extended_omw" in result.err
    assert list(read_translations("ita")) == [("cane", "n", 1)]


@pytest.mark.parametrize(("served", "keep"), [(DROPPED, None), (WORDNET, 0)], ids=["early", "late"])
def test_a_dropped_connection_is_one_line(mirror, served, keep):
    mirror.files["/wordnet.zip"], mirror.keep = served, keep
    result = mirror.download()
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert "--mirror" in result.err


def test_an_archive_of_another_version_is_replaced_and_a_folder_is_named(mirror):
    mirror.folder.mkdir(parents=True)
    (mirror.folder / "wordnet.zip").write_bytes(NEWER)
    assert mirror.download().status == 0
    assert (mirror.folder / "wordnet.zip").read_bytes() == WORDNET
    zipfile.ZipFile(io.BytesIO(NEWER)).extractall(mirror.folder)
    result = mirror.download()
    assert result.status == 1
    assert "wordnet cannot be used: it is WordNet 3.1" in result.err


def test_a_damaged_copy_is_fetched_again(mirror):
    mirror.download()
    (mirror.folder / "wordnet.zip").write_bytes(WORDNET.replace(b"dog%", b"cat%"))
    assert mirror.download().status == 0
    assert (mirror.folder / "wordnet.zip").read_bytes() == WORDNET


@pytest.mark.parametrize(
    ("served", "keep", "message"),
    [
        (WORDNET, 200, "not a whole copy"),
        (WORDNET.replace(b"dog%", b"cat%"), None, "not a whole copy"),
        (b"<html>Sign in to this network</html>", None, "not a whole copy"),
        (OMW, None, "not a whole copy"),
        (b"", None, "Not Found"),
        (NEWER, None, "it is WordNet 3.1, not 3.0"),
        (archive(dict.fromkeys(FILES, "")), None, "empty"),
    ],
    ids=["cut off", "changed", "a web page", "another archive", "missing", "3.1", "empty files"],
)
def test_a_bad_download_leaves_the_installed_copy_and_no_litter(mirror, served, keep, message):
    mirror.download()
    mirror.files["/wordnet.zip"], mirror.keep = served, keep
    result = mirror.download("--force")
    assert result.status == 1
    assert message in result.err
    assert {f"/{path.name}" for path in mirror.folder.iterdir()} == set(ARCHIVES)
    assert (mirror.folder / "wordnet.zip").read_bytes() == WORDNET


def test_a_multilingual_wordnet_of_empty_files_is_refused(mirror):
    mirror.files["/omw-1.4.zip"] = archive({"omw-1.4/ita/wn-data-ita.tab": ""})
    assert "it has no words" in mirror.download().err


def test_a_file_over_the_limit_is_refused(mirror, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 100)
    assert "far more than a wordnet" in mirror.download().err
    assert not any(mirror.folder.iterdir())


def test_a_mirror_that_is_no_address_is_named(mirror, run):
    assert "cannot download nowhere/" in run("download", "wordnet", "--mirror", "nowhere").err
