"""Times cases of make_models.py as a service meets them, in weft and in ONNX Runtime, in turn.

`decode` generates 64 tokens, and gives each step's results back as the next one's past.
`lengths` makes 16 calls, each with a new length.
Each round starts both processes afresh, and times all calls but the first, with whatever they compile.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import serving_peer
from harness import report, timing

STEPS = {"decode": 64, "lengths": 16}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    tokens: list[int] | None
    programs: int = 0


def measure(program: list[str], job: str, folder: str, threads: int) -> Run:
    argv = [*program, "-threads", str(threads), "-steps", str(STEPS[job]), job, folder]
    return Run(**json.loads(subprocess.check_output(argv)))


def main() -> None:
    parser = timing.new_parser(__doc__)
    parser.add_argument("jobs", nargs="+", help="each is decode:CASE or lengths:CASE")
    parser.add_argument("--serve", type=timing.binary, required=True, help="the binary of bench/serve")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for both sides")
    parser.add_argument("--memory", type=float, default=0, help="fail if ONNX Runtime's peak over weft's is below this")
    args = parser.parse_args()
    sides = [args.serve], [sys.executable, serving_peer.__file__]
    report.print_headings(["Case", "weft ms", "ORT ms", "Speed-up", "Programs", "weft peak MB", "ORT peak MB"])
    speeds, memories, differing = [], [], 0
    for job, folder in (word.split(":", 1) for word in args.jobs):
        rounds = [[measure(side, job, folder, args.threads) for side in sides] for _ in range(args.rounds)]
        ours, theirs = sorted(rounds, key=lambda pair: pair[1].seconds / pair[0].seconds)[args.rounds // 2]
        speeds.append(theirs.seconds / ours.seconds)
        memories.append(theirs.megabytes / ours.megabytes)
        name = Path(folder).name
        differing += "f32" in name and (ours.tokens or []) != theirs.tokens  # A quantised model's text may differ.
        times = map(report.digits, [ours.seconds * 1e3, theirs.seconds * 1e3, speeds[-1]])
        peaks = (f"{run.megabytes:.0f}" for run in (ours, theirs))
        report.print_row([f"{job} {name}", *times, str(ours.programs), *peaks])
    passed = timing.verdict(speeds, differing, args)
    print(f"worst memory {min(memories):.2f}")
    sys.exit(not passed or min(memories) < args.memory)


if __name__ == "__main__":
    main()
