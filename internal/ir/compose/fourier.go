package compose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// FFT transforms the last axes, or the very last if spec has no lengths.
func (b Builder) FFT(x *ir.Value, spec ir.FFTSpec) *ir.Value {
	Require(x.DType, array.Inexact)
	terms := x.Shape[Axis(-1, x.Rank())]
	if spec.Lengths == nil {
		spec.Lengths = []int{terms}
	}
	switch n := spec.Lengths[len(spec.Lengths)-1]; {
	case x.DType.Size() < 4:
		fail("does not apply to %v: convert with Cast", x.DType)
	case spec.Real && !spec.Inverse:
		Require(x.DType, array.Float)
	case n < 0:
		fail("the length must not be negative, but is %d", n)
	case spec.Real && terms != min(n, n/2+1):
		fail("%d real numbers have a spectrum of %d terms, not %d", n, min(n, n/2+1), terms)
	}
	if (spec.Inverse || !spec.Real) && x.DType.Is(array.Float) {
		x = b.Do(ir.Complex, x, b.Scalar(x.DType, 0))
	}
	return b.Op(ir.FFT, spec, x)
}

// FFTAlong transforms axes in any order, or all if there are none. spec may give the length of the signal along the last of them.
func (b Builder) FFTAlong(x *ir.Value, axes []int, spec ir.FFTSpec) *ir.Value {
	if x.Rank() == 0 {
		fail("needs at least one axis")
	}
	if axes = Axes(axes, x.Rank()); len(axes) == 0 {
		axes = ir.Axes(x.Rank())
	}
	// Only the halved axis of a real transform must come last, so the others need not move past each other.
	free := len(axes)
	if spec.Real {
		free--
	}
	slices.Sort(axes[:free])
	order := append(ir.OtherAxes(x.Rank(), axes), axes...)
	spec.Lengths = append(ir.Pick(x.Shape, axes[:len(axes)-len(spec.Lengths)]), spec.Lengths...)
	return b.Transpose(b.FFT(b.Transpose(x, order...), spec), ir.Inverse(order)...)
}
