"""Writes reference.safetensors with the format's own library."""

import numpy as np
from safetensors.numpy import save_file

arrays: dict[str, np.ndarray] = {
    name: np.array([[0, 1, 1]], name)
    for name in [
        "bool",
        "int8",
        "int16",
        "int32",
        "int64",
        "uint8",
        "uint16",
        "uint32",
        "uint64",
        "float16",
        "float32",
        "float64",
    ]
}
arrays |= {"scalar": np.array(2.5, np.float32), "empty": np.zeros((0, 3), np.float32)}
save_file(arrays, "reference.safetensors", metadata={"format": "np"})
