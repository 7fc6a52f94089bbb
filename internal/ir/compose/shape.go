package compose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// ReshapeTo reshapes x. One dimension may be -1, and is then inferred.
func (b Builder) ReshapeTo(x *ir.Value, dims []int) *ir.Value {
	shape := slices.Clone(dims)
	open := slices.Index(shape, -1)
	if open >= 0 {
		shape[open] = 1
	}
	if array.Of(array.Bool, shape...).Check() != nil {
		fail("%v is no valid shape", dims)
	}
	if known := array.Count(shape); open >= 0 && known > 0 {
		shape[open] = x.Len() / known
	}
	if array.Count(shape) != x.Len() {
		fail("%d elements do not fill the shape %v", x.Len(), dims)
	}
	return b.Reshape(x, shape...)
}

// ReshapeDims is ReshapeTo for a true shape.
func (b Builder) ReshapeDims(x *ir.Value, dims []open.Size) *ir.Value {
	if !b.AnyOpen(x) && open.AllConst(dims) {
		return b.ReshapeTo(x, open.Bounds(dims))
	}
	lengths := b.Lengths()
	shape := lengths.Infer(x, dims)
	if slices.ContainsFunc(shape, func(s open.Size) bool { return s.IsConst() && s.Bound() < 0 }) {
		fail("%v is no valid shape", dims)
	}
	return lengths.Reshape(x, shape)
}

// InferAmongZeros replaces a -1 in dims that also hold a 0, for a reshape from a shape. With no elements any
// length would do, and it picks what the other dimensions would leave if none were 0.
func InferAmongZeros(from, dims []int) []int {
	open := slices.Index(dims, -1)
	if open < 0 || !slices.Contains(dims, 0) {
		return dims
	}
	filled := func(shape []int) int {
		return max(array.Count(slices.DeleteFunc(slices.Clone(shape), func(dim int) bool { return dim < 1 })), 1)
	}
	return ir.With(dims, open, filled(from)/filled(dims))
}

// ExpandDims inserts axes of length 1, at the given axes of the result.
func (b Builder) ExpandDims(x *ir.Value, axes ...int) *ir.Value {
	shape := ir.Repeat(1, x.Rank()+len(axes))
	for i, axis := range ir.OtherAxes(len(shape), Axes(axes, len(shape))) {
		shape[axis] = x.Shape[i]
	}
	return b.Reshape(x, shape...)
}

// Squeeze removes axes of length 1: those given, or else all.
func (b Builder) Squeeze(x *ir.Value, axes ...int) *ir.Value {
	var dropped []int
	for _, axis := range AxesOrAll(axes, x.Rank()) {
		if length := b.Lengths().Dim(x, axis); !length.IsConst() {
			if single, known := b.Lengths().Equal(length, open.Const(1)); single || !known || len(axes) > 0 {
				b.Lengths().Pin("it may have to be 1", length)
			}
		}
		if x.Shape[axis] == 1 {
			dropped = append(dropped, axis)
		} else if len(axes) > 0 {
			fail("axis %d has length %d, not 1", axis, x.Shape[axis])
		}
	}
	return b.Reshape(x, ir.Pick(x.Shape, ir.OtherAxes(x.Rank(), dropped))...)
}

// Permute transposes x; with no axes it reverses them.
func (b Builder) Permute(x *ir.Value, axes []int) *ir.Value {
	perm := Axes(axes, x.Rank())
	if len(axes) == 0 {
		perm = ir.Axes(x.Rank())
		slices.Reverse(perm)
	}
	return b.Transpose(x, perm...)
}

