package compiler

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

// ulps holds the errors that docs/accuracy.md states, for float32 and float64. Other ops are exact.
var ulps = map[ir.Kind][2]float64{
	ir.Rsqrt: {1.48, 1.38}, ir.Cbrt: {0.5, 0.5}, ir.Exp: {1.8, 0.77}, ir.Expm1: {1.46, 1.58}, ir.Log: {1.02, 1.18},
	ir.Log1p: {1.12, 1.09}, ir.Logistic: {3.16, 1.86}, ir.Sin: {1.46, 1.47}, ir.Cos: {1.51, 1.34}, ir.Tan: {2.89, 2.37},
	ir.Asin: {2.24, 1.82}, ir.Acos: {1.05, 1.03}, ir.Atan: {1.33, 1.31}, ir.Sinh: {1.47, 1.46}, ir.Cosh: {1.4, 1.25},
	ir.Tanh: {2.29, 2.31}, ir.Asinh: {1.84, 1.64}, ir.Acosh: {1.66, 1.52}, ir.Atanh: {1.88, 1.64}, ir.Erf: {2.96, 0.87},
	ir.Erfc: {2.43, 2.04}, ir.ErfInv: {3.17, 1.76}, ir.Lgamma: {0.5, 5.07}, ir.Digamma: {0.5, 3.21},
	ir.Exp2: {0.99, 0.98}, ir.Log2: {1.31, 0.97},
	ir.BesselI1e: {0.5, 2.39}, ir.Pow: {0.62, 0.54}, ir.Atan2: {1.18, 1.17}, ir.Zeta: {0.5, 7.54}, ir.Polygamma: {0.5, 6.5},
}

// roughInGo lists the functions of which the interpreter's float64 loses two digits at
// some edges. Package elementwise checks their last digits against mpmath.
var roughInGo = []ir.Kind{ir.Sin, ir.Cos, ir.Tan, ir.Pow, ir.Digamma, ir.Polygamma, ir.Zeta}

// tolerance is how many floats apart the back ends may be. It adds the interpreter's
// own error: a rounding, or in float64 that of Go's math package.
func tolerance(kind ir.Kind, dtype array.DType) uint64 {
	stated, inexact := ulps[kind]
	switch {
	case !inexact || !dtype.Is(array.Float):
		return 0
	case dtype == array.Float32:
		return uint64(stated[0] + 0.5)
	case dtype == array.Float64 && slices.Contains(roughInGo, kind):
		return 128
	case dtype == array.Float64:
		return uint64(stated[1] + 3)
	}
	return 1
}

// edges lists the values of a type at which code is likeliest to be wrong.
func edges(dtype array.DType) []uint64 {
	width := 8 * dtype.Size()
	sign := uint64(1) << (width - 1)
	switch {
	case dtype == array.Bool:
		return []uint64{0, 1}
	case dtype.Is(array.Integer):
		return []uint64{
			0, 1, 2, 3, 7, 100, uint64(width - 1), uint64(width), 255, 1<<24 + 1, 1<<31 - 1, 1 << 32, 1<<53 + 1,
			sign - 1, sign, sign + 1, math.MaxUint64 - 6, math.MaxUint64 - 1, math.MaxUint64,
		}
	}
	infinity := array.Scalar(dtype, math.Inf(1)).Bits(0)
	positive := []uint64{0, 1, infinity & -infinity, infinity - 1, infinity, array.Scalar(dtype, math.NaN()).Bits(0) &^ sign}
	for _, x := range []float64{0x1p-12, 0.5, 0.75, 1, 2, 2.5, 3, 89, 256, 1 << 31, 1 << 63} {
		positive = append(positive, array.Scalar(dtype, x).Bits(0))
	}
	all := positive
	for _, bits := range positive {
		all = append(all, bits|sign)
	}
	return all
}

// combinations gives operands that hold every pair of edges, and end in a partial vector.
func combinations(dtypes ...array.DType) arrays {
	count := len(edges(dtypes[len(dtypes)-1]))
	length := count
	if len(dtypes) > 1 {
		length *= count
	}
	operands := make(arrays, len(dtypes))
	for k, dtype := range dtypes {
		list := edges(dtype)
		operands[k] = array.New(array.Of(dtype, (length+32)|7))
		for i := range operands[k].Len() {
			operands[k].SetBits(i, list[[]int{i, i / count, i + i/count*3}[k]%len(list)])
		}
	}
	return operands
}

// oneByOne applies op to each element in a loop of scalar code.
func oneByOne(b *ir.Builder, p values, result array.Type, op func(values) *ir.Value) *ir.Value {
	return b.For(result.Len(), values{b.Full(result, 0)}, func(i *ir.Value, out values) values {
		args := make(values, len(p))
		for k, x := range p {
			args[k] = b.Op(ir.DynamicSlice, ir.Shape{1}, x, i)
		}
		return values{b.Op(ir.DynamicUpdateSlice, nil, out[0], op(args), i)}
	})[0]
}

func within(got, want *array.Array, i int, steps uint64) bool {
	g, w := got.Bits(i), want.Bits(i)
	if x, y := got.Float(i), want.Float(i); math.IsNaN(x) || math.IsNaN(y) {
		return math.IsNaN(x) && math.IsNaN(y)
	}
	return max(g, w)-min(g, w) <= steps
}

