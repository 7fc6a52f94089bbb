package numeric

import (
	"github.com/weft/weft/internal/load/dataflow"
)

// Has reports whether this package has the rule for an op.
func Has(op string) bool { return rules[op] != nil }

// Open is the dataflow.Node.Open of an op: how many of its leading inputs may have open axes.
func Open(op string) int { return opens[op] }

// opens lists the ops whose rules follow open lengths. Such a rule computes with no dimension of those inputs,
// unless it takes that from Context.Dim or pins it. Any other op pins all lengths of its inputs, and so is right without knowing of them.
var opens = dataflow.OpenByOp(map[int]string{
	dataflow.AllOpen: `
		Neg LogicalNot Invert Sqrt Rsqrt Exp Expm1 Log Log1p Sigmoid Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh
		Erf Erfc Erfinv Lgamma Digamma IsFinite IsNan IsInf Floor Ceil Round Rint Abs Conj Square Sign Reciprocal Inv PopulationCount
		BesselJ0 BesselJ1 BesselY0 BesselY1 BesselK0 BesselK1 BesselK0e BesselK1e Dawsn Expint Spence FresnelCos FresnelSin
		Add AddV2 Sub Mul Div RealDiv Mod TruncateMod Pow Maximum Minimum LogicalAnd BitwiseAnd LogicalOr BitwiseOr BitwiseXor Atan2
		TruncateDiv FloorDiv FloorMod SquaredDifference MulNoNan DivNoNan Xdivy Xlogy Xlog1py LeftShift RightShift
		AddN AccumulateNV2 ClipByValue Select SelectV2 Equal NotEqual Less LessEqual Greater GreaterEqual ApproximateEqual
		Cast Bitcast Complex Real Imag ComplexAbs Angle
		Relu Relu6 Elu Selu Softplus Softsign LeakyRelu
		ReluGrad Relu6Grad EluGrad SeluGrad SoftplusGrad SoftsignGrad LeakyReluGrad SigmoidGrad TanhGrad SqrtGrad RsqrtGrad ReciprocalGrad InvGrad
		Shape ShapeN StridedSliceGrad Pack Concat ConcatV2 Split
		MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum XlaEinsum _FusedMatMul Conv2DBackpropInput Conv3DBackpropInputV2
		SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits
		Gather GatherV2 GatherNd TensorScatterUpdate TensorScatterAdd TensorScatterSub TensorScatterMax TensorScatterMin
		DynamicPartition DynamicStitch ParallelDynamicStitch LowerBound UpperBound ReverseSequence RaggedRange
		SegmentSum SegmentProd SegmentMax SegmentMin SegmentMean Bincount DenseBincount
		UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin SegmentSumV2 SegmentProdV2 SegmentMaxV2 SegmentMinV2
		SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN
		SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments
		SparseToDense SparseTensorDenseAdd SparseTensorDenseMatMul SparseDenseCwiseAdd SparseDenseCwiseMul SparseDenseCwiseDiv SparseBincount
		SparseReduceSum SparseReduceMax SparseReduceSumSparse SparseReduceMaxSparse SparseSoftmax SparseReorder SparseReshape
		SparseAdd SparseAddGrad SparseSparseMaximum SparseSparseMinimum SparseConcat SparseSlice SparseSliceGrad SparseSplit
		SparseFillEmptyRows SparseFillEmptyRowsGrad RaggedFillEmptyRows RaggedFillEmptyRowsGrad
		RaggedGather RaggedTensorToTensor RaggedTensorToSparse RaggedBincount`,
	2: `ScatterNd NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5`,
	1: `
		Snapshot DeepCopy GuaranteeConst StopGradient PreventGradient EnsureShape Size Rank Reshape ExpandDims Squeeze
		Transpose ConjugateTranspose BroadcastTo BroadcastArgs BroadcastGradientArgs Tile Unpack SplitV
		Fill Empty ZerosLike OnesLike Range OneHot Slice StridedSlice Pad PadV2 MirrorPad ReverseV2 MatrixBandPart
		SpaceToDepth DepthToSpace SpaceToBatch BatchToSpace SpaceToBatchND BatchToSpaceND
		Sum Prod Max Min All Any Mean EuclideanNorm L2Loss ArgMax ArgMin Cumsum Cumprod Softmax LogSoftmax
		TopK TopKV2 Bucketize Where Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2
		Conv Conv2D Conv3D DepthwiseConv2dNative _FusedConv2D _FusedDepthwiseConv2dNative
		MaxPool MaxPoolV2 MaxPool3D AvgPool AvgPool3D BiasAdd BiasAddV1 BiasAddGrad FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3
		ResizeBilinear ResizeBicubic ResizeArea ResizeNearestNeighbor
		StatelessRandomUniform StatelessRandomUniformV2 StatelessRandomNormal StatelessRandomNormalV2`,
})
