package batch_test

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irtest"
)

const mixLanes = 3

// rotations stacks copies of a, each with its elements moved one place further, and a scalar counted up.
func rotations(a *array.Array) *array.Array {
	stacked := array.New(array.Of(a.DType, append([]int{mixLanes}, a.Shape...)...))
	for lane := range mixLanes {
		cut := lane % max(a.Len(), 1) * a.DType.Size()
		copy(stacked.Data[lane*a.Bytes():], append(a.Data[cut:len(a.Data):len(a.Data)], a.Data[:cut]...))
		if a.Rank() == 0 && a.DType.Is(array.Number) && a.Float(0) < 2 {
			stacked.SetFloat(lane, a.Float(0)+float64(lane))
		}
	}
	return stacked
}

// inBranch maps f so that lane 1 skips it.
func inBranch(f *ir.Func, mapped []bool, inputs []*array.Array) *ir.Func {
	g, _ := build(func(p *program) values {
		var args, operands values
		for i, a := range inputs {
			if args = append(args, p.input(a)); mapped[i] {
				operands = append(operands, args[i])
			}
		}
		return p.pfor(mixLanes, operands, func(lane *ir.Value, xs values) values {
			for i := range args {
				if mapped[i] {
					args[i], xs = xs[0], xs[1:]
				}
			}
			return p.If(p.is(lane, ir.NE, 1),
				func() values { return ir.NewRewriter(p.Builder, f, nil).Inline(f.Body, args) },
				func() (zeros values) {
					for _, result := range f.Body.Results {
						zeros = append(zeros, p.Full(result.Type, 0))
					}
					return zeros
				})
		})
	})
	return g
}

// checkMixes maps f over each subset of its first four parameters, for all lanes and for some.
func checkMixes(t *testing.T, name string, f *ir.Func, example []*array.Array) {
	t.Helper()
	for mix := 1; mix < 1<<min(len(example), 4); mix++ {
		mapped, inputs := make([]bool, len(example)), make([]*array.Array, len(example))
		for i, a := range example {
			if mapped[i], inputs[i] = mix>>(i%4)&1 != 0, a; mapped[i] {
				inputs[i] = rotations(a)
			}
		}
		for _, g := range []*ir.Func{irtest.Mapped(f, mapped, mixLanes), inBranch(f, mapped, inputs)} {
			check(t, fmt.Sprint(name, mapped), g, inputs, run(t, g, inputs...))
		}
	}
}

func TestEveryMixOfRandomOps(t *testing.T) {
	for family := irtest.Arithmetic; family <= irtest.Calls; family <<= 1 {
		for seed := range *seeds / 8 {
			f, inputs := irtest.Random(seed, irtest.Config{Families: family, Ops: 1, MaxElements: 40})
			checkMixes(t, fmt.Sprintf("family %#x, seed %d ", family, seed), f, inputs)
		}
	}
}

// definite returns x·xᵀ + 9, with the 9 on the diagonal.
func (p *program) definite(x *ir.Value) *ir.Value {
	diagonal := p.Convert(p.Compare(ir.EQ, p.Iota(x.Type, 0), p.Iota(x.Type, 1)), x.DType)
	return p.Apply(ir.Add, p.product(x, p.Transpose(x, 1, 0)), p.with(ir.Mul, diagonal, 9))
}

// largerMagnitude is a combiner that is no single op.
func (p *program) largerMagnitude() *ir.Region {
	return p.Region(ir.Repeat(array.Of(array.Float32), 2), func(v values) values {
		return values{p.Apply(ir.Max, p.Apply(ir.Abs, v[0]), p.Apply(ir.Abs, v[1]))}
	})
}

func (p *program) selectAndScatter(combiner *ir.Region) values {
	selector := p.Region(ir.Repeat(array.Of(array.Float32), 2), func(v values) values { return values{p.Compare(ir.GE, v[0], v[1])} })
	return p.Emit(ir.SelectAndScatter, pairs, values{p.floats(5), p.floats(6), p.floats()}, selector, combiner)
}

var pairs = ir.Window{Size: []int{2}, Stride: []int{1}, Low: []int{1}, High: []int{1}, BaseDilation: []int{1}, Dilation: []int{1}}

