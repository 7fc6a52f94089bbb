package lists

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

// pfor keeps the lists of all examples as one, each of whose elements has a row for each example.
// The lowerings here take such a list apart by example, and put it together again.

// ByRow gives the buffer of a list with the examples on the first axis, or Blank if nothing has been set.
func ByRow(c *dataflow.Context) {
	l := listIn(c, c.Value(0))
	l.spell()
	if firstTensor(l.rows) == nil && !l.apart {
		c.ReturnValues(l.rows)
		return
	}
	c.Return(swapLeading(c, l.rows))
}

// WithRow gives a list like its first input, for the one example whose part of the buffer is the second.
func WithRow(c *dataflow.Context) {
	l := listIn(c, c.Value(0))
	l.spell()
	l.declareRows(1)
	if firstTensor(l.rows) != nil {
		l.rows = swapLeading(c, c.Value(1))
	}
	c.ReturnValues(l.value())
}

// WithoutRows gives a list like its input, for no example.
func WithoutRows(c *dataflow.Context) {
	l := listIn(c, c.Value(0))
	l.spell()
	l.declareRows(0)
	l.rows = mapTensors(l.rows, func(x *ir.Value) *ir.Value { return c.Lengths().Resize(x, ir.With(c.Dims(x), 1, open.Size{})) })
	c.ReturnValues(l.value())
}

func (l *list) declareRows(n int) {
	if dims := l.declared.dims(); len(dims) > 0 {
		l.declared = shapeOf(ir.With(dims, 0, n))
	}
}

// Nested gives a list as long as its first input. Its elements are lists, with an item for each example of the buffer that is the second.
func Nested(c *dataflow.Context) {
	l := listIn(c, c.Value(0))
	l.spell()
	l.rows, l.nested, l.declared = swapLeading(c, c.Value(1)), true, ""
	c.ReturnValues(l.value())
}

func swapLeading(c *dataflow.Context, buffer dataflow.Value) *ir.Value {
	x, ok := buffer.(*ir.Value)
	if !ok || x.Rank() < 2 {
		c.Unsupported("the list's elements have no row for each example")
	}
	return c.Op(ir.Transpose, ir.Permutation(slices.Concat([]int{1, 0}, ir.Axes(x.Rank())[2:])), x)
}

// prependAxes repeats each element along new first axes.
func (l *list) prependAxes(dims []open.Size) {
	c := l.c
	l.spell()
	if l.apart {
		c.Unsupported("the list's elements differ in shape")
	}
	if l.declared != "" {
		lengths := ir.Each(dims, func(dim open.Size) int {
			if dim.IsConst() {
				return dim.Bound()
			}
			return -1
		})
		l.declared = shapeOf(append(lengths, l.declared.dims()...))
	}
	l.rows = mapTensors(l.rows, func(x *ir.Value) *ir.Value {
		shape := slices.Insert(c.Dims(x), 1, dims...)
		return c.Lengths().Broadcast(x, shape, slices.Delete(ir.Axes(len(shape)), 1, 1+len(dims)))
	})
}
