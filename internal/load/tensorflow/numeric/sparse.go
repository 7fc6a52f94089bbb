package numeric

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// A sparse tensor is three dense ones: a row of coordinates for each entry, the entries, and the shape.
// The number of entries may be open, and the shape may come from data. This file has the ops between sparse and dense tensors.

func init() {
	define("SparseToDense", func(n *node.Node) single {
		validate := n.Bool("validate_indices")
		return func(s site, in values) value {
			s.Lengths().PinShapes("it is a shape", in[1])
			shape, indices := s.shape(in[1]), in[0]
			if indices.Rank() < 2 {
				indices = s.Lengths().Reshape(indices, []open.Size{open.Product(s.dims(indices)), open.Const(1)})
			}
			at := s.checkedAxes(indices, shape)
			if validate && indices.Shape[0] > 1 {
				places := s.places(indices, at, shape)
				s.c.Check(s.Lt(s.delayed(places, 0, 1, false, -1), places), "the indices %v are repeated or out of order", indices)
			}
			entries := in[2]
			if entries.Rank() > 0 {
				entries = s.conform(entries, s.dims(indices)[:1], "the entries")
			}
			return s.scatterEntries(0, s.Lengths().Splat(s.scalar(in[3]), shape), entries, indices, at)
		}
	})
	plain("SparseTensorDenseAdd", func(s site, in values) value {
		x := s.sparse(in)
		dense := s.conform(in[3], s.shape(in[2]), "the dense operand")
		return s.scatterEntries(ir.Add, dense, x.entries, x.indices, s.checkedAxes(x.indices, s.dims(dense)))
	})
	define("SparseTensorDenseMatMul", sparseMatMul)
	for name, monoid := range map[string]ir.Kind{"SparseReduceSum": ir.Add, "SparseReduceMax": ir.Max} {
		define(name, func(n *node.Node) single {
			keep := n.Bool("keep_dims")
			return func(s site, in values) value { return s.reduceToDense(monoid, s.sparse(in), in[3], keep) }
		})
	}
	for name, kind := range map[string]ir.Kind{"SparseDenseCwiseAdd": ir.Add, "SparseDenseCwiseMul": ir.Mul, "SparseDenseCwiseDiv": ir.Div} {
		plain(name, func(s site, in values) value {
			x := s.sparse(in)
			return s.Do(kind, x.entries, s.beneath(x, in[3]))
		})
	}
	define("SparseBincount", func(n *node.Node) single {
		binary := n.Bool("binary_output")
		return func(s site, in values) value {
			x := s.sparse(in)
			require(len(x.shape) == 1 || len(x.shape) == 2, "the values must be a vector or a matrix")
			if len(x.shape) == 1 {
				return s.bincount(x.entries, s.length(in[3]), in[4], binary)
			}
			rows, height := s.Item(x.indices, 1, 0), s.c.Length(x.shape[0])
			s.checkWithin("the row", rows, height)
			return s.countInRows(x.entries, rows, []open.Size{height, s.length(in[3])}, in[4], binary)
		}
	})
}

// sparse is a sparse tensor whose parts fit each other.
type sparse struct {
	indices, entries value
	shape            []open.Size
}

// sparse takes a sparse tensor from the first three of in.
func (s site) sparse(in values) sparse {
	x := sparse{indices: in[0], shape: s.denseShape(in[2])}
	s.requireCoordinates(x.indices, len(x.shape))
	x.entries = s.conform(in[1], s.dims(x.indices)[:1], "the entries")
	return x
}

// denseShape reads a sparse tensor's shape, which need not be one that memory could hold.
func (s site) denseShape(x value) []open.Size {
	requireRank(x, 1, "the shape")
	s.Fix(x, 0)
	s.c.Check(s.Ge(x, 0), "the sizes %v must not be negative", x)
	return s.numbers(x)
}

func (s site) requireCoordinates(indices value, rank int) {
	compose.Require(indices.DType, array.Integer)
	requireRank(indices, 2, "the indices")
	s.Fix(indices, 1)
	require(indices.Shape[1] == rank, "indices of shape %v do not suit a tensor of rank %d", indices.Shape, rank)
}

// checkedAxes checks rows of coordinates, and gives those of each axis as Int64.
func (s site) checkedAxes(indices value, shape []open.Size) values {
	s.requireCoordinates(indices, len(shape))
	at := s.unstack(s.Convert(indices, array.Int64), 1)
	for axis, index := range at {
		s.checkWithin(fmt.Sprintf("on axis %d, the index", axis), index, shape[axis])
	}
	return at
}

