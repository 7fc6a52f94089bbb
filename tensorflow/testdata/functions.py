"""Cases that TF2 saves as SavedModels."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from case import Arrays, Case, Maker, Rng, draw, normal
from keras import layers
from tensorflow.python.ops.parallel_for import control_flow_ops

CASES: dict[str, Maker] = {}
Function = Callable[..., Any]


def case(make: Maker) -> Maker:
    CASES[make.__name__] = make
    return make


def trace(f: Function, inputs: Arrays) -> Any:
    """f's results become o0, o1…, and the first dimension of x is open."""
    specs = {k: tf.TensorSpec((None, *x.shape[1:]) if k == "x" else x.shape, x.dtype, k) for k, x in inputs.items()}

    def named(**args: Any) -> dict[str, Any]:
        return {f"o{i}": tf.convert_to_tensor(y) for i, y in enumerate(tf.nest.flatten(f(**args)))}

    return tf.function(named).get_concrete_function(**specs)


def saved(f: Function, inputs: Arrays, state: Sequence[Any] = (), calls: int = 1, cut: bool = False) -> Case:
    root = tf.Module()
    root.state = list(state)
    return Case(lambda path: tf.saved_model.save(root, str(path), trace(f, inputs)), inputs, calls, cut=cut)


def pure(cut: bool = False, **inputs: Any) -> Callable[[Function], None]:
    def add(f: Function) -> None:
        CASES[f.__name__] = lambda rng: saved(f, draw(rng, inputs), cut=cut)

    return add


def with_gradient(f: Function, x: Any) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = f(x)
        loss = tf.reduce_sum(tf.sin(y))
    return y, tape.gradient(loss, x)


@case
def keras_lstm(rng: Rng) -> Case:
    model = keras.Sequential([keras.Input((None, 3), name="x"), layers.LSTM(4), layers.Dense(2)])
    return Case(lambda path: model.export(str(path), verbose=False), {"x": normal(rng, 2, 5, 3)})


@case
def lstm_gradient(rng: Rng) -> Case:
    """Also holds the gradient that weft's own must equal."""
    model = keras.Sequential([keras.Input((4, 3)), layers.LSTM(3)])
    state = [v.value for v in model.variables]
    return saved(lambda x: with_gradient(model, x), {"x": normal(rng, 2, 4, 3)}, state)


@case
def sharded_checkpoint(rng: Rng) -> Case:
    """Its tensors are stored in slices over several files. It has a second signature."""
    root, inputs = tf.Module(), {"x": normal(rng, 2, 150)}
    root.a, root.b = tf.Variable(normal(rng, 150, 2) / 9), tf.Variable(normal(rng, 2, 9, 11))
    signatures = {
        "serving_default": trace(lambda x: tf.einsum("ab,bc,cde->ade", x, root.a, root.b), inputs),
        "text": trace(lambda x: tf.strings.length(tf.strings.as_string(x)), inputs),
    }
    options = tf.saved_model.SaveOptions(experimental_sharding_callback=tf.train.experimental.MaxShardSizePolicy(500))
    return Case(lambda path: tf.saved_model.save(root, str(path), signatures, options=options), inputs)


@case
def variable_updates(rng: Rng) -> Case:
    v, hits = tf.Variable(normal(rng, 5, 4), name="table"), tf.Variable(0, name="hits")

    def update(x: Any, at: Any) -> Any:
        before = v.sparse_read(at)
        v[1:3].assign(x)
        v.scatter_nd_add([[0, 1], [4, 2]], [1.0, 2.0])
        v.scatter_mul(tf.IndexedSlices(x, at))
        for i in tf.range(at[0]):
            if i % 2 == 0:
                hits.assign_add(i + 1)
        return before, v.read_value(), v.gather_nd([[1, 2]]), hits.read_value()

    return saved(update, draw(rng, {"x": (2, 4), "at": [4, 0]}), [v, hits], calls=2)


@case
def generator(rng: Rng) -> Case:
    g = tf.random.Generator.from_state([-300, 1, 7], "philox")  # the low word of its counter overflows
    return saved(lambda x: (x + g.uniform([3]), g.state.read_value()), {"x": normal(rng, 3)}, [g], calls=2)


