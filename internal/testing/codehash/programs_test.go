package codehash

import (
	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/nn"
)

type (
	graph  = weft.Graph
	tensor = weft.Tensor
)

func floats(dims ...int) tensor { return weft.Zeros(weft.Float32, dims...) }

// weights is a constant whose elements differ, so that it is packed and not folded away.
func weights(dims ...int) tensor {
	data := make([]float32, floats(dims...).Size())
	for i := range data {
		data[i] = float32(i%251) / 256
	}
	return weft.From(data, dims...)
}

// goPrograms are large enough to reach the choices that depend on caches and threads.
func goPrograms() (entries []entry) {
	add := func(name string, fn func(g *graph, x []tensor) tensor, in ...tensor) {
		entries = append(entries, entry{name: "go/" + name, funcs: []*ir.Func{must(bridge.Trace(weft.Jit(fn), in))}})
	}
	product := func(_ *graph, x []tensor) tensor { return x[0].MatMul(x[1]) }
	add("product", product, floats(512, 512), floats(512, 512))
	add("product-long", product, floats(256, 3072), floats(3072, 768))
	add("product-split", product, floats(64, 20000), floats(20000, 64))
	add("product-one-row", product, floats(1, 2048), floats(2048, 2048))
	add("product-transposed", func(_ *graph, x []tensor) tensor { return x[0].Transpose().MatMul(x[1]) }, floats(512, 300), floats(512, 400))
	add("product-float64", product, weft.Zeros(weft.Float64, 300, 300), weft.Zeros(weft.Float64, 300, 300))
	add("product-float16", product, weft.Zeros(weft.Float16, 128, 256), weft.Zeros(weft.Float16, 256, 128))
	add("product-int8", func(_ *graph, x []tensor) tensor {
		return x[0].Cast(weft.Int32).MatMul(x[1].Cast(weft.Int32))
	}, weft.Zeros(weft.Int8, 128, 2048), weft.Zeros(weft.Int8, 2048, 128))
	add("dense", func(_ *graph, x []tensor) tensor {
		return nn.GELU(x[0].MatMul(weights(384, 1536))).MatMul(weights(1536, 384))
	}, floats(128, 384))
	add("attention", func(_ *graph, x []tensor) tensor {
		return weft.Einsum("hqd,hkd->hqk", x[0], x[1]).Softmax(-1).MatMul(x[2])
	}, floats(12, 512, 64), floats(12, 512, 64), floats(12, 512, 64))
	add("convolution", func(_ *graph, x []tensor) tensor {
		y := nn.ReLU(x[0].Conv(weights(3, 3, 64, 64), weft.Sliding{Same: true}))
		return y.Conv(weights(3, 3, 1, 64), weft.Sliding{Same: true, Groups: 64}).MeanPool([]int{3}, weft.Sliding{Same: true})
	}, floats(1, 56, 56, 64))
	add("layer-norm", func(_ *graph, x []tensor) tensor {
		return x[0].Sub(x[0].Mean(1).ExpandDims(1)).Mul(x[0].Variance(1).Add(1e-5).Rsqrt().ExpandDims(1))
	}, floats(1024, 768))
	add("activations", func(_ *graph, x []tensor) tensor {
		return nn.SiLU(nn.Softplus(nn.GELUTanh(nn.LeakyReLU(x[0], 0.1))))
	}, floats(100_000))
	add("long-sum", func(_ *graph, x []tensor) tensor { return x[0].Exp().Sum() }, floats(1_000_003))
	add("transpose", func(_ *graph, x []tensor) tensor { return x[0].Transpose().Add(1) }, floats(1000, 1000))
	add("distances", func(_ *graph, x []tensor) tensor {
		return x[0].ExpandDims(1).Sub(x[0].ExpandDims(0)).Square().Sum(2).ArgMin(1)
	}, floats(1024, 3))
	add("histogram", func(_ *graph, x []tensor) tensor { return x[0].SegmentSum(x[1], 256) }, floats(1<<18), weft.Zeros(weft.Int32, 1<<18))
	add("sort", func(_ *graph, x []tensor) tensor { return x[0].Sort(1).Add(x[0].CumSum(1)) }, floats(16, 5000))
	add("top-k", func(_ *graph, x []tensor) tensor {
		values, _ := x[0].TopK(10)
		return values
	}, floats(8, 50_000))
	add("random", func(_ *graph, x []tensor) tensor {
		return weft.NewKey(1).FoldIn(x[0]).Normal(weft.Float32, 10_000)
	}, weft.Zeros(weft.Int32))
	add("fft", func(_ *graph, x []tensor) tensor { return x[0].RFFT().Abs() }, floats(64, 400))
	add("solve", func(_ *graph, x []tensor) tensor { return x[0].Cholesky().Solve(x[1]) }, floats(48, 48), floats(48, 3))
	add("mapped-loop", func(g *graph, x []tensor) tensor { return mappedLoop(g, x[0], false) }, floats(10_000))
	add("mapped-loop-checked", func(g *graph, x []tensor) tensor { return mappedLoop(g, x[0], true) }, floats(10_000))
	add("mapped-loop-heavy", func(g *graph, x []tensor) tensor {
		w := weights(128, 128)
		return weft.Vmap(g, x[0], func(row tensor) tensor {
			return weft.While(g, row, func(y tensor) tensor { return y.Max().Gt(1) }, func(y tensor) tensor { return y.MatMul(w).Tanh() })
		})
	}, floats(256, 128))
	add("variable", func(g *graph, x []tensor) tensor {
		total := weft.NewVar(floats(64))
		return weft.For(g, 100, x[0], func(i, y tensor) tensor {
			return weft.Cond(g, i.Gt(y.ArgMax(0)), func() tensor {
				total.AssignAdd(g, y)
				return y
			}, func() tensor { return total.Read(g).Sin() })
		})
	}, floats(64))
	add("recurrent", recurrent, floats(50, 8, 64), floats(64, 64))
	add("grad-recurrent", gradientOf(recurrent), floats(50, 8, 64), floats(64, 64))
	add("grad-dense", gradientOf(func(_ *graph, x []tensor) tensor {
		return nn.ReLU(x[0].MatMul(x[1])).MatMul(x[2]).LogSoftmax(1)
	}), floats(128, 784), floats(784, 256), floats(256, 10))
	add("grad-convolution", gradientOf(func(_ *graph, x []tensor) tensor {
		return x[0].Conv(x[1], weft.Sliding{Stride: []int{2}}).MaxPool([]int{2}, weft.Sliding{}).Square()
	}), floats(8, 28, 28, 8), floats(3, 3, 8, 16))
	add("grad-math", gradientOf(func(_ *graph, x []tensor) tensor {
		return weft.Atan2(x[0].Asinh().Erf().Pow(x[1]), x[1].Tan().Rsqrt().Abs()).Maximum(x[0].Lgamma()).CumProd(0)
	}), floats(1000), floats(1000))
	add("grad-solve", gradientOf(func(_ *graph, x []tensor) tensor { return x[0].Cholesky().Solve(x[1]) }), floats(12, 12), floats(12, 3))
	add("grad-mapped-loop", gradientOf(func(g *graph, x []tensor) tensor { return mappedLoop(g, x[0], false) }), floats(500))
	return entries
}

// gradientOf gives the gradients of the sum of fn's result, as one vector.
func gradientOf(fn func(*graph, []tensor) tensor) func(*graph, []tensor) tensor {
	return func(g *graph, x []tensor) tensor {
		gradients := weft.Grad(g, x, func(x []tensor) tensor { return fn(g, x).Sum() })
		return weft.Concat(0, weft.Map(gradients, func(t tensor) tensor { return t.Reshape(-1) })...)
	}
}

func mappedLoop(g *graph, xs tensor, checked bool) tensor {
	return weft.Vmap(g, xs, func(x tensor) tensor {
		return weft.While(g, x, func(y tensor) tensor { return y.Lt(10) }, func(y tensor) tensor {
			if checked {
				weft.Assert(g, y.Gt(0), "%v is not positive", y)
			}
			return y.Mul(1.5).Add(x)
		})
	})
}

func recurrent(g *graph, x []tensor) tensor {
	last, _ := weft.Scan(g, floats(8, 64), x[0], func(h, input tensor) (tensor, struct{}) {
		return input.MatMul(x[1]).Add(h.MatMul(x[1])).Tanh(), struct{}{}
	})
	return last
}
