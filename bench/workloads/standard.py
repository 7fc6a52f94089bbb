"""The benchmark programs, in six families."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from harness.jaxcase import Program, Random, Suite
from workloads.layers import (
    Layers,
    Pair,
    State,
    block_params,
    conv,
    cross_entropy,
    encoder,
    layer_norm,
    max_pool,
    mlp,
    mlp_loss,
    mlp_params,
)

suite = Suite()


@suite.add
def dense_matmul(r: Random) -> Program:
    """1024 x 1024 x 1024."""
    return Program(jnp.matmul, [r.normal(1024, 1024), r.weight(1024, 1024)], atol=1e-4)


@suite.add
def dense_mlp_one(r: Random) -> Program:
    """784-512-512-10, one example."""
    return Program(mlp, [mlp_params(r, 784, 512, 512, 10), r.normal(1, 784)], atol=1e-4)


@suite.add
def dense_mlp_batch(r: Random) -> Program:
    """784-512-512-10, 128 examples."""
    return Program(mlp, [mlp_params(r, 784, 512, 512, 10), r.normal(128, 784)], atol=1e-4)


@suite.add
def dense_encoder(r: Random) -> Program:
    """Six transformer blocks of width 384 on 128 tokens."""
    blocks = [block_params(r, 384) for _ in range(6)]
    return Program(lambda p, x: encoder(p, x, 12), [blocks, r.normal(1, 128, 384)], rtol=1e-3, atol=1e-3)


@suite.add
def dense_resnet(r: Random) -> Program:
    """The convolutions of ResNet-18 on one 224 x 224 image."""
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    blocks = [
        (r.weight(3, 3, a, b), r.weight(3, 3, b, b), [r.weight(1, 1, a, b)] * (a != b)) for a, b in pairwise(widths)
    ]

    def net(stem: Array, blocks: Sequence[tuple[Array, Array, list[Array]]], head: Array, x: Array) -> Array:
        x = max_pool(jax.nn.relu(conv(x, stem, 2)), 3)
        for first, second, shortcut in blocks:
            y = conv(jax.nn.relu(conv(x, first, 2 if shortcut else 1)), second)
            x = jax.nn.relu(y + (conv(x, shortcut[0], 2) if shortcut else x))
        return x.mean((1, 2)) @ head

    args = [r.weight(7, 7, 3, 64), blocks, r.weight(512, 1000), r.normal(1, 224, 224, 3)]
    return Program(net, args, rtol=1e-3, atol=1e-3)


@suite.add
def fused_gelu(r: Random) -> Program:
    """GELU over 4M elements."""
    return Program(jax.nn.gelu, [r.normal(1 << 22)])


@suite.add
def fused_softmax(r: Random) -> Program:
    """Row softmax of 1024 x 1024."""
    return Program(jax.nn.softmax, [r.normal(1024, 1024)], atol=1e-8)


@suite.add
def fused_layer_norm(r: Random) -> Program:
    """Residual add and layer norm of 2048 x 768."""
    args = [r.normal(2048, 768), r.normal(2048, 768), r.normal(768), r.normal(768)]
    return Program(lambda x, y, g, b: layer_norm(x + y) * g + b, args)


@suite.add
def fused_black_scholes(r: Random) -> Program:
    """Call and put prices of 1M options."""

    def price(spot: Array, strike: Array, years: Array) -> Pair:
        spread = 0.3 * jnp.sqrt(years)
        d1 = (jnp.log(spot / strike) + 0.065 * years) / spread
        discounted = strike * jnp.exp(-0.02 * years)
        call = spot * jax.scipy.special.ndtr(d1) - discounted * jax.scipy.special.ndtr(d1 - spread)
        return call, call - spot + discounted

    args = [r.uniform(5, 30, 1 << 20), r.uniform(1, 100, 1 << 20), r.uniform(0.25, 10, 1 << 20)]
    return Program(price, args, atol=1e-4)


@suite.add
def fused_nbody(r: Random) -> Program:
    """Accelerations of 2048 bodies."""

    def pull(position: Array, mass: Array) -> Array:
        d = position[None] - position[:, None]
        return (d * (mass * lax.rsqrt((d * d).sum(-1) + 0.01) ** 3)[..., None]).sum(1)

    return Program(pull, [r.normal(2048, 3), r.uniform(0.5, 1, 2048)], rtol=1e-3, atol=1e-2)


@suite.add
def loop_scalar(r: Random) -> Program:
    """100,000 steps of a damped pendulum."""

    def step(_: Array, s: Pair) -> Pair:
        speed = s[1] + 1e-3 * (0.5 - jnp.sin(s[0]) - 0.05 * s[1])
        return s[0] + 1e-3 * speed, speed

    return Program(lambda a, v: lax.fori_loop(0, 100_000, step, (a, v)), [np.float32(1), np.float32(0)], atol=1e-3)


@suite.add
def loop_lstm(r: Random) -> Program:
    """An LSTM of width 128 over 256 steps."""

    def run(w: Array, u: Array, xs: Array) -> Array:
        def cell(state: Pair, x: Array) -> tuple[Pair, Array]:
            i, f, g, o = jnp.split(x @ w + state[0] @ u, 4)
            c = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(g)
            h = jax.nn.sigmoid(o) * jnp.tanh(c)
            return (h, c), h

        return lax.scan(cell, (jnp.zeros(128), jnp.zeros(128)), xs)[1]

    return Program(run, [r.weight(64, 512), r.weight(128, 512), r.normal(256, 64)], atol=1e-4)


@suite.add
def loop_kalman(r: Random) -> Program:
    """A six-state Kalman filter over 10,000 readings."""

    def run(a: Array, h: Array, zs: Array) -> Array:
        def step(state: Pair, z: Array) -> tuple[Pair, Array]:
            x, p = a @ state[0], a @ state[1] @ a.T + 0.01 * jnp.eye(6)
            gain = p @ h / (h @ p @ h + 0.1)
            x = x + gain * (z - h @ x)
            return (x, p - jnp.outer(gain, h @ p)), x

        return lax.scan(step, (jnp.zeros(6), jnp.eye(6)), zs)[1]

    return Program(run, [r.weight(6, 6) * 0.6, r.normal(6), r.normal(10_000)], atol=1e-4)


@suite.add
def loop_stencil(r: Random) -> Program:
    """100 Jacobi sweeps of a 512 x 512 grid."""

    def sweep(_: Array, u: Array) -> Array:
        return u.at[1:-1, 1:-1].set(0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]))

    return Program(lambda u: lax.fori_loop(0, 100, sweep, u), [r.normal(512, 512)])


@suite.add
def loop_decode(r: Random) -> Program:
    """64 steps of a four-block decoder of width 256 with a key-value cache."""

    def run(blocks: Layers, xs: Array) -> Array:
        def step(caches: Layers, at: Pair) -> tuple[Layers, Array]:
            t, x = at
            kept = []
            for (qkv, out, up, down), (keys, values) in zip(blocks, caches, strict=True):
                q, k, v = (p.reshape(4, 64) for p in jnp.split(layer_norm(x) @ qkv, 3))
                keys, values = keys.at[t].set(k), values.at[t].set(v)
                scores = jnp.where(jnp.arange(512) <= t, jnp.einsum("hd,khd->hk", q, keys) / 8, -1e9)
                x = x + jnp.einsum("hk,khd->hd", jax.nn.softmax(scores), values).reshape(256) @ out
                x = x + jax.nn.gelu(layer_norm(x) @ up) @ down
                kept.append((keys, values))
            return kept, x

        return lax.scan(step, [(jnp.zeros((512, 4, 64)),) * 2] * 4, (jnp.arange(64), xs))[1]

    return Program(run, [[block_params(r, 256) for _ in range(4)], r.normal(64, 256)], rtol=1e-3, atol=1e-3)


@suite.add
def vmap_mandelbrot(r: Random) -> Program:
    """Escape times of 512 x 512 points, 256 steps at most."""

    def escape(cx: Array, cy: Array) -> Any:
        def inside(s: State) -> Any:
            return (s[0] * s[0] + s[1] * s[1] < 4) & (s[2] < 256)

        def step(s: State) -> State:
            return (s[0] * s[0] - s[1] * s[1] + cx, 2 * s[0] * s[1] + cy, s[2] + 1)

        return lax.while_loop(inside, step, (cx, cy, 0))[2]

    xs, ys = np.meshgrid(np.linspace(-2, 1, 512, dtype=np.float32), np.linspace(-1.5, 1.5, 512, dtype=np.float32))
    return Program(escape, [xs.ravel(), ys.ravel()], vmap=[0, 1], outliers=0.005)


@suite.add
def vmap_collatz(r: Random) -> Program:
    """Collatz path lengths of 100,000 numbers."""

    def length(n: Array) -> Any:
        def step(s: State) -> State:
            return (jnp.where(s[0] & 1 == 0, s[0] >> 1, 3 * s[0] + 1), s[1] + 1)

        return lax.while_loop(lambda s: s[0] != 1, step, (n, 0))[1]

    return Program(length, [np.arange(1, 100_001, dtype=np.int32)], vmap=[0])


@suite.add
def vmap_adaptive_ode(r: Random) -> Program:
    """4096 Van der Pol oscillators of unequal stiffness, by an adaptive Runge-Kutta 2(3)."""

    def solve(mu: Array, y0: Array) -> Any:
        def f(y: Array) -> Array:
            return jnp.stack([y[1], mu * (1 - y[0] * y[0]) * y[1] - y[0]])

        def step(s: State) -> State:
            t, y, h = s[0], s[1], jnp.minimum(s[2], 2 - s[0])
            k1 = f(y)
            k2 = f(y + h / 2 * k1)
            k3 = f(y + 0.75 * h * k2)
            nxt = y + h * (2 * k1 + 3 * k2 + 4 * k3) / 9
            error = jnp.abs(h * (-5 * k1 / 72 + k2 / 12 + k3 / 9 - f(nxt) / 8)).max() / 1e-4
            ok = error <= 1
            t, y = jnp.where(ok, t + h, t), jnp.where(ok, nxt, y)
            return t, y, h * jnp.clip(0.9 * (error + 1e-9) ** (-1 / 3), 0.2, 4)

        return lax.while_loop(lambda s: s[0] < 2, step, (0.0, y0, 0.01))[1]

    stiffness = np.minimum(np.exp(r.normal(4096, scale=1.5)), 300)
    return Program(solve, [stiffness, r.uniform(1, 2, 4096, 2)], vmap=[0, 1], rtol=1e-2, atol=1e-2)


@suite.add
def vmap_ragged_rnn(r: Random) -> Program:
    """256 sequences of 1 to 200 steps, most of them short, through a recurrent layer of width 128."""

    def run(w: Array, u: Array, xs: Array, length: Array) -> Any:
        def step(s: State) -> State:
            return (s[0] + 1, jnp.tanh(xs[s[0]] @ w + s[1] @ u))

        return lax.while_loop(lambda s: s[0] < length, step, (0, jnp.zeros(128)))[1]

    lengths = np.clip(np.exp(r.normal(256) + 3), 1, 200).astype(np.int32)
    args = [r.weight(64, 128), r.weight(128, 128), r.normal(256, 200, 64), lengths]
    return Program(run, args, vmap=[2, 3], atol=1e-4)


@suite.add
def vmap_tree_walk(r: Random) -> Program:
    """65,536 rows down a decision tree with leaves at uneven depths."""

    def walk(feature: Array, threshold: Array, is_leaf: Array, row: Array) -> Any:
        def step(n: Any) -> Any:
            return 2 * n + 1 + (row[feature[n]] > threshold[n])

        return lax.while_loop(lambda n: ~is_leaf[n], step, 0)

    nodes = np.arange((1 << 17) - 1)
    is_leaf = (nodes >= (1 << 16) - 1) | ((nodes > 14) & (r.uniform(0, 1, nodes.size) < 0.2))
    args = [r.ints(0, 16, nodes.size), r.normal(nodes.size, scale=0.5), is_leaf, r.normal(65_536, 16)]
    return Program(walk, args, vmap=[3])


@suite.add
def grad_per_example(r: Random) -> Program:
    """The gradient of a 256-128-10 network for each of 128 examples."""
    args = [mlp_params(r, 256, 128, 10), r.normal(128, 256), r.ints(0, 10, 128)]
    return Program(mlp_loss, args, vmap=[1, 2], grad=[0], atol=1e-4)


@suite.add
def grad_mlp(r: Random) -> Program:
    """The gradient of a 784-512-512-10 network over 128 examples."""
    args = [mlp_params(r, 784, 512, 512, 10), r.normal(128, 784), r.ints(0, 10, 128)]
    return Program(mlp_loss, args, grad=[0], rtol=1e-3)


@suite.add
def grad_cnn(r: Random) -> Program:
    """The gradient of two convolutions with pooling over 64 images of 28 x 28."""

    def loss(p: Sequence[Array], x: Array, y: Array) -> Array:
        x = max_pool(jax.nn.relu(conv(max_pool(jax.nn.relu(conv(x, p[0])), 2), p[1])), 2)
        return cross_entropy(x.reshape(64, -1) @ p[2], y)

    params = [r.weight(3, 3, 1, 32), r.weight(3, 3, 32, 64), r.weight(3136, 10)]
    args = [params, r.normal(64, 28, 28, 1), r.ints(0, 10, 64)]
    # Rounding may settle a near tie in a pool either way, hence the outliers.
    return Program(loss, args, grad=[0], rtol=1e-3, atol=1e-3, outliers=0.01)


@suite.add
def grad_encoder(r: Random) -> Program:
    """The gradient of two transformer blocks of width 256 over 8 x 64 tokens."""

    def loss(p: Layers, x: Array) -> Array:
        return (encoder(p, x, 4) ** 2).mean()

    args = [[block_params(r, 256) for _ in range(2)], r.normal(8, 64, 256)]
    return Program(loss, args, grad=[0], rtol=1e-3, atol=1e-6)


@suite.add
def index_embedding_bag(r: Random) -> Program:
    """4096 sums of 32 rows from a table of 100,000 x 64."""
    args = [r.normal(100_000, 64), r.ints(0, 100_000, 4096, 32)]
    return Program(lambda table, ids: table[ids].sum(1), args, atol=1e-4)


@suite.add
def index_segment_sum(r: Random) -> Program:
    """200,000 rows of 32 added into 10,000 segments."""
    args = [r.normal(200_000, 32), r.ints(0, 10_000, 200_000)]
    return Program(lambda x, ids: jax.ops.segment_sum(x, ids, 10_000), args, atol=1e-4)


@suite.add
def index_top_k(r: Random) -> Program:
    """The 40 largest of 50,000, in 32 rows."""
    return Program(lambda x: lax.top_k(x, 40), [r.normal(32, 50_000)])


@suite.add
def index_argsort(r: Random) -> Program:
    """A stable argsort of 64 rows of 4096."""
    return Program(jnp.argsort, [r.normal(64, 4096)])


@suite.add
def index_random_walk(r: Random) -> Program:
    """Running sums of 1024 x 1024 Threefry normals."""

    def walk(key: Array) -> Array:
        return jnp.cumsum(jax.random.normal(jax.random.wrap_key_data(key), (1024, 1024)), 1)

    return Program(walk, [np.array([7, 11], np.uint32)], atol=1e-3)
