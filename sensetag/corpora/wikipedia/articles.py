"""What every source of an index yields: raw pages, and the articles that they parse into."""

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


class ArticleSummary(NamedTuple):
    """An article's title, first paragraph and categories, and the `names` that redirect to it."""

    title: str
    lead: str
    categories: tuple[str, ...]
    names: tuple[str, ...] = ()


class Redirect(NamedTuple):
    """Another name of the page with the title `target`."""

    name: str
    target: str


class SkippedPage(NamedTuple):
    """A page that could not be read, and why."""

    source: str
    line: int | None
    title: str
    reason: str

    def __str__(self) -> str:
        problem = f'"{self.title}": {self.reason}' if self.title else self.reason
        return str(InputError(self.source, self.line, problem))

    def parse(self) -> SkippedPage:
        """Return the page as it is, so that it can travel among `RawPage`s."""
        return self


# None stands for a page that is no article, such as a talk page.
ParsedPage = Article | Redirect | SkippedPage | None


class RawPage(NamedTuple):
    """A page that is cut out of its file but not yet parsed, which is a worker's job."""

    parser: Callable[[RawPage], ParsedPage]
    source: str
    line: int | None
    data: bytes
    title: str = ""

    def parse(self) -> ParsedPage:
        return self.parser(self)

    def skip(self, reason: str) -> SkippedPage:
        return SkippedPage(self.source, self.line, self.title, reason)


UnparsedPage = RawPage | SkippedPage


class CutOffError(InputError):
    """A file that ends before its last page does."""


def cut_off(source: str) -> CutOffError:
    return CutOffError(source, None, "the file is cut off. Download it again")