func TestEveryMixOfOtherOps(t *testing.T) {
	for name, body := range map[string]func(p *program) values{
		"zeta": func(p *program) values {
			return values{p.Apply(ir.Zeta, p.with(ir.Add, p.floats(4), 5), p.with(ir.Add, p.floats(4), 5))}
		},
		"fft": func(p *program) values {
			return values{p.Op(ir.FFT, ir.FFTSpec{Lengths: []int{2, 4}, Real: true}, p.floats(3, 2, 4))}
		},
		"cholesky": func(p *program) values {
			return values{p.Op(ir.Cholesky, ir.CholeskySpec{Lower: true}, p.definite(p.floats(3, 3)))}
		},
		"left solve": func(p *program) values {
			return values{p.Op(ir.TriangularSolve, ir.SolveSpec{Left: true, Lower: true}, p.definite(p.floats(3, 3)), p.floats(3, 2))}
		},
		"right solve": func(p *program) values {
			return values{p.Op(ir.TriangularSolve, ir.SolveSpec{Transpose: true}, p.definite(p.floats(3, 3)), p.floats(2, 3))}
		},
		"lu": func(p *program) values {
			return p.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.LU}, values{p.definite(p.floats(3, 3))})
		},
		"householder product": func(p *program) values {
			return p.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.HouseholderProduct}, values{p.floats(3, 2), p.floats(2)})
		},
		"reduce with no identity": func(p *program) values {
			return p.Emit(ir.Reduce, ir.AxisList{1}, values{p.floats(4, 2), p.Apply(ir.Abs, p.floats())}, p.largerMagnitude())
		},
		"reduce of nothing": func(p *program) values {
			return p.Emit(ir.Reduce, ir.AxisList{1}, values{p.floats(4, 0), p.floats()}, p.largerMagnitude())
		},
		"window": func(p *program) values {
			return p.Emit(ir.ReduceWindow, pairs, values{p.floats(5), p.floats()}, p.Combiner(ir.Add, array.Float32))
		},
		"window with no identity": func(p *program) values {
			return p.Emit(ir.ReduceWindow, pairs, values{p.floats(5), p.floats()}, p.largerMagnitude())
		},
		"select and scatter":                  func(p *program) values { return p.selectAndScatter(p.Combiner(ir.Add, array.Float32)) },
		"select and scatter with no identity": func(p *program) values { return p.selectAndScatter(p.largerMagnitude()) },
		"comparator with a capture": func(p *program) values {
			x, centre := p.floats(6), p.floats()
			distance := func(v *ir.Value) *ir.Value { return p.Apply(ir.Abs, p.Apply(ir.Sub, v, centre)) }
			nearer := p.Region(ir.Repeat(centre.Type, 2), func(v values) values { return values{p.Compare(ir.LT, distance(v[0]), distance(v[1]))} })
			return p.Emit(ir.Sort, ir.Axis(0), values{x}, nearer)
		},
		"combiner with a loop": func(p *program) values {
			add := p.Region(ir.Repeat(array.Of(array.Int32), 2), func(v values) values {
				return p.times(v[1], v[:1], func(_ *ir.Value, s values) values { return values{p.with(ir.Add, s[0], 1)} })
			})
			return p.Emit(ir.Reduce, ir.AxisList{1}, values{p.input(matrix(2, 1, 2, 3, 4)), p.int(0)}, add)
		},
		"extent": func(p *program) values {
			x, length := p.floats(2, 4), p.input(array.Scalar(array.Int32, 1))
			return values{p.Op(ir.Extent, ir.Axis(1), p.Apply(ir.Neg, p.Op(ir.Extent, ir.Axis(1), x, length)), length, p.floats())}
		},
		"compact": func(p *program) values {
			kept := p.Emit(ir.Compact, nil, values{p.is(p.floats(7), ir.GT, -1), p.with(ir.Add, p.input(array.Scalar(array.Int32, 1)), 3)})
			return values{p.Op(ir.Extent, ir.Axis(0), kept[0], kept[1], p.int(-1)), kept[1]}
		},
		"map over an extent": func(p *program) values {
			x, length := p.input(ints(3, 1, 4, 2)), p.input(array.Scalar(array.Int32, 1))
			sums := p.pfor(4, values{p.Op(ir.Extent, ir.Axis(0), x, length)}, func(i *ir.Value, xs values) values {
				return p.times(xs[0], values{i}, func(t *ir.Value, s values) values { return values{p.Apply(ir.Add, s[0], t)} })
			})
			return values{p.Op(ir.Extent, ir.Axis(0), sums[0], length, p.int(-1))}
		},
	} {
		f, inputs := build(body)
		check(t, name, f, inputs, run(t, f, inputs...))
		checkMixes(t, name, f, inputs)
	}
}
