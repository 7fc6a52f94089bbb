package numeric

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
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
			return ir.Each(in, func(x value) value { return ShapeOf(s.c, dtype, x) })
		}
	})
	define("Size", func(n *node.Node) single {
		dtype := n.DType("out_type")
		return func(s site, in values) value {
			compose.RequireCount(dtype, in[0].Len())
			return s.Lengths().Scalar(dtype, open.Product(s.dims(in[0])))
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
	plain("BroadcastTo", func(s site, in values) value {
		x, shape := in[0], s.shape(in[1])
		require(x.Rank() <= len(shape), "cannot broadcast %v to %v", x.Type, shape)
		return s.Lengths().Broadcast(x, shape, ir.Axes(len(shape))[len(shape)-x.Rank():])
	})
	plain("Tile", tile)
	plain("BroadcastArgs", func(s site, in values) value {
		x, y := s.broadcastable(in)
		for i := range x {
			x[i] = s.Lengths().Common(x[i], y[i])
		}
		return s.Lengths().Vector(in[0].DType, x)
	})
	plainSeveral("BroadcastGradientArgs", broadcastGradientArgs)
}

// ShapeOf emits the true shape of x, which must fit the type.
func ShapeOf(c *dataflow.Context, dtype array.DType, x *ir.Value) *ir.Value {
	for _, n := range x.Shape {
		compose.RequireCount(dtype, n)
	}
	return c.Lengths().Vector(dtype, c.Dims(x))
}

func identity(_ site, in values) value { return in[0] }

func distinctAxes(axes []int, rank int) []int {
	return slices.Compact(slices.Sorted(slices.Values(ir.Each(axes, func(axis int) int { return compose.Axis(axis, rank) }))))
}

func ensureShape(n *node.Node) single {
	dims, ranked := n.Shape("shape").Dims()
	return func(s site, in values) value {
		x := in[0]
		if s.AnyOpen(x) && ranked && len(dims) == x.Rank() {
			shape := s.dims(x)
			for axis, want := range dims {
				if want >= 0 {
					shape[axis] = open.Const(want)
				}
			}
			x = s.conform(x, shape, "the input")
		}
		fits := slices.EqualFunc(dims, x.Shape, func(want, have int) bool { return want < 0 || want == have })
		require(fits || !ranked, "the shape %v is not compatible with %v", x.Shape, dims)
		return x
	}
}

func reshape(s site, in values) value {
	compose.Require(in[1].DType, array.Integer)
	x, shape := in[0], s.c.Target(in[1])
	if slices.ContainsFunc(shape, func(length open.Size) bool { return length.Is(0) }) {
		s.Lengths().Pin("it reshapes an empty tensor", slices.Concat(s.dims(x), shape)...)
		return s.ReshapeTo(x, compose.InferAmongZeros(x.Shape, open.Bounds(shape)))
	}
	return s.ReshapeDims(x, shape)
}

func transpose(s site, in values) value {
	perm := s.ints(in[1])
	require(len(perm) == in[0].Rank(), "%v is no permutation of %d axes", perm, in[0].Rank())
	return s.Permute(in[0], perm)
}

func tile(s site, in values) value {
	x, copies := in[0], s.shape(in[1])
	require(len(copies) == x.Rank(), "needs one multiple for each of %d axes, not %v", x.Rank(), copies)
	for axis, n := range copies {
		x = s.TileBy(x, axis, n)
	}
	return x
}

func (s site) broadcastable(in values) (x, y []open.Size) {
	x, y = s.shape(in[0]), s.shape(in[1])
	require(s.broadcasts(x, y), "the shapes %v and %v do not broadcast", x, y)
	return aligned(x, y)
}

// broadcastGradientArgs lists the axes over which each operand's gradient is summed.
func broadcastGradientArgs(s site, in values) values {
	x, y := s.broadcastable(in)
	same := in[0].Len() == in[1].Len() && slices.EqualFunc(x, y, s.equal)
	return ir.Each([][]open.Size{x, y}, func(shape []open.Size) value {
		axes := slices.DeleteFunc(ir.Axes(len(shape)), func(axis int) bool { return same || !s.equal(shape[axis], open.Const(1)) })
		return s.c.Vector(in[0].DType, axes)
	})
}

// aligned gives two shapes one rank, with ones in front.
func aligned(x, y []open.Size) (_, _ []open.Size) {
	rank, one := max(len(x), len(y)), open.Const(1)
	return append(ir.Repeat(one, rank-len(x)), x...), append(ir.Repeat(one, rank-len(y)), y...)
}