@case
def hash_table(_: Rng) -> Case:
    keys, values = np.array([9, 2, 40, 7, -5]), np.arange(5, dtype=np.float32)
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), -1.0)
    return saved(lambda x: (table.lookup(x), table.size()), {"x": np.array([2, 3, 40, 9, -5, -6, 41, 7])}, [table])


@pure(x=(3, 2))
def nested_map_gradient(x: Any) -> Any:
    def row(r: Any) -> Any:
        return tf.map_fn(lambda e: tf.cond(e > 0, lambda: tf.exp(e) * r[0], lambda: e * e), r)

    return with_gradient(lambda x: tf.map_fn(row, x), x)


@pure(x=(3,), which=[1, 0, -1, 7])
def switch_case(x: Any, which: Any) -> Any:
    return tf.map_fn(lambda i: tf.switch_case(i, [lambda: x * x, lambda: x[::-1], lambda: -x]), which, tf.float32)


@pure(x=(2, 3))
def unbounded_loop_gradient(x: Any) -> Any:
    def grow(x: Any) -> Any:
        return tf.while_loop(lambda y: tf.norm(y) < 9, lambda y: [1.05 * y], [x])[0]

    return with_gradient(grow, x)


@pure(cut=True, x=(3,), n=40)
def growing_array(x: Any, n: Any) -> Any:
    rows = tf.TensorArray(tf.float32, size=0, dynamic_size=True)
    for i in tf.range(n):
        if i % 5 != 0:
            rows = rows.write(i, x * tf.cast(i, tf.float32))
    return rows.stack()


@pure(x=(6, 3))
def array_ops(x: Any) -> Any:
    uneven = tf.TensorArray(tf.float32, 3, infer_shape=False).split(x, [1, 2, 3])
    gaps = tf.TensorArray(tf.float32, 8).scatter([5, 1, 0, 2, 7, 3], x)
    return uneven.read(1), uneven.write(0, -x).concat(), gaps.gather([7, 1, 4]), gaps.stack()


def halvings(y: Any) -> Any:
    return tf.while_loop(lambda _, y: tf.reduce_sum(y * y) > 0.4, lambda i, y: (i + 1, 0.7 * y), (0, y))


@pure(x=(7, 3), n=[5, 0, 2, 5, 1, 0, 3])
def vectorized_loops(x: Any, n: Any) -> Any:
    """A row that went on after its end would read past the table."""
    table = tf.constant([0.5, -1.0, 2.0, 0.25, 3.0])

    def walk(y: Any, n: Any) -> Any:
        return tf.while_loop(lambda i, _: i < n, lambda i, z: (i + 1, z + y * tf.gather(table, 5 - n + i)), (0, y))

    def nested(y: Any, n: Any) -> Any:
        def trip(i: Any, z: Any) -> Any:
            return i + 1, tf.cond(z[0] > 0, lambda: halvings(z)[1] - 0.4, lambda: y - 2 * z)

        return tf.while_loop(lambda i, _: i < n, trip, (0, y))

    def row(args: Any) -> Any:
        return halvings(args[0]), walk(*args), nested(*args), walk(args[0], 0 * args[1])

    return tf.vectorized_map(row, (x, n))


@pure(x=(5, 3), n=[1, 9, 0, 7, 2])
def vectorized_branches(x: Any, n: Any) -> Any:
    """A row that took the wrong branch would read past its end."""

    def row(args: Any) -> Any:
        y, n, place = args
        return (
            tf.cond(n < 3, lambda: (tf.gather(y, n), y), lambda: (tf.constant(-1.0), tf.nn.softmax(y))),
            tf.cond(n < 0, lambda: tf.gather(y, n + 3), lambda: y[0]),
            tf.cond(n >= 0, lambda: y[1], lambda: tf.gather(y, n + 3)),
            tf.switch_case(n % 3, [lambda: y, lambda: -y, lambda: y * y, lambda: y + tf.gather(y, n + 3)]),
            tf.cond(place < 0, lambda: (y[2], 1.0), lambda: (y[0], 2.0)),
            tf.cond(y[0] > 0, lambda: tf.cond(y[1] > 0, lambda: y, lambda: -y), lambda: halvings(y)[1]),
        )

    return tf.vectorized_map(row, (x, n, tf.range(5)))


