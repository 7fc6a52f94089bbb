"""Exports programs for inputs of float32[b, n, 8], and keeps XLA's results at one shape. Run it in this folder."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import export, lax

rng = np.random.default_rng(0)
WEIGHT, KERNEL, TABLE = (rng.standard_normal(shape).astype("f4") / 3 for shape in [(8, 8), (3, 8, 2), (20, 8)])


def transformer(x: jax.Array) -> object:
    b, n, _ = x.shape
    x = x + jnp.asarray(TABLE)[x.argmax(-1)]
    h = ((x - x.mean(-1, keepdims=True)) @ WEIGHT).reshape(b, n, 2, 4)
    scores = jnp.where(jnp.tril(jnp.ones((n, n), bool)), jnp.einsum("bqhd,bkhd->bhqk", h, h), -1e9)
    x = x + jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), h).reshape(b, n, 8)
    x = jax.nn.gelu(x.reshape(b * n, 8) @ WEIGHT).reshape(b, n, 8)
    return x[:, -1], x.mean(1), x.argmax(1)


def control(x: jax.Array) -> object:
    start = jnp.zeros((x.shape[0], 8))
    last, steps = lax.scan(lambda h, row: (jnp.tanh(h @ WEIGHT + row), h), start, x.swapaxes(0, 1), reverse=True)
    y = lax.cond(x.sum() > 0, lambda t: t * 2, lambda t: t - t.mean(1, keepdims=True), x)
    y = lax.fori_loop(0, x.shape[1], lambda i, t: t.at[:, i].add(i * 1.0), y)
    return last, steps, lax.while_loop(lambda t: jnp.abs(t).max() > 1, lambda t: t / 2, y)


def views(x: jax.Array) -> object:
    x = x[..., :2]
    padded = jnp.pad(x, ((0, 0), (x.shape[1], x.shape[0]), (0, 0)), constant_values=3.0)
    window = lax.dynamic_slice_in_dim(x, x[0, :, 0].argmax(), x.shape[1] - 1, 1)
    ordered = jnp.sort(x, 1), lax.top_k(x.swapaxes(1, 2), x.shape[1])[1]
    running = jnp.cumsum(x, 1), lax.cummax(x, 1, reverse=True)
    return jnp.concatenate([x[:, 1:], x[:, ::-1]], 1), padded, window, ordered, running, x.T.reshape(-1)


def strided(x: jax.Array) -> object:
    y = lax.conv_general_dilated(x, KERNEL, (2,), "SAME", dimension_numbers=("NWC", "WIO", "NWC"))
    return y, lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 1), (1, 2, 1), "SAME"), x[:, ::2]


for function in (transformer, control, views, strided):
    exported = export.export(jax.jit(function))(jax.ShapeDtypeStruct(export.symbolic_shape("b, n, 8"), "f4"))
    with open(f"{function.__name__}.jaxexport", "wb") as file:
        file.write(exported.serialize())
    x = rng.standard_normal((2, 5, 8)).astype("f4")
    results = {f"out{i}": np.asarray(y) for i, y in enumerate(jax.tree.leaves(jax.jit(function)(x)))}
    np.savez_compressed(f"{function.__name__}.npz", allow_pickle=False, arg0=x, **results)
