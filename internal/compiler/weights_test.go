package compiler

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/machine/codegen"
	"github.com/weft/weft/internal/run/panel"
)

func TestProductsWithConstantWeights(t *testing.T) {
	shapes := [][3]int{{3, 130, 67}, {16, 96, 384}, {70, 130, 273}, {9, 2301, 33}, {25, 1100, 100}, {2, 90, 50}, {41, 700, 9}}
	for i := range 20 {
		shapes = append(shapes, [3]int{3 + 2*i, 101 + i, 44 + 5*i})
	}
	for i, s := range shapes {
		dtype := []array.DType{array.Float32, array.Float32, array.Float64}[i%3]
		w := small(2, dtype, s[1], s[2]+2)
		check(t, fmt.Sprint(i, dtype, s), arrays{small(1, dtype, s[0], s[1]), small(3, dtype, s[0], s[2])}, func(b *ir.Builder, p values) values {
			right := b.Constant(w)
			if i%2 == 1 {
				right = b.Transpose(b.Constant(small(2, dtype, s[2]+2, s[1])), 1, 0)
			}
			right = b.Op(ir.Slice, ir.SliceSpec{Start: []int{0, 1}, Limit: []int{s[1], s[2] + 1}, Stride: []int{1, 1}}, right)
			return values{epilogues[i%len(epilogues)](b, matmul(b, p[0], right), p[1])}
		})
	}
}

func TestConstantWeightsInStacksAndConvolutions(t *testing.T) {
	check(t, "stack", arrays{small(1, array.Float32, 3, 11, 150)}, func(b *ir.Builder, p values) values {
		spec := ir.DotSpec{LeftBatch: []int{0}, RightBatch: []int{0}, LeftContract: []int{2}, RightContract: []int{2}}
		return values{b.Op(ir.Dot, spec, p[0], b.Constant(small(2, array.Float32, 3, 70, 150)))}
	})
	for _, c := range []struct{ channels, features, groups int }{{20, 50, 1}, {260, 33, 1}, {24, 96, 2}} {
		check(t, fmt.Sprint(c), arrays{small(1, array.Float32, 2, c.channels, 5, 6)}, func(b *ir.Builder, p values) values {
			ones, axes := []int{1, 1}, []int{0, 1, 2, 3}
			return values{b.Op(ir.Conv, ir.ConvSpec{
				Window: ir.Window{Size: []int{3, 3}, Stride: ones, Low: ones, High: ones, BaseDilation: ones, Dilation: ones},
				Input:  axes, Kernel: axes, Output: axes, FeatureGroups: c.groups, BatchGroups: 1,
			}, p[0], b.Constant(small(2, array.Float32, c.features, c.channels/c.groups, 3, 3)))}
		})
	}
}

// Layers of one shape share their code, though one's weights are constant and another's are not, or are read twice.
func TestOnlyConstantWeightsArePacked(t *testing.T) {
	const n = 80
	check(t, "layers", arrays{small(1, array.Float32, n, n), small(2, array.Float32, n, n)}, func(b *ir.Builder, p values) values {
		u, v := b.Constant(small(3, array.Float32, n, n)), b.Constant(small(4, array.Float32, n, n))
		return values{matmul(b, p[0], u), matmul(b, p[0], p[1]), matmul(b, p[0], v), b.Apply(ir.Add, matmul(b, p[1], u), u)}
	})
}

func TestFewRowsCanShareThePanels(t *testing.T) {
	w, shared := small(1, array.Float32, 300, 500), new(panel.Cache)
	for _, level := range append(isa.Of("amd64"), isa.Of("arm64")...) {
		var programs []*codegen.Program
		for _, rows := range []int{40, 2, 1} {
			f := build(arrays{small(2, array.Float32, rows, 300)}, func(b *ir.Builder, p values) values {
				return values{matmul(b, p[0], b.Constant(w))}
			})
			code := Generate(f, Options{Level: level, Threads: 2, Panels: shared, PacksWeights: true})
			if programs = append(programs, code); len(code.Constants) != 1 || &code.Constants[0][0] != &programs[0].Constants[0][0] {
				t.Errorf("%v: %d rows do not read the panels", level, rows)
			}
		}
	}
}

func TestProgramsSharePackedWeights(t *testing.T) {
	w, shared := small(1, array.Float32, 300, 200), new(panel.Cache)
	var first *codegen.Program // which keeps the panels alive
	for i, level := range append(isa.Of("amd64"), isa.Of("arm64")...) {
		f := build(arrays{small(2, array.Float32, 5+40*i, 300)}, func(b *ir.Builder, p values) values {
			return values{matmul(b, p[0], b.Constant(w))}
		})
		code := Generate(f, Options{Level: level, Threads: 2, Panels: shared})
		if i == 0 {
			first = code
		}
		if at, want := &code.Constants[0][0], &first.Constants[0][0]; len(code.Constants) != 1 || at != want || at == &w.Data[0] {
			t.Errorf("%v: %d constants, the first at %p; want one, the panels at %p", level, len(code.Constants), at, want)
		}
	}
}

func TestExpressionsOnWeightsAreComputedOnce(t *testing.T) {
	u, v, shared := small(1, array.Float32, 90, 100), small(2, array.Float32, 90, 60), new(panel.Cache)
	var first *codegen.Program
	for i, rows := range []int{5, 70} {
		inputs := arrays{small(3, array.Float32, rows, 90)}
		body := func(b *ir.Builder, p values) values {
			w := b.Concat(1, with(b, ir.Mul, b.Constant(u), 2), b.Constant(v))
			product := matmul(b, p[0], w)
			return values{b.Apply(ir.Add, product, b.Broadcast(b.Reduce(ir.Add, w, 0), product.Shape, []int{1}))}
		}
		check(t, fmt.Sprint(rows), inputs, body)
		code := Generate(build(inputs, body), Options{Level: isa.AVX2, Threads: 2, Panels: shared})
		if i == 0 {
			first = code
		}
		same := func(a, b []byte) bool { return &a[0] == &b[0] }
		if len(code.Kernels) != 1 || code.ArenaBytes > 0 || len(code.Constants) != 2 || !slices.EqualFunc(code.Constants, first.Constants, same) {
			t.Errorf("%d rows: %d kernels, %d constants and an arena of %d bytes; want one kernel on the first program's two constants",
				rows, len(code.Kernels), len(code.Constants), code.ArenaBytes)
		}
	}
}

// Recipes that differ only in a number, or only in a weight, must not be taken for each other.
func TestFoldedConstantsAreToldApart(t *testing.T) {
	u, v := small(1, array.Float32, 30, 40), small(2, array.Float32, 30, 40)
	check(t, "folds", arrays{small(3, array.Float32, 30, 40), int32Of(2)}, func(b *ir.Builder, p values) values {
		scaled := func(w *array.Array, by float64) *ir.Value {
			return b.Apply(ir.Add, p[0], with(b, ir.Mul, b.Constant(w), by))
		}
		inBranch := b.If(is(b, p[1], ir.GT, 0), func() values { return values{scaled(v, 5)} }, func() values { return values{p[0]} })
		return values{scaled(u, 2), scaled(u, 3), scaled(v, 2), inBranch[0], b.Apply(ir.Neg, b.Constant(u))}
	})
}
