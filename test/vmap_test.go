package test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/simplify"
)

// lanes checks what PFor over n lanes gives, every way.
func lanes(t *testing.T, n int, want string, fn func(g *graph, i tensor) tensor, options ...weft.Option) {
	t.Helper()
	gives(t, n, want, func(g *graph, n int) tensor {
		return weft.PFor(g, n, func(i tensor) tensor { return fn(g, i) }, options...)
	})
}

// refused checks that fn fails on x, every way, and blames its line.
func refused(t *testing.T, x tensor, kind error, want string, fn func(g *graph, x tensor) tensor) {
	t.Helper()
	everyWay(t, fn, func(t *testing.T, call func(tensor) (tensor, error)) { blames(t, errorOf(call(x)), kind, want) })
}

func when(g *graph, pred tensor, then func() tensor, otherwise tensor) tensor {
	return weft.Cond(g, pred, then, func() tensor { return otherwise })
}

func refuseFallback(cause error) error { return cause }

func TestV1ACountKnownOnlyWhileRunningNeedsABound(t *testing.T) {
	gives(t, i32(3), "[0 1 4 0 0]", func(g *graph, n tensor) tensor {
		return weft.PFor(g, 5, func(i tensor) tensor { return when(g, i.Lt(n), i.Square, i32(0)) })
	})
}

func TestV4CapturedWeightsAreNotCopied(t *testing.T) {
	f := weft.Jit(func(g *graph, p pair) tensor {
		return weft.Vmap(g, p.A, func(x tensor) tensor { return x.MatMul(p.B.Exp()).Sum() })
	})
	const weights = 4 * 64 * 64
	if scratch := must(f.Compile(ctx, pair{weft.Zeros(weft.Float32, 500, 64), weft.Zeros(weft.Float32, 64, 64)})).ScratchBytes(); scratch > 100*weights {
		t.Errorf("500 lanes hold %d bytes, with weights of %d", scratch, weights)
	}
}

func TestTheMappedAxisIsAChoice(t *testing.T) {
	matrix := ints(1, 2, 3, 4, 5, 6).Reshape(2, 3)
	for want, options := range map[string][]weft.Option{
		"[[1 5] [2 7] [3 9]]":  {weft.WithAxis(1)},
		"[[1 2 3] [5 7 9]]":    {weft.WithAxis(-1), weft.WithResultAxis(1), weft.WithChunk(2)},
		"[[1 4] [3 9] [6 15]]": {weft.WithResultAxis(-1)},
	} {
		gives(t, matrix, want, func(g *graph, x tensor) tensor {
			return weft.Vmap(g, x, func(x tensor) tensor { return x.CumSum(0) }, options...)
		})
	}
	refused(t, matrix, weft.ErrInvalid, "the argument is int32[2,3], and has no axis 2", func(g *graph, x tensor) tensor {
		return weft.Vmap(g, x, tensor.Neg, weft.WithAxis(2))
	})
	refused(t, matrix, weft.ErrInvalid, "has no axis -3", func(g *graph, x tensor) tensor { return weft.Vmap(g, x, tensor.Neg, weft.WithResultAxis(-3)) })
	refused(t, matrix, weft.ErrInvalid, "WithAxis does not apply", func(g *graph, _ tensor) tensor { return weft.PFor(g, 2, tensor.Neg, weft.WithAxis(0)) })
}

func TestV6AxesAndBroadcastingArePerLane(t *testing.T) {
	lanes(t, 3, "[[10 20 30] [11 21 31] [12 22 32]]", func(_ *graph, i tensor) tensor { return i.Add(ints(10, 20, 30)) })
	lanes(t, 2, "[[3 7] [5 9]]", func(_ *graph, i tensor) tensor { return ints(1, 2, 3, 4).Reshape(2, 2).Add(i).Sum(-1) })
}

