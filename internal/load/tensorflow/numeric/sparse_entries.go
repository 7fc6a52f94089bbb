package numeric

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// The ops from sparse tensors to sparse tensors. They find entries by sorting their coordinates, so that their cost does not depend on the shape.

func init() {
	plainSeveral("SparseReorder", func(s site, in values) values { return s.parts(s.reordered(s.sparse(in)))[:2] })
	plainSeveral("SparseReshape", sparseReshape)
	plain("SparseSoftmax", func(s site, in values) value {
		x := s.reordered(s.sparse(in))
		compose.Require(x.entries.DType, array.Float)
		require(len(x.shape) > 1, "the input must have rank 2 or more, not %d", len(x.shape))
		rows := s.distinct(s.columns(x.indices, ir.Axes(len(x.shape)-1))).Which
		ofRow := func(monoid ir.Kind, y value) value {
			return s.TakeInRange(s.segments(monoid, y, rows, s.dim(rows, 0), ir.Identity(monoid, y.DType)), 0, rows)
		}
		wide := s.Widen(x.entries)
		powers := s.Exp(s.Sub(wide, ofRow(ir.Max, s.c.Stop(wide))))
		return s.Convert(s.Div(powers, ofRow(ir.Add, powers)), x.entries.DType)
	})
	for name, monoid := range map[string]ir.Kind{"SparseReduceSumSparse": ir.Add, "SparseReduceMaxSparse": ir.Max} {
		defineSeveral(name, func(n *node.Node) several {
			keep := n.Bool("keep_dims")
			return func(s site, in values) values { return s.parts(s.reduceEntries(monoid, s.sparse(in), in[3], keep)) }
		})
	}
	plainSeveral("SparseAdd", sparseAdd)
	for name, kind := range map[string]ir.Kind{"SparseSparseMaximum": ir.Max, "SparseSparseMinimum": ir.Min} {
		plainSeveral(name, func(s site, in values) values {
			union, other, _ := s.union(s.sparse(in), s.sparse(in[3:]))
			return values{union.indices, s.Do(kind, union.entries, other)}
		})
	}
	defineSeveral("SparseConcat", sparseConcat)
	plainSeveral("SparseSlice", func(s site, in values) values {
		return s.parts(s.inBox(s.sparse(in), s.denseShape(in[3]), s.denseShape(in[4])))
	})
	defineSeveral("SparseSplit", sparseSplit)
	plainSeveral("SparseFillEmptyRows", func(s site, in values) values {
		x := s.sparse(in)
		require(len(x.shape) > 0, "a sparse tensor needs an axis")
		return s.fillEmptyRows(x, in[3])
	})
	plainSeveral("SparseFillEmptyRowsGrad RaggedFillEmptyRowsGrad", func(s site, in values) values {
		requireRank(in[0], 1, "the positions")
		requireRank(in[1], 1, "the gradient")
		added := s.Eq(s.counts(in[0], s.dim(in[1], 0)), 0)
		return values{s.gather(in[1], in[0], 0, 0), s.sum(s.Where(added, in[1], 0), 0)}
	})
	plainSeveral("SparseAddGrad", func(s site, in values) values {
		return values{s.entriesAt(in[1], in[3], in[0]), s.entriesAt(in[2], in[3], in[0])}
	})
	plain("SparseSliceGrad", func(s site, in values) value { return s.entriesAt(s.Sub(in[1], in[2]), in[3], in[0]) })

	constant("SparseConcat SparseSparseMaximum SparseSparseMinimum", nil, []int{1})
}

// parts gives x as an op's three outputs.
func (b calc) parts(x sparse) values {
	return values{x.indices, x.entries, b.Lengths().Vector(array.Int64, x.shape)}
}

func (b calc) pickEntries(x sparse, which value) sparse {
	return sparse{b.TakeInRange(x.indices, 0, which), b.TakeInRange(x.entries, 0, which), x.shape}
}

// reordered sorts the entries into row-major order.
func (b calc) reordered(x sparse) sparse {
	if x.indices.Len() == 0 {
		return x
	}
	return b.pickEntries(x, b.SortRows(x.indices))
}

// distinct groups equal rows of coordinates, in row-major order.
func (s site) distinct(indices value) dataflow.Distinct {
	if indices.Shape[1] == 0 {
		indices = s.filled(array.Int64, 0, s.dim(indices, 0), open.Const(1))
	}
	return s.c.Unique(indices, 0, true)
}

