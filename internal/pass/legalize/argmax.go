package legalize

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// argExtreme turns JAX's argmax or argmin into the extreme value and the least
// index that holds it, where a NaN beats any number. It returns nil for any other Reduce.
func (l *lowering) argExtreme(op *ir.Op, args []*ir.Value) []*ir.Value {
	axes := op.Axes()
	if len(args) != 4 || len(axes) != 1 || op.HasEffects() {
		return nil
	}
	x, positions, initial, firstPosition := args[0], args[1], args[2], args[3]
	monoid, ok := extremeOf(op.Regions[0])
	var length *ir.Value
	if ok && endsIn(x, axes[0], monoid) && endsIn(positions, axes[0], ir.Add) && x.Op.Args[1] == positions.Op.Args[1] {
		length, positions = x.Op.Args[1], positions.Op.Args[0] // No term past the length can beat the first.
	}
	if !ok || !initial.IsIdentity(monoid) || !firstPosition.IsIdentity(ir.Add) || !countsAlong(positions, axes[0]) {
		return nil
	}
	extreme := l.fold(monoid, x, initial, axes)
	holds := l.Compare(ir.EQ, x, l.Broadcast(extreme, x.Shape, ir.OtherAxes(x.Rank(), axes)))
	holds = l.Apply(ir.Or, holds, l.Compare(ir.NE, x, x))
	none := l.Constant(ir.Identity(ir.Min, positions.DType))
	candidates := l.Apply(ir.Select, holds, positions, l.Splat(none, x.Shape))
	if length != nil { // With no terms the answer is 0, which the first still gives.
		candidates = l.Op(ir.Extent, ir.Axis(axes[0]), candidates, l.Apply(ir.Max, length, l.Scalar(array.Int32, 1)), none)
	}
	return []*ir.Value{extreme, l.fold(ir.Min, candidates, none, axes)}
}

// endsIn reports whether v is an Extent along an axis, whose fill is a monoid's identity.
func endsIn(v *ir.Value, axis int, monoid ir.Kind) bool {
	return v.Is(ir.Extent) && v.Op.Axis() == axis && len(v.Op.Args) == 3 && v.Op.Args[2].IsIdentity(monoid)
}

// countsAlong reports whether v holds the integers 0, 1, 2… along an axis that is not empty.
func countsAlong(v *ir.Value, axis int) bool {
	n := v.Shape[axis]
	if !v.DType.Is(array.Integer) || n == 0 {
		return false
	}
	_, most := v.DType.Limits()
	return isIotaAlong(v, axis) && uint64(n-1) <= most || n == 1 && v.IsIdentity(ir.Add)
}

// extremeOf gives Max for the combiner of argmax, and Min for that of argmin.
func extremeOf(combiner *ir.Region) (ir.Kind, bool) {
	x, i, y, j := combiner.Params[0], combiner.Params[1], combiner.Params[2], combiner.Params[3]
	holds := func(direction ir.Direction, a, b *ir.Value) pattern {
		return compares(ir.Comparison{Direction: direction}, a, b)
	}
	for monoid, direction := range map[ir.Kind]ir.Direction{ir.Max: ir.GT, ir.Min: ir.LT} {
		beats := holds(direction, x, y)
		if x.DType.Is(array.Float) {
			beats = commuted(ir.Or, beats, holds(ir.NE, x, x))
		}
		wins := commuted(ir.Or, beats, commuted(ir.And, holds(ir.EQ, x, y), holds(ir.LT, i, j)))
		value, position := combiner.Results[0], combiner.Results[1]
		if (selects(beats, x, y)(value) || selects(wins, x, y)(value)) && selects(wins, i, j)(position) {
			return monoid, true
		}
	}
	return 0, false
}
