package test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/nn"
)

// rowsOf is a seeded float32[n,4].
func rowsOf(n int) tensor { return weft.NewKey(uint64(n)).Normal(weft.Float32, n, 4) }

func needsNative(t *testing.T) {
	t.Helper()
	if must(weft.Jit(func(_ *graph, x tensor) tensor { return x }).Compile(ctx, f32(0))).Backend() != weft.Native {
		t.Skip("only native code keeps lengths open")
	}
}

func alikeTensors(got, want tensor) bool {
	near := func(x, y float64) bool {
		return x == y || math.Abs(x-y) <= 2e-5*(1+math.Abs(y)) || math.IsNaN(x) && math.IsNaN(y)
	}
	return got.DType() == want.DType() && slices.Equal(got.Shape(), want.Shape()) &&
		slices.EqualFunc(weft.Data[float64](got.Cast(weft.Float64)), weft.Data[float64](want.Cast(weft.Float64)), near)
}

// agreesAt calls f and the interpreter's fn on rows of each length. Their errors must agree too.
func agreesAt(t *testing.T, f *weft.Func[tensor, tensor], fn func(*graph, tensor) tensor, lengths ...int) {
	t.Helper()
	static := weft.Jit(fn, weft.WithBackend(weft.Interpreter))
	for _, n := range lengths {
		got, err := f.Call(ctx, rowsOf(n))
		want, wantErr := static.Call(ctx, rowsOf(n))
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !alikeTensors(got, want) {
			t.Errorf("with %d rows: got %+v, %v\nwant %+v, %v", n, got, err, want, wantErr)
		}
	}
}

// halvings never ends for a lane of zeros, NaNs or infinities, which is what padding may hold.
func halvings(g *graph, row tensor) tensor {
	return weft.While(g, row.Abs().Sum(), func(x tensor) tensor { return x.Ge(0.01).And(x.Le(0.02)).Not() },
		func(x tensor) tensor { return x.Div(2) })
}

