package irtest

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

var configs = []Config{{}, {Complex: true}, {Mapped: true}, {Ops: 20, DTypes: []array.DType{array.Float32}}}

func TestProgramsAreValidAndCoverTheOps(t *testing.T) {
	seen := map[ir.Kind]bool{}
	for _, cfg := range append([]Config{{MaxElements: 5000, Ops: 3}}, configs...) {
		for seed := range uint64(400) {
			f, inputs := Random(seed, cfg)
			if err := ir.Verify(f); err != nil {
				t.Fatalf("%+v, seed %d: %v", cfg, seed, err)
			}
			if !slices.EqualFunc(inputs, f.Body.Params, func(a *array.Array, p *ir.Value) bool { return a.Equal(p.Type) }) {
				t.Fatalf("%+v, seed %d: the inputs do not fit the parameters", cfg, seed)
			}
			for op := range f.Body.All() {
				seen[op.Kind] = true
			}
		}
	}
	left := []ir.Kind{ir.NextAfter, ir.Zeta, ir.Polygamma, ir.FFT, ir.Cholesky, ir.TriangularSolve, ir.Linalg, ir.Extent, ir.Compact, ir.Unpad, ir.Repad, ir.HostCall, ir.Barrier, ir.AcrossLanes, ir.Replicate, ir.Collective}
	// The programs also run on PJRT plugins, most of which are too old for these.
	left = append(left, ir.Exp2, ir.Log2, ir.FMA)
	for _, kind := range ir.Kinds() {
		if seen[kind] == slices.Contains(left, kind) {
			t.Errorf("%v: generated is %v", kind, seen[kind])
		}
	}
}

func TestCompare(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		got, want *array.Array
		same      bool
	}{
		{array.From([]float32{1.00001, nan, inf}, 3), array.From([]float32{1, nan, inf}, 3), true},
		{array.From([]float32{1 + 0x1p-8}), array.From([]float32{1}), false},
		{array.From([]float32{1<<20 - 1}), array.From([]float32{1 << 20}), false},
		{array.From([]float32{1}), array.From([]float32{inf}), false},
		{array.From([]float32{nan}), array.From([]float32{1}), false},
		{array.From([]float64{1 + 1e-11}), array.From([]float64{1}), false},
		{array.From([]complex64{1i}), array.From([]complex64{2i}), false},
		{array.From([]int64{1<<62 + 1}), array.From([]int64{1 << 62}), false},
		{array.From([]int32{1}, 1), array.From([]int32{1}), false},
	} {
		if err := Compare([]*array.Array{c.got}, []*array.Array{c.want}); (err == nil) != c.same {
			t.Errorf("%v against %v: %v", element(c.got, 0), element(c.want, 0), err)
		}
	}
}
