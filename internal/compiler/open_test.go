package compiler

import (
	"fmt"
	"math"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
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
