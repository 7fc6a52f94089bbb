package rules

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("MatMul", 2, plain(func(c *dataflow.Context) { c.Return(c.MatMul(c.In(0), c.In(1))) }))
	define("Gemm", 3, func(n *node) dataflow.Lowering {
		product := gemm(n)
		return func(c *dataflow.Context) { returnAs(c, c.In(0), product(c)) }
	})
	define("Einsum", variadic, func(n *node) dataflow.Lowering {
		n.need("equation")
		equation := only(n, "equation", n.texts("equation"), "")
		return func(c *dataflow.Context) { c.Return(c.Einsum(equation, c.Ins())) }
	})
	define("Det", 1, plain(det))
}

// dot contracts one axis of each operand.
func dot(c *dataflow.Context, x *ir.Value, left int, y *ir.Value, right int) *ir.Value {
	return c.Op(ir.Dot, ir.DotSpec{LeftContract: []int{left}, RightContract: []int{right}}, x, y)
}

// batchDot contracts one axis of each operand, for each position on the first axes, which they share.
func batchDot(c *dataflow.Context, shared int, x *ir.Value, left int, y *ir.Value, right int) *ir.Value {
	batch := ir.Axes(shared)
	return c.Op(ir.Dot, ir.DotSpec{LeftBatch: batch, RightBatch: batch, LeftContract: []int{left}, RightContract: []int{right}}, x, y)
}

// gemmAxes gives the axis of each matrix along which Gemm sums.
func gemmAxes(n *node) (left, right int) {
	if !n.flag("transA", false) {
		left = 1
	}
	if n.flag("transB", false) {
		right = 1
	}
	return left, right
}

func gemm(n *node) func(*dataflow.Context) *ir.Value {
	alpha, beta := n.float("alpha", 1), n.float("beta", 1)
	left, right := gemmAxes(n)
	return func(c *dataflow.Context) *ir.Value {
		y := wide(c, dot(c, ranked(c, 0, 2), left, ranked(c, 1, 2), right))
		if alpha != 1 || beta != 1 {
			y = inexact(c, y)
		}
		y = c.Scale(y, alpha)
		if bias := c.Optional(2); bias != nil && beta != 0 {
			y = onto(c, ir.Add, y, c.Scale(c.Convert(bias, y.DType), beta))
		}
		return y
	}
}

func det(c *dataflow.Context) {
	factors := c.DeterminantFactors(wide(c, c.In(0)))
	returnAs(c, c.In(0), c.Reduce(ir.Mul, factors, factors.Rank()-1))
}
