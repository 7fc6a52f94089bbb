package autodiff

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

var bothFields = []array.DType{array.Float64, array.Complex128}

func TestEveryKindHasARule(t *testing.T) {
	for _, kind := range ir.Kinds() {
		r := rules[kind]
		if r.jvp == nil && r.expand == nil && (r.push == nil || r.pull == nil) && !r.flat && r.missing == "" {
			t.Errorf("%v has no rule, and no reason for that", kind)
		}
	}
}

func TestElementwise(t *testing.T) {
	s := newSampler(1)
	for _, kind := range ir.Kinds() {
		for _, dtype := range bothFields {
			if !kind.Elementwise() || !dtype.Is(kind.Accepts()) {
				continue
			}
			x := ir.Each(ir.Axes(kind.Arity()), func(int) *array.Array { return s.of(dtype, 12) })
			body := func(d deriver, x values) values { return one(d.Apply(kind, x...)) }
			switch kind {
			case ir.NextAfter, ir.ReducePrecision, ir.Compare, ir.IsFinite:
				continue // steps, where finite differences tell nothing
			case ir.Convert:
				body = func(d deriver, x values) values {
					return values{d.Op(kind, ir.ElementType(array.Float64), x[0]), d.Op(kind, ir.ElementType(array.Complex128), x[0])}
				}
			case ir.Acosh:
				body = func(d deriver, x values) values {
					if isComplex(x[0]) {
						return values{d.Apply(kind, x[0]), d.Apply(kind, d.Add(x[0], -2))}
					}
					return one(d.Apply(kind, d.Add(x[0], 1)))
				}
			case ir.Abs, ir.BesselI1e:
				body = func(d deriver, x values) values {
					return values{d.Apply(kind, x...), d.Apply(kind, ir.With(x, 0, d.Mul(x[0], -90))...)}
				}
			case ir.Rem:
				body = func(d deriver, x values) values {
					return values{d.Apply(kind, x...), d.Apply(kind, d.Mul(x[0], -3), x[1])}
				}
			case ir.Zeta, ir.Polygamma:
				body = func(d deriver, x values) values { return one(d.Apply(kind, d.like(x[1], 2), x[1])) }
			case ir.Select:
				x[0] = s.floats(12)
				body = func(d deriver, x values) values { return one(d.Where(d.Gt(x[0], 0.5), x[1], x[2])) }
			case ir.Clamp:
				if dtype == array.Complex128 {
					continue
				}
			}
			check(t, fmt.Sprint(kind, "/", dtype), body, x...)
		}
	}
}

// The expected values are those of jax.grad.
func TestTiesAndKinks(t *testing.T) {
	pool := ir.Window{Size: []int{2}, Stride: []int{2}, Low: []int{0}, High: []int{0}, BaseDilation: []int{1}, Dilation: []int{1}}
	for name, c := range map[string]struct {
		body    func(d deriver, x *ir.Value) *ir.Value
		x, want []float64
	}{
		"abs":     {func(d deriver, x *ir.Value) *ir.Value { return d.Apply(ir.Abs, x) }, []float64{-1, 0}, []float64{-1, 1}},
		"maximum": {func(d deriver, x *ir.Value) *ir.Value { return d.Apply(ir.Max, x, d.like(x, 0)) }, []float64{-1, 0, 1}, []float64{0, 0.5, 1}},
		"clamp": {
			func(d deriver, x *ir.Value) *ir.Value { return d.Apply(ir.Clamp, d.like(x, 0), x, d.like(x, 2)) }, []float64{0, 1, 2}, []float64{0, 1, 0},
		},
		"power of 0": {func(d deriver, x *ir.Value) *ir.Value { return d.Apply(ir.Pow, d.like(x, 0), x) }, []float64{2}, []float64{0}},
		"cube":       {func(d deriver, x *ir.Value) *ir.Value { return d.Apply(ir.Pow, x, d.like(x, 3)) }, []float64{0, -2}, []float64{0, 12}},
		"largest":    {func(d deriver, x *ir.Value) *ir.Value { return d.Reduce(ir.Max, x, 0) }, []float64{3, 1, 3}, []float64{0.5, 0, 0.5}},
		"product":    {func(d deriver, x *ir.Value) *ir.Value { return d.Reduce(ir.Mul, x, 0) }, []float64{2, 0, 3}, []float64{0, 6, 0}},
		"running maximum": {
			func(d deriver, x *ir.Value) *ir.Value {
				return d.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: ir.Max}, x)
			},
			[]float64{1, 1, 1, 1}, []float64{2, 1, 0.75, 0.25},
		},
		"pool": {func(d deriver, x *ir.Value) *ir.Value { return reduceWindow(d, ir.Max, pool, x) }, []float64{1, 1, 2, 3}, []float64{1, 0, 0, 1}},
		"reduced precision": {
			func(d deriver, x *ir.Value) *ir.Value {
				return d.Mul(d.Op(ir.ReducePrecision, ir.Precision{ExponentBits: 5, MantissaBits: 2}, x), 1.1)
			}, []float64{3}, []float64{1},
		},
	} {
		x := floats(c.x...)
		f := program([]*array.Array{x}, func(d deriver, x values) values { return one(c.body(d, x[0])) })
		requireClose(t, name, run(t, gradient(t, f, Options{}, 0), x), []*array.Array{floats(c.want...)}, 0)
	}
}

