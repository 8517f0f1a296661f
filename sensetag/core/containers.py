"""A dict that computes what it lacks, and a list that waits on disk."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from typing import Generic, Self, TypeVar

_BYTES_IN_MEMORY = 1 << 20

Key = TypeVar("Key")
Value = TypeVar("Value")
Item = TypeVar("Item")


class Memo(dict[Key, Value]):
    """Computes each key's value on first use, for work that is done once for each distinct word.

    `map(memo.__getitem__, keys)` takes a third of the time of a call through `functools.cache`.

    >>> lengths = Memo(len)
    >>> lengths["dog"], lengths
    (3, {'dog': 3})
    """

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self._compute(key)
        self[key] = value
        return value


class Spool(Generic[Item]):
    """A list on disk, for work that must read its input twice.

    Append all the items, and then read them. Only this process ever sees their pickles.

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
