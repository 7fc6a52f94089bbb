package autodiff

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/pass/simplify"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/internal/testing/irtest"
	"github.com/weft/weft/internal/testing/passtest"
)

func vecmat(d deriver, v, w *ir.Value) *ir.Value {
	return d.Op(ir.Dot, ir.DotSpec{LeftContract: []int{0}, RightContract: []int{0}}, v, w)
}

// recurrence runs a small network over the rows of xs. It gives the last state and all of them.
func recurrence(d deriver, w, xs *ir.Value) values {
	h := d.Full(array.Of(w.DType, w.Shape[0]), 0.1)
	return d.For(xs.Shape[0], values{h, d.like(xs, 0)}, func(i *ir.Value, state values) values {
		h := d.Apply(ir.Tanh, d.sub(vecmat(d, state[0], w), d.rows(one(xs), i)[0]))
		return prepend(h, d.withRows(state[1:], i, one(h)))
	})
}

// growth multiplies x by 1 + rate·sin²x until it passes limit.
func growth(d deriver, x, rate *ir.Value, limit float64) *ir.Value {
	return d.While(one(x), func(p values) *ir.Value { return d.Lt(p[0], limit) }, func(p values) values {
		sin := d.Apply(ir.Sin, p[0])
		return one(d.Mul(p[0], d.Add(d.Mul(rate, d.Mul(sin, sin)), 1)))
	})[0]
}

func TestControlFlow(t *testing.T) {
	s := newSampler(8)
	for name, c := range map[string]struct {
		body func(d deriver, x values) values
		x    []*array.Array
	}{
		"scan":  {func(d deriver, x values) values { return recurrence(d, x[0], x[1]) }, []*array.Array{s.floats(3, 3), s.floats(5, 3)}},
		"while": {func(d deriver, x values) values { return one(growth(d, x[0], x[1], 2)) }, []*array.Array{s.floats(), s.floats()}},
		"mapped while": {func(d deriver, x values) values {
			return d.parallelFor(3, x[:1], func(p values) values { return one(growth(d, p[1], x[1], 0.9)) })
		}, []*array.Array{floats(0.5, 0.7, 1), s.floats()}},
		"mapped scan": {func(d deriver, x values) values {
			return d.parallelFor(2, x[1:], func(p values) values { return recurrence(d, d.transposed(x[0]), p[1]) })
		}, []*array.Array{s.floats(3, 3), s.floats(2, 3, 3)}},
		"mapped branch": {func(d deriver, x values) values {
			return d.parallelFor(3, x[1:], func(p values) values {
				return d.If(d.Eq(p[0], 1),
					func() values { return one(d.Apply(ir.Sin, vecmat(d, p[1], x[0]))) },
					func() values { return one(d.Mul(d.rows(x[:1], p[0])[0], p[1])) })
			})
		}, []*array.Array{s.floats(3, 3), s.floats(3, 3)}},
		"while in a loop": {func(d deriver, x values) values {
			return d.For(2, x[:1], func(_ *ir.Value, p values) values { return one(d.Mul(growth(d, p[0], x[1], 1), 0.5)) })
		}, []*array.Array{s.floats(), s.floats()}},
		"no trips": {func(d deriver, x values) values { return one(growth(d, x[0], x[1], 0)) }, []*array.Array{s.floats(), s.floats()}},
	} {
		for _, budget := range []int{0, 1} {
			t.Run(fmt.Sprint(name, "/budget ", budget), func(t *testing.T) {
				options, f := Options{Budget: budget}, program(c.x, c.body)
				checkOrder(t, "", 2, options, f, c.x)
				reverse, args := reverseOf(f, options), slices.Concat(c.x, newSampler(0).directions(f.Body.Results))
				requireClose(t, "compiled", compiled(t, reverse, args...), run(t, reverse, args...), 1e-12)
			})
		}
	}
}

