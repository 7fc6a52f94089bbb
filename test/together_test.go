package test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
)

// Calls are cancelled at any point. Each must count wholly or not at all, in every replica's variable.
func TestCancelledReplicasChangeAllVariablesOrNone(t *testing.T) {
	const size, trips = 5000, 4
	for _, n := range []int{2, 5} {
		shared, own := weft.NewVar(weft.Zeros(weft.Int32, size)), make([]*weft.Var, n)
		for i := range own {
			own[i] = weft.NewVar(weft.Zeros(weft.Int32, size))
		}
		f := weft.Jit(onEach(func(g *graph, r *replica, v *weft.Var) tensor {
			weft.For(g, trips, none{}, func(tensor, none) none {
				v.Assign(g, r.Max(v.Read(g)).Add(1))
				shared.AssignAdd(g, 1)
				return none{}
			})
			return v.Read(g).Max()
		}))
		must(f.Compile(ctx, own))
		var done atomic.Int32
		var callers sync.WaitGroup
		for caller := range uint64(8) {
			callers.Go(func() {
				r := rand.New(rand.NewPCG(caller, 1))
				for range 30 {
					limited, cancel := context.WithTimeout(ctx, time.Duration(r.IntN(3000))*time.Microsecond)
					if _, err := f.Call(limited, own); err == nil {
						done.Add(1)
					} else if !errors.Is(err, context.DeadlineExceeded) {
						t.Error(err)
					}
					cancel()
				}
			})
		}
		callers.Wait()
		for i, v := range weft.Snapshot(append(own, shared)...) {
			want := int(done.Load()) * trips
			if i == n {
				want *= n
			}
			prints(t, []tensor{v.Min(), v.Max()}, fmt.Sprint([]int{want, want}))
		}
	}
}

// Packed weights are found again by their address, so CallInto must leave alone a result that a function has captured.
func TestCapturedResultsDoNotGoStale(t *testing.T) {
	const n = 300
	fill := weft.Jit(func(_ *graph, k tensor) tensor { return k.BroadcastTo(n, n) })
	var w tensor
	use := weft.Jit(func(_ *graph, x tensor) tensor { return x.MatMul(w).Max() })
	for i := 1; i < 4; i++ {
		if err := fill.CallInto(ctx, f32(float32(i)), &w); err != nil {
			t.Fatal(err)
		}
		prints(t, must(use.Call(ctx, weft.Ones(weft.Float32, 8*i, n))), fmt.Sprint(n*i))
		prints(t, must(use.Call(ctx, weft.Ones(weft.Float32, 8, n))), fmt.Sprint(n))
	}
}
