package rules

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("Gather", 2, gather)
	define("GatherElements", 2, gatherElements)
	define("GatherND", 2, gatherND)
	define("Scatter", 3, scatterElements)
	define("ScatterElements", 3, scatterElements)
	define("ScatterND", 3, scatterND)
	define("TensorScatter", 3, tensorScatter)
	define("OneHot", 3, oneHot)
	define("ReverseSequence", 2, reverseSequence)
}

func gather(n *node) dataflow.Lowering {
	axis := n.int("axis", 0)
	return func(c *dataflow.Context) { c.Return(take(c, c.In(0), compose.Axis(axis, c.In(0).Rank()), c.In(1))) }
}

// take replaces an axis of x with the axes of indices, which it checks.
func take(c *dataflow.Context, x *ir.Value, axis int, indices *ir.Value) *ir.Value {
	lengths, length := c.Lengths(), c.Dim(x, axis)
	if known := c.Known(indices); known != nil && indices.Len() == 1 && indices.DType.Is(array.Signed) {
		at := lengths.FromEnd(open.Literal(known)[0], length)
		before, knowsStart := lengths.Less(at, open.Size{})
		if within, _ := lengths.Less(at, length); within && knowsStart && !before {
			return c.Reshape(lengths.Slice(x, axis, at, open.Const(1), 1), slices.Concat(x.Shape[:axis], indices.Shape, x.Shape[axis+1:])...)
		}
	}
	return c.TakeInRange(x, axis, index(c, indices, length))
}

// takeElements picks along an axis, at each position of indices, which are in range.
func takeElements(c *dataflow.Context, x *ir.Value, axis int, indices *ir.Value) *ir.Value {
	if x.Len() == 0 || indices.Len() == 0 {
		return zerosOf(c, x.DType, c.Dims(indices)...)
	}
	return c.TakeAlong(c.Lengths().Resize(x, ir.With(c.Dims(indices), axis, c.Dim(x, axis))), axis, indices)
}

// elementIndices checks the indices of an op that has one for each element.
func elementIndices(c *dataflow.Context, axis int) (resolved int, indices *ir.Value) {
	x := c.In(0)
	axis, indices = compose.Axis(axis, x.Rank()), ranked(c, 1, x.Rank())
	for _, other := range ir.OtherAxes(x.Rank(), []int{axis}) {
		c.Lengths().AtMost(c.Dim(indices, other), c.Dim(x, other), fmt.Sprintf("the indices are larger than the data on axis %d: %%v against %%v", other))
	}
	return axis, index(c, indices, c.Dim(x, axis))
}

func gatherElements(n *node) dataflow.Lowering {
	axis := n.int("axis", 0)
	return func(c *dataflow.Context) {
		axis, indices := elementIndices(c, axis)
		c.Return(takeElements(c, c.In(0), axis, indices))
	}
}

// components checks the index vectors on the last axis of indices, which point into dims, and splits them.
func components(c *dataflow.Context, indices *ir.Value, dims []open.Size) []*ir.Value {
	require(indices.Rank() > 0 && indices.Shape[indices.Rank()-1] <= len(dims), "the indices do not fit the data's rank")
	last := indices.Rank() - 1
	c.Fix(indices, last)
	parts := make([]*ir.Value, indices.Shape[last])
	for i := range parts {
		parts[i] = index(c, c.Item(indices, last, i), dims[i])
	}
	return parts
}

func gatherND(n *node) dataflow.Lowering {
	batch := n.int("batch_dims", 0)
	return func(c *dataflow.Context) {
		x, indices := c.In(0), c.In(1)
		require(batch >= 0 && batch < min(x.Rank(), indices.Rank()) && slices.Equal(x.Shape[:batch], indices.Shape[:batch]),
			"the data and the indices do not share %d batch axes", batch)
		shape, listed := c.Dims(x), c.Dims(indices)[:indices.Rank()-1]
		var at []*ir.Value
		for axis := range batch {
			c.Lengths().Equate(shape[axis], listed[axis], "the data has a batch of %v, and the indices one of %v")
			at = append(at, c.Lengths().Iota(array.Int32, listed, axis))
		}
		switch at = append(at, components(c, indices, shape[batch:])...); {
		case x.Len() == 0:
			c.Return(zerosOf(c, x.DType, slices.Concat(listed, shape[len(at):])...))
		case len(at) == 0:
			c.Return(c.Lengths().Broadcast(x, slices.Concat(listed, shape), ir.Axes(len(listed) + x.Rank())[len(listed):]))
		default:
			c.Return(c.At(x, at))
		}
	}
}

