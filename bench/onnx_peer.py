"""Times one case folder in ONNX Runtime or OpenVINO, in a process of its own, for compare_models.py.

It prints a line of JSON after the first result, and then the time of a call for each number of seconds that it reads.
"""

from __future__ import annotations

import argparse
import importlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import cases, timing
from harness.cases import Arrays

Model = Callable[[Arrays], Arrays]


def open_onnxruntime(path: Path, threads: int) -> Model:
    import onnxruntime  # each peer's process holds only its own library

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return lambda inputs: dict(zip(names, session.run(names, inputs), strict=True))


def open_openvino(path: Path, threads: int) -> Model:
    import openvino

    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
    compiled = openvino.Core().compile_model(str(path), "CPU", settings | {"ENABLE_CPU_PINNING": False})
    request = compiled.create_infer_request()
    names = [(name, i) for i, port in enumerate(compiled.outputs) for name in port.get_names()]

    def call(inputs: Arrays) -> Arrays:
        results = request.infer(inputs, share_inputs=True, share_outputs=True).to_tuple()
        return {name: results[i] for name, i in names}

    return call


PEERS = {"onnxruntime": open_onnxruntime, "openvino": open_openvino}


def peak_megabytes() -> float:
    """This process's peak resident size, on Linux."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("threads", type=int)
    args = parser.parse_args()
    path, inputs = args.folder / cases.read_case(args.folder)["model"], cases.read_arrays(args.folder / "inputs.npz")
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # or importing OpenVINO would report its use
    importlib.import_module(args.peer)
    start = time.perf_counter()
    model = PEERS[args.peer](path, args.threads)
    results = model(inputs)
    first, peak = time.perf_counter() - start, peak_megabytes()
    distance, _ = cases.worst_distance(results, cases.read_arrays(args.folder / "expected.npz"))
    print(json.dumps({"first": first, "megabytes": peak, "distance": distance}), flush=True)
    for line in sys.stdin:
        print(timing.time_calls(lambda: model(inputs), float(line)).run, flush=True)


if __name__ == "__main__":
    main()
