"""Runs a case folder through the weft command and compares the results. It needs only NumPy.

A case holds a model, inputs.npz (absent if it takes none), expected.npz and case.json, with the keys
model, flags, rtol, atol and outliers (the share of elements that may differ, for programs that amplify
rounding). A case that must be refused has the key error: the words that the message must hold.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

TIMEOUT_SECONDS = 120
SHOWN = 200  # characters of a message

Arrays = dict[str, NDArray[Any]]


class Fault(NamedTuple):
    """What is wrong with weft's answer to a case."""

    why: str
    refused: bool = False  # weft declined cleanly, with why as its message
    misused: bool = False  # it declined the command line, and not the model

    def __str__(self) -> str:
        return f"{'REFUSED' if self.refused else 'WRONG'}: {self.why}"


def arguments(about: str, at_least: float) -> argparse.ArgumentParser:
    """Gives the command line of a script that runs folders of cases."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weft", help="the weft binary")
    parser.add_argument("folders", nargs="+", type=Path, help="cases, or folders of cases")
    parser.add_argument("--flags", default="", help="more flags for weft, as --flags='--backend interp'")
    parser.add_argument("--at-least", type=float, default=at_least, help="share of cases that must pass")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="cases to run at a time")
    return parser


def read_case(folder: Path) -> dict[str, Any]:
    case: dict[str, Any] = json.loads((folder / "case.json").read_text())
    return case


def command(weft: str, verb: str, folder: Path) -> list[str]:
    case = read_case(folder)
    inputs = ["--inputs", str(folder / "inputs.npz")] if (folder / "inputs.npz").exists() else []
    return [weft, verb, str(folder / case["model"]), *inputs, *case.get("flags", [])]


def mismatch(got: NDArray[Any], want: NDArray[Any], case: dict[str, Any]) -> str | None:
    if got.shape != want.shape or got.dtype != want.dtype:
        return f"is {got.dtype}{list(got.shape)}, want {want.dtype}{list(want.shape)}"
    if want.dtype.kind in "fc":
        wrong = ~np.isclose(got, want, case.get("rtol", 1e-4), case.get("atol", 1e-5), equal_nan=True)
    else:
        wrong = got != want
    if wrong.sum() <= case.get("outliers", 0) * want.size and np.isfinite(got[wrong]).all():
        return None
    at = tuple(int(i) for i in np.argwhere(wrong)[0])
    return f"differs in {wrong.sum()} of {want.size}; at {list(at)} is {got[at]}, want {want[at]}"


def worst_distance(got: Arrays, expected: Arrays) -> tuple[float, str]:
    """The greatest relative L2 error of any result, and its name. It is infinite if one is missing or misshapen."""

    def distance(name: str, want: NDArray[Any]) -> float:
        if name not in got or (got[name].shape, got[name].dtype) != (want.shape, want.dtype):
            return np.inf
        exact = want.astype(np.float64)
        return float(np.nan_to_num(np.linalg.norm(got[name] - exact) / (np.linalg.norm(exact) or 1), nan=np.inf))

    return max((distance(name, want), name) for name, want in expected.items())


def read_arrays(path: Path) -> Arrays:
    with np.load(path) as archive:
        return {name: np.asarray(array) for name, array in archive.items()}


def run(argv: Sequence[str]) -> Arrays | Fault:
    """Runs a command of weft, and gives its results. A refusal holds the whole message."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "out.npz"
        argv = [*argv, "--output", str(output)]
        try:
            done = subprocess.run(argv, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return Fault(f"no answer in {TIMEOUT_SECONDS} s")
        said = " ".join(done.stderr.split())
        if "goroutine " in said or done.returncode not in (0, 1, 2):
            return Fault(f"crashed (exit {done.returncode}): {said[:SHOWN]}")
        if done.returncode:
            return Fault(said, refused=True, misused=done.returncode == 2)
        if not output.exists():
            return Fault("wrote no output file")
        try:
            return read_arrays(output)
        except Exception as error:  # NumPy and zipfile raise many kinds
            return Fault(f"wrote an unreadable output file: {error}")


def find_fault(weft: str, folder: Path, flags: Sequence[str] = ()) -> Fault | None:
    case, got = read_case(folder), run([*command(weft, "run", folder), *flags])
    words = case.get("error")
    if isinstance(got, Fault):
        if words is None or got.misused or not got.refused:
            return got._replace(why=got.why[:SHOWN])
        missing = [word for word in words if word not in got.why]
        return Fault(f"the refusal does not name {missing}: {got.why[:SHOWN]}") if missing else None
    if words is not None:
        return Fault("was accepted, want a refusal")
    for name, want in read_arrays(folder / "expected.npz").items():
        if name not in got:
            return Fault(f"no output {name!r} among {list(got)}")
        if why := mismatch(got[name], want, case):
            return Fault(f"{name} {why}")
    return None
