"""Writes sharded.*: programs of JAX's shard_map on four devices, with their inputs and XLA's results."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

os.environ["JAX_NUM_CPU_DEVICES"] = "4"

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import PartitionSpec as P

mesh = jax.sharding.Mesh(np.array(jax.devices()).reshape(2, 2), ("m", "k"))
both = ("m", "k")


def on_mesh(fn: Any, ins: Any, outs: Any, **options: Any) -> Any:
    return jax.shard_map(fn, mesh=mesh, in_specs=ins, out_specs=outs, **options)


def each_collective(x: Any) -> Any:
    return (
        lax.psum(x, "k"),
        lax.pmin(x, "m"),
        lax.all_gather(x, "m", axis=1) + jax.jit(lambda: lax.axis_index("k"))(),
        lax.psum_scatter(x, ("k", "m"), scatter_dimension=1, tiled=True),
        lax.all_to_all(x, "k", 1, 0, tiled=True),
        lax.ppermute(x, both, [(0, 1), (1, 3), (2, 0)]),
    )


def halve_until_small(x: Any) -> Any:
    return lax.while_loop(lambda x: lax.pmax(jnp.abs(x).max(), both) > 0.1, lambda x: x / 2, x)


def nested(x: Any) -> Any:
    def row(x: Any) -> Any:
        return lax.psum(x, "k") * x + lax.axis_index("k")

    inner = jax.shard_map(row, in_specs=P(None, "k"), out_specs=P(None, "k"), axis_names={"k"})
    return inner(x) + lax.psum(x, "m") + lax.axis_index("m")


def program(x: Any, w: Any) -> Any:
    product = on_mesh(lambda x, w: lax.psum(jnp.tanh(x @ w), "k"), (P("m", "k"), P("k")), P("m"))
    outs = (P("m"), P(None, "k"), P(None, "k", "m"), P(None, ("k", "m")), P(both), P("k", "m"))
    return (
        *on_mesh(each_collective, P(("k", "m")), outs, check_vma=False)(x),
        *jax.grad(lambda x, w: (product(x, w) ** 2).sum(), (0, 1))(x, w),
        on_mesh(halve_until_small, P(both), P(both))(x),
        on_mesh(nested, P("m"), P("m"), axis_names={"m"})(x),
    )


def main() -> None:
    random, here = np.random.default_rng(0), Path(__file__).parent
    inputs = [random.standard_normal(shape).astype(np.float32) for shape in ((8, 4), (4, 3))]
    jax.config.update("jax_traceback_in_locations_limit", 0)
    jitted = jax.jit(program)
    (here / "sharded.mlir").write_text(jitted.lower(*inputs).as_text())
    (here / "sharded.jaxexport").write_bytes(jax.export.export(jitted)(*inputs).serialize())
    arrays: dict[str, Any] = {f"arg{i}": x for i, x in enumerate(inputs)}
    arrays |= {f"out{i}": np.asarray(y) for i, y in enumerate(jitted(*inputs))}
    np.savez(here / "sharded.npz", **arrays)


if __name__ == "__main__":
    main()