// doubler has Go double a tensor, and notes what Go is given.
func doubler(g *graph, seen *[]string) func(x tensor) tensor {
	return func(x tensor) tensor {
		return weft.HostCall(g, x, x, func(_ context.Context, x tensor) (tensor, error) {
			*seen = append(*seen, fmt.Sprint(x))
			return x.Mul(2), nil
		})
	}
}

func TestV6AFunctionCanHaveItsOwnRule(t *testing.T) {
	var seen []string
	double := func(g *graph, x tensor) tensor {
		return weft.CustomVmap(g, x, doubler(g, &seen), func(rows, _ tensor) tensor { return doubler(g, &seen)(rows) })
	}
	rows := func(options ...weft.Option) func(*graph, tensor) tensor {
		return func(g *graph, xs tensor) tensor {
			return weft.Vmap(g, xs, func(x tensor) tensor {
				return when(g, x.Ne(2), func() tensor { return double(g, x) }, i32(-1))
			}, options...)
		}
	}
	for want, fn := range map[string]func(*graph, tensor) tensor{
		"[2 4 6] from [[1 2 3]]":    double,
		"[2 -1 6] from [[1 0 3]]":   rows(),
		"[2 -1 6] from [[1 0] [3]]": rows(weft.WithChunk(2)),
		"[] from []":                func(g *graph, x tensor) tensor { return rows()(g, x.Slice(0, 0, 0)) },
		"[[2 -1 6] [-1 6 8]] from [[1 0 3] [0 3 4]]": func(g *graph, x tensor) tensor {
			return weft.PFor(g, 2, func(i tensor) tensor { return rows()(g, x.Add(i)) })
		},
	} {
		everyWay(t, fn, func(t *testing.T, call func(tensor) (tensor, error)) {
			seen = nil
			prints(t, fmt.Sprint(must(call(ints(1, 2, 3))), " from ", seen), want)
		})
	}
	must(weft.Jit(rows(), weft.OnFallback(refuseFallback)).Call(ctx, ints(1, 2, 3)))
	refused(t, ints(1, 2), weft.ErrInvalid, "a row for each lane", func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor {
			return weft.CustomVmap(g, x, tensor.Neg, func(rows, _ tensor) tensor { return rows.Sum() })
		})
	})
}

func TestV7FallbackIsListedWarnedOfOrRefused(t *testing.T) {
	firstPlaces := func(g *graph, rows tensor) tensor {
		return weft.Vmap(g, rows, func(row tensor) tensor {
			return weft.HostCall(g, row.Neg(), row, func(_ context.Context, row tensor) (tensor, error) {
				places, numbers := map[int32]int32{}, []int32{}
				for _, x := range weft.Data[int32](row) {
					if _, found := places[x]; !found {
						places[x] = int32(len(places))
					}
					numbers = append(numbers, places[x])
				}
				return weft.From(numbers), nil
			})
		})
	}
	rows := ints(1, 1, 2, 3, 4, 4).Reshape(2, 3)
	gives(t, rows, "[[0 0 1] [0 1 1]]", firstPlaces)
	compiled(t, firstPlaces, func(t *testing.T, f *weft.Func[tensor, tensor]) {
		var log bytes.Buffer
		defer slog.SetDefault(slog.Default())
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
		program := must(f.Compile(ctx, rows))
		if len(program.Fallbacks()) != 1 || strings.Contains(log.String(), "HostCall: runs lane by lane") != (program.Backend() == weft.Native) {
			t.Fatalf("got the fallbacks %v and the log %q", program.Fallbacks(), &log)
		}
		blames(t, program.Fallbacks()[0], weft.ErrUnsupported, "HostCall", "it calls Go")

		log.Reset()
		backend := weft.WithBackend(program.Backend())
		must(weft.Jit(firstPlaces, backend, weft.OnFallback(func(error) error { return nil })).Call(ctx, rows))
		blames(t, errorOf(weft.Jit(firstPlaces, backend, weft.OnFallback(refuseFallback)).Call(ctx, rows)), weft.ErrUnsupported, "HostCall")
		prints(t, &log, "")
	})
}

