"""Runs single TensorFlow ops, and records their nodes, inputs and results."""

import base64
import gzip
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_library, op_def_registry

tf1 = tf.compat.v1
Array = np.ndarray[Any, Any]

CONFIG = tf1.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)
CONFIG.graph_options.rewrite_options.disable_meta_optimizer = True
op_def_library._CheckOpDeprecation = lambda *_: None  # See `record`.
tf.get_logger().setLevel("ERROR")

records: list[dict[str, Any]] = []


class Source:
    """Inputs on a coarse grid, which compress well and tie often. Each case seeds those of the next."""

    rng = np.random.default_rng(0)


def reals(*shape: int, low: float = -2, high: float = 2, dtype: Any = np.float32) -> Array:
    return np.asarray(np.round(Source.rng.uniform(low, high, shape) * 16) / 16, dtype)


def positive(*shape: int, dtype: Any = np.float32) -> Array:
    return reals(*shape, low=0.2, high=3, dtype=dtype)


def complexes(*shape: int) -> Array:
    return np.asarray(reals(*shape) + 1j * reals(*shape), np.complex64)


def ints(low: int, high: int, *shape: int, dtype: Any = np.int32) -> Array:
    return np.asarray(Source.rng.integers(low, high, shape), dtype)


def bools(*shape: int) -> Array:
    return np.asarray(ints(0, 2, *shape), bool)


def i64(values: Any) -> Array:
    return np.asarray(values, np.int64)


def f32(values: Any) -> Array:
    return np.asarray(values, np.float32)


def tensor(value: Any) -> Array:
    """Python's numbers become 32 bits wide."""
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    wide = np.asarray(value)
    return wide.astype({"i": np.int32, "f": np.float32 if wide.size else np.int32, "b": bool}[wide.dtype.kind])


def apply(op: str, inputs: tuple[Any, ...], attrs: dict[str, Any], make: Any) -> Any:
    """Add the op to the graph being built. A tuple stands for a list of tensors."""
    definition = op_def_registry.get(op)
    implied = {name for a in definition.input_arg for name in (a.type_attr, a.type_list_attr, a.number_attr)}
    defaults = {a.name: None for a in definition.attr if a.HasField("default_value") and a.name not in implied}
    named = {
        argument.name: [make(tensor(x)) for x in value] if isinstance(value, tuple) else make(tensor(value))
        for argument, value in zip(definition.input_arg, inputs, strict=True)
    }
    return op_def_library._apply_op_helper(op, "node", **named, **(defaults | attrs))[2]


def encoded(message: Any) -> str:
    return base64.b64encode(message.SerializeToString(deterministic=True)).decode()


def stored(value: Array) -> dict[str, Any]:
    data = base64.b64encode(value.tobytes()).decode()
    return {"type": tf.as_dtype(value.dtype).as_datatype_enum, "shape": value.shape, "data": data}


def record(op: str, inputs: tuple[Any, ...], attrs: dict[str, Any], shaped: bool) -> tuple[dict[str, Any], Any]:
    """Describe the node, without its defaults, and return a function that runs it in a session."""
    Source.rng = np.random.default_rng(zlib.crc32(f"{op}{sum(r['op'] == op for r in records)}".encode()))
    definition, feeds = op_def_registry.get(op), {}

    def placeholder(value: Array) -> Any:
        fed = tf1.placeholder(value.dtype, value.shape if shaped else None)
        feeds[fed.name] = value
        return fed

    with tf.Graph().as_default() as graph:
        if definition.HasField("deprecation"):  # Such an op still runs in a graph that says it is old.
            tf.import_graph_def(tf1.GraphDef(versions={"producer": definition.deprecation.version - 1}))
        operation = apply(op, inputs, attrs, placeholder)
    node = operation.node_def
    del node.input[:]
    for attr in definition.attr:
        if attr.HasField("default_value") and node.attr[attr.name] == attr.default_value:
            del node.attr[attr.name]

    def run(calls: int) -> list[Array]:
        with tf1.Session(graph=graph, config=CONFIG) as session:
            return [np.asarray(y) for y in [session.run(operation.outputs, feeds) for _ in range(calls)][-1]]

    records.append({"op": op, "node": encoded(node), "inputs": [stored(x) for x in feeds.values()]})
    return records[-1], run


def case(
    op: str,
    *inputs: Any,
    xla: bool = False,
    like: Any = None,
    calls: int = 1,
    only: int | None = None,
    unsigned: bool = False,
    ulps: int = 0,
    **attrs: Any,
) -> None:
    """Record the results of the op's CPU kernel or, where that lacks the form, of XLA's.

    An op that has neither is `like` the result of other ops.
    Only the first outputs are kept if the rest are undefined. With `unsigned`, magnitudes
    are compared: the signs of singular vectors are arbitrary. `ulps` replaces the usual tolerance.
    """
    entry, run = record(op, inputs, attrs, shaped=True)
    if like is not None:
        outputs = [np.asarray(like)]
    elif xla:
        # Constants would be folded by the CPU kernels.
        flat = [tensor(x) for value in inputs for x in (value if isinstance(value, tuple) else [value])]

        @tf.function(jit_compile=True, autograph=False)  # type: ignore[untyped-decorator]
        def compiled(arguments: list[Any]) -> list[Any]:
            given = iter(arguments)
            return list(apply(op, inputs, attrs, lambda _: next(given)).outputs)

        outputs = [np.asarray(y) for y in compiled([tf.constant(x) for x in flat])]
    else:
        outputs = run(calls)
    entry.update(outputs=[stored(y) for y in outputs[:only]], calls=calls, unsigned=unsigned, ulps=ulps)


def fails(says: str, op: str, *inputs: Any, **attrs: Any) -> None:
    """Record inputs that TensorFlow refuses, with words that weft's message must have."""
    entry, run = record(op, inputs, attrs, shaped=False)
    try:
        run(1)
    except (tf.errors.InvalidArgumentError, tf.errors.OutOfRangeError):
        entry["says"] = says
    else:
        raise AssertionError(f"TensorFlow ran {op}")


def write(path: Path) -> None:
    text = "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in records)
    path.write_bytes(gzip.compress(text.encode(), mtime=0))
