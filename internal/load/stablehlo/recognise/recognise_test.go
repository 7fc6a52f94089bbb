package recognise

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/testing/irtest"
	"github.com/weft/weft/internal/testing/passtest"
)

// The derivatives are compared with JAX's in package stablehlo.

func TestRandomProgramsKeepTheirValues(t *testing.T) {
	for seed := range passtest.Seeds(200) {
		f, inputs := irtest.Random(seed, irtest.Config{Ops: 40, MaxElements: 60, Complex: true})
		passtest.Check(t, fmt.Sprint("seed ", seed), f, func(f *ir.Func) (*ir.Func, error) { return Functions(f), nil }, irtest.Compare, inputs)
	}
}

// longErfc is erfc by way of enough ops to pass for an expansion.
func longErfc(b compose.Builder, x *ir.Value) *ir.Value {
	y := b.Apply(ir.Erfc, x)
	for range minDepth - 2 {
		y = b.Add(y, 0)
	}
	return y
}

func TestWhatIsTakenForAFunction(t *testing.T) {
	for name, c := range map[string]struct {
		around func(b compose.Builder, x *ir.Value) *ir.Value
		found  bool
	}{
		"the function":        {func(b compose.Builder, x *ir.Value) *ir.Value { return b.Add(longErfc(b, x), 0) }, true},
		"one that is 1% more": {func(b compose.Builder, x *ir.Value) *ir.Value { return b.Mul(longErfc(b, x), 1.01) }, false},
		"one that moves elements": {func(b compose.Builder, x *ir.Value) *ir.Value {
			return b.Transpose(longErfc(b, x), 1, 0)
		}, false},
		"one whose loop never ends": {func(b compose.Builder, x *ir.Value) *ir.Value {
			always := func(state []*ir.Value) *ir.Value { return b.Reduce(ir.Or, b.Eq(state[0], state[0]), 0, 1) }
			return b.While([]*ir.Value{longErfc(b, x)}, always, func(state []*ir.Value) []*ir.Value { return state })[0]
		}, false},
	} {
		b := compose.On(ir.NewBuilder())
		f := Functions(b.Finish("f", c.around(b, b.Param(array.Of(array.Float32, 3000, 3000)))))
		if found := f.Body.Results[0].Op.Derivative() != nil; found != c.found {
			t.Errorf("%s: found is %v", name, found)
		}
	}
}
