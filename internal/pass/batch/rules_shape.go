package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

func (l *lowering) broadcast(op *ir.Op, args []*val) *val {
	spec := op.Attr.(ir.BroadcastSpec)
	if op.Results[0].Len() == 1 {
		return l.reshaped(args[0], spec.Shape)
	}
	return l.local(l.Broadcast(l.rows(args[0]), prepend(l.frame.size, spec.Shape), prepend(0, ir.ShiftAxes(spec.Axes))))
}

func (l *lowering) reshape(op *ir.Op, args []*val) *val {
	return l.reshaped(args[0], op.Attr.(ir.Shape))
}

// reshaped leaves x where it lies, since that costs nothing and a lane may read little of it.
func (l *lowering) reshaped(x *val, shape []int) *val {
	data := l.Reshape(x.data, prepend(x.home.size, shape)...)
	return &val{data: data, home: x.home, bare: x.bare, previous: x, reshapes: x, rowsOf: x.rowsOf}
}

func (l *lowering) transpose(op *ir.Op, args []*val) *val {
	return l.local(l.Transpose(l.rows(args[0]), prepend(0, ir.ShiftAxes(op.Permutation()))...))
}

func (l *lowering) reverse(op *ir.Op, args []*val) *val {
	return l.local(l.Op(ir.Reverse, ir.AxisList(ir.ShiftAxes(op.Axes())), l.rows(args[0])))
}

func (l *lowering) slice(op *ir.Op, args []*val) *val {
	x, spec := args[0], op.Attr.(ir.SliceSpec)
	if l.remote(x) {
		box := make([]int, len(spec.Start))
		for axis, start := range spec.Start {
			box[axis] = spec.Limit[axis] - start
		}
		x = l.window(x, ir.Each(spec.Start, func(start int) *val { return invariant(l.Scalar(array.Int64, float64(start))) }), box)
		spec.Start, spec.Limit = make([]int, len(box)), box
	}
	spec = ir.SliceSpec{Start: prepend(0, spec.Start), Limit: prepend(l.frame.size, spec.Limit), Stride: prepend(1, spec.Stride)}
	return l.local(l.Op(ir.Slice, spec, l.rows(x)))
}

func (l *lowering) pad(op *ir.Op, args []*val) *val {
	x, fill, spec := args[0], args[1], op.Attr.(ir.PadSpec)
	batched := ir.PadSpec{Low: prepend(0, spec.Low), High: prepend(0, spec.High), Interior: prepend(0, spec.Interior)}
	if !fill.stacked() {
		return l.bare(l.Op(ir.Pad, batched, l.rows(x), fill.data))
	}
	padded := l.Op(ir.Pad, batched, l.rows(x), l.Scalar(x.data.DType, 0))
	inside := l.Op(ir.Pad, spec, l.Full(array.Of(array.Bool, x.shape()...), 1), l.Scalar(array.Bool, 0))
	return l.local(l.Apply(ir.Select, l.rows(invariant(inside)), padded, l.spread(fill, inside.Shape)))
}

// spread broadcasts each lane's scalar to a shape.
func (l *lowering) spread(scalar *val, shape []int) *ir.Value {
	return l.Broadcast(l.rows(scalar), prepend(l.frame.size, shape), []int{0})
}

// extent drops an unfilled Extent, whose undefined elements may as well be the operand's.
func (l *lowering) extent(op *ir.Op, args []*val) *val {
	if len(args) == 2 {
		return l.buffer(args[0], false)
	}
	return l.bare(l.filled(args[0], op.Axis(), args[1], args[2]))
}

func (l *lowering) filled(x *val, axis int, length, fill *val) *ir.Value {
	if !length.stacked() && !fill.stacked() && l.Treatment != Mask {
		return l.Op(ir.Extent, ir.Axis(axis+1), l.rows(x), length.data, fill.data)
	}
	positions := l.Iota(l.stackedType(array.Of(array.Int32, x.shape()...)), axis+1)
	return l.Apply(ir.Select, l.Compare(ir.LT, positions, l.spread(length, x.shape())), l.rows(x), l.spread(fill, x.shape()))
}

// compact sorts each lane's true positions to the front.
func (l *lowering) compact(_ *ir.Op, args []*val) []*val {
	keep := l.Convert(l.filled(args[0], 0, args[1], invariant(l.Scalar(array.Bool, 0))), array.Int32)
	first := l.Region(slices.Repeat([]array.Type{array.Of(array.Int32)}, 4), func(p []*ir.Value) []*ir.Value {
		return []*ir.Value{l.Compare(ir.GT, p[0], p[1])}
	})
	sorted := l.Emit(ir.Sort, ir.Axis(1), []*ir.Value{keep, l.Iota(keep.Type, 1)}, first)
	return l.bareAll([]*ir.Value{sorted[1], l.Reduce(ir.Add, keep, 1)})
}

func (l *lowering) regathered(op *ir.Op, args []*val) []*val {
	return l.apply(compose.Regathered(op), args)
}
