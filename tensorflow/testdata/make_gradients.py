"""Writes gradients.zip: SavedModels with custom gradients, and what TensorFlow 2.19's GradientTape makes of them.

Usage: "$(bench/peers.sh tensorflow)" tensorflow/testdata/make_gradients.py

Each model takes x and gives y. expected.npz has x, y, the gradient of sum(sin y) in x as "first" and in the
variable w as "w", and as "second" the gradient in x of the sum of the first's squares, if TensorFlow has one.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from make_cases import write_archive

Function = Callable[..., Any]
custom_gradient: Callable[[Function], Function] = tf.custom_gradient
function: Callable[[Function], Function] = tf.function

X = np.array([0.3, -1.2, 0, 1.7], np.float32)
w = tf.Variable([0.5, -1.5, 2, 0.25], name="w")
feedback = tf.Variable([3.0, 1, -2, 4], name="feedback")
state = tf.Variable([1.0, 2, 3, 4], name="state")
MODELS: dict[str, tuple[Function, bool]] = {}


def held(f: Function) -> Function:
    MODELS[f.__name__] = f, True
    return f


@custom_gradient
def rounded(x: Any) -> Any:
    return tf.round(x), lambda dy: 3 * dy


@custom_gradient
def skewed(x: Any) -> Any:
    """Its rule captures a tensor that the result needs, and one that it does not."""
    e, gate = tf.exp(x), tf.cos(x)
    return e + 1, lambda dy: dy * e * gate


@held
def captures(x: Any) -> Any:
    return skewed(x * w) + rounded(x)


@held
def clipped(x: Any) -> Any:
    return 5 * custom_gradient(lambda x: (tf.identity(x), lambda dy: tf.clip_by_norm(dy, 0.5)))(x * w)


@held
def several(x: Any) -> Any:
    @custom_gradient
    def pair(a: Any, n: Any, b: Any, c: Any) -> Any:
        return (a * b, tf.cast(n, tf.float32) * tf.sqrt(c)), lambda da, db: (da - db, None, a * db, None)

    first, second = pair(x, tf.size(x), x * w, x * x)
    return first + 2 * second


@held
def variables(x: Any) -> Any:
    @custom_gradient
    def layer(x: Any) -> Any:
        def rule(dy: Any, variables: Any) -> Any:
            return dy * feedback + dy * w, [7 * dy * x]

        return x * w, rule

    return layer(x)


@held
def control_flow(x: Any) -> Any:
    outer = tf.tanh(x)

    def trip(i: Any, y: Any) -> Any:
        y = custom_gradient(lambda y: (y * y / 4, lambda dy: dy * y * outer))(y)
        return i + 1, tf.cond(i % 2 == 0, lambda: skewed(y * w / 4), lambda: rounded(y) + outer)

    return tf.while_loop(lambda i, _: i < tf.cast(x[3] * 2, tf.int32), trip, (0, x), maximum_iterations=5)[1]


@held
def nested_calls(x: Any) -> Any:
    inner = function(skewed)
    return inner(inner(x * w) / 4)


@held
def rule_with_a_rule(x: Any) -> Any:
    return custom_gradient(lambda x: (x * x, lambda dy: dy * rounded(x)))(x * w)


@held
def library(x: Any) -> Any:
    return tf.nn.silu(x * w, 1.5) + tf.recompute_grad(lambda x: tf.abs(x) * w)(x) + tf.grad_pass_through(tf.floor)(x)


@held
def some_rows(x: Any) -> Any:
    def rule(dy: Any) -> Any:
        return tf.IndexedSlices(dy, tf.constant([1, 1, 3, 0]), tf.constant([4]))

    return custom_gradient(lambda x: (2 * x, rule))(x * w)


@held
def complex_numbers(x: Any) -> Any:
    z = custom_gradient(lambda z: (z * z, lambda dz: dz * z * (1 + 2j)))(tf.complex(x, x * w))
    return tf.math.real(z) + 3 * tf.math.imag(z)


@held
def overridden(x: Any) -> Any:
    y = x * w
    with tf.compat.v1.get_default_graph().gradient_override_map({"Round": "Identity", "Floor": "Neg"}):
        return tf.round(y) + 2 * tf.floor(y)


@held
def written(x: Any) -> Any:
    state.assign(x * w)
    return state * x * w


@held
def unsupported_rule(x: Any) -> Any:
    def script(x: Any) -> Any:
        return tf.cast(tf.strings.unicode_script(tf.cast(x, tf.int32)), tf.float32)

    return custom_gradient(lambda x: (2 * x, lambda dy: dy * script(x)))(x * w)


@held
def rule_that_cuts(x: Any) -> Any:
    return custom_gradient(lambda x: (2 * x, lambda dy: dy * tf.reduce_sum(x[x > 0])))(x * w)


@held
def rule_that_writes(x: Any) -> Any:
    return custom_gradient(lambda x: (2 * x, lambda dy: state.assign_add(dy) * 1))(x * w)


MODELS["dropped_silu"] = lambda x: tf.nn.silu(x * w, 1.5), False
MODELS["dropped_aside"] = lambda x: x * w * (rounded(tf.stop_gradient(x)) + tf.cast(rounded(x) > 0, x.dtype)), False
MODELS["dropped"] = lambda x: rounded(x * w), False


def expected(f: Function) -> dict[str, Any]:
    x = tf.constant(X)
    with tf.GradientTape() as outer:
        outer.watch(x)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = f(x)
            loss = tf.reduce_sum(tf.sin(y))
        first, weight = map(tf.convert_to_tensor, tape.gradient(loss, [x, w]))
        size = tf.reduce_sum(first * first)
    return {"x": x, "y": y, "first": first, "w": weight, "second": outer.gradient(size, x)}


def first_only(f: Function) -> dict[str, Any]:
    x = tf.constant(X)
    y = f(x)
    first, weight = map(tf.convert_to_tensor, tf.gradients(tf.reduce_sum(tf.sin(y)), [x, w]))
    return {"x": x, "y": y, "first": first, "w": weight}


def write(name: str, folder: Path) -> None:
    f, holds = MODELS[name]
    root = tf.Module()
    root.state = [w, feedback, state]
    signature = tf.function(lambda x: {"y": f(x)}).get_concrete_function(tf.TensorSpec([4], name="x"))
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=holds)
    tf.saved_model.save(root, str(folder / "model"), signature, options)
    differentiate = first_only if name in ("library", "unsupported_rule", "rule_that_writes") else expected
    np.savez(folder / "expected", **function(lambda: differentiate(function(f)))())


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in MODELS:
            write(name, Path(scratch) / name)
        write_archive(Path(scratch), "gradients.zip")


if __name__ == "__main__":
    main()
