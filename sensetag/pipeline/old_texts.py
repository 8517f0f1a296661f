# MOVED: this whole file goes once findings.py and reporting.py use Pipeline.
# mypy: ignore-errors
import os
from pathlib import Path

from sensetag import __version__
from sensetag.core.errors import SensetagError
from sensetag.corpora.tagged import Rendering
from sensetag.pipeline.options import RunKeywords, RunOptions
from sensetag.pipeline.pipeline import Pipeline


class Options(RunKeywords, total=False):
    min_confidence: float


class OldTexts:
    def __init__(self, texts, min_confidence=0, pipeline=None, **options):
        from sensetag.pipeline.texts import Texts

        if not 0 <= min_confidence <= 1:
            raise SensetagError("--min-confidence is a probability from 0 to 1, such as 0.8")
        self.min_confidence = min_confidence
        self.run = pipeline or Pipeline(RunOptions.from_keywords(**options))
        self.texts = Texts(self.run, texts)
        self.paths, self.files, self.title = self.texts.paths, self.texts.files, self.texts.title
        self.tagger, self.corrections = self.run.model, self.run.corrections
        self.classes = self.run.classes
        given = self.run.options.corrections
        self.inputs = self.files + ([Path(given)] if isinstance(given, str | os.PathLike) else [])
        parts = [f"Tagged by {self.run.model_name} in sensetag {__version__}"]
        parts += [f"corrections: {len(self.corrections.entries):,}"] if self.corrections else []
        parts += [f"least confidence: {self.min_confidence:g}"] if self.min_confidence else []
        self.method = "; ".join(parts)

    def others(self, texts):
        return OldTexts(texts, self.min_confidence, self.run)

    def pieces(self, render, confidence):
        self.texts.files = self.files
        return self.texts.pieces(Rendering(render, confidence))

    def observations(self, grouping, segments=None, sample=None):
        from sensetag.reports.observations import Counting, observe

        counting = Counting(grouping.by, self.min_confidence, bool(segments), bool(sample))
        blocks = self.pieces(counting, confidence=self.min_confidence > 0)
        return observe(blocks, grouping, segments, sample)
