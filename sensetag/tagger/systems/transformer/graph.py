"""The network as an ONNX graph: a BERT encoder (Devlin et al. 2019) and the layers of its head.

`network.py` has the same network in PyTorch, for training. The weights have the same names there.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from sensetag.core.arrays import Floats, Quantised

Weights = Mapping[str, Floats | Quantised]

# Without VNNI, an x86 processor adds pairs of products in 16 bits, which larger weights overflow.
HIGHEST_WEIGHT = 63
# The features are scaled up to be heard beside the encoder's hundreds of components.
FEATURE_GAIN = 2

# GELU is never below -0.17, so nearly all of a byte's range can go to its positive values.
_GELU_ZERO = 32
_GELU_LOWEST = 0.171

_IR_VERSION = 9
# ONNX's own operators, and the fused ones of ONNX Runtime.
_OPERATOR_SETS = {"": 18, "com.microsoft": 1}
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_ATTRIBUTE_TYPES = {float: 1, int: 2}
_TELEMETRY_SWITCH = "ORT_DISABLE_TELEMETRY"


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
    """Adds the network to a graph. Each method takes and returns names of the graph's values."""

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


class Graph:
    """A graph under construction. Values are known by the names that its methods return.

    The `onnx` package takes twice as long to import as sensetag takes to tag a sentence, so the
    few messages of onnx.proto that a graph needs are encoded here.
    """

    def __init__(self) -> None:
        # The fields of a GraphProto.
        self._fields = [_field(2, "sensetag")]

    def input(self, name: str, dtype: DTypeLike) -> str:
        self._fields.append(_field(11, _value_info(name, dtype)))
        return name

    def output(self, value: str) -> None:
        """Add a float32 value to those that a run returns."""
        self._fields.append(_field(12, _value_info(value, np.float32)))

    def constant(self, values: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        array = np.asarray(values, dtype)
        name = self._new_name()
        tensor = [_field(1, size) for size in array.shape]
        tensor.append(_field(2, _ELEMENT_TYPES[array.dtype.name]))
        tensor.append(_field(8, name))
        tensor.append(_field(9, array.tobytes()))
        self._fields.append(_field(5, b"".join(tensor)))
        return name

    def apply(self, operator: str, *inputs: str, **attributes: float) -> str:
        """Add an operator, such as `Add` or `com.microsoft.BiasGelu`, and return its output."""
        return self.apply_many(operator, inputs, 1, **attributes)[0]

    def apply_many(
        self, operator: str, inputs: Sequence[str], output_count: int, **attributes: float
    ) -> list[str]:
        """Add an operator with several outputs, and return them."""
        domain, _, operator_name = operator.rpartition(".")
        outputs = [f"{self._new_name()}.{number}" for number in range(output_count)]
        node = [_field(1, name) for name in inputs]
        node += [_field(2, name) for name in outputs]
        node += [_field(4, operator_name), _field(7, domain)]
        node += [_field(5, _attribute(name, value)) for name, value in attributes.items()]
        self._fields.append(_field(1, b"".join(node)))
        return outputs

    def open(self) -> Any:
        """Return an inference session whose runs each use one thread. Runs may overlap."""
        runtime = _import_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        # The runtime's fusions are slower here than the operators that they replace.
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # It would keep a plan of memory for each of thousands of input shapes.
        options.enable_mem_pattern = False
        model = [_field(1, _IR_VERSION), _field(7, b"".join(self._fields))]
        for domain, version in _OPERATOR_SETS.items():
            model.append(_field(8, _field(1, domain) + _field(2, version)))
        return runtime.InferenceSession(b"".join(model), options, ["CPUExecutionProvider"])

    def _new_name(self) -> str:
        return f"value{len(self._fields)}"


@cache
def _import_runtime() -> ModuleType:
    """Import ONNX Runtime, which reports usage to its maker unless told otherwise as it loads."""
    was_set = _TELEMETRY_SWITCH in os.environ
    os.environ.setdefault(_TELEMETRY_SWITCH, "1")
    try:
        import onnxruntime
    finally:
        if not was_set:
            os.environ.pop(_TELEMETRY_SWITCH, None)
    runtime: ModuleType = onnxruntime
    return runtime


def _value_info(name: str, dtype: DTypeLike) -> bytes:
    """Return a ValueInfoProto for a tensor of any shape."""
    tensor_type = _field(1, _ELEMENT_TYPES[np.dtype(dtype).name])
    return _field(1, name) + _field(2, _field(1, tensor_type))


def _attribute(name: str, value: float) -> bytes:
    """Return an AttributeProto. Its field 2 holds a float, and field 3 an integer."""
    content = _field(2 if isinstance(value, float) else 3, value)
    return _field(1, name) + content + _field(20, _ATTRIBUTE_TYPES[type(value)])


def _field(number: int, value: float | str | bytes) -> bytes:
    """Return a field in the wire format of Protocol Buffers. A message comes as bytes."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    """Return a number that is not negative, seven bits to a byte."""
    groups = bytearray()
    while number > 0x7F:
        groups.append(number & 0x7F | 0x80)
        number >>= 7
    groups.append(number)
    return bytes(groups)
