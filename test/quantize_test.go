package test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
)

type (
	quantized = weft.Quantized
	scheme    = weft.Quantization
)

var schemes = []scheme{{Bits: 8, Block: 8}, {Bits: 8, Block: 4, Offsets: true}, {Bits: 4, Block: 8}, {Bits: 4, Block: 4, Offsets: true}, {Bits: 8}, {Bits: 4}}

func noise(seed uint64, dims ...int) tensor {
	r, data := rand.New(rand.NewPCG(seed, 0)), make([]float32, weft.Zeros(weft.Bool, dims...).Size())
	for i := range data {
		data[i] = float32(r.NormFloat64())
	}
	return weft.From(data, dims...)
}

func doubles(x tensor) []float64 { return weft.Data[float64](x.Cast(weft.Float64)) }

// standsFor decodes q in plain Go, as its fields are documented.
func standsFor(q quantized) []float64 {
	codes := doubles(q.Codes)
	if q.Codes.DType() == weft.Uint8 {
		zero := 0.0
		if q.Offsets.IsZero() {
			zero = 8
		}
		codes = nil
		for _, pair := range weft.Data[uint8](q.Codes) {
			codes = append(codes, float64(pair%16)-zero, float64(pair/16)-zero)
		}
	}
	scales, offsets := doubles(q.Scales), make([]float64, q.Scales.Size())
	if !q.Offsets.IsZero() {
		offsets = doubles(q.Offsets)
	}
	length := len(codes) / len(scales)
	for i := range codes {
		codes[i] = codes[i]*scales[i/length] + offsets[i/length]
	}
	return codes
}

// products multiplies each vector of x by each row of w, all of which have that width.
func products(x, w []float64, width int) (sums []float64) {
	for vector := range slices.Chunk(x, width) {
		for row := range slices.Chunk(w, width) {
			sum := 0.0
			for i := range row {
				sum += vector[i] * row[i]
			}
			sums = append(sums, sum)
		}
	}
	return sums
}

func sumOfRows(w []float64, width int) []float64 {
	sums := make([]float64, width)
	for i := range w {
		sums[i%width] += w[i]
	}
	return sums
}

