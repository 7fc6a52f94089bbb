"""Checks weft's answer to the LAPACK calls that have many right answers, by the equations that define them."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.cases import Fault, run

Matrix = NDArray[Any]
# LAPACK's own tests accept a residual of 30 times the order, the norm and the unit roundoff.
THRESHOLD = 30


def adjoint(a: Matrix) -> Matrix:
    return a.conj().T


def unitary(q: Matrix) -> Matrix:
    return np.asarray(adjoint(q) @ q - np.eye(q.shape[1]))


def eigh(a: Matrix, out: Sequence[Matrix], options: str) -> tuple[list[Matrix], list[Matrix]]:
    vectors, values = out[:2]
    half = np.tril(a, -1) if f"uplo = {ord('L')}" in options else np.triu(a, 1)
    a = half + adjoint(half) + np.diag(a.diagonal().real)
    return [a @ vectors - vectors * values, values - np.sort(values.real)], [unitary(vectors)]


def svd(a: Matrix, out: Sequence[Matrix], options: str) -> tuple[list[Matrix], list[Matrix]]:
    s, u, vt = out[1:4]
    values = s - np.linalg.svd(a, compute_uv=False)
    if f"mode = {ord('N')}" in options:
        return [values], []
    return [values, a - u[:, : len(s)] * s @ vt[: len(s)]], [unitary(u), unitary(adjoint(vt))]


def eig(a: Matrix, out: Sequence[Matrix], _: str) -> tuple[list[Matrix], list[Matrix]]:
    """weft computes both kinds of vector, even if they are not asked for. The traces rule out a repeated pair."""
    values, (left, right) = out[0] + 1j * out[1] if len(out) == 5 else out[0], out[-3:-1]
    norm = np.linalg.norm(a) or 1
    traces = np.array([values.sum() - a.trace(), ((values**2).sum() - (a @ a).trace()) / norm])
    residuals = [a @ right - right * values, adjoint(a) @ left - left * values.conj(), traces]
    return residuals, [np.linalg.norm(vectors, axis=0) - 1 for vectors in (left, right)]


def schur(a: Matrix, out: Sequence[Matrix], _: str) -> tuple[list[Matrix], list[Matrix]]:
    t, q = out[:2]
    return [a - q @ t @ adjoint(q), np.tril(t, -1)], [unitary(q)]


# Each gives the residuals that scale with the matrix, and those that do not.
EQUATIONS = {"syevd": eigh, "heevd": eigh, "gesdd": svd, "gesvd": svd, "geev": eig, "gees": schur}
ROUTINE = re.compile(rf"lapack_[sdcz]({'|'.join(EQUATIONS)})_ffi")


class Factoriser:
    """A Substitute that has weft factorise, and notes any factors that fail their equations."""

    def __init__(self, weft: Sequence[str]) -> None:
        self.weft = weft
        self.faults: list[str] = []

    def __call__(self, text: str) -> Callable[..., Sequence[Matrix]] | None:
        found = ROUTINE.search(text)
        return (lambda a: self.factorise(found[1], text, np.asarray(a))) if found else None

    def factorise(self, routine: str, text: str, a: Matrix) -> Sequence[Matrix]:
        with tempfile.TemporaryDirectory() as scratch:
            model, inputs = Path(scratch) / "model.mlir", Path(scratch) / "inputs.npz"
            model.write_text(text)
            np.savez(inputs, arg0=a)
            got = run([*self.weft, str(model), "--inputs", str(inputs)])
        if isinstance(got, Fault):
            raise RuntimeError(got.why)
        results = tuple(got[f"out{k}"] for k in range(len(got)))
        unit = THRESHOLD * max(a.shape[-2:]) * np.finfo(a.dtype).eps / 2
        for at in np.ndindex(a.shape[:-2]):
            if a[at].size == 0 or not np.isfinite(a[at]).all():
                continue
            matrix = a[at].astype(complex)
            scaled, plain = EQUATIONS[routine](matrix, [x[at].astype(complex) for x in results], text)
            bounds = [(x, unit * np.linalg.norm(matrix)) for x in scaled] + [(x, unit) for x in plain]
            if results[-1][at] != 0 or not all(np.linalg.norm(x) <= bound for x, bound in bounds):
                self.faults.append(f"the factors of {routine} do not satisfy its equations")
        return results