// Forward mode is checked by finite differences elsewhere. These programs sit on
// too many ties for that, but reverse mode must be its transpose there too.
func TestReverseTransposesForward(t *testing.T) {
	for seed := range passtest.Seeds(400) {
		f, x := irtest.Random(seed, irtest.Config{DTypes: []array.DType{array.Float64}, Mapped: seed%3 == 0, MaxElements: 60})
		s := newSampler(seed)
		dx, cts := s.directions(f.Body.Params), s.directions(f.Body.Results)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			want := pairing(cts, run(t, forwardOf(f), slices.Concat(x, dx)...))
			if math.IsNaN(want) || math.IsInf(want, 0) || roundsEarly(f) {
				t.Skip("the slope is infinite, as of a root at 0, or each mode rounds it differently")
			}
			reverse, args := reverseOf(f, Options{Budget: int(seed % 2)}), slices.Concat(x, cts)
			for name, grads := range map[string][]*array.Array{
				"as emitted": run(t, reverse, args...), "masked": run(t, lowered(reverse, batch.Mask), args...), "compiled": compiled(t, reverse, args...),
			} {
				got := pairing(grads, dx)
				// In reverse, the infinite slope of a root at 0 may meet a zero that hides it going forward.
				excused := math.IsNaN(got) && count(f, ir.Sqrt)+count(f, ir.Cbrt) > 0
				if !excused && !expect.Near(got, want, 1e-9*(1+math.Abs(want))) {
					t.Errorf("%s: the gradient gives a slope of %v, want %v", name, got, want)
				}
			}
		})
	}
}

func roundsEarly(f *ir.Func) bool {
	for op := range f.Body.All() {
		narrow := slices.ContainsFunc(op.Results, func(v *ir.Value) bool { return v.DType.Is(array.Float) && v.DType != array.Float64 })
		if narrow || op.Kind == ir.ReducePrecision || op.Kind == ir.Call && roundsEarly(op.Callee()) {
			return true
		}
	}
	return false
}

// Each trip of this loop has its own factor, so a state from the wrong trip shows.
func TestCheckpointsOfEveryLength(t *testing.T) {
	args := []*array.Array{array.Scalar(array.Float64, 0.3), array.Scalar(array.Int32, 0)}
	step := func(d deriver, p values) values {
		return one(d.add(p[0], d.Mul(d.Apply(ir.Sin, d.Mul(p[0], 40)), 1e-4)))
	}
	open := program(args, func(d deriver, x values) values {
		return d.While(values{x[0], d.index(0)}, func(p values) *ir.Value { return d.Compare(ir.LT, p[1], x[1]) },
			func(p values) values { return append(step(d, p), d.Add(p[1], 1)) })
	})
	for _, trips := range []int{0, 1, 2, 15, 16, 17, 31, 32, 33, 255, 256, 257, 300} {
		want, x := 1.0, 0.3
		for range trips {
			want, x = want*(1+40e-4*math.Cos(40*x)), x+1e-4*math.Sin(40*x)
		}
		counted := program(args, func(d deriver, x values) values {
			return d.For(trips, x[:1], func(_ *ir.Value, p values) values { return step(d, p) })
		})
		for _, f := range []*ir.Func{open, counted} {
			for _, budget := range []int{1, 400, 0} {
				got := run(t, gradient(t, f, Options{Budget: budget}, 0), args[0], array.Scalar(array.Int32, float64(trips)))
				requireClose(t, fmt.Sprint(trips, " trips, budget ", budget), got, []*array.Array{array.Scalar(array.Float64, want)}, 1e-12)
			}
		}
	}
}

// A schedule that reaches 16 trips stands in for one that reaches millions.
func TestScheduleRestartsPastItsReach(t *testing.T) {
	c := schedule{digitBits: 2, levels: 2}
	f := program([]*array.Array{array.Scalar(array.Int64, 0)}, func(d deriver, x values) values { return values{c.slot(d, x[0]), c.restart(d, x[0])} })
	at := func(trip int64, i int) int64 { return run(t, f, array.Scalar(array.Int64, float64(trip)))[i].Int(0) }
	const trips = 70
	held := make([]int64, c.slots())
	for trip := range int64(trips) {
		held[at(trip, 0)] = trip
	}
	for trip := int64(trips); trip > 0; trip-- {
		from := at(trip, 1)
		if held[at(from, 0)] != from || from >= trip {
			t.Fatalf("going back from trip %d restarts at %d, but the slots hold %v", trip, from, held)
		}
		for ; from < trip; from++ {
			held[at(from, 0)] = from
		}
	}
}

