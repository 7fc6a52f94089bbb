// Package compose spells NumPy's operations in IR: broadcasting, negative axes and
// whatever takes more than one op. Arguments are the user's, so all are checked,
// and no slice is kept.
//
// An operation works on open lengths, or else pins them: it computes with no dimension that may be only a bound.
package compose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Builder adds the operations to an ir.Builder.
type Builder struct{ *ir.Builder }

// On returns the Builder that emits through b.
func On(b *ir.Builder) Builder { return Builder{b} }

// IR undoes On.
func (b Builder) IR() *ir.Builder { return b.Builder }

// Lengths is the Tracker of the Builder's open lengths. If it has none, that emits plain ops.
func (b Builder) Lengths() *open.Tracker { return open.Of(b.Builder) }

// AnyOpen reports whether any of xs has an open axis.
func (b Builder) AnyOpen(xs ...*ir.Value) bool {
	return b.Interceptor != nil && b.Lengths().AnyOpen(xs...)
}

// Fix pins some axes of x, whose dimensions the caller may then compute with.
func (b Builder) Fix(x *ir.Value, axes ...int) {
	b.Lengths().PinAxes("it needs a fixed length for that axis", x, axes...)
}

// Count emits the number of elements that x has along some axes together.
func (b Builder) Count(dtype array.DType, x *ir.Value, axes []int) *ir.Value {
	if !b.AnyOpen(x) {
		return b.Scalar(dtype, float64(array.Count(ir.Pick(x.Shape, axes))))
	}
	return b.Lengths().Scalar(dtype, open.Product(ir.Pick(b.Lengths().Dims(x), axes)))
}

func fail(format string, args ...any) { fault.Raise(fault.ErrInvalid, format, args...) }

// Require checks that an op applies to an element type.
func Require(dtype array.DType, class array.Class) {
	if dtype == array.String && !dtype.Is(class) {
		fail("does not apply to strings")
	} else if !dtype.Is(class) {
		fail("does not apply to %v: convert with Cast", dtype)
	}
}

// Axis resolves an axis, which counts from the end if it is negative.
func Axis(axis, rank int) int {
	if axis < -rank || axis >= rank {
		fail("axis %d is out of range for rank %d", axis, rank)
	}
	return (axis + rank) % rank
}

// Axes resolves distinct axes.
func Axes(axes []int, rank int) []int {
	resolved := make([]int, len(axes))
	for i, axis := range axes {
		resolved[i] = Axis(axis, rank)
		if slices.Contains(resolved[:i], resolved[i]) {
			fail("axis %d is given twice", axis)
		}
	}
	return resolved
}

// AxesOrAll resolves and sorts axes; none stands for all.
func AxesOrAll(axes []int, rank int) []int {
	if len(axes) == 0 {
		return ir.Axes(rank)
	}
	return slices.Sorted(slices.Values(Axes(axes, rank)))
}

// span lists n axes, from first on.
func span(first, n int) []int { return ir.Axes(first + n)[first:] }

// commonShape is the shape to which all of shapes broadcast.
func commonShape(shapes ...[]int) []int {
	var common []int
	for _, shape := range shapes {
		common = slices.Concat(ir.Repeat(1, max(len(shape)-len(common), 0)), common)
		tail := common[len(common)-len(shape):]
		for i, dim := range shape {
			if tail[i] == 1 {
				tail[i] = dim
			} else if dim != 1 && dim != tail[i] {
				fail("shapes do not broadcast: counted from the last axis, dimensions must be equal or 1")
			}
		}
	}
	return common
}

// commonDims is commonShape for two true shapes.
func (b Builder) commonDims(x, y []open.Size) []open.Size {
	if open.AllConst(x) && open.AllConst(y) {
		return open.Consts(commonShape(open.Bounds(x), open.Bounds(y))...)
	}
	common := slices.Concat(ir.Repeat(open.Const(1), max(len(y)-len(x), 0)), x)
	tail := common[len(common)-len(y):]
	for i, length := range y {
		tail[i] = b.Lengths().Common(tail[i], length)
	}
	return common
}

// BroadcastTo expands x to shape, with their last axes aligned.
func (b Builder) BroadcastTo(x *ir.Value, shape []int) *ir.Value {
	if x.Rank() > len(shape) {
		fail("cannot broadcast %v to %v", x.Type, shape)
	}
	return b.Broadcast(x, slices.Clone(shape), span(len(shape)-x.Rank(), x.Rank()))
}

// BroadcastLike is BroadcastTo for the true shape of another value.
func (b Builder) BroadcastLike(x, like *ir.Value) *ir.Value {
	return b.broadcastTo(x, b.Lengths().Dims(like))
}

func (b Builder) broadcastTo(x *ir.Value, shape []open.Size) *ir.Value {
	if x.Rank() > len(shape) {
		fail("cannot broadcast %v to %v", x.Type, shape)
	}
	return b.Lengths().Broadcast(x, shape, span(len(shape)-x.Rank(), x.Rank()))
}

// FullLike is Full for the true type of another value.
func (b Builder) FullLike(like *ir.Value, x float64) *ir.Value {
	return b.BroadcastLike(b.Scalar(like.DType, x), like)
}

// Trips is For with a number of trips that may be open.
func (b Builder) Trips(n open.Size, state []*ir.Value, body func(i *ir.Value, state []*ir.Value) []*ir.Value) []*ir.Value {
	return b.ForValue(func() *ir.Value { return b.Lengths().Scalar(array.Int32, n) }, state, body)
}

// Linspace gives n evenly spaced numbers, from first to last.
func (b Builder) Linspace(first, last *ir.Value, n int) *ir.Value {
	Require(first.DType, array.Float)
	t := b.Div(b.Iota(array.Of(array.Float64, n), 0), float64(max(n-1, 1)))
	rest := b.Sub(b.Scalar(array.Float64, 1), t) // a blend hits both ends exactly
	blend := b.Add(b.Mul(b.Convert(first, array.Float64), rest), b.Mul(b.Convert(last, array.Float64), t))
	return b.Convert(blend, first.DType)
}

// RequireCount refuses a length, or a count that may reach it, which a type of integer cannot hold.
func RequireCount(dtype array.DType, n int) {
	if !dtype.Is(array.Integer) {
		return
	}
	if _, most := dtype.Limits(); uint64(n) > most {
		fault.Raise(fault.ErrLimit, "%v cannot count %d elements", dtype, n)
	}
}

// Index32 converts integers to Int32, saturating.
func (b Builder) Index32(x *ir.Value) *ir.Value {
	Require(x.DType, array.Integer)
	if _, most := x.DType.Limits(); most > math.MaxInt32 {
		x = b.Max(b.Min(x, math.MaxInt32), math.MinInt32)
	}
	return b.Convert(x, array.Int32)
}