func TestV8NoShapeDependsOnTheLane(t *testing.T) {
	for _, body := range []func(g *graph, i tensor) tensor{
		func(_ *graph, i tensor) tensor { return weft.Iota(weft.Int32, int(weft.Item[int32](i))+1) },
		func(g *graph, i tensor) tensor { return weft.PFor(g, int(weft.Item[int32](i))+1, tensor.Neg) },
	} {
		refused(t, i32(0), weft.ErrInvalid, "int32[", func(g *graph, _ tensor) tensor {
			return weft.PFor(g, 3, func(i tensor) tensor { return body(g, i) })
		})
	}
}

func TestV9ChunksChangeNoValue(t *testing.T) {
	for _, k := range []int{1, 2, 3, 5, 9} {
		lanes(t, 5, "[0 1 4 9 16]", func(_ *graph, i tensor) tensor { return i.Mul(i) }, weft.WithChunk(k))
		gives(t, pair{ints(1, 2, 3, 4, 5), ints(10)}, "[11 13 16 20 25]", func(g *graph, p pair) tensor {
			return weft.Vmap(g, p, func(p pair) tensor { return weft.For(g, p.A.Add(1), p.B, tensorSum) }, weft.WithChunk(k))
		})
	}
	lanes(t, 0, "[]", func(_ *graph, i tensor) tensor { return i }, weft.WithChunk(2))
	refused(t, i32(0), weft.ErrInvalid, "WithChunk is out of range", func(g *graph, _ tensor) tensor { return weft.PFor(g, 5, tensor.Neg, weft.WithChunk(0)) })
}

func tensorSum(x, y tensor) tensor { return x.Add(y) }

func TestV16SwitchSplitsTheLanes(t *testing.T) {
	gives(t, ints(0, 1, 5, -1), "{[10 20 20 20] [0 -1 -5 1]}", func(g *graph, indices tensor) pair {
		return weft.Vmap(g, indices, func(k tensor) pair {
			return weft.Switch(g, k, []func() pair{func() pair { return pair{i32(10), k} }, func() pair { return pair{i32(20), k.Neg()} }})
		})
	})
}

func TestV17AnInvariantConditionKeepsOneLoop(t *testing.T) {
	gives(t, i32(3), "[3 4 5]", func(g *graph, n tensor) tensor {
		return weft.PFor(g, 3, func(i tensor) tensor { return weft.For(g, n, i, tensorSum) })
	})
}

func TestV19StackedValuesAreAFixedPoint(t *testing.T) {
	gives(t, i32(4), "{[0 4 8] [0 6 12]}", func(g *graph, trips tensor) pair {
		return weft.PFor(g, 3, func(i tensor) pair {
			return weft.For(g, trips, pair{i32(0), i32(0)}, func(_ tensor, p pair) pair { return pair{p.A.Add(i), p.B.Add(p.A)} })
		})
	})
	lanes(t, 3, "[5 5 5]", func(g *graph, i tensor) tensor { return weft.For(g, 2, i, func(_, _ tensor) tensor { return i32(5) }) })
}

func TestV20ValuesBelongToTheOriginalLane(t *testing.T) {
	lanes(t, 4, "[0 1 2 2]", func(g *graph, i tensor) tensor {
		return weft.For(g, i.Minimum(2), i32(0), func(_, count tensor) tensor { return count.Add(1) })
	})
	key := weft.NewKey(4)
	draw := weft.Jit(func(_ *graph, i tensor) tensor { return key.FoldIn(i).Bits(weft.Uint32, 100).Max() })
	want := weft.Stack(0, weft.Scalar[uint32](0), must(draw.Call(ctx, i32(1))), weft.Scalar[uint32](0), must(draw.Call(ctx, i32(3))))
	lanes(t, 4, fmt.Sprint(want), func(g *graph, i tensor) tensor {
		return weft.For(g, i, weft.Scalar[uint32](0), func(_, x tensor) tensor {
			return when(g, i.Ne(2), func() tensor { return draw.Apply(g, i) }, x)
		})
	})
}

