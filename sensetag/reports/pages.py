"""What the HTML pages share: escaped templates, and a look for each class."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from sensetag import __version__
from sensetag.corpora.labels import SUPERSENSES
from sensetag.reports.counts import source_name
from sensetag.reports.glossary import GLOSSARY
from sensetag.reports.tables import show

_FAMILIES = {"noun": "Nouns", "verb": "Verbs", "adj": "Modifiers", "adv": "Modifiers"}


class Look(NamedTuple):
    """How a class is shown. A model may have any classes, so `key` is what CSS and scripts see."""

    name: str
    key: str
    family: str
    short_name: str
    meaning: str
    hue: int

    @classmethod
    def of(cls, name: str) -> "Look":
        if name not in GLOSSARY:
            hue = zlib.crc32(name.encode()) % 360
            return cls(name, f"x{name.encode().hex()}", "Classes", name, "", hue)
        part_of_speech, _, kind = name.partition(".")
        family, entry = _FAMILIES[part_of_speech], GLOSSARY[name]
        short_name = name if family == "Modifiers" else kind
        key = f"c{SUPERSENSES.index(name)}"
        return cls(name, key, family, short_name, entry.meaning, entry.hue)

    @property
    def css_name(self) -> str:
        """The short name, safe inside a CSS string."""
        return re.sub(r"[^\w.]", lambda found: f"\\{ord(found[0]):06x}", self.short_name)


def render(template: str, title: str, **values: object) -> Iterator[str]:
    """A page in pieces. Every value is escaped unless it is marked as HTML."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sensetag.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["show"] = show
    page = environment.get_template(template)
    return page.generate(title=source_name(title), version=__version__, **values)
