package nn

import (
	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

const realNumber = array.Integer | array.Float

// ReLU is max(x, 0). Its derivative at 0 is 0.
func ReLU(x weft.Tensor) weft.Tensor {
	return bridge.Formula("ReLU", x, realNumber, compose.Builder.Relu)
}

// LeakyReLU is x, or slope·x where x is negative.
func LeakyReLU(x weft.Tensor, slope float64) weft.Tensor {
	return bridge.Formula("LeakyReLU", x, realNumber, func(b compose.Builder, x *ir.Value) *ir.Value {
		return b.LeakyRelu(x, b.Constant(compose.Number(slope, x.DType)), ir.LT)
	})
}

// GELU is x times the normal distribution's probability below x, without approximation.
func GELU(x weft.Tensor) weft.Tensor {
	return bridge.Formula("GELU", x, array.Float, compose.Builder.Gelu)
}

// GELUTanh is the approximation of [GELU] by tanh, with which GPT-2 and others were trained.
func GELUTanh(x weft.Tensor) weft.Tensor {
	return bridge.Formula("GELUTanh", x, array.Inexact, compose.Builder.GeluTanh)
}

// SiLU is x·sigmoid(x).
func SiLU(x weft.Tensor) weft.Tensor {
	return bridge.Formula("SiLU", x, array.Inexact, func(b compose.Builder, x *ir.Value) *ir.Value { return b.Swish(x, 1) })
}

// Softplus is log(1 + eˣ), without overflow.
func Softplus(x weft.Tensor) weft.Tensor {
	return bridge.Formula("Softplus", x, array.Float, compose.Builder.Softplus)
}