func TestV21ListsAreBuffers(t *testing.T) {
	empty := weft.Zeros(weft.Int32, 3)
	lanes(t, 3, "[[0 0 0] [10 0 0] [20 21 0]]", func(g *graph, i tensor) tensor {
		return weft.For(g, i, empty, func(k, list tensor) tensor { return list.SetAt(i.Mul(10).Add(k), k) })
	})
	lanes(t, 3, "[[1 0 0] [0 2 0] [0 0 3]]", func(_ *graph, i tensor) tensor { return empty.SetAt(i.Add(1), i) })
	// Lane i pushes 1 to i, and pops them into the digits of a number.
	lanes(t, 4, "[0 1 21 321]", func(g *graph, i tensor) tensor {
		list := weft.For(g, i, empty, func(top, list tensor) tensor { return list.SetAt(top.Add(1), top) })
		return weft.While(g, pair{i, i32(0)},
			func(p pair) tensor { return p.A.Gt(0) },
			func(p pair) pair { return pair{p.A.Sub(1), p.B.Mul(10).Add(list.At(p.A.Sub(1)))} }).B
	})
	lanes(t, 2, "[[5 7 0 5 0 7] [6 8 0 6 0 8]]", func(g *graph, i tensor) tensor {
		_, sums := weft.Scan(g, i, ints(5, 2), func(sum, x tensor) (tensor, tensor) { return sum.Add(x), sum.Add(x) })
		list := empty.SetAt(sums, ints(0, 2))
		return weft.Concat(0, list.Take(0, ints(0, 2, 1)), list)
	})
}

// Every other test of maps runs on the default back end too. There is no ahead-of-time compiler yet.
func TestV26DivergentLoopsCompile(t *testing.T) {
	program, err := weft.Jit(collatz, weft.WithBackend(weft.Native)).Compile(ctx, ints(1, 2, 3))
	if must(weft.Jit(identity).Compile(ctx, i32(0))).Backend() != weft.Native {
		t.Skip("there is no native back end here")
	}
	if err != nil || len(program.Fallbacks()) > 0 {
		t.Errorf("got %v, or fallbacks", err)
	}
}

func identity(_ *graph, x tensor) tensor { return x }

func TestItem1TransformsComposeInEveryOrder(t *testing.T) {
	for steps, want := range map[int]string{0: "[1 1 1]", 2: "[3 12 27]"} {
		power := weft.Jit(func(g *graph, x tensor) tensor {
			y, _ := weft.Scan(g, x, weft.Iota(weft.Int32, steps), func(y, _ tensor) (tensor, none) { return y.Mul(x), none{} })
			return y
		})
		gives(t, floats(1, 2, 3), want, func(g *graph, xs tensor) tensor {
			return weft.Vmap(g, xs, func(x tensor) tensor { return weft.Grad(g, x, func(x tensor) tensor { return power.Apply(g, x) }) })
		})
		gives(t, floats(1, 2, 3), want, func(g *graph, xs tensor) tensor {
			return weft.Grad(g, xs, func(xs tensor) tensor {
				return weft.Vmap(g, xs, func(x tensor) tensor { return power.Apply(g, x) }, weft.WithChunk(2)).Sum()
			})
		})
	}
}

