"""Rewrites the exported programs here, and NAME.npz with the inputs and XLA's results for each NAME.*."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import export, lax
from jax.experimental import sparse
from jax.extend import backend
from jax.extend.mlir import serialize_portable_artifact

HERE = Path(__file__).parent
RANDOM = np.random.default_rng(0)


def normal(*shape: int) -> np.ndarray:
    return RANDOM.normal(size=shape).astype(np.float32)


def save(name: str, inputs: dict[str, Any], results: Sequence[Any]) -> None:
    np.savez_compressed(HERE / f"{name}.npz", **inputs, **{f"out{i}": x for i, x in enumerate(results)})


def named(args: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    return {f"arg{i}": x for i, x in enumerate(args)}


def network(x: jax.Array, kernel: jax.Array) -> list[jax.Array]:
    pooled = lax.reduce_window(lax.conv(x, kernel, (2,), "SAME"), -np.inf, lax.max, (1, 1, 2), (1, 1, 1), "VALID")
    rows = pooled.reshape(-1, 3)
    state, trace = lax.scan(lambda h, row: (jnp.tanh(h + row), h @ row), jnp.zeros(3), rows)
    order = jnp.argsort(trace)
    flags = jnp.where(np.array([True, False, True]), state, 7)
    return [flags, rows[order], jnp.zeros(8).at[order].add(trace), jnp.abs(jnp.fft.rfft(trace))]


def symbolic(x: jax.Array) -> list[jax.Array]:
    rows = x.shape[0]
    moved = lax.fori_loop(0, 3, lambda i, c: c + lax.dynamic_slice(x, (i, 0), (rows - 1, 2)), x[1:, :2])
    padded = jnp.pad(x.reshape(2, -1), ((0, rows), (1, 0)))
    factor = jnp.linalg.qr(x[:3], mode="r")
    return [moved, padded, jnp.cumsum(x, 0), lax.top_k(x.T, rows - 1)[0], x[:, jnp.array([2, 0])], factor]


def linalg(a: jax.Array) -> list[jax.Array]:
    square = a[:, :3]
    gram = a.mT.conj() @ a
    values, vectors = jnp.linalg.eigh(gram)
    u, singular, vh = jnp.linalg.svd(a, full_matrices=False)
    return [
        jnp.linalg.cholesky(gram),
        jnp.isnan(jnp.linalg.cholesky(-gram)),
        *lax.linalg.lu(a),
        jnp.linalg.solve(square, gram),
        *jnp.linalg.qr(a),
        (vectors / values[:, None]) @ vectors.mT.conj(),
        (u * jnp.sqrt(singular)[:, None]) @ vh,
        jnp.linalg.svd(a, compute_uv=False),
    ]


def rare(a: jax.Array, z: jax.Array) -> list[jax.Array]:
    results = [sparse.BCSR.fromdense(jnp.triu(a[0], 1), nse=8) @ a[1]]
    for x in a, z:
        values, left, right = lax.linalg.eig(x)
        order = jnp.argsort(values)[:, None]
        results += [
            jnp.sort(values),
            *[jnp.take_along_axis(abs(vectors), order, -1) for vectors in (left, right)],
            *jax.scipy.linalg.qr(x[0, :3], pivoting=True),
            *lax.linalg.hessenberg(x),
            *lax.linalg.tridiagonal(x),
            *lax.linalg.tridiagonal(x, lower=False),
            lax.linalg.tridiagonal_solve(x[:, 0], x[:, 1], x[:, 2], x),
        ]
    cycle = jnp.roll(jnp.eye(4), 1, 0)  # Wilkinson's shift makes no progress on it.
    return [*results, jax.scipy.linalg.sqrtm(z[0]), jnp.sort(jnp.linalg.eigvals(cycle).imag)]


def artifacts(name: str, fn: Callable[..., Any], args: Sequence[np.ndarray], versions: Sequence[str]) -> None:
    text = jax.jit(fn).lower(*args).as_text()
    for version in versions:
        (HERE / f"{name}.{version}.mlirbc").write_bytes(serialize_portable_artifact(text, version))
    save(name, named(args), fn(*args))


def main() -> None:
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    jax.config.update("jax_use_shardy_partitioner", False)

    # Between them, these versions of StableHLO use versions 0, 1, 3, 4 and 6 of the bytecode.
    versions = ["0.9.0", "0.10.0", "0.12.0", "0.14.0", "1.13.0"]
    artifacts("network", network, [normal(2, 3, 8), normal(4, 3, 3)], versions)
    artifacts("real", linalg, [normal(2, 4, 3)], ["1.13.0"])
    artifacts("complex", linalg, [normal(2, 4, 3) + 1j * normal(2, 4, 3)], ["1.13.0"])

    args = [normal(6, 3)]
    specs = export.symbolic_args_specs(args, ["2 * n + 2, 3"])
    exported = export.export(jax.jit(symbolic), platforms=["tpu", "cpu"])(*specs)
    (HERE / "symbolic.jaxexport").write_bytes(exported.serialize())
    save("symbolic", named(args), symbolic(*args))

    args = [normal(1), normal(2)]
    exported = export.export(jax.jit(lambda unused, x: [-x]))(*args)
    (HERE / "dropped.jaxexport").write_bytes(exported.serialize())
    save("dropped", {"arg1": args[1]}, exported.call(*args))

    args = [normal(2, 3, 2), normal(3)]
    client = backend.get_backend()
    text = (HERE / "expansions.mlir").read_text()
    text = text.replace("dense_resource<weights>", "dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>")  # XLA reads no blobs.
    executable = client.compile_and_load(text, client.devices()[:1], backend.get_compile_options(1, 1))
    save("expansions", named(args), executable.execute([jax.device_put(x) for x in args]))

    with jax.enable_x64(True):
        args = [RANDOM.normal(size=(2, 4, 4)) for _ in range(3)]
        artifacts("rare", rare, [args[0], args[1] + 1j * args[2]], ["1.13.0"])


if __name__ == "__main__":
    main()
