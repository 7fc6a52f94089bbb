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
			splits, rows, offsets := s.layOut(s.Max(lengths, 0))
			return values{s.Convert(splits, dtype), s.Add(s.TakeInRange(in[0], 0, rows), s.Mul(s.Convert(offsets, in[0].DType), s.TakeInRange(in[2], 0, rows)))}
		}
	})
	defineSeveral("RaggedGather", func(n *node.Node) several {
		outputs := n.NumOutputs()
		return func(s site, in values) (results values) {
			nested, flat, indices := in[:len(in)-2], in[len(in)-2], last(in)
			require(len(nested) > 0 && outputs == len(nested)+max(indices.Rank(), 1), "the ragged rank of the result does not suit the indices")
			for axis := 1; axis < indices.Rank(); axis++ {
				starts := s.Convert(s.iota(array.Count(indices.Shape[:axis])+1), nested[0].DType)
				results = append(results, s.Mul(starts, indices.Shape[axis]))
			}
			picked := s.flat(indices)
			for _, old := range nested {
				starts, lengths := s.rowsIn(old)
				starts, lengths = s.gather(starts, picked, 0, 0), s.gather(lengths, picked, 0, 0)
				splits, rows, offsets := s.layOut(lengths)
				results, picked = append(results, splits), s.Add(s.TakeInRange(starts, 0, rows), offsets)
			}
			return append(results, s.gather(flat, picked, 0, 0))
		}
	})
	define("RaggedTensorToTensor", raggedToDense)
}

// rowsIn gives the start and the length of each row.
func (s site) rowsIn(splits value) (starts, lengths value) {
	require(splits.Rank() == 1 && splits.Len() > 0, "the splits must be a vector that is not empty, not of shape %v", splits.Shape)
	starts = s.SliceAxis(splits, 0, 0, splits.Len()-1)
	lengths = s.Sub(s.SliceAxis(splits, 0, 1, splits.Len()), starts)
	s.c.Check(s.Ge(lengths, 0), "the splits %v are not sorted", splits)
	return starts, lengths
}

// layOut puts rows of these lengths end to end. It gives their splits, and each element's row and place in the row.
func (s site) layOut(lengths value) (splits, rows, offsets value) {
	ends := s.Running(ir.Add, lengths, 0)
	splits = s.PadAxis(ends, 0, 1, 0, s.Scalar(ends.DType, 0))
	total := s.stretchOf(splits, 0, s.dim(ends, 0), open.Const(1))
	places := s.Lengths().Iota(ends.DType, []open.Size{s.c.Measure(s.scalar(total))}, 0)
	rows = s.Search(ir.LE, ends, places)
	return splits, rows, s.Sub(places, s.TakeInRange(splits, 0, rows))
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
		height := partitions[0].Len() - 1
		if kinds[0] == "FIRST_DIM_SIZE" {
			height, partitions, kinds = s.count(partitions[0]), partitions[1:], kinds[1:]
		}
		shape := slices.Concat(ir.Repeat(-1, len(kinds)+1), flat.Shape[1:])
		if in[0].Rank() > 0 {
			wanted := s.ints(in[0])
			require(len(wanted) == len(shape) && slices.EqualFunc(wanted[len(kinds)+1:], flat.Shape[1:], func(m, n int) bool { return m < 0 || m == n }),
				"the shape %v does not suit values of %v", wanted, flat.Shape)
			copy(shape, wanted[:len(kinds)+1])
		}
		if shape[0] < 0 {
			shape[0] = height
		}
		places := s.Iota(array.Of(partitions[0].DType, shape[0]), 0)
		present := s.Lt(places, height)
		for level, splits := range partitions {
			if kinds[level] == "VALUE_ROWIDS" {
				s.sortedSegments(splits, s.c.Integer(array.Int64, int64(height)))
				splits = s.Convert(s.Search(ir.LT, splits, s.Iota(array.Of(splits.DType, height+1), 0)), splits.DType)
			}
			starts, lengths := s.rowsIn(splits)
			height = partitions[level].Len()
			if kinds[level] == "ROW_SPLITS" && level+1 < len(kinds) && kinds[level+1] == "VALUE_ROWIDS" {
				height = s.count(s.Item(splits, 0, splits.Len()-1))
			}
			if shape[level+1] < 0 {
				shape[level+1] = max(s.int(s.all(ir.Max, lengths)), 0)
			}
			columns := s.Iota(array.Of(splits.DType, shape[level+1]), 0)
			present = s.And(s.ExpandDims(present, -1), s.Lt(columns, s.ExpandDims(s.TakeInRange(lengths, 0, places), -1)))
			places = s.Add(s.ExpandDims(s.TakeInRange(starts, 0, places), -1), columns)
		}
		s.c.Check(s.Or(s.Not(present), s.within(places, flat.Shape[0])), "the rows need more than the %d values", flat.Shape[0])
		return s.Where(s.leading(present, shape), s.TakeInRange(flat, 0, places), s.BroadcastTo(in[2], flat.Shape[1:]))
	}
}
