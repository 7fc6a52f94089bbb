package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

const (
	// Up to this size Jacobi's method is the faster, above all in a map, where each matrix gets a SIMD lane.
	largestJacobi = 8
	// A stack of matrices gets no lanes, and for its eigenvalues the method loses sooner.
	largestStackedJacobi = 6
)

// eigh gives the vectors and the rising values of a Hermitian matrix, of which it reads one triangle.
func (l *lowering) eigh(a number, lower bool) []number {
	n, dtype := a.rows(), a.re.DType
	if n == 0 {
		return []number{a, {re: a.re}}
	}
	i, j := a.rowIndex(), a.columnIndex()
	unread := i.Gt(j)
	if lower {
		unread = i.Lt(j)
	}
	a, scale := a.unless(unread, a.adjoint()).unless(i.Eq(j), number{re: a.re}).normalised()
	method := l.dividedEigh
	if n <= largestStackedJacobi || n <= largestJacobi && a.shape()[batchAxis] == 1 {
		method = l.jacobiEigh
	}
	values, vectors := method(a, dtype)
	return nanUnlessFinite(scale, vectors.mul(vectors.phases()), number{re: values.Mul(scale)})
}

// dividedEigh is LAPACK's syevd.
func (l *lowering) dividedEigh(a number, dtype array.DType) (values tensor, vectors number) {
	q := l.tridiagonalise(a.convert(dtype))
	values, inner := l.divideAndConquer(q.packed.mainDiagonal().re, q.offDiagonal(), false)
	return values, l.reflected(q.headsOnDiagonal(), inner[0])
}

// singular holds a row of falling values in float64, and any vectors in columns. The phases of v's are settled.
type singular struct {
	values tensor
	u, v   number
}

// svd gives the singular values, and if they are asked for U and Vᴴ.
func (l *lowering) svd(a number, spec ir.LinalgSpec) []number {
	m, n, dtype := a.rows(), a.columns(), a.re.DType
	if m < n {
		results := l.svd(a.transposed(), spec)
		if spec.Vectors {
			results[1], results[2] = results[2].transposed(), results[1].transposed()
		}
		return results
	}
	leftColumns := n
	if spec.Full {
		leftColumns = m
	}
	if n == 0 {
		return []number{{re: a.re}, a.identity(m, leftColumns), a.blank(0, 0)}
	}
	a, scale := a.normalised()
	s := l.tallSVD(a, dtype, leftColumns, spec.Vectors)
	values := number{re: s.values.Mul(scale)}
	if !spec.Vectors {
		return nanUnlessFinite(scale, values)
	}
	return nanUnlessFinite(scale, values, s.u, s.v.adjoint())
}

// tallSVD chooses a method for a normalised matrix that is no wider than it is tall.
func (l *lowering) tallSVD(a number, dtype array.DType, leftColumns int, vectors bool) singular {
	m, n := a.rows(), a.columns()
	switch {
	case !isSmall(a) && 2*m > 3*n:
		factors := l.qr(a.convert(dtype))
		r := factors[0].slice(rowAxis, 0, n)
		s := l.tallSVD(r.masked(r.rowIndex().Gt(r.columnIndex()), 0).convert(array.Float64), dtype, n, vectors)
		if vectors {
			s.u = l.applyReflectors(factors[0], factors[1], s.u.convert(dtype).extended(m, leftColumns), false)
		}
		return s
	case n <= largestJacobi:
		return l.jacobiSVD(a, dtype, leftColumns, vectors)
	default:
		return l.dividedSVD(a.convert(dtype), leftColumns, vectors)
	}
}

// dividedSVD is LAPACK's gesdd.
func (l *lowering) dividedSVD(a number, leftColumns int, vectors bool) singular {
	q, p := l.bidiagonalise(a)
	values, inner := l.divideAndConquer(q.packed.mainDiagonal().re, p.offDiagonal(), true)
	values = number{re: values}.reverse(columnAxis).re
	if !vectors {
		return singular{values: values}
	}
	v := l.reflected(p.headsOnDiagonal(), inner[0].reverse(columnAxis))
	phases := v.phases()
	u := l.reflected(q, inner[1].reverse(columnAxis).mul(phases).extended(a.rows(), leftColumns))
	return singular{values, u, v.mul(phases)}
}

// extended puts a square matrix in the corner of a larger identity.
func (z number) extended(rows, columns int) number {
	n := z.rows()
	z = z.grow(rowAxis, rows).grow(columnAxis, columns)
	if columns == n {
		return z
	}
	return z.unless(z.rowIndex().Eq(z.columnIndex()).And(z.rowIndex().Ge(n)), z.scalar(1))
}

// normalised converts z to float64 and divides each matrix by a power of two near
// its largest entry. That scale is not finite if the matrix is not.
func (z number) normalised() (scaled number, scale tensor) {
	const leastNormal = 0x1p-1022
	largest := z.largestPart().ReduceKeeping(ir.Max, rowAxis, columnAxis).Convert(array.Float64).Max(leastNormal)
	scale = powerOfTwoIn(largest)
	return z.convert(array.Float64).times(scale.Like(1).Div(scale)), scale
}

// diagonal returns as a row the n entries that run down and right from one.
func (z number) diagonal(row, column, n int) number {
	batch, width := z.shape()[batchAxis], z.columns()
	start := row*width + column
	spec := ir.SliceSpec{Start: []int{0, 0, start}, Limit: []int{batch, 1, start + (n-1)*(width+1) + 1}, Stride: []int{1, 1, width + 1}}
	return z.reshape(batch, 1, z.rows()*width).each(func(x tensor) tensor { return x.Wrap(x.Builder.Op(ir.Slice, spec, x.Value)) })
}

// phases returns the unit factors that make the first large entry of each column
// positive. They settle the sign that an eigenvector leaves open.
func (z number) phases() number {
	size := z.abs()
	first := firstRow(size.Ge(size.ReduceKeeping(ir.Max, rowAxis).Mul(0.9)))
	return z.masked(z.rowIndex().Eq(first).Not(), 0).sum(rowAxis).conj().sign()
}

// sorted sorts each row of keys, and also returns where each came from.
func (l *lowering) sorted(keys tensor, before ir.Direction) (values, order tensor) {
	key, place := array.Of(keys.DType), array.Of(array.Int32)
	comparator := l.Region([]array.Type{key, key, place, place}, func(p []*ir.Value) []*ir.Value {
		return []*ir.Value{l.Compare(before, p[0], p[1])}
	})
	results := l.Emit(ir.Sort, ir.Axis(columnAxis), []*ir.Value{keys.Value, expand(keys.Iota(columnAxis), keys.Shape).Value}, comparator)
	return l.Expr(results[0]), l.Expr(results[1])
}

// nanUnlessFinite spoils the results for matrices whose scale is not finite.
func nanUnlessFinite(scale tensor, results ...number) []number {
	return ir.Each(results, func(z number) number { return z.masked(scale.IsFinite().Not(), math.NaN()) })
}
