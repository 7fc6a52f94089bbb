"""Runs a case folder through the weft command and compares the results. It needs only NumPy.

A case holds a model, inputs.npz (absent if it takes none), expected.npz and case.json, with the keys
model, flags, rtol, atol and outliers (the share of elements that may differ, for programs that amplify
rounding). A case that must be refused has the key error: the words that the message must hold.
"""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

TIMEOUT_SECONDS = 120


class Fault(NamedTuple):
    """What is wrong with weft's answer to a case."""

    why: str
    refused: bool = False  # weft declined cleanly, with why as its message

    def __str__(self) -> str:
        return f"{'REFUSED' if self.refused else 'WRONG'}: {self.why}"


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


def output_fault(output: Path, folder: Path) -> Fault | None:
    if not output.exists():
        return Fault("wrote no output file")
    try:
        with np.load(output) as archive:
            got = {name: np.asarray(array) for name, array in archive.items()}
    except Exception as error:  # NumPy and zipfile raise many kinds
        return Fault(f"wrote an unreadable output file: {error}")
    with np.load(folder / "expected.npz") as expected:
        for name, want in expected.items():
            if name not in got:
                return Fault(f"no output {name!r} among {list(got)}")
            if why := mismatch(got[name], want, read_case(folder)):
                return Fault(f"{name} {why}")
    return None


def find_fault(weft: str, folder: Path, flags: Sequence[str] = ()) -> Fault | None:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "out.npz"
        argv = [*command(weft, "run", folder), "--output", str(output), *flags]
        try:
            done = subprocess.run(argv, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return Fault(f"no answer in {TIMEOUT_SECONDS} s")
        said = " ".join(done.stderr.split())[:200]
        if "goroutine " in done.stderr or done.returncode not in (0, 1, 2):
            return Fault(f"crashed (exit {done.returncode}): {said}")
        words = read_case(folder).get("error")
        if done.returncode == 0:
            return output_fault(output, folder) if words is None else Fault("was accepted, want a refusal")
        if words is None or done.returncode == 2:
            return Fault(said, refused=True)
        missing = [word for word in words if word not in done.stderr]
        return Fault(f"the refusal does not name {missing}: {said}") if missing else None
