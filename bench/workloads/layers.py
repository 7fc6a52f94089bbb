"""The network layers from which several workloads are built."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from harness.jaxcase import Floats, Random

Layers = Sequence[Sequence[Array]]
Pair = tuple[Array, Array]
State = tuple[Any, ...]  # a loop's state, which may start as Python numbers


def mlp_params(r: Random, *sizes: int) -> list[tuple[Floats, Floats]]:
    return [(r.weight(a, b), r.normal(b, scale=0.1)) for a, b in pairwise(sizes)]


def mlp(params: Layers, x: Array) -> Array:
    for w, b in params[:-1]:
        x = jax.nn.relu(x @ w + b)
    return x @ params[-1][0] + params[-1][1]


def cross_entropy(logits: Array, labels: Array) -> Array:
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[..., None], -1).mean()


def mlp_loss(params: Layers, x: Array, labels: Array) -> Array:
    return cross_entropy(mlp(params, x), labels)


def layer_norm(x: Array) -> Array:
    return (x - x.mean(-1, keepdims=True)) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)


def block_params(r: Random, width: int) -> tuple[Floats, ...]:
    return r.weight(width, 3 * width), r.weight(width, width), r.weight(width, 4 * width), r.weight(4 * width, width)


def encoder(blocks: Layers, x: Array, heads: int) -> Array:
    for qkv, out, up, down in blocks:
        q, k, v = (t.reshape(*x.shape[:-1], heads, -1) for t in jnp.split(layer_norm(x) @ qkv, 3, -1))
        weights = jax.nn.softmax(jnp.einsum("bqhd,bkhd->bhqk", q, k) * q.shape[-1] ** -0.5)
        x = x + jnp.einsum("bhqk,bkhd->bqhd", weights, v).reshape(x.shape) @ out
        x = x + jax.nn.gelu(layer_norm(x) @ up) @ down
    return x


def conv(x: Array, w: Array, stride: int = 1) -> Array:
    return lax.conv_general_dilated(x, w, (stride, stride), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))


def max_pool(x: Array, size: int) -> Array:
    pooled: Array = lax.reduce_window(x, -jnp.inf, lax.max, (1, size, size, 1), (1, 2, 2, 1), "SAME")
    return pooled


def nchw_filter(r: Random, outputs: int, inputs: int, size: int) -> Floats:
    return r.normal(outputs, inputs, size, size, scale=(inputs * size * size) ** -0.5)


def batch_norm(x: Array) -> Array:
    """Normalises each channel of an NCHW batch."""
    return (x - x.mean((0, 2, 3), keepdims=True)) * lax.rsqrt(x.var((0, 2, 3), keepdims=True) + 1e-5)


def rms_norm(x: Array) -> Array:
    return x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6)


def squared_distances(x: Array, y: Array) -> Array:
    return ((x[:, None] - y[None]) ** 2).sum(-1)


def gru_params(r: Random, inputs: int, width: int) -> tuple[Floats, ...]:
    return r.weight(inputs, 3 * width), r.weight(width, 3 * width), r.normal(3 * width, scale=0.1)


def gru(params: Sequence[Array], xs: Array) -> Array:
    """The states for xs of [step, sequence, feature]."""
    w, u, bias = params

    def cell(h: Array, x: Array) -> Pair:
        (xr, xz, xn), (hr, hz, hn) = jnp.split(x @ w + bias, 3, -1), jnp.split(h @ u, 3, -1)
        keep = jax.nn.sigmoid(xz + hz)
        h = keep * h + (1 - keep) * jnp.tanh(xn + jax.nn.sigmoid(xr + hr) * hn)
        return h, h

    states: Array = lax.scan(cell, jnp.zeros((xs.shape[1], len(u))), xs)[1]
    return states
