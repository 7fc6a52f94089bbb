package compiler

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func TestLongScattersDealtToSeveralCopies(t *testing.T) {
	for _, c := range []struct {
		monoid         ir.Kind
		dtype          array.DType
		updates, width int
	}{{ir.Add, array.Float32, 14003, 11}, {ir.Max, array.Int32, 132_000, 1}, {ir.Add, array.Float64, 4101, 32}} {
		const segments = 37
		ids := filled(array.Of(array.Int32, c.updates), func(i int) float64 { return float64(i*i%(segments+4) - 2) }) // some are out of range
		inputs := arrays{small(1, c.dtype, segments, c.width), ids, small(2, c.dtype, c.updates, c.width)}
		check(t, fmt.Sprint(c), inputs, func(b *ir.Builder, p values) values {
			rows := ir.Indexing{WindowAxes: []int{1}, CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: 1}
			return b.Emit(ir.Scatter, ir.ScatterSpec{Indexing: rows}, p, b.Combiner(c.monoid, c.dtype))
		})
	}
}

func TestDistancesBetweenAllPairs(t *testing.T) {
	for _, coordinates := range []int{2, 3, 7, 32} {
		inputs := arrays{small(1, array.Float32, 19, coordinates), small(2, array.Float32, 45, coordinates)}
		check(t, fmt.Sprint(coordinates), inputs, func(b *ir.Builder, p values) values {
			shape := []int{19, 45, coordinates}
			d := b.Apply(ir.Sub, b.Broadcast(p[0], shape, []int{0, 2}), b.Broadcast(p[1], shape, []int{1, 2}))
			squares := b.Reduce(ir.Add, b.Apply(ir.Mul, d, d), 2)
			return values{squares, b.Reduce(ir.Add, b.Apply(ir.Mul, d, b.Broadcast(squares, shape, []int{0, 1})), 1)}
		})
	}
}

func TestRollsAlongEachAxis(t *testing.T) {
	check(t, "rolls", arrays{small(1, array.Float32, 9, 11, 37)}, func(b *ir.Builder, p values) values {
		sum := p[0]
		for axis, n := range p[0].Shape {
			for _, cut := range []int{1, n - 2} {
				sum = b.Apply(ir.Add, sum, b.Concat(axis, b.SliceAxis(p[0], axis, cut, n), b.SliceAxis(p[0], axis, 0, cut)))
			}
		}
		return values{sum}
	})
}

func TestTransposesInRegisters(t *testing.T) {
	for _, dtype := range []array.DType{array.Float32, array.Float64, array.Int16} {
		for _, s := range [][2]int{{16, 16}, {35, 67}, {301, 203}, {64, 18}} {
			check(t, fmt.Sprint(dtype, s), arrays{small(1, dtype, s[0], s[1]), small(2, dtype, s[1], s[0])}, func(b *ir.Builder, p values) values {
				return values{b.Apply(ir.Sub, b.Transpose(p[0], 1, 0), p[1])}
			})
		}
	}
}

func TestLaneLoopThatFillsASmallArray(t *testing.T) {
	for _, lanes := range []int{1, 29} {
		for live := range 2 {
			inputs := arrays{small(1, array.Int32, lanes, 20, 1), int32Of(live * lanes)}
			check(t, fmt.Sprint(lanes, live), inputs, func(b *ir.Builder, p values) values {
				sums := mapped(b, values{b.Op(ir.Extent, ir.Axis(0), p[0], p[1])}, func(_ *ir.Value, x values) values {
					small := func(s values) *ir.Value { return is(b, b.Reduce(ir.Max, b.Apply(ir.Abs, s[0]), 0, 1), ir.LT, 50) }
					return b.While(x, small, func(s values) values {
						return b.For(20, values{s[0], b.Full(array.Of(array.Int32, 1, 1), 1)}, func(i *ir.Value, s values) values {
							total := b.Apply(ir.Add, s[1], b.Apply(ir.Abs, rowAt(b, s[0], i)))
							return values{setRow(b, s[0], total, i), total}
						})[:1]
					})
				})
				return values{b.Op(ir.Extent, ir.Axis(0), sums[0], p[1], b.Scalar(array.Int32, 0))}
			})
		}
	}
}
