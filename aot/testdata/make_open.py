"""Writes the ONNX models with open dimensions that are beside it."""

import pathlib

import numpy as np
import onnx
from onnx import numpy_helper, parser

RANDOM = np.random.default_rng(0)


def write(name: str, text: str, **weights: tuple[int, ...]) -> None:
    model = parser.parse_model('<ir_version: 8, opset_import: ["" : 17]>' + text)
    for key, shape in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(RANDOM.normal(0, 0.3, shape).astype(np.float32), key))
    onnx.save(model, pathlib.Path(__file__).with_name(name + ".onnx"))


# Attention, and a slice whose length is a quotient with a limit, so that guards divide the range.
write(
    "encoder",
    """encoder (float[batch, length, 4] x)
    => (float[batch, length, 4] mixed, float[batch, 4] mean, float[batch, ?, 4] head)
    <int64[1] start = {0}, int64[1] end = {21}, int64[1] axis = {1}, int64[1] step = {2}> {
        queries = MatMul(x, w)
        keys = Transpose<perm = [0, 2, 1]>(x)
        scores = MatMul(queries, keys)
        odds = Softmax(scores)
        mixed = MatMul(odds, x)
        mean = ReduceMean<axes = [1], keepdims = 0>(mixed)
        head = Slice(x, start, end, axis, step)
    }""",
    w=(4, 4),
)

# Results whose lengths depend on data.
write(
    "positive",
    """positive (float[n] x) => (int64[1, ?] places, float[?] values) <float zero = {0}> {
        mask = Greater(x, zero)
        places = NonZero(mask)
        values = Compress(x, mask)
    }""",
)

# The weights of a transform depend on its length.
write("pinned", "pinned (float[1, n, 1] x) => (float[1, n, 2] y) { y = DFT(x) }")

# Nothing bounds the length of the result, so the model must be cut.
write("unbounded", "unbounded (int64 n) => (int64[?] y) <int64 one = {1}> { y = Range(one, n, one) }")
