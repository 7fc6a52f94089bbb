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
	defineSeveral("TopK", func(n *node.Node) several {
		k := n.Int("k")
		n.Ignore("sorted") // Without it any order will do.
		return func(s site, in values) values { return s.top(in[0], open.Const(k)) }
	})
	defineSeveral("TopKV2", func(n *node.Node) several {
		dtype := n.DType("index_type")
		n.Ignore("sorted")
		return func(s site, in values) values {
			top := s.top(in[0], s.numbers(s.scalar(in[1]))[0])
			compose.RequireCount(dtype, max(last(in[0].Shape)-1, 0))
			return values{top[0], s.Convert(top[1], dtype)}
		}
	})
	defineSeveral("ApproxTopK", func(n *node.Node) several {
		k, axis, greatest := n.Int("k"), n.Int("reduction_dimension"), n.Bool("is_max_k")
		n.Ignore("recall_target", "reduction_input_size_override")
		if !n.Bool("aggregate_to_topk") { // The answer is exact.
			n.Refuse("aggregate_to_topk false")
		}
		return func(s site, in values) values {
			axis, end, sign := compose.Axis(axis, in[0].Rank()), in[0].Rank()-1, -1
			if greatest {
				sign = 1
			}
			top := s.topK(s.Mul(s.MoveAxis(in[0], axis, end), sign), k)
			return values{s.MoveAxis(s.Mul(top[0], sign), end, axis), s.MoveAxis(top[1], end, axis)}
		}
	})
	define("NthElement", func(n *node.Node) single {
		reverse := n.Bool("reverse")
		return func(s site, in values) value {
			sorted, i := s.Sort(-1, in[0])[0], s.scalar(in[1])
			length := last(sorted.Shape)
			s.checkIndices("the rank", i, length)
			if reverse {
				i = s.Sub(length-1, i)
			}
			return s.TakeInRange(sorted, sorted.Rank()-1, i)
		}
	})
	define("InTopK", func(n *node.Node) single {
		k := n.Int64("k")
		return func(s site, in values) value { return s.inTopK(in[0], in[1], s.c.Integer(array.Int64, k)) }
	})
	plain("InTopKV2", func(s site, in values) value { return s.inTopK(in[0], in[1], s.scalar(in[2])) })
	for name, passes := range map[string]ir.Direction{"LowerBound": ir.LT, "UpperBound": ir.LE} {
		typed(name, "out_type", func(s site, in values) value {
			sorted, keys := s.alignLeading(in[0], in[1], 1)
			require(sorted.Rank() == 2 && keys.Rank() == 2 && sorted.Shape[0] == keys.Shape[0], "needs two matrices with as many rows")
			return s.Search(passes, sorted, keys)
		})
	}
	define("Bucketize", func(n *node.Node) single {
		boundaries := n.List("boundaries").GetF()
		require(slices.IsSorted(boundaries), "the boundaries must be sorted")
		return func(s site, in values) value {
			x := s.flat(in[0])
			if x.DType != array.Float64 {
				x = s.Convert(x, array.Float32)
			}
			places := s.Search(ir.LE, table(s.calc, x.DType, boundaries, len(boundaries)), x)
			return s.Lengths().Reshape(s.Where(s.Ne(x, x), len(boundaries), places), s.dims(in[0]))
		}
	})
	defineSeveral("Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2", unique)
	defineSeveral("ListDiff", func(n *node.Node) several {
		dtype := n.DType("out_idx")
		return func(s site, in values) values {
			requireRank(in[0], 1, "x")
			requireRank(in[1], 1, "y")
			absent := s.full(array.Bool, 1, in[0].Len())
			if in[1].Len() > 0 {
				sorted := s.Sort(0, in[1])[0]
				absent = s.Ne(in[0], s.Take(sorted, 0, s.Search(ir.LT, sorted, in[0])))
			}
			kept := s.c.Positions(absent)
			return values{s.TakeInRange(in[0], 0, kept), s.Convert(kept, dtype)}
		}
	})
}

// top is topK where k, or a length of x, may be open.
func (b calc) top(x value, k open.Size) values {
	if x.Rank() == 0 || k.IsConst() && !b.AnyOpen(x) {
		return b.topK(x, k.Bound())
	}
	if x.Len() == 0 || k.Is(0) {
		b.Lengths().Pin("its result is empty", append(b.dims(x), k)...)
	}
	b.Lengths().AtMost(k, last(b.dims(x)), "the last axis does not have %v elements, but %v")
	indices := b.Top(b.Where(b.Eq(x, 0), 0, x), k)
	return values{b.TakeAlong(x, -1, indices), indices}
}

// topK takes both zeros to be equal, which the IR's total order does not.
func (b calc) topK(x value, k int) values {
	require(x.Rank() > 0 && k >= 0 && k <= last(x.Shape), "the last axis of %v does not have %d elements", x.Shape, k)
	if !x.DType.Is(array.Float) || x.Len() == 0 {
		return b.Emit(ir.TopK, ir.TopKSpec{K: k}, values{x})
	}
	indices := b.Emit(ir.TopK, ir.TopKSpec{K: k}, values{b.Where(b.Eq(x, 0), 0, x)})[1]
	return values{b.TakeAlong(x, -1, indices), indices}
}

// inTopK is false for a target that is out of range, and for a row that is not finite.
func (b calc) inTopK(scores, targets, k value) value {
	requireRank(scores, 2, "the predictions")
	requireShape(targets, scores.Shape[:1], "the targets")
	if scores.Len() == 0 {
		return b.full(array.Bool, 0, targets.Shape...)
	}
	compose.RequireCount(array.Int32, scores.Shape[1])
	better := b.sum(b.Convert(b.Gt(scores, b.TakeAlong(scores, 1, b.ExpandDims(targets, 1))), array.Int32), 1)
	valid := b.And(b.within(targets, scores.Shape[1]), b.Reduce(ir.And, b.Apply(ir.IsFinite, scores), 1))
	return b.And(valid, b.Lt(b.Convert(better, k.DType), k))
}

// unique keeps slices in the order of their first occurrence.
func unique(n *node.Node) several {
	dtype, outputs := n.DType("out_idx"), n.NumOutputs()
	return func(s site, in values) values {
		x, axis := in[0], 0
		if len(in) > 1 && in[1].Len() > 0 {
			axis = s.axis(in[1], x.Rank())
		} else {
			requireRank(x, 1, "the input")
		}
		d := s.c.Unique(x, axis, false)
		return values{s.TakeInRange(x, axis, d.First), s.Convert(d.Which, dtype), s.Convert(d.Counts, dtype)}[:outputs]
	}
}
