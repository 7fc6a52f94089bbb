"""Writes maps.zip: sparse and ragged values under a map, and results that nothing uses.

Usage: "$(bench/peers.sh tensorflow)" tensorflow/testdata/make_maps.py

The folders in whole/ are like those of cases.zip. Those in each/ hold a function of one example,
and inputs and results with a first axis to map over.
"""

import tempfile
import zlib
from pathlib import Path
from typing import Any

import functions
import graphs
import make_cases
import numpy as np
import tensorflow as tf
from case import Case, Rng, normal
from functions import Function, pure, saved, with_gradient
from graphs import graph
from tensorflow.python.ops.parallel_for import control_flow_ops

functions.CASES.clear()
graphs.CASES.clear()
LENGTHS = [1, 3, 0, 2, 2]
dense = tf.sparse.to_dense


def positives(x: Any) -> Any:
    return tf.sparse.from_dense(tf.nn.relu(x))


def matrix(values: Any) -> Any:
    return tf.SparseTensor([[0, 1], [0, 3], [2, 0]], values, [3, 4])


def components(*composites: Any) -> Any:
    return tf.nest.flatten(composites, expand_composites=True)


@pure(x=(4, 3))
def sparse_results(x: Any) -> Any:
    return dense(tf.vectorized_map(matrix, x)), tf.vectorized_map(lambda v: tf.sparse.softmax(matrix(v)).values, x)


@pure(cut=True, x=(4, 3))
def sparse_results_of_different_shapes(x: Any) -> Any:
    def lane(i: Any) -> Any:
        return tf.SparseTensor(tf.cast([[i, i]], tf.int64), x[i, :1], tf.cast([i + 1, 9 - i], tf.int64))

    return components(control_flow_ops.pfor(lane, 3))


@pure(x=(5, 3, 4))
def sparse_rows(x: Any) -> Any:
    return dense(tf.map_fn(tf.sparse.softmax, positives(x)))


@pure(cut=True, x=(4, 3))
def ragged_rows_of_one_length(x: Any) -> Any:
    return tf.vectorized_map(lambda v: tf.reduce_sum(v * v), tf.RaggedTensor.from_tensor(x))


@pure(cut=True, x=(5, 3), n=LENGTHS)
def ragged_rows(x: Any, n: Any) -> Any:
    nested = tf.RaggedTensor.from_row_lengths(tf.RaggedTensor.from_tensor(x, n), [2, 0, 3], validate=False)
    counts = tf.map_fn(tf.range, n, fn_output_signature=tf.RaggedTensorSpec([None], tf.int32, 0))
    return components(tf.map_fn(lambda v: v + 1, nested), counts)


@pure(cut=True, x=(5, 3), n=LENGTHS)
def ragged_gradient(x: Any, n: Any) -> Any:
    return with_gradient(
        lambda x: tf.map_fn(lambda v: tf.reduce_sum(v) * v, tf.RaggedTensor.from_tensor(x, n)).values, x
    )


@graph(cut=True, x=(4, 3))
def v1_sparse_results(_: Rng, x: Any) -> Any:
    stacked = control_flow_ops.pfor(lambda i: matrix(x[i]), 4)
    return components(stacked, tf.map_fn(tf.sparse.softmax, stacked))


@functions.case
def generator_binomial(rng: Rng) -> Case:
    generator = tf.random.Generator.from_seed(7)
    return saved(lambda x: generator.binomial([5, 2], 40.0, tf.sigmoid(x[0])), {"x": normal(rng, 1, 2)}, [generator], 2)


@pure(x=(4,))
def unused_results(x: Any) -> Any:
    def both(v: Any) -> Any:
        return v * 2, tf.reshape(v, [3, tf.size(v)])

    branched = tf.cond(x[0] > 0, lambda: both(x), lambda: both(-x))[0]
    shapes = [tf.TensorShape(None)] * 3
    looped = tf.while_loop(lambda i, *_: i < 2, lambda i, v, _: [i + 1, *both(v)], [0, x, x], shapes)[1]
    with tf.control_dependencies([tf.raw_ops.MatrixLogarithm(input=tf.eye(2, dtype=tf.complex64))]):
        return branched + looped


@pure(x=(3, 2, 2, 2, 2))
def batch_norm_gradients(x: Any) -> Any:
    def normalise(v: Any) -> Any:
        return tf.compat.v1.nn.fused_batch_norm(v, tf.ones(2), tf.zeros(2))[0]

    return tf.vectorized_map(lambda v: with_gradient(normalise, v), x)


def each_sparse(x: Any) -> Any:
    s, t = positives(x), positives(0.3 - x * x)
    pooled = tf.sparse.reduce_sum(s * tf.range(4.0), 0) + dense(tf.sparse.softmax(s))
    return pooled + dense(tf.sparse.add(s, t, 0.4)), tf.sparse.reduce_max(t, 1), dense(tf.sparse.concat(1, [s, t]))


def each_ragged(x: Any) -> Any:
    rows = tf.ragged.boolean_mask(x, x > 0)
    return tf.gather(rows, [2, 0]).to_tensor(shape=[2, 4]), tf.reduce_sum(dense(rows.to_sparse()), 1)


def each_draws(x: Any) -> Any:
    seed = tf.cast(x[0, :2] * 100, tf.int32)
    bounded = tf.random.stateless_parameterized_truncated_normal([2, 4], seed, x[1], 1.0, 0.0, 2.0)
    poisson = tf.random.stateless_poisson([3, 4], seed, tf.exp(x * 4))
    return bounded, poisson, tf.random.stateless_binomial([3, 4], seed, 40.0, tf.sigmoid(x * 3))


def write_mapped(f: Function, folder: Path) -> None:
    """The result "grad" is the gradient of the sum of the first one's sines."""
    xs = normal(np.random.default_rng(zlib.crc32(f.__name__.encode())), 4, 3, 4)
    named = tf.function(lambda x: {f"o{i}": y for i, y in enumerate(f(x))})
    tf.saved_model.save(
        tf.Module(), str(folder / "model"), named.get_concrete_function(tf.TensorSpec([3, 4], name="x"))
    )
    rows = [named(x) | {"grad": with_gradient(lambda x: f(x)[0], tf.constant(x))[1]} for x in xs]
    expected: dict[str, Any] = {k: np.stack([tf.convert_to_tensor(row[k]) for row in rows]) for k in rows[0]}
    np.savez(folder / "inputs", x=xs)
    np.savez(folder / "expected", **expected)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "whole").mkdir()
        for name, make in (functions.CASES | graphs.CASES).items():
            make_cases.write(name, make, Path(scratch) / "whole" / name)
        for f in (each_sparse, each_ragged, each_draws):
            write_mapped(f, Path(scratch) / "each" / f.__name__)
        make_cases.write_archive(Path(scratch), "maps.zip")


if __name__ == "__main__":
    main()
