"""Cases of ai.onnx.ml, other than trees and strings. Their names start with "table": each row of x0 is an example."""

from __future__ import annotations

from typing import Any

import numpy as np
from onnxcase import Array, Case, Draw, Stored, family, fused, node, refused

KERNELS = ("RBF", "POLY", "SIGMOID", "LINEAR")


def by_rows(case: Case) -> Case:
    """Leaves the number of examples open."""
    for port in case.model.graph.input:
        port.type.tensor_type.shape.dim[0].dim_param = "N"
    return case


def ml(op: str, *operands: Any, **attributes: Any) -> Case:
    """A model of one node. The attribute version is that of the domain."""
    version = attributes.pop("version", 1)
    case = node(f"ai.onnx.ml.{op}", 17, *operands, **attributes)
    case.model.opset_import[1].version = version
    return by_rows(case)


def features(d: Draw, columns: int, *dtypes: Any) -> Array:
    dtype = d.pick(*dtypes or (np.float32, np.float64, np.int32, np.int64))
    return d.floats(d.integer(3, 9), columns).astype(dtype)


def uneven(d: Draw, n: int) -> Array:
    """Numbers whose sums do not tie."""
    return np.asarray(d.rng.uniform(-1, 1, n), np.float32)


@family(3)
def table_scaler(d: Draw) -> Case:
    n = d.in_turn(3, 1)
    return ml("Scaler", features(d, 3), offset=d.floats(n), scale=d.floats(n))


@family(3)
def table_normalizer(d: Draw) -> Case:
    norm, x = d.in_turn("L1", "L2", "MAX"), features(d, 4)
    x[1] = 0
    return ml("Normalizer", abs(x) if norm == "MAX" else x, norm=norm)


@family(1)
def table_binarizer(d: Draw) -> Case:
    return ml("Binarizer", features(d, 4, np.float32), threshold=d.maybe(0.5))


@family(3)
def table_imputer(d: Draw) -> Case:
    n, missing = d.pick(1, 3), d.in_turn(np.nan, 0.5, -1)
    x = features(d, 3, np.int64 if missing == -1 else np.float32)
    x[d.rng.random(x.shape) < 0.4] = missing
    if missing == -1:
        return ml("Imputer", x, imputed_value_int64s=d.ints(n, 1, 1 << 60), replaced_value_int64=-1)
    return ml("Imputer", x, imputed_value_floats=d.floats(n), replaced_value_float=missing)


@family(2)
def table_feature_vectorizer(d: Draw) -> Case:
    x = features(d, 5)
    return ml("FeatureVectorizer", x[:, :2], x[:, 2:], inputdimensions=d.in_turn([3, 2], [2, 3]))


@family(2)
def table_extractor(d: Draw) -> Case:
    return ml("ArrayFeatureExtractor", features(d, 5), Stored(d.ints(d.in_turn((2, 2), 1), 0, 4)))


@family(1)
def extractor_of_a_vector(d: Draw) -> Case:
    return ml("ArrayFeatureExtractor", d.floats(5), d.ints((3, 2), 0, 4))


@family(1)
def extractor_out_of_range(d: Draw) -> Case:
    return refused(ml("ArrayFeatureExtractor", d.floats(2, 5), Stored(np.array([5]))), "index 5")


@family(3)
def table_one_hot(d: Draw) -> Case:
    x = features(d, 2, d.in_turn(np.float32, np.int64, np.float64))
    if x.dtype.kind == "f":
        x[0, 0] = np.nan
    return ml("OneHotEncoder", x, cats_int64s=[1, -2, 0, 7])


@family(1)
def one_hot_of_an_unknown(d: Draw) -> Case:
    case = ml("OneHotEncoder", np.array([[1], [42], [7]]), cats_int64s=[7, 1], zeros=0)
    return refused(case, "42 is not among the categories")


