"""`count`, `keyness`, `concordance` and `audit`: their steps, and how Python calls them."""

from __future__ import annotations

import difflib
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Unpack

from sensetag import __version__
from sensetag.analysis.audit import SHEET, audit_sheet
from sensetag.analysis.concordance import MAX_WIDTH, WIDTH, Line, Quotations, Search, sample_lines
from sensetag.analysis.counts import Counting, Passage, observe
from sensetag.analysis.design import Design, Names, as_names, check_range
from sensetag.analysis.groups import Grouping, Part, short_names
from sensetag.core.errors import Option, SensetagError
from sensetag.core.staging import file_identity
from sensetag.corpora.tables import read_table, table_in_memory
from sensetag.corpora.tagged import Piece, Rendering, TaggedBlock
from sensetag.pipeline.options import RunKeywords, RunOptions
from sensetag.pipeline.pipeline import Pipeline
from sensetag.pipeline.texts import Texts
from sensetag.reports.charts import MAX_SERIES
from sensetag.reports.concordance_report import AuditReport, ConcordanceReport
from sensetag.reports.count_report import CountReport
from sensetag.reports.finding_page import FindingPage
from sensetag.reports.outputs import check_ending
from sensetag.reports.results import Report, Results
from sensetag.tagger.lexicon.phrases import typed_words

if TYPE_CHECKING:
    from sensetag.pipeline.texts import Input
    from sensetag.reports.keyness_report import KeynessReport, TrendReport

logger = logging.getLogger(__name__)

PagePath = str | os.PathLike[str] | None


class FindingKeywords(RunKeywords, total=False):
    """The keywords of `count`, `keyness` and `concordance`, besides those of `RunKeywords`.

    Attributes:
        where: A condition that texts must meet, such as `"year>=1980"`, or several.
        show: A column that the page may show, or several.
        min_confidence: Spans that are less certain than this, from 0 to 1, are left out.
    """

    where: Names
    show: Names
    min_confidence: float


def count(
    texts: Input,
    *,
    by: Names = None,
    bin: float | str | None = None,
    segments: int | None = None,
    top: int = 5,
    wide: bool = False,
    page: PagePath = None,
    **options: Unpack[FindingKeywords],
) -> Results:
    """Count the super-senses of each document or group, as `sensetag count` does.

    Args:
        texts: Files and folders, or else a DataFrame, one of its columns or a dict of columns.
        by: The column whose values are the groups, or `folder` or `file`. Several are crossed.
        bin: The width of the stretches in which that column's numbers are grouped.
        segments: Into how many equal stretches to cut each document.
        top: How many of each class's commonest lemmas to list.
        wide: Whether each class gets columns, and not rows.
        page: An HTML file to write as well, with charts.
        options: `where`, `show`, `min_confidence`, `corrections`, `model`, `header` and the other
            `FindingKeywords`.

    >>> (row,) = count({"text": ["A dog met two dogs."]}, wide=True, model="en")
    >>> row["words"], row["noun.animal"], row["noun.animal_per_thousand"]
    (5, 2, 400.0)
    """
    with _open_study([texts], page, options, by=by, bin=bin, segments=segments) as study:
        return study.results(study.count(top, wide, page is not None), page)


def keyness(
    texts: Input,
    reference: Input | None = None,
    *,
    by: Names = None,
    bin: float | str | None = None,
    trend: str | None = None,
    unit: str | None = None,
    top: int = 5,
    page: PagePath = None,
    **options: Unpack[FindingKeywords],
) -> Results:
    """Find the classes that set texts apart, strongest first, as `sensetag keyness` does.

    Args:
        texts: Files and folders, or else a DataFrame, one of its columns or a dict of columns.
        reference: Other texts to compare them with.
        by: Instead of a `reference`, the column whose values are the groups, or `folder` or `file`.
        bin: The width of the stretches in which that column's numbers are grouped.
        trend: Instead of either, a column of numbers along which classes may rise or fall.
        unit: The column whose values are independent, or `document`. By default, the coarsest
            column that repeats and lies within the groups.
        top: How many of the lemmas that drive each difference to list.
        page: An HTML file to write as well, with charts.
        options: `where`, `show`, `min_confidence`, `corrections`, `model`, `header` and the other
            `FindingKeywords`.
    """
    collections = [texts] if reference is None else [texts, reference]
    with _open_study(collections, page, options, by=by, bin=bin, trend=trend, unit=unit) as study:
        return study.results(study.keyness(top, page is not None), page)


