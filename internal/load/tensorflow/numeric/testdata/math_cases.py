"""Cases for elementwise ops, reductions, linear algebra and random numbers."""

from typing import Any

import numpy as np
import tensorflow as tf
from recorder import Array, bools, case, complexes, f32, fails, i64, ints, positive, reals

SPECIAL = f32([0, -0.0, 0.5, -0.5, 1.5, 2.5, -1, 6, 7, 30, -30, np.inf, -np.inf, np.nan])
BFLOAT16 = tf.bfloat16.as_numpy_dtype


def unary() -> None:
    for op in (
        *("Abs", "Neg", "Sign", "Floor", "Ceil", "Round", "Rint", "Sqrt", "Rsqrt", "Exp", "Expm1", "Log", "Log1p"),
        *("Sigmoid", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Acosh", "Atanh"),
        *("Erf", "Erfc", "IsFinite", "IsInf", "IsNan", "Reciprocal", "Inv", "Square", "ZerosLike", "OnesLike"),
        *("Relu", "Relu6", "Elu", "Selu", "Softplus", "Softsign", "LeakyRelu"),
    ):
        case(op, SPECIAL)
    for op in ("Softplus", "Selu", "Sigmoid", "Softmax", "L2Loss"):
        case(op, reals(5, dtype=np.float16))
    for op in ("Abs", "Neg", "Sign", "Square", "Invert", "PopulationCount", "Relu", "Relu6"):
        case(op, ints(-9, 9, 6))
    for op in ("Lgamma", "Digamma"):
        case(op, positive(5))
    for op in ("BesselI0", "BesselI0e", "BesselI1", "BesselI1e"):
        case(op, np.array([0, -0.5, 3, -19.5, 20.5, 80]))
    for op in ("Real", "Imag", "Conj", "Angle", "ComplexAbs", "Sign", "Exp", "Reciprocal"):
        case(op, complexes(4))
    case("LeakyRelu", reals(6), alpha=1.5)
    case("Erfinv", f32([-1, -0.9, 0, 0.3, 0.99, 1]))
    case("Ndtri", np.array([0, 1e-300, 1e-20, 9e-5, 2e-4, 0.3, 0.5, 0.999, 1]), ulps=4096)
    case("LogicalNot", bools(4))
    for x in (0, 2.5, f32([]), f32([0, 0])):
        case("ToBool", x)
    for dtype in (tf.int32, tf.bool, tf.float16, tf.bfloat16, tf.complex64, tf.float64):
        case("Cast", f32([0, -1.7, 2.5, 100.01]), DstT=dtype)
    case("Cast", i64([-1, 300, 2**40 + 5]), DstT=tf.uint8)
    case("Cast", complexes(3), DstT=tf.float32)
    case("Bitcast", reals(3), type=tf.uint8)
    case("Bitcast", ints(-9, 9, 3, 2), type=tf.int64)
    case("Bitcast", reals(3), type=tf.int32)


def binary() -> None:
    divisions = ("Div", "FloorDiv", "FloorMod", "Mod", "TruncateDiv", "TruncateMod")
    for op in (
        *("Add", "AddV2", "Sub", "Mul", "RealDiv", "Maximum", "Minimum", "SquaredDifference", "Atan2", "NextAfter"),
        *("Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual", *divisions),
    ):
        case(op, f32([[-3.5], [0], [2]]), f32([2, -0.75, -3.5]))
    for op in (*divisions, "BitwiseAnd", "BitwiseOr", "BitwiseXor"):
        case(op, i64([[-7], [0], [7], [6]]), i64([2, -2, -7]))
    case("FloorDiv", np.array([200, 7], np.uint8), np.uint8(3))
    for op in ("DivNoNan", "MulNoNan", "Xdivy", "Xlogy", "Xlog1py"):
        case(op, f32([[0], [2], [np.inf]]), f32([0, -1, 3]))
    for op in ("LeftShift", "RightShift"):
        case(op, [[-77], [77]], [-1, 0, 3, 31, 32, 40])
        case(op, np.array([201], np.uint8), np.array([1, 7, 9], np.uint8))
    for op in ("LogicalAnd", "LogicalOr"):
        case(op, [[True], [False]], [True, False])
    for op in ("Equal", "NotEqual"):
        case(op, reals(2), reals(3), incompatible_shape_error=False)
    for op in ("Relu", "Relu6", "Elu", "Selu", "Softplus", "Softsign", "LeakyRelu", "Sigmoid", "Tanh"):
        case(op + "Grad", reals(6), f32([-1.5, -0.25, 0, 1, 6, 7]))
    for op in ("SqrtGrad", "RsqrtGrad", "ReciprocalGrad", "InvGrad", "SquaredDifference"):
        case(op, f32([0, 2, -1.5, 3]), f32([0, 1, 2, 0]))
        case(op, complexes(3), complexes(3))
    grid = np.array([[0.25], [1], [3], [40]]), np.array([0, 0.125, 2.5, 6, 45])
    for op in ("Igamma", "Igammac", "IgammaGradA", "RandomGammaGrad"):
        case(op, *grid, ulps=4096)
    case("Igamma", f32([-1, 2, 2]), f32([1, -1, np.inf]))
    case(
        "Betainc",
        np.array([0.5, 2, 30, 2, 2, 1]),
        np.array([0.5, 3, 20, 2, 2, 4]),
        np.array([0.2, 0.9, 0.6, 0, 1, 2]),
        ulps=4096,
    )
    case("Pow", f32([[0], [2], [-3]]), f32([0, 2, -1, 0.5]))
    case("Pow", [[2], [-3]], [0, 3])
    case("Zeta", positive(3) + 1, positive(3))
    case("Polygamma", f32([1, 2, 3]), positive(3))
    case("Complex", reals(2, 1), reals(2))
    case("ApproximateEqual", f32([1, 1, 1]), f32([1, 1.000005, 1.1]))
    case("AddN", (reals(2, 2), reals(2, 2), reals(2, 2)))
    case("AccumulateNV2", (reals(3), reals(3)), shape=[3])
    case("ClipByValue", reals(6), -0.5, 1.0)
    case("ClipByValue", reals(4), reals(4), reals(4))
    case("SelectV2", bools(3, 1), reals(2), 0.0)
    for condition in (np.array(True), bools(3), bools(3, 3)):
        case("Select", condition, reals(3, 3), reals(3, 3))
    fails("broadcast", "AddV2", reals(2), reals(3))


def reductions() -> None:
    for op in ("Sum", "Prod", "Max", "Min", "Mean", "EuclideanNorm"):
        case(op, reals(2, 3, 2), [-1, 0], keep_dims=True)
        case(op, ints(-9, 9, 2, 3), i64(1))
        case(op, reals(0, 2), 0)
        case(op, reals(2), [])
    case("Mean", np.array([100, 100, 120], np.int8), 0)
    case("Sum", reals(300, dtype=BFLOAT16), 0)
    case("EuclideanNorm", complexes(2, 2), 1)
    fails("out of range", "Sum", reals(2), 1)
    for op in ("All", "Any"):
        case(op, bools(4, 2), -1)
    for op in ("ArgMax", "ArgMin"):
        case(op, ints(0, 3, 4, 5).astype(np.float32), -1)
        case(op, bools(3, 4), i64(0), output_type=tf.int32)
    fails("empty axis", "ArgMax", reals(2, 0), 1)
    for op in ("Cumsum", "Cumprod", "CumulativeLogsumexp"):
        case(op, reals(2, 5), -1)
        case(op, reals(3, 2), 0, exclusive=True)
        case(op, reals(5), 0, exclusive=True, reverse=True)
        case(op, reals(0), 0, exclusive=True)
    for op in ("Softmax", "LogSoftmax"):
        case(op, f32([[[1, 2, -np.inf]], [[1000, 999, 0]]]))
        case(op, reals(0, 3))
    case("SoftmaxCrossEntropyWithLogits", reals(2, 3), positive(1, 3))
    case("SparseSoftmaxCrossEntropyWithLogits", f32([[1, 2, -np.inf], [0, 3, 1]]), i64([1, 2]))
    fails("label 3", "SparseSoftmaxCrossEntropyWithLogits", reals(2, 3), [0, 3])


def products() -> None:
    case("MatMul", reals(2, 3), reals(3, 4))
    case("MatMul", complexes(3, 2), complexes(2, 3), transpose_a=True, transpose_b=True)
    case("MatMul", reals(2, 0), reals(0, 2))
    case("SparseMatMul", reals(2, 3, dtype=BFLOAT16), reals(2, 3), transpose_b=True, a_is_sparse=True)
    case("BatchMatMul", reals(2, 3, 2), reals(2, 3, 1), adj_x=True)
    case("BatchMatMulV2", complexes(2, 1, 2, 3), complexes(2, 2, 3), adj_y=True)
    case("BatchMatMulV2", reals(2, 3), reals(2, 3, 2))
    case("BatchMatMulV3", ints(-99, 99, 2, 3, dtype=np.int8), ints(-99, 99, 2, 3, 2, dtype=np.int8), Tout=tf.int32)
    case("Einsum", (reals(2, 1, 2, 3), reals(2, 3, 2)), equation="...ij,...jk->...ki")
    case("Einsum", (reals(3, 2, 3),), equation="iji->ji")
    case("Einsum", (reals(3, 2),), equation="ij->iij")
    case("Einsum", (reals(2, 2), reals(3)), equation="...i,j->i...ji")
    case("Cross", reals(2, 3), reals(2, 3))
    for suffix, lengths in (("", [5]), ("2D", [2, 4]), ("3D", [2, 2, 3])):
        case("FFT" + suffix, complexes(2, 2, 3))
        case("IFFT" + suffix, complexes(2, 2, 3))
        case("RFFT" + suffix, reals(2, 3, 5), lengths)
        case(
            "IRFFT" + suffix,
            np.fft.rfftn(reals(2, *lengths), axes=range(1, len(lengths) + 1)).astype(np.complex64),
            lengths,
        )
    case("IRFFT", complexes(4), [4])
    case("RFFT", reals(0, 4), [4])
    case("RFFT", reals(6, dtype=np.float64), [6], Tcomplex=tf.complex128)


def diagonals() -> None:
    case("Diag", reals(2, 2))
    case("DiagPart", reals(2, 2, 2, 2))
    for lower, upper in ((-1, 0), (1, -1), (1, 2)):
        case("MatrixBandPart", ints(1, 9, 2, 3, 4), i64(lower), i64(upper))
    case("MatrixDiag", reals(2, 3))
    case("MatrixDiagPart", reals(2, 3, 2))
    case("MatrixSetDiag", reals(2, 2, 3), reals(2, 2))
    case("MatrixDiagV2", ints(1, 9, 3, 3), [-1, 1], -1, -1, 0)
    case("MatrixDiagV3", ints(1, 9, 2), -1, -1, 4, 9)
    case("MatrixDiagV3", ints(1, 9, 2, 2), 2, -1, -1, 0)
    case("MatrixDiagPartV2", ints(1, 9, 3, 4), [-2, 2], 0)
    case("MatrixDiagPartV3", ints(1, 9, 2, 3, 4), 2, 0)
    case("MatrixSetDiagV2", ints(1, 9, 3, 4), [0, 0], -1)
    for align in ("LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT"):
        case("MatrixDiagV3", ints(1, 9, 4, 3), [-1, 2], 3, 4, -1, align=align)
        case("MatrixDiagPartV3", ints(1, 9, 4, 3), [-3, 1], -1, align=align)
        case("MatrixSetDiagV3", ints(1, 9, 2, 3, 3), -ints(1, 9, 2, 4, 3), [-2, 1], align=align)


def invertible(*batch: int) -> Array:
    return f32(reals(*batch, 3, 3) + 5 * np.eye(3)[[1, 2, 0]])


def factorisations() -> None:
    root = invertible(2)
    definite, singular = root @ root.transpose(0, 2, 1), f32([[1, 2], [2, 4]])
    case("Cholesky", np.tril(definite))
    case("Cholesky", f32([[[1, 2], [2, 1]], [[4, 2], [2, 5]]]))
    for op in ("MatrixInverse", "MatrixDeterminant", "LogMatrixDeterminant", "Lu"):
        case(op, invertible(2))
        case(op, complexes(2, 2))
    for op in ("MatrixInverse", "MatrixDeterminant", "Cholesky"):
        case(op, reals(2, 0, 0))
    case("MatrixDeterminant", singular)
    case("MatrixInverse", complexes(2, 2), adjoint=True)
    case("MatrixSolve", invertible(2), reals(2, 3, 2), adjoint=True)
    fails("not invertible", "MatrixInverse", singular)
    fails("not invertible", "MatrixSolve", singular, reals(2, 1))
    for lower in (True, False):
        case("MatrixTriangularSolve", definite, reals(3, 2), lower=lower, adjoint=lower)
        case("BandedTriangularSolve", positive(2, 4) + 1, reals(4, 1), lower=lower, adjoint=not lower)
    for shape in ((4, 2), (2, 4)):
        for flag in (True, False):
            case("MatrixSolveLs", reals(*shape), reals(shape[0], 2), np.float64(0.25 * flag), fast=flag, ulps=256)
            case("Qr", reals(2, *shape), full_matrices=flag)
        case("Svd", reals(2, *shape), unsigned=True, ulps=256)
    case("Svd", complexes(2, 3), full_matrices=True, only=2, unsigned=True, ulps=256)
    case("Svd", reals(3, 2), compute_uv=False, only=1)
    case("SelfAdjointEigV2", np.tril(definite), unsigned=True, ulps=1024)
    case("SelfAdjointEigV2", reals(3, 3), compute_v=False, only=1)
    case("Eig", f32([[1, 2], [0.25, 3]]), Tout=tf.complex64, unsigned=True)
    case("Eig", complexes(2, 3, 3), Tout=tf.complex64, unsigned=True, ulps=1024)
    case("Eig", complexes(3, 3), Tout=tf.complex64, compute_v=False, only=1, ulps=256)
    case("MatrixSquareRoot", definite + np.triu(root))
    case("TridiagonalSolve", positive(2, 3, 4), reals(2, 4, 2), ulps=1024)
    case("TridiagonalMatMul", reals(1, 3), reals(1, 3), reals(1, 3), reals(3, 2))


def random() -> None:
    seed, keyed = [7, -42], (np.array([2**63 + 5], np.uint64), np.array([2**64 - 2, 9], np.uint64), 1)
    for name, stateful in (
        ("RandomUniform", "RandomUniform"),
        ("RandomNormal", "RandomStandardNormal"),
        ("TruncatedNormal", "TruncatedNormal"),
    ):
        exact: dict[str, Any] = {"ulps": -1} if name == "RandomUniform" else {}
        for dtype in (tf.float32, tf.float64, tf.float16, tf.bfloat16):
            case(f"Stateless{name}V2", [3, 5], *keyed, dtype=dtype, **exact)
        case("Stateless" + name, [70], seed, **exact)
        case("Stateless" + name, [0, 2], i64(seed))
        case(stateful, [5], dtype=tf.float32, seed=3, seed2=-4, calls=2)
    for dtype in (np.int32, np.int64):
        case("StatelessRandomUniformInt", [5], seed, dtype(-5), dtype(2**31 - 1))
        case("StatelessRandomUniformIntV2", [5], *keyed, dtype(3), dtype(10))
        case("StatelessRandomUniformFullInt", [3], seed, dtype=dtype)
    case("StatelessRandomUniformFullIntV2", [3], *keyed[:2], 3)
    case("RandomUniformInt", [5], 0, 100, seed=1, calls=2)
    fails("no integer", "StatelessRandomUniformInt", [2], seed, 3, 3)
    case("StatelessRandomGetKeyCounter", seed)
    case("StatelessRandomGetKeyCounterAlg", i64([2**40, 1]))
    case("StatelessRandomGetAlg")
    logits = f32([[0, 1, -np.inf, 2], [3, 0, 0, 1]])
    case("StatelessMultinomial", logits, 7, seed)
    case("Multinomial", logits, 5, seed=2, output_dtype=tf.int32, calls=2)
    case("StatelessShuffle", ints(0, 99, 7, 2), *keyed)
    case("RandomShuffle", ints(0, 99, 9), seed2=5, calls=2)
    alpha = f32([0.25, 1, 1.125, 7])
    case("StatelessRandomGammaV2", [12, 4], seed, alpha)
    case("StatelessRandomGammaV3", [2, 4], *keyed, alpha)
    case("RandomGamma", [3], alpha, seed=8, calls=2)


def counts() -> None:
    seed, rates = [3, 11], f32([0, 0.25, 4, 9.5, 10, 75, 1e6, -1])
    case("StatelessRandomPoisson", [24, 8], seed, rates, dtype=tf.float64, ulps=-1)
    case("StatelessRandomPoisson", [3], seed, f32(np.inf), dtype=tf.float32)
    case("StatelessRandomPoisson", [9, 1], seed, i64([12]), dtype=tf.int32)
    case("StatelessRandomPoisson", [0, 8], seed, rates, dtype=tf.int64)
    case("RandomPoissonV2", [3], rates, seed=5, calls=2)
    case("RandomPoisson", [2, 2], rates[:6], seed=5, ulps=-1)
    fails("must end with", "StatelessRandomPoisson", [8, 2], seed, rates, dtype=tf.int32)
    trials, chances = f32([[0], [1], [7], [21], [60.5], [1e7]]), f32([0, 1e-6, 0.2, 0.5, 0.7, 1])
    case("StatelessRandomBinomial", [12, 6, 6], seed, trials, chances, dtype=tf.float64, ulps=-1)
    case("StatelessRandomBinomial", [2, 3], seed, f32([-1, 4, 4]), f32([0.75, np.nan, 2]), dtype=tf.float32)
    case("StatelessRandomBinomial", [40], i64(seed), np.float64(1e12), np.float64(0.4))
    # One range for each kind of proposal, and their mirror images.
    lows, highs = [-2, -0.5, 1, 3, -np.inf, -5, 0.25], [3, 0.5, 1.25, np.inf, -2, -4, 9]
    for dtype in (np.float32, np.float64):
        bounds = np.array(lows, dtype), np.array(highs, dtype)
        case("StatelessParameterizedTruncatedNormal", [9, 7], seed, dtype(0.125), dtype(1.25), *bounds)
        case("ParameterizedTruncatedNormal", [7, 3], dtype(0.125), dtype(1.25), *bounds, seed=1, calls=2)
    case("ParameterizedTruncatedNormal", [130], 0.0, 1.0, 0.5, 4.0, seed=1, calls=2)
    fails("in order", "StatelessParameterizedTruncatedNormal", [2], seed, 0.0, 1.0, 2.0, 1.0)


def special_functions() -> None:
    edges = np.array([0, -0.0, np.inf, -np.inf, np.nan, -1, -7])
    points = np.array([0.03125, 0.375, 0.75, 1, 1.5, 1.75, 2, 2.5, 4, 4.25, 9, 31, 33, 80])
    for op in (
        *("BesselJ0", "BesselJ1", "BesselY0", "BesselY1", "BesselK0", "BesselK0e", "BesselK1", "BesselK1e"),
        *("Dawsn", "Expint", "Spence", "FresnelCos", "FresnelSin"),
    ):
        case(op, np.concatenate([edges, points]), ulps=128)
        case(op, f32(points[:-3]))


GROUPS = (unary, binary, reductions, products, diagonals, factorisations, random, counts, special_functions)
