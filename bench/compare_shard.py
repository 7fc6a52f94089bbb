"""Times data-parallel steps in JAX's shard_map and in weft, each on two CPU devices, after checking weft's answer.

Ratios are XLA's time over weft's: above 1, weft is ahead. XLA's arguments are placed on their devices beforehand.
"""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ["JAX_NUM_CPU_DEVICES"] = "2"

import jax

from harness import cases, report, timing
from harness.jaxcase import Program, waiting
from workloads.sharded import SPECS, mesh, suite


def xla_timer(program: Program, seconds: float) -> Callable[[], timing.Times]:
    placed = [jax.device_put(arg, jax.NamedSharding(mesh, spec)) for arg, spec in zip(program.args, SPECS, strict=True)]
    call = partial(jax.jit(program.fn).lower(*placed).compile(), *placed)
    return partial(timing.time_calls, waiting(call), seconds)


def main() -> None:
    parser = timing.new_parser(__doc__, seconds=0.25, floor=1)
    parser.add_argument("--weft", type=timing.binary, required=True, help="the weft binary")
    args = parser.parse_args()
    report.print_headings(["Workload", "XLA ms", "weft ms", "Speed-up"])
    ratios = []
    for name in suite:
        with tempfile.TemporaryDirectory() as scratch:
            program, folder = suite.write(name, Path(scratch)), Path(scratch) / name
            if fault := cases.find_fault(args.weft, folder):
                report.print_row([name, str(fault)])
                continue
            both = timing.race_case(xla_timer(program, args.seconds), folder, args)
        report.print_round(name, both)
        ratios.append(both.ratio)
    sys.exit(not timing.verdict(ratios, len(suite) - len(ratios), args))


if __name__ == "__main__":
    main()
