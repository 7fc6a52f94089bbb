"""Writes this folder's files with NumPy, whose bytes the tests take as the truth."""

from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
DTYPES = [
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float16", "float32", "float64", "complex64", "complex128",
]  # fmt: skip


def main() -> None:
    # Element k, in row-major order, is k; with an imaginary part, k - 2ki.
    count = np.arange(24).reshape(2, 3, 4)
    arrays: dict[str, Any] = {}
    for name in DTYPES:
        plain = (count * (1 - 2j) if name.startswith("complex") else count).astype(name)
        big = plain.astype(plain.dtype.newbyteorder(">"))
        arrays |= {name: plain, f"{name} big-endian": big, f"{name} fortran": np.asfortranarray(big)}
    # What ml_dtypes.bfloat16 is saved as: the upper half of a float32, in an opaque type.
    arrays["bfloat16"] = (count.astype("<f4").view("<u4") >> 16).astype("<u2").view("V2")
    np.savez_compressed(HERE / "dtypes.npz", **arrays)
    np.savez(HERE / "shapes.npz", scalar=np.float32(2.5), empty=np.zeros((3, 0), "i4"), vector=np.array([1, -2], "i1"))
    np.savez(HERE / "pickled.npz", ragged=np.array([[1], [2, 3]], object))
    words = np.array([["a", "", "büro"], ["a\0b", "🙂", " "]])
    forms = {"unicode": words, "big-endian": words.astype(">U5"), "fortran": np.asfortranarray(words)}
    np.savez_compressed(HERE / "strings.npz", allow_pickle=False, bytes=np.char.encode(words, "utf-8"), **forms)
    for major in (1, 2, 3):
        with (HERE / f"version{major}.npy").open("wb") as file:
            np.lib.format.write_array(file, count.astype("<f4"), (major, 0))


if __name__ == "__main__":
    main()
