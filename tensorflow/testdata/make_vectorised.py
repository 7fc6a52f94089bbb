"""Writes vectorised.zip: loops and branches under tf.vectorized_map, in each form that TensorFlow gives them.

Usage: "$(bench/peers.sh tensorflow)" tensorflow/testdata/make_vectorised.py

The folders are like those of cases.zip, and are named FORM_PROGRAM. Expected values come from running the
program eagerly, one row after another. The nodes of a GraphDef are renamed, so that no name gives a hint.
"""

import json
import tempfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from case import Arrays, draw
from graphs import v1_graph
from make_cases import write_archive
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

tf1 = tf.compat.v1
Function = Callable[..., Any]


@dataclass(frozen=True)
class Program:
    """A function of x and n, which have a row for each example, and of the shared w."""

    f: Function
    forms: Sequence[str]
    by_row: bool = False  # Each result has a row for each example, which depends on no other.


PROGRAMS: dict[str, Program] = {}
INPUTS = {"x": (6, 3), "n": [3, 0, 1, 5, 2, 5], "w": (3, 3)}
CUT = {"gradient_around_loop"}


def whole(forms: str) -> Callable[[Function], None]:
    def add(f: Function) -> None:
        PROGRAMS[f.__name__] = Program(f, forms.split())

    return add


def by_row(forms: str) -> Callable[[Function], None]:
    def add(f: Function) -> None:
        PROGRAMS[f.__name__] = Program(lambda x, n, w: each(lambda row: f(*row, w), (x, n)), forms.split(), True)

    return add


def each(f: Function, rows: Any) -> Any:
    if not tf.executing_eagerly():
        return tf.vectorized_map(f, rows, warn=False)
    count = len(tf.nest.flatten(rows)[0])
    results = [f(tf.nest.map_structure(lambda x, i=i: x[i], rows)) for i in range(count)]
    return tf.nest.map_structure(lambda *ys: tf.stack(ys), *results)


def gradient(f: Function, *xs: Any) -> Any:
    """A loss that is made of f's result, and its gradients."""
    with tf.GradientTape() as tape:
        tape.watch(xs)
        loss = tf.reduce_sum(tf.sin(f(*xs)))
    found = tape.gradient(loss, xs) if tf1.control_flow_v2_enabled() else tf1.gradients(loss, xs)
    return [tf.convert_to_tensor(y) for y in (loss, *found)]


def jacobian(f: Function, x: Any) -> Any:
    """Of a function that gives three numbers."""
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        y = f(x)
    if tf1.control_flow_v2_enabled():
        return tape.jacobian(y, x, experimental_use_pfor=not tf.executing_eagerly())
    dense = y * 1  # TF1 cannot take the sparse gradient of a gather into a loop.
    return each(lambda i: tf1.gradients(tf.gather(dense, i), x)[0], tf.range(3))


def repeat(n: Any, step: Function, start: Any, limit: int | None = None) -> Any:
    return tf.while_loop(lambda i, _: i < n, lambda i, s: (i + 1, step(i, s)), (0, start), maximum_iterations=limit)[1]


def cell(h: Any, x: Any, w: Any) -> Any:
    return tf.tanh(tf.linalg.matvec(w, h) + x)


@by_row("saved v1 frozen pruned")
def recurrent(x: Any, n: Any, w: Any) -> Any:
    """The counter is the same in all rows that go on, but not in the result."""
    return tf.while_loop(lambda i, _: i < n, lambda i, h: (i + 1, cell(h, x, w) * tf.gather(x, i % 3)), (0, x))


@by_row("saved pruned")
def converging(x: Any, _: Any, w: Any) -> Any:
    return tf.while_loop(lambda h: tf.reduce_sum(h * h) > 0.01, lambda h: [0.3 * cell(h, 0.0, w)], [x])


@by_row("saved v1 frozen")
def nested(x: Any, n: Any, w: Any) -> Any:
    """TensorFlow cannot run its own TF1 form of this, which stores the inner loop's rows past the end."""

    def halve(v: Any) -> Any:
        return tf.while_loop(lambda u: tf.reduce_max(tf.abs(u)) > 0.2, lambda u: [u / 2], [v])[0]

    return repeat(n, lambda i, h: halve(cell(h, x, w)) + repeat(i, lambda _, s: s * 0.5, h), x)


@by_row("v1 frozen")
def uneven_in_even(x: Any, n: Any, w: Any) -> Any:
    return repeat(3, lambda _, h: repeat(n, lambda _, s: cell(s, x, w), h), x)


@by_row("saved v1 pruned")
def even_in_uneven(x: Any, n: Any, w: Any) -> Any:
    return repeat(n, lambda _, h: repeat(2, lambda _, s: cell(s, x, w), h), x)


@by_row("v1 pruned")
def even_by_data(x: Any, _: Any, w: Any) -> Any:
    """All rows make the same number of trips, which only the running program knows."""
    return repeat(2 + tf.reduce_sum(tf.cast(w > 0, tf.int32)), lambda _, h: cell(h, x, w), x)


