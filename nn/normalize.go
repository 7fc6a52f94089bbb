package nn

import (
	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
)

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

// RMSNorm divides each vector of features by its root mean square, and then scales it.
type RMSNorm struct {
	Scale   weft.Tensor // [features]
	Epsilon float64     // added to the mean square
}

// NewRMSNorm returns a layer that does not scale yet, with an Epsilon of 1e-6.
func NewRMSNorm(features int) RMSNorm { return RMSNorm{weft.Ones(weft.Float32, features), 1e-6} }

// Apply normalises [..., features].
func (n RMSNorm) Apply(x weft.Tensor) weft.Tensor {
	rows := wide(x)
	return rows.Mul(rows.Square().Mean(-1).ExpandDims(-1).Add(n.Epsilon).Rsqrt()).Cast(x.DType()).Mul(n.Scale)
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
//
// If the replicas of [weft.Shard] or [weft.Replicate] share the averages, the batch is that of all
// replicas together, so all must get here. A replica with averages of its own uses its own part.
func (n BatchNorm) Apply(g *weft.Graph, x weft.Tensor, training bool) weft.Tensor {
	affine := LayerNorm{n.Scale, n.Bias, n.Epsilon}
	if !training {
		return affine.normalize(x, n.Mean.Read(g), n.Variance.Read(g))
	}
	require(x.Rank() >= 2 && x.Size() > 0, "BatchNorm", "training needs a batch, not a shape of %v", x.Shape())
	rows := wide(x).Reshape(-1, x.Dim(-1))
	mean, variance := batchStatistics(g, rows, n.Mean)
	n.average(g, n.Mean, mean)
	n.average(g, n.Variance, variance)
	return affine.normalize(x, mean, variance)
}

// batchStatistics gives the mean and variance of the rows of all replicas that share v. Their parts may differ in size.
func batchStatistics(g *weft.Graph, rows weft.Tensor, v *weft.Var) (mean, variance weft.Tensor) {
	if !bridge.Graph(g).Shares(bridge.Cell(v)) {
		return rows.Mean(0), rows.Variance(0)
	}
	require(!bridge.Graph(g).PaddingShows(), "BatchNorm", "visible padding would count as examples: leave Padding.Visible unset")
	count := bridge.SumOfReplicas(g, weft.Full(rows.DType(), rows.Dim(0)))
	mean = bridge.SumOfReplicas(g, rows.Sum(0)).Div(count)
	return mean, bridge.SumOfReplicas(g, rows.Sub(mean).Square().Sum(0)).Div(count)
}

func (n BatchNorm) average(g *weft.Graph, v *weft.Var, latest weft.Tensor) {
	old := v.Read(g)
	bridge.AssignAgreed(g, v, old.Mul(n.Momentum).Add(latest.StopGradient().Cast(old.DType()).Mul(1-n.Momentum)))
}
