package compiler

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
)

// sum adds up x along an axis of a run-time length.
func (p *openProgram) sum(x *ir.Value, axis int, length *ir.Value) *ir.Value {
	return p.Reduce(ir.Add, p.fill(x, axis, length, 0), axis)
}

func (p *openProgram) along(reduced *ir.Value, shape []int, axis int) *ir.Value {
	return p.Broadcast(reduced, shape, ir.OtherAxes(len(shape), []int{axis}))
}

// normalise has the form of a layer norm, and is exact.
func (p *openProgram) normalise(x *ir.Value) *ir.Value {
	last := x.Rank() - 1
	centred := p.Sub(x, p.along(p.Reduce(ir.Max, x, last), x.Shape, last))
	return p.Do(ir.Rem, p.Add(centred, p.along(p.Reduce(ir.Add, p.Abs(centred), last), x.Shape, last)), 3)
}

// attend has the form of attention over [batch, heads, length, size], and is exact.
func (p *openProgram) attend(q, k, v, length *ir.Value) *ir.Value {
	batch := []int{0, 1}
	scores := p.Op(ir.Dot, ir.DotSpec{LeftBatch: batch, RightBatch: batch, LeftContract: []int{3}, RightContract: []int{3}}, q, k)
	most := p.Reduce(ir.Max, p.fill(scores, 3, length, math.Inf(-1)), 3)
	weights := p.Do(ir.Max, p.Sub(scores, p.along(most, scores.Shape, 3)), -7)
	weights = p.Do(ir.Rem, p.Add(weights, p.along(p.sum(weights, 3, length), scores.Shape, 3)), 4)
	return p.Op(ir.Dot, ir.DotSpec{LeftBatch: batch, RightBatch: batch, LeftContract: []int{3}, RightContract: []int{2}},
		p.fill(weights, 3, length, 0), p.fill(v, 2, length, 0))
}

// encoder is a layer of a transformer. batch is a dimension.
func encoder(batch, heads, size int) func(p *openProgram) values {
	return func(p *openProgram) values {
		width := heads * size
		x := p.input(array.Float32, batch, len0, width)
		split := func() *ir.Value {
			y := p.Do(ir.Rem, matmul(p.IR(), x, p.weight(width, width)), 3)
			return p.Transpose(p.Reshape(y, x.Shape[0], x.Shape[1], heads, size), 0, 2, 1, 3)
		}
		y := p.Reshape(p.Transpose(p.attend(split(), split(), split(), p.lengths[0]), 0, 2, 1, 3), x.Shape...)
		y = p.normalise(p.Add(x, matmul(p.IR(), y, p.weight(width, width))))
		return values{p.output(y, batch, len0, width), p.output(p.sum(y, 1, p.lengths[0]), batch, width)}
	}
}

func TestOpenEncoder(t *testing.T) {
	newOpen([]int{32}, encoder(1, 4, 16)).check(t, "one", []int{0}, []int{1}, []int{17}, []int{19}, []int{32})
	newOpen([]int{256}, encoder(1, 4, 8)).check(t, "long", []int{129}, []int{200})
	newOpen([]int{32, 16}, encoder(len1, 4, 8)).check(t, "batch", []int{17, 1}, []int{23, 3}, []int{5, 0}, []int{32, 16})
}

// decoder is a step of attention for so many queries, whose caches grow by a row. batch is a dimension.
func decoder(batch, queries int, dtype array.DType, scatters bool) func(p *openProgram) values {
	const heads, size = 3, 40
	return func(p *openProgram) values {
		n, zero := p.lengths[0], p.dim(0)
		total := p.Add(n, 1)
		extend := func() *ir.Value {
			past, row := p.input(dtype, batch, heads, len0, size), p.input(dtype, batch, heads, 1, size)
			room := ir.With(past.Shape, 2, past.Shape[2]+1)
			if !scatters {
				return p.Op(ir.DynamicUpdateSlice, nil, p.PadTo(p.Op(ir.Extent, ir.Axis(2), past, n), room), row, zero, zero, n, zero)
			}
			// The second update lies past the length.
			places := p.Stack(values{p.Do(ir.Div, n, 2), total})
			spec := ir.ScatterSpec{Indexing: ir.Indexing{WindowAxes: []int{0, 1, 3}, CollapsedAxes: []int{2}, IndexedAxes: []int{2}, VectorAxis: 1}}
			return p.Emit(ir.Scatter, spec, values{p.PadTo(p.fill(p.Neg(past), 2, n, 0), room), places, p.Concat(2, row, row)}, p.Combiner(ir.Add, dtype))[0]
		}
		k, v := extend(), extend()
		y := p.attend(p.input(array.Float32, batch, heads, queries, size), p.Convert(k, array.Float32), p.Convert(v, array.Float32), total)
		present := func(x *ir.Value) *ir.Value { return p.unpad(x, p.dim(batch), p.dim(heads), total, p.dim(size)) }
		return values{p.output(y, batch, heads, queries, size), present(k), present(v)}
	}
}