func TestItem2ABranchNotTakenDoesNothing(t *testing.T) {
	halve := func(g *graph, x tensor) tensor { // For 0 it would never end.
		return weft.While(g, x, func(x tensor) tensor { return x.Rem(2).Eq(0) }, func(x tensor) tensor { return x.Div(2) })
	}
	for _, says := range []string{"", "12 5"} {
		everyWay(t, func(g *graph, xs tensor) tensor {
			return weft.Vmap(g, xs, func(x tensor) tensor {
				return when(g, x.Ne(0), func() tensor {
					if says != "" {
						weft.Print(g, "%v", x)
					}
					return halve(g, x)
				}, x)
			})
		}, func(t *testing.T, call func(tensor) (tensor, error)) {
			prints(t, stdout(t, func() { prints(t, must(call(ints(12, 0, 5))), "[3 0 5]") }), says)
		})
	}
}

// The engine's tests show that native code then writes no more than the updates.
func TestItem3AConditionalUpdateStaysAnUpdate(t *testing.T) {
	fill := func(g *graph, list tensor) tensor {
		return weft.For(g, 40, list, func(k, list tensor) tensor { return weft.Where(k.Rem(2).Eq(0), list.SetAt(k, k), list) })
	}
	gives(t, weft.Ones(weft.Int32, 2, 5), "[[0 1 2 1 4] [0 1 2 1 4]]", func(g *graph, lists tensor) tensor {
		return weft.Vmap(g, lists, func(list tensor) tensor { return fill(g, list) })
	})
	for op := range simplify.Run(must(bridge.Trace(weft.Jit(fill), weft.Zeros(weft.Int32, 1000)))).Body.All() {
		if op.Kind == ir.Select && op.Results[0].Len() > 1 {
			t.Errorf("each trip chooses among %v", op.Results[0].Type)
		}
	}
}

func TestItem4CommonOpsDoNotFallBack(t *testing.T) {
	r := weft.NewGenerator(1)
	compiled(t, func(g *graph, xs tensor) []tensor {
		return weft.Vmap(g, xs, func(x tensor) []tensor {
			weft.Assert(g, x.Gt(0), "not positive")
			weft.Print(g, "%v", x)
			bits := x.Bitcast(weft.Int32)
			return []tensor{r.Next(g).Integers(weft.Int32, 0, bits, 3), r.Next(g).Bernoulli(x), floats(1, 2).Clamp(x, x.Add(1)), x.Bitcast(weft.Uint8)}
		})
	}, func(t *testing.T, f *weft.Func[tensor, []tensor]) {
		prints(t, must(f.Compile(ctx, floats(1, 2, 3))).Fallbacks(), "[]")
	})
}

func TestItem5ChunksBoundMemory(t *testing.T) {
	const width = 512
	scratch := func(n int, options ...weft.Option) int {
		f := weft.Jit(func(g *graph, xs tensor) tensor {
			return weft.Vmap(g, xs, func(x tensor) tensor { return x.Sort(0).CumSum(0).Sort(0) }, options...)
		}, weft.WithThreads(1))
		return must(f.Compile(ctx, weft.Zeros(weft.Float32, n, width))).ScratchBytes()
	}
	whole, few, chunked := scratch(4099), scratch(16), scratch(4099, weft.WithChunk(16))
	if whole == 0 {
		t.Skip("the interpreter plans no memory")
	}
	if limit := few + 3*16*width*4; chunked > limit || whole < 10*limit {
		t.Errorf("chunks of 16 need %d bytes, 16 lanes %d, and all lanes %d", chunked, few, whole)
	}
}

func TestItem5ChunksBoundAJacobiansMemory(t *testing.T) {
	scratch := func(chunk int) int {
		f := weft.Jit(func(g *graph, p pair) tensor {
			return weft.Jacobian(g, p.A, func(x tensor) tensor { return p.B.MatMul(x.MatMul(p.B).Tanh()) }, weft.WithChunk(chunk))
		}, weft.WithThreads(1))
		return must(f.Compile(ctx, pair{weft.Zeros(weft.Float32, 256), weft.Zeros(weft.Float32, 256, 16384)})).ScratchBytes()
	}
	if whole, chunked := scratch(256), scratch(4); chunked > whole/8 {
		t.Errorf("chunks need %d bytes, and all columns %d", chunked, whole)
	}
}