@pure(x=(0, 3))
def vectorized_over_nothing(x: Any) -> Any:
    return tf.vectorized_map(lambda y: tf.cond(y[0] > 0, lambda: y, lambda: -y), x)


@case
def vectorized_loop_with_variable(rng: Rng) -> Case:
    scale = tf.Variable([0.5, -0.3, 0.7])

    def shrink(y: Any) -> Any:
        return tf.while_loop(lambda z: tf.reduce_sum(z * z) > 0.1, lambda z: [scale * z], [y])

    return saved(lambda x: tf.vectorized_map(shrink, x), {"x": normal(rng, 6, 3)}, [scale])


@pure(x=(5, 3))
def vectorized_sum_within_branch(x: Any) -> Any:
    def row(i: Any, pfor_config: Any) -> Any:
        y = tf.gather(x, i)
        return tf.cond(i % 2 == 0, lambda: y - pfor_config.reduce_sum(2 * y), lambda: y)

    return control_flow_ops.pfor(row, 5)


@pure(x=(5, 3))
def branch_by_hand_like_vectorized(x: Any) -> Any:
    """It has the names and the form of a vectorised branch, beside a real one, but sums over a part."""
    centre = tf.function(lambda part: part - tf.reduce_sum(part, 0))
    with tf.name_scope("cond/pfor"):
        places = tf.dynamic_partition(tf.range(5), tf.cast(x[:, 0] > 0, tf.int32), 2)
        by_hand = tf.dynamic_stitch(places, [centre(tf.gather(x, rows)) for rows in places])
    return by_hand, tf.vectorized_map(lambda y: tf.cond(y[0] > 0, lambda: y, lambda: -y), x)


@pure(x=(5, 3))
def vectorized_call_named_like_a_sum(x: Any) -> Any:
    """pfor names the call after an IdentityN, as it does one that reduces across rows."""
    centre = tf.function(lambda y: y - tf.reduce_sum(y))

    def scoped(y: Any) -> Any:
        with tf.name_scope("IdentityN/pfor"):
            return centre(y)

    return tf.vectorized_map(lambda y: tf.cond(y[0] > 0, lambda: scoped(y), lambda: y), x)


@pure(x=(5, 3))
def vectorized_product_across_rows(x: Any) -> Any:
    def row(i: Any, pfor_config: Any) -> Any:
        y = tf.gather(x, i)
        return tf.cond(i % 2 == 0, lambda: y @ pfor_config.reduce(lambda a: tf.matmul(a, a, True), y[0]), lambda: y)

    x = x[:, None]
    return control_flow_ops.pfor(row, 5)


@pure(x=(5, 3), w=(3,))
def vectorized_gradients(x: Any, w: Any) -> Any:
    """These sum over the rows of a part, which must then be its own alone."""

    def branch(w: Any) -> Any:
        return tf.vectorized_map(lambda y: tf.cond(y[0] > 0, lambda: y * w, lambda: y + w * w), x)

    def by_hand(w: Any) -> Any:
        sides = tf.cast(x[:, 0] > 0, tf.int32)
        places, parts = tf.dynamic_partition(tf.range(5), sides, 2), tf.dynamic_partition(x * w, sides, 2)
        return tf.dynamic_stitch(places[::-1], [part - tf.reduce_sum(part) for part in parts[::-1]])

    return with_gradient(branch, w), by_hand(w)


@pure(x=(5, 3))
def vectorized_loop_with_array(x: Any) -> Any:
    def fill(y: Any) -> Any:
        rows = tf.TensorArray(tf.float32, 3, element_shape=()).unstack(y)
        count = tf.reduce_sum(tf.cast(y > 0, tf.int32))
        return tf.while_loop(lambda i, _: i < count, lambda i, a: (i + 1, a.write(i, y[0])), (0, rows))[1].stack()

    return tf.vectorized_map(lambda y: tf.cond(y[0] > -0.3, lambda: fill(y), lambda: y), x)