func TestOpenDecoder(t *testing.T) {
	for _, scatters := range []bool{false, true} {
		for _, c := range []struct {
			batch, queries int
			dtype          array.DType
		}{{1, 1, array.Float32}, {1, 3, array.Int8}, {len1, 9, array.Float32}, {1, 9, array.Float16}} {
			p := newOpen([]int{64, 3}, decoder(c.batch, c.queries, c.dtype, scatters))
			p.check(t, fmt.Sprint(c, scatters), []int{0, 1}, []int{33, 2}, []int{47, 0}, []int{64, 3})
			if placement := fuse.Place(prepare(p.f, Options{})); len(placement.Dense) < 6 {
				t.Errorf("%v %t: only %d values stay in the caller's arrays:\n%v", c, scatters, len(placement.Dense), placement)
			}
		}
	}
}

// A sum this long is done in slices.
func TestOpenDecoderWithALongPast(t *testing.T) {
	newOpen([]int{8192}, decoder(1, 2, array.Float32, false)).check(t, "long", []int{4095}, []int{4100})
}

// convolve slides a filter of three over the last axes of x, whose features come first, and returns their new lengths too.
func (p *openProgram) convolve(x *ir.Value, lengths values, features, stride, dilation int) (*ir.Value, values) {
	n := len(lengths)
	for i, length := range lengths {
		x = p.fill(x, 2+i, length, 0)
	}
	w := ir.Window{
		Size: ir.Repeat(3, n), Stride: ir.Repeat(stride, n), Low: ir.Repeat(dilation, n), High: ir.Repeat(dilation, n),
		BaseDilation: ir.Repeat(1, n), Dilation: ir.Repeat(dilation, n),
	}
	spec := ir.ConvSpec{Window: w, Input: ir.Axes(n + 2), Kernel: ir.Axes(n + 2), Output: ir.Axes(n + 2), FeatureGroups: 1, BatchGroups: 1}
	y := p.Op(ir.Conv, spec, x, p.weight(append([]int{features, x.Shape[1]}, w.Size...)...))
	return p.Do(ir.Rem, y, 5), ir.Each(lengths, func(length *ir.Value) *ir.Value { return p.Do(ir.Div, p.Add(length, stride-1), stride) })
}

func convolutions(batch, features int, spatial ...int) func(p *openProgram) values {
	return func(p *openProgram) values {
		x := p.input(array.Float32, append([]int{batch, 3}, spatial...)...)
		x, lengths := p.convolve(x, ir.Each(spatial, p.dim), features, 2, 1)
		y, _ := p.convolve(x, lengths, features, 1, 2)
		y, _ = p.convolve(p.Add(x, y), lengths, 5, 1, 1)
		return values{p.unpad(y, append(values{p.dim(batch), p.dim(5)}, lengths...)...)}
	}
}

func TestOpenConvolutions(t *testing.T) {
	newOpen([]int{1024}, convolutions(1, 24, len0)).check(t, "1-D", []int{0}, []int{1}, []int{513}, []int{1024})
	newOpen([]int{32, 16}, convolutions(2, 16, len0, len1)).check(t, "2-D", []int{17, 9}, []int{1, 16}, []int{32, 16})
	newOpen([]int{16, 16}, convolutions(len1, 8, len0, 6)).check(t, "batch", []int{9, 1}, []int{16, 5})
}

