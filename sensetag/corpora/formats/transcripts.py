"""Subtitles, meeting transcripts and chats: what is said, and by whom.

Each layout is parsed into cues, and `_write_speech` makes turns of them.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from sensetag.core.errors import InputError, Option
from sensetag.corpora.formats.extraction import Gap, ProseWriter
from sensetag.corpora.source import Omissions, Source, has_words, parsing
from sensetag.corpora.table_shape import is_numeric, share, usual_width

_TIME_STAMPS = "time stamps"
_SPEAKERS = "speakers' names"
_SOUNDS = "sounds and stage directions"
_PLACEHOLDERS = "placeholders and notices"
_COMMENTS = "headers and comments"

# Patterns are compiled on first use, so that other formats do not pay for them at start-up.
_CUE_TIME = r"\d+:\d+(?::\d+)?(?:[.,]\d+)?"
SUBTITLES_START = r"\s*(?:WEBVTT|\[Script Info\]|(?:\d+\s+)?\d+:[\d:.,]+ *-->)"
_TIMING_LINE = rf"({_CUE_TIME}) *(?:-->|,(?=\d+:\d+:\d+\.)) *({_CUE_TIME})"
_VOICE = r"<v(?:\.[^\s<>]*+)?\s++([^<>]*+)>"
_STYLE = (
    r"(?i)<rt>[^<]*|</?(?:[biuscv]|font|lang|ruby|rt|span)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*+\}"
)
_DIALOGUE_DASH = r"(?:>>+|[-–—](?!\d))\s*"
_LABEL = r"(\[[^\[\]]{1,60}\]|[^\W_][^:!?\"“”]{0,60}?|\+[\d ()-]{5,20}) ?:(?:\s+|\Z)"
# What a transcriber adds. Parentheses may also hold speech, so not all of them count.
_SOUND = r"""(?x) \[[^\[\]]{1,80}\] | ^\*[^*]{1,40}\* | \(\d+:[\d:.]+\)
    | ^\([^()]{1,80}\) (?=$|\ [A-Z]) | ^\([^()a-z]{3,80}\)
    | (?i: \( (?:laugh|chuckl|sigh|cough|applau|pause|music|crosstalk|inaudible|unintelligible)
      [^()]{0,30} \) )"""
# A sound whose brackets are on two lines.
_WRAPPED_SOUND = r"(\[[^\[\]\n]{1,60}|(?m:^)\([^()\n]{1,60})\n(?=[^\[\]()\n]{1,60}[\])])"
# Lines that Teams, Otter and Meet add.
_MEETING_NOTICE = r"""(?x) .{1,80}\ (?:started|stopped)\ transcription | Transcribed\ by\ https\S+
    | (?:Transcription|Meeting)\ ended\ after\ \d.{0,12}
    | This\ editable\ transcript\ was\ computer\ generated.*"""
# After so long a silence, a sentence is over whether or not it has its punctuation.
_SILENCE_SECONDS = 2.0

# Quotes must be closed, or `Ann created group "Trip: Rome"` would have a speaker.
_NAME = r'(?P<speaker>[^\s:"“„«](?:[^\t:"“„«]|["“„«][^\t:"“”»]{1,30}["“”»]){0,79}?)'
_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_LONG_CLOCK = r"\d{1,2}:\d\d:\d\d(?:[.,]\d{1,3})?"
_DATE = (
    r"(?:\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?"
    r"|(?:[^\W\d]{3,9}\.? \d\d?,|\d\d?\.? [^\W\d]{3,9}\.?) \d{4})"
)
# A word may stand on either side of the time: `klo 14.08`, `2:08 p. m.`, `午後2:08`.
_TIME_OF_DAY = r"(?:[^\W\d]{1,10}\.?\s?)?\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\W\d]{1,10}\.?){0,2}"
_DATE_AND_TIME = rf"(?:{_DATE},?\s{_TIME_OF_DAY}|{_TIME_OF_DAY},?\s{_DATE})"

# Each pattern matches what stands before a message or an utterance.
_CHAT_HEADINGS = (
    # WhatsApp on Android and on iOS. Its own notices have no speaker.
    rf"\u200e?(?P<time>{_DATE_AND_TIME}\s[-–]|\[{_DATE_AND_TIME}\])\s(?:{_NAME}:(?:\s|\Z))?",
    # Older WhatsApp on iOS.
    rf"(?P<time>{_DATE},?\s{_LONG_CLOCK}(?:\s[APap][Mm])?):\s(?:{_NAME}:\s)?",
    # Telegram.
    rf"{_NAME}, (?P<time>\[{_DATE_AND_TIME}\])\Z",
    # Zoom.
    rf"(?P<time>(?:{_DATE} )?{_CLOCK})\s+From\s+{_NAME}(?:\s+[Tt]o\s[^:]*)?\s*:",
    rf"(?P<time>{_LONG_CLOCK})\t{_NAME}:\t",
    # Discord.
    rf"(?P<time>\[{_DATE_AND_TIME}\]) (?P<speaker>[\w.]+(?:#\d{{4}})?)(?: \(pinned\))?\Z",
    # IRC.
    rf"(?P<time>\[?{_CLOCK}\]?) <[@+ ]?{_NAME}>",
)
_SPEECH_HEADINGS = (
    # Zoom's saved captions.
    rf"\[{_NAME}\] (?P<time>{_CLOCK})\Z",
    # Teams, Otter and Slack.
    rf"{_NAME}\s++(?P<time>{_CLOCK}(?:\s[AP]M)?)\Z",
    # Transcription services.
    rf"{_NAME}:? (?P<time>[(\[]{_CLOCK}[)\]])(?::|\Z)",
    # Word's own transcripts.
    rf"(?P<time>{_LONG_CLOCK}) (?P<speaker>[A-ZÀ-Þ]\w*+(?: [A-ZÀ-Þ\d][\w'’-]*+){{0,3}})\Z",
    # Meet, YouTube and Whisper. A name may follow the time.
    rf"(?P<time>[(\[]{_CLOCK}(?: *-+>? *{_CLOCK})?[)\]]|{_CLOCK})(?::| -)?(?: |\Z)",
)
# Subtitles below a title, or saved as a document.
_CUE_HEADING = rf"(?P<time>{_CUE_TIME} *--> *{_CUE_TIME})(?: [a-z]+:\S+)*\Z"
# Programs for transcribing interviews, such as f4, put the time after what is said.
_CLOSING_STAMP = rf"[#(\[]{_LONG_CLOCK}(?:-\d)?[#)\]]"
_SCRIPT_HEADING = rf"{_NAME}: (?=.*(?P<time>{_CLOSING_STAMP})\Z)"
# A recording starts near zero, or is timed to the second. A timetable or a verse, `3:16`, does not.
_RECORDING_START = rf"[(\[]0|0+:|\W?{_LONG_CLOCK}"
_FIRST_HOUR = "0+:"
_FIRST_MINUTE = r"[(\[]?(?:0+:)?0+:\d\d(?![\d:]|\s[AP]M)"
# The notice that opens a WhatsApp chat, in the languages of `_NOTICE`.
_ENCRYPTION_NOTICE = r"(?i)end-to-end|ende-zu-ende|extremo a extremo|bout en bout|ponta a ponta"
# What the notices that quote a user's text are about, in the same languages.
_NOTICE_TOPIC = r"""(?ix) \b (?: group | subject | gruppo | oggetto | grupo | asunto | assunto
    | groupe | sujet | gruppe | betreff | groep | onderwerp | code | end-to-end ) """
_DATE_OR_DURATION = rf"{_DATE}(?:,?\s{_TIME_OF_DAY})?|(?:\d+[hms] ?){{1,3}}"
# Only so many lines that are not empty decide whether a text is a transcript.
_SAMPLE_LINES = 500
# A title and a date may come before the first heading. After a longer preamble, it takes several.
_TITLE_LINES = 10
_MIN_LATE_HEADINGS = 3
_MAX_TIMES_IN_PREAMBLE = 3
# An article may have a time or two at its start.
_MAX_LINES_PER_HEADING = 60
_SAMPLE_CHARACTERS = 200_000

# WhatsApp on iOS puts a left-to-right mark before its own words. On Android, most are in <>.
_MEDIA_PLACEHOLDER = r"""(?ix)
    ^(?:[^\n\u200e]*\ •\ )?\u200e[^\n]*
    | (?:^|(?<=\s))\u200e?<(?:[^\W\d][^<>\n]{0,80}\s[^<>\n]{1,80})>$
    | (?<=\s)\u200e\w+(?:\ \w+){1,3}$
    | ^\S[^\n]{0,100}\.(?:jpe?g|png|webp|gif|mp[34]|m4a|opus|pdf|docx?|vcf)\ \([^()\n]{4,40}\)$
    | ^<[^\W\d][^<>\s]{2,30}>$ | ^Replying\ to\ ".*"$
    | ^\{(?:Attachments|Embed|Reactions|Stickers)\}$
    | ^Exported\ \d[\d,.\s]*\ message\(s\)$ | ^={62}$
    | ^POLL:$ | ^OPTION:\ .*\(\d+\ votes?\)$"""
# Whole messages that WhatsApp and Zoom write with no such mark.
_NOTICE = r"""(?x) null | (?:
    This\ message\ was\ deleted | You\ deleted\ this\ message | Waiting\ for\ this\ message
    | Missed\ (?:group\ )?(?:voice|video)\ call | (?:live\ )?location(?::\ https\S+|\ shared)
    | (?:image|video|audio|sticker|GIF|document|Contact\ card)\ omitted
    | Reacted\ to\ ".*"\ with\ \S+ | Removed\ a\ \S+\ reaction\ from\ ".*"
    | Diese\ Nachricht\ wurde\ gelöscht | Du\ hast\ diese\ Nachricht\ gelöscht
    | Verpasster\ (?:Sprach|Video)anruf | (?:Bild|Video|Audio|Sticker|GIF|Dokument)\ weggelassen
    | Questo\ messaggio\ è\ stato\ eliminato | Hai\ eliminato\ questo\ messaggio
    | (?:Chiamata\ vocale|Videochiamata)\ persa
    | (?:immagine|video|audio|sticker|GIF|documento)\ omess[oa]
    | Se\ eliminó\ este\ mensaje | Este\ mensaje\ fue\ eliminado | Eliminaste\ este\ mensaje
    | (?:Llamada|Videollamada)\ perdida | (?:imagen|[Vv]ideo|audio|sticker|GIF)\ omitid[oa]
    | Ce\ message\ a\ été\ supprimé | Vous\ avez\ supprimé\ ce\ message
    | Appel\ (?:vocal|vidéo)\ manqué | (?:image|vidéo|audio)\ (?:absente|omise?)
    | (?:Esta\ mensagem\ foi|Mensagem)\ apagada | Você\ apagou\ esta\ mensagem
    | Dit\ bericht\ is\ verwijderd | (?:U|Je)\ hebt\ dit\ bericht\ verwijderd ) \.?"""


@dataclass
class _Cue:
    """Lines that are shown or said together. The times are in seconds, where they matter."""

    lines: list[str]
    # None if the layout names nobody here, and empty if the lines are nobody's.
    speaker: str | None = None
    start: float = 0.0
    end: float = 0.0


class Heading(NamedTuple):
    """The pattern of what stands before each turn, and the index of the first line that has it."""

    pattern: str
    start: int


class _TableRow(NamedTuple):
    """The cells of a row, and its offsets in the document's text."""

    cells: list[str]
    start: int
    end: int


