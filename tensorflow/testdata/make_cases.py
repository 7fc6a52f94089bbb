"""Writes cases.zip: small models, with what TensorFlow 2.19 computes from them.

Usage: "$(bench/peers.sh tensorflow)" tensorflow/testdata/make_cases.py

Each folder holds a model, inputs.npz, expected.npz and case.json. The models are in functions.py and graphs.py.
"""

import json
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

import functions
import graphs
import keras
import numpy as np
import tensorflow as tf
from case import Arrays, Case, Maker

tf1 = tf.compat.v1


def expected(case: Case, path: Path) -> Arrays:
    """The results of the last call, from a session that has loaded the file anew."""
    with tf.Graph().as_default(), tf1.Session() as session:
        if case.fetch:
            tf.import_graph_def(tf1.GraphDef.FromString(path.read_bytes()), name="")
            session.run("init")
            feeds = {f"{name}:0": x for name, x in case.inputs.items()}
            fetches = {name: f"{name}:0" for name in case.fetch}
        else:
            signature = tf1.saved_model.load(session, ["serve"], str(path)).signature_def["serving_default"]
            feeds = {signature.inputs[name].name: x for name, x in case.inputs.items()}
            fetches = {name: port.name for name, port in signature.outputs.items()}
        return [{k: np.array(x) for k, x in session.run(fetches, feeds).items()} for _ in range(case.calls)][-1]


def write(name: str, make: Maker, folder: Path) -> None:
    folder.mkdir()
    keras.utils.set_random_seed(1)
    case = make(np.random.default_rng(zlib.crc32(name.encode())))
    case.save(folder / "model")
    arrays: dict[str, Any] = {"inputs": case.inputs, "expected": expected(case, folder / "model")}
    for file, named in arrays.items():
        np.savez(folder / file, **named)
    (folder / "case.json").write_text(json.dumps({"fetch": case.fetch, "calls": case.calls, "cut": case.cut}))


def write_archive(folder: Path, name: str) -> None:
    with zipfile.ZipFile(Path(__file__).with_name(name), "w") as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.name != "fingerprint.pb":
                entry = zipfile.ZipInfo(str(path.relative_to(folder)))
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED, 9)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name, make in (functions.CASES | graphs.CASES).items():
            write(name, make, Path(scratch) / name)
        write_archive(Path(scratch), "cases.zip")


if __name__ == "__main__":
    main()
