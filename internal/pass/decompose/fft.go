package decompose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/pass"
)

// Fourier spells the FFTs that Pass leaves. It runs once maps are lowered, since the best layout depends on the size of the batch.
var Fourier = pass.Pass{Name: "fourier", Run: lowerFFTs, Removes: func(op *ir.Op) bool { return op.Kind == ir.FFT }}

// splitFFT gives an FFT the parts of its operand and of its result.
func (l *lowering) splitFFT(op *ir.Op, z number) number {
	spec, t := op.Attr.(ir.FFTSpec), op.Results[0].Type
	if t.Len() == 0 {
		return l.zeros(t)
	}
	if spec.Inverse || !spec.Real {
		z = z.complex()
	}
	spec.Split = true
	return l.regroup(l.Emit(ir.FFT, spec, parts([]number{z})), []bool{isComplex(op.Results[0])})[0]
}

func lowerFFTs(f *ir.Func) *ir.Func {
	if !slices.ContainsFunc(f.Body.Ops, func(op *ir.Op) bool { return op.Contains(ir.FFT) }) {
		return f
	}
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if op.Kind != ir.FFT {
			return r.Copy(op, args)
		}
		t := fourier{compose.On(r.Builder), args[0].DType}
		z := number{re: t.Expr(args[0])}
		if len(args) == 2 && !args[1].IsZeros() {
			z.im = t.Expr(args[1])
		}
		return parts([]number{t.overAxes(z, op.Attr.(ir.FFTSpec))})
	})
}

// fourier builds transforms whose parts have one element type.
// Unless they say otherwise, its methods take three axes and transform the middle one. The other two number the columns.
type fourier struct {
	compose.Builder
	dtype array.DType
}

// overAxes transforms the last axes of z, one after another.
func (f fourier) overAxes(z number, spec ir.FFTSpec) number {
	if spec.Real && spec.Inverse {
		z = z.complex()
	}
	last, n := len(z.shape())-1, spec.Lengths[len(spec.Lengths)-1]
	along := func(axis int, transform func(number) number) {
		shape := z.shape()
		z = transform(z.reshape(array.Count(shape[:axis]), shape[axis], array.Count(shape[axis+1:])))
		z = z.reshape(ir.With(shape, axis, z.shape()[1])...)
	}
	first, scale := last+1-len(spec.Lengths), 1/float64(array.Count(spec.Lengths))
	if spec.Real && spec.Inverse {
		for axis := first; axis < last; axis++ {
			along(axis, func(z number) number { return f.inverse(z).inMemory() })
		}
		along(last, func(z number) number { return f.toReal(z, n, scale) })
		return z
	}
	switch {
	case spec.Real:
		along(last, f.fromReal)
	case spec.Inverse:
		along(last, f.inverse)
	default:
		along(last, f.transform)
	}
	for axis := last - 1; axis >= first; axis-- {
		if z = z.inMemory(); spec.Inverse {
			along(axis, f.inverse)
		} else {
			along(axis, f.transform)
		}
	}
	if spec.Inverse {
		z = z.times(scale)
	}
	return z.complex()
}

// inverse is the forward transform with the parts swapped before and after. It does not divide by the length.
func (f fourier) inverse(z number) number {
	if f.runsAcrossRows(z.shape()) { // before the swap, which would hide that the parts alternate in memory
		return f.acrossRows(z, f.inverse)
	}
	return f.transform(z.complex().swapParts()).swapParts()
}

// transform is the forward transform.
func (f fourier) transform(z number) number {
	n, inner := z.shape()[1], z.shape()[2]
	switch first := firstSweep(n); {
	case n == 1:
		return z
	case largestPrime(n) > maxDirectPrime:
		return f.bluestein(z)
	case f.runsAcrossRows(z.shape()):
		return f.acrossRows(z, f.transform)
	case first > 1 && (n > longestSweep || inner < leastWidth):
		return f.inTwoSweeps(z, first)
	default:
		return f.sweep(z)
	}
}

// bluestein uses 2jk = j² + k² - (k-j)² to make the transform a convolution with
// a chirp, which transforms of a longer, easier length compute.
func (f fourier) bluestein(z number) number {
	n := z.shape()[1]
	size := easyLength(2*n - 1)
	chirp := f.chirp(n)
	filter := chirp.grow(1, size-n+1).concat(1, chirp.slice(1, 1, n).reverse(1)).conj()
	// The filter is folded when the program is compiled.
	filter = f.transform(filter).over(size).each(func(x tensor) tensor { return x.Reshape(1, size, 1) })
	both := inMemory(stack(0, filter.re, filter.im))
	filter = number{both.Slice(0, 0, 1), both.Slice(0, 1, 2)}.reshape(1, size, 1)

	spectrum := f.transform(z.mul(chirp).grow(1, size)).mul(filter)
	return f.inverse(spectrum.inMemory()).inMemory().slice(1, 0, n).mul(chirp)
}

// inMemory has x stored in the order of its axes, and not computed where it is read.
func inMemory(x tensor) tensor {
	return x.Apply(ir.InMemory)
}

func (z number) inMemory() number { return z.each(inMemory) }
