"""Writes gradients.tar.gz: small models, with PyTorch 2.10's gradients at zeros, ties, bounds and large arguments.

Usage: "$(bench/peers.sh torch)" onnx/testdata/make_gradients.py

A model is PyTorch's export of a function, or else one node that computes the same.
expected.npz has the cotangent of the result, and each input's gradient.
"""

from __future__ import annotations

import gzip
import inspect
import io
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

Function = Callable[..., Any]
fn = torch.nn.functional

POINTS = [-200, -30, -6, -3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 6, 30, 200]
PAIRS = [torch.tensor(g.ravel(), dtype=torch.float32) for g in np.meshgrid(*[[-2, -1, 0, 0.5, 1, 2]] * 2)]
ROWS = torch.tensor([[0, 0, 0, 0], [1, 1, -1, 0], [2, 0, 2, 3], [-1, -1, -2, -2], [90, 90, -90, 1], [0, 3, 0, 1.0]])
PLACES = torch.tensor([[0, 0, 1, 1]] * 6)
# A function's parameters say which inputs it gets.
INPUTS = {
    "x": torch.tensor(POINTS),
    "a": PAIRS[0],
    "b": PAIRS[1],
    "rows": ROWS,
    "other": ROWS.flip(0).clamp(-1, 2),
    "image": torch.stack([ROWS.clamp(-3, 3), ROWS.flip(1).clamp(0, 1)])[None],
}

EXPORTED: dict[str, Function] = {
    "abs": lambda x: x.abs(),
    "clamp": lambda x: x.clamp(-1, 2),
    "clamp_min": lambda x: x.clamp(min=0),
    "clamp_max": lambda x: x.clamp(max=1),
    "root_of_clamp": lambda x: x.clamp(min=0).sqrt(),
    "clamp_by_scalars": lambda rows: rows.clamp(rows[1, 2], rows[2, 0]),
    "clamp_by_equal_scalars": lambda rows: rows.clamp(rows[1, 0], rows[1, 1]),
    "clamp_by_crossed_scalars": lambda rows: rows.clamp(rows[2, 0], rows[1, 2]),
    "relu": lambda x: fn.relu(x),
    "relu6": lambda x: fn.relu6(x),
    "leaky_relu": lambda x: fn.leaky_relu(x, 0.1),
    "prelu": lambda rows, other: fn.prelu(rows, other[1] / 4),
    "elu": lambda x: fn.elu(x, 0.5),
    "selu": lambda x: fn.selu(x),
    "celu": lambda x: fn.celu(x, 2),
    "gelu": lambda x: fn.gelu(x),
    "gelu_tanh": lambda x: fn.gelu(x, approximate="tanh"),
    "silu": lambda x: fn.silu(x),
    "mish": lambda x: fn.mish(x),
    "hardsigmoid": lambda x: fn.hardsigmoid(x),
    "hardswish": lambda x: fn.hardswish(x),
    "hardshrink": lambda x: fn.hardshrink(x),
    "softshrink": lambda x: fn.softshrink(x),
    "softplus": lambda x: fn.softplus(x),
    "softsign": lambda x: fn.softsign(x),
    "sigmoid": lambda x: x.sigmoid(),
    "logsigmoid": lambda x: fn.logsigmoid(x),
    "tanh": lambda x: x.tanh(),
    "sqrt": lambda x: x.sqrt(),
    "rsqrt": lambda x: x.rsqrt(),
    "erf": lambda x: x.erf(),
    "steps": lambda x: x.sign() + x.floor() + x.ceil() + x.round() + x,
    "arcs": lambda x: (x / 6).asin() + (x / 6).acos() * 2 + x.atan(),
    "maximum": lambda a, b: torch.maximum(a, b),
    "minimum": lambda a, b: torch.minimum(a, b),
    "root_of_maximum": lambda a, b: torch.maximum(a, b * 0).sqrt(),
    "pow": lambda a, b: a**b,
    "pow_of_number": lambda x: x**0 + x**1 + x**4,
    "fmod": lambda a, b: torch.fmod(a, b),
    "remainder": lambda a, b: torch.remainder(a, b),
    "amax": lambda rows: rows.amax(1) + rows.amin(1) * 2,
    "max_of_all": lambda rows: rows.max(),
    "prod": lambda rows: rows.prod(1),
    "cumsum": lambda rows: rows.cumsum(1),
    "norm1": lambda rows: torch.linalg.vector_norm(rows, 1, 1),
    "norm2": lambda rows: torch.linalg.vector_norm(rows, 2, 1),
    "norm_inf": lambda rows: torch.linalg.vector_norm(rows, float("inf"), 1),
    "normalize": lambda rows: fn.normalize(rows),
    "normalize1": lambda rows: fn.normalize(rows, 1),
    "logsumexp": lambda rows: rows.logsumexp(1),
    "softmax": lambda rows: rows.softmax(1),
    "log_softmax": lambda rows: rows.log_softmax(1),
    "layer_norm": lambda rows: fn.layer_norm(rows, [4]),
    "cross_entropy": lambda rows: fn.cross_entropy(rows, PLACES[:, 2]),
    "l1_loss": lambda a, b: (a - b).abs().mean(),
    "logistic_loss": lambda a, b: fn.binary_cross_entropy_with_logits(a, b),
    "max_pool": lambda image: fn.max_pool2d(image, 2),
    "max_pool_overlapping": lambda image: fn.max_pool2d(image, 3, 2, 1, ceil_mode=True),
    "max_pool_dilated": lambda image: fn.max_pool2d(image, 2, 1, dilation=2),
    "avg_pool": lambda image: fn.avg_pool2d(image, 2),
    "scatter_add": lambda rows, other: rows.scatter_add(1, PLACES, other),
    "scatter": lambda rows, other: rows.scatter(1, PLACES, other),
    "scatter_max": lambda rows, other: rows.scatter_reduce(1, PLACES, other, "amax"),
    "scatter_prod": lambda rows, other: rows.scatter_reduce(1, PLACES, other, "prod"),
    "resize": lambda image: fn.interpolate(image, scale_factor=1.5, mode="bilinear"),
    "grid_sample": lambda image, other: fn.grid_sample(image, other.reshape(1, 6, 2, 2), align_corners=True),
    "grid_sample_border": lambda image, other: fn.grid_sample(
        image, other.reshape(1, 6, 2, 2), padding_mode="border", align_corners=True
    ),
    "grid_sample_reflection": lambda image, other: fn.grid_sample(
        image, other.reshape(1, 6, 2, 2), padding_mode="reflection", align_corners=True
    ),
    "fake_quantize": lambda x: torch.fake_quantize_per_tensor_affine(x, 0.25, 3, 0, 255),
}

