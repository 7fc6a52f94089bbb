"""Numerical programs, on which XLA calls LAPACK or an FFT library, and loops that index arrays.

No result depends on the sign of a vector.
"""

from __future__ import annotations

import jax
import jax.numpy as jnp
import jax.scipy.linalg as scipy
import numpy as np
from jax import lax

from harness.jaxcase import Program, Random, Suite

suite = Suite()


def definite(r: Random, n: int) -> np.ndarray:
    a = r.weight(n, n)
    return np.asarray(a @ a.T + np.eye(n), dtype=np.float32)


@suite.add
def factor_cholesky(r: Random) -> Program:
    return Program(jnp.linalg.cholesky, [definite(r, 1000)], atol=1e-4)


@suite.add
def factor_solve(r: Random) -> Program:
    return Program(
        jnp.linalg.solve, [r.weight(700, 700) + 2 * np.eye(700, dtype=np.float32)[::-1], r.normal(700, 3)], atol=1e-3
    )


@suite.add
def factor_triangular(r: Random) -> Program:
    lower = np.linalg.cholesky(definite(r, 600))
    return Program(lambda a, b: scipy.solve_triangular(a, b, lower=True), [lower, r.normal(600, 600)], atol=1e-3)


@suite.add
def factor_qr(r: Random) -> Program:
    return Program(lambda a: jax.tree.map(jnp.abs, tuple(jnp.linalg.qr(a))), [r.weight(1000, 200)], atol=1e-3)


@suite.add
def factor_process_gradient(r: Random) -> Program:
    """The gradient of a Gaussian process's likelihood, at 500 points."""

    def loss(scale: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
        lower = jnp.linalg.cholesky(jnp.exp(-(((x[:, None] - x) * scale) ** 2).sum(-1)) + 0.3 * jnp.eye(len(x)))
        return (scipy.solve_triangular(lower, y, lower=True) ** 2).sum() / 2 + jnp.log(jnp.diag(lower)).sum()

    return Program(loss, [r.uniform(0.5, 1, 3), r.normal(500, 3), r.normal(500)], grad=[0], rtol=5e-3, atol=1e-2)


@suite.add
def spectral_eigh(r: Random) -> Program:
    """The square root of a matrix."""

    def root(a: jax.Array) -> jax.Array:
        values, vectors = jnp.linalg.eigh(a)
        return (vectors * jnp.sqrt(values)) @ vectors.T

    return Program(root, [definite(r, 300)], atol=1e-3)


@suite.add
def spectral_svd(r: Random) -> Program:
    """The nearest orthogonal matrix, and the singular values."""

    def polar(a: jax.Array) -> tuple[jax.Array, jax.Array]:
        u, s, vt = jnp.linalg.svd(a, full_matrices=False)
        return u @ vt, s

    return Program(polar, [r.weight(600, 150)], atol=1e-3)


@suite.add
def spectral_least_squares(r: Random) -> Program:
    return Program(lambda a, b: jnp.linalg.lstsq(a, b)[0], [r.normal(1000, 50), r.normal(1000)], atol=1e-4)


@suite.add
def fft_long_real(r: Random) -> Program:
    return Program(lambda x: jnp.abs(jnp.fft.rfft(x)), [r.normal(1 << 20, scale=1e-3)], atol=1e-4)


@suite.add
def fft_cube(r: Random) -> Program:
    return Program(lambda x: jnp.abs(jnp.fft.fftn(x)), [r.normal(100, 100, 100, scale=1e-3)], atol=1e-4)


@suite.add
def loop_recurrence(r: Random) -> Program:
    """Each trip reads one element of an array and writes the next."""

    def step(i: jax.Array, x: jax.Array) -> jax.Array:
        return x.at[i].add(0.5 * x[i - 1])

    return Program(lambda x: lax.fori_loop(1, len(x), step, x), [r.normal(200_000)], atol=1e-4)


@suite.add
def loop_shuffle(r: Random) -> Program:
    """Each trip swaps two elements."""

    def shuffle(x: jax.Array, other: jax.Array) -> jax.Array:
        return lax.fori_loop(0, len(x), lambda i, x: x.at[i].set(x[other[i]]).at[other[i]].set(x[i]), x)

    return Program(shuffle, [r.normal(20_000), r.ints(0, 20_000, 20_000)])