def concordance(
    texts: Input,
    supersense: Names = (),
    *,
    word: Names = (),
    width: int = WIDTH,
    sample: int | None = None,
    seed: int = 0,
    page: PagePath = None,
    **options: Unpack[FindingKeywords],
) -> Results:
    """Find each span of a class, or each place of a word, as `sensetag concordance` does.

    Args:
        texts: Files and folders, or else a DataFrame, one of its columns or a dict of columns.
        supersense: A class, or several. `noun` stands for every class of nouns.
        word: A word or a phrase, or several. `luxur*` is a wildcard.
        width: The most characters of context on each side.
        sample: How many lines of each class to draw at random, with an empty column `correct`.
        seed: The seed of that sample.
        page: An HTML file to write as well.
        options: `where`, `show`, `min_confidence`, `corrections`, `model`, `header` and the other
            `FindingKeywords`.

    >>> (row,) = concordance({"text": ["We fed the dogs at noon."]}, "noun.animal", model="en")
    >>> row["left"], row["text"], row["right"], row["lemma"]
    ('We fed the ', 'dogs', ' at noon.', 'dog')
    """
    with _open_study([texts], page, options) as study:
        report = study.concordance(supersense, word, width, sample, seed)
        # The table and the page both read the lines.
        return study.results(replace(report, lines=list(report.lines)), page)


def audit(sheet: Any, *, encoding: str = "utf-8", header: bool | None = None) -> Results:
    """Give each class's precision with a 95% Wilson interval, as `sensetag audit` does.

    Args:
        sheet: A sample from `concordance` whose column `correct` is filled in: a file, a
            DataFrame, a dict of columns or a list of rows.
        encoding: The encoding of a file of text.
        header: Whether its first row names its columns. The row that has `correct` always does.

    >>> (row,) = audit({"supersense": ["noun.food"] * 4, "correct": ["yes", True, 0, None]})
    >>> row
    {'supersense': 'noun.food', 'judged': 3, 'precision': 0.6667, 'low': 0.2077, 'high': 0.9385}
    """
    return Results.of(audit_report(sheet, encoding, header).rows())


def audit_report(sheet: Any, encoding: str, header: bool | None) -> AuditReport:
    if isinstance(sheet, str | os.PathLike):
        table = read_table(os.fspath(sheet), encoding, header is not False, SHEET)
    else:
        table = table_in_memory(sheet)
    return AuditReport(audit_sheet(table))


class Study:
    """Some texts under one design. Each step returns a report, for a command or for Python."""

    def __init__(
        self,
        pipeline: Pipeline,
        collections: Sequence[Input],
        design: Design,
        command: Sequence[str] = (),
    ) -> None:
        """Find the texts' files.

        Args:
            pipeline: What tags them.
            collections: The texts, or a target and a reference.
            design: How to select and group them.
            command: The words of a `concordance` command on the same texts, for a page to suggest.
        """
        self._pipeline = pipeline
        self._design = design
        self._collections = [Texts(pipeline, texts) for texts in collections]
        if len(self._collections) == 2:
            _keep_apart(*self._collections)
        self._texts = self._collections[0]
        self._grouping = Grouping(design, [texts.files for texts in self._collections])
        self._command = command

    def count(self, top: int, wide: bool, has_page: bool) -> CountReport:
        check_range("top", top, 0)
        quotations = Quotations(MAX_SERIES) if has_page else None
        blocks = self._counted(self._texts, self._design.names_columns, has_page)
        observations = observe(blocks, self._grouping, quotations)
        return CountReport(
            observations, self._pipeline.classes, top, wide, self._page(), quotations
        )

    def keyness(self, top: int, has_page: bool) -> KeynessReport | TrendReport:
        # SciPy would add a tenth of a second to the start of the other commands.
        from sensetag.analysis.keyness import Keyness, Trend
        from sensetag.reports.keyness_report import KeynessReport, TrendReport

        check_range("top", top, 0)
        if len(self._collections) != (1 if self._design.by else 2):
            raise SensetagError(
                "keyness compares a target with a reference, or else groups: give two collections, "
                "or one with ",
                Option("by"),
                " or ",
                Option("trend"),
            )
        quotations = Quotations(MAX_SERIES) if has_page else None
        classes = self._pipeline.classes
        blocks = [self._counted(texts, True, has_page) for texts in self._collections]
        if self._design.trend:
            trend = Trend(blocks[0], self._grouping, classes, top, quotations)
            return TrendReport(trend, self._page(), quotations)
        names = [""] if self._design.by else _side_names(*self._collections)
        sides = dict(zip(names, blocks, strict=True))
        found = Keyness(sides, self._grouping, classes, top, quotations)
        return KeynessReport(found, self._page(), quotations)

    def concordance(
        self, supersense: Names, word: Names, width: int, sample: int | None, seed: int
    ) -> ConcordanceReport:
        check_range("width", width, 0, MAX_WIDTH)
        if sample is not None:
            check_range("sample", sample, 1)
        classes = as_names("supersense", supersense)
        words = as_names("word", word)
        model = self._pipeline.model
        phrases = [typed_words(phrase, model.tokeniser) for phrase in words]
        if not (classes or phrases) or not all(phrases):
            raise SensetagError(
                "say what to look for, with ",
                Option("supersense"),
                ", ",
                Option("word"),
                " or both",
            )
        wanted = [_classes_named(name, self._pipeline.classes) for name in classes]
        lines = self._lines(Search(self._design, frozenset(chain(*wanted)), phrases, width))
        return ConcordanceReport(
            lines=sample_lines(lines, sample, seed) if sample else lines,
            sought=[*classes, *words],
            width=width,
            has_senses=model.has_senses,
            is_sample=sample is not None,
            page=self._page(),
        )

    def results(self, report: Report, page: PagePath) -> Results:
        """Return a report's table, and write its page if there is a path for one."""
        if page is None:
            return Results.of(report.rows())
        with self._pipeline.open_output(page) as stream:
            results = Results.of(report.rows())
            report.write_page(stream)
        return results

    def _counted(
        self, texts: Texts, by_sentence: bool, for_page: bool
    ) -> Iterator[list[Part[Passage]]]:
        counting = Counting(self._design, by_sentence, for_page)
        return texts.pieces(self._rendering(counting, self._design.min_confidence > 0))

    def _lines(self, search: Search) -> Iterator[Line]:
        blocks = self._texts.pieces(self._rendering(search, confidence=True))
        is_empty = True
        for _, part in self._grouping.select(blocks):
            is_empty = is_empty and not part.content
            yield from part.content
        self._grouping.finish()
        if is_empty:
            logger.warning("Nothing matches. `count` lists the lemmas of each class")

    def _rendering(
        self, render: Callable[[TaggedBlock], Piece], confidence: bool
    ) -> Rendering[Piece]:
        select = self._design.needs_tagging if self._design.where else None
        return Rendering(render, confidence, select=select)

    def _page(self) -> FindingPage:
        design = self._design
        corrections = self._pipeline.corrections
        method = [f"Tagged by {self._pipeline.model_name} in sensetag {__version__}"]
        if corrections:
            method.append(f"corrections: {len(corrections.entries):,}")
        if design.min_confidence:
            method.append(f"least confidence: {design.min_confidence:g}")
        command = self._command
        for condition in design.where:
            if design.may_show(condition):
                method.append(f"where {condition}")
            else:
                method.append(f"some texts left out by {condition.column}")
                command = ()
            # `concordance` would count the levels from the folder that holds both collections.
            if len(self._collections) == 2 and self._grouping.places.is_level(condition.column):
                command = ()
        return FindingPage(self._texts.title, "; ".join(method), self._grouping, command)