func openFunctions() map[string]func(*graph, tensor) tensor {
	key := weft.NewKey(1)
	w, kernel := key.Normal(weft.Float32, 4, 16), key.Normal(weft.Float32, 3, 4, 2)
	attention, norm, table := nn.NewAttention(key, 4, 2), nn.NewLayerNorm(4), nn.NewEmbedding(key, 4, 3)
	lstm, quantised := nn.NewLSTM(key, 4, 3), w.Transpose().Quantize(weft.Quantization{Bits: 8})
	same := weft.Sliding{Same: true, Stride: []int{1}}
	type y = tensor
	return map[string]func(*graph, y) y{
		"arithmetic": func(_ *graph, x y) y { return weft.Where(x.Gt(0), x.Exp(), x.Mul(x.Sum(0))).Add(weft.ZerosLike(x)) },
		"products":   func(_ *graph, x y) y { return x.MatMul(w).Transpose().MatMul(x) },
		"einsum":     func(_ *graph, x y) y { return weft.Einsum("ik,jk,j->ij", x, x, x.Sum(1)) },
		"chain":      func(_ *graph, x y) y { return weft.Einsum("ik,jk,jl,l->i", x, x, x, x.Sum(0)) },
		"moments":    func(_ *graph, x y) y { return weft.Stack(0, x.Mean(0), x.Variance(0), x.LogSumExp(0), x.Prod(0)) },
		"extremes":   func(_ *graph, x y) y { return x.Abs().Neg().Max(0).Add(x.Abs().ArgMin(0).Cast(weft.Float32)) },
		"softmax":    func(_ *graph, x y) y { return x.Softmax(0).CumSum(0).Reverse(0) },
		"sort":       func(_ *graph, x y) y { return x.TakeAlong(0, x.ArgSort(0)).Add(x.Sort(0)) },
		"top": func(_ *graph, x y) y {
			values, _ := x.Transpose().Sub(9).TopK(3)
			return values
		},
		"take":    func(_ *graph, x y) y { return x.Take(0, ints(-5, 1, 12, 99)).Add(x.At(-1)).Add(x.At(1)) },
		"scatter": func(_ *graph, x y) y { return x.AddAt(1, ints(0, 12, 12)).SetAt(x.At(0), -1) },
		"segments": func(_ *graph, x y) y {
			return x.SegmentSum(x.Positions(0).Rem(3), 16).Add(x.ArgMax(1).OneHot(weft.Float32, 16).Sum(0).ExpandDims(1))
		},
		"window": func(_ *graph, x y) y { return x.SetWindow(x.Window([]int{2}, i32(99)), i32(7)) },
		"slices": func(_ *graph, x y) y {
			return weft.Concat(0, x.Slice(0, 1, -1), x.Slice(0, -2, -1), x.SliceStep(0, 0, -1, 2)).Pad(0, 1, 2, 7).Roll(1, 1).Split(1, 2)[1]
		},
		"reshape":   func(_ *graph, x y) y { return x.Transpose().Reshape(-1, 2) },
		"triangles": func(_ *graph, x y) y { return x.MatMul(x.Transpose()).Tril(0).Sum(0) },
		"windows": func(_ *graph, x y) y {
			return x.ExpandDims(0).Conv(kernel, same).MaxPool([]int{2}, same).MeanPool([]int{3}, same)
		},
		"quantised": func(_ *graph, x y) y { return quantised.MatVec(x) },
		"layers": func(g *graph, x y) y {
			at := x.Positions(0)
			mixed := nn.GELU(norm.Apply(attention.Apply(x, x, at.ExpandDims(1).Ge(at))))
			return table.Apply(g, x.ArgMax(1)).Mul(nn.CrossEntropy(g, mixed, at.Rem(4))).Add(nn.MeanSquaredError(mixed, x))
		},
		"decoder layers": func(g *graph, x y) y {
			at, partly := x.Positions(0), nn.NewRotary(2, 10)
			partly.Interleaved = true
			turned := partly.Apply(nn.NewRotary(4, 100).Apply(nn.NewRMSNorm(4).Apply(x), at), at)
			return turned.Mul(nn.CrossEntropyIgnoring(g, turned, at.Rem(4), 1))
		},
		"loops": func(g *graph, x y) y {
			doubled := weft.Cond(g, x.Sum().Gt(0), func() y { return x.Mul(2) }, func() y { return x })
			return weft.For(g, x.Length(0), doubled, func(i, sum y) y { return sum.Add(x.At(i)) })
		},
		"scan": func(g *graph, x y) y {
			last, all := weft.Scan(g, lstm.Start(), x, lstm.Step)
			return all.Add(last.Cell)
		},
		"scan of open rows": func(g *graph, x y) y {
			last, all := weft.Scan(g, x, x, func(sum, row y) (y, y) { return sum.Add(row), sum.Sum(1) })
			return all.MatMul(last)
		},
		"vmap":           func(g *graph, x y) y { return weft.Vmap(g, x, func(row y) y { return row.MatMul(w).Softmax(0) }) },
		"divergent vmap": func(g *graph, x y) y { return weft.Vmap(g, x, func(row y) y { return halvings(g, row) }) },
		"chunks": func(g *graph, x y) y {
			return weft.Vmap(g, x, func(row y) y { return x.Mul(halvings(g, row)) }, weft.WithChunk(3))
		},
		"open rows": func(g *graph, x y) y {
			return weft.Vmap(g, x, func(column y) y { return column.Softmax(0) }, weft.WithAxis(1))
		},
		"nested maps": func(g *graph, x y) y {
			return weft.Vmap(g, x.Positions(0), func(i y) y {
				return weft.Vmap(g, x, func(row y) y { return halvings(g, row.Mul(x.At(i))) })
			})
		},
		"checks in lanes": func(g *graph, x y) y {
			return weft.Vmap(g, x.Positions(0), func(i y) y {
				weft.Assert(g, i.Lt(x.Length(0)), "a dead lane has run")
				return weft.CheckFinite(g, x.At(i), "a row")
			})
		},
		"failing check": func(g *graph, x y) y { return weft.CheckIndex(g, x.Positions(0), 10) },
		"across lanes": func(g *graph, x y) y {
			return weft.Vmap(g, x, func(row y) y {
				spread := weft.AcrossLanes(g, row, func(rows, present y) y { return rows.Variance(0).Mul(present.Cast(weft.Float32).Mean()) })
				return row.Sub(weft.LaneMean(g, row)).Mul(spread).Add(weft.LaneSum(g, f32(1)))
			})
		},
		"gradients of lanes": func(g *graph, x y) y {
			return weft.Vmap(g, x, func(row y) y { return weft.Grad(g, w, func(w y) y { return row.MatMul(w).Tanh().Sum() }) }).Sum(0)
		},
		"host": func(g *graph, x y) y {
			return weft.HostCall(g, x, floats(0, 0, 0, 0), func(_ context.Context, x y) (y, error) { return x.Mean(0), nil })
		},
	}
}

