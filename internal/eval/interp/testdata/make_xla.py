"""Writes xla.mlir: small programs that each return what they compute and then what XLA computed.

Run with JAX 0.10: python make_xla.py > xla.mlir
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax._src.lax.linalg import geqrf

jax.config.update("jax_enable_x64", True)
random = np.random.default_rng(1)
INF, NAN = np.inf, np.nan


def case(name: str, fn: Callable[..., Any], *args: Any) -> None:
    want = [np.asarray(x) for x in jax.tree.leaves(jax.jit(fn)(*args))]
    both = jax.jit(lambda: (jax.tree.leaves(fn(*map(jnp.asarray, args))), want))
    print(f"// case {name}\n{both.lower().as_text()}")


def whole(*shape: int, dtype: Any = np.float32) -> np.ndarray:
    return random.integers(-9, 10, shape).astype(dtype)


def normal(*shape: int, kind: type = float) -> np.ndarray:
    x = random.normal(size=shape)
    return x + 1j * random.normal(size=shape) if kind is complex else x


def grid(values: Any, dtype: Any) -> list[np.ndarray]:
    return [x.ravel() for x in np.meshgrid(*[np.array(values, dtype)] * 2)]


def apply_all(names: str) -> Callable[..., Any]:
    return lambda *args: [getattr(lax, name)(*args) for name in names.split()]


def integers() -> None:
    binary = apply_all("add mul div rem max min lt shift_left shift_right_logical shift_right_arithmetic")
    for dtype in np.int8, np.uint16, np.int32, np.uint64:
        limits = np.iinfo(dtype)
        edges = [limits.min, limits.max, 0, 3, limits.bits, -1 if limits.min else 1]
        case(f"binary {dtype.__name__}", binary, *grid(edges, dtype))
        case(f"unary {dtype.__name__}", apply_all("neg bitwise_not population_count clz"), np.array(edges, dtype))
    case("signed", apply_all("abs sign"), np.array([-128, -3, 0, 5], np.int8))


def floats() -> None:
    edges = [-INF, -1e30, -2.5, -1, -0.5, -0.0, 0, 1e-20, 0.3, 1 - 1e-9, 1, 1.5, 30.7, 709.6, INF, NAN]
    names = "abs sign floor ceil round sqrt rsqrt cbrt exp expm1 log log1p sin cos tan asin acos atan sinh cosh tanh"
    case("unary float", apply_all(names + " asinh acosh atanh erf erfc is_finite"), np.array(edges))
    case("binary float", apply_all("div rem pow max min atan2 le ne"), *grid([-INF, -2, -0.0, 0, 0.5, 3, NAN], float))
    case(
        "pow", lax.pow, np.array([1 + 1e-10, -1 + 1e-7, 0.99, 1e-100, -3]), np.array([1e10, -1e9 - 1, 5000.25, -2.5, 7])
    )
    case(
        "special", apply_all("lgamma digamma bessel_i1e"), np.array([-7.3, -2, -0.4, 0, 0.01, 1, 2.5, 24, 26, 1e5, NAN])
    )
    case("erf_inv", lax.erf_inv, np.array([-1, -0.999, -0.3, 1e-30, 0.9, 1, 2]))
    case(
        "zeta",
        lax.zeta,
        np.array([1, 0.5, 2, 3, 2, 3, 2.5, 1.1, 40]),
        np.array([2, 2, 0, -1, 1, -1.25, -1.5, 300, 1.5]),
    )
    case("polygamma", lax.polygamma, np.array([0, 1, 1, 2, 5, 1.5]), np.array([0.7, -1, -1.5, 3, 0.2, 1]))
    for dtype in np.float16, jnp.bfloat16, np.float32:
        x = np.array([-INF, -3, 1.2345, 0.001, 255.9, 65504, NAN], dtype)
        case(f"bits {dtype.__name__}", lambda x: [lax.nextafter(x, x[::-1]), lax.reduce_precision(x, 4, 3)], x)
    targets = np.bool_, np.int8, np.uint8, np.int32, np.uint64, np.float16, jnp.bfloat16, np.float32

    def convert(x: Any) -> list[Any]:
        return [lax.convert_element_type(x, dtype) for dtype in targets]

    case("convert floats", convert, np.array([-INF, -200.9, -0.9, 0, 2.5, 257, 1e19, NAN]))
    case("convert integers", convert, np.array([-129, -1, 0, 2051, 2**60 + 2**36 + 1]))
    case("bitcast", lambda x: [x.view(np.uint8), x.view(np.int64)], whole(2, 2))


def complex_numbers() -> None:
    reals = [-INF, -2, -1, -0.0, 1e-9, 0.6, 710, 1e200]
    z = np.array([complex(x, y) for x in reals for y in (-3, -0.0, 0, 1e-10, 0.8, INF)])
    names = "abs sign sqrt rsqrt exp expm1 log log1p sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh"

    # XLA gives NaN for some arguments that have a limit. At these it overflows early, cancels, or loses a sign.
    far_on_axis = (abs(z) > 1e100) & ((z.real == 0) | (z.imag == 0))
    flawed = {"expm1": z.real == 710, "sinh": z.real == 1e-9, "atan": far_on_axis, "atanh": far_on_axis}
    sound = [
        ~(np.isnan(w) | flawed.get(name, False)) for name, w in zip(names.split(), apply_all(names)(z), strict=True)
    ]
    case(
        "unary complex",
        lambda z: [jnp.where(keep, w, 0) for keep, w in zip(sound, apply_all(names)(z), strict=True)],
        z,
    )
    case("binary complex", apply_all("mul div pow atan2 eq"), normal(8, kind=complex), normal(8, kind=complex))


def indexing() -> None:
    x = whole(3, 4, 5)
    case("views", lambda x: [x.transpose(2, 0, 1)[::2, ::-1, 1:], jnp.concatenate([x[:, :1], x[:, 3:]], 1)], x)
    case("pad", lambda x: lax.pad(x, np.float32(7), [(1, -1, 0), (-3, 1, 1), (0, -4, 2)]), x)
    starts = np.array([2**64 - 1, 1, 9], np.uint64)
    case(
        "dynamic",
        lambda x, i: [lax.dynamic_slice(x, i, (2, 2, 3)), lax.dynamic_update_slice(x, -x[:1, :2, :2], i)],
        x,
        starts,
    )
    indices = random.integers(-1, 5, (2, 3, 2)).astype(np.int32)
    gather = lax.GatherDimensionNumbers((1,), (1,), (2, 1), (0,), (1,))
    case("gather", lambda x, i: lax.gather(x, i, gather, (1, 1, 2), mode="promise_in_bounds"), x, indices)
    scatter = lax.ScatterDimensionNumbers((1,), (1,), (2, 1), (0,), (1,))
    case(
        "scatter",
        lambda x, i, u: [f(x, i, u, scatter) for f in (lax.scatter, lax.scatter_add)],
        x,
        indices,
        whole(2, 2, 3),
    )


def reductions() -> None:
    x = whole(4, 6)
    case("reduce", lambda x: [lax.reduce(x, np.float32(10), lax.add, (0,)), x.argmax(1), x.prod(0), (x > 0).any(1)], x)
    case("cumulative", lambda x: [lax.cumsum(x, 1), lax.cummax(x, 0, reverse=True)], x)
    window = (2, 3), (1, 2), [(1, 0), (2, 1)], (2, 1), (1, 2)
    case("reduce_window", lambda x: lax.reduce_window(x, np.float32(10), lax.add, *window), x)
    case("pooling gradient", jax.grad(lambda x: lax.reduce_window(x, -INF, lax.max, (2, 3), (1, 2), "SAME").sum()), x)
    keys = np.array([[2, NAN, -0.0, 0, 2, -INF], [1, 1, 0, 1, 5, 0]], np.float32)
    case("sort", lambda k, x: [lax.sort((k, x[:2]), 1, num_keys=1), lax.sort(x, 0), lax.top_k(k, 4)], keys, x)


def products() -> None:
    for dtype in np.float32, np.int8, np.complex64:
        dot = partial(lax.dot_general, dimension_numbers=(((0, 3), (2, 0)), ((2,), (1,))))
        case(f"dot {dtype.__name__}", dot, whole(2, 3, 2, 4, dtype=dtype), whole(4, 2, 2, 2, dtype=dtype))
    layout, window = ("NCHW", "HWOI", "HNWC"), ((2, 1), [(1, 2), (-1, 2)], (1, 2), (2, 1))
    case(
        "feature groups",
        lambda x, k: lax.conv_general_dilated(x, k, *window, layout, 2),
        whole(2, 4, 3, 3),
        whole(2, 2, 4, 2),
    )
    case(
        "batch groups",
        lambda x, k: lax.conv_general_dilated(x, k, *window, layout, 1, 2),
        whole(4, 2, 3, 3),
        whole(2, 2, 4, 2),
    )
    fft = jnp.fft
    case(
        "fft",
        lambda z: [fft.fft2(z), fft.ifft(z), fft.irfft2(z), fft.irfft(z, 13), fft.rfft2(z.real)],
        normal(4, 7, kind=complex),
    )


def random_bits() -> None:
    state = np.array([0x123456789ABCDEF, 2**64 - 2], np.uint64)
    outputs = [((3, 5), np.uint32), ((1, 2, 2), np.uint32), ((), np.uint32), ((3,), np.uint64), ((5,), np.uint8)]
    for algorithm in lax.RandomAlgorithm.RNG_THREE_FRY, lax.RandomAlgorithm.RNG_PHILOX:
        case(algorithm.name, lambda s, a=algorithm: [lax.rng_bit_generator(s, *output, a) for output in outputs], state)


def matrices() -> None:
    la = lax.linalg
    for kind in float, complex:
        tall, square = normal(2, 4, 3, kind=kind), normal(3, 3, kind=kind)
        hermitian = square @ square.conj().T
        name = kind.__name__
        case(f"cholesky {name}", lambda a: [la.cholesky(a), la.cholesky(-a)], hermitian)
        case(f"lu {name}", lambda a: [la.lu(a)[:2], la.lu(a[0].T)[:2], la.lu(a[0].at[:, 0].set(0))[:2]], tall)
        case(f"qr {name}", lambda a: [geqrf(a), la.qr(a[0]), geqrf(a[0].T), geqrf(jnp.triu(a[0]))], tall)
        flags = [
            dict(left_side=bool(i & 1), lower=bool(i & 2), transpose_a=i > 3, conjugate_a=i > 5, unit_diagonal=i == 1)
            for i in range(8)
        ]
        case(f"solve {name}", lambda a, b, fs=flags: [la.triangular_solve(a, b, **f) for f in fs], square, hermitian)
        case(
            f"eigh {name}",
            lambda a: [abs(x) for lower in (True, False) for x in la.eigh(a, lower=lower, symmetrize_input=False)],
            square,
        )
        case(f"svd {name}", lambda a: [abs(x) for x in (*la.svd(a), *la.svd(a[0].T, full_matrices=False))], tall)


for family in integers, floats, complex_numbers, indexing, reductions, products, random_bits, matrices:
    family()
