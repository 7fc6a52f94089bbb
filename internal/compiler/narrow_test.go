package compiler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/testing/irtest"
)

func TestNarrowProductsAgreeWithInterpreter(t *testing.T) {
	needNative(t)
	best, _ := isa.Best()
	const programs = 300
	failures, narrowed := 0, 0
	for seed := *firstSeed; seed < *firstSeed+uint64(programs**scale) && failures < 5; seed++ {
		f, inputs := irtest.Narrow(seed)
		// Each level has its own way to multiply bytes. agree adds AVX2.
		options := Options{Level: best}
		if levels := isa.Of(best.Arch()); seed%3 == 0 && best != levels[0] {
			options.Level = levels[slices.Index(levels, best)-1]
		}
		prepared := prepare(f, options)
		if slices.ContainsFunc(prepared.Body.Ops, (*ir.Op).HasWords) {
			narrowed++
		}
		if err := agree(t, f, inputs, options); err != nil {
			t.Errorf("seed %d: %v", seed, err)
			failures++
		}
		if *only {
			fmt.Println(printer.Options{Brief: true}.Print(f), printer.Options{Brief: true}.Print(prepared))
			return
		}
	}
	if failures == 0 && narrowed < programs**scale/2 {
		t.Errorf("only %d of %d programs kept their operands narrow", narrowed, programs**scale)
	}
}

// dequantised is (codes - zero) · scale.
func dequantised(b *ir.Builder, codes *ir.Value, zero, scale float64) *ir.Value {
	return with(b, ir.Mul, with(b, ir.Sub, b.Convert(codes, array.Float32), zero), scale)
}

// quantised is x / scale, rounded, plus zero, saturated.
func quantised(b *ir.Builder, x *ir.Value, zero, scale float64, dtype array.DType) *ir.Value {
	least, most := dtype.Limits()
	x = with(b, ir.Add, b.Apply(ir.RoundEven, with(b, ir.Div, x, scale)), zero)
	return b.Convert(with(b, ir.Min, with(b, ir.Max, x, float64(least)), float64(most)), dtype)
}

func codes(seed uint64, dtype array.DType, shape ...int) *array.Array {
	a := array.New(array.Of(dtype, shape...))
	source := rand.New(rand.NewPCG(seed, 0))
	for i := range a.Len() {
		a.SetBits(i, source.Uint64())
	}
	return a
}

func TestQuantisingIsExactAtTiesAndBeyondTheRange(t *testing.T) {
	special := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 3e9, -3e9, 0x1p22, -0x1.8p23, 1e38, 0.49999997, 65535.5, -32768.5}
	x := filled(array.Of(array.Float32, 2500), func(i int) float64 {
		if i < len(special) {
			return special[i]
		}
		return float64(i-1250) / 4
	})
	for _, dtype := range []array.DType{array.Int8, array.Uint8, array.Int16, array.Uint16} {
		for _, zero := range []float64{0, 1, -7, 128, 0.5} {
			check(t, fmt.Sprint(dtype, zero), arrays{x}, func(b *ir.Builder, p values) values {
				again := quantised(b, b.Apply(ir.Neg, p[0]), zero, 1, dtype)
				return values{quantised(b, p[0], zero, 1, dtype), b.Convert(with(b, ir.Sub, b.Convert(again, array.Int32), 3), array.Float32)}
			})
		}
	}
}

// With scales that are powers of two, every step is exact, so the codes must be the interpreter's.
func TestLayersInQDQFormBecomeIntegerKernels(t *testing.T) {
	inputs := arrays{codes(1, array.Uint8, 1, 8, 9, 9)}
	body := func(b *ir.Builder, p values) values {
		ones, axes := []int{1, 1}, []int{0, 1, 2, 3}
		layer := func(seed uint64, x *ir.Value) *ir.Value {
			y := b.Op(ir.Conv, ir.ConvSpec{
				Window: ir.Window{Size: []int{3, 3}, Stride: ones, Low: ones, High: ones, BaseDilation: ones, Dilation: ones},
				Input:  axes, Kernel: axes, Output: axes, FeatureGroups: 1, BatchGroups: 1,
			}, x, dequantised(b, b.Constant(codes(seed, array.Int8, 40, x.Shape[1], 3, 3)), 0, 0x1p-9))
			return dequantised(b, quantised(b, y, 121, 0.25, array.Uint8), 121, 0.25)
		}
		x := layer(2, dequantised(b, p[0], 100, 0.25))
		sum := quantised(b, b.Apply(ir.Add, layer(3, x), x), 90, 0.5, array.Uint8)
		window := ir.Window{Size: []int{1, 1, 3, 3}, Stride: []int{1, 1, 2, 2}, Low: []int{0, 0, 1, 1}, High: []int{0, 0, 1, 1}, BaseDilation: ir.Repeat(1, 4), Dilation: ir.Repeat(1, 4)}
		return values{quantised(b, b.Slide(ir.Max, dequantised(b, sum, 90, 0.5), window), 90, 0.5, array.Uint8)}
	}
	check(t, "layers", inputs, body)
	placement := fuse.Place(prepare(build(inputs, body), Options{}))
	for _, op := range placement.Func.Body.Ops {
		if v := op.Results[0]; op.Kind == ir.Conv || placement.Stored(v) && v.DType == array.Float32 && v.Len() > 1 {
			t.Errorf("a %v gives a %v; want only integer products, and only integers in memory", op.Kind, v.Type)
		}
	}
}