class _Columns(NamedTuple):
    """The indices of the columns in a table of turns. `figures` has the times and row numbers."""

    figures: list[int]
    name: int | None
    speech: int


def read_subtitles(source: Source, writer: ProseWriter) -> None:
    """Write the turns of a file of subtitles."""
    text = source.text().strip()
    cues = _timed_cues(text, writer.omissions)
    if not cues and text and not text.startswith("WEBVTT"):
        with parsing(source, "subtitles"):
            cues = _substation_cues(text, writer.omissions)
        if not cues:
            advice = Option("format", "text")
            raise InputError(source.name, None, "it holds no subtitle. Give ", advice)
    _write_speech(cues, writer)


def read_transcript(prose: ProseWriter, writer: ProseWriter) -> bool:
    """Write the turns of `prose`, if time stamps mark them. Return whether they do."""
    text = prose.text
    if _read_table(text, prose.rows, writer):
        return True
    cues = _timed_cues(text, writer.omissions) if re.match(SUBTITLES_START, text) else []
    if cues:
        _write_speech(cues, writer)
        return True
    heading = find_heading(_split_lines(text[:_SAMPLE_CHARACTERS]))
    if not heading:
        return False
    lines = _split_lines(text)
    start = heading.start
    if heading.pattern == _SCRIPT_HEADING:
        start = _first_turn(lines, start)
    preamble = [line.strip() for line in lines[:start]]
    body = lines[start:]
    if heading.pattern == _CUE_HEADING:
        # The number of the first cue, and `WEBVTT`, are no part of the preamble.
        while preamble and re.fullmatch(r"\d*|WEBVTT", preamble[-1]):
            body.insert(0, preamble.pop())
        _write_preamble(preamble, writer)
        _write_speech(_timed_cues("\n".join(body).strip(), writer.omissions), writer)
        return True
    _write_preamble(preamble, writer)
    if heading.pattern == _SCRIPT_HEADING:
        read_script("\n".join(body), writer)
        return True
    cues = _headed_cues(body, heading.pattern, writer.omissions)
    if heading.pattern in _CHAT_HEADINGS:
        _write_messages(cues, writer)
        return True
    if not any(cue.speaker for cue in cues):
        cues = [_Cue(list(filter(None, cue.lines))) for cue in cues if any(cue.lines)]
        _take_names_from_first_lines(cues, writer.omissions)
    offset = sum(len(line) + 1 for line in lines[:start])
    is_in_table = any(row[0] <= offset < row[-1] for row in prose.rows)
    cues = [_Cue([line], cue.speaker) for cue in cues for line in cue.lines]
    _write_speech(cues, writer, runs_on=not is_in_table)
    return True


