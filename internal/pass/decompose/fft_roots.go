package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

const (
	// maxWholeTable is the most roots of unity that are read from one table, if two smaller ones can serve.
	maxWholeTable = 1 << 15
	// maxChirp is the longest chirp that is made a constant. A longer one is computed when the program runs.
	maxChirp = 1 << 18
)

// rootConstants returns the matrix whose entry j, k is exp(-2πi·power(j, k)/n).
func (f fourier) rootConstants(n, rows, columns int, power func(j, k int) int) number {
	re, im := array.New(array.Of(f.dtype, rows, columns)), array.New(array.Of(f.dtype, rows, columns))
	for j := range rows {
		for k := range columns {
			root := unitRoot(power(j, k)%n, n)
			re.SetFloat(j*columns+k, real(root))
			im.SetFloat(j*columns+k, imag(root))
		}
	}
	return number{f.Expr(f.Constant(re)), f.Expr(f.Constant(im))}
}

// roots is rootConstants for a table whose slices are read where they lie, and not made constants of their own.
func (f fourier) roots(n, rows, columns int, power func(j, k int) int) number {
	return f.rootConstants(n, rows, columns, power).inMemory()
}

// chirp is exp(-πi·j²/n) along the middle one of three axes.
func (f fourier) chirp(n int) number {
	if n <= maxChirp {
		return f.roots(2*n, n, 1, func(j, _ int) int { return j * j }).reshape(1, n, 1)
	}
	power := f.Expr(f.Iota(array.Of(array.Int64, 1, n, 1), 1)).Square().Do(ir.Rem, 2*n)
	angle := power.Convert(array.Float64).Mul(-math.Pi / float64(n))
	return number{angle.Cos(), angle.Sin()}.convert(f.dtype)
}

// smallRoots is exp(-i·angle) for angles of at most π/2, by Taylor's series. That spares Sin's and Cos's reduction of the range.
func smallRoots(angle tensor) number {
	degree := 14
	if angle.DType == array.Float64 {
		degree = 22
	}
	square := angle.Square().Neg()
	series := func(degree int) tensor {
		sum := square.Like(1 / math.Gamma(float64(degree+1)))
		for d := degree - 2; d >= 0; d -= 2 {
			sum = square.Mul(sum).Add(1 / math.Gamma(float64(d+1)))
		}
		return sum
	}
	return number{series(degree), series(degree - 1).Mul(angle).Neg()}
}

// unitRoot is exp(-2πi·k/n), exactly so on the axes.
func unitRoot(k, n int) complex128 {
	quarter := (4*k + n/2) / n
	sin, cos := math.Sincos(-math.Pi / 2 * float64(4*k-quarter*n) / float64(n))
	return complex(cos, sin) * [...]complex128{1, -1i, -1, 1i}[quarter%4]
}