// A transposed convolution is a convolution and then such a shuffle. Here it costs no pass over memory.
func TestFeaturesBecomePositionsWithChannelsLast(t *testing.T) {
	for _, spatial := range [][]int{{len0}, {len0, len1}} {
		p := newOpen([]int{32, 16}, func(p *openProgram) values {
			x, lengths := p.convolve(p.input(array.Float32, append([]int{2, 3}, spatial...)...), ir.Each(spatial, p.dim), 32, 1, 1)
			if len(spatial) == 1 {
				x = p.Reshape(p.Transpose(p.Reshape(x, 2, 2, 16, 32), 0, 2, 3, 1), 2, 16, 64)
			} else {
				x = p.Reshape(p.Transpose(p.Reshape(x, 2, 2, 2, 8, 32, 16), 0, 3, 4, 1, 5, 2), 2, 8, 64, 32)
			}
			y, lengths := p.convolve(x, ir.Each(lengths, func(n *ir.Value) *ir.Value { return p.Mul(n, 2) }), x.Shape[1], 1, 1)
			return values{p.unpad(p.Add(x, y), append(values{p.dim(2), p.dim(x.Shape[1])}, lengths...)...)}
		})
		p.check(t, "shuffle", []int{17, 9})
		moves := 0
		for op := range prepare(p.f, Options{}).Body.All() {
			if op.Kind == ir.Transpose && op.Permutation()[op.Args[0].Rank()-1] != op.Args[0].Rank()-1 {
				moves++
			}
		}
		if moves != 2 {
			t.Errorf("%d transposes move the last axis, and only those of the input and the result should", moves)
		}
	}
}

func TestOpenSums(t *testing.T) {
	for _, bound := range []int{21, 4096, 40000} {
		for _, dtype := range []array.DType{array.Float32, array.Int64} {
			p := newOpen([]int{bound}, func(p *openProgram) values {
				x, y, n := p.input(dtype, 5, len0), p.input(dtype, len0, 7), p.lengths[0]
				product := matmul(p.IR(), p.fill(x, 1, n, 0), p.fill(y, 0, n, 0))
				return values{product, p.sum(x, 1, n), p.Reduce(ir.Add, p.fill(y, 0, n, 0), 0, 1), p.Reduce(ir.Max, p.fill(y, 0, n, 9), 0)}
			})
			p.check(t, fmt.Sprint(bound, dtype), []int{0}, []int{3}, []int{bound/2 + 1}, []int{bound})
		}
	}
}

// Each sum and each Pad has taken over its Extents, attention is chained, and no loop over a bound is left.
func TestWorkFollowsTheLengths(t *testing.T) {
	const bound = 160 // which divides no other size
	for name, p := range map[string]*openProgram{
		"encoder":      newOpen([]int{bound, 16}, encoder(len1, 4, 8)),
		"decoder":      newOpen([]int{bound}, decoder(1, 3, array.Float32, false)),
		"convolutions": newOpen([]int{bound, bound}, convolutions(1, 8, len0, len1)),
	} {
		for op := range fuse.Place(prepare(p.f, Options{})).Func.Body.All() {
			if op.Kind == ir.Extent {
				t.Errorf("%s: an Extent of a %v is left", name, op.Results[0].Type)
			}
		}
		steps := planOf(p.f).Steps
		if name == "encoder" && !hasChain(steps) {
			t.Error("attention is not chained")
		}
		for _, s := range steps {
			if s.Kind == plan.Copy && s.Reads[0].Bytes >= bound {
				t.Errorf("%s: %d bytes are copied", name, s.Reads[0].Bytes)
			}
			for _, n := range s.Nests {
				if slices.ContainsFunc(n.Atoms, func(v *kir.Atom) bool { return v.IsVar() && v.Steps()%(bound/2) == 0 && v.Limit == nil }) {
					t.Errorf("%s: a loop has no limit:\n%v", name, n)
				}
			}
		}
	}
}

func TestOpenResultsDoNotDependOnThreads(t *testing.T) {
	p := newOpen([]int{256, 16}, encoder(len1, 4, 16))
	inputs, _ := p.inputs([]int{150, 2})
	inputs[1] = filled(inputs[1].Type, func(i int) float64 { return math.Sin(float64(i)) })
	var all [][][]byte
	for _, threads := range []int{1, 2} {
		e, results := compiled(t, p.f, Options{Threads: threads})
		if err := e.Run(context.Background(), bytesOf(inputs), bytesOf(results)); err != nil {
			t.Fatal(err)
		}
		all = append(all, bytesOf(results))
	}
	if !slices.EqualFunc(all[0], all[1], bytes.Equal) {
		t.Error("one thread and two give different bits")
	}
}