def _first_turn(lines: Sequence[str], first_heading: int) -> int:
    """Return the index of the line that opens an interview, below such lines as `Place: Leeds`.

    A turn may have several lines or no time stamp, so it may start above the first heading.
    """
    labels = [_label_of(line.strip()) for line in lines]
    first_stamp = next(at for at, line in enumerate(lines) if re.search(_CLOSING_STAMP, line))
    labelled = (at for at in range(first_stamp + 1) if labels[at])
    stamped_turn = max(labelled, default=first_heading)
    speakers = set(filter(None, labels[stamped_turn:]))
    return next((at for at in range(stamped_turn) if labels[at] in speakers), stamped_turn)


def _read_table(text: str, offsets: Sequence[list[int]], writer: ProseWriter) -> bool:
    """Write the turns of a table that has one in each row. Return whether `text` is such.

    `offsets` are the `ProseWriter.rows` of `text`.
    """
    rows = _rows_of_turns(text, offsets)
    columns = _find_columns(rows) if rows else None
    # An essay may quote a table, and a meeting may start with its agenda.
    if not columns or len(text) - rows[-1].end > rows[-1].end - rows[0].start:
        return False
    position = rows[0].start
    _write_preamble([line.strip() for line in _split_lines(text[:position])], writer)
    cues = []
    for row in rows:
        cues += _paragraph_cues(text[position : row.start], "")
        speaker = None if columns.name is None else row.cells[columns.name].rstrip(":")
        for index, cell in enumerate(row.cells):
            if index in columns.figures:
                writer.omissions.add(_TIME_STAMPS, cell)
            elif index == columns.name:
                writer.omissions.add(_SPEAKERS, cell)
            else:
                cues += _paragraph_cues(cell, speaker if index == columns.speech else "")
        position = row.end
    cues += _paragraph_cues(text[position:], "")
    _write_speech(cues, writer, runs_on=False)
    return True


