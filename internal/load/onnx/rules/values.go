package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func optionalInts(c *dataflow.Context, input int) []int {
	if x := c.Optional(input); x != nil {
		return c.Ints(x)
	}
	return nil
}

func optionalInt(c *dataflow.Context, input, otherwise int) int {
	if x := c.Optional(input); x != nil {
		return c.Int(x)
	}
	return otherwise
}

// scalar takes the one element of x, whatever its rank.
func scalar(c *dataflow.Context, x *ir.Value) *ir.Value {
	require(x.Len() == 1, "needs a scalar where it has %v", x.Type)
	return c.Reshape(x)
}

// optionalScalar is an input with one element, or else a number.
func optionalScalar(c *dataflow.Context, input int, dtype array.DType, otherwise float64) *ir.Value {
	if x := c.Optional(input); x != nil {
		return scalar(c, x)
	}
	return c.Scalar(dtype, otherwise)
}

// ranked is an input that must have a certain rank.
func ranked(c *dataflow.Context, input, rank int) *ir.Value {
	x := c.In(input)
	require(x.Rank() == rank, "input %d must have rank %d, not be %v", input, rank, x.Type)
	return x
}

// shaped checks the shape of x, unless it is absent.
func shaped(x *ir.Value, what string, shape ...int) *ir.Value {
	if x != nil {
		require(slices.Equal(x.Shape, shape), "%s must have the shape %v, not %v", what, shape, x.Shape)
	}
	return x
}

// sized is shaped for a true shape.
func sized(c *dataflow.Context, x *ir.Value, what string, shape ...open.Size) *ir.Value {
	if x == nil || x.Rank() != len(shape) || !c.AnyOpen(x) && open.AllConst(shape) {
		return shaped(x, what, open.Bounds(shape)...)
	}
	return c.Lengths().Conform(x, shape, "a dimension of "+what+" is %v, but must be %v")
}

// wide is Widen for an input that may be absent. It passes nil on.
func wide(c *dataflow.Context, x *ir.Value) *ir.Value {
	if x == nil {
		return nil
	}
	return c.Widen(x)
}

// converted is Convert for an input that may be absent. It passes nil on.
func converted(c *dataflow.Context, x *ir.Value, dtype array.DType) *ir.Value {
	if x == nil {
		return nil
	}
	return c.Convert(x, dtype)
}

// returnAs returns results in the element type of like.
func returnAs(c *dataflow.Context, like *ir.Value, results ...*ir.Value) {
	converted := make([]*ir.Value, len(results))
	for i, result := range results {
		converted[i] = c.Convert(result, like.DType)
	}
	c.Return(converted...)
}

// onto applies a binary op to x and y, which broadcasts to x. An absent y changes nothing.
func onto(c *dataflow.Context, kind ir.Kind, x, y *ir.Value) *ir.Value {
	if y == nil {
		return x
	}
	return c.Apply(kind, x, c.BroadcastLike(c.Convert(y, x.DType), x))
}

// along lays a vector along one axis of like. It passes nil on.
func along(c *dataflow.Context, vector, like *ir.Value, axis int) *ir.Value {
	if vector == nil {
		return nil
	}
	require(axis < like.Rank(), "%v has no axis %d", like.Type, axis)
	return c.Broadcast(shaped(vector, "a parameter", like.Shape[axis]), like.Shape, []int{axis})
}

func zeros(c *dataflow.Context, dtype array.DType, shape ...int) *ir.Value {
	return c.Full(array.Of(dtype, shape...), 0)
}

// zerosOf is zeros for a true shape.
func zerosOf(c *dataflow.Context, dtype array.DType, shape ...open.Size) *ir.Value {
	return c.Lengths().Splat(c.Scalar(dtype, 0), shape)
}

// countingTo is counting for a length that may be open.
func countingTo(c *dataflow.Context, dtype array.DType, n open.Size) *ir.Value {
	return c.Lengths().Iota(dtype, []open.Size{n}, 0)
}