// agrees allows for the rounding of a short float32 sum of terms near 1.
func agrees(t *testing.T, what string, got tensor, want []float64) {
	t.Helper()
	if !slices.EqualFunc(doubles(got), want, func(a, b float64) bool { return expect.Near(a, b, 1e-5) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestMatMulInt32IsExactAtTheExtremes(t *testing.T) {
	const terms = 1001 // The sums are odd and past 2²⁴, so no float32 holds them.
	extremes := map[weft.DType][]int32{weft.Int8: {-128, 127}, weft.Uint8: {255, 1}}
	for left, xs := range extremes {
		for right, ys := range extremes {
			in := pair{weft.From(xs, 2, 1, 1, 1).BroadcastTo(2, 1, 1, terms).Cast(left), weft.From(ys, 2, 1, 1).BroadcastTo(2, terms, 1).Cast(right)}
			want := fmt.Sprint([]int32{terms * xs[0] * ys[0], terms * xs[0] * ys[1], terms * xs[1] * ys[0], terms * xs[1] * ys[1]})
			everyWay(t, func(_ *graph, in pair) tensor { return in.A.MatMulInt32(in.B) }, func(t *testing.T, call func(pair) (tensor, error)) {
				got := must(call(in))
				prints(t, got.Shape(), "[2 2 1 1]")
				prints(t, weft.Data[int32](got), want)
			})
		}
	}
}

func TestQuantizeGivesTheDocumentedLayout(t *testing.T) {
	for _, c := range []struct {
		how  scheme
		x    tensor
		want string
	}{
		{scheme{Bits: 8, Block: 2}, floats(254, -5, 0, 0), "{[[127 -2] [0 0]] [2 0] <absent>}"},
		{scheme{Bits: 8, Offsets: true}, floats(10, 520, 13.2), "{[[-128 127 -126]] [2] [266]}"},
		{scheme{Bits: 4}, floats(-16, 2, 15.9, 0), fmt.Sprintf("{[[%d %d]] [2] <absent>}", 0x90, 0x8f)},
		{scheme{Bits: 4}, floats(16, 2), fmt.Sprintf("{[[%d]] [-2] <absent>}", 0x70)},
		{scheme{Bits: 4, Block: 2, Offsets: true}, floats(31, 1, 5, 5), fmt.Sprintf("{[[%d] [0]] [2 0] [1 5]}", 0x0f)},
	} {
		gives(t, c.x, c.want, func(_ *graph, x tensor) quantized { return x.Quantize(c.how) })
	}
}

func TestQuantizeRoundsToTheNearestCode(t *testing.T) {
	w := noise(1, 2, 3, 16)
	for _, how := range schemes {
		everyWay(t, func(_ *graph, w tensor) quantized { return w.Quantize(how) }, func(t *testing.T, call func(tensor) (quantized, error)) {
			q := must(call(w))
			prints(t, q.Shape(), "[2 3 16]")
			original, scales := doubles(w), doubles(q.Scales)
			for i, got := range standsFor(q) {
				step := scales[i/(w.Size()/len(scales))]
				want := original[i]
				if how.Bits == 4 && !how.Offsets && want/step > 7 { // There is no code 8.
					want = 7 * step
				}
				if !expect.Near(got, want, math.Abs(step)/2+1e-6) {
					t.Errorf("%+v: element %d is %v, not %v, with a scale of %v", how, i, got, want, step)
				}
			}
		})
	}
}

func TestQuantizedWeightsAreCapturedOrPassed(t *testing.T) {
	type results struct{ Whole, Rows, Products, Mapped, Slope tensor }
	x, ids := noise(2, 3, 16), ints(4, 0, 9)
	for _, how := range schemes {
		q := noise(1, 5, 16).Quantize(how)
		if how.Block == 4 {
			q.Scales, q.Offsets = q.Scales.Cast(weft.Float16), q.Offsets.Cast(weft.BFloat16)
		}
		type args struct {
			Passed []quantized
			X, IDs tensor
		}
		w := standsFor(q)
		everyWay(t, func(g *graph, in args) results {
			q := append(in.Passed, q)[0]
			return results{
				q.Dequantize(), q.Take(in.IDs).Dequantize(), q.MatVec(in.X), weft.Vmap(g, in.X, q.MatVec),
				weft.Grad(g, in.X, func(x tensor) tensor { return q.MatVec(x).Sum() }),
			}
		}, func(t *testing.T, call func(args) (results, error)) {
			for _, passed := range [][]quantized{nil, {q}} {
				got := must(call(args{passed, x, ids}))
				agrees(t, "Dequantize", got.Whole, w)
				agrees(t, "Take", got.Rows, slices.Concat(w[64:], w[:16], w[64:]))
				agrees(t, "MatVec", got.Products, products(doubles(x), w, 16))
				agrees(t, "Vmap", got.Mapped, products(doubles(x), w, 16))
				agrees(t, "Grad", got.Slope, slices.Repeat(sumOfRows(w, 16), 3))
			}
		})
	}
}

func TestAStackOfQuantizedWeightsIsMappedOrPickedFrom(t *testing.T) {
	x, stack := noise(2, 16), noise(1, 3, 5, 16).Quantize(scheme{Bits: 4, Block: 8})
	want := products(doubles(x), standsFor(stack), 16)
	everyWay(t, func(g *graph, stack quantized) pair {
		return pair{weft.Vmap(g, stack, func(q quantized) tensor { return q.MatVec(x) }), stack.Take(i32(1)).MatVec(x)}
	}, func(t *testing.T, call func(quantized) (pair, error)) {
		got := must(call(stack))
		agrees(t, "Vmap", got.A, want)
		agrees(t, "Take", got.B, want[5:10])
	})
}

func TestMatVecKeepsTheTypeOfItsVectors(t *testing.T) {
	q := quantized{Codes: weft.From([]int8{100, 100, -100}, 1, 1, 3), Scales: weft.From([]float32{8}, 1, 1)}
	for _, dtype := range []weft.DType{weft.Float16, weft.BFloat16, weft.Float64} {
		// A float16 could not hold the terms, which are 101600.
		gives(t, floats(127, 1, 127).Cast(dtype), fmt.Sprint("[", dtype, " [800] ", dtype, " [800]]"), func(_ *graph, x tensor) []any {
			plain, rounded := q.MatVec(x), q.MatVecQuantized(x)
			return []any{plain.DType(), plain, rounded.DType(), rounded}
		})
	}
}

func TestMatVecQuantizedRoundsEachBlock(t *testing.T) {
	q, x := noise(1, 5, 16).Quantize(scheme{Bits: 4, Block: 8}), noise(2, 3, 16).SetAt(0, 1)
	rounded := doubles(x)
	for block := range slices.Chunk(rounded, 8) {
		scale := max(slices.Max(block), -slices.Min(block), 1e-300) / 127
		for i := range block {
			block[i] = math.RoundToEven(block[i]/scale) * scale
		}
	}
	w := standsFor(q)
	everyWay(t, func(g *graph, x tensor) []tensor {
		return []tensor{q.MatVecQuantized(x), weft.Vmap(g, x, q.MatVecQuantized), weft.Grad(g, x, func(x tensor) tensor { return q.MatVecQuantized(x).Sum() })}
	}, func(t *testing.T, call func(tensor) ([]tensor, error)) {
		got := must(call(x))
		agrees(t, "the product", got[0], products(rounded, w, 16))
		agrees(t, "Vmap", got[1], products(rounded, w, 16))
		agrees(t, "Grad", got[2], slices.Repeat(sumOfRows(w, 16), 3))
	})
	zeros, err := weft.Jit(func(_ *graph, x tensor) tensor { return q.MatVecQuantized(x) }, weft.WithDebug()).Call(ctx, weft.Zeros(weft.Float32, 16))
	prints(t, []any{zeros, err}, "[[0 0 0 0 0] <nil>]")
}

func TestQuantizingHidesNoNaNOrInfinity(t *testing.T) {
	x := noise(2, 4, 16).SetAt(math.NaN(), 0, 3).SetAt(math.Inf(1), 1, 0).SetAt(math.Inf(-1), 2, 2)
	for _, how := range schemes {
		q := noise(1, 5, 16).Quantize(how)
		gives(t, x, "{[true true true false] [false false false true]}", func(_ *graph, x tensor) pair {
			return pair{q.MatVecQuantized(x).IsNaN().All(1), x.Quantize(how).Dequantize().Slice(1, 0, 4).IsFinite().Any(1)}
		})
	}
}

func TestAQuantizedWeightIsNotTrained(t *testing.T) {
	type point struct {
		Q quantized
		X tensor
	}
	w, x := noise(1, 2, 4), noise(2, 4)
	q := w.Quantize(scheme{Bits: 8})
	gives(t, w, "{[[0] [0]] [[0 0 0 0] [0 0 0 0]]}", func(g *graph, w tensor) pair {
		return pair{
			weft.Grad(g, point{q, x}, func(p point) tensor { return p.Q.MatVec(p.X).Sum() }).Q.Scales,
			weft.Grad(g, w, func(w tensor) tensor { return w.Quantize(scheme{Bits: 8}).MatVec(x).Sum() }),
		}
	})
}

func TestCapturedWeightsStayNarrow(t *testing.T) {
	w := noise(1, 48, 64)
	q4, q8, half, brain := w.Quantize(scheme{Bits: 4, Block: 32}), w.Quantize(scheme{Bits: 8}), w.Cast(weft.Float16), w.Cast(weft.BFloat16)
	constant := regexp.MustCompile(`constant.*tensor<((?:\d+x){2,}\w+)>`)
	for _, c := range []struct {
		weight    func() tensor
		constants string
	}{
		{q4.Dequantize, "[48x2x16xui8 48x2xf32]"},
		{func() tensor { return q8.Dequantize().Slice(0, 8, 40) }, "[48x1x64xi8 48x1xf32]"},
		{func() tensor { return half.Cast(weft.Float32) }, "[48x64xf16]"},
		{func() tensor { return brain.Cast(weft.Float32).Reshape(96, 32).Reshape(48, 64) }, "[48x64xbf16]"},
	} {
		x, want := noise(2, 64), doubles(c.weight())
		f := weft.Jit(func(g *graph, x tensor) tensor {
			weight := c.weight()
			agrees(t, "the weight, read while tracing", weight, want)
			return weft.Cond(g, x.At(0).IsFinite(), func() tensor { return x.MatMul(weight.Transpose()) }, func() tensor { return weft.Zeros(weft.Float32, weight.Dim(0)) })
		})
		var found []string
		for _, m := range constant.FindAllStringSubmatch(must(f.Compile(ctx, x)).IR(), -1) {
			found = append(found, m[1])
		}
		prints(t, found, c.constants)
		agrees(t, c.constants, must(f.Call(ctx, x)), products(doubles(x), want, 64))
	}
}

func TestACastOutsideATraceIsACopy(t *testing.T) {
	f := weft.Jit(func(_ *graph, x tensor) tensor { return x.Cast(weft.Float16) })
	half := must(f.Call(ctx, floats(1, 2)))
	alias, wide := half, half.Cast(weft.Float32)
	if err := f.CallInto(ctx, floats(3, 4), &half); err != nil {
		t.Fatal(err)
	}
	prints(t, []tensor{alias, wide}, "[[3 4] [1 2]]")
}

func TestMistakesWithQuantizedWeights(t *testing.T) {
	w := noise(1, 2, 6)
	q := w.Quantize(scheme{Bits: 4, Block: 2})
	for want, mistake := range map[string]func(){
		"MatMulInt32: needs int8 or uint8, not float32": func() { w.Cast(weft.Int8).MatMulInt32(w.Transpose()) },
		"MatMulInt32: the left operand has 6 columns":   func() { w.Cast(weft.Int8).MatMulInt32(w.Cast(weft.Uint8)) },
		"Quantize: Bits is 0, but must be 4 or 8":       func() { w.Quantize(scheme{}) },
		"rows of 6 do not divide into blocks of 4":      func() { w.Quantize(scheme{Bits: 8, Block: 4}) },
		"blocks of -2":                                                                      func() { w.Quantize(scheme{Bits: 8, Block: -2}) },
		"in pairs, so a block cannot have 3":                                                func() { w.Quantize(scheme{Bits: 4, Block: 3}) },
		"which a scalar lacks":                                                              func() { f32(1).Quantize(scheme{Bits: 8}) },
		"Quantize: does not apply to int32":                                                 func() { ints(1).Quantize(scheme{Bits: 8}) },
		"Dequantize: the quantised weight lacks its Codes":                                  func() { quantized{}.Dequantize() },
		"Shape: Codes is float32[2,6], but must be int8":                                    func() { quantized{Codes: w, Scales: w}.Shape() },
		"Scales is float32[2,6], but must be floats":                                        func() { quantized{Codes: q.Codes, Scales: w}.Dequantize() },
		"Offsets is float64[2,3], but must be floats":                                       func() { quantized{Codes: q.Codes, Scales: q.Scales, Offsets: q.Scales.Cast(weft.Float64)}.Take(i32(0)) },
		"Take: a quantised weight of shape [6] has no rows":                                 func() { q.Take(i32(0)).Take(i32(0)) },
		"MatVec: needs a weight of [out, in] and vectors of [..., in], not [2 6] and [6 2]": func() { q.MatVec(w.Transpose()) },
		"not [6] and [2 6]":                                                                 func() { q.Take(i32(0)).MatVec(w) },
		"MatVecQuantized: does not apply to int32":                                          func() { q.MatVecQuantized(w.Cast(weft.Int32)) },
	} {
		blames(t, panicOf(mistake), weft.ErrInvalid, want)
	}
}
