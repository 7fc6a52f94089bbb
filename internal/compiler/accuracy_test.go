package compiler

import (
	"math"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// window slides along one axis, one element at a time.
func window(size, low, high int) ir.Window {
	return ir.Window{Size: []int{size}, Stride: []int{1}, Low: []int{low}, High: []int{high}, BaseDilation: []int{1}, Dilation: []int{1}}
}

// Equal terms are the worst case, since their rounding errors do not cancel.
func TestLongSumsKeepTheirAccuracy(t *testing.T) {
	const n, spare = 1<<19 + 1, 16
	inputs := arrays{filled(array.Of(array.Float32, n+spare), func(int) float64 { return 0.1 })}
	f := build(inputs, func(b *ir.Builder, p values) values {
		x, zero := b.SliceAxis(p[0], 0, 0, n), b.Scalar(array.Float32, 0)
		both := b.Region(ir.Repeat(zero.Type, 4), func(p values) values { return values{b.Apply(ir.Add, p[0], p[2]), b.Apply(ir.Add, p[1], p[3])} })
		conv := ir.ConvSpec{Window: window(n, 0, 0), Input: ir.Axes(3), Kernel: ir.Axes(3), Output: ir.Axes(3), FeatureGroups: 1, BatchGroups: 1}
		return append(b.Emit(ir.Reduce, ir.AxisList{0}, values{x, x, zero, zero}, both),
			b.Emit(ir.ReduceWindow, conv.Window, values{p[0], zero}, b.Combiner(ir.Add, x.DType))[0],
			b.Op(ir.Conv, conv, b.Reshape(p[0], 1, 1, n+spare), b.Reshape(b.Apply(ir.Sign, x), 1, 1, n)))
	})
	e, results := compiled(t, f, Options{})
	if err := e.Run(t.Context(), bytesOf(inputs), bytesOf(results)); err != nil {
		t.Fatal(err)
	}
	for i, result := range results {
		if got, want := result.Float(0), n*inputs[0].Float(0); !(math.Abs(got/want-1) < 1e-6) {
			t.Errorf("result %d is %v, want %v", i, got, want)
		}
	}
}

// Composing maps x → ax+b is associative but not commutative, and exact for these small numbers.
func TestRegroupedCombinersKeepTheirOrder(t *testing.T) {
	compose := func(b *ir.Builder) *ir.Region {
		return b.Region(ir.Repeat(array.Of(array.Float32), 4), func(p values) values {
			return values{b.Apply(ir.Mul, p[0], p[2]), b.Apply(ir.Add, b.Apply(ir.Mul, p[1], p[2]), p[3])}
		})
	}
	maps := func(shape ...int) arrays {
		signs := filled(array.Of(array.Float32, shape...), func(i int) float64 { return float64(1 - i%7%2*2) })
		return arrays{signs, small(1, array.Float32, shape...), array.Scalar(array.Float32, -1), array.Scalar(array.Float32, 3)}
	}
	check(t, "reduce", maps(91, 2, 93), func(b *ir.Builder, p values) values { return b.Emit(ir.Reduce, ir.AxisList{0, 2}, p, compose(b)) })
	for name, w := range map[string]ir.Window{"prefixes": window(77, 76, 0), "suffixes": window(77, 0, 76)} {
		check(t, name, maps(77), func(b *ir.Builder, p values) values { return b.Emit(ir.ReduceWindow, w, p, compose(b)) })
	}
}
