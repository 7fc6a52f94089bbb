package kir

import "math"

// Bounds gives a cheap inclusive range for the signed value of an integer.
func (b *Builder) Bounds(n *Node) (low, high int64) {
	const depth = 3
	if n.Op == IndexValue {
		least, most := n.Index.Range()
		return n.Type.bounded(int64(least), int64(most))
	}
	return b.bounds(n, depth)
}

// bounds does not trust the range of an IndexValue that is an operand, so a
// clamp of anything computed from one also holds in the idle lanes of a vector.
func (b *Builder) bounds(n *Node, depth int) (low, high int64) {
	x, y := n.Args[0], n.Args[1]
	switch {
	case n.Op == Const:
		return n.Int(), n.Int()
	case n.Op == ToHalf:
		return 0, math.MaxUint16
	case n.Op == Load && b.Buffers[n.Buffer].Size < 4:
		e := b.Buffers[n.Buffer].Element
		span := int64(1) << (8 * e.Size)
		if e.Signed {
			return -span / 2, span/2 - 1
		}
		return 0, span - 1
	case depth == 0:
	case n.Op == Convert && !x.Type.IsFloat():
		return n.Type.bounded(b.bounds(x, depth-1))
	case n.Op == ZeroExtend:
		low, high = b.bounds(x, depth-1)
		if low >= 0 {
			return low, high
		}
		return 0, math.MaxUint32
	case n.withConst(And) && y.Int() >= 0:
		return 0, y.Int()
	case n.withConst(ShrU):
		return 0, int64(n.Type.ones() >> y.Bits)
	case n.withConst(ShrS):
		low, high = b.bounds(x, depth-1)
		return low >> y.Bits, high >> y.Bits
	case n.Op == Select, n.Op == Min, n.Op == Max:
		return b.boundsOfChoice(n, depth-1)
	}
	return n.Type.bounded(math.MinInt64, math.MaxInt64)
}

func (b *Builder) boundsOfChoice(n *Node, depth int) (low, high int64) {
	sides := n.Operands()
	xLow, xHigh := b.bounds(sides[len(sides)-2], depth)
	yLow, yHigh := b.bounds(sides[len(sides)-1], depth)
	switch n.Op {
	case Min:
		return min(xLow, yLow), min(xHigh, yHigh)
	case Max:
		return max(xLow, yLow), max(xHigh, yHigh)
	}
	return min(xLow, yLow), max(xHigh, yHigh)
}

// bounded is the range of integers from low to high once they have wrapped to t.
func (t Type) bounded(low, high int64) (int64, int64) {
	if t == I32 && (low < math.MinInt32 || high > math.MaxInt32) {
		return math.MinInt32, math.MaxInt32
	}
	return low, high
}

// indexLimit keeps folded indices, and their differences, within 32 bits.
const indexLimit = 1 << 30

func withinLimit(low, high int64) bool { return low > -indexLimit && high < indexLimit }

// small reports whether n is an IndexValue or an integer Const within indexLimit.
func (b *Builder) small(n *Node) bool {
	return (n.Op == IndexValue || n.Op == Const) && withinLimit(b.Bounds(n))
}

func (b *Builder) indexOf(small *Node) *Index {
	if small.Op == Const {
		return b.At(int(small.Int()))
	}
	return small.Index
}

// simplifyIndex moves integer arithmetic into an Index.
func (b *Builder) simplifyIndex(op Op, x, y *Node) *Node {
	if !b.small(x) || !b.small(y) {
		return nil
	}
	low, high := b.Bounds(x)
	yLow, yHigh := b.Bounds(y)
	switch {
	case op == Add && withinLimit(low+yLow, high+yHigh):
		return b.Value(x.Type, b.Plus(b.indexOf(x), 1, b.indexOf(y)))
	case op == Sub && withinLimit(low-yHigh, high-yLow):
		return b.Value(x.Type, b.Plus(b.indexOf(x), -1, b.indexOf(y)))
	case y.Op != Const:
		return nil
	case op == Mul:
		return b.scaled(x, y.Int())
	case y.Bits >= 30:
		return nil
	case op == Shl:
		return b.scaled(x, 1<<y.Bits)
	case op == ShrS, op == ShrU && low >= 0:
		if whole, _, ok := b.splitBits(x.Index, 1<<y.Bits); ok {
			return b.Value(x.Type, whole)
		}
	}
	return nil
}

func (b *Builder) scaled(x *Node, scale int64) *Node {
	low, high := b.Bounds(x)
	if !withinLimit(min(low*scale, high*scale), max(low*scale, high*scale)) {
		return nil
	}
	return b.Value(x.Type, b.Affine(x.Index, int(scale), 0))
}

// splitBits gives the quotient and remainder of x by d, if they need no new atom.
func (b *Builder) splitBits(x *Index, d int) (whole, rest *Index, ok bool) {
	whole, rest = b.split(x, d)
	_, high := rest.Range()
	return whole, rest, high < d
}

// simplifyLowBits simplifies x & mask, where mask+1 is a power of two.
func (b *Builder) simplifyLowBits(x *Node, mask int64) *Node {
	if low, high := b.Bounds(x); low >= 0 && high <= mask {
		return x
	}
	if mask < indexLimit && b.small(x) {
		if _, rest, ok := b.splitBits(x.Index, int(mask+1)); ok {
			return b.Value(x.Type, rest)
		}
	}
	return nil
}

// order reports what is certain about two signed integers: x < y, x ≤ y.
func (b *Builder) order(x, y *Node) (less, atMost bool) {
	if x.Op == IndexValue && y.Op == IndexValue && b.small(x) && b.small(y) {
		_, high := b.Plus(x.Index, -1, y.Index).Range()
		return high < 0, high <= 0
	}
	_, high := b.Bounds(x)
	low, _ := b.Bounds(y)
	return high < low, high <= low || x == y
}

func (b *Builder) simplifyCompare(op Op, x, y *Node) *Node {
	if x.Type == Bool {
		return b.Apply(Xor, b.Apply(Xor, x, y), b.Bool(op == Eq))
	}
	less, atMost := b.order(x, y)
	greater, atLeast := b.order(y, x)
	switch {
	case op == Lt && (less || atLeast):
		return b.Bool(less)
	case op == Le && (atMost || greater):
		return b.Bool(atMost)
	case (op == Eq || op == Ne) && (less || greater || atMost && atLeast):
		return b.Bool((less || greater) == (op == Ne))
	}
	return nil
}

func (b *Builder) simplifyExtremum(op Op, x, y *Node) *Node {
	if op == MinU || op == MaxU {
		xLow, _ := b.Bounds(x)
		yLow, _ := b.Bounds(y)
		if x != y && min(xLow, yLow) < 0 {
			return nil
		}
	}
	if _, atMost := b.order(x, y); !atMost {
		if _, atLeast := b.order(y, x); !atLeast {
			return nil
		}
		x, y = y, x
	}
	if op == Min || op == MinU {
		return x
	}
	return y
}
