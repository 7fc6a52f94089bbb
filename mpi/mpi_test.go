package mpi_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/mpitest"
	_ "github.com/weft/weft/internal/testing/verify"
	"github.com/weft/weft/mpi"
	"github.com/weft/weft/tensorflow"
)

type tensor = weft.Tensor

var ctx = context.Background()

// roles holds what the ranks of each test's job do. They panic on a wrong result.
var roles = map[string]func(*mpi.World){"agree": func(w *mpi.World) { agree(w); runCluster(w); failTogether(w); leaveEarly(w) }, "stall": stall}

func TestMain(m *testing.M) {
	role := roles[mpitest.Role()]
	if role == nil {
		os.Exit(m.Run())
	}
	world := must(mpi.Open())
	role(world)
	if err := world.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("rank is done")
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestRanksAgreeWithCPUsAndFailTogether(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		if output, err := l.Run(t, 4, "agree"); err != nil || strings.Count(output, "rank is done") != 4 {
			t.Errorf("%v:\n%s", err, output)
		}
	})
}

func TestAFailureEndsARankThatWaitsForInput(t *testing.T) {
	if os.Getenv("WEFT_REQUIRE_MPI") == "" {
		t.Skip("it takes seconds of waiting: set WEFT_REQUIRE_MPI")
	}
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		if output, err := l.Run(t, 2, "stall"); err == nil || !strings.Contains(output, "given up waiting") {
			t.Errorf("%v:\n%s", err, output)
		}
	})
}

func TestWithoutALibrary(t *testing.T) {
	t.Setenv("WEFT_MPI_LIBRARY", "/nowhere/libmpi.so")
	_, err := mpi.Open()
	if !errors.Is(err, weft.ErrUnsupported) || !strings.Contains(err.Error(), "apt install openmpi-bin") && !strings.Contains(err.Error(), "needs Linux") {
		t.Errorf("got %v", err)
	}
}

func everything(g *weft.Graph, devices weft.Devices, x tensor) []tensor {
	results := weft.Shard(g, devices, x, func(r *weft.Replica, x tensor) []tensor {
		pairs, small := r.Within([][]int{{3, 0}, {1, 2}}), x.Slice(1, 0, 4)
		// One pair makes more trips than the other.
		looped := weft.For(g, pairs.Min(r.ID()).Add(1), small, func(_, x tensor) tensor { return pairs.Mean(x).Add(x) })
		return []tensor{
			r.Sum(x), r.Sum(small), r.Max(x.Slice(1, 0, 0)), pairs.Min(small), r.AllGather(small, 1), r.ReduceScatter(small, 1), pairs.AllToAll(small, 1, 0),
			r.Permute(small, [][2]int{{0, 2}, {2, 3}}), pairs.Broadcast(small, 1), r.Sum(x.Slice(1, 0, 4096)), looped,
		}
	})
	each := weft.Replicate(g, devices, x.Split(0, 4), func(r *weft.Replica, x tensor) [2]tensor { return [2]tensor{x.Max(), r.Sum(x.Min())} })
	slope := weft.Grad(g, x.At(0), func(w tensor) tensor {
		return weft.Shard(g, devices, x, func(_ *weft.Replica, x tensor) tensor { return x.Mul(w).Tanh().Sum() }).Sum()
	})
	return append(results, each[1][0], each[3][0], each[2][1], slope)
}

func agree(world *mpi.World) {
	x := weft.NewKey(1).Normal(weft.Float32, 4, 5003)
	for _, options := range [][]weft.Option{nil, {weft.WithBackend(weft.Interpreter)}} {
		on := func(devices weft.Devices) []tensor {
			return must(weft.Jit(func(g *weft.Graph, x tensor) []tensor { return everything(g, devices, x) }, options...).Call(ctx, x))
		}
		want := on(weft.CPUs(4))
		for _, devices := range []weft.Devices{world.Devices(), world.Devices().Pick(2, 0, 3, 1)} {
			for i, got := range on(devices) {
				if !slices.Equal(weft.Data[float32](got), weft.Data[float32](want[i])) {
					log.Panicf("on %v, result %d is %v, want %v", devices, i, got, want[i])
				}
			}
		}
	}
}

