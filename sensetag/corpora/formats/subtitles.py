"""Subtitles and transcripts: what is said, without numbers, times and styles."""

import re

from sensetag.core.errors import InputError
from sensetag.corpora.formats.archives import parsing
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.source import Source

_START = re.compile(r"\s*(?:WEBVTT|\[Script Info\]|\d+\s+\d+:\d+:\d+[,.]\d+ *-->)")
# pysubs2 would add these to the cue before them.
_WEBVTT_EXTRAS = re.compile(r"(?m)(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|.+\n(?=.*-->))")
# After so long a silence, a sentence is over whether or not it has its punctuation.
_SILENCE_MILLISECONDS = 2000


class Subtitles(Prose):
    name, title = "subtitles", "subtitles"
    suffixes = (".srt", ".vtt", ".ass", ".ssa")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return source.suffix in cls.suffixes or bool(_START.match(source.start))

    @classmethod
    def prose(cls, source: Source) -> str:
        from html import unescape

        import pysubs2

        text = re.sub(r"\r\n?", "\n", source.text()).lstrip()
        if not text:
            return ""
        if text.startswith("WEBVTT"):
            text = re.sub(r"<[\d:.]+>", "", _WEBVTT_EXTRAS.sub("", text))
        with parsing(source, cls.title):
            cues = [
                cue
                for cue in pysubs2.SSAFile.from_string(text)
                if not (cue.is_comment or cue.is_drawing)
            ]
        if not cues:
            raise InputError(source.name, None, "it holds no subtitle. Give `--from text`")
        parts, last_line, last_end = [], "", 0
        for cue in cues:
            parts.append("\n\n" * (cue.start - last_end > _SILENCE_MILLISECONDS))
            lines = [line.strip() for line in unescape(cue.plaintext).splitlines() if line.strip()]
            # Rolling captions show each line again, above the next.
            is_rolling = cue.start == last_end and (len(lines) > 1 or cue.duration < 100)
            for line in lines[is_rolling and lines[:1] == [last_line] :]:
                is_turn = line.startswith(("-", "–", ">>"))
                parts += ["\n\n" if is_turn else " ", line.lstrip("-–> ") if is_turn else line]
                last_line = line
            last_end = cue.end
        return re.sub(r"\n\n\s+", "\n\n", "".join(parts)).strip()
