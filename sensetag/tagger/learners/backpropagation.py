"""The small network's gradients, written out in NumPy."""

from collections.abc import Callable

import numpy as np

from sensetag.core.arrays import Floats, Integers
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.learners import kernels
from sensetag.tagger.scorers.network import (
    Network,
    SenseLayers,
    TokenLayers,
    TypeLayers,
    Weights,
    themes,
)
from sensetag.tagger.scorers.places import Places

_LOCAL_SHARE = 0.5


def backpropagate(
    network: Network,
    decoder: Decoder,
    batch: Batch,
    inputs: Floats,
    targets: Floats,
    dropout: Callable[[tuple[int, ...]], Floats],
    weights: Floats | None = None,
) -> tuple[Weights, Floats, list[tuple[Integers, Floats]]]:
    """Of the loss: by each weight, by each type's embedding, and by rows of the senses."""
    places = network.places(batch)
    messages = network.blank_messages(len(inputs))
    types = network.type_layers(inputs, messages[:, :-1])
    tokens = network.token_layers(messages, places)
    scores, kept = types.outputs[0].take(batch.types, axis=0), dropout(tokens.final.shape)
    content = scores[places.tokens]
    senses = network.output_layer(types.outputs, tokens.final * kept, places, content)
    scores[places.tokens] = content

    of_own = np.zeros((len(scores), len(network.weights.output_bias)), np.float32)
    of_own[:, : scores.shape[1]] = score_gradient(decoder, scores, batch.lengths, targets)
    if weights is not None:
        of_own *= weights[:, None]
    of_output = of_own[places.tokens]
    of_senses = [_through_senses(senses, places, of_own, of_output)] if senses else []
    gradients, of_inputs = _through_layers(
        network, batch, places, types, tokens, kept, of_own, of_output
    )
    return gradients, of_inputs, of_senses


def score_gradient(decoder: Decoder, scores: Floats, lengths: Integers, targets: Floats) -> Floats:
    """Of the cross-entropy with `targets`, partly the CRF's and partly that of each token alone.

    The second part makes most best labels well-formed as they are, which speeds decoding.
    """
    alone = np.exp(scores - scores.max(axis=1, keepdims=True))
    alone *= _LOCAL_SHARE / alone.sum(axis=1, keepdims=True)
    gradient: Floats = alone + (1 - _LOCAL_SHARE) * decoder.marginals(scores, lengths) - targets
    return gradient


def _through_senses(
    senses: SenseLayers, places: Places, of_own: Floats, of_output: Floats
) -> tuple[Integers, Floats]:
    """Fills in the last columns of both arrays. Gives rows of the senses, with their gradients."""
    width, rows = senses.queries.shape[1], places.ambiguous
    of_matches = of_output[rows[:, None], senses.labels]
    of_output[rows, -width:] = np.einsum("trk,tr->tk", senses.vectors, of_matches)
    # Two words count alike in each other's themes, so the same sums carry the gradient back.
    everything = np.arange(len(places.tokens))
    of_own[places.tokens, -width:] = themes(of_output[:, -width:], places.sentences, everything)
    of_vectors = of_matches[:, :, None] * senses.queries[:, None]
    return places.rivals.reshape(-1, 1), of_vectors.reshape(-1, width)


def _through_layers(
    network: Network,
    batch: Batch,
    places: Places,
    types: TypeLayers,
    tokens: TokenLayers,
    kept: Floats,
    of_own: Floats,
    of_output: Floats,
) -> tuple[Weights, Floats]:
    """`of_x` is the gradient by x, taken before x is rectified."""
    weights, embedded = network.weights, slice(network.embeddings.shape[1])
    of_final = of_output @ weights.output.T * kept
    of_far = of_final * tokens.gates * (tokens.far > 0)
    of_topics = _summed(of_far, places.sentences, len(places.firsts))
    of_window = (of_far @ weights.far.T).reshape(-1, of_far.shape[1] // 2)
    of_near = _summed(of_window, places.halves.ravel(), 2 * len(tokens.near))
    of_near = of_near.reshape(tokens.near.shape)
    of_near += (of_topics @ weights.topic.T / places.lengths).repeat(
        places.lengths[:, 0].astype(int), 0
    )
    of_near[places.rows] += of_final
    of_near *= tokens.near > 0

    count = len(types.inputs)
    of_messages = [_summed(of_near, rows, count) for rows in places.around]
    of_messages.append(_summed(of_final * tokens.far, places.types, count))
    of_hidden = np.zeros_like(types.hidden)
    for of_message, matrix in zip(of_messages, weights.messages, strict=True):
        of_hidden += of_message @ matrix.T
    of_hidden *= types.hidden > 0
    of_direct = _summed(of_own, batch.types, count)
    gradients = Weights(
        hidden=types.inputs.T @ of_hidden,
        hidden_bias=of_hidden.sum(axis=0),
        messages=np.stack([types.hidden.T @ of_message for of_message in of_messages]),
        direct=types.inputs.T @ of_direct,
        near_bias=of_near.sum(axis=0),
        far=tokens.window.T @ of_far,
        topic=tokens.topics.T @ of_topics,
        far_bias=of_topics.sum(axis=0),
        output=(tokens.final * kept).T @ of_output,
        output_bias=of_direct.sum(axis=0),
    )
    of_embedded = of_hidden @ weights.hidden[embedded].T + of_direct @ weights.direct[embedded].T
    return gradients, of_embedded


def _summed(values: Floats, rows: Integers, count: int) -> Floats:
    """The sum of the values that go to each row. Those for row -1 are dropped."""
    totals = np.zeros((count + 1, values.shape[1]), np.float32)
    kernels.scatter_sum(values, rows, totals)
    return totals[:-1]
