package test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/weft/weft"
)

type collective = func(*replica, tensor) tensor

func across(n int, fn collective) func(*graph, tensor) tensor {
	return sharded(n, func(_ *graph, r *replica, x tensor) tensor { return fn(r, x) })
}

// exchanges checks what fn gives on n shards of x, and what it makes of the cotangent upstream, differentiated within the replicas and around them.
func exchanges(t *testing.T, n int, fn collective, x tensor, want string, upstream tensor, wantBack string) {
	t.Helper()
	gives(t, x, want, across(n, fn))
	gives(t, pair{x, upstream}, wantBack, func(g *graph, in pair) tensor {
		_, pullback := weft.VJP(g, in.A, func(x tensor) tensor { return across(n, fn)(g, x) })
		return pullback(in.B)
	})
	gives(t, pair{x, upstream}, wantBack, sharded(n, func(g *graph, r *replica, in pair) tensor {
		_, pullback := weft.VJP(g, in.A, func(x tensor) tensor { return fn(r, x) })
		return pullback(in.B)
	}))
}

func TestSumAcrossReplicas(t *testing.T) {
	x := floats(1, 2, 3, 4)
	inGroups := func(groups ...[]int) collective {
		return func(r *replica, x tensor) tensor { return r.Within(groups).Sum(x) }
	}
	exchanges(t, 4, (*replica).Sum, x, "[10 10 10 10]", x, "[10 10 10 10]")
	exchanges(t, 4, inGroups([]int{0, 2}, []int{1, 3}), x, "[4 6 4 6]", x, "[4 6 4 6]")
	exchanges(t, 4, (*replica).Mean, x, "[2.5 2.5 2.5 2.5]", x, "[2.5 2.5 2.5 2.5]")
	rejects(t, x, across(4, inGroups([]int{0}, []int{1, 2, 3})), weft.ErrInvalid, "equal in size")
	rejects(t, x, across(4, inGroups([]int{0, 1}, []int{1, 2})), weft.ErrInvalid, "replica 1 twice")
	rejects(t, x, across(4, inGroups([]int{0, 1, 2})), weft.ErrInvalid, "leave out replica 3")
	rejects(t, x, across(4, inGroups([]int{0, 1}, []int{2, 4})), weft.ErrInvalid, "replica 4")
	rejects(t, ints(1, 2), across(2, (*replica).Mean), weft.ErrInvalid, "Mean", "int32")
}

func TestNilReplicaIsALoneOne(t *testing.T) {
	all := func(_ *graph, r *replica, x tensor) []tensor {
		return []tensor{
			r.Sum(x), r.Mean(x), r.Max(x), r.AllGather(x, 0), r.ReduceScatter(x, 0), r.AllToAll(x, 0, 0), r.Broadcast(x, 0),
			r.Within([][]int{{0}}).Permute(x, [][2]int{{0, 0}}), r.Permute(x, nil), r.ID().Add(r.GroupSize()).Reshape(1),
		}
	}
	const want = "[[1 2] [1 2] [1 2] [1 2] [1 2] [1 2] [1 2] [1 2] [0 0] [1]]"
	gives(t, floats(1, 2), want, func(g *graph, x tensor) []tensor { return all(g, nil, x) })
	gives(t, floats(1, 2), want, sharded(1, all))
}

