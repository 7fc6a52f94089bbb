package numeric

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	define("Gather", func(n *node.Node) single {
		n.Ignore("validate_indices") // TensorFlow checks them either way.
		return func(s site, in values) value { return s.gather(in[0], in[1], 0, 0) }
	})
	define("GatherV2", func(n *node.Node) single {
		batch := n.Int("batch_dims")
		return func(s site, in values) value { return s.gather(in[0], in[1], s.int(in[2]), batch) }
	})
	define("GatherNd", gatherNd)
	define("ScatterNd", func(n *node.Node) single {
		lenient := ignoresBadIndices(n)
		return func(s site, in values) value {
			return s.scatterNd(ir.Add, s.filled(in[1].DType, 0, s.shape(in[2])...), in[0], in[1], lenient)
		}
	})
	for names, kind := range map[string]ir.Kind{
		"TensorScatterUpdate": 0, "TensorScatterAdd ScatterNdNonAliasingAdd": ir.Add, "TensorScatterSub": ir.Sub,
		"TensorScatterMax": ir.Max, "TensorScatterMin": ir.Min,
	} {
		define(names, func(n *node.Node) single {
			lenient := ignoresBadIndices(n)
			return func(s site, in values) value { return s.scatterNd(kind, in[0], in[1], in[2], lenient) }
		})
	}
	for name, kind := range map[string]ir.Kind{"InplaceUpdate": 0, "InplaceAdd": ir.Add, "InplaceSub": ir.Sub} {
		plain(name, func(s site, in values) value {
			require(in[0].Rank() > 0, "needs rows")
			rows := s.FloorMod(in[1], s.Scalar(in[1].DType, float64(in[0].Shape[0])))
			return ScatterRows(s.c, kind, in[0], rows, in[2])
		})
	}
	plain("InvertPermutation", func(s site, in values) value {
		perm := in[0]
		requireRank(perm, 1, "the permutation")
		inverse := ScatterRows(s.c, 0, s.Full(perm.Type, -1), perm, s.Iota(perm.Type, 0))
		s.c.Check(s.Ge(inverse, 0), "%v repeats an index", perm)
		return inverse
	})
	plain("UnravelIndex", func(s site, in values) value {
		dims := s.sizes(in[1])
		require(len(dims) > 0 && slices.Min(dims) > 0, "the dimensions %v must be positive", dims)
		s.checkIndices("the index", in[0], array.Count(dims))
		return s.stack(0, s.Unravel(in[0], dims)...)
	})
	plain("Where", func(s site, in values) value {
		found := s.c.Positions(s.flat(s.Convert(in[0], array.Bool)))
		if in[0].Rank() == 0 || found.Len() == 0 {
			return s.filled(array.Int64, 0, s.dim(found, 0), open.Const(in[0].Rank()))
		}
		return s.Convert(s.stack(1, s.UnravelIn(found, s.dims(in[0]))...), array.Int64)
	})
}

// gather replaces an axis of x with the axes of indices. The first batch axes of both go together.
func (s site) gather(x, indices value, axis, batch int) value {
	axis = compose.Axis(axis, x.Rank())
	if batch < 0 {
		batch += indices.Rank()
	}
	x, indices = s.alignLeading(x, indices, batch)
	require(batch >= 0 && batch <= min(axis, indices.Rank()) && slices.Equal(x.Shape[:batch], indices.Shape[:batch]),
		"the shapes %v and %v do not share %d batch axes before axis %d", x.Shape, indices.Shape, batch, axis)
	shape := slices.Concat(x.Shape[:axis], indices.Shape[batch:], x.Shape[axis+1:])
	if array.Count(shape) == 0 {
		return s.filled(x.DType, 0, slices.Replace(s.dims(x), axis, axis+1, s.dims(indices)[batch:]...)...)
	}
	s.checkWithin("the index", indices, s.dim(x, axis))
	if x.Len() == 0 {
		s.Lengths().PinShapes("it gathers from an empty tensor", x, indices)
	}
	if batch == 0 || x.Len() == 0 {
		return s.Reshape(s.TakeInRange(x, axis, s.Reshape(indices, indices.Shape[batch:]...)), shape...)
	}
	batchAxes := ir.Axes(batch)
	listed := ir.Axes(axis + indices.Rank() - batch)[axis:]
	return s.Op(ir.Gather, ir.GatherSpec{
		Sizes: slices.Concat(ir.Repeat(1, batch), ir.With(x.Shape, axis, 1)[batch:]),
		Indexing: ir.Indexing{
			WindowAxes: ir.OtherAxes(len(shape), batchAxes, listed), CollapsedAxes: []int{axis}, IndexedAxes: []int{axis},
			OperandBatchAxes: batchAxes, IndexBatchAxes: batchAxes, VectorAxis: indices.Rank(),
		},
	}, x, indices)
}

