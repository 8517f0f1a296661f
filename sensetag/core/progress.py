"""How library code reports on long work without printing."""

from collections.abc import Callable

# Called with the name of the stage, the amount done and the total, if that is known.
Progress = Callable[[str, float, float | None], None]


def silent(stage: str, done: float, total: float | None) -> None:
    """The default: show nothing."""
