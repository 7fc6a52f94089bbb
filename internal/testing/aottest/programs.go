// Package aottest has the programs and the scaffolding that tests and benchmarks of ahead-of-time code share.
package aottest

import (
	"context"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/aot"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
)

type (
	graph  = weft.Graph
	tensor = weft.Tensor
)

// Program is a function with its arguments, to compile both ways.
type Program struct {
	Name  string
	Build func(context.Context, aot.Config) error
	// Call runs the run-time compiler's code.
	Call func(context.Context) error
	// Args has the bytes of the arguments in order.
	Args []byte
	// State has the bytes of the last call's results, and then those of the variables.
	State func() []byte
}

// Fill reads Args into the fields of a generated struct of arguments, to which args points.
func (p Program) Fill(args any) {
	data := p.Args
	for _, field := range reflect.ValueOf(args).Elem().Fields() {
		if field.Kind() != reflect.Slice {
			field = field.Addr()
		}
		n, err := binary.Decode(data, binary.LittleEndian, field.Interface())
		if err != nil {
			panic(err)
		}
		data = data[n:]
	}
}

// define takes variables whose names sort in the order of their first use.
func define[In, Out any](name string, threads int, in In, vars map[string]*weft.Var, fn func(*graph, In) Out) Program {
	f := weft.Jit(fn, weft.WithThreads(threads))
	var out Out
	return Program{
		Name: name, Args: bytesOf(in),
		Build: func(ctx context.Context, config aot.Config) error {
			config.Vars = vars
			return aot.Build(ctx, f, config, in)
		},
		Call: func(ctx context.Context) error { return f.CallInto(ctx, in, &out) },
		State: func() []byte {
			state := bytesOf(out)
			for _, name := range slices.Sorted(maps.Keys(vars)) {
				state = append(state, bytesOf(vars[name].Value())...)
			}
			return state
		},
	}
}

func bytesOf[T any](tree T) (data []byte) {
	for _, leaf := range weft.Leaves(tree) {
		a, _ := bridge.Array(leaf.Tensor) // which is concrete
		data = append(data, a.Data...)
	}
	return data
}

func normal(seed uint64, deviation float64, dims ...int) tensor {
	r, data := rand.New(rand.NewPCG(seed, 0)), make([]float32, array.Count(dims))
	for i := range data {
		data[i] = float32(r.NormFloat64() * deviation)
	}
	return weft.From(data, dims...)
}

// Programs lists one of each kind. Their arrays grow with scale, and the run-time compiler uses that many threads.
// All their arguments and results have elements of four bytes.
func Programs(scale, threads int) []Program {
	return []Program{
		convnet(scale, threads), loop(scale, threads), train(scale, threads),
		divergent(scale, threads), solve(scale, threads), cache(scale, threads),
	}
}

func convnet(scale, threads int) Program {
	type in struct{ Images tensor }
	type out struct{ Odds tensor }
	c := 8 * scale
	first, second, dense := normal(1, 0.3, 3, 3, 1, c), normal(2, 0.1, 3, 3, c, 2*c), normal(3, 0.05, 5*5*2*c, 10)
	return define("convnet", threads, in{normal(0, 1, 2*scale, 28, 28, 1)}, nil, func(_ *graph, a in) out {
		x := a.Images
		for _, kernel := range []tensor{first, second} {
			x = x.Conv(kernel, weft.Sliding{}).Maximum(0).MaxPool([]int{2, 2}, weft.Sliding{Stride: []int{2, 2}})
		}
		return out{x.Reshape(2*scale, -1).MatMul(dense).Softmax(-1)}
	})
}

// loop has a call in its condition, and swaps two values on each trip.
func loop(scale, threads int) Program {
	type state struct{ A, B, Trips tensor }
	type pair struct{ A, B tensor }
	isSmall := weft.Jit(func(_ *graph, x tensor) tensor { return x.Mul(x).Mean().Lt(1e6) })
	n := 300 * scale
	return define("loop", threads, pair{normal(0, 1, n).Abs(), normal(1, 1, n).Abs()}, nil, func(g *graph, p pair) state {
		return weft.While(g, state{p.A, p.B, weft.Scalar[int32](0)},
			func(s state) tensor { return isSmall.Apply(g, s.A) },
			func(s state) state { return state{s.B, s.A.Add(s.B.Mul(0.125)), s.Trips.Add(1)} })
	})
}

