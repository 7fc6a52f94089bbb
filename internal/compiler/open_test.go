package compiler

import (
	"fmt"
	"math"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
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

func TestOpenDecoder(t *testing.T) {
	p := newOpen([]int{128}, func(p *openProgram) values {
		total, zero := p.Add(p.lengths[0], 1), p.dim(0)
		extend := func() *ir.Value {
			past := p.Op(ir.Extent, ir.Axis(2), p.input(array.Float32, 1, 3, len0, 16), p.lengths[0])
			return p.Op(ir.DynamicUpdateSlice, nil, p.PadTo(past, []int{1, 3, 129, 16}), p.input(array.Float32, 1, 3, 1, 16), zero, zero, p.lengths[0], zero)
		}
		k, v := extend(), extend()
		y := p.attend(p.input(array.Float32, 1, 3, 3, 16), k, v, total)
		return values{y, p.unpad(k, p.dim(1), p.dim(3), total, p.dim(16)), p.unpad(v, p.dim(1), p.dim(3), total, p.dim(16))}
	})
	p.check(t, "step", []int{0}, []int{64}, []int{77}, []int{128})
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