NODES: dict[str, tuple[dict[str, Any], Function]] = {
    "GlobalMaxPool": ({}, lambda image: fn.adaptive_max_pool2d(image, 1)),
    "GlobalLpPool": ({"p": 3}, lambda image: torch.linalg.vector_norm(image, 3, (2, 3), True)),
    "LpPool": ({"kernel_shape": [1, 2], "strides": [1, 2]}, lambda image: image.unflatten(3, (2, 2)).norm(dim=4)),
    "LpNormalization": ({"p": 1}, lambda other: other / other.norm(1, 1, True).where(other.any(1, True), 1)),
    "HardSigmoid": ({"alpha": 1 / 6}, lambda x: fn.hardsigmoid(x)),
    "HardSwish": ({}, lambda x: fn.hardswish(x)),
    "Mish": ({}, lambda x: fn.mish(x)),
    "Shrink": ({"bias": 0.5}, lambda x: fn.softshrink(x)),
    "ThresholdedRelu": ({}, lambda x: fn.threshold(x, 1, 0)),
    "ReduceL1": ({}, lambda rows: rows.norm(1, (0, 1), True)),
}


class Module(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, function: Function) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: Any) -> Any:
        return self.function(*inputs)


def exported(function: Function, inputs: dict[str, Any]) -> Any:
    data, names = io.BytesIO(), {"input_names": list(inputs), "output_names": ["y"]}
    torch.onnx.export(Module(function).eval(), tuple(inputs.values()), data, dynamo=False, opset_version=20, **names)
    return onnx.load_from_string(data.getvalue())


def single_node(op: str, attributes: dict[str, Any], inputs: dict[str, Any]) -> Any:
    ports = [onnx.helper.make_tensor_value_info(k, onnx.TensorProto.FLOAT, x.shape) for k, x in inputs.items()]
    result = onnx.helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)
    graph = onnx.helper.make_graph([onnx.helper.make_node(op, list(inputs), ["y"], **attributes)], op, ports, [result])
    return onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 20)])


def archived(tensors: dict[str, Any]) -> bytes:
    data = io.BytesIO()
    np.savez(data, allow_pickle=False, **{name: x.detach().contiguous().numpy() for name, x in tensors.items()})
    return data.getvalue()


def files_of(name: str, function: Function) -> dict[str, bytes]:
    inputs = {k: INPUTS[k].clone().requires_grad_() for k in inspect.signature(function).parameters}
    model = single_node(name, NODES[name][0], inputs) if name in NODES else exported(function, inputs)
    y = function(**inputs)
    cotangent = (torch.arange(y.numel()) * 7 % 11 - 4.5).reshape(y.shape) / 4
    expected = dict(zip(inputs, torch.autograd.grad(y, list(inputs.values()), cotangent), strict=True))
    return {
        "model.onnx": model.SerializeToString(),
        "inputs.npz": archived(inputs),
        "expected.npz": archived(expected | {"y": cotangent}),
    }


def main() -> None:
    path = Path(__file__).with_name("gradients.tar.gz")
    with gzip.GzipFile(path, "wb", mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for name, function in (EXPORTED | {op: function for op, (_, function) in NODES.items()}).items():
            for file, data in files_of(name, function).items():
                entry = tarfile.TarInfo(f"{name}/{file}")
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))


if __name__ == "__main__":
    main()
