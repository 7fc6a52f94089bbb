"""Cases for ops that move, index, count and sort elements."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from recorder import Array, bools, case, complexes, f32, fails, i64, ints, positive, reals


def counting(*shape: int) -> Array:
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def shapes() -> None:
    for op in ("Snapshot", "DeepCopy", "GuaranteeConst", "StopGradient", "PreventGradient", "Shape", "Size", "Rank"):
        case(op, reals(2, 3))
    case("ShapeN", (reals(), reals(0, 2)), out_type=tf.int64)
    case("EnsureShape", reals(2, 3), shape=[None, 3])
    fails("not compatible", "EnsureShape", reals(2, 3), shape=[None, 2])
    case("Reshape", counting(2, 6), i64([3, -1, 2]))
    case("Reshape", reals(0, 6), [0, -1, 2])
    case("Reshape", reals(0, 6), [-1, 3])
    case("Reshape", reals(1, 1), [])
    fails("do not fill", "Reshape", reals(5), [2, -1])
    case("ExpandDims", reals(2, 3), -2)
    case("Squeeze", reals(1, 2, 1))
    case("Squeeze", reals(1, 2, 1), squeeze_dims=[-1, 2])
    case("Transpose", counting(2, 3, 4), [2, 0, 1])
    case("ConjugateTranspose", complexes(2, 3), [1, 0])
    case("BroadcastTo", reals(2, 1), [2, 2, 3])
    case("Tile", counting(2, 1, 2), [2, 3, 1])
    case("Tile", counting(2), [0])
    for x, y in (([2, 1, 3], [4, 1]), ([1, 3], [1, 3]), ([], [2, 1]), ([1, 1], [1]), ([1, 0], [1, 1])):
        case("BroadcastArgs", x, y)
        case("BroadcastGradientArgs", x, y)
    case("Pack", (reals(2, 2), reals(2, 2)), axis=-2)
    case("Unpack", counting(2, 3), num=3, axis=-1)
    case("Concat", 1, (reals(2, 1), reals(2, 2)))
    case("ConcatV2", (reals(2, 1), reals(2, 0), reals(2, 2)), -1)
    case("ParallelConcat", (reals(1, 2), reals(1, 2)), shape=[2, 2])
    case("ConcatOffset", -1, ([2, 3], [2, 5], [2, 1]))
    case("Split", -1, counting(2, 4), num_split=2)
    case("SplitV", counting(6, 2), i64([1, -1, 0, 2]), 0, num_split=4)
    fails("add up", "SplitV", reals(6), [1, 2], 0, num_split=2)
    case("Fill", [2, 3], 1.5)
    case("Empty", [2, 1], dtype=tf.int32, init=True)
    for bounds in ((2, 11, 3), (5, -1, -2), (3, 3, 1), (0.0, 1.0, 0.1), (1.0, 0.25, -0.25)):
        case("Range", *bounds)
    fails("step", "Range", 0, 5, -1)
    case("LinSpace", 1.0, -2.0, 5)
    case("LinSpace", 1.0, 2.0, 1)
    case("OneHot", [[0, -1], [2, 3]], 3, 5.0, -1.0, axis=1)
    case("OneHot", np.array([255, 1], np.uint8), 300, True, False)
    case("DataFormatDimMap", [0, 1, -1, -2])
    case("DataFormatVecPermute", [5, 6, 7, 8])
    case("DataFormatVecPermute", [[1, 2], [3, 4]], src_format="NHWC", dst_format="NCWH")


def rearrangements() -> None:
    case("Reverse", counting(2, 3), [False, True])
    case("ReverseV2", counting(2, 3, 2), [-1, 0])
    case("ReverseSequence", counting(4, 3, 2), i64([4, 0, 2]), seq_dim=0, batch_dim=1)
    fails("length 5", "ReverseSequence", reals(2, 4), [5, 1], seq_dim=1)
    case("Roll", counting(3, 4), [1, -6, 1], [0, -1, 0])
    case("Roll", reals(0), 1, 0)
    case("Pad", counting(2, 2), [[1, 0], [2, 1]])
    case("PadV2", bools(2), i64([[1, 2]]), True)
    for mode, most in (("REFLECT", 2), ("SYMMETRIC", 3)):
        case("MirrorPad", counting(3, 3), [[most, 0], [1, most]], mode=mode)
        case("MirrorPadGrad", counting(3 + most, 4 + most), [[most, 0], [1, most]], mode=mode)
        fails("too much", "MirrorPad", reals(3), [[0, most + 1]], mode=mode)
    case("SpaceToBatch", counting(2, 3, 2, 1), [[1, 0], [0, 2]], block_size=2)
    case("BatchToSpace", counting(8, 2, 2, 1), [[1, 0], [0, 2]], block_size=2)
    case("SpaceToBatchND", counting(2, 4, 3, 2), [3, 2], [[1, 1], [0, 1]])
    case("BatchToSpaceND", counting(6, 2, 2), [3], [[1, 2]])
    case("SpaceToDepth", counting(1, 4, 2, 3), block_size=2)
    case("DepthToSpace", counting(1, 2, 1, 8), block_size=2)
    case("SpaceToDepth", counting(1, 3, 4, 2), block_size=2, data_format="NCHW", xla=True)
    case("DepthToSpace", counting(1, 8, 2, 1), block_size=2, data_format="NCHW", xla=True)


def strided(*entries: Any) -> tuple[list[list[int]], dict[str, Any]]:
    """The inputs and attributes that spell a Python index."""
    tests: dict[str, Callable[[Any], int]] = {
        "begin_mask": lambda e: isinstance(e, slice) and e.start is None,
        "end_mask": lambda e: isinstance(e, slice) and e.stop is None,
        "ellipsis_mask": lambda e: e is ...,
        "new_axis_mask": lambda e: e is None,
        "shrink_axis_mask": lambda e: isinstance(e, int),
    }
    runs = [e if isinstance(e, slice) else slice(e, e + 1) if isinstance(e, int) else slice(0) for e in entries]
    inputs = [[r.start or 0 for r in runs], [r.stop or 0 for r in runs], [r.step or 1 for r in runs]]
    return inputs, {name: sum(test(e) << i for i, e in enumerate(entries)) for name, test in tests.items()}


def slices() -> None:
    x, s = counting(3, 4, 5), np.s_
    case("Slice", x, [1, 0, 2], [2, -1, 1])
    case("Slice", x, i64([3, 1, 1]), i64([0, 2, -1]))
    fails("2", "Slice", x, [2, 0, 0], [2, 1, 1])
    for index in (
        s[..., 1::2],
        s[None, -1, ..., None, 3],
        s[::-1, 3:0:-2, -2::-3],
        s[-100:2, 1:99, -9:3],
        s[1, 3:1],
        s[2:-9:-1, 9::-7, 0:1:-1],
        s[:, -4, 99:-99:-4],
    ):
        inputs, masks = strided(*index)
        case("StridedSlice", x, *inputs, **masks)
        case("StridedSliceGrad", [3, 4, 5], *inputs, x[index] + 1, **masks)
        case("TensorStridedSliceUpdate", x, *inputs, -x[index], **masks)
    inputs, masks = strided(s[:], s[1:3])
    case("TensorStridedSliceUpdate", x, *inputs, reals(5), **masks)
    inputs, masks = strided(0, -5)
    fails("index -5", "StridedSlice", x, *inputs, **masks)


def indexing() -> None:
    x = counting(2, 3, 4)
    case("Gather", x, i64(1))
    case("GatherV2", x, [[2, 0]], -2)
    case("GatherV2", x, ints(0, 4, 2, 2), 2, batch_dims=1)
    case("GatherV2", x, ints(0, 4, 2, 3, 1), 2, batch_dims=-1)
    case("GatherV2", x, ints(0, 3, 2), 1, batch_dims=1)
    case("GatherV2", reals(0, 2), [], 0)
    fails("index 3 is not in [0, 3)", "GatherV2", x, [0, 3], 1)
    fails("index -1", "GatherV2", x, i64([-1, 1]), 0)
    case("GatherNd", x, [[[1, 2]], [[0, 0]]])
    case("GatherNd", x, [1, 2, 3])
    case("GatherNd", reals(2), ints(0, 1, 3, 0))
    case("GatherNd", x, [[1, 3], [1, 1]], bad_indices_policy="IGNORE")
    fails("index 3", "GatherNd", x, [[1, 3]])
    places = [[1, 2], [0, 0], [1, 2]]
    case("ScatterNd", places, reals(3, 2), [2, 3, 2])
    case("ScatterNd", places, [True, True, True], [2, 3])
    case("ScatterNd", [[5], [1], [-1]], reals(3), [3], bad_indices_policy="IGNORE")
    for op in ("Update", "Add", "Sub", "Max", "Min"):
        case("TensorScatter" + op, reals(2, 3, 2), places, reals(3, 2))
    case("ScatterNdNonAliasingAdd", reals(2, 3), places, reals(3))
    fails("index 2", "TensorScatterAdd", reals(2, 2), places, reals(3))
    for op in ("Update", "Add", "Sub"):
        case("Inplace" + op, reals(3, 2), [-1, 0], reals(2, 2))
    case("InvertPermutation", [2, 0, 3, 1])
    fails("repeats", "InvertPermutation", [1, 1])
    case("UnravelIndex", [5, 22], [2, 3, 4])
    for mask in (bools(2, 3, 2), f32([0, 2, -0.0, np.nan]), np.zeros((2, 2), bool)):
        case("Where", mask)
    case("DynamicPartition", x, [[2, 0, 2], [0, 0, 2]], num_partitions=3)
    fails("partition 2", "DynamicPartition", reals(2), [0, 2], num_partitions=2)
    case("DynamicStitch", (2, [[0, 3], [1, 2]], []), (reals(2), reals(2, 2, 2), reals(0, 2)))
    case("ParallelDynamicStitch", ([2, 0], [1]), (reals(2), reals(1)))


def segments() -> None:
    for name in ("Sum", "Prod", "Max", "Min"):
        case("UnsortedSegment" + name, reals(2, 2, 2), [[2, -1], [0, 2]], 4)
        case("Segment" + name, reals(4, 2), i64([0, 0, 2, 2]))
        case(f"Segment{name}V2", reals(4), [0, 0, 2, 2], 4, xla=True)
    case("UnsortedSegmentMax", ints(-5, 5, 2), [1, 1], 2)
    case("SegmentMean", reals(4, 2), [0, 0, 0, 2])
    case("SegmentSum", reals(0, 2), [])
    fails("id 2", "UnsortedSegmentSum", reals(2), [0, 2], 2)
    fails("not sorted", "SegmentSum", reals(3), [1, 0, 1])
    for name in ("Sum", "Mean", "SqrtN"):
        rows, ids = [3, 0, 3, 1], [0, 0, 0, 2]
        case("SparseSegment" + name, reals(4, 2), rows, ids)
        case(f"SparseSegment{name}WithNumSegments", reals(4, 2), rows, ids, 4)
        case(f"SparseSegment{name}Grad", reals(3, 2), rows, ids, 5)
        case(f"SparseSegment{name}GradV2", reals(3, 2), rows, ids, 5)
    case("Bincount", [[1, 1], [3, 9]], 5, f32([]))
    case("Bincount", [1, 1, 3], 4, reals(3))
    case("DenseBincount", i64([[1, 1], [0, 7]]), i64(3), reals(2, 2))
    case("DenseBincount", [1, 1, 2], 4, [], binary_output=True)
    fails("negative", "Bincount", [-1], 2, f32([]))
    case("HistogramFixedWidth", f32([-9, 0, 1, 1.5, 4.9, 5, 99]), f32([0, 5]), 5)
    case("HistogramFixedWidth", [0, 3, 4, 9], [0, 10], 3, dtype=tf.int64)


def sparse() -> None:
    at, entries, shape = i64([[0, 1], [0, 2], [3, 0]]), reals(3), i64([4, 3])
    case("SparseToDense", at, shape, entries, 9.0)
    case("SparseToDense", [2, 0], [4], 1, 0, validate_indices=False)
    fails("out of order", "SparseToDense", [2, 0], [4], 1, 0)
    case("SparseTensorDenseAdd", at, entries, shape, reals(4, 3))
    case("SparseTensorDenseMatMul", at, entries, shape, reals(3, 2))
    case("SparseTensorDenseMatMul", at, complexes(3), shape, complexes(2, 4), adjoint_a=True, adjoint_b=True)
    case("SparseReshape", at, shape, i64([2, -1, 2]))
    case("SparseReorder", at[::-1], entries, shape)
    case("SparseFillEmptyRows", at[::-1], entries, i64([5, 3]), 7.0)


def sparse_entries() -> None:
    at, shape = i64([[0, 0, 1], [0, 0, 3], [0, 2, 1], [2, 1, 0], [2, 1, 2]]), i64([3, 3, 4])
    x = at, f32([-1.5, -0.25, 2, 0.75, 3]), shape
    y = i64([[0, 0, 3], [1, 1, 1], [2, 1, 0]]), f32([0.375, -2, 1]), shape
    none = at[:0], x[1][:0], shape
    for op in ("SparseReduceSum", "SparseReduceMax", "SparseReduceSumSparse", "SparseReduceMaxSparse"):
        case(op, *x, [-1])
        case(op, *x, [2, 0], keep_dims=True)
        case(op, *x, [0, 1, 2])
        case(op, *none, 1)
    case("SparseReduceSum", at, ints(-9, 9, 5), shape, [])
    fails("axis", "SparseReduceSum", *x, [3])
    case("SparseSoftmax", *x)
    case("SparseSoftmax", at[::-1], x[1] * 100, i64([2**20, 2**20, 2**20]))
    for op in ("SparseDenseCwiseAdd", "SparseDenseCwiseMul", "SparseDenseCwiseDiv"):
        case(op, *x, positive(3, 1, 4))
        case(op, *x, positive(4))
    case("SparseDenseCwiseMul", *x, 2.0)
    fails("broadcast", "SparseDenseCwiseMul", *x, reals(2))
    case("SparseAdd", *x, *y, 0.0)
    case("SparseAdd", *x, *y, 0.3)
    case("SparseAdd", *none, *y, 0.0)
    fails("shapes differ", "SparseAdd", *x, *y[:2], shape + 1, 0.0)
    case("SparseAddGrad", reals(4), at, y[0], at[[0, 2, 3, 4]])
    case("SparseSparseMaximum", *x, *y)
    case("SparseSparseMinimum", *x, *y)
    case("SparseConcat", (at, y[0]), (x[1], y[1]), (shape, i64([3, 2, 4])), concat_dim=-2)
    case("SparseSlice", *x, i64([0, 1, 1]), i64([9, 2, 2]))
    case("SparseSliceGrad", reals(2), at, i64([0, 1, 1]), i64([[0, 1, 0], [2, 0, 1]]))
    case("SparseSplit", np.int64(2), *x, num_split=3)
    case("SparseFillEmptyRowsGrad", i64([3, 0, 1]), reals(5))
    case("SparseBincount", at[:, :2], [1, 1, 0, 7, 2], shape[:2], 3, reals(5))
    case("SparseBincount", at[:2, 2:], [1, 1], shape[2:], 3, f32([]), binary_output=True)


def ragged() -> None:
    outer, inner, flat = i64([0, 2, 2, 3]), i64([0, 1, 1, 4]), reals(4, 2)
    case("RaggedRange", [0, 5, 3], [3, 5, -1], [2, 1, -1])
    case("RaggedRange", 0.5, f32([2, 0]), 1.0, Tsplits=tf.int32)
    case("RaggedGather", (outer, inner), flat, [2, 0, 2], OUTPUT_RAGGED_RANK=2)
    case("RaggedGather", (inner,), flat, [[2, 1], [0, 2]], OUTPUT_RAGGED_RANK=2)
    fails("index 3", "RaggedGather", (inner,), flat, [3], OUTPUT_RAGGED_RANK=1)
    by_splits, by_ids = ["ROW_SPLITS"] * 2, ["FIRST_DIM_SIZE", "VALUE_ROWIDS", "VALUE_ROWIDS"]
    case("RaggedTensorToTensor", i64([-1] * 4), flat, 9.0, (outer, inner), row_partition_types=by_splits)
    case("RaggedTensorToTensor", i64([4, 2, -1]), flat, reals(2), (inner,), row_partition_types=by_splits[1:])
    ids = i64(4), i64([0, 0, 2]), i64([0, 2, 2, 2])
    case("RaggedTensorToTensor", i64([-1] * 4), flat, 9.0, ids, row_partition_types=by_ids)
    case("RaggedTensorToSparse", (outer, inner), flat)
    case("RaggedTensorToSparse", (inner,), reals(4))
    fails("must run from 0", "RaggedTensorToSparse", (outer,), flat)
    case("RaggedBincount", inner, [2, 0, 0, 5], 3, reals(4))
    case("RaggedFillEmptyRows", i64([0, 0, 2]), reals(3), np.int64(4), 7.0)
    case("RaggedFillEmptyRowsGrad", i64([0, 1, 3]), reals(5))


def order() -> None:
    tied = f32([[1, -0.0, 3, 0, 3], [2, 2, -1, 2, np.inf]])
    case("TopKV2", tied, 4)
    case("TopKV2", ints(0, 4, 6), 6, index_type=tf.int64)
    case("TopKV2", tied, 0)
    case("TopK", tied, k=2, like=tf.math.top_k(tied, 2).values)
    fails("6 elements", "TopKV2", tied, 6)
    case("ApproxTopK", f32([[3, 1], [0, 5], [2, 4]]), k=2, reduction_dimension=0, is_max_k=False, xla=True)
    case("NthElement", tied, 1)
    case("NthElement", tied, 1, reverse=True)
    case("InTopK", f32([[1, 2, 2], [3, 2, 1], [1, np.nan, 0]]), [1, 1, 0], k=1)
    case("InTopKV2", f32([[1, 2, 2], [3, 2, 1], [1, 2, 3]]), i64([0, 1, 3]), i64(2))
    for op in ("LowerBound", "UpperBound"):
        case(op, [[0, 3, 3, 3, 9], [1, 2, 3, 4, 5]], [[3, -1, 9, 10], [5, 0, 2, 6]], out_type=tf.int64)
    case("Bucketize", f32([[-5, 0], [10, 1000]]), boundaries=[0, 10, 100])
    case("Bucketize", [1, 2], boundaries=[1.5])
    case("Unique", f32([3, 0, 3, -0.0, 1, 0]))
    case("Unique", [])
    case("UniqueWithCounts", ints(0, 4, 9), out_idx=tf.int64)
    case("UniqueV2", ints(0, 2, 2, 7), [-1])
    case("UniqueWithCountsV2", ints(0, 2, 7, 1, 2), i64([0]))
    case("ListDiff", [5, 1, 7, 1, 9], [9, 5, 2])


GROUPS = (shapes, rearrangements, slices, indexing, segments, sparse, sparse_entries, ragged, order)
