"""Turns a JAX function into a case folder (see cases.py), with XLA as the oracle."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

jax.config.update("jax_enable_x64", False)

Floats = NDArray[np.float32]
Function = Callable[..., Any]


def waiting(call: Callable[[], object]) -> Callable[[], object]:
    """Makes a call wait for its results, which XLA computes in the background."""
    return lambda: jax.block_until_ready(call())


class Random:
    """Inputs in float32 and int32, seeded by a name."""

    def __init__(self, name: str) -> None:
        self.rng = np.random.default_rng(zlib.crc32(name.encode()))

    def normal(self, *shape: int, scale: float = 1.0) -> Floats:
        return np.asarray(self.rng.standard_normal(shape) * scale, np.float32)

    def weight(self, *shape: int) -> Floats:
        return self.normal(*shape, scale=float(np.prod(shape[:-1])) ** -0.5)

    def uniform(self, low: float, high: float, *shape: int) -> Floats:
        return np.asarray(self.rng.uniform(low, high, shape), np.float32)

    def ints(self, low: int, high: int, *shape: int) -> NDArray[np.int32]:
        return np.asarray(self.rng.integers(low, high, shape), np.int32)


@dataclass
class Program:
    """A function, its arguments, and the transforms that weft is to apply to it.

    vmap and grad hold positions in args. The model file holds the function untransformed, for one example.
    """

    fn: Function
    args: Sequence[Any]
    vmap: Sequence[int] = ()
    grad: Sequence[int] = ()
    rtol: float = 1e-4
    atol: float = 1e-5
    outliers: float = 0.0

    def precision(self) -> AbstractContextManager[Any]:
        """The context in which to trace and run: JAX narrows float64 arguments unless told not to."""
        wide = any(leaf.dtype == np.float64 for leaf in jax.tree.leaves(list(self.args)))
        context: AbstractContextManager[Any] = jax.enable_x64(wide)
        return context

    def per_example(self) -> Function:
        fn = self.fn
        if self.grad:
            fn = jax.grad(lambda *args: jax.tree.leaves(self.fn(*args))[0].sum(), tuple(self.grad))
        return fn

    def transformed(self) -> Function:
        fn = self.per_example()
        if self.vmap:
            fn = jax.vmap(fn, [0 if i in self.vmap else None for i in range(len(self.args))])
        return fn

    def sequential(self) -> Function:
        """The vmap as a plain loop over the examples, which XLA at times runs faster."""

        def run(*args: Any) -> Any:
            def one(mapped: Sequence[Any]) -> Any:
                given = dict(zip(self.vmap, mapped, strict=True))
                return self.per_example()(*[given.get(i, arg) for i, arg in enumerate(args)])

            return jax.lax.map(one, [args[i] for i in self.vmap])

        return run

    def _names(self, positions: Sequence[int]) -> list[str]:
        owners = [i for i, arg in enumerate(self.args) for _ in jax.tree.leaves(arg)]
        return [f"arg{k}" for k, owner in enumerate(owners) if owner in positions]

    def flags(self) -> list[str]:
        flags = []
        for flag, positions in ("--vmap", self.vmap), ("--grad", self.grad):
            if positions:
                flags += [flag, ",".join(self._names(positions))]
        return flags

    def model(self) -> str:
        args = [
            jax.tree.map(lambda x: np.zeros(x.shape[1:], x.dtype), arg) if i in self.vmap else arg
            for i, arg in enumerate(self.args)
        ]
        return str(jax.jit(self.fn, keep_unused=True).lower(*args).as_text())

    def write(self, folder: Path, about: str) -> None:
        inputs = jax.tree.leaves(list(self.args))
        outputs = jax.tree.leaves(jax.jit(self.transformed())(*self.args))
        names = [f"grad_{name}" for name in self._names(self.grad)] or [f"out{k}" for k in range(len(outputs))]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.mlir").write_text(self.model())
        np.savez(folder / "inputs.npz", **{f"arg{k}": leaf for k, leaf in enumerate(inputs)})
        np.savez(folder / "expected.npz", **dict(zip(names, outputs, strict=True)))
        case = {
            "model": "model.mlir",
            "flags": self.flags(),
            "rtol": self.rtol,
            "atol": self.atol,
            "outliers": self.outliers,
            "about": about,
        }
        (folder / "case.json").write_text(json.dumps(case, indent=1))


Maker = Callable[[Random], Program]


class Suite(dict[str, Maker]):
    """Named programs. A name starts with its family, as in dense_matmul."""

    def add(self, make: Maker) -> Maker:
        self[make.__name__] = make
        return make

    def select(self, prefixes: Sequence[str]) -> list[str]:
        return [name for name in self if not prefixes or name.startswith(tuple(prefixes))]

    def write(self, name: str, root: Path) -> Program:
        program = self[name](Random(name))
        with program.precision():
            program.write(root / name, self[name].__doc__ or name)
        return program
