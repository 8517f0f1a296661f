"""Reads a file of corrections, as people type it or a spreadsheet saves it."""

import difflib
import logging
import re
from collections.abc import Iterator, Mapping, Sequence

from sensetag.core.errors import InputError
from sensetag.core.files import read_lines
from sensetag.corpora.labels import OUTSIDE, SUPERSENSES
from sensetag.corpora.tables import split_table, trimmed
from sensetag.tagger.features.gazetteer import CLASS_HEADINGS, ENTRY_HEADINGS

logger = logging.getLogger(__name__)

FAMILIES = ("noun.", "verb.", "adj.", "adv.")
LAYOUT = "Put a word or phrase, a tab or a comma, and a class (or O) on each line"


def read_corrections(
    path: str, encoding: str, known: Mapping[str, str]
) -> Iterator[tuple[int, str, str]]:
    """The line, the words and the class of each. `known` has the classes by their lower case."""
    # A hashtag is a word, so a comment's sign stands alone.
    lines = [re.sub(r"(?:^|\s)#+(?:\s.*|$)", "", line) for _, line in read_lines(path, encoding)]
    places, count = None, 0
    rows = [(line, trimmed(cells)) for line, cells in split_table(lines, path)[1] if any(cells)]
    for line, cells in rows:
        if len(cells) == 1:
            # Between spaces only a known class is safe: `New York` may just lack one.
            *words, name = re.split(r"\s*[,;:=\t]\s*|\s+", cells[0])
            if name.lower() in {*known, *CLASS_HEADINGS} or name.lower().startswith(FAMILIES):
                cells = [cells[0][: -len(name)].rstrip(" ,;:=\t"), name] if words else cells
        if not (count or places) and len(cells) == 1 and line != rows[-1][0]:
            logger.warning("%s", InputError(path, line, "no class here, so it is taken as a title"))
        elif not (count or places) and (places := _headed(cells, known)):
            continue
        elif len(cells) > max(places) if places else len(cells) == 2:
            phrase, name = (cells[place] for place in places or (0, 1))
            is_reversed = (
                not places and phrase in (*SUPERSENSES, OUTSIDE) and name.lower() not in known
            )
            yield (line, name, phrase) if is_reversed else (line, phrase, name)
            count += 1
        else:
            advice = ", or head the columns `word` and `class`" if len(cells) > 2 else ""
            raise InputError(path, line, f"this is no correction. {LAYOUT}{advice}")
    if not count:
        raise InputError(path, None, f"it holds no correction. {LAYOUT}")


def _headed(cells: Sequence[str], known: Mapping[str, str]) -> tuple[int, int] | None:
    """The places of the words and of the class, if this row is a header."""
    headings = [set(re.split(r"[\s_/]+", cell.lower())) for cell in cells]
    names = [at for at, words in enumerate(headings) if words & {*CLASS_HEADINGS, "correction"}]
    if not names or any(cell.lower() in known for cell in cells):
        return None
    others = [at for at, cell in enumerate(cells) if cell and at not in names]
    phrases = [at for at in others if headings[at] & ENTRY_HEADINGS] or others
    # Of `old class` and `new class`, the later is the correction.
    return (phrases[0], names[-1]) if phrases else None


def misnamed(name: str, known: Mapping[str, str]) -> str | None:
    """Why a class that the model lacks cannot be one of the user's own."""
    short = [each for key, each in known.items() if key.partition(".")[2] == name.lower()]
    close = [known[key] for key in difflib.get_close_matches(name.lower(), known, 1, 0.85)]
    if short or close or name.lower().startswith(FAMILIES):
        meant = (
            f"Write {' or '.join(short or close)}" if short or close else "See `sensetag labels`"
        )
        return f"there is no class {name!r}. {meant}, or name one of your own, such as my.topic"
    if not re.fullmatch(r"[^\W\d_][\w.-]*", name):
        return f"{name!r} is no class, which is one word that starts with a letter. {LAYOUT}"
    return None
