"""Writes the workloads as case folders, each with a model, its inputs and XLA's results."""

from __future__ import annotations

import argparse
from pathlib import Path

from workloads.suites import SUITES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write")
    parser.add_argument("prefixes", nargs="*", help="only workloads whose names start so")
    parser.add_argument("--suite", choices=SUITES, default="workloads", help="the programs to write")
    args = parser.parse_args()
    names = SUITES[args.suite].select(args.prefixes)
    for name in names:
        SUITES[args.suite].write(name, args.folder)
    print(f"{len(names)} cases written")


if __name__ == "__main__":
    main()