def _rows_of_turns(text: str, offsets: Sequence[list[int]]) -> list[_TableRow]:
    """Return the rows with a cell of time, and those among them that leave that cell empty."""
    rows = [
        _TableRow([text[start:end].strip() for start, end in pairwise(row)], row[0], row[-1])
        for row in offsets
    ]
    timed = [row for row in rows if any(map(_is_time, row.cells))]
    if len(timed) < 2:
        return []
    width = usual_width([row.cells for row in timed])
    first = next(row for row in timed if len(row.cells) == width)
    column = list(map(_is_time, first.cells)).index(True)
    below = [row for row in rows if row.start >= first.start and len(row.cells) == width]
    return [row for row in below if not row.cells[column] or _is_time(row.cells[column])]


def _find_columns(rows: Sequence[_TableRow]) -> _Columns | None:
    """Return the columns of rows with times, or None if they are a timetable or a list of results.

    The speech is the column with the most text, and the names are the first other that has names.
    """
    columns = [
        list(filter(None, cells)) for cells in zip(*(row.cells for row in rows), strict=True)
    ]
    figures = [index for index, cells in enumerate(columns) if all(map(is_numeric, cells))]
    others = [index for index in range(len(columns)) if index not in figures]
    speech = max(others, key=lambda index: sum(map(len, set(columns[index]))), default=None)
    if speech is None or all(map(_is_name, columns[speech])):
        return None
    others.remove(speech)
    name = next((index for index in others if share(columns[index], _may_be_name) > 0.5), None)
    speakers = [] if name is None else columns[name]
    times = next(cells for cells in columns if cells and all(map(_is_time, cells)))
    stamps = [re.findall(_CLOCK, time)[0] for time in times]
    # A timetable may repeat a name too, such as `Break`, but has many others.
    has_few_speakers = 3 * len(set(speakers)) <= len(speakers)
    is_recording = re.match(_FIRST_HOUR, stamps[0])
    if is_recording or (has_few_speakers and _is_conversation(speakers, stamps)):
        return _Columns(figures, name, speech)
    return None


def _is_time(cell: str) -> bool:
    """Return whether a cell is a time, or a range of times."""
    return is_numeric(cell) and re.search(_CLOCK, cell) is not None


def _may_be_name(cell: str) -> bool:
    return " " not in cell or _is_name(cell)


def _paragraph_cues(text: str, speaker: str | None) -> list[_Cue]:
    return [_Cue(paragraph.split("\n"), speaker) for paragraph in text.split("\n\n")]


def _split_lines(text: str) -> list[str]:
    """Return the lines of a text. Unlike `splitlines`, this cuts at no form feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _write_preamble(lines: Sequence[str], writer: ProseWriter) -> None:
    """Write what stands above the first turn, such as a title or a summary, as nobody's text."""
    for line in lines:
        if re.fullmatch(_DATE_OR_DURATION, line):
            writer.omissions.add(_TIME_STAMPS, line)
        elif re.fullmatch(_MEETING_NOTICE, line):
            writer.omissions.add(_PLACEHOLDERS, line)
        else:
            writer.write(line)
        writer.break_line()
    writer.separate(Gap.PARAGRAPH)


