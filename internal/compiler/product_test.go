package compiler

import (
	"fmt"
	"math"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// epilogues are what may follow a product y. other has y's type.
var epilogues = []func(b *ir.Builder, y, other *ir.Value) *ir.Value{
	func(_ *ir.Builder, y, _ *ir.Value) *ir.Value { return y },
	func(b *ir.Builder, y, other *ir.Value) *ir.Value {
		bias := b.Broadcast(b.Reduce(ir.Max, other, 0), y.Shape, []int{1})
		return with(b, ir.Max, b.Apply(ir.Add, y, bias), 0)
	},
	func(b *ir.Builder, y, other *ir.Value) *ir.Value { return b.Compare(ir.LT, y, other) },
	func(b *ir.Builder, y, _ *ir.Value) *ir.Value { return b.Convert(b.Convert(y, array.Int64), array.Int8) },
	func(b *ir.Builder, y, other *ir.Value) *ir.Value {
		return b.Apply(ir.Mul, b.Apply(ir.Add, y, b.Iota(y.Type, 1)), b.Op(ir.Reverse, ir.AxisList{0, 1}, other))
	},
	func(b *ir.Builder, y, other *ir.Value) *ir.Value { return b.Concat(1, other, y) },
	func(b *ir.Builder, y, _ *ir.Value) *ir.Value { return b.Transpose(y, 1, 0) },
	func(b *ir.Builder, y, _ *ir.Value) *ir.Value { return b.Apply(ir.Neg, b.Reshape(y, y.Len())) },
	func(b *ir.Builder, y, other *ir.Value) *ir.Value {
		return setRow(b, b.Concat(0, other, other, other), y, b.Scalar(array.Int32, 1))
	},
}

func TestProductsWithEveryTailAndEpilogue(t *testing.T) {
	shapes := [][3]int{{2, 64, 64}, {2, 3001, 32}, {70, 130, 273}, {601, 9, 19}, {13, 4201, 33}, {25, 300, 512}, {300, 70, 2}}
	for i := range 13 { // long sums, and rows enough to pack the left operand
		shapes = append(shapes, [3]int{5 + i, 1020 + 31*i, 30 + i}, [3]int{129 + i, 21 + i, 90 + i})
	}
	for i := range 54 {
		shapes = append(shapes, [3]int{2 + i%13, 37 + i%5, 3 + i})
	}
	for i, s := range shapes {
		dtype := []array.DType{array.Float32, array.Float64}[i%2]
		inputs := arrays{small(1, dtype, s[0], s[1]), small(2, dtype, s[1], s[2]), small(3, dtype, s[0], s[2])}
		var spec ir.DotSpec
		spec.LeftContract, spec.RightContract = []int{1}, []int{0}
		if i%5 == 4 {
			inputs[0].Shape, spec.LeftContract = []int{s[1], s[0]}, []int{0}
		}
		if i%4 == 3 {
			inputs[1].Shape, spec.RightContract = []int{s[2], s[1]}, []int{1}
		}
		check(t, fmt.Sprint(i, dtype, s), inputs, func(b *ir.Builder, p values) values {
			return values{epilogues[i%len(epilogues)](b, b.Op(ir.Dot, spec, p[0], p[1]), p[2])}
		})
	}
}

// A packed operand must not be taken for the one that an earlier product left.
func TestProductRepacksWhenItsOperandChanges(t *testing.T) {
	inputs := arrays{small(1, array.Float32, 3, 40, 41), small(2, array.Float32, 3, 41, 41)}
	check(t, "loop", inputs, func(b *ir.Builder, p values) values {
		return b.For(3, p, func(_ *ir.Value, s values) values {
			y := b.Op(ir.Dot, ir.DotSpec{LeftBatch: []int{0}, RightBatch: []int{0}, LeftContract: []int{2}, RightContract: []int{1}}, s[0], s[1])
			return values{with(b, ir.Rem, b.Apply(ir.Add, y, s[0]), 7), with(b, ir.Add, s[1], 1)}
		})
	})
}

func TestProductKeepsNaNToItsRowAndColumn(t *testing.T) {
	x, y := small(1, array.Float32, 19, 23), small(2, array.Float32, 23, 21)
	x.SetFloat(x.Len()-1, math.NaN())
	x.SetFloat(30, math.Inf(1))
	y.SetFloat(20, math.Inf(-1))
	check(t, "matmul", arrays{x, y}, func(b *ir.Builder, p values) values { return values{matmul(b, p[0], p[1])} })
}

func TestFewRowsByALargeMatrix(t *testing.T) {
	for i, s := range [][3]int{{1, 403, 341}, {2, 301, 263}, {3, 130, 1001}, {7, 211, 350}, {26, 520, 1013}, {29, 1100, 500}} {
		for _, transposed := range []bool{false, true} {
			dtype, spec := array.Float32, ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}
			if i%3 == 2 {
				dtype = array.BFloat16
			}
			inputs := arrays{small(1, array.Float32, s[0], s[1]), small(2, dtype, s[1], s[2])}
			if transposed {
				inputs[1].Shape, spec.RightContract = []int{s[2], s[1]}, []int{1}
			}
			check(t, fmt.Sprint(s, transposed), inputs, func(b *ir.Builder, p values) values {
				return values{with(b, ir.Max, b.Op(ir.Dot, spec, p[0], b.Convert(p[1], array.Float32)), -9)}
			})
		}
	}
}

