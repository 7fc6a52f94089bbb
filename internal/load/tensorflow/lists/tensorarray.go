package lists

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// TF1's TensorArrays and stacks are lists in Local variables. A TensorArray's
// "flow" is a number that only orders its ops.

// handle is the Tag of a Tuple that refers to a TensorArray or a stack.
type handle struct {
	*model.Variable
	grows bool
	// monoid, unless zero, combines what is written with what was there, as in a gradient.
	monoid ir.Kind
}

// Changes reports whether an op of this package changes what its first input refers to.
func Changes(op string) bool {
	switch op {
	case "TensorArrayWriteV3", "TensorArrayScatterV3", "TensorArraySplitV3", "StackPush", "StackPushV2", "StackPop", "StackPopV2":
		return true
	default:
		return false
	}
}

// Array is the storage of one TensorArray node, and of the gradients that are taken for it.
type Array struct {
	Variable  *model.Variable
	Gradients map[string]*Gradient // by their source
	// Made, for a node in a loop, counts the arrays that it has made. Only the last is kept, but the
	// gradient of the loop goes back through all. So a handle carries its array's number and length.
	Made *model.Variable
}

// Gradient is the gradient of a TensorArray. For one in a loop, Owner has the array's number.
type Gradient struct{ Variable, Owner *model.Variable }

// Create is the rule for TensorArrayV3.
func (a *Array) Create(n *node.Node) dataflow.Lowering {
	dtype, declared, grows := elementType(n, "dtype"), shapeOfAttr(n.Shape("element_shape")), n.Bool("dynamic_size")
	return func(c *dataflow.Context) {
		l := newList(c, dtype, declared, c.Size(c.In(0)))
		c.Store(a.Variable, l.value())
		h := dataflow.Tuple{Tag: handle{Variable: a.Variable, grows: grows}}
		if a.Made != nil && len(a.Gradients) > 0 {
			number := c.Add(count(c, a.Made), 1)
			c.Store(a.Made, number)
			h.Items = []dataflow.Value{number, l.length}
		}
		c.ReturnValues(h, c.Scalar(array.Float32, 0))
	}
}

func count(c *dataflow.Context, v *model.Variable) *ir.Value {
	if x, ok := c.Load(v).(*ir.Value); ok {
		return x
	}
	return c.Scalar(array.Int32, 0)
}

// Open is the lowering of TensorArrayGradV3, and of TensorArrayGradWithShape, whose elements have more axes at the front.
func (g *Gradient) Open(c *dataflow.Context) {
	h, forward := referred(c)
	held, instance := c.Load(g.Variable), dataflow.Tensors(c.Value(0).(dataflow.Tuple).Items)
	length := forward.length
	if len(instance) > 0 {
		if h.grows {
			c.Unsupported("it is the gradient of a growing TensorArray that is made within a loop")
		}
		if !c.Bool(c.Eq(instance[0], count(c, g.Owner))) {
			held = nil
		}
		c.Store(g.Owner, instance[0])
		length = instance[1]
	}
	if !isList(held) {
		if c.NumIn() > 2 {
			forward.prependAxes(c.Shape(c.In(2)))
		}
		held = zerosLike(c, forward.value())
	}
	l := listIn(c, held)
	if len(instance) > 0 {
		l.extend(length)
	}
	l.length = length // which a loop would make unknown
	c.Store(g.Variable, l.value())
	c.ReturnValues(dataflow.Tuple{Tag: handle{Variable: g.Variable, monoid: ir.Add}}, c.In(1))
}

// referred opens the list that the first input refers to.
func referred(c *dataflow.Context) (handle, *list) {
	tuple, _ := c.Value(0).(dataflow.Tuple)
	h, ok := tuple.Tag.(handle)
	if !ok {
		c.Invalid("input 0 is neither a TensorArray nor a stack")
	}
	return h, listIn(c, c.Load(h.Variable))
}

func hintOf(n *node.Node, attr string) func() partialShape {
	shape := shapeOfAttr(n.Shape(attr))
	return func() partialShape { return shape }
}

func noHint() partialShape { return "" }

