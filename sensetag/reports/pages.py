"""What the HTML pages share: escaped templates, a style for each class, and documents' figures."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from sensetag import __version__
from sensetag.core.errors import SensetagError
from sensetag.corpora.document import source_name
from sensetag.corpora.labels import SUPERSENSES
from sensetag.reports.colours import TINT, class_colours
from sensetag.reports.glossary import GLOSSARY
from sensetag.reports.result_table import show

if TYPE_CHECKING:
    from jinja2 import Environment

    from sensetag.corpora.wordnet.graph import WordNet

logger = logging.getLogger(__name__)

_FAMILIES = {"noun": "Nouns", "verb": "Verbs", "adj": "Modifiers", "adv": "Modifiers"}
_UNDERLINES = {"Verbs": "solid", "Modifiers": "dotted"}
# A table of many documents has fewer classes, so that a browser can still sort it at once.
_MAX_CELLS = 20_000


def render(template: str, title: str, **values: object) -> Iterator[str]:
    """Yield a page in pieces. Every value is escaped unless the template calls it `safe`."""
    page = _environment().get_template(template)
    return page.generate(title=source_name(title), version=__version__, **values)


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sensetag.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(show=show, counted=_counted)
    return environment


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def note_quoting() -> None:
    """Tell the user that a page holds the words of their texts, and not only figures."""
    logger.info("The page quotes the texts: mind that before you pass it on.")


def definition_lookup() -> Callable[[str | None], str]:
    """Return a function from a synset's name to its definition, which is `""` without WordNet."""
    open_wordnet = cache(_installed_wordnet)

    @cache
    def definition(sense: str | None) -> str:
        wordnet = open_wordnet() if sense else None
        if sense is None or wordnet is None:
            return ""
        try:
            return wordnet.definition(wordnet.find_synset(sense))
        except SensetagError:
            return ""

    return definition


def _installed_wordnet() -> "WordNet | None":
    from sensetag.corpora.wordnet.files import is_wordnet_installed

    if not is_wordnet_installed():
        return None
    from sensetag.corpora.wordnet.graph import WordNet

    try:
        return WordNet.open()
    except SensetagError as error:
        # A damaged WordNet, or another version, is no reason to lose the results.
        logger.warning("Senses are shown without definitions: %s", error)
        return None


class ClassStyle(NamedTuple):
    """How a class is shown."""

    name: str
    colour: str

    @property
    def key(self) -> str:
        return class_key(self.name)

    @property
    def family(self) -> str:
        """Its heading in the legend."""
        return _FAMILIES[self.name.partition(".")[0]] if self.name in GLOSSARY else "Classes"

    @property
    def meaning(self) -> str:
        return GLOSSARY[self.name].meaning if self.name in GLOSSARY else ""

    @property
    def short_name(self) -> str:
        return self.name.partition(".")[2] if self.family in ("Nouns", "Verbs") else self.name

    @property
    def css_name(self) -> str:
        """The short name, safe inside a CSS string."""
        return re.sub(r"[^\w.]", lambda found: f"\\{ord(found[0]):06x}", self.short_name)

    @property
    def css(self) -> str:
        """The style of a span. Nouns are filled and the rest underlined, for the colour-blind."""
        underline = _UNDERLINES.get(self.family)
        if underline:
            return f"background: none; border-bottom: 0.16em {underline} {self.colour}"
        return f"background: {self.colour}{round(255 * TINT):02x}; border-radius: 0.22em"


def class_key(name: str) -> str:
    """Return what CSS and scripts call a class, since a model's own may have any name."""
    if name in SUPERSENSES:
        return f"c{SUPERSENSES.index(name)}"
    return f"x{name.encode(errors='surrogatepass').hex()}"


def class_styles(names: Iterable[str]) -> list[ClassStyle]:
    """Return the style of each class, in the order given."""
    return [ClassStyle(name, colour) for name, colour in class_colours(names).items()]


@dataclass
class Figures:
    """The size of a document, a group or a page, and its number of spans in each class.

    A page shows all of `metadata`, so it must hold only what the user asked to show.
    """

    name: str
    metadata: Mapping[str, str] = field(default_factory=dict)
    words: int = 0
    counts: Counter[str] = field(default_factory=Counter)

    def per_thousand(self, name: str) -> float:
        """Return the spans of one class per thousand words."""
        return 1000 * self.counts[name] / self.words if self.words else 0.0

    @property
    def styles(self) -> list[ClassStyle]:
        """Its classes, commonest first."""
        return class_styles(sorted(self.counts, key=lambda name: (-self.counts[name], name)))


@dataclass(frozen=True)
class FigureTable:
    """A row for each document, and a column for each key of their metadata and each class."""

    rows: Sequence[Figures]

    @cached_property
    def total(self) -> Figures:
        """The sum of the rows. That of a single row has its metadata."""
        total = Figures("", self.rows[0].metadata if len(self.rows) == 1 else {})
        for row in self.rows:
            total.words += row.words
            total.counts.update(row.counts)
        return total

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(key for row in self.rows for key in row.metadata))

    @property
    def highest_rates(self) -> dict[ClassStyle, float]:
        """The classes that have a column, each with the rate that gets its fullest colour."""
        styles = self.total.styles
        # Nouns and verbs come first, since they tell what a text is about.
        styles.sort(key=lambda style: style.family == "Modifiers")
        return {
            style: max(row.per_thousand(style.name) for row in self.rows) or 1
            for style in styles[: _MAX_CELLS // len(self.rows)]
        }
