package nn

import (
	"math"
	"slices"

	"github.com/weft/weft"
)

// Dense is a fully connected layer.
type Dense struct {
	Weight weft.Tensor // [in, out]
	Bias   weft.Tensor // [out], or absent
}

// NewDense returns a layer with [Glorot] weights and a bias of zeros.
func NewDense(key weft.Key, in, out int) Dense {
	return Dense{Glorot(key, in, out), weft.Zeros(weft.Float32, out)}
}

// Apply takes [..., in] to [..., out].
func (d Dense) Apply(x weft.Tensor) weft.Tensor { return biased(x.MatMul(d.Weight), d.Bias) }

func biased(x, bias weft.Tensor) weft.Tensor {
	if bias.IsZero() {
		return x
	}
	return x.Add(bias)
}

// Conv is a convolution over any number of spatial axes.
type Conv struct {
	Kernel  weft.Tensor // [spatial..., in/Groups, out]
	Bias    weft.Tensor // [out], or absent
	Sliding weft.Sliding
}

// NewConv returns a layer with [He] weights and a bias of zeros. size has an entry for each spatial axis.
func NewConv(key weft.Key, size []int, in, out int, sliding weft.Sliding) Conv {
	groups := max(sliding.Groups, 1)
	require(in%groups == 0 && out%groups == 0, "NewConv", "%d and %d features do not divide into %d groups", in, out, groups)
	return Conv{He(key, slices.Concat(size, []int{in / groups, out})...), weft.Zeros(weft.Float32, out), sliding}
}

// Apply takes [batch, spatial..., in] to [batch, spatial..., out].
func (c Conv) Apply(x weft.Tensor) weft.Tensor { return biased(x.Conv(c.Kernel, c.Sliding), c.Bias) }

// Embedding is a table of vectors.
type Embedding struct {
	Table weft.Tensor // [count, width]
}

// NewEmbedding returns normal vectors of about unit length.
func NewEmbedding(key weft.Key, count, width int) Embedding {
	return Embedding{key.Normal(weft.Float32, count, width).Div(math.Sqrt(float64(max(width, 1))))}
}

// Apply takes integers of any shape to [..., width]. One out of range fails the call with [weft.ErrAssertion].
func (e Embedding) Apply(g *weft.Graph, ids weft.Tensor) weft.Tensor {
	return e.Table.Take(0, weft.CheckIndex(g, ids, e.Table.Dim(0)))
}

// LayerNorm gives each vector of features mean 0 and variance 1, and then scales and shifts it.
type LayerNorm struct {
	Scale, Bias weft.Tensor // [features]; Bias may be absent
	Epsilon     float64     // added to the variance
}

// NewLayerNorm returns a layer that neither scales nor shifts yet, with an Epsilon of 1e-5.
func NewLayerNorm(features int) LayerNorm {
	return LayerNorm{weft.Ones(weft.Float32, features), weft.Zeros(weft.Float32, features), 1e-5}
}

// Apply normalises [..., features].
func (n LayerNorm) Apply(x weft.Tensor) weft.Tensor {
	rows := wide(x)
	return n.normalize(x, rows.Mean(-1).ExpandDims(-1), rows.Variance(-1).ExpandDims(-1))
}

func (n LayerNorm) normalize(x, mean, variance weft.Tensor) weft.Tensor {
	rows := wide(x)
	standard := rows.Sub(mean.Cast(rows.DType())).Mul(variance.Cast(rows.DType()).Add(n.Epsilon).Rsqrt())
	return biased(standard.Cast(x.DType()).Mul(n.Scale), n.Bias)
}

// BatchNorm gives each feature mean 0 and variance 1 over the batch, and then scales and shifts it.
type BatchNorm struct {
	Scale, Bias    weft.Tensor // [features]; Bias may be absent
	Mean, Variance *weft.Var   // moving averages over training
	Epsilon        float64     // added to the variance
	Momentum       float64     // the share of the averages that a step keeps
}

// NewBatchNorm returns a layer that neither scales nor shifts yet, with an Epsilon of 1e-5 and a Momentum of 0.9.
func NewBatchNorm(features int) BatchNorm {
	n := NewLayerNorm(features)
	return BatchNorm{n.Scale, n.Bias, weft.NewVar(n.Bias), weft.NewVar(n.Scale), n.Epsilon, 0.9}
}

// Apply normalises [batch, ..., features]. In training it uses the batch's statistics and
// updates the averages, so it cannot be under [weft.Vmap]. Otherwise it uses the averages.
func (n BatchNorm) Apply(g *weft.Graph, x weft.Tensor, training bool) weft.Tensor {
	affine := LayerNorm{n.Scale, n.Bias, n.Epsilon}
	if !training {
		return affine.normalize(x, n.Mean.Read(g), n.Variance.Read(g))
	}
	require(x.Rank() >= 2 && x.Size() > 0, "BatchNorm", "training needs a batch, not a shape of %v", x.Shape())
	rows := wide(x).Reshape(-1, x.Dim(-1))
	mean, variance := rows.Mean(0), rows.Variance(0)
	n.average(g, n.Mean, mean)
	n.average(g, n.Variance, variance)
	return affine.normalize(x, mean, variance)
}

func (n BatchNorm) average(g *weft.Graph, v *weft.Var, latest weft.Tensor) {
	old := v.Read(g)
	v.Assign(g, old.Mul(n.Momentum).Add(latest.StopGradient().Cast(old.DType()).Mul(1-n.Momentum)))
}

// Dropout clears each element with probability rate, and scales the others to keep the mean. Use it in training only.
func Dropout(key weft.Key, x weft.Tensor, rate float64) weft.Tensor {
	require(0 <= rate && rate < 1, "Dropout", "the rate is %v, but must be from 0 up to but not including 1", rate)
	if rate == 0 {
		return x
	}
	return weft.Where(key.Bernoulli(1-rate, x.Shape()...), x.Div(1-rate), 0)
}
