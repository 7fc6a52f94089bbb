package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.Reshape] = linear(func(s *site, ct *ir.Value) []*ir.Value { return one(s.Reshape(ct, s.x[0].Shape...)) })
	rules[ir.Transpose] = linear(func(s *site, ct *ir.Value) []*ir.Value {
		return one(s.Transpose(ct, ir.Inverse(s.op.Permutation())...))
	})
	rules[ir.Broadcast] = linear(transposeBroadcast)
	rules[ir.Slice] = linear(transposeSlice)
	rules[ir.Pad] = linear(transposePad)
	rules[ir.Concat] = linear(transposeConcat)
	rules[ir.Extent] = linear(transposeExtent)
	rules[ir.Unpad] = linear(transposeUnpad)
	rules[ir.Repad] = linear(transposeRepad)
}

// ranks gives each of the axes its place among them in ascending order.
func ranks(axes []int) []int {
	sorted := slices.Sorted(slices.Values(axes))
	return ir.Each(axes, func(axis int) int { return slices.Index(sorted, axis) })
}

func transposeBroadcast(s *site, ct *ir.Value) []*ir.Value {
	x := s.x[0]
	var kept []int
	for i, axis := range s.op.Attr.(ir.BroadcastSpec).Axes {
		if x.Shape[i] == ct.Shape[axis] {
			kept = append(kept, axis)
		}
	}
	return one(s.Reshape(s.Transpose(s.sum(ct, ir.OtherAxes(ct.Rank(), kept)...), ranks(kept)...), x.Shape...))
}

// dilated is the length that n elements span when they are step apart.
func dilated(n, step int) int { return max((n-1)*step+1, 0) }

func transposeSlice(s *site, ct *ir.Value) []*ir.Value {
	box := s.op.Attr.(ir.SliceSpec)
	spec := ir.PadSpec{Low: box.Start}
	for axis, stride := range box.Stride {
		spec.Interior = append(spec.Interior, stride-1)
		spec.High = append(spec.High, s.x[0].Shape[axis]-box.Start[axis]-dilated(ct.Shape[axis], stride))
	}
	return one(s.Op(ir.Pad, spec, ct, s.Scalar(ct.DType, 0)))
}

func transposePad(s *site, ct *ir.Value) []*ir.Value {
	x, spec := s.x[0], s.op.Attr.(ir.PadSpec)
	return s.eachActive(func(operand int) *ir.Value {
		if operand == 1 {
			isPadding := s.Op(ir.Pad, spec, s.Full(array.Of(array.Bool, x.Shape...), 0), s.Scalar(array.Bool, 1))
			return s.sum(s.Where(isPadding, ct, 0), ir.Axes(ct.Rank())...)
		}
		whole := ct // with zeros for what negative padding cut off
		var box ir.SliceSpec
		for axis, low := range spec.Low {
			whole = s.padAxis(whole, axis, max(-low, 0), max(-spec.High[axis], 0))
			stride := spec.Interior[axis] + 1
			box.Start, box.Stride = append(box.Start, max(low, 0)), append(box.Stride, stride)
			box.Limit = append(box.Limit, max(low, 0)+dilated(x.Shape[axis], stride))
		}
		return s.Op(ir.Slice, box, whole)
	})
}

func transposeConcat(s *site, ct *ir.Value) []*ir.Value {
	axis, start := s.op.Axis(), 0
	cts := make([]*ir.Value, len(s.x))
	for i, x := range s.x {
		if s.active[i] {
			cts[i] = s.SliceAxis(ct, axis, start, start+x.Shape[axis])
		}
		start += x.Shape[axis]
	}
	return cts
}

// zeroPast is x with zeros past a length along an axis.
func (s *site) zeroPast(x *ir.Value, axis int, length *ir.Value) *ir.Value {
	return s.Op(ir.Extent, ir.Axis(axis), x, length, s.Scalar(x.DType, 0))
}

func transposeExtent(s *site, ct *ir.Value) []*ir.Value {
	axis, length := s.op.Axis(), s.x[1]
	return s.eachActive(func(operand int) *ir.Value {
		if operand == 0 {
			return s.zeroPast(ct, axis, length)
		}
		isLive := s.Lt(s.Iota(array.Of(array.Int32, ct.Shape...), axis), length)
		return s.sum(s.Where(isLive, 0, ct), ir.Axes(ct.Rank())...)
	})
}

func transposeUnpad(s *site, ct *ir.Value) []*ir.Value {
	return s.eachActive(func(int) *ir.Value {
		padded := s.Op(ir.Repad, ir.Shape(s.x[0].Shape), ir.With(s.x, 0, ct)...)
		for axis, length := range s.x[1:] {
			padded = s.zeroPast(padded, axis, length)
		}
		return padded
	})
}

func transposeRepad(s *site, ct *ir.Value) []*ir.Value {
	return s.eachActive(func(int) *ir.Value {
		count := s.Scalar(array.Int32, 1)
		for _, length := range s.x[1:] {
			count = s.Mul(count, length)
		}
		dense := s.zeroPast(s.Op(ir.Unpad, nil, ir.With(s.x, 0, ct)...), 0, count)
		return s.padAxis(dense, 0, 0, s.x[0].Len()-dense.Len())
	})
}
