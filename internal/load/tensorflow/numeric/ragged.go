package numeric

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// A ragged tensor is a flat list of values, and for each ragged axis the positions at which its rows start.

func init() {
	defineSeveral("RaggedRange", func(n *node.Node) several {
		dtype := n.DType("Tsplits")
		return func(s site, in values) values {
			in = s.Together(ir.Each(in, s.flat)...)
			lengths := s.rangeLength(in[0], in[1], in[2])
			s.c.Check(s.Ne(in[2], 0), "a step must not be zero")
			splits, rows, offsets := s.layOut(s.Max(lengths, 0), s.c.Measure)
			return values{s.Convert(splits, dtype), s.Add(s.TakeInRange(in[0], 0, rows), s.Mul(s.Convert(offsets, in[0].DType), s.TakeInRange(in[2], 0, rows)))}
		}
	})
	defineSeveral("RaggedGather", func(n *node.Node) several {
		outputs := n.NumOutputs()
		return func(s site, in values) (results values) {
			nested, flat, indices := in[:len(in)-2], in[len(in)-2], last(in)
			require(len(nested) > 0 && outputs == len(nested)+max(indices.Rank(), 1), "the ragged rank of the result does not suit the indices")
			if indices.Rank() > 1 {
				s.Lengths().PinShapes("its first axes become rows", indices)
			}
			for axis := 1; axis < indices.Rank(); axis++ {
				starts := s.Convert(s.iota(array.Count(indices.Shape[:axis])+1), nested[0].DType)
				results = append(results, s.Mul(starts, indices.Shape[axis]))
			}
			picked := s.flat(indices)
			for _, old := range nested {
				starts, lengths := s.rowsIn(old)
				starts, lengths = s.gather(starts, picked, 0, 0), s.gather(lengths, picked, 0, 0)
				measure := s.c.Measure // which a node may call only once
				if len(nested) > 1 {
					measure = func(total value) open.Size { return open.Const(s.count(total)) }
				}
				splits, rows, offsets := s.layOut(lengths, measure)
				results, picked = append(results, splits), s.Add(s.TakeInRange(starts, 0, rows), offsets)
			}
			return append(results, s.gather(flat, picked, 0, 0))
		}
	})
	define("RaggedTensorToTensor", raggedToDense)
	plainSeveral("RaggedTensorToSparse", raggedToSparse)
	define("RaggedBincount", func(n *node.Node) single {
		binary := n.Bool("binary_output")
		return func(s site, in values) value {
			requireRank(in[1], 1, "the values")
			starts, _ := s.rowsIn(in[0])
			return s.countInRows(in[1], s.rowsOfValues(in[0], s.dim(in[1], 0)), []open.Size{s.dim(starts, 0), s.length(in[2])}, in[3], binary)
		}
	})
	plainSeveral("RaggedFillEmptyRows", func(s site, in values) values {
		requireRank(in[0], 1, "the row ids")
		out := s.fillEmptyRows(s.sparse(values{s.ExpandDims(in[0], 1), in[1], s.ExpandDims(s.scalar(in[2]), 0)}), in[3])
		return ir.With(out, 0, s.Item(out[0], 1, 0))
	})
}

// rowsIn gives the start and the length of each row.
func (s site) rowsIn(splits value) (starts, lengths value) {
	require(splits.Rank() == 1 && splits.Len() > 0, "the splits must be a vector that is not empty, not of shape %v", splits.Shape)
	s.Lengths().AtMost(open.Const(1), s.dim(splits, 0), "there must be at least %v split, not %v")
	rows := s.c.Length(s.dim(splits, 0).Add(-1))
	starts = s.Lengths().Slice(splits, 0, open.Size{}, rows, 1)
	lengths = s.Sub(s.Lengths().Slice(splits, 0, open.Const(1), rows, 1), starts)
	s.c.Check(s.Ge(lengths, 0), "the splits %v are not sorted", splits)
	return starts, lengths
}

// splitsOf undoes rowsIn.
func (b calc) splitsOf(lengths value) value {
	return b.PadAxis(b.Running(ir.Add, lengths, 0), 0, 1, 0, b.Scalar(lengths.DType, 0))
}

// layOut puts rows of these lengths end to end. It gives their splits, and each element's row and place in the row.
func (s site) layOut(lengths value, measure func(total value) open.Size) (splits, rows, offsets value) {
	ends := s.Running(ir.Add, lengths, 0)
	splits = s.splitsOf(lengths)
	total := s.stretchOf(splits, 0, s.dim(ends, 0), open.Const(1))
	places := s.Lengths().Iota(ends.DType, []open.Size{measure(s.scalar(total))}, 0)
	rows = s.Search(ir.LE, ends, places)
	return splits, rows, s.Sub(places, s.TakeInRange(splits, 0, rows))
}

// rowsOfValues gives the row of each of n values, and checks that the splits cover them.
func (s site) rowsOfValues(splits value, n open.Size) value {
	_, lengths := s.rowsIn(splits)
	first, total := s.Reduce(ir.Min, splits, 0), s.Reduce(ir.Max, splits, 0)
	s.c.Check(s.And(s.Eq(first, 0), s.Eq(total, s.limit(n, total))), "the splits %v must run from 0 to %v", splits, s.limit(n, total))
	return s.Search(ir.LE, s.Running(ir.Add, lengths, 0), s.Lengths().Iota(splits.DType, []open.Size{n}, 0))
}

