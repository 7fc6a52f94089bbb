package recognise

import (
	"slices"
	"sync"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// A match says that the ops of source from some operands to a result compute a known function.
type match struct {
	fn       *function
	source   *ir.Func
	operands []*ir.Value
	shapes   [][]int // in which the operands broadcast to the result
	result   *ir.Value
}

// emit applies those ops to other operands, as one call that has the function's derivative.
func (m *match) emit(b *ir.Builder, operands []*ir.Value) *ir.Value {
	aligned := ir.Each(ir.Axes(len(operands)), func(i int) *ir.Value { return b.Reshape(operands[i], m.shapes[i]...) })
	f := build(m.fn.names[0], aligned, func(b compose.Builder, x []*ir.Value) *ir.Value {
		x = ir.Each(ir.Axes(len(x)), func(i int) *ir.Value { return b.Reshape(x[i], operands[i].Shape...) })
		return resultOf(b, m.source, m.operands, m.result, x)
	})
	return m.fn.apply(compose.On(b), f, aligned)
}

// apply emits f, which computes the function, with the function's slopes.
func (fn *function) apply(b compose.Builder, f *ir.Func, operands []*ir.Value) *ir.Value {
	// A slope may apply the function again, whose own slopes are made only if a higher derivative is taken.
	again := *f
	again.Derivative = &ir.Derivative{Instead: sync.OnceValue(func() *ir.Func {
		return build(f.Name, f.Body.Params, func(b compose.Builder, x []*ir.Value) *ir.Value { return fn.apply(b, f, x) })
	})}
	slopes := fn.slopes
	if slopes == nil {
		slopes = slopesOf(fn.formula)
	}
	value := func(b compose.Builder, x []*ir.Value) *ir.Value { return inline(b.IR(), f, x)[0] }
	return b.WithSlopes(f.Name, value, slopes.widened(len(operands), &again), operands...)
}

// between lists, in program order, the ops that compute the results from the operands and from constants.
func between(operands []*ir.Value, results ...*ir.Value) (ops []*ir.Op) {
	seen := map[*ir.Op]bool{}
	for pending := slices.Clone(results); len(pending) > 0; {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !slices.Contains(operands, v) && !seen[v.Op] {
			seen[v.Op], ops, pending = true, append(ops, v.Op), append(pending, v.Op.Inputs()...)
		}
	}
	slices.SortFunc(ops, func(p, q *ir.Op) int { return p.Results[0].ID - q.Results[0].ID })
	return ops
}

// resultOf applies to x the ops of source that lie between the operands and a result.
func resultOf(b compose.Builder, source *ir.Func, operands []*ir.Value, result *ir.Value, x []*ir.Value) *ir.Value {
	return inline(b.IR(), outline(source, operands, result), x)[0]
}

// outline makes a function of the ops of source that lie between the operands and the results.
func outline(source *ir.Func, operands []*ir.Value, results ...*ir.Value) *ir.Func {
	r := ir.NewRewriter(ir.NewBuilder(), source, nil)
	params := r.Params(ir.Types(operands))
	r.Bind(operands, params)
	for _, op := range between(operands, results...) {
		r.Visit(op)
		if len(op.Results) > 1 { // One of them may be an operand.
			r.Bind(operands, params)
		}
	}
	return r.Finish(source.Name, r.LookupAll(results)...)
}
