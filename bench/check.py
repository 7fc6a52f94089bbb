"""Runs case folders (see harness/cases.py) through the weft command, and lists the failures. It needs only NumPy."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.cases import find_fault


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weft", help="the weft binary")
    parser.add_argument("folders", nargs="+", type=Path, help="cases, or folders of cases")
    parser.add_argument("--flags", default="", help="more flags for weft, as --flags='--backend interp'")
    parser.add_argument("--at-least", type=float, default=1.0, help="share of cases that must pass")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="cases to run at a time")
    args = parser.parse_args()
    if empty := [str(folder) for folder in args.folders if not any(folder.rglob("case.json"))]:
        parser.error(f"no cases in {', '.join(empty)}")
    cases = sorted(path.parent for folder in args.folders for path in folder.rglob("case.json"))
    failed = 0
    with ThreadPoolExecutor(args.jobs) as pool:
        faults = pool.map(lambda folder: find_fault(args.weft, folder, shlex.split(args.flags)), cases)
        for folder, fault in zip(cases, faults, strict=True):
            if fault:
                failed += 1
                print(f"FAIL {folder.name}: {'refused: ' if fault.refused else ''}{fault.why}", flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed")
    sys.exit((len(cases) - failed) / len(cases) < args.at_least)


if __name__ == "__main__":
    main()
