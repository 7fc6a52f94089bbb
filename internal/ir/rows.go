package ir

import "slices"

// The methods here treat an array as a stack of rows: its slices on the first axis.

// Row emits one slice of x on its first axis, without that axis.
func (b *Builder) Row(x *Value, i int) *Value {
	return b.Reshape(b.SliceAxis(x, 0, i, i+1), x.Shape[1:]...)
}

// RowAt is Row for an integer scalar that is known only at run time, and is clamped into x.
func (b *Builder) RowAt(x, i *Value) *Value {
	return b.Reshape(b.Op(DynamicSlice, Shape(With(x.Shape, 0, 1)), slices.Concat([]*Value{x}, b.rowStart(x, i))...), x.Shape[1:]...)
}

// SetRowAt replaces what RowAt takes.
func (b *Builder) SetRowAt(x, i, row *Value) *Value {
	return b.Op(DynamicUpdateSlice, nil, slices.Concat([]*Value{x, b.Reshape(row, With(x.Shape, 0, 1)...)}, b.rowStart(x, i))...)
}

func (b *Builder) rowStart(x, i *Value) []*Value {
	return With(Repeat(b.Scalar(i.DType, 0), x.Rank()), 0, i)
}

// CutAxis divides an axis of x into n equal parts, and stacks them on a new first axis.
func (b *Builder) CutAxis(x *Value, axis, n int) *Value {
	return b.MoveAxis(b.Reshape(x, slices.Insert(With(x.Shape, axis, x.Shape[axis]/n), axis, n)...), axis, 0)
}

// JoinAxis undoes CutAxis: it joins the rows of x along one of their own axes.
func (b *Builder) JoinAxis(x *Value, axis int) *Value {
	return b.Reshape(b.MoveAxis(x, 0, axis), With(x.Shape[1:], axis, x.Shape[0]*x.Shape[axis+1])...)
}

// Stack makes rows of values of one type.
func (b *Builder) Stack(rows []*Value) *Value {
	lifted := make([]*Value, len(rows))
	for i, row := range rows {
		lifted[i] = b.Reshape(row, slices.Concat([]int{1}, row.Shape)...)
	}
	return b.Concat(0, lifted...)
}
