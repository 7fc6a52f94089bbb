package elementwise

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The costs on 32-bit lanes of the ops that take more than one instruction. A
// division or square root counts as four, and rare paths count for nothing.
var (
	floatCosts = map[ir.Kind]int{
		ir.Sign: 5, ir.RoundAway: 4, ir.IsFinite: 2, ir.Convert: 3, ir.ReducePrecision: 12, ir.NextAfter: 15,
		ir.Max: 3, ir.Min: 3, ir.Clamp: 4, ir.Div: 4, ir.Sqrt: 4, ir.Rsqrt: 8, ir.Rem: 30, ir.Cbrt: 50,
		ir.Exp: 14, ir.Exp2: 16, ir.Expm1: 20, ir.Log: 19, ir.Log2: 21, ir.Log1p: 30, ir.Logistic: 20, ir.Pow: 75,
		ir.Sin: 32, ir.Cos: 32, ir.Tan: 28, ir.Asin: 24, ir.Acos: 26, ir.Atan: 24, ir.Atan2: 36,
		ir.Sinh: 38, ir.Cosh: 26, ir.Tanh: 20, ir.Asinh: 48, ir.Acosh: 44, ir.Atanh: 40,
		ir.Erf: 20, ir.Erfc: 36, ir.ErfInv: 30, ir.BesselI1e: 120,
		ir.Lgamma: 140, ir.Digamma: 120, ir.Zeta: 2000, ir.Polygamma: 2400,
	}
	intCosts = map[ir.Kind]int{
		ir.Abs: 2, ir.Sign: 2, ir.Mul: 2, ir.Clamp: 2, ir.Convert: 2, ir.Popcount: 15, ir.LeadingZeros: 26,
		ir.Div: 24, ir.Rem: 26, ir.Pow: 40,
	}
)

// Cost is roughly the number of vector instructions that an elementwise op on
// operands of dtype d takes, for as many elements as a vector has 32-bit lanes.
func Cost(kind ir.Kind, d array.DType) int {
	cost := max(1, intCosts[kind])
	if d.Is(array.Inexact) {
		cost = max(1, floatCosts[kind])
	}
	switch {
	case d.Size() >= 8 && cost > 12: // twice the vectors, and longer polynomials
		return 3 * cost
	case d.Size() >= 8:
		return 2 * cost
	case d.IsHalf():
		return cost + 3
	}
	return cost
}
