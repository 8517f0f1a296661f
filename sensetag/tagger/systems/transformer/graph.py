"""The network as an ONNX graph: a BERT encoder (Devlin et al. 2019) and the layers of its head.

`network.py` has the same network in PyTorch, for training. The weights have the same names there.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sensetag.core.arrays import Floats, Quantised
from sensetag.tagger.systems.transformer.onnx_writer import Graph

Weights = Mapping[str, Floats | Quantised]

# Without VNNI, an x86 processor adds pairs of products in 16 bits, which larger weights overflow.
HIGHEST_WEIGHT = 63
# The features are scaled up to be heard beside the encoder's hundreds of components.
FEATURE_GAIN = 2

# GELU is never below -0.17, so nearly all of a byte's range can go to its positive values.
_GELU_ZERO = 32
_GELU_LOWEST = 0.171


@dataclass(frozen=True)
class Architecture:
    """What the shapes of the weights do not tell.

    Attributes:
        layers: The number of encoder layers.
        heads: The number of attention heads.
        epsilon: Added to the variance in layer normalisation.
    """

    layers: int
    heads: int
    epsilon: float


def open_session(weights: Weights, architecture: Architecture, in_integers: bool) -> Any:
    """Return a session that runs windows of one length. No window sways another's result.

    Its inputs:
        embeddings: Each piece's embedding plus its position's, shape (windows, length, width).
        features: The features of each piece's token, shape (windows * length, features).
        first_pieces: The rows of `features` at which tokens start, shape (tokens,).

    Its outputs are the tokens' vectors, shape (tokens, width), their label scores, shape
    (tokens, labels), and, if the weights have a sense layer, that layer's outputs.
    """
    return _Builder(weights, architecture, in_integers).build().open()


class _Builder:
    def __init__(self, weights: Weights, architecture: Architecture, in_integers: bool) -> None:
        self._weights = weights
        self._architecture = architecture
        self._in_integers = in_integers
        self._graph = Graph()

    def build(self) -> Graph:
        graph = self._graph
        embeddings = graph.input("embeddings", np.float32)
        features = graph.input("features", np.float32)
        first_pieces = graph.input("first_pieces", np.int64)

        window_shape = graph.apply("Shape", embeddings)
        states = self._norm("embedding_norm", graph.apply("Flatten", embeddings, axis=2))
        states = graph.apply("Add", states, self._product("feature_projection", features))
        for number in range(self._architecture.layers):
            layer = f"layers.{number}"
            attended = self._attention(layer, states, window_shape)
            if number == self._architecture.layers - 1:
                # From here on, pieces no longer mix, and the head reads first pieces alone.
                attended = graph.apply("Gather", attended, first_pieces)
                states = graph.apply("Gather", states, first_pieces)
            update = self._linear(f"{layer}.attention_output", attended)
            states = self._norm(f"{layer}.attention_norm", graph.apply("Add", states, update))
            update = self._feed_forward(layer, states)
            states = self._norm(f"{layer}.output_norm", graph.apply("Add", states, update))

        self._head(states, graph.apply("Gather", features, first_pieces))
        return graph

    def _head(self, states: str, features: str) -> None:
        graph = self._graph
        amplified = graph.apply("Mul", features, graph.constant(FEATURE_GAIN))
        update = self._feed_forward("head", graph.apply("Concat", states, amplified, axis=1))
        vectors = graph.apply("Add", states, update)
        graph.output(vectors)
        label_scores = self._linear("head.labels", vectors)
        graph.output(graph.apply("Add", label_scores, self._product("head.direct", features)))
        if "head.senses.weight" in self._weights:
            graph.output(self._linear("head.senses", vectors))

    def _attention(self, layer: str, states: str, window_shape: str) -> str:
        graph = self._graph
        projected = self._product(f"{layer}.qkv", states)
        parts = graph.apply_many("Split", [projected], 3, axis=1, num_outputs=3)
        queries, keys, values = (graph.apply("Reshape", part, window_shape) for part in parts)
        bias = self._vector(f"{layer}.qkv.bias")
        attended = graph.apply(
            "com.microsoft.MultiHeadAttention",
            *(queries, keys, values, bias),
            num_heads=self._architecture.heads,
        )
        return graph.apply("Flatten", attended, axis=2)

    def _feed_forward(self, layer: str, states: str) -> str:
        # The approximation of GELU by tanh errs far less than rounding to bytes does.
        gelu = "com.microsoft.FastGelu" if self._in_integers else "com.microsoft.BiasGelu"
        hidden = self._product(f"{layer}.up", states)
        hidden = self._graph.apply(gelu, hidden, self._vector(f"{layer}.up.bias"))
        return self._linear(f"{layer}.down", hidden, follows_gelu=True)

    def _norm(self, name: str, states: str) -> str:
        scale = self._vector(f"{name}.weight")
        bias = self._vector(f"{name}.bias")
        epsilon = self._architecture.epsilon
        return self._graph.apply("LayerNormalization", states, scale, bias, epsilon=epsilon)

    def _linear(self, name: str, inputs: str, follows_gelu: bool = False) -> str:
        product = self._product(name, inputs, follows_gelu)
        return self._graph.apply("Add", product, self._vector(f"{name}.bias"))

    def _product(self, name: str, inputs: str, follows_gelu: bool = False) -> str:
        matrix = self._weights[f"{name}.weight"]
        if isinstance(matrix, Quantised):
            if self._in_integers:
                return self._integer_product(matrix, inputs, follows_gelu)
            matrix = matrix.whole()
        return self._graph.apply("MatMul", inputs, self._graph.constant(matrix.T))

    def _integer_product(self, matrix: Quantised, inputs: str, follows_gelu: bool) -> str:
        """Round each row of the inputs to bytes by a scale of its own.

        One scale for all rows would treble the error, and make a row depend on its batch.
        """
        graph = self._graph
        last_axis = graph.constant([1], np.int64)
        zero = _GELU_ZERO if follows_gelu else 128
        levels_above_zero = 255 - zero
        if follows_gelu:
            peaks = graph.apply("ReduceMax", inputs, last_axis)
            least_peak = _GELU_LOWEST * levels_above_zero / zero
            peaks = graph.apply("Max", peaks, graph.constant(least_peak))
        else:
            peaks = graph.apply("ReduceMax", graph.apply("Abs", inputs), last_axis)
        scaled = graph.apply("Mul", inputs, graph.apply("Reciprocal", peaks))
        zero_point = graph.constant(zero, np.uint8)
        step = graph.constant(1 / levels_above_zero)
        levels = graph.apply("QuantizeLinear", scaled, step, zero_point)
        weight_levels = graph.constant(matrix.levels.T, np.int8)
        weight_steps = graph.constant(matrix.scales.ravel() / levels_above_zero)
        return graph.apply(
            "com.microsoft.MatMulIntegerToFloat",
            *(levels, weight_levels, peaks, weight_steps, zero_point),
        )

    def _vector(self, name: str) -> str:
        vector = self._weights[name]
        assert not isinstance(vector, Quantised)
        return self._graph.constant(vector)
