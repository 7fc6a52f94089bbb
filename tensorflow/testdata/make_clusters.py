"""Writes clusters.zip: graphs of xla.compile, of the tpu functions and of TPUStrategy.

Usage: "$(bench/peers.sh tensorflow)" tensorflow/testdata/make_clusters.py

TensorFlow can write these graphs without a TPU, but cannot run them. So each case has a plain function, without
any cluster, that gives the expected results. The folders are those of make_cases.py. Most cases are written
twice: as a TF1 GraphDef, and as a SavedModel of a tf.function.
"""

import json
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from case import Arrays, draw
from graphs import v1_graph
from make_cases import write_archive
from tensorflow.compiler.tf2xla.ops import gen_xla_ops as xla
from tensorflow.python.client.session import _DeviceAttributes
from tensorflow.python.compiler.xla.experimental import xla_sharding
from tensorflow.python.tpu import tpu as tpu_library
from tensorflow.python.tpu import tpu_replication, tpu_system_metadata, training_loop
from tensorflow.python.tpu.ops import tpu_ops

tf1, raw = tf.compat.v1, tf.raw_ops
tpu = tf1.tpu
Function = Callable[..., Any]
Writer = Callable[[Path], None]
CASES: dict[str, Writer] = {}
TOPOLOGY = tf.tpu.experimental.Topology(
    mesh_shape=[2, 1, 1, 2], device_coordinates=[[[0, 0, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [1, 0, 0, 1]]]
)


def assignment(replicas: int, cores: int) -> Any:
    return tf.tpu.experimental.DeviceAssignment.build(TOPOLOGY, [1, 1, 1, cores], num_replicas=replicas)


class Pretend(tf.distribute.cluster_resolver.SimpleClusterResolver):  # type: ignore[misc]
    """A resolver that lists four cores, and asks nobody."""

    def get_tpu_system_metadata(self) -> Any:
        names = [f"/job:localhost/replica:0/task:0/device:TPU:{i}" for i in range(4)]
        return tpu_system_metadata.TPUSystemMetadata(4, 1, 4, None, [_DeviceAttributes(n, "TPU", 0, 0) for n in names])


def strategy_of(replicas: int, cores: int = 1) -> Any:
    return tf.distribute.TPUStrategy(Pretend(tf.train.ClusterSpec({})), assignment(replicas, cores))


def by_name(results: Any) -> dict[str, Any]:
    return {f"o{i}": tf.identity(y, f"o{i}") for i, y in enumerate(tf.nest.flatten(results))}


def variables_of(initial: Arrays) -> dict[str, Any]:
    return {name: tf.Variable(x, name=name) for name, x in initial.items()}


def batched(x: Any) -> list[int | None]:
    return [None, *x.shape[1:]] if x.ndim else []


def save_graph(f: Function, inputs: Arrays, initial: Arrays, path: Path) -> list[str]:
    with v1_graph() as built:
        feeds = {name: tf1.placeholder(x.dtype, batched(x), name) for name, x in inputs.items()}
        fetches = by_name(f(**feeds, **variables_of(initial)))
        tf1.global_variables_initializer()
    path.write_bytes(built.as_graph_def().SerializeToString(deterministic=True))
    return list(fetches)


def save_function(f: Function, inputs: Arrays, initial: Arrays, path: Path, strategy: Any = None) -> list[str]:
    module, given = tf.Module(), [strategy] if strategy else []
    with (strategy or tf.distribute.get_strategy()).scope():
        module.held = variables_of(initial)
    specs = {name: tf.TensorSpec(batched(x), x.dtype, name) for name, x in inputs.items()}

    @tf.function(autograph=False)  # type: ignore[untyped-decorator]
    def traced(**feeds: Any) -> Any:
        return by_name(f(*given, **feeds, **module.held))

    options = tf.saved_model.SaveOptions(experimental_custom_gradients=not strategy)  # It cannot trace all_reduce's.
    tf.saved_model.save(module, str(path), traced.get_concrete_function(**specs), options)
    return []


def case(
    plain: Function | None,
    forms: str = "v1 v2",
    state: dict[str, Any] | None = None,
    strategy: tuple[int, ...] = (),
    cut: bool = False,
    refused: str = "",
    **given: Any,
) -> Callable[[Function], None]:
    """A case with variables, whose shapes are in state, is called twice. One that is refused has no plain function."""

    def write(f: Function, form: str, folder: Path) -> None:
        rng = np.random.default_rng(zlib.crc32(f.__name__.encode()))
        inputs, initial, calls = draw(rng, given), draw(rng, state or {}), 2 if state else 1
        if form == "v1":
            fetch = save_graph(f, inputs, initial, folder / "model")
        else:
            fetch = save_function(f, inputs, initial, folder / "model", strategy and strategy_of(*strategy))
        held, tensors = variables_of(initial), tf.nest.map_structure(tf.constant, inputs)
        expected = [by_name(plain(**tensors, **held)) for _ in range(calls)][-1] if plain else {}
        arrays: dict[str, Any] = {"inputs": inputs, "expected": expected}
        for file, named in arrays.items():
            np.savez(folder / file, **named)
        (folder / "case.json").write_text(json.dumps({"fetch": fetch, "calls": calls, "cut": cut, "refused": refused}))

    def add(f: Function) -> None:
        for form in ["v2"] if strategy else forms.split():
            CASES[f"{form}_{f.__name__}"] = lambda folder, form=form: write(f, form, folder)  # type: ignore[misc]

    return add


def total(x: Any) -> Any:
    return tpu.cross_replica_sum(x)


def rows(x: Any, n: int) -> list[list[Any]]:
    """The inputs of n replicas, each of which takes one row."""
    return [[x[i]] for i in range(n)]


def each(f: Function, x: Any, n: int, **options: Any) -> Any:
    """The results of f for each row, stacked."""
    return tf.nest.map_structure(lambda *ys: tf.stack(ys), *tpu.replicate(f, rows(x, n), **options))


def gradient(f: Function, x: Any) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = f(x)
    return tape.gradient(y, x)


def nested(x: Any) -> Any:
    return {"a": x, "b": [x + 1, 3]}


def doubled_until(x: Any, measure: Function = tf.identity) -> Any:
    return tf1.while_loop(lambda _, y: measure(tf.reduce_sum(y * y)) < 90, lambda i, y: (i + 1, 2 * y), (0, x))[1]


def by_sign(x: Any) -> Any:
    return tf1.cond(x[0] > 0, lambda: tf.exp(x), lambda: x * x)


def scanned(x: Any) -> Any:
    return tf.scan(lambda a, b: tf.sin(a) * b + a, x)


def recurrence(x: Any, n: Any) -> Any:
    return tf1.while_loop(lambda i, _: i < n, lambda i, y: (i + 1, tf.sin(y) * x), (0, x), maximum_iterations=6)[1]


@case(lambda x: [nested(x), tf.tanh(x) * x], x=(2, 3))
def compile_nested(x: Any) -> Any:
    inner = tf.xla.experimental.compile(lambda pair, _: nested(pair["x"]), [{"x": x}, x])
    return inner, tf.xla.experimental.compile(lambda: tf.tanh(x) * inner["a"])


@case(lambda x, v, u: [x * 2, v.assign_add(x), u.assign(u * x)], state={"v": (3,), "u": (3,)}, x=(3,))
def compile_effects(x: Any, v: Any, u: Any) -> Any:
    def f(x: Any) -> Any:
        u.assign(u * x)  # which is not returned, but runs
        return x * 2, v.assign_add(x, read_value=False)

    (y,) = tf.xla.experimental.compile(f, [x])
    with tf.control_dependencies([y]):
        return y, v.read_value(), u.read_value()


@case(
    lambda x, n, v: [gradient(lambda x: recurrence(x, n), x), v.assign_add(3 * x)],
    "v1",
    {"v": (3,)},
    cut=True,
    x=(3,),
    n=4,
)
def compile_in_control_flow(x: Any, n: Any, v: Any) -> Any:
    def add() -> Any:
        v.assign_add(x)
        return 1

    def trip(i: Any) -> Any:
        return i + tf1.cond(i % 2 < 1, lambda: tf.xla.experimental.compile(add)[0], lambda: 1)

    with tf.control_dependencies([tf1.while_loop(lambda i: i < 5, trip, [0])]):
        return tf.xla.experimental.compile(lambda x: tf.gradients(recurrence(x, n), x), [x]), v.read_value()


@case(lambda x: [nested(x), tf.reduce_mean(x), tf.reduce_sum(x)], x=(2, 3))
def rewrite(x: Any) -> Any:
    tpu.initialize_system()
    status, ((mean,),) = tpu_library.split_compile_and_replicate(tf.reduce_mean, [[x]])
    with tf.control_dependencies([status.op]):
        return tpu.rewrite(nested, [x]), tf.identity(mean), tpu.rewrite(lambda: total(tf.reduce_sum(x)))


@case(lambda x, w: [x, x + 1, tf.fill([3], 3), x * w, tf.range(3)], x=(3, 2), w=(2,))
def replicate_nested(x: Any, w: Any) -> Any:
    ids = tpu.replicate(lambda: xla.xla_replica_id(), [[], [], []])
    return each(nested, x, 3), each(lambda row: row * w, x, 3), tf.stack([i for (i,) in ids])


@case(lambda x, y: [x @ y, [tf.reduce_sum(p) * tf.ones(1) for p in tf.split(x, 2)], x[:2], y + 1], x=(4, 3), y=(3, 4))
def shard(x: Any, y: Any) -> Any:
    product, sums = tpu.batch_parallel(lambda p: (p @ y, tf.reduce_sum(p)), [x], num_shards=2)
    options = {"input_shard_axes": [0, 1], "output_shard_axes": [0, 1], "outputs_from_all_shards": [False, True]}
    return product, tf.split(sums, 2), tpu.shard(lambda p, q: (p, q + 1), [x, y], 2, **options)


def plain_collectives(x: Any) -> Any:
    pairs, zero = tf.tile(x[:2] + x[2:], [2, 1]), tf.zeros([1, 4])
    swapped = tf.reshape(tf.transpose(tf.reshape(x, [2, 2, 2, 2]), [0, 2, 1, 3]), [4, 4])
    across = [tf.tile(f(x, 0, keepdims=True), [4, 1]) for f in (tf.reduce_max, tf.reduce_prod, tf.reduce_mean)]
    scattered = tf.reshape(x[::2] + x[1::2], [4, 2])
    return pairs, tf.concat([zero, x[:2], zero], 0), tf.transpose(x)[:, None], swapped, across, scattered


@case(plain_collectives, x=(4, 4))
def collectives(x: Any) -> Any:
    def f(row: Any) -> Any:
        return (
            tpu.cross_replica_sum(row, [[0, 2], [1, 3]]),
            tpu_ops.collective_permute(row, [[0, 1], [1, 2]]),
            tpu_ops.all_to_all(row[:, None], 1, 0, 4),
            tpu_ops.all_to_all(row, 0, 0, 2, [[0, 1], [2, 3]]),
            *[xla.xla_all_reduce(row, [[0, 1, 2, 3]], op, "CrossReplica") for op in ("Max", "Mul", "Mean")],
            xla.xla_reduce_scatter(row, [[0, 1], [2, 3]], 0, "Add"),
        )

    return each(f, x, 4)


def plain_keyed(x: Any) -> Any:
    everyone = [tf.tile(y[None], [4, 1]) for y in (tf.reduce_mean(x, 0), tf.reshape(x, [-1]))]
    return everyone, tf.transpose(x), tf.reduce_sum(x, 0)[:, None], tf.tile(tf.minimum(x[:2], x[2:]), [2, 1])


@case(plain_keyed, x=(4, 4))
def keyed_collectives(x: Any) -> Any:
    def f(row: Any) -> Any:
        keys = {"input": row, "group_size": 4, "group_key": 1, "instance_key": 1, "ordering_token": []}
        size, key = raw.CollectiveAssignGroupV2(group_assignment=[[0, 2], [1, 3]], device_index=0, base_key=1)
        return (
            raw.CollectiveReduceV2(**keys, merge_op="Add", final_op="Div"),
            raw.CollectiveGatherV2(**keys),
            raw.CollectiveAllToAllV2(**keys),
            raw.CollectiveReduceScatterV2(**keys, merge_op="Add", final_op="Id"),
            raw.CollectiveReduceV2(**keys | {"group_size": size, "group_key": key}, merge_op="Min", final_op="Id"),
        )

    return each(f, x, 4)


def plain_inner_gradients(x: Any) -> Any:
    moved = gradient(lambda x: tf.sin(x[:1]) * x[1:], x)
    return gradient(lambda x: tf.sin(x * tf.reduce_sum(x, 0)), x), moved, gradient(tf.nn.silu, x)


@case(plain_inner_gradients, x=(2, 3))
def inner_gradients(x: Any) -> Any:
    parts = (lambda y: tf.sin(y * total(y)), lambda y: tf.sin(tpu_ops.collective_permute(y, [[0, 1]])) * y, tf.nn.silu)
    return each(lambda row: [tf.gradients(f(row), row)[0] for f in parts], x, 2)


def plain_inner_control_flow(x: Any) -> Any:
    return [tf.stack([tf.squeeze(f(y)) for y in x]) for f in (by_sign, doubled_until, tf.cumsum)], doubled_until(x)


@case(plain_inner_control_flow, x=(4, 3))
def inner_control_flow(x: Any) -> Any:
    return each(lambda y: (by_sign(y), doubled_until(y), tf.scan(tf.add, y), doubled_until(y, total)), x, 4)


@case(lambda x, n: [gradient(lambda x: recurrence(x, n), x) * tf.reduce_sum(x, 0)], x=(2, 3), n=4)
def inner_loop_gradient(x: Any, n: Any) -> Any:
    return each(lambda row: tf.gradients(recurrence(row, n), row)[0] * total(row), x, 2)


def normalised(x: Any, n: Any, step: Function) -> Any:
    def trip(i: Any, y: Any) -> Any:
        return i + 1, tf1.cond(i % 2 < 1, lambda: tf.reshape(step(y, x), tf.shape(y)), lambda: y + 1)

    return tf1.while_loop(lambda i, _: i < n, trip, (0, x))[1]


@case(lambda x, n: normalised(x, n, lambda y, x: y / tf.reduce_sum(y * y) + x[0]), x=(4, 3), n=3)
def outer_control_flow(x: Any, n: Any) -> Any:
    return normalised(x, n, lambda y, x: tpu.shard(lambda p: p / total(tf.reduce_sum(p * p)) + x[0], [y], 2)[0])


def descend(x: Any, w: Any, mean: Function = tf.identity) -> Any:
    return w.assign_sub(0.1 * mean(gradient(lambda w: tf.reduce_mean(tf.tanh(x @ w)), tf.identity(w))))


@case(lambda x, w: [descend(x, w) for _ in range(3)][-1], state={"w": (3, 2)}, x=(4, 3))
def training(x: Any, w: Any) -> Any:
    def steps(part: Any) -> Any:
        return training_loop.repeat(3, lambda: descend(part, w, lambda dw: total(dw) / 2).op)

    with tf.control_dependencies(tf.nest.flatten(tpu.shard(steps, [x], 2))):
        return w.read_value()


def plain_own_variables(x: Any, a: Any, b: Any, shared: Any) -> Any:
    return tf.stack([a.assign_add(x[0]), b.assign_add(x[1])]) * shared, a, b, shared.assign(x[0] + shared)


@case(plain_own_variables, state={"a": (3,), "b": (3,), "shared": (3,)}, x=(2, 3))
def own_variables(x: Any, a: Any, b: Any, shared: Any) -> Any:
    own = raw.TPUReplicatedInput(inputs=[a.handle, b.handle], is_mirrored_variable=True)
    packed = raw.TPUReplicatedInput(inputs=[shared.handle], is_packed=True)

    def f(row: Any) -> Any:
        with tf.control_dependencies([raw.AssignAddVariableOp(resource=own, value=row)]):
            y = raw.ReadVariableOp(resource=own, dtype=tf.float32) * shared
        with tf.control_dependencies([y]):
            return y, raw.AssignAddVariableOp(resource=packed, value=row)

    y = each(f, x, 2)
    with tf.control_dependencies(y):
        return y, a.read_value(), b.read_value(), shared.read_value()


def plain_padded(x: Any) -> Any:
    return [[p - tf.reduce_mean(p) + tf.reduce_sum(x), tf.shape(p)[0]] for p in (x[:3], x[3:])] * 2


@case(plain_padded, x=(8,))
def padded(x: Any) -> Any:
    def f(part: Any) -> Any:
        return part - tf.reduce_mean(part) + total(tf.reduce_sum(part)), tf.shape(part)[0]

    parts = [[x[:3]], [x[3:]]]
    unbounded = [tf.TensorShape([None])]
    rounded = tpu.replicate(f, parts, maximum_shapes=unbounded, padding_spec=tpu.PaddingSpec.POWER_OF_TWO)
    return tpu.replicate(f, parts, maximum_shapes=[tf.TensorShape([9])]), rounded


@case(lambda x: [tf.reduce_sum(x[:3]) / 5, tf.reduce_mean(x[3:])], x=(8,))
def visible_padding(x: Any) -> Any:
    options = tpu.XLAOptions(enable_xla_dynamic_padder=False)
    bounds = [tf.TensorShape([5])]
    return tpu.replicate(tf.reduce_mean, [[x[:3]], [x[3:]]], maximum_shapes=bounds, xla_options=options)


@case(lambda x, n: tf.reshape(x, [2, n, -1]) + tf.reduce_sum(x), cut=True, x=(2, 6), n=3)
def shape_from_an_input(x: Any, n: Any) -> Any:
    return each(lambda row: tf.reshape(row, [n, -1]) + total(tf.reduce_sum(row)), x, 2)


def positives(row: Any) -> Any:
    return tf.boolean_mask(row, row > 0)


@case(lambda x: [positives(y) for y in x], cut=True, x=(2, 7))
def sizes_from_data(x: Any) -> Any:
    return tpu.replicate(positives, rows(x, 2))


@case(lambda x: tf.sort(x * 2) + tf.reduce_sum(x, 0), x=(2, 3))
def outside_compilation(x: Any) -> Any:
    return each(lambda row: tpu.outside_compilation(tf.sort, row * 2) + total(row), x, 2)


def plain_partitioned(x: Any, a: Any, b: Any) -> Any:
    y = x @ tf.concat([a, b], 1)
    return y[:, :2], y[:, 2:], a.assign(a * 2), b.assign(b * 2)


@case(plain_partitioned, state={"a": (3, 2), "b": (3, 2)}, x=(4, 3))
def partitioned(x: Any, a: Any, b: Any) -> Any:
    whole = raw.TPUPartitionedInputV2(inputs=[a.handle, b.handle], partition_dims=[1, 2])

    def f(x: Any) -> Any:
        w = xla_sharding.split(raw.ReadVariableOp(resource=whole, dtype=tf.float32), 1, 2, True, [3, 4])
        return xla_sharding.replicate(x, True) @ w, raw.AssignVariableOp(resource=whole, value=w * 2)

    (y,) = tpu.rewrite(f, [raw.TPUPartitionedInput(inputs=tf.split(x, 2))], device_assignment=assignment(1, 2))
    with tf.control_dependencies([y]):
        return raw.TPUPartitionedOutput(inputs=y, num_splits=2, partition_dim=1), a.read_value(), b.read_value()


@case(lambda x, v: [x[:2, 2:], tf.pad(v[2:, :2], [[0, 1], [0, 0]]), x, v.assign(x)], state={"v": (3, 4)}, x=(3, 4))
def tiles(x: Any, v: Any) -> Any:
    cut, join = {"N": 4, "num_splits": [2, 2], "paddings": [1, 0]}, {"num_concats": [2, 2], "paddings": [1, 0]}
    parts, read = raw.XlaSplitND(input=x, **cut), raw.ReadVariableXlaSplitND(resource=v.handle, T=tf.float32, **cut)
    with tf.control_dependencies(read):
        write = raw.AssignVariableXlaConcatND(resource=v.handle, inputs=parts, **join)
    with tf.control_dependencies([write]):
        return parts[1], read[2], raw.XlaConcatND(inputs=parts, **join), v.read_value()


def plain_served(x: Any, w: Any) -> Any:
    return tf.tanh(x @ w) + (tf.reduce_sum(x) + 3 * tf.reduce_sum(x[0]))


@case(plain_served, "v2", {"w": (3, 2)}, x=(5, 3))
def served(x: Any, w: Any) -> Any:
    """The form that the TPU inference converter writes. The sum shows the rows that fill up the batch."""

    def call(op: Function, f: Function, x: Any, arguments: Function) -> Any:
        traced = tf.function(f, autograph=False).get_concrete_function(tf.TensorSpec([None, 3]))
        return op(f=traced, Tout=[tf.float32], **arguments(x, traced.captured_inputs))[0]

    def on_tpu(x: Any) -> Any:
        return tpu.rewrite(lambda x: tf.tanh(x @ raw.GuaranteeConst(input=w)) + tf.reduce_sum(x), [x])

    def placed(x: Any) -> Any:
        core = raw.TPUOrdinalSelector()
        return call(raw.TPUPartitionedCall, on_tpu, x, lambda x, held: {"args": [x, *held], "device_ordinal": core})

    sizes = {"num_batch_threads": 1, "max_batch_size": 8, "batch_timeout_micros": 1, "allowed_batch_sizes": [2, 8]}
    return call(raw.BatchFunction, placed, x, lambda x, held: {"in_tensors": [x], "captured_tensors": held, **sizes})


def distributed(strategy: Any, parts: list[Any]) -> Any:
    return strategy.experimental_distribute_values_from_function(lambda c: parts[c.replica_id_in_sync_group])


def plain_strategy_run(x: Any, w: Any) -> Any:
    return (
        x @ w + tf.repeat([0.0, 1, 2, 3], 2)[:, None],
        tf.reduce_mean(x, 0),
        tf.tile(x, [4, 1]),
        tf.tile(x > 0, [4, 1]),
    )


@case(plain_strategy_run, state={"w": (3, 2)}, strategy=(4,), x=(8, 3))
def strategy_run(strategy: Any, x: Any, w: Any) -> Any:
    def f(part: Any) -> Any:
        replica = tf.distribute.get_replica_context()
        y = part @ w + tf.cast(replica.replica_id_in_sync_group, tf.float32)
        return (
            y,
            replica.all_reduce("mean", tf.reduce_mean(part, 0)),
            [replica.all_gather(p, 0) for p in (part, part > 0)],
        )

    y, mean, gathered = strategy.run(f, [distributed(strategy, tf.split(x, 4))])
    return strategy.gather(y, 0), strategy.reduce("mean", mean, None), [strategy.gather(p, 0) for p in gathered]


@case(descend, state={"w": (3, 2)}, strategy=(2,), x=(5, 3))
def strategy_training(strategy: Any, x: Any, w: Any) -> Any:
    def step(part: Any) -> None:
        replica = tf.distribute.get_replica_context()
        share = tf.cast(tf.shape(part)[0] / tf.shape(x)[0], tf.float32)
        descend(part, w, lambda dw: replica.all_reduce("sum", dw * share))

    strategy.run(step, [distributed(strategy, [x[:3], x[3:]])])
    return w.read_value()


@case(lambda x: tf.exp(x) + 1, strategy=(2, 2), x=(4, 4))
def strategy_cores(strategy: Any, x: Any) -> Any:
    def f(part: Any) -> Any:
        y = tf.exp(strategy.experimental_split_to_logical_devices(part, [1, 2]))
        return strategy.experimental_assign_to_logical_device(y, 1) + 1

    return strategy.gather(strategy.run(f, [distributed(strategy, tf.split(x, 2))]), 0)


@case(lambda x, v: (x + v.assign_add(x[0])) * 2, state={"v": (3,)}, x=(2, 3))
def after_a_write(x: Any, v: Any) -> Any:
    with tf.control_dependencies([v.assign_add(x[0])]):
        (y,) = each(lambda row: row + v, x, 2)
    return each(lambda row: row * 2, y, 2)


@case(lambda x: tf.stack([gradient(scanned, row) for row in x]) + tf.reduce_sum(x, 0), x=(2, 5))
def inner_scan_gradient(x: Any) -> Any:
    return each(lambda row: tf.gradients(scanned(row), row)[0] + total(row), x, 2)


@case(lambda x: [tf.stack([tf.reduce_sum(tf.range(tf.exp(row[0]) * 5)) for row in x])], "v1", cut=True, x=(2, 3))
def cut_in_each_replica(x: Any) -> Any:
    return each(lambda row: tf.reduce_sum(tf.range(tf.exp(row[0]) * 5)), x, 2)


@case(lambda x: tf.fill([2], tf.reduce_sum(tf.range(x[0])) + tf.reduce_sum(tf.range(x[1]))), "v1", cut=True, x=[3, 5])
def bounded(x: Any) -> Any:
    return each(lambda n: total(tf.reduce_sum(tf.range(xla.xla_set_bound(n, 9)))), x, 2)


@case(lambda: [[False, True]], "v1")
def seeded_draws() -> Any:
    first, second = tpu.replicate(lambda: tf.random.uniform([64], seed=3), [[], []])
    alone = tf.random.uniform([64], seed=3)
    return tf.reduce_any(tf.equal(first, second)), tf.reduce_all(tf.equal(first, alone))


@case(None, refused="InfeedDequeueTuple", x=(2, 3))
def infeed(x: Any) -> Any:
    return each(lambda row: row + raw.InfeedDequeueTuple(dtypes=[tf.float32], shapes=[[3]])[0], x, 2)


@case(None, refused="OutfeedEnqueue", x=(2, 3))
def outfeed(x: Any) -> Any:
    return each(lambda row: (raw.OutfeedEnqueue(input=row), row)[1], x, 2)


@case(None, "v1", refused="replicas 0 and 1 differ in argument 0", x=(5,))
def unequal_shapes(x: Any) -> Any:
    return tpu.replicate(tf.reduce_sum, [[x[:2]], [x[2:]]])


@case(None, "v1", refused="the tile of each of a replica's cores", x=(2, 4))
def map_over_tiles(x: Any) -> Any:
    def f(x: Any) -> Any:
        return tpu_replication.experimental_map_outside_compilation(tf.cumsum, xla_sharding.split(x, 1, 2, True))

    return tpu.rewrite(f, [x], device_assignment=assignment(1, 2))


@case(None, "v1", refused="leave out replica 1", x=(2, 3))
def bad_groups(x: Any) -> Any:
    return each(lambda row: tpu.cross_replica_sum(row, [[0]]), x, 2)


@case(None, "v1", refused="replicas cannot be compiled as one program", x=(2, 3))
def collective_after_a_cut(x: Any) -> Any:
    return each(lambda row: total(tf.reduce_sum(tf.range(tf.exp(row[0]) * 5))), x, 2)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name, write in CASES.items():
            (Path(scratch) / name).mkdir()
            write(Path(scratch) / name)
        write_archive(Path(scratch), "clusters.zip")


if __name__ == "__main__":
    main()
