"""Runs JAX's own tests, and records each distinct module that they execute as a case folder for replay_jax.py.

CHECKOUT is a copy of JAX's repository of about the version that is installed; only its folder tests is read.
A module is recorded on its first call, with that call's inputs and XLA's results, whether or not the test passes.
Calls that a case folder cannot hold are counted in DIR/unstored.txt.
"""

from __future__ import annotations

import argparse
import collections
import hashlib
import importlib
import itertools
import json
import os
import random
import subprocess
import sys
import time
import unittest
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

# The files of tests, each with its share of the time. None of them starts a process or opens a socket.
SUITES = {
    "lax_numpy": 6, "lax_numpy_operators": 3, "lax_numpy_reducers": 2, "lax_numpy_indexing": 2, "lax_numpy_einsum": 1,
    "lax_numpy_ufuncs": 1, "lax_numpy_setops": 1, "lax": 5, "lax_control_flow": 3, "batching": 2, "lax_vmap": 2,
    "lax_vmap_op": 1, "lax_autodiff": 3, "custom_linear_solve": 1, "custom_root": 1, "ode": 1, "jet": 1, "linalg": 5,
    "eigh": 1, "svd": 1, "polynomial": 1, "lax_scipy": 2, "lax_scipy_special_functions": 2, "lax_scipy_sparse": 1,
    "scipy_stats": 2, "scipy_signal": 1, "scipy_fft": 1, "scipy_ndimage": 1, "scipy_spatial": 1, "scipy_optimize": 1,
    "random": 1, "random_lax": 3, "nn": 2, "fft": 1, "image": 1, "ann": 1, "sparse_bcoo_bcsr": 1, "shard_map": 2,
    "array_extensibility": 2, "pmap": 1, "pjit": 1, "shape_poly": 1, "sparse": 1, "sparsify": 1, "custom_api": 1,
    "checkify": 1,
}  # fmt: skip
MOST_BYTES = 8 << 20


class Unstorable(Exception):
    """A call that a case folder cannot hold."""


def on_host(value: Any) -> NDArray[Any]:
    """Copies an argument or a result as the module sees it: a key is its words, and a float0 is false."""
    import jax

    if not isinstance(value, jax.Array | np.ndarray):
        raise Unstorable("an element type that a test defines")
    if jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key):
        value = cast(Any, value)._base_array
    if value.dtype == jax.dtypes.float0:
        return np.zeros(value.shape, bool)
    if value.nbytes > MOST_BYTES:
        raise Unstorable(f"an array of more than {MOST_BYTES >> 20} MiB")
    return np.array(value)


def save(path: Path, prefix: str, arrays: Sequence[NDArray[Any]]) -> None:
    """Saves the types that NumPy lacks as opaque bytes."""
    named: dict[str, Any] = {
        f"{prefix}{k}": x if x.dtype.isbuiltin == 1 else x.view(f"V{x.itemsize}") for k, x in enumerate(arrays)
    }
    np.savez(path, **named)


class Recorder:
    """Hooks the two places through which JAX compiles and first calls every program."""

    def __init__(self, root: Path, suite: str) -> None:
        from jax._src import compiler
        from jax._src.interpreters import pxla

        self.root, self.suite, self.test = root, suite, ""
        self.count = 0
        # The executable is kept beside its text, so that no other object can take its id.
        self.waiting: dict[int, tuple[Any, str]] = {}
        self.seen = {path.name for path in root.glob("*/*")}
        self.compile, self.execute = compiler.compile_or_get_cached, pxla.ExecuteReplicated.__call__
        compiler.compile_or_get_cached = self.compiling
        pxla.ExecuteReplicated.__call__ = lambda call, *args: self.executing(call, args)

    def compiling(self, backend: Any, module: Any, *args: Any, **options: Any) -> Any:
        text = module.operation.get_asm(enable_debug_info=False)
        executable = self.compile(backend, module, *args, **options)
        self.waiting[id(executable)] = executable, text
        return executable

    def executing(self, call: Any, args: Sequence[Any]) -> Any:
        import jax

        _, text = self.waiting.pop(id(call.xla_executable), (None, ""))
        name = hashlib.sha256(text.encode()).hexdigest()[:12]
        if not text or name in self.seen:
            return self.execute(call, *args)
        self.seen.add(name)
        results = None
        try:
            if call.mut:
                raise Unstorable("mutable arrays")
            with jax.transfer_guard("allow"):
                # The inputs are copied first, since the call may take their memory.
                inputs = [
                    on_host(x) for x in call.in_handler([x for i, x in enumerate(args) if i in call.kept_var_idx])
                ]
                results = self.execute(call, *args)
                self.write(name, text, inputs, [on_host(x) for x in results])
        except Exception as error:  # some tests expect an error from XLA, which the call below raises again
            why = str(error) if isinstance(error, Unstorable) else type(error).__name__
            with (self.root / "unstored.txt").open("a") as log:
                print(f"{self.suite} {name}: {why}", file=log)
        return self.execute(call, *args) if results is None else results

    def write(self, name: str, text: str, inputs: Sequence[NDArray[Any]], results: Sequence[NDArray[Any]]) -> None:
        import jax

        folder = self.root / self.suite / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.mlir").write_text(text)
        if inputs:
            save(folder / "inputs.npz", "arg", inputs)
        save(
            folder / "expected.npz", "out", [x.astype(np.float32) if x.dtype.name == "bfloat16" else x for x in results]
        )
        case = {
            "model": "model.mlir",
            "about": self.test,
            "jax": jax.__version__,
            "types": [x.dtype.name for x in results],
        }
        (folder / "case.json").write_text(json.dumps(case, indent=1))
        self.count += 1


