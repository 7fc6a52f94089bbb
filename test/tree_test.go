package test

import (
	"fmt"
	"testing"
	"time"

	"github.com/weft/weft"
)

type dense struct {
	W tensor `weft:"weight"`
	B tensor `weft:",frozen"`
}

type network struct {
	dense
	In, Out *dense
	Heads   map[int]any
	Steps   *weft.Var
	name    string
}

func newNetwork() network {
	tied := &dense{W: i32(3)}
	return network{dense{i32(1), i32(2)}, tied, tied, map[int]any{10: i32(5), 9: []tensor{i32(4)}, 11: "text"}, weft.NewVar(i32(0)), "net"}
}

func listing(n network) (lines []any) {
	for _, leaf := range weft.Leaves(n) {
		lines = append(lines, []any{leaf.Path, leaf.Tensor, leaf.Frozen})
	}
	return append(lines, n.In == n.Out, n.In.B.IsZero(), n.Heads[11], n.name)
}

func TestLeavesMapAndZip(t *testing.T) {
	n := newNetwork()
	want := "[[weight 0 false] [B 2 true] [In.weight 6 false] [Heads.9.0 12 false] [Heads.10 20 false] [Steps <absent> false] true true text net]"
	everyWay(t, func(_ *graph, n network) network {
		return weft.Zip(weft.Map(n, tensor.Square), n, func(x, y tensor) tensor { return x.Sub(y) })
	}, func(t *testing.T, call func(network) (network, error)) {
		out := must(call(n))
		prints(t, listing(out), want)
		prints(t, []any{out.Steps == n.Steps, n.In.W}, "[true 3]")
	})
	prints(t, weft.MapLeaves(n.dense, func(leaf weft.Leaf) tensor { return i32(int32(len(leaf.Path))) }), "{6 1}")

	other := newNetwork()
	other.Out = &dense{W: i32(3)}
	blames(t, panicOf(func() { weft.Zip(n, other, first) }), weft.ErrInvalid, "Out is a repeat of an earlier pointer in the first")
}

func TestTiedWeightsAreOneParameter(t *testing.T) {
	tied := &dense{W: i32(3)}
	sum := func(_ *graph, d [2]*dense) tensor { return d[0].W.Add(d[1].W) }
	prints(t, len(traced([2]*dense{tied, tied}, sum).Params), "1")
	f := weft.Jit(sum)
	prints(t, []any{must(f.Call(ctx, [2]*dense{tied, tied})), must(f.Call(ctx, [2]*dense{tied, {W: i32(4)}}))}, "[6 7]")
}

func TestConstantsAreKeyedByValue(t *testing.T) {
	type config struct {
		scale *int
		Names []string
		Extra any
		When  time.Time
	}
	f := weft.Jit(func(_ *graph, c config) tensor { return i32(int32(*c.scale * len(c.Names))) })
	scale := 2
	for _, c := range []struct {
		config
		want string
	}{
		{config{scale: &scale, Names: []string{"ab", "c"}}, "[4 1]"},
		{config{scale: new(2), Names: []string{"ab", "c"}}, "[4 1]"},
		{config{scale: new(3), Names: []string{"ab", "c"}}, "[6 2]"},
		{config{scale: &scale, Names: []string{"a", "bc"}}, "[4 3]"},
		{config{scale: &scale, Extra: int32(1)}, "[0 4]"},
		{config{scale: &scale, Extra: uint32(1)}, "[0 5]"},
		{config{scale: &scale, When: time.Unix(5, 0).UTC()}, "[0 6]"},
	} {
		prints(t, []any{must(f.Call(ctx, c.config)), f.Stats().Misses}, c.want)
	}
}

func TestTreesThatCannotBeWalked(t *testing.T) {
	type link struct{ Next *link }
	ring, loop := &link{}, map[string]any{}
	ring.Next, loop["self"] = ring, loop
	f := weft.Jit(func(*graph, any) none { return none{} })
	for want, tree := range map[string]any{
		"at w, holds a weft.Tensor in an unexported field": struct{ w tensor }{i32(1)},
		"at v.0, holds a *weft.Var in an unexported field": struct{ v []*weft.Var }{[]*weft.Var{nil}},
		"at F, holds a func()":                             struct{ F func() }{},
		"at k, holds a chan int":                           map[string]chan int{"k": nil},
		"Next.Next, has a cycle":                           ring,
		"self.self, has a cycle":                           loop,
		"by value: use a *Var":                             *weft.NewVar(i32(1)),
		"the keys of a map must be strings or integers":    map[float64]tensor{1: i32(1)},
		"the variable is nil or zero: make it with NewVar": new(weft.Var),
	} {
		blames(t, errorOf(f.Call(ctx, tree)), weft.ErrInvalid, want)
	}
	prints(t, must(f.Call(ctx, i32(1))), "{}")
}

func TestNilAndEmptyAreDifferentConstants(t *testing.T) {
	isNil := weft.Jit(func(_ *graph, axes []int) tensor { return weft.Scalar(axes == nil) })
	prints(t, []tensor{must(isNil.Call(ctx, nil)), must(isNil.Call(ctx, []int{}))}, "[true false]")
}

