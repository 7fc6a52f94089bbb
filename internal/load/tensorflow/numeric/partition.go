package numeric

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	defineSeveral("DynamicPartition", func(n *node.Node) several {
		parts := n.NumOutputs()
		return func(s site, in values) values {
			rows, _ := s.rowsOf(in[0], in[1])
			return ir.Each(s.placesOfParts(in[1], parts), func(places value) value { return s.TakeInRange(rows, 0, places) })
		}
	})
	plain("DynamicStitch ParallelDynamicStitch", dynamicStitch)
}

// MostOpenParts bounds the parts whose lengths stay open. Each has room for all rows, and takes a pass over them.
const MostOpenParts = 16

// PlacesOfParts is the first half of a DynamicPartition. From its second input it gives the rows of each part.
func PlacesOfParts(c *dataflow.Context) { c.Return(at(c).placesOfParts(c.In(0), c.NumOut())...) }

// Part is the second half. It takes the two inputs and the rows of one part.
func Part(c *dataflow.Context) {
	rows, _ := at(c).rowsOf(c.In(0), c.In(1))
	c.Return(c.TakeInRange(rows, 0, c.In(2)))
}

func (s site) placesOfParts(ids value, parts int) values {
	s.checkIndices("the partition", ids, parts)
	ids = s.flat(ids)
	if s.c.KeepsOpen() && parts <= MostOpenParts {
		return ir.Each(ir.Axes(parts), func(part int) value { return s.c.Positions(s.Eq(ids, part)) })
	}
	// One cut gives all sizes. A stable sort then puts each part in one piece.
	ids = s.Clamp(ids, 0, parts-1)
	sizes := s.ints(s.counts(ids, open.Const(parts)))
	return s.splitInto(s.ArgSort(ids, 0), 0, slices.Clone(sizes))
}

// StitchOfParts is a DynamicStitch whose indices are all the parts of a tensor, which is one more input.
func StitchOfParts(c *dataflow.Context) {
	s, n := at(c), c.NumIn()/2
	in, whole := c.Ins()[:2*n], c.In(2*n)
	if !c.IsRange(whole) {
		c.Return(dynamicStitch(s, in))
		return
	}
	var joined value
	for i := range n {
		rows, places := s.rowsOf(in[n+i], in[i])
		if joined == nil {
			joined = s.filled(rows.DType, 0, ir.With(s.dims(rows), 0, s.dim(whole, 0))...)
		}
		joined = s.scatter(0, joined, s.conform(rows, ir.With(s.dims(joined), 0, s.dim(places, 0)), "the data"), places)
	}
	c.Return(joined)
}

func dynamicStitch(s site, in values) value {
	n := len(in) / 2
	parts, places := make(values, n), make(values, n)
	for i := range n {
		parts[i], places[i] = s.rowsOf(in[n+i], in[i])
	}
	ids, rows := s.Join(0, places, false), s.Join(0, parts, false)
	if shape := s.stitchedShape(ids, rows); shape != nil {
		return s.Lengths().Vector(rows.DType, shape)
	}
	return ScatterRows(s.c, 0, s.filled(rows.DType, 0, ir.With(s.dims(rows), 0, s.lengthAfter(ids))...), ids, rows)
}

// stitchedShape stitches a vector of lengths at constant places, as the gradient of a reduction does. It is nil for anything else.
func (s site) stitchedShape(ids, lengths value) (shape []open.Size) {
	sizes, places := s.Lengths().Spelled(lengths), s.c.Known(ids)
	if sizes == nil || places == nil || lengths.Rank() != 1 || !lengths.DType.Is(array.Integer) {
		return nil
	}
	for i, size := range sizes {
		place := places.Int(i)
		if place < 0 || place >= int64(len(sizes)) {
			return nil
		}
		shape = append(shape, make([]open.Size, max(int(place)+1-len(shape), 0))...)
		shape[place] = size
	}
	return shape
}