def leaves(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from leaves(test) if isinstance(test, unittest.TestSuite) else [test]


def spread(tests: Iterator[unittest.TestCase], seed: int) -> list[unittest.TestCase]:
    """Orders the tests so that every method has one of its cases before any has two, as time may run out."""
    methods = collections.defaultdict(list)
    for test in tests:
        method = getattr(test, test._testMethodName)
        methods[getattr(method, "__qualname__", test.id())].append(test)
    shuffler = random.Random(seed)
    groups = shuffler.sample(list(methods.values()), len(methods))
    turns = itertools.zip_longest(*(shuffler.sample(group, len(group)) for group in groups))
    return [test for turn in turns for test in turn if test]


def record(checkout: Path, root: Path, suite: str, seconds: float, seed: int) -> None:
    """Runs one file of tests in this process, until it has used its share of the processor's time."""
    sys.path.insert(0, str(checkout / "tests"))
    sys.argv[1:] = []  # the file reads them as it is imported
    recorder = Recorder(root, suite)
    module = importlib.import_module(f"{suite}_test")
    importlib.import_module("absl.flags").FLAGS(sys.argv)
    tests = spread(leaves(unittest.defaultTestLoader.loadTestsFromModule(module)), seed)
    outcome, end = unittest.TestResult(), time.process_time() + seconds
    for test in itertools.takewhile(lambda _: time.process_time() < end, tests):
        recorder.test = test.id()
        unittest.TestSuite([test]).run(outcome)
        recorder.waiting.clear()
    failed = len(outcome.errors) + len(outcome.failures)
    print(f"{suite}: {recorder.count} modules from {outcome.testsRun} of {len(tests)} tests, of which {failed} failed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, metavar="CHECKOUT")
    parser.add_argument("root", type=Path, metavar="DIR", help="modules that it already has are not recorded again")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="files of tests, as lax for tests/lax_test.py")
    parser.add_argument("--seconds", type=float, default=5, help="processor time for each share of a suite")
    parser.add_argument("--x64", action="store_true", help="enable 64-bit types")
    parser.add_argument("--seed", type=int, default=0, help="chooses the tests that run first")
    args = parser.parse_args()
    if not (args.checkout / "tests" / "lax_test.py").exists():
        parser.error(f"{args.checkout} is not a checkout of JAX")
    args.root.mkdir(parents=True, exist_ok=True)
    if len(args.suites) == 1:
        os.environ.update(JAX_ENABLE_X64=str(args.x64), JAX_PLATFORMS="cpu")
        record(args.checkout, args.root, args.suites[0], args.seconds * SUITES.get(args.suites[0], 1), args.seed)
        return
    # Each file gets a process of its own, since it may set flags and the number of devices.
    flags = [f"--seconds={args.seconds}", f"--seed={args.seed}", *["--x64"] * args.x64]
    for suite in args.suites or SUITES:
        if subprocess.run([sys.executable, __file__, args.checkout, args.root, suite, *flags]).returncode:
            print(f"{suite}: stopped early", flush=True)


if __name__ == "__main__":
    main()