func TestMapsOfTensorsMayChangeTheirKeysBetweenCalls(t *testing.T) {
	same := weft.Jit(func(_ *graph, m named) named { return m })
	var out named
	for _, in := range []named{{"a": i32(1), "b": i32(2)}, {"a": i32(3), "c": i32(4)}, {"a": {}, "c": i32(5)}, {"c": i32(6)}, {}} {
		check(t, same.CallInto(ctx, in, &out))
		prints(t, out, fmt.Sprint(in))
	}
}

func TestZipAll(t *testing.T) {
	trees := []dense{{i32(1), i32(2)}, {i32(3), i32(4)}, {i32(5), i32(6)}}
	stack := func(xs []tensor) tensor { return weft.Stack(0, xs...) }
	gives(t, trees, "{[1 3 5] 2}", func(_ *graph, trees []dense) dense { return weft.ZipAll(trees, stack) })
	blames(t, panicOf(func() { weft.ZipAll(append(trees, dense{W: i32(7)}), stack) }), weft.ErrInvalid, "ZipAll", "B is", "at index 3")
	blames(t, panicOf(func() { weft.ZipAll([]dense{}, stack) }), weft.ErrInvalid, "at least one tree")
}

func TestSelect(t *testing.T) {
	a, b := dense{floats(1, 2, 3, 4).Reshape(2, 2), ints(5, 6)}, dense{floats(-1, -2, -3, -4).Reshape(2, 2), ints(-5, -6)}
	choose := func(_ *graph, cond tensor) dense { return weft.Select(cond, a, b) }
	rows := weft.From([]bool{false, true})
	gives(t, weft.Scalar(false), "{[[-1 -2] [-3 -4]] [-5 -6]}", choose)
	gives(t, rows, "{[[-1 -2] [3 4]] [-5 6]}", choose)
	gives(t, rows, "[[-5 -6] [5 6]]", func(g *graph, conds tensor) tensor {
		return weft.Vmap(g, conds, func(cond tensor) dense { return choose(g, cond) }).B
	})
	gives(t, a, "[[0 0] [6 8]]", func(g *graph, a dense) tensor {
		return weft.Grad(g, a, func(a dense) tensor { return weft.Select(rows, a, b).W.Square().Sum() }).W
	})
	blames(t, panicOf(func() { choose(nil, i32(1)) }), weft.ErrInvalid, "Select", "must hold bools")
	blames(t, panicOf(func() { choose(nil, weft.Zeros(weft.Bool, 2, 2)) }), weft.ErrInvalid, "but B is int32[2]")
	blames(t, panicOf(func() { weft.Select(rows, a, dense{b.W, i32(1)}) }), weft.ErrInvalid, "B is int32[2] in the first")
}

func TestCloneSharesNothing(t *testing.T) {
	type state struct {
		Net          network
		Again, Unset *weft.Var
		Random       weft.Generator
	}
	borrowed := []int32{7}
	s := state{Net: newNetwork(), Unset: weft.NewVar(tensor{}), Random: weft.NewGenerator(1)}
	s.Net.B, s.Again = weft.From(borrowed), s.Net.Steps
	kept, g := weft.Clone(s), weft.Eager(ctx)
	borrowed[0], s.Net.Heads[11] = 8, "other"
	s.Again.Set(i32(9))
	s.Unset.Set(i32(9))
	prints(t, listing(kept.Net), "[[weight 1 false] [B [7] true] [In.weight 3 false] [Heads.9.0 4 false] [Heads.10 5 false] [Steps <absent> false] true true text net]")
	prints(t, []any{kept.Again.Value(), kept.Again == kept.Net.Steps, kept.Unset.Initialized()}, "[0 true false]")
	prints(t, s.Random.Next(g).Uniform(weft.Float32).Eq(kept.Random.Next(g).Uniform(weft.Float32)), "true")

	gives(t, i32(1), "1", func(_ *graph, x tensor) tensor { return weft.Clone(x) })
	blames(t, errorOf(weft.Jit(func(_ *graph, s *weft.Var) tensor { return weft.Clone(s).Value() }).Call(ctx, s.Again)), weft.ErrInvalid)
}

func TestFlatten(t *testing.T) {
	in := []dense{{floats(1, 2, 3, 4).Reshape(2, 2), i32(9)}, {W: floats()}, {W: f32(5)}}
	gives(t, in, "[[1 2 3 4 5] [{[[2 4] [6 8]] 9} {[] <absent>} {10 <absent>}] [5 5 5 5 10]]", func(g *graph, in []dense) []any {
		vector, unflatten := weft.Flatten(in)
		return []any{vector, unflatten(vector.Mul(2)), weft.Grad(g, vector, func(v tensor) tensor { return unflatten(v)[0].W.Sum().Mul(unflatten(v)[2].W) })}
	})
	empty, unflatten := weft.Flatten(dense{B: i32(1)})
	prints(t, []any{empty, unflatten(empty)}, "[[] {<absent> 1}]")
	blames(t, panicOf(func() { unflatten(floats(1)) }), weft.ErrInvalid, "a vector of 0 elements, not from float32[1]")
	blames(t, panicOf(func() { weft.Flatten(pair{f32(1), i32(1)}) }), weft.ErrInvalid, "Flatten", "A is float32[] and B is int32[]")
}
