package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/lists"
)

// isOn marks the rows that are on a side.
func isOn(c *dataflow.Context, sides *ir.Value, side int) *ir.Value {
	if sides.Rank() != 1 {
		c.Invalid("its condition is %v, where a vector is needed", sides.Type)
	}
	return c.Compare(ir.EQ, sides, c.FullLike(sides, float64(side)))
}

// partitionInPlace gives each side its rows where they are, and the first of them in place of all others.
// A side that has none gets the last row. A loop stores that as done, and again when it is.
func (s *scope) partitionInPlace(v *vertex, in []value) []value {
	mayStray := !isCondition(v.inputs[1].vertex) || v.outputs < 2
	return s.add(v, dataflow.Node{Outputs: v.outputs, Open: dataflow.AllOpen, Lower: func(c *dataflow.Context) {
		pair, lengths := c.Ins(), c.Lengths()
		if pair[0].Rank() > 0 && pair[1].Rank() > 0 {
			lengths.Match(pair, open.Axis{Of: 0}, open.Axis{Of: 1})
		}
		rows, sides := pair[0], pair[1]
		if rows.Rank() == 0 || rows.Shape[0] != sides.Len() {
			c.Invalid("it needs a row for each of %d conditions, not %v", sides.Len(), rows.Type)
		}
		if mayStray {
			low, high := c.FullLike(sides, 0), c.FullLike(sides, float64(v.outputs))
			c.Check(c.Apply(ir.And, c.Compare(ir.GE, sides, low), c.Compare(ir.LT, sides, high)), "the partition %v is not in [0, %d)", sides, v.outputs)
		}
		parts := ir.Repeat(rows, v.outputs)
		for side := 0; side < len(parts) && sides.Len() > 0; side++ {
			mine, places := isOn(c, sides, side), lengths.Iota(array.Int32, c.Dims(sides), 0)
			first := c.Reduce(ir.Min, c.Where(mine, places, lengths.Scalar(array.Int32, c.Dim(sides, 0).Add(-1))), 0)
			parts[side] = c.Take(rows, 0, c.Where(mine, places, first))
		}
		c.Return(parts...)
	}}, s.tensors(in))
}

func (s *scope) storeRows(v *vertex, in []value) []value {
	return s.emit(v, lists.ScatterWithin, s.tensors(in))
}

// callIfTaken skips the call for a side that has no rows, whose results are then zeros or blank.
func callIfTaken(sides edge, side int) conversion {
	return func(s *scope, v *vertex, in []value) []value {
		taken := s.add(v, dataflow.Node{Outputs: 1, Open: 1, Lower: func(c *dataflow.Context) {
			if c.In(0).Len() == 0 { // Only the call can tell the shapes.
				c.Return(c.Scalar(array.Bool, 1))
			} else {
				c.Return(c.Reduce(ir.Or, isOn(c, c.In(0), side), 0))
			}
		}}, s.tensors([]value{s.value(sides)}))
		skip := func(*dataflow.Graph, []value) []value {
			return slices.Repeat([]value{s.static(dataflow.Blank{})}, v.outputs)
		}
		return s.branch(v, taken[0], s.tensors(in), skip, s.function(v.Func("f")))
	}
}

func isBlank(v dataflow.Value) bool {
	_, blank := v.(dataflow.Blank)
	return blank
}

// unlessSkipped is an ordinary op that passes blanks on.
func (s *scope) unlessSkipped(v *vertex, in []value) []value {
	lower := ruleFor(v)(v.Node)
	v.RefuseUnread()
	return s.add(v, dataflow.Node{Outputs: v.outputs, Open: openInputs(v), Effect: hasEffect(v.GetOp()), Lower: func(c *dataflow.Context) {
		if slices.ContainsFunc(c.Values(), isBlank) {
			c.ReturnValues(slices.Repeat([]dataflow.Value{dataflow.Blank{}}, v.outputs)...)
		} else {
			lower(c)
		}
	}}, s.tensors(in))
}

// stitchInPlace takes each row from its side.
func stitchInPlace(sides edge) conversion {
	return func(s *scope, v *vertex, in []value) []value {
		n := len(in) / 2
		return s.add(v, dataflow.Node{Outputs: 1, Open: dataflow.AllOpen, Lower: func(c *dataflow.Context) {
			var joined *ir.Value
			for i, places := range v.inputs[:n] {
				if isBlank(c.Value(i)) {
					continue
				}
				part := c.In(i)
				if joined != nil {
					if !part.Equal(joined.Type) {
						c.Invalid("its branches give %v and %v", joined.Type, part.Type)
					}
					part = c.Apply(ir.Select, c.Lengths().Broadcast(isOn(c, c.In(n), places.output), c.Dims(part), []int{0}), part, joined)
				}
				joined = part
			}
			if joined == nil {
				c.Invalid("no row takes any of its %d branches", n)
			}
			c.Return(joined)
		}}, s.tensors(append(slices.Clip(in[n:]), s.value(sides))))
	}
}
