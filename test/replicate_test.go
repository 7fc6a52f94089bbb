package test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weft/weft"
)

type replica = weft.Replica

// onEach replicates fn over as many CPUs as it is given arguments.
func onEach[X, Y any](fn func(*graph, *replica, X) Y, options ...weft.Option) func(*graph, []X) []Y {
	return func(g *graph, xs []X) []Y {
		return weft.Replicate(g, weft.CPUs(len(xs)), xs, func(r *replica, x X) Y { return fn(g, r, x) }, options...)
	}
}

// sharded shards fn over n CPUs.
func sharded[X, Y any](n int, fn func(*graph, *replica, X) Y, options ...weft.Option) func(*graph, X) Y {
	return func(g *graph, x X) Y {
		return weft.Shard(g, weft.CPUs(n), x, func(r *replica, x X) Y { return fn(g, r, x) }, options...)
	}
}

// rejects checks that fn fails every way, with an error of this kind that blames a test's line.
func rejects[In, Out any](t *testing.T, in In, fn func(*graph, In) Out, kind error, parts ...string) {
	t.Helper()
	everyWay(t, fn, func(t *testing.T, call func(In) (Out, error)) { blames(t, errorOf(call(in)), kind, parts...) })
}

func same[X any](_ *graph, _ *replica, x X) X { return x }

func TestReplicateTracesOnceAndListsResults(t *testing.T) {
	traces := 0
	mean := onEach(func(_ *graph, _ *replica, x tensor) tensor { traces++; return x.Add(1).Mean() })
	gives(t, []tensor{floats(1, 2, 3), floats(4, 5, 6)}, "[3 6]", mean)
	if traces != 3 {
		t.Errorf("the body was traced %d times for three programs", traces)
	}
	gives(t, []tensor{floats(1, 2, 3)}, "[3]", mean)
	gives(t, []tensor{}, "[]", mean)
	gives(t, []none{{}}, "[7]", onEach(func(*graph, *replica, none) tensor { return i32(7) }))
}

func TestReplicasMustAgree(t *testing.T) {
	type tagged struct {
		X tensor
		N int
	}
	ok := pair{ints(1), ints(2)}
	rejects(t, []pair{ok, ok, {ints(1), floats(2)}}, onEach(same[pair]), weft.ErrInvalid, "B is int32[1] in replica 0 and float32[1] in replica 2")
	rejects(t, []pair{ok, {ints(1, 2), ints(2)}}, onEach(same[pair]), weft.ErrInvalid, "A is int32[1] in replica 0 and int32[2] in replica 1")
	rejects(t, []pair{ok, {A: ints(1)}}, onEach(same[pair]), weft.ErrInvalid, "B is", "in replica 1")
	rejects(t, [][]tensor{{i32(1)}, {i32(1), i32(2)}}, onEach(same[[]tensor]), weft.ErrInvalid, "structure", "in replica 1")
	rejects(t, []tagged{{i32(1), 1}, {i32(1), 2}}, onEach(same[tagged]), weft.ErrInvalid, "N is", "in replica 1")
	rejects(t, ok, func(g *graph, x pair) []pair {
		return weft.Replicate(g, weft.CPUs(2), []pair{x}, func(_ *replica, x pair) pair { return x })
	}, weft.ErrInvalid, "1 arguments", "2 CPUs")
	rejects(t, []pair{ok}, onEach(same[pair], weft.WithAxis(1)), weft.ErrInvalid, "WithAxis does not apply")

	everyWay(t, onEach(same[pair]), func(t *testing.T, call func([]pair) ([]pair, error)) {
		if out := must(call([]pair{{A: ints(1)}, {A: ints(2)}})); !out[0].B.IsZero() || !out[1].B.IsZero() {
			t.Errorf("an absent tensor came back: %v", out)
		}
	})
}

func TestReplicateKeepsStructure(t *testing.T) {
	gives(t, []tensor{ints(1), ints(2)}, "[map[a:[[1] [2]] b:[]] map[a:[[2] [4]] b:[]]]", onEach(func(_ *graph, _ *replica, x tensor) map[string][]tensor {
		return map[string][]tensor{"a": {x, x.Mul(2)}, "b": {}}
	}))
	var calls atomic.Int32
	gives(t, make([]none, 3), "[{} {} {}]", onEach(func(g *graph, _ *replica, _ none) none {
		return weft.HostCall(g, none{}, none{}, func(context.Context, none) (none, error) { calls.Add(1); return none{}, nil })
	}))
	if calls.Load() != 9 {
		t.Errorf("three replicas had %d effects in three programs", calls.Load())
	}
}

