package narrow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// quantised is a value written as (codes + shifts) · scales + offsets. All parts have the value's shape.
// They stay apart until they have been cut down to their distinct elements.
type quantised struct {
	codes           *ir.Value // small integers
	shifts, offsets []addend
	scales          []*ir.Value
}

type addend struct {
	value     *ir.Value
	isNegated bool
}

// quantised takes a Float32 or Int32 value apart, or returns nil if it has no such form.
func (n *narrower) quantised(v *ir.Value) *quantised {
	const depth = 16
	return n.parts(v, depth)
}

func (n *narrower) parts(v *ir.Value, depth int) (q *quantised) {
	isInteger := v.DType.Is(array.Integer)
	// Narrower types may wrap or round, so nothing is moved across their arithmetic.
	isWide := v.DType == array.Float32 || v.DType == array.Int32
	switch op := v.Op; {
	case op == nil || !isWide || depth == 0:
	case op.Kind == ir.Convert:
		q = n.parts(op.Args[0], depth-1)
		if q != nil && !n.isSmall(q) {
			q = nil
		}
	case op.Kind == ir.Add, op.Kind == ir.Sub, op.Kind == ir.Mul && !isInteger:
		q = n.partsOfBinary(op, depth-1)
	case op.Kind == ir.Pad, op.Kind == ir.Extent && len(op.Args) == 3:
		q = n.padded(n.parts(op.Args[0], depth-1), op)
	case op.Kind.Has(ir.StaticView) && !isRepeated(v):
		if q = n.parts(op.Args[0], depth-1); q != nil {
			q = q.mapped(func(part *ir.Value) *ir.Value { return n.Op(op.Kind, op.Attr, part) })
		}
	}
	if q == nil && isInteger && !isRepeated(v) && n.rangeOf(v).width() <= bytes.width() {
		return &quantised{codes: v}
	}
	return q
}

// isRepeated reports whether v is a broadcast, which may be a scale or a zero point but is not taken for codes.
func isRepeated(v *ir.Value) bool { return v.Is(ir.Broadcast) }

// isSmall reports whether q is whole numbers that convert exactly.
func (n *narrower) isSmall(q *quantised) bool {
	return q.scales == nil && q.offsets == nil && n.centred(q) != unknown
}

// shiftRange bounds the sum of q's shifts.
func (n *narrower) shiftRange(q *quantised) (total interval) {
	for _, a := range q.shifts {
		r := n.rangeOf(a.value)
		if a.isNegated {
			r = r.negated()
		}
		total = total.plus(r)
		if r == unknown || !total.within(interval{unknown.low / 2, unknown.high / 2}) {
			return unknown
		}
	}
	return total
}

// centred bounds codes + shifts.
func (n *narrower) centred(q *quantised) interval {
	shift := n.shiftRange(q)
	if r := n.rangeOf(q.codes).plus(shift); shift != unknown && r.within(unknown) {
		return r
	}
	return unknown
}

func (n *narrower) partsOfBinary(op *ir.Op, depth int) *quantised {
	x, y := op.Args[0], op.Args[1]
	if op.Kind != ir.Sub && array.Count(n.runsOf(x)) > array.Count(n.runsOf(y)) {
		x, y = y, x
	}
	if array.Count(n.runsOf(y)) == 1 {
		return nil
	}
	q := n.parts(x, depth)
	switch {
	case q == nil || op.Kind == ir.Mul && q.offsets != nil:
		return nil
	case op.Kind == ir.Mul:
		q.scales = append(q.scales, y)
	case q.scales == nil:
		q.shifts = append(q.shifts, addend{y, op.Kind == ir.Sub})
	default:
		q.offsets = append(q.offsets, addend{y, op.Kind == ir.Sub})
	}
	return q
}

// mapped applies f to each part.
func (q *quantised) mapped(f func(*ir.Value) *ir.Value) *quantised {
	addends := func(list []addend) (mapped []addend) {
		for _, a := range list {
			mapped = append(mapped, addend{f(a.value), a.isNegated})
		}
		return mapped
	}
	result := &quantised{codes: f(q.codes), shifts: addends(q.shifts), offsets: addends(q.offsets)}
	for _, scale := range q.scales {
		result.scales = append(result.scales, f(scale))
	}
	return result
}

// coarse lists all parts but the codes.
func (q *quantised) coarse() []*ir.Value {
	return slices.Concat(q.scales, ir.Each(slices.Concat(q.shifts, q.offsets), func(a addend) *ir.Value { return a.value }))
}

