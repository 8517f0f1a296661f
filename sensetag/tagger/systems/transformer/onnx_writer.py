"""Builds an ONNX graph, and opens it on ONNX Runtime.

The `onnx` package takes twice as long to import as sensetag takes to tag a sentence, so the few
messages of onnx.proto that a graph needs are encoded here.
"""

import os
import struct
from collections.abc import Sequence
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

_IR_VERSION = 9
# ONNX's own operators, and the fused ones of ONNX Runtime.
_OPERATOR_SETS = {"": 18, "com.microsoft": 1}
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_ATTRIBUTE_TYPES = {float: 1, int: 2}
_TELEMETRY_SWITCH = "ORT_DISABLE_TELEMETRY"


class Graph:
    """A graph under construction. Values are known by the names that its methods return."""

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
