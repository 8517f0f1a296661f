"""What the zipped formats share: telling them apart, a limit on their size, and their errors."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from sensetag.core.errors import InputError, SensetagError, needs_extra
from sensetag.corpora.source import Source


def is_archive(source: Source, suffixes: tuple[str, ...], member: bytes) -> bool:
    """Return whether a file is a zip with one of these endings, or with none and this member."""
    is_named = source.suffix in suffixes or (not source.suffix and member in source.head)
    return is_named and source.head.startswith(b"PK\x03\x04")


def read_checked(source: Source) -> io.BytesIO:
    """Return the bytes of a file, unless it is a zip that would unpack to too many."""
    import zipfile

    data = io.BytesIO(source.data())
    if source.head.startswith(b"PK"):
        with zipfile.ZipFile(data) as archive:
            source.check_size(sum(member.file_size for member in archive.infolist()))
            # A member that unpacks to more than it declares fails its checksum.
            damaged = archive.testzip()
            if damaged:
                raise zipfile.BadZipFile(f"{damaged} is damaged")
        data.seek(0)
    return data


@contextmanager
def parsing(source: Source, title: str) -> Iterator[None]:
    """Turn any error of a format's library into one that names the file."""
    try:
        with needs_extra("documents"):
            yield
    except InputError:
        raise
    except SensetagError as error:
        raise InputError(source.name, None, *error.message) from error
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        is_locked = "password" in cause.lower() or "encrypt" in cause.lower()
        remedy = "Save it again, with no password" if is_locked else "Save or download it again"
        problem = f"it cannot be read as {title} ({cause}). {remedy}"
        raise InputError(source.name, None, problem) from error