func TestOneProgramServesAllLengthsUpToABound(t *testing.T) {
	needsNative(t)
	for name, fn := range openFunctions() {
		t.Run(name, func(t *testing.T) {
			f := weft.Jit(fn, weft.WithOpenAxis("rows", 0))
			if !strings.Contains(name, "vmap") && name != "chunks" && name != "nested maps" {
				_, _ = f.Call(ctx, weft.Full(weft.Float32, math.NaN(), 16, 4)) // It leaves NaNs where shorter calls have padding.
			}
			agreesAt(t, f, fn, 5, 16, 9, 15)
			if pins := must(f.Compile(ctx, rowsOf(5))).Pins(); len(pins) > 0 || f.Stats().Misses != 1 {
				t.Errorf("lengths up to 16 took %d compilations, with the pins %v", f.Stats().Misses, pins)
			}
			agreesAt(t, f, fn, 17, 23)
			if n := f.Stats().Misses; n != 2 {
				t.Errorf("lengths up to 32 took %d compilations", n)
			}
			agreesAt(t, f, fn, 0, 1, 2, 3)
		})
	}
}

// A logarithm and a root have no finite slope at the zeros in the padding.
func TestDerivativesLeaveLengthsOpen(t *testing.T) {
	needsNative(t)
	for name, fn := range openFunctions() {
		if name == "host" || strings.Contains(name, "map") || strings.Contains(name, "lanes") || name == "chunks" || name == "failing check" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			derivatives := func(g *graph, x tensor) tensor {
				loss := func(p pair) tensor {
					return fn(g, p.A.Mul(p.B).Add(x.Mul(p.B).Abs().Sqrt().Log()).Tanh()).Square().Log1p().Mean()
				}
				at := pair{x, floats(1, 2, -1, 0.5)}
				value, grads := weft.ValueAndGrad(g, at, loss)
				_, slope := weft.JVP(g, at, at, loss)
				return weft.Concat(0, grads.A, grads.B.Add(value).Add(slope).ExpandDims(0))
			}
			f := weft.Jit(derivatives, weft.WithOpenAxis("rows", 0))
			_, _ = f.Call(ctx, weft.Full(weft.Float32, math.NaN(), 16, 4))
			agreesAt(t, f, derivatives, 5, 16, 11)
			if p := must(f.Compile(ctx, rowsOf(5))); len(p.Pins()) > 0 || f.Stats().Misses != 1 || p.ScratchBytes() > 1<<20 {
				t.Errorf("it took %d compilations and %d bytes, with the pins %v", f.Stats().Misses, p.ScratchBytes(), p.Pins())
			}
		})
	}
	pulled := func(g *graph, x tensor) tensor {
		y, pullback := weft.VJP(g, x, func(x tensor) tensor { return x.Softmax(0).CumProd(0).Add(x.CumMax(0)) })
		return pullback(x.Exp()).Add(y)
	}
	f := weft.Jit(pulled, weft.WithOpenAxis("rows", 0))
	if agreesAt(t, f, pulled, 16, 3, 9); f.Stats().Misses != 1 {
		t.Errorf("VJP took %d compilations", f.Stats().Misses)
	}
}