@contextmanager
def _open_study(
    collections: Sequence[Input], page: PagePath, options: FindingKeywords, **own_options: Any
) -> Iterator[Study]:
    """Yield the study of a Python call. `own_options` are those of `Design` that it names."""
    run_options: dict[str, Any] = dict(options)
    for keyword in ("where", "show", "min_confidence"):
        if keyword in run_options:
            own_options[keyword] = run_options.pop(keyword)
    design = Design.of(**own_options)
    check_ending(None if page is None else os.fspath(page), ".html", (".html", ".htm"))
    with Pipeline(RunOptions.from_keywords(**run_options)) as pipeline:
        yield Study(pipeline, collections, design)


def _keep_apart(target: Texts, reference: Texts) -> None:
    """Take the files that both sides have off the larger, as when a book meets its folder."""
    shared = set(map(file_identity, target.files)) & set(map(file_identity, reference.files))
    shared.discard(None)
    if shared:
        larger = max(reference, target, key=lambda side: len(side.files))
        larger.files = [file for file in larger.files if file_identity(file) not in shared]
        if not larger.files:
            raise SensetagError(
                "the target and the reference are the same: give two, or else ", Option("by")
            )
        logger.info("%s: files left out, as the other side has them: %d", larger.title, len(shared))


def _side_names(target: Texts, reference: Texts) -> list[str]:
    """Return the short names of the two sides' paths, or else `target` and `reference`."""
    paths = [os.path.normpath(path.absolute()) for path in target.paths + reference.paths]
    if len(paths) > 2 or paths[0] == paths[1]:
        return ["target", "reference"]
    return list(short_names(paths).values())


def _classes_named(wanted: str, classes: Sequence[str]) -> list[str]:
    """Return the class of that name in any letter case, or for `noun` every class of nouns."""
    key = wanted.strip().lower()
    found = [name for name in classes if key in (name.lower(), name.partition(".")[0])]
    if found:
        return found
    close = [name for name in classes if name.endswith(f".{key}")]
    choices = close or difflib.get_close_matches(key, classes, 3, 0.7) or classes
    raise SensetagError(f"there is no class {wanted!r}: choose from {', '.join(choices)}")
