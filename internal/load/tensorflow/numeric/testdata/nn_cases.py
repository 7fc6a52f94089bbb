"""Cases for the ops of neural networks, and for XLA's."""

import importlib
from typing import Any

import numpy as np
import tensorflow as tf
from recorder import case, f32, fails, i64, ints, positive, reals
from tensorflow.compiler.mlir.stablehlo import stablehlo
from tensorflow.compiler.xla import xla_data_pb2

Attrs = dict[str, Any]
Shape = tuple[int, ...]

# The attributes, the input's shape and the output's spatial shape, for a filter of 3 by 2.
WINDOWS: list[tuple[Attrs, Shape, Shape]] = [
    (dict(strides=[1, 2, 2, 1], padding="SAME"), (2, 4, 5, 2), (2, 3)),
    (dict(strides=[1, 2, 2, 1], padding="VALID"), (1, 6, 3, 2), (2, 1)),
    (dict(strides=[1] * 4, padding="EXPLICIT", explicit_paddings=[0, 0, 2, 0, 0, 1, 0, 0]), (1, 2, 3, 2), (2, 3)),
    (dict(strides=[1] * 4, padding="SAME", dilations=[1, 2, 3, 1], xla=True), (1, 3, 4, 2), (3, 4)),
    (dict(strides=[1, 1, 2, 2], padding="SAME", data_format="NCHW", xla=True), (1, 2, 4, 3), (2, 2)),
]


def convolutions() -> None:
    for attrs, shape, spatial in WINDOWS:
        for op, channels in (("Conv2D", 3), ("DepthwiseConv2dNative", 6)):
            x, w = reals(*shape), reals(3, 2, 2, 3)
            dy = reals(shape[0], *((channels, *spatial) if "data_format" in attrs else (*spatial, channels)))
            case(op, x, w, **attrs)
            case(op + "BackpropInput", list(shape), w, dy, **attrs)
            case(op + "BackpropFilter", x, [3, 2, 2, 3], dy, **attrs)
    same: Attrs = dict(strides=[1, 2, 1, 1], padding="SAME")
    x, w, dy = reals(1, 3, 2, 4), reals(2, 2, 2, 4), reals(1, 2, 2, 4)
    case("Conv2D", x, w, **same)
    case("Conv2D", x[:0], w, **same)
    case("Conv2D", x.astype(np.float16), w.astype(np.float16), **same)
    case("Conv2DBackpropInput", [1, 3, 2, 4], w, dy, xla=True, **same)
    case("Conv2DBackpropFilter", x, [2, 2, 2, 4], dy, xla=True, **same)
    case("Conv2DBackpropInput", [3, 2], w, dy, **same)
    fails("channels", "Conv2D", reals(1, 3, 2, 3), w, **same)
    fails("does not fit", "Conv2D", x, reals(5, 1, 4, 1), strides=[1] * 4, padding="VALID")
    case("Conv", reals(2, 1, 3, 2, 2), w, batch_dims=2, **same)
    case("Conv", x, w, groups=2, xla=True, **same)
    volume: Attrs = dict(strides=[1, 2, 1, 2, 1], padding="SAME")
    x, w, dy = reals(1, 3, 2, 3, 2), reals(2, 1, 3, 2, 2), reals(1, 2, 2, 2, 2)
    case("Conv3D", x, w, **volume)
    case("Conv3DBackpropInput", x, w, dy, **volume)
    case("Conv3DBackpropFilter", x, w, dy, **volume)
    case("Conv3DBackpropInputV2", list(x.shape), w, dy, **volume)
    case("Conv3DBackpropFilterV2", x, list(w.shape), dy, **volume)
    for dtype in (np.float32, np.int32):
        case(
            "Dilation2D",
            ints(-3, 3, 1, 4, 3, 2, dtype=dtype),
            ints(-2, 2, 2, 2, 2, dtype=dtype),
            rates=[1, 1, 2, 1],
            **same,
        )
    for op in ("Dilation2DBackpropInput", "Dilation2DBackpropFilter"):
        x, w = ints(0, 2, 1, 4, 3, 2, dtype=np.float32), ints(0, 2, 2, 2, 2, dtype=np.float32)
        case(op, x, w, reals(1, 2, 3, 2), rates=[1, 1, 2, 1], **same)
    case("ExtractImagePatches", reals(1, 4, 3, 2), ksizes=[1, 2, 2, 1], rates=[1, 1, 2, 1], **same)
    case("ExtractVolumePatches", reals(1, 3, 2, 3, 1), ksizes=[1, 2, 1, 3, 1], **volume)


