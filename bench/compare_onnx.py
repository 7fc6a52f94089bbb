"""Times MiniLM and ResNet-18 in ONNX Runtime and in weft, in turn, after checking weft's answer to 1e-4.

Run it with bench/peers.sh onnx, on the models of fetch_models.py. Ratios are ONNX Runtime's time over weft's:
above 1, weft is ahead. With --serve it goes on to the cost of new shapes, and the memory of a thousand.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from harness import cases, report, timing

TOLERANCE = 1e-4
Inputs = dict[str, NDArray[Any]]


class Workload(NamedTuple):
    name: str
    model: Path
    inputs: Inputs


def texts(rows: int, length: int, rng: np.random.Generator) -> Inputs:
    """Random tokens. The first row is full, and the others are padded by up to a half."""
    lengths = np.append(length, rng.integers(length // 2, length + 1, rows - 1))
    mask = (np.arange(length) < lengths[:, None]).astype(np.int64)
    ids = rng.integers(1000, 30000, mask.shape) * mask
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(mask)}


def workloads(minilm: Path, resnet: Path) -> list[Workload]:
    rng = np.random.default_rng(0)
    encodings = [Workload(f"MiniLM, {n} x {m}", minilm, texts(n, m, rng)) for n, m in ((1, 16), (1, 128), (32, 64))]
    image = np.asarray(rng.normal(size=(1, 3, 224, 224)), np.float32)
    return [*encodings, Workload("ResNet-18, one image", resnet, {"x": image})]


def write_case(folder: Path, workload: Workload, session: Any, threads: int) -> None:
    """Writes a case folder, with ONNX Runtime's results."""
    names = [output.name for output in session.get_outputs()]
    for file, arrays in {
        "inputs.npz": workload.inputs,
        "expected.npz": dict(zip(names, session.run(names, workload.inputs), strict=True)),
    }.items():
        np.savez(folder / file, allow_pickle=False, **arrays)
    case = {"model": str(workload.model.resolve()), "rtol": 0, "atol": TOLERANCE, "flags": [f"--threads={threads}"]}
    (folder / "case.json").write_text(json.dumps(case))


def race(workload: Workload, args: argparse.Namespace, folder: Path) -> timing.Round:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = args.threads
    session = onnxruntime.InferenceSession(str(workload.model), options, providers=["CPUExecutionProvider"])
    write_case(folder, workload, session, args.threads)
    if fault := cases.find_fault(args.weft, folder):
        sys.exit(f"{workload.name}: {fault}")
    peer = partial(timing.time_calls, lambda: session.run(None, workload.inputs), args.seconds)
    return timing.race_case(peer, folder, args, ["--backend=native"])


def parse_arguments() -> argparse.Namespace:
    parser = timing.new_parser(__doc__, rounds=5, seconds=0.5, geomean=1, floor=0.8)
    parser.add_argument("--weft", type=timing.binary, required=True, help="the weft binary")
    parser.add_argument("--serve", type=timing.binary, help="the binary of bench/serve")
    parser.add_argument("--models", type=Path, required=True, help="holds minilm/model.onnx and resnet18/model.onnx")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for both sides")
    args = parser.parse_args()
    args.minilm, args.resnet = (args.models / name / "model.onnx" for name in ("minilm", "resnet18"))
    if missing := [str(path) for path in (args.minilm, args.resnet) if not path.exists()]:
        parser.error(f"there is no {' or '.join(missing)}; see fetch_models.py")
    return args


def main() -> None:
    args = parse_arguments()
    report.print_headings(["Model", f"ONNX Runtime {onnxruntime.__version__} ms", "weft ms", "Speed-up"])
    ratios = []
    for workload in workloads(args.minilm, args.resnet):
        with tempfile.TemporaryDirectory() as scratch:
            both = race(workload, args, Path(scratch))
        report.print_round(workload.name, both)
        ratios.append(both.ratio)
    failed = not timing.verdict(ratios, 0, args)
    if args.serve:
        failed |= subprocess.call([args.serve, f"-threads={args.threads}", "shapes", str(args.minilm)]) != 0
    sys.exit(failed)


if __name__ == "__main__":
    main()
