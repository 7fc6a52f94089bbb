"""Makes ONNX cases (see bench/harness/cases.py) whose expected values come from ONNX Runtime.

They cover what ONNX's own node tests leave out: older opsets, mixes of attributes, empty
tensors, bad indices, whole graphs and fused ops. It needs onnx and onnxruntime.

    python make_cases.py cases.tar.gz      # the archive that the Go tests read
    python make_cases.py DIR --scale 20    # twenty times as many, as folders
"""

from __future__ import annotations

import argparse
import gzip
import importlib
import io
import json
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from onnxcase import FAMILIES, Array, Case, Draw

ATTEMPTS = 20


def run(case: Case) -> dict[str, Array]:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession((case.reference or case.model).SerializeToString(), options)
    return dict(zip([y.name for y in session.get_outputs()], session.run(None, case.inputs), strict=True))


def archived(arrays: dict[str, Array]) -> bytes:
    data = io.BytesIO()
    np.savez(
        data, allow_pickle=False, **{name: a.astype(str) if a.dtype == object else a for name, a in arrays.items()}
    )
    return data.getvalue()


def files_of(name: str, variant: int) -> dict[str, bytes]:
    """Draws again where ONNX Runtime has no kernel for a case, or its attributes do not go together."""
    why = ""
    for attempt in range(ATTEMPTS):
        case = FAMILIES[name][0](Draw(name, variant, attempt))
        files = {"model.onnx": case.model.SerializeToString(), "inputs.npz": archived(case.inputs)}
        try:
            expected = run(case)
        except Exception as error:  # it has no common base class
            if case.error:
                return files | {"case.json": json.dumps({"model": "model.onnx", "error": case.error}).encode()}
            why = str(error)
            continue
        if case.error:
            sys.exit(f"{name} {variant}: ONNX Runtime accepts what should be refused with {case.error}")
        tolerance = 4e-3 if any(y.dtype == np.float16 for y in expected.values()) else 1e-4
        settings = {"model": "model.onnx", "rtol": tolerance, "atol": tolerance}
        return files | {"case.json": json.dumps(settings).encode(), "expected.npz": archived(expected)}
    sys.exit(f"{name}: ONNX Runtime refused {ATTEMPTS} draws, the last with: {why}")


def all_files(scale: int) -> Iterator[tuple[str, bytes]]:
    for module in (
        "cases_tensors",
        "cases_layers",
        "cases_graphs",
        "cases_quantized",
        "cases_classical",
        "cases_strings",
    ):
        importlib.import_module(module)
    for name, (_, variants) in FAMILIES.items():
        for variant in range(variants * scale):
            for file, data in files_of(name, variant).items():
                yield f"{name}_{variant}/{file}", data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder, or a .tar.gz file")
    parser.add_argument("--scale", type=int, default=1)
    args = parser.parse_args()
    onnxruntime.set_default_logger_severity(4)
    if args.out.suffix != ".gz":
        for name, data in all_files(args.scale):
            (args.out / name).parent.mkdir(parents=True, exist_ok=True)
            (args.out / name).write_bytes(data)
        return
    with gzip.GzipFile(args.out, "wb", mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in all_files(args.scale):
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


if __name__ == "__main__":
    main()