func TestPermuteAndBroadcast(t *testing.T) {
	x, upstream := floats(1, 2, 3, 4), floats(10, 20, 30, 40)
	by := func(pairs ...[2]int) collective {
		return func(r *replica, x tensor) tensor { return r.Permute(x, pairs) }
	}
	odd := [][]int{{0, 2}, {1, 3}}
	exchanges(t, 4, by([2]int{0, 1}, [2]int{1, 2}), x, "[0 1 2 0]", upstream, "[20 30 0 0]")
	exchanges(t, 4, func(r *replica, x tensor) tensor { return by([2]int{1, 0})(r.Within(odd), x) }, x, "[3 4 0 0]", upstream, "[0 0 10 20]")
	exchanges(t, 4, func(r *replica, x tensor) tensor { return r.Broadcast(x, 2) }, x, "[3 3 3 3]", upstream, "[0 0 100 0]")
	exchanges(t, 4, func(r *replica, x tensor) tensor { return r.Within(odd).Broadcast(x, 1) }, x, "[3 4 3 4]", upstream, "[0 0 40 60]")
	rejects(t, x, across(4, by([2]int{0, 1}, [2]int{0, 2})), weft.ErrInvalid, "replica 0 is the source of two")
	rejects(t, x, across(4, by([2]int{0, 1}, [2]int{2, 1})), weft.ErrInvalid, "replica 1 is the target of two")
	rejects(t, x, across(4, by([2]int{0, 4})), weft.ErrInvalid, "target is 4")
	rejects(t, x, across(4, func(r *replica, x tensor) tensor { return r.Broadcast(x, -1) }), weft.ErrInvalid, "root is -1")
}

func TestGathersAndScatters(t *testing.T) {
	x := floats(1, 2, 3, 4)
	exchanges(t, 2, func(r *replica, x tensor) tensor { return r.AllToAll(x, 0, 0) }, x, "[1 3 2 4]", floats(10, 20, 30, 40), "[10 30 20 40]")
	exchanges(t, 2, func(r *replica, x tensor) tensor { return r.AllToAll(x, 1, 0) }, x.Reshape(2, 2), "[[1] [3] [2] [4]]", x.Reshape(4, 1), "[[1 3] [2 4]]")
	exchanges(t, 2, func(r *replica, x tensor) tensor { return r.ReduceScatter(x, 0) }, x, "[4 6]", floats(10, 20), "[10 20 10 20]")
	exchanges(t, 2, func(r *replica, x tensor) tensor { return r.AllGather(x, -1) }, x.Reshape(2, 2), "[[1 2 3 4] [1 2 3 4]]",
		floats(1, 2, 3, 4, 10, 20, 30, 40).Reshape(2, 4), "[[11 22] [33 44]]")
	exchanges(t, 2, (*replica).Max, floats(1, 5, 3, 5), "[3 5 3 5]", x, "[0 3 4 3]")
	exchanges(t, 2, (*replica).Min, floats(1, 5, 3, 4), "[1 4 1 4]", x, "[4 0 0 6]")
	gives(t, x, "[3 7 3 7]", across(2, func(r *replica, x tensor) tensor { return r.AllGather(x.Sum(), 0) }))
	gives(t, x, "[2 1 2 1 4 3 4 3]", across(4, func(r *replica, x tensor) tensor { return r.Within([][]int{{1, 0}, {3, 2}}).AllGather(x, 0) }))
	rejects(t, x, across(4, func(r *replica, x tensor) tensor { return r.AllToAll(x, 0, 0) }), weft.ErrInvalid, "AllToAll", "divide among 4")
	rejects(t, x, across(2, func(r *replica, x tensor) tensor { return r.AllGather(x, 1) }), weft.ErrInvalid, "no axis 1")
}

func TestCollectivesOnEveryDType(t *testing.T) {
	for _, dtype := range []weft.DType{
		weft.Int8, weft.Int16, weft.Int32, weft.Int64, weft.Uint8, weft.Uint16, weft.Uint32, weft.Uint64, weft.Float16, weft.BFloat16, weft.Float32, weft.Float64,
	} {
		gives(t, ints(1, 9, 4, 2, 7, 3).Cast(dtype), "[[12 14] [7 9] [1 2]]", sharded(3, func(_ *graph, r *replica, x tensor) []tensor {
			return []tensor{r.Sum(x), r.Max(x), r.Min(x)}
		}, weft.WithFirstShard()))
	}
	gives(t, weft.From([]bool{true, false, false, false}), "[true false true false]", across(2, (*replica).Max))
	gives(t, floats(1, float32(math.NaN()), float32(math.NaN()), 2), "[NaN NaN NaN NaN]", across(2, (*replica).Min))
	gives(t, floats(60000, 60000).Cast(weft.Float16), "[60000 60000]", across(2, func(r *replica, x tensor) tensor { return r.Mean(x).Cast(weft.Int32) }))
	gives(t, weft.From([]complex64{1 + 2i, 3 + 5i}), "[(3+5i) (1+2i)]", across(2, func(r *replica, x tensor) tensor { return r.Sum(x).Sub(x) }))
}

