// Package formula spells a length in terms of others, for a driver that has no compiler at hand.
// Generated packages embed formulas, so the numbers of the operators never change.
package formula

// Operator is a kind of Step.
type Operator int

// The operators. Those from Sum on take the two formulas that follow them.
const (
	Number   Operator = iota // N itself
	Given                    // the Nth of the lengths that the caller gives
	Computed                 // the Nth of those that the program reports
	Sum
	Product
	Quotient // rounded down, of a divisor that is raised to at least 1
	Least
	Greatest
)

// Step is an operator of a Formula.
type Step struct {
	Operator Operator
	N        int64
}

// Formula is an integer expression in prefix notation.
type Formula []Step

// Leaf is the formula of one step.
func Leaf(operator Operator, n int64) Formula { return Formula{{operator, n}} }

// Apply is the formula of an operator on two others.
func Apply(operator Operator, x, y Formula) Formula {
	return append(append(Formula{{Operator: operator}}, x...), y...)
}

// IsComputed reports whether f is known only after a run.
func (f Formula) IsComputed() bool {
	for _, step := range f {
		if step.Operator == Computed {
			return true
		}
	}
	return false
}

// Eval is the value of f.
func (f Formula) Eval(given []int32, computed []int64) int64 {
	value, _ := f.eval(given, computed)
	return value
}

func (f Formula) eval(given []int32, computed []int64) (_ int64, rest Formula) {
	switch n := f[0].N; f[0].Operator {
	case Number:
		return n, f[1:]
	case Given:
		return int64(given[n]), f[1:]
	case Computed:
		return computed[n], f[1:]
	}
	x, rest := f[1:].eval(given, computed)
	y, rest := rest.eval(given, computed)
	switch f[0].Operator {
	case Sum:
		return x + y, rest
	case Product:
		return x * y, rest
	case Least:
		return min(x, y), rest
	case Greatest:
		return max(x, y), rest
	}
	if y = max(y, 1); x%y < 0 {
		return x/y - 1, rest
	}
	return x / y, rest
}