def read_script(text: str, writer: ProseWriter) -> None:
    """Write the turns of a text in which `Name:` opens each, with its line breaks."""
    lines = [line.strip() for line in text.splitlines()]
    labels = {label for label in map(_label_of, lines) if label and _is_name(label)}
    for line in lines:
        if re.fullmatch(_MEETING_NOTICE, line):
            writer.omissions.add(_PLACEHOLDERS, line)
        elif re.fullmatch(_CLOCK, line):
            writer.omissions.add(_TIME_STAMPS, line)
        else:
            _write_line(_without(_CLOSING_STAMP, line, _TIME_STAMPS, writer), None, labels, writer)
        writer.separate(Gap.LINE if line else Gap.PARAGRAPH)


def find_heading(first_lines: Sequence[str]) -> Heading | None:
    """Return what heads the turns of a transcript, or None if the lines are of no transcript."""
    stripped = ((index, line.strip()) for index, line in enumerate(first_lines))
    filled = dict(islice(((index, line) for index, line in stripped if line), _SAMPLE_LINES))
    if not _may_have_stamps(list(filled.values())):
        return None
    indices = [index for index, line in filled.items() if not re.fullmatch(_MEETING_NOTICE, line)]
    lines = [filled[index] for index in indices]
    for heading in (_CUE_HEADING, *_CHAT_HEADINGS, *_SPEECH_HEADINGS, _SCRIPT_HEADING):
        pattern = re.compile(heading)
        places = _heading_places(pattern, lines)
        if places and _fills_text(places, len(lines)) and _heads_turns(pattern, lines, places):
            return Heading(heading, indices[places[0]])
    return None


def _may_have_stamps(lines: Sequence[str]) -> bool:
    """Return whether lines may have time stamps. This spares most texts compiling the patterns."""
    if re.search(r"\d[:.]\d\d", "\n".join(lines[:_TITLE_LINES])):
        return True
    # Further down, `3.50` is too common. A chat that writes its times so has ` - ` or `]` next.
    text = "\n".join(lines)
    stamps = re.findall(r":\d[\d:]", text) + re.findall(r"\.\d\d(?:\s[-–]\s|\])", text)
    return len(stamps) >= _MIN_LATE_HEADINGS


def _heading_places(pattern: re.Pattern[str], lines: Sequence[str]) -> list[int]:
    """Return the indices of the lines that match, less any such as `Length 45:12` in a preamble."""
    times = {place: found["time"] for place, found in enumerate(map(pattern.match, lines)) if found}
    places = list(times)
    if pattern.pattern in _SPEECH_HEADINGS:
        for count, place in enumerate(places[: _MAX_TIMES_IN_PREAMBLE + 1]):
            if re.match(_FIRST_MINUTE, times[place]):
                return places[count:]
    return places


def _fills_text(places: Sequence[int], line_count: int) -> bool:
    """Return whether headings on these lines are a whole text's, and no quotation's in an essay."""
    if line_count > _MAX_LINES_PER_HEADING * len(places):
        return False
    if places[0] < _TITLE_LINES:
        return True
    if len(places) < _MIN_LATE_HEADINGS:
        return False
    longest_turn = max(later - earlier for earlier, later in pairwise(places))
    return line_count - places[-1] <= longest_turn + _TITLE_LINES


def _heads_turns(pattern: re.Pattern[str], lines: Sequence[str], places: Sequence[int]) -> bool:
    """Return whether the lines at `places` are a transcript's, and no diary's or timetable's."""
    if pattern.pattern == _CUE_HEADING:
        return len(places) > 1
    matches = list(filter(None, (pattern.match(lines[place]) for place in places)))
    speakers = [match["speaker"] for match in matches if match.groupdict().get("speaker")]
    if len(matches) == 1 and not (speakers and places[0] == 0):
        return False
    if pattern.pattern in _CHAT_HEADINGS:
        is_whatsapp = speakers and re.search(_ENCRYPTION_NOTICE, matches[0].string)
        # A diary has entries with no name, which would be lost as notices.
        least_share = 1 / 3 if len(set(speakers)) > 1 else 1 / 2
        return bool(is_whatsapp) or len(speakers) > least_share * len(matches)

    is_recording = re.match(_RECORDING_START, matches[0]["time"]) is not None
    if not speakers:
        return is_recording
    is_all_headings = 3 * len(matches) > 2 * (len(lines) - places[0]) and all(
        match.end() == len(match.string) for match in matches
    )
    has_names = any(map(_is_name, speakers)) or len(set(speakers)) < len(speakers)
    if is_all_headings or not has_names:
        return False
    return is_recording or _is_conversation(speakers, [match["time"] for match in matches])


