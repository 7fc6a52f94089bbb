"""Writes lengths.zip: SavedModels whose lengths are open or come from data, and what TensorFlow 2.19 makes of them.

Usage: "$(bench/peers.sh tensorflow)" tensorflow/testdata/make_lengths.py

Each model takes x and gives y. In open/, expected.npz has x0, y0, x1 and so on, one pair for each of LENGTHS.
In fixed/, x has one shape, and so has y. expected.npz has examples x, their results y, and the gradients of sum(sin y).
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from make_cases import write_archive

Function = Callable[[Any], Any]

# Batches and times. All but the last are within the least bound, and some equal a static dimension or each other.
LENGTHS = [(3, 7), (16, 6), (2, 16), (4, 4), (5, 17)]
keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
W = tf.constant(rng.normal(size=(4, 4)), tf.float32)
TABLE = tf.constant(rng.normal(size=(16, 4)), tf.float32)


def chain(shape: list[int | None], dtype: str, *steps: Function) -> Any:
    y = x = keras.Input(shape, dtype=dtype)
    for step in steps:
        y = step(y)
    return keras.Model(x, y)


def weight_gradient(x: Any) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(W)
        h = tf.tanh(tf.tensordot(x, W, 1) + W[0])
        loss = tf.reduce_mean(tf.reduce_max(h[:, 1:], 1) * h[:, -1])
    return tape.gradient(loss, W)


def diverging(row: Any) -> Any:
    row = tf.cond(row[0] > 0, lambda: 2 * row, lambda: W[0] - row)
    return tf.while_loop(lambda v: tf.reduce_sum(v * v) < 50, lambda v: (1.5 * v,), (row,))[0]


def routed(x: Any) -> Any:
    sides = tf.cast(x[:, 0, 0] > 0, tf.int32)
    low, high = tf.dynamic_partition(x[:, -1], sides, 2)
    return tf.concat([low @ W, tf.exp(high)], 0)


def sliced(x: Any) -> Any:
    time = tf.shape(x)[1]
    inner = tf.tensordot(x, W, 1)[:, 1:-1] + tf.slice(x, [0, 2, 0], [-1, time - 2, -1])[:, ::-1]
    return tf.pad(inner, [[0, 0], [time // 2, 1], [0, 0]])


def reshaped(x: Any) -> Any:
    """A shape comes out of a branch, and then out of a loop."""
    flat, shape = tf.cond(
        x[0, 0, 0] > 0, lambda: (tf.reshape(x, [-1]), tf.shape(x)), lambda: (tf.reshape(-x, [-1]), tf.shape(-x))
    )
    step = lambda v, shape: (2 * v, tf.shape(tf.reshape(v, shape)))  # noqa: E731
    return tf.reshape(*tf.while_loop(lambda v, _: tf.reduce_max(v) < 9, step, (flat, shape)))


def detected(x: Any) -> Any:
    boxes = tf.reshape(x, [-1, 4])
    return tf.gather(boxes, tf.image.non_max_suppression(boxes, boxes[:, 0], 16, 0.2, 1.0))


def bags(ids: Any) -> Any:
    rows = tf.where(ids > 0)
    return tf.sparse.segment_mean(TABLE, tf.gather_nd(ids, rows), rows[:, 0], num_segments=tf.shape(ids)[0])


# These take float32[None, None, 4].
ON_FEATURES: dict[str, Function] = {
    "convolutions": chain(
        [None, 4],
        "float32",
        layers.Conv1D(3, 3, padding="causal"),
        layers.AveragePooling1D(3, 1, padding="same"),
        layers.BatchNormalization(),
        layers.GlobalMaxPooling1D(),
        layers.Dense(16, "softmax"),
    ),
    "weight_gradient": weight_gradient,
    "vectorized": lambda x: tf.vectorized_map(diverging, x[:, 0]),
    "scan": lambda x: tf.scan(lambda h, v: tf.tanh(h @ W + v), tf.transpose(x, [1, 0, 2])),
    "routed": routed,
    "sliced": sliced,
    "reshaped": reshaped,
    "detected": detected,
}
# These take int32[None, None], with 0 for no token.
ON_TOKENS: dict[str, Function] = {
    "recurrent": chain(
        [None],
        "int32",
        layers.Embedding(16, 4, mask_zero=True),
        layers.GRU(4, return_sequences=True, go_backwards=True),
    ),
    "attention": chain(
        [None],
        "int32",
        layers.Embedding(16, 4, mask_zero=True),
        lambda x: layers.MultiHeadAttention(2, 2)(x, x, use_causal_mask=True),
        layers.LayerNormalization(),
    ),
    "bags": bags,
}


def offset(x: Any) -> Any:
    return tf.argmax(x[:4], output_type=tf.int32)


def masked(x: Any) -> Any:
    """Zeros in the padding would give NaN, in the result or in its gradient."""
    kept = tf.boolean_mask(x, x > 0)
    parts = [tf.math.log(kept), tf.math.rsqrt(kept), x[0] / kept, kept ** x[1], tf.maximum(-kept, x[2])]
    return tf.stack([tf.reduce_sum(part) for part in parts])


def pooled(x: Any) -> Any:
    kept = -x[x > 0]
    return tf.stack([tf.reduce_max(kept), tf.reduce_prod(kept), tf.reduce_mean(kept), tf.nn.softmax(kept)[-1]])


def grouped(x: Any) -> Any:
    _, group = tf.unique(tf.cast(2 * x, tf.int32))
    sums = tf.math.unsorted_segment_sum(x * x, group, tf.reduce_max(group) + 1)
    return tf.reduce_sum(tf.math.log(sums))


def prefixes(x: Any) -> Any:
    step = lambda i, total: (i + 1, total + tf.reduce_mean(1 / x[: i + 1]) * tf.reduce_max(x[i : i + 2]))  # noqa: E731
    return tf.while_loop(lambda i, _: i < 8, step, (offset(x), 0.0))[1]


# These take float32[8].
FIXED: dict[str, Function] = {
    "masked": masked,
    "pooled": pooled,
    "grouped": grouped,
    "prefixes": prefixes,
    "windows": lambda x: (lambda i: x[i : i + 3] * tf.gather(x, tf.range(i + 1, i + 4)))(offset(x)),
    "placed": lambda x: (lambda i: tf.pad(x, [[i, 3 - i]]))(offset(x)),
    "scattered": lambda x: tf.TensorArray(tf.float32, 8).scatter(tf.argsort(x), x).stack(),
}


def save(f: Function, spec: Any, folder: Path) -> None:
    root = tf.Module()
    root.state = [v.value for v in getattr(f, "variables", [])]
    tf.saved_model.save(root, str(folder / "model"), tf.function(lambda x: {"y": f(x)}).get_concrete_function(spec))


def write_open(f: Function, inputs: list[Any], folder: Path) -> None:
    save(f, tf.TensorSpec([None, None, *inputs[0].shape[2:]], inputs[0].dtype, "x"), folder)
    pairs = {f"x{i}": x for i, x in enumerate(inputs)} | {f"y{i}": f(tf.constant(x)) for i, x in enumerate(inputs)}
    np.savez(folder / "expected", **pairs)


def write_fixed(f: Function, examples: Any, folder: Path) -> None:
    save(f, tf.TensorSpec(examples.shape[1:], name="x"), folder)
    x = tf.constant(examples)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.stack([f(example) for example in tf.unstack(x)])
        loss = tf.reduce_sum(tf.sin(y))
    np.savez(folder / "expected", x=x, y=y, gradient=tape.gradient(loss, x))


def main() -> None:
    features = [rng.normal(size=(*shape, 4)).astype(np.float32) for shape in LENGTHS]
    tokens = [rng.integers(0, 16, shape, np.int32) for shape in LENGTHS]
    examples = (rng.uniform(0.5, 1.5, (4, 8)) * rng.choice([-1, 1], (4, 8))).astype(np.float32)
    examples[0], examples[1] = abs(examples[0]), abs(examples[1]) * [-1, -1, -1, 1, -1, -1, -1, -1]
    with tempfile.TemporaryDirectory() as scratch:
        for models, inputs in (ON_FEATURES, features), (ON_TOKENS, tokens):
            for name, f in models.items():
                write_open(f, inputs, Path(scratch) / "open" / name)
        for name, f in FIXED.items():
            write_fixed(f, examples, Path(scratch) / "fixed" / name)
        write_archive(Path(scratch), "lengths.zip")


if __name__ == "__main__":
    main()
