"""What the case generators share: seeded inputs, and models of one node or from text."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import onnx
from onnx import helper, numpy_helper, parser

T = TypeVar("T")
Array = np.ndarray[Any, Any]


@dataclass
class Case:
    """A model and its inputs. With words in error, both weft and ONNX Runtime must refuse it."""

    model: Any
    inputs: dict[str, Array]
    error: list[str] = field(default_factory=list)
    reference: Any = None  # a model with the same meaning, for ONNX Runtime to run instead


@dataclass
class Stored:
    """An operand that is a weight of the model, not an input."""

    array: Array


class Draw:
    """Seeded choices. Floats are multiples of 1/16, so that the archive stays small and ties occur."""

    def __init__(self, family: str, variant: int, attempt: int) -> None:
        self.rng = np.random.default_rng([zlib.crc32(family.encode()), variant, attempt])
        self.variant = variant

    def in_turn(self, *options: T) -> T:
        """A family's main choice, of which its variants take each in turn."""
        return options[self.variant % len(options)]

    def integer(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def ints(self, n: Any, low: Any, high: Any) -> Array:
        return np.asarray(self.rng.integers(low, np.add(high, 1), n), np.int64)

    def pick(self, *options: T) -> T:
        return options[self.integer(0, len(options) - 1)]

    def maybe(self, value: T) -> T | None:
        return self.pick(value, None)

    def floats(self, *shape: Any, low: float = -2, high: float = 2) -> Array:
        return np.asarray(self.ints(shape, round(16 * low), round(16 * high)) / 16, np.float32)

    def positive(self, *shape: Any) -> Array:
        return self.floats(*shape, low=0.25)

    def quantized(self, dtype: Any, *shape: Any) -> Array:
        return self.ints(shape, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)

    def either(self, array: Any) -> Array | Stored:
        """An operand that the importer may or may not see when it lowers the op."""
        given: Array | Stored = np.asarray(array)
        return self.pick(given, Stored(np.asarray(array)))


Family = Callable[[Draw], Case]
FAMILIES: dict[str, tuple[Family, int]] = {}


def family(variants: int) -> Callable[[Family], Family]:
    """Registers a generator, of which so many cases are made."""

    def register(make: Family) -> Family:
        FAMILIES[make.__name__] = make, variants
        return make

    return register


def node(op: str, opset: int, /, *operands: Any, outputs: int | Sequence[str] = 1, **attributes: Any) -> Case:
    """A model of one node. An op such as "com.microsoft.Gelu" names its domain. None is absent."""
    domain, _, op = op.rpartition(".")
    names = ["" if x is None else f"x{i}" for i, x in enumerate(operands)]
    given = {name: x for name, x in zip(names, operands, strict=True) if name}
    inputs = {name: np.asarray(x) for name, x in given.items() if not isinstance(x, Stored)}
    while names and not names[-1]:
        names.pop()
    results = [f"y{i}" for i in range(outputs)] if isinstance(outputs, int) else list(outputs)
    attributes = {name: np.asarray(x).tolist() for name, x in attributes.items() if x is not None}
    graph = helper.make_graph(
        [helper.make_node(op, names, results, domain=domain, **attributes)],
        op,
        [
            helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for n, x in inputs.items()
        ],
        [onnx.ValueInfoProto(name=name) for name in results if name],
        [numpy_helper.from_array(x.array, name) for name, x in given.items() if isinstance(x, Stored)],
    )
    opsets = [helper.make_opsetid("", opset)] + [helper.make_opsetid(domain, 1)] * bool(domain)
    return Case(helper.make_model(graph, opset_imports=opsets, ir_version=10), inputs)


def fused(op: str, *operands: Any, **attributes: Any) -> Case:
    return node(f"com.microsoft.{op}", 17, *operands, **attributes)


def text(opset: int, source: str, **inputs: Any) -> Case:
    """A model in ONNX's text form. Its functions are in the domain local."""
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}, "local": 1]>\n{source}')
    return Case(model, {name: np.asarray(x) for name, x in inputs.items()})


def refused(case: Case, *words: str) -> Case:
    case.error = list(words)
    return case
