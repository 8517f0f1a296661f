"""Where tokens lie in their document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Offsets(Sequence[tuple[int, int]]):
    """Where the tokens of a sentence lie. Found on first use, since most outputs never ask."""

    def __init__(self, forms: Sequence[str], text: str, origin: int) -> None:
        self._forms, self._text, self._origin = forms, text, origin

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        pairs, end = [], 0
        for form in self._forms:
            start = self._text.index(form, end)
            end = start + len(form)
            pairs.append((self._origin + start, self._origin + end))
        return pairs

    def __getitem__(self, index: Any) -> Any:
        return self._pairs[index]

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return iter(self._pairs)

    def __len__(self) -> int:
        return len(self._forms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._pairs == list(other)

    def __repr__(self) -> str:
        return repr(self._pairs)

    @staticmethod
    def joined(sentences: Sequence[Sequence[tuple[int, int]]]) -> NDArray[np.int64]:
        r"""The offsets of many sentences, as a row a token.

        Most sentences' tokens are their text without its white space, and need no search.

        >>> Offsets.joined([Offsets(["a", "bc"], "a\nbc", 5), [(9, 10)]]).tolist()
        [[5, 6], [7, 9], [9, 10]]
        """
        import numpy as np

        ours = [x if isinstance(x, Offsets) else Offsets([""] * len(x), "?", 0) for x in sentences]
        texts, forms = [each._text for each in ours], [each._forms for each in ours]
        signs = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
        visible = np.flatnonzero(signs > ord(" "))
        text_starts, firsts = (np.cumsum([0, *map(len, each)]) for each in (texts, forms))
        sizes = np.fromiter(map(len, chain.from_iterable(forms)), np.int64, firsts[-1])
        before, owners = np.append(0, sizes.cumsum()), np.arange(len(ours)).repeat(np.diff(firsts))
        # For each sentence, the visible signs before it that are in no token.
        skipped = visible.searchsorted(text_starts) - before[firsts]
        starts = visible.take(before[:-1] + skipped[owners], mode="clip")
        starts += (np.array([each._origin for each in ours], np.int64) - text_starts[:-1])[owners]
        rows = np.column_stack([starts, starts + sizes])
        for at in np.flatnonzero(np.diff(skipped)).tolist():
            rows[firsts[at] : firsts[at + 1]] = np.reshape(list(sentences[at]), (-1, 2))
        return rows