func TestReplicatePassesValuesThrough(t *testing.T) {
	gives(t, []tensor{ints(1), ints(2)}, "[[1] [2]]", onEach(same[tensor]))
	gives(t, []pair{{ints(1), f32(3)}, {ints(2), f32(4)}}, "[[[1] 5 [1] []] [[2] 5 [2] []]]", onEach(func(_ *graph, _ *replica, x pair) []tensor {
		return []tensor{x.A, i32(5), x.A, x.A.Slice(0, 0, 0)}
	}))
}

func TestReplicasShareCapturesAndVariables(t *testing.T) {
	gives(t, pair{ints(1, 2), ints(10, 20)}, "[11 21 12 22]", func(g *graph, x pair) tensor {
		return weft.Shard(g, weft.CPUs(2), x.A, func(_ *replica, a tensor) tensor { return x.B.Add(a) })
	})
	type state struct{ Sum, Mean, Kept *weft.Var }
	step := func(g *graph, s state) tensor {
		return weft.Shard(g, weft.CPUs(2), floats(1, 3), func(r *replica, x tensor) tensor {
			weft.For(g, 2, none{}, func(tensor, none) none {
				s.Sum.AssignAdd(g, x.Sum())
				s.Mean.Assign(g, s.Mean.Read(g).Add(r.Mean(x.Sum())))
				return none{}
			})
			return s.Sum.Read(g).Add(s.Kept.Read(g))
		})
	}
	everyWay(t, step, func(t *testing.T, call func(state) (tensor, error)) {
		s := state{weft.NewVar(f32(100)), weft.NewVar(f32(1)), weft.NewVar(f32(1000))}
		prints(t, must(call(s)), "[1102 1106]")
		prints(t, weft.Snapshot(s.Sum, s.Mean, s.Kept), "[108 5 1000]")
	})

	v := weft.NewVar(floats(0))
	rejects(t, floats(1, 3), sharded(2, func(g *graph, _ *replica, x tensor) none { v.Assign(g, x); return none{} }), weft.ErrInvalid, "different values")
	rejects(t, floats(1, 3), sharded(2, func(g *graph, r *replica, _ tensor) none {
		return weft.Cond(g, r.ID().Eq(0), func() none { v.Assign(g, floats(1)); return none{} }, func() none { return none{} })
	}), weft.ErrInvalid, "different values")
	rejects(t, floats(1, 3), sharded(2, func(g *graph, _ *replica, x tensor) none {
		v.Assign(g, floats(1))
		v.AssignAdd(g, x)
		return none{}
	}), weft.ErrInvalid, "both assign and add")
	prints(t, v.Value(), "[0]")
}

func TestReplicasAddWithinMapsAndGradients(t *testing.T) {
	everyWay(t, func(g *graph, v *weft.Var) tensor {
		return weft.Vmap(g, floats(1, 2, 3, 4, 5, 6, 7, 8).Reshape(2, 4), func(row tensor) tensor {
			return weft.Shard(g, weft.CPUs(2), row, func(_ *replica, part tensor) tensor {
				return weft.Vmap(g, part, func(x tensor) tensor {
					return weft.Grad(g, x, func(x tensor) tensor { v.AssignAdd(g, x); return x.Mul(x) })
				})
			})
		})
	}, func(t *testing.T, call func(*weft.Var) (tensor, error)) {
		v := weft.NewVar(f32(100))
		prints(t, must(call(v)), "[[2 4 6 8] [10 12 14 16]]")
		prints(t, v.Value(), "136")
	})
}

func TestEachReplicaHasItsOwnVariable(t *testing.T) {
	type arg struct {
		Own, Shared *weft.Var
		X           tensor
	}
	step := onEach(func(g *graph, _ *replica, a arg) arg {
		old := a.Own.Read(g)
		a.Own.Assign(g, old.Mul(a.X))
		a.Shared.AssignAdd(g, old)
		return arg{Own: a.Own, X: old}
	})
	everyWay(t, step, func(t *testing.T, call func([]arg) ([]arg, error)) {
		shared := weft.NewVar(i32(0))
		in := []arg{{weft.NewVar(i32(1)), shared, i32(2)}, {weft.NewVar(i32(10)), shared, i32(3)}}
		must(call(in))
		out := must(call(in))
		prints(t, []tensor{out[0].X, out[1].X, in[0].Own.Value(), in[1].Own.Value(), shared.Value()}, "[2 30 4 90 43]")
		if out[0].Own != in[0].Own || out[1].Own != in[1].Own {
			t.Error("a returned variable is not the replica's own")
		}
		blames(t, errorOf(call(append(in, in[0]))), weft.ErrInvalid, "Own", "replicas 0 and 2")
		blames(t, errorOf(call(append(in, arg{weft.NewVar(f32(1)), shared, i32(0)}))), weft.ErrInvalid, "Own", "float32[] in replica 2")
	})
}

