"""Cuts chosen columns out of many rows at once, and makes no string for any other cell."""

from collections.abc import Iterator, Sequence

import numpy as np

_LINE_END, _SPACE = b"\n "


def tidy_paragraphs(
    text: str, separator: str, width: int, wanted: Sequence[int], odd_lines: Sequence[int]
) -> Iterator[tuple[int, list[list[str]] | str]]:
    r"""Each run of lines between empty ones, after the number of lines before it.

    A run comes as its `wanted` columns if each row has `width` filled cells and no other white
    space. It comes as text if not, if it starts with `#`, or if it has one of `odd_lines`.

    >>> list(tidy_paragraphs("a,b\nc,d\n\ne, f\n", ",", 2, [1], []))
    [(0, [['b', 'd']]), (3, 'e, f\n')]
    """
    data = b"\n%s\n" % text.encode()
    signs = np.frombuffer(data, np.uint8)
    is_gap = signs <= _SPACE
    gaps = np.flatnonzero(is_gap | (signs == ord(separator)) if separator > " " else is_gap)
    kinds = signs.take(gaps)
    # Line n lies between the gaps breaks[n] and breaks[n + 1].
    breaks = np.flatnonzero(kinds == _LINE_END)
    starts = gaps.take(breaks) + 1
    is_filled = starts[1:] - starts[:-1] > 1
    firsts, stops = np.flatnonzero(np.diff(is_filled, prepend=False, append=False)).reshape(-1, 2).T

    is_tidy = breaks[1:] - breaks[:-1] == width
    is_faulty = (kinds[1:] != ord(separator)) & (kinds[1:] != _LINE_END)
    is_faulty |= gaps[1:] - gaps[:-1] == 1
    is_tidy[breaks.searchsorted(np.flatnonzero(is_faulty), side="right") - 1] = False
    is_tidy[firsts] &= signs[starts[firsts]] != ord("#")
    is_tidy[[line for line in odd_lines if 0 <= line < len(is_tidy)]] = False

    rows, columns = np.flatnonzero(is_tidy), []
    for at in wanted:
        before = breaks.take(rows) + at
        begins, ends = gaps.take(before), gaps.take(before + 1)
        # Each cell is copied with the gap after it.
        sizes = ends - begins
        places = np.repeat(ends - sizes.cumsum(), sizes)
        places += np.arange(1, len(places) + 1)
        cells = signs.take(places).tobytes().decode()
        columns.append(cells.split("\n" if at == width - 1 else separator))

    bounds = firsts, stops, rows.searchsorted(firsts), rows.searchsorted(stops)
    for first, stop, top, bottom in zip(*(each.tolist() for each in bounds), strict=True):
        if bottom - top == stop - first:
            yield first, [column[top:bottom] for column in columns]
        else:
            yield first, data[starts[first] : starts[stop]].decode()
