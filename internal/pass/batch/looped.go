package batch

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// looped returns the rule that runs an op once for each live lane, in order.
func looped(cause string) rule {
	return func(l *lowering, op *ir.Op, _ []*val) []*val {
		if l.inner && l.frame.mask == nil {
			return l.inLanes(op)
		}
		return l.laneByLane(op, cause)
	}
}

func (l *lowering) laneByLane(op *ir.Op, cause string) []*val {
	// Printing or failing lane by lane is expected, and so is no fallback.
	if l.Looped != nil && !op.HasRole(ir.RolePrint) && !op.Fails() {
		l.Looped(op, cause)
	}
	inputs := l.stackedInputs(op)
	paths := ir.Each(inputs, func(input *ir.Value) *ir.Value { return l.path(l.frame, l.vals[input].home) })
	run := func(row *ir.Value, results []*ir.Value) []*ir.Value {
		for i, input := range inputs {
			source := row
			if paths[i] != nil {
				source = l.RowAt(paths[i], row)
			}
			l.Bind(inputs[i:i+1], []*ir.Value{l.RowAt(l.vals[input].data, source)})
		}
		l.Visit(op)
		written := l.LookupAll(op.Results)
		for i, x := range written {
			written[i] = l.SetRowAt(results[i], row, x)
		}
		return written
	}
	end := l.liveRows()
	return l.bareAll(l.While(prepend(l.Scalar(array.Int32, 0), dataOf(ir.Each(op.Results, l.blank))),
		func(p []*ir.Value) *ir.Value { return l.Compare(ir.LT, p[0], end) },
		func(p []*ir.Value) []*ir.Value {
			next := l.Apply(ir.Add, p[0], l.Scalar(array.Int32, 1))
			if l.frame.mask == nil {
				return prepend(next, run(p[0], p[1:]))
			}
			return prepend(next, l.If(l.RowAt(l.frame.mask, p[0]),
				func() []*ir.Value { return run(p[0], p[1:]) },
				func() []*ir.Value { return p[1:] }))
		})[1:])
}
