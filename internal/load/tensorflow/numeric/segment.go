package numeric

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	for name, monoid := range map[string]ir.Kind{
		"UnsortedSegmentSum SegmentSumV2": ir.Add, "UnsortedSegmentProd SegmentProdV2": ir.Mul,
		"UnsortedSegmentMax SegmentMaxV2": ir.Max, "UnsortedSegmentMin SegmentMinV2": ir.Min,
	} {
		plain(name, func(s site, in values) value {
			n := s.length(in[2])
			if in[1].Len() > 0 { // Negative ids drop their rows.
				most := s.all(ir.Max, s.index(in[1]))
				limit := s.limit(n, most)
				s.c.Check(s.Lt(most, limit), "the segment id %v is not in [0, %v)", most, limit)
			}
			return s.segments(monoid, in[0], in[1], n, finite(ir.Identity(monoid, in[0].DType)))
		})
	}
	for name, monoid := range map[string]ir.Kind{"SegmentSum": ir.Add, "SegmentProd": ir.Mul, "SegmentMax": ir.Max, "SegmentMin": ir.Min} {
		plain(name, func(s site, in values) value {
			n := s.sortedSegments(in[1], nil)
			result := s.segments(monoid, in[0], in[1], n, ir.Identity(monoid, in[0].DType))
			if monoid == ir.Max || monoid == ir.Min {
				return s.Where(s.leadingLike(s.Gt(s.counts(in[1], n), 0), result), result, 0)
			}
			return result
		})
	}
	plain("SegmentMean", func(s site, in values) value { return s.pooled(byCount, in[0], in[1], s.sortedSegments(in[1], nil)) })
	sparseSegments("SparseSegmentSum SparseSegmentSumWithNumSegments", "SparseSegmentSumGrad SparseSegmentSumGradV2", nil)
	sparseSegments("SparseSegmentMean SparseSegmentMeanWithNumSegments", "SparseSegmentMeanGrad SparseSegmentMeanGradV2", byCount)
	sparseSegments("SparseSegmentSqrtN SparseSegmentSqrtNWithNumSegments", "SparseSegmentSqrtNGrad SparseSegmentSqrtNGradV2", calc.Sqrt)

	plain("Bincount", func(s site, in values) value {
		weights := in[2]
		if weights.Len() > 0 {
			weights = s.conform(weights, s.dims(in[0]), "the weights")
		}
		return s.bincount(s.flat(in[0]), s.length(in[1]), s.flat(weights), false)
	})
	define("DenseBincount", func(n *node.Node) single {
		binary := n.Bool("binary_output")
		return func(s site, in values) value { return s.bincount(in[0], s.length(in[1]), in[2], binary) }
	})
	typed("HistogramFixedWidth", "dtype", func(s site, in values) value {
		requireShape(in[1], []int{2}, "the range")
		n, ends := s.count(in[2]), s.unstack(in[1], 0)
		require(n > 0, "needs a bin")
		s.c.Check(s.Lt(ends[0], ends[1]), "the range %v is empty", in[1])
		s.c.Check(s.Eq(in[0], in[0]), "a histogram cannot count NaN")
		wide := s.convertAll(array.Float64, s.Sub(s.Max(in[0], ends[0]), ends[0]), ends[0], ends[1])
		width := s.Sub(s.Div(wide[2], n), s.Div(wide[1], n))
		return s.counts(s.Convert(s.Min(s.Div(wide[0], width), n-1), array.Int32), open.Const(n))
	})
}

// finite replaces an infinite scalar with the nearest float.
func finite(a *array.Array) *array.Array {
	if a.DType.Is(array.Float) && math.IsInf(a.Float(0), 0) {
		return array.ScalarBits(a.DType, a.Bits(0)-1)
	}
	return a
}

// segments combines the slices of x that have the same id, from an initial scalar.
func (b calc) segments(monoid ir.Kind, x, ids value, n open.Size, initial *array.Array) value {
	rows, ids := b.rowsOf(x, ids)
	start := b.Lengths().Splat(b.Widen(b.Constant(initial)), ir.With(b.dims(rows), 0, n))
	return b.Convert(b.scatter(monoid, start, b.Widen(rows), ids), x.DType)
}

