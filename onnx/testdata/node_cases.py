"""Rewrites ONNX's own node tests, which ship in the onnx package, as cases (see bench/harness/cases.py).

    python node_cases.py DIR

It keeps the tests of the default domain and ai.onnx.ml whose inputs and outputs are all tensors that
an .npz can hold, less those whose results are random.
"""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

TYPE_NAMES = "FLOAT DOUBLE FLOAT16 BOOL INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 STRING"
TYPES = {getattr(onnx.TensorProto, name) for name in TYPE_NAMES.split()}
LEFT_OUT = ("bernoulli", "training_dropout", "image_decoder", "random")


def tensors(test: Path, kind: str, ports: Sequence[Any]) -> dict[str, Any]:
    files = {port.name: test / "test_data_set_0" / f"{kind}_{k}.pb" for k, port in enumerate(ports)}
    arrays = {name: numpy_helper.to_array(onnx.load_tensor(str(file))) for name, file in files.items()}
    return {name: a.astype(str) if a.dtype == object else a for name, a in arrays.items()}


def main(out: Path) -> None:
    for test in sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir()):
        graph = onnx.load(test / "model.onnx").graph
        plain = all(port.type.tensor_type.elem_type in TYPES for port in [*graph.input, *graph.output])
        standard = all(node.domain in ("", "ai.onnx", "ai.onnx.ml") for node in graph.node)
        if not plain or not standard or any(word in test.name for word in LEFT_OUT):
            continue
        folder = out / test.name.removeprefix("test_")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(test / "model.onnx", folder)
        expected = tensors(test, "output", graph.output)
        if graph.input:
            np.savez(folder / "inputs.npz", **tensors(test, "input", graph.input))
        np.savez(folder / "expected.npz", **expected)
        half = any(a.dtype == np.float16 for a in expected.values())
        case = {"model": "model.onnx", "rtol": 4e-3 if half else 1e-3, "atol": 1e-3 if half else 1e-5}
        if test.name.startswith(("test_dft", "test_stft")):
            case["atol"] = 1e-3
        (folder / "case.json").write_text(json.dumps(case))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
