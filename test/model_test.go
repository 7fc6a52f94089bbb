package test

import (
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
)

// scaler is a model that multiplies a vector of any length by a scalar, and sums it.
var scaler = &model.Pure{
	Interface: model.Outline{
		Inputs:  []model.Port{{Name: "x", Type: array.Of(array.Int32, array.Open)}, {Name: "by", Type: array.Of(array.Int32)}},
		Outputs: []model.Port{{Name: "y", Type: array.Of(array.Int32, array.Open)}, {Name: "sum", Type: array.Of(array.Int32)}},
	},
	Specialize: func(inputs []array.Type) (*ir.Func, error) {
		b := ir.NewBuilder()
		p := b.Params(inputs)
		y := b.Apply(ir.Mul, p[0], b.Splat(p[1], p[0].Shape))
		return b.Finish("scaler", y, b.Reduce(ir.Add, y, 0)), nil
	},
}

type named = map[string]tensor

func TestModel(t *testing.T) {
	m := must(bridge.NewModel(scaler, weft.WithThreads(1)))
	prints(t, []any{m.Inputs(), m.Outputs()}, "[[{x int32 [-1] false [] false} {by int32 [] false [] false}] [{y int32 [-1] false [] false} {sum int32 [] false [] false}]]")

	in := named{"x": ints(1, 2), "by": i32(3)}
	must(m.Compile(ctx, in))
	out := must(m.Call(ctx, in))
	prints(t, out, "map[sum:9 y:[3 6]]")
	check(t, m.CallInto(ctx, named{"x": out["y"], "by": out["sum"]}, &out))
	prints(t, []any{out, m.Stats()}, "[map[sum:81 y:[27 54]] {2 1 0 1}]")
	prints(t, ir.Types(must(bridge.Trace(m, in)).Body.Params), "[int32[2] int32[]]")

	gives(t, ints(1, 10), "[6 60]", func(g *graph, factors tensor) tensor {
		return weft.Vmap(g, factors, func(by tensor) tensor { return m.Apply(g, named{"x": ints(1, 2, 3), "by": by})["sum"] })
	})

	failsWith(t, errorOf(m.Call(ctx, named{"x": ints(1)})), weft.ErrInvalid, `missing input "by"`)
	failsWith(t, errorOf(m.Call(ctx, named{"x": ints(1), "by": {}})), weft.ErrInvalid, `missing input "by"`)
	failsWith(t, errorOf(m.Call(ctx, named{"x": floats(1), "by": i32(1)})), weft.ErrInvalid, `"x" has the wrong dtype`)
	m.Close()
	failsWith(t, errorOf(m.Call(ctx, in)), weft.ErrInvalid, "closed")

	for _, absent := range []*weft.Model{nil, {}} {
		failsWith(t, errorOf(absent.Call(ctx, in)), weft.ErrInvalid, "nil or zero")
		failsWith(t, errorOf(absent.Weights(in)), weft.ErrInvalid, "nil or zero")
	}
}

func BenchmarkModelCallInto(b *testing.B) {
	m, in := must(bridge.NewModel(scaler)), named{"x": ints(1, 2), "by": i32(3)}
	out := must(m.Call(ctx, in))
	b.ReportAllocs()
	for b.Loop() {
		if err := m.CallInto(ctx, in, &out); err != nil {
			b.Fatal(err)
		}
	}
}
