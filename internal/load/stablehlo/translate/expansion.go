package translate

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/decompose"
)

// The LAPACK calls here have no op in the IR, and become loops at once.

func (c lapackCall) expand(e decompose.Expansion, args []*ir.Value, results ...array.Type) []*ir.Value {
	if c.a.Len() > 0 {
		return e.Emit(c.Builder, len(c.batch), args, results)
	}
	values := make([]*ir.Value, len(results))
	for i, t := range results {
		values[i] = c.Full(t, 0)
	}
	return values
}

// stacked is the type that has an array of these dims for each matrix.
func (c lapackCall) stacked(dtype array.DType, dims ...int) array.Type {
	return array.Of(dtype, slices.Concat(c.batch, dims)...)
}

func (c lapackCall) order() int {
	if c.rows != c.columns {
		c.op.Fail("needs square matrices, not %v", c.a.Type)
	}
	return c.rows
}

func (c lapackCall) require(v *ir.Value, want array.Type) {
	if !v.Equal(want) {
		c.op.Fail("needs an operand of %v, not %v", want, v.Type)
	}
}

func (c lapackCall) pivotedQR() []*ir.Value {
	order := c.stacked(array.Int32, c.columns)
	c.require(c.args[1], order)
	results := c.expand(decompose.PivotedQR, c.args, c.a.Type, order, c.stacked(c.a.DType, min(c.rows, c.columns)))
	if c.rows == 0 {
		results[1] = c.Apply(ir.Add, c.Iota(order, len(c.batch)), c.Full(order, 1))
	}
	return results
}

func (c lapackCall) hessenberg() []*ir.Value {
	if c.settings().Int("low") != 1 || c.settings().Int("high") != c.order() {
		panic(c.op.Fault(fault.ErrUnsupported, "only the whole matrix can be reduced"))
	}
	return append(c.expand(decompose.Hessenberg, c.args, c.a.Type, c.stacked(c.a.DType, max(c.rows-1, 0))), c.status(0))
}

func (c lapackCall) tridiagonal() []*ir.Value {
	part, off := c.a.DType.Real(), max(c.order()-1, 0)
	return append(c.expand(decompose.Tridiagonal(c.option("uplo", "LU") == 'L'), c.args,
		c.a.Type, c.stacked(part, c.rows), c.stacked(part, off), c.stacked(c.a.DType, off)), c.status(0))
}

// tridiagonalSolve starts with the diagonals, which stand for LAPACK's scratch vectors.
func (c lapackCall) tridiagonalSolve() []*ir.Value {
	for _, diagonal := range c.args[:3] {
		c.require(diagonal, c.stacked(c.a.DType, c.rows))
	}
	return slices.Concat(c.args[:3], c.expand(decompose.TridiagonalSolve, c.args, c.a.Type, c.stacked(array.Int32)))
}

// eigenvalues gives those of a real matrix in two parts.
func (c lapackCall) eigenvalues(values *ir.Value) []*ir.Value {
	if c.a.DType == values.DType {
		return []*ir.Value{values}
	}
	return []*ir.Value{c.Apply(ir.Real, values), c.Apply(ir.Imag, values)}
}

func (c lapackCall) eig() []*ir.Value {
	c.order()
	left, right := c.option("compute_left", "NV") == 'V', c.option("compute_right", "NV") == 'V'
	found := c.linalg(ir.LinalgSpec{Routine: ir.Eig, Vectors: left || right, Full: left}, c.a)
	values := found[0]
	vectors := func(wanted bool, i int) *ir.Value {
		if !wanted {
			return c.Full(array.Of(values.DType, c.a.Shape...), 0)
		}
		return c.RefuseGradient(found[i], "eig", "the eigenvectors of a general matrix have an arbitrary phase") // JAX refuses too.
	}
	failed := c.Reduce(ir.Or, c.Compare(ir.NE, values, values), len(c.batch))
	return append(c.eigenvalues(values), vectors(left, 2), vectors(right, 1), c.Convert(failed, array.Int32))
}

// schur has before its status the number of eigenvalues that were sorted to the front.
func (c lapackCall) schur() []*ir.Value {
	c.option("sort", "N")
	values := c.stacked(c.a.DType.Complex(), c.order())
	results := c.expand(decompose.Schur, c.args, c.a.Type, c.a.Type, values, c.stacked(array.Int32))
	return slices.Concat(results[:2], c.eigenvalues(results[2]), []*ir.Value{c.status(0), results[3]})
}

// applyQ multiplies the third operand by the whole square Q, or by its adjoint.
func (c lapackCall) applyQ() []*ir.Value {
	left, x, n := c.settings().Flag("left"), c.args[2], len(c.batch)
	side, scales := n+1, c.args[1]
	if left {
		side = n
	}
	if x.DType != c.a.DType || x.Rank() != n+2 || !slices.Equal(x.Shape[:n], c.batch) || x.Shape[side] != c.rows ||
		scales.DType != c.a.DType || scales.Rank() != n+1 || !slices.Equal(scales.Shape[:n], c.batch) || scales.Shape[n] > min(c.rows, c.columns) {
		c.op.Fail("cannot multiply %v by the reflectors of %v with the scales %v", x.Type, c.a.Type, scales.Type)
	}
	if x.Len() == 0 || scales.Len() == 0 {
		return []*ir.Value{x}
	}
	return decompose.MultiplyQ(left, c.settings().Flag("transpose")).Emit(c.Builder, n, c.args, []array.Type{x.Type})
}
