package dataflow

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// Context is what a Lowering works with: its node's inputs and outputs, and the builder.
type Context struct {
	compose.Builder

	t       *tracer
	graph   *Graph
	env     []Value // by slot
	node    *node
	in, out []Value
	call    *record // of the graph
	opens   bool    // the node is being lowered with open lengths
}

// Name is the node's name.
func (c *Context) Name() string { return c.node.Name }

// NumIn counts the node's inputs, absent ones too.
func (c *Context) NumIn() int { return len(c.in) }

// NumOut counts the node's outputs.
func (c *Context) NumOut() int { return c.node.Outputs }

// Value returns input i, which is nil if it is absent or past the end.
func (c *Context) Value(i int) Value {
	if i >= len(c.in) {
		return nil
	}
	return c.in[i]
}

// Values returns all inputs.
func (c *Context) Values() []Value { return slices.Clone(c.in) }

// In returns input i, which must be a tensor.
func (c *Context) In(i int) *ir.Value {
	x, ok := c.Value(i).(*ir.Value)
	if !ok {
		c.Invalid("input %d is %s, where a tensor is needed", i, describe(c.Value(i)))
	}
	return x
}

// Optional is In, but gives nil for an absent input.
func (c *Context) Optional(i int) *ir.Value {
	if c.Value(i) == nil {
		return nil
	}
	return c.In(i)
}

// Ins returns all inputs, which must be tensors.
func (c *Context) Ins() []*ir.Value { return Tensors(c.in) }

// Return sets the node's outputs.
func (c *Context) Return(tensors ...*ir.Value) { c.out = Values(tensors) }

// ReturnValues is Return for any values.
func (c *Context) ReturnValues(values ...Value) { c.out = values }

// Compute runs another lowering as a part of this one, on other inputs, and returns its first output.
func (c *Context) Compute(lower Lowering, inputs []Value) *ir.Value {
	part := *c
	part.in, part.out = inputs, nil
	lower(&part)
	return Tensors(part.out)[0]
}

// Invalid refuses the node as wrong.
func (c *Context) Invalid(format string, args ...any) { fault.Raise(fault.ErrInvalid, format, args...) }

// Unsupported refuses the node as something that weft does not do.
func (c *Context) Unsupported(format string, args ...any) {
	fault.Raise(fault.ErrUnsupported, format, args...)
}

// Vector emits a constant vector, such as a shape.
func (c *Context) Vector(dtype array.DType, elements []int) *ir.Value {
	a := array.New(array.Of(dtype, len(elements)))
	for i, x := range elements {
		setInt(a, i, int64(x))
	}
	return c.Constant(a)
}

// Integer emits a scalar. Unlike a float64, x is exact.
func (c *Context) Integer(dtype array.DType, x int64) *ir.Value {
	a := array.New(array.Of(dtype))
	setInt(a, 0, x)
	return c.Constant(a)
}

func setInt(a *array.Array, i int, x int64) {
	if a.DType.Is(array.Integer) {
		a.SetBits(i, uint64(x))
	} else {
		a.SetFloat(i, float64(x))
	}
}

// Ints is Concrete for integers. Those that an int cannot hold saturate.
func (c *Context) Ints(x *ir.Value) []int {
	if !x.DType.Is(array.Integer | array.Boolean) {
		c.Invalid("%s is %v, where integers are needed", c.operand(x), x.Type)
	}
	a := c.Concrete(x)
	ints := make([]int, a.Len())
	for i := range ints {
		if n := a.Int(i); n < 0 && a.DType == array.Uint64 {
			ints[i] = math.MaxInt
		} else {
			ints[i] = int(min(max(n, math.MinInt), math.MaxInt))
		}
	}
	return ints
}

// Floats is Concrete for real numbers.
func (c *Context) Floats(x *ir.Value) []float64 {
	a := c.Concrete(x)
	floats := make([]float64, a.Len())
	for i := range floats {
		floats[i] = a.Float(i)
	}
	return floats
}

// Int is Ints for a tensor of one element.
func (c *Context) Int(x *ir.Value) int { return c.Ints(c.single(x))[0] }

// Float is Floats for a tensor of one element.
func (c *Context) Float(x *ir.Value) float64 { return c.Floats(c.single(x))[0] }

// Bool reports whether the one element of x is not zero.
func (c *Context) Bool(x *ir.Value) bool { return c.Float(x) != 0 }

func (c *Context) single(x *ir.Value) *ir.Value {
	if x.Len() != 1 {
		c.Invalid("%s is %v, where one element is needed", c.operand(x), x.Type)
	}
	return x
}

// operand names x in a message: as the node's input that it is, or is computed from.
func (c *Context) operand(x *ir.Value) string {
	const mostVisited = 200
	for queue, at := []*ir.Value{x}, 0; at < min(len(queue), mostVisited); at++ {
		v := queue[at]
		i := slices.IndexFunc(c.in, func(in Value) bool { tensor, _ := in.(*ir.Value); return tensor == v })
		switch {
		case i >= 0 && at == 0:
			return fmt.Sprintf("input %d", i)
		case i >= 0 && c.t.origin(v) >= fromGiven:
			return fmt.Sprintf("a value computed from input %d", i)
		case i < 0 && v.Op != nil:
			queue = append(queue, v.Op.Args...)
		}
	}
	return "a value"
}

// Positions gives, as an Int32 vector, the places of the true elements of mask in row-major order.
func (c *Context) Positions(mask *ir.Value) *ir.Value {
	if a := c.Known(mask); a != nil {
		var places []int
		for i := range a.Len() {
			if a.Float(i) != 0 {
				places = append(places, i)
			}
		}
		return c.Vector(array.Int32, places)
	}
	n := mask.Len()
	if n > math.MaxInt32 {
		c.Unsupported("it has more than %d elements to search", math.MaxInt32)
	}
	lengths := c.Lengths()
	found := Tensors(c.Once(func() []Value {
		flat := c.Reshape(c.Convert(mask, array.Bool), n)
		count := lengths.Scalar(array.Int32, lengths.Dim(flat, 0))
		defer lengths.Suspend()()
		return Values(c.Emit(ir.Compact, nil, []*ir.Value{lengths.Hinted(flat), count}))
	}))
	if c.opens && (c.t.origin(found[1]) == fromData || lengths.IsOpen(mask)) {
		return lengths.Resize(found[0], []open.Size{lengths.Count(found[1], n)})
	}
	count := c.demand(found[1], func() string { return "the size of its result depends on " + c.operand(mask) })
	return c.SliceAxis(found[0], 0, 0, int(count.Int(0)))
}
