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
		z.im = z.re.Full(0)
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
		return number{f(z.re, w.re).Sub(f(z.im, w.im)), f(z.re, w.im).Add(f(z.im, w.re))}
	}
}

func (z number) add(w number) number { return z.zip(w, func(x, y tensor) tensor { return x.Add(y) }) }
func (z number) sub(w number) number { return z.zip(w, func(x, y tensor) tensor { return x.Sub(y) }) }
func (z number) mul(w number) number {
	return z.product(w, func(x, y tensor) tensor { return x.Mul(y) })
}
func (z number) neg() number        { return z.each(tensor.Neg) }
func (z number) times(y any) number { return z.each(func(x tensor) tensor { return x.Mul(y) }) }
func (z number) over(y any) number  { return z.each(func(x tensor) tensor { return x.Div(y) }) }
func (z number) swapParts() number  { return number{z.im, z.re} }

// div is Smith's division, which does not overflow on the way.
func (z number) div(w number) number {
	if !w.isComplex() {
		return z.over(w.re)
	}
	z = z.complex()
	// Multiplying both by -i, where need be, makes the divisor's real part its larger one.
	turn := w.re.Abs().Ge(w.im.Abs()).Not()
	z, w = z.unless(turn, number{z.im, z.re.Neg()}), w.unless(turn, number{w.im, w.re.Neg()})
	ratio := w.im.Div(w.re)
	return number{z.re.Add(z.im.Mul(ratio)), z.im.Sub(z.re.Mul(ratio))}.over(w.re.Add(ratio.Mul(w.im)))
}

func (z number) conj() number {
	if z.isComplex() {
		z.im = z.im.Neg()
	}
	return z
}

func (z number) abs() tensor {
	if z.isComplex() {
		return hypot(z.re, z.im)
	}
	return z.re.Abs()
}

// size1 is the sum of the magnitudes of z's parts, which is cheaper than its own magnitude.
func (z number) size1() tensor { return z.each(tensor.Abs).join(ir.Add) }

// largestPart is the greater of the magnitudes of z's parts.
func (z number) largestPart() tensor { return z.each(tensor.Abs).join(ir.Max) }

// squaredAbs may overflow.
func (z number) squaredAbs() tensor { return z.each(tensor.Square).join(ir.Add) }

// join combines z's parts, if it has two.
func (z number) join(kind ir.Kind) tensor {
	if z.isComplex() {
		return z.re.Do(kind, z.im)
	}
	return z.re
}

func (z number) isZero() tensor { return z.each(func(x tensor) tensor { return x.Eq(0) }).join(ir.And) }
func (z number) isInf() tensor  { return z.each(tensor.IsInf).join(ir.Or) }
func (z number) hasNaN() tensor { return z.each(tensor.IsNaN).join(ir.Or) }

func (z number) isFinite() tensor { return z.each(tensor.IsFinite).join(ir.And) }

// unless is z, but w where the condition holds.
func (z number) unless(condition tensor, w number) number {
	return z.zip(w, func(x, y tensor) tensor { return x.Unless(condition, y) })
}

// masked sets z's parts to fill where the condition holds.
func (z number) masked(condition tensor, fill any) number {
	return z.each(func(x tensor) tensor { return x.Unless(condition, fill) })
}

// scalar returns a real constant of z's precision.
func (z number) scalar(x float64) number { return number{re: z.re.Like(x)} }

// convert changes the type of z's parts.
func (z number) convert(dtype array.DType) number {
	return z.each(func(x tensor) tensor { return x.Convert(dtype) })
}

func (z number) reshape(shape ...int) number {
	return z.each(func(x tensor) tensor { return x.Reshape(shape...) })
}

func (z number) expand(shape []int) number {
	return z.each(func(x tensor) tensor { return expand(x, shape) })
}

func (z number) transpose(perm ...int) number {
	return z.each(func(x tensor) tensor { return x.Wrap(x.Builder.Transpose(x.Value, perm...)) })
}

func (z number) reverse(axis int) number {
	return z.each(func(x tensor) tensor { return x.Wrap(x.Builder.Op(ir.Reverse, ir.AxisList{axis}, x.Value)) })
}

func (z number) slice(axis, start, limit int) number {
	return z.each(func(x tensor) tensor { return x.Slice(axis, start, limit) })
}

// grow pads the end of an axis with zeros, up to a length.
func (z number) grow(axis, length int) number {
	return z.each(func(x tensor) tensor { return x.Pad(axis, 0, length-x.Shape[axis], 0) })
}

// shifted moves z's entries along an axis, and fills the gap with zeros.
func (z number) shifted(axis, by int) number {
	return z.each(func(x tensor) tensor { return x.Pad(axis, by, -by, 0) })
}

func (z number) concat(axis int, w number) number {
	return z.zip(w, func(x, y tensor) tensor { return x.Wrap(x.Builder.Concat(axis, x.Value, y.Value)) })
}

// sum keeps the axis, with length 1.
func (z number) sum(axis int) number {
	return z.each(func(x tensor) tensor { return x.ReduceKeeping(ir.Add, axis) })
}

// starts are the indices of place i on one axis.
func (z number) starts(axis int, i tensor) []*ir.Value {
	return ir.With(ir.Repeat(i.Like(0).Value, len(z.shape())), axis, i.Value)
}

// at is slice i along an axis, which it keeps with length 1.
func (z number) at(axis int, i tensor) number { return z.window(axis, i, 1) }

// window takes some slices along an axis, from slice i on.
func (z number) window(axis int, i tensor, length int) number {
	starts := z.starts(axis, i)
	return z.each(func(x tensor) tensor {
		return x.Wrap(x.Builder.Op(ir.DynamicSlice, ir.Shape(ir.With(x.Shape, axis, length)), slices.Concat([]*ir.Value{x.Value}, starts)...))
	})
}

// put replaces slices along an axis, from slice i on.
func (z number) put(axis int, i tensor, w number) number {
	starts := z.starts(axis, i)
	return z.zip(w, func(x, y tensor) tensor {
		return x.Wrap(x.Builder.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{x.Value, y.Value}, starts)...))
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

// packed is pack, which gives back the very array that a number was unpacked from.
func (z number) packed() *ir.Value {
	if whole := z.interleaved(); whole != nil && slices.Equal(whole.Shape, append(slices.Clip(z.shape()), 2)) {
		return whole
	}
	return z.pack()
}

// interleaved returns the array in which z's parts alternate, or nil if they are not views of one.
func (z number) interleaved() *ir.Value {
	source := func(part tensor, i int) *ir.Value {
		x := part.Value
		for x.Is(ir.Reshape) {
			x = x.Op.Args[0]
		}
		if !x.Is(ir.Slice) {
			return nil
		}
		whole, last := x.Op.Args[0], x.Rank()-1
		if whole.Shape[last] != 2 || x.Shape[last] != 1 || whole.Len() != 2*x.Len() || x.Op.Attr.(ir.SliceSpec).Start[last] != i {
			return nil
		}
		return whole
	}
	if z.isComplex() && source(z.re, 0) == source(z.im, 1) {
		return source(z.re, 0)
	}
	return nil
}

// unpack undoes pack for a number of the given element type.
func (l *lowering) unpack(v *ir.Value, dtype array.DType) number {
	x := l.Expr(v)
	if dtype.Is(array.Complex) {
		return number{component(x, 0), component(x, 1)}
	}
	return number{re: x}
}
