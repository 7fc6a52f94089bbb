package compose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// MatrixExp is the matrix exponential, by scaling and squaring a Padé approximant (Higham, 2005).
// A matrix that is not finite gives NaN.
func (b Builder) MatrixExp(x *ir.Value) *ir.Value {
	if order(x); x.Len() == 0 {
		return x
	}
	a := b.Widen(x)
	degree, reach := 13, 4.25 // Up to this norm, the approximant's error is below that of rounding.
	if a.DType.Real() == array.Float32 {
		degree, reach = 7, 2
	}
	size := b.Expr(b.logGrowth(b.StopGradient(a)))
	finite := size.Lt(math.Inf(1))
	halvings := size.Sub(math.Log(reach)).Div(math.Ln2).Apply(ir.Ceil).Max(0).Unless(finite.Not(), 0)
	scale := halvings.Like(0.5).Do(ir.Pow, halvings).Unless(finite.Not(), math.NaN())
	power := b.pade(b.Mul(a, scale.Convert(a.DType)), degree)

	power = b.While([]*ir.Value{halvings.Convert(array.Int32).Value, power}, func(state []*ir.Value) *ir.Value {
		return b.anyOf(b.Expr(state[0]).Gt(0))
	}, func(state []*ir.Value) []*ir.Value {
		unfinished := b.Gt(state[0], 0)
		base := b.Where(unfinished, state[1], 0) // The square of a finished matrix could overflow, and spoil its derivative.
		return []*ir.Value{b.Sub(state[0], 1), b.Where(unfinished, b.MatMul(base, base), state[1])}
	})[1]
	return b.Convert(power, x.DType)
}

// logGrowth is the logarithm of a bound on ‖Aᵏ‖^(1/k) for all k from 12 on, from the 1-norms of |A|⁴ and |A|⁵.
// It can be far below ‖A‖, and each halving that it spares saves accuracy (Al-Mohy and Higham, 2009).
func (b Builder) logGrowth(a *ir.Value) *ir.Value {
	rows, columns := a.Rank()-2, a.Rank()-1
	sizes := b.Expr(b.Abs(a))
	sums := sizes.ReduceKeeping(ir.Add, rows)
	logNorm, bound := sizes.Like(0), sizes.Like(math.Inf(-1))
	for k := 1; k <= 5; k++ {
		largest := sums.ReduceKeeping(ir.Max, columns)
		logNorm = logNorm.Add(largest.Log())
		if k >= 4 {
			bound = bound.Max(logNorm.Div(k))
		}
		sums = sums.Wrap(b.MatMul(sums.Div(largest.Unless(largest.Eq(0), 1)).Value, sizes.Value))
	}
	return bound.Value
}

// pade is the diagonal Padé approximant of the exponential, of degree 7 or 13.
func (b Builder) pade(a *ir.Value, degree int) *ir.Value {
	c := []float64{1}
	for k := range degree {
		c = append(c, c[k]*float64(degree-k)/float64((2*degree-k)*(k+1)))
	}
	square := b.MatMul(a, a)
	fourth := b.MatMul(square, square)
	powers := []*ir.Value{b.IdentityLike(a), square, fourth, b.MatMul(fourth, square)}
	// terms sums c[first+2i]·A²ⁱ over the powers from one on.
	terms := func(first, from int) *ir.Value {
		sum := b.Mul(powers[from], c[first+2*from])
		for i := from + 1; i < len(powers); i++ {
			sum = b.Add(sum, b.Mul(powers[i], c[first+2*i]))
		}
		return sum
	}
	even, odd := terms(0, 0), terms(1, 0)
	if degree > 7 {
		even, odd = b.Add(even, b.MatMul(powers[3], terms(6, 1))), b.Add(odd, b.MatMul(powers[3], terms(7, 1)))
	}
	odd = b.MatMul(a, odd)
	return b.Solve(b.Sub(even, odd), b.Add(even, odd))
}
