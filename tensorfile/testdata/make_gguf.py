"""Writes tiny.gguf with the format's own library, and to tiny.safetensors the values that it reads there.

Given a GGUF file and a path, it writes only that file's values to the path, for `go test ./tensorfile -gguf`.
"""

import sys
from pathlib import Path

import gguf
import numpy as np
from safetensors.numpy import save_file

Kind = gguf.GGMLQuantizationType
Value = gguf.GGUFValueType

QUANTIZED = ["Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q4_K", "Q5_K", "Q6_K"]
NUMBERS: dict[str, float] = {
    "uint8": 200,
    "int8": -100,
    "uint16": 60000,
    "int16": -30000,
    "uint32": 4000000000,
    "int32": -2000000000,
    "uint64": 2**63 + 1,
    "int64": -(2**62) - 1,
    "float32": 0.25,
    "float64": 0.1,
}


def record(random: np.random.Generator, kind: gguf.GGMLQuantizationType) -> np.ndarray:
    """Draws bytes until they stand for finite numbers. Unlike a quantiser's output, they exercise every bit."""
    while True:
        data: np.ndarray = random.integers(0, 256, gguf.GGML_QUANT_SIZES[kind][1], np.uint8)
        with np.errstate(invalid="ignore"):
            if np.isfinite(gguf.dequantize(data, kind)).all():
                return data


def write(path: Path) -> None:
    out, random = gguf.GGUFWriter(path, "tiny"), np.random.default_rng(0)
    out.add_custom_alignment(64)
    for name, number in NUMBERS.items():
        out.add_key_value(name, number, Value[name.upper()])
        out.add_key_value(f"{name}s", [1, number], Value.ARRAY, Value[name.upper()])
    out.add_bool("bool", True)
    out.add_array("bools", [False, True])
    out.add_array("strings", ["Ġthe", "", "線"])
    out.add_array("nested", [[1, 2], ["a"], [[0.5], [True]]])
    for name in QUANTIZED:
        data = np.array([record(random, Kind[name]) for _ in range(4)])
        out.add_tensor(name, data.reshape(2, -1), raw_dtype=Kind[name])
    out.add_tensor("stack", gguf.quantize(random.normal(size=(3, 2, 32)), Kind.Q4_0), raw_dtype=Kind.Q4_0)
    out.add_tensor("bfloat16", gguf.quantize(random.normal(size=(2, 3)), Kind.BF16), raw_dtype=Kind.BF16)
    for name in ["float16", "float32", "float64", "int8", "int16", "int32", "int64"]:
        out.add_tensor(name, random.uniform(-100, 100, (2, 3)).astype(name))
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def write_values(source: Path, path: Path) -> None:
    values = {
        tensor.name: gguf.dequantize(tensor.data, tensor.tensor_type) if tensor.data.dtype == np.uint8 else tensor.data
        for tensor in gguf.GGUFReader(source).tensors
    }
    save_file(values, path)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        write_values(Path(sys.argv[1]), Path(sys.argv[2]))
    else:
        tiny = Path(__file__).with_name("tiny.gguf")
        write(tiny)
        write_values(tiny, tiny.with_suffix(".safetensors"))