// scatterMonoid is what combines updates with the data, or 0 if they replace it.
func scatterMonoid(n *node) ir.Kind {
	monoids := map[string]ir.Kind{"add": ir.Add, "mul": ir.Mul, "max": ir.Max, "min": ir.Min}
	return monoids[n.choice("reduction", "none", "add", "mul", "max", "min")]
}

func scatterElements(n *node) dataflow.Lowering {
	axis, monoid := n.int("axis", 0), scatterMonoid(n)
	return func(c *dataflow.Context) {
		axis, indices := elementIndices(c, axis)
		at := make([]*ir.Value, indices.Rank())
		for other := range at {
			at[other] = c.Iota(indices.Type, other)
		}
		c.Return(c.Update(monoid, c.In(0), sized(c, c.In(2), "the updates", c.Dims(indices)...), ir.With(at, axis, indices)))
	}
}

func scatterND(n *node) dataflow.Lowering {
	monoid := scatterMonoid(n)
	return func(c *dataflow.Context) {
		x, indices := c.In(0), c.In(1)
		at := components(c, indices, c.Dims(x))
		updates := sized(c, c.In(2), "the updates", slices.Concat(c.Dims(indices)[:indices.Rank()-1], c.Dims(x)[len(at):])...)
		c.Return(c.Update(monoid, x, updates, at))
	}
}

func tensorScatter(n *node) dataflow.Lowering {
	axis, circular := n.int("axis", -2), n.choice("mode", "linear", "circular") == "circular"
	return func(c *dataflow.Context) {
		cache, update := c.In(0), ranked(c, 1, c.In(0).Rank())
		axis := compose.Axis(axis, cache.Rank())
		length, added := cache.Shape[axis], update.Shape[axis]
		require(axis > 0 && added <= length, "the axis must not be the batch's, nor the update longer than the cache")
		shaped(update, "the update", ir.With(cache.Shape, axis, added)...)
		starts := shaped(c.Optional(2), "the write indices", cache.Shape[0])
		if starts == nil {
			starts = zeros(c, array.Int64, cache.Shape[0])
		}
		if circular {
			c.Check(c.Ge(starts, 0), "a write index is negative: %v", starts)
		} else {
			checkRange(c, "write index", starts, 0, length-added)
		}
		c.Return(writeRows(c, cache, update, axis, starts))
	}
}

// writeRows writes update into cache along an axis, from a start for each batch entry and wrapping round.
func writeRows(c *dataflow.Context, cache, update *ir.Value, axis int, starts *ir.Value) *ir.Value {
	if update.Len() == 0 {
		return cache
	}
	at := make([]*ir.Value, axis+1)
	for i := range at {
		at[i] = c.Lengths().Iota(starts.DType, c.Dims(update)[:axis+1], i)
	}
	at[axis] = c.Do(ir.Rem, c.Apply(ir.Add, at[axis], along(c, starts, at[axis], 0)), c.Count(starts.DType, cache, []int{axis}))
	return c.ScatterAt(0, cache, update, at)
}

func oneHot(n *node) dataflow.Lowering {
	axis := n.int("axis", -1)
	return func(c *dataflow.Context) {
		depth, values := c.Int(c.Convert(c.In(1), array.Int64)), shaped(c.In(2), "the values", 2)
		require(depth > 0, "the depth must be positive, not %d", depth)
		at := c.Convert(c.In(0), array.Int64)
		at = c.Apply(ir.Select, c.Lt(at, 0), c.Add(at, float64(depth)), at)
		axis := compose.Axis(axis, at.Rank()+1)
		at = c.ExpandDims(at, axis)
		hot := c.Eq(at, c.Iota(array.Of(array.Int64, ir.With(at.Shape, axis, depth)...), axis))
		c.Return(c.Where(hot, c.Item(values, 0, 1), c.Item(values, 0, 0)))
	}
}

func reverseSequence(n *node) dataflow.Lowering {
	batch, time := n.option("batch_axis", 1, 0), n.option("time_axis", 0, 1)
	require(batch != time, "the batch axis is the time axis")
	return func(c *dataflow.Context) {
		x := c.In(0)
		require(x.Rank() >= 2, "needs a batch axis and a time axis")
		checkRange(c, "sequence length", c.In(1), 0, x.Shape[time])
		steps := c.Iota(array.Of(array.Int32, x.Shape...), time)
		lengths := along(c, c.Convert(c.In(1), array.Int32), steps, batch)
		mirrored := c.Sub(c.Apply(ir.Sub, lengths, steps), 1)
		c.Return(takeElements(c, x, time, c.Apply(ir.Select, c.Compare(ir.LT, steps, lengths), mirrored, steps)))
	}
}
