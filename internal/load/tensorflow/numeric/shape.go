package numeric

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	plain("Snapshot DeepCopy GuaranteeConst", identity)
	plain("StopGradient", func(s site, in values) value { return s.c.Stop(in[0]) })
	define("PreventGradient", func(n *node.Node) single {
		reason := cmp.Or(n.Text("message"), "the model forbids it")
		return func(s site, in values) value { return s.refuseGradient(in[0], reason) }
	})
	define("EnsureShape", ensureShape)
	defineSeveral("Shape ShapeN", func(n *node.Node) several {
		dtype := n.DType("out_type")
		return func(s site, in values) values {
			return ir.Each(in, func(x value) value { return Lengths(s.c, dtype, x.Shape) })
		}
	})
	define("Size", func(n *node.Node) single {
		dtype := n.DType("out_type")
		return func(s site, in values) value {
			compose.RequireCount(dtype, in[0].Len())
			return s.c.Integer(dtype, int64(in[0].Len()))
		}
	})
	unary("Rank", func(b calc, x value) value { return b.Scalar(array.Int32, float64(x.Rank())) })
	plain("Reshape", reshape)
	plain("ExpandDims", func(s site, in values) value { return s.ExpandDims(in[0], s.int(in[1])) })
	define("Squeeze", func(n *node.Node) single {
		axes := n.Ints("squeeze_dims")
		return func(s site, in values) value { return s.Squeeze(in[0], distinctAxes(axes, in[0].Rank())...) }
	})
	plain("Transpose", transpose)
	plain("ConjugateTranspose", func(s site, in values) value { return s.Conj(transpose(s, in)) })
	plain("BroadcastTo", func(s site, in values) value { return s.BroadcastTo(in[0], s.sizes(in[1])) })
	plain("Tile", tile)
	plain("BroadcastArgs", func(s site, in values) value {
		x, y := s.broadcastable(in)
		for i := range x {
			if x[i] == 1 {
				x[i] = y[i]
			}
		}
		return s.c.Vector(in[0].DType, x)
	})
	plainSeveral("BroadcastGradientArgs", broadcastGradientArgs)
}

// Lengths emits a vector of lengths, which must fit its type.
func Lengths(c *dataflow.Context, dtype array.DType, lengths []int) *ir.Value {
	for _, n := range lengths {
		compose.RequireCount(dtype, n)
	}
	return c.Vector(dtype, lengths)
}

func identity(_ site, in values) value { return in[0] }

func distinctAxes(axes []int, rank int) []int {
	return slices.Compact(slices.Sorted(slices.Values(ir.Each(axes, func(axis int) int { return compose.Axis(axis, rank) }))))
}

func ensureShape(n *node.Node) single {
	dims, ranked := n.Shape("shape").Dims()
	return func(_ site, in values) value {
		fits := slices.EqualFunc(dims, in[0].Shape, func(want, have int) bool { return want < 0 || want == have })
		require(fits || !ranked, "the shape %v is not compatible with %v", in[0].Shape, dims)
		return in[0]
	}
}

func reshape(s site, in values) value {
	return s.ReshapeTo(in[0], compose.InferAmongZeros(in[0].Shape, s.ints(in[1])))
}

func transpose(s site, in values) value {
	perm := s.ints(in[1])
	require(len(perm) == in[0].Rank(), "%v is no permutation of %d axes", perm, in[0].Rank())
	return s.Permute(in[0], perm)
}

func tile(s site, in values) value {
	x, copies := in[0], s.sizes(in[1])
	require(len(copies) == x.Rank(), "needs one multiple for each of %d axes, not %v", x.Rank(), copies)
	for axis, n := range copies {
		x = s.Tile(x, axis, n)
	}
	return x
}

func (s site) broadcastable(in values) (x, y []int) {
	x, y = s.sizes(in[0]), s.sizes(in[1])
	require(compatible(x, y), "the shapes %v and %v do not broadcast", x, y)
	return aligned(x, y)
}

// broadcastGradientArgs lists the axes over which each operand's gradient is summed.
func broadcastGradientArgs(s site, in values) values {
	x, y := s.broadcastable(in)
	same := slices.Equal(s.ints(in[0]), s.ints(in[1]))
	return ir.Each([][]int{x, y}, func(shape []int) value {
		axes := slices.DeleteFunc(ir.Axes(len(shape)), func(axis int) bool { return same || shape[axis] != 1 })
		return s.c.Vector(in[0].DType, axes)
	})
}

// aligned gives two shapes one rank, with ones in front.
func aligned(x, y []int) (_, _ []int) {
	rank := max(len(x), len(y))
	return append(ir.Repeat(1, rank-len(x)), x...), append(ir.Repeat(1, rank-len(y)), y...)
}

// compatible reports whether two shapes broadcast.
func compatible(x, y []int) bool {
	x, y = aligned(x, y)
	return slices.EqualFunc(x, y, func(m, n int) bool { return m == n || m == 1 || n == 1 })
}