// runCluster runs a graph that was written for four TPU cores, with a replica on each rank.
func runCluster(world *mpi.World) {
	archive := must(zip.OpenReader("../tensorflow/testdata/clusters.zip"))
	in := map[string]tensor{"x": weft.NewKey(1).Normal(weft.Float32, 4, 4)}
	on := func(devices weft.Devices) map[string]tensor {
		model := must(tensorflow.LoadFS(archive, "v2_collectives/model", tensorflow.WithDevices(devices)))
		defer model.Close()
		return must(model.Call(ctx, in))
	}
	want := on(weft.CPUs(4))
	for name, got := range on(world.Devices()) {
		if !slices.Equal(weft.Data[float32](got), weft.Data[float32](want[name])) {
			log.Panicf("%s is %v, want %v", name, got, want[name])
		}
	}
}

func wantError(err, kind error, part string) {
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), part) {
		log.Panicf("got %v, want %v with %q", err, kind, part)
	}
}

func onAll(ctx context.Context, devices weft.Devices, fn func(g *weft.Graph, r *weft.Replica) tensor) (tensor, error) {
	return weft.Jit(func(g *weft.Graph, _ struct{}) tensor {
		return weft.Shard(g, devices, struct{}{}, func(r *weft.Replica, _ struct{}) tensor { return fn(g, r) })
	}).Call(ctx, struct{}{})
}

func sumOfIDs(_ *weft.Graph, r *weft.Replica) tensor { return r.Sum(r.ID()) }

func failTogether(world *mpi.World) {
	all := world.Devices()
	_, err := onAll(ctx, all, func(g *weft.Graph, r *weft.Replica) tensor {
		weft.Assert(g, r.ID().Ne(2), "bad luck")
		return sumOfIDs(g, r)
	})
	wantError(err, weft.ErrAssertion, "bad luck (in replica 2)")

	_, err = onAll(ctx, all, func(g *weft.Graph, r *weft.Replica) tensor {
		return weft.Cond(g, r.ID().Eq(1), r.ID, func() tensor { return sumOfIDs(g, r) })
	})
	wantError(err, weft.ErrInvalid, "replica 1 has ended")

	_, err = onAll(ctx, all, func(g *weft.Graph, r *weft.Replica) tensor {
		return weft.Cond(g, r.ID().Eq(1), func() tensor { return sumOfIDs(g, r.Within([][]int{{3, 2, 1, 0}})) }, func() tensor { return sumOfIDs(g, r) })
	})
	wantError(err, weft.ErrInvalid, "replica 1 is at the all_reduce")

	_, err = onAll(ctx, all, func(_ *weft.Graph, r *weft.Replica) tensor { return r.Sum(weft.Ones(weft.Int32, 1+world.Rank())) })
	wantError(err, weft.ErrInvalid, "another program")

	ending, cancel := context.WithCancel(ctx)
	defer cancel()
	_, err = onAll(ending, all, func(g *weft.Graph, r *weft.Replica) tensor {
		return weft.While(g, r.ID(), func(x tensor) tensor { return x.Ge(0) }, func(x tensor) tensor {
			return weft.HostCall(g, r.Max(x), x, func(_ context.Context, x tensor) (tensor, error) {
				if world.Rank() == 3 {
					cancel()
				}
				return x, nil
			})
		})
	})
	wantError(err, context.Canceled, "canceled")

	_, err = onAll(ctx, all.Pick(0, 1), sumOfIDs)
	wantError(err, weft.ErrUnsupported, "must run a replica")
	_, err = mpi.Open()
	wantError(err, weft.ErrInvalid, "only once")
	_, err = onAll(ctx, all, func(*weft.Graph, *weft.Replica) tensor { return *(*tensor)(nil) }) // the signal must still be Go's
	wantError(err, weft.ErrInvalid, "nil pointer")

	if sums := weft.Data[int32](must(onAll(ctx, all, sumOfIDs))); !slices.Equal(sums, []int32{6, 6, 6, 6}) {
		log.Panicf("after the failures the sums are %v", sums)
	}
}

func leaveEarly(world *mpi.World) {
	if world.Rank() != 1 {
		_, err := onAll(ctx, world.Devices(), sumOfIDs)
		wantError(err, weft.ErrInvalid, "rank 1 has left")
	}
	must(0, world.Close())
	_, err := onAll(ctx, world.Devices(), sumOfIDs)
	wantError(err, weft.ErrInvalid, "closed")
}

func stall(world *mpi.World) {
	feeds := []chan tensor{make(chan tensor), make(chan tensor)}
	close(feeds[0])
	_, err := onAll(ctx, world.Devices(), func(g *weft.Graph, r *weft.Replica) tensor { return weft.Infeed(g, r, feeds, r.ID()) })
	wantError(err, weft.ErrInvalid, "closed")
}
