package test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/ir"
)

// stdout returns what fn prints.
func stdout(t *testing.T, fn func()) string {
	t.Helper()
	file, original := must(os.Create(filepath.Join(t.TempDir(), "stdout"))), os.Stdout
	os.Stdout = file
	defer func() {
		os.Stdout = original
		check(t, file.Close())
	}()
	fn()
	return string(must(os.ReadFile(file.Name())))
}

func TestC9AssertCheckFiniteAndPrintWork(t *testing.T) {
	everyWay(t, func(g *graph, x tensor) none {
		weft.Print(g, "x=%.1f in %v, %v", x, pair{x.Neg(), f32(1)}, io.EOF)
		weft.Assert(g, x.Lt(10), "%v is too large", x)
		weft.CheckFinite(g, x.Log(), "the logarithm")
		weft.CheckIndex(g, x.Cast(weft.Int32), 5)
		return none{}
	}, func(t *testing.T, call func(tensor) (none, error)) {
		prints(t, stdout(t, func() { must(call(floats(1, 2))) }), "x=[1.0 2.0] in {[-1 -2] 1}, EOF")
		stdout(t, func() {
			blames(t, errorOf(call(floats(1, 20))), weft.ErrAssertion, "Assert: [1 20] is too large")
			blames(t, errorOf(call(floats(1, 0))), weft.ErrAssertion, "CheckFinite: the logarithm is not finite: [0 -Inf]")
			blames(t, errorOf(call(floats(1, 5))), weft.ErrAssertion, "CheckIndex", "length 5: [1 5]")
		})
	})
}

func TestPassingAssertMakesNoHostCall(t *testing.T) {
	body := traced(f32(1), func(g *graph, x tensor) none { weft.Assert(g, x.Gt(0), "no"); return none{} })
	last := body.Ops[len(body.Ops)-1]
	if last.Kind != ir.Case || len(last.Regions[1].Ops) > 0 || slices.ContainsFunc(body.Ops[:len(body.Ops)-1], (*ir.Op).HasEffects) {
		t.Error("the host call is not confined to the failing branch")
	}
}

func TestV14EffectsRunForEachLane(t *testing.T) {
	everyWay(t, func(g *graph, xs tensor) none {
		return weft.Vmap(g, xs, func(x tensor) none {
			weft.Assert(g, x.Gt(0), "%v is not positive", x)
			weft.Print(g, "%v", x)
			return none{}
		})
	}, func(t *testing.T, call func(tensor) (none, error)) {
		prints(t, stdout(t, func() { must(call(ints(5, 6, 7))) }), "5 6 7")
		stdout(t, func() { blames(t, errorOf(call(ints(5, -6, -7))), weft.ErrAssertion, "-6 is not positive (in lane 1)") })
	})
}

func TestHostCall(t *testing.T) {
	errThree := errors.New("three is refused")
	var kept []tensor
	everyWay(t, func(g *graph, n tensor) tensor {
		return weft.For(g, 2, n, func(_, n tensor) tensor {
			return weft.HostCall(g, n, n, func(_ context.Context, n tensor) (tensor, error) {
				kept = append(kept, n)
				switch weft.Item[int32](n) {
				case 3:
					return tensor{}, errThree
				case 4:
					panic("four")
				case 5:
					return f32(5), nil
				}
				return n.Mul(10), nil
			})
		})
	}, func(t *testing.T, call func(tensor) (tensor, error)) {
		kept = nil
		prints(t, []any{must(call(i32(1))), kept}, "[100 [1 10]]")
		blames(t, errorOf(call(i32(3))), errThree, "HostCall: three is refused")
		blames(t, errorOf(call(i32(4))), weft.ErrInvalid, "panicked: four")
		blames(t, errorOf(call(i32(5))), weft.ErrInvalid, "int32[] as announced and float32[] as returned")
	})
}

func TestC10SameSeedSameStream(t *testing.T) {
	var want []tensor
	for state, fresh := weft.NewKey(5).Split(); len(want) < 4; state, fresh = state.Split() {
		want = append(want, fresh.Uniform(weft.Float32, 3))
	}
	everyWay(t, func(g *graph, r weft.Generator) tensor {
		_, draws := weft.Scan(g, none{}, ints(0, 0), func(none, tensor) (none, tensor) { return none{}, r.Next(g).Uniform(weft.Float32, 3) })
		return draws
	}, func(t *testing.T, call func(weft.Generator) (tensor, error)) {
		r := weft.NewGenerator(5)
		near(t, weft.Concat(0, must(call(r)), must(call(r))), weft.Stack(0, want...), true)
	})
}

func TestV12KeyedDrawsMatchLoneCalls(t *testing.T) {
	key := weft.NewKey(9)
	want := weft.Stack(0, key.FoldIn(0).Uniform(weft.Float32, 5), key.FoldIn(1).Uniform(weft.Float32, 5))
	everyWay(t, func(g *graph, k weft.Key) tensor {
		return weft.PFor(g, 2, func(i tensor) tensor { return k.FoldIn(i).Uniform(weft.Float32, 5) })
	}, func(t *testing.T, call func(weft.Key) (tensor, error)) { near(t, must(call(key)), want, true) })
}

func TestAHostFunctionThatUsesItsCallsVariablesFails(t *testing.T) {
	v, other := weft.NewVar(i32(1)), weft.NewVar(i32(5))
	read := weft.Jit(func(g *graph, _ none) tensor { return v.Read(g) })
	call := func(host func(context.Context, none) (tensor, error)) (tensor, error) {
		return weft.Jit(func(g *graph, _ none) tensor {
			v.AssignAdd(g, 1)
			return weft.HostCall(g, none{}, i32(0), host)
		}).Call(ctx, none{})
	}
	for _, host := range []func(context.Context, none) (tensor, error){
		read.Call,
		func(context.Context, none) (tensor, error) { return v.Value(), nil },
		func(context.Context, none) (tensor, error) { v.Set(i32(7)); return i32(0), nil },
	} {
		blames(t, errorOf(call(host)), weft.ErrInvalid, "held by the call")
	}
	prints(t, must(call(func(context.Context, none) (tensor, error) { return other.Value(), nil })), "5")
	prints(t, v.Value(), "2")
}