func readArray(n *node.Node) dataflow.Lowering {
	elementType(n, "dtype")
	return func(c *dataflow.Context) {
		_, l := referred(c)
		c.ReturnValues(l.element(l.get(index(c, 1)), noHint))
	}
}

func gatherArray(n *node.Node) dataflow.Lowering {
	elementType(n, "dtype")
	hint := hintOf(n, "element_shape")
	return func(c *dataflow.Context) {
		_, l := referred(c)
		c.ReturnValues(l.takeOut(func(l *list) *ir.Value { return l.gather(c.In(1), hint) }))
	}
}

func concatArray(n *node.Node) dataflow.Lowering {
	n.DType("dtype")
	var declared partialShape
	if dims, rankKnown := n.Shape("element_shape_except0").Dims(); rankKnown {
		declared = shapeOf(append([]int{-1}, dims...))
	}
	return func(c *dataflow.Context) {
		_, l := referred(c)
		c.Return(l.concat(l.unsetPiece(declared)))
	}
}

func arraySize(*node.Node) dataflow.Lowering {
	return func(c *dataflow.Context) {
		_, l := referred(c)
		c.Return(l.length)
	}
}

// writing lowers an op that writes elements below end, and passes on the flow.
func writing(end func(c *dataflow.Context, l *list) *ir.Value, write func(c *dataflow.Context, l *list, monoid ir.Kind)) dataflow.Lowering {
	return func(c *dataflow.Context) {
		h, l := referred(c)
		if h.grows {
			l.extend(end(c, l))
		}
		write(c, l, h.monoid)
		c.Store(h.Variable, l.value())
		c.Return(c.In(3))
	}
}

func writeArray(*node.Node) dataflow.Lowering {
	return writing(func(c *dataflow.Context, l *list) *ir.Value { return l.end(c.In(1)) },
		func(c *dataflow.Context, l *list, monoid ir.Kind) {
			if monoid == 0 {
				l.set(index(c, 1), c.Value(2))
			} else {
				l.combine(monoid, index(c, 1), c.In(2))
			}
		})
}

func scatterArray(*node.Node) dataflow.Lowering {
	return writing(func(c *dataflow.Context, l *list) *ir.Value { return l.end(c.In(1)) },
		func(c *dataflow.Context, l *list, monoid ir.Kind) {
			l.putIn(c.Value(2), func(l *list, x *ir.Value) { l.scatter(monoid, c.In(1), x) })
		})
}

func splitArray(*node.Node) dataflow.Lowering {
	return writing(func(c *dataflow.Context, l *list) *ir.Value {
		return c.Count(array.Int32, c.In(2), ir.Axes(c.In(2).Rank()))
	},
		func(c *dataflow.Context, l *list, monoid ir.Kind) { l.split(monoid, c.In(1), c.Ints(c.In(2))) })
}

// CreateStack is the rule for a Stack or StackV2 that is kept in v.
func CreateStack(v *model.Variable) node.Rule {
	return func(n *node.Node) dataflow.Lowering {
		dtype := n.Type("elem_type")
		return func(c *dataflow.Context) {
			limit := -1
			if c.NumIn() > 0 {
				limit = c.Int(c.In(0))
			}
			c.Store(v, newStack(c, dtype, "", limit).value())
			c.ReturnValues(dataflow.Tuple{Tag: handle{Variable: v}})
		}
	}
}

// StackPush is the rule for that op. fixed is as in PushBack.
func StackPush(fixed bool) node.Rule {
	return func(n *node.Node) dataflow.Lowering {
		n.Ignore("swap_memory")
		return func(c *dataflow.Context) {
			h, l := referred(c)
			l.push(c.Value(1), fixed)
			c.Store(h.Variable, l.value())
			c.ReturnValues(c.Value(1))
		}
	}
}

// StackPop is the rule for that op.
func StackPop(n *node.Node) dataflow.Lowering {
	n.Ignore("elem_type")
	return func(c *dataflow.Context) {
		h, l := referred(c)
		item := l.element(l.pop(), noHint)
		c.Store(h.Variable, l.value())
		c.ReturnValues(item)
	}
}
