package interp

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
)

const (
	// maxSweeps is far more than Jacobi's method needs, which converges quadratically.
	maxSweeps = 60
	// negligible is the relative size of an entry that is not worth a rotation.
	negligible = 0x1p-52
	// vanishing is the size, beside a matrix's largest entry, below which products would underflow.
	vanishing = 1e-150
)

// rotation is the unitary matrix [[c, s], [-s̄, c]].
type rotation[T field] struct{ c, s T }

// diagonalising returns the rotation J for which Jᴴ[[p, off], [off̄, q]]J is diagonal.
func diagonalising[T field](p, q float64, off T) rotation[T] {
	ratio := (q - p) / (2 * abs(off))
	tan := math.Copysign(1, ratio) / (math.Abs(ratio) + math.Hypot(1, ratio))
	cos := 1 / math.Hypot(1, tan)
	return rotation[T]{fromReal[T](cos), fromReal[T](cos*tan/abs(off)) * off}
}

// apply multiplies columns p and q of a by the rotation.
func (r rotation[T]) apply(a matrix[T], p, q int) {
	conjugate := conj(r.s)
	for i := range a.rows {
		x, y := a.at(i, p), a.at(i, q)
		// The conversions forbid fusing, which only some platforms do, and close eigenvalues would magnify.
		a.set(i, p, T(r.c*x)-T(conjugate*y)) //nolint:unconvert // it rounds
		a.set(i, q, T(r.s*x)+T(r.c*y))       //nolint:unconvert // it rounds
	}
}

// sweep visits every pair of n columns, over and over until none is rotated.
func (l algebra[T]) sweep(n int, rotate func(p, q int) bool) {
	for sweep, rotated := 0, true; rotated && sweep < maxSweeps; sweep++ {
		rotated = false
		for q := range n {
			for p := range q {
				rotated = rotate(p, q) || rotated
				l.spend(n)
			}
		}
	}
}

// normalise divides a by a power of two near its largest entry, and returns that. It fails unless a is finite.
func (a matrix[T]) normalise() (scale float64, ok bool) {
	for _, x := range a.data {
		scale = max(scale, abs(x))
	}
	if math.IsNaN(scale) || math.IsInf(scale, 0) {
		return 0, false
	}
	_, exponent := math.Frexp(scale)
	scale = math.Ldexp(1, exponent-1)
	for i := range a.data {
		a.data[i] /= fromReal[T](scale)
	}
	return scale, true
}

// fixPhase returns the unit factor that makes the first of column j's large
// entries positive. It settles the sign that an eigenvector leaves open.
func (a matrix[T]) fixPhase(j int) T {
	largest := 0.0
	for i := range a.rows {
		largest = max(largest, abs(a.at(i, j)))
	}
	for i := range a.rows {
		if x := a.at(i, j); abs(x) >= 0.9*largest {
			return conj(x) / fromReal[T](abs(x))
		}
	}
	return 1
}

func fail[T field](values []float64, vectors ...matrix[T]) {
	for i := range values {
		values[i] = math.NaN()
	}
	for _, a := range vectors {
		a.fillWithNaN()
	}
}

// ascending returns the stable order of keys.
func ascending(keys []float64) []int {
	order := ir.Axes(len(keys))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(keys[i], keys[j]) })
	return order
}

func (l algebra[T]) eigh(a matrix[T], lower bool, vectors matrix[T], values []float64) {
	known := a
	if !lower {
		known = a.transposed()
	}
	for i := range a.rows {
		a.set(i, i, fromReal[T](realPart(a.at(i, i))))
		for j := range i {
			known.set(j, i, conj(known.at(i, j)))
		}
	}
	scale, ok := a.normalise()
	if !ok {
		fail(values, vectors)
		return
	}
	basis := identity[T](a.rows, a.rows)
	l.sweep(a.rows, func(p, q int) bool {
		app, aqq, off := realPart(a.at(p, p)), realPart(a.at(q, q)), a.at(p, q)
		if abs(off) <= max(negligible*math.Sqrt(math.Abs(app*aqq)), vanishing) {
			return false
		}
		r := diagonalising(app, aqq, off)
		r.apply(basis, p, q)
		r.apply(a, p, q)
		rotation[T]{r.c, conj(r.s)}.apply(a.transposed(), p, q)
		a.set(p, q, 0)
		a.set(q, p, 0)
		return true
	})
	for i := range values {
		values[i] = realPart(a.at(i, i)) * scale
		basis.scaleColumn(i, 0, basis.fixPhase(i))
	}
	order := ascending(values)
	copy(values, ir.Pick(values, order))
	vectors.assign(basis.pickColumns(order))
}

// svd rotates a's columns until they are orthogonal; their lengths are then the singular values.
func (l algebra[T]) svd(a matrix[T], values []float64, u, vh matrix[T]) {
	if a.rows < a.columns {
		a, u, vh = a.transposed(), vh.transposed(), u.transposed()
	}
	scale, ok := a.normalise()
	if !ok {
		fail(values, u, vh)
		return
	}
	v := identity[T](a.columns, a.columns)
	l.sweep(a.columns, func(p, q int) bool {
		var pp, qq, off T
		for i := range a.rows {
			x, y := a.at(i, p), a.at(i, q)
			pp, qq, off = pp+conj(x)*x, qq+conj(y)*y, off+conj(x)*y
		}
		if abs(off) <= max(negligible*math.Sqrt(float64(a.rows)*realPart(pp)*realPart(qq)), vanishing) {
			return false
		}
		r := diagonalising(realPart(pp), realPart(qq), off)
		r.apply(a, p, q)
		r.apply(v, p, q)
		return true
	})
	for j := range values {
		values[j] = -a.columnNorm(j, 0) * scale
		factor := v.fixPhase(j)
		a.scaleColumn(j, 0, factor)
		v.scaleColumn(j, 0, factor)
	}
	order := ascending(values)
	for j, negated := range ir.Pick(values, order) {
		values[j] = -negated
	}
	a, v = a.pickColumns(order), v.pickColumns(order)
	v.conjugate()
	vh.assign(v.transposed())

	// Unlike dividing by the lengths, QR gives an orthonormal U even where they are zero.
	scales := make([]T, a.columns)
	l.qr(a, scales)
	u.assign(l.householderProduct(a, scales, u.columns))
	for j := range a.columns {
		if realPart(a.at(j, j)) < 0 {
			u.scaleColumn(j, 0, -1)
		}
	}
}
