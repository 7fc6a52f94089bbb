"""Writes ops.json: inputs, and what JAX computes from them, for TestOpsAgreeWithJAX.

Run with JAX 0.10: python testdata/make_ops.py
"""

import json
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, nn, random
from jax.scipy import linalg, special

jax.config.update("jax_enable_x64", True)
f32, i32 = np.float32, np.int32
rng = np.random.default_rng(0)


def normal(*shape: int) -> jax.Array:
    return jnp.asarray(rng.normal(size=shape).round(2).astype(f32))


x, m, v, cube = normal(2, 3, 4), normal(4, 3), normal(4), normal(2, 4, 4)
image, kernel, grouped = normal(1, 5, 6, 2), normal(3, 2, 2, 3), normal(2, 2, 1, 4)
unit = jnp.array([0.05, 0.3, 0.5, 0.9], f32)
ints = jnp.array([7, -7, 0, 3], i32)
ids = jnp.array([[2, 0], [1, 2]], i32)
odd = jnp.array([1, np.nan, -0.0, 0.0, -np.inf, 1, -3], f32)
spd = (cube @ cube.mT + jnp.eye(4, dtype=f32)).astype(f32)
key = random.key(0x1234567890)
inputs = {
    "x": x, "m": m, "v": v, "cube": cube, "image": image, "kernel": kernel, "grouped": grouped,
    "unit": unit, "ints": ints, "ids": ids, "odd": odd, "spd": spd,
}  # fmt: skip


def conv(k: jax.Array, strides: tuple[int, int], padding: Any, **more: Any) -> jax.Array:
    return lax.conv_general_dilated(image, k, strides, padding, dimension_numbers=("NHWC", "HWIO", "NHWC"), **more)


