package recognise

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// identify returns which of the functions y is of the operands, or nil.
func (p *prober) identify(candidates []*function, operands []*ir.Value, y *ir.Value) *match {
	t := p.start(operands, y)
	if slices.ContainsFunc(t.operands, func(x *ir.Value) bool { return x.DType.Is(array.Inexact) && x.DType != y.DType }) {
		return nil
	}
	for _, fn := range candidates {
		n := fn.arity()
		if n != len(t.operands) || fn.isComplex != y.DType.Is(array.Complex) {
			continue
		}
		differs := func(sample []complex128) bool {
			got := t.uniform(sample[:n]).value(y)
			return got == nil || !allNear(got, sample[n], toleranceOf(y.DType))
		}
		if slices.ContainsFunc(fn.values(), differs) {
			continue
		}
		if shapes := t.align(fn, y, nil); shapes != nil {
			return &match{fn, t.f, t.operands, shapes, y}
		}
	}
	return nil
}

// align gives each operand the shape in which it broadcasts to y, or returns nil if y is not elementwise in them.
// Under vmap an operand may lack any of y's axes. chosen has the shapes of the first operands.
func (t trial) align(fn *function, y *ir.Value, chosen [][]int) [][]int {
	if len(chosen) == len(t.operands) {
		if !t.isElementwise(fn, y, chosen) {
			return nil
		}
		return chosen
	}
	for _, shape := range alignments(t.operands[len(chosen)].Shape, y.Shape) {
		if shapes := t.align(fn, y, append(slices.Clip(chosen), shape)); shapes != nil {
			return shapes
		}
	}
	return nil
}

// alignments lists the ways to add axes of size 1 to a shape, so that it broadcasts to the whole. NumPy's comes first.
func alignments(own, whole []int) (shapes [][]int) {
	if array.Count(own) == 1 {
		return [][]int{ir.Repeat(1, len(whole))}
	}
	if len(own) > len(whole) {
		return nil
	}
	for _, rest := range alignments(own, whole[1:]) {
		shapes = append(shapes, append([]int{1}, rest...))
	}
	if own[0] == whole[0] || own[0] == 1 {
		for _, rest := range alignments(own[1:], whole[1:]) {
			shapes = append(shapes, append([]int{own[0]}, rest...))
		}
	}
	return shapes
}

// isElementwise runs y on mixed points, and checks that one element along each axis is what its own point gives alone.
func (t trial) isElementwise(fn *function, y *ir.Value, shapes [][]int) bool {
	element := func(operand, i int) complex128 { // near the first sample, where the function is finite
		return fn.values()[0][operand] * complex(1+float64(i%7)/4, 0)
	}
	mixed := t.with(element).value(y)
	if mixed == nil {
		return false
	}
	for axis, i := range array.Strides(mixed.Shape) {
		if mixed.Shape[axis] == 1 {
			continue
		}
		alone := t.with(func(operand, _ int) complex128 {
			own := t.shrink(shapes[operand])
			return element(operand, min(own[axis]-1, 1)*array.Strides(own)[axis])
		}).value(y)
		if alone == nil || !near(mixed.Complex(i), alone.Complex(0), toleranceOf(y.DType)) {
			return false
		}
	}
	return true
}

// toleranceOf is how far, relative to its size, a function computed in a type may be from its true value.
func toleranceOf(dtype array.DType) float64 {
	switch dtype.Real() {
	case array.Float64:
		return 1e-9
	case array.Float32:
		return 3e-5
	default:
		return 0.05
	}
}

// allNear compares each element with a value, as a's type holds that.
func allNear(a *array.Array, want complex128, tolerance float64) bool {
	rounded := array.New(array.Of(a.DType))
	rounded.SetComplex(0, want)
	for i := range a.Len() {
		if !near(a.Complex(i), rounded.Complex(0), tolerance) {
			return false
		}
	}
	return true
}

func near(got, want complex128, tolerance float64) bool {
	bothNaN := math.IsNaN(real(got)) && math.IsNaN(real(want))
	return got == want || bothNaN || !cmplx.IsInf(want) && cmplx.Abs(got-want) <= tolerance*cmplx.Abs(want)
}

// evaluate computes a formula at a point, in float64.
func evaluate(f formula, point []complex128) complex128 {
	b := compose.On(ir.NewBuilder())
	x := ir.Each(point, func(x complex128) expr { return b.Expr(b.Scalar(array.Float64, real(x))) })
	results, err := interp.Run(context.Background(), b.Finish("formula", f(x).Value), nil)
	if err != nil {
		panic(err)
	}
	return results[0].Complex(0)
}