@family(4)
def table_label_encoder(d: Draw) -> Case:
    count = d.pick(1, 5, 37)
    keys = d.rng.permutation(64)[:count] - 32
    x = d.rng.choice(np.append(keys, [-40, 0, 40]), (6, 3))
    values: Any = d.pick(
        {"values_floats": d.floats(count), "default_float": d.maybe(9.5)},
        {"values_int64s": d.ints(count, 0, 1 << 60), "default_int64": d.maybe(-7)},
    )
    if d.in_turn(True, False):
        return ml("LabelEncoder", x + (1 << 60), version=d.pick(2, 4), keys_int64s=keys + (1 << 60), **values)
    floats = np.where(x == keys[0], np.nan, x / 4).astype(np.float32)
    return ml("LabelEncoder", floats, version=4, keys_floats=np.append(np.nan, keys[1:] / 4), **values)


@family(2)
def table_linear_regressor(d: Draw) -> Case:
    targets, transform = d.in_turn((1, "NONE"), (3, d.pick("SOFTMAX", "LOGISTIC")))
    weights = {"coefficients": d.floats(4 * targets), "intercepts": d.maybe(d.floats(targets))}
    return ml("LinearRegressor", features(d, 4, np.float32), targets=targets, post_transform=transform, **weights)


@family(4)
def table_linear_classifier(d: Draw) -> Case:
    classes, transform = d.integer(2, 4), d.in_turn("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO")
    weights, intercepts = uneven(d, 3 * classes), uneven(d, classes)
    weights[:3] = intercepts[0] = 0
    labels = d.rng.permutation(9)[:classes]
    attributes = {"coefficients": weights, "intercepts": intercepts, "classlabels_ints": labels}
    return ml("LinearClassifier", features(d, 3), outputs=2, post_transform=transform, **attributes)


def kernel(d: Draw, vectors: int) -> dict[str, Any]:
    params = [0.3, 0.5, d.integer(1, 4)]
    return {"kernel_type": d.in_turn(*KERNELS), "kernel_params": params, "support_vectors": uneven(d, 3 * vectors)}


@family(5)
def table_svm_regressor(d: Draw) -> Case:
    vectors = d.in_turn(5, 5, 1, 5, 0)
    weights = {"coefficients": uneven(d, vectors or 3), "rho": uneven(d, 1), "n_supports": vectors}
    return ml(
        "SVMRegressor", features(d, 3, np.float32), one_class=d.pick(0, 0, 1), **weights, **kernel(d, vectors or 1)
    )


@family(10)
def table_svm_classifier(d: Draw) -> Case:
    classes, probabilities = d.in_turn((2, True), (3, True), (5, True), (2, False), (4, False))
    counts, pairs = d.ints(classes, 1, 3), classes * (classes - 1) // 2
    attributes = kernel(d, counts.sum()) | {"coefficients": uneven(d, (classes - 1) * counts.sum())}
    if probabilities:
        attributes |= {"prob_a": 3 * uneven(d, pairs), "prob_b": uneven(d, pairs)}
    attributes |= {"vectors_per_class": counts, "rho": uneven(d, pairs), "classlabels_ints": 9 - np.arange(classes)}
    return ml("SVMClassifier", features(d, 3), outputs=2, **attributes)


@family(1)
def table_svm_without_vectors(d: Draw) -> Case:
    attributes = {"coefficients": uneven(d, 9), "rho": uneven(d, 1), "kernel_params": [0.0] * 3}
    return ml("SVMClassifier", features(d, 3), outputs=2, classlabels_ints=[4, 5, 6], **attributes)


@family(2)
def table_distances(d: Draw) -> Case:
    x = features(d, 3, np.float32, np.float64)
    return by_rows(
        fused(
            "CDist",
            x,
            Stored(uneven(d, 12).reshape(4, 3).astype(x.dtype)),
            metric=d.in_turn("euclidean", "sqeuclidean"),
        )
    )
