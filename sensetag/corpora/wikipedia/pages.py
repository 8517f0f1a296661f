"""What every source of documents yields: pages as found, and what they turn out to be."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sensetag.core.errors import InputError

# MediaWiki itself refuses pages over 2 MB, which XML escapes can make a few times larger.
MAX_PAGE_BYTES = 10_000_000
TOO_LARGE = f"it is over {MAX_PAGE_BYTES // 1_000_000} MB"


class Article(NamedTuple):
    """An article as plain text, with one paragraph a line."""

    title: str
    text: str
    categories: tuple[str, ...] = ()


class Redirect(NamedTuple):
    """Another name of the page with the title `target`."""

    name: str
    target: str


class Skipped(NamedTuple):
    """A page that could not be read."""

    source: str
    line: int | None
    title: str
    reason: str

    def __str__(self) -> str:
        problem = f'"{self.title}": {self.reason}' if self.title else self.reason
        return str(InputError(self.source, self.line, problem))


ParsedPage = Article | Redirect | Skipped


class RawPage(NamedTuple):
    """A page that is cut out of its file but not yet parsed, which is a worker's job."""

    parser: Callable[[RawPage], ParsedPage | None]
    source: str
    line: int | None
    data: bytes
    title: str = ""

    def parse(self) -> ParsedPage | None:
        """None stands for a page that is no article, such as a talk page."""
        return self.parser(self)

    def skip(self, reason: str) -> Skipped:
        return Skipped(self.source, self.line, self.title, reason)


class CutOffError(InputError):
    """A file that ends before its last page does."""


def cut_off(source: str) -> CutOffError:
    return CutOffError(source, None, "the file is cut off. Download it again")
