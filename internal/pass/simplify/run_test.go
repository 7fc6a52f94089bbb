package simplify_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/simplify"
	"github.com/weft/weft/internal/testing/passtest"
)

type values = []*ir.Value

var (
	vector = array.Of(array.Float32, 4)
	index  = array.Of(array.Int32)
)

func build(body func(b *ir.Builder, p values) values, params ...array.Type) *ir.Func {
	b := ir.NewBuilder()
	return b.Finish("main", body(b, b.Params(params))...)
}

// check simplifies f and compares results exactly.
func check(t *testing.T, f *ir.Func) *ir.Func {
	t.Helper()
	return passtest.Check(t, t.Name(), f, simplified, passtest.Identical, passtest.Inputs(f, 12)...)
}

// outline lists the ops of r, but for constants, with those of their regions in braces.
func outline(r *ir.Region) string {
	var words []string
	for _, op := range r.Ops {
		if op.Kind != ir.Constant {
			word := op.Kind.String()
			for _, inner := range op.Regions {
				word += "{" + outline(inner) + "}"
			}
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func wantOutline(t *testing.T, f *ir.Func, want string) {
	t.Helper()
	if got := outline(f.Body); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func parallelFor(b *ir.Builder, args values, body func(p values) values) values {
	params := []array.Type{index}
	for _, x := range args {
		params = append(params, array.Of(x.DType, x.Shape[1:]...))
	}
	return b.Emit(ir.ParallelFor, ir.Lanes(args[0].Shape[0]), args, b.Region(params, body))
}

func TestGolden(t *testing.T) {
	passtest.Golden(t, func(f *ir.Func) (*ir.Func, error) {
		g, err := simplified(f)
		if err == nil && simplify.Run(g) != g {
			err = errors.New("a second run does not return its argument")
		}
		return g, err
	})
}

func TestSmallRules(t *testing.T) {
	flags := array.Of(array.Bool, 4)
	runningWindow := func(b *ir.Builder, monoid ir.Kind, x *ir.Value) *ir.Value {
		one := []int{1}
		w := ir.Window{Size: []int{4}, Stride: one, Low: []int{3}, High: []int{0}, BaseDilation: one, Dilation: one}
		return b.Emit(ir.ReduceWindow, w, values{x, b.Constant(ir.Identity(monoid, x.DType))}, b.Combiner(monoid, x.DType))[0]
	}
	for want, body := range map[string]func(b *ir.Builder, x, y, p, i *ir.Value) values{
		"select": func(b *ir.Builder, x, y, p, _ *ir.Value) values {
			inner := b.Apply(ir.Select, p, x, y)
			return values{b.Apply(ir.Select, p, inner, inner), b.Apply(ir.Select, p, inner, y), b.Apply(ir.Select, b.Apply(ir.Not, p), inner, x),
				b.Apply(ir.Select, p, b.Full(flags, 1), b.Full(flags, 0))}
		},
		"broadcast_in_dim": func(b *ir.Builder, x, _, _, _ *ir.Value) values {
			return values{b.Apply(ir.Real, x), b.Apply(ir.Imag, x)}
		},
		"slice dynamic_update_slice": func(b *ir.Builder, x, y, _, i *ir.Value) values {
			first := b.Op(ir.DynamicUpdateSlice, nil, x, b.SliceAxis(y, 0, 0, 2), i)
			second := b.Op(ir.DynamicUpdateSlice, nil, first, b.SliceAxis(y, 0, 2, 4), i)
			return values{second, b.Op(ir.DynamicSlice, ir.Shape{2}, second, i)}
		},
		"and broadcast_in_dim iota add": func(b *ir.Builder, _, _, _, i *ir.Value) values {
			return values{b.Op(ir.DynamicSlice, ir.Shape{2}, b.Iota(array.Of(array.Int32, 99), 0), b.Apply(ir.And, i, b.Scalar(array.Int32, 7)))}
		},
		"iota dynamic_slice": func(b *ir.Builder, _, _, _, i *ir.Value) values {
			return values{b.Op(ir.DynamicSlice, ir.Shape{2}, b.Iota(array.Of(array.Int32, 5), 0), i)}
		},
		"iota": func(b *ir.Builder, _, _, _, _ *ir.Value) values {
			return values{b.Convert(b.Iota(array.Of(array.Int64, 99), 0), array.Uint8)}
		},
		"cumulative cumulative reduce_window{xor}": func(b *ir.Builder, _, _, p, _ *ir.Value) values {
			return values{runningWindow(b, ir.And, p), runningWindow(b, ir.Or, p), runningWindow(b, ir.Xor, p)}
		},
	} {
		f := build(func(b *ir.Builder, p values) values { return body(b, p[0], p[1], p[2], p[3]) }, vector, vector, flags, index)
		wantOutline(t, check(t, f), want)
	}
}

func TestEffectsStay(t *testing.T) {
	var log []string
	say := func(b *ir.Builder, word string, args ...*ir.Value) values {
		host := &ir.Host{Name: word, Results: []array.Type{array.Of(array.Float32, 0), index}}
		host.Run = func(_ context.Context, args, _ []*array.Array) error {
			log = append(log, fmt.Sprint(word, args[0].Int(0)))
			return nil
		}
		b.Emit(ir.HostCall, host, args)
		return b.Emit(ir.HostCall, host, args)
	}
	callee := build(func(b *ir.Builder, p values) values { return say(b, "call", p[0])[:1] }, index)
	f := build(func(b *ir.Builder, p values) values {
		b.For(2, values{p[0]}, func(_ *ir.Value, state values) values {
			say(b, "invariant", p[0])
			say(b, "state", state[0])
			return values{b.Apply(ir.Add, state[0], state[0])}
		})
		b.Emit(ir.Call, callee, p)
		b.If(b.Compare(ir.GT, p[0], b.Scalar(array.Int32, 0)),
			func() values { say(b, "then", p[0]); return nil },
			func() values { say(b, "else", p[0]); return nil })
		b.While(nil, func(values) *ir.Value { say(b, "test", p[0]); return b.Scalar(array.Bool, 0) }, func(values) values { return nil })
		parallelFor(b, values{b.Iota(array.Of(array.Int32, 1), 0)}, func(values) values { say(b, "lane", p[0]); return nil })
		return nil
	}, index)
	if _, err := interp.Run(t.Context(), simplify.Run(f), []*array.Array{array.Scalar(array.Int32, 3)}); err != nil {
		t.Fatal(err)
	}
	var want []string
	for word := range strings.FieldsSeq("invariant3 state3 invariant3 state6 call3 then3 test3 lane3") {
		want = append(want, word, word)
	}
	if !slices.Equal(log, want) {
		t.Errorf("got  %v\nwant %v", log, want)
	}
}

func TestLoopsThatMayNotEnd(t *testing.T) {
	spin := func(b *ir.Builder, x *ir.Value) *ir.Value {
		return b.While(values{x}, func(s values) *ir.Value { return b.Compare(ir.GT, s[0], b.Scalar(array.Int32, 0)) },
			func(s values) values { return s })[0]
	}
	wantOutline(t, simplify.Run(build(func(b *ir.Builder, p values) values { return values{spin(b, p[0])} }, index)), "compare while{}{}")
	nested := build(func(b *ir.Builder, p values) values {
		return b.For(100, p, func(_ *ir.Value, s values) values { return values{b.Apply(ir.Mul, s[0], spin(b, p[0]))} })
	}, index)
	wantOutline(t, simplify.Run(nested), "compare while{compare}{while{}{} multiply add}")
}

func TestHoisting(t *testing.T) {
	f := build(func(b *ir.Builder, p values) values {
		return b.For(20, p[:1], func(_ *ir.Value, outer values) values {
			return b.For(20, outer, func(i *ir.Value, inner values) values {
				cheap := b.Apply(ir.Add, b.Splat(p[1], vector.Shape), b.Iota(vector, 0))
				sum := b.Apply(ir.Add, b.Apply(ir.Tanh, cheap), b.Apply(ir.Cos, outer[0]))
				return b.If(b.Compare(ir.EQ, i, b.Scalar(array.Int32, 3)),
					func() values { return values{b.Apply(ir.Sin, p[0])} },
					func() values {
						return values{b.Apply(ir.Min, b.Apply(ir.Max, inner[0], sum), b.Splat(p[2], vector.Shape))}
					})
			})
		})
	}, vector, array.Of(array.Float32), array.Of(array.Float32))
	wantOutline(t, check(t, f), "broadcast_in_dim iota add tanh while{compare}{cosine add "+
		"while{compare}{compare case{maximum broadcast_in_dim minimum}{sine} add} add}")
}

func TestParallelFor(t *testing.T) {
	f := build(func(b *ir.Builder, p values) values {
		same := b.Splat(p[1], vector.Shape)
		return parallelFor(b, values{p[0], b.Apply(ir.Sin, p[0]), same}, func(q values) values {
			negative := b.Compare(ir.LT, q[0], b.Scalar(array.Int32, 0))
			return values{b.Apply(ir.Select, negative, q[2], b.Apply(ir.Mul, q[1], b.Apply(ir.Exp, q[3]))), b.Apply(ir.Cos, q[2])}
		})[:1]
	}, vector, array.Of(array.Float32))
	wantOutline(t, check(t, f), "exponential parallel_for{multiply}")
}

func TestExtents(t *testing.T) {
	lanes := func(b *ir.Builder, bound *ir.Value) values {
		return parallelFor(b, values{bound}, func(q values) values { return q[:1] })
	}
	t.Run("an unused one still bounds the lanes", func(t *testing.T) {
		f := build(func(b *ir.Builder, p values) values { return lanes(b, b.Op(ir.Extent, ir.Axis(0), p...)) }, vector, index)
		wantOutline(t, check(t, f), "extent parallel_for{}")
	})
	t.Run("one laid bare does not", func(t *testing.T) {
		f := build(func(b *ir.Builder, p values) values {
			return lanes(b, b.Apply(ir.Mul, b.Op(ir.Extent, ir.Axis(0), p...), b.Full(vector, 1)))
		}, vector, index)
		wantOutline(t, check(t, f), "parallel_for{}")
	})
	t.Run("a dropped update is never selected from", func(t *testing.T) {
		f := build(func(b *ir.Builder, p values) values {
			ix := ir.Indexing{CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: 1}
			args := values{p[0], b.Reshape(p[1], 1), b.Op(ir.Extent, ir.Axis(0), p[2], p[1])}
			return b.Emit(ir.Scatter, ir.ScatterSpec{Indexing: ix}, args, b.Overwriter(array.Float32))
		}, vector, index, array.Of(array.Float32, 1))
		wantOutline(t, check(t, f), "reshape extent scatter{}")
	})
}

func TestWeightsAreLeftAlone(t *testing.T) {
	weights := array.New(array.Of(array.Float32, 40, 40))
	f := build(func(b *ir.Builder, _ values) values {
		return values{b.Apply(ir.Neg, b.Constant(weights)), b.Constant(weights), b.Constant(weights.Clone())}
	})
	g := check(t, f)
	wantOutline(t, g, "negate")
	if r := g.Body.Results; r[1].Literal() != weights || r[0].Op.Args[0] != r[1] || r[2] == r[1] {
		t.Error("weights must be shared by address, and neither copied nor compared")
	}
}

func TestInliningHasALimit(t *testing.T) {
	f := build(func(b *ir.Builder, p values) values { return values{b.Apply(ir.Exp, p[0])} }, vector)
	for range 40 {
		callee := f
		f = build(func(b *ir.Builder, p values) values { return b.Emit(ir.Call, callee, b.Emit(ir.Call, callee, p)) }, vector)
	}
	err := func() (err error) {
		defer fault.Catch(&err)
		simplify.Run(f)
		return nil
	}()
	if !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v, want a limit", err)
	}
}

// BenchmarkRun shows, by ns/node, that time grows linearly with the size of the function.
func BenchmarkRun(b *testing.B) {
	matrix := array.Of(array.Float32, 8, 64)
	for _, size := range []int{1000, 10000, 100000} {
		f := build(func(g *ir.Builder, p values) values {
			const nodesPerLayer = 20
			x := p[0]
			for layer := range size / nodesPerLayer {
				mean := g.Apply(ir.Div, g.Reshape(g.Reduce(ir.Add, x, 1), 8, 1), g.Full(array.Of(array.Float32, 8, 1), 64))
				centred := g.Apply(ir.Sub, x, g.Broadcast(mean, x.Shape, []int{0, 1}))
				x = g.For(100+layer, values{centred, x}, func(_ *ir.Value, s values) values {
					return values{g.Apply(ir.Mul, g.Apply(ir.Add, s[0], g.Apply(ir.Tanh, s[1])), p[0]), s[1]}
				})[0]
			}
			return values{x}
		}, matrix)
		nodes := len(slices.Collect(f.Body.All()))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				simplify.Run(f)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*nodes), "ns/node")
		})
	}
}
