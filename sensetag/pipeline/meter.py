"""Reports a run's progress, and warns early of a run that will be long."""

import logging
import time
from collections import deque
from collections.abc import Sequence

from sensetag.core.errors import Option
from sensetag.core.progress import Progress

logger = logging.getLogger(__name__)

LONG_RUN_SECONDS = 600
# Speed is measured over laps of at least this length.
_LAP_SECONDS = 2
# A pipe's length is unknown, so it is only warned of once it has gone on for so long.
_LONG_PIPE_SECONDS = 60
_QUICK_MODELS = ("en", "it")


class Meter:
    """Counts the characters that have been read and tagged.

    Args:
        sizes: A guess at each file's characters, or None for a pipe.
        progress: Is told of each advance.
        language: The model's language.
    """

    def __init__(
        self, sizes: Sequence[int | None], progress: Progress, language: str | None
    ) -> None:
        self._sizes = [size or 0 for size in sizes]
        self._has_pipe = None in sizes
        self._progress = progress
        self._language = language
        self._guessed = sum(self._sizes)
        self.characters_read = 0
        # Of the files that have been read to their end.
        self._guessed_in_whole_files = 0
        self._read_in_whole_files = 0
        self._rendered = 0
        self._done = 0.0
        self._split_characters = 0
        self._split_tokens = 0
        self._start = time.monotonic()
        self._lap_start: float | None = None
        self._done_before_lap = 0.0
        # Characters a second, in the last two laps. Earlier ones may have come from the cache.
        self._speeds: deque[float] = deque(maxlen=2)
        self._has_warned = False

    @property
    def total(self) -> float:
        """The characters of the run, as far as the files that have been read let us tell."""
        unread = float(self._guessed - self._guessed_in_whole_files)
        if self._guessed_in_whole_files:
            unread *= self._read_in_whole_files / self._guessed_in_whole_files
        return max(self._read_in_whole_files + unread, self.characters_read)

    def block_read(self, characters: int) -> None:
        self.characters_read += characters

    def file_read(self, number: int) -> None:
        self._guessed_in_whole_files += self._sizes[number]
        self._read_in_whole_files = self.characters_read

    def block_split(self, characters: int, tokens: int) -> None:
        self._split_characters += characters
        self._split_tokens += tokens

    def block_rendered(self, characters: int) -> None:
        self._rendered += characters
        self._report(max(self._done, self._rendered))

    def passage_tagged(self, tokens: int) -> None:
        """Advance within a block, which takes a large model many seconds."""
        self._report(self._done + tokens * self._split_characters / max(self._split_tokens, 1))
        now = time.monotonic()
        # The first passage also pays for starting the model, and so is not timed.
        if self._lap_start is not None:
            if now - self._lap_start < _LAP_SECONDS:
                return
            self._speeds.append((self._done - self._done_before_lap) / (now - self._lap_start))
        self._lap_start = now
        self._done_before_lap = self._done
        # One slow lap may be a pause of whoever reads the output.
        if len(self._speeds) == 2 and max(self._speeds) and not self._has_warned:
            self._warn_if_long(max(self._speeds), now - self._start)

    def _report(self, done: float) -> None:
        self._done = min(done, self.characters_read)
        self._progress("Tagging", self._done, None if self._has_pipe else self.total)

    def _warn_if_long(self, speed: float, seconds: float) -> None:
        expected_seconds = seconds + (self.total - self._done) / speed
        if expected_seconds > LONG_RUN_SECONDS:
            warning = f"This will take about {_duration(expected_seconds)}"
        elif self._has_pipe and seconds > _LONG_PIPE_SECONDS:
            warning = f"Each 10 MB of this input takes about {_duration(1e7 / speed)}"
        else:
            return
        self._has_warned = True
        if self._language in _QUICK_MODELS:
            quick = Option("model", self._language)
            logger.warning("%s. %s is many times as fast, and less accurate", warning, quick)
        else:
            logger.warning("%s. `distil` makes a model that is many times as fast", warning)


def _duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 2)
    return f"{minutes} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
