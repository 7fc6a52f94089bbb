package rules

import (
	"cmp"
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/onnx/format"
)

func init() {
	define("Constant", 0, constant)
	define("ConstantOfShape", 1, constantOfShape)
	define("EyeLike", 1, eyeLike)
	define("Range", 3, rangeOf)
}

func constant(n *node) dataflow.Lowering {
	require(len(n.Attributes) == 1, "needs one value")
	for name := range n.Attributes {
		var a *array.Array
		switch name {
		case "value", "sparse_value":
			n.constant = n.tensor(name)
			continue
		case "value_int":
			a = array.From([]int64{only(n, name, n.int64s(name), 0)})
		case "value_ints":
			a = array.From(n.int64s(name), len(n.int64s(name)))
		case "value_float":
			a = array.Scalar(array.Float32, n.float(name, 0))
		case "value_floats":
			a = arrayOf(array.Float32, n.floats(name))
		case "value_string":
			a = array.FromStrings([]string{n.text(name, "")})
		case "value_strings":
			a = stringList(n.texts(name))
		default:
			refuse("attribute %s", name)
		}
		n.constant = &format.Tensor{Name: n.Name, Array: a}
	}
	return nil
}

// arrayOf makes a vector.
func arrayOf(dtype array.DType, elements []float64) *array.Array {
	a := array.New(array.Of(dtype, len(elements)))
	for i, x := range elements {
		a.SetFloat(i, x)
	}
	return a
}

func constantOfShape(n *node) dataflow.Lowering {
	value := array.Scalar(array.Float32, 0)
	if n.has("value") {
		t := n.tensor("value")
		if _, supported := t.Element.DType(); !supported {
			refuse("element type %v", t.Element)
		}
		value = t.Array
	}
	return func(c *dataflow.Context) { c.Return(c.Lengths().Splat(scalar(c, c.Constant(value)), c.Shape(c.In(0)))) }
}

func eyeLike(n *node) dataflow.Lowering {
	dtype, k := n.dtype("dtype", 0), n.int("k", 0)
	return func(c *dataflow.Context) {
		x := ranked(c, 0, 2)
		c.Return(c.Convert(c.Eq(c.Diagonals(x.Shape[0], x.Shape[1]), float64(k)), cmp.Or(dtype, x.DType)))
	}
}

func rangeOf(n *node) dataflow.Lowering {
	stash := n.dtype("stash_type", array.Float32)
	return func(c *dataflow.Context) {
		start, limit, delta := scalar(c, c.In(0)), scalar(c, c.In(1)), scalar(c, c.In(2))
		length, isOpen := c.RangeLength(c.In(0), c.In(1), c.In(2))
		if !isOpen {
			length = open.Const(rangeLength(c, start, limit, delta))
		}
		if wide(c, start) != start {
			start, delta = c.Convert(start, stash), c.Convert(delta, stash)
		}
		returnAs(c, c.In(0), c.Add(start, c.Mul(countingTo(c, start.DType, length), delta)))
	}
}

// rangeLength is computed in the program, so that ranges of one length share their code wherever they start.
func rangeLength(c *dataflow.Context, start, limit, delta *ir.Value) int {
	if start.DType.Is(array.Float) {
		span := c.Convert(c.Apply(ir.Sub, wide(c, limit), wide(c, start)), array.Float64)
		length := c.Float(c.Apply(ir.Ceil, c.Apply(ir.Div, span, c.Convert(delta, array.Float64))))
		require(math.Abs(length) <= array.MaxBytes, "has %v elements: delta may be 0", length)
		return int(max(length, 0))
	}
	start, limit = c.Convert(start, array.Int64), c.Convert(limit, array.Int64)
	both := c.Concrete(c.Join(0, []*ir.Value{c.Apply(ir.Sub, limit, start), c.Convert(delta, array.Int64)}, true))
	require(both.Int(1) != 0, "delta is 0")
	length := float64(both.Int(0)) / float64(both.Int(1))
	require(length <= array.MaxBytes, "has %v elements", length)
	return int(max(math.Ceil(length), 0))
}
