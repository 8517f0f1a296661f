"""Fetches WordNet and other languages' wordnets from NLTK's data repository."""

import http.client
import logging
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from sensetag.core.errors import Option, SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.core.staging import publish, staged
from sensetag.corpora.wordnet.files import (
    EXTENDED_OMW,
    Folder,
    installed_copies,
    nltk_folders,
    unusable,
    wordnet_fault,
)

logger = logging.getLogger(__name__)

REPOSITORY = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
MAX_BYTES = 500 << 20
MAX_UNPACKED_BYTES = 1000 << 20
_TIMEOUT_SECONDS = 30

_NEEDED_PACKAGES = ("wordnet", "omw-1.4")


def download_wordnet(
    mirror: str | None = None, force: bool = False, progress: Progress = silent
) -> None:
    """Install what is missing, or with `force` everything, in the first folder where NLTK looks.

    `mirror` is the address of a folder that holds `wordnet.zip`, `omw-1.4.zip` and, if it is
    wanted, `extended_omw.zip`. If that last one cannot be had, there is only a warning.
    """
    address = (mirror or REPOSITORY).rstrip("/")
    for name in _NEEDED_PACKAGES:
        _ensure_installed(name, address, force, progress)
    try:
        _ensure_installed(EXTENDED_OMW, address, force, progress)
    except (SensetagError, OSError) as error:
        note = "The wordnets for English, Italian, Spanish and French are installed. "
        note += "Only German and some other languages need %s, which failed: %s"
        logger.warning(note, EXTENDED_OMW, error)


def _ensure_installed(name: str, address: str, force: bool, progress: Progress) -> None:
    target = nltk_folders()[0] / "corpora" / f"{name}.zip"
    installed = next(installed_copies(name), None)
    fault = _fault(installed, name) if installed else "it is missing"
    # A folder is read in place of the archive beside it, and may hold the user's own work.
    folder = target.with_suffix("")
    if fault and installed == folder:
        raise unusable(folder, fault)
    if not fault and not force:
        logger.info("%s is already at %s", name, installed)
        return
    _install(f"{address}/{target.name}", target, progress)
    logger.info("installed %s", target)
    if installed == folder:
        logger.info("%s is read in its place: remove that folder to use the new copy", folder)


def _install(address: str, target: Path, progress: Progress) -> None:
    # NLTK refuses data that other users could change.
    for folder in (target.parent.parent, target.parent):
        folder.mkdir(mode=0o755, parents=True, exist_ok=True)
    with staged(target) as staging:
        with staging.open("wb") as stream:
            stream.writelines(_fetch(address, progress))
        try:
            with zipfile.ZipFile(staging) as archive:
                fault = _fault(zipfile.Path(archive, f"{target.stem}/"), target.stem)
        except zipfile.BadZipFile:
            fault = "it is cut off, or no zip file"
        if fault:
            problem = f"{address} is not a whole copy of {target.stem}: {fault}"
            raise SensetagError(f"{problem}. Try again, or another ", Option("mirror"))
        staging.chmod(0o644)
        publish(staging, target)


def _fetch(address: str, progress: Progress) -> Iterator[bytes]:
    file_name = address.rpartition("/")[2]
    try:
        with urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as response:
            total = int(response.headers.get("Content-Length", 0))
            done = 0
            for block in iter(lambda: response.read(1 << 16), b""):
                done += len(block)
                if max(done, total) > MAX_BYTES:
                    raise ValueError(f"it is over {MAX_BYTES >> 20} MB, far more than a wordnet")
                progress(file_name, done, total or None)
                yield block
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = " ".join(str(getattr(error, "reason", error)).split())
        raise SensetagError(
            f"cannot download {address} ({cause}): check the connection, or give ",
            Option("mirror"),
            " the address of a folder that holds this file",
        ) from error


def _fault(folder: Folder, name: str) -> str | None:
    """Return why a copy is not the whole package of that name, or None if it is."""
    if isinstance(folder, zipfile.Path):
        fault = _archive_fault(folder.root)
        if fault:
            return fault
    if name == "wordnet":
        return wordnet_fault(folder)
    files = (file for part in folder.iterdir() if part.is_dir() for file in part.iterdir())
    tables = (file for file in files if file.name.endswith(".tab"))
    return None if any(b"lemma\t" in table.read_bytes() for table in tables) else "it has no words"


def _archive_fault(archive: zipfile.ZipFile) -> str | None:
    size = sum(file.file_size for file in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        return f"it unpacks to {size >> 20:,} MB, far more than a wordnet"
    try:
        changed = archive.testzip()
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return "it cannot be unpacked"
    return f"its {changed} does not match its checksum" if changed else None
