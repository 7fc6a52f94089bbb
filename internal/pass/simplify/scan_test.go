package simplify_test

import (
	"context"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/simplify"
	"github.com/weft/weft/internal/testing/irtest"
)

func TestScannedProductsLeaveTheLoop(t *testing.T) {
	const rows, width = 20, 40
	for name, c := range map[string]struct {
		trips    int
		backward bool
		inLoop   int
	}{
		"all rows":        {rows, false, 1},
		"all, backwards":  {rows, true, 1},
		"only a few rows": {rows - 2, false, 2},
	} {
		t.Run(name, func(t *testing.T) {
			inputs := []*array.Array{array.New(array.Of(array.Int32, rows, 3, width)), array.New(array.Of(array.Int32, width, width))}
			b := ir.NewBuilder()
			for _, input := range inputs {
				for i := range input.Len() {
					input.SetFloat(i, float64(i*i%7-3))
				}
			}
			xs, w, zero := b.Param(inputs[0].Type), b.Param(inputs[1].Type), b.Scalar(array.Int32, 0)
			product := func(x *ir.Value) *ir.Value {
				return b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}, x, w)
			}
			start := []*ir.Value{b.Full(array.Of(array.Int32, 3, width), 0)}
			f := b.Finish("main", b.For(c.trips, start, func(i *ir.Value, state []*ir.Value) []*ir.Value {
				if c.backward {
					i = b.Apply(ir.Sub, b.Scalar(array.Int32, rows-1), i)
				}
				x := b.Reshape(b.Op(ir.DynamicSlice, ir.Shape{1, 3, width}, xs, i, zero, zero), 3, width)
				return []*ir.Value{b.Apply(ir.Add, product(x), product(state[0]))}
			})...)

			batched := pass.Run(simplify.Run(f), simplify.Scans)
			loop := batched.Body.Ops[slices.IndexFunc(batched.Body.Ops, func(op *ir.Op) bool { return op.Kind == ir.While })]
			if dots := slices.DeleteFunc(slices.Clone(loop.Regions[1].Ops), func(op *ir.Op) bool { return op.Kind != ir.Dot }); len(dots) != c.inLoop {
				t.Errorf("the loop has %d products, want %d", len(dots), c.inLoop)
			}
			want, _ := interp.Run(context.Background(), f, inputs)
			got, err := interp.Run(context.Background(), batched, inputs)
			if err == nil {
				err = irtest.Compare(got, want)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}
