"""Checks a tuned MiniLM: its loss and gradients against PyTorch, and its saved file in ONNX Runtime.

real_test.go runs this on a folder with model.onnx and record.safetensors.
"""

import sys
from pathlib import Path

import onnx
import onnxruntime
import torch
from safetensors.torch import load_file
from transformers import AutoModel

SHARPNESS = 20


def embed(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.normalize((states * mask[..., None]).sum(1), dim=1)


def loss_of(vectors: torch.Tensor) -> torch.Tensor:
    queries, documents = vectors.chunk(2)
    return torch.nn.functional.cross_entropy(SHARPNESS * queries @ documents.T, torch.arange(len(queries)))


def error(got: torch.Tensor, want: torch.Tensor) -> float:
    """The largest difference, as a part of the largest element."""
    return float((got - want.detach()).abs().max() / want.detach().abs().max())


def main(folder: Path) -> int:
    record = load_file(folder / "record.safetensors")
    inputs = {name: record[name] for name in ("input_ids", "attention_mask", "token_type_ids")}
    mask = inputs["attention_mask"]
    model = AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2").double().eval().requires_grad_(False)
    untuned = loss_of(embed(model(**inputs).last_hidden_state, mask))

    factors = {name: x.double().requires_grad_() for name, x in record.items() if name.startswith(("A:", "B:"))}
    weights = {}
    for layer in {name[2:] for name in factors}:
        name = layer.strip("/").removesuffix("/MatMul").replace("/", ".") + ".weight"
        weights[name] = model.get_parameter(name) + (factors["A:" + layer] @ factors["B:" + layer]).T
    vectors = embed(torch.func.functional_call(model, weights, kwargs=inputs).last_hidden_state, mask)
    loss = loss_of(vectors)
    loss.backward()

    path = str(folder / "model.onnx")
    onnx.checker.check_model(path)
    session = onnxruntime.InferenceSession(path)
    (states,) = session.run(["last_hidden_state"], {name: x.numpy() for name, x in inputs.items()})

    print(f"{len(weights)} adapters took PyTorch's loss from {untuned:.4f} to {loss.detach():.4f}")
    errors = {
        "weft's vectors": error(record["vectors"], vectors),
        "weft's loss": error(record["loss"], loss),
        "weft's gradients": float(torch.tensor([error(record["d" + n], x.grad) for n, x in factors.items()]).max()),
        "ONNX Runtime's vectors from the saved file": error(embed(torch.from_numpy(states), mask), vectors),
    }
    for what, size in errors.items():
        print(f"{what}: {size:.1e} from PyTorch in float64")
    return 0 if loss < untuned / 2 and all(size < 1e-4 for size in errors.values()) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
