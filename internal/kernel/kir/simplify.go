package kir

import (
	"math"
	"math/bits"
)

// simplify returns an existing or cheaper node that has exactly n's value, but
// for the sign and payload of a NaN that arithmetic makes, or nil. It may reorder n's operands.
func (b *Builder) simplify(n *Node) *Node {
	if folded := b.fold(n); folded != nil {
		return folded
	}
	if x, y := n.Args[0], n.Args[1]; n.commutes() && (x.Op == Const || y.Op != Const && y.ID < x.ID) {
		n.Args[0], n.Args[1] = y, x
	}
	x, y := n.Args[0], n.Args[1]
	switch {
	case n.Op == Select:
		return b.simplifySelect(x, y, n.Args[2])
	case n.Op >= Bitcast:
		return b.simplifyCast(n.Op, n.Type, x)
	case n.Op >= And && n.Op <= AndNot:
		return b.simplifyLogic(n.Op, x, y)
	case x.Type.IsFloat():
		return b.simplifyFloat(n.Op, x, y)
	case n.Op >= Eq:
		return b.simplifyCompare(n.Op, x, y)
	}
	if index := b.simplifyIndex(n.Op, x, y); index != nil {
		return index
	}
	return b.simplifyInt(n.Op, x, y)
}

func (b *Builder) fold(n *Node) *Node {
	var args [3]uint64
	for i, arg := range n.Operands() {
		if arg.Op != Const {
			return nil
		}
		args[i] = arg.Bits
	}
	return b.Const(n.Type, n.Compute(args[0], args[1], args[2]))
}

// commutes reports whether n's first two operands can change places.
func (n *Node) commutes() bool {
	switch n.Op {
	case Add, Mul, MulWide, FMA, MinU, MaxU, And, Or, Xor, Eq, Ne:
		return true
	case Min, Max:
		return !n.Type.IsFloat()
	}
	return false
}

func (n *Node) is(bits uint64) bool { return n.Op == Const && n.Bits == bits }

// withConst reports whether n is op with a constant second operand.
func (n *Node) withConst(op Op) bool { return n.Op == op && n.Args[1].Op == Const }

func (n *Node) isNot() bool { return n.Op == Xor && n.Args[1].is(n.Type.ones()) }

func (b *Builder) simplifySelect(cond, x, y *Node) *Node {
	switch {
	case cond.is(1), x == y:
		return x
	case cond.is(0):
		return y
	case cond.isNot():
		return b.Apply(Select, cond.Args[0], y, x)
	case x.Op == Select && x.Args[0] == cond:
		return b.Apply(Select, cond, x.Args[1], y)
	case y.Op == Select && y.Args[0] == cond:
		return b.Apply(Select, cond, x, y.Args[2])
	case x.Type != Bool:
		return nil
	case x.is(1):
		return b.Apply(Or, cond, y)
	case x.is(0):
		return b.Apply(AndNot, y, cond)
	case y.is(1):
		return b.Apply(Or, b.Not(cond), x)
	case y.is(0):
		return b.Apply(And, cond, x)
	}
	return nil
}

func (b *Builder) simplifyCast(op Op, t Type, x *Node) *Node {
	inner := x.Args[0]
	switch op {
	case Bitcast:
		if x.Op == Bitcast {
			return inner
		}
	case FromHalf:
		if x.withConst(And) && x.Args[1].is(0xffff) {
			return b.Cast(op, t, inner)
		}
	case ToHalf:
		if x.Op == FromHalf {
			return b.Apply(And, inner, b.Int(I32, 0xffff))
		}
	case ZeroExtend:
		if low, _ := b.Bounds(x); low >= 0 && x.Op == IndexValue {
			return b.Value(t, x.Index)
		}
	case Convert:
		widened := x.Op == Convert && x.Type.Bits() == 64 && inner.Type.Bits() == 32 && inner.Type.IsFloat() == x.Type.IsFloat()
		switch {
		case widened, x.Op == ZeroExtend && t == I32:
			return b.Cast(Convert, t, inner)
		case x.Op == IndexValue && b.small(x) && !t.IsFloat():
			return b.Value(t, x.Index)
		case x.Op == IndexValue && b.small(x) && x.Type == I64:
			return b.Cast(Convert, t, b.Value(I32, x.Index))
		}
	}
	return nil
}

