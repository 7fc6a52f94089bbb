package lists

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
)

// optional is the Tag of a Tuple of a Bool and the components, which are Blank if it is false.
// The gradient of an If gets the values of the branch that ran in these.
type optional struct{}

func newOptional(present *ir.Value, components dataflow.Value) dataflow.Value {
	return dataflow.Tuple{Tag: optional{}, Items: []dataflow.Value{present, components}}
}

func openOptional(c *dataflow.Context, v dataflow.Value) (present *ir.Value, components dataflow.Value) {
	tuple, _ := v.(dataflow.Tuple)
	if tuple.Tag != (optional{}) {
		c.Invalid("it needs an optional")
	}
	return tuple.Items[0].(*ir.Value), tuple.Items[1]
}

// OptionalFromValue is the rule for that op. fixed is as in PushBack.
func OptionalFromValue(fixed bool) node.Rule {
	return func(*node.Node) dataflow.Lowering {
		return func(c *dataflow.Context) {
			components := c.Values()
			for i, v := range components {
				if fixed {
					components[i] = Pin(c, v)
				}
			}
			c.ReturnValues(newOptional(c.Scalar(array.Bool, 1), dataflow.Tuple{Items: components}))
		}
	}
}

func optionalNone(*node.Node) dataflow.Lowering {
	return func(c *dataflow.Context) { c.ReturnValues(newOptional(c.Scalar(array.Bool, 0), dataflow.Blank{})) }
}

func optionalHasValue(*node.Node) dataflow.Lowering {
	return func(c *dataflow.Context) {
		present, _ := openOptional(c, c.Value(0))
		c.Return(present)
	}
}

func optionalGetValue(n *node.Node) dataflow.Lowering {
	n.Ignore("output_types", "output_shapes")
	return func(c *dataflow.Context) {
		present, components := openOptional(c, c.Value(0))
		tuple, ok := components.(dataflow.Tuple)
		if !ok {
			c.Invalid("the optional has no value")
		}
		c.Check(present, "the optional has no value")
		values := make([]dataflow.Value, len(tuple.Items))
		for i, v := range tuple.Items {
			values[i] = Unpin(c, v)
		}
		c.ReturnValues(values...)
	}
}

// VariantRules has the ops that gradients apply to containers, for nodes whose T is variant.
func VariantRules() node.Table {
	return node.Table{
		"ZerosLike": func(*node.Node) dataflow.Lowering {
			return func(c *dataflow.Context) { c.ReturnValues(zerosLike(c, c.Value(0))) }
		},
		"AddN": func(*node.Node) dataflow.Lowering {
			return func(c *dataflow.Context) {
				var sum dataflow.Value = dataflow.Blank{}
				for _, v := range c.Values() {
					sum = add(c, sum, v)
				}
				c.ReturnValues(sum)
			}
		},
	}
}

func zerosLike(c *dataflow.Context, v dataflow.Value) dataflow.Value {
	switch v := v.(type) {
	case *ir.Value:
		return c.FullLike(v, 0)
	case dataflow.Tuple:
		zeros := dataflow.Tuple{Tag: v.Tag}
		k, isList := v.Tag.(kind)
		for i, item := range v.Items {
			if counts := i == 0 && (isList && !k.apart || v.Tag == optional{}); !counts {
				item = zerosLike(c, item)
			}
			zeros.Items = append(zeros.Items, item)
		}
		if same, ok := v.Tag.(repeated); ok {
			same.data = strings.Repeat("\x00", len(same.data))
			zeros.Tag = same
		}
		return zeros
	default:
		return v
	}
}

// add sums two containers, or the rows of two lists.
func add(c *dataflow.Context, x, y dataflow.Value) dataflow.Value {
	if _, blank := x.(dataflow.Blank); blank {
		return y
	}
	if _, blank := y.(dataflow.Blank); blank {
		return x
	}
	x, y = Unpin(c, x), Unpin(c, y)
	left, leftTuple := x.(dataflow.Tuple)
	right, rightTuple := y.(dataflow.Tuple)
	switch {
	case !leftTuple || !rightTuple:
		pair := dataflow.Tensors([]dataflow.Value{x, y})
		return c.Apply(ir.Add, pair...)
	case numeric.IsEncoded(x):
		return numeric.AddEncoded(c, x, y)
	case isList(x) && isList(y):
		return addLists(listIn(c, x), listIn(c, y))
	case left.Tag != right.Tag || len(left.Items) != len(right.Items):
		c.Invalid("it cannot add containers of different kinds")
	case left.Tag == optional{}:
		present := dataflow.Tensors([]dataflow.Value{left.Items[0], right.Items[0]})
		return newOptional(c.Apply(ir.Or, present...), add(c, left.Items[1], right.Items[1]))
	}
	return dataflow.Tuple{Tag: left.Tag, Items: addEach(c, left.Items, right.Items)}
}

func addEach(c *dataflow.Context, xs, ys []dataflow.Value) []dataflow.Value {
	if len(xs) != len(ys) {
		c.Invalid("it cannot add lists of %d and %d elements", len(xs), len(ys))
	}
	sums := make([]dataflow.Value, len(xs))
	for i := range xs {
		sums[i] = add(c, xs[i], ys[i])
	}
	return sums
}

func addLists(x, y *list) dataflow.Value {
	c := x.c
	if isRepeated(x.rows) || isRepeated(y.rows) {
		x.spell()
		y.spell()
	}
	if fmt.Sprint(x.kind) < fmt.Sprint(y.kind) { // The kind of a loop's running sum must not depend on the order.
		x, y = y, x
	}
	if x.apart || y.apart {
		x.separate()
		y.separate()
		x.items = addEach(c, x.items, y.items)
		return x.value()
	}
	c.Check(c.Eq(x.length, y.length), "it cannot add lists of %v and %v elements", x.length, y.length)
	room := max(x.room(), y.room())
	pad := func(rows *ir.Value) *ir.Value { return padRows(c, rows, room) }
	x.rows = add(c, mapTensors(x.rows, pad), mapTensors(y.rows, pad))
	return x.value()
}
