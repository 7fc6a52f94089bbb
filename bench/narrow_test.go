package bench

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/weft/weft"
)

// The layers take 512 MiB in float32, so each call reads its weights from memory and not from a cache.
const narrowLayers, narrowWidth = 32, 2048

// makeLayers returns square matrices, each in the form that store gives it. They keep the size of what they multiply.
func makeLayers[W any](b *testing.B, store func(tensor) W) []W {
	b.Helper()
	f := weft.Jit(func(_ *graph, key weft.Key) W {
		return store(key.Uniform(weft.Float32, narrowWidth, narrowWidth).Sub(0.5).Mul(math.Sqrt(12.0 / narrowWidth)))
	})
	defer f.Close()
	compile(b, f, weft.NewKey(0))
	layers := make([]W, narrowLayers)
	for i := range layers {
		if err := f.CallInto(b.Context(), weft.NewKey(0).FoldIn(i), &layers[i]); err != nil {
			b.Fatal(err)
		}
	}
	return layers
}

// throughLayers compiles a function that applies the layers in turn, and returns a timer of one call on so many rows.
func throughLayers[W any](b *testing.B, layers []W, captured bool, apply func(W, tensor) tensor) (seconds func(rows int) float64) {
	b.Helper()
	type args struct {
		X      tensor
		Layers []W
	}
	f := weft.Jit(func(_ *graph, in args) tensor {
		if captured {
			in.Layers = layers
		}
		for _, w := range in.Layers {
			in.X = apply(w, in.X)
		}
		return in.X
	})
	b.Cleanup(func() { f.Close() })
	return func(rows int) float64 {
		in := args{X: normal(0, rows, narrowWidth)}
		if !captured {
			in.Layers = layers
		}
		compile(b, f, in)
		start := time.Now()
		if _, err := f.Call(b.Context(), in); err != nil {
			b.Fatal(err)
		}
		return time.Since(start).Seconds()
	}
}

var weightsAre = map[bool]string{true: "captured", false: "arguments"}

// compareTimes reports the ratio of two timers, after a call of each that touches its memory, and the first one's own time.
func compareTimes(b *testing.B, unit string, measured, base func() float64) {
	measured()
	base()
	least := math.Inf(1)
	reportRatio(b, unit, func() float64 {
		seconds := measured()
		least = min(least, seconds)
		return seconds / base()
	})
	b.ReportMetric(1e3*least/narrowLayers, "ms/layer")
}

// One row is bound by memory, so weights of half the size could take half the time.
func BenchmarkFloat16Weights(b *testing.B) {
	wide := makeLayers(b, func(w tensor) tensor { return w })
	narrow := makeLayers(b, func(w tensor) tensor { return w.Cast(weft.Float16) })
	apply := func(w, x tensor) tensor { return x.MatMul(w.Cast(weft.Float32)) }
	for _, captured := range []bool{true, false} {
		b.Run(weightsAre[captured], func(b *testing.B) {
			half, single := throughLayers(b, narrow, captured, apply), throughLayers(b, wide, captured, apply)
			compareTimes(b, "x-float32", func() float64 { return half(1) }, func() float64 { return single(1) })
		})
	}
}

// Four rows share the reading and decoding of each weight, so they should take far less than four times as long as one.
func BenchmarkQuantizedBatch(b *testing.B) {
	for _, bits := range []int{4, 8} {
		b.Run(fmt.Sprintf("bits=%d", bits), func(b *testing.B) {
			layers := makeLayers(b, func(w tensor) weft.Quantized { return w.Quantize(weft.Quantization{Bits: bits, Block: 32}) })
			for _, input := range []struct {
				name  string
				apply func(weft.Quantized, tensor) tensor
			}{{"float", weft.Quantized.MatVec}, {"quantized", weft.Quantized.MatVecQuantized}} {
				for _, captured := range []bool{true, false} {
					b.Run(input.name+"/"+weightsAre[captured], func(b *testing.B) {
						seconds := throughLayers(b, layers, captured, input.apply)
						compareTimes(b, "x-one-row", func() float64 { return seconds(4) }, func() float64 { return seconds(1) })
					})
				}
			}
		})
	}
}