func (b calc) counts(ids value, n open.Size) value {
	compose.RequireCount(array.Int32, ids.Len())
	return b.scatter(ir.Add, b.filled(array.Int32, 0, n), b.Scalar(array.Int32, 1), ids)
}

// sortedSegments checks sorted ids and gives the number of segments, which the last id implies unless it is given.
func (s site) sortedSegments(ids, given value) (n open.Size) {
	requireRank(ids, 1, "the segment ids")
	switch {
	case given != nil:
		n = s.length(given)
	case ids.Len() > 0:
		n = s.lengthAfter(ids)
	}
	if ids.Len() > 1 {
		s.c.Check(s.Le(s.delayed(ids, 0, 1, false, math.MinInt32), ids), "the segment ids %v are not sorted", ids)
	}
	s.checkWithin("the segment id", ids, n)
	return n
}

// A divisor gives what a segment's sum is divided by, from its size. nil stands for 1.
type divisor func(b calc, count value) value

func byCount(_ calc, count value) value { return count }

// scaled divides each row by the divisor of its segment.
func (b calc) scaled(by divisor, rows, ids value) value {
	if by == nil {
		return rows
	}
	sizes := b.Convert(b.Max(b.counts(ids, b.dim(rows, 0)), 1), rows.DType)
	return b.Div(rows, b.leadingLike(by(b, sizes), rows))
}

func (b calc) pooled(by divisor, x, ids value, n open.Size) value {
	wide := b.Widen(x)
	return b.Convert(b.scaled(by, b.segments(ir.Add, wide, ids, n, ir.Identity(ir.Add, wide.DType)), ids), x.DType)
}

// sparseSegments defines ops that pool chosen rows, and their gradients.
func sparseSegments(names, gradients string, by divisor) {
	define(names, func(n *node.Node) single {
		n.Ignore("sparse_gradient")
		return func(s site, in values) value {
			indices := s.conform(in[1], s.dims(in[2]), "the indices")
			segments := s.sortedSegments(in[2], append(slices.Clip(in), nil)[3])
			return s.pooled(by, s.gather(in[0], indices, 0, 0), in[2], segments)
		}
	})
	defineSeveral(gradients, func(n *node.Node) several {
		onlyUsedRows := n.NumOutputs() == 2
		return func(s site, in values) values {
			require(in[0].Rank() > 0, "the gradient must have rows")
			indices, length := in[1], s.count(in[3])
			s.checkIndices("the index", indices, length)
			rows := s.gather(s.scaled(by, in[0], in[2]), in[2], 0, 0)
			if !onlyUsedRows {
				return values{s.pooled(nil, rows, indices, open.Const(length))}
			}
			sorted := s.Sort(0, indices)[0]
			used := s.TakeInRange(sorted, 0, s.c.Positions(s.Ne(sorted, s.delayed(sorted, 0, 1, false, -1))))
			return values{s.pooled(nil, rows, s.Search(ir.LT, used, indices), s.dim(used, 0)), used}
		}
	})
}

// bincount counts each row of ids, with weights unless those are empty.
func (s site) bincount(ids value, n open.Size, weights value, binary bool) value {
	require(ids.Rank() <= 2, "the values must be a vector or a matrix")
	if ids.Rank() == 2 {
		return s.countInRows(ids, s.Lengths().Iota(array.Int32, s.dims(ids), 0), []open.Size{s.dim(ids, 0), n}, weights, binary)
	}
	return s.countInRows(ids, nil, []open.Size{n}, weights, binary)
}

// countInRows is bincount with the row of each id, or nil if the result is a vector.
func (s site) countInRows(ids, rows value, shape []open.Size, weights value, binary bool) value {
	s.c.Check(s.Ge(ids, 0), "the values %v must not be negative", ids)
	kind, coordinates := ir.Add, values{ids}
	if rows != nil {
		coordinates = values{rows, ids}
	}
	if binary {
		kind = 0
	}
	if binary || weights.Len() == 0 {
		weights = s.filled(weights.DType, 1, s.dims(ids)...)
	}
	weights = s.conform(weights, s.dims(ids), "the weights")
	return s.scatter(kind, s.filled(weights.DType, 0, shape...), weights, coordinates...)
}
