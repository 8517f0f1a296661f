import gzip
import os
import stat
from pathlib import Path

import pytest

from sensetag.core import storage
from sensetag.core.errors import SensetagError
from sensetag.core.files import cache_folder, open_output

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")


def write(path, text="new\n", inputs=()):
    with open_output(path, inputs) as stream:
        stream.write(text)


def test_an_open_stream_is_written_to_and_not_replaced(tmp_path, capfd):
    log = tmp_path / "log"
    log.write_text("old\n")
    with log.open("a") as stream:
        (tmp_path / "link").symlink_to(f"/dev/fd/{stream.fileno()}")
        write(f"/dev/fd/{stream.fileno()}")
        write(tmp_path / "link")
        with pytest.raises(SensetagError, match="also an input"):
            write(tmp_path / "link", inputs=[log])
    assert log.read_text() == "old\nnew\nnew\n"
    for name in ("/dev/stdout", "/dev/stderr") * 2:
        write(name)
    assert tuple(capfd.readouterr()) == ("new\nnew\n", "new\nnew\n")


def test_a_replaced_file_is_never_more_public_than_before(tmp_path):
    file = tmp_path / "out.tsv"
    file.touch()
    file.chmod(0o640)
    with open_output(file):
        assert not any(path.stat().st_mode & 0o007 for path in tmp_path.iterdir())
    assert stat.S_IMODE(file.stat().st_mode) == 0o640


def test_data_reach_the_disk_before_their_name_does(tmp_path, monkeypatch):
    target, flushed = tmp_path / "out.gz", []

    def note(descriptor):
        flushed.append((os.fstat(descriptor)[stat.ST_INO], target.exists()))

    monkeypatch.setattr(os, "fsync", note)
    write(target)
    assert flushed == [(target.stat().st_ino, False), (tmp_path.stat().st_ino, True)]
    assert gzip.decompress(target.read_bytes()) == b"new\n"


def test_a_name_of_255_bytes_is_written(tmp_path):
    write(tmp_path / ("a" + "é" * 127))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new\n"]


@pytest.mark.parametrize("use", [write, lambda path: storage.check_target(path, "model")])
@pytest.mark.parametrize(
    ("name", "message"),
    [("loop", "loop of"), ("loop/a", "loop of"), ("a" * 256, "too long"), ("file/a", "is a file")],
)
def test_an_impossible_target_is_named(tmp_path, use, name, message):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "file").touch()
    with pytest.raises(SensetagError, match=message):
        use(tmp_path / name)


def test_with_no_home_the_cache_is_a_temporary_folder_that_no_one_else_made(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path / "file/cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    private = cache_folder()
    assert private.parent == tmp_path
    assert stat.S_IMODE(private.stat().st_mode) == 0o700
    private.chmod(0o777)
    assert cache_folder() == Path(os.environ["SENSETAG_CACHE"])
