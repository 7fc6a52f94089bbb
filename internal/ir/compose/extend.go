package compose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Border says how an axis goes on past its ends.
type Border uint8

// The borders, each shown as it continues abc to the left.
const (
	Edge      Border = iota // aa|abc
	Wrap                    // bc|abc
	Reflect                 // cb|abc
	Symmetric               // ba|abc
)

// Tile repeats all of an axis n times.
func (b Builder) Tile(x *ir.Value, axis, n int) *ir.Value { return b.repeat(x, axis, axis, n) }

// TileBy is Tile for a number that may be open.
func (b Builder) TileBy(x *ir.Value, axis int, n open.Size) *ir.Value {
	if n.IsConst() {
		return b.Tile(x, axis, n.Bound())
	}
	lengths := b.Lengths()
	copies := lengths.Broadcast(x, slices.Insert(lengths.Dims(x), axis, n), ir.OtherAxes(x.Rank()+1, []int{axis}))
	return lengths.Reshape(copies, ir.With(lengths.Dims(x), axis, n.Times(lengths.Dim(x, axis))))
}

// Stretch repeats each element along an axis n times.
func (b Builder) Stretch(x *ir.Value, axis, n int) *ir.Value { return b.repeat(x, axis, axis+1, n) }

func (b Builder) repeat(x *ir.Value, axis, at, n int) *ir.Value {
	if n == 1 {
		return x
	}
	copies := b.Broadcast(x, slices.Insert(slices.Clone(x.Shape), at, n), ir.OtherAxes(x.Rank()+1, []int{at}))
	return b.Reshape(copies, ir.With(x.Shape, axis, n*x.Shape[axis])...)
}

// Extend pads an axis with its own elements, by any amounts that are not negative.
func (b Builder) Extend(x *ir.Value, axis, low, high int, border Border) *ir.Value {
	n := x.Shape[axis]
	if low == 0 && high == 0 {
		return x
	}
	if length := b.Lengths().Dim(x, axis); !length.IsConst() {
		return b.extendOpen(x, axis, length, low, high, border)
	}
	if n == 0 {
		fail("an empty axis has no elements to pad with")
	}
	run := func(x *ir.Value, start, length int) *ir.Value { return b.SliceAxis(x, axis, start, start+length) }
	if border == Edge || n == 1 {
		return b.Concat(axis, b.Tile(run(x, 0, 1), axis, low), x, b.Tile(run(x, n-1, 1), axis, high))
	}
	beside, skip := x, 0
	if border != Wrap {
		beside = b.Op(ir.Reverse, ir.AxisList{axis}, x)
	}
	if border == Reflect {
		skip = 1
	}
	if max(low, high) <= n-skip {
		return b.Concat(axis, run(beside, n-skip-low, low), x, run(beside, skip, high))
	}
	period := b.Concat(axis, x, run(beside, skip, n-2*skip))
	length := period.Shape[axis]
	before := low/length + 1
	return run(b.Tile(period, axis, before+(n+high)/length+1), before*length-low, low+n+high)
}

// extendOpen is Extend for an open axis. It gathers the two borders, whose sizes are fixed.
func (b Builder) extendOpen(x *ir.Value, axis int, length open.Size, low, high int, border Border) *ir.Value {
	lengths := b.Lengths()
	lengths.AtMost(open.Const(1), length, "an axis needs %v element to pad with, but has %v")
	number := func(s open.Size) *ir.Value { return lengths.Scalar(array.Int64, s) }
	period := map[Border]open.Size{Wrap: length, Reflect: length.Plus(length).Add(-2), Symmetric: length.Plus(length)}[border]
	positions := func(first open.Size, count int) *ir.Value {
		defer lengths.Suspend()() // They are plain data, whose comparisons need no guards.
		at := b.Add(lengths.Iota(array.Int64, open.Consts(count), 0), number(first))
		if border != Edge { // for which it is enough that Take clamps
			at = b.FloorMod(at, b.BroadcastLike(b.Max(number(period), 1), at))
		}
		switch border {
		case Reflect:
			at = b.Min(at, b.Sub(number(period), at))
		case Symmetric:
			at = b.Min(at, b.Sub(number(period.Add(-1)), at))
		}
		return at
	}
	return b.Concat(axis, b.Take(x, axis, positions(open.Const(-low), low)), x, b.Take(x, axis, positions(length, high)))
}
