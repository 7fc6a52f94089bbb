package lists

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

// The operations here move many elements between a list and a tensor.

func (l *list) stack(hint func() partialShape) *ir.Value {
	length := l.c.Size(l.length)
	if !length.IsConst() {
		buffer, lengths := l.buffer(hint), l.c.Lengths()
		return lengths.Slice(buffer, 0, open.Size{}, lengths.Clamp(length, open.Size{}, open.Const(buffer.Shape[0])), 1)
	}
	n := length.Bound()
	if n < 0 || n > l.room() && !l.apart && !isRepeated(l.rows) {
		l.c.Invalid("a list cannot have %d elements", n)
	}
	return l.c.SliceAxis(l.buffer(hint), 0, 0, n)
}

func requireVector(c *dataflow.Context, x *ir.Value, what string) {
	if x.Rank() != 1 {
		c.Invalid("the %s must be a vector, not %v", what, x.Type)
	}
}

func (l *list) gather(indices *ir.Value, hint func() partialShape) *ir.Value {
	c := l.c
	requireVector(c, indices, "indices")
	if l.apart {
		all := l.items
		var picked []dataflow.Value
		for _, i := range c.Ints(indices) {
			picked = append(picked, all[l.position(i)])
		}
		l.items = picked
		return l.buffer(hint)
	}
	checked, buffer := l.indices(indices), l.buffer(hint)
	buffer = padRows(c, buffer, max(buffer.Shape[0], indices.Len()))
	if !c.Lengths().IsOpen(indices) && c.IsRange(indices) {
		return c.SliceAxis(buffer, 0, 0, indices.Len())
	}
	return c.Take(buffer, 0, checked)
}

// end is one more than the greatest of indices.
func (l *list) end(indices *ir.Value) *ir.Value {
	c := l.c
	return c.Add(c.Max(c.Reduce(ir.Max, c.Index32(indices), ir.Axes(indices.Rank())...), -1), 1)
}

// scatter replaces the elements at indices with the rows of x or, for a monoid, combines them.
func (l *list) scatter(monoid ir.Kind, indices, x *ir.Value) {
	c := l.c
	requireVector(c, indices, "indices")
	if pair := []*ir.Value{x, indices}; x.Rank() > 0 {
		c.Lengths().Match(pair, open.Axis{Of: 0}, open.Axis{Of: 1})
		x, indices = pair[0], pair[1]
	}
	if x.Rank() == 0 || x.Shape[0] != indices.Len() {
		c.Invalid("it needs a row for each of %d indices, not %v", indices.Len(), x.Type)
	}
	l.admit(zeroRow(c, x))
	if l.apart {
		for row, i := range c.Ints(indices) {
			l.combine(monoid, l.number(l.position(i)), rowOf(c, x, l.number(row)).(*ir.Value))
		}
		return
	}
	checked := l.indices(indices)
	_, blank := l.rows.(dataflow.Blank)
	if blank {
		l.rows = zeroRows(c, l.room(), zeroRow(c, x))
	}
	buffer := l.buffer(noHint)
	switch {
	case blank && x.Shape[0] <= l.room() && !c.Lengths().IsOpen(indices) && c.IsRange(indices):
		l.rows = padRows(c, x, l.room())
	case l.room() == 0:
		l.rows = buffer
	default:
		l.rows = c.ScatterAt(monoid, buffer, x, []*ir.Value{checked})
	}
}

// combine is set or, for a monoid, applies that to the element and x.
func (l *list) combine(monoid ir.Kind, index, x *ir.Value) {
	if monoid != 0 {
		if old, ok := l.get(index).(*ir.Value); ok && old.DType == x.DType && sameLengths(l.c, l.c.Dims(old), l.c.Dims(x)) {
			x = l.c.Apply(monoid, old, x)
		}
	}
	l.set(index, x)
}

// concat joins the elements on their first axis, and also gives their lengths on it.
func (l *list) concat(hint func() partialShape) (joined, lengths *ir.Value) {
	c := l.c
	if l.apart && len(l.items) > 0 {
		parts := l.elements(hint)
		joined = c.Join(0, parts, false)
		return joined, c.Lengths().Vector(array.Int64, ir.Each(parts, func(part *ir.Value) open.Size { return c.Dim(part, 0) }))
	}
	x := l.stack(hint)
	if x.Rank() < 2 {
		c.Invalid("scalars cannot be concatenated")
	}
	shape, tracker := c.Dims(x), c.Lengths()
	joined = tracker.Reshape(x, slices.Replace(c.Dims(x), 0, 2, shape[0].Times(shape[1])))
	return joined, tracker.Splat(tracker.Scalar(array.Int64, shape[1]), shape[:1])
}

// split sets the first elements to pieces of x, of these lengths.
func (l *list) split(monoid ir.Kind, x *ir.Value, lengths []int) {
	c, total := l.c, 0
	c.Lengths().PinShapes("it splits the tensor into a list", x)
	for _, n := range lengths {
		total += n
		if n < 0 || total < 0 {
			c.Invalid("the lengths %v are out of range", lengths)
		}
	}
	if x.Rank() == 0 || total != x.Shape[0] {
		c.Invalid("the lengths %v do not add up to the rows of %v", lengths, x.Type)
	}
	if len(lengths) > 0 && slices.Min(lengths) == slices.Max(lengths) {
		rows := c.Reshape(x, slices.Concat([]int{len(lengths), lengths[0]}, x.Shape[1:])...)
		l.scatter(monoid, c.Iota(array.Of(array.Int32, len(lengths)), 0), rows)
		return
	}
	start := 0
	for i, n := range lengths {
		l.combine(monoid, l.number(i), c.SliceAxis(x, 0, start, start+n))
		start += n
	}
}

// append adds the elements of another list.
func (l *list) append(other *list) {
	l.spell()
	l.separate()
	other.separate()
	l.items = append(l.items, other.items...)
}
