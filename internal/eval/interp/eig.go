package interp

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// eig computes entry i of the eigenvalues, and of the right and left eigenvectors if there are such results.
func (l algebra[T]) eig(a matrix[T], results []*array.Array, i int) {
	values := vectorOf[complex128](results[0], i)
	vectors := ir.Each(results[1:], func(stack *array.Array) matrix[complex128] { return matrixOf[complex128](stack, i) })
	scale, ok := a.normalise()
	var order []int
	var weights []float64
	var z matrix[T]
	if ok {
		a, order, weights = l.balance(a)
		rescale, _ := a.normalise()
		scale *= rescale
		z = l.hessenberg(a)
		ok = l.francis(a, z)
	}
	if !ok {
		for j := range values {
			values[j] = cmplx.NaN()
		}
		fail(nil, vectors...)
		return
	}
	t, q := toComplex(a), toComplex(z)
	triangularise(t, q)
	_, isReal := any(a).(matrix[float64])
	for j := range values {
		values[j] = complex(real(t.at(j, j))*scale, imag(t.at(j, j))*scale)
		for side, v := range vectors {
			x := triangleVector(t, j, side == 1)
			for r, row := range order {
				var sum complex128
				for k := range x {
					sum += q.at(r, k) * x[k]
				}
				v.set(row, j, sum*complex(math.Pow(weights[r], float64(1-2*side)), 0))
			}
			v.divideByPeak(j)
			for r := range v.rows {
				switch {
				case isReal && imag(t.at(j, j)) == 0:
					v.set(r, j, complex(real(v.at(r, j)), 0))
				case isReal && imag(t.at(j, j)) < 0:
					v.set(r, j, cmplx.Conj(v.at(r, j-1)))
				}
			}
			if !isReal || imag(t.at(j, j)) >= 0 {
				v.scaleColumn(j, 0, complex(1/v.columnNorm(j, 0), 0))
			}
			l.spend(len(v.data))
		}
	}
}

func toComplex[T field](a matrix[T]) matrix[complex128] {
	return matrix[complex128]{ir.Each(a.data, asComplex), a.rows, a.columns, a.rowStep, a.columnStep}
}

// balance reorders a's rows and columns so that as many as can be form triangles at its two ends. It then divides
// the other rows by powers of two, and multiplies their columns, until each is about as large as its column.
func (l algebra[T]) balance(a matrix[T]) (balanced matrix[T], order []int, weights []float64) {
	rest := ir.Axes(a.rows)
	// peel removes indices whose rows in m are zero beside the diagonal, among the rest.
	peel := func(m matrix[T]) (peeled []int) {
		for at := 0; at < len(rest); at++ {
			if i := rest[at]; !slices.ContainsFunc(rest, func(j int) bool { return j != i && m.at(i, j) != 0 }) {
				peeled, rest, at = append(peeled, i), slices.Delete(rest, at, at+1), -1
			}
			l.spend(len(rest))
		}
		return peeled
	}
	first := peel(a.transposed())
	last := peel(a)
	slices.Reverse(last)
	order, weights = slices.Concat(first, rest, last), ir.Repeat(1.0, a.rows)
	a = a.transposed().pickColumns(order).transposed().pickColumns(order)

	middle := ir.Axes(len(first) + len(rest))[len(first):]
	for changed := true; changed; {
		changed = false
		for _, i := range middle {
			var row, column float64
			for _, j := range middle {
				row, column = row+abs(a.at(i, j)), column+abs(a.at(j, i))
			}
			factor := math.Exp2(math.Round((math.Log2(row) - math.Log2(column)) / 2))
			if weight := weights[i] * factor; column*factor+row/factor < 0.95*(column+row) && weight < 0x1p900 && weight > 0x1p-900 {
				a.scaleColumn(i, 0, fromReal[T](factor))
				a.transposed().scaleColumn(i, 0, fromReal[T](1/factor))
				weights[i], changed = weight, true
			}
			l.spend(a.rows)
		}
	}
	return a, order, weights
}

// triangularise rotates away the entries below the diagonal of a real Schur form t, whose basis is q.
func triangularise(t, q matrix[complex128]) {
	for k := range t.rows - 1 {
		below := t.at(k+1, k)
		if below == 0 {
			continue
		}
		first, second := blockValues(t, k)
		x := first - t.at(k+1, k+1) // (x, below) is the first value's eigenvector.
		length := complex(math.Hypot(cmplx.Abs(x), cmplx.Abs(below)), 0)
		c, s := x/length, below/length
		turn := func(m matrix[complex128], c, s complex128) {
			for i := range m.rows {
				u, v := m.at(i, k), m.at(i, k+1)
				m.set(i, k, u*c+v*s)
				m.set(i, k+1, v*cmplx.Conj(c)-u*cmplx.Conj(s))
			}
		}
		turn(t, c, s)
		turn(q, c, s)
		turn(t.transposed(), cmplx.Conj(c), cmplx.Conj(s))
		t.set(k, k, first)
		t.set(k+1, k+1, second)
		t.set(k+1, k, 0)
	}
}

// triangleVector is the right or the left eigenvector for entry j of an upper triangle's diagonal.
func triangleVector(t matrix[complex128], j int, left bool) []complex128 {
	x, step := make([]complex128, t.rows), -1
	if left {
		t, step = t.transposed(), 1
	}
	x[j] = 1
	least := max(negligible*cmplx.Abs(t.at(j, j)), vanishing)
	for i := j + step; i >= 0 && i < t.rows; i += step {
		var sum complex128
		for k := j; k != i; k += step {
			sum += t.at(i, k) * x[k]
		}
		gap := t.at(j, j) - t.at(i, i)
		if cmplx.Abs(gap) < least {
			gap = complex(least, 0)
		}
		x[i] = sum / gap
		if size := cmplx.Abs(x[i]); size > 1 { // Repeated eigenvalues would overflow.
			x = ir.Each(x, func(z complex128) complex128 { return z / complex(size, 0) })
		}
	}
	if left {
		return ir.Each(x, cmplx.Conj)
	}
	return x
}

// divideByPeak divides a column by its first largest entry.
func (a matrix[T]) divideByPeak(j int) {
	largest := 0
	for i := range a.rows {
		if abs(a.at(i, j)) > abs(a.at(largest, j)) {
			largest = i
		}
	}
	a.scaleColumn(j, 0, 1/a.at(largest, j))
	a.set(largest, j, 1)
}
