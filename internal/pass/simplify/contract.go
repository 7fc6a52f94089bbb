package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.Dot] = simplifyDot
	rules[ir.Conv] = simplifyConv
}

func simplifyDot(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	x, y, d := args[0], args[1], attr.(ir.DotSpec)
	if isEmpty(x) {
		left, right := d.FreeAxes(x.Rank(), y.Rank())
		return s.zeros(array.Of(x.DType, slices.Concat(ir.Pick(x.Shape, d.LeftBatch), ir.Pick(x.Shape, left), ir.Pick(y.Shape, right))...))
	}
	if sum := s.distributedDot(d, x, y); sum != nil {
		return sum
	}
	x, d.LeftBatch, d.LeftContract = untransposed(x, d.LeftBatch, d.LeftContract)
	y, d.RightBatch, d.RightContract = untransposed(y, d.RightBatch, d.RightContract)
	if x == args[0] && y == args[1] {
		return nil
	}
	return s.keep(ir.Dot, d, x, y)
}

// untransposed gives the source of a Dot's operand, if it is a Transpose that keeps the free axes in order.
func untransposed(x *ir.Value, batch, contract []int) (source *ir.Value, sourceBatch, sourceContract []int) {
	if x.Is(ir.Transpose) {
		if perm := x.Op.Permutation(); slices.IsSorted(ir.Pick(perm, ir.OtherAxes(x.Rank(), batch, contract))) {
			return x.Op.Args[0], ir.Pick(perm, batch), ir.Pick(perm, contract)
		}
	}
	return x, batch, contract
}

// transposedDot returns a Transpose of product by way of the Dot of the swapped
// operands, if that has the right last axis, so that no element has to move alone.
func (s *simplifier) transposedDot(product *ir.Value, perm []int) *ir.Value {
	if !product.Is(ir.Dot) || s.of(product).shared {
		return nil
	}
	x, y, d := product.Op.Args[0], product.Op.Args[1], product.Op.Attr.(ir.DotSpec)
	axes, left, right := ir.Axes(len(perm)), len(d.LeftBatch), x.Rank()-len(d.LeftContract)
	order, last := slices.Concat(axes[:left], axes[right:], axes[left:right]), len(perm)-1
	if last < 0 || perm[last] == last || perm[last] != order[last] {
		return nil
	}
	product = s.keep(ir.Dot, d.Swapped(), y, x)
	if slices.Equal(perm, order) {
		return product
	}
	return s.keep(ir.Transpose, ir.Permutation(ir.Pick(ir.Inverse(order), perm)), product)
}

// contractedDot returns the sum of product over axes as one Dot, if they are batch axes.
// That is how the lanes' gradients of a shared weight are added up without being stored.
// It leaves alone the long sums that package legalize splits in just this way.
func (s *simplifier) contractedDot(product *ir.Value, axes []int) *ir.Value {
	if !product.Is(ir.Dot) || s.of(product).shared || s.undefined || len(axes) == 0 || product.DType.Size() < 4 {
		return nil
	}
	d := product.Op.Attr.(ir.DotSpec)
	if slices.Max(axes) >= len(d.LeftBatch) ||
		array.Count(ir.Pick(product.Shape, axes))*array.Count(ir.Pick(product.Op.Args[0].Shape, d.LeftContract)) > tuning.MaxDotTerms {
		return nil
	}
	kept := ir.OtherAxes(len(d.LeftBatch), axes)
	return s.keep(ir.Dot, ir.DotSpec{
		LeftBatch: ir.Pick(d.LeftBatch, kept), LeftContract: slices.Concat(ir.Pick(d.LeftBatch, axes), d.LeftContract),
		RightBatch: ir.Pick(d.RightBatch, kept), RightContract: slices.Concat(ir.Pick(d.RightBatch, axes), d.RightContract),
	}, product.Op.Args...)
}

// simplifyConv folds Transposes into the layouts of the operands. It leaves
// alone a Conv with channels last, the form that the back end takes.
func simplifyConv(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	x, kernel, c := args[0], args[1], attr.(ir.ConvSpec)
	if !x.Is(ir.Transpose) && !kernel.Is(ir.Transpose) || c.ChannelsLast() {
		return nil
	}
	if x.Is(ir.Transpose) {
		x, c.Input = x.Op.Args[0], ir.Pick(x.Op.Permutation(), c.Input)
	}
	if kernel.Is(ir.Transpose) {
		kernel, c.Kernel = kernel.Op.Args[0], ir.Pick(kernel.Op.Permutation(), c.Kernel)
	}
	return s.keep(ir.Conv, c, x, kernel)
}
