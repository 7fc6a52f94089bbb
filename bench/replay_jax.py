"""Runs the modules that record_jax.py recorded through the weft command, and judges the results (see harness/judge.py).

It lists each wrong result and crash, and then counts the modules by the rule that accepted them or by the kind of
refusal. It needs JAX 0.12.2 or later, which is the first that can keep subnormals.
"""

from __future__ import annotations

import collections
import re
import shlex
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax.numpy as jnp

from harness.cases import SHOWN, Fault, arguments, command, read_arrays, read_case, run
from harness.judge import RULES, Wrong, judge


def replay(weft: str, folder: Path, flags: Sequence[str]) -> str | Fault:
    got = run([*command(weft, "run", folder), *flags])
    if isinstance(got, Fault):
        return Fault(f"crashed: {got.why[:SHOWN]}") if got.misused or "internal error" in got.why else got
    # A file holds a bfloat16 input as two opaque bytes, and a bfloat16 result as a float32.
    given = read_arrays(folder / "inputs.npz").values() if (folder / "inputs.npz").exists() else []
    inputs = [x.view(jnp.bfloat16) if x.dtype == "V2" else x for x in given]
    types = dict(enumerate(read_case(folder)["types"]))
    results, expected = (
        [x.astype(jnp.bfloat16) if types.get(k) == "bfloat16" else x for k, x in enumerate(arrays.values())]
        for arrays in (got, read_arrays(folder / "expected.npz"))
    )
    try:
        return judge((folder / "model.mlir").read_text(), inputs, results, expected, [weft, "run", *flags])
    except Wrong as wrong:
        return Fault(str(wrong))
    except Exception as error:  # XLA and MLIR raise many kinds
        return Fault(f"differs, and XLA could not run it again: {' '.join(str(error).split())[:SHOWN]}")


def kind_of(refusal: str) -> str:
    """Keeps the first reason in a message, without its place."""
    if re.search(r'the (dtype "\w+"|type \S+) is not supported', refusal):
        return "an element type that weft lacks"
    reasons = re.split(r"\S+model\.mlir(?::\d+:\d+): ", refusal)
    return reasons[min(1, len(reasons) - 1)].strip()[:100]


def main() -> None:
    parser = arguments(__doc__, at_least=0.98)
    parser.add_argument("--verbose", action="store_true", help="print the outcome of every module")
    args = parser.parse_args()
    # A folder's name is the hash of its module, so one that was recorded twice counts once.
    named = {path.parent.name: path.parent for folder in args.folders for path in sorted(folder.rglob("case.json"))}
    if not named:
        parser.error("no recordings were found")
    accepted, refused, wrong = collections.Counter[str](), collections.Counter[str](), 0
    with ThreadPoolExecutor(args.jobs) as pool:
        outcomes = pool.map(lambda folder: replay(args.weft, folder, shlex.split(args.flags)), named.values())
        for folder, outcome in zip(named.values(), outcomes, strict=True):
            if isinstance(outcome, str):
                accepted[outcome] += 1
            elif outcome.refused:
                refused[kind_of(outcome.why)] += 1
            else:
                wrong += 1
            if args.verbose or (isinstance(outcome, Fault) and not outcome.refused):
                print(f"{folder} ({read_case(folder)['about'].split()[0]}): {outcome}", flush=True)
    for rule, meaning in RULES.items():
        print(f"{accepted[rule]:6} {rule}: {meaning}")
    for kind, count in refused.most_common():
        print(f"{count:6} refused: {kind}")
    print(f"{len(named)} modules: {accepted.total()} right, {refused.total()} refused, {wrong} wrong or crashed")
    sys.exit(wrong > 0 or accepted.total() < args.at_least * len(named))


if __name__ == "__main__":
    main()
