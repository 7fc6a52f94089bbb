package batch_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/batch"
)

// lowered checks a program under all treatments, and returns it under one.
func lowered(t *testing.T, options batch.Options, body func(p *program) values) *ir.Func {
	t.Helper()
	f, inputs := build(body)
	check(t, "results", f, inputs, run(t, f, inputs...))
	return batch.Run(f, options)
}

// needed lists the ops that r's results depend on, at any depth.
func needed(r *ir.Region) (ops []*ir.Op) {
	var visit func(list values)
	visit = func(list values) {
		for _, v := range list {
			if v.Op != nil && !slices.Contains(ops, v.Op) {
				ops = append(ops, v.Op)
				visit(v.Op.Args)
				for _, inner := range v.Op.Regions {
					visit(inner.Results)
				}
			}
		}
	}
	visit(r.Results)
	return ops
}

// producers lists the kinds of op in f that give this many elements or more.
func producers(f *ir.Func, elements int) (kinds []ir.Kind) {
	for _, op := range needed(f.Body) {
		if slices.ContainsFunc(op.Results, func(v *ir.Value) bool { return v.Len() >= elements }) && !slices.Contains(kinds, op.Kind) {
			kinds = append(kinds, op.Kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

func first(f *ir.Func, kind ir.Kind) *ir.Op {
	for op := range f.Body.All() {
		if op.Kind == kind {
			return op
		}
	}
	return nil
}

func TestAFunctionWithoutMapsIsReturned(t *testing.T) {
	if f, _ := build(func(p *program) values { return values{p.floats(2)} }); batch.Run(f, batch.Options{}) != f {
		t.Error("the function was copied")
	}
}

func TestInvariantWorkIsDoneOnceAndWeightsAreShared(t *testing.T) {
	f := lowered(t, batch.Options{}, func(p *program) values {
		return p.pfor(5, values{p.floats(5, 8)}, func(i *ir.Value, xs values) values {
			w := p.Apply(ir.Sign, p.floats(8, 8))
			return p.times(i, xs, func(_ *ir.Value, s values) values { return values{p.Apply(ir.Sign, p.product(w, p.product(s[0], w)))} })
		})
	})
	if kinds := producers(f, 8*8+1); kinds != nil {
		t.Errorf("%v give more than one matrix of weights", kinds)
	}
}

func TestEachLevelOfNestingSharesItsWeights(t *testing.T) {
	for _, diverge := range []bool{false, true} {
		f := lowered(t, batch.Options{}, func(p *program) values {
			return p.pfor(2, values{p.floats(2, 16, 16)}, func(_ *ir.Value, w values) values {
				return p.pfor(5, values{p.floats(5, 16)}, func(j *ir.Value, xs values) values {
					if !diverge {
						j = p.int(2)
					}
					return p.times(j, xs, func(_ *ir.Value, s values) values { return values{p.Apply(ir.Sign, p.product(s[0], w[0]))} })
				})
			})
		})
		if kinds := producers(f, 2*16*16+1); kinds != nil {
			t.Errorf("with a divergent loop %v: %v copy the weights", diverge, kinds)
		}
	}
}

func TestIndexingByTheOwnIndexIsAView(t *testing.T) {
	f := lowered(t, batch.Options{}, func(p *program) values {
		x, column := p.floats(5, 6), p.input(array.Scalar(array.Int32, 2))
		return p.pfor(4, nil, func(i *ir.Value, _ values) values {
			wrapped := p.Apply(ir.Select, p.is(i, ir.LT, 0), p.with(ir.Add, i, 5), i)
			return values{
				p.row(x, wrapped),
				p.Op(ir.DynamicSlice, ir.Shape{2, 1}, x, column, i),
				p.Op(ir.Gather, ir.GatherSpec{Indexing: rowAt, Sizes: []int{1, 6}}, x, p.Splat(p.Convert(i, array.Int64), []int{1})),
			}
		})
	})
	if count(f, ir.Gather) > 0 {
		t.Error("the result has a gather")
	}
}

func TestV17InvariantPredicatesKeepOneLoopAndOneBranch(t *testing.T) {
	f := lowered(t, treatments["lanes"], func(p *program) values {
		return p.pfor(3, values{p.floats(3, 2)}, func(_ *ir.Value, xs values) values {
			return p.For(3, xs, func(k *ir.Value, s values) values {
				return p.If(p.is(k, ir.EQ, 1), func() values { return values{p.Apply(ir.Neg, s[0])} }, func() values { return s })
			})
		})
	})
	if count(f, ir.While) != 1 || count(f, ir.Case) != 1 || count(f, ir.Compact)+count(f, ir.ParallelFor) > 0 || first(f, ir.While).Args[0].Rank() != 0 {
		t.Error("want one loop with a scalar counter, one branch, and no split of the lanes")
	}
}

func TestV18PackedLoopsCostTheSumOfTheLanesTrips(t *testing.T) {
	f, inputs := build(func(p *program) values { return p.collatz(ints(1, 2, 3, 6, 7), func(*ir.Value) {}) })
	var counts []int32
	// Each trip ends with a Compact of the rows that it computed; so does the test before the first.
	probed := ir.Rewrite(batch.Run(f, batch.Options{}), func(r *ir.Rewriter, op *ir.Op, args values) values {
		if op.Kind == ir.Compact {
			r.Emit(ir.HostCall, logger(&counts), args[1:])
		}
		return r.Copy(op, args)
	})
	run(t, probed, inputs...)
	total := int32(0)
	for _, n := range counts[1:] {
		total += n
	}
	if total != 32 {
		t.Errorf("the trips had %v rows, want 32 in all", counts[1:])
	}
	if counter := first(probed, ir.While).Args[1]; counter.Rank() != 0 {
		t.Errorf("the counter is carried as %v", counter.Type)
	}
}

func TestATripTouchesOnlyWhatItsLanesIndex(t *testing.T) {
	const lanes, steps, width = 4, 30, 3
	for name, update := range map[string]func(p *program, out, k, row *ir.Value) values{
		"update": func(p *program, out, k, row *ir.Value) values { return values{p.setRow(out, k, row)} },
		"scatter": func(p *program, out, k, row *ir.Value) values {
			return p.Emit(ir.Scatter, ir.ScatterSpec{Indexing: rowAt}, values{out, k, p.Reshape(row, width)}, p.Combiner(ir.Add, out.DType))
		},
		"both sides of a branch": func(p *program, out, k, row *ir.Value) values {
			return p.If(p.is(p.Reduce(ir.Add, row, 0, 1), ir.GT, 0),
				func() values { return values{p.setRow(out, k, row)} },
				func() values { return values{p.setRow(out, k, p.Apply(ir.Sub, p.row(out, k), row))} })
		},
		"an invariant branch": func(p *program, out, k, row *ir.Value) values {
			return p.If(p.is(k, ir.EQ, 1), func() values { return values{p.setRow(out, k, row)} }, func() values { return values{out} })
		},
		"an inner loop": func(p *program, out, _, row *ir.Value) values {
			trips := p.Convert(p.Reduce(ir.Max, row, 0, 1), array.Int32)
			return p.times(trips, values{out}, func(j *ir.Value, s values) values { return values{p.setRow(s[0], j, row)} })
		},
	} {
		lightBranches := batch.Options{Light: func(op *ir.Op) bool { return op.Kind == ir.Case }}
		for _, options := range []batch.Options{treatments["pack"], treatments["mask"], lightBranches} {
			f := lowered(t, options, func(p *program) values {
				return p.pfor(lanes, values{p.floats(lanes, steps*width), p.floats(lanes, steps, width)}, func(i *ir.Value, xs values) values {
					return p.times(i, xs[1:], func(k *ir.Value, s values) values {
						return update(p, s[0], k, p.row(p.Reshape(xs[0], steps, width), k))
					})
				})
			})
			inPlace := []ir.Kind{ir.Reshape, ir.Scatter, ir.While, ir.Case}
			if kinds := producers(f, lanes*steps*width); slices.ContainsFunc(kinds, func(k ir.Kind) bool { return !slices.Contains(inPlace, k) }) {
				t.Errorf("%s, %v: whole buffers come from %v", name, options.Treatment, kinds)
			}
		}
	}
}

func TestALightLoopUnderPackedLanesReadsItsInputsInPlace(t *testing.T) {
	f := lowered(t, treatments["innermost"], func(p *program) values {
		return p.pfor(4, values{p.floats(4, 30, 2)}, func(i *ir.Value, xs values) values {
			sum := p.Full(array.Of(array.Float32, 2), 0)
			return p.If(p.is(i, ir.NE, 2), func() values {
				return p.times(i, values{sum}, func(k *ir.Value, s values) values {
					gathered := p.Op(ir.Gather, ir.GatherSpec{Indexing: rowAt, Sizes: []int{1, 2}}, xs[0], p.Apply(ir.Add, k, i))
					return values{p.Apply(ir.Add, s[0], p.Apply(ir.Mul, gathered, p.Reshape(p.row(xs[0], k), 2)))}
				})
			}, func() values { return values{sum} })
		})
	})
	if kinds := producers(f, 4*30*2); kinds != nil {
		t.Errorf("%v copy the input", kinds)
	}
	if !slices.ContainsFunc(first(f, ir.ParallelFor).Args, func(x *ir.Value) bool { return x.Is(ir.Extent) }) {
		t.Error("no operand stops the dead lanes")
	}
}

func TestALightMapStaysWholeOnlyIfItDiverges(t *testing.T) {
	f := lowered(t, treatments["whole"], func(p *program) values {
		counts := p.collatz(ints(3, 6), func(*ir.Value) {})
		return p.pfor(2, counts, func(i *ir.Value, xs values) values { return values{p.Apply(ir.Add, i, xs[0])} })
	})
	if count(f, ir.ParallelFor) != 1 || first(f, ir.ParallelFor).Args[0].Op != nil || count(f, ir.Compact) > 0 {
		t.Error("want the first map alone, on the function's parameter")
	}
}

func TestNestedLightLoopsBecomeOneMap(t *testing.T) {
	f := lowered(t, treatments["innermost"], func(p *program) values {
		return p.pfor(3, nil, func(i *ir.Value, _ values) values {
			return p.pfor(5, nil, func(j *ir.Value, _ values) values {
				return p.times(p.Apply(ir.Add, i, j), values{j}, func(_ *ir.Value, s values) values { return values{p.Apply(ir.Add, s[0], i)} })
			})
		})
	})
	if count(f, ir.ParallelFor) != 1 || first(f, ir.ParallelFor).Lanes() != 15 {
		t.Error("want one map of 15 lanes")
	}
}

func TestV14ALoopWithACheckKeepsItsSIMDLanes(t *testing.T) {
	fails := &ir.Host{Role: ir.RoleCheck, Run: func(context.Context, []*array.Array, []*array.Array) error { return errors.New("failed") }}
	f := lowered(t, treatments["whole"], func(p *program) values {
		return p.pfor(4, nil, func(i *ir.Value, _ values) values {
			return p.times(i, values{i}, func(k *ir.Value, s values) values {
				p.If(p.is(s[0], ir.LT, 0), func() values { return p.Emit(ir.HostCall, fails, s) }, func() values { return nil })
				return values{p.Apply(ir.Add, s[0], k)}
			})
		})
	})
	for _, op := range f.Body.Ops {
		if op.Kind == ir.While || op.HasEffects() && op.Kind != ir.Case {
			t.Errorf("a %v runs even if no check fails", op.Kind)
		}
	}
	if count(f, ir.ParallelFor) == 0 {
		t.Error("the loop has no SIMD lanes")
	}
}
