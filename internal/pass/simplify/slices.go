package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.Slice] = func(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
		return s.slice(args[0], boxOf(attr.(ir.SliceSpec)))
	}
	rules[ir.Pad] = simplifyPad
	rules[ir.Concat] = simplifyConcat
}

// box is a Slice, told by the size of its result.
type box struct{ start, size, stride []int }

func denseBox(start, size []int) box { return box{start, size, ir.Repeat(1, len(size))} }

func boxOf(spec ir.SliceSpec) box {
	size := make([]int, len(spec.Start))
	for i, stride := range spec.Stride {
		size[i] = (spec.Limit[i] - spec.Start[i] + stride - 1) / stride
	}
	return box{spec.Start, size, spec.Stride}
}

// limit is one past the last index that the box takes on an axis.
func (b box) limit(axis int) int { return b.start[axis] + (b.size[axis]-1)*b.stride[axis] + 1 }

func (b box) spec() ir.SliceSpec {
	spec := ir.SliceSpec{Start: b.start, Limit: make([]int, len(b.size)), Stride: slices.Clone(b.stride)}
	for axis, size := range b.size {
		spec.Limit[axis] = b.limit(axis)
		if size == 1 {
			spec.Stride[axis] = 1
		}
	}
	return spec
}

// slice takes a box, which is not empty, as near to the source of x as it can.
func (s *simplifier) slice(x *ir.Value, b box) *ir.Value {
	if slices.Equal(b.size, x.Shape) {
		return x
	}
	if source, axes := origin(x); axes != nil {
		return s.sliceSpread(source, axes, b)
	}
	var simpler *ir.Value
	switch {
	case x.Is(ir.Slice):
		first := x.Op.Attr.(ir.SliceSpec)
		both := box{slices.Clone(first.Start), b.size, slices.Clone(first.Stride)}
		for axis, stride := range b.spec().Stride {
			both.start[axis] += b.start[axis] * first.Stride[axis]
			both.stride[axis] *= stride
		}
		return s.slice(x.Op.Args[0], both)
	case x.Is(ir.Iota):
		if axis := x.Op.Attr.(ir.IotaSpec).Axis; b.limit(axis) == b.size[axis] {
			return s.op(ir.Iota, ir.IotaSpec{Type: array.Of(x.DType, b.size...), Axis: axis})
		}
	case x.Is(ir.Concat):
		simpler = s.sliceConcat(x.Op, b)
	case x.Is(ir.Pad):
		simpler = s.slicePad(x.Op, b)
	}
	if simpler != nil {
		return simpler
	}
	return s.keep(ir.Slice, b.spec(), x)
}

func (s *simplifier) sliceSpread(source *ir.Value, axes []int, b box) *ir.Value {
	inner := denseBox(make([]int, len(axes)), ir.Repeat(1, len(axes)))
	for i, axis := range axes {
		if axis != dropped {
			inner.start[i], inner.size[i], inner.stride[i] = b.start[axis], b.size[axis], b.stride[axis]
		}
		if inner.size[i] == 1 {
			axes[i] = dropped
		}
	}
	return s.spread(s.slice(source, inner), b.size, axes)
}

// sliceConcat takes a box that lies within one operand.
func (s *simplifier) sliceConcat(concat *ir.Op, b box) *ir.Value {
	axis, offset := concat.Axis(), 0
	for _, part := range concat.Args {
		if b.start[axis] >= offset && b.limit(axis) <= offset+part.Shape[axis] {
			b.start = ir.With(b.start, axis, b.start[axis]-offset)
			return s.slice(part, b)
		}
		offset += part.Shape[axis]
	}
	return nil
}

// slicePad takes a box that holds only padding, or none.
func (s *simplifier) slicePad(pad *ir.Op, b box) *ir.Value {
	x, spec := pad.Args[0], pad.Attr.(ir.PadSpec)
	inner, inside := box{slices.Clone(b.start), b.size, b.spec().Stride}, true
	for axis, dim := range x.Shape {
		step := spec.Interior[axis] + 1
		start, limit, length := b.start[axis]-spec.Low[axis], b.limit(axis)-spec.Low[axis], (dim-1)*step+1
		if limit <= 0 || start >= length {
			return s.splat(pad.Args[1], b.size)
		}
		inside = inside && start >= 0 && limit <= length && start%step == 0 && (b.size[axis] == 1 || b.stride[axis]%step == 0)
		inner.start[axis], inner.stride[axis] = start/step, max(inner.stride[axis]/step, 1)
	}
	if !inside {
		return nil
	}
	return s.slice(x, inner)
}

func simplifyPad(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	x, fill, spec := args[0], args[1], attr.(ir.PadSpec)
	start, shape := make([]int, x.Rank()), make([]int, x.Rank())
	crops, solid := true, true
	for axis, dim := range x.Shape {
		gaps := max(dim-1, 0) * spec.Interior[axis]
		start[axis], shape[axis] = -spec.Low[axis], spec.Low[axis]+dim+gaps+spec.High[axis]
		solid = solid && gaps == 0
		crops = crops && spec.Low[axis] <= 0 && spec.High[axis] <= 0
	}
	switch {
	case isEmpty(x) || repeated(x) == fill:
		return s.splat(fill, shape)
	case solid && crops:
		return s.slice(x, denseBox(start, shape))
	case solid && x.Is(ir.Pad) && x.Op.Args[1] == fill:
		first := x.Op.Attr.(ir.PadSpec)
		both := ir.PadSpec{Low: slices.Clone(spec.Low), High: slices.Clone(spec.High), Interior: first.Interior}
		for axis := range shape {
			if first.Low[axis] < 0 || first.High[axis] < 0 {
				return nil // What the first has cropped would come back.
			}
			both.Low[axis] += first.Low[axis]
			both.High[axis] += first.High[axis]
		}
		return s.op(ir.Pad, both, x.Op.Args[0], fill)
	}
	return nil
}

func simplifyConcat(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	axis := int(attr.(ir.Axis))
	var parts []*ir.Value
	length := 0
	for _, x := range args {
		if isEmpty(x) {
			continue
		}
		length += x.Shape[axis]
		if n := len(parts); n > 0 && adjacent(parts[n-1], x, axis) {
			b := boxOf(parts[n-1].Op.Attr.(ir.SliceSpec))
			b.size[axis] += x.Shape[axis]
			x, parts = s.slice(x.Op.Args[0], b), parts[:n-1]
		}
		parts = append(parts, x)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	if scalar := repeated(parts[0]); scalar != nil && all(parts, func(v *ir.Value) bool { return repeated(v) == scalar }) {
		return s.splat(scalar, ir.With(parts[0].Shape, axis, length))
	}
	return s.keep(ir.Concat, ir.Axis(axis), parts...)
}

// adjacent reports whether x and y are slices of one array, and y continues x along the axis.
func adjacent(x, y *ir.Value, axis int) bool {
	if !x.Is(ir.Slice) || !y.Is(ir.Slice) || x.Op.Args[0] != y.Op.Args[0] {
		return false
	}
	a, b := x.Op.Attr.(ir.SliceSpec), y.Op.Attr.(ir.SliceSpec)
	return a.Stride[axis] == 1 && slices.Equal(a.Stride, b.Stride) && slices.Equal(ir.With(a.Start, axis, a.Limit[axis]), b.Start)
}