// places gives the row-major positions of indices, whose columns are at.
func (b calc) places(indices value, at values, shape []open.Size) value {
	places := b.filled(array.Int64, 0, b.dim(indices, 0))
	for axis, index := range at {
		places = b.Add(b.Mul(places, b.limit(shape[axis], places)), index)
	}
	return places
}

// scatterEntries is scatter with a coordinate for each axis of dense, which may have none.
func (b calc) scatterEntries(kind ir.Kind, dense, entries, indices value, at values) value {
	if len(at) > 0 {
		return b.scatter(kind, dense, entries, at...)
	}
	return b.Reshape(b.scatter(kind, b.Reshape(dense, 1), entries, b.filled(array.Int32, 0, b.dim(indices, 0))))
}

func sparseMatMul(n *node.Node) single {
	adjointLeft, adjointRight := n.Bool("adjoint_a"), n.Bool("adjoint_b")
	return func(s site, in values) value {
		requireRank(in[3], 2, "the dense operand")
		x, dense := s.sparse(in), s.adjointIf(adjointRight, in[3])
		require(len(x.shape) == 2, "the sparse operand must have rank 2, not %d", len(x.shape))
		at := s.unstack(x.indices, 1)
		if adjointLeft {
			x.entries = s.Conj(x.entries)
			slices.Reverse(at)
			slices.Reverse(x.shape)
		}
		s.Lengths().Equate(x.shape[1], s.dim(dense, 0), "the left operand has %v columns but the right has %v rows")
		terms := s.Mul(s.gather(dense, at[1], 0, 0), s.ExpandDims(x.entries, 1))
		return ScatterRows(s.c, ir.Add, s.filled(dense.DType, 0, s.c.Length(x.shape[0]), s.dim(dense, 1)), at[0], terms)
	}
}

// keptAxes lists the axes that a reduction of x leaves, and those that it takes. An axis may be named twice.
func (s site) keptAxes(x sparse, axes value) (kept, reduced []int) {
	require(axes.Rank() <= 1, "the axes must be a vector, not of shape %v", axes.Shape)
	s.Lengths().PinShapes("it lists axes", axes)
	rank := len(x.shape)
	kept = ir.OtherAxes(rank, ir.Each(s.ints(axes), func(axis int) int { return compose.Axis(axis, rank) }))
	return kept, ir.OtherAxes(rank, kept)
}

// reduceToDense reduces only the entries. Where there is none, even a maximum is 0.
func (s site) reduceToDense(monoid ir.Kind, x sparse, axes value, keep bool) value {
	kept, reduced := s.keptAxes(x, axes)
	shape, indices := ir.Each(ir.Pick(x.shape, kept), s.c.Length), s.columns(x.indices, kept)
	at, wide := s.checkedAxes(indices, shape), s.Widen(x.entries)
	start := s.Lengths().Splat(s.Constant(ir.Identity(monoid, wide.DType)), shape)
	y := s.scatterEntries(monoid, start, wide, indices, at)
	if monoid != ir.Add {
		y = s.Where(s.Gt(s.scatterEntries(0, s.filled(array.Int32, 0, shape...), s.Scalar(array.Int32, 1), indices, at), 0), y, 0)
	}
	if keep {
		y = s.ExpandDims(y, reduced...)
	}
	return s.Convert(y, x.entries.DType)
}

// columns takes the coordinates of some axes.
func (b calc) columns(indices value, axes []int) value {
	return b.fromColumns(indices, ir.Pick(b.unstack(indices, 1), axes))
}

// fromColumns makes rows of coordinates, as many as like has.
func (b calc) fromColumns(like value, at values) value {
	if len(at) == 0 {
		return b.filled(array.Int64, 0, b.dim(like, 0), open.Size{})
	}
	return b.stack(1, at...)
}

// beneath gives, for each entry of x, the element in its place of a dense tensor that broadcasts to x.
func (s site) beneath(x sparse, dense value) value {
	extra := len(x.shape) - dense.Rank()
	require(extra >= 0, "the dense operand, of shape %v, must broadcast to a tensor of rank %d", dense.Shape, len(x.shape))
	at := s.checkedAxes(x.indices, x.shape)[extra:]
	for axis, length := range s.dims(dense) {
		own, wanted := s.Lengths().Scalar(array.Int64, length), s.Lengths().Scalar(array.Int64, x.shape[extra+axis])
		s.c.Check(s.Or(s.Eq(own, 1), s.Eq(own, wanted)), "the dense operand's length %v does not broadcast to %v", own, wanted)
		at[axis] = s.Min(at[axis], s.Sub(own, 1))
	}
	switch {
	case dense.Len() == 0 || x.entries.Len() == 0:
		return s.FullLike(x.entries, 0)
	case dense.Rank() == 0:
		return dense
	default:
		return s.At(dense, at)
	}
}
