import os
import random
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sensetag.core import cache
from sensetag.core.cache import Cache, cache_folder, cached_folder


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def cached_text(key, text):
    """Return the text that is cached under `key`, which is `text` unless one was."""
    return cached_folder(
        key,
        lambda folder: (folder / "text").write_text(text),
        lambda folder: (folder / "text").read_text(),
    )


def test_values_come_back_by_section_and_key():
    Cache("a").put_many({"dog": b"1", "cat\udc80": b""})
    Cache("b").put(b"dog", b"2")
    assert Cache("a").get_many(["cat\udc80", "owl", "dog"]) == [b"", None, b"1"]
    assert Cache("b").get("dog") == b"2"


def test_it_is_private_and_holds_no_key(folder):
    folder.mkdir(mode=0o755)
    Cache("a").put("a secret sentence", b"1")
    cached_text("a secret name", "1")
    assert not any(path.stat().st_mode & 0o077 for path in folder.iterdir())
    assert not any(b"secret" in bytes(path) + path.read_bytes() for path in files_in(folder))


def test_the_least_recently_used_values_go_first(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_VALUE_BYTES", 500_000)
    monkeypatch.setattr(cache, "_TICK_SECONDS", 1e-6)
    values = Cache("a")
    for number in range(200):
        values.put(str(number), bytes(10_000))
        assert values.get("0")
    assert [values.get(key) is not None for key in ("1", "100", "199")] == [False, False, True]
    assert sum(path.stat().st_size for path in files_in(folder)) < 550_000


@pytest.mark.parametrize("seed", range(8))
def test_damage_never_gives_a_wrong_value(folder, seed):
    values = {str(number): str(number).encode() * 40 for number in range(100)}
    Cache("a").put_many(values)
    (database,) = files_in(folder)
    data = bytearray(database.read_bytes())
    for place in random.Random(seed).sample(range(len(data)), 4**seed):
        data[place] ^= 0x55
    database.write_bytes(data)
    for found, value in zip(Cache("a").get_many(values), values.values(), strict=True):
        assert found in (None, value)


def test_a_ruined_cache_starts_again(folder):
    Cache("a").put("dog", b"1")
    files_in(folder)[0].write_bytes(b"no database" * 100)
    assert Cache("a").get("dog") is None
    Cache("a").put("dog", b"2")
    assert Cache("a").get("dog") == b"2"


def test_runs_at_once_lose_no_value_and_build_a_folder_once():
    def work(name):
        for number in range(20):
            Cache(name).put(str(number), name.encode())
        return Cache(name).get_many(map(str, range(20))), cached_text("shared", name)

    with ThreadPoolExecutor(3) as pool:
        values, texts = zip(*pool.map(work, "abc"), strict=True)
    assert values == ([b"a"] * 20, [b"b"] * 20, [b"c"] * 20)
    assert len(set(texts)) == 1


def test_a_damaged_folder_is_built_again(folder):
    assert [cached_text("key", text) for text in "ab"] == ["a", "a"]
    next(folder.rglob("text")).unlink()
    assert cached_text("key", "c") == "c"


def test_the_least_recently_used_folders_go_first_but_never_the_newest(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_FOLDER_BYTES", 2)
    for key in "ab":
        cached_text(key, key)
    for text in folder.rglob("text"):
        os.utime(text.parent, (0, 0))
    assert [cached_text(key, "-") for key in "acab"] == ["a", "-", "a", "-"]
    assert [cached_text("large", text) for text in ("first", "second")] == ["first", "first"]


def test_a_cache_that_cannot_be_written_is_no_error(folder):
    folder.mkdir()
    for name in ("values", "folders"):
        (folder / name).touch()
    Cache("a").put("dog", b"1")
    assert Cache("a").get("dog") is None
    assert [cached_text("key", text) for text in "ab"] == ["a", "b"]


def test_with_no_home_the_cache_is_a_temporary_folder_that_no_one_else_made(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path / "file/cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    private = cache_folder()
    assert private.parent == tmp_path
    assert stat.S_IMODE(private.stat().st_mode) == 0o700
    private.chmod(0o777)
    assert cache_folder() == Path(os.environ["SENSETAG_CACHE"])
