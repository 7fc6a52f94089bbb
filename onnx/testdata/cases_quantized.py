"""Cases of what ONNX Runtime's quantisers write. The scales are uneven, so that no result is rounded from a tie."""

from __future__ import annotations

from typing import Any

import ml_dtypes
import numpy as np
from onnxcase import Array, Case, Draw, Stored, family, fused, node, refused, text

FLOAT8 = (ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e4m3fnuz, ml_dtypes.float8_e5m2, ml_dtypes.float8_e5m2fnuz)


def steps(d: Draw, *shape: int, size: float = 0.02) -> Array:
    return np.asarray(size * d.rng.uniform(0.5, 1.5, shape), np.float32)


def uneven(d: Draw, *shape: int) -> Array:
    return d.rng.normal(size=shape).astype(np.float32)


def narrow(d: Draw, dtype: Any, *shape: int) -> Stored:
    limits = ml_dtypes.iinfo(dtype)
    return Stored(d.ints(shape, limits.min, limits.max).astype(dtype))


def operand(d: Draw, dtype: Any, *shape: int) -> list[Any]:
    return [d.quantized(dtype, *shape), Stored(steps(d)), Stored(d.quantized(dtype))]


def result(d: Draw, dtype: Any, size: float = 0.02) -> list[Stored]:
    middle = 128 if dtype == np.uint8 else 0
    return [Stored(steps(d, size=size)), Stored(np.asarray(middle + d.integer(-20, 20), dtype))]


def weights(d: Draw, shape: tuple[int, ...], *parameters: int) -> list[Stored]:
    """Signed weights have 7 bits, as ONNX Runtime's products may saturate on more."""
    if d.integer(0, 1):
        codes, zero = d.quantized(np.int8, *shape) // 2, np.zeros(parameters, np.int8)
    else:
        codes, zero = d.quantized(np.uint8, *shape), np.full(parameters, d.integer(100, 150), np.uint8)
    return [Stored(codes), Stored(steps(d, *parameters, size=0.005)), Stored(zero)]


@family(22)
def qlinear(d: Draw) -> Case:
    dtype = d.pick(np.uint8, np.int8)
    x, y = operand(d, dtype, 2, 3, 4, 3), result(d, dtype)
    shares = [Stored(np.asarray(1 / 256, np.float32)), Stored(np.asarray(np.iinfo(dtype).min, dtype))]
    window: dict[str, Any] = {"kernel_shape": [2, 2], "pads": d.maybe([1, 0, 0, 1]), "strides": d.maybe([2, 1])}
    w, last = weights(d, (2, 3, 2, 2), *d.pick((), (2,))), d.maybe(1)
    bias = d.maybe(d.ints(2, -999, 999).astype(np.int32))
    return d.in_turn(
        fused("QLinearSigmoid", *x, *result(d, dtype, 0.01)),
        fused("QLinearLeakyRelu", *x[:2], d.maybe(x[2]), *y, alpha=d.maybe(0.3)),
        fused("QLinearAdd", *x, *operand(d, dtype, 4, 1), *y),
        fused("QLinearMul", *operand(d, dtype, 3), *x, *y),
        fused("QLinearConcat", *y, *x, *operand(d, dtype, 2, 3, 1, 3), x[0], *y, axis=d.pick(2, -2)),
        fused("QLinearWhere", d.ints((4, 3), 0, 1) > 0, *x, *operand(d, dtype, 3), *y),
        fused("QLinearSoftmax", *x, *shares, opset=d.pick(11, 13), axis=d.maybe(2)),
        fused("QLinearAveragePool", *x, *y, channels_last=last, count_include_pad=d.maybe(1), **window),
        fused("QLinearGlobalAveragePool", *x, *y, channels_last=last),
        fused("QLinearConv", *x, *w, *y, bias, channels_last=last, **window),
        fused("NhwcMaxPool", x[0], **window),
    )


@family(2)
def qlinear_mean(d: Draw) -> Case:
    """ONNX Runtime declares the op but has no kernel for it."""
    axes, keeps = d.in_turn([0, 2], [-1]), d.integer(0, 1)
    case = fused("QLinearReduceMean", *operand(d, np.uint8, 2, 3, 4), *result(d, np.uint8), axes=axes, keepdims=keeps)
    source = f"""main (uint8[2, 3, 4] x0) => (uint8[] y0) {{
        x = DequantizeLinear(x0, x1, x2)
        y = ReduceMean <axes = {axes}, keepdims = {keeps}> (x)
        y0 = QuantizeLinear(y, x3, x4)
    }}"""
    case.reference = text(13, source).model
    case.reference.graph.initializer.extend(case.model.graph.initializer)
    return case


