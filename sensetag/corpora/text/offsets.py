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
    """The start and end of each token. They are found on first use, as most outputs never ask."""

    def __init__(self, forms: Sequence[str], text: str, origin: int) -> None:
        self._forms = forms
        self._text = text
        self._origin = origin

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        pairs = []
        end = 0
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
        r"""Return the start and end of each token of many sentences, shape (tokens, 2).

        Most sentences' tokens are their text without its white space, and need no search.

        >>> Offsets.joined([Offsets(["a", "bc"], "a\nbc", 5), [(9, 10)]]).tolist()
        [[5, 6], [7, 9], [9, 10]]
        """
        import numpy as np

        # A plain list gets a stand-in that fails the test at the end, so its own pairs are used.
        lazy = [
            each if isinstance(each, Offsets) else Offsets([""] * len(each), "?", 0)
            for each in sentences
        ]
        texts = [each._text for each in lazy]
        forms = [each._forms for each in lazy]
        origins = np.array([each._origin for each in lazy], np.int64)
        # Where each sentence starts, and then the total: in the joined text, and among the tokens.
        text_starts = np.cumsum([0, *map(len, texts)])
        first_tokens = np.cumsum([0, *map(len, forms)])
        sentence_of_token = np.arange(len(lazy)).repeat(np.diff(first_tokens))

        characters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
        visible = np.flatnonzero(characters > ord(" "))
        lengths = np.fromiter(map(len, chain.from_iterable(forms)), np.int64, first_tokens[-1])
        length_before = np.append(0, lengths.cumsum())
        # For each sentence, the visible characters before it that are in no token.
        skipped = visible.searchsorted(text_starts) - length_before[first_tokens]
        starts = visible.take(length_before[:-1] + skipped[sentence_of_token], mode="clip")
        starts += (origins - text_starts[:-1])[sentence_of_token]
        rows = np.column_stack([starts, starts + lengths])

        # A sentence with such a character is searched after all.
        for index in np.flatnonzero(np.diff(skipped)).tolist():
            own_rows = slice(first_tokens[index], first_tokens[index + 1])
            rows[own_rows] = np.reshape(list(sentences[index]), (-1, 2))
        return rows
