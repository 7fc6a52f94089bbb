package compiler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/testing/irtest"
)

func TestRandomIndexedLoops(t *testing.T) {
	needNative(t)
	for seed := *firstSeed; seed < *firstSeed+uint64(150**scale); seed++ {
		f, inputs := irtest.IndexedLoops(seed)
		if err := agree(t, f, inputs, Options{}); err != nil {
			t.Fatalf("seed %d: %v\n%v", seed, err, planOf(f))
		}
	}
}

// A trip reads at an offset from its counter, and writes at the counter. Both run past the ends, where they are clamped.
func TestRecurrencesAreCarried(t *testing.T) {
	for _, step := range []int{1, 2, -1} {
		for offset := -2; offset <= 2; offset++ {
			inputs := arrays{small(1, array.Int32, 100, 1), int32Of(50 - 53*step)}
			loop := func(b *ir.Builder, p values) values {
				return b.For(110, values{p[1], p[0]}, func(_ *ir.Value, s values) values {
					sum := b.Apply(ir.Add, rowAt(b, p[0], s[0]), rowAt(b, s[1], with(b, ir.Add, s[0], float64(offset))))
					return values{with(b, ir.Add, s[0], float64(step)), setRow(b, s[1], sum, s[0])}
				})
			}
			check(t, fmt.Sprint(step, offset), inputs, loop)
			readsState := false
			for op := range prepare(build(inputs, loop), Options{}).Body.All() {
				readsState = readsState || op.Kind == ir.While && slices.ContainsFunc(op.Regions[1].Ops, func(inner *ir.Op) bool {
					return inner.Kind == ir.DynamicSlice && slices.Contains(op.Regions[1].Params, inner.Args[0])
				})
			}
			if readsState != (offset != -step) {
				t.Errorf("step %d, offset %d: the loop reads its array: %t", step, offset, readsState)
			}
		}
	}
}

func TestScalarLoopsAreOneKernel(t *testing.T) {
	previous := func(b *ir.Builder, x, i *ir.Value) *ir.Value { return rowAt(b, x, with(b, ir.Sub, i, 1)) }
	for name, body := range map[string]func(b *ir.Builder, x, keys, i *ir.Value) *ir.Value{
		"recurrence": func(b *ir.Builder, x, _, i *ir.Value) *ir.Value {
			return setRow(b, x, b.Apply(ir.Sub, rowAt(b, x, i), previous(b, x, i)), i)
		},
		"histogram": func(b *ir.Builder, x, keys, i *ir.Value) *ir.Value {
			k := b.Reshape(rowAt(b, keys, i))
			return setRow(b, x, with(b, ir.Add, rowAt(b, x, k), 1), k)
		},
		"branch": func(b *ir.Builder, x, keys, i *ir.Value) *ir.Value {
			return b.If(is(b, b.Reshape(rowAt(b, keys, i)), ir.GT, 0),
				func() values { return values{setRow(b, x, previous(b, x, i), i)} }, func() values { return values{x} })[0]
		},
		"insertion": func(b *ir.Builder, x, _, i *ir.Value) *ir.Value {
			item := rowAt(b, x, i)
			hole := b.While(values{i, x}, func(s values) *ir.Value {
				return b.Apply(ir.And, is(b, s[0], ir.GT, 0), b.Reshape(b.Compare(ir.GT, previous(b, s[1], s[0]), item)))
			}, func(s values) values {
				return values{with(b, ir.Sub, s[0], 1), setRow(b, s[1], previous(b, s[1], s[0]), s[0])}
			})
			return setRow(b, hole[1], item, hole[0])
		},
	} {
		for _, n := range []int{30, 200} {
			inputs := arrays{small(1, array.Int32, n, 1), small(2, array.Int32, n, 1), int32Of(n + 2)}
			loop := func(b *ir.Builder, p values) values {
				return b.ForValue(func() *ir.Value { return p[2] }, p[:1], func(i *ir.Value, s values) values { return values{body(b, s[0], p[1], i)} })
			}
			check(t, name, inputs, loop)
			p := planOf(build(inputs, loop))
			if slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return s.Blocks != nil }) {
				t.Errorf("%s of %d: the schedule has a loop:\n%s", name, n, p.Schedule())
			}
			if !slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return s.Serial != nil }) {
				t.Errorf("%s of %d: the array is in registers:\n%s", name, n, p.Schedule())
			}
		}
	}
}

func TestSerialKernelNoticesCancellation(t *testing.T) {
	needNative(t)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stop := &ir.Host{Name: "cancel", Run: func(context.Context, []*array.Array, []*array.Array) error {
		go cancel()
		return nil
	}}
	inputs := arrays{small(1, array.Int32, 100, 1)}
	e, results := compiled(t, build(inputs, func(b *ir.Builder, p values) values {
		b.Emit(ir.HostCall, stop, nil)
		return b.While(values{b.Scalar(array.Int32, 0), p[0]}, func(s values) *ir.Value { return is(b, s[0], ir.LT, 100) }, func(s values) values {
			next := with(b, ir.And, b.Reshape(rowAt(b, s[1], s[0])), 63)
			return values{next, setRow(b, s[1], with(b, ir.Add, rowAt(b, s[1], next), 1), next)}
		})
	}), Options{})
	if err := e.Run(ctx, bytesOf(inputs), bytesOf(results)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}
