package dataflow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// This file is what a lowering may ask about lengths.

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
		if s.IsComputed() && (!s.IsNatural() || !s.IsBounded()) {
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
		return c.t.measured[0]
	}
	s := c.Lengths().Max(c.Size(x), open.Size{})
	if s.IsComputed() && !s.IsBounded() {
		c.cutToMeasure([]open.Size{s})
	}
	return c.Length(s)
}

// cutToMeasure cuts the program for lengths that the node has computed, unless their bounds are to be guessed.
func (c *Context) cutToMeasure(sizes []open.Size) {
	if !c.Lengths().Assumes && c.Lengths().Guess == nil {
		panic(&demand{sizes: sizes, measures: true, cut: c.cut("the size of its result depends on data"), call: c.call})
	}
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