@by_row("saved frozen")
def branches(x: Any, n: Any, w: Any) -> Any:
    def checked() -> Any:
        with tf.control_dependencies([tf.Assert(n < 3, ["too large", n])]):
            return x * tf.gather(x, n)

    return (
        tf.cond(n < 3, checked, lambda: w[0]),
        tf.switch_case(n % 3, [lambda: x + 1, lambda: cell(x, x, w), lambda: tf.cumsum(x)]),
    )


@by_row("saved frozen")
def branch_in_loop(x: Any, n: Any, w: Any) -> Any:
    def step(_: Any, h: Any) -> Any:
        return tf.cond(h[0] > 0, lambda: h - 1, lambda: cell(h, x, w))

    return repeat(n, step, x), repeat(4, step, x)


@by_row("frozen")
def even_branch_in_uneven(x: Any, n: Any, w: Any) -> Any:
    """Freezing lists what the inner branch takes of x after the first nodes of that branch."""

    def step(i: Any, h: Any) -> Any:
        return tf.cond(h[0] > 0, lambda: h, lambda: tf.cond(i > 0, lambda: h + 1, lambda: cell(h, x, w)))

    return repeat(n, step, x)


@whole("v1")
def reference_in_loop(x: Any, n: Any, w: Any) -> Any:
    """pfor carries what it reads of a reference variable in the state."""
    table = w
    if not tf.executing_eagerly():
        table = tf.identity(tf1.assign(tf1.Variable(tf.zeros([3, 3]), use_resource=False), w))
    return each(lambda row: repeat(row[1], lambda i, h: h * tf.gather(table, i % 3), row[0]), (x, n))


@by_row("saved v1")
def fixed_shapes_only(x: Any, n: Any, w: Any) -> Any:
    """A factorisation needs fixed lengths, and so does the loop by which pfor runs an op that it has no rule for."""

    def step(i: Any, h: Any) -> Any:
        lower = tf.linalg.cholesky(tf.eye(3) + h[:, None] * h)
        return cell(lower[:, 0], x, w) + tf.roll(h, i + n, 0)

    return repeat(n, step, x)


@by_row("v1")
def array_in_even_loop(x: Any, _: Any, w: Any) -> Any:
    return tf.scan(lambda h, v: cell(h, v, w), x, x)


@by_row("saved")
def array_in_uneven_loop(x: Any, n: Any, _: Any) -> Any:
    start = tf.TensorArray(tf.float32, 5, element_shape=[3]).unstack(tf.tile(x[None], [5, 1]))
    return repeat(n, lambda i, a: a.write(i, x * tf.cast(i + n, tf.float32)), start).stack()


@whole("saved v1")
def shared_array_read(x: Any, n: Any, w: Any) -> Any:
    rows = tf.TensorArray(tf.float32, 3, clear_after_read=False).unstack(w)
    return each(lambda row: repeat(row[1], lambda i, h: h * 0.5 + rows.read(i % 3), row[0]), (x, n))


@by_row("v1 pruned")
def own_array_read(x: Any, n: Any, _: Any) -> Any:
    items = tf.TensorArray(tf.float32, 3, clear_after_read=False).unstack(x)
    return repeat(n, lambda i, s: s * 0.5 + items.read(i % 3), 1.0)


@by_row("v1")
def gradient_within(x: Any, _: Any, w: Any) -> Any:
    """In TF1 the rows share stacks, which hold a value of each."""
    return gradient(lambda x: repeat(3, lambda _, h: tf.sin(h * x) * w[0], x), x)


@whole("v1")
def jacobian_of_scan(x: Any, _: Any, w: Any) -> Any:
    return jacobian(lambda x: tf.scan(lambda h, v: cell(h, v, w), x)[-1], x)


@whole("saved v1")
def jacobian_of_uneven_loop(x: Any, n: Any, w: Any) -> Any:
    """Nothing bounds the stacks of the gradient."""
    return jacobian(lambda x: repeat(n[0], lambda _, h: cell(h, x, w), x), x[0])


@whole("saved")
def gradient_around_branch(x: Any, _: Any, w: Any) -> Any:
    def run(x: Any, w: Any) -> Any:
        return each(lambda v: tf.cond(v[0] > 0, lambda: cell(v, v, w), lambda: v * w[0]), x)

    return gradient(run, x, w)


@whole("saved")
def gradient_around_loop(x: Any, n: Any, w: Any) -> Any:
    def run(x: Any, w: Any) -> Any:
        return each(lambda row: repeat(row[1], lambda _, h: cell(h, row[0], w), row[0], 8), (x, n))

    return gradient(run, x, w)


@whole("saved v1")
def loop_in_shared_branch(x: Any, n: Any, w: Any) -> Any:
    def run() -> Any:
        return each(lambda row: repeat(row[1], lambda _, h: cell(h, row[0], w), row[0]), (x, n))

    return tf.cond(n[0] > 0, run, lambda: x)


@by_row("v1")
def map_within(x: Any, n: Any, _: Any) -> Any:
    return repeat(n, lambda _, h: each(lambda v: tf.sin(v * x[0]) + 0.1, h), x)


