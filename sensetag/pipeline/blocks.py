"""What a worker does with a block: it splits, tags and renders its documents."""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import INPUT_FIELDS, Block, Format
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Sentence
from sensetag.pipeline.language import check_language
from sensetag.tagger.labelling import fill_in

if TYPE_CHECKING:
    from sensetag.reports.outputs import Rendering
    from sensetag.tagger.model import Model

# Takes a block's tagged sentences, and gives as many back.
Revision = Callable[[list[Sentence]], list[Sentence]]


class Tagged(list[Sentence]):
    """The tagged sentences of one block, with where they come from.

    `documents` has the same sentences, and also documents with no text, such as an empty cell.
    """

    def __init__(self, format: Format, block: Block, documents: Sequence[Document]) -> None:
        super().__init__(chain.from_iterable([each.sentences for each in documents]))
        self.format, self.block, self.documents = format, block, documents

    def revised(self, revise: Revision) -> Tagged:
        rest = iter(revise(self))
        documents = [d.with_sentences(list(islice(rest, len(d.sentences)))) for d in self.documents]
        return Tagged(self.format, self.block, documents)


class Job(NamedTuple):
    file: int
    content: tuple[Format, Block] | InputError
    checks_language: bool = False

    @property
    def size(self) -> int:
        return 0 if isinstance(self.content, InputError) else self.content[1].size

    @property
    def ends_in_pause(self) -> bool:
        return not isinstance(self.content, InputError) and self.content[1].ends_in_pause


class Outcome(NamedTuple):
    file: int
    size: int
    # What was rendered, or an InputError.
    piece: Any
    note: str | None = None


@dataclass(frozen=True)
class Work:
    """It travels to the workers, so `rendering`, its result and `revise` must be picklable."""

    reading: Reading
    rendering: Rendering[Any]
    revise: Revision | None
    is_model_chosen: bool

    def __call__(self, model: Model, job: Job) -> Outcome:
        if isinstance(job.content, InputError):
            return Outcome(job.file, 0, job.content)
        (format, block), note, was_collecting = job.content, None, gc.isenabled()
        copies = self.rendering.copies_fields
        fields = INPUT_FIELDS if len(model.columns) > 1 or (copies and copies(format)) else ["form"]
        # A block makes many objects and no cycles, so the collector would only cost time.
        gc.disable()
        try:
            tagged = Tagged(
                format, block, self.reading.split(format, block, model.tokeniser, fields)
            )
            if job.checks_language:
                note = check_language(tagged, model.language, self.is_model_chosen)
            # The sentences were made for this block, so nobody else sees them change.
            fill_in(model, tagged, self.rendering.confidence)
            tagged = tagged.revised(self.revise) if self.revise else tagged
            return Outcome(job.file, job.size, self.rendering.render(tagged), note)
        except InputError as error:
            return Outcome(job.file, job.size, error.without_traceback())
        finally:
            if was_collecting:
                gc.enable()


class ModelOnDisk(NamedTuple):
    """Stands for a model on its way to a worker, which then loads it once."""

    location: str
    language: str | None
    hash: str

    def run(self, work: Work, job: Job) -> Outcome:
        return work(_load(self), job)


@lru_cache(maxsize=1)
def _load(wanted: ModelOnDisk) -> Model:
    from sensetag.tagger.model import Model

    model = Model.load(wanted.location, wanted.language)
    if model.hash != wanted.hash:
        raise SensetagError(
            f"the model {wanted.location} has changed, or is another one on a worker: run this "
            "again with the same model everywhere"
        )
    return model