func TestWhatNeedsALengthPinsIt(t *testing.T) {
	needsNative(t)
	type y = tensor
	sixteen := weft.Ones(weft.Float32, 16, 4)
	for name, c := range map[string]struct {
		op string
		fn func(*graph, y) y
	}{
		"Dim":         {"Dim", func(_ *graph, x y) y { return x.Mul(x.Dim(0)) }},
		"Shape":       {"Shape", func(_ *graph, x y) y { return weft.Ones(weft.Float32, x.Shape()...) }},
		"Size":        {"Size", func(_ *graph, x y) y { return x.Div(x.Size()) }},
		"FFT":         {"RFFT", func(_ *graph, x y) y { return x.Transpose().RFFT().Abs() }},
		"Roll":        {"Roll", func(_ *graph, x y) y { return x.Roll(0, 3) }},
		"fill":        {"Add", func(_ *graph, x y) y { return x.Add(sixteen) }},
		"BroadcastTo": {"BroadcastTo", func(_ *graph, x y) y { return x.BroadcastTo(16, 4) }},
		"Reshape":     {"Reshape", func(_ *graph, x y) y { return x.Reshape(16, 4) }},
		"Window":      {"Window", func(_ *graph, x y) y { return x.Window([]int{16}, 0) }},
		"Shard": {"Shard", func(g *graph, x y) y {
			return weft.Shard(g, weft.CPUs(2), x, func(_ *weft.Replica, part y) y { return part.Softmax(0) })
		}},
		"Hessian": {"Hessian", func(g *graph, x y) y { return weft.Hessian(g, f32(2), func(s y) y { return x.Mul(s).Square().Mean() }) }},
		"Grad of Grad": {"Grad", func(g *graph, x y) y {
			return weft.Grad(g, f32(2), func(s y) y { return weft.Grad(g, s, func(s y) y { return x.Mul(s).Square().Mean() }) })
		}},
		"Grad of Vmap": {"Grad", func(g *graph, x y) y {
			return weft.Grad(g, f32(2), func(s y) y { return weft.Vmap(g, x, func(row y) y { return row.Mul(s).Sin() }).Mean() })
		}},
		"Recompute": {"Recompute", func(g *graph, x y) y { return weft.Recompute(g, func() y { return x.Mean(0) }) }},
		"recover": {"Dim", func(_ *graph, x y) (result y) {
			defer func() {
				if recover() != nil {
					result = f32(-1)
				}
			}()
			return x.Mul(x.Dim(0))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := weft.Jit(c.fn, weft.WithOpenAxis("rows", 0))
			agreesAt(t, f, c.fn, 16, 6, 16)
			pins := must(f.Compile(ctx, rowsOf(16))).Pins()
			if len(pins) != 1 {
				t.Fatalf("the pins are %v", pins)
			}
			blames(t, pins[0], weft.ErrUnsupported, c.op, "rows is pinned to 16")
		})
	}
}

