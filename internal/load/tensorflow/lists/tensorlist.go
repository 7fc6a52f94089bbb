package lists

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// Rules has the ops on containers whose lowering needs no more than their node.
func Rules() node.Table {
	return node.Table{
		"EmptyTensorList": making(func(c *dataflow.Context, dtype pb.DataType) *list {
			return newStack(c, dtype, knownShapeIn(c, c.In(0)), c.Int(c.In(1)))
		}),
		"TensorListReserve": making(func(c *dataflow.Context, dtype pb.DataType) *list {
			return newList(c, dtype, knownShapeIn(c, c.In(0)), c.Size(c.In(1)))
		}),
		"TensorListFromTensor":              making(fromRows),
		"TensorListScatter":                 making(scattered),
		"TensorListScatterV2":               making(scattered),
		"TensorListSplit":                   making(fromPieces),
		"TensorListSetItem":                 setItem,
		"TensorListResize":                  changing(func(c *dataflow.Context, l *list) { l.resize(index(c, 1)) }),
		"TensorListConcatLists":             changing(func(c *dataflow.Context, l *list) { l.append(listIn(c, c.Value(1))) }),
		"TensorListScatterIntoExistingList": changing(scatterInto),
		"TensorListLength":                  reading(func(c *dataflow.Context, l *list) { c.Return(l.length) }),
		"TensorListGetItem": reading(func(c *dataflow.Context, l *list) {
			c.ReturnValues(l.element(l.get(index(c, 1)), stated(c, 2)))
		}),
		"TensorListPopBack": reading(func(c *dataflow.Context, l *list) {
			item := l.element(l.pop(), stated(c, 1))
			c.ReturnValues(l.value(), item)
		}),
		"TensorListGather": reading(func(c *dataflow.Context, l *list) {
			c.ReturnValues(l.takeOut(func(l *list) *ir.Value { return l.gather(c.In(1), stated(c, 2)) }))
		}),
		"TensorListStack":        stackList,
		"TensorListConcat":       concatList,
		"TensorListConcatV2":     concatList,
		"TensorListElementShape": elementShape,

		"TensorArrayReadV3":    readArray,
		"TensorArrayGatherV3":  gatherArray,
		"TensorArrayConcatV3":  concatArray,
		"TensorArraySizeV3":    arraySize,
		"TensorArrayWriteV3":   writeArray,
		"TensorArrayScatterV3": scatterArray,
		"TensorArraySplitV3":   splitArray,

		"OptionalNone":     optionalNone,
		"OptionalHasValue": optionalHasValue,
		"OptionalGetValue": optionalGetValue,
	}
}

// elementType reads the type of a container's elements, which may be containers.
func elementType(n *node.Node, attr string) pb.DataType {
	if n.Type(attr) != pb.DataType_DT_VARIANT {
		n.DType(attr)
	}
	return n.Type(attr)
}

func making(construct func(c *dataflow.Context, dtype pb.DataType) *list) node.Rule {
	return func(n *node.Node) dataflow.Lowering {
		// A vectorised loop reserves a list for each variable that it reads, and never uses it.
		dtype := n.Type("element_dtype")
		if dtype != pb.DataType_DT_RESOURCE || n.GetOp() != "TensorListReserve" {
			elementType(n, "element_dtype")
		}
		return func(c *dataflow.Context) { c.ReturnValues(construct(c, dtype).value()) }
	}
}

// reading is the rule for an op whose first input is a list.
func reading(lower func(c *dataflow.Context, l *list)) node.Rule {
	return func(n *node.Node) dataflow.Lowering {
		if n.Defines("element_dtype") {
			elementType(n, "element_dtype")
		}
		return func(c *dataflow.Context) { lower(c, listIn(c, c.Value(0))) }
	}
}

// changing is reading for an op whose output is the list, changed.
func changing(change func(c *dataflow.Context, l *list)) node.Rule {
	return reading(func(c *dataflow.Context, l *list) {
		change(c, l)
		c.ReturnValues(l.value())
	})
}

// index is input i, as an Int32 scalar.
func index(c *dataflow.Context, i int) *ir.Value { return c.Index32(c.Reshape(c.In(i))) }

// stated gives the shape in input i, for when the list cannot tell.
func stated(c *dataflow.Context, i int) func() partialShape {
	return func() partialShape { return shapeIn(c, c.In(i)) }
}

func fromTensor(c *dataflow.Context, dtype pb.DataType) *list {
	return listOf(c, dtype, knownShapeIn(c, c.In(1)), c.In(0))
}