func TestShapes(t *testing.T) {
	s := newSampler(2)
	check(t, "views", func(d deriver, x values) values {
		return values{
			d.Broadcast(x[0], []int{4, 5, 2, 2, 3}, []int{2, 4, 0}), d.Broadcast(d.Reshape(x[0], 1, 24), []int{24, 3}, []int{1, 0}),
			d.Transpose(x[0], 1, 2, 0), d.Op(ir.Reverse, ir.AxisList{0, 2}, x[0]), d.Concat(1, x[0], d.like(x[0], 1), x[0]), d.Op(ir.Barrier, nil, x[0]),
			d.Op(ir.Slice, ir.SliceSpec{Start: []int{1, 0, 1}, Limit: []int{2, 3, 4}, Stride: []int{1, 2, 2}}, x[0]),
			d.Op(ir.Pad, ir.PadSpec{Low: []int{1, -1, 0}, High: []int{0, 2, -2}, Interior: []int{2, 1, 0}}, x[0], x[1]),
		}
	}, s.floats(2, 3, 4), s.floats())
}

func TestIndexing(t *testing.T) {
	s := newSampler(3)
	check(t, "dynamic slices out of range", func(d deriver, x values) values {
		return values{d.Op(ir.DynamicSlice, ir.Shape{2, 2}, x[0], x[2], x[3]), d.Op(ir.DynamicUpdateSlice, nil, x[0], x[1], x[3], x[2])}
	}, s.floats(4, 5), s.floats(2, 2), ints([]int32{1}), ints([]int32{9}))

	ix := ir.Indexing{WindowAxes: []int{1}, CollapsedAxes: []int{0}, IndexedAxes: []int{0, 1}, VectorAxis: 1}
	indices := ints([]int32{1, 0, 1, 1, 1, 0, 7, 0, -1, 1, 2, 3, 0, 2}, 7, 2) // repeated, overlapping and out of range
	check(t, "gather", func(d deriver, x values) values {
		return one(d.Op(ir.Gather, ir.GatherSpec{Indexing: ix, Sizes: []int{1, 2}}, x...))
	}, s.floats(3, 4), indices)
	for _, monoid := range []ir.Kind{ir.Add, ir.Mul, ir.Max, ir.Min, ir.Atan2} {
		check(t, fmt.Sprint("scatter ", monoid), func(d deriver, x values) values {
			return d.Emit(ir.Scatter, ir.ScatterSpec{Indexing: ix}, x, d.Combiner(monoid, array.Float64))
		}, s.floats(3, 4), indices, s.floats(7, 2))
	}
	check(t, "overwrite", func(d deriver, x values) values {
		return one(d.overwrite(ir.ScatterSpec{Indexing: ix}, x[0], x[1], x[2]))
	}, s.floats(3, 4), indices, s.floats(7, 2))
	check(t, "unique product", func(d deriver, x values) values {
		return d.Emit(ir.Scatter, ir.ScatterSpec{Indexing: ix, Unique: true}, x, d.Combiner(ir.Mul, array.Float64))
	}, s.floats(3, 4), ints([]int32{2, 1, 0, 0, 5, 0}, 3, 2), s.floats(3, 2))
	check(t, "sort and top k", func(d deriver, x values) values {
		byKey := d.Region(ir.Repeat(array.Of(array.Float64), 4), func(p values) values { return one(d.Compare(ir.LT, p[0], p[1])) })
		return slices.Concat(d.Emit(ir.Sort, ir.Axis(0), x, byKey), d.Emit(ir.TopK, ir.TopKSpec{K: 2}, x[:1]))
	}, s.floats(5, 3), s.floats(5, 3))
}

