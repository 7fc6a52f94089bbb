"""Cases of the ops that networks are made of, fused ones too."""

from __future__ import annotations

from typing import Any

import numpy as np
from onnxcase import Array, Case, Draw, Stored, family, fused, node


def window(d: Draw, kernel: Array, dilates: bool = True) -> dict[str, Any]:
    rank = len(kernel)
    settings = {"strides": d.maybe(d.ints(rank, 1, 3))}
    if d.integer(0, 2) == 0:
        return settings | {"auto_pad": d.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
    pads = d.maybe(d.ints(2 * rank, 0, np.tile(kernel, 2) - 1))
    return settings | {"pads": pads, "dilations": d.maybe(d.ints(rank, 1, 2)) if dilates else None}


@family(8)
def conv(d: Draw) -> Case:
    rank, groups = d.integer(1, 3), d.integer(1, 2)
    kernel = d.ints(rank, 1, 3 if rank < 3 else 2)
    x, w = d.floats(1, 2, *d.ints(rank, 5, 6) - rank // 3 * 2), d.floats(2, 2 // groups, *kernel)
    return node("Conv", 11, x, d.either(w), d.maybe(d.floats(2)), group=groups, **window(d, kernel))


@family(12)
def conv_transpose(d: Draw) -> Case:
    rank, groups = d.integer(1, 2), d.integer(1, 2)
    kernel = d.ints(rank, 1, 4)
    x, w, settings = d.floats(1, 2, *d.ints(rank, 2, 3)), d.floats(2, 2 // groups, *kernel), window(d, kernel)
    strides = settings["strides"] = d.ints(rank, 1, 3)
    if "pads" in settings:
        shorter = (np.array(x.shape[2:]) - 1) * strides + kernel - d.ints(rank, 0, 1)
        settings |= d.pick({}, {"output_padding": d.ints(rank, 0, strides - 1)}, {"output_shape": shorter})
    return node("ConvTranspose", d.pick(9, 11), x, d.either(w), d.maybe(d.floats(2)), group=groups, **settings)


@family(16)
def pool(d: Draw) -> Case:
    op, opset, rank = d.in_turn("MaxPool", "AveragePool", "LpPool"), d.pick(9, 11, 19), d.integer(1, 2)
    kernel = d.ints(rank, 2, 3)
    settings = window(d, kernel, dilates=opset == 19)
    if "auto_pad" in settings:
        settings["strides"] = d.ints(rank, 1, 2)  # ONNX Runtime pads by less than nothing for longer strides
    elif opset == 19:
        settings["ceil_mode"] = d.maybe(1)
    own: dict[str, Any] = {
        "MaxPool": {"outputs": d.integer(1, 2), "storage_order": d.maybe(1)},
        "AveragePool": {"count_include_pad": d.maybe(1)},
        "LpPool": {"p": d.integer(1, 3)},
    }
    return node(op, opset, d.floats(1, 2, *d.ints(rank, 5, 7)), kernel_shape=kernel, **settings, **own[op])


@family(12)
def normalization(d: Draw) -> Case:
    x = d.floats(2, 4, 1, 3)
    scale, bias = Stored(d.floats(4)), Stored(d.floats(4))
    return d.in_turn(
        node("BatchNormalization", d.pick(9, 15), x, scale, bias, d.floats(4), d.positive(4), epsilon=0.1),
        node("InstanceNormalization", 9, x, scale, bias, epsilon=0.1),
        node("GroupNormalization", 21, x, scale, bias, num_groups=2),
        node("LayerNormalization", 17, x, d.floats(4, 1, 3), d.maybe(d.floats(4, 1, 3)), axis=1, outputs=3),
        node(d.pick("RMSNormalization", "SimplifiedLayerNormalization"), 23, x, d.floats(3), epsilon=0.1),
        node("LpNormalization", 9, np.round(x / 2), p=d.integer(1, 2), axis=d.integer(-1, 2)),
        node("LRN", 9, x, size=3, alpha=0.5, beta=d.maybe(0.5)),
        node("MeanVarianceNormalization", 13, x, axes=d.maybe([1, 2, 3])),
        node(d.pick("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"), 9, x),
        node("Dropout", d.pick(9, 11), x, ratio=0.3),
    )


@family(20)
def resize(d: Draw) -> Case:
    x = d.floats(1, 1, d.integer(1, 5), d.integer(3, 6))
    scales = np.array([1, 1, d.pick(1, 2, 1.5, 3), d.pick(0.5, 0.7, 2, 1.4)], np.float32)
    mode, none = d.pick("nearest", "linear", "cubic"), Stored(np.zeros(0, np.float32))
    if mode != "cubic" and d.integer(0, 3) == 0:
        return d.pick(
            node("Upsample", 7, x, scales=scales, mode=mode),
            node("Upsample", 9, x, d.either(scales), mode=mode),
            node("Resize", 10, x, d.either(scales), mode=mode),
        )
    coordinates = d.pick("half_pixel", "asymmetric", "pytorch_half_pixel", "align_corners", "tf_crop_and_resize")
    settings: dict[str, Any] = {"mode": mode, "coordinate_transformation_mode": coordinates}
    own: dict[str, dict[str, Any]] = {
        "nearest": {"nearest_mode": d.pick(None, "floor", "ceil", "round_prefer_ceil")},
        "linear": {},
        "cubic": {"exclude_outside": d.maybe(1), "cubic_coeff_a": d.maybe(-0.5)},
    }
    settings |= own[mode]
    sizes = d.either([1, 1, x.shape[2] + d.integer(1, 4), d.pick(1, 2, 7, 8)])
    if coordinates == "tf_crop_and_resize":
        roi = np.array([0, 0, 0.13, -0.21, 1, 1, 0.87, 0.93], np.float32)
        return node("Resize", 13, x, roi, None, sizes, extrapolation_value=9.0, **settings)
    if coordinates == "align_corners" or d.integer(0, 1):
        return node("Resize", 11, x, none, none, sizes, **settings)
    return node("Resize", 13, x, None, d.either(scales), **settings)


@family(14)
def sampling(d: Draw) -> Case:
    x, corner = d.floats(2, 2, 4, 5), d.floats(3, 2, low=-1, high=3)
    boxes = np.concatenate([corner, corner + d.floats(3, 2, low=0.25, high=5)], 1)
    grid = d.floats(2, 2, 3, 2) + np.float32(0.013)
    opset = d.pick(10, 16)
    aligned: dict[str, Any] = {
        "mode": d.pick("avg", "max"),
        "sampling_ratio": d.maybe(2),
        "spatial_scale": d.maybe(0.5),
    }
    modes: dict[str, Any] = {"padding_mode": d.pick("zeros", "border", "reflection"), "align_corners": d.maybe(1)}
    deformed = (d.floats(2, 1, 2, 2), d.floats(2, 8, 2, 2), d.maybe(d.floats(2)), d.maybe(d.floats(2, 4, 2, 2)))
    return d.in_turn(
        node("GridSample", 16, x, grid, mode=d.pick("bilinear", "nearest", "bicubic"), **modes),
        node("GridSample", 20, x, grid, mode=d.pick("linear", "nearest", "cubic"), **modes),
        node("RoiAlign", opset, x, boxes, d.ints(3, 0, 1), output_height=2, output_width=3, **aligned),
        node(
            "MaxRoiPool", 9, x, np.concatenate([np.array([[0], [1], [1]], np.float32), boxes], 1), pooled_shape=[2, 3]
        ),
        node("AffineGrid", 20, d.floats(2, 2, 3), d.either([2, 1, 2, 3]), align_corners=d.maybe(1)),
        node("DeformConv", 19, x, *deformed, group=2, strides=[2, 2]),
        node("Col2Im", 18, d.floats(1, 8, 4), np.array([3, 4]), np.array([2, 2]), strides=[2, 2], pads=[1, 0, 0, 0]),
    )


@family(4)
def suppression(d: Draw) -> Case:
    boxes, scores = d.floats(2, 12, 4, low=0.25), d.floats(2, 2, 12, low=0, high=1)
    limits = (
        d.either([d.pick(0, 3, 50)]),
        np.array([d.pick(0, 0.11, 0.41)], np.float32),
        d.maybe(np.array([0.5], np.float32)),
    )
    return node("NonMaxSuppression", 11, boxes, scores, *limits, center_point_box=d.maybe(1))


@family(12)
def recurrent(d: Draw) -> Case:
    op, gates, curves = d.in_turn(("RNN", 1, 1), ("GRU", 3, 2), ("LSTM", 4, 3))
    direction = d.pick("forward", "reverse", "bidirectional")
    n = 1 + (direction == "bidirectional")
    operands = [d.floats(4, 3, 2), Stored(d.floats(n, 2 * gates, 2) / 2), Stored(d.floats(n, 2 * gates, 2) / 2)]
    operands += [d.maybe(d.floats(n, 4 * gates)), d.maybe(d.ints(3, 0, 4).astype(np.int32)), d.maybe(d.floats(n, 3, 2))]
    settings: dict[str, Any] = {"direction": direction, "hidden_size": 2, "clip": d.maybe(1.5)}
    if d.integer(0, 2) == 0:
        names = ["HardSigmoid", "LeakyRelu", "Softsign"][:curves] * n
        settings |= {"activations": names, "activation_alpha": [0.3, 0.1, 0.2, 0.4], "activation_beta": [0.4, 0.6]}
    if op == "LSTM":
        operands += [d.maybe(d.floats(n, 3, 2)), d.maybe(d.floats(n, 6))]
        return node(op, d.pick(9, 14), *operands, outputs=3, input_forget=d.maybe(1), **settings)
    return node(op, 9, *operands, outputs=2, linear_before_reset=d.maybe(1) if op == "GRU" else None, **settings)


@family(14)
def quantized(d: Draw) -> Case:
    dtype = d.pick(np.uint8, np.int8)
    x, scale, zero = d.floats(2, 5), np.float32(1 / 8), d.quantized(dtype)
    a, image, kernel = (
        d.quantized(np.uint8, 2, 5),
        d.quantized(np.uint8, 1, 2, 4, 4),
        Stored(d.quantized(np.uint8, 2, 2, 2, 2)),
    )
    b, byte, steps = Stored(d.quantized(np.uint8, 5, 3)), d.quantized(np.uint8), d.positive(2) / 64
    weights = (kernel, steps, np.full(2, byte), np.float32(3.1), byte, d.ints(2, -999, 999).astype(np.int32))
    return d.in_turn(
        node("QuantizeLinear", 10, x, scale, d.maybe(zero)),
        node("QuantizeLinear", 13, x, steps, d.quantized(dtype, 2), axis=0),
        node("QuantizeLinear", 21, x, d.positive(2, 3) / 16, d.quantized(dtype, 2, 3), block_size=2),
        node("DequantizeLinear", 13, d.quantized(dtype, 2, 5), steps, d.maybe(d.quantized(dtype, 2)), axis=-2),
        node("DynamicQuantizeLinear", 11, x * d.pick(0, 1, 1), outputs=3),
        node("MatMulInteger", 10, a, b, d.maybe(byte), d.maybe(d.quantized(np.uint8, 3))),
        node("ConvInteger", 10, image, kernel, d.maybe(byte), d.maybe(byte), pads=[1, 0, 0, 1]),
        node("QLinearMatMul", 10, a, scale, byte, b, d.positive(3), d.quantized(np.uint8, 3), np.float32(31.7), byte),
        node("QLinearConv", 10, image, scale, byte, *weights, pads=[0, 1, 1, 0]),
    )


@family(2)
def long_integer_sum(d: Draw) -> Case:
    """The sums are odd and pass 2²⁴, so that one float32 cannot hold them."""
    a, b = np.full((1, 1101), 255, np.uint8), Stored(np.full((1101, 1), 253, np.uint8))
    if d.integer(0, 1):
        return node("MatMulInteger", 10, a, b, d.maybe(d.either(np.uint8(2))))
    return node("ConvInteger", 10, a.reshape(1, 367, 1, 3), Stored(b.array.reshape(1, 367, 1, 3)))


@family(6)
def attention(d: Draw) -> Case:
    shared, past = d.integer(1, 2), d.pick(0, 2)
    q, k, v = d.floats(2, 2, 3, 2), d.floats(2, shared, 3, 2), d.floats(2, shared, 3, 2)
    seen = d.ints((3, 3 + past), 0, 1) > 0
    seen[:, 0] = True
    pasts = [d.floats(2, shared, past, 2) if past else None for _ in range(2)]
    mask = d.pick(None, seen, d.floats(2, 1, 3, 3 + past))
    return node("Attention", 23, q, k, v, mask, *pasts, is_causal=d.maybe(1), outputs=3 if past else 1)


@family(24)
def fused_layers(d: Draw) -> Case:
    x, vectors = d.floats(2, 2, 4), [Stored(d.floats(4)) for _ in range(3)]
    ids, tables = d.ints((2, 2), 0, 2).astype(np.int32), [Stored(d.floats(3, 4)) for _ in range(3)]
    a, b, steps = d.quantized(np.uint8, 2, 4), Stored(d.quantized(np.uint8, 4, 4)), Stored(d.positive(4) / 64)
    scale, byte, bits = np.float32(0.031), d.quantized(np.uint8), d.pick(4, 8)
    packed = Stored(d.quantized(np.uint8, 4, 3, 2 * bits)), Stored(d.positive(12) / 16)
    zeros = d.maybe(Stored(d.quantized(np.uint8, 8 if bits == 4 else 12)))
    curve, parameters = d.pick(("Relu", None), ("LeakyRelu", [0.2]), ("Clip", [0.0, 1.0]), ("HardSigmoid", [0.2, 0.4]))
    swaps = {name: d.maybe(1) for name in ("transA", "transB", "transBatchA", "transBatchB")}
    both = ["y", "", "", "sum"]
    return d.in_turn(
        fused(d.pick("Gelu", "QuickGelu", "FastGelu"), x),
        fused(d.pick("BiasGelu", "FastGelu"), x, vectors[0]),
        fused("SkipLayerNormalization", x, x[::-1], *vectors[: d.integer(1, 3)], outputs=both, epsilon=0.1),
        fused("SkipSimplifiedLayerNormalization", x, x[::-1], *vectors[: d.integer(1, 2)], outputs=both, epsilon=0.1),
        fused(
            "EmbedLayerNormalization",
            ids,
            ids[::-1],
            *tables,
            *vectors[:2],
            np.array([[1, 1], [1, 0]], np.int32),
            outputs=3,
        ),
        fused("FusedMatMul", d.floats(2, 2, 2), d.floats(2, 2, 2), alpha=0.5, **swaps),
        fused("FusedGemm", x[0], x[1], d.floats(2), transB=1, activation="LeakyRelu", activation_alpha=0.3),
        fused("FusedConv", x[None], d.floats(1, 2, 2, 2), d.floats(1), activation=curve, activation_params=parameters),
        fused("DynamicQuantizeMatMul", x + np.float32(0.013), b, steps, d.maybe(d.quantized(np.uint8, 4)), vectors[0]),
        fused("MatMulIntegerToFloat", a, b, scale, steps, byte, d.quantized(np.uint8, 4), d.maybe(vectors[0])),
        fused(d.pick("QLinearAdd", "QLinearMul"), a, scale, byte, a[0], scale, byte, np.float32(0.0713), byte),
        fused("MatMulNBits", d.floats(2, 40), *packed, zeros, K=40, N=4, bits=bits, block_size=16),
    )


@family(8)
def fused_attention(d: Draw) -> Case:
    x, past = d.floats(2, 3, 4), d.pick(0, 2)
    keys = 3 + past
    seen = (np.arange(keys) < d.ints((2, 1), 1, keys)).astype(np.int32)
    mask, bias = d.pick(None, seen, seen.sum(1, np.int32)), d.maybe(d.floats(1, 2, 3, keys))
    cache = d.floats(2, 2, 2, past, 2) if past else None
    settings = {"num_heads": 2, "unidirectional": d.maybe(1), "scale": d.maybe(0.3)}
    if d.integer(0, 1):
        weights = Stored(d.floats(4, 12) / 2), Stored(d.floats(12))
        return fused("Attention", x, *weights, mask, cache, bias, outputs=2 if past else 1, **settings)
    operands = [d.floats(2, 3, 4), d.floats(2, 3, 4), d.maybe(d.floats(12)), mask, bias]
    return fused(
        "MultiHeadAttention", x, *operands, *([] if cache is None else cache), outputs=3 if past else 1, **settings
    )


@family(8)
def decoding(d: Draw) -> Case:
    batch, queries, past = d.pick((2, 1, 3), (1, 2, 2), (2, 3, 0))
    q, k, v = (d.floats(batch, queries, 16 * heads) / 2 for heads in (2, 1, 1))
    cos, sin, interleaved = Stored(d.floats(6, 8) / 2), Stored(d.floats(6, 8) / 2), d.maybe(1)
    if d.integer(0, 3) == 0:
        return fused(
            "RotaryEmbedding",
            q,
            d.pick(np.array([2]), d.ints((batch, queries), 0, 5)),
            cos,
            sin,
            interleaved=interleaved,
        )
    operands: list[Any] = d.pick([q, k, v], [np.concatenate([q, k, v], 2), None, None])
    operands += [d.floats(batch, 1, past, 16) if past else None for _ in range(2)]
    ends = np.array([past + queries - 1 - i * (past > 0) for i in range(batch)], np.int32)
    operands += [ends, d.either(np.int32(past + queries)), *d.pick([], [cos, sin])]
    settings = {"do_rotary": int(len(operands) > 7), "rotary_interleaved": interleaved, "local_window_size": d.maybe(2)}
    return fused("GroupQueryAttention", *operands, num_heads=2, kv_num_heads=1, outputs=3, **settings)


@family(16)
def decoding_options(d: Draw) -> Case:
    batch, queries, past = d.pick((2, 1, 3), (1, 2, 2), (2, 3, 0))
    total, shown = past + queries, d.in_turn(None, None, 1, 2)
    ragged = past > 0 and not shown  # the scores that ONNX Runtime shows past the end of a row mean nothing
    operands: list[Any] = [d.floats(batch, queries, 16 * heads) / 2 for heads in (2, 1, 1)]
    operands += [d.floats(batch, 1, past, 16) if past else None for _ in range(2)]
    operands += [np.array([total - 1 - i * ragged for i in range(batch)], np.int32), np.int32(total)]
    operands += [Stored(d.floats(8, 8) / 2), Stored(d.floats(8, 8) / 2), d.maybe(d.ints((batch, queries), 0, 5))]
    operands += [d.maybe(d.floats(d.pick(1, batch), d.pick(1, 2), queries, total)), d.maybe(d.floats(2))]
    settings = {"smooth_softmax": d.maybe(1), "softcap": d.maybe(1.5), "local_window_size": d.maybe(2)}
    settings |= {"do_rotary": 1, "num_heads": 2, "kv_num_heads": 1, "qk_output": shown}
    return fused("GroupQueryAttention", *operands, outputs=4 if shown else 3, **settings)


@family(4)
def partial_rotation(d: Draw) -> Case:
    x, width = d.pick(d.floats(2, 3, 16), d.floats(2, 2, 3, 8)), d.in_turn(2, 4)
    operands = [x, d.pick(np.array([1]), d.ints((2, 3), 0, 4)), Stored(d.floats(5, width)), Stored(d.floats(5, width))]
    return fused("RotaryEmbedding", *operands, num_heads=2, rotary_embedding_dim=4, interleaved=d.maybe(1))
