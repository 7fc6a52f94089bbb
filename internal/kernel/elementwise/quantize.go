package elementwise

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/kir/expr"
)

// Quantising rounds a float, adds a zero point and converts to a narrow integer, and dequantising often follows at once.
// This file does both in fewer instructions, with the same results.

// Adding shifter to a small float32 rounds it to a whole number, which then stands in the low bits of the sum.
const (
	shifter     = 0x1.8p23
	shifterBits = 0x4b400000
	// shiftable bounds the numbers for which that holds.
	shiftable = 1 << 20
)

// isShiftable reports whether n is a small whole constant.
func isShiftable(n *kir.Node) bool {
	return n.Op == kir.Const && n.Float() == math.Trunc(n.Float()) && math.Abs(n.Float()) < shiftable
}

// quantize is floatToInt of a rounded float32 plus a constant, or the zero value if x is something else.
func quantize(to array.DType, x value) value {
	n, zero := x.Node, 0.0
	if n.Op == kir.Add && isShiftable(n.Args[1]) {
		n, zero = n.Args[0], n.Args[1].Float()
	}
	if n.Op != kir.RoundEven || n.Type != kir.F32 || to.Size() > 2 {
		return value{}
	}
	y := expr.Of(x.B, n.Args[0])
	if to.Is(array.Signed) {
		y = y.Eq(y).Select(y, -zero)
	}
	least, most := to.Limits()
	y = y.Binary(kir.Max, float64(least)-zero).Binary(kir.Min, float64(most)-zero)
	return y.Add(shifter).Bits().Add(int64(zero) - shifterBits)
}

// dequantize is the float32 of what quantize gave, plus any small constant, or the zero value if x is something else.
func dequantize(x value) value {
	n := x.Node
	if n.Op != kir.Add || n.Type != kir.I32 || n.Args[0].Op != kir.Bitcast || n.Args[1].Op != kir.Const {
		return value{}
	}
	sum, offset := n.Args[0].Args[0], n.Args[1].Int()+shifterBits
	if sum.Op != kir.Add || sum.Args[1].Op != kir.Const || sum.Args[1].Bits != shifterBits || max(offset, -offset) >= shiftable {
		return value{}
	}
	// Max gives its second operand for a NaN, so the sum is in range whatever was clamped.
	clamps := func(n *kir.Node, op kir.Op) bool { return n.Op == op && isShiftable(n.Args[1]) }
	if clamped := sum.Args[0]; !clamps(clamped, kir.Min) || !clamps(clamped.Args[0], kir.Max) {
		return value{}
	}
	return expr.Of(x.B, sum).Sub(shifter - float64(offset))
}