@whole("saved v1")
def partition_by_hand(x: Any, n: Any, _: Any) -> Any:
    """These stand beside a vectorised map, and look like its branches, but work across the rows of a part."""

    def by_parts(f: Function) -> Any:
        places = tf.dynamic_partition(tf.range(tf.shape(x)[0]), tf.cast(n > 1, tf.int32), 2)
        return tf.dynamic_stitch(places, [f(tf.gather(x, rows)) for rows in places])

    counts = by_parts(lambda part: tf.fill(tf.shape(part), tf.size(part)))
    return each(tf.sin, x), counts, by_parts(tf.function(lambda part: part[::-1], autograph=False))


@by_row("saved v1")
def draws(x: Any, n: Any, _: Any) -> Any:
    """The mean of many draws, rounded, is 2 on each trip."""
    return repeat(n, lambda _, s: s + tf.round(tf.reduce_mean(tf.random.uniform([2000], 1, 3))), x[0])


@whole("saved v1")
def draws_in_test(x: Any, *_: Any) -> Any:
    """Half of all tries succeed. The tries have a mean of 2 and a variance of 2, if the rows draw independently."""
    if tf.executing_eagerly():
        return 2.0, 2.0
    ones = tf.ones(6000) + 0 * x[0, 0]
    tries = each(lambda one: tf.while_loop(lambda _: tf.random.uniform([]) < 0.5, lambda i: [i + 1], [one]), ones)
    return tf.round(tf.reduce_mean(tries)), tf.round(tf.math.reduce_variance(tries))


@by_row("saved frozen")
def windows(x: Any, n: Any, w: Any) -> Any:
    """pfor computes the shape of a slice from its offsets."""
    return tf.slice(w * x, [n % 2, 0], [2, -1])


def results(f: Function, inputs: dict[str, Any]) -> dict[str, Any]:
    return {f"o{i}": tf.convert_to_tensor(y) for i, y in enumerate(tf.nest.flatten(f(*map(inputs.get, INPUTS))))}


def specs(inputs: Arrays) -> dict[str, Any]:
    """The number of rows is open."""
    return {k: tf.TensorSpec(x.shape if k == "w" else (None, *x.shape[1:]), x.dtype, k) for k, x in inputs.items()}


def renamed(graph: Any, kept: Sequence[str]) -> Any:
    names = {node.name: node.name if node.name in kept else f"v{i}" for i, node in enumerate(graph.node)}
    frames: dict[bytes, bytes] = {}
    for node in graph.node:
        node.name = names[node.name]
        for i, text in enumerate(node.input):
            name, colon, output = text.removeprefix("^").partition(":")
            node.input[i] = "^" * text.startswith("^") + names[name] + colon + output
        if "frame_name" in node.attr:
            node.attr["frame_name"].s = frames.setdefault(node.attr["frame_name"].s, b"f%d" % len(frames))
        for hint in ("_class", "_output_shapes"):
            node.attr.pop(hint, None)
    return graph


def graph_of(form: str, f: Function, inputs: Arrays, fetch: Sequence[str]) -> Any:
    """v1 has TF1's control flow, and pruned only what its results need of that. frozen is a tf.function, lowered."""

    def named(**feeds: Any) -> list[Any]:
        return [tf.identity(y, name) for name, y in results(f, feeds).items()]

    if form == "frozen":
        function = tf.function(named, autograph=False).get_concrete_function(**specs(inputs))
        return convert_variables_to_constants_v2(function).graph.as_graph_def()
    with v1_graph() as built:
        named(**{k: tf1.placeholder(s.dtype, s.shape, k) for k, s in specs(inputs).items()})
    graph = built.as_graph_def()
    return tf1.graph_util.extract_sub_graph(graph, [*fetch, *inputs]) if form == "pruned" else graph


def write(name: str, form: str, folder: Path) -> None:
    f, inputs = PROGRAMS[name].f, draw(np.random.default_rng(zlib.crc32(name.encode())), INPUTS)
    expected = {k: y.numpy() for k, y in results(f, {k: tf.constant(x) for k, x in inputs.items()}).items()}
    fetch = [] if form == "saved" else list(expected)
    folder.mkdir()
    if fetch:
        graph = renamed(graph_of(form, f, inputs, fetch), [*fetch, *inputs])
        graph.node.add(name="init", op="NoOp")
        (folder / "model").write_bytes(graph.SerializeToString(deterministic=True))
    else:
        function = tf.function(lambda **feeds: results(f, feeds), autograph=False)
        tf.saved_model.save(tf.Module(), str(folder / "model"), function.get_concrete_function(**specs(inputs)))
    np.savez(folder / "inputs", allow_pickle=False, **inputs)
    np.savez(folder / "expected", allow_pickle=False, **expected)
    how = {"feed": list(inputs), "fetch": fetch, "calls": 1, "cut": name in CUT, "by_row": PROGRAMS[name].by_row}
    (folder / "case.json").write_text(json.dumps(how))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name, program in PROGRAMS.items():
            for form in program.forms:
                write(name, form, Path(scratch) / f"{form}_{name}")
        write_archive(Path(scratch), "vectorised.zip")


if __name__ == "__main__":
    main()
