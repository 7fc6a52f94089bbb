"""Times tree ensembles in weft, in ONNX Runtime and in the library that trained them, after checking weft's answers.

It trains its own models, on 50 features, most with missing values. The libraries' predictors are XGBoost's
inplace_predict, and the predict of LightGBM's booster and of scikit-learn. The peers' times include the call from
Python. The verdict is on weft's speed over that of the faster peer.
"""

from __future__ import annotations

import argparse
import functools
import json
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy as np
import onnxmltools
import skl2onnx
import xgboost
from numpy.typing import NDArray
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn.ensemble import RandomForestRegressor

import onnx_peer
from harness import cases, report, timing

Matrix = NDArray[np.float32]
FEATURES, TRAINING_ROWS, CATEGORIES = 50, 5000, 40
TOLERANCE = 1e-4


class Forest(NamedTuple):
    model: Any
    classes: int = 0
    rows: tuple[int, ...] = (1, 10000)
    categorical: int = 0  # how many of the last features are
    missing: float = 0.1  # the share of values that are


def forests() -> dict[str, Forest]:
    xgb = functools.partial(xgboost.XGBClassifier, max_bin=64, random_state=0)
    lgb = functools.partial(lightgbm.LGBMRegressor, max_bin=63, min_child_samples=10, verbose=-1, random_state=0)
    all_sizes = (1, 10, 100, 10000)
    return {
        "XGBoost, 500 trees of depth 8": Forest(xgb(n_estimators=500, max_depth=8, learning_rate=0.02), 2, all_sizes),
        "LightGBM, 500 trees of depth 8": Forest(
            lgb(n_estimators=500, max_depth=8, num_leaves=255, learning_rate=0.02)
        ),
        "LightGBM, 200 trees of 63 leaves": Forest(lgb(n_estimators=200, num_leaves=63)),
        "LightGBM, 100 trees with categories": Forest(lgb(n_estimators=100), categorical=10),
        "XGBoost, 10 classes, 300 trees of depth 6": Forest(xgb(n_estimators=30, max_depth=6), 10),
        "XGBoost, 500 stumps": Forest(xgb(n_estimators=500, max_depth=1), 2),
        "scikit-learn, 100 unpruned trees": Forest(
            RandomForestRegressor(100, max_features=0.2, random_state=0),
            missing=0,  # skl2onnx drops their direction
        ),
    }


def table(forest: Forest, rows: int) -> tuple[Matrix, NDArray[Any]]:
    """Features, and a target that is not linear in them."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, FEATURES)).astype(np.float32)
    x[:, FEATURES - forest.categorical :] = rng.integers(0, CATEGORIES, (rows, forest.categorical))
    y = np.sin(2 * x) @ rng.standard_normal(FEATURES) / FEATURES**0.5 + x[:, 0] * x[:, 1] + rng.normal(0, 0.3, rows)
    x[rng.random(x.shape) < forest.missing] = np.nan
    return x, np.digitize(y, np.quantile(y, np.linspace(0, 1, forest.classes + 1)[1:-1])) if forest.classes else y


def train(forest: Forest, x: Matrix, y: NDArray[Any], threads: int) -> tuple[bytes, Callable[[Matrix], Any]]:
    """Gives the model as an ONNX file, and its own predictor."""
    model, declared = forest.model.set_params(n_jobs=threads), [("X", FloatTensorType([None, FEATURES]))]
    if isinstance(model, xgboost.XGBModel):
        converted = onnxmltools.convert_xgboost(model.fit(x, y), initial_types=declared, target_opset=15)
        predict = functools.partial(model.get_booster().inplace_predict, validate_features=False)
    elif isinstance(model, lightgbm.LGBMModel):
        model.fit(x, y, categorical_feature=list(range(FEATURES - forest.categorical, FEATURES)))
        converted = onnxmltools.convert_lightgbm(model, initial_types=declared, target_opset=15)
        predict = functools.partial(model.booster_.predict, num_threads=threads)
    else:
        converted, predict = skl2onnx.to_onnx(model.fit(x, y), x[:1]), model.predict
    return converted.SerializeToString(), predict


def race(folder: Path, x: Matrix, predict: Callable[[Matrix], Any], args: argparse.Namespace) -> list[float] | None:
    """The seconds of a call in weft, ONNX Runtime and the library, or None if weft's scores are not the library's."""
    np.savez(folder / "inputs.npz", X=x)
    session = onnx_peer.open_onnxruntime(folder / "model.onnx", args.threads)
    flags = [f"--threads={args.threads}", "--backend=native"]
    got = cases.run([*cases.command(args.weft, "run", folder), *flags])
    want, name = predict(x).reshape(len(x), -1), list(session({"X": x}))[-1]
    if isinstance(got, cases.Fault) or not np.allclose(got[name][:, -want.shape[1] :], want, TOLERANCE, TOLERANCE):
        return None
    sides: list[Callable[[], timing.Times]] = [
        lambda: timing.time_weft(args.weft, folder, args.seconds, flags),
        lambda: timing.time_calls(lambda: session({"X": x}), args.seconds),
        lambda: timing.time_calls(lambda: predict(x), args.seconds),
    ]
    rounds = [[side().run for side in sides] for _ in range(args.rounds)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = timing.new_parser(__doc__, seconds=0.2)
    parser.add_argument("words", nargs="*", help="only forests whose names hold one of these")
    parser.add_argument("--weft", type=timing.binary, required=True, help="the weft binary")
    parser.add_argument("--threads", type=int, default=1, help="for all sides")
    args = parser.parse_args()
    headings = ["Forest", "Rows", "weft µs", "ONNX Runtime µs", "Own library µs", "Over ONNX Runtime", "Over own"]
    report.print_headings(headings)
    ratios, wrong = [], 0
    for name, forest in forests().items():
        if not any(word in name for word in args.words or [""]):
            continue
        x, y = table(forest, TRAINING_ROWS + max(forest.rows))
        model, predict = train(forest, x[:TRAINING_ROWS], y[:TRAINING_ROWS], args.threads)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "model.onnx").write_bytes(model)
            (folder / "case.json").write_text(json.dumps({"model": "model.onnx"}))
            for rows in forest.rows:
                times = race(folder, x[-rows:], predict, args)
                if times is None:
                    wrong += 1
                    report.print_row([name, str(rows), "wrong or refused"])
                    continue
                ours, *theirs = times
                ratios.append(min(theirs) / ours)
                figures = [seconds * 1e6 for seconds in times] + [seconds / ours for seconds in theirs]
                report.print_row([name, str(rows), *map(report.digits, figures)])
    sys.exit(not timing.verdict(ratios, wrong, args))


if __name__ == "__main__":
    main()
