package batch_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/batch"
)

// side makes a square matrix just large enough to be summed.
const side = 17

var square = array.Of(array.Int32, side, side)

// summer writes random code that is mostly linear in its matrices. They hold integers, so every order of a sum gives the same.
type summer struct {
	*program
	random *rand.Rand
	shared *ir.Value
}

// scope holds the matrices and the small numbers that code can use.
type scope struct{ matrices, numbers values }

func (s *summer) pick(from values) *ir.Value {
	return from[max(s.random.IntN(len(from)), s.random.IntN(len(from)))]
}

func (s *summer) vector(in scope) *ir.Value {
	t := array.Of(array.Int32, side)
	return s.Apply(ir.Sub, s.Iota(t, 0), s.Splat(s.pick(in.numbers), t.Shape))
}

// steps applies a few random ops to x.
func (s *summer) steps(x *ir.Value, in scope, depth int) *ir.Value {
	for range 1 + s.random.IntN(3) {
		next := s.step(x, in, depth)
		in.matrices, x = append(slices.Clip(in.matrices), x), next
	}
	return x
}

func (s *summer) step(x *ir.Value, in scope, depth int) *ir.Value {
	number := s.pick(in.numbers)
	within := func(numbers ...*ir.Value) scope { return scope{in.matrices, slices.Concat(in.numbers, numbers)} }
	switch choice := s.random.IntN(12 + 8*min(depth, 1)); choice {
	case 0, 1:
		return s.Apply(ir.Add, s.Op(ir.Dot, ir.DotSpec{}, s.vector(in), s.vector(in)), x)
	case 2, 3:
		return s.Emit(ir.Scatter, ir.ScatterSpec{Indexing: rowAt}, values{x, number, s.vector(in)}, s.Combiner(ir.Add, x.DType))[0]
	case 4:
		return s.Apply(ir.Sub, x, s.setRow(s.Full(square, 0), number, s.Reshape(s.vector(in), 1, side)))
	case 5:
		return s.Apply(ir.Add, x, s.pick(in.matrices))
	case 6:
		return s.Apply(ir.Add, x, s.Splat(number, x.Shape))
	case 7:
		return s.Apply(ir.Mul, s.pick(in.matrices[:2]), x)
	case 8:
		return s.Transpose(s.product(x, s.shared), 1, 0)
	case 9:
		return s.setRow(x, number, s.row(s.pick(in.matrices), s.pick(in.numbers)))
	case 10:
		return s.Broadcast(s.Reduce(ir.Add, x, 0), x.Shape, []int{1})
	case 11:
		return s.pick(in.matrices)
	case 12, 13, 14:
		branch := func() *ir.Region {
			return s.Region(nil, func(values) values { return values{s.steps(x, in, depth-1)} })
		}
		return s.Emit(ir.Case, nil, values{number}, branch(), branch(), s.Region(nil, func(values) values { return values{x} }))[0]
	case 15, 16:
		return s.times(number, values{x}, func(t *ir.Value, state values) values { return values{s.steps(state[0], within(t), depth-1)} })[0]
	case 17, 18:
		final := s.While(values{number, x}, func(p values) *ir.Value { return s.is(p[0], ir.GT, 0) }, func(p values) values {
			return values{s.with(ir.Add, p[0], -1), s.steps(p[1], within(p[0]), depth-1)}
		})
		return s.Apply(ir.Add, final[1], s.Splat(final[0], x.Shape))
	default:
		rows := s.pfor(3, nil, func(i *ir.Value, _ values) values { return values{s.steps(s.Full(square, 0), within(i), depth-1)} })
		return s.Apply(ir.Add, x, s.Reduce(ir.Add, rows[0], 0))
	}
}

func TestSumsOverLanesEqualTheSequentialLoop(t *testing.T) {
	summed := uint64(0)
	for seed := range *seeds {
		f, inputs := build(func(p *program) values {
			s := &summer{p, rand.New(rand.NewPCG(seed, 0)), p.Convert(p.floats(side, side), array.Int32)}
			uniform, zero := p.Reshape(p.input(ints(2))), p.Full(square, 0)
			stacks := p.pfor(5, values{p.input(ints(3, -1, 0, 3, 2))}, func(_ *ir.Value, xs values) values {
				in := scope{values{s.shared, zero}, values{uniform, xs[0]}}
				first := s.steps(zero, in, 3)
				return values{first, s.steps(s.pick(values{first, zero}), in, 1)}
			})
			return values{p.Reduce(ir.Add, stacks[0], 0), p.Reduce(ir.Add, stacks[1], 0, 2)}
		})
		if slices.ContainsFunc(f.Body.Ops, func(op *ir.Op) bool { return op.Kind == ir.ParallelFor && len(batch.Summed(f, op)) > 0 }) {
			summed++
		}
		if check(t, fmt.Sprint("seed ", seed), f, inputs, run(t, f, inputs...)); t.Failed() {
			return
		}
	}
	if summed < *seeds/2 {
		t.Errorf("only %d programs have a summed value", summed)
	}
}
