package ir

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
)

// The methods here spell common ops briefly, and emit nothing where the op would change nothing.

// Apply emits an elementwise op that has no attribute.
func (b *Builder) Apply(kind Kind, args ...*Value) *Value { return b.Op(kind, nil, args...) }

// Constant emits a, which must not change afterwards. Strings that are spelled out come from a step.
func (b *Builder) Constant(a *array.Array) *Value {
	if a.Strings != nil {
		return b.Op(HostCall, StringsHost(a))
	}
	return b.Op(Constant, Literal{Array: a})
}

// Scalar emits x as a constant of rank 0.
func (b *Builder) Scalar(dtype array.DType, x float64) *Value {
	return b.Constant(array.Scalar(dtype, x))
}

// Full emits an array whose elements are all x.
func (b *Builder) Full(t array.Type, x float64) *Value { return b.Splat(b.Scalar(t.DType, x), t.Shape) }

// Splat broadcasts a scalar.
func (b *Builder) Splat(scalar *Value, shape []int) *Value { return b.Broadcast(scalar, shape, nil) }

// Iota emits an array whose elements are their own index along axis.
func (b *Builder) Iota(t array.Type, axis int) *Value { return b.Op(Iota, IotaSpec{t, axis}) }

// Compare emits a comparison in the element type's usual order.
func (b *Builder) Compare(direction Direction, x, y *Value) *Value {
	return b.Op(Compare, Comparison{Direction: direction}, x, y)
}

// Convert changes x's element type.
func (b *Builder) Convert(x *Value, dtype array.DType) *Value {
	if x.DType == dtype {
		return x
	}
	return b.Op(Convert, ElementType(dtype), x)
}

// Broadcast expands x to shape; axes holds the result's axis for each of x's.
func (b *Builder) Broadcast(x *Value, shape, axes []int) *Value {
	if slices.Equal(x.Shape, shape) && slices.Equal(axes, Axes(x.Rank())) {
		return x
	}
	return b.Op(Broadcast, BroadcastSpec{Shape: shape, Axes: axes}, x)
}

// Reshape gives x's elements another shape.
func (b *Builder) Reshape(x *Value, shape ...int) *Value {
	if slices.Equal(x.Shape, shape) {
		return x
	}
	return b.Op(Reshape, Shape(shape), x)
}

// Transpose makes axis perm[i] of x the result's axis i.
func (b *Builder) Transpose(x *Value, perm ...int) *Value {
	if slices.Equal(perm, Axes(x.Rank())) {
		return x
	}
	return b.Op(Transpose, Permutation(perm), x)
}

// MoveAxis moves one axis of x and keeps the others in order.
func (b *Builder) MoveAxis(x *Value, from, to int) *Value {
	return b.Transpose(x, slices.Insert(OtherAxes(x.Rank(), []int{from}), to, from)...)
}

// Slice takes the box from start up to limit.
func (b *Builder) Slice(x *Value, start, limit []int) *Value {
	if slices.Equal(limit, x.Shape) && slices.Equal(start, make([]int, x.Rank())) {
		return x
	}
	return b.Op(Slice, SliceSpec{start, limit, Repeat(1, x.Rank())}, x)
}

// SliceAxis takes start up to limit along one axis.
func (b *Builder) SliceAxis(x *Value, axis, start, limit int) *Value {
	return b.Slice(x, With(make([]int, x.Rank()), axis, start), With(x.Shape, axis, limit))
}

// PadTo adds zeros to the end of each axis of x.
func (b *Builder) PadTo(x *Value, shape []int) *Value {
	if slices.Equal(x.Shape, shape) {
		return x
	}
	none, high := make([]int, x.Rank()), slices.Clone(shape)
	for axis, dim := range x.Shape {
		high[axis] -= dim
	}
	return b.Op(Pad, PadSpec{Low: none, High: high, Interior: none}, x, b.Scalar(x.DType, 0))
}

// Concat joins xs along an axis.
func (b *Builder) Concat(axis int, xs ...*Value) *Value {
	if len(xs) == 1 && axis >= 0 && axis < xs[0].Rank() {
		return xs[0]
	}
	return b.Op(Concat, Axis(axis), xs...)
}

// Combiner builds the region that applies a binary op to two scalars.
func (b *Builder) Combiner(kind Kind, dtype array.DType) *Region {
	return b.Region(Repeat(array.Of(dtype), 2), func(p []*Value) []*Value { return []*Value{b.Apply(kind, p[0], p[1])} })
}

// Overwriter builds the combiner that keeps its second operand: a Scatter's update.
func (b *Builder) Overwriter(dtype array.DType) *Region {
	return b.Region(Repeat(array.Of(dtype), 2), func(p []*Value) []*Value { return p[1:] })
}

// Reduce folds x along axes with a monoid, from its identity.
func (b *Builder) Reduce(monoid Kind, x *Value, axes ...int) *Value {
	return b.Emit(Reduce, AxisList(axes), []*Value{x, b.Constant(Identity(monoid, x.DType))}, b.Combiner(monoid, x.DType))[0]
}

// Slide folds each position of a window on x with a monoid, from its identity.
func (b *Builder) Slide(monoid Kind, x *Value, w Window) *Value {
	return b.Emit(ReduceWindow, w, []*Value{x, b.Constant(Identity(monoid, x.DType))}, b.Combiner(monoid, x.DType))[0]
}

// While emits a loop over state.
func (b *Builder) While(state []*Value, cond func([]*Value) *Value, body func([]*Value) []*Value) []*Value {
	test := b.overState(state, func(p []*Value) []*Value { return []*Value{cond(p)} })
	return b.Emit(While, nil, state, test, b.overState(state, body))
}

// overState builds a region of a loop.
func (b *Builder) overState(state []*Value, body func(params []*Value) []*Value) *Region {
	return b.Region(Types(state), func(params []*Value) []*Value {
		if b.Interceptor != nil {
			b.Interceptor.Carry(params, state)
		}
		return body(params)
	})
}

// For emits a loop of n trips, which body counts with an Int32 scalar.
func (b *Builder) For(n int, state []*Value, body func(i *Value, state []*Value) []*Value) []*Value {
	return b.ForValue(func() *Value { return b.Scalar(array.Int32, float64(n)) }, state, body)
}

// ForValue is For with as many trips as the Int32 scalar that n emits.
func (b *Builder) ForValue(n func() *Value, state []*Value, body func(i *Value, state []*Value) []*Value) []*Value {
	return b.While(slices.Concat([]*Value{b.Scalar(array.Int32, 0)}, state),
		func(p []*Value) *Value { return b.Compare(LT, p[0], n()) },
		func(p []*Value) []*Value {
			next := body(p[0], p[1:])
			return slices.Concat([]*Value{b.Apply(Add, p[0], b.Scalar(array.Int32, 1))}, next)
		})[1:]
}

// If emits a branch on a Bool scalar.
func (b *Builder) If(pred *Value, then, otherwise func() []*Value) []*Value {
	b.Open()
	ifTrue := b.Close(then()...)
	b.Open()
	return b.Emit(Case, nil, []*Value{pred}, b.Close(otherwise()...), ifTrue)
}
