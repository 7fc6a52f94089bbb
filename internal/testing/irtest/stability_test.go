package irtest

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

var seeds = flag.Uint64("seeds", 150, "random programs of each kind")

// perturb acts as a back end with other habits: its functions are a few ulps off,
// so is all arithmetic that has to round, and its zeros have the other sign.
func perturb(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	if op.Kind == ir.Call {
		return r.Emit(ir.Call, ir.Rewrite(op.Callee(), perturb), args)
	}
	results := r.Copy(op, args)
	if len(results) != 1 || !results[0].DType.Is(array.Float) {
		return results
	}
	x := results[0]
	ulps := func(n float64) *ir.Value {
		step := epsilon(x.DType)
		if step == 0 {
			step = 0x1p-7
		}
		return r.Apply(ir.Mul, x, r.Full(x.Type, 1+n*step))
	}
	switch {
	case op.Kind == ir.Pow || op.Kind == ir.Atan2 || slices.ContainsFunc(curves, func(c curve) bool { return c.kind == op.Kind }):
		return []*ir.Value{ulps(8)}
	case slices.Contains([]ir.Kind{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Max, ir.Min, ir.Dot, ir.Conv, ir.Cumulative}, op.Kind):
		var operands []*ir.Value
		for _, arg := range args {
			operands = append(operands, r.Convert(arg, array.Float64))
		}
		wide := r.Op(op.Kind, op.Attr, operands...)
		x = r.Apply(ir.Select, r.Compare(ir.EQ, r.Convert(x, array.Float64), wide), x, ulps(1))
		return []*ir.Value{r.Apply(ir.Select, r.Compare(ir.EQ, x, r.Full(x.Type, 0)), r.Apply(ir.Neg, x), x)}
	}
	return results
}

func TestResultsSurviveAnotherOrderOfRounding(t *testing.T) {
	floats := Config{Ops: 40, MaxElements: 40, DTypes: array.DTypes(array.Float), Families: Arithmetic | Transcendental | Reductions | Dots | Loops}
	for _, cfg := range append(configs, floats) {
		for seed := range *seeds {
			f, inputs := Random(seed, cfg)
			want, err := interp.Run(t.Context(), f, inputs)
			if err != nil {
				t.Fatalf("%+v, seed %d: %v", cfg, seed, err)
			}
			for i, result := range want {
				for j := range result.Len() {
					if x := result.Float(j); math.IsNaN(x) || math.IsInf(x, 0) {
						t.Fatalf("%+v, seed %d: result %d holds %v", cfg, seed, i, x)
					}
				}
			}
			got, err := interp.Run(t.Context(), ir.Rewrite(f, perturb), inputs)
			if err == nil {
				err = Compare(got, want)
			}
			if err != nil {
				t.Errorf("%+v, seed %d: %v", cfg, seed, err)
			}
		}
	}
}