@family(6)
def qgemm(d: Draw) -> Case:
    left, right = d.integer(0, 1), d.integer(0, 1)
    a = operand(d, np.uint8, *((5, 2) if left else (2, 5)))
    b = weights(d, (3, 5) if right else (5, 3), *d.pick((), (3,)))
    bias = d.maybe(d.ints(d.pick((3,), (2, 1), (2, 3)), -999, 999).astype(np.int32))
    return fused(
        "QGemm", *a, *b, bias, *d.in_turn([], result(d, np.uint8)), transA=left, transB=right, alpha=d.maybe(0.7)
    )


@family(4)
def quantized_attention(d: Draw) -> Case:
    (x, scale, zero), (w, w_scale, w_zero) = operand(d, np.uint8, 2, 3, 4), weights(d, (4, 12), *d.pick((), (12,)))
    past = d.in_turn(None, d.floats(2, 2, 2, 2, 2))
    mask = d.maybe(d.ints(2, 1, 3).astype(np.int32))
    operands = [x, w, Stored(d.floats(12)), scale, w_scale, mask, zero, w_zero, past]
    return fused("QAttention", *operands, num_heads=2, unidirectional=d.maybe(1), outputs=1 if past is None else 2)


@family(2)
def quantized_embedding(d: Draw) -> Case:
    ids, segmented = d.ints((2, 3), 0, 2).astype(np.int32), d.in_turn(True, False)
    parts = [operand(d, np.uint8, *shape) for shape in ((3, 4), (3, 4), (3, 4), (4,), (4,))]
    parts[2] = parts[2] if segmented else [None] * 3
    codes, scales, zeros = zip(*parts, strict=True)
    mask = d.maybe(np.array([[1, 1, 1], [1, 0, 0]], np.int32))
    operands = [ids, ids[::-1] if segmented else None, *codes, mask, *scales, *zeros]
    return fused("QEmbedLayerNormalization", *operands, epsilon=0.1, outputs=2)


@family(6)
def quantized_lstm(d: Draw) -> Case:
    direction = d.in_turn("forward", "reverse", "bidirectional")
    n = 1 + (direction == "bidirectional")
    parameters = d.pick((n,), (n, 8))
    w, r = weights(d, (n, 3, 8), *parameters), weights(d, (n, 2, 8), *parameters)
    states = [d.maybe(uneven(d, n, 2, 2)) for _ in range(2)]
    operands = [uneven(d, 4, 2, 3), w[0], r[0], d.maybe(d.floats(n, 16)), None, *states, d.maybe(d.floats(n, 6))]
    return fused("DynamicQuantizeLSTM", *operands, *w[1:], *r[1:], direction=direction, hidden_size=2, outputs=3)