func TestSumsAreInTheOrderOfTheGroup(t *testing.T) {
	for _, size := range []int{5, 1031, 9001} { // each adds all of it; they divide it; in several blocks
		x := weft.NewKey(7).Normal(weft.Float32, 3, size).Mul(8).Exp()
		terms, want := weft.Data[float32](x), make([]float32, size)
		for i := range want {
			want[i] = terms[2*size+i] + terms[i] + terms[size+i]
		}
		everyWay(t, across(3, func(r *replica, x tensor) tensor { return r.Within([][]int{{2, 0, 1}}).Sum(x) }), func(t *testing.T, call func(tensor) (tensor, error)) {
			if !slices.Equal(weft.Data[float32](must(call(x))), slices.Repeat(want, 3)) {
				t.Errorf("sums of %d elements have other bits", size)
			}
		})
	}
}

// mixed uses every collective, on a float32[4] in each of four replicas.
func mixed(r *replica, x tensor) tensor {
	pairs := r.Within([][]int{{0, 3}, {2, 1}})
	y := r.AllToAll(x.Sin(), 0, 0).Mul(pairs.Max(x)).Add(r.Permute(x, [][2]int{{0, 2}, {2, 1}}))
	return pairs.AllGather(pairs.ReduceScatter(y.Mul(r.Broadcast(x, 1)), 0), 0).Mul(r.Mean(y)).Add(r.ID().Cast(weft.Float32))
}

func within(t *testing.T, got, want tensor, tolerance float32) {
	t.Helper()
	if !slices.Equal(got.Shape(), want.Shape()) || !(weft.Data[float32](got.Sub(want).Abs().Max())[0] <= tolerance) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMapsWithinAndAroundReplicas(t *testing.T) {
	xs := weft.NewKey(3).Normal(weft.Float32, 5, 16)
	// Lanes make different numbers of trips, but the same in all replicas.
	looping := func(g *graph, r *replica, x tensor) tensor {
		return weft.While(g, mixed(r, x), func(x tensor) tensor { return r.Sum(x.Abs().Sum()).Gt(20) },
			func(x tensor) tensor { return r.Permute(x, [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 0}}).Mul(0.9) })
	}
	var rows []tensor
	for i := range 5 {
		rows = append(rows, sharded(4, looping)(weft.Eager(ctx), xs.At(i)))
	}
	check := func(t *testing.T, call func(tensor) (tensor, error)) {
		within(t, must(call(xs)), weft.Stack(0, rows...), 1e-4)
	}
	everyWay(t, func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor { return sharded(4, looping)(g, x) })
	}, check)
	everyWay(t, sharded(4, func(g *graph, r *replica, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor { return looping(g, r, x) })
	}, weft.WithAxis(1), weft.WithResultAxis(1)), check)

	gives(t, ints(1, 2, -3, -4, 5, 6).Reshape(3, 2), "[[13 13] [-3 -4] [21 21]]", func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor {
			return weft.Cond(g, x.Sum().Gt(0), func() tensor {
				return weft.Shard(g, weft.CPUs(2), pair{x, ints(4, 6)}, func(r *replica, in pair) tensor { return r.Sum(in.A).Add(r.Sum(in.B)) })
			}, func() tensor { return x })
		})
	})
}

