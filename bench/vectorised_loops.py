"""Loops whose trips differ by row, for tf.vectorized_map. Each maker gives the function of one row, and the rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

Rng = np.random.Generator
Loop = tuple[Callable[[Any], Any], NDArray[Any]]


def collatz(rng: Rng) -> Loop:
    """The steps from each of 4,096 numbers to 1: a branch within a loop, on scalars."""

    def step(n: Any, steps: Any) -> Any:
        return tf.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1), steps + 1

    return lambda n: tf.while_loop(lambda n, _: n > 1, step, (n, 0))[1], rng.integers(1, 10_000, 4096, np.int32)


def kepler(rng: Rng) -> Loop:
    """Kepler's equation for 16,384 orbits, by fixed-point iteration, which is slow for the eccentric ones."""

    def solve(orbit: Any) -> Any:
        mean, eccentricity = orbit[0], orbit[1]

        def step(anomaly: Any, _: Any) -> Any:
            better = mean + eccentricity * tf.sin(anomaly)
            return better, tf.abs(better - anomaly)

        return tf.while_loop(lambda _, change: change > 1e-5, step, (mean, 1.0))[0]

    return solve, np.asarray(rng.uniform([0.1, 0], [3, 0.9], (16384, 2)), np.float32)


def recurrent(rng: Rng) -> Loop:
    """A recurrent cell of 128 units on 256 rows, each of which takes from 1 to 100 steps."""
    weights = tf.constant(rng.normal(0, 0.05, (128, 128)), tf.float32)

    def run(row: Any) -> Any:
        steps = tf.cast(tf.exp(row[0] * np.log(100)), tf.int32)

        def step(i: Any, state: Any) -> Any:
            return i + 1, tf.tanh(state @ weights + row)

        return tf.while_loop(lambda i, _: i < steps, step, (0, tf.zeros((1, 128))))[1][0]

    return run, np.asarray(rng.uniform(0, 1, (256, 128)), np.float32)


LOOPS: dict[str, Callable[[Rng], Loop]] = {"collatz": collatz, "kepler": kepler, "recurrent": recurrent}
