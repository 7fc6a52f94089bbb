package compiler

import (
	"fmt"
	"math"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func TestNestsThatShareRows(t *testing.T) {
	for _, shape := range [][]int{{8, 5}, {1009, 3}, {257, 33}, {96, 250}, {9, 3001}} {
		inputs := arrays{small(1, array.Int32, shape...)}
		check(t, fmt.Sprint("own row ", shape), inputs, func(b *ir.Builder, p values) values {
			x := b.Apply(ir.Mul, b.Apply(ir.Sub, p[0], alongRows(b, ir.Max, p[0])), p[0])
			y := b.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: ir.Add, Axis: 1, Reverse: true}, b.Apply(ir.Xor, x, alongRows(b, ir.Add, x)))
			return values{b.Apply(ir.Add, b.Op(ir.Reverse, ir.AxisList{1}, y), x), b.Reduce(ir.Min, y, 1)}
		})
		check(t, fmt.Sprint("other rows ", shape), inputs, func(b *ir.Builder, p values) values {
			return b.For(3, p, func(_ *ir.Value, s values) values {
				x := b.Apply(ir.Mul, s[0], alongRows(b, ir.Add, s[0]))
				rolled := b.Concat(0, b.SliceAxis(x, 0, 1, shape[0]), b.SliceAxis(s[0], 0, 0, 1))
				y := b.Apply(ir.Sub, rolled, alongRows(b, ir.Max, x))
				return values{b.Apply(ir.Add, y, b.Op(ir.Reverse, ir.AxisList{0}, y))}
			})
		})
	}
}

// Each Reshape between Transposes leaves a division in the index, unless its operand is stored.
func TestChainsOfShuffles(t *testing.T) {
	for _, c := range []struct{ length, rounds int }{{210 * 1009, 6}, {210, 70}} {
		input := filled(array.Of(array.Int32, c.length), func(i int) float64 { return float64(i) })
		check(t, fmt.Sprint(c), arrays{input}, func(b *ir.Builder, p values) values {
			x := p[0]
			for i := range c.rounds {
				rows := []int{10, 14, 6}[i%3]
				x = b.Transpose(b.Reshape(x, rows, c.length/rows), 1, 0)
			}
			return values{x}
		})
	}
}

func TestReductionsMeetNaNAndInfinityAnywhere(t *testing.T) {
	const n = 43
	for _, dtype := range array.DTypes(array.Float) {
		for _, odd := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			x := filled(array.Of(dtype, n+1, n), func(i int) float64 {
				if i/n == i%n {
					return odd
				}
				return float64(i%2*2 - 1)
			})
			check(t, fmt.Sprint(dtype, odd), arrays{x}, func(b *ir.Builder, p values) (results values) {
				for _, monoid := range []ir.Kind{ir.Add, ir.Mul, ir.Max, ir.Min} {
					results = append(results, b.Reduce(monoid, p[0], 0), b.Reduce(monoid, p[0], 1),
						b.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: monoid, Axis: 1}, p[0]))
				}
				return results
			})
		}
	}
}

func TestIndicesFarOutOfRange(t *testing.T) {
	indexing := ir.Indexing{WindowAxes: []int{1}, CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: 1}
	for _, dtype := range array.DTypes(array.Integer) {
		for _, width := range []int{1, 11} {
			indices := combinations(dtype)[0]
			inputs := arrays{small(1, array.Float32, 101, width), indices, small(2, array.Float32, indices.Len(), width)}
			check(t, fmt.Sprint(dtype, width), inputs, func(b *ir.Builder, p values) values {
				return values{
					b.Op(ir.Gather, ir.GatherSpec{Indexing: indexing, Sizes: []int{1, width}}, p[0], p[1]),
					b.Emit(ir.Scatter, ir.ScatterSpec{Indexing: indexing}, p, b.Combiner(ir.Add, array.Float32))[0],
					b.Emit(ir.Scatter, ir.ScatterSpec{Indexing: indexing}, p, b.Overwriter(array.Float32))[0],
					mapped(b, p[1:2], func(_ *ir.Value, i values) values {
						return values{b.Op(ir.DynamicSlice, ir.Shape{2, 1}, p[0], i[0], i[0])}
					})[0],
				}
			})
		}
	}
}