func TestOpenQuantisedConvolution(t *testing.T) {
	p := newOpen([]int{32, 16}, func(p *openProgram) values {
		codes, lengths := p.input(array.Uint8, 1, 8, len0, len1), p.lengths
		x := p.Mul(p.Sub(p.Convert(codes, array.Float32), 3), 0.5)
		ones := []int{1, 1}
		w := ir.Window{Size: []int{3, 3}, Stride: ones, Low: ones, High: ones, BaseDilation: ones, Dilation: ones}
		spec := ir.ConvSpec{Window: w, Input: ir.Axes(4), Kernel: ir.Axes(4), Output: ir.Axes(4), FeatureGroups: 1, BatchGroups: 1}
		filter := p.Mul(p.Convert(p.Constant(small(1, array.Int8, 20, 8, 3, 3)), array.Float32), 0.25)
		return values{p.output(p.Op(ir.Conv, spec, p.fill(p.fill(x, 2, lengths[0], 0), 3, lengths[1], 0), filter), 1, 20, len0, len1)}
	})
	p.check(t, "int8", []int{17, 9}, []int{32, 16})
	kinds := ir.Each(fuse.Place(prepare(p.f, Options{})).Func.Body.Ops, func(op *ir.Op) ir.Kind { return op.Kind })
	if !slices.Contains(kinds, ir.WordConv) || slices.Contains(kinds, ir.Extent) {
		t.Errorf("the codes are not multiplied as they are: %v", kinds)
	}
}

func TestOpenArgmax(t *testing.T) {
	p := newOpen([]int{64}, func(p *openProgram) values {
		x, n := p.input(array.Float32, 5, len0), p.lengths[0]
		x = p.Where(p.Lt(x, 3), math.Inf(-1), x)
		scalars := []array.Type{array.Of(array.Float32), array.Of(array.Int32)}
		combiner := p.Region(slices.Concat(scalars, scalars), func(v values) values {
			beats := p.Apply(ir.Or, p.Compare(ir.GT, v[0], v[2]), p.Compare(ir.NE, v[0], v[0]))
			wins := p.Apply(ir.Or, beats, p.Apply(ir.And, p.Compare(ir.EQ, v[0], v[2]), p.Compare(ir.LT, v[1], v[3])))
			return values{p.Apply(ir.Select, beats, v[0], v[2]), p.Apply(ir.Select, wins, v[1], v[3])}
		})
		positions := p.fill(p.Iota(array.Of(array.Int32, x.Shape...), 1), 1, n, 0)
		return p.Emit(ir.Reduce, ir.AxisList{1}, values{p.fill(x, 1, n, math.Inf(-1)), positions, p.Scalar(array.Float32, math.Inf(-1)), p.dim(0)}, combiner)
	})
	p.check(t, "argmax", []int{0}, []int{2}, []int{37}, []int{64})
	if slices.ContainsFunc(prepare(p.f, Options{}).Body.Ops, func(op *ir.Op) bool { return len(op.Results) > 1 }) {
		t.Error("it has not become reductions with monoids")
	}
}

// Each trip moves the state down, so that an earlier trip needs more of it, and no Extent says how much.
func TestOpenLoopWhoseNeedsGrow(t *testing.T) {
	p := newOpen([]int{64, 16}, func(p *openProgram) values {
		x := p.input(array.Float32, len0, 40)
		more := func(state values) *ir.Value { return p.Lt(state[0], p.lengths[1]) }
		y := p.While(values{p.dim(0), x}, more, func(state values) values {
			return values{p.Add(state[0], 1), p.PadTo(p.Add(p.SliceAxis(state[1], 0, 1, 64), 1), x.Shape)}
		})[1]
		return values{p.unpad(y, p.Sub(p.lengths[0], p.lengths[1]), p.dim(40))}
	})
	p.check(t, "shift", []int{40, 0}, []int{40, 11}, []int{64, 16})
}

func TestOpenCopiesKeepToTheLengths(t *testing.T) {
	p := newOpen([]int{64, 16}, func(p *openProgram) values {
		x, zero := p.Neg(p.input(array.Float32, len1, 3, len0)), p.dim(0)
		updated := p.Op(ir.DynamicUpdateSlice, nil, x, p.SliceAxis(p.Abs(x), 1, 0, 1), zero, p.Do(ir.Rem, p.lengths[0], 3), zero)
		looped := p.While(values{zero, x}, func(state values) *ir.Value { return p.Lt(state[0], p.lengths[1]) }, func(state values) values {
			return values{p.Add(state[0], 1), p.Sub(x, state[1])}
		})[1]
		return values{p.output(p.Add(p.Add(x, updated), looped), len1, 3, len0)}
	})
	p.check(t, "copies", []int{33, 2}, []int{64, 15})
	if slices.ContainsFunc(planOf(p.f).Steps, func(s *plan.Step) bool { return s.Kind == plan.Copy && s.Reads[0].Bytes > 8 }) {
		t.Errorf("a whole array is copied:\n%v", planOf(p.f))
	}
}
