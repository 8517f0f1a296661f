"""Carries what a user has added to a stored folder into the one that replaces it."""

import hashlib
import logging
import os
import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from sensetag.core.checksums import Checksum

logger = logging.getLogger(__name__)


def is_card(name: str) -> bool:
    """A card is for people, who may write in it."""
    return name.endswith(".md")


def carry_over(old: Path, new: Path, ours: Mapping[str, Checksum]) -> None:
    """`ours` lists what sensetag wrote in `old`, which is left as it is."""
    clashes = []
    for path in sorted(old.rglob("*")):
        name = path.relative_to(old).as_posix()
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                (new / name).mkdir(parents=True, exist_ok=True)
        elif name not in ours or (is_card(name) and not _move_notes(path, new / name, ours[name])):
            if (new / name).exists():
                clashes.append(path)
            else:
                _link(path, new / name)
    for path in clashes:
        folder = new / path.parent.relative_to(old)
        names = (f"{path.stem}.earlier{f'-{n}' if n > 1 else ''}{path.suffix}" for n in count(1))
        name = next(name for name in names if not os.path.lexists(folder / name))
        _link(path, folder / name)
        logger.info("%s holds your own work, and is kept beside the new one as %s", path, name)


def _move_notes(old: Path, new: Path, written: Checksum) -> bool:
    """Whether `new` now has all that was added to `old`, which it can if that is at either end."""
    text, size = old.read_bytes().replace(b"\r\n", b"\n"), int(written["bytes"])
    for card in (text, text.replace(b"\n", b"\r\n")):
        for start in (0, max(len(card) - size, 0)):
            if hashlib.sha256(card[start : start + size]).hexdigest() == written["sha256"]:
                if len(card) > size and new.exists():
                    new.write_bytes(card[:start] + new.read_bytes() + card[start + size :])
                    logger.info("Kept your notes in %s", old)
                return len(card) == size or new.exists()
    return False


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(source, target, follow_symlinks=False)
