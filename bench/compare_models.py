"""Times the cases of make_models.py in weft, ONNX Runtime and OpenVINO, in turn, after checking the answers.

Run it on Linux, with bench/peers.sh runtimes. Ratios are a peer's time over weft's: above 1, weft is ahead.
Each side has a process of its own. "First" is the time from the file to the first result, and "peak" the resident size
by then; a peer's includes about 50 MB of Python. OpenVINO is left out of a case that it cannot load or gets wrong.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import onnx_peer
from harness import cases, report, timing

SIDES = {"weft": "weft", "onnxruntime": "ORT", "openvino": "OV"}  # with their names in the headings
AGAINST = {"onnxruntime": ["onnxruntime"], "best": list(onnx_peer.PEERS)}
PEER_SLACK = 10  # OpenVINO rounds in other places, so it may be this much further off than weft
# A child's peak size starts at its parent's, so weft is started by a process that is smaller than this one.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)
sys.exit(status != 0)
"""


class Failure(Exception):
    """A side refuses a case, or its answer is wrong."""


class Side(NamedTuple):
    """What a runtime took to reach its first result, how far off that was, and what times its later calls."""

    first: float
    megabytes: float
    distance: float
    measure: Callable[[], float]


def start_weft(folder: Path, args: argparse.Namespace) -> Side:
    case, flags = cases.read_case(folder), [f"--threads={args.threads}", "--backend=native"]
    argv = [*cases.command(args.weft, "run", folder), *flags]
    got, expected = cases.run(argv), cases.read_arrays(folder / "expected.npz")
    if isinstance(got, cases.Fault):
        raise Failure(str(got))
    distance, name = cases.worst_distance(got, expected)
    if distance > case["distance"]:
        raise Failure(f"WRONG: {name} is {distance:.2g} from ONNX Runtime's, and may be {case['distance']:.2g}")
    if "spread" not in case:  # a float model is right element by element too
        for name, want in expected.items():
            if why := cases.mismatch(got[name], want, case):
                raise Failure(f"WRONG: {name} {why}")
    first, peak = map(float, subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *argv]).split())
    return Side(first, peak, distance, lambda: timing.time_weft(args.weft, folder, args.seconds, flags).run)


def start_peer(name: str, folder: Path, args: argparse.Namespace, stack: ExitStack) -> Side:
    argv = [sys.executable, onnx_peer.__file__, name, str(folder), str(args.threads)]
    log = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115
    pipe, env = subprocess.PIPE, os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    process = stack.enter_context(subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=log, text=True, env=env))

    def answer() -> str:
        assert process.stdout
        if line := process.stdout.readline():
            return str(line)
        log.seek(0)
        raise Failure(f"{name} failed: {' '.join(log.read().split())[-cases.SHOWN :]}")

    def measure() -> float:
        print(args.seconds, file=process.stdin, flush=True)
        return float(answer())

    return Side(**json.loads(answer()), measure=measure)


def ratio(seconds: dict[str, float], against: str) -> float:
    return min(seconds[peer] for peer in AGAINST[against] if peer in seconds) / seconds["weft"]


def race(folder: Path, args: argparse.Namespace, notes: list[str]) -> tuple[dict[str, Side], dict[str, float]]:
    """Gives the sides, and their seconds in the round whose ratio is the median."""
    with ExitStack() as stack:
        sides = {"weft": start_weft(folder, args), "onnxruntime": start_peer("onnxruntime", folder, args, stack)}
        try:
            other = start_peer("openvino", folder, args, stack)
            if other.distance > PEER_SLACK * cases.read_case(folder)["distance"]:
                raise Failure(f"openvino's answer is {other.distance:.2g} from ONNX Runtime's")
            sides["openvino"] = other
        except Failure as failure:
            notes.append(f"{folder.name}: {failure}")
        rounds = [{name: side.measure() for name, side in sides.items()} for _ in range(args.rounds)]
    return sides, sorted(rounds, key=lambda seconds: ratio(seconds, args.against))[args.rounds // 2]


def headings(unit: str) -> Iterable[str]:
    return (f"{name} {unit}" for name in SIDES.values())


def cells(figures: dict[str, float], scale: float = 1) -> Iterable[str]:
    return (report.digits(figures[name] * scale) if name in figures else "" for name in SIDES)


def print_case(name: str, sides: dict[str, Side], seconds: dict[str, float]) -> None:
    ratios = (report.digits(ratio(seconds, against)) for against in AGAINST)
    firsts = cells({name: side.first for name, side in sides.items()}, 1e3)
    peaks = cells({name: side.megabytes for name, side in sides.items()})
    report.print_row([name, f"{sides['weft'].distance:.1e}", *cells(seconds, 1e3), *ratios, *firsts, *peaks])


def parse_arguments() -> argparse.Namespace:
    parser = timing.new_parser(__doc__, seconds=0.4)
    parser.add_argument("folder", type=Path, help="holds the cases")
    parser.add_argument("words", nargs="*", help="only cases whose names hold one of these, such as f32 or int")
    parser.add_argument("--weft", type=timing.binary, required=True, help="the weft binary")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for all sides")
    parser.add_argument("--memory", type=float, default=0, help="fail if ONNX Runtime's peak over weft's is below this")
    parser.add_argument("--against", choices=AGAINST, default="onnxruntime", help="the ratio that is judged")
    args = parser.parse_intermixed_args()
    folders = sorted(path.parent for path in args.folder.glob("*/case.json"))
    args.cases = [folder for folder in folders if any(word in folder.name for word in args.words or [""])]
    if not args.cases:
        parser.error(f"no such cases in {args.folder}; see make_models.py")
    return args


def main() -> None:
    args = parse_arguments()
    times = [*headings("ms"), "Over ORT", "Over best"]
    report.print_headings(["Case", "Error", *times, *headings("first ms"), *headings("peak MB")])
    ratios, memory = [], []
    notes: list[str] = []
    for folder in args.cases:
        try:
            sides, seconds = race(folder, args, notes)
        except Failure as failure:
            report.print_row([folder.name, str(failure)[: cases.SHOWN]])
            continue
        print_case(folder.name, sides, seconds)
        ratios.append(ratio(seconds, args.against))
        memory.append(sides["onnxruntime"].megabytes / sides["weft"].megabytes)
    passed = timing.verdict(ratios, len(args.cases) - len(ratios), args)
    if memory:
        notes.insert(0, f"ONNX Runtime's peak memory over weft's: at worst {min(memory):.2f}")
    print(*notes, sep="\n")
    sys.exit(not passed or min(memory) < args.memory)


if __name__ == "__main__":
    main()