def window_sums(a: jax.Array) -> jax.Array:
    return lax.reduce_window(a, f32(0), lax.add, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")


def parts(z: jax.Array) -> jax.Array:
    return jnp.stack([z.real, z.imag])


results = {
    "Add": x + v, "Sub": 1 - x, "Mul": m[:, :1] * v, "Div": 2 / v, "Pow": unit**v, "PowNumber": 2**v,
    "IntDiv": lax.div(ints, i32(2)), "Rem": lax.rem(ints, i32(2)), "Maximum": jnp.maximum(odd, 0.5),
    "Minimum": jnp.minimum(x, v), "Bits": ~((ints & 6) | 8) ^ 1, "Shifts": (ints << 2) + (ints >> 1),
    "ShiftUnsigned": ints.astype(np.uint32) >> 30,
    "Compare": jnp.stack([ints == 3, ints != 3, ints < 3, ints <= 3, ints > 3, ints >= 3]),
    "Where": jnp.where(v > 0, x, -1), "Clamp": jnp.clip(x, -0.5, unit), "Cast": (x * 200).astype(np.int8),
    "Bitcast": lax.bitcast_convert_type(v, np.uint8),
    "Rounding": jnp.stack([f(unit * -5) for f in (jnp.floor, jnp.ceil, jnp.round, jnp.sign, jnp.abs, jnp.negative)]),
    "Powers": jnp.stack([f(unit) for f in (
        jnp.sqrt, lax.rsqrt, jnp.cbrt, jnp.exp, jnp.expm1, jnp.log, jnp.log1p, nn.sigmoid, jnp.square)]),
    "Angles": jnp.stack([f(unit) for f in (jnp.sin, jnp.cos, jnp.tan, jnp.asin, jnp.acos, jnp.atan)]),
    "Hyperbolic": jnp.stack([f(unit) for f in (jnp.sinh, jnp.cosh, jnp.tanh, jnp.asinh, jnp.atanh)]),
    "Acosh": jnp.acosh(unit + 1), "Atan2": jnp.atan2(v, -unit),
    "Special": jnp.stack([f(unit) for f in (special.erf, special.erfc, special.erfinv, special.gammaln)]),
    "Digamma": special.digamma(v), "LogAddExp": jnp.logaddexp(odd[:, None] * 50, odd),
    "PopCount": lax.population_count(ints),
    "Classify": jnp.stack([jnp.isnan(odd), jnp.isfinite(odd)]), "Conj": parts(jnp.conj(lax.complex(v, unit))),
    "Creation": jnp.eye(4, dtype=f32) + jnp.arange(4, dtype=f32) + jnp.full((4, 1), 2.5, f32) + 1 + v,
    "Linspace": jnp.linspace(v[0], 3, 5, dtype=f32),
    "Sum": x.sum((0, -1)), "SumAll": x.sum(), "Prod": x.prod(1), "Max": x.max(-1), "Min": x.min(0),
    "Any": (x > 1).any(1), "All": (x > -1).all(-1), "Mean": x.mean((2, 0)), "Variance": x.var(1),
    "HalfSum": jnp.broadcast_to(unit.astype(np.float16), (3000, 4)).sum(0),
    "LogSumExp": nn.logsumexp(x * 100, 1), "Softmax": nn.softmax(x, 1), "LogSoftmax": nn.log_softmax(x * 100, -1),
    "ArgMax": x.argmax(1).astype(i32), "ArgMin": x.argmin(-1).astype(i32), "ArgMaxNaN": odd.argmax().astype(i32),
    "ArgMinTie": ids.ravel().clip(1).argmin().astype(i32),
    "Running": jnp.stack([x.cumsum(1), x.cumprod(-1), lax.cummax(x, 0), lax.cummin(x, 2)]),
    "Sort": jnp.sort(x, 1), "SortOdd": jnp.sort(odd), "ArgSort": jnp.argsort(odd).astype(i32),
    "SearchLeft": jnp.searchsorted(jnp.sort(odd), jnp.stack([odd, -odd])),
    "SearchRight": jnp.searchsorted(jnp.sort(odd), jnp.stack([odd, -odd]), side="right"),
    "SearchRows": jax.vmap(jnp.searchsorted)(jnp.sort(m), m[:, :2] + 0.25),
    "KeepAxes": x.mean((-1, 0), keepdims=True), "KeepAllAxes": x.max(keepdims=True),
    "TopK": lax.top_k(x, 2)[0], "TopKPositions": lax.top_k(x, 2)[1],
    "Reshape": x.reshape(4, -1), "Transpose": x.T, "Permute": x.transpose(1, -1, 0), "MoveAxis": jnp.moveaxis(x, -1, 0),
    "ExpandDims": jnp.expand_dims(m, (0, -1)), "Squeeze": image.squeeze(), "BroadcastTo": jnp.broadcast_to(v, (2, 4)),
    "Reverse": x[:, ::-1], "Roll": jnp.roll(jnp.roll(x, 5, 2), -1, 1), "Slice": x[:, 1:-1], "SliceStep": x[:, :, -3::2],
    "Tril": jnp.tril(x, -1), "Triu": jnp.triu(x, 1), "Pad": jnp.pad(m, ((0, 0), (1, 2)), constant_values=9),
    "Split": jnp.split(x, 2, -1)[1], "Concat": jnp.concatenate([x, cube], 1), "Stack": jnp.stack([v, unit], -1),
    "At": x[1, -1], "AtTensors": x[1, ids], "AtScalar": m[ints[3]], "Take": jnp.take(x, ids, 1),
    "TakeAlong": jnp.take_along_axis(x, jnp.argsort(-x, 1)[:, :2], 1),
    "TakeAlongBroadcast": jnp.take_along_axis(m, ids[:1], 1),
    "SetAt": x.at[1, ids[0]].set(v), "SetAtDropped": m.at[ints[0]].set(0), "AddAt": m.at[ids].add(1),
    "Window": lax.dynamic_slice(x, (0, 7, 0), (1, 2, 4)), "SetWindow": lax.dynamic_update_slice(cube, x[:1], (1, 3, 0)),
    "SegmentSum": jax.ops.segment_sum(m, ids.ravel(), 4), "OneHot": nn.one_hot(ints, 4, dtype=f32),
    "MatMul": x @ m, "MatMulBatch": x @ cube, "MatMulLeftMatrix": m.T @ cube, "MatMulVectors": v @ v,
    "MatMulLeftVector": v @ cube, "MatMulRightVector": x @ v, "MatMulBroadcast": x[:, None] @ cube,
    "Einsum": jnp.einsum("bij,bjk,kl->lbi", x, cube, m), "EinsumImplicit": jnp.einsum("kj,...k", m, x),
    "EinsumDiagonal": jnp.einsum("bii->ib", cube), "EinsumTrace": jnp.einsum("...ii", cube),
    "EinsumOuter": jnp.einsum("i,jk->ki", v, m), "EinsumEllipsis": jnp.einsum("...i,...i->...", x, m.T),
    "Cholesky": jnp.linalg.cholesky(spd), "Solve": jnp.linalg.solve(cube, m),
    "SolveVector": jnp.linalg.solve(cube[0], v),
    "SolveLower": linalg.solve_triangular(spd[0], m, lower=True), "SolveUpper": linalg.solve_triangular(spd[0], v),
    "FFT": parts(jnp.fft.fft(m)), "IFFT": parts(jnp.fft.ifft(lax.complex(v, unit))), "RFFT": parts(jnp.fft.rfft(x)),
    "IRFFT": jnp.fft.irfft(lax.complex(v, unit), 7),
    "Conv": conv(kernel, (1, 1), "VALID"), "ConvSame": conv(kernel, (2, 2), "SAME"),
    "ConvGroups": conv(grouped, (1, 2), ((1, 1), (0, 0)), rhs_dilation=(2, 2), feature_group_count=2),
    "MaxPool": lax.reduce_window(image, f32(-np.inf), lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID"),
    "MeanPool": window_sums(image) / window_sums(jnp.ones_like(image)),
    "KeySplit": random.key_data(random.split(key)), "Keys": random.key_data(random.split(key, 3)),
    "FoldIn": random.key_data(random.fold_in(key, 7)),
    "Bits8": random.bits(key, (5,), np.uint8), "Bits32": random.bits(key, (2, 3), np.uint32),
    "Bits64": lax.bitcast_convert_type(random.bits(key, (3,), np.uint64), np.uint32),
    "Uniform": random.uniform(key, (2, 3), f32), "Uniform64": random.uniform(key, (3,), np.float64),
    "Uniform16": random.uniform(key, (5,), np.float16), "UniformB16": random.uniform(key, (5,), jnp.bfloat16),
    "Normal": random.normal(key, (7,), f32), "Normal64": random.normal(key, (), np.float64),
    "Integers": random.randint(key, (9,), -5, 1000003, i32), "Integers8": random.randint(key, (9,), -100, 100, np.int8),
    "Integers64": random.randint(key, (5,), 3, 10**12, np.int64), "IntegersEmpty": random.randint(key, (2,), 4, 4, i32),
    "Bernoulli": random.bernoulli(key, f32(0.3), (12,)), "BernoulliEach": random.bernoulli(key, unit),
    "Categorical": random.categorical(key, x).astype(i32), "Permutation": random.permutation(key, 10).astype(i32),
    "PermutationLong": random.permutation(key, 2000)[:8].astype(i32),
    "Gamma": random.gamma(key, unit * 3, (9, 4), f32), "Gamma64": random.gamma(key, 0.7, (9,), np.float64),
    "LogGamma": random.loggamma(key, unit * 3, dtype=f32), "Beta": random.beta(key, unit, f32(2.5), (3, 4), f32),
    "Poisson": random.poisson(key, unit * 30, (9, 4), i32), "PoissonFew": random.poisson(key, 2.5, (9,), np.int8),
    "TruncatedNormal": random.truncated_normal(key, -unit, f32(2), (3, 4), f32),
    "TruncatedNormal64": random.truncated_normal(key, -2.0, 2.0, (5,), np.float64),
}  # fmt: skip


def encode(arrays: dict[str, jax.Array]) -> str:
    def line(name: str, a: np.ndarray) -> str:
        data = a.astype(np.float64 if a.dtype.itemsize == 8 or a.dtype.kind in "iub" else f32)
        fields = {
            "dtype": str(a.dtype),
            "shape": a.shape,
            "data": " ".join(str(e).removesuffix(".0") for e in data.flat),
        }
        return f"{json.dumps(name)}: {json.dumps(fields)}"

    return "{\n" + ",\n".join(line(name, np.asarray(a)) for name, a in arrays.items()) + "\n}"


Path(__file__).with_name("ops.json").write_text(f'{{"inputs": {encode(inputs)},\n"results": {encode(results)}}}\n')
