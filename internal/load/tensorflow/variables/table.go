package variables

import (
	"math/bits"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// Table is the handle of a static hash table with integer keys, which are kept in order.
type Table struct{ Keys, Values *model.Variable }

func table(c *dataflow.Context) Table {
	t, ok := c.Value(0).(Table)
	if !ok {
		c.Invalid("input 0 is not a table")
	}
	return t
}

// requireNumbers refuses an op on a table of strings.
func requireNumbers(n *node.Node) {
	for _, attr := range []string{"Tin", "Tout", "Tkey", "Tval"} {
		if n.Defines(attr) {
			n.DType(attr)
		}
	}
}

func fillTable(n *node.Node) dataflow.Lowering {
	requireNumbers(n)
	return func(c *dataflow.Context) {
		t, keys, values := table(c), c.In(1), c.In(2)
		if keys.Rank() != 1 || values.Rank() != 1 || keys.Len() != values.Len() {
			c.Invalid("it needs a vector of keys, and a value for each")
		}
		sorted := c.Sort(0, keys, values)
		c.Write(t.Keys, sorted[0])
		c.Write(t.Values, sorted[1])
	}
}

func tableSize(*node.Node) dataflow.Lowering {
	return func(c *dataflow.Context) { c.Return(c.Integer(array.Int64, int64(c.Read(table(c).Keys).Len()))) }
}

// find is a binary search for the last key that is not above each that is wanted.
func find(n *node.Node) dataflow.Lowering {
	requireNumbers(n)
	return func(c *dataflow.Context) {
		keys, values, wanted := c.Read(table(c).Keys), c.Read(table(c).Values), c.In(1)
		missing := c.BroadcastLike(c.In(2), wanted)
		if keys.Len() == 0 {
			c.Return(missing)
			return
		}
		at := c.BroadcastLike(c.Scalar(array.Int32, 0), wanted)
		for stride := 1 << bits.Len(uint(keys.Len()-1)) / 2; stride > 0; stride /= 2 {
			further := c.Min(c.Add(at, float64(stride)), float64(keys.Len()-1))
			at = c.Apply(ir.Select, c.Le(c.Take(keys, 0, further), wanted), further, at)
		}
		c.Return(c.Apply(ir.Select, c.Eq(c.Take(keys, 0, at), wanted), c.Take(values, 0, at), missing))
	}
}