func checkEdges(t *testing.T, kind ir.Kind, attr ir.Attr, dtypes ...array.DType) {
	t.Helper()
	name, inputs := fmt.Sprintf("%v %v %v", kind, attr, dtypes), combinations(dtypes...)
	want, err := interp.Run(context.Background(), build(inputs, func(b *ir.Builder, p values) values { return values{b.Op(kind, attr, p...)} }), inputs)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	got, err := runNative(t, build(inputs, func(b *ir.Builder, p values) values {
		op := func(args values) *ir.Value { return b.Op(kind, attr, args...) }
		return values{op(p), oneByOne(b, p, want[0].Type, op)}
	}), inputs, Options{})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	wrong := 0
	for i := range want[0].Len() {
		args := make([]float64, len(inputs))
		for k, input := range inputs {
			args[k] = input.Float(i)
		}
		if !within(got[1], got[0], i, 0) || !within(got[0], want[0], i, tolerance(kind, want[0].DType)) {
			t.Errorf("%s of %v: %v in a vector and %v alone, want %v", name, args, got[0].Float(i), got[1].Float(i), want[0].Float(i))
			if wrong++; wrong == 3 {
				return
			}
		}
	}
}

func TestElementwiseOpsAtEdgeValues(t *testing.T) {
	needNative(t)
	const reals = array.Any &^ array.Complex
	for _, kind := range ir.Kinds() {
		if !kind.Elementwise() || kind == ir.Complex {
			continue
		}
		for _, dtype := range array.DTypes(kind.Accepts() & reals) {
			attrs, dtypes := []ir.Attr{nil}, ir.Repeat(dtype, kind.Arity())
			switch kind {
			case ir.Select:
				dtypes[0] = array.Bool
			case ir.ReducePrecision:
				attrs = []ir.Attr{ir.Precision{ExponentBits: 5, MantissaBits: 10}, ir.Precision{ExponentBits: 4, MantissaBits: 0}}
			case ir.Convert:
				attrs = nil
				for _, to := range array.DTypes(reals) {
					attrs = append(attrs, ir.ElementType(to))
				}
			case ir.Compare:
				attrs = nil
				for direction := ir.EQ; direction <= ir.GE; direction++ {
					if attrs = append(attrs, ir.Comparison{Direction: direction}); dtype.Is(array.Float) {
						attrs = append(attrs, ir.Comparison{Direction: direction, TotalOrder: true})
					}
				}
			}
			for _, attr := range attrs {
				checkEdges(t, kind, attr, dtypes...)
			}
		}
	}
}

// wantExactly checks an elementwise op on both back ends.
func wantExactly(t *testing.T, kind ir.Kind, dtype array.DType, want []float64, operands ...[]float64) {
	t.Helper()
	inputs := ir.Each(operands, func(xs []float64) *array.Array {
		input := array.New(array.Of(dtype, len(xs)))
		for i, x := range xs {
			input.SetFloat(i, x)
		}
		return input
	})
	f := build(inputs, func(b *ir.Builder, p values) values { return values{b.Apply(kind, p...)} })
	interpreted, interpErr := interp.Run(t.Context(), f, inputs)
	native, nativeErr := runNative(t, f, inputs, Options{})
	if err := errors.Join(interpErr, nativeErr); err != nil {
		t.Fatal(err)
	}
	for i, y := range want {
		if interpreted[0].Float(i) != y || native[0].Float(i) != y {
			t.Errorf("%v of %v, element %d: %v interpreted and %v compiled, want %v", kind, dtype, i, interpreted[0].Float(i), native[0].Float(i), y)
		}
	}
}

func TestPowersOfTwoAreExact(t *testing.T) {
	needNative(t)
	for dtype, ends := range map[array.DType][2]int{
		array.Float16: {-24, 15}, array.BFloat16: {-133, 127}, array.Float32: {-149, 127}, array.Float64: {-1074, 1023},
		array.Complex64: {-149, 127}, array.Complex128: {-1074, 1023},
	} {
		var exponents, powers []float64
		for n := ends[0]; n <= ends[1]; n++ {
			exponents, powers = append(exponents, float64(n)), append(powers, math.Ldexp(1, n))
		}
		wantExactly(t, ir.Exp2, dtype, powers, exponents)
		wantExactly(t, ir.Log2, dtype, exponents, powers)
	}
}

// With p bits of precision, 3·(2ᵖ⁻¹+1) lies halfway between two floats, so the least addend decides how it rounds.
func TestMultiplyAddRoundsOnce(t *testing.T) {
	needNative(t)
	for dtype, bits := range map[array.DType]int{array.Float16: 11, array.BFloat16: 8, array.Float32: 24, array.Float64: 53} {
		half, least := math.Ldexp(1, bits-1), array.ScalarBits(dtype, 1).Float(0)
		wantExactly(t, ir.FMA, dtype, []float64{3*half + 4, 3*half + 2, 3*half + 4, -1},
			[]float64{3, 3, 3, 3}, ir.Repeat(half+1, 4), []float64{least, -least, 0, -3*half - 4})
	}
}

func TestEveryTailOfEveryWidth(t *testing.T) {
	for _, dtype := range []array.DType{array.Int8, array.Float16, array.Float32, array.Int64} {
		for n := 1; n <= 33; n++ {
			check(t, fmt.Sprint(dtype, n), arrays{small(1, dtype, n), small(2, dtype, n, 3)}, func(b *ir.Builder, p values) values {
				x, reversed := p[0], b.Op(ir.Reverse, ir.AxisList{0}, p[0])
				return values{b.Apply(ir.Add, x, x), b.Compare(ir.LT, x, reversed), b.Reduce(ir.Max, x, 0), b.Transpose(p[1], 1, 0)}
			})
		}
	}
}