func TestOnlyLiveLanesHaveEffects(t *testing.T) {
	needsNative(t)
	for _, chunk := range []int{4, 64} {
		sum, marked, calls, stream := weft.NewVar(i32(0)), weft.NewVar(i32(0)), 0, weft.NewGenerator(1)
		f := weft.Jit(func(g *graph, x tensor) tensor {
			return weft.Vmap(g, x.Positions(0), func(i tensor) tensor {
				sum.AssignAdd(g, i.Add(1))
				weft.HostCall(g, i, none{}, func(context.Context, tensor) (none, error) { calls++; return none{}, nil })
				weft.Cond(g, i.Ge(9), func() none { marked.Assign(g, x.Length(0)); stream.Next(g); return none{} }, func() none { return none{} })
				return i
			}, weft.WithChunk(chunk))
		}, weft.WithOpenAxis("lanes", 0))
		for _, n := range []int{16, 9, 11, 5} {
			sum.Set(i32(0))
			marked.Set(i32(0))
			calls = 0
			before := stream.State.Value().String()
			prints(t, must(f.Call(ctx, rowsOf(n))), weft.Iota(weft.Int32, n).String())
			prints(t, []any{sum.Value(), calls, marked.Value().Eq(n), stream.State.Value().String() != before}, fmt.Sprint([]any{n * (n + 1) / 2, n, n > 9, n > 9}))
		}
		if n := f.Stats().Misses; n != 1 {
			t.Errorf("in chunks of %d it took %d compilations", chunk, n)
		}
	}
}

func TestOnlyLiveLanesAndRowsArePrinted(t *testing.T) {
	needsNative(t)
	f := weft.Jit(func(g *graph, x tensor) none {
		weft.Print(g, "%v", x)
		return weft.Vmap(g, x, func(element tensor) none { weft.Print(g, "%v", element); return none{} })
	}, weft.WithOpenAxis("lanes", 0))
	prints(t, stdout(t, func() { must(f.Call(ctx, ints(7, 8, 9))); must(f.Call(ctx, ints(1, 2))) }), "[7 8 9] 7 8 9 [1 2] 1 2")
	prints(t, f.Stats().Misses, "1")
}

func TestOpenAxesAreNamedByPath(t *testing.T) {
	needsNative(t)
	type input struct {
		Batch pair
		W     tensor
	}
	fn := func(_ *graph, in input) tensor {
		return in.Batch.A.MatMul(in.W).Add(in.Batch.B.Transpose()).Mul(in.W.Dim(0))
	}
	f := weft.Jit(fn, weft.WithOpenAxis("rows", 0, "Batch.A"), weft.WithOpenAxis("columns", -1, "Batch.B"))
	for _, n := range []int{3, 16, 7} {
		in := input{pair{rowsOf(n), rowsOf(n).Transpose()}, rowsOf(4)}
		if got, want := must(f.Call(ctx, in)), fn(nil, in); !alikeTensors(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if n := f.Stats().Misses; n != 1 {
		t.Errorf("it took %d compilations", n)
	}
	in := input{pair{rowsOf(5), rowsOf(6).Transpose()}, rowsOf(4)}
	blames(t, errorOf(f.Call(ctx, in)), weft.ErrInvalid, "Add", "float32[5,4], float32[6,4]")

	failsWith(t, errorOf(weft.Jit(fn, weft.WithOpenAxis("n", 0, "Bat")).Call(ctx, in)), weft.ErrInvalid, `names "Bat"`)
	failsWith(t, errorOf(weft.Jit(fn, weft.WithOpenAxis("n", 2, "Batch")).Call(ctx, in)), weft.ErrInvalid, "an axis 2")
	failsWith(t, errorOf(weft.Jit(fn, weft.WithOpenAxis("", 0)).Call(ctx, in)), weft.ErrInvalid, "out of range")
	err := panicOf(func() { weft.PFor(weft.Eager(ctx), 1, func(i tensor) tensor { return i }, weft.WithOpenAxis("n", 0)) })
	if !errors.Is(err, weft.ErrInvalid) {
		t.Errorf("PFor took the option: %v", err)
	}
}

func TestNoBoundIsSeen(t *testing.T) {
	needsNative(t)
	var kept tensor
	var text string
	must(weft.Jit(func(_ *graph, x tensor) tensor {
		kept, text = x, x.String()
		return x
	}, weft.WithOpenAxis("rows", 0)).Call(ctx, rowsOf(5)))
	prints(t, text, "<traced float32[?,4]>")
	failsWith(t, panicOf(func() { kept.Dim(0) }), weft.ErrInvalid, "escaped")
}
