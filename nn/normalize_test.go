package nn_test

import (
	"fmt"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/nn"
)

// The expected values are Flax's, in float64.
func TestRMSNorm(t *testing.T) {
	norm := nn.NewRMSNorm(3)
	norm.Scale = wave(3)
	everyWay(t, "RMSNorm", wave(2, 3), func(g *graph, x tensor) []tensor {
		return []tensor{weft.Vmap(g, x, norm.Apply), weft.Grad(g, x, func(x tensor) tensor { return norm.Apply(x).Sum() })}
	}, 0.983557659, 1.1485065, 0.0276629645, -0.880202234, -1.20517757, -0.0545004201,
		2.25529702e-06, 2.43708437e-06, 3.7822758e-07, 0.13178429, -0.0498928678, -0.185698754)
	half := nn.RMSNorm{Scale: weft.Ones(weft.Float16, 2)}
	near(t, "squares that overflow 16 bits", half.Apply(floats(1000, -1000).Cast(weft.Float16)), 1, -1)
}

type normalized struct {
	In   nn.Dense
	Norm nn.BatchNorm
}

func newNormalized() normalized {
	return inFloat64(normalized{nn.NewDense(weft.NewKey(1), 3, 2), nn.NewBatchNorm(2)})
}

// trainedOn takes three steps against the sum of a loss over all replicas' examples.
func (m normalized) trainedOn(g *graph, r *weft.Replica, x tensor) normalized {
	return weft.For(g, 3, m, func(_ tensor, m normalized) normalized {
		grads := weft.Grad(g, m, func(m normalized) tensor {
			return m.Norm.Apply(g, m.In.Apply(x), true).Sub(x.Slice(-1, 0, 2)).Square().Sum()
		})
		return weft.Zip(m, weft.Map(grads, r.Sum), func(w, dw tensor) tensor { return w.Sub(dw.Mul(0.01)) })
	})
}

func TestBatchNormTrainsOnReplicasAsOnOneDevice(t *testing.T) {
	x := wave(6, 2, 3).Mul(weft.Iota(weft.Float64, 6).Add(1).Reshape(6, 1, 1)) // No two parts have the same statistics.
	want := elements(newNormalized().trainedOn(eager, nil, x))
	for replicas, options := range map[int][]weft.Option{1: nil, 3: nil, 4: {weft.WithPadding(weft.Padding{})}} {
		for _, backend := range [][]weft.Option{nil, {weft.WithBackend(weft.Interpreter)}} {
			m := newNormalized()
			got, err := weft.Jit(func(g *graph, x tensor) normalized {
				step := func(r *weft.Replica, part tensor) normalized { return m.trainedOn(g, r, part) }
				return weft.Shard(g, weft.CPUs(replicas), x, step, append(options, weft.WithFirstShard())...)
			}, backend...).Call(t.Context(), x)
			if err != nil {
				t.Fatal(err)
			}
			near(t, fmt.Sprint(replicas, " replicas"), got, want...)
		}
	}
}

func TestBatchNormIsDifferentiatedFromOutsideTheReplicas(t *testing.T) {
	x, norm := wave(6, 2), inFloat64(nn.NewBatchNorm(2))
	loss := func(y tensor) tensor { return y.Mul(x.Cos()).Sum() }
	want := weft.Grad(eager, x, func(x tensor) tensor { return loss(norm.Apply(eager, x, true)) })
	everyWay(t, "the gradient", x, func(g *graph, x tensor) tensor {
		return weft.Grad(g, x, func(x tensor) tensor {
			return loss(weft.Shard(g, weft.CPUs(2), x, func(_ *weft.Replica, part tensor) tensor { return norm.Apply(g, part, true) }))
		})
	}, elements(want)...)
}

func TestReplicasWithTheirOwnBatchNormKeepApart(t *testing.T) {
	type part struct {
		Norm nn.BatchNorm
		X    tensor
	}
	parts := []part{{inFloat64(nn.NewBatchNorm(1)), floats(1, 3).Reshape(2, 1)}, {inFloat64(nn.NewBatchNorm(1)), floats(1, 9).Reshape(2, 1)}}
	weft.Replicate(eager, weft.CPUs(2), parts, func(_ *weft.Replica, p part) tensor { return p.Norm.Apply(eager, p.X, true) })
	near(t, "the averages", []*weft.Var{parts[0].Norm.Mean, parts[1].Norm.Mean}, 0.2, 0.5)
}

func TestBatchNormRefusesWhatReplicasWouldGetWrong(t *testing.T) {
	norm := inFloat64(nn.NewBatchNorm(1))
	for want, padding := range map[string]weft.Padding{"visible padding": {Visible: true}, "different values": {}} {
		_, err := weft.Jit(func(g *graph, x tensor) tensor {
			return weft.Shard(g, weft.CPUs(2), x, func(_ *weft.Replica, part tensor) tensor {
				norm.Mean.Assign(g, part.At(0).Cast(weft.Float32))
				return norm.Apply(g, part, true)
			}, weft.WithPadding(padding))
		}).Call(t.Context(), wave(5, 1))
		expect.IsFault(t, err, weft.ErrInvalid, want, "normalize_test.go")
	}
}
