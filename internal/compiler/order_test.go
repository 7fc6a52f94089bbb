package compiler

import (
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Each body writes to the matrices x and y first, and reads their old rows afterwards. It returns them and a row.
func TestOldRowsAreReadBeforeTheUpdate(t *testing.T) {
	const rows, width = 90, 100
	next := func(b *ir.Builder, i *ir.Value) *ir.Value { return with(b, ir.Add, i, 1) }
	twoRows := func(b *ir.Builder, i *ir.Value) *ir.Value {
		return b.Apply(ir.Add, b.Iota(array.Of(array.Int32, 2), 0), b.Splat(i, []int{2}))
	}
	byRow := ir.Indexing{WindowAxes: []int{1}, CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: 1}
	for name, body := range map[string]func(b *ir.Builder, x, y, row, i *ir.Value) values{
		"slice": func(b *ir.Builder, x, y, row, i *ir.Value) values {
			return values{setRow(b, x, row, i), y, rowAt(b, x, next(b, i))}
		},
		"used with the new value": func(b *ir.Builder, x, y, row, i *ir.Value) values {
			updated := setRow(b, x, row, i)
			return values{updated, y, b.Apply(ir.Sub, rowAt(b, updated, next(b, i)), rowAt(b, x, i))}
		},
		"through other ops": func(b *ir.Builder, x, y, row, i *ir.Value) values {
			updated := setRow(b, x, row, i)
			old := rowAt(b, b.Apply(ir.Mul, b.Reshape(b.Transpose(x, 1, 0), rows, width), y), i)
			return values{updated, y, b.Apply(ir.Sub, rowAt(b, updated, next(b, i)), old)}
		},
		"sum": func(b *ir.Builder, x, y, row, i *ir.Value) values {
			updated := setRow(b, x, row, i)
			return values{updated, y, b.Apply(ir.Sub, rowAt(b, updated, next(b, i)), b.Reshape(b.Reduce(ir.Add, x, 0), 1, width))}
		},
		"swap": func(b *ir.Builder, x, y, row, i *ir.Value) values {
			j := with(b, ir.Mul, i, 3)
			return values{setRow(b, setRow(b, x, rowAt(b, x, j), i), rowAt(b, x, i), j), y, row}
		},
		"two arrays": func(b *ir.Builder, x, y, row, i *ir.Value) values {
			return values{setRow(b, x, rowAt(b, y, i), i), setRow(b, y, rowAt(b, x, i), i), b.Apply(ir.Add, rowAt(b, x, next(b, i)), rowAt(b, y, i))}
		},
		"scatter and gather": func(b *ir.Builder, x, y, row, i *ir.Value) values {
			updates := b.Concat(0, row, row)
			updated := b.Emit(ir.Scatter, ir.ScatterSpec{Indexing: byRow}, values{x, twoRows(b, i), updates}, b.Combiner(ir.Add, x.DType))[0]
			old := b.Op(ir.Gather, ir.GatherSpec{Indexing: byRow, Sizes: []int{1, width}}, x, twoRows(b, next(b, i)))
			return values{updated, y, b.Apply(ir.Add, rowAt(b, updated, i), b.Reshape(b.Reduce(ir.Add, old, 0), 1, width))}
		},
		"inner loop": func(b *ir.Builder, x, y, row, i *ir.Value) values {
			updated := b.ForValue(func() *ir.Value { return i }, values{x}, func(j *ir.Value, s values) values { return values{setRow(b, s[0], row, j)} })[0]
			return values{updated, y, b.Apply(ir.Add, rowAt(b, updated, i), rowAt(b, x, b.Scalar(array.Int32, 0)))}
		},
		"branch": func(b *ir.Builder, x, y, row, i *ir.Value) values {
			updated := b.If(is(b, i, ir.LT, 4), func() values { return values{setRow(b, x, row, i)} }, func() values { return values{x} })[0]
			return values{updated, y, b.Apply(ir.Add, rowAt(b, updated, next(b, i)), rowAt(b, x, i))}
		},
	} {
		inputs := arrays{small(1, array.Int32, rows, width), small(2, array.Int32, rows, width), small(3, array.Int32, 1, width), int32Of(7)}
		loop := func(b *ir.Builder, p values) values {
			return b.ForValue(func() *ir.Value { return p[3] }, p[:3], func(i *ir.Value, s values) values { return body(b, s[0], s[1], s[2], i) })
		}
		check(t, name, inputs, loop)
		if most := largestInLoops(planOf(build(inputs, loop)).Steps, false); most >= rows*width {
			t.Errorf("%s: a trip has a step of size %d", name, most)
		}
	}
}
