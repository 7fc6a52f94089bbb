"""Writes recent.*: a program in the ops and attributes that JAX 0.12 brought, with its inputs and XLA's results."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from make_sharded import both, on_mesh  # asks for four devices, so it comes before JAX

# isort: split
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import PartitionSpec as P
from jaxlib.mlir.dialects import stablehlo


def by_mesh(x: Any) -> Any:
    return lax.psum(x, "k"), lax.all_gather(x, ("k", "m"), tiled=True), lax.all_to_all(x, "m", 1, 0, tiled=True)


def program(x: Any, z: Any) -> Any:
    return (
        *[f(v) for f in (jnp.exp2, jnp.log2) for v in (x, z)],
        lax.fma(x, x, 1 / x),
        lax.lgamma(x),
        lax.digamma(x),
        x.T @ x,
        *on_mesh(by_mesh, P(both), P(both), check_vma=False)(x),
    )


def main() -> None:
    random, here = np.random.default_rng(0), Path(__file__).parent
    inputs = [random.uniform(0.1, 9, (4, 2)).astype(np.float32), np.array([1 + 2j, -3 - 0.5j, 8, -4], np.complex64)]
    jax.config.update("jax_traceback_in_locations_limit", 0)
    jitted, version = jax.jit(program), stablehlo.get_current_version()
    lowered = jitted.lower(*inputs)
    (here / "recent.mlir").write_text(lowered.as_text())
    (here / "recent.jaxexport").write_bytes(jax.export.export(jitted)(*inputs).serialize())
    arrays: dict[str, Any] = {f"arg{i}": x for i, x in enumerate(inputs)}
    arrays |= {f"out{i}": np.asarray(y) for i, y in enumerate(jitted(*inputs))}
    np.savez(here / "recent.npz", **arrays)
    # This comes last, since it turns the module itself into VHLO.
    (here / f"recent.{version}.mlirbc").write_bytes(
        stablehlo.serialize_portable_artifact(lowered.compiler_ir(), version, True)
    )


if __name__ == "__main__":
    main()
