package pjrt_test

import (
	"bytes"
	"fmt"
	"log/slog"

	"strings"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/pjrt"
)

type replica = weft.Replica

// withFour returns a plugin that has four devices.
func withFour(t *testing.T) *pjrt.Plugin {
	t.Helper()
	if shared(t).Platform() == "cpu" {
		return fresh(t, pjrt.WithSetting("cpu_device_count", 4))
	}
	if n := shared(t).Devices().Len(); n != 4 {
		t.Skipf("needs four devices, and the plugin has %d", n)
	}
	return fresh(t)
}

// everywhere tests a function of four replicas on a plugin's devices, in another order, and on one device alone.
func everywhere(t *testing.T, test func(t *testing.T, p *pjrt.Plugin, devices weft.Devices)) {
	t.Run("four", func(t *testing.T) {
		p := withFour(t)
		test(t, p, p.Devices())
		test(t, p, p.Devices().Pick(2, 0, 3, 1))
	})
	t.Run("one", func(t *testing.T) {
		p := shared(t)
		if p.Platform() == "cpu" {
			p = fresh(t, pjrt.WithSetting("cpu_device_count", 1))
		} else if p.Devices().Len() >= 4 {
			t.Skip("needs fewer than four devices")
		}
		var log bytes.Buffer
		defer slog.SetDefault(slog.Default())
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
		if test(t, p, weft.CPUs(4)); !strings.Contains(log.String(), "too few devices") {
			t.Errorf("the log says %q", &log)
		}
	})
}

// shardsAlike checks a sharded function against the interpreter.
func shardsAlike[Out any](t *testing.T, fn func(*graph, weft.Devices, tensor) Out, inputs ...tensor) {
	everywhere(t, func(t *testing.T, p *pjrt.Plugin, devices weft.Devices) {
		device := weft.Jit(func(g *graph, x tensor) Out { return fn(g, devices, x) }, p.OnDevice(0))
		oracle := weft.Jit(func(g *graph, x tensor) Out { return fn(g, weft.CPUs(4), x) }, weft.WithBackend(weft.Interpreter))
		for _, x := range inputs {
			alike(t, must(device.Call(ctx, x)), must(oracle.Call(ctx, x)))
		}
	})
}

func grid(rows, columns int) tensor {
	return weft.Iota(weft.Int32, rows*columns).Mul(7).Rem(11).Reshape(rows, columns)
}

func TestCollectives(t *testing.T) {
	shardsAlike(t, func(g *graph, devices weft.Devices, x tensor) []tensor {
		return weft.Shard(g, devices, x, func(all *replica, x tensor) (results []tensor) {
			for _, r := range []*replica{all, all.Within([][]int{{3, 0}, {1, 2}})} {
				results = append(results, r.Sum(x), r.Max(x), r.Min(x), r.AllGather(x, 1), r.ReduceScatter(x, 0),
					r.AllToAll(x, 0, 1), r.Permute(x, [][2]int{{0, 1}}), r.Broadcast(x, 1), x.Add(r.ID().Cast(x.DType())), x,
					weft.Vmap(g, x, func(row tensor) tensor { return r.Sum(row.Mul(row)) }))
			}
			return results
		})
	}, grid(16, 4), grid(16, 4).Cast(weft.Float32))
}

func TestCollectivesOfEveryType(t *testing.T) {
	shardsAlike(t, func(g *graph, devices weft.Devices, x tensor) []tensor {
		return weft.Shard(g, devices, x, func(r *replica, x tensor) (results []tensor) {
			for _, dtype := range array.DTypes(array.Any) {
				y := x.Cast(weft.DType(dtype))
				results = append(results, r.AllGather(y, 0), r.AllToAll(y, 1, 0), r.Permute(y, [][2]int{{1, 0}, {0, 2}}))
				if dtype.Is(array.Number) {
					results = append(results, r.Sum(y), r.ReduceScatter(y, 1), r.Sum(y.Slice(1, 0, 0)))
				}
				if !dtype.Is(array.Complex) {
					results = append(results, r.Max(y), r.Min(y))
				}
			}
			return results
		})
	}, grid(4, 4))
}

func TestShardsAmongOtherWork(t *testing.T) {
	shardsAlike(t, func(g *graph, devices weft.Devices, x tensor) []tensor {
		centred := func(r *replica, x tensor) tensor { return x.Sub(r.Mean(x.Mean(0))).Mul(x) }
		once := weft.Shard(g, devices, x, centred)
		again := weft.For(g, 20, once, func(_, x tensor) tensor { return weft.Shard(g, devices, x.Transpose(), centred).Tanh().Round() })
		return []tensor{
			x, once, once, once.Sum(), again, weft.Shard(g, devices, x, centred, weft.WithAxis(1)),
			weft.Grad(g, x, func(x tensor) tensor { return weft.Shard(g, devices, x, centred).Sum() }),
			weft.Shard(g, devices, x.Slice(0, 0, 7), func(r *replica, x tensor) tensor {
				return x.Mul(x).Add(r.Sum(x.Sum())).Sub(r.Max(x.Mean(0))).Mul(x.Neg())
			}, weft.WithPadding(weft.Padding{})),
		}
	}, grid(8, 8).Cast(weft.Float64))
}

