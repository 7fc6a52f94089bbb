package lists

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

// The rows of a list are a value like its elements, in which each tensor has a further first
// axis. So a list may hold lists and optionals, as the gradients of nested control flow need.
// Rows that are Blank are all zeros.

// repeated is the Tag of rows that are all one small constant. The gradient of a loop saves
// shapes on each trip, and they must still be known when it takes them back.
type repeated struct {
	dtype array.DType
	shape partialShape
	data  string
}

func repeatedOf(c *dataflow.Context, x *ir.Value) (dataflow.Tuple, bool) {
	if x.Len() > 2*array.MaxRank || !x.DType.Is(array.Integer) {
		return dataflow.Tuple{}, false
	}
	a := known(c, x)
	if a == nil {
		return dataflow.Tuple{}, false
	}
	return dataflow.Tuple{Tag: repeated{x.DType, shapeOf(x.Shape), string(a.Data)}}, true
}

// Pin makes a small tensor that is known into a constant that a Blank takes over whole, and so
// stays known after a branch that gives it on one side only.
func Pin(c *dataflow.Context, v dataflow.Value) dataflow.Value {
	if x, ok := v.(*ir.Value); ok {
		if pinned, ok := repeatedOf(c, x); ok {
			return pinned
		}
	}
	return v
}

// Unpin undoes Pin.
func Unpin(c *dataflow.Context, v dataflow.Value) dataflow.Value {
	if isRepeated(v) {
		return rowOf(c, v, nil)
	}
	return v
}

func isRepeated(rows dataflow.Value) bool {
	tuple, _ := rows.(dataflow.Tuple)
	_, ok := tuple.Tag.(repeated)
	return ok
}

func mapTensors(v dataflow.Value, f func(*ir.Value) *ir.Value) dataflow.Value {
	switch v := v.(type) {
	case *ir.Value:
		return f(v)
	case dataflow.Tuple:
		items := make([]dataflow.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = mapTensors(item, f)
		}
		return dataflow.Tuple{Tag: v.Tag, Items: items}
	default:
		return v
	}
}

func firstTensor(v dataflow.Value) (first *ir.Value) {
	mapTensors(v, func(x *ir.Value) *ir.Value {
		if first == nil {
			first = x
		}
		return x
	})
	return first
}

func padRows(c *dataflow.Context, x *ir.Value, rows int) *ir.Value {
	if rows == x.Shape[0] {
		return x
	}
	return c.PadAxis(x, 0, 0, rows-x.Shape[0], c.Scalar(x.DType, 0))
}

func rowOf(c *dataflow.Context, rows dataflow.Value, index *ir.Value) dataflow.Value {
	if isRepeated(rows) {
		same := rows.(dataflow.Tuple).Tag.(repeated)
		shape, _ := same.shape.full()
		a := array.New(array.Of(same.dtype, shape...))
		copy(a.Data, same.data)
		return c.Constant(a)
	}
	return mapTensors(rows, func(x *ir.Value) *ir.Value {
		if x.Shape[0] == 0 { // the index has failed its check
			return zeroRow(c, x)
		}
		return c.At(x, []*ir.Value{index})
	})
}

// zeroRow is zeros like one of rows.
func zeroRow(c *dataflow.Context, rows *ir.Value) *ir.Value {
	return c.Lengths().Splat(c.Scalar(rows.DType, 0), c.Dims(rows)[1:])
}

// zeroRows is n rows of zeros like x.
func zeroRows(c *dataflow.Context, n int, x *ir.Value) *ir.Value {
	return c.Lengths().Splat(c.Scalar(x.DType, 0), slices.Concat(open.Consts(n), c.Dims(x)))
}

// sameLengths compares two true shapes, and pins the lengths that are not sure to be equal.
func sameLengths(c *dataflow.Context, x, y []open.Size) bool {
	return slices.EqualFunc(x, y, func(m, n open.Size) bool {
		if !m.Same(n) {
			c.Lengths().Pin("the elements of a list may differ in that length", m, n)
		}
		return m.Same(n)
	})
}

// holds reports whether item is like the elements in rows.
func holds(c *dataflow.Context, rows, item dataflow.Value) bool {
	_, blank := item.(dataflow.Blank)
	switch rows := rows.(type) {
	case dataflow.Blank:
		return true
	case *ir.Value:
		x, ok := item.(*ir.Value)
		return blank || ok && x.DType == rows.DType && sameLengths(c, c.Dims(x), c.Dims(rows)[1:])
	case dataflow.Tuple:
		tuple, ok := item.(dataflow.Tuple)
		return blank || ok && tuple.Tag == rows.Tag && slices.EqualFunc(rows.Items, tuple.Items, func(rows, item dataflow.Value) bool {
			return holds(c, rows, item)
		})
	default:
		return blank || rows == item
	}
}

// withRow replaces a row with an item that the rows hold. Those that were Blank get room rows.
func withRow(c *dataflow.Context, rows dataflow.Value, room int, index *ir.Value, item dataflow.Value) dataflow.Value {
	if _, blank := rows.(dataflow.Blank); blank {
		rows = mapTensors(item, func(x *ir.Value) *ir.Value { return zeroRows(c, room, x) })
	}
	switch rows := rows.(type) {
	case *ir.Value:
		if room == 0 { // the index has failed its check
			return rows
		}
		x, ok := item.(*ir.Value)
		if !ok {
			x = zeroRow(c, rows)
		}
		return c.SetWindow(rows, c.ExpandDims(x, 0), []*ir.Value{index})
	case dataflow.Tuple:
		items := make([]dataflow.Value, len(rows.Items))
		for i := range items {
			var part dataflow.Value = dataflow.Blank{}
			if tuple, ok := item.(dataflow.Tuple); ok {
				part = tuple.Items[i]
			}
			items[i] = withRow(c, rows.Items[i], room, index, part)
		}
		return dataflow.Tuple{Tag: rows.Tag, Items: items}
	default:
		return rows
	}
}
