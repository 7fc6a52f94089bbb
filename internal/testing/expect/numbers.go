package expect

import "math"

// Near reports whether got is within a tolerance of want. It is false if any of them is NaN.
func Near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }
