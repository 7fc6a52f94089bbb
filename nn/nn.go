// Package nn has the usual parts of a neural network, written on weft's public API.
//
// A layer is a struct of tensors with an Apply method, so a model is a plain tree:
// [weft.Grad] differentiates it, [Update] trains it, and package tensorfile saves it.
// Layers are made in Float32; [weft.Map] with Cast converts them. Features are on the last axis.
package nn

import (
	"fmt"
	"math"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// require reports a mistake, as an op would, at the user's line.
func require(ok bool, op, format string, args ...any) {
	if !ok {
		for i, arg := range args {
			if x, isShape := arg.(shapeOf); isShape {
				args[i] = weft.Tensor(x).Shape()
			}
		}
		panic(&weft.Error{Kind: weft.ErrInvalid, Pos: trace.Caller(), Op: op, Message: fmt.Sprintf(format, args...)})
	}
}

// shapeOf is a tensor's shape as an argument of require, which reads it only for a message. Reading pins open lengths.
type shapeOf weft.Tensor

// startsLike reports whether the first dimensions of x are those of y, which has no more axes.
func startsLike(x, y weft.Tensor) bool {
	for axis := range y.Rank() {
		if !bridge.SameLength(x, axis, y, axis) {
			return false
		}
	}
	return true
}

func sameShape(x, y weft.Tensor) bool { return x.Rank() == y.Rank() && startsLike(x, y) }

// reshapeEnd gives the last n axes of x other dimensions, and leaves the rest as they are.
func reshapeEnd(x weft.Tensor, n int, dims ...int) weft.Tensor {
	return bridge.Formula("Reshape", x, array.Any, func(b compose.Builder, x *ir.Value) *ir.Value {
		return b.ReshapeDims(x, append(b.Lengths().Dims(x)[:x.Rank()-n], open.Consts(dims...)...))
	})
}

// fans counts the inputs and outputs that meet at a weight of shape [window..., in, out].
func fans(dims []int) (in, out float64) {
	window := 1.0
	for _, dim := range dims[:len(dims)-2] {
		window *= float64(dim)
	}
	return window * float64(dims[len(dims)-2]), window * float64(dims[len(dims)-1])
}

// Glorot draws weights of shape [window..., in, out] uniformly, with variance 2/(fan in + fan out).
func Glorot(key weft.Key, dims ...int) weft.Tensor {
	require(len(dims) >= 2, "Glorot", "weights need two axes or more, not %v", dims)
	in, out := fans(dims)
	return key.Uniform(weft.Float32, dims...).Sub(0.5).Mul(2 * math.Sqrt(6/max(in+out, 1)))
}

// He draws weights of shape [window..., in, out] normally, with variance 2/fan in, which suits [ReLU].
func He(key weft.Key, dims ...int) weft.Tensor {
	require(len(dims) >= 2, "He", "weights need two axes or more, not %v", dims)
	in, _ := fans(dims)
	return key.Normal(weft.Float32, dims...).Mul(math.Sqrt(2 / max(in, 1)))
}
