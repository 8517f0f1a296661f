"""What happens to one block of a file, here or in a worker: it is split, tagged and rendered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.formats.base import INPUT_FIELDS, Block, Format
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.tagged import Rendering, TaggedBlock
from sensetag.pipeline.language import LanguageCheck, sample_text
from sensetag.tagger.labelling import Labelling
from sensetag.tagger.model import Model

if TYPE_CHECKING:
    from sensetag.tagger.corrections import Corrections


@dataclass(frozen=True)
class Job:
    """A block to tag.

    Attributes:
        file: The number of its file in the run.
        is_first: Whether no text of that file comes before it.
    """

    file: int
    format: Format
    block: Block
    is_first: bool


@dataclass(frozen=True)
class Outcome:
    """What has become of a block, or the fault that ends its file.

    Attributes:
        file: The number of its file in the run.
        size: Its number of characters.
        content: Its `TaggedBlock`, or once that is rendered, the piece.
        warning: What the check of its language has to say.
        matched: The numbers of the corrections that were used in it.
    """

    file: int
    size: int = 0
    content: Any = None
    fault: InputError | None = None
    warning: InputError | None = None
    matched: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Steps:
    """The steps from a job to its piece. A fault passes through them unchanged."""

    reading: Reading
    language_check: LanguageCheck
    rendering: Rendering[Any]
    corrections: Corrections | None

    def run(self, model: Model, job: Job | Outcome) -> Outcome:
        """Take all the steps."""
        outcome = self.split(model, job)
        if outcome.fault:
            return outcome
        try:
            model.annotate(outcome.content, self.rendering.confidence)
        except InputError as error:
            return failure(outcome.file, error)
        return self.render(outcome)

    def split(self, model: Model, job: Job | Outcome) -> Outcome:
        """Find the block's sentences, and check the language of a file's first block."""
        if isinstance(job, Outcome):
            return job
        warning = None
        try:
            block = self.sentences(model, job)
            if job.is_first:
                warning = self.language_check.of_file(job.block.source, sample_text(block))
        except InputError as error:
            return failure(job.file, error)
        return Outcome(job.file, job.block.size, block, warning=warning)

    def sentences(self, model: Model, job: Job) -> TaggedBlock:
        """Return the sentences of the selected documents, with the columns that are needed."""
        copies_fields = self.rendering.copies_fields
        needs_fields = len(model.columns) > 1 or (copies_fields and copies_fields(job.format))
        documents = job.format.documents(job.block, INPUT_FIELDS if needs_fields else ["form"])
        select = self.rendering.select
        documents = [
            document.split(model.tokeniser, self.reading.lines)
            if select is None or select(document)
            else document.with_sentences(())
            for document in documents
        ]
        return TaggedBlock(job.format, job.block, documents)

    def render(self, outcome: Outcome) -> Outcome:
        """Apply the corrections to a tagged block, and render it."""
        if outcome.fault:
            return outcome
        block = outcome.content
        # A large model always gives confidences, and writers print those that they find.
        if not self.rendering.confidence and block and block[0].confidences is not None:
            for sentence in block:
                sentence.confidences = None
        matched: frozenset[int] = frozenset()
        try:
            if self.corrections:
                corrected, matched = self.corrections.apply(block)
                block = block.with_sentences(corrected)
            return replace(outcome, content=self.rendering.render(block), matched=matched)
        except InputError as error:
            return failure(outcome.file, error)


def failure(file: int, error: InputError) -> Outcome:
    """Return the outcome that ends a faulty file."""
    return Outcome(file, fault=error.without_traceback())


@dataclass(frozen=True)
class ModelOnDisk:
    """Stands for a model on its way to a worker, which then loads it once."""

    location: str
    language: str | None
    hash: str

    def run(self, steps: Steps, job: Job | Outcome) -> Outcome:
        return steps.run(_load(self), job)

    def label_passage(self, passage: Sequence[Sentence]) -> Labelling:
        return _load(self).label_passage(passage)


@lru_cache(maxsize=1)
def _load(wanted: ModelOnDisk) -> Model:
    model = Model.load(wanted.location, wanted.language)
    if model.hash != wanted.hash:
        raise SensetagError(
            f"the model {wanted.location} has changed, or is another one on a worker: run this "
            "again with the same model everywhere"
        )
    # Each worker has one core, or one thread of a cluster.
    model.threads = 1
    return model