def pools() -> None:
    for padding, spatial in (("SAME", (3, 2)), ("VALID", (2, 2))):
        size, strides = [1, 3, 2, 1], [1, 2, 2, 1]
        attrs: Attrs = dict(ksize=size, strides=strides, padding=padding)
        x, dy = ints(-4, 0, 2, 5, 4, 2, dtype=np.float32), reals(2, *spatial, 2)
        y, places = (t.numpy() for t in tf.nn.max_pool_with_argmax(x, size, strides, padding))
        case("MaxPool", x, **attrs)
        case("AvgPool", x, **attrs)
        case("MaxPoolGrad", x, y, dy, **attrs)
        case("MaxPoolGradGrad", x, y, reals(*x.shape), **attrs)
        case("AvgPoolGrad", list(x.shape), dy, **attrs)
        case("MaxPoolWithArgmax", x, include_batch_in_index=padding == "SAME", **attrs)
    case("MaxPoolV2", x, size, strides, padding="SAME")
    case("MaxPoolGradV2", x, y, dy, size, strides, padding="VALID")
    case("MaxPoolGradGradV2", x, y, reals(*x.shape), size, strides, padding="VALID")
    case("MaxPoolGradWithArgmax", x, dy, places, **attrs)
    case("MaxPool", x, ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID")
    case("MaxPool", x, ksize=size, strides=strides, padding="EXPLICIT", explicit_paddings=[0, 0, 2, 1, 1, 0, 0, 0])
    for op in ("MaxPool", "AvgPool"):
        case(
            op,
            reals(1, 2, 3, 4),
            ksize=[1, 1, 2, 3],
            strides=[1, 1, 2, 2],
            padding="SAME",
            data_format="NCHW",
            xla=True,
        )
    attrs = dict(ksize=[1, 2, 1, 2, 1], strides=[1, 1, 2, 2, 1], padding="SAME")
    x, dy = f32(np.arange(18) * 7 % 18).reshape(1, 2, 3, 3, 1), reals(1, 2, 2, 2, 1)
    y = tf.raw_ops.MaxPool3D(input=x, **attrs).numpy()
    case("MaxPool3D", x, **attrs)
    case("AvgPool3D", x, **attrs)
    case("MaxPool3DGrad", x, y, dy, **attrs)
    case("MaxPool3DGradGrad", x, y, reals(*x.shape), **attrs)
    case("AvgPool3DGrad", list(x.shape), dy, **attrs)


def normalisations() -> None:
    x = reals(2, 3, 2, 3)
    statistics = reals(3), reals(3), reals(3), positive(3)
    for data_format in ("NHWC", "NCHW"):
        case("BiasAdd", x, reals(3), data_format=data_format)
        case("BiasAddGrad", x, data_format=data_format)
        for training in (True, False):
            attrs: Attrs = dict(data_format=data_format, is_training=training, epsilon=0.01)
            case("FusedBatchNormV3", x, *statistics, exponential_avg_factor=0.25, only=5 if training else 3, **attrs)
            axes = (0, 1, 2) if data_format == "NHWC" else (0, 2, 3)
            case(
                "FusedBatchNormGradV3",
                reals(*x.shape),
                x,
                reals(3),
                x.mean(axes),
                x.var(axes),
                0.0,
                only=3,
                xla=not training,
                **attrs,
            )
    case("BiasAddV1", reals(2, 3), reals(3))
    fails("channel", "BiasAdd", x, reals(2))
    case("FusedBatchNorm", x, reals(3), reals(3), f32([]), f32([]))
    case("FusedBatchNormV2", x.astype(np.float16), *statistics, is_training=False, only=3)
    case("FusedBatchNormV3", reals(1, 3, 2, 1, 2), *statistics, data_format="NCDHW", only=5)
    for op in ("FusedBatchNormGrad", "FusedBatchNormGradV2"):
        case(op, reals(*x.shape), x, *statistics[1:], is_training=False, only=3)
    for scaled in (True, False):
        case(
            "BatchNormWithGlobalNormalization",
            x,
            *statistics[2:],
            *statistics[:2],
            variance_epsilon=0.01,
            scale_after_normalization=scaled,
        )
    x, attrs = reals(1, 1, 2, 5), dict(depth_radius=1, bias=2, alpha=0.3, beta=0.75)
    case("LRN", x)
    case("LRN", x, **attrs)
    case("LRNGrad", reals(*x.shape), x, tf.raw_ops.LRN(input=x, **attrs).numpy(), **attrs)


def fused() -> None:
    x, w = reals(1, 3, 3, 2), reals(2, 2, 2, 3)
    window: Attrs = dict(strides=[1, 2, 2, 1], padding="SAME")
    for activation in ("Relu", "Relu6", "Elu", "LeakyRelu"):
        case("_FusedConv2D", x, w, (reals(3),), (), num_args=1, fused_ops=["BiasAdd", activation], **window)
    statistics = reals(3), reals(3), reals(3), positive(3)
    case("_FusedConv2D", x, w, statistics, (), num_args=4, fused_ops=["FusedBatchNorm"], epsilon=0.5, **window)
    for activation in ("Tanh", "Sigmoid", "LeakyRelu"):
        case("_FusedMatMul", reals(2, 3), reals(2, 3), (reals(2),), transpose_b=True, fused_ops=["BiasAdd", activation])
    bias = reals(6)
    summed = tf.nn.depthwise_conv2d(x, w, **window) + bias
    case(
        "_FusedDepthwiseConv2dNative", x, w, (bias,), fused_ops=["BiasAdd", "Relu6"], like=tf.nn.relu6(summed), **window
    )
    a, b, other = reals(2, 3), reals(3, 6), reals(2, 6)
    for name in ("GeluExact", "GeluApproximate"):
        like = tf.nn.gelu(a @ b + bias + other, approximate=name == "GeluApproximate")
        case("_FusedMatMul", a, b, (bias, other), fused_ops=["BiasAdd", "Add", name], like=like)
    margins = [[0, 0], [1, 2], [1, 0], [0, 0]]
    case("FusedPadConv2D", x, margins, w, mode="REFLECT", **window)
    case("FusedResizeAndPadConv2D", x, [4, 3], margins, w, mode="SYMMETRIC", resize_align_corners=True, **window)


def recurrent() -> None:
    weights = reals(5, 8), reals(2), reals(2), reals(2), reals(8)
    case("LSTMBlockCell", reals(2, 3), reals(2, 2), reals(2, 2), *weights, use_peephole=True, cell_clip=0.5)
    case("BlockLSTM", i64(3), reals(3, 1, 3), reals(1, 2), reals(1, 2), *weights)
    case("BlockLSTMV2", i64(2), reals(2, 1, 3), reals(1, 2), reals(1, 2), *weights, use_peephole=True)
    case("GRUBlockCell", reals(2, 3), reals(2, 2), reals(5, 4), reals(5, 2), reals(4), reals(2))


def quantisation() -> None:
    x, dy = reals(4, 3), reals(4, 3)
    case("FakeQuantWithMinMaxArgs", x)
    case("FakeQuantWithMinMaxArgs", x, min=0.1, max=1.2, num_bits=3, narrow_range=True)
    case("FakeQuantWithMinMaxArgsGradient", dy, x, min=-1, max=0.7)
    case("FakeQuantWithMinMaxVars", x, -1.1, 0.9, num_bits=4)
    case("FakeQuantWithMinMaxVars", x, 0.0, 0.0)
    case("FakeQuantWithMinMaxVarsGradient", dy, x, -1.1, 0.9)
    least, most = f32([-1, -0.3, 0]), f32([1.5, 0.8, 1])
    case("FakeQuantWithMinMaxVarsPerChannel", x, least, most, num_bits=3)
    case("FakeQuantWithMinMaxVarsPerChannelGradient", dy, x, least, most)
    case("QuantizeAndDequantizeV2", x, 0.0, 0.0, num_bits=4)
    case("QuantizeAndDequantizeV2", x, -1.0, 0.875, num_bits=4, range_given=True, round_mode="HALF_UP")
    case("QuantizeAndDequantizeV3", x, least, most, 3, axis=1, narrow_range=True)
    case("QuantizeAndDequantizeV4", abs(x), least, most, signed_input=False, axis=1, num_bits=3)
    case("QuantizeAndDequantizeV4Grad", dy, x, -1.0, 0.5)


MODULE = """
module attributes {jax.uses_shape_polymorphism = true} {
  func.func public @main(%platform: tensor<i32>, %x: tensor<?x2xf32>) -> (tensor<?x2xf32>, tensor<i32>) {
    %y = stablehlo.tanh %x : tensor<?x2xf32>
    return %y, %platform : tensor<?x2xf32>, tensor<i32>
  }
}"""


def xla() -> None:
    importlib.import_module("tensorflow.compiler.tf2xla.ops.gen_xla_ops")

    def compiled(op: str, *inputs: Any, **attrs: Any) -> None:
        case(op, *inputs, xla=True, **attrs)

    x = reals(3, 4)
    module = stablehlo.serialize_portable_artifact_str(MODULE, "1.0.0")
    compiled(
        "XlaCallModule",
        (reals(3, 2),),
        version=9,
        module=module,
        Sout=[[None, 2], []],
        Tout=[tf.float32, tf.int32],
        platforms=["TPU", "CPU"],
    )
    compiled("XlaSharding", x)
    compiled("XlaOptimizationBarrier", (x, ints(0, 5, 2)))
    compiled("XlaDynamicSlice", x, [2, 1], [2, 2])
    compiled("XlaDynamicUpdateSlice", x, reals(2, 2), [-1, 1])
    compiled("XlaPad", x, 9.0, [1, -1], [0, 1], [1, 0])
    compiled("XlaSort", x)
    compiled("XlaKeyValueSort", f32([3, 1, 2]), [0, 1, 2])
    compiled("XlaEinsum", x, x, equation="ab,cb->ca")
    compiled("XlaReducePrecision", x, exponent_bits=5, mantissa_bits=2)
    for algorithm in (1, 2, 3):
        compiled(
            "XlaRngBitGenerator",
            algorithm,
            np.array([5, 6, 7][: 2 if algorithm == 2 else 3], np.uint64),
            [2, 3],
            dtype=tf.uint32,
        )
    compiled("XlaBroadcastHelper", x, reals(3), [0])
    compiled("XlaSelfAdjointEig", x @ x.T, lower=True, max_iter=30, epsilon=1e-7, unsigned=True, ulps=1024)
    compiled("XlaSvd", x[:, :3], max_iter=30, epsilon=1e-7, precision_config=b"", unsigned=True, ulps=1024)
    dot = xla_data_pb2.DotDimensionNumbers(
        lhs_contracting_dimensions=[0],
        rhs_contracting_dimensions=[2],
        lhs_batch_dimensions=[1],
        rhs_batch_dimensions=[0],
    )
    attrs: Attrs = dict(dimension_numbers=dot.SerializeToString(), precision_config=b"")
    compiled("XlaDot", x, reals(4, 2, 3), **attrs)
    compiled(
        "XlaDotV2", np.int8(x * 50), ints(-99, 99, 4, 2, 3, dtype=np.int8), preferred_element_type=tf.int32, **attrs
    )
    conv = xla_data_pb2.ConvolutionDimensionNumbers(
        input_feature_dimension=1,
        input_spatial_dimensions=[2],
        kernel_input_feature_dimension=1,
        kernel_output_feature_dimension=2,
        kernel_spatial_dimensions=[0],
        output_batch_dimension=1,
        output_feature_dimension=2,
        output_spatial_dimensions=[0],
    )
    attrs["dimension_numbers"] = conv.SerializeToString()
    inputs = reals(1, 4, 3), reals(2, 2, 2), [2], [[2, -1]], [2], [1], 2
    compiled("XlaConv", *inputs, **attrs)
    compiled("XlaConvV2", *inputs, preferred_element_type=tf.float32, **attrs)
    gather = xla_data_pb2.GatherDimensionNumbers(
        offset_dims=[1], collapsed_slice_dims=[0], start_index_map=[0, 1], index_vector_dim=1
    )
    compiled(
        "XlaGather", x, [[2, 1], [0, 9]], [1, 2], dimension_numbers=gather.SerializeToString(), indices_are_sorted=False
    )


GROUPS = (convolutions, pools, normalisations, fused, recurrent, quantisation, xla)
