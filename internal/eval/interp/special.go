package interp

import "math"

func lgamma(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Inf(1)
	}
	if isSubnormal(x) { // Γ(x) is 1/x here
		return -log(math.Abs(x))
	}
	y, _ := math.Lgamma(x)
	return y
}

// bernoulli holds the Bernoulli numbers B₂, B₄, … B₂₀.
var bernoulli = [...]float64{
	1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510, 43867.0 / 798, -174611.0 / 330,
}

func isPole(x float64) bool { return x <= 0 && x == math.Floor(x) }

// digamma steps x up to where the asymptotic series (DLMF 5.11.2) is exact. It is NaN at the poles.
func digamma(x float64) float64 {
	if isPole(x) {
		return math.NaN()
	}
	if x < 0 {
		return digamma(1-x) - math.Pi/math.Tan(math.Pi*(x-math.Round(x)))
	}
	sum := 0.0
	for ; x < 10; x++ {
		sum -= 1 / x
	}
	power := 1.0
	for k, b := range bernoulli {
		power /= x * x
		sum -= b * power / float64(2*k+2)
	}
	return sum + math.Log(x) - 0.5/x
}

// zeta is Hurwitz's function, the sum of (q+k)⁻ˢ over k from 0, with XLA's values at the poles.
func zeta(s, q float64) float64 {
	switch whole := s == math.Floor(s); {
	case s == 1:
		return math.Inf(1)
	case s < 1, math.IsNaN(s), math.IsNaN(q):
		return math.NaN()
	case isPole(q) && whole && math.Mod(s, 2) != 1:
		return math.Inf(1)
	case isPole(q), q < 0 && !whole:
		return math.NaN()
	case math.IsInf(q, 1):
		return 0
	case q < 0:
		// The terms with a negative base are those of another such sum, mirrored. Each
		// sum starts from q itself, so that a base near zero keeps all its digits.
		return zeta(s, q-math.Floor(q)) + math.Pow(-1, s)*(zeta(s, math.Ceil(q)-q)-zeta(s, 1-q))
	}
	// Add terms until they vanish or the Euler-Maclaurin formula (DLMF 25.11.43) is exact for the rest.
	sum := 0.0
	for ; q < 15+s; q++ {
		term := math.Pow(q, -s)
		if sum+term == sum {
			return sum
		}
		sum += term
	}
	factor := math.Pow(q, -s)
	sum += math.Pow(q, 1-s)/(s-1) + factor/2
	factor *= s / (2 * q)
	for k, b := range bernoulli {
		sum += b * factor
		n := float64(2*k + 2)
		factor *= (s + n - 1) / q * (s + n) / q / ((n + 1) * (n + 2))
	}
	return sum
}

func polygamma(n, x float64) float64 {
	switch {
	case n == 0:
		return digamma(x)
	case n < 0 || n != math.Floor(n):
		return math.NaN()
	default:
		return -math.Pow(-1, n) * math.Gamma(n+1) * zeta(n+1, x) // n+1 may round, and lose its parity
	}
}

// besselI1e sums the power series (DLMF 10.25.2), or for large x the asymptotic one (10.40.1).
func besselI1e(x float64) float64 {
	a, sum := math.Abs(x), 0.0
	switch {
	case math.IsNaN(x):
		return x
	case a < 25:
		for k, term := 1.0, a/2; sum+term != sum; k++ {
			sum += term
			term *= a * a / (4 * k * (k + 1))
		}
		return math.Copysign(sum*math.Exp(-a), x)
	default:
		for k, term := 1.0, 1.0; sum+term != sum; k++ {
			sum += term
			term *= ((2*k-1)*(2*k-1) - 4) / (8 * k) / a
		}
		return math.Copysign(sum/math.Sqrt(2*math.Pi)/math.Sqrt(a), x)
	}
}
