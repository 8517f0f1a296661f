"""`count`, `keyness` and `concordance`, as Python calls them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from sensetag.pipeline.reporting import compare_texts, count_texts, find_lines, open_report
from sensetag.pipeline.texts import Options, Texts
from sensetag.reports.concordance import WIDTH, concordance_rows
from sensetag.reports.count_page import CountPage
from sensetag.reports.results import Results
from sensetag.reports.sample import Sample

if TYPE_CHECKING:
    from sensetag.pipeline.texts import Input


def count(
    texts: Input,
    *,
    by: str | None = None,
    segments: int | None = None,
    top: int = 5,
    wide: bool = False,
    page: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Results:
    """Count the super-senses of each document or group, as `sensetag count` does.

    Args:
        texts: Files and folders, or else a DataFrame, one of its columns or a dict of columns.
        by: The column whose values are the groups, or `folder` or `file`.
        segments: Into how many equal stretches to cut each document.
        top: How many of each class's commonest lemmas to list.
        wide: Whether each class gets columns, and not rows.
        page: An HTML file to write as well, with charts.
        options: `min_confidence`, `corrections`, `model`, `text_column` and the other
            `sensetag.pipeline.texts.Options`.

    >>> (row,) = count({"text": ["A dog met two dogs."]}, wide=True)
    >>> row["words"], row["noun.animal"], row["noun.animal_per_thousand"]
    (5, 2, 400.0)
    """
    source = Texts(texts, **options)
    if page is None:
        return Results.of(count_texts(source, by, segments, top, wide, None))
    with open_report(page, [source]) as (stream, _):
        results = Results.of(count_texts(source, by, segments, top, wide, charts := CountPage()))
        charts.write(stream, source.title, source.method)
    return results


def keyness(
    texts: Input,
    reference: Input | None = None,
    *,
    by: str | None = None,
    top: int = 5,
    page: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Results:
    """Find the classes that set texts apart, strongest first, as `sensetag keyness` does.

    Args:
        texts: Files and folders, or else a DataFrame, one of its columns or a dict of columns.
        reference: Other texts to compare them with.
        by: Instead of a `reference`, the column whose values are the groups, or `folder` or `file`.
        top: How many of the lemmas that drive each difference to list.
        page: An HTML file to write as well, with charts.
        options: `min_confidence`, `corrections`, `model`, `text_column` and the other
            `sensetag.pipeline.texts.Options`.
    """
    from sensetag.reports.keyness_page import write_keyness_page

    target = Texts(texts, **options)
    sides = [target] if reference is None else [target, target.others(reference)]
    if page is None:
        return Results.of(compare_texts(sides, by, top, None).row_stream())
    with open_report(page, sides) as (stream, _):
        found = compare_texts(sides, by, top, sample := Sample())
        write_keyness_page(stream, found, sample, by and f"{target.title}, by {by}", target.method)
    return Results.of(found.row_stream())


def concordance(
    texts: Input,
    supersense: str | Sequence[str] = (),
    *,
    word: str | Sequence[str] = (),
    width: int = WIDTH,
    **options: Unpack[Options],
) -> Results:
    """Find each span of a class or a lemma with its context, as `sensetag concordance` does.

    Args:
        texts: Files and folders, or else a DataFrame, one of its columns or a dict of columns.
        supersense: A class, or several. `noun` stands for every class of nouns.
        word: A lemma, or several.
        width: The most characters of context on each side.
        options: `min_confidence`, `corrections`, `model`, `text_column` and the other
            `sensetag.pipeline.texts.Options`.

    >>> (row,) = concordance({"text": ["We fed the dogs at noon."]}, "noun.animal")
    >>> row["left"], row["text"], row["right"], row["lemma"]
    ('We fed the ', 'dogs', ' at noon.', 'dog')
    """
    classes, words = ([x] if isinstance(x, str) else list(x or ()) for x in (supersense, word))
    return Results.of(concordance_rows(find_lines(Texts(texts, **options), classes, words, width)))
