package numeric

import (
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	define("MatMul", matMul)
	define("SparseMatMul", func(n *node.Node) single {
		product := matMul(n)
		n.Ignore("a_is_sparse", "b_is_sparse") // They are hints.
		return func(s site, in values) value { return product(s, s.convertAll(array.Float32, in...)) }
	})
	define("BatchMatMul BatchMatMulV2", batchMatMul)
	define("BatchMatMulV3", func(n *node.Node) single {
		product, dtype := batchMatMul(n), n.DType("Tout")
		return func(s site, in values) value { return product(s, s.convertAll(dtype, in...)) }
	})
	define("Einsum XlaEinsum", func(n *node.Node) single {
		equation := n.Text("equation")
		return func(s site, in values) value { return s.einsum(equation, in) }
	})
	plain("Cross", func(s site, in values) value {
		require(in[0].Rank() > 0 && last(in[0].Shape) == 3, "needs vectors of 3, not shape %v", in[0].Shape)
		requireShape(in[1], in[0].Shape, "the second operand")
		turned := func(i, by int) value { return s.Roll(in[i], -1, -by) }
		return s.Sub(s.Mul(turned(0, 1), turned(1, 2)), s.Mul(turned(0, 2), turned(1, 1)))
	})
}

func matMul(n *node.Node) single {
	spec := ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}
	if n.Bool("transpose_a") {
		spec.LeftContract[0] = 0
	}
	if n.Bool("transpose_b") {
		spec.RightContract[0] = 1
	}
	n.Ignore("grad_a", "grad_b") // They are hints.
	return func(s site, in values) value {
		requireRank(in[0], 2, "the left operand")
		requireRank(in[1], 2, "the right operand")
		return s.Op(ir.Dot, spec, in[0], in[1])
	}
}

// einsum also takes a result that repeats a label, which the gradient of a diagonal has. It is zero off that diagonal.
func (b calc) einsum(equation string, operands values) value {
	inputs, output, _ := strings.Cut(equation, "->")
	for i, label := range []byte(output) {
		if first := strings.IndexByte(output, label); first < i && label != '.' && label != ' ' {
			b.Lengths().PinShapes("its result repeats a label", operands...)
			x := b.einsum(inputs+"->"+output[:i]+output[i+1:], operands)
			axisOf := func(i int) int {
				if strings.Contains(output[:i], "...") {
					return x.Rank() + 1 - len(output[i:])
				}
				return i
			}
			from, to := axisOf(first), axisOf(i)
			x = b.ExpandDims(x, to)
			shape := ir.With(x.Shape, to, x.Shape[from])
			return b.Where(b.Eq(b.positions(shape, from), b.positions(shape, to)), x, 0)
		}
	}
	return b.Einsum(equation, operands)
}

func requireMatrices(x value) { require(x.Rank() >= 2, "needs matrices, not shape %v", x.Shape) }

func (b calc) adjoint(x value) value { return b.adjointIf(true, x) }

func (b calc) adjointIf(adjoint bool, x value) value {
	requireMatrices(x)
	if !adjoint {
		return x
	}
	return b.Conj(b.MoveAxis(x, x.Rank()-1, x.Rank()-2))
}

func batchMatMul(n *node.Node) single {
	left, right := n.Bool("adj_x"), n.Bool("adj_y")
	n.Ignore("grad_x", "grad_y")
	return func(s site, in values) value { return s.MatMul(s.adjointIf(left, in[0]), s.adjointIf(right, in[1])) }
}
