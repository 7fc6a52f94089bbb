"""The one way in which weft is timed beside a peer. It needs only NumPy.

A measurement is the median of the calls that fill some seconds, after one that is not timed, as in weft bench.
The peer and weft are measured in turn for some rounds, so that both meet the same noise.
The round with the median ratio is the one that counts.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness import cases

MIN_CALLS = 3  # so that the median can drop an outlier


class Times(NamedTuple):
    """One side's seconds for a call, to compile and to load, and the peak of its process's resident memory."""

    run: float
    compile: float = 0
    load: float = 0
    peak_bytes: int = 0
    form: str = ""  # which of its ways a peer has used


class Round(NamedTuple):
    """Both sides, measured one after the other."""

    peer: Times
    weft: Times

    @property
    def ratio(self) -> float:
        """Above 1, weft is ahead."""
        return self.peer.run / self.weft.run


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def sample(call: Callable[[], object], seconds: float) -> list[float]:
    """The seconds that each of many calls takes. A call must wait for its results."""
    call()
    times: list[float] = []
    total = 0.0
    while len(times) < MIN_CALLS or total < seconds:
        times.append(seconds_of(call))
        total += times[-1]
    return times


def time_calls(call: Callable[[], object], seconds: float) -> Times:
    return Times(statistics.median(sample(call, seconds)))


def time_process(argv: Sequence[str], seconds: float) -> Times:
    """Runs a command that calls for some seconds and prints what weft bench --json does.

    A child's peak memory starts from its parent's, so that figure means something only if this process is small.
    """
    with tempfile.TemporaryFile() as said, tempfile.TemporaryFile() as complaints:
        child = subprocess.Popen(argv, stdout=said, stderr=complaints)
        _, status, usage = os.wait4(child.pid, 0)
        said.seek(0)
        complaints.seek(0)
        if status:
            sys.exit(f"{' '.join(argv)} failed:\n{complaints.read().decode(errors='replace')}")
        printed = json.load(said)
    # The calls fill the time asked for, so a far smaller total means a wrong unit or clock.
    if printed["runs"] * printed["run_ns"] < seconds * 1e9 / 20:
        sys.exit(f"{' '.join(argv)} gave implausible times: {printed}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Times(printed["run_ns"] / 1e9, printed["compile_ns"] / 1e9, printed["load_ns"] / 1e9, peak_bytes)


def time_weft(weft: str, folder: Path, seconds: float, flags: Sequence[str] = ()) -> Times:
    return time_process([*cases.command(weft, "bench", folder), *flags, f"--time={seconds}s", "--json"], seconds)


def race(peer: Callable[[], Times], weft: Callable[[], Times], rounds: int) -> Round:
    measured = [Round(peer(), weft()) for _ in range(rounds)]
    return sorted(measured, key=lambda both: both.ratio)[rounds // 2]


def race_case(peer: Callable[[], Times], folder: Path, args: argparse.Namespace, flags: Sequence[str] = ()) -> Round:
    """Races weft bench on a case folder, as the arguments of new_parser say."""
    return race(peer, lambda: time_weft(args.weft, folder, args.seconds, flags), args.rounds)


def binary(path: str) -> str:
    """The type of an argument that names a program."""
    if not shutil.which(path):
        raise argparse.ArgumentTypeError(f"cannot run {path}: see bench/README.md for how to build it")
    return path


def new_parser(
    about: str | None, *, rounds: int = 3, seconds: float | None = None, geomean: float = 0, floor: float = 0
) -> argparse.ArgumentParser:
    """A parser with the flags that all comparisons have, and these defaults."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    if seconds is not None:
        parser.add_argument("--seconds", type=float, default=seconds, help="how long each measurement keeps calling")
    parser.add_argument("--rounds", type=int, default=rounds, help="how often each side is measured")
    parser.add_argument("--geomean", type=float, default=geomean, help="fail below this mean ratio")
    parser.add_argument("--floor", type=float, default=floor, help="fail if any ratio is below this")
    return parser


def verdict(ratios: Sequence[float], faults: int, args: argparse.Namespace) -> bool:
    """Prints the summary, and reports whether nothing was wrong or refused and the ratios reach what was asked."""
    if not ratios:
        print(f"\nnothing was timed, {faults} wrong or refused")
        return False
    mean, worst = statistics.geometric_mean(ratios), min(ratios)
    print(f"\ngeomean {mean:.2f}, worst {worst:.2f}, {faults} wrong or refused", flush=True)
    return not faults and mean >= args.geomean and worst >= args.floor
