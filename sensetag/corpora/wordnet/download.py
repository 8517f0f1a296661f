"""Fetches WordNet and other languages' wordnets from NLTK's data repository."""

import http.client
import logging
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from sensetag.core.errors import SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.core.staging import publish, staged
from sensetag.corpora.wordnet.files import (
    EXTENDED_OMW,
    Folder,
    installed_copies,
    unusable,
    wordnet_fault,
)

log = logging.getLogger(__name__)

REPOSITORY = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
MAX_BYTES = 500 << 20
MAX_UNPACKED_BYTES = 1000 << 20
_TIMEOUT_SECONDS = 30

_PACKAGES = ("wordnet", "omw-1.4", EXTENDED_OMW)


def download_wordnet(
    mirror: str | None = None, force: bool = False, progress: Progress = silent
) -> None:
    """Install what is missing, or with `force` everything, in the first folder where NLTK looks.

    `mirror` is the address of a folder that holds `wordnet.zip`, `omw-1.4.zip` and, if it is
    wanted, `extended_omw.zip`.
    """
    import nltk.data

    for name in _PACKAGES:
        target = Path(nltk.data.path[0], "corpora", f"{name}.zip")
        installed = next(installed_copies(name), None)
        fault = _fault(installed, name) if installed else "it is missing"
        # A folder is read in place of the archive beside it, and may hold the user's own work.
        is_in_the_way = installed == target.with_suffix("")
        if fault and is_in_the_way:
            raise unusable(target.with_suffix(""), fault)
        if not (fault or force):
            log.info("%s is already at %s", name, installed)
            continue
        try:
            _install(f"{(mirror or REPOSITORY).rstrip('/')}/{target.name}", target, progress)
        except SensetagError as error:
            if not (mirror and name == EXTENDED_OMW and _is_absent(error.__cause__)):
                raise
            log.info("The mirror has no %s, which German and some others need", target.name)
            continue
        log.info("installed %s", target)
        if is_in_the_way:
            log.info("%s is read in its place: remove that folder to use the new copy", installed)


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
            raise SensetagError(
                f"{address} is not a whole copy of {target.stem}: {fault}. Try again, or another "
                "--mirror"
            )
        staging.chmod(0o644)
        publish(staging, target)


def _is_absent(error: BaseException | None) -> bool:
    cause = getattr(error, "reason", None)
    return getattr(error, "code", None) in (403, 404) or isinstance(cause, FileNotFoundError)


def _fetch(address: str, progress: Progress) -> Iterator[bytes]:
    try:
        with urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as response:
            done, total = 0, int(response.headers.get("Content-Length", 0))
            while block := response.read(1 << 16):
                done += len(block)
                if max(done, total) > MAX_BYTES:
                    raise ValueError(f"it is over {MAX_BYTES >> 20} MB, far more than a wordnet")
                progress(address.rpartition("/")[2], done, total or None)
                yield block
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise SensetagError(
            f"cannot download {address} ({getattr(error, 'reason', error)}): check the "
            "connection, or give --mirror the address of a folder that holds this file"
        ) from error


def _fault(folder: Folder, name: str) -> str | None:
    """Why a copy is not the whole package of that name."""
    if isinstance(folder, zipfile.Path):
        if (size := sum(file.file_size for file in folder.root.infolist())) > MAX_UNPACKED_BYTES:
            return f"it unpacks to {size >> 20:,} MB, far more than a wordnet"
        try:
            if changed := folder.root.testzip():
                return f"its {changed} does not match its checksum"
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            return "it cannot be unpacked"
    if name == "wordnet":
        return wordnet_fault(folder)
    files = (file for part in folder.iterdir() if part.is_dir() for file in part.iterdir())
    tables = (file for file in files if file.name.endswith(".tab"))
    return None if any(b"lemma\t" in table.read_bytes() for table in tables) else "it has no words"