func train(scale, threads int) Program {
	type batch struct{ X, Y, Rate tensor }
	type out struct{ Loss tensor }
	n := 32 * scale
	hidden, output, steps := weft.NewVar(normal(1, 0.1, n, n)), weft.NewVar(normal(2, 0.1, n, 4)), weft.NewVar(weft.Scalar[int32](0))
	vars := map[string]*weft.Var{"hidden": hidden, "output": output, "steps": steps}
	return define("train", threads, batch{normal(3, 1, n, n), normal(4, 1, n, 4), weft.Scalar[float32](0.01)}, vars, func(g *graph, b batch) out {
		weights := []tensor{hidden.Read(g), output.Read(g)}
		loss, gradients := weft.ValueAndGrad(g, weights, func(w []tensor) tensor {
			miss := b.X.MatMul(w[0]).Tanh().MatMul(w[1]).Sub(b.Y)
			return miss.Mul(miss).Mean()
		})
		hidden.Assign(g, weights[0].Sub(gradients[0].Mul(b.Rate)))
		output.Assign(g, weights[1].Sub(gradients[1].Mul(b.Rate)))
		steps.AssignAdd(g, 1)
		return out{loss}
	})
}

// divergent maps a loop whose lanes leave at different trips, and its gradient.
func divergent(scale, threads int) Program {
	type out struct{ Value, Slope tensor }
	return define("divergent", threads, normal(0, 1, 500*scale).Abs().Add(0.01), nil, func(g *graph, xs tensor) out {
		return weft.Vmap(g, xs, func(x tensor) out {
			value, slope := weft.ValueAndGrad(g, x, func(x tensor) tensor {
				return weft.While(g, x, func(y tensor) tensor { return y.Lt(10) }, func(y tensor) tensor { return y.Mul(1.5).Add(x.Sin().Abs()) })
			})
			return out{value, slope}
		})
	})
}

func solve(scale, threads int) Program {
	type system struct{ A, B tensor }
	n := 24 * scale
	return define("solve", threads, system{normal(0, 1, n, n).Add(weft.Eye(weft.Float32, n).Mul(n)), normal(1, 1, n, 3)}, nil,
		func(_ *graph, s system) tensor { return s.A.Solve(s.B) })
}

// cache writes two rows of a large variable in place, and only then checks its token.
func cache(scale, threads int) Program {
	type step struct{ Token, Row tensor }
	const width = 64
	length := 128 * scale * scale
	rows, used := weft.NewVar(normal(1, 1, length, width)), weft.NewVar(weft.Scalar[int32](0))
	return define("cache", threads, step{weft.Scalar[int32](5), normal(0, 1, width)}, map[string]*weft.Var{"rows": rows, "used": used},
		func(g *graph, s step) tensor {
			all, at := rows.Read(g), used.Read(g)
			all = all.SetWindow(s.Row.Reshape(1, width), at).AddAt(s.Row.Reshape(1, width), at.Add(1).Reshape(1))
			rows.Assign(g, all)
			used.Assign(g, at.Add(1).Rem(length-1))
			seen := all.At(at.Add(1)).Sum()
			weft.Assert(g, seen.Lt(1e6), "the row sums to %.1f", seen)
			return all.At(weft.CheckIndex(g, s.Token, length))
		})
}

// Quantized has captured weights in 4, 8 and 16 bits.
func Quantized() Program {
	type out struct{ Scores tensor }
	const n = 64
	table := normal(1, 0.1, 50, n).Quantize(weft.Quantization{Bits: 4, Block: 32})
	first := normal(2, 0.1, n, n).Quantize(weft.Quantization{Bits: 8, Block: 16, Offsets: true})
	second := normal(3, 0.1, n, n).Cast(weft.Float16)
	return define("quantized", 0, weft.From([]int32{7, 49, 0}), nil, func(_ *graph, ids tensor) out {
		hidden := first.MatVecQuantized(table.Take(ids).Dequantize())
		return out{table.MatVec(hidden.MatMul(second.Cast(weft.Float32)))}
	})
}