// Strided takes every step-th element from start up to limit, which count from the end if negative.
func (b Builder) Strided(x *ir.Value, axis, start, limit, step int) *ir.Value {
	axis = Axis(axis, x.Rank())
	if lengths := b.Lengths(); !lengths.Dim(x, axis).IsConst() {
		length := lengths.Dim(x, axis)
		if bound := x.Shape[axis]; step < 1 || step > bound || min(start, limit) < -bound || max(start, limit) > bound {
			lengths.Pin("the slice is out of range", length)
		}
		first, last := lengths.FromEnd(open.Const(start), length), lengths.FromEnd(open.Const(limit), length)
		for _, pair := range [][2]open.Size{{{}, first}, {first, last}, {last, length}} {
			lengths.AtMost(pair[0], pair[1], "the slice is out of range: %v is above %v")
		}
		return lengths.Slice(x, axis, first, lengths.CeilDiv(last.Minus(first), step), step)
	}
	fromEnd := func(i int) int {
		if i < 0 {
			return i + x.Shape[axis]
		}
		return i
	}
	return b.Op(ir.Slice, ir.SliceSpec{
		Start:  ir.With(make([]int, x.Rank()), axis, fromEnd(start)),
		Limit:  ir.With(x.Shape, axis, fromEnd(limit)),
		Stride: ir.With(ir.Repeat(1, x.Rank()), axis, step),
	}, x)
}

// Item takes one position of an axis, and drops the axis.
func (b Builder) Item(x *ir.Value, axis, i int) *ir.Value {
	axis = Axis(axis, x.Rank())
	return b.Squeeze(b.SliceAxis(x, axis, i, i+1), axis)
}

// Split cuts x into equal parts.
func (b Builder) Split(x *ir.Value, axis, parts int) []*ir.Value {
	axis = Axis(axis, x.Rank())
	b.Lengths().PinAxes("it splits that axis", x, axis)
	if parts < 1 || x.Shape[axis]%parts != 0 {
		fail("a length of %d does not divide into %d parts", x.Shape[axis], parts)
	}
	pieces, size := make([]*ir.Value, parts), x.Shape[axis]/parts
	for i := range pieces {
		pieces[i] = b.SliceAxis(x, axis, i*size, (i+1)*size)
	}
	return pieces
}

// Join concatenates xs along an axis or, if stack, along a new one.
func (b Builder) Join(axis int, xs []*ir.Value, stack bool) *ir.Value {
	if len(xs) == 0 {
		fail("needs at least one tensor")
	}
	xs = slices.Clone(xs)
	if stack {
		for i, x := range xs {
			xs[i] = b.ExpandDims(x, axis)
		}
	}
	return b.Concat(Axis(axis, xs[0].Rank()), xs...)
}

// PadAxis pads one axis with a scalar.
func (b Builder) PadAxis(x *ir.Value, axis, before, after int, fill *ir.Value) *ir.Value {
	axis = Axis(axis, x.Rank())
	none := make([]int, x.Rank())
	return b.Op(ir.Pad, ir.PadSpec{Low: ir.With(none, axis, before), High: ir.With(none, axis, after), Interior: none}, x, fill)
}

// Roll rotates x along an axis, towards its end.
func (b Builder) Roll(x *ir.Value, axis, shift int) *ir.Value {
	axis = Axis(axis, x.Rank())
	b.Lengths().PinAxes("it rolls that axis", x, axis)
	n := x.Shape[axis]
	if n == 0 {
		return x
	}
	cut := (n - shift%n) % n
	return b.Concat(axis, b.SliceAxis(x, axis, cut, n), b.SliceAxis(x, axis, 0, cut))
}

// Band zeroes the elements of matrices for which "column relation row+diagonal" is false.
func (b Builder) Band(x *ir.Value, relation ir.Direction, diagonal int) *ir.Value {
	if x.Rank() < 2 {
		fail("needs matrices")
	}
	kept := b.Test(relation, b.Diagonals(x.Shape[x.Rank()-2], x.Shape[x.Rank()-1]), b.Scalar(array.Int32, float64(diagonal)))
	return b.Where(kept, x, b.Scalar(x.DType, 0))
}

// Diagonals numbers each element of a matrix by its diagonal: its column less its row.
func (b Builder) Diagonals(rows, columns int) *ir.Value {
	grid := array.Of(array.Int32, rows, columns)
	return b.Apply(ir.Sub, b.Iota(grid, 1), b.Iota(grid, 0))
}

// CompareRowWithColumn marks, in a stack of matrices of this shape, the elements whose row is in a relation to their column.
func (b Builder) CompareRowWithColumn(relation ir.Direction, shape []int) *ir.Value {
	t := array.Of(array.Int32, shape...)
	return b.Compare(relation, b.Iota(t, t.Rank()-2), b.Iota(t, t.Rank()-1))
}