def _is_conversation(speakers: Sequence[str], stamps: Sequence[str]) -> bool:
    """Return whether someone speaks again after another, while time nearly always goes forward."""
    turns = [speaker for speaker, _ in groupby(speakers)]
    times = [_seconds(re.sub(r"[^\d:.,]", "", stamp)) for stamp in stamps]
    steps_back = sum(later < earlier for earlier, later in pairwise(times))
    return len(set(turns)) < len(turns) and 10 * steps_back <= len(times)


def _headed_cues(lines: Sequence[str], heading: str, omissions: Omissions) -> list[_Cue]:
    """Return a cue for each heading, after one with no speaker for any lines before them."""
    pattern = re.compile(heading)
    cues = [_Cue([])]
    for line in map(str.strip, lines):
        if heading in _SPEECH_HEADINGS and re.fullmatch(_MEETING_NOTICE, line):
            omissions.add(_PLACEHOLDERS, line)
            continue
        found = pattern.match(line)
        speaker = found.groupdict().get("speaker") if found else None
        # A line of speech may end in a time too: `We met at 10:30`.
        is_speech = heading in _SPEECH_HEADINGS and speaker and _is_phrase(speaker)
        if not found or is_speech:
            cues[-1].lines.append(line)
            continue
        omissions.add(_TIME_STAMPS, found["time"])
        if speaker:
            omissions.add(_SPEAKERS, speaker)
            # WhatsApp marks the direction of a phone number, and a name that is not a contact's.
            speaker = re.sub("[\u200e\u200f\u202a-\u202e]|^~", "", speaker)
        cues.append(_Cue([line[found.end() :].strip()], speaker))
    return cues


def _write_messages(cues: Sequence[_Cue], writer: ProseWriter) -> None:
    """Write each message of a chat as a paragraph, without what the program wrote."""
    message_counts = Counter(cue.speaker for cue in cues if cue.speaker)
    speakers = {name for name in message_counts if not _opens_notice(name, message_counts)}
    for cue in cues:
        message = "\n".join(cue.lines).strip()
        if not cue.speaker or cue.speaker not in speakers or _is_notice(message):
            writer.omissions.add(_PLACEHOLDERS, message)
            continue
        lines = [_without(_MEDIA_PLACEHOLDER, line, _PLACEHOLDERS, writer) for line in cue.lines]
        writer.set_speaker(cue.speaker)
        writer.separate(Gap.PARAGRAPH)
        # WhatsApp puts invisible marks around a mention.
        writer.write_lines(re.sub("[\u2068\u2069]", "", "\n".join(lines)))


def _opens_notice(label: str, message_counts: Counter[str]) -> bool:
    """Return whether the words before a colon are no name, as in `Ann created group Trip: Rome`.

    A contact may be saved as `Ann from the gym`, so reading as a sentence is not enough.
    """
    words = label.split()
    if len(words) < 4 or sum(word.islower() for word in words[1:]) < 2:
        return False
    starts = (" ".join(words[:length]) for length in range(1, len(words) - 2))
    signs = [
        message_counts[label] == 1,
        any(start in message_counts for start in starts),
        re.search(_NOTICE_TOPIC, label) is not None,
    ]
    return sum(signs) >= 2


def _is_notice(message: str) -> bool:
    """Return whether the program wrote all of a message."""
    message = unicodedata.normalize("NFC", message)
    if re.fullmatch(_NOTICE, message):
        return True
    # On iOS a notice follows the group's name, which may hold a colon. So may a photo's caption.
    _, colon, marked = message.partition(": \u200e")
    return bool(colon) and marked[:1].isalpha() and not re.fullmatch(_NOTICE, marked)


def _without(pattern: str, text: str, kind: str, writer: ProseWriter) -> str:
    """Return `text` without the matches of `pattern`, which are recorded as left out."""

    def omit(found: re.Match[str]) -> str:
        writer.omissions.add(kind, found[0])
        return " "

    return re.sub(pattern, omit, text)


def _timed_cues(text: str, omissions: Omissions) -> list[_Cue]:
    """Return the cues of SubRip, WebVTT or SubViewer, whose text follows a line of two times."""
    lines = [line.strip("\ufeff") for line in _split_lines(text)]
    if "-->" in text and not any(below for line, below in pairwise(lines) if "-->" in line):
        # Each line is a paragraph, as when subtitles are pasted into Word.
        lines = "\n".join(lines).replace("\n\n", "\n").split("\n")
    timing_line = re.compile(_TIMING_LINE)
    timings = [timing_line.match(line.strip()) for line in lines]
    starts = [index for index, timing in enumerate(timings) if timing]
    is_webvtt = text.startswith("WEBVTT")
    has_identifiers = bool(starts) and starts[0] > 0 and lines[starts[0] - 1].strip().isdigit()
    header = " ".join(lines[: starts[0]] if starts else lines)
    if starts or is_webvtt:
        omissions.add(_COMMENTS, re.sub(r"^WEBVTT|\b\d+\s*$", "", header))
    cues: list[_Cue] = []
    for start, stop in pairwise([*starts, len(lines)]):
        body = lines[start + 1 : stop]
        if stop < len(lines) and _ends_in_identifier(body, is_webvtt, has_identifiers):
            body.pop()
        payload = "\n".join(body)
        if is_webvtt:
            comment = r"(?m)^\n(?:NOTE|STYLE|REGION|WEBVTT)(?=\s|\Z).*(?:\n.+)*"
            omissions.add(_COMMENTS, " ".join(re.findall(comment, payload)))
            payload = re.sub(comment, "", payload)
        timing = timings[start]
        assert timing
        omissions.add(_TIME_STAMPS, timing[0])
        cues += _voices(payload, _seconds(timing[1]), _seconds(timing[2]), omissions)
    if not has_identifiers and not is_webvtt:
        _take_names_from_first_lines(cues, omissions)
    return cues


