"""What the zipped formats share: telling them apart, and a limit on their unpacked size."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from sensetag.core.errors import InputError, SensetagError, needs_extra
from sensetag.corpora.source import Source


def is_archive(source: Source, suffixes: tuple[str, ...], member: bytes) -> bool:
    """Whether a file is a zip with one of these endings, or with none and with this member."""
    is_named = source.suffix in suffixes or (not source.suffix and member in source.head)
    return is_named and source.head.startswith(b"PK\x03\x04")


def read_checked(source: Source) -> io.BytesIO:
    """The bytes of a file, unless it is a zip that would unpack to too many."""
    import zipfile

    data = io.BytesIO(source.data())
    if source.head.startswith(b"PK"):
        with zipfile.ZipFile(data) as archive:
            source.check_size(sum(member.file_size for member in archive.infolist()))
            # A member that unpacks to more than it declares fails its checksum.
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
        data.seek(0)
    return data


@contextmanager
def parsing(source: Source, title: str) -> Iterator[None]:
    """Names the file, whichever error its format's library raises."""
    try:
        with needs_extra("documents"):
            yield
    except InputError:
        raise
    except SensetagError as error:
        raise InputError(source.name, None, error.for_command_line) from error
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        problem = f"it cannot be read as {title} ({cause}). Save it again, with no password"
        raise InputError(source.name, None, problem) from error