func (b *Builder) simplifyLogic(op Op, x, y *Node) *Node {
	t := x.Type
	switch {
	case x == y && (op == And || op == Or):
		return x
	case x == y, op == AndNot && x.is(0):
		return b.Const(t, 0)
	case op == And && y.isNot():
		return b.Apply(AndNot, x, y.Args[0])
	case op == And && x.isNot() && y.Op != Const:
		return b.Apply(AndNot, y, x.Args[0])
	case y.Op != Const:
		return nil
	case op == AndNot:
		return b.Apply(And, x, b.Not(y))
	case y.is(pick(op == And, t.ones(), 0)):
		return x
	case op != Xor && y.is(pick(op == And, 0, t.ones())):
		return y
	case x.withConst(op):
		return b.Apply(op, x.Args[0], b.Apply(op, x.Args[1], y))
	case op == Xor && t == Bool && x.Op == Eq:
		return b.Apply(Ne, x.Args[0], x.Args[1])
	case op == Xor && t == Bool && x.Op == Ne:
		return b.Apply(Eq, x.Args[0], x.Args[1])
	case op == And && !t.IsFloat() && y.Bits&(y.Bits+1) == 0:
		return b.simplifyLowBits(x, y.Int())
	}
	return nil
}

func (b *Builder) simplifyFloat(op Op, x, y *Node) *Node {
	t := x.Type
	switch {
	case op == Neg && x.Op == Neg:
		return x.Args[0]
	case op == Add && y.is(t.signBit()), op == Sub && y.is(0), op == Mul && y.is(t.encode(1)), (op == Min || op == Max) && x == y:
		return x
	case op == Mul && y.is(t.encode(-1)):
		return b.Apply(Neg, x)
	case op == Add && y.Op == Neg:
		return b.Apply(Sub, x, y.Args[0])
	case op == Add && x.Op == Neg:
		return b.Apply(Sub, y, x.Args[0])
	case op == Sub && y.Op == Neg:
		return b.Apply(Add, x, y.Args[0])
	case op == Mul && x.Op == Neg && y.Op == Const:
		return b.Apply(Mul, x.Args[0], b.Apply(Neg, y))
	case op == Div && y.Op == Const:
		if fraction, exponent := math.Frexp(y.Float()); math.Abs(fraction) == 0.5 && exponent > -126 && exponent < 127 {
			return b.Apply(Mul, x, b.Float(t, 1/y.Float()))
		}
	case op == Lt && y.is(0) && x.withConst(And) && x.Args[1].Bits&t.signBit() == 0:
		return b.Bool(false)
	}
	return nil
}

func (b *Builder) simplifyInt(op Op, x, y *Node) *Node {
	t := x.Type
	shift := op >= Shl && op <= ShrS
	switch {
	case op >= Min && op <= MaxU:
		return b.simplifyExtremum(op, x, y)
	case op == Sub && x == y:
		return b.Const(t, 0)
	case shift && x.is(0):
		return x
	case y.Op != Const:
		return nil
	case shift:
		return b.simplifyShift(op, x, y)
	case op == Sub:
		return b.Apply(Add, x, b.Const(t, -y.Bits))
	case op == Add && y.is(0), (op == Div || op == DivU) && y.is(1):
		return x
	case (op == Mul || op == MulWide) && y.is(0):
		return y
	case (op == Add || op == Mul) && x.withConst(op):
		return b.Apply(op, x.Args[0], b.Apply(op, x.Args[1], y))
	case op == Mul && y.is(t.ones()):
		return b.Apply(Sub, b.Const(t, 0), x)
	case op == Mul && bits.OnesCount64(y.Bits) == 1:
		return b.Apply(Shl, x, b.Int(t, int64(bits.TrailingZeros64(y.Bits))))
	}
	return nil
}

// simplifyShift leaves no constant count outside 1 to the width less one.
func (b *Builder) simplifyShift(op Op, x, count *Node) *Node {
	t, width := x.Type, uint64(x.Type.Bits())
	switch {
	case count.is(0):
		return x
	case count.Bits >= width && op == ShrS:
		return b.Apply(ShrS, x, b.Const(t, width-1))
	case count.Bits >= width:
		return b.Const(t, 0)
	case x.withConst(op):
		return b.Apply(op, x.Args[0], b.Apply(Add, x.Args[1], count))
	case op == ShrU && x.Op == Shl && x.Args[1] == count:
		return b.Apply(And, x.Args[0], b.Const(t, t.ones()>>count.Bits))
	case op == Shl:
		return nil
	}
	if low, high := b.Bounds(x); low >= 0 && low>>count.Bits == high>>count.Bits {
		return b.Int(t, low>>count.Bits)
	}
	return nil
}
