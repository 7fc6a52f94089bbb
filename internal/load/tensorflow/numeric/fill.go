package numeric

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	plain("Fill", func(s site, in values) value { return s.Lengths().Splat(s.scalar(in[1]), s.shape(in[0])) })
	unary("ZerosLike", func(b calc, x value) value { return b.FullLike(x, 0) })
	unary("OnesLike", func(b calc, x value) value { return b.FullLike(x, 1) })
	define("Empty", func(n *node.Node) single {
		dtype := n.DType("dtype")
		n.Ignore("init") // Zeros serve either way.
		return func(s site, in values) value { return s.filled(dtype, 0, s.shape(in[0])...) }
	})
	plain("Range", func(s site, in values) value {
		start, delta := s.scalar(in[0]), s.scalar(in[2])
		steps := s.Lengths().Iota(s.Widen(start).DType, []open.Size{s.steps(start, s.scalar(in[1]), delta)}, 0)
		if from, by := s.c.Known(start), s.c.Known(delta); from != nil && by != nil && from.Float(0) == 0 && by.Float(0) == 1 {
			return s.Convert(steps, start.DType)
		}
		return s.Convert(s.Add(s.Widen(start), s.Mul(steps, s.Widen(delta))), start.DType)
	})
	plain("LinSpace", func(s site, in values) value {
		n := s.count(in[2])
		require(n > 0, "needs a positive count")
		return s.Linspace(s.scalar(in[0]), s.scalar(in[1]), n)
	})
	define("OneHot", func(n *node.Node) single {
		axis := n.Int("axis")
		return func(s site, in values) value {
			indices, axis := s.index(in[0]), compose.Axis(axis, in[0].Rank()+1)
			shape := slices.Insert(s.dims(indices), axis, s.length(in[1]))
			hot := s.Eq(s.ExpandDims(indices, axis), s.Lengths().Iota(indices.DType, shape, axis))
			return s.Where(hot, s.scalar(in[2]), s.scalar(in[3]))
		}
	})
}

// steps is the length of a range. That of range(i, i+3) is a constant, whatever i is.
func (s site) steps(start, limit, delta value) open.Size {
	const astray = "the step is zero, or leads away from the limit"
	if s.c.Known(start) == nil || s.c.Known(limit) == nil {
		if n, ok := s.c.RangeLength(start, limit, delta); ok {
			if n.IsConst() && n.Bound() > 0 {
				return n
			}
			s.c.Check(s.arrives(start, limit, delta), astray)
			return n
		}
	}
	n := s.int(s.rangeLength(start, limit, delta))
	require(n >= 0, astray)
	return open.Const(n)
}

// arrives tests whether steps from start lead to limit.
func (b calc) arrives(start, limit, delta value) value {
	return b.Or(b.And(b.Gt(delta, 0), b.Le(start, limit)), b.And(b.Lt(delta, 0), b.Ge(start, limit)))
}

// rangeLength counts the steps from start to limit, as Int64. It is -1 if they never get there.
func (b calc) rangeLength(start, limit, delta value) value {
	arrives := b.arrives(start, limit, delta)
	if start.DType.Is(array.Integer) {
		in := b.convertAll(array.Int64, start, limit, delta)
		step := b.Abs(in[2])
		return b.Where(arrives, b.Div(b.Add(b.Abs(b.Sub(in[1], in[0])), b.Sub(step, 1)), step), -1)
	}
	steps := b.Apply(ir.Ceil, b.Abs(b.Div(b.Sub(limit, start), delta)))
	return b.Where(arrives, b.Convert(steps, array.Int64), -1)
}