// longest is the greatest of lengths, of which none is above most.
func (s site) longest(lengths value, most open.Size) open.Size {
	return s.c.Length(s.c.Size(s.Clamp(s.all(ir.Max, lengths), 0, most.Bound())))
}

// raggedToSparse follows each value up through the ragged axes. Each of its elements becomes an entry.
func raggedToSparse(s site, in values) values {
	nested, flat := in[:len(in)-1], last(in)
	require(len(nested) > 0 && flat.Rank() > 0, "needs a ragged axis")
	s.Fix(flat, ir.Axes(flat.Rank())[1:]...)
	entries := s.Lengths().Reshape(flat, []open.Size{open.Product(s.dims(flat))})
	places, inner := s.Lengths().Iota(array.Int64, s.dims(entries), 0), max(array.Count(flat.Shape[1:]), 1)
	var at values
	if flat.Rank() > 1 {
		at = s.Unravel(s.Do(ir.Rem, places, inner), flat.Shape[1:])
	}
	places, shape, n := s.Div(places, inner), s.dims(flat)[1:], s.dim(flat, 0)
	for _, splits := range slices.Backward(nested) {
		splits = s.Convert(splits, array.Int64)
		starts, lengths := s.rowsIn(splits)
		rows := s.Convert(s.TakeInRange(s.rowsOfValues(splits, n), 0, places), array.Int64)
		at, shape = slices.Insert(at, 0, s.Sub(places, s.TakeInRange(starts, 0, rows))), slices.Insert(shape, 0, s.longest(lengths, n))
		places, n = rows, s.dim(starts, 0)
	}
	return s.parts(sparse{s.stack(1, slices.Insert(at, 0, places)...), entries, slices.Insert(shape, 0, n)})
}

func raggedToDense(n *node.Node) single {
	kinds := n.Texts("row_partition_types")
	for i, kind := range kinds {
		if kind != "ROW_SPLITS" && kind != map[bool]string{true: "FIRST_DIM_SIZE", false: "VALUE_ROWIDS"}[i == 0] {
			n.Refuse("row partition %q", kind)
		}
	}
	require(len(kinds) == n.NumInputs()-3 && len(kinds) > 0 && last(kinds) != "FIRST_DIM_SIZE", "needs a type for each row partition")
	return func(s site, in values) value {
		flat, partitions, kinds := in[1], in[3:], kinds
		require(flat.Rank() > 0, "the values cannot be a scalar")
		s.Fix(flat, ir.Axes(flat.Rank())[1:]...)
		var height open.Size
		if kinds[0] == "FIRST_DIM_SIZE" {
			height, partitions, kinds = s.length(partitions[0]), partitions[1:], kinds[1:]
		} else {
			starts, _ := s.rowsIn(partitions[0])
			height = s.dim(starts, 0)
		}
		shape := slices.Concat(ir.Repeat(open.Const(-1), len(kinds)+1), s.dims(flat)[1:])
		if in[0].Rank() > 0 {
			s.Fix(in[0], 0)
			wanted := s.c.Target(in[0])
			require(len(wanted) == len(shape) && slices.EqualFunc(wanted[len(kinds)+1:], shape[len(kinds)+1:], func(m, n open.Size) bool { return isUnset(m) || s.equal(m, n) }),
				"the shape %v does not suit values of %v", wanted, flat.Shape)
			copy(shape, wanted[:len(kinds)+1])
		}
		if isUnset(shape[0]) {
			shape[0] = height
		}
		places := s.Lengths().Iota(partitions[0].DType, shape[:1], 0)
		present := s.Lt(places, s.limit(height, places))
		for level, splits := range partitions {
			if kinds[level] == "VALUE_ROWIDS" {
				s.sortedSegments(splits, s.Lengths().Scalar(array.Int64, height))
				splits = s.Convert(s.Search(ir.LT, splits, s.Lengths().Iota(splits.DType, []open.Size{height.Add(1)}, 0)), splits.DType)
			}
			starts, lengths := s.rowsIn(splits)
			height = s.dim(flat, 0)
			if level+1 < len(kinds) && kinds[level] == "VALUE_ROWIDS" {
				height = s.dim(partitions[level], 0)
			} else if level+1 < len(kinds) && kinds[level+1] == "VALUE_ROWIDS" {
				height = open.Const(s.count(s.all(ir.Max, splits)))
			} else if level+1 < len(kinds) {
				height = open.Product(s.dims(partitions[level+1])).Add(-1)
			}
			if isUnset(shape[level+1]) {
				shape[level+1] = s.longest(lengths, height)
			}
			columns := s.Lengths().Iota(splits.DType, shape[level+1:level+2], 0)
			present = s.And(s.ExpandDims(present, -1), s.Lt(columns, s.ExpandDims(s.TakeInRange(lengths, 0, places), -1)))
			places = s.Add(s.ExpandDims(s.TakeInRange(starts, 0, places), -1), columns)
		}
		count := s.limit(s.dim(flat, 0), places)
		s.c.Check(s.Or(s.Not(present), s.within(places, count)), "the rows need more than the %v values", count)
		picked := s.TakeInRange(flat, 0, places)
		return s.Where(s.leadingLike(present, picked), picked, s.BroadcastTo(in[2], flat.Shape[1:]))
	}
}

func isUnset(length open.Size) bool { return length.IsConst() && length.Bound() < 0 }
