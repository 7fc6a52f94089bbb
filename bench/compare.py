"""Times each workload in XLA and in weft, in turn, after checking weft's answer.

Ratios are XLA's time over weft's: above 1, weft is ahead. On a vmap workload XLA gets
the faster of jax.vmap and lax.map. Both sides receive every weight as an argument.
A workload that weft gets wrong or refuses is left out of the means, and fails the run.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jax

from harness import cases, report, timing
from harness.jaxcase import Program, waiting
from harness.report import Result
from harness.timing import Times
from workloads.suites import SUITES


def xla_timer(program: Program, seconds: float) -> Callable[[], Times]:
    """Compiles XLA's fastest form of the program, and returns a function that times it."""
    forms = []
    with program.precision():
        args = jax.device_put(list(program.args))
        for fn in [program.transformed()] + [program.sequential()] * bool(program.vmap):
            jax.clear_caches()
            lowered = jax.jit(fn).lower(*args)
            start = time.perf_counter()
            compiled = lowered.compile()
            forms.append((waiting(partial(compiled, *args)), time.perf_counter() - start))
        call, compile_seconds = min(forms, key=lambda form: timing.time_calls(form[0], seconds).run)

    def measure() -> Times:
        with program.precision():
            return timing.time_calls(call, seconds)._replace(compile=compile_seconds)

    return measure


def print_row(name: str, xla: Times, weft: Times | None = None) -> None:
    row = f"{name:26}{xla.run * 1e3:10.3f}{xla.compile * 1e3:9.0f}"
    if weft:
        row += f"{weft.run * 1e3:10.3f}{weft.compile * 1e3:9.1f}{xla.run / weft.run:8.2f}"
    print(row, flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = timing.new_parser(__doc__, seconds=0.25)
    parser.add_argument("prefixes", nargs="*", help="only workloads whose names start so")
    parser.add_argument("--suite", choices=SUITES, default="workloads", help="the programs to time")
    parser.add_argument("--weft", type=timing.binary, help="the weft binary; without it, XLA alone is timed")
    parser.add_argument("--compile", type=float, default=0, help="fail below this mean compile ratio")
    parser.add_argument(
        "--report",
        type=Path,
        metavar="PAGE.md",
        help="put a table between the lines <!-- begin SUITE --> and <!-- end SUITE --> of this page, "
        "and a chart in PAGE-SUITE.svg; nothing is written if a workload is wrong or refused",
    )
    args = parser.parse_args()
    if unknown := [prefix for prefix in args.prefixes if not SUITES[args.suite].select([prefix])]:
        parser.error(f"no workload starts with {', '.join(unknown)}")
    if args.report:
        if not args.weft:
            parser.error("--report needs --weft")
        try:
            report.split_page(args.report, args.suite)
        except (OSError, ValueError) as error:
            parser.error(str(error))
    return args


def main() -> None:
    args = parse_arguments()
    suite = SUITES[args.suite]
    results: list[Result] = []
    faults = 0
    print(f"{'workload':26}{'XLA ms':>10}{'compile':>9}{'weft ms':>10}{'compile':>9}{'ratio':>8}")
    for name in suite.select(args.prefixes):
        with tempfile.TemporaryDirectory() as scratch:
            program, folder = suite.write(name, Path(scratch)), Path(scratch) / name
            if not args.weft:
                print_row(name, xla_timer(program, args.seconds)())
            elif fault := cases.find_fault(args.weft, folder):
                faults += 1
                print(f"{name:26}{fault}", flush=True)
            else:
                xla, weft = timing.race_case(xla_timer(program, args.seconds), folder, args)
                results.append(Result(name, xla, weft))
                print_row(name, xla, weft)
    if not args.weft:
        return
    passed = timing.verdict([result.ratio for result in results], faults, args)
    if results:
        print("  ".join(f"{name} {report.mean_ratio(family):.2f}" for name, family in report.families(results).items()))
        print(f"compile {report.mean_compile_ratio(results):.1f}")
    if args.report and faults:
        sys.exit(f"{args.report} is unchanged, as its table would hide the workloads that failed")
    if args.report:
        report.write(args.report, args.suite, results)
    sys.exit(not passed or report.mean_compile_ratio(results) < args.compile)


if __name__ == "__main__":
    main()