func ignoresBadIndices(n *node.Node) bool {
	return n.Choice("bad_indices_policy", "", "DEFAULT", "ERROR", "IGNORE") == "IGNORE"
}

// coordinates splits the last axis of indices into an index for each leading axis of x.
func (s site) coordinates(x, indices value, lenient bool) values {
	if indices.Rank() > 0 {
		s.Fix(indices, indices.Rank()-1)
	}
	require(indices.Rank() > 0 && last(indices.Shape) <= x.Rank(), "indices of shape %v do not suit the shape %v", indices.Shape, x.Shape)
	coordinates := s.unstack(s.index(indices), -1)
	for axis, index := range coordinates {
		if !lenient {
			s.checkWithin(fmt.Sprintf("on axis %d, the index", axis), index, s.dim(x, axis))
		}
	}
	return coordinates
}

func gatherNd(n *node.Node) single {
	lenient := ignoresBadIndices(n)
	return func(s site, in values) value {
		x, coordinates := in[0], s.coordinates(in[0], in[1], lenient)
		shape := slices.Concat(s.dims(in[1])[:in[1].Rank()-1], s.dims(x)[len(coordinates):])
		switch {
		case len(coordinates) == 0:
			return s.Lengths().Broadcast(x, shape, ir.Axes(len(shape))[len(shape)-x.Rank():])
		case x.Len() == 0:
			return s.filled(x.DType, 0, shape...)
		}
		picked := s.At(x, coordinates)
		for axis, index := range coordinates {
			if lenient {
				picked = s.Where(s.leadingLike(s.within(index, s.limit(s.dim(x, axis), index)), picked), picked, 0)
			}
		}
		return picked
	}
}

func (s site) scatterNd(kind ir.Kind, x, indices, updates value, lenient bool) value {
	coordinates := s.coordinates(x, indices, lenient)
	listed := s.dims(indices)[:indices.Rank()-1]
	if indices.Len() == 0 && updates.Len() == 0 {
		return x
	}
	updates = s.conform(updates, slices.Concat(listed, s.dims(x)[len(coordinates):]), "the updates")
	if len(coordinates) == 0 {
		return s.Item(s.write(kind, s.ExpandDims(x, 0), updates, s.filled(array.Int32, 0, listed...)), 0, 0)
	}
	return s.write(kind, x, updates, coordinates...)
}

// write is scatter with TensorFlow's gradient.
func (s site) write(kind ir.Kind, x, updates value, coordinates ...value) value {
	if kind != 0 {
		return s.scatter(kind, x, updates, coordinates...)
	}
	return s.c.Update(kind, x, updates, coordinates)
}

// scatter combines updates into the leading axes of x, or replaces if kind is 0. It drops those out of range.
func (b calc) scatter(kind ir.Kind, x, updates value, coordinates ...value) value {
	if kind == ir.Sub {
		kind, updates = ir.Add, b.Neg(updates)
	}
	return b.ScatterAny(kind, x, updates, coordinates)
}

// ScatterRows combines updates, or one scalar, into the rows of x that indices name. A kind of 0 replaces.
func ScatterRows(c *dataflow.Context, kind ir.Kind, x, indices, updates *ir.Value) *ir.Value {
	s := at(c)
	require(x.Rank() > 0, "a scalar has no rows")
	if updates.Rank() > 0 {
		updates = s.conform(updates, slices.Concat(s.dims(indices), s.dims(x)[1:]), "the updates")
	}
	s.checkWithin("the index", indices, s.dim(x, 0))
	return s.write(kind, x, updates, indices)
}

// rowsOf makes a list of the slices of x, one for each of ids, and a vector of the ids.
func (b calc) rowsOf(x, ids value) (rows, listed value) {
	x, ids = b.alignLeading(x, ids, ids.Rank())
	require(ids.Rank() <= x.Rank() && slices.Equal(ids.Shape, x.Shape[:ids.Rank()]), "the shape %v does not start with %v", x.Shape, ids.Shape)
	count := []open.Size{open.Product(b.dims(ids))}
	return b.Lengths().Reshape(x, slices.Concat(count, b.dims(x)[ids.Rank():])), b.Lengths().Reshape(ids, count)
}
