"""The index of a folder of pages, with each page's figures."""

import html
import json
import re
from collections import Counter
from collections.abc import Collection
from itertools import chain, count, islice
from os import fsencode
from pathlib import Path
from urllib.parse import quote

from sensetag.core.files import open_output
from sensetag.corpora.document import source_name
from sensetag.reports.figures import Figures, FigureTable
from sensetag.reports.pages import render

_META = re.compile(rb'<meta name="sensetag-(\w+)" content="(.*)">')
_HEAD_LINES = 10


def index_path(folder: Path, pages: Collection[Path]) -> Path:
    """`index.html` in `folder`, unless that is one of `pages` or a file of the user's."""
    names = chain(["index.html"], (f"index-{number}.html" for number in count(2)))
    taken = {str(page).casefold() for page in pages}
    return next(
        path
        for path in map(folder.joinpath, names)
        if str(path).casefold() not in taken and (not path.exists() or "index" in _meta(path))
    )


def index_link(index: Path, page: Path) -> str:
    """The address of `index`, as seen from a `page` in or below its folder."""
    return "../" * (len(page.relative_to(index.parent).parts) - 1) + index.name


def write_index(index: Path) -> None:
    """List all pages of tagged text in and below the folder of `index`, of this run or another."""
    rows, links = [], []
    for page in sorted(index.parent.rglob("*.html")):
        if record := _meta(page).get("figures"):
            place = page.relative_to(index.parent).as_posix()
            metadata, words, counts = json.loads(record)
            name = source_name(place.removesuffix(".html"))
            rows.append(Figures(name, metadata, words, Counter(counts)))
            links.append(quote(fsencode(place)))
    if rows:
        title, table = index.parent.resolve().name, FigureTable(rows)
        with open_output(index, ()) as stream:
            stream.writelines(render("index.html", title, table=table, links=links))


def _meta(page: Path) -> dict[str, str]:
    """What the head of one of our pages says of it. A page that is up to date is not made again."""
    if not page.is_file():
        return {}
    with page.open("rb") as stream:
        found = filter(None, map(_META.match, islice(stream, _HEAD_LINES)))
        return {each[1].decode(): html.unescape(each[2].decode()) for each in found}
