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

// Dropout clears each element with probability rate, and scales the others to keep the mean. Use it in training only.
func Dropout(key weft.Key, x weft.Tensor, rate float64) weft.Tensor {
	require(0 <= rate && rate < 1, "Dropout", "the rate is %v, but must be from 0 up to but not including 1", rate)
	if rate == 0 {
		return x
	}
	return weft.Where(key.Bernoulli(1-rate, x.Shape()...), x.Div(1-rate), 0)
}