func TestReplicasDrawDifferentKeys(t *testing.T) {
	everyWay(t, func(g *graph, random weft.Generator) tensor {
		return weft.Shard(g, weft.CPUs(3), none{}, func(*replica, none) tensor {
			lanes := weft.PFor(g, 2, func(tensor) tensor { return random.Next(g).Bits(weft.Uint32) })
			return weft.Concat(0, lanes, random.Next(g).Bits(weft.Uint32, 1))
		})
	}, func(t *testing.T, call func(weft.Generator) (tensor, error)) {
		random := weft.NewGenerator(1)
		drawn := slices.Concat(weft.Data[uint32](must(call(random))), weft.Data[uint32](must(call(random))))
		if slices.Sort(drawn); len(slices.Compact(drawn)) != 18 {
			t.Errorf("draws repeat: %v", drawn)
		}
	})
}

func TestReplicationCannotNestOrEscape(t *testing.T) {
	inner := sharded(2, same[tensor])
	rejects(t, ints(1, 2, 3, 4), sharded(2, func(g *graph, _ *replica, x tensor) tensor { return inner(g, x) }), weft.ErrInvalid, "nested")
	rejects(t, ints(1, 2), func(g *graph, x tensor) tensor {
		var kept *replica
		weft.Shard(g, weft.CPUs(2), x, func(r *replica, x tensor) tensor { kept = r; return x })
		return kept.Sum(x)
	}, weft.ErrInvalid, "escaped")
	rejects(t, ints(1, 2).Reshape(1, 2), func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor {
			return sharded(2, func(g *graph, _ *replica, x tensor) tensor { return weft.LaneSum(g, x) })(g, x)
		})
	}, weft.ErrUnsupported, "around the replicas")
}

func TestShardCutsAndJoins(t *testing.T) {
	total := func(_ *graph, _ *replica, x tensor) tensor { return x.Sum() }
	grid := weft.From([]int32{1, 2, 3, 4, 5, 6, 7, 8}, 2, 4)
	gives(t, ints(1, 2, 3, 4), "[3 7]", sharded(2, total))
	gives(t, grid, "[14 22]", sharded(2, total, weft.WithAxis(-1)))
	gives(t, grid, "[[1 2] [5 6] [3 4] [7 8]]", sharded(2, same[tensor], weft.WithAxis(1)))
	gives(t, pair{grid, grid}, "{[[1 2 3 4 5 6 7 8]] [[1 2 3 4] [5 6 7 8]]}", sharded(2, same[pair], weft.WithAxes(0, 1), weft.WithResultAxis(1)))
	gives(t, pair{grid, grid}, "{[[1 2 3 4 5 6 7 8]] [[1 2 3 4] [5 6 7 8]]}", sharded(2, same[pair], weft.WithResultAxes(-1, 0)))
	gives(t, none{}, "[0 1 2]", sharded(3, func(_ *graph, r *replica, _ none) tensor { return r.ID() }))
	gives(t, ints(), "[0 0]", sharded(2, total))
	prints(t, weft.Shards(pair{grid, ints(1, 2)}, 2, weft.WithAxes(1, 0)), "[{[[1 2] [5 6]] [1]} {[[3 4] [7 8]] [2]}]")
}

func TestShardTakesResultsFromTheFirst(t *testing.T) {
	twice := func(_ *graph, _ *replica, x tensor) pair { return pair{x.Sum(), x} }
	gives(t, ints(1, 2, 3, 4), "{3 [1 2]}", sharded(2, twice, weft.WithFirstShard(), weft.WithResultAxis(5)))
	gives(t, ints(1, 2, 3, 4), "{3 [1 2 3 4]}", sharded(2, twice, weft.WithFirstShard(true, false)))
	gives(t, ints(1, 2, 3, 4), "{[3 7] [1 2 3 4]}", sharded(2, twice, weft.WithFirstShard(false)))
}

