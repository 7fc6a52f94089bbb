"""The loop and vmap families of the second suite (see variants.py)."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from harness.jaxcase import Program, Random, Suite
from workloads.layers import Pair, State, gru, gru_params, squared_distances

suite = Suite()


@suite.add
def loop_gru(r: Random) -> Program:
    """A GRU of width 100 over 301 steps of 5 sequences."""
    return Program(gru, [gru_params(r, 37, 100), r.normal(301, 5, 37)], atol=1e-4)


@suite.add
def loop_kmeans(r: Random) -> Program:
    """8 rounds of k-means with 13 centres on 10,007 points in 10 dimensions."""

    def cluster(x: Array, start: Array) -> Any:
        def step(_: Array, centres: Array) -> Array:
            member = jax.nn.one_hot(squared_distances(x, centres).argmin(1), 13)
            return member.T @ x / jnp.maximum(member.sum(0), 1)[:, None]

        return lax.fori_loop(0, 8, step, start)

    centres = r.normal(13, 10, scale=3)
    points = centres[r.ints(0, 13, 10_007)] + r.normal(10_007, 10)
    return Program(cluster, [points, centres + r.normal(13, 10)], atol=1e-3)


@suite.add
def loop_conjugate_gradients(r: Random) -> Program:
    """A dense system of 603 unknowns solved by conjugate gradients, in float64."""
    root = r.weight(603, 603).astype(np.float64)
    args = [root @ root.T + 0.05 * np.eye(603), r.normal(603).astype(np.float64)]
    return Program(lambda a, b: jax.scipy.sparse.linalg.cg(a, b, tol=1e-10)[0], args, rtol=1e-6, atol=1e-7)


@suite.add
def loop_periodic_heat(r: Random) -> Program:
    """30 steps of diffusion on a periodic grid of 45 x 51 x 67."""

    def step(_: Array, u: Array) -> Array:
        return 0.4 * u + 0.1 * sum(jnp.roll(u, shift, axis) for axis in range(3) for shift in (-1, 1))

    return Program(lambda u: lax.fori_loop(0, 30, step, u), [r.normal(45, 51, 67)])


@suite.add
def loop_viterbi(r: Random) -> Program:
    """The likeliest path through 45 states over 2001 steps."""

    def decode(transition: Array, emissions: Array) -> Array:
        def forward(best: Array, emission: Array) -> Pair:
            scores = best[:, None] + transition
            return scores.max(0) + emission, scores.argmax(0)

        best, pointers = lax.scan(forward, jnp.zeros(45), emissions)
        path: Array = lax.scan(lambda at, row: (row[at], at), best.argmax(), pointers, reverse=True)[1]
        return path

    return Program(decode, [r.normal(45, 45), r.normal(2001, 45)])


@suite.add
def loop_garch(r: Random) -> Program:
    """The variances and standardised returns of a GARCH model over 200,003 days."""

    def step(variance: Array, change: Array) -> tuple[Array, Pair]:
        return 0.05 + 0.1 * change**2 + 0.85 * variance, (variance, change / jnp.sqrt(variance))

    return Program(lambda changes: lax.scan(step, jnp.float32(1), changes)[1], [r.normal(200_003)])


@suite.add
def vmap_kepler(r: Random) -> Program:
    """Kepler's equation by Newton's method for 50,021 orbits, in float64."""

    def solve(mean: Array, eccentricity: Array) -> Any:
        def step(s: State) -> State:
            change = (s[0] - eccentricity * jnp.sin(s[0]) - mean) / (1 - eccentricity * jnp.cos(s[0]))
            return s[0] - change, jnp.abs(change)

        return lax.while_loop(lambda s: s[1] > 1e-12, step, (jnp.pi, 1.0))[0]

    args = [r.uniform(0, 6.28, 50_021).astype(np.float64), r.uniform(0, 0.99, 50_021).astype(np.float64)]
    return Program(solve, args, vmap=[0, 1], rtol=1e-9, atol=1e-9)


@suite.add
def vmap_binary_search(r: Random) -> Program:
    """100,003 binary searches of a table of 50,021."""

    def find(table: Array, x: Array) -> Any:
        def halve(s: State) -> State:
            middle = (s[0] + s[1]) // 2
            below = table[middle] < x
            return jnp.where(below, middle + 1, s[0]), jnp.where(below, s[1], middle)

        return lax.while_loop(lambda s: s[0] < s[1], halve, (0, table.size))[0]

    return Program(find, [np.sort(r.normal(50_021)), r.normal(100_003)], vmap=[1])


@suite.add
def vmap_rejection(r: Random) -> Program:
    """10,007 points of the unit ball in 4 dimensions, each by rejection with a key of its own."""

    def sample(key: Array) -> Any:
        def draw(s: State) -> State:
            rest, now = jax.random.split(s[0])
            return rest, jax.random.uniform(now, (4,), minval=-1)

        return lax.while_loop(lambda s: s[1] @ s[1] > 1, draw, (jax.random.wrap_key_data(key), jnp.ones(4)))[1]

    return Program(sample, [r.ints(0, 1 << 30, 10_007, 2).astype(np.uint32)], vmap=[0])


@suite.add
def vmap_early_exit(r: Random) -> Program:
    """2003 rows of 90, of which one in eight takes a branch with two wide layers."""

    def classify(up: Array, down: Array, x: Array) -> Any:
        return lax.cond(x[0] > 1.15, lambda: x + jax.nn.gelu(x @ up) @ down, lambda: jnp.tanh(x))

    return Program(classify, [r.weight(90, 600), r.weight(600, 90), r.normal(2003, 90)], vmap=[2], atol=1e-4)


@suite.add
def vmap_edit_distance(r: Random) -> Program:
    """The edit distances of 1001 pairs of strings, one of 23 letters and one of 1 to 60."""

    def distance(a: Array, b: Array, length: Array) -> Any:
        def next_row(i: Array, row: Array) -> Array:
            def cell(left: Array, other: Array) -> Pair:
                best = jnp.minimum(left + 1, other)
                return best, best

            others = jnp.minimum(row[1:] + 1, row[:-1] + (a != b[i]))
            return jnp.append(i + 1, lax.scan(cell, i + 1, others)[1])

        return lax.fori_loop(0, length, next_row, jnp.arange(24))[-1]

    return Program(distance, [r.ints(0, 4, 1001, 23), r.ints(0, 4, 1001, 60), r.ints(1, 61, 1001)], vmap=[0, 1, 2])
