package compose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Regathered returns a function of the operands of an Unpad or a Repad, which does its work with a Gather.
// The elements that the op leaves undefined are zeros.
func Regathered(op *ir.Op) *ir.Func {
	b := On(ir.NewBuilder())
	b.Pos = op.Pos
	return b.Finish(op.Kind.String(), b.regathered(op, b.Params(ir.Types(op.Args))))
}

func (b Builder) regathered(op *ir.Op, args []*ir.Value) *ir.Value {
	x, lengths, t := args[0], args[1:], op.Results[0].Type
	if x.Len() == 0 || t.Len() == 0 {
		return b.Full(t, 0)
	}
	positions := array.Of(array.Int32, t.Shape...)
	from, live := b.Full(positions, 0), b.Full(array.Of(array.Bool, t.Shape...), 1)
	if op.Kind == ir.Repad {
		for axis, length := range lengths {
			index := b.Iota(positions, axis)
			from, live = b.Add(b.Mul(from, length), index), b.Apply(ir.And, live, b.Lt(index, length))
		}
	} else {
		rest, count := b.Iota(positions, 0), b.Scalar(array.Int32, 1)
		for axis, stride := range slices.Backward(array.Strides(x.Shape)) {
			radix := b.Do(ir.Max, lengths[axis], 1)
			from, rest = b.Add(from, b.Mul(b.Do(ir.Rem, rest, radix), stride)), b.Do(ir.Div, rest, radix)
			count = b.Mul(count, lengths[axis])
		}
		live = b.Lt(b.Iota(positions, 0), count)
	}
	return b.Apply(ir.Select, live, b.Take(b.Reshape(x, x.Len()), 0, from), b.Full(t, 0))
}