func reduceWindow(d deriver, monoid ir.Kind, w ir.Window, x *ir.Value) *ir.Value {
	return d.Emit(ir.ReduceWindow, w, values{x, d.Constant(ir.Identity(monoid, x.DType))}, d.Combiner(monoid, x.DType))[0]
}

var windows = []ir.Window{
	{Size: []int{2, 3}, Stride: []int{2, 1}, Low: []int{1, 0}, High: []int{1, 2}, BaseDilation: []int{1, 1}, Dilation: []int{1, 1}},
	{Size: []int{3, 2}, Stride: []int{1, 3}, Low: []int{-1, 1}, High: []int{0, -1}, BaseDilation: []int{2, 1}, Dilation: []int{1, 2}},
}

func TestReductions(t *testing.T) {
	s := newSampler(4)
	for _, monoid := range []ir.Kind{ir.Add, ir.Mul, ir.Max, ir.Min} {
		check(t, monoid.String(), func(d deriver, x values) values {
			results := values{
				d.Reduce(monoid, x[0], 1), d.Emit(ir.Reduce, ir.AxisList{1, 0}, x, d.Combiner(monoid, array.Float64))[0],
				d.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: monoid, Axis: 1}, x[0]),
				d.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: monoid, Reverse: true}, x[0]),
			}
			for _, w := range windows {
				results = append(results, reduceWindow(d, monoid, w, x[0]), d.Emit(ir.ReduceWindow, w, x, d.Combiner(monoid, array.Float64))[0])
			}
			return results
		}, s.floats(4, 7), array.Scalar(array.Float64, 0.6))
	}
	check(t, "a combiner that captures", func(d deriver, x values) values {
		combiner := func() *ir.Region {
			return d.Region(ir.Repeat(x[1].Type, 2), func(p values) values { return one(d.add(d.add(p[0], p[1]), d.Mul(x[1], d.Mul(p[0], p[1])))) })
		}
		return values{d.Emit(ir.Reduce, ir.AxisList{1}, x, combiner())[0], d.Emit(ir.ReduceWindow, windows[0], x, combiner())[0]}
	}, s.floats(2, 5), s.floats())
}

func TestProducts(t *testing.T) {
	s := newSampler(5)
	for _, dtype := range bothFields {
		check(t, fmt.Sprint("dot/", dtype), func(d deriver, x values) values {
			return one(d.Op(ir.Dot, ir.DotSpec{LeftBatch: []int{1}, RightBatch: []int{2}, LeftContract: []int{3, 0, 4}, RightContract: []int{1, 3, 0}}, x...))
		}, s.of(dtype, 2, 3, 4, 5, 2), s.of(dtype, 2, 5, 3, 2, 3))
	}
	for i, w := range windows {
		for _, groups := range [][2]int{{1, 1}, {2, 1}, {1, 2}} {
			spec := ir.ConvSpec{
				Window: w, Input: []int{3, 0, 1, 2}, Kernel: []int{2, 3, 0, 1}, Output: []int{1, 2, 3, 0}, FeatureGroups: groups[0], BatchGroups: groups[1],
			}
			check(t, fmt.Sprint("conv/", i, groups), func(d deriver, x values) values { return one(d.Op(ir.Conv, spec, x...)) },
				s.floats(2*groups[0], 3, 7, 4), s.floats(w.Size[0], w.Size[1], 6, 2))
		}
	}
	for _, lengths := range [][]int{{4}, {5}, {3, 4}} {
		shape := prepend(2, lengths)
		check(t, fmt.Sprint("fft/", lengths), func(d deriver, x values) values {
			fft := func(inverse, isReal bool, x *ir.Value) *ir.Value {
				return d.Op(ir.FFT, ir.FFTSpec{Lengths: lengths, Inverse: inverse, Real: isReal}, x)
			}
			half := d.SliceAxis(x[0], len(lengths), 0, lengths[len(lengths)-1]/2+1)
			return values{fft(false, false, x[0]), fft(true, false, x[0]), fft(false, true, x[1]), fft(true, true, half)}
		}, s.of(array.Complex128, shape...), s.floats(shape...))
	}
}

