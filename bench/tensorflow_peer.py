"""TensorFlow's side of compare_tensorflow.py: writes a model as a case folder (see harness/cases.py), or times one."""

from __future__ import annotations

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.update(CUDA_VISIBLE_DEVICES="-1", KERAS_BACKEND="tensorflow", TF_CPP_MIN_LOG_LEVEL="3")

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from numpy.typing import NDArray

from harness import timing
from vectorised_loops import LOOPS

Sample = NDArray[Any]
Rng = np.random.Generator


def classifier(build: Callable[..., Any], rng: Rng) -> tuple[Any, Sample]:
    """An ImageNet classifier, on one image. Its batch norms are fitted to images, or activations would vanish."""
    model = build(weights=None, classifier_activation=None)
    coarse = tf.image.resize(rng.uniform(0, 1, (4, 7, 7, 3)), (224, 224)).numpy()
    images = np.asarray(0.8 * coarse + rng.uniform(0, 0.2, coarse.shape), np.float32)
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
            layer.gamma.assign(rng.uniform(0.6, 1.4, layer.gamma.shape))
            layer.beta.assign(rng.normal(0, 0.3, layer.beta.shape))
    model(images, training=True)
    return model, images[:1]


def lstm(rng: Rng) -> tuple[Any, Sample]:
    """Two layers of 256 units, on 8 series of 100 steps."""
    stack = [keras.Input((100, 64)), layers.LSTM(256, return_sequences=True), layers.LSTM(256), layers.Dense(10)]
    return keras.Sequential(stack), np.asarray(rng.normal(size=(8, 100, 64)), np.float32)


def transformer(rng: Rng) -> tuple[Any, Sample]:
    """Four causal blocks of width 256, on 2 texts of 128 tokens."""
    tokens = keras.Input((128,), dtype="int32")
    x = layers.Embedding(1000, 256, embeddings_initializer="normal")(tokens)
    for _ in range(4):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 64)(x, x, use_causal_mask=True))
        x = layers.LayerNormalization()(x + layers.Dense(256)(layers.Dense(1024, activation="gelu")(x)))
    return keras.Model(tokens, layers.Dense(1000)(x)), rng.integers(0, 1000, (2, 128), np.int32)


MODELS: dict[str, Callable[[Rng], tuple[Any, Sample]]] = {
    "mobilenet_v2": lambda rng: classifier(keras.applications.MobileNetV2, rng),
    "resnet50": lambda rng: classifier(keras.applications.ResNet50, rng),
    "lstm": lstm,
    "transformer": transformer,
}


def save(name: str, path: str) -> Sample:
    keras.utils.set_random_seed(0)
    makers: dict[str, Callable[[Rng], tuple[Any, Sample]]] = {**MODELS, **LOOPS}
    model, sample = makers[name](np.random.default_rng(0))
    spec = tf.TensorSpec((None, *sample.shape[1:]), sample.dtype, "x")
    if name in LOOPS:
        serve = tf.function(lambda x: tf.vectorized_map(model, x), input_signature=[spec], autograph=False)
        tf.saved_model.save(tf.Module(), path, serve.get_concrete_function())
    else:
        model.export(path, verbose=False, input_signature=[spec])
    return sample


def write(folder: Path) -> None:
    sample = save(folder.name, str(folder / "saved_model"))
    loaded = tf.saved_model.load(str(folder / "saved_model"))
    expected = loaded.signatures["serving_default"](x=sample)["output_0"].numpy()
    np.savez(folder / "inputs.npz", x=sample)
    np.savez(folder / "expected.npz", output_0=expected)
    # Rounding differs between correct kernels, in proportion to the results' scale.
    case = {"model": "saved_model", "rtol": 1e-3, "atol": 1e-3 * float(expected.std())}
    (folder / "case.json").write_text(json.dumps(case))


def measure(folder: Path, jit: bool, seconds: float) -> dict[str, float]:
    """The times that weft bench reports. Compiling is what the first call takes over a later one."""
    x = tf.constant(np.load(folder / "inputs.npz")["x"])
    start = time.perf_counter_ns()
    loaded = tf.saved_model.load(str(folder / "saved_model"))
    load = time.perf_counter_ns() - start
    serve = loaded.signatures["serving_default"]
    if jit:
        serve = tf.function(lambda x: loaded.serve(x), jit_compile=True)
    first = timing.seconds_of(lambda: serve(x=x))
    times = timing.sample(lambda: serve(x=x), seconds)
    run = statistics.median(times)
    return {"load_ns": load, "compile_ns": (first - run) * 1e9, "run_ns": run * 1e9, "runs": len(times)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=["write", "plain", "jit"])
    parser.add_argument("folder", type=Path, help=f"whose name is one of {', '.join(MODELS | LOOPS)}")
    parser.add_argument("--seconds", type=float, default=1)
    args = parser.parse_args()
    if args.verb == "write":
        write(args.folder)
    else:
        print(json.dumps(measure(args.folder, args.verb == "jit", args.seconds)))


if __name__ == "__main__":
    main()