// isUniform reports whether each part of q but the codes is one number.
func (n *narrower) isUniform(q *quantised) bool {
	return !slices.ContainsFunc(q.coarse(), func(v *ir.Value) bool { return !slices.Equal(n.runsOf(v), v.Shape) })
}

// first is the first element of v, as a scalar.
func (n *narrower) first(v *ir.Value) *ir.Value {
	return n.Reshape(n.Slice(v, make([]int, v.Rank()), ir.Repeat(1, v.Rank())))
}

// padded is q with the zeros that a Pad or an Extent adds, whose code is the zero point. That must be one number, which the codes' type holds.
func (n *narrower) padded(q *quantised, pad *ir.Op) *quantised {
	fill := pad.Args[len(pad.Args)-1].Splat()
	if q == nil || fill == nil || fill.Float(0) != 0 || q.offsets != nil || q.codes.Len() == 0 {
		return nil
	}
	zeroPoint := n.shiftRange(q).negated()
	if !n.isUniform(q) || zeroPoint == unknown || !zeroPoint.within(limitsOf(q.codes.DType)) {
		return nil
	}
	code := n.Convert(n.Apply(ir.Neg, n.sum(q.shifts, n.first, array.Of(array.Int32))), q.codes.DType)
	codes := n.refilled(pad, q.codes, code)
	n.ranges[codes] = n.rangeOf(q.codes).union(zeroPoint)
	if n.ranges[codes].width() > bytes.width() {
		return nil
	}
	q = q.mapped(func(part *ir.Value) *ir.Value { return n.Splat(n.first(part), codes.Shape) })
	q.codes = codes
	return q
}

// refilled emits a Pad or a filled Extent with another operand and fill.
func (n *narrower) refilled(op *ir.Op, x, fill *ir.Value) *ir.Value {
	return n.Op(op.Kind, op.Attr, ir.With(ir.With(op.Args, 0, x), len(op.Args)-1, fill)...)
}

// inside applies f, which works element by element, before the Pad and the filled Extents that v is made by, and to their fills.
func (n *narrower) inside(v *ir.Value, f func(*ir.Value) *ir.Value) *ir.Value {
	if !isFilled(v) && !v.Is(ir.Pad) {
		return f(v)
	}
	x, fill := v.Op.Args[0], v.Op.Args[len(v.Op.Args)-1]
	if isFilled(x) {
		return n.refilled(v.Op, n.inside(x, f), f(fill))
	}
	return n.refilled(v.Op, f(x), f(fill))
}

func isFilled(v *ir.Value) bool { return v.Is(ir.Extent) && len(v.Op.Args) == 3 }

// sum adds up what cut leaves of each addend, in a type.
func (n *narrower) sum(addends []addend, cut func(*ir.Value) *ir.Value, t array.Type) *ir.Value {
	total := n.Full(t, 0)
	for _, a := range addends {
		kind := ir.Add
		if a.isNegated {
			kind = ir.Sub
		}
		total = n.Apply(kind, total, n.Convert(cut(a.value), t.DType))
	}
	return total
}

// scale multiplies what cut leaves of each scale.
func (n *narrower) scale(scales []*ir.Value, cut func(*ir.Value) *ir.Value, shape []int) *ir.Value {
	total := n.Full(array.Of(array.Float32, shape...), 1)
	for _, s := range scales {
		total = n.Apply(ir.Mul, total, cut(s))
	}
	return total
}

// move is what to add to q's codes so that they lie in a range. If it can, it leaves no shift.
func (n *narrower) move(q *quantised, into interval) int {
	codes, shift := n.rangeOf(q.codes), n.shiftRange(q)
	switch {
	case shift.width() == 0 && codes.plus(shift).within(into):
		return shift.low
	case codes.within(into):
		return 0
	}
	return into.low - codes.low
}

// recoded is q with its codes moved into a range, as Int32s.
func (n *narrower) recoded(q *quantised, into interval) *quantised {
	codes, shift := n.rangeOf(q.codes), n.shiftRange(q)
	result, by := *q, n.move(q, into)
	moved := func(v *ir.Value) *ir.Value {
		return n.Convert(n.with(ir.Add, n.Convert(v, array.Int32), by), into.dtype())
	}
	result.codes = n.Convert(n.inside(q.codes, moved), array.Int32) // whatever computes the codes can then move them too
	n.ranges[result.codes] = codes.moved(by)
	rest := -by
	if shift.width() == 0 {
		result.shifts, rest = nil, shift.low-by
	}
	if rest != 0 {
		result.shifts = append(slices.Clip(result.shifts), addend{value: n.Full(result.codes.Type, float64(rest))})
	}
	return &result
}
