package dataflow

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/basic"
)

// Distinct describes the distinct slices of a tensor along an axis, with Int32 vectors.
type Distinct struct {
	First  *ir.Value // the position at which each first occurs
	Counts *ir.Value // how often each occurs
	Which  *ir.Value // for each slice of the tensor, the one that it equals
}

// Unique finds the distinct slices of x along an axis: in lexicographic order if sorted, and otherwise
// in that of their first occurrence. A slice with a NaN equals no other. Their number is a length, as that of Positions is.
func (c *Context) Unique(x *ir.Value, axis int, sorted bool) Distinct {
	if x.DType == array.String {
		x = c.Step(text.Must(basic.Rank{}), []*ir.Value{x}, Like(array.Int32, x))[0]
	}
	lengths, length := c.Lengths(), c.Dim(x, axis)
	if length.Is(0) {
		none := c.Full(array.Of(array.Int32, 0), 0)
		return Distinct{none, none, none}
	}
	c.Fix(x, ir.OtherAxes(x.Rank(), []int{axis})...)
	ordered := Tensors(c.Once(func() []Value {
		rows := c.Reshape(c.MoveAxis(x, axis, 0), x.Shape[axis], x.Len()/x.Shape[axis])
		order := c.SortRows(rows)
		rows = c.TakeInRange(rows, 0, order)
		differs := c.Reduce(ir.Or, c.Compare(ir.NE, rows, c.PadAxis(rows, 0, 1, -1, c.Scalar(x.DType, 0))), 1)
		return []Value{order, c.Or(differs, c.Eq(c.Iota(order.Type, 0), 0))}
	}))
	order, begins := ordered[0], ordered[1]
	starts := c.Positions(begins)
	counts := c.Apply(ir.Sub, c.PadAxis(starts, 0, -1, 1, lengths.Scalar(array.Int32, length)), starts)
	first, group := c.Take(order, 0, starts), c.Sub(c.Running(ir.Add, c.Convert(begins, array.Int32), 0), 1)
	undo := func(order, x *ir.Value) *ir.Value { return c.ScatterAt(0, c.FullLike(x, 0), x, []*ir.Value{order}) }
	if !sorted {
		met := c.ArgSort(first, 0)
		first, counts = c.Take(first, 0, met), c.Take(counts, 0, met)
		group = c.Take(undo(met, c.Iota(met.Type, 0)), 0, group)
	}
	return Distinct{First: first, Counts: counts, Which: undo(order, group)}
}