// The saturating instruction is faster, but serves only where no pair of products can reach its limit.
func TestBytePairsOnlyWhereTheyCannotSaturate(t *testing.T) {
	for weight, want := range map[float64]bool{64: true, -64: true, 65: false, -65: false, -128: false} {
		inputs := arrays{filled(array.Of(array.Uint8, 5, 64), func(int) float64 { return 255 })}
		body := func(b *ir.Builder, p values) values {
			// The range is too wide for four bits.
			w := filled(array.Of(array.Int8, 64, 20), func(i int) float64 { return weight * float64(min(i, 1)) })
			return values{matmul(b, b.Convert(p[0], array.Int32), b.Convert(b.Constant(w), array.Int32))}
		}
		check(t, fmt.Sprint(weight), inputs, body)
		ops := slices.Collect(prepare(build(inputs, body), Options{Level: isa.AVX2}).Body.All())
		if got := slices.ContainsFunc(ops, func(op *ir.Op) bool { return op.Attr == ir.LaneForm(isa.BytePairs) }); got != want {
			t.Errorf("weights of %v: byte pairs are used: %t, want %t", weight, got, want)
		}
	}
}

func TestWeightsStayNarrowInMemory(t *testing.T) {
	const n = 512
	half, bytes := small(1, array.Float16, n, n), codes(2, array.Int8, n, n)
	nibbles := filled(array.Of(array.Uint8, n, n), func(i int) float64 { return float64(i * 7 % 16) })
	for _, c := range []struct {
		bits   int
		weight func(b *ir.Builder) *ir.Value
	}{
		{16, func(b *ir.Builder) *ir.Value { return b.Convert(b.Constant(half), array.Float32) }},
		{8, func(b *ir.Builder) *ir.Value { return dequantised(b, b.Constant(bytes), 3, 0.1) }},
		{4, func(b *ir.Builder) *ir.Value { return dequantised(b, b.Constant(nibbles), 8, 0.1) }},
	} {
		for _, rows := range []int{1, 50} {
			f := build(arrays{small(3, array.Float32, rows, n)}, func(b *ir.Builder, p values) values { return values{matmul(b, p[0], c.weight(b))} })
			for _, level := range isa.All() {
				code := Generate(f, Options{Level: level, Threads: 2})
				if size, most := len(slices.Concat(code.Constants...)), n*n*c.bits/8*11/10; size > most || code.ArenaBytes > 0 {
					t.Errorf("%d bits, %d rows, %v: %d bytes of constants, want at most %d; an arena of %d", c.bits, rows, level, size, most, code.ArenaBytes)
				}
			}
		}
	}
}

func TestLookupDecodesOnlyItsRows(t *testing.T) {
	table, inputs := codes(1, array.Int8, 1000, 64), arrays{int32Of(777)}
	body := func(b *ir.Builder, p values) values {
		indexing := ir.Indexing{WindowAxes: []int{0}, CollapsedAxes: []int{0}, IndexedAxes: []int{0}}
		return values{b.Op(ir.Gather, ir.GatherSpec{Indexing: indexing, Sizes: []int{1, 64}}, dequantised(b, b.Constant(table), 3, 0.1), p[0])}
	}
	check(t, "lookup", inputs, body)
	code := Generate(build(inputs, body), Options{Level: isa.AVX2, Threads: 2})
	if code.ArenaBytes > 0 || len(code.Constants) != 1 || &code.Constants[0][0] != &table.Data[0] {
		t.Errorf("an arena of %d bytes and %d constants; want none, and the table itself", code.ArenaBytes, len(code.Constants))
	}
}

func TestNarrowProductsInMaps(t *testing.T) {
	needNative(t)
	for seed := range uint64(40 * *scale) {
		f, inputs := irtest.Narrow(seed)
		// Each program maps some of its inputs, over two lanes that hold the same.
		isMapped := make([]bool, len(inputs))
		for i, input := range inputs {
			isMapped[i] = i == 0 || seed>>i&1 == 1
			if isMapped[i] {
				inputs[i] = array.New(array.Of(input.DType, slices.Concat([]int{2}, input.Shape)...))
				copy(inputs[i].Data, slices.Repeat(input.Data, 2))
			}
		}
		if err := agree(t, irtest.Mapped(f, isMapped, 2), inputs, Options{}); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestNarrowProductsInLoopsAndUnderExtents(t *testing.T) {
	const n = 64
	half, bytes := small(1, array.Float16, n, n), codes(2, array.Int8, n, n)
	for name, layer := range map[string]func(b *ir.Builder, x *ir.Value) *ir.Value{
		"half": func(b *ir.Builder, x *ir.Value) *ir.Value {
			return matmul(b, b.Convert(x, array.Float32), b.Convert(b.Constant(half), array.Float32))
		},
		"bytes": func(b *ir.Builder, x *ir.Value) *ir.Value {
			return matmul(b, dequantised(b, x, 100, 0.5), dequantised(b, b.Constant(bytes), 1, 0x1p-6))
		},
	} {
		step := func(b *ir.Builder, x *ir.Value) *ir.Value { return quantised(b, layer(b, x), 100, 16, array.Uint8) }
		for _, length := range []int{0, 1, 29, 45} {
			check(t, fmt.Sprint(name, length), arrays{codes(3, array.Uint8, 45, n), int32Of(length)}, func(b *ir.Builder, p values) values {
				return b.For(20, p[:1], func(_ *ir.Value, state values) values {
					y := step(b, step(b, b.Op(ir.Extent, ir.Axis(0), state[0], p[1])))
					return values{b.Op(ir.Extent, ir.Axis(0), y, p[1], b.Scalar(array.Uint8, 7))}
				})
			})
		}
	}
}
