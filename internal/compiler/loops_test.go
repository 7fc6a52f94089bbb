package compiler

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/testing/irtest"
)

func TestLightLoopsThatWriteSlices(t *testing.T) {
	for _, dtype := range []array.DType{array.Int8, array.Float32, array.Int64} {
		for _, trips := range []int{0, 1, 40, 70} { // the last runs past the end, where writes are clamped
			inputs := arrays{small(1, dtype, 50, 3), small(2, dtype, 1, 3), int32Of(trips)}
			check(t, fmt.Sprint(dtype, trips), inputs, func(b *ir.Builder, p values) values {
				return b.While(values{b.Scalar(array.Int32, 0), p[1], p[0], p[0]},
					func(s values) *ir.Value { return b.Compare(ir.LT, s[0], p[2]) },
					func(s values) values {
						next, row := with(b, ir.Add, s[0], 1), b.Apply(ir.Sub, rowAt(b, p[0], s[0]), s[1])
						twice := setRow(b, setRow(b, s[2], s[1], next), row, s[0])
						return values{next, row, twice, setRow(b, s[3], s[1], with(b, ir.Mul, s[0], 2))}
					})
			})
		}
	}
}

func TestLightLoopPassesAnArrayThrough(t *testing.T) {
	check(t, "untouched", arrays{small(1, array.Int8, 9), int32Of(0)}, func(b *ir.Builder, p values) values {
		return b.While(values{p[1], p[0], p[0]}, func(s values) *ir.Value { return is(b, s[0], ir.LT, 1) }, func(s values) values {
			// Only simplification shows that the last value does not change.
			same := b.For(1, s[2:], func(_ *ir.Value, inner values) values { return inner })
			return values{b.Scalar(array.Int32, 1), p[0], same[0]}
		})
	})
}

// stir mixes more values than there are registers, in branches, for long enough to poll.
func stir(b *ir.Builder, seed, trips *ir.Value) values {
	state := values{b.Scalar(array.Int32, 0)}
	for i := range 24 {
		state = append(state, b.Convert(with(b, ir.Add, seed, float64(i)), []array.DType{array.Int32, array.Int64}[i/12]))
	}
	return b.While(state, func(s values) *ir.Value { return b.Compare(ir.LT, s[0], trips) }, func(s values) values {
		mix := func(kind ir.Kind, shift int) func() values {
			return func() (next values) {
				for i := range 24 {
					next = append(next, b.Apply(kind, s[1+(i+shift)%24], b.Convert(s[1+(i+7)%24], s[1+(i+shift)%24].DType)))
					next[i] = b.Convert(with(b, ir.Add, next[i], 1), s[1+i].DType)
				}
				return next
			}
		}
		return slices.Concat(values{with(b, ir.Add, s[0], 1)}, b.If(is(b, with(b, ir.And, s[3], 4), ir.EQ, 0), mix(ir.Add, 1), mix(ir.Xor, 5)))
	})
}

func TestMoreStateThanRegisters(t *testing.T) {
	check(t, "alone", arrays{int32Of(3), int32Of(6000)}, func(b *ir.Builder, p values) values { return stir(b, p[0], p[1]) })
	trips := filled(array.Of(array.Int32, 19), func(i int) float64 { return float64(i*i%7 + i/18*2000) })
	check(t, "in lanes", arrays{trips}, func(b *ir.Builder, p values) values {
		return mapped(b, p, func(lane *ir.Value, x values) values { return stir(b, lane, x[0]) })
	})
}

// halvings counts the steps from n down to 1. It never ends for an n below 1.
func halvings(b *ir.Builder, n *ir.Value) *ir.Value {
	return b.While(values{n, b.Scalar(array.Int32, 0)},
		func(s values) *ir.Value { return is(b, s[0], ir.NE, 1) },
		func(s values) values {
			return values{with(b, ir.ShiftRightArithmetic, s[0], 1), with(b, ir.Add, s[1], 1)}
		})[1]
}

func TestIdleLanesRunNoLoop(t *testing.T) {
	countDown := func(b *ir.Builder, n *ir.Value, goOn, term func(n *ir.Value) *ir.Value) values {
		return b.While(values{n, b.Scalar(array.Int32, 0)}, func(s values) *ir.Value { return goOn(s[0]) },
			func(s values) values { return values{with(b, ir.Sub, s[0], 1), b.Apply(ir.Add, s[1], term(s[0]))} })[1:]
	}
	inputs := arrays{filled(array.Of(array.Int32, 37), func(i int) float64 { return float64(1 + i*5%11) })}
	for name, body := range map[string]func(b *ir.Builder, n *ir.Value) values{
		"in a branch": func(b *ir.Builder, n *ir.Value) values {
			return b.If(is(b, n, ir.GT, 4), func() values { return values{halvings(b, with(b, ir.Sub, n, 4))} }, func() values { return values{n} })
		},
		"in a body": func(b *ir.Builder, n *ir.Value) values {
			return countDown(b, n, func(n *ir.Value) *ir.Value { return is(b, n, ir.GT, 0) }, func(n *ir.Value) *ir.Value { return halvings(b, n) })
		},
		"in a condition": func(b *ir.Builder, n *ir.Value) values {
			return countDown(b, n, func(n *ir.Value) *ir.Value { return is(b, halvings(b, n), ir.GT, 0) }, func(n *ir.Value) *ir.Value { return n })
		},
	} {
		f := build(inputs, func(b *ir.Builder, p values) values {
			return mapped(b, p, func(_ *ir.Value, x values) values { return body(b, x[0]) })
		})
		want, err := interp.Run(context.Background(), f, inputs)
		if err != nil {
			t.Fatal(err)
		}
		for _, treatment := range []batch.Treatment{batch.Lanes, batch.Pack, batch.Mask} {
			e, got := compiled(t, f, Options{Treatment: treatment})
			ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second) // only so that a failure ends
			if err = e.Run(ctx, bytesOf(inputs), bytesOf(got)); err == nil {
				err = irtest.Compare(got, want)
			}
			if cancel(); err != nil {
				t.Errorf("%s, treatment %v: %v", name, treatment, err)
			}
		}
	}
}
