package rules

import (
	"github.com/weft/weft/internal/load/dataflow"
)

// opens has, for each op whose rule follows open lengths, how many of its leading inputs may have them.
// Such a rule computes with no dimension of those inputs, unless it takes that from Context.Dim or pins it with Context.Fix.
// Any other op pins all lengths of its inputs, and so is right without knowing of them.
var opens = dataflow.OpenByOp(map[int]string{
	dataflow.AllOpen: `
		Abs Acos Acosh Add And Asin Asinh Atan Atanh BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Cast CastLike Ceil Clip
		Cos Cosh Div Equal Erf Exp Floor Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual Log Max Mean Min Mod Mul Neg Not Or Pow
		Reciprocal Round Sign Sin Sinh Sqrt Sub Sum Tan Where Xor
		Celu Elu Gelu HardSigmoid HardSwish LeakyRelu Mish PRelu Relu Selu Shrink Sigmoid Softplus Softsign Swish Tanh ThresholdedRelu
		StringConcat StringSplit StringNormalizer RegexFullMatch TfIdfVectorizer com.microsoft.Tokenizer com.microsoft.MurmurHash3
		Concat Identity If Loop Scan Einsum Gemm MatMul MatMulInteger
		Compress Gather GatherElements GatherND NonMaxSuppression NonZero RoiAlign Scatter ScatterElements ScatterND Unique
		Attention RotaryEmbedding GRU LSTM RNN
		com.microsoft.Attention com.microsoft.QAttention com.microsoft.MultiHeadAttention com.microsoft.GroupQueryAttention
		com.microsoft.DynamicQuantizeLSTM com.microsoft.EmbedLayerNormalization com.microsoft.QEmbedLayerNormalization
		com.microsoft.CDist com.microsoft.FusedMatMul com.microsoft.FusedGemm com.microsoft.GatherBlockQuantized
		com.microsoft.QLinearAdd com.microsoft.QLinearMul com.microsoft.QLinearConcat com.microsoft.QLinearWhere QLinearMatMul`,
	2: `com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization com.microsoft.RotaryEmbedding
		com.microsoft.MatMulIntegerToFloat`,
	1: `
		Shape Size Reshape Flatten Squeeze Unsqueeze Transpose Split Expand Tile Slice Pad Trilu ConstantOfShape Range OneHot
		DepthToSpace Resize Upsample Dropout RandomNormalLike RandomUniformLike
		ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare
		ArgMax ArgMin CumSum CumProd TopK Softmax LogSoftmax Hardmax
		Conv ConvInteger ConvTranspose QLinearConv MaxPool AveragePool LpPool GlobalAveragePool GlobalMaxPool GlobalLpPool
		BatchNormalization InstanceNormalization GroupNormalization LayerNormalization RMSNormalization SimplifiedLayerNormalization
		MeanVarianceNormalization LpNormalization QuantizeLinear DequantizeLinear DynamicQuantizeLinear
		com.microsoft.Gelu com.microsoft.QuickGelu com.microsoft.BiasGelu com.microsoft.FastGelu com.microsoft.FusedConv
		com.microsoft.QuantizeLinear com.microsoft.DequantizeLinear com.microsoft.DynamicQuantizeMatMul com.microsoft.MatMulNBits
		com.microsoft.MatMulBnb4 com.microsoft.QGemm com.microsoft.QLinearConv com.microsoft.QLinearSigmoid com.microsoft.QLinearLeakyRelu
		com.microsoft.QLinearReduceMean com.microsoft.QLinearAveragePool com.microsoft.QLinearGlobalAveragePool
		com.microsoft.NhwcMaxPool com.microsoft.QLinearSoftmax`,
})