func sparseReshape(s site, in values) values {
	from := s.denseShape(in[1])
	requireRank(in[2], 1, "the new shape")
	s.Fix(in[2], 0)
	places, shape := s.places(in[0], s.checkedAxes(in[0], from), from), s.c.Target(in[2])
	require(len(shape) > 0, "a sparse tensor needs an axis")
	if at := slices.IndexFunc(shape, func(n open.Size) bool { return n.Is(-1) }); at >= 0 {
		rest := open.Product(slices.Delete(slices.Clone(shape), at, at+1))
		s.Lengths().AtMost(open.Const(1), rest, "to infer a length, the others must make at least %v element, not %v")
		shape[at] = s.Lengths().Div(open.Product(from), rest)
	}
	for _, length := range shape {
		s.Lengths().AtMost(open.Size{}, length, "a dimension must be at least %v, not %v")
	}
	s.Lengths().Equate(open.Product(from), open.Product(shape), "%v elements do not fill a shape of %v")
	at := make(values, len(shape))
	for axis, length := range slices.Backward(shape) {
		n := s.Max(s.Lengths().Scalar(array.Int64, length), 1)
		at[axis], places = s.Do(ir.Rem, places, n), s.Div(places, n)
	}
	return values{s.stack(1, at...), s.Lengths().Vector(array.Int64, shape)}
}

func (s site) reduceEntries(monoid ir.Kind, x sparse, axes value, keep bool) sparse {
	kept, reduced := s.keptAxes(x, axes)
	at, shape := s.unstack(x.indices, 1), x.shape
	for _, axis := range reduced {
		at[axis], shape[axis] = s.FullLike(at[axis], 0), open.Const(1)
	}
	if !keep {
		at, shape = ir.Pick(at, kept), ir.Pick(shape, kept)
	}
	indices := s.fromColumns(x.indices, at)
	groups := s.distinct(indices)
	entries := s.segments(monoid, x.entries, groups.Which, s.dim(groups.First, 0), ir.Identity(monoid, x.entries.DType))
	return sparse{s.TakeInRange(indices, 0, groups.First), entries, shape}
}

// merged groups the rows of two matrices of coordinates together, and gives the group of each row of either.
func (s site) merged(x, y value) (indices, ofX, ofY value) {
	requireRank(x, 2, "the indices")
	s.Fix(x, 1)
	s.requireCoordinates(y, x.Shape[1])
	both := s.Concat(0, x, y)
	groups, lengths := s.distinct(both), s.Lengths()
	return s.TakeInRange(both, 0, groups.First),
		lengths.Slice(groups.Which, 0, open.Size{}, s.dim(x, 0), 1), lengths.Slice(groups.Which, 0, s.dim(x, 0), s.dim(y, 0), 1)
}

// union gives x with zeros where only y has entries, and the entries of y in the same places. It marks those that both have.
func (s site) union(x, y sparse) (_ sparse, other, shared value) {
	s.requireSameShape(x.shape, y.shape)
	indices, ofX, ofY := s.merged(x.indices, y.indices)
	n := s.dim(indices, 0)
	shared = s.And(s.Gt(s.counts(ofX, n), 0), s.Gt(s.counts(ofY, n), 0))
	return sparse{indices, s.pooled(nil, x.entries, ofX, n), x.shape}, s.pooled(nil, y.entries, ofY, n), shared
}

func (b calc) requireSameShape(x, y []open.Size) {
	require(len(x) == len(y), "the operands have the ranks %d and %d", len(x), len(y))
	for axis := range x {
		b.Lengths().Equate(x[axis], y[axis], "the operands' shapes differ, with the lengths %v and %v")
	}
}

// entriesAt looks up a sparse tensor at the wanted coordinates.
func (s site) entriesAt(wanted, indices, entries value) value {
	all, ofWanted, ofOwn := s.merged(wanted, indices)
	requireRank(entries, 1, "the gradient")
	return s.TakeInRange(s.pooled(nil, entries, ofOwn, s.dim(all, 0)), 0, ofWanted)
}

