"""Does in ONNX Runtime what `serve decode` and `serve lengths` do in weft, for compare_serving.py."""

from __future__ import annotations

import argparse
import json
import statistics
import time
from pathlib import Path

import numpy as np

import onnx_peer
from harness import cases
from harness.cases import Arrays
from onnx_peer import Model


def decode(model: Model, inputs: Arrays, steps: int) -> list[int]:
    tokens = []
    for _ in range(steps):
        results = model(inputs)
        token, seen = int(results["logits"].argmax()), inputs["attention_mask"].shape[1]
        tokens.append(token)
        inputs |= {"input_ids": np.array([[token]]), "attention_mask": np.ones((1, seen + 1), np.int64)}
        if "position_ids" in inputs:
            inputs["position_ids"] = np.array([[seen]])
        inputs |= {
            name.replace("present", "past_key_values"): x for name, x in results.items() if name.startswith("present")
        }
    return tokens


def lengths(model: Model, whole: Arrays, steps: int) -> list[int]:
    longest = max(x.shape[1] for x in whole.values() if x.ndim == 2)
    for i in range(steps):
        length = longest - i * max(1, longest // 2 // steps)
        inputs = {name: np.ascontiguousarray(x[:, :length]) if x.ndim == 2 else x for name, x in whole.items()}
        if "input_lengths" in inputs:
            inputs["input_lengths"] = np.array([length])
        model(inputs)
    return []


JOBS = {"decode": decode, "lengths": lengths}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-threads", type=int, required=True)
    parser.add_argument("-steps", type=int, required=True)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    model = onnx_peer.open_onnxruntime(args.folder / "model.onnx", args.threads)
    seconds: list[float] = []

    def timed(inputs: Arrays) -> Arrays:
        start = time.perf_counter()
        results = model(inputs)
        seconds.append(time.perf_counter() - start)
        return results

    tokens = JOBS[args.job](timed, cases.read_arrays(args.folder / "inputs.npz"), args.steps)
    mean = statistics.mean(seconds[1:])
    print(json.dumps({"seconds": mean, "megabytes": onnx_peer.peak_megabytes(), "tokens": tokens}))


if __name__ == "__main__":
    main()
