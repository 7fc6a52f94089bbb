// Command contract is a program written against the first release, which every later one must run. It prints "ok".
// It imports only the root package, so that CI can also build it outside this module, as a user would.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/weft/weft"
)

var ctx = context.Background()

func main() {
	divergentLoop()
	nestedResults()
	variables()
	perExampleGradients()
	sharding()
	shapeError()
	fmt.Println("ok")
}

func divergentLoop() {
	type Orbit struct{ N, Steps weft.Tensor }
	collatz := weft.Jit(func(g *weft.Graph, starts weft.Tensor) weft.Tensor {
		return weft.Vmap(g, starts, func(n weft.Tensor) weft.Tensor {
			return weft.While(g, Orbit{n, weft.Scalar[int32](0)},
				func(o Orbit) weft.Tensor { return o.N.Ne(1) },
				func(o Orbit) Orbit {
					return Orbit{weft.Where(o.N.Rem(2).Eq(0), o.N.Div(2), o.N.Mul(3).Add(1)), o.Steps.Add(1)}
				}).Steps
		})
	})
	expect(must(collatz.Call(ctx, weft.From([]int32{1, 2, 3, 6, 7}))), []int32{0, 1, 7, 8, 16})
}

func nestedResults() {
	type In struct {
		X weft.Tensor
		N int // a compile-time constant
	}
	f := weft.Jit(func(g *weft.Graph, in In) map[string][]weft.Tensor {
		squares := weft.PFor(g, in.N, func(i weft.Tensor) weft.Tensor { return i.Mul(i) })
		return map[string][]weft.Tensor{"same": {in.X}, "more": {in.X.MatMul(in.X), squares}}
	})
	for _, n := range []int{3, 4} {
		out := must(f.Call(ctx, In{weft.From([]float32{1, 2, 3, 4}, 2, 2), n}))
		expect(out["same"][0], []float32{1, 2, 3, 4})
		expect(out["more"][0], []float32{7, 10, 15, 22})
		expect(out["more"][1], []int32{0, 1, 4, 9}[:n])
	}
}

func variables() {
	total := weft.NewVar(weft.Scalar[float32](1))
	addIfPositive := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		return weft.Cond(g, x.Gt(0),
			func() weft.Tensor { total.AssignAdd(g, x); return total.Read(g) },
			func() weft.Tensor { return x })
	})
	expect(must(addIfPositive.Call(ctx, weft.Scalar[float32](2))), []float32{3})
	expect(must(addIfPositive.Call(ctx, weft.Scalar[float32](-5))), []float32{-5})
	expect(total.Value(), []float32{3})
}

func perExampleGradients() {
	type Line struct{ Slope, Offset weft.Tensor }
	line := Line{weft.Scalar[float32](2), weft.Scalar[float32](1)}
	f := weft.Jit(func(g *weft.Graph, xs weft.Tensor) Line {
		return weft.Vmap(g, xs, func(x weft.Tensor) Line {
			return weft.Grad(g, line, func(l Line) weft.Tensor {
				y := l.Slope.Mul(x).Add(l.Offset)
				return y.Mul(y)
			})
		})
	})
	var grads Line
	if err := f.CallInto(ctx, weft.From([]float32{1, 2}), &grads); err != nil {
		log.Fatal(err)
	}
	expect(grads.Slope, []float32{6, 20})
	expect(grads.Offset, []float32{6, 10})
}

func sharding() {
	f := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		return weft.Shard(g, weft.CPUs(2), x, func(r *weft.Replica, part weft.Tensor) weft.Tensor {
			return r.Sum(part).Sub(part)
		})
	})
	expect(must(f.Call(ctx, weft.From([]float32{1, 2, 3, 4}))), []float32{3, 4, 1, 2})
}

func shapeError() {
	f := weft.Jit(func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return x.MatMul(x) })
	_, err := f.Call(ctx, weft.From(make([]float32, 6), 2, 3))
	if _, ok := errors.AsType[*weft.Error](err); !ok || !strings.Contains(err.Error(), "main.go:") {
		log.Fatalf("want a *weft.Error that names this file and line, got %v", err)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func expect[T float32 | int32](t weft.Tensor, want []T) {
	if got := weft.Data[T](t); !slices.Equal(got, want) {
		log.Panicf("got %v, want %v", got, want)
	}
}