func TestGroupsLoopForDifferentLengths(t *testing.T) {
	shardsAlike(t, func(g *graph, devices weft.Devices, x tensor) tensor {
		return weft.Shard(g, devices, x, func(r *replica, x tensor) tensor {
			pair := r.Within([][]int{{0, 1}, {2, 3}})
			return weft.While(g, collatz(g, x.At(0)),
				func(x tensor) tensor { return pair.Max(x).Lt(1000) },
				func(x tensor) tensor { return x.Add(pair.Sum(x)) })
		})
	}, ints(2, 4, 27, 97))
}

func TestOneReplicaFailsThemAll(t *testing.T) {
	everywhere(t, func(t *testing.T, p *pjrt.Plugin, devices weft.Devices) {
		calls := weft.NewVar(weft.Scalar[int32](0))
		f := weft.Jit(func(g *graph, trips tensor) tensor {
			return weft.Shard(g, devices, trips, func(r *replica, trips tensor) tensor {
				calls.AssignAdd(g, 1)
				weft.Assert(g, trips.Gt(0), "%v trips", trips)
				total := weft.For(g, trips.At(0).Abs(), r.ID(), func(_, x tensor) tensor { return r.Sum(x) })
				return weft.Cond(g, trips.At(0).Add(r.ID()).Eq(8), func() tensor { return r.Max(total) }, func() tensor { return total })
			})
		}, p.OnDevice(0))
		failsWith(t, errorOf(f.Call(ctx, ints(2, 2, -2, 2))), weft.ErrAssertion, "[-2] trips")
		failsWith(t, errorOf(f.Call(ctx, ints(2, 2, 3, 2))), weft.ErrInvalid, "only some of the replicas", "replica_test.go")
		failsWith(t, errorOf(f.Call(ctx, ints(5, 5, 5, 5))), weft.ErrInvalid, "only some of the replicas")
		prints(t, []any{must(f.Call(ctx, ints(2, 2, 2, 2))), calls.Value()}, "[[24 24 24 24] 4]")
	})
}

func TestDataParallelTraining(t *testing.T) {
	everywhere(t, func(t *testing.T, p *pjrt.Plugin, devices weft.Devices) {
		c := newClassifier()
		step := weft.Jit(func(g *graph, b batch) tensor {
			return weft.Shard(g, devices, b, func(r *replica, b batch) tensor {
				loss, slopes := c.slopes(g, b)
				for i, v := range c {
					v.Assign(g, v.Read(g).Sub(r.Mean(slopes[i]).Mul(0.5)))
				}
				return r.Mean(loss)
			}, weft.WithFirstShard())
		}, p.OnDevice(0))
		defer step.Close()
		trainsAlike(t, c, step)
	})
}

func TestEveryDeviceKeepsTheVariables(t *testing.T) {
	p, v := withFour(t), weft.NewVar(weft.Zeros(weft.Int32, 100))
	var funcs []*weft.Func[none, []none]
	for _, devices := range []weft.Devices{p.Devices(), p.Devices().Pick(3, 1), p.Devices().Pick(2), p.Devices().Pick(1, 2, 3)} {
		funcs = append(funcs, weft.Jit(func(g *graph, _ none) []none {
			return weft.Replicate(g, devices, make([]none, devices.Len()), func(*replica, none) none { v.AssignAdd(g, 1); return none{} })
		}, p.OnDevice(0)))
	}
	var group sync.WaitGroup
	for _, f := range funcs {
		group.Go(func() {
			for range 20 {
				must(f.Call(ctx, none{}))
			}
		})
	}
	group.Wait()
	must(funcs[0].Call(ctx, none{}))
	for _, f := range funcs {
		f.Close()
	}
	holds(t, p, 4*400)
	prints(t, v.Value().At(99), fmt.Sprint(20*(4+2+1+3)+4))
}

func TestDevicesMustBeThePluginsOwn(t *testing.T) {
	p := withFour(t)
	call := func(option weft.Option, lists ...weft.Devices) error {
		return errorOf(weft.Jit(func(g *graph, x tensor) tensor {
			for _, devices := range lists {
				x = weft.Shard(g, devices, x, func(r *replica, x tensor) tensor { return r.Sum(x) })
			}
			return x
		}, option).Call(ctx, ints(1, 2, 3, 4)))
	}
	failsWith(t, call(shared(t).OnDevice(0), p.Devices()), weft.ErrUnsupported, "compiled for another")
	failsWith(t, call(weft.WithBackend(weft.Interpreter), p.Devices()), weft.ErrUnsupported, "plugin")
	failsWith(t, call(p.OnDevice(0), p.Devices(), p.Devices().Pick(0, 1)), weft.ErrUnsupported, "one list of devices")
}
