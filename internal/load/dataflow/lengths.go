package dataflow

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// This file joins the tracer to an open.Tracker.

// track keeps lengths open from now on, in the symbols of a table. Without one, the tracer's Tracker stays idle.
func (t *tracer) track(table *open.Table) {
	if table != nil {
		t.lengths = open.Track(t.Builder, table, front{t})
	}
}

// takeSymbols adds the parameter for the given symbols, if there are any.
func (t *tracer) takeSymbols() {
	if t.lengths.TakeSymbols(); t.lengths.Given() != nil {
		t.fact(t.lengths.Given()).origin = fromLengths
	}
}

// front implements open.Front.
type front struct{ *tracer }

func (f front) Cause(reason string) open.Cause {
	if f.context == nil {
		return open.Cause{Reason: reason}
	}
	return open.Cause{Pos: f.context.node.pos, Op: f.context.node.Op, Reason: reason}
}

func (f front) Elements(x *ir.Value, cheap bool) *array.Array {
	if o := f.origin(x); o == fromSmall || !cheap && o != fromData {
		return f.evaluate(x)
	}
	return nil
}

func (f front) Check(ok *ir.Value, format string, args ...any) { f.context.check(ok, format, args...) }

func (f front) Demand(sizes []open.Size, exact bool, reason string) {
	panic(&demand{sizes: sizes, exact: exact, cut: f.context.cut(reason), inputs: tensorsIn(f.context.in), call: f.context.call})
}

// lowerNode lowers a node with open lengths if it can, and otherwise pins them.
func (t *tracer) lowerNode(c *Context) {
	t.context = c
	n := c.node
	if t.Interceptor == nil {
		n.Lower(c)
		return
	}
	t.lengths.Step()
	t.lengths.PinShapes("it needs fixed lengths", tensorsIn(c.in[min(n.Open, len(c.in)):])...)
	if n.Open == 0 || len(n.Graphs) > 0 { // Control flow only hands values on.
		n.Lower(c)
		return
	}
	if !c.call.closed && t.tryOpen(c) {
		return
	}
	c.call.closed, c.out = true, nil
	t.lengths.PinShapes("it needs fixed lengths for these operands", tensorsIn(c.in)...)
	n.Lower(c)
}

// tryOpen lowers a node with open lengths, unless it fails or needs data. It keeps no record of its steps,
// which may be others once more is known of the lengths. So a cut for their sake starts the node again.
func (t *tracer) tryOpen(c *Context) bool {
	asked, err := t.attempt(true, func() bool {
		c.opens = true
		defer func() { c.opens = false }()
		c.node.Lower(c)
		var used []Value
		for i, v := range c.out {
			if i < c.node.Outputs && !slices.Contains(c.node.dead, c.node.first+i) {
				used = append(used, v)
			}
		}
		in, out := tensorsIn(c.in), tensorsIn(used)
		t.lengths.EndStep(in, out)
		if slices.ContainsFunc(out, t.lengths.IsComputed) && !slices.ContainsFunc(in, t.lengths.IsComputed) {
			t.sizedBy = c.cut("")
		}
		return true
	})
	if asked != nil && asked.sizes != nil {
		panic(asked)
	}
	if err != nil && errors.Is(err, fault.ErrInternal) {
		panic(err)
	}
	return asked == nil && err == nil
}

// differingLengths is difference for the true shapes of two lists that are alike otherwise.
func (t *tracer) differingLengths(xs, ys []Value) string {
	if how := difference(xs, ys); how != "" || t.lengths.SameShapes(tensorsIn(xs), tensorsIn(ys)) {
		return how
	}
	return "tensors of different lengths"
}

// pinComputed pins those lengths of tensors that come from data, and so may differ from trip to trip.
func (t *tracer) pinComputed(reason string, tensors []*ir.Value) {
	for _, x := range tensors {
		t.lengths.Pin(reason, slices.DeleteFunc(t.lengths.Dims(x), func(s open.Size) bool { return !s.IsComputed() })...)
	}
}