// The gradient of a filter sums over images and positions, in blocks that cut through them.
func TestConvolutionWithAVeryLargeWindow(t *testing.T) {
	for _, side := range []int{13, 22} {
		inputs := arrays{small(1, array.Float32, 9, side, side, 7), small(2, array.Float32, 9, side, side, 19)}
		check(t, fmt.Sprint(side), inputs, func(b *ir.Builder, p values) values {
			ones := []int{1, 1}
			return values{b.Op(ir.Conv, ir.ConvSpec{
				Window: ir.Window{Size: []int{side, side}, Stride: ones, Low: ones, High: ones, BaseDilation: ones, Dilation: ones},
				Input:  []int{3, 0, 1, 2}, Kernel: []int{3, 0, 1, 2}, Output: []int{2, 3, 0, 1}, FeatureGroups: 1, BatchGroups: 1,
			}, p[0], p[1])}
		})
	}
}

// The extremes of the operands give the largest sums, which float32 would round if a block were too long.
func TestProductsOfBytesAreExact(t *testing.T) {
	extreme := func(dtype array.DType, first float64, shape ...int) *array.Array {
		return filled(array.Of(dtype, shape...), func(i int) float64 { return first - float64(i*i%7/6) })
	}
	centred := func(b *ir.Builder, x, zero *ir.Value) *ir.Value {
		return b.Apply(ir.Sub, b.Convert(x, array.Int32), b.Splat(b.Convert(zero, array.Int32), x.Shape))
	}
	zeros := arrays{array.Scalar(array.Uint8, 0), array.Scalar(array.Int8, -128)}
	for _, terms := range []int{40, 258, 259, 1537} {
		inputs := append(arrays{extreme(array.Uint8, 255, 9, terms), extreme(array.Int8, 127, terms, 35)}, zeros...)
		check(t, fmt.Sprint(terms), inputs, func(b *ir.Builder, p values) values {
			x, y := centred(b, p[0], p[2]), centred(b, p[1], p[3])
			return values{matmul(b, x, y), matmul(b, b.Apply(ir.Mul, x, x), y)}
		})
	}
	for _, groups := range []int{1, 2, 70} {
		inputs := append(arrays{extreme(array.Uint8, 255, 1, 70, 4, 5), extreme(array.Int8, 127, 70, 70/groups, 3, 3)}, zeros...)
		check(t, fmt.Sprint(groups, " groups"), inputs, func(b *ir.Builder, p values) values {
			ones, axes := []int{1, 1}, []int{0, 1, 2, 3}
			return values{b.Op(ir.Conv, ir.ConvSpec{
				Window: ir.Window{Size: []int{3, 3}, Stride: ones, Low: ones, High: ones, BaseDilation: ones, Dilation: ones},
				Input:  axes, Kernel: axes, Output: axes, FeatureGroups: groups, BatchGroups: 1,
			}, centred(b, p[0], p[2]), centred(b, p[1], p[3]))}
		})
	}
}
