package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

func (t Tensor) unary(name string, kind ir.Kind) Tensor {
	return elementwise(name, kind, kind.Accepts(), t)
}

// Neg returns -t.
func (t Tensor) Neg() Tensor { return t.unary("Neg", ir.Neg) }

// Abs returns the magnitude of a signed, float or complex t.
func (t Tensor) Abs() Tensor { return t.unary("Abs", ir.Abs) }

// Sign returns -1, 0 or 1, as t is negative, zero or positive.
func (t Tensor) Sign() Tensor { return t.unary("Sign", ir.Sign) }

// Floor returns t rounded down.
func (t Tensor) Floor() Tensor { return t.unary("Floor", ir.Floor) }

// Ceil returns t rounded up.
func (t Tensor) Ceil() Tensor { return t.unary("Ceil", ir.Ceil) }

// Round returns the nearest whole number, and at a tie the even one.
func (t Tensor) Round() Tensor { return t.unary("Round", ir.RoundEven) }

// Sqrt returns the square root.
func (t Tensor) Sqrt() Tensor { return t.unary("Sqrt", ir.Sqrt) }

// Rsqrt returns 1 over the square root.
func (t Tensor) Rsqrt() Tensor { return t.unary("Rsqrt", ir.Rsqrt) }

// Cbrt returns the cube root.
func (t Tensor) Cbrt() Tensor { return t.unary("Cbrt", ir.Cbrt) }

// Exp returns e to the power t.
func (t Tensor) Exp() Tensor { return t.unary("Exp", ir.Exp) }

// Expm1 returns Exp(t) - 1, accurately near zero.
func (t Tensor) Expm1() Tensor { return t.unary("Expm1", ir.Expm1) }

// Log returns the natural logarithm.
func (t Tensor) Log() Tensor { return t.unary("Log", ir.Log) }

// Log1p returns Log(1 + t), accurately near zero.
func (t Tensor) Log1p() Tensor { return t.unary("Log1p", ir.Log1p) }

// Sigmoid returns 1 / (1 + Exp(-t)).
func (t Tensor) Sigmoid() Tensor { return t.unary("Sigmoid", ir.Logistic) }

// Sin returns the sine.
func (t Tensor) Sin() Tensor { return t.unary("Sin", ir.Sin) }

// Cos returns the cosine.
func (t Tensor) Cos() Tensor { return t.unary("Cos", ir.Cos) }

// Tan returns the tangent.
func (t Tensor) Tan() Tensor { return t.unary("Tan", ir.Tan) }

// Asin returns the arcsine.
func (t Tensor) Asin() Tensor { return t.unary("Asin", ir.Asin) }

// Acos returns the arccosine.
func (t Tensor) Acos() Tensor { return t.unary("Acos", ir.Acos) }

// Atan returns the arctangent.
func (t Tensor) Atan() Tensor { return t.unary("Atan", ir.Atan) }

// Sinh returns the hyperbolic sine.
func (t Tensor) Sinh() Tensor { return t.unary("Sinh", ir.Sinh) }

// Cosh returns the hyperbolic cosine.
func (t Tensor) Cosh() Tensor { return t.unary("Cosh", ir.Cosh) }

// Tanh returns the hyperbolic tangent.
func (t Tensor) Tanh() Tensor { return t.unary("Tanh", ir.Tanh) }

// Asinh returns the inverse hyperbolic sine.
func (t Tensor) Asinh() Tensor { return t.unary("Asinh", ir.Asinh) }

// Acosh returns the inverse hyperbolic cosine.
func (t Tensor) Acosh() Tensor { return t.unary("Acosh", ir.Acosh) }

// Atanh returns the inverse hyperbolic tangent.
func (t Tensor) Atanh() Tensor { return t.unary("Atanh", ir.Atanh) }

// Erf returns the error function.
func (t Tensor) Erf() Tensor { return t.unary("Erf", ir.Erf) }

// Erfc returns 1 - Erf(t), accurately for large t.
func (t Tensor) Erfc() Tensor { return t.unary("Erfc", ir.Erfc) }

// Erfinv returns the inverse error function.
func (t Tensor) Erfinv() Tensor { return t.unary("Erfinv", ir.ErfInv) }

// Lgamma returns the logarithm of the magnitude of the gamma function.
func (t Tensor) Lgamma() Tensor { return t.unary("Lgamma", ir.Lgamma) }

// Digamma returns the derivative of Lgamma. It is NaN at its poles, 0 and the negative integers.
func (t Tensor) Digamma() Tensor { return t.unary("Digamma", ir.Digamma) }

// LogAddExp returns Log(Exp(t) + Exp(y)), without overflow.
func (t Tensor) LogAddExp(y Operand) Tensor {
	return applyOpen("LogAddExp", agreeing("LogAddExp", t, y), func(b builder, x []node) node { return b.LogAddExp(x[0], x[1]) })
}

// IsFinite returns whether each float is neither infinite nor NaN.
func (t Tensor) IsFinite() Tensor { return t.unary("IsFinite", ir.IsFinite) }

// Real returns the real part.
func (t Tensor) Real() Tensor { return t.unary("Real", ir.Real) }

// Imag returns the imaginary part.
func (t Tensor) Imag() Tensor { return t.unary("Imag", ir.Imag) }

// Square returns t * t.
func (t Tensor) Square() Tensor { return elementwise("Square", ir.Mul, array.Number, t, t) }

// IsNaN returns whether each element is NaN.
func (t Tensor) IsNaN() Tensor { return t.compare("IsNaN", ir.NE, t) }

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x Operand) Tensor { return elementwise("Atan2", ir.Atan2, array.Float, y, x) }

// Complex makes complex numbers from float32 or float64 parts.
func Complex(re, im Operand) Tensor { return elementwise("Complex", ir.Complex, array.Float, re, im) }

// Conj returns the complex conjugate. Real floats stay as they are.
func (t Tensor) Conj() Tensor {
	return t.openOp("Conj", func(b builder, x node) node {
		compose.Require(x.DType, array.Inexact)
		return b.Conj(x)
	})
}