func TestLanesMustMeetTheSameLanes(t *testing.T) {
	f := weft.Jit(sharded(2, func(g *graph, r *replica, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor {
			return weft.Cond(g, x.Gt(0), func() tensor { return r.Sum(x) }, func() tensor { return x })
		})
	}))
	prints(t, must(f.Call(ctx, ints(1, -1, 2, -2))), "[3 -1 3 -2]")
	if must(f.Compile(ctx, ints(0, 0, 0, 0))).Backend() == weft.Native {
		blames(t, errorOf(f.Call(ctx, ints(1, -1, -2, 2))), weft.ErrInvalid, "other lanes")
	}
}

func TestDerivativesThroughReplicas(t *testing.T) {
	x := weft.NewKey(5).Normal(weft.Float32, 16)
	whole := func(g *graph, x tensor) tensor { // x is both cut and captured
		return weft.Shard(g, weft.CPUs(4), x, func(r *replica, part tensor) tensor {
			return weft.For(g, 2, part, func(_, part tensor) tensor { return mixed(r, part).Tanh().Mul(x.Slice(0, 2, 6)) })
		})
	}
	const step = 1.0 / 512
	var columns []tensor
	for i := range 16 {
		eager := weft.Eager(ctx)
		columns = append(columns, whole(eager, x.AddAt(step, i)).Sub(whole(eager, x.AddAt(-step, i))).Div(2*step))
	}
	check := func(t *testing.T, call func(tensor) (tensor, error)) {
		within(t, must(call(x)), weft.Stack(1, columns...), 5e-3)
	}
	everyWay(t, func(g *graph, x tensor) tensor {
		return weft.Vmap(g, weft.Eye(weft.Float32, 16), func(dx tensor) tensor {
			_, dy := weft.JVP(g, x, dx, func(x tensor) tensor { return whole(g, x) })
			return dy
		}, weft.WithResultAxis(1))
	}, check)
	everyWay(t, func(g *graph, x tensor) tensor {
		_, pullback := weft.VJP(g, x, func(x tensor) tensor { return whole(g, x) })
		return weft.Vmap(g, weft.Eye(weft.Float32, 16), pullback)
	}, check)
}

func TestGradientOfALoopThatReplicasEndTogether(t *testing.T) {
	gives(t, floats(1, 2), "[8 8]", sharded(2, func(g *graph, r *replica, x tensor) tensor {
		return weft.Grad(g, x, func(x tensor) tensor {
			return weft.While(g, x, func(x tensor) tensor { return r.Max(x).Sum().Lt(10) }, r.Sum).Sum()
		})
	}))
}

func TestDataParallelStepEqualsTheWholeBatch(t *testing.T) {
	type batch struct{ X, Y tensor }
	data := batch{weft.NewKey(1).Normal(weft.Float32, 16, 3), weft.NewKey(2).Normal(weft.Float32, 16)}
	fit := func(g *graph, r *replica, b batch) pair {
		return weft.For(g, 10, pair{floats(0, 0, 0), f32(0)}, func(_ tensor, w pair) pair {
			grads := weft.Grad(g, w, func(w pair) tensor {
				miss := b.X.MatMul(w.A).Add(w.B).Sub(b.Y)
				return miss.Mul(miss).Mean()
			})
			return weft.Zip(w, weft.Map(grads, r.Mean), func(w, dw tensor) tensor { return w.Sub(dw.Mul(0.1)) })
		})
	}
	want := fit(weft.Eager(ctx), nil, data)
	for _, n := range []int{1, 2, 4} {
		everyWay(t, sharded(n, fit, weft.WithFirstShard()), func(t *testing.T, call func(batch) (pair, error)) {
			got, again := must(call(data)), must(call(data))
			within(t, got.A, want.A, 1e-6)
			within(t, got.B, want.B, 1e-6)
			within(t, again.A, got.A, 0)
		})
	}
}

func channels[T any](n, room int) []chan T {
	all := make([]chan T, n)
	for i := range all {
		all[i] = make(chan T, room)
	}
	return all
}

