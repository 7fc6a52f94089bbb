"""Data-parallel steps in shard_map, over all of JAX's devices."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import PartitionSpec as P

from harness.jaxcase import Function, Program, Random, Suite
from workloads.layers import mlp_loss, mlp_params

suite = Suite()
SPECS = P(), P("d"), P("d")  # of the parameters, the examples and their labels
mesh = jax.sharding.Mesh(np.array(jax.devices()), ("d",))


def data_parallel(loss: Function, steps: int) -> Function:
    """Descends on the mean of the devices' gradients."""

    def step(params: Any, x: Any, y: Any) -> Any:
        grads = lax.pmean(jax.grad(loss)(params, x, y), "d")
        return jax.tree.map(lambda p, g: p - 0.01 * g, params, grads)

    def fit(params: Any, x: Any, y: Any) -> Any:
        return lax.fori_loop(0, steps, lambda _, p: step(p, x, y), params)

    fn: Function = jax.shard_map(fit if steps > 1 else step, mesh=mesh, in_specs=SPECS, out_specs=P(), check_vma=False)
    return fn


def classifier(r: Random, batch: int, steps: int, *widths: int) -> Program:
    args = [mlp_params(r, *widths), r.normal(batch, widths[0]), r.ints(0, widths[-1], batch)]
    return Program(data_parallel(mlp_loss, steps), args, rtol=1e-3, atol=1e-4)


@suite.add
def step_large(r: Random) -> Program:
    """One step of 784-512-512-10 on 256 examples."""
    return classifier(r, 256, 1, 784, 512, 512, 10)


@suite.add
def step_small(r: Random) -> Program:
    """One step of 64-64-10 on 64 examples."""
    return classifier(r, 64, 1, 64, 64, 10)


@suite.add
def loop_network(r: Random) -> Program:
    """Twenty steps of 256-256-10 on 128 examples."""
    return classifier(r, 128, 20, 256, 256, 10)


@suite.add
def loop_regression(r: Random) -> Program:
    """A thousand steps of least squares with 16 weights on 256 examples."""
    fit = data_parallel(lambda w, x, y: jnp.mean((x @ w - y) ** 2), 1000)
    return Program(fit, [r.normal(16), r.normal(256, 16), r.normal(256)], atol=1e-4)