func listOf(c *dataflow.Context, dtype pb.DataType, declared partialShape, x *ir.Value) *list {
	if x.Rank() == 0 {
		c.Invalid("a scalar has no rows to make a list of")
	}
	l := newList(c, dtype, declared, c.Dim(x, 0))
	if length := c.Dim(x, 0); !length.IsConst() {
		x = c.Lengths().Pad(x, 0, open.Size{}, open.Const(l.capacity).Minus(length), c.Scalar(x.DType, 0))
	}
	l.admit(rowOf(c, x, l.number(0)))
	l.rows = x
	return l
}

func scattered(c *dataflow.Context, dtype pb.DataType) *list {
	declared := knownShapeIn(c, c.In(2))
	length := open.Const(-1)
	if c.NumIn() > 3 {
		length = c.Size(c.In(3))
	}
	if !length.IsNatural() {
		c.Lengths().Pin("the length may be -1", length)
	}
	if length.Is(-1) {
		length = c.Size((&list{c: c}).end(c.In(1)))
	}
	l := newList(c, dtype, declared, length)
	l.scatter(0, c.In(1), c.In(0))
	return l
}

func scatterInto(c *dataflow.Context, l *list) {
	end := l.end(c.In(2))
	// A program that cannot be cut cannot grow a buffer either. If the list has room for as many elements, it is taken to have a fixed size.
	if c.Lengths().Assumes && c.Known(end) == nil && !l.apart && l.capacity >= c.In(2).Len() {
		c.Check(c.Le(end, l.length), "it makes a list of %v elements one of %v, but no list grows so in a program that is not cut", l.length, end)
		l.spell()
	} else {
		l.extend(end)
	}
	l.scatter(0, c.In(2), c.In(1))
}

// ScatterWithin is the rule for a TensorListScatterIntoExistingList that is known not to lengthen its list.
func ScatterWithin(n *node.Node) dataflow.Lowering {
	return changing(func(c *dataflow.Context, l *list) {
		l.spell()
		l.scatter(0, c.In(2), c.In(1))
	})(n)
}

func fromPieces(c *dataflow.Context, dtype pb.DataType) *list {
	lengths := c.Ints(c.In(2))
	l := newList(c, dtype, "", open.Const(len(lengths)))
	l.split(0, c.In(0), lengths)
	return l
}

func setItem(n *node.Node) dataflow.Lowering {
	grows := n.Bool("resize_if_index_out_of_bounds")
	return changing(func(c *dataflow.Context, l *list) {
		at := index(c, 1)
		if grows {
			l.extend(c.Add(at, 1))
		}
		l.set(at, c.Value(2))
	})(n)
}

// PushBack is the rule for TensorListPushBack. fixed says that the element comes from shapes and constants alone.
func PushBack(fixed bool) node.Rule {
	return changing(func(c *dataflow.Context, l *list) { l.push(c.Value(1), fixed) })
}

func stackList(n *node.Node) dataflow.Lowering {
	want := n.Int("num_elements")
	return reading(func(c *dataflow.Context, l *list) {
		if want >= 0 && !l.apart {
			c.Check(c.Eq(l.length, l.number(want)), "the list has %v elements, not %d", l.length, want)
			l.length = l.number(min(want, l.room())) // which a loop may have made unknown
		}
		c.ReturnValues(l.takeOut(func(l *list) *ir.Value { return l.stack(stated(c, 1)) }))
	})(n)
}

func concatList(n *node.Node) dataflow.Lowering {
	n.DType("element_dtype")
	var declared partialShape
	if n.Defines("element_shape") {
		declared = shapeOfAttr(n.Shape("element_shape"))
	}
	return reading(func(c *dataflow.Context, l *list) {
		if c.NumIn() > 1 {
			l.declared = l.declared.with(knownShapeIn(c, c.In(1)))
		}
		c.Return(l.concat(l.unsetPiece(declared)))
	})(n)
}

// unsetPiece gives the shape of the elements that an empty list would have.
func (l *list) unsetPiece(declared partialShape) func() partialShape {
	return func() partialShape {
		shape := l.declared.with(declared)
		if dims := shape.dims(); len(dims) > 0 && dims[0] < 0 && l.c.Int(l.length) == 0 {
			return shapeOf(ir.With(dims, 0, 0))
		}
		return shape
	}
}

func elementShape(n *node.Node) dataflow.Lowering {
	dtype := n.DType("shape_type")
	return reading(func(c *dataflow.Context, l *list) {
		if !dtype.Is(array.Signed) {
			c.Invalid("a shape cannot be %v", dtype)
		}
		if l.declared == "" {
			c.Return(c.Integer(dtype, -1))
		} else {
			c.Return(c.Vector(dtype, l.declared.dims()))
		}
	})(n)
}
