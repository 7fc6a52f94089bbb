package open

import (
	"fmt"
	"math"
)

// atom is a factor of a polynomial: a symbol, or a function of two Sizes that no polynomial spells.
type atom struct {
	kind atomKind
	key  string // equal for atoms that are sure to be equal
	id   int    // of a symbol, among those of its kind
	x, y Size
	interval
}

type atomKind uint8

const (
	givenSymbol atomKind = iota
	computedSymbol
	quotient // x/y rounded down, where y is positive
	least    // the lesser of x and y
	greatest // the greater
)

// interval holds all values that an integer may have. Its ends may be infinite.
type interval struct{ low, high float64 }

var unbounded = interval{math.Inf(-1), math.Inf(1)}

func (r interval) times(other interval) interval {
	product := interval{math.Inf(1), math.Inf(-1)}
	for _, x := range []float64{r.low, r.high} {
		for _, y := range []float64{other.low, other.high} {
			corner := x * y
			if x == 0 || y == 0 { // 0·∞ would be NaN
				corner = 0
			}
			product = interval{min(product.low, corner), max(product.high, corner)}
		}
	}
	return product
}

func (s Size) interval() interval {
	sum := interval{float64(s.constant), float64(s.constant)}
	for _, t := range s.terms {
		product := interval{float64(t.factor), float64(t.factor)}
		for _, a := range t.atoms {
			product = product.times(a.interval)
		}
		sum = interval{sum.low + product.low, sum.high + product.high}
	}
	return sum
}

// IsBounded reports whether s can be the length of an axis.
func (s Size) IsBounded() bool { return s.IsConst() || s.interval().high <= math.MaxInt32 }

// IsNatural reports whether s is sure not to be negative.
func (s Size) IsNatural() bool { return s.interval().low >= 0 }

// Bound is the static dimension of an axis of this length, or the value of a constant.
// An open axis has a bound of 2 or more, so that nothing takes it for empty or broadcasts it.
func (s Size) Bound() int {
	if s.IsConst() {
		return int(min(max(s.constant, math.MinInt), math.MaxInt))
	}
	return int(min(max(s.interval().high, 2), math.MaxInt32))
}

// Bounds is Bound for each of sizes.
func Bounds(sizes []Size) []int {
	bounds := make([]int, len(sizes))
	for i, s := range sizes {
		bounds[i] = s.Bound()
	}
	return bounds
}

// below reports whether x < y is certain from the intervals alone.
func below(x, y Size) bool { return y.Minus(x).interval().low > 0 }

// notAbove reports whether x ≤ y is certain, from the intervals or because one is a least or a greatest of the other.
func notAbove(x, y Size) bool {
	return below(x, y.Add(1)) || y.isFunctionOf(greatest, x) || x.isFunctionOf(least, y)
}

// isFunctionOf reports whether s is nothing but a function of this kind, with operand as one of its two.
func (s Size) isFunctionOf(kind atomKind, operand Size) bool {
	if len(s.terms) != 1 {
		return false
	}
	a := s.terms[0].atoms[0]
	return a.kind == kind && (a.x.Same(operand) || a.y.Same(operand)) && s.Same(a.size())
}

func (a *atom) size() Size {
	if a.low == a.high {
		return Size{constant: int64(a.low)}
	}
	return Size{terms: []term{{1, []*atom{a}, a.key}}}
}

func symbol(kind atomKind, id int, r interval) Size {
	key := fmt.Sprint("n", id)
	if kind == computedSymbol {
		key = fmt.Sprintf("c%d[%g,%g]", id, r.low, r.high)
	}
	return (&atom{kind: kind, key: key, id: id, interval: r}).size()
}

// function is a quotient, a least or a greatest, with no atom where intervals or algebra make that needless.
func function(kind atomKind, x, y Size) Size {
	if kind == quotient {
		return divide(x, y)
	}
	xIsLess := notAbove(x, y)
	if xIsLess || notAbove(y, x) {
		if xIsLess == (kind == least) {
			return x
		}
		return y
	}
	if x.String() > y.String() {
		x, y = y, x
	}
	p, q := x.interval(), y.interval()
	if kind == least {
		return newFunction(kind, "min", x, y, interval{min(p.low, q.low), min(p.high, q.high)})
	}
	return newFunction(kind, "max", x, y, interval{max(p.low, q.low), max(p.high, q.high)})
}

func newFunction(kind atomKind, name string, x, y Size, r interval) Size {
	return (&atom{kind: kind, key: fmt.Sprintf("%s(%v,%v)", name, x, y), x: x, y: y, interval: r}).size()
}

func divide(x, y Size) Size {
	if len(y.terms) == 1 && y.constant == 0 {
		if exact, ok := x.over(y.terms[0]); ok {
			return exact
		}
	}
	var whole Size
	if d := y.constant; y.IsConst() && d > 0 { // Multiples of the divisor leave the atom, so that equal quotients look equal.
		whole.constant = floorDiv(x.constant, d)
		rest := Size{constant: x.constant - whole.constant*d}
		for _, t := range x.terms {
			if t.factor%d == 0 {
				whole.terms = append(whole.terms, term{t.factor / d, t.atoms, t.key})
			} else {
				rest.terms = append(rest.terms, t)
			}
		}
		x = rest
	}
	p, q := x.interval(), y.interval()
	q.low = max(q.low, 1)
	r := interval{math.Floor(p.low / q.low), math.Floor(p.high / q.low)}
	if !math.IsInf(q.high, 0) && q.high >= 1 {
		r = interval{min(r.low, math.Floor(p.low/q.high)), max(r.high, math.Floor(p.high/q.high))}
	} else {
		r = interval{min(r.low, 0), max(r.high, 0)}
	}
	return whole.Plus(newFunction(quotient, "div", x, y, r))
}

func floorDiv(x, y int64) int64 {
	if x%y < 0 {
		return x/y - 1
	}
	return x / y
}

func (a *atom) eval(given, computed []int64) int64 {
	switch a.kind {
	case givenSymbol:
		return given[a.id]
	case computedSymbol:
		return computed[a.id]
	}
	x, y := a.x.Eval(given, computed), a.y.Eval(given, computed)
	switch a.kind {
	case least:
		return min(x, y)
	case greatest:
		return max(x, y)
	default:
		return floorDiv(x, max(y, 1))
	}
}
