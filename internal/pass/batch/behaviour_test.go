package batch_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/batch"
)

// collatz counts the steps from each start, and calls visit on each.
func (p *program) collatz(starts *array.Array, visit func(n *ir.Value)) values {
	return p.pfor(starts.Len(), values{p.input(starts)}, func(_ *ir.Value, xs values) values {
		return p.While(values{xs[0], p.int(0)},
			func(s values) *ir.Value { return p.is(s[0], ir.NE, 1) },
			func(s values) values {
				visit(s[0])
				even := p.is(p.with(ir.Rem, s[0], 2), ir.EQ, 0)
				next := p.Apply(ir.Select, even, p.with(ir.Div, s[0], 2), p.with(ir.Add, p.with(ir.Mul, s[0], 3), 1))
				return values{next, p.with(ir.Add, s[1], 1)}
			})[1:]
	})
}

func (p *program) forever(x *ir.Value) values {
	return p.While(values{x}, func(s values) *ir.Value { return p.Compare(ir.EQ, s[0], s[0]) }, func(s values) values { return s })
}

func TestBehaviours(t *testing.T) {
	for name, c := range map[string]struct {
		body func(p *program) values
		want []*array.Array
	}{
		"no lanes give empty results": {func(p *program) values {
			return p.pfor(0, nil, func(*ir.Value, values) values { return p.forever(p.Full(array.Of(array.Int32), 1)) })
		}, []*array.Array{ints()}},
		"no lanes keep the trailing shape": {func(p *program) values {
			return p.pfor(0, nil, func(*ir.Value, values) values { return values{p.floats(3)} })
		}, []*array.Array{array.New(array.Of(array.Float32, 0, 3))}},
		"invariant results repeat": {func(p *program) values {
			return p.pfor(3, nil, func(i *ir.Value, _ values) values { return values{p.int(7), i} })
		}, []*array.Array{ints(7, 7, 7), ints(0, 1, 2)}},
		"a stacked scalar meets an invariant vector as long as the lanes": {func(p *program) values {
			return p.pfor(3, nil, func(i *ir.Value, _ values) values {
				return values{p.Apply(ir.Add, p.Splat(i, []int{3}), p.input(ints(10, 20, 30)))}
			})
		}, []*array.Array{matrix(3, 10, 20, 30, 11, 21, 31, 12, 22, 32)}},
		"a branch splits the lanes": {func(p *program) values {
			return p.pfor(3, values{p.input(ints(3, 0, 4))}, func(_ *ir.Value, a values) values {
				return p.If(p.is(a[0], ir.NE, 0), func() values { return values{p.Apply(ir.Div, p.int(12), a[0])} }, func() values { return values{p.int(-1)} })
			})
		}, []*array.Array{ints(4, -1, 3)}},
		"an index out of range takes the last branch": {func(p *program) values {
			return p.pfor(4, values{p.input(ints(0, 1, 5, -1))}, func(i *ir.Value, index values) values {
				first := p.Region(nil, func(values) values { return values{p.int(10), i} })
				last := p.Region(nil, func(values) values { return values{p.int(20), p.Apply(ir.Neg, i)} })
				return p.Emit(ir.Case, nil, index, first, last)
			})
		}, []*array.Array{ints(10, 20, 20, 20), ints(0, -1, -2, -3)}},
		"a branch returns an update made before it": {func(p *program) values {
			return p.pfor(2, values{p.input(matrix(2, 1, 2, 3, 4))}, func(i *ir.Value, xs values) values {
				updated := p.setRow(xs[0], i, p.Splat(p.int(9), []int{1}))
				return p.If(p.is(i, ir.EQ, 1), func() values { return values{updated} }, func() values { return xs })
			})
		}, []*array.Array{matrix(2, 1, 2, 3, 9)}},
		"loops in a branch that no lane takes do not run": {func(p *program) values {
			return p.pfor(3, nil, func(i *ir.Value, _ values) values {
				return p.If(p.is(i, ir.LT, 0), func() values { return p.forever(p.int(0)) }, func() values { return values{i} })
			})
		}, []*array.Array{ints(0, 1, 2)}},
		"a loop in a branch ends, though it would not for the other lanes": {func(p *program) values {
			return p.pfor(3, values{p.input(ints(4, 3, 2))}, func(_ *ir.Value, xs values) values {
				return p.If(p.is(p.with(ir.Rem, xs[0], 2), ir.EQ, 0), func() values {
					return p.While(xs, func(s values) *ir.Value { return p.is(s[0], ir.NE, 0) }, func(s values) values { return values{p.with(ir.Sub, s[0], 2)} })
				}, func() values { return xs })
			})
		}, []*array.Array{ints(0, 3, 0)}},
		"finished lanes keep their values": {func(p *program) values {
			return p.collatz(ints(1, 2, 3, 6, 7), func(*ir.Value) {})
		}, []*array.Array{ints(0, 1, 7, 8, 16)}},
		"state becomes stacked one trip after another": {func(p *program) values {
			return p.pfor(3, nil, func(i *ir.Value, _ values) values {
				return p.For(4, values{p.int(0), p.int(0)}, func(_ *ir.Value, s values) values {
					return values{p.Apply(ir.Add, s[0], i), p.Apply(ir.Add, s[1], s[0])}
				})
			})
		}, []*array.Array{ints(0, 4, 8), ints(0, 6, 12)}},
		"stacked state is reset to a constant": {func(p *program) values {
			return p.pfor(3, nil, func(i *ir.Value, _ values) values {
				return p.While(values{i}, func(s values) *ir.Value { return p.is(s[0], ir.LT, 5) }, func(values) values { return values{p.int(5)} })
			})
		}, []*array.Array{ints(5, 5, 5)}},
		"a trip limit is for each lane": {func(p *program) values {
			return p.pfor(4, nil, func(i *ir.Value, _ values) values {
				return p.times(p.with(ir.Min, i, 2), values{p.int(0), p.int(0)}, func(_ *ir.Value, s values) values {
					odd := p.If(p.is(p.with(ir.And, i, 1), ir.EQ, 1), func() values { return values{i} }, func() values { return s[1:] })
					return values{p.with(ir.Add, s[0], 1), odd[0]}
				})
			})
		}, []*array.Array{ints(0, 1, 2, 2), ints(0, 1, 0, 3)}},
		"each lane fills its own number of elements": {func(p *program) values {
			return p.pfor(3, nil, func(i *ir.Value, _ values) values {
				return p.times(i, values{p.Full(array.Of(array.Int32, 3), 0)}, func(k *ir.Value, s values) values {
					return values{p.setRow(s[0], k, p.Reshape(p.Apply(ir.Add, p.with(ir.Mul, i, 10), k), 1))}
				})
			})
		}, []*array.Array{matrix(3, 0, 0, 0, 10, 0, 0, 20, 21, 0)}},
		"maps nest": {func(p *program) values {
			return p.pfor(3, nil, func(i *ir.Value, _ values) values {
				return p.pfor(2, nil, func(j *ir.Value, _ values) values { return values{p.Apply(ir.Add, p.with(ir.Mul, i, 10), j)} })
			})
		}, []*array.Array{matrix(3, 0, 1, 10, 11, 20, 21)}},
	} {
		f, inputs := build(c.body)
		check(t, name, f, inputs, c.want)
	}
}