func TestSharedWeightsCostNoMemoryForEachLane(t *testing.T) {
	const lanes, width = 16, 32
	conv := ir.ConvSpec{
		Window: ir.Window{Size: []int{1}, Stride: []int{1}, Low: []int{0}, High: []int{0}, BaseDilation: []int{1}, Dilation: []int{1}},
		Input:  ir.Axes(3), Kernel: ir.Axes(3), Output: ir.Axes(3), FeatureGroups: 2, BatchGroups: 1,
	}
	for name, lane := range map[string]func(d deriver, w, i, x *ir.Value) *ir.Value{
		"twice, once transposed": func(d deriver, w, _, x *ir.Value) *ir.Value { return vecmat(d, vecmat(d, x, w), d.transposed(w)) },
		"a row":                  func(d deriver, w, i, x *ir.Value) *ir.Value { return d.Mul(x, d.rows(one(w), d.Mul(i, 3))[0]) },
		"a gather": func(d deriver, w, i, _ *ir.Value) *ir.Value {
			return d.takeAlong(w, d.add(d.numbered([]int{1, width}), d.Splat(i, []int{1, width})), 0)
		},
		"a convolution": func(d deriver, w, _, x *ir.Value) *ir.Value {
			return d.Op(ir.Conv, conv, d.Reshape(x, 1, width, 1), d.Reshape(w, 2*width, width/2, 1))
		},
		"in a loop": func(d deriver, w, _, x *ir.Value) *ir.Value {
			return recurrence(d, w, d.Broadcast(x, []int{3, width}, []int{1}))[0]
		},
		"in a branch": func(d deriver, w, i, x *ir.Value) *ir.Value {
			return d.If(d.Lt(i, 5), func() values { return one(vecmat(d, x, w)) }, func() values { return one(x) })[0]
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSampler(9)
			x := []*array.Array{s.floats(width, width), s.floats(lanes, width)}
			f := program(x, func(d deriver, x values) values {
				w := d.Mul(x[0], 1.0/width)
				return d.parallelFor(lanes, x[1:], func(p values) values { return one(d.Apply(ir.Sin, lane(d, w, p[0], p[1]))) })
			})
			checkOrder(t, "", 1, Options{}, f, x)
			if n := largest(lowered(gradient(t, f, Options{}, 0), batch.Pack)); n > 2*width*width {
				t.Errorf("an array has %d elements, and the weights %d", n, width*width)
			}
		})
	}

	t.Run("a sum of per-example gradients", func(t *testing.T) {
		s := newSampler(9)
		x := []*array.Array{s.floats(width, width), s.floats(width)}
		perExample := irtest.Mapped(gradient(t, program(x, func(d deriver, x values) values {
			return one(d.Apply(ir.Sin, vecmat(d, x[1], x[0])))
		}), Options{}, 0), []bool{false, true}, lanes)
		x[1] = s.floats(lanes, width)
		f := program(x, func(d deriver, x values) values { return one(d.sum(d.Op(ir.Call, perExample, x...), 0)) })
		folded := lowered(f, batch.Pack)
		if requireClose(t, "folded", run(t, folded, x...), run(t, f, x...), 1e-12); largest(folded) > width*width {
			t.Errorf("an array has %d elements", largest(folded))
		}
	})
}

func TestLoopsTouchOnlyTheRowsTheyRead(t *testing.T) {
	s := newSampler(10)
	x := []*array.Array{s.floats(3, 3), s.floats(50, 3)}
	g := simplify.Run(gradient(t, program(x, func(d deriver, x values) values { return recurrence(d, x[0], x[1])[1:] }), Options{}, 0, 1))
	for _, loop := range g.Body.Ops {
		for _, r := range loop.Regions {
			for op := range r.All() {
				if op.Kind != ir.DynamicUpdateSlice && op.Results[0].Len() > 9 {
					t.Errorf("each trip computes a %v of %v", op.Kind, op.Results[0].Type)
				}
			}
		}
	}
}