func TestShardRefusesBadCuts(t *testing.T) {
	x := pair{ints(1, 2), ints(1, 2, 3, 4, 5)}
	even := pair{x.A, x.A}
	rejects(t, x, sharded(0, same[pair]), weft.ErrInvalid, "devices is 0")
	rejects(t, x, sharded(-1, same[pair]), weft.ErrInvalid, "devices is -1")
	rejects(t, x, sharded(2, same[pair]), weft.ErrInvalid, "B is int32[5]", "divide among 2")
	rejects(t, i32(1), sharded(2, same[tensor]), weft.ErrInvalid, "no axis 0")
	rejects(t, even, sharded(2, same[pair], weft.WithAxes(0)), weft.ErrInvalid, "WithAxes has 1 entries")
	rejects(t, even, sharded(2, same[pair], weft.WithResultAxes(0, 0, 0)), weft.ErrInvalid, "WithResultAxes has 3 entries")
	rejects(t, even, sharded(2, same[pair], weft.WithResultAxes(0, 1)), weft.ErrInvalid, "result B", "no axis 1")
	rejects(t, even, sharded(2, same[pair], weft.WithFirstShard(true, true, true)), weft.ErrInvalid, "WithFirstShard has 3 entries")
	rejects(t, even, sharded(2, same[pair], weft.WithChunk(1)), weft.ErrInvalid, "WithChunk does not apply")
	gives(t, ints(1, 2, 3, 4), "map[sum:[3 7] x:[1 2 3 4]]", sharded(2, func(_ *graph, _ *replica, x tensor) map[string]tensor {
		return map[string]tensor{"x": x, "sum": x.Sum()}
	}))
}

func TestPaddingNeverShows(t *testing.T) {
	type summary struct {
		Mean, Total, Twice tensor
		Size               int
	}
	uneven := []tensor{floats(1, 2, 3), floats(4, 5, 6, 7, 8), floats(0, 0, 3)}
	describe := func(_ *graph, r *replica, x tensor) summary {
		return summary{x.Mean(), r.Sum(x.Sum()), x.Mul(2), x.Shape()[0]}
	}
	for _, p := range []weft.Padding{{}, {PowerOfTwo: true}, {Bounds: map[string][]int{"": {8}}}, {Bounds: map[string][]int{"": {-1}}}} {
		gives(t, uneven, "[{2 39 [2 4 6] 3} {6 39 [8 10 12 14 16] 5} {1 39 [0 0 6] 3}]", onEach(describe, weft.WithPadding(p)))
	}
	padded := weft.WithPadding(weft.Padding{})
	gives(t, floats(1, 2, 3, 4, 5), "{[2 4.5] [-1 0 1 -0.5 0.5]}", sharded(2, func(_ *graph, _ *replica, x tensor) pair {
		return pair{x.Mean(), x.Sub(x.Mean())}
	}, padded))
	gives(t, floats(1, 2, 3, 4, 5), "[2 4 6 8 10]", func(g *graph, x tensor) tensor {
		return weft.Grad(g, x, func(x tensor) tensor {
			return sharded(4, func(_ *graph, r *replica, x tensor) tensor { return r.Sum(x.Mul(x).Sum()) }, padded, weft.WithFirstShard())(g, x)
		})
	})

	bounded := func(path string, bound ...int) func(*graph, []tensor) []tensor {
		return onEach(same[tensor], weft.WithPadding(weft.Padding{Bounds: map[string][]int{path: bound}}))
	}
	rejects(t, uneven, bounded("", 4), weft.ErrInvalid, "float32[5] in replica 1", "bound [4]")
	rejects(t, uneven, bounded("", 8, 8), weft.ErrInvalid, "needs 1 dimensions")
	rejects(t, uneven, bounded("X", 8), weft.ErrInvalid, `"X"`)
	rejects(t, uneven, onEach(func(g *graph, r *replica, x tensor) tensor {
		return weft.Infeed(g, r, make([]chan tensor, 3), x)
	}, padded), weft.ErrInvalid, "no infeed")
	rejects(t, uneven, onEach(func(_ *graph, r *replica, x tensor) tensor { return r.Sum(x) }, padded), weft.ErrInvalid, "float32[3]", "float32[5]")
}

func TestVisiblePadding(t *testing.T) {
	seen := func(_ *graph, r *replica, x tensor) pair { return pair{x, r.Length(x, 0)} }
	visible := weft.WithPadding(weft.Padding{Visible: true, PowerOfTwo: true})
	gives(t, []tensor{ints(1), ints(2, 3, 4)}, "[{[1 0 0 0] 1} {[2 3 4 0] 3}]", onEach(seen, visible))
	gives(t, []tensor{ints(), ints(1)}, "[{[0 0] 0} {[1 0] 1}]", onEach(seen, visible))
	gives(t, []tensor{ints(1, 2, 3), ints(4, 5, 6)}, "[{[1 2 3] 3} {[4 5 6] 3}]", onEach(seen, visible))
}

