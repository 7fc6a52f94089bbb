package numeric

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// This file has the idioms of the rules that follow open lengths. Each emits plain IR if nothing is open.

func (b calc) dims(x value) []open.Size { return b.Lengths().Dims(x) }

func (b calc) dim(x value, axis int) open.Size { return b.Lengths().Dim(x, axis) }

// filled is full for a true shape.
func (b calc) filled(dtype array.DType, x float64, shape ...open.Size) value {
	return b.Lengths().Splat(b.Scalar(dtype, x), shape)
}

// limit is a length as an operand of a formula on x, or of a message.
func (b calc) limit(n open.Size, x value) any {
	if n.IsConst() {
		return n.Bound()
	}
	return b.Lengths().Scalar(x.DType, n)
}

// conform is requireShape for a true shape. It returns x with the very Sizes of that shape.
func (b calc) conform(x value, shape []open.Size, what string) value {
	if x.Rank() != len(shape) || !b.AnyOpen(x) && open.AllConst(shape) {
		requireShape(x, open.Bounds(shape), what)
		return x
	}
	return b.Lengths().Conform(x, shape, what+" has a length of %v where it needs %v")
}

// alignLeading requires the first n axes of two values to have the same lengths, if any of them is open.
func (b calc) alignLeading(x, y value, n int) (_, _ value) {
	pair := values{x, y}
	for axis := range min(n, x.Rank(), y.Rank()) {
		b.Lengths().Match(pair, open.Axis{Of: 0, Axis: axis}, open.Axis{Of: 1, Axis: axis})
	}
	return pair[0], pair[1]
}

// numbers is ints for numbers that may come from lengths, or from data.
func (s site) numbers(x value) []open.Size {
	compose.Require(x.DType, array.Integer)
	return s.c.Sizes(x)
}

// shape is sizes for a true shape. It cuts the program if a length from data has no bound.
func (s site) shape(x value) []open.Size {
	require(x.Rank() <= 1, "a shape must be a vector, not of shape %v", x.Shape)
	shape := s.numbers(x)
	if open.AllConst(shape) {
		return open.Consts(validShape(open.Bounds(shape))...)
	}
	for axis, length := range shape {
		s.Lengths().AtMost(open.Size{}, length, "a size must not be negative: it is at least %v, not %v")
		shape[axis] = s.c.Length(length)
	}
	return shape
}

// length is count for a number that may be open.
func (s site) length(x value) open.Size { return s.shape(s.scalar(x))[0] }

// lengthAfter is one more than the greatest of ids, and at least 0.
func (s site) lengthAfter(ids value) open.Size {
	return s.c.Measure(s.Add(s.Convert(s.Max(s.all(ir.Max, s.index(ids)), -1), array.Int64), 1))
}

// isNatural reports whether x holds constants or lengths, and no integer that may be negative.
func (s site) isNatural(x value) bool {
	if !x.DType.Is(array.Signed) {
		return false
	}
	sizes := s.Lengths().Spelled(x)
	if a := s.c.Known(x); a != nil {
		sizes = open.Literal(a)
	}
	return sizes != nil && !slices.ContainsFunc(sizes, func(n open.Size) bool { return !n.IsNatural() })
}

// broadcasts reports whether two true shapes do.
func (b calc) broadcasts(x, y []open.Size) bool {
	x, y = aligned(x, y)
	return slices.EqualFunc(x, y, func(m, n open.Size) bool {
		return m.Same(n) || m.Is(1) || n.Is(1) || b.equal(m, open.Const(1)) || b.equal(n, open.Const(1)) || b.equal(m, n)
	})
}

// equal compares two lengths now. It pins those for which only the running program could tell.
func (b calc) equal(x, y open.Size) bool {
	equal, known := b.Lengths().Equal(x, y)
	if !known {
		b.Lengths().Pin("it compares the length with another", x, y)
	}
	return equal
}
