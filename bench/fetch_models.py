"""Puts the models of examples/pretrained, which serve and compare_transformers.py time, into a folder.

Run it with bench/peers.sh torch.
"""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download

DOWNLOADS = {
    "minilm": ("Xenova/all-MiniLM-L6-v2", ["onnx/model.onnx", "tokenizer.json"]),
    "distilgpt2": ("distilbert/distilgpt2", ["model.safetensors", "config.json", "tokenizer.json"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets the folders minilm and distilgpt2")
    root = parser.parse_args().folder
    for name, (repository, files) in DOWNLOADS.items():
        (root / name).mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copyfile(hf_hub_download(repository, file), root / name / Path(file).name)


if __name__ == "__main__":
    main()