@family(15)
def block_product(d: Draw) -> Case:
    bits, block, terms = d.in_turn(4, 8, 4, 2, 4), d.pick(16, 32), d.pick(64, 40)
    blocks = -(-terms // block)
    x = uneven(d, *d.pick((1,), (2, 3)), terms)
    x[..., :block] *= d.pick(0, 1, 1)
    packed = Stored(d.quantized(np.uint8, 3, -(-blocks * bits // 8)))
    zero = d.pick(None, packed, packed, Stored(d.floats(3, blocks, high=8)) if bits == 4 else None)
    w = [Stored(d.quantized(np.uint8, 3, blocks, block * bits // 8)), Stored(steps(d, 3, blocks)), zero]
    settings = {"K": terms, "N": 3, "bits": bits, "block_size": block, "accuracy_level": d.pick(None, 1, 4, 4, 4)}
    return fused("MatMulNBits", x, *w, None, d.maybe(d.floats(3)), **settings)


@family(3)
def reordered_blocks(d: Draw) -> Case:
    """With g_idx, ONNX Runtime ignores packed zero points, so it is given the same ones as floats."""
    x, groups, packed = uneven(d, 2, 40), Stored(d.ints(40, 0, 2).astype(np.int32)), d.quantized(np.uint8, 3, 2)
    floats = np.stack([packed & 15, packed >> 4], 2).reshape(3, 4)[:, :3].astype(np.float32)
    w = Stored(d.quantized(np.uint8, 3, 3, 8)), Stored(steps(d, 3, 3))
    case, twin = (
        fused("MatMulNBits", x, *w, zero, groups, K=40, N=3, block_size=16, accuracy_level=4)
        for zero in d.in_turn((None, None), (Stored(floats),) * 2, (Stored(packed), Stored(floats)))
    )
    case.reference = twin.model
    return case


@family(4)
def bitsandbytes_product(d: Draw) -> Case:
    terms = d.pick(21, 32)
    w = Stored(d.quantized(np.uint8, (3 * terms + 1) // 2)), Stored(steps(d, -(-3 * terms // 16), size=1))
    return fused("MatMulBnb4", d.floats(2, terms), *w, K=terms, N=3, block_size=16, quant_type=d.in_turn(0, 1))


@family(6)
def gather_bytes(d: Draw) -> Case:
    """The rows of zero points fill their bytes, as ONNX Runtime misreads those that are padded."""
    bits, blocks = d.in_turn((4, 2), (8, 3), (4, 4))
    table, scale = Stored(d.quantized(np.uint8, 5, blocks * 2 * bits)), Stored(steps(d, 5, blocks))
    zero = d.maybe(Stored(d.quantized(np.uint8, 5, blocks * bits // 8)))
    return fused("GatherBlockQuantized", table, d.ints((2, 2), -5, 4), scale, zero, bits=bits, block_size=16)


@family(12)
def gather_nibbles(d: Draw) -> Case:
    dtype, axis, gathered = d.in_turn(ml_dtypes.int4, ml_dtypes.uint4), d.integer(0, 2), d.integer(-3, 2)
    shape = [2, 3, d.pick(3, 4)]
    blocks = shape.copy()
    shape[axis], blocks[axis] = d.pick(32, 19), 2
    at = d.ints(d.pick((), (3,), (2, 2)), -shape[gathered], shape[gathered] - 1).astype(d.pick(np.int32, np.int64))
    scale = Stored(steps(d, *blocks).astype(d.pick(np.float32, np.float16)))
    operands = [narrow(d, dtype, *shape), at, scale, d.maybe(narrow(d, dtype, *blocks))]
    return fused("GatherBlockQuantized", *operands, gather_axis=gathered, quantize_axis=axis, block_size=16)


@family(1)
def gather_past_the_table(d: Draw) -> Case:
    operands = [narrow(d, ml_dtypes.int4, 3, 16), np.array([3]), Stored(steps(d, 3, 1))]
    return refused(fused("GatherBlockQuantized", *operands, block_size=16), "index 3")


@family(12)
def narrow_weights(d: Draw) -> Case:
    dtype = d.in_turn(ml_dtypes.int4, ml_dtypes.uint4, ml_dtypes.int2, ml_dtypes.uint2)
    width = d.pick(3, 4)
    parameters, settings = d.pick(((), {}), ((width,), {}), ((3, width), {"axis": 0, "block_size": 2}))
    codes, zero = narrow(d, dtype, 5, width), d.maybe(narrow(d, dtype, *parameters))
    if d.variant // 4 % 3 == 2:
        return node("Cast", 25, codes, to=d.pick(1, 6))
    return node("DequantizeLinear", 25, codes, steps(d, *parameters), zero, **settings)


@family(8)
def float8_weights(d: Draw) -> Case:
    every = Stored(np.arange(256, dtype=np.uint8).view(d.in_turn(*FLOAT8)).reshape(4, 64))
    if d.variant // 4 % 2:
        return node("DequantizeLinear", 21, every, steps(d, 4), d.maybe(Stored(np.zeros(4, every.array.dtype))), axis=0)
    return node("Cast", 21, every, to=1)


@family(4)
def wide_codes(d: Draw) -> Case:
    dtype, domain = d.pick(np.int16, np.uint16), d.pick("", "com.microsoft.")
    scale, zero = steps(d, 3, size=1e-4), d.quantized(dtype, 3)
    return d.in_turn(
        node(domain + "QuantizeLinear", 21, 3 * uneven(d, 4, 3), scale, zero),
        node(domain + "DequantizeLinear", 21, d.quantized(dtype, 4, 3), scale, zero),
    )
