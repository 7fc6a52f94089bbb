package live

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// mapped gives the prefixes that an op needs of its first operands, if they follow from out, those of its result, alone.
func mapped(op *ir.Op, out []prefix) [][]prefix {
	if op.Kind.Elementwise() {
		return ir.Repeat(out, len(op.Args))
	}
	switch op.Kind {
	case ir.Concat:
		axis, start := op.Axis(), 0
		return ir.Each(op.Args, func(x *ir.Value) []prefix {
			part := ir.With(out, axis, out[axis].times(1, -start))
			start += x.Shape[axis]
			return part
		})
	case ir.Gather:
		return gathered(op, out)
	case ir.ReduceWindow:
		return ir.Repeat(slid(op.Attr.(ir.Window), out), len(op.Results))
	case ir.Conv, ir.WordConv:
		return [][]prefix{slices.Concat(out[:1], slid(op.Attr.(ir.ConvSpec).Window, out[1:]))}
	case ir.Bitcast, ir.Words, ir.InMemory, ir.Reshape, ir.Broadcast, ir.Transpose, ir.Reverse, ir.Slice, ir.DynamicSlice:
		return [][]prefix{viewed(op, out)}
	default:
		return nil
	}
}

func viewed(op *ir.Op, out []prefix) []prefix {
	x, v, in := op.Args[0], op.Results[0], slices.Clone(out)
	switch op.Kind {
	case ir.Reshape:
		return reshaped(v.Shape, x.Shape, out)
	case ir.Broadcast:
		return ir.Pick(out, op.Attr.(ir.BroadcastSpec).Axes)
	case ir.Transpose:
		return ir.Pick(out, ir.Inverse(op.Permutation()))
	case ir.Reverse:
		for _, axis := range op.Axes() {
			in[axis] = nil
		}
	case ir.Slice:
		spec := op.Attr.(ir.SliceSpec)
		for axis, stride := range spec.Stride {
			in[axis] = out[axis].times(stride, spec.Start[axis]+1-stride)
		}
	default: // it keeps the axes whose size it keeps
		for axis := range min(x.Rank(), v.Rank()) {
			if x.Shape[axis] != v.Shape[axis] {
				in[axis] = nil
			}
		}
	}
	return in
}

// reshaped gives prefixes in one shape that cover those in another. A prefix of the first axis of a run is one of the whole run.
func reshaped(from, to []int, prefixes []prefix) []prefix {
	result := make([]prefix, len(to))
	for _, run := range ir.Runs(from, to) {
		result[run.To[0]] = prefixes[run.From[0]].times(array.Count(ir.Pick(from, run.From[1:])), 0).over(array.Count(ir.Pick(to, run.To[1:])))
	}
	return result
}

// slid gives the prefixes that the first windows cover.
func slid(w ir.Window, out []prefix) []prefix {
	in := make([]prefix, len(w.Size))
	for axis, size := range w.Size {
		in[axis] = out[axis].times(w.Stride[axis], (size-1)*w.Dilation[axis]+1-w.Stride[axis])
	}
	return in
}

func gathered(op *ir.Op, out []prefix) [][]prefix {
	x, spec := op.Args[0], op.Attr.(ir.GatherSpec)
	in, indices := make([]prefix, x.Rank()), ir.Pick(out, ir.OtherAxes(len(out), spec.WindowAxes))
	indices = slices.Insert(indices, spec.VectorAxis, nil)
	for i, axis := range spec.SpannedAxes(x.Rank()) {
		if !slices.Contains(spec.IndexedAxes, axis) {
			in[axis] = out[spec.WindowAxes[i]]
		}
	}
	for i, axis := range spec.OperandBatchAxes {
		in[axis] = indices[spec.IndexBatchAxes[i]]
	}
	return [][]prefix{in, indices}
}