def _ends_in_identifier(body: Sequence[str], is_webvtt: bool, has_identifiers: bool) -> bool:
    """Return whether the last line before a timing line is the next cue's name or number."""
    if not body:
        return False
    is_number = body[-1].strip().isdigit()
    if len(body) > 1 and not body[-2].strip():
        # YouTube's cues open with a line that holds a space.
        return is_number or (is_webvtt and not body[-2])
    return is_number and has_identifiers


def _voices(payload: str, start: float, end: float, omissions: Omissions) -> Iterator[_Cue]:
    """Yield the text of a cue without its styles: one cue for each `<v Name>` in it."""
    # Its table of entities would slow the start of every command.
    from html import unescape

    unvoiced, *voiced = re.split(_VOICE, payload)
    speakers = [None, *map(unescape, voiced[::2])]
    for speaker, text in zip(speakers, [unvoiced, *voiced[1::2]], strict=True):
        omissions.add(_SPEAKERS, speaker or "")
        plain = unescape(re.sub(_STYLE, "", re.sub(r"<br ?/?>|\\N", "\n", text)))
        plain = re.sub(_WRAPPED_SOUND, r"\1 ", plain)
        lines = [" ".join(line.split()) for line in plain.splitlines() if line.strip()]
        if lines:
            yield _Cue(lines, speaker, start, end)


def _take_names_from_first_lines(cues: Sequence[_Cue], omissions: Omissions) -> None:
    """Make the first line of every cue its speaker, if all are names, as older Teams has it."""
    has_names = all(len(cue.lines) > 1 and _is_name(cue.lines[0]) for cue in cues)
    # `Ann: Yes` and `Thanks.` have capitals too, but are speech.
    has_speech = any(re.search(r":|\w\w\.\Z", cue.lines[0]) for cue in cues)
    if len(cues) > 1 and has_names and not has_speech:
        for cue in cues:
            cue.speaker = cue.lines.pop(0)
            omissions.add(_SPEAKERS, cue.speaker)


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return sum(float(part) * 60.0**place for place, part in enumerate(parts))


def _substation_cues(text: str, omissions: Omissions) -> list[_Cue]:
    """Return the cues of ASS, SSA and the other formats that pysubs2 tells by their content."""
    import pysubs2

    cues: list[_Cue] = []
    for event in pysubs2.SSAFile.from_string(text):
        if event.is_comment:
            omissions.add(_COMMENTS, event.plaintext)
        elif not event.is_drawing:
            omissions.add(_SPEAKERS, event.name)
            lines = event.plaintext.splitlines()
            cues.append(_Cue(lines, event.name or None, event.start / 1000, event.end / 1000))
    return cues


def _write_speech(cues: Sequence[_Cue], writer: ProseWriter, runs_on: bool = True) -> None:
    """Write what is said. If it `runs_on`, only a silence or a new speaker ends a paragraph."""
    for cue in cues:
        cue.lines = [line for line in cue.lines if line]
    cues = _without_rolled_lines([cue for cue in cues if cue.lines], writer.omissions)
    labels, are_all_turns_named = _speaker_labels(cues)
    is_punctuated = 10 * sum(cue.lines[-1].endswith(tuple(".!?")) for cue in cues) > len(cues)
    last_end = 0.0
    last_line = ""
    for cue in cues:
        goes_on = is_punctuated and cue.lines[0][0].islower()
        if not runs_on or (cue.start - last_end > _SILENCE_SECONDS and not goes_on):
            writer.separate(Gap.PARAGRAPH)
        if cue.speaker is not None:
            writer.set_speaker(cue.speaker)
        elif not are_all_turns_named and re.search(r'(?<!\.)[.!?"”)\]♪]$', last_line):
            # A film names only those who are out of sight, so the next speaker is unknown.
            writer.set_speaker("")
        for line in cue.lines:
            _write_line(line, cue.speaker, labels, writer)
        last_line = cue.lines[-1]
        last_end = cue.end


