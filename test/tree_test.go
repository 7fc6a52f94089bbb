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
