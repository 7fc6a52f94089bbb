package interp

import (
	"math"
	"math/cmplx"
)

// reflectBothSides replaces a with Hᴴ·a·H and z with z·H, where H acts on the rows from first on, and makes x zero below its head.
func (l algebra[T]) reflectBothSides(a, z matrix[T], first int, x []T) {
	v, scale := matrix[T]{x, len(x), 1, 1, 1}, make([]T, 1)
	l.qr(v, scale)
	rows := func(m matrix[T]) matrix[T] {
		return matrix[T]{m.data[first*m.rowStep:], len(x), m.columns, m.rowStep, m.columnStep}
	}
	l.reflect(rows(a), 0, v, 0, conj(scale[0]))
	v.conjugate()
	l.reflect(rows(a.transposed()), 0, v, 0, scale[0])
	l.reflect(rows(z.transposed()), 0, v, 0, scale[0])
}

// clearColumn makes column j zero from two rows below the diagonal up to row end, by a similarity that z accumulates.
func (l algebra[T]) clearColumn(a, z matrix[T], j, end int) {
	var x []T
	for i := j + 1; i < end; i++ {
		x = append(x, a.at(i, j))
	}
	l.reflectBothSides(a, z, j+1, x)
	for i := j + 2; i < end; i++ {
		a.set(i, j, 0)
	}
}

// hessenberg replaces a with the Hessenberg matrix Zᴴ·a·Z, and returns Z.
func (l algebra[T]) hessenberg(a matrix[T]) matrix[T] {
	z := identity[T](a.rows, a.rows)
	for j := range a.rows - 1 {
		l.clearColumn(a, z, j, a.rows)
	}
	return z
}

// francis takes a Hessenberg matrix on to its Schur form by implicitly shifted QR steps, and reports whether they converged.
// A real matrix takes two shifts at a time, and keeps blocks of two rows.
func (l algebra[T]) francis(h, z matrix[T]) bool {
	shifts := 1
	if _, isReal := any(h).(matrix[float64]); isReal {
		shifts = 2
	}
	for high, tries := h.rows-1, 1; high > 0; tries++ {
		low := high
		for ; low > 0; low-- {
			size := abs(h.at(low, low)) + abs(h.at(low-1, low-1))
			if tries > 30 { // Only accuracy beside the whole matrix is promised.
				size = max(size, 1)
			}
			if abs(h.at(low, low-1)) <= max(negligible*size, vanishing) {
				h.set(low, low-1, 0)
				break
			}
		}
		if high-low < shifts {
			high, tries = low-1, 0
			continue
		}
		if tries > 300 {
			return false
		}
		l.reflectBothSides(h, z, low, h.shiftedColumn(low, high, shifts, tries%10 == 0))
		for j := low; j < high-1; j++ {
			l.clearColumn(h, z, j, min(j+2+shifts, high+1))
		}
	}
	return true
}

// shiftedColumn is the first column of (h - s)(h - s̄), or of h - s, within the block from low to high.
// The shift s is the eigenvalue of its last two rows that is nearer the corner, or is off the corner to break a cycle.
func (h matrix[T]) shiftedColumn(low, high, shifts int, exceptional bool) []T {
	_, s := blockValues(h, high-1)
	if exceptional {
		s = asComplex(h.at(high, high)) + complex(abs(h.at(high, high-1))+abs(h.at(high-1, max(high-2, low))), 0)*(0.75+0.66i)
	}
	head, below := h.at(low, low)-fromComplex[T](s), h.at(low+1, low)
	if shifts == 1 {
		return []T{head, below}
	}
	return []T{
		head*head + fromReal[T](imag(s)*imag(s)) + h.at(low, low+1)*below,
		below * (head + h.at(low+1, low+1) - fromComplex[T](s)),
		below * h.at(low+2, low+1),
	}
}

// blockValues gives the eigenvalues of the 2×2 block at row k. The second is nearer its last entry, or is below the real axis.
func blockValues[T field](h matrix[T], k int) (first, second complex128) {
	corner, gap := asComplex(h.at(k+1, k+1)), asComplex(h.at(k, k)-h.at(k+1, k+1))/2
	coupling := asComplex(h.at(k, k+1) * h.at(k+1, k))
	square := gap*gap + coupling
	if imag(corner) == 0 && imag(gap) == 0 && imag(square) == 0 && real(square) < 0 {
		first = corner + gap + complex(0, math.Sqrt(-real(square)))
		return first, cmplx.Conj(first)
	}
	root := cmplx.Sqrt(square)
	if real(gap*cmplx.Conj(root)) < 0 {
		root = -root
	}
	if gap+root == 0 {
		return corner, corner
	}
	return corner + gap + root, corner - coupling/(gap+root)
}