func TestDeviceLists(t *testing.T) {
	six := weft.CPUs(6)
	prints(t, six.Groups([]int{2, 3}, 0), "[[0 3] [1 4] [2 5]]")
	prints(t, six.Groups([]int{2, 3}, 1), "[[0 1 2] [3 4 5]]")
	prints(t, six.Groups([]int{2, 3}, 1, 0), "[[0 3 1 4 2 5]]")
	picked := six.Pick(5, 1, 3).Pick(2, 0)
	prints(t, fmt.Sprint(picked.Len(), picked.IDs()), "2 [3 5]")
	gives(t, none{}, "[0 1]", func(g *graph, _ none) tensor {
		return weft.Shard(g, picked, none{}, func(r *replica, _ none) tensor { return r.ID() })
	})
	blames(t, panicOf(func() { six.Pick(6) }), weft.ErrInvalid, "no device 6")
	blames(t, panicOf(func() { six.Pick(1, 1) }), weft.ErrInvalid, "twice")
	blames(t, panicOf(func() { six.Groups([]int{2, 2}) }), weft.ErrInvalid, "4 places")
	blames(t, panicOf(func() { six.Groups([]int{4, 2}) }), weft.ErrInvalid, "number of devices")
	blames(t, panicOf(func() { six.Groups([]int{-2, -3}) }), weft.ErrInvalid, "positive")
	blames(t, panicOf(func() { six.Groups([]int{2, 3}, 2) }), weft.ErrInvalid, "rank 2")
}

func TestCompilingReplicasApartFromRunning(t *testing.T) {
	var runs atomic.Int32
	weights := weft.NewVar(f32(2))
	compiled(t, func(g *graph, x tensor) tensor {
		w := weights.Read(g) // read once, outside, and then a constant to the replicas
		return weft.Shard(g, weft.CPUs(2), x, func(_ *replica, x tensor) tensor {
			weft.HostCall(g, none{}, none{}, func(context.Context, none) (none, error) { runs.Add(1); return none{}, nil })
			return x.Mul(w)
		})
	}, func(t *testing.T, f *weft.Func[tensor, tensor]) {
		runs.Store(0)
		blames(t, errorOf(f.Compile(ctx, floats(1, 2, 3))), weft.ErrInvalid, "divide")
		before := f.Stats().Misses
		if must(f.Compile(ctx, floats(0, 0))); runs.Load() != 0 {
			t.Error("compiling ran the replicas")
		}
		prints(t, must(f.Call(ctx, floats(1, 2))), "[2 4]")
		if f.Stats().Misses != before+1 || runs.Load() != 2 {
			t.Errorf("%+v after %d runs", f.Stats(), runs.Load())
		}
		f.Close()
		if err := errorOf(f.Call(ctx, floats(1, 2))); !errors.Is(err, weft.ErrInvalid) {
			t.Errorf("a closed function gave %v", err)
		}
	})
}

func TestConcurrentShardedCalls(t *testing.T) {
	f := weft.Jit(sharded(3, func(g *graph, r *replica, x tensor) tensor {
		return weft.For(g, 20, x, func(_, x tensor) tensor { return r.Permute(x, [][2]int{{0, 1}, {1, 2}, {2, 0}}).Add(r.Sum(r.ID())) })
	}))
	var group sync.WaitGroup
	for caller := range int32(6) {
		group.Go(func() {
			for range 20 {
				prints(t, must(f.Call(ctx, ints(caller, 100, 200))), fmt.Sprintf("[160 260 %d]", 60+caller))
			}
		})
	}
	group.Wait()
}

func TestShardedCallAllocatesNothing(t *testing.T) {
	f := weft.Jit(sharded(2, func(_ *graph, r *replica, x tensor) tensor { return r.Sum(x).Sub(x) }))
	x := floats(1, 2, 3, 4)
	if must(f.Compile(ctx, x)).Backend() != weft.Native {
		t.Skip("only native code allocates nothing")
	}
	var out tensor
	if allocations := leastAllocations(func() { must(none{}, f.CallInto(ctx, x, &out)) }); allocations > 0 {
		t.Errorf("a call allocates %v times", allocations)
	}
	prints(t, out, "[3 4 1 2]")
}
