package simplify_test

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/simplify"
	"github.com/weft/weft/internal/testing/irtest"
	"github.com/weft/weft/internal/testing/passtest"
)

func TestRandomPrograms(t *testing.T) {
	for name, cfg := range map[string]irtest.Config{
		"all":      {Ops: 12, MaxElements: 60, Complex: true},
		"tiny":     {Ops: 20, MaxElements: 4},
		"views":    {Ops: 25, MaxElements: 60, Families: irtest.Views | irtest.Joins | irtest.Dots, DTypes: []array.DType{array.Int32}},
		"integers": {Ops: 25, MaxElements: 8, Families: irtest.Arithmetic | irtest.Views, DTypes: array.DTypes(array.Integer | array.Boolean)},
		"indexing": {MaxElements: 12, Families: irtest.DynamicSlices | irtest.Gathers | irtest.Scatters | irtest.Loops},
		"control":  {MaxElements: 12, Families: irtest.Control | irtest.Arithmetic},
		"mapped":   {MaxElements: 40, Mapped: true},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range passtest.Seeds(150) {
				f, inputs := irtest.Random(seed, cfg)
				passtest.Check(t, fmt.Sprint("seed ", seed), f, simplified, irtest.Compare, inputs)
			}
		})
	}
}

// simplified runs simplify.Run, and checks the form that it promises.
func simplified(f *ir.Func) (*ir.Func, error) {
	g := simplify.Run(f)
	used := make([]bool, g.NumValues)
	use := func(values []*ir.Value) {
		for _, v := range values {
			used[v.ID] = true
		}
	}
	use(g.Body.Results)
	for op := range g.Body.All() {
		use(op.Args)
		for _, r := range op.Regions {
			use(r.Results)
		}
	}
	for op := range g.Body.All() {
		live, empty := op.HasEffects(), !op.HasEffects()
		for _, v := range op.Results {
			live, empty = live || used[v.ID], empty && v.Len() == 0
		}
		switch {
		case op.Kind == ir.Call, !live, empty && op.Kind != ir.Constant:
			return g, fmt.Errorf("a call, or a dead or empty %v, is left", op.Kind)
		case (op.Kind == ir.Reshape || op.Kind == ir.Broadcast || op.Kind == ir.Transpose || op.Kind == ir.Slice) && op.Args[0].Is(op.Kind):
			return g, fmt.Errorf("a chain of %v is left", op.Kind)
		}
	}
	return g, nil
}
