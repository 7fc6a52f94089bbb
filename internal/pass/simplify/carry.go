package simplify

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
)

// Recurrences is the pass that carries an element from the trip that writes it to the next, which reads it.
// The value then stays in a register, and does not wait for its store. This is known as predictive commoning.
var Recurrences = After(pass.Pass{Name: "recurrences", Run: carryElements})

// recurrence is a DynamicSlice of a loop's state that gives what the trip before wrote last.
type recurrence struct{ read, write *ir.Op }

func carryElements(f *ir.Func) *ir.Func {
	found := map[*ir.Op][]recurrence{}
	for op := range f.Body.All() {
		if list := recurrencesOf(op); list != nil {
			found[op] = list
		}
	}
	if len(found) == 0 {
		return f
	}
	carried := map[*ir.Op]*ir.Value{}
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if v := carried[op]; v != nil {
			return []*ir.Value{v}
		}
		if found[op] == nil {
			return r.Copy(op, args)
		}
		cond, body, state := op.Regions[0], op.Regions[1], slices.Clone(args)
		r.Bind(body.Params, args)
		for _, c := range found[op] {
			state = append(state, onFirstTrip(r, body, c.read))
		}
		n := len(args)
		return r.While(state, func(p []*ir.Value) *ir.Value { return r.Inline(cond, p[:n])[0] }, func(p []*ir.Value) []*ir.Value {
			for i, c := range found[op] {
				carried[c.read] = p[n+i]
			}
			next := r.Inline(body, p[:n])
			for _, c := range found[op] {
				next = append(next, r.Lookup(c.write.Args[1]))
			}
			return next
		})[:n]
	})
}

// onFirstTrip emits an op of a loop's body ahead of the loop, with those that it needs. The body's parameters must be bound.
func onFirstTrip(r *ir.Rewriter, body *ir.Region, op *ir.Op) *ir.Value {
	return r.Op(op.Kind, op.Attr, ir.Each(op.Args, func(v *ir.Value) *ir.Value {
		if slices.Contains(body.Ops, v.Op) {
			return onFirstTrip(r, body, v.Op)
		}
		return r.Lookup(v)
	})...)
}

func recurrencesOf(loop *ir.Op) (list []recurrence) {
	if loop.Kind != ir.While {
		return nil
	}
	body := loop.Regions[1]
	for _, read := range body.Ops {
		if read.Kind != ir.DynamicSlice || read.Results[0].Len() != 1 {
			continue
		}
		i := slices.Index(body.Params, read.Args[0])
		if i < 0 || !body.Results[i].Is(ir.DynamicUpdateSlice) {
			continue
		}
		write := body.Results[i].Op
		// Both clamp their starts alike, so equal starts name the same element.
		if write.Args[1].Len() == 1 && slices.EqualFunc(read.Args[1:], write.Args[2:], func(x, y *ir.Value) bool {
			const mostSteps = 100
			return (&trips{body, mostSteps}).equal(onTrip{x, true}, onTrip{y, false})
		}) {
			list = append(list, recurrence{read, write})
		}
	}
	return list
}

// onTrip is a value of a loop's body on some trip, or on the next.
type onTrip struct {
	*ir.Value
	next bool
}

// trips compares values of neighbouring trips. It gives up when it has no steps left.
type trips struct {
	body  *ir.Region
	steps int
}

// earlier puts a parameter in terms of the trip before, and likewise a value that does not change.
func (t *trips) earlier(x onTrip) onTrip {
	if i := slices.Index(t.body.Params, x.Value); i >= 0 && x.next {
		return onTrip{t.body.Results[i], false}
	} else if i < 0 && !slices.Contains(t.body.Ops, x.Op) {
		x.next = false
	}
	return x
}

// equal reports whether two scalars are sure to be the same. If so, x needs only elementwise ops of its own trip.
func (t *trips) equal(x, y onTrip) bool {
	if t.steps--; t.steps < 0 || !x.Equal(y.Type) {
		return false
	}
	if x = t.earlier(x); x == y {
		return true
	}
	if x.DType.Is(array.Integer) {
		p, q := map[onTrip]int64{}, map[onTrip]int64{}
		if t.expand(p, x, 1) && t.expand(q, y, 1) && maps.Equal(p, q) {
			return true
		}
	}
	if x.Op == nil || !y.Is(x.Op.Kind) || !x.Op.Kind.Elementwise() && !x.Is(ir.Constant) || !sameAttr(x.Op.Attr, y.Op.Attr) {
		return false
	}
	return slices.EqualFunc(x.Op.Args, y.Op.Args, func(p, q *ir.Value) bool { return t.equal(onTrip{p, x.next}, onTrip{q, y.next}) })
}

// expand adds a multiple of x to a sum of multiples, in which the zero onTrip stands for 1.
// It fails if a term belongs to the next trip. Integers wrap, which keeps equal sums equal.
func (t *trips) expand(sum map[onTrip]int64, x onTrip, scale int64) bool {
	if t.steps--; t.steps < 0 {
		return false
	}
	x = t.earlier(x)
	operand := func(i int, scale int64) bool { return t.expand(sum, onTrip{x.Op.Args[i], x.next}, scale) }
	switch {
	case x.Is(ir.Constant):
		x, scale = onTrip{}, scale*x.Literal().Int(0)
	case x.Is(ir.Add):
		return operand(0, scale) && operand(1, scale)
	case x.Is(ir.Sub):
		return operand(0, scale) && operand(1, -scale)
	case x.Is(ir.Mul) && x.Op.Args[1].Is(ir.Constant):
		return operand(0, scale*x.Op.Args[1].Literal().Int(0))
	}
	if sum[x] += scale; sum[x] == 0 {
		delete(sum, x)
	}
	return !x.next
}
