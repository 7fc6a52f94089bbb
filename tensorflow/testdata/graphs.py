"""Cases of TF1: frames, reference variables and optimisers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from case import Case, Maker, Rng, draw, normal
from tensorflow.python.framework import op_def_registry

tf1 = tf.compat.v1
CASES: dict[str, Maker] = {}
Function = Callable[..., Any]


@contextmanager
def v1_graph() -> Iterator[Any]:
    tf1.disable_control_flow_v2()
    with tf.Graph().as_default() as built:
        yield built
    tf1.enable_control_flow_v2()


def graph(calls: int = 1, cut: bool = False, **given: Any) -> Callable[[Function], None]:
    def add(f: Function) -> None:
        def make(rng: Rng) -> Case:
            inputs = draw(rng, given)
            with v1_graph() as built:
                feeds = {k: tf1.placeholder(x.dtype, [None] * x.ndim, k) for k, x in inputs.items()}
                fetch = [tf.identity(y, f"o{i}").op.name for i, y in enumerate(tf.nest.flatten(f(rng, **feeds)))]
                tf1.global_variables_initializer()
            data = built.as_graph_def().SerializeToString(deterministic=True)
            return Case(lambda path: path.write_bytes(data), inputs, calls, fetch, cut)

        CASES[f.__name__] = make

    return add


def with_gradient(y: Any, x: Any) -> Any:
    return y, tf1.gradients(tf.reduce_sum(tf.sin(y)), x)


@graph(x=(4, 3))
def v1_cond_gradient(_: Rng, x: Any) -> Any:
    def inner() -> Any:
        return tf1.cond(x[0, 1] > 0, lambda: tf.exp(x) * x[0], lambda: tf.tanh(x) * x[1])

    return [with_gradient(tf1.cond(p, inner, lambda: x * x), x) for p in (x[0, 0] > 0, x[0, 0] <= 0)]


@graph(cut=True, x=(4, 3), n=3)
def v1_nested_while_gradient(_: Rng, x: Any, n: Any) -> Any:
    def inner(j: Any, z: Any) -> Any:
        return j + 1, tf1.cond(tf.equal(j % 2, 0), lambda: tf.sin(z) * x, lambda: z + x * x)

    def outer(i: Any, y: Any) -> Any:
        return i + 1, 0.7 * tf1.while_loop(lambda j, _: j <= i, inner, (0, y))[1]

    return with_gradient(tf1.while_loop(lambda i, _: i < n, outer, (0, x))[1], x)


@graph(x=(4, 3))
def v1_nested_map(_: Rng, x: Any) -> Any:
    return tf1.map_fn(lambda r: tf1.scan(lambda a, b: a * r[0] + b, r), x)


@graph(x=(3, 2))
def v1_nested_map_gradient(_: Rng, x: Any) -> Any:
    return with_gradient(tf1.map_fn(lambda r: tf1.map_fn(lambda e: e * r[0], r), x), x)


@graph(calls=2, x=(4, 3))
def v1_training_after_loss(rng: Rng, x: Any) -> Any:
    """The gradient's bookkeeping in the loop has a control dependency on the loop's own result."""
    w = tf1.Variable(normal(rng, 3), use_resource=False)
    loss = tf.reduce_sum(tf1.scan(lambda h, row: tf.tanh(h * w + row), x))
    with tf.control_dependencies([loss]):
        train = tf1.train.GradientDescentOptimizer(0.1).minimize(loss)
    with tf.control_dependencies([train]):
        return loss, w * 2


@graph(calls=2, x=(4, 3))
def v1_assign_in_loop(rng: Rng, x: Any) -> Any:
    total, scale = tf1.Variable(normal(rng, 3), use_resource=False), tf1.Variable(1.0, use_resource=True)

    def body(i: Any) -> Any:
        scaled = tf1.cond(x[i, 0] > 0, lambda: scale.assign(scale * 2), lambda: scale.assign_add(1.0))
        with tf.control_dependencies([tf1.assign_add(total, x[i]), scaled]):
            return i + 1

    with tf.control_dependencies([tf1.while_loop(lambda i: i < 4, body, [0], parallel_iterations=1)]):
        return total * 1, scale.read_value()


@graph(calls=2, x=(3, 2), at=[2, 0, 2])
def optimizer_ops(rng: Rng, x: Any, at: Any) -> Any:
    """Every resource form, with each flag set in turn. The sparse ones meet an index twice."""
    tensors = {"grad": x, "delta": x, "indices": at, "global_step": tf.constant(3, tf.int64), "lr_power": -0.4}
    results = []
    for name in sorted(n for n in dir(tf.raw_ops) if n.startswith(("ResourceApply", "ResourceSparseApply"))):
        definition = op_def_registry.get(name)
        flags = [{a.name: not a.default_value.b} for a in definition.attr if a.type == "bool"]
        for flag in flags:
            args, state = {}, []
            for arg in definition.input_arg:
                if arg.type == tf.resource.as_datatype_enum:
                    start = rng.uniform(0.5, 1, (3, 2)) * (0.2 if arg.name == "mg" else 1)
                    state.append(tf1.Variable(np.float32(start), use_resource=True))
                    args[arg.name] = state[-1].handle
                else:
                    args[arg.name] = tensors.get(arg.name, float(rng.uniform(0.1, 0.9)))
            with tf.control_dependencies([getattr(tf.raw_ops, name)(**args, **flag)]):
                results.append(tf.concat([v.read_value() for v in state], 0))
    return tf.concat(results, 0)


def v1_partitioned_variables(_: Rng) -> Case:
    def save(path: Path) -> None:
        with v1_graph(), tf1.Session() as session:
            tf1.set_random_seed(1)
            ids = tf1.placeholder(tf.int32, [None])
            rows = tf1.get_variable("rows", [140, 2], partitioner=tf1.fixed_size_partitioner(2))
            split = tf1.fixed_size_partitioner(2, axis=1)
            columns = tf1.get_variable("columns", [2, 6], partitioner=split, use_resource=False)
            y = tf.gather(tf.convert_to_tensor(rows), ids) @ tf.convert_to_tensor(columns)
            session.run(tf1.global_variables_initializer())
            tf1.saved_model.simple_save(session, str(path), {"ids": ids}, {"y": y})

    return Case(save, {"ids": np.array([0, 139, 70, 69], np.int32)})


CASES["v1_partitioned_variables"] = v1_partitioned_variables
