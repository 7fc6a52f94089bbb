package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// An Expansion is a rarer routine of LAPACK, which has no op and is written out as loops where it is called.
type Expansion func(l *lowering, args []number) []number

// Emit applies e to stacks of matrices and vectors that are not empty and have batchRank
// leading axes. The results come in LAPACK's order, with the given types.
func (e Expansion) Emit(b *ir.Builder, batchRank int, args []*ir.Value, types []array.Type) []*ir.Value {
	l := &lowering{Builder: compose.On(b)}
	numbers := e(l, ir.Each(args, func(v *ir.Value) number {
		z := number{re: l.Expr(v)}
		if isComplex(v) {
			z = number{z.re.Apply(ir.Real), z.re.Apply(ir.Imag)}
		}
		return z.asMatrices(batchRank)
	}))
	results := make([]*ir.Value, len(types))
	for i, t := range types {
		z := numbers[i].convert(t.DType.Real()).reshape(t.Shape...)
		results[i] = z.re.Value
		if t.DType.Is(array.Complex) {
			results[i] = b.Apply(ir.Complex, parts([]number{z.complex()})...)
		}
	}
	return results
}

// flipped reverses the order of both rows and columns.
func (z number) flipped() number { return z.reverse(rowAxis).reverse(columnAxis) }

func (z number) adjoint() number { return z.transposed().conj() }

// mainDiagonal is a row.
func (z number) mainDiagonal() number { return z.diagonal(0, 0, z.rows()) }

// PivotedQR is geqp3. It takes a matrix and marks on the columns that must come first.
func PivotedQR(l *lowering, args []number) []number {
	a, marks := args[0], args[1].transposed()
	steps, j := min(a.rows(), a.columns()), a.columnIndex()
	order := number{re: expand(j.Add(1), marks.shape())}
	return l.loop(steps, []number{a, order, a.blank(steps, 1), marks}, func(k tensor, state []number) []number {
		size := state[0].masked(a.rowIndex().Lt(k), 0).columnNorms().Unless(state[3].isZero().Not(), math.Inf(1))
		size = size.Unless(j.Lt(k).Or(size.IsNaN()), -1)
		p := firstRow(number{re: size.Eq(size.ReduceKeeping(ir.Max, columnAxis))}.transposed().re).Max(k)
		swap := func(z number) number {
			chosen := z.masked(j.Eq(p).Not(), 0).sum(columnAxis)
			return z.unless(j.Eq(p), z.at(columnAxis, k)).unless(j.Eq(k), chosen)
		}
		a, scale := swap(state[0]).eliminate(k, k)
		return []number{a, swap(state[1]), state[2].put(rowAxis, k, scale), swap(state[3])}
	})
}

// Tridiagonal is sytrd or hetrd, which reads and writes one triangle.
func Tridiagonal(lower bool) Expansion {
	return func(l *lowering, args []number) []number {
		a := args[0]
		if !lower {
			a = a.flipped()
		}
		above, on := a.rowIndex().Lt(a.columnIndex()), a.rowIndex().Eq(a.columnIndex())
		reduced := Hessenberg(l, []number{a.unless(above, a.adjoint()).unless(on, number{re: a.re})})
		h, off := reduced[0].unless(on, number{re: reduced[0].re}), reduced[1]
		if n := a.rows(); n > 1 {
			off = h.diagonal(1, 0, n-1)
		}
		results := []number{h.unless(above, a), h.mainDiagonal(), off, reduced[1]}
		if !lower {
			return ir.Each(results, number.flipped)
		}
		return results
	}
}

// TridiagonalSolve is gtsv: elimination with row exchanges. It takes three diagonals of
// one length and the right-hand sides, and gives only the solutions and whether a pivot was 0.
func TridiagonalSolve(l *lowering, args []number) []number {
	b := args[3]
	n, width := b.rows(), 3+b.columns()
	// An equation is a row: three coefficients from the first unknown that it has, then its right-hand sides.
	upper := args[2].masked(b.rowIndex().Eq(n-1), 0)
	equations := args[0].concat(columnAxis, args[1]).concat(columnAxis, upper).concat(columnAxis, b)
	coefficient := func(row number, i int) number { return row.slice(columnAxis, i, i+1) }
	sides := func(row number) number { return row.slice(columnAxis, 3, width) }
	advance := func(row number) number {
		return row.slice(columnAxis, 1, 3).grow(columnAxis, 3).concat(columnAxis, sides(row))
	}
	size := func(row number) tensor { return coefficient(row, 0).each(tensor.Abs).join(ir.Add) }
	start := []number{b.blank(n, width), advance(equations.slice(rowAxis, 0, 1))}
	end := l.loop(n-1, start, func(k tensor, state []number) []number {
		current, next := state[1], equations.at(rowAxis, k.Add(1))
		exchange := size(next).Gt(size(current))
		pivot, other := current.unless(exchange, next), next.unless(exchange, current)
		other = other.sub(pivot.mul(coefficient(other, 0).div(coefficient(pivot, 0))))
		return []number{state[0].put(rowAxis, k, pivot), advance(other)}
	})
	reduced, none := end[0].put(rowAxis, l.Expr(l.Scalar(array.Int32, float64(n-1))), end[1]), b.blank(1, b.columns())
	x := l.loop(n, []number{b.blank(n, b.columns()), none, none}, func(i tensor, state []number) []number {
		row := reduced.at(rowAxis, i.SubtractFrom(n-1))
		x := sides(row).sub(coefficient(row, 1).mul(state[1])).sub(coefficient(row, 2).mul(state[2])).div(coefficient(row, 0))
		return []number{state[0].put(rowAxis, i.SubtractFrom(n-1), x), x, state[1]}
	})[0]
	return []number{x, {re: coefficient(reduced, 0).isZero().ReduceKeeping(ir.Or, rowAxis)}}
}

func (z number) matmul(w number) number {
	spec := ir.DotSpec{LeftBatch: []int{batchAxis}, RightBatch: []int{batchAxis}, LeftContract: []int{columnAxis}, RightContract: []int{rowAxis}}
	return z.product(w, func(x, y tensor) tensor { return x.Wrap(x.Builder.Op(ir.Dot, spec, x.Value, y.Value)) })
}