def _write_line(line: str, speaker: str | None, labels: set[str], writer: ProseWriter) -> None:
    """Write what a line says. A dash opens a turn, as does one of `labels` if `speaker` is None."""
    dash = re.match(_DIALOGUE_DASH, line)
    if dash:
        line = line[dash.end() :]
        writer.separate(Gap.PARAGRAPH)
        writer.set_speaker(speaker or "")
    label = re.match(_LABEL, line) if speaker is None else None
    if label and label[1] in labels:
        line = line[label.end() :]
        writer.omissions.add(_SPEAKERS, label[1])
        # After a name in capitals, as in a script, parentheses hold a direction.
        name = re.sub(r"^([^a-z(]+)\(.*\)", r"\1", label[1])
        writer.set_speaker(name.strip("[]"))
    spoken = _without(_SOUND, line, _SOUNDS, writer)
    if has_words(spoken) or spoken == line:
        writer.separate(Gap.SPACE)
        writer.write(spoken)


def _speaker_labels(cues: Sequence[_Cue]) -> tuple[set[str], bool]:
    """Return the names that stand before a colon as speakers, and whether every turn has one.

    A colon is also punctuation, as in `Look: a dog`, so the labels of the whole file decide.
    """
    openings = [None if cue.speaker else _label_of(cue.lines[0]) for cue in cues]
    labels = Counter(_label_of(line) for cue in cues for line in cue.lines)
    is_named = [
        bool(cue.speaker or (label and _is_name(label)))
        for cue, label in zip(cues, openings, strict=True)
    ]
    # Zoom and Meet label nearly every cue, with whatever name the speaker has chosen.
    opening_labels = [label for label in openings if label and not _is_phrase(label)]
    has_repeats = len(set(opening_labels)) < len(opening_labels)
    if len(cues) > 1 and len(opening_labels) >= (0.5 if has_repeats else 0.8) * len(cues):
        return set(opening_labels), True
    names = {label for label in labels if label and _is_name(label)}
    speakers = {cue.speaker for cue in cues if cue.speaker}
    # One `Warning:` or `Chapter One:` in a film is no speaker.
    is_recurring = bool(speakers) or sum(labels[name] for name in names) > 1 or all(is_named)
    spoken = (named for cue, named in zip(cues, is_named, strict=True) if _has_speech(cue))
    if is_recurring and (next(spoken, False) or sum(is_named) >= 0.3 * len(cues)):
        return names, True
    return {name for name in names if name.isupper() or labels[name] > 2}, False


def _has_speech(cue: _Cue) -> bool:
    return any(has_words(re.sub(_SOUND, "", line)) for line in cue.lines)


def _label_of(line: str) -> str | None:
    found = re.match(rf"(?:{_DIALOGUE_DASH})?{_LABEL}", line)
    return found[1] if found else None


def _is_name(label: str) -> bool:
    """Return whether a label looks like a name: `ANN`, `Speaker 2`, `Dr. van Dam (she/her)`."""
    words = re.sub(r"\(.*\)", "", label.strip("[]")).split()
    if not 0 < len(words) <= 5 or words[-1].endswith(tuple(",!?")) or words[0][0].isdigit():
        return False
    particles = ("da", "de", "del", "der", "di", "la", "van", "von")
    return all(not word[0].islower() or word in particles for word in words)


def _is_phrase(label: str) -> bool:
    """Return whether a label reads as words of a sentence, and not as a name that someone chose."""
    words = label.split()
    is_plain = all(word.isalpha() and word.islower() for word in words[1:])
    return is_plain and len(words) > 2 and (words[0].istitle() or len(words) > 3)


def _without_rolled_lines(cues: Sequence[_Cue], omissions: Omissions) -> Sequence[_Cue]:
    """Return cues that have each line once. Rolling captions show a line again, above the next."""
    repeats = [0, *(_repeated_length(before, cue) for before, cue in pairwise(cues))]
    texts = [" ".join(cue.lines) for cue in cues]
    # People repeat themselves too, but seldom.
    rolled = sum(0 < length < len(text) for length, text in zip(repeats, texts, strict=False))
    if not rolled or 4 * rolled < len(cues):
        return cues
    fresh = []
    for cue, length in zip(cues, repeats, strict=True):
        text = "\n".join(cue.lines)
        omissions.add("repeated captions", text[:length])
        if text[length:]:
            fresh.append(_Cue(text[length:].strip().split("\n"), cue.speaker, cue.start, cue.end))
        elif fresh:
            fresh[-1].end = cue.end
    return fresh


def _repeated_length(before: _Cue, cue: _Cue) -> int:
    """Return how many characters at the start of a cue are the last lines of the one before."""
    if cue.speaker and cue.speaker != before.speaker:
        return 0
    text = " ".join(cue.lines) + " "
    # Captions show four lines at most.
    for first in range(max(len(before.lines) - 4, 0), len(before.lines)):
        shown = " ".join(before.lines[first:])
        if text.startswith(shown + " "):
            return len(shown)
    return 0
