"""Encoders from a hub, which is here a small server that the tests start."""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

import sensetag
from sensetag import SensetagError, train
from sensetag.core import hub

transformers = pytest.importorskip("transformers")
constants = pytest.importorskip("huggingface_hub.constants")
from sensetag.wordspace.pretrained import PretrainedEncoder  # noqa: E402

NAME, COMMIT, WEIGHTS = "tests/tiny", "c0ffee00" * 5, "model.safetensors"


class Repository(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path, files = urlsplit(self.path).path, self.server.files
        if "/resolve/" in path:
            content = files[path.rpartition("/")[2]]
        elif "/tree/" in path:
            rows = [
                {"type": "file", "path": name, "size": len(data), "oid": digest(data)}
                for name, data in files.items()
            ]
            content = json.dumps(rows).encode()
        else:
            siblings = [{"rfilename": name} for name in files]
            content = json.dumps({"id": NAME, "sha": COMMIT, "siblings": siblings}).encode()
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        self.send_header("ETag", digest(content))
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        if self.path.endswith(self.server.cut_files):
            content = content[: len(content) // 2]
        self.wfile.write(content)

    def do_CONNECT(self):
        """As a proxy, it refuses every tunnel."""
        self.send_error(403)

    def log_message(self, *_):
        self.server.requests.append(f"{self.command} {self.path}")


def digest(data):
    return hashlib.sha1(data).hexdigest()


@pytest.fixture
def server(bert, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.files, server.requests = {p.name: p.read_bytes() for p in bert.iterdir()}, []
        server.cut_files = ()
        address = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def builtin(server, corpus, tmp_path):
    """The folder of a model that names its encoder, as `multi` does."""
    model = train(corpus, "encoder", encoder=NAME, use=["form"], passes=1)
    model.scorer.is_builtin = True
    model.save(tmp_path / "builtin")
    return tmp_path / "builtin"


def test_the_first_download_is_announced_and_is_the_only_one(
    run, builtin, server, tmp_path, capsys
):
    capsys.readouterr()
    assert not list(builtin.rglob("*.safetensors"))
    shutil.rmtree(tmp_path / "hub")
    command = "tag", "-", "--model", builtin, "--jobs", 2
    first = run(*command, stdin="The dog saw the mayor.")
    assert first.err.count(f"Downloading the encoder {NAME}") == 1
    server.requests.clear()
    second = run(*command, stdin="The dog saw the mayor.")
    assert (second.status, second.out, server.requests) == (0, first.out, [])
    assert "Downloading" not in second.err


def test_a_library_call_prints_nothing_and_keeps_the_callers_settings(server, capfd, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr(hub.logger, "disabled", True)
    transformers.logging.enable_progress_bar()
    transformers.logging.set_verbosity_warning()
    PretrainedEncoder(NAME)
    assert capfd.readouterr() == ("", "")
    assert transformers.logging.is_progress_bar_enabled()
    assert transformers.logging.get_verbosity() == logging.WARNING


def test_a_builtin_model_refuses_other_weights(builtin, tiny_encoder):
    assert sensetag.load(builtin).tag("The dog slept.")
    shutil.copyfile(tiny_encoder("bert", seed=1) / WEIGHTS, hub.fetch(NAME) / WEIGHTS)
    with pytest.raises(SensetagError, match="not those that this model was trained on"):
        sensetag.load(builtin)


def test_offline_the_error_says_what_to_fetch(builtin, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    train(corpus, init=builtin, passes=1).save(tmp_path / "adapted")
    shutil.rmtree(tmp_path / "hub")
    with pytest.raises(SensetagError, match=f'hf download {NAME} "--revision={COMMIT}"'):
        sensetag.load(builtin)
    assert sensetag.load(tmp_path / "adapted").tag("The dog slept.")


def test_a_repository_without_safetensors_is_an_error(server, corpus):
    server.files["pytorch_model.bin"] = server.files.pop(WEIGHTS)
    with pytest.raises(SensetagError, match=f"'{NAME}' has no weights in safetensors form"):
        train(corpus, "encoder", encoder=NAME)
    assert not [each for each in server.requests if ".bin" in each or each.startswith("POST")]


@pytest.mark.parametrize("fault", ["no tokeniser", "cut weights"])
def test_an_incomplete_folder_is_an_error(fault, bert, corpus, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "encoder")
    if fault == "cut weights":
        (folder / WEIGHTS).write_bytes((folder / WEIGHTS).read_bytes()[:-9])
    else:
        for path in folder.glob("tokenizer*"):
            path.unlink()
    with pytest.raises(SensetagError, match="cannot open the encoder"):
        train(corpus, "encoder", encoder=folder)


def fetch_in_a_new_process(tmp_path, **variables):
    """Proxies are read from the environment once, so each case has a process of its own."""
    script = f"""
import sys, time
from sensetag import SensetagError
from sensetag.core import hub
time.sleep = lambda seconds: None
try:
    print(*sorted(path.name for path in hub.fetch({NAME!r}).iterdir()))
except SensetagError as error:
    sys.exit(str(error))
assert not {{"torch", "transformers"}} & set(sys.modules)
"""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().startswith("HF_") and not name.upper().endswith("_PROXY")
    }
    own = {"HF_HOME": str(tmp_path / "home"), "HF_HUB_DISABLE_TELEMETRY": "1", **variables}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=inherited | own, capture_output=True, text=True)


@pytest.mark.parametrize("cut_file", [WEIGHTS, "tokenizer.json"])
def test_a_dropped_connection_gives_one_line_and_the_next_run_completes_the_download(
    cut_file, server, tmp_path
):
    address = f"http://127.0.0.1:{server.server_port}"
    server.cut_files = (cut_file,)
    failed = fetch_in_a_new_process(tmp_path, HF_ENDPOINT=address)
    (line,) = failed.stderr.splitlines()
    assert f"'{NAME}' is no folder, and could not be downloaded" in line
    server.cut_files = ()
    again = fetch_in_a_new_process(tmp_path, HF_ENDPOINT=address)
    assert (again.returncode, again.stdout.split()) == (0, sorted(server.files))


def test_a_proxys_refusal_gives_one_line(server, tmp_path):
    address = f"127.0.0.1:{server.server_port}"
    variables = {"HF_ENDPOINT": f"https://{address}", "HTTPS_PROXY": f"http://{address}"}
    (line,) = fetch_in_a_new_process(tmp_path, **variables).stderr.splitlines()
    assert "could not be downloaded (403 Forbidden)" in line
    assert server.requests[0] == f"CONNECT {address}"
