"""Times weft on a PJRT plugin beside JAX on its first device, which should be the same one.

On both sides a call takes its arguments from the host and brings its results back, and float32
products keep all their bits. Ratios are JAX's time over weft's: above 1, weft is ahead.
"""

from __future__ import annotations

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # weft needs room on the device too

import jax
import numpy as np
from jax import Array

from harness import cases, report, timing
from harness.jaxcase import Random
from workloads.layers import cross_entropy
from workloads.standard import suite

WIDTHS = 784, 4096, 4096, 4096, 10  # as in pjrt/bench_test.go
RESIDENT_SECONDS = 1.0


def round_trip(fn: Callable[..., Any], *args: Any) -> Callable[[], object]:
    compiled = jax.jit(fn).lower(*args).compile()
    return lambda: jax.device_get(compiled(*args))


def perceptron(weights: list[Array], x: Array) -> Array:
    for w in weights[:-1]:
        x = jax.nn.relu(x @ w)
    return x @ weights[-1]


def training(weights: list[Array], x: Any, labels: Any, precision: str) -> Callable[[], object]:
    """A step of descent that keeps its weights on the device, and updates them in place."""

    def step(weights: list[Array], x: Array, labels: Array) -> tuple[list[Array], Array]:
        loss, slopes = jax.value_and_grad(lambda w: cross_entropy(perceptron(w, x), labels))(weights)
        return [w - 0.01 * slope for w, slope in zip(weights, slopes, strict=True)], loss

    state = [w.copy() for w in weights]
    with jax.default_matmul_precision(precision):
        compiled = jax.jit(step, donate_argnums=0).lower(state, x, labels).compile()

    def call() -> object:
        state[:], loss = compiled(state, x, labels)
        return jax.device_get(loss)

    return call


def resident_programs() -> dict[str, Callable[[], Callable[[], object]]]:
    r = Random("resident")
    weights = jax.device_put([r.weight(a, b) for a, b in pairwise(WIDTHS)])
    x, labels = r.normal(512, WIDTHS[0]), r.ints(0, 10, 512)
    return {
        "tiny": partial(round_trip, lambda x: x + x, np.ones(4, np.float32)),
        "infer_one": partial(round_trip, perceptron, weights, x[:1]),
        "infer_batch": partial(round_trip, perceptron, weights, x),
        "train": partial(training, weights, x, labels, "highest"),
        "train_fast": partial(training, weights, x, labels, "default"),
    }


def race_resident(tests: str, plugin: str) -> Iterator[tuple[str, timing.Round]]:
    """Compares mean times, which are what Go's benchmarks give."""
    argv = [tests, "-test.run=^$", "-test.bench=Resident", f"-test.benchtime={RESIDENT_SECONDS}s"]
    said = subprocess.check_output(argv, env=os.environ | {"WEFT_PJRT_PLUGIN": plugin}, text=True)
    nanoseconds = dict(re.findall(r"BenchmarkResident/([a-z_]+)\S*\s+\d+\s+([\d.]+) ns/op", said))
    for name, make in resident_programs().items():
        mean = statistics.mean(timing.sample(make(), RESIDENT_SECONDS))
        yield name, timing.Round(timing.Times(mean), timing.Times(float(nanoseconds[name]) / 1e9))


def race_workload(name: str, args: argparse.Namespace) -> timing.Round | cases.Fault:
    flags = ["--backend", "pjrt", "--plugin", args.plugin]
    if jax.devices()[0].platform == "gpu":
        flags += ["--plugin-setting", "preallocate=false"]
    with tempfile.TemporaryDirectory() as scratch:
        program, folder = suite.write(name, Path(scratch)), Path(scratch) / name
        if fault := cases.find_fault(args.weft, folder, flags):
            return fault
        with program.precision():
            peer = partial(timing.time_calls, round_trip(program.transformed(), *program.args), args.seconds)
            return timing.race_case(peer, folder, args, flags)


def races(args: argparse.Namespace) -> Iterator[tuple[str, timing.Round | cases.Fault]]:
    if args.tests:
        yield from race_resident(args.tests, args.plugin)
    if args.weft:
        yield from ((name, race_workload(name, args)) for name in suite.select(args.prefixes))


def main() -> None:
    parser = timing.new_parser(__doc__, rounds=1, seconds=0.25)
    parser.add_argument("prefixes", nargs="*", help="only workloads whose names start so")
    parser.add_argument("--plugin", required=True, help="the plugin's file")
    parser.add_argument("--weft", type=timing.binary, help="the weft binary, to time the workloads")
    parser.add_argument("--tests", type=timing.binary, help="package pjrt's test binary, to time resident weights")
    args = parser.parse_args()
    if not args.weft and not args.tests:
        parser.error("give --weft, --tests or both")
    jax.config.update("jax_default_matmul_precision", "highest")
    print(f"JAX {jax.__version__} on {jax.devices()[0].device_kind}\n")
    report.print_headings(["Program", "JAX ms", "weft ms", "Ratio"])
    ratios, faults = [], 0
    for name, outcome in races(args):
        if isinstance(outcome, cases.Fault):
            faults += 1
            report.print_row([name, str(outcome)])
        else:
            ratios.append(outcome.ratio)
            report.print_round(name, outcome)
    sys.exit(not timing.verdict(ratios, faults, args))


if __name__ == "__main__":
    main()
