package numeric

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	define("Pack", func(n *node.Node) single {
		axis := n.Int("axis")
		return func(s site, in values) value { return s.Join(axis, in, true) }
	})
	defineSeveral("Unpack", func(n *node.Node) several {
		axis, num := n.Int("axis"), n.Int("num")
		return func(s site, in values) values {
			s.Fix(in[0], compose.Axis(axis, in[0].Rank()))
			length := in[0].Shape[compose.Axis(axis, in[0].Rank())]
			require(length == num, "axis %d has length %d, not %d", axis, length, num)
			return s.unstack(in[0], axis)
		}
	})
	plain("Concat", func(s site, in values) value { return s.Join(s.int(in[0]), in[1:], false) })
	plain("ConcatV2", func(s site, in values) value { return s.Join(s.int(last(in)), in[:len(in)-1], false) })
	define("ParallelConcat", func(n *node.Node) single {
		n.Ignore("shape")
		return func(s site, in values) value { return s.Join(0, in, false) }
	})
	plainSeveral("ConcatOffset", func(s site, in values) values {
		offset := 0
		return ir.Each(in[1:], func(x value) value {
			shape := s.sizes(x)
			axis := s.axis(in[0], len(shape))
			offset += shape[axis]
			return s.c.Vector(x.DType, ir.With(make([]int, len(shape)), axis, offset-shape[axis]))
		})
	})
	defineSeveral("Split", func(n *node.Node) several {
		parts := n.NumOutputs()
		return func(s site, in values) values {
			axis := s.axis(in[0], in[1].Rank())
			s.Fix(in[1], axis)
			return s.Split(in[1], axis, parts)
		}
	})
	defineSeveral("SplitV", func(n *node.Node) several {
		parts := n.NumOutputs()
		return func(s site, in values) values {
			requireShape(in[1], []int{parts}, "the sizes")
			return s.splitInto(in[0], s.axis(in[2], in[0].Rank()), slices.Clone(s.ints(in[1])))
		}
	})
}

// splitInto cuts x into pieces of the given sizes, of which one may be -1.
func (b calc) splitInto(x value, axis int, sizes []int) values {
	b.Fix(x, axis)
	rest := x.Shape[axis]
	for _, size := range sizes {
		rest -= max(size, 0)
	}
	if open := slices.Index(sizes, -1); open >= 0 && rest >= 0 {
		sizes[open], rest = rest, 0
	}
	require(rest == 0 && slices.Min(append(sizes, 0)) == 0, "the sizes %v do not add up to %d", sizes, x.Shape[axis])
	end := 0
	return ir.Each(sizes, func(size int) value { end += size; return b.SliceAxis(x, axis, end-size, end) })
}
