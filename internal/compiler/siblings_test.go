package compiler

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func TestShortStridesAreShuffled(t *testing.T) {
	for _, dtype := range []array.DType{array.Float32, array.Int64} {
		for _, n := range []int{5, 8, 9, 16, 27, 70} {
			check(t, fmt.Sprint(dtype, n), arrays{small(1, dtype, n, 2), small(2, dtype, n, 1)}, func(b *ir.Builder, p values) values {
				reverse := func(x *ir.Value) *ir.Value { return b.Op(ir.Reverse, ir.AxisList{0}, x) }
				even, odd := b.SliceAxis(p[0], 1, 0, 1), b.SliceAxis(p[0], 1, 1, 2)
				return values{b.Concat(1, b.Apply(ir.Sub, odd, reverse(p[1])), b.Apply(ir.Mul, even, b.Apply(ir.Add, reverse(even), reverse(odd))))}
			})
		}
	}
}

// twoFromOne gives two values that share a product.
func twoFromOne(b *ir.Builder, x, y *ir.Value) (sum, difference *ir.Value) {
	shared := b.Apply(ir.Mul, x, y)
	return b.Apply(ir.Add, shared, x), b.Apply(ir.Sub, shared, y)
}

func TestSiblingsShareANest(t *testing.T) {
	inputs := arrays{small(1, array.Float32, 40, 19), small(2, array.Float32, 40, 19)}
	body := func(b *ir.Builder, p values) values {
		sum, difference := twoFromOne(b, p[0], p[1])
		return values{sum, difference}
	}
	check(t, "siblings", inputs, body)
	if steps := planOf(build(inputs, body)).Steps; len(steps) != 1 || len(steps[0].Nests) != 1 {
		t.Errorf("the two results take %d steps, of which the first has %d nests", len(steps), len(steps[0].Nests))
	}
}

func TestSiblingsKeepTheOrderOfReadsAndWrites(t *testing.T) {
	inputs := arrays{small(1, array.Float32, 40, 19), small(2, array.Float32, 40, 19), int32Of(7)}
	check(t, "one is read before the other is made", inputs, func(b *ir.Builder, p values) values {
		shared := b.Apply(ir.Mul, p[0], p[1])
		first := b.Apply(ir.Add, shared, p[0])
		return values{first, b.Apply(ir.Sub, shared, b.Op(ir.Reverse, ir.AxisList{0}, first))}
	})
	check(t, "they replace their operands", inputs, func(b *ir.Builder, p values) values {
		return b.For(2, p[:2], func(_ *ir.Value, s values) values {
			sum, difference := twoFromOne(b, s[0], b.Op(ir.Reverse, ir.AxisList{1}, s[1]))
			return values{difference, setRow(b, sum, rowAt(b, s[0], p[2]), p[2])}
		})
	})
}

func TestAGroupEndsWithATransposition(t *testing.T) {
	inputs := arrays{small(1, array.Float32, 24, 10, 20)}
	body := func(b *ir.Builder, p values) values {
		x := p[0]
		for range 2 {
			x = b.Apply(ir.Add, x, b.Broadcast(b.Reduce(ir.Max, x, 1), x.Shape, []int{0, 2}))
			x = b.Concat(1, b.SliceAxis(x, 1, 3, 10), with(b, ir.Mul, b.SliceAxis(x, 1, 0, 3), 2))
		}
		return values{b.Transpose(x, 1, 0, 2)}
	}
	check(t, "transposition", inputs, body)
	if steps := planOf(build(inputs, body)).Steps; len(steps) != 1 {
		t.Errorf("it takes %d steps", len(steps))
	}
}

func TestAGroupRunsThroughLongOddRows(t *testing.T) {
	const rows, length = 12, 4099
	inputs := arrays{small(1, array.Float32, rows, length), small(2, array.Float32, rows, length)}
	body := func(b *ir.Builder, p values) values {
		x := b.Concat(1, b.SliceAxis(p[0], 1, 3, length), with(b, ir.Mul, b.SliceAxis(p[0], 1, 0, 3), 2))
		return values{b.Apply(ir.Mul, x, p[1])} // Its two loops are joined into one, which runs through the rows.
	}
	check(t, "odd rows", inputs, body)
	if steps := planOf(build(inputs, body)).Steps; len(steps) != 1 || len(steps[0].Nests[len(steps[0].Nests)-1].Vars) != 1 {
		t.Errorf("it takes %d steps, and the product is not one loop of a group", len(steps))
	}
}
