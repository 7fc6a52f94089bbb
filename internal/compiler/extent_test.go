package compiler

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func TestRunTimeLengths(t *testing.T) {
	// Each takes rows x, of which only some are defined, and a square w.
	bodies := map[string]func(b *ir.Builder, x, w *ir.Value) *ir.Value{
		"elementwise": func(b *ir.Builder, x, _ *ir.Value) *ir.Value { return b.Apply(ir.Mul, x, x) },
		"rows":        func(b *ir.Builder, x, _ *ir.Value) *ir.Value { return b.Apply(ir.Sub, x, alongRows(b, ir.Max, x)) },
		"products": func(b *ir.Builder, x, w *ir.Value) *ir.Value {
			return matmul(b, with(b, ir.Max, matmul(b, x, w), 0), w)
		},
		"columns": func(b *ir.Builder, x, w *ir.Value) *ir.Value {
			return b.Transpose(matmul(b, w, b.Transpose(x, 1, 0)), 1, 0)
		},
		"batches": func(b *ir.Builder, x, _ *ir.Value) *ir.Value {
			y := b.Broadcast(x, []int{x.Shape[0], 6, x.Shape[1]}, []int{0, 2})
			return b.Op(ir.Dot, ir.DotSpec{LeftBatch: []int{0}, RightBatch: []int{0}, LeftContract: []int{2}, RightContract: []int{2}}, y, y)
		},
		"running sum": func(b *ir.Builder, x, _ *ir.Value) *ir.Value {
			return b.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: ir.Add}, x)
		},
		"top": func(b *ir.Builder, x, _ *ir.Value) *ir.Value { return b.Emit(ir.TopK, ir.TopKSpec{K: 2}, values{x})[0] },
	}
	for name, body := range bodies {
		for _, shape := range [][]int{{1, 3}, {45, 16}, {300, 21}, {49, 64}} {
			for _, length := range []int{0, 1, shape[0] * 2 / 3, shape[0]} {
				inputs := arrays{small(1, array.Float32, shape...), small(2, array.Float32, shape[1], shape[1]), int32Of(length)}
				check(t, fmt.Sprint(name, shape, length), inputs, func(b *ir.Builder, p values) values {
					y := body(b, b.Op(ir.Extent, ir.Axis(0), p[0], p[2]), p[1])
					y = b.Op(ir.Extent, ir.Axis(0), y, p[2], b.Scalar(array.Float32, 7))
					return values{y, b.Reduce(ir.Min, y, 0)}
				})
			}
		}
	}
}

func TestCompact(t *testing.T) {
	for _, n := range []int{1, 2, 9, 1000} {
		for _, every := range []int{1, 3, n + 1} {
			for _, length := range []int{0, n / 2, n} {
				mask := filled(array.Of(array.Bool, n), func(i int) float64 { return float64((i%every + 1) / every) })
				check(t, fmt.Sprint(n, every, length), arrays{mask, int32Of(length)}, func(b *ir.Builder, p values) values {
					found := b.Emit(ir.Compact, nil, p)
					return values{b.Op(ir.Extent, ir.Axis(0), found[0], found[1], b.Scalar(array.Int32, -1)), found[1]}
				})
			}
		}
	}
}