func TestInfeedAndOutfeed(t *testing.T) {
	in, out := channels[pair](2, 3), channels[tensor](2, 3)
	everyWay(t, sharded(2, func(g *graph, r *replica, total tensor) tensor {
		return weft.For(g, 3, total, func(_, total tensor) tensor {
			next := weft.Infeed(g, r, in, pair{ints(0), ints(0)})
			weft.Outfeed(g, r, out, total)
			return total.Add(r.Sum(next.A)).Add(next.B)
		})
	}), func(t *testing.T, call func(tensor) (tensor, error)) {
		for trip := range int32(3) {
			for id, part := range weft.Shards(pair{ints(1, trip), ints(10, 20)}, 2) {
				in[id] <- part
			}
		}
		prints(t, must(call(ints(0, 100))), "[36 166]")
		prints(t, []tensor{<-out[0], <-out[0], <-out[0], <-out[1], <-out[1], <-out[1]}, "[[0] [11] [23] [100] [121] [143]]")

		in[1] <- pair{ints(1), floats(1)}
		blames(t, errorOf(call(ints(0, 0))), weft.ErrInvalid, "Infeed", "B is int32[1] as announced and float32[1] as received", "replica 1")
	})
	rejects(t, ints(1, 2, 3), sharded(3, func(g *graph, r *replica, x tensor) pair { return weft.Infeed(g, r, in, pair{}) }), weft.ErrInvalid, "2 channels")
	rejects(t, ints(1), sharded(1, func(g *graph, r *replica, x tensor) tensor { return weft.Infeed(g, r, make([]chan tensor, 1), x) }), weft.ErrInvalid, "nil")
}

func TestHostCallsFromReplicas(t *testing.T) {
	var calls [3]atomic.Int32
	v := weft.NewVar(i32(0))
	everyWay(t, sharded(3, func(g *graph, r *replica, x tensor) tensor {
		return weft.For(g, r.ID().Add(1), x, func(i, x tensor) tensor {
			return weft.Cond(g, i.Ne(1), func() tensor {
				return weft.HostCall(g, pair{r.ID(), x}, x, func(_ context.Context, in pair) (tensor, error) {
					calls[weft.Data[int32](in.A)[0]].Add(1)
					return in.B.Mul(10), nil
				})
			}, func() tensor { return x })
		})
	}), func(t *testing.T, call func(tensor) (tensor, error)) {
		prints(t, must(call(ints(1, 2, 3))), "[10 20 300]")
		prints(t, []int32{calls[0].Swap(0), calls[1].Swap(0), calls[2].Swap(0)}, "[1 1 2]")
	})
	compiled(t, sharded(2, func(g *graph, _ *replica, x tensor) tensor {
		v.AssignAdd(g, 1)
		return weft.HostCall(g, x, x, func(context.Context, tensor) (tensor, error) { return v.Value(), nil })
	}), func(t *testing.T, f *weft.Func[tensor, tensor]) {
		failsWith(t, errorOf(f.Call(ctx, ints(1, 2))), weft.ErrInvalid, "held by the call")
	})
}

func TestReplicasWaitOnlyAtCollectives(t *testing.T) {
	feeds := channels[tensor](4, 0)
	// Replica 0 cannot begin until replica 3 has done all the sums of its own group.
	gives(t, ints(1, 2, 3, 4), "[3 3 28 28]", sharded(4, func(g *graph, r *replica, x tensor) tensor {
		first := []chan tensor{feeds[0], nil, nil, feeds[0]}
		x = weft.Cond(g, r.ID().Eq(0), func() tensor { weft.Infeed(g, r, first, x); return x }, func() tensor { return x })
		x = weft.For(g, r.ID().Div(2).Mul(2).Add(1), x, func(_, x tensor) tensor { return r.Within([][]int{{0, 1}, {2, 3}}).Sum(x) })
		return weft.Cond(g, r.ID().Eq(3), func() tensor { weft.Outfeed(g, r, first, x); return x }, func() tensor { return x })
	}))
}