// counting is 0, 1, … n-1.
func counting(c *dataflow.Context, dtype array.DType, n int) *ir.Value {
	return c.Iota(array.Of(dtype, n), 0)
}

// axesFrom lists the axes of x from one on.
func axesFrom(x *ir.Value, first int) []int { return ir.Axes(x.Rank())[first:] }

// row takes the part of x at one position, which may be known only at run time, on the first axis.
func row(c *dataflow.Context, x, i *ir.Value) *ir.Value {
	if x.Len() == 0 { // as in a loop of no trips
		return zerosOf(c, x.DType, c.Dims(x)[1:]...)
	}
	return c.At(x, []*ir.Value{i})
}

// setRow replaces what row takes.
func setRow(c *dataflow.Context, x, i, y *ir.Value) *ir.Value {
	if x.Len() == 0 {
		return x
	}
	return c.SetWindow(x, c.ExpandDims(y, 0), []*ir.Value{i})
}

// padTo pads the end of an axis with a number, or cuts it short.
func padTo(c *dataflow.Context, x *ir.Value, axis, length int, fill float64) *ir.Value {
	return padToSize(c, x, axis, open.Const(length), fill)
}

// padToSize is padTo for a length that may be open.
func padToSize(c *dataflow.Context, x *ir.Value, axis int, length open.Size, fill float64) *ir.Value {
	lengths, own := c.Lengths(), c.Dim(x, axis)
	if longer, known := lengths.Less(own, length); known && !longer {
		return lengths.Slice(x, axis, open.Size{}, length, 1)
	}
	return lengths.Pad(x, axis, open.Size{}, length.Minus(own), c.Scalar(x.DType, fill))
}

// checkRange makes the call fail unless all of x is from least to most.
func checkRange(c *dataflow.Context, what string, x *ir.Value, least, most int) {
	checkSizes(c, what, x, open.Const(least), open.Const(most))
}

// checkSizes is checkRange for ends that may be open. It reports whether x may be negative.
func checkSizes(c *dataflow.Context, what string, x *ir.Value, least, most open.Size) (negative bool) {
	compose.Require(x.DType, array.Signed)
	if known := c.Known(x); known != nil && known.Len() <= 4096 && known.Len() > 0 {
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for i := range known.Len() {
			low, high = min(low, known.Int(i)), max(high, known.Int(i))
		}
		if low > math.MinInt32 && high < math.MaxInt32 && open.Const(int(low)).Minus(least).IsNatural() && most.Add(-int(high)).IsNatural() {
			return low < 0
		}
	}
	if x.Len() == 0 {
		return false
	}
	x = c.Convert(x, array.Int64)
	first, last := c.Lengths().Scalar(array.Int64, least), c.Lengths().Scalar(array.Int64, most)
	low, high := c.Reduce(ir.Min, x, axesFrom(x, 0)...), c.Reduce(ir.Max, x, axesFrom(x, 0)...)
	worst := c.Apply(ir.Select, c.Gt(high, last), high, low)
	shown := func(s open.Size, x *ir.Value) any {
		if s.IsConst() {
			return s.Bound()
		}
		return x
	}
	c.Check(c.And(c.Ge(low, first), c.Le(high, last)), what+" %v is out of range: it must be from %v to %v", worst, shown(least, first), shown(most, last))
	return !least.IsNatural()
}

// index checks positions along an axis of a length, and resolves those that count from its end.
func index(c *dataflow.Context, x *ir.Value, length open.Size) *ir.Value {
	negative := checkSizes(c, "index", x, open.Size{}.Minus(length), length.Add(-1))
	if length.Bound() <= math.MaxInt32 {
		x = c.Convert(x, array.Int32)
	}
	if negative {
		x = c.Apply(ir.Select, c.Lt(x, 0), c.Add(x, c.Lengths().Scalar(x.DType, length)), x)
	}
	return x
}