func marked(derivative ir.Derivative, f *ir.Func) *ir.Func {
	f.Derivative = &derivative
	return f
}

func TestEffectsRunOnce(t *testing.T) {
	x, calls := array.Scalar(array.Float64, 0.5), 0
	host := func(results ...array.Type) *ir.Host {
		return &ir.Host{Name: "count", Results: results, Run: func(_ context.Context, _, results []*array.Array) error {
			calls++
			for _, result := range results {
				result.SetFloat(0, float64(calls))
			}
			return nil
		}}
	}
	until := func(body func(d deriver, x *ir.Value) *ir.Value) func(d deriver, x values) values {
		return func(d deriver, x values) values {
			return d.While(x, func(p values) *ir.Value { return d.Gt(p[0], 0.01) }, func(p values) values { return one(body(d, p[0])) })
		}
	}
	square := func(d deriver, x *ir.Value) *ir.Value { d.Emit(ir.HostCall, host(), one(x)); return d.Mul(x, x) }
	scale := func(d deriver, x *ir.Value) *ir.Value { return d.Mul(x, d.Op(ir.HostCall, host(x.Type))) }
	recomputed := func(body func(d deriver, x *ir.Value) *ir.Value) func(d deriver, x *ir.Value) *ir.Value {
		f := marked(ir.Derivative{Recompute: true}, program([]*array.Array{x}, func(d deriver, x values) values { return one(body(d, x[0])) }))
		return func(d deriver, x *ir.Value) *ir.Value { return d.Op(ir.Call, f, x) }
	}
	for name, c := range map[string]struct {
		body func(d deriver, x values) values
		want float64
	}{
		"while":      {until(square), 8.0 / 128},
		"recomputed": {until(recomputed(square)), 8.0 / 128},
		"results are stored past the budget": {func(d deriver, x values) values {
			return d.For(3, x, func(_ *ir.Value, p values) values { return one(recomputed(scale)(d, p[0])) })
		}, 6},
	} {
		calls = 0
		got := run(t, gradient(t, program([]*array.Array{x}, c.body), Options{Budget: 1}, 0), x)[0].Float(0)
		if got != c.want || calls != 3 {
			t.Errorf("%s: got %v after %d calls, want %v after 3", name, got, calls, c.want)
		}
	}
	_, err := gradientOfSum(program([]*array.Array{x}, until(scale)), []int{0}, Options{})
	if !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(err.Error(), "count: reverse mode needs its results again") {
		t.Errorf("got %v", err)
	}
}

func TestRecomputationSurvivesTheOptimiser(t *testing.T) {
	x := []*array.Array{newSampler(11).floats(4)}
	layer := marked(ir.Derivative{Recompute: true}, program(x, func(d deriver, x values) values { return one(d.Apply(ir.Tanh, x[0])) }))
	f := program(x, func(d deriver, x values) values { return one(d.Apply(ir.Sin, d.Op(ir.Call, layer, x...))) })
	checkOrder(t, "", 2, Options{}, f, x)
	if n := count(simplify.Run(gradient(t, f, Options{}, 0)), ir.Tanh); n != 2 {
		t.Errorf("tanh is computed %d times, want 2", n)
	}
}

func TestCustomRulesWorkInBothModes(t *testing.T) {
	a := newSampler(12).floats(3)
	x := []*array.Array{a}
	// Rounding has no derivative of its own. At this size it changes nothing that finite differences see.
	exp := func() *ir.Func {
		return program(x, func(d deriver, x values) values {
			return one(d.Mul(d.Apply(ir.RoundEven, d.Mul(d.Apply(ir.Exp, x[0]), 0x1p60)), 0x1p-60))
		})
	}
	custom := program([]*array.Array{a, a, a}, func(d deriver, x values) values { return one(d.Mul(x[1], x[2])) })
	for name, derivative := range map[string]ir.Derivative{"forward": {Forward: custom, Covered: 1}, "backward": {Backward: custom, Covered: 1}} {
		callee := marked(derivative, exp())
		check(t, name, func(d deriver, x values) values { return one(d.Op(ir.Call, callee, d.Mul(x[0], x[0]))) }, a)
	}
}
