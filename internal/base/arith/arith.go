// Package arith has the integer arithmetic on sizes that the standard library lacks.
package arith

// CeilDiv is a/b, rounded up, for an a that is not negative and a positive b.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// RoundUp is the least multiple of unit that is not below a.
func RoundUp(a, unit int) int { return CeilDiv(a, unit) * unit }

// GCD is the greatest common divisor of two numbers that are not negative.
func GCD(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