// sparseAdd drops a sum of two entries whose magnitude is below a threshold.
func sparseAdd(s site, in values) values {
	sum, other, shared := s.union(s.sparse(in), s.sparse(in[3:]))
	sum.entries = s.Add(sum.entries, other)
	if threshold := s.scalar(in[6]); s.c.Known(threshold) == nil || s.c.Float(threshold) > 0 {
		sum = s.pickEntries(sum, s.c.Positions(s.Not(s.And(shared, s.Lt(s.Abs(s.c.Stop(sum.entries)), threshold)))))
	}
	return s.parts(sum)
}

func sparseConcat(n *node.Node) several {
	along := n.Int("concat_dim")
	return func(s site, in values) values {
		count := len(in) / 3
		require(count > 0, "needs a tensor")
		var indices, entries values
		shape := s.denseShape(in[2*count])
		axis := compose.Axis(along, len(shape))
		shape[axis] = open.Size{}
		for i := range count {
			x := s.sparse(values{in[i], in[count+i], in[2*count+i]})
			require(len(x.shape) == len(shape), "the operands have the ranks %d and %d", len(shape), len(x.shape))
			s.requireSameShape(ir.With(shape, axis, x.shape[axis]), x.shape)
			offset := s.Lengths().Vector(array.Int64, ir.With(make([]open.Size, len(shape)), axis, shape[axis]))
			indices, entries = append(indices, s.Add(x.indices, offset)), append(entries, x.entries)
			shape[axis] = shape[axis].Plus(x.shape[axis])
		}
		return s.parts(s.reordered(sparse{s.Concat(0, indices...), s.Concat(0, entries...), shape}))
	}
}

// inBox takes the entries within a box, which may reach past the end.
func (s site) inBox(x sparse, start, size []open.Size) sparse {
	require(len(start) == len(x.shape) && len(size) == len(x.shape), "a tensor of rank %d needs as many starts and sizes", len(x.shape))
	lengths, shape := s.Lengths(), make([]open.Size, len(size))
	for axis := range shape {
		shape[axis] = lengths.Max(lengths.Min(x.shape[axis].Minus(start[axis]), size[axis]), open.Size{})
	}
	moved := s.Sub(x.indices, lengths.Vector(array.Int64, start))
	inside := s.Reduce(ir.And, s.within(moved, lengths.Vector(array.Int64, size)), 1)
	return s.pickEntries(sparse{moved, x.entries, shape}, s.c.Positions(inside))
}

// sparseSplit makes the first pieces longer by one, if they cannot all be equal.
func sparseSplit(n *node.Node) several {
	count := n.Int("num_split")
	return func(s site, in values) values {
		x, lengths := s.sparse(in[1:]), s.Lengths()
		axis := s.axis(in[0], len(x.shape))
		require(count > 0, "needs a piece")
		lengths.AtMost(open.Const(count), x.shape[axis], "%v pieces cannot be made of the length %v")
		out, start := make(values, 3*count), make([]open.Size, len(x.shape))
		for i := range count {
			size := lengths.CeilDiv(x.shape[axis].Add(-i), count)
			piece := s.parts(s.inBox(x, start, ir.With(x.shape, axis, size)))
			out[i], out[count+i], out[2*count+i], start[axis] = piece[0], piece[1], piece[2], start[axis].Plus(size)
		}
		return out
	}
}

// fillEmptyRows gives each row that has no entry one in its first column, and sorts the entries by row.
// It also marks the rows that were empty, and gives the new position of each old entry.
func (s site) fillEmptyRows(x sparse, fill value) values {
	rows, height := s.Item(x.indices, 1, 0), s.c.Length(x.shape[0])
	s.checkWithin("the row", rows, height)
	isEmpty := s.Eq(s.counts(rows, height), 0)
	empty := s.Convert(s.c.Positions(isEmpty), rows.DType)
	added := s.PadAxis(s.ExpandDims(empty, 1), 1, 0, len(x.shape)-1, s.Scalar(rows.DType, 0))
	order := s.ArgSort(s.Concat(0, rows, empty), 0)
	filled := s.pickEntries(sparse{s.Concat(0, x.indices, added), s.Concat(0, x.entries, s.Lengths().Splat(s.scalar(fill), s.dims(empty))), x.shape}, order)
	moved := s.Lengths().Slice(s.ArgSort(order, 0), 0, open.Size{}, s.dim(rows, 0), 1)
	return values{filled.indices, filled.entries, isEmpty, s.Convert(moved, array.Int64)}
}
