"""Write gradients.jsonl.gz: TensorFlow 2.19's gradient of each node in cases.jsonl.gz that has one.

Usage: python gradients.py [OP...]

Each node is tried on its own inputs, and on inputs that are rounded to ties, zero or large.
With the names of ops, it records those again and keeps the rest.
"""

import base64
import gzip
import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"

import numpy as np
import recorder
import tensorflow as tf
from recorder import Array, stored, tf1
from tensorflow.python.framework import op_def_registry

HERE = Path(__file__).parent
CHANGES: list[Callable[[Array], Array]] = [np.round, lambda x: np.round(x / 2), np.zeros_like, lambda x: x * 64]
POINTS = [-2, -1, -0.5, 0, 0.5, 1, 2, 6]
ELEMENTWISE = {
    *("Maximum", "Minimum", "Pow", "Xlogy", "Xlog1py", "Xdivy", "DivNoNan", "MulNoNan", "FloorMod", "Atan2", "RealDiv"),
    *("ClipByValue", "Igamma", "Igammac", "Betainc", "NextAfter", "SquaredDifference", "Lgamma", "Digamma"),
}
# Their float inputs decide shapes, so a model that feeds them is cut.
CUT = {"Range", "RaggedRange", "ScaleAndTranslate", "SparseAdd"}
# These are tried on their own inputs alone. Ties make a matrix degenerate or a gamma distribution invalid,
# and TensorFlow's kernels for pooling in three dimensions disagree about them. It rounds the phase of a Fresnel
# integral's slope, so that large inputs give noise.
NO_TIES = {
    *("Svd", "Eig", "SelfAdjointEigV2", "TridiagonalSolve", "MaxPool3D", "MaxPool3DGradGrad"),
    *("RandomGamma", "StatelessRandomGammaV2", "StatelessRandomGammaV3", "FresnelCos", "FresnelSin"),
}
# Of complex inputs, these give real numbers as complex ones.
REAL = {"SquaredDifference", "EuclideanNorm", "LogMatrixDeterminant"}


def inexact(x: Array) -> bool:
    return x.dtype in (np.float32, np.float64, np.complex64, np.complex128)


def loaded(entry: dict[str, Any]) -> Array:
    dtype = tf.as_dtype(entry["type"]).as_numpy_dtype
    return np.frombuffer(base64.b64decode(entry["data"]), dtype).reshape(entry["shape"])


def variants(entry: dict[str, Any]) -> Iterator[list[Array]]:
    op, inputs = entry["op"], [loaded(x) for x in entry["inputs"]]
    inputs = [np.asarray(np.nan_to_num(x, nan=3, posinf=90, neginf=-90)) if inexact(x) else x for x in inputs]
    yield inputs
    if op in NO_TIES:
        return
    for change in CHANGES:
        yield [np.asarray(change(x), x.dtype) if inexact(x) and x.ndim > 0 else x for x in inputs]
    if op in ELEMENTWISE and all(inexact(x) for x in inputs):
        grids = np.meshgrid(*[POINTS if len(inputs) < 3 else [-1, 0, 0.5, 1, 2]] * len(inputs))
        inputs = [np.asarray(grid.ravel(), x.dtype) for grid, x in zip(grids, inputs, strict=True)]
        names = [argument.name for argument in op_def_registry.get(op).input_arg]
        defined = np.isfinite(getattr(tf.raw_ops, op)(**dict(zip(names, inputs, strict=True))))
        yield [x[defined] for x in inputs]


def loss(outputs: list[Any], case: dict[str, Any]) -> Any:
    """The same weighted sum as in gradient_test.go."""
    parts = []
    for y in outputs[: case["kept"]]:
        if not y.dtype.is_complex and not y.dtype.is_floating:
            continue
        if case["unsigned"]:
            parts.append(tf.math.real(y * tf.math.conj(y)))
        else:
            parts.append(tf.math.real(y) - case["imaginary"] * tf.math.imag(y))
    flat = [tf.cast(tf.reshape(y, [-1]), tf.float64) for y in parts]
    return sum(tf.reduce_sum(y * tf.cast((tf.range(tf.size(y)) * 7 + 9) % 11 - 4, tf.float64) / 4) for y in flat)


def gradients(case: dict[str, Any], inputs: list[Array]) -> list[Array] | None:
    """None if TensorFlow has no gradient for the op, or for these inputs."""
    graph_def = tf1.GraphDef(versions={"producer": tf.version.GRAPH_DEF_VERSION})
    if (definition := op_def_registry.get(case["op"])).HasField("deprecation"):
        graph_def.versions.producer = definition.deprecation.version - 1
    node = graph_def.node.add()
    node.ParseFromString(base64.b64decode(case["node"]))
    if case["op"].startswith("FusedBatchNormGrad") and ("is_training" not in node.attr or node.attr["is_training"].b):
        return None  # Its gradient is that of the pair with the op whose statistics it takes.
    if case["op"] == "BlockLSTMV2" or (case["op"] == "MatrixDeterminant" and np.iscomplexobj(inputs[0])):
        return None  # weft refuses it.
    for i, x in enumerate(inputs):
        node.input.append(f"x{i}")
        graph_def.node.add(name=f"x{i}", op="Placeholder").attr["dtype"].type = tf.as_dtype(x.dtype).as_datatype_enum
    with tf.Graph().as_default(), tf1.Session(config=recorder.CONFIG) as session:
        xs = [tf1.placeholder(x.dtype, x.shape) if inexact(x) else tf.constant(x) for x in inputs]
        feeds = {x: value for x, value in zip(xs, inputs, strict=True) if inexact(value)}
        try:
            (op,) = tf.import_graph_def(graph_def, {f"x{i}": x for i, x in enumerate(xs)}, ["node"])
            total = loss(op.outputs, case)
            found = tf.gradients(total, list(feeds), unconnected_gradients="zero")
            value, *results = session.run([total, *map(tf.convert_to_tensor, found)], feeds)
        except (LookupError, NotImplementedError, TypeError, ValueError, tf.errors.OpError):
            return None
    if case["op"] == "Cholesky" and np.isnan(value):
        return None  # A matrix is not positive definite.
    # weft's cotangents are the conjugates of TensorFlow's.
    return [np.asarray(np.conj(dx)) for dx in results]


def read(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in gzip.decompress((HERE / name).read_bytes()).splitlines()]


def main() -> None:
    chosen = sys.argv[1:]
    if chosen:
        recorder.records.extend(case for case in read("gradients.jsonl.gz") if case["op"] not in chosen)
    for entry in read("cases.jsonl.gz"):
        op = entry["op"]
        if "says" in entry or op in CUT or (chosen and op not in chosen):
            continue
        if not all(any(inexact(loaded(x)) and x["data"] for x in entry[side]) for side in ("inputs", "outputs")):
            continue
        # The later outputs of batch normalisation serve its gradient op alone.
        kept = 3 if op.startswith("FusedBatchNorm") else len(entry["outputs"])
        case = {"op": op, "node": entry["node"], "unsigned": entry["unsigned"], "kept": kept}
        case["imaginary"] = 0 if op in REAL else 2
        for inputs in variants(entry):
            if (found := gradients(case, inputs)) is not None:
                recorder.records.append(case | {"inputs": [*map(stored, inputs)], "outputs": [*map(stored, found)]})
    recorder.records.sort(key=lambda case: case["op"])
    recorder.write(HERE / "gradients.jsonl.gz")


if __name__ == "__main__":
    main()
