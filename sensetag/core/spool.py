"""A list that waits on disk, for work that must read its input twice."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import Generic, Self, TypeVar

_BYTES_IN_MEMORY = 1 << 20

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """Append all the items, and then read them. Only this process ever sees their pickles.

    >>> with Spool() as spool:
    ...     spool.append({"a": 1})
    ...     list(spool)
    [{'a': 1}]
    """

    def __enter__(self) -> Self:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)
        self._length = 0
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def append(self, item: Item) -> None:
        self._file.write(pickle.dumps(item))
        self._length += 1

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        for _ in range(self._length):
            yield pickle.load(self._file)
