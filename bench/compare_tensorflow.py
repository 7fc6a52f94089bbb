"""Times SavedModels in TensorFlow and in weft, after checking weft's answer.

Run it with a Python that has TensorFlow. Ratios are TensorFlow's time over weft's: above 1, weft is ahead.
For a Keras model TensorFlow gets the faster of the plain signature and jit_compile=True, with its oneDNN kernels.
The loops, which tf.vectorized_map has vectorised, run plain, since XLA refuses them.
Each measurement is a process of its own. "Load" runs from opening the files until the model is compiled,
and leaves out Python's import of TensorFlow; "MB" is the process's peak resident memory.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import cases, timing
from harness.report import digits, print_headings, print_row

MODELS = ["mobilenet_v2", "resnet50", "lstm", "transformer"]
LOOPS = ["collatz", "kepler", "recurrent"]
# This process never imports TensorFlow: a child's peak memory starts from its parent's.
PEER = [sys.executable, str(Path(__file__).with_name("tensorflow_peer.py"))]
HEADINGS = ["Model", "TF ms", "TF form", "weft ms", "Speed-up", "TF load ms", "weft load ms", "TF MB", "weft MB"]


def time_peer(folder: Path, seconds: float) -> timing.Times:
    """The figures of TensorFlow's faster form."""
    forms = [
        timing.time_process([*PEER, form, str(folder), f"--seconds={seconds}"], seconds)._replace(form=form)
        for form in (["plain"] if folder.name in LOOPS else ["plain", "jit"])
    ]
    return min(forms, key=lambda times: times.run)


def compare(args: argparse.Namespace, root: Path) -> bool:
    """Prints a Markdown table, and reports whether every model was right and the mean was reached."""
    print_headings(HEADINGS)
    ratios, wrong = [], 0
    for name in args.names or MODELS:
        folder = root / name
        if not (folder / "case.json").exists():
            subprocess.run([*PEER, "write", str(folder)], check=True, stdout=sys.stderr)
        if fault := cases.find_fault(args.weft, folder):
            wrong += 1
            print_row([name, str(fault)])
            continue
        both = timing.race_case(partial(time_peer, folder, args.seconds), folder, args)
        ratios.append(both.ratio)
        loads = [(side.load + side.compile) * 1e3 for side in both]
        peaks = [side.peak_bytes / 1e6 for side in both]
        figures = [both.weft.run * 1e3, both.ratio, *loads, *peaks]
        print_row([name, digits(both.peer.run * 1e3), both.peer.form, *map(digits, figures)])
    return timing.verdict(ratios, wrong, args)


def main() -> None:
    parser = timing.new_parser(__doc__, seconds=2)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(MODELS + LOOPS)} (default: the Keras models)")
    parser.add_argument("--weft", type=timing.binary, required=True, help="the weft binary")
    parser.add_argument("--models", type=Path, help="keep the models in this folder, and reuse those that are there")
    args = parser.parse_args()
    if unknown := set(args.names) - set(MODELS + LOOPS):
        parser.error(f"unknown models: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not compare(args, args.models or Path(scratch)))


if __name__ == "__main__":
    main()
