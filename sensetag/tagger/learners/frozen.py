"""Trains the head of a frozen encoder. The encoder reads the corpus once, so this is quick."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Floats, Integers
from sensetag.core.errors import SensetagError, needs_extra
from sensetag.core.files import cache_folder
from sensetag.tagger.features import Features
from sensetag.tagger.features.attributes import FROM_LEXICON
from sensetag.tagger.features.batch import lengths_of, runs
from sensetag.tagger.learners.prior import lexicon_prior
from sensetag.tagger.learners.start import Start
from sensetag.tagger.learners.task import Task, labels_of
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.candidates import Candidates
from sensetag.tagger.lexicon.glosses import Glosses
from sensetag.tagger.model import Model
from sensetag.tagger.scorers.frozen import Frozen, FrozenEncoder
from sensetag.tagger.scorers.sense_head import DENSE_GAIN, SenseHead, Tokens, attribute_rows

with needs_extra("encoder"):
    import torch

_PASSES, _MIN_STEPS = 5, 150
_BATCH_TOKENS, _TOKENS_AT_A_TIME = 384, 20_000
_RATE, _DECAY, _WARM_UP = 1.2e-3, 0.1, 0.03
_INPUT_DROPOUT, _DROPOUT = 0.35, 0.2
_LEXICON_STRENGTH = 1.5
_SENSE_WEIGHT = 1.0
# A token whose loss is below this is met less often, and counts for more when it is.
_EASY_LOSS, _EASY_SHARE = 0.02, 0.15
_ADAPTING_RATE = 3e-4


@dataclass
class Extras:
    """What a recipe can add to a corpus. Arrays have an item for each of its tokens."""

    # The number of the right synset, or -1.
    synsets: Integers | None = None
    weights: Floats | None = None
    # Called for each pass: how many sentences in a row are read with which lexicon. So a head can
    # meet several languages, and words that a lexicon lacks.
    lexicons: Callable[[np.random.Generator], list[tuple[int, Lexicon]]] | None = None


class _Described(NamedTuple):
    """A corpus as the head reads it: `rows` and `types` by token, the others by type."""

    rows: Integers
    types: Integers
    dense: Floats
    candidates: Candidates | None


def learn(task: Task, encoder: FrozenEncoder, extras: Extras | None = None) -> Model:
    torch.manual_seed(task.seed)
    names = ["shape", *([*FROM_LEXICON, "phrase_label", "phrase_weight"] if task.lexicon else [])]
    features = task.fit_features(names, min_count=2 + len(task.gold) // 40_000)
    known, vectors = _encode(task, encoder)
    scorer = Frozen(encoder, _first_head(task, features, vectors), features, task.decoder)
    _fit(task, scorer, known, vectors, extras or Extras(), _RATE)
    return task.model(features, scorer)


def adapt(task: Task, start: Start) -> Model:
    old = start.model.scorer
    assert isinstance(old, Frozen)
    torch.manual_seed(task.seed)
    known, vectors = _encode(task, old.encoder)
    heads = [_grown_head(head, start) for head in (old.head, *old.other_heads)]
    scorer = Frozen(old.encoder, heads[0], old.features, task.decoder, other_heads=heads[1:])
    rate = _ADAPTING_RATE if start.keeps_classes else _RATE
    for head in heads:
        _fit(task, replace(scorer, head=head), known, vectors, Extras(), rate)
    return task.model(old.features, scorer)


def _fit(
    task: Task, scorer: Frozen, known: Integers, vectors: torch.Tensor, extras: Extras, rate: float
) -> None:
    head, lexicon, random = scorer.head, task.lexicon, task.random
    allowed = task.decoder.allowed(labels_of(task.sentences))[known]
    synsets = np.full(len(known), -1) if extras.synsets is None else extras.synsets[known]
    weights = np.ones(len(known)) if extras.weights is None else extras.weights[known]
    head.dropout.p = _DROPOUT
    optimiser = torch.optim.AdamW(
        head.parameters(), betas=(0.9, 0.98), weight_decay=_DECAY, fused=True
    )
    passes = task.passes or max(_PASSES, _MIN_STEPS // (len(known) // _BATCH_TOKENS + 1))
    losses = np.ones(len(known))
    for number in range(passes):
        if not number or extras.lexicons:
            lexicons = (
                extras.lexicons(random) if extras.lexicons else [(len(task.sentences), lexicon)]
            )
            rows, types, profiles, candidates = _describe(task, scorer, lexicons)
            rows, types = rows[known], types[known]
        if not number and candidates:
            losses[allowed[:, 0] & (candidates.sizes[types] == 0)] = 0
        chances = np.where(losses < _EASY_LOSS, _EASY_SHARE, 1)
        order = random.permutation(np.flatnonzero(random.random(len(known)) < chances))
        steps = np.array_split(order, len(order) // _BATCH_TOKENS + 1)
        for step, chosen in enumerate(steps if len(order) else ()):
            done = (number + (step + 0.5) / len(steps)) / passes
            task.progress("training", round(1000 * done), 1000)
            inputs = _dropped(vectors[chosen].float(), head.centre, random)
            found = candidates and candidates.take(types[chosen])
            dense = torch.from_numpy(profiles[types[chosen]])
            tokens = Tokens(inputs, rows[chosen], dense, found)
            loss = _loss(head.train(), tokens, torch.from_numpy(allowed[chosen]), synsets[chosen])
            losses[chosen] = loss.detach().numpy()
            torch.autograd.backward(
                loss @ torch.from_numpy(weights[chosen] / chances[chosen]).float()
            )
            optimiser.param_groups[0]["lr"] = rate * min(done / _WARM_UP, 1 - done)
            optimiser.step()
            optimiser.zero_grad()
    # Rounded now, so that the model in memory is the one that is stored. Short mantissas also
    # make the stored weights compress well.
    head.eval().bfloat16().half().float()


def _describe(
    task: Task, scorer: Frozen, lexicons: Sequence[tuple[int, Lexicon | None]]
) -> _Described:
    sentences, parts, first_type = iter(task.sentences), [], 0
    for count, lexicon in lexicons:
        features = replace(scorer.features, lexicon=lexicon)
        batch = features.encode(list(islice(sentences, count))).select(np.arange(count))
        columns = attribute_rows(features, batch), batch.types + first_type, batch.dense
        parts.append(_Described(*columns, scorer.candidates(batch, features)))
        first_type += len(batch.dense)
    rows, types, dense, found = zip(*parts, strict=True)
    candidates = found[0] and Candidates.joined(found)
    return _Described(np.vstack(rows), np.concatenate(types), np.vstack(dense), candidates)


def _encode(task: Task, encoder: FrozenEncoder) -> tuple[Integers, torch.Tensor]:
    """The annotated tokens and their vectors, which at 3 KB each lie in a temporary file."""
    wanted = np.flatnonzero(~task.decoder.allowed(labels_of(task.sentences)).all(axis=1))
    lengths, start = lengths_of(task.sentences), 0
    with tempfile.TemporaryFile(dir=cache_folder()) as file:
        for run in runs(lengths, _TOKENS_AT_A_TIME):
            task.progress("encoding", start, lengths.sum())
            part = encoder.vectors([sentence.forms for sentence in task.sentences[run]])
            ours = slice(*np.searchsorted(wanted, (start, start + len(part))))
            try:
                file.write(part.cpu()[wanted[ours] - start].half().numpy().data)
                file.flush()
            except OSError as error:
                raise SensetagError(
                    f"the corpus's vectors need {2e-9 * len(wanted) * part.shape[1]:.1f} GB in "
                    f"{cache_folder()} ({error.strerror}): set SENSETAG_CACHE to a folder with room"
                ) from error
            start += len(part)
        vectors = np.memmap(file, np.float16, "r+").reshape(len(wanted), -1)
    return wanted, torch.from_numpy(vectors)


def _first_head(task: Task, features: Features, vectors: torch.Tensor) -> SenseHead:
    has_synsets = task.lexicon and task.lexicon.sense_synsets is not None
    glosses = Glosses.builtin() if has_synsets else None
    head = SenseHead(vectors.shape[1], features, len(task.decoder.labels), glosses)
    sample = vectors[:: len(vectors) // _TOKENS_AT_A_TIME + 1].float()
    head.centre.copy_(sample.mean(dim=0))
    head.spread.copy_(sample.std(dim=0, correction=0).clamp_min(1e-2))
    prior = lexicon_prior(features, task.decoder, _LEXICON_STRENGTH)
    head.value_scores.weight.data = torch.tensor(np.vstack(list(prior.values.values())))
    head.dense_scores.data = torch.tensor(prior.dense / DENSE_GAIN)
    return head


def _grown_head(old: SenseHead, start: Start) -> SenseHead:
    """A copy with outputs for the new labels."""
    labels = len(start.decoder.labels)
    weights = {name: each.numpy() for name, each in old.state_dict().items()}
    for name in ("output.weight", "output.bias"):
        for first in (old.labels + old.query_width, 0):
            weights[name] = start.widened(weights[name], 0, first)
    weights["output.bias"][:labels] += start.handicaps
    weights |= {n: start.widened(weights[n]) for n in ("value_scores.weight", "dense_scores")}
    head = SenseHead(len(old.centre), start.model.features, labels, old.glosses)
    head.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
    return head


def _dropped(
    vectors: torch.Tensor, centre: torch.Tensor, random: np.random.Generator
) -> torch.Tensor:
    """Dropout towards the mean. NumPy's random bytes are many times as fast as PyTorch's."""
    draws = np.frombuffer(random.bytes(vectors.numel()), np.uint8).reshape(vectors.shape)
    kept = torch.from_numpy((draws >= 256 * _INPUT_DROPOUT) * np.float32(1 / (1 - _INPUT_DROPOUT)))
    return torch.addcmul(centre, vectors.sub_(centre), kept)


def _loss(
    head: SenseHead, tokens: Tokens, allowed: torch.Tensor, synsets: Integers
) -> torch.Tensor:
    """For each token: the cross-entropy of its allowed labels, and of its sense if known."""
    scores, senses = head(tokens)
    loss: torch.Tensor = scores.logsumexp(1) - scores.masked_fill(~allowed, -1e4).logsumexp(1)
    if tokens.candidates:
        owners = tokens.candidates.owners
        right = np.flatnonzero(tokens.candidates.synsets == synsets[owners])
        chances = torch.zeros_like(loss).index_add(
            0, torch.from_numpy(owners[right]), senses[right].exp()
        )
        loss = loss - _SENSE_WEIGHT * torch.where(chances > 0, chances, 1).log()
    return loss
