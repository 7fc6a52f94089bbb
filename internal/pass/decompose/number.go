package decompose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// number is an array that may be complex. A real one has no im, and costs no more than a tensor.
type number struct{ re, im tensor }

func (z number) isComplex() bool { return z.im.Value != nil }

func (z number) shape() []int { return z.re.Shape }

// complex gives z an imaginary part if it has none.
func (z number) complex() number {
	if !z.isComplex() {
		z.im = z.re.full(0)
	}
	return z
}

// each applies f to z's parts.
func (z number) each(f func(tensor) tensor) number {
	if z.isComplex() {
		return number{f(z.re), f(z.im)}
	}
	return number{re: f(z.re)}
}

// zip applies f to matching parts. The result is complex if either operand is.
func (z number) zip(w number, f func(x, y tensor) tensor) number {
	if z.isComplex() || w.isComplex() {
		return number{f(z.re, w.re), f(z.complex().im, w.complex().im)}
	}
	return number{re: f(z.re, w.re)}
}

// product extends a real product f to numbers.
func (z number) product(w number, f func(x, y tensor) tensor) number {
	switch {
	case !w.isComplex():
		return z.each(func(x tensor) tensor { return f(x, w.re) })
	case !z.isComplex():
		return w.each(func(y tensor) tensor { return f(z.re, y) })
	default:
		return number{f(z.re, w.re).sub(f(z.im, w.im)), f(z.re, w.im).add(f(z.im, w.re))}
	}
}

func (z number) add(w number) number { return z.zip(w, func(x, y tensor) tensor { return x.add(y) }) }
func (z number) sub(w number) number { return z.zip(w, func(x, y tensor) tensor { return x.sub(y) }) }
func (z number) mul(w number) number {
	return z.product(w, func(x, y tensor) tensor { return x.mul(y) })
}
func (z number) neg() number        { return z.each(tensor.neg) }
func (z number) times(y any) number { return z.each(func(x tensor) tensor { return x.mul(y) }) }
func (z number) over(y any) number  { return z.each(func(x tensor) tensor { return x.div(y) }) }
func (z number) swapParts() number  { return number{z.im, z.re} }

// div is Smith's division, which does not overflow on the way.
func (z number) div(w number) number {
	if !w.isComplex() {
		return z.over(w.re)
	}
	z = z.complex()
	// Multiplying both by -i, where need be, makes the divisor's real part its larger one.
	turn := w.re.abs().ge(w.im.abs()).not()
	z, w = z.unless(turn, number{z.im, z.re.neg()}), w.unless(turn, number{w.im, w.re.neg()})
	ratio := w.im.div(w.re)
	return number{z.re.add(z.im.mul(ratio)), z.im.sub(z.re.mul(ratio))}.over(w.re.add(ratio.mul(w.im)))
}

func (z number) conj() number {
	if z.isComplex() {
		z.im = z.im.neg()
	}
	return z
}

func (z number) abs() tensor {
	if z.isComplex() {
		return z.re.hypot(z.im)
	}
	return z.re.abs()
}

// squaredAbs may overflow.
func (z number) squaredAbs() tensor { return z.each(tensor.square).join(ir.Add) }

// join combines z's parts, if it has two.
func (z number) join(kind ir.Kind) tensor {
	if z.isComplex() {
		return z.re.binary(kind, z.im)
	}
	return z.re
}

func (z number) isZero() tensor { return z.each(func(x tensor) tensor { return x.eq(0) }).join(ir.And) }
func (z number) isInf() tensor  { return z.each(tensor.isInf).join(ir.Or) }
func (z number) hasNaN() tensor { return z.each(tensor.isNaN).join(ir.Or) }

func (z number) isFinite() tensor { return z.each(tensor.isFinite).join(ir.And) }

// unless is z, but w where the condition holds.
func (z number) unless(condition tensor, w number) number {
	return z.zip(w, func(x, y tensor) tensor { return x.unless(condition, y) })
}

// masked sets z's parts to fill where the condition holds.
func (z number) masked(condition tensor, fill any) number {
	return z.each(func(x tensor) tensor { return x.unless(condition, fill) })
}

// scalar returns a real constant of z's precision.
func (z number) scalar(x float64) number { return number{re: z.re.like(x)} }

// convert changes the type of z's parts.
func (z number) convert(dtype array.DType) number {
	return z.each(func(x tensor) tensor { return x.convert(dtype) })
}

func (z number) reshape(shape ...int) number {
	return z.each(func(x tensor) tensor { return x.reshape(shape...) })
}

func (z number) expand(shape []int) number {
	return z.each(func(x tensor) tensor { return x.expand(shape) })
}

func (z number) transpose(perm ...int) number {
	return z.each(func(x tensor) tensor { return x.with(x.b.Transpose(x.Value, perm...)) })
}

func (z number) reverse(axis int) number {
	return z.each(func(x tensor) tensor { return x.with(x.b.Op(ir.Reverse, ir.AxisList{axis}, x.Value)) })
}

func (z number) slice(axis, start, limit int) number {
	return z.each(func(x tensor) tensor { return x.slice(axis, start, limit) })
}

// grow pads the end of an axis with zeros, up to a length.
func (z number) grow(axis, length int) number {
	return z.each(func(x tensor) tensor { return x.pad(axis, 0, length-x.Shape[axis], 0) })
}

func (z number) concat(axis int, w number) number {
	return z.zip(w, func(x, y tensor) tensor { return x.with(x.b.Concat(axis, x.Value, y.Value)) })
}

// sum keeps the axis, with length 1.
func (z number) sum(axis int) number {
	return z.each(func(x tensor) tensor { return x.reduce(ir.Add, axis) })
}

// starts are the indices of place i on one axis.
func (z number) starts(axis int, i tensor) []*ir.Value {
	return ir.With(ir.Repeat(i.like(0).Value, len(z.shape())), axis, i.Value)
}

// at is slice i along an axis, which it keeps with length 1.
func (z number) at(axis int, i tensor) number {
	starts := z.starts(axis, i)
	return z.each(func(x tensor) tensor {
		return x.with(x.b.Op(ir.DynamicSlice, ir.Shape(ir.With(x.Shape, axis, 1)), slices.Concat([]*ir.Value{x.Value}, starts)...))
	})
}

// put replaces slice i along an axis.
func (z number) put(axis int, i tensor, w number) number {
	starts := z.starts(axis, i)
	return z.zip(w, func(x, y tensor) tensor {
		return x.with(x.b.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{x.Value, y.Value}, starts)...))
	})
}

// packedType is the real type with the same bytes as t.
func packedType(t array.Type) array.Type {
	if t.DType.Is(array.Complex) {
		return array.Type{DType: t.DType.Real(), Shape: slices.Concat(t.Shape, []int{2})}
	}
	return t
}

// pack returns the real array with z's bytes.
func (z number) pack() *ir.Value {
	if z.isComplex() {
		return stack(z.re.Rank(), z.re, z.im).Value
	}
	return z.re.Value
}

// unpack undoes pack for a number of the given element type.
func (l *lowering) unpack(v *ir.Value, dtype array.DType) number {
	x := l.wrap(v)
	if dtype.Is(array.Complex) {
		return number{x.component(0), x.component(1)}
	}
	return number{re: x}
}