func TestSolves(t *testing.T) {
	s := newSampler(6)
	dominant := func(d deriver, a *ir.Value) *ir.Value { return d.add(a, d.Mul(d.identity(a), 3)) }
	for _, dtype := range bothFields {
		for flags := range 32 {
			spec := ir.SolveSpec{Left: flags&1 != 0, Lower: flags&2 != 0, UnitDiagonal: flags&4 != 0, Transpose: flags&8 != 0, Conjugate: flags&16 != 0}
			check(t, fmt.Sprint(spec, dtype), func(d deriver, x values) values { return one(d.solve(spec, dominant(d, x[0]), x[1])) },
				s.of(dtype, 2, 3, 3), s.of(dtype, 2, 3, 3))
		}
		check(t, fmt.Sprint("cholesky/", dtype), func(d deriver, x values) values {
			return values{d.Op(ir.Cholesky, ir.CholeskySpec{Lower: true}, dominant(d, x[0])), d.Op(ir.Cholesky, ir.CholeskySpec{Lower: false}, dominant(d, x[0]))}
		}, s.of(dtype, 2, 3, 3))
	}
}

func TestFactorisations(t *testing.T) {
	s := newSampler(7)
	factor := func(d deriver, spec ir.LinalgSpec, x ...*ir.Value) values { return d.Emit(ir.Linalg, spec, x) }
	// Vectors have an arbitrary phase, which this does not depend on.
	weighted := func(d deriver, u, weights, vh *ir.Value) *ir.Value {
		return d.matmul(d.Mul(u, d.byColumn(d.Apply(ir.Sin, weights), u)), vh)
	}
	qr := func(d deriver, x values) values {
		m, n := dims(x[0])
		packed := factor(d, ir.LinalgSpec{Routine: ir.QR}, x[0])
		q := factor(d, ir.LinalgSpec{Routine: ir.HouseholderProduct}, d.corner(packed[0], m, min(m, n)), packed[1])[0]
		return values{q, d.triangle(ir.LE, packed[0]), packed[0], packed[1]}
	}
	for _, dtype := range bothFields {
		for _, size := range [][2]int{{3, 3}, {4, 2}, {2, 4}} {
			name, a := fmt.Sprint("/", dtype, size), s.of(dtype, 2, size[0], size[1])
			check(t, "lu"+name, func(d deriver, x values) values { return factor(d, ir.LinalgSpec{Routine: ir.LU}, x[0]) }, a)
			check(t, "qr"+name, qr, a)
			check(t, "svd"+name, func(d deriver, x values) values {
				svd := factor(d, ir.LinalgSpec{Routine: ir.SVD, Vectors: true}, x[0])
				return values{weighted(d, svd[1], svd[0], svd[2]), factor(d, ir.LinalgSpec{Routine: ir.SVD}, x[0])[0]}
			}, a)
		}
		check(t, fmt.Sprint("householder/", dtype), func(d deriver, x values) values {
			return factor(d, ir.LinalgSpec{Routine: ir.HouseholderProduct}, x...)
		}, s.of(dtype, 2, 4, 3), s.of(dtype, 2, 2))
		for _, lower := range []bool{false, true} {
			check(t, fmt.Sprint("eigh/", dtype, lower), func(d deriver, x values) values {
				eigh := factor(d, ir.LinalgSpec{Routine: ir.Eigh, Lower: lower}, x[0])
				return values{eigh[1], weighted(d, eigh[0], eigh[1], d.adjoint(eigh[0]))}
			}, s.of(dtype, 2, 3, 3))
		}
	}

	// At the identity no reflection happens, and the change of Q is the skew-symmetric one.
	eye := array.From([]float64{1, 0, 0, 1}, 2, 2)
	got := run(t, forwardOf(program([]*array.Array{eye}, qr)), eye, array.From([]float64{1, 2, 3, 4}, 2, 2))
	requireClose(t, "qr of the identity", got, []*array.Array{array.From([]float64{0, -3, 3, 0}, 2, 2), array.From([]float64{1, 5, 0, 4}, 2, 2)}, 1e-15)
}
