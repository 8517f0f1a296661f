import logging
from types import SimpleNamespace

import pytest

from sensetag.core.progress import silent
from sensetag.pipeline import meter
from sensetag.pipeline.meter import Meter


@pytest.fixture
def warnings_after(monkeypatch):
    """Tags passages of 10,000 characters that take so many seconds each, and gives the notes."""
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    notes = []
    monkeypatch.setattr(meter, "time", clock)
    logger = logging.Logger("meter")
    logger.handle = lambda record: notes.append(record.getMessage())
    monkeypatch.setattr(meter, "logger", logger)

    def warnings_after(seconds, size, language="en"):
        run = Meter([size], silent, language)
        for clock_step in seconds:
            run.block_read(10_000)
            run.block_split(10_000, 2000)
            clock.now += clock_step
            run.passage_tagged(2000)
        return notes

    return warnings_after


def test_a_long_run_is_told_once_and_early(warnings_after):
    assert warnings_after([1] * 6, 12_000_000) == [
        'This will take about 20 minutes. `model="en"` is many times as fast, and less accurate'
    ]


@pytest.mark.parametrize("seconds", [[1] * 50, [100, *[1] * 10], [1, 1, 1, 1, 60, 1, 1, 1]])
def test_a_shorter_run_is_not_even_with_a_slow_start_or_a_pause(warnings_after, seconds):
    assert warnings_after(seconds, 4_000_000) == []


def test_a_cached_start_hides_no_long_run(warnings_after):
    (note,) = warnings_after([0.001] * 500 + [1] * 8, 100_000_000, "es")
    assert "3 hours. `distil`" in note


def test_a_long_pipe_is_told_its_speed(warnings_after):
    (note,) = warnings_after([1] * 100, None)
    assert note.startswith("Each 10 MB of this input takes about 17 minutes")


def test_the_total_follows_the_share_of_text_in_the_files_read():
    run = Meter([1000, 3000], silent, "en")
    assert run.total == 4000
    run.block_read(100)
    run.file_read(0)
    assert run.total == 400
