package dataflow

import (
	"bytes"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// origin says what it takes to learn a value's elements. Each includes those before it.
type origin uint8

const (
	fromSmall   origin = iota + 1 // constants, by way of small values alone
	fromLarge                     // constants
	fromGiven                     // inputs whose elements are at hand
	fromSample                    // small inputs that calls may change, if they spell a shape or the like
	fromLengths                   // open lengths, which are then pinned
	fromData                      // running the program
)

// smallLen is the most elements that are computed without need.
const smallLen = 4096

// fact is what has been found out about a value.
type fact struct {
	origin   origin
	elements *array.Array
}

func (t *tracer) fact(x *ir.Value) *fact {
	if missing := t.NumValues() - len(t.facts); missing > 0 {
		t.facts = append(t.facts, make([]fact, missing)...)
	}
	return &t.facts[x.ID]
}

func (t *tracer) origin(x *ir.Value) origin {
	if o := t.fact(x).origin; o != 0 {
		return o
	}
	o := fromSmall
	if x.Len() > smallLen {
		o = fromLarge
	}
	if op := x.Op; op == nil || !op.Speculable() || len(op.Captures()) > 0 {
		o = fromData
	} else {
		for _, arg := range op.Args {
			o = max(o, t.origin(arg))
			if o == fromData {
				break
			}
		}
	}
	if o == fromSample && x.Is(ir.Compare) { // What is tested is data, and no shape.
		o = fromData
	}
	if t.lengths.IsOpen(x) {
		o = max(o, fromLengths)
		if t.lengths.IsComputed(x) {
			o = fromData
		}
	}
	if x.Len() == 0 {
		o = fromSmall
	}
	t.fact(x).origin = o
	return o
}

// evaluate computes a value that does not come from data.
func (t *tracer) evaluate(x *ir.Value) *array.Array {
	if a := x.Literal(); a != nil {
		return a
	}
	if x.Len() == 0 {
		return array.New(x.Type)
	}
	if t.origin(x) == fromLengths {
		const reason = "it needs the elements of a value that is computed from the length"
		t.lengths.Pin(reason, slices.Concat(t.lengths.Spelled(x), t.lengths.Dims(x))...)
	}
	if x.Op == nil {
		t.consulted[x.Index] = true
		return t.given[x.Index].Elements()
	}
	if t.fact(x).elements == nil {
		requireComputable(x)
		args := make([]*array.Array, len(x.Op.Args))
		for i, arg := range x.Op.Args {
			args[i] = t.evaluate(arg)
		}
		for i, a := range interp.Eval(x.Op, args) {
			t.fact(x.Op.Results[i]).elements = a
		}
	}
	return t.fact(x).elements
}

func requireComputable(x *ir.Value) {
	if x.Bytes() > limit.ShapeOperandBytes {
		fault.Raise(fault.ErrLimit, "it needs the elements of a %v to be compiled, and the limit for that is %d MiB", x.Type, limit.ShapeOperandBytes>>20)
	}
}

// known gives the elements of a constant, and of a value that is cheap to compute from constants. Otherwise it is nil.
func (t *tracer) known(x *ir.Value) *array.Array {
	if x.Is(ir.Constant) || t.origin(x) == fromSmall {
		return t.evaluate(x)
	}
	return nil
}

// same reports whether two values of one type are sure to be equal.
func (t *tracer) same(x, y *ir.Value) bool {
	if x == y || x.Is(ir.Constant) && x.Literal() == y.Literal() {
		return true
	}
	// Equal weights are still two weights.
	if x.DType.Is(array.Inexact) && x.Rank() > 0 && x.Len() > 0 {
		return false
	}
	if sizes := t.lengths.Spelled(x); sizes != nil && !x.DType.Is(array.Inexact) { // A computed length may belong to a region.
		return !slices.ContainsFunc(sizes, open.Size.IsComputed) && slices.EqualFunc(sizes, t.lengths.Spelled(y), open.Size.Same)
	}
	return t.origin(x) == fromSmall && t.origin(y) == fromSmall && bytes.Equal(t.evaluate(x).Data, t.evaluate(y).Data)
}

// opaque returns x as a value that only running the program tells.
func (t *tracer) opaque(x *ir.Value) *ir.Value {
	if t.origin(x) != fromData || t.lengths.Spelled(x) != nil {
		return t.distinct(x)
	}
	return x
}

// distinct returns a new value that equals x, and of whose elements nothing is known.
func (t *tracer) distinct(x *ir.Value) *ir.Value {
	defer t.lengths.Suspend()()
	y := t.Op(ir.Reshape, ir.Shape(x.Shape), x)
	t.lengths.Declare(y, t.lengths.Dims(x))
	t.fact(y).origin = fromData
	return y
}

// Known returns the elements of x if they are at hand or cheap to compute, and otherwise nil. It never cuts.
func (c *Context) Known(x *ir.Value) *array.Array {
	r := c.t.step(asking)
	if !r.done {
		r.finish([]Value{c.t.known(x)})
	}
	return c.t.model.strings.spell(r.values[0].(*array.Array))
}

// Concrete returns the elements of x, which must not be modified. If they depend on data it cuts the program.
func (c *Context) Concrete(x *ir.Value) *array.Array {
	return c.demand(x, func() string { return "it needs the elements of " + c.operand(x) + ", which depend on data" })
}

func (c *Context) demand(x *ir.Value, cause func() string) *array.Array {
	t := c.t
	r := t.step(asking)
	switch {
	case r.done:
	case t.origin(x) != fromData:
		r.finish([]Value{t.evaluate(x)})
	case x.DType == array.String:
		c.Unsupported("%s and are strings", cause())
	case t.Current() != t.region:
		fault.Raise(fault.ErrUnsupported, "%s within a loop of its own", cause())
	default:
		t.lengths.Pin(cause(), slices.Concat(t.lengths.Spelled(x), t.lengths.Dims(x))...)
		requireComputable(x)
		r.finish([]Value{answer{}})
		panic(&demand{value: x, cut: c.cut(cause())})
	}
	return c.t.model.strings.spell(r.values[0].(*array.Array))
}

// IsRange reports whether a vector is known to count up from 0. It never cuts.
func (c *Context) IsRange(x *ir.Value) bool {
	return x.Rank() == 1 && x.DType.Is(array.Integer) && (x.Is(ir.Iota) || c.Known(x) != nil && slices.Equal(c.Ints(x), ir.Axes(x.Len())))
}
