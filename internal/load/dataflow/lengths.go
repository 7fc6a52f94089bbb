package dataflow

import (
	"errors"
	"math"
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

// KeepsOpen reports whether the node is being lowered with open lengths, so that a length from data takes no cut.
func (c *Context) KeepsOpen() bool { return c.opens }

// Sizes gives the elements of a tensor of integers, such as a shape. They are constants unless the node is lowered with open lengths.
func (c *Context) Sizes(x *ir.Value) []open.Size {
	if c.opens && c.t.lengths.HasSizes(x) && x.DType != array.Bool {
		return slices.Clone(c.t.lengths.Sizes(x))
	}
	return open.Consts(c.Ints(x)...)
}

// Size is Sizes for a tensor of one element.
func (c *Context) Size(x *ir.Value) open.Size { return c.Sizes(c.single(x))[0] }

// Shape is Sizes for the dimensions of a new tensor. It cuts the program if one has no bound.
func (c *Context) Shape(x *ir.Value) []open.Size {
	return ir.Each(c.Sizes(x), func(s open.Size) open.Size {
		if s.IsConst() {
			return s
		}
		c.Lengths().AtMost(open.Size{}, s, "a dimension must be at least %v, not %v")
		return c.Length(s)
	})
}

// Target is Sizes for a shape in which a number below 1 may have a meaning of its own, as that of a reshape does.
// Only what is sure to be a length stays open.
func (c *Context) Target(x *ir.Value) []open.Size {
	sizes := c.Sizes(x)
	for _, s := range sizes {
		if s.IsComputed() && !(s.IsNatural() && s.IsBounded()) {
			return open.Consts(c.Ints(x)...)
		}
		if positive, _ := c.Lengths().Less(open.Size{}, s); !positive && !s.IsComputed() {
			c.Lengths().Pin("it is no length", s)
		}
	}
	return sizes
}

// Length is s as the length of a new axis, or 0 if it is negative. It cuts the program if s has no bound.
func (c *Context) Length(s open.Size) open.Size {
	return c.Lengths().Length("the size of its result depends on data", s)
}

// Measure is Length for an integer scalar that the lowering has itself computed from data. It may be called once in a node.
// After a cut, the node would compute another value, of which nothing is known. So the answer is kept for it.
func (c *Context) Measure(x *ir.Value) open.Size {
	if c.opens && c.t.measured != nil {
		return *c.t.measured
	}
	s := c.Lengths().Max(c.Size(x), open.Size{})
	if s.IsComputed() && !s.IsBounded() && !c.Lengths().Assumes && c.Lengths().Guess == nil {
		panic(&demand{sizes: []open.Size{s}, measures: true, cut: c.cut("the size of its result depends on data"), call: c.call})
	}
	return c.Length(s)
}

// RangeLength counts the numbers from start up to limit, delta apart, without their elements.
// It reports whether it could: they must be whole numbers, and delta a constant.
func (c *Context) RangeLength(start, limit, delta *ir.Value) (_ open.Size, ok bool) {
	var sizes [3]open.Size
	for i, x := range []*ir.Value{start, limit, delta} {
		if sizes[i], ok = c.wholeNumber(x); !ok {
			return open.Size{}, false
		}
	}
	span, step := sizes[1].Minus(sizes[0]), sizes[2].Bound()
	if !sizes[2].IsConst() || step == 0 {
		return open.Size{}, false
	}
	if step < 0 {
		span, step = sizes[0].Minus(sizes[1]), -step
	}
	return c.Length(c.Lengths().CeilDiv(span, step)), true
}

// wholeNumber is Size for a scalar of any type, if it is a whole number that the type holds exactly.
func (c *Context) wholeNumber(x *ir.Value) (_ open.Size, ok bool) {
	const exactInFloat32 = 1 << 24
	if !c.opens || x.Len() != 1 || x.DType.Size() < 4 {
		return open.Size{}, false
	}
	if a := c.t.known(x); a != nil {
		n := a.Float(0)
		return open.Const(int(n)), n == math.Trunc(n) && math.Abs(n) <= exactInFloat32
	}
	if c.t.lengths.HasSizes(x) {
		return c.Size(x), true
	}
	return c.t.lengths.Whole(x)
}

// Dims is the true shape of x.
func (c *Context) Dims(x *ir.Value) []open.Size { return c.t.lengths.Dims(x) }

// Dim is the length of one axis of x.
func (c *Context) Dim(x *ir.Value, axis int) open.Size { return c.t.lengths.Dim(x, axis) }

// Fix pins some axes of x, whose dimensions the lowering may then compute with.
func (c *Context) Fix(x *ir.Value, axes ...int) {
	c.Lengths().PinAxes("it needs a fixed length for that axis", x, axes...)
}

// differingLengths is difference for the true shapes of two lists that are alike otherwise.
func (t *tracer) differingLengths(xs, ys []Value) string {
	if how := difference(xs, ys); how != "" || t.lengths.SameShapes(tensorsIn(xs), tensorsIn(ys)) {
		return how
	}
	return "tensors of different lengths"
}