func TestOneFailureEndsAllReplicas(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	silent, closed, v := channels[tensor](4, 0), channels[tensor](4, 0), weft.NewVar(i32(0))
	close(closed[2])
	broken := errors.New("broken")
	// Replica 2 fails while the others are in a loop, at a collective and waiting for input.
	failing := func(fail func(*graph, *replica, tensor)) func(*graph, tensor) tensor {
		return sharded(4, func(g *graph, r *replica, x tensor) tensor {
			v.AssignAdd(g, 1)
			return r.Sum(weft.Switch(g, r.ID(), []func() tensor{
				func() tensor {
					return weft.While(g, x, func(x tensor) tensor { return x.Sum().Gt(0) }, func(x tensor) tensor { return x.Rem(7).Add(1) })
				},
				func() tensor { return x },
				func() tensor { fail(g, r, x); return x },
				func() tensor { return weft.Infeed(g, r, silent, x) },
			}))
		})
	}
	hosting := func(fn func() error) func(*graph, *replica, tensor) {
		return func(g *graph, _ *replica, _ tensor) {
			weft.HostCall(g, none{}, none{}, func(context.Context, none) (none, error) { return none{}, fn() })
		}
	}
	x := ints(1, 2, 3, 4)
	rejects(t, x, failing(func(g *graph, _ *replica, x tensor) { weft.Assert(g, x.Lt(0), "x is %v", x) }), weft.ErrAssertion, "x is [3]", "replica 2")
	rejects(t, x, failing(func(g *graph, r *replica, x tensor) { weft.Infeed(g, r, closed, x) }), weft.ErrInvalid, "closed", "replica 2")
	rejects(t, x, failing(hosting(func() error { return broken })), broken, "replica 2")
	rejects(t, x, failing(hosting(func() error { panic("oh no") })), weft.ErrInvalid, "oh no", "replica 2")
	everyWay(t, failing(hosting(func() error { runtime.Goexit(); return nil })), func(t *testing.T, call func(tensor) (tensor, error)) {
		failsWith(t, errorOf(call(x)), weft.ErrInvalid, "ended its goroutine")
	})

	var cancel context.CancelFunc
	compiled(t, failing(hosting(func() error { cancel(); return nil })), func(t *testing.T, f *weft.Func[tensor, tensor]) {
		var ending context.Context
		ending, cancel = context.WithCancel(ctx)
		failsWith(t, errorOf(f.Call(ending, x)), context.Canceled)
	})
	prints(t, v.Value(), "0")
}

func TestCollectivesThatOnlySomeReach(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	either := func(first, others collective) func(*graph, tensor) tensor {
		return sharded(4, func(g *graph, r *replica, x tensor) tensor {
			return weft.Cond(g, r.ID().Eq(0), func() tensor { return first(r, x) }, func() tensor { return others(r, x) })
		})
	}
	sum := func(r *replica, x tensor) tensor { return r.Sum(x) }
	x := ints(1, 2, 3, 4)
	for i, others := range []collective{
		func(_ *replica, x tensor) tensor { return x },
		func(r *replica, x tensor) tensor { return r.Max(x) },
		func(r *replica, x tensor) tensor { return r.Sum(x.Neg()) },
		func(r *replica, x tensor) tensor { return r.Within([][]int{{3, 2, 1, 0}}).Sum(x) },
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) { rejects(t, x, either(sum, others), weft.ErrInvalid, "replica 0", "must reach it") })
	}
	gives(t, x, "[10 10 10 10]", either(sum, sum))
	everyWay(t, sharded(2, func(g *graph, r *replica, trips tensor) tensor {
		return weft.For(g, trips.Sum(), trips, func(_, x tensor) tensor { return r.Sum(x) })
	}), func(t *testing.T, call func(tensor) (tensor, error)) {
		blames(t, errorOf(call(ints(2, 3))), weft.ErrInvalid, "replica 1 reaches", "replica 0 has ended")
		prints(t, must(call(ints(2, 2))), "[8 8]")
	})
}