// logger returns a host function that appends its argument to log, and returns how many it has seen.
func logger(log *[]int32) *ir.Host {
	return &ir.Host{Name: "log", Results: []array.Type{array.Of(array.Int32)}, Run: func(_ context.Context, args, results []*array.Array) error {
		*log = append(*log, array.View[int32](args[0])[0])
		results[0].SetFloat(0, float64(len(*log)))
		return nil
	}}
}

func TestHostCallsRunOnceForEachLiveLane(t *testing.T) {
	var log []int32
	call := func(p *program, x *ir.Value) values { return p.Emit(ir.HostCall, logger(&log), values{x}) }
	for name, c := range map[string]struct {
		body      func(p *program) values
		log, want []int32
	}{
		"invariant operands": {func(p *program) values {
			return p.pfor(3, nil, func(*ir.Value, values) values { return call(p, p.int(7)) })
		}, []int32{7, 7, 7}, []int32{1, 2, 3}},
		"in a branch": {func(p *program) values {
			return p.pfor(4, values{p.input(ints(5, 0, 6, 7))}, func(_ *ir.Value, xs values) values {
				return p.If(p.is(xs[0], ir.NE, 0), func() values { return call(p, xs[0]) }, func() values { return xs })
			})
		}, []int32{5, 6, 7}, []int32{1, 0, 2, 3}},
		"in a loop, unused": {func(p *program) values {
			return p.collatz(ints(4, 1, 2), func(n *ir.Value) { call(p, n) })
		}, []int32{4, 2, 2}, []int32{2, 0, 1}},
		"in nested maps": {func(p *program) values {
			return p.pfor(2, nil, func(i *ir.Value, _ values) values {
				return p.pfor(2, nil, func(j *ir.Value, _ values) values { return call(p, p.Apply(ir.Add, p.with(ir.Mul, i, 10), j)) })
			})
		}, []int32{0, 1, 10, 11}, []int32{1, 2, 3, 4}},
	} {
		f, inputs := build(c.body)
		for _, treatment := range []batch.Treatment{batch.Pack, batch.Mask} {
			log = nil
			var looped []ir.Kind
			lowered := batch.Run(f, batch.Options{Treatment: treatment, Looped: func(op *ir.Op, _ string) { looped = append(looped, op.Kind) }})
			got := array.View[int32](run(t, lowered, inputs...)[0])
			if !slices.Equal(log, c.log) || !slices.Equal(got, c.want) || !slices.Equal(looped, []ir.Kind{ir.HostCall}) {
				t.Errorf("%s, %v: logged %v, gave %v and looped %v; want %v, %v and one host call", name, treatment, log, got, looped, c.log, c.want)
			}
		}
	}
}

func TestTooManyNestedLanes(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("no array has so many lanes on a 32-bit platform")
	}
	f, _ := build(func(p *program) values {
		return p.pfor(1<<12, nil, func(i *ir.Value, _ values) values {
			return p.pfor(1<<19, nil, func(j *ir.Value, _ values) values {
				return p.times(j, values{p.is(i, ir.EQ, 0)}, func(_ *ir.Value, s values) values { return values{p.Apply(ir.Not, s[0])} })
			})
		})
	})
	if _, err := lower(f, batch.Options{}); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v, want a limit", err)
	}
}

func TestFreshRandomBitsAreDrawnInOneCall(t *testing.T) {
	calls := 0
	counting := &ir.Host{Results: []array.Type{array.Of(array.Int32, 2)}, Role: ir.RoleDraw, Run: func(_ context.Context, _, results []*array.Array) error {
		calls++
		for i := range results[0].Len() {
			results[0].SetBits(i, uint64(i))
		}
		return nil
	}}
	f, _ := build(func(p *program) values {
		return p.pfor(3, nil, func(*ir.Value, values) values { return p.Emit(ir.HostCall, counting, nil) })
	})
	got := run(t, batch.Run(f, batch.Options{Looped: func(_ *ir.Op, cause string) { t.Error(cause) }}))
	if !slices.Equal(got[0].Data, ints(0, 1, 2, 3, 4, 5).Data) || calls != 1 {
		t.Errorf("got %v from %d calls", got[0].Data, calls)
	}
}
