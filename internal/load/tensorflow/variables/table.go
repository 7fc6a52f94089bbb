package variables

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/basic"
)

// Table is the handle of a lookup table. One of numbers keeps its keys in order, and the program searches them.
// One with strings is a map in Go, so calls cannot change it.
type Table struct {
	Keys, Values *model.Variable
	Key          array.DType
	Value        array.Type
	// Markers are keys that stand for no entry in a checkpoint.
	Markers []*array.Array

	mapped, placed lazyStep
}

type lazyStep struct {
	once sync.Once
	step *text.Step
}

func (l *lazyStep) get(op func() text.Op) *text.Step {
	l.once.Do(func() { l.step = text.Must(op()) })
	return l.step
}

func (t *Table) hasStrings() bool { return t.Key == array.String || t.Value.DType == array.String }

func (t *Table) blank(entries int) (keys, values *array.Array) {
	return array.NewSpelled(array.Of(t.Key, entries)), array.NewSpelled(array.Of(t.Value.DType, append([]int{entries}, t.Value.Shape...)...))
}

// Clear makes the table start with no entries.
func (t *Table) Clear() { t.Keys.Initial, t.Values.Initial = t.blank(0) }

// Restore makes the table start with the entries that a checkpoint holds.
func (t *Table) Restore(keys, values *array.Array) {
	size := t.Value.Len()
	if keys.DType != t.Key || values.DType != t.Value.DType || values.Len() != keys.Len()*size {
		fault.Raise(fault.ErrInvalid, "the table %q cannot hold the checkpoint's %v and %v, which belong to another model", t.Keys.Name, keys.Type, values.Type)
	}
	compare := func(a *array.Array, i int, b *array.Array, j int) int {
		if t.Key == array.String {
			return cmp.Compare(a.Strings[i], b.Strings[j])
		}
		return cmp.Compare(a.Int(i), b.Int(j))
	}
	entries := slices.DeleteFunc(ir.Axes(keys.Len()), func(i int) bool {
		return slices.ContainsFunc(t.Markers, func(marker *array.Array) bool { return compare(keys, i, marker, 0) == 0 })
	})
	slices.SortFunc(entries, func(i, j int) int { return compare(keys, i, keys, j) })
	t.Keys.Initial, t.Values.Initial = t.blank(len(entries))
	for to, from := range entries {
		t.Keys.Initial.CopyElement(to, keys, from)
		for i := range size {
			t.Values.Initial.CopyElement(to*size+i, values, from*size+i)
		}
	}
}

func table(c *dataflow.Context) *Table {
	t, ok := c.Value(0).(*Table)
	if !ok {
		c.Invalid("input 0 is not a table")
	}
	return t
}

func (t *Table) fill(c *dataflow.Context, keys, values *ir.Value) {
	if !keys.Equal(array.Of(t.Key, keys.Len())) || !values.Equal(array.Of(t.Value.DType, append([]int{keys.Len()}, t.Value.Shape...)...)) {
		c.Invalid("it needs a vector of %v keys, and a %v for each", t.Key, t.Value)
	}
	if !t.hasStrings() {
		order := c.ArgSort(keys, 0)
		keys, values = c.TakeInRange(keys, 0, order), c.TakeInRange(values, 0, order)
	}
	c.Write(t.Keys, keys)
	c.Write(t.Values, values)
}

func fillTable(*node.Node) dataflow.Lowering {
	return func(c *dataflow.Context) { table(c).fill(c, c.In(1), c.In(2)) }
}

func tableSize(*node.Node) dataflow.Lowering {
	return func(c *dataflow.Context) { c.Return(c.Integer(array.Int64, int64(c.Read(table(c).Keys).Len()))) }
}

func find(*node.Node) dataflow.Lowering {
	return func(c *dataflow.Context) {
		t, wanted, missing := table(c), c.In(1), c.In(2)
		if wanted.DType != t.Key || missing.DType != t.Value.DType {
			c.Invalid("a table from %v to %v cannot look up %v with a default of %v", t.Key, t.Value.DType, wanted.DType, missing.DType)
		}
		if t.hasStrings() && t.Value.Rank() == 0 && missing.Rank() == 0 {
			t.requireFilled(c)
			step := t.mapped.get(func() text.Op { return basic.Lookup{Keys: t.Keys.Initial, Values: t.Values.Initial} })
			c.Return(c.Step(step, []*ir.Value{wanted, missing}, dataflow.Like(missing.DType, wanted))...)
			return
		}
		values := c.Read(t.Values)
		if values.Shape[0] == 0 {
			c.Return(c.BroadcastLike(missing, c.Lengths().Splat(c.Scalar(array.Bool, 0), append(c.Dims(wanted), c.Dims(values)[1:]...))))
			return
		}
		at, found := t.search(c, wanted)
		for range t.Value.Shape {
			found = c.ExpandDims(found, -1)
		}
		c.Return(c.Where(found, c.TakeInRange(values, 0, at), missing))
	}
}

func (t *Table) requireFilled(c *dataflow.Context) {
	if t.Keys.Written {
		c.Unsupported("it looks up strings in a table that each call fills")
	}
	if t.Keys.Initial == nil {
		c.Invalid("the table %q is not initialised", t.Keys.Name)
	}
}

// search gives the position of each key that is wanted, and whether it is there.
func (t *Table) search(c *dataflow.Context, wanted *ir.Value) (at, found *ir.Value) {
	if t.hasStrings() {
		t.requireFilled(c)
		step := t.placed.get(func() text.Op {
			positions := ir.Each(ir.Axes(t.Keys.Initial.Len()), func(i int) int32 { return int32(i) })
			return basic.Lookup{Keys: t.Keys.Initial, Values: array.From(positions, len(positions)), Default: array.Scalar(array.Int32, -1)}
		})
		at = c.Step(step, []*ir.Value{wanted}, dataflow.Like(array.Int32, wanted))[0]
		return c.Max(at, 0), c.Ge(at, 0)
	}
	// This is a binary search for the last key that is not above the one wanted.
	keys := c.Read(t.Keys)
	at = c.BroadcastLike(c.Scalar(array.Int32, 0), wanted)
	for stride := 1 << bits.Len(uint(keys.Len()-1)) / 2; stride > 0; stride /= 2 {
		further := c.Min(c.Add(at, float64(stride)), float64(keys.Len()-1))
		at = c.Apply(ir.Select, c.Le(c.Take(keys, 0, further), wanted), further, at)
	}
	return at, c.Eq(c.Take(keys, 0, at), wanted)
}
