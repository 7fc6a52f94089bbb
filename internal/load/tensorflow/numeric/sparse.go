package numeric

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// A sparse tensor is three dense ones: a row of coordinates for each entry, the entries, and the shape.

func init() {
	define("SparseToDense", func(n *node.Node) single {
		validate := n.Bool("validate_indices")
		return func(s site, in values) value {
			shape, indices := s.sizes(in[1]), in[0]
			if indices.Rank() < 2 {
				indices = s.Reshape(indices, indices.Len(), 1)
			}
			places := s.places(indices, shape)
			if validate && places.Len() > 1 {
				s.c.Check(s.Lt(s.Strided(places, 0, 0, -1, 1), s.SliceAxis(places, 0, 1, places.Len())), "the indices %v are repeated or out of order", indices)
			}
			return s.Reshape(s.scatter(0, s.Splat(s.scalar(in[3]), []int{array.Count(shape)}), in[2], places), shape...)
		}
	})
	plain("SparseTensorDenseAdd", func(s site, in values) value {
		dense := in[3]
		requireShape(dense, s.sizes(in[2]), "the dense operand")
		return s.Reshape(s.scatter(ir.Add, s.flat(dense), in[1], s.places(in[0], dense.Shape)), dense.Shape...)
	})
	define("SparseTensorDenseMatMul", func(n *node.Node) single {
		adjointLeft, adjointRight := n.Bool("adjoint_a"), n.Bool("adjoint_b")
		return func(s site, in values) value {
			requireRank(in[3], 2, "the dense operand")
			requireShape(in[0], []int{in[1].Len(), 2}, "the indices")
			requireShape(in[2], []int{2}, "the shape")
			entries, at, shape, dense := in[1], s.unstack(in[0], 1), slices.Clone(s.sizes(in[2])), s.adjointIf(adjointRight, in[3])
			if adjointLeft {
				entries = s.Conj(entries)
				slices.Reverse(at)
				slices.Reverse(shape)
			}
			require(shape[1] == dense.Shape[0], "the left operand has %d columns but the right has %d rows", shape[1], dense.Shape[0])
			terms := s.Mul(s.gather(dense, at[1], 0, 0), s.ExpandDims(entries, 1))
			return ScatterRows(s.c, ir.Add, s.full(dense.DType, 0, shape[0], dense.Shape[1]), at[0], terms)
		}
	})
	plainSeveral("SparseReshape", func(s site, in values) values {
		from := s.sizes(in[1])
		shape := s.ReshapeTo(s.full(array.Bool, 0, from...), s.ints(in[2])).Shape
		require(len(shape) > 0, "a sparse tensor needs an axis")
		return values{s.stack(1, s.Unravel(s.places(in[0], from), shape)...), s.c.Vector(array.Int64, shape)}
	})
	plainSeveral("SparseReorder", func(s site, in values) values {
		order := s.ArgSort(s.places(in[0], s.sizes(in[2])), 0)
		requireShape(in[1], order.Shape, "the entries")
		return values{s.TakeInRange(in[0], 0, order), s.TakeInRange(in[1], 0, order)}
	})
	plainSeveral("SparseFillEmptyRows", fillEmptyRows)
}

// places checks rows of coordinates, and gives their row-major positions as Int64.
func (s site) places(indices value, shape []int) value {
	require(indices.Rank() == 2 && indices.Shape[1] == len(shape), "indices of shape %v do not suit the shape %v", indices.Shape, shape)
	places := s.full(array.Int64, 0, indices.Shape[0])
	for axis, index := range s.unstack(s.Convert(indices, array.Int64), 1) {
		s.checkIndices(fmt.Sprintf("on axis %d, the index", axis), index, shape[axis])
		places = s.Add(s.Mul(places, shape[axis]), index)
	}
	return places
}

// fillEmptyRows gives each row that has no entry one in its first column, and sorts the entries by row.
func fillEmptyRows(s site, in values) values {
	indices, entries := in[0], in[1]
	require(in[2].Rank() == 1 && in[2].Len() > 0, "a sparse tensor needs an axis")
	requireShape(indices, []int{entries.Len(), in[2].Len()}, "the indices")
	rows, height := s.Item(indices, 1, 0), s.count(s.Item(in[2], 0, 0))
	s.checkIndices("the row", rows, height)
	isEmpty := s.Eq(s.counts(rows, open.Const(height)), 0)
	empty := s.Convert(s.c.Positions(isEmpty), indices.DType)
	added := s.PadAxis(s.ExpandDims(empty, 1), 1, 0, in[2].Len()-1, s.Scalar(indices.DType, 0))
	order := s.ArgSort(s.Concat(0, rows, empty), 0)
	return values{
		s.TakeInRange(s.Concat(0, indices, added), 0, order), s.TakeInRange(s.Concat(0, entries, s.Splat(s.scalar(in[3]), empty.Shape)), 0, order),
		isEmpty, s.Convert(s.SliceAxis(s.ArgSort(order, 0), 0, 0, entries.Len()), array.Int64),
	}
}
