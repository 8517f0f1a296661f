import gzip
import os
import stat

import pytest

from sensetag.core import storage
from sensetag.core.errors import SensetagError
from sensetag.core.files import open_output, read_lines
from sensetag.core.staging import guarding_inputs

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")


def write(path, text="new\n"):
    with open_output(path) as stream:
        stream.write(text)


def test_an_open_stream_is_written_to_and_not_replaced(tmp_path, capfd):
    log = tmp_path / "log"
    log.write_text("old\n")
    with log.open("a") as stream:
        (tmp_path / "link").symlink_to(f"/dev/fd/{stream.fileno()}")
        write(f"/dev/fd/{stream.fileno()}")
        write(tmp_path / "link")
        with pytest.raises(SensetagError, match="also an input"), guarding_inputs():
            list(read_lines(log))
            write(tmp_path / "link")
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


def test_a_file_that_is_read_while_it_is_being_replaced_is_kept(tmp_path):
    file = tmp_path / "words.txt"
    file.write_text("old\n")
    with pytest.raises(SensetagError, match="also an input"), open_output(file) as stream:
        stream.writelines(line.upper() for _, line in read_lines(file))
    assert file.read_text() == "old\n"
    write(file)
    assert file.read_text() == "new\n"


def test_a_terminal_gets_escape_codes_as_text():
    reader, terminal = os.openpty()
    write(f"/dev/fd/{terminal}", "a\x1b[2J\tb\rc\n")
    assert os.read(reader, 100) == b"a\\u001b[2J\tb\\u000dc\r\n"
    os.close(reader)
    os.close(terminal)


def test_a_file_gets_its_text_unchanged_but_for_lone_surrogates(tmp_path):
    write(tmp_path / "out", "a\x1b\ud83d\r\n")
    assert (tmp_path / "out").read_bytes() == b"a\x1b\\ud83d\r\n"


@pytest.mark.parametrize("block_size", [3, 1000])
@pytest.mark.parametrize("fault", [b"\xff", b"\0", b"\xc3"])
def test_a_line_that_is_no_text_is_named(tmp_path, monkeypatch, block_size, fault):
    monkeypatch.setattr("sensetag.core.files.BLOCK_CHARACTERS", block_size)
    (tmp_path / "a.txt").write_bytes("é\né\nx".encode() + fault)
    with pytest.raises(SensetagError, match=r"line 3: this is not UTF-8.*`encoding`"):
        list(read_lines(tmp_path / "a.txt"))
