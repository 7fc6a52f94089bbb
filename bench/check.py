"""Runs case folders (see harness/cases.py) through the weft command, and lists the failures. It needs only NumPy."""

from __future__ import annotations

import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

from harness.cases import arguments, find_fault


def main() -> None:
    parser = arguments(__doc__, at_least=1.0)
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
