package open

import "github.com/weft/weft/internal/run/formula"

// This file serves programs that are built ahead of time, when the lengths of the calls are not known yet.

// Formula spells s for a driver.
func (s Size) Formula() formula.Formula {
	sum := formula.Leaf(formula.Number, s.constant)
	for i, t := range s.terms {
		product := t.atoms[0].formula()
		for _, a := range t.atoms[1:] {
			product = formula.Apply(formula.Product, product, a.formula())
		}
		if t.factor != 1 {
			product = formula.Apply(formula.Product, product, formula.Leaf(formula.Number, t.factor))
		}
		if i > 0 || s.constant != 0 {
			product = formula.Apply(formula.Sum, product, sum)
		}
		sum = product
	}
	return sum
}

func (a *atom) formula() formula.Formula {
	switch a.kind {
	case givenSymbol:
		return formula.Leaf(formula.Given, int64(a.id))
	case computedSymbol:
		return formula.Leaf(formula.Computed, int64(a.id))
	case least:
		return formula.Apply(formula.Least, a.x.Formula(), a.y.Formula())
	case greatest:
		return formula.Apply(formula.Greatest, a.x.Formula(), a.y.Formula())
	default:
		return formula.Apply(formula.Quotient, a.x.Formula(), a.y.Formula())
	}
}

// Throughout reports whether the guards hold for all values of the given symbols from low to high, or else for none.
// If it cannot tell, split is a symbol whose range should be divided. Otherwise it is -1, as it always is for single values.
func (guards Guards) Throughout(low, high []int64) (hold bool, split int) {
	split = -1
	for _, g := range guards {
		widest := -1
		g.Size.has(func(a *atom) bool {
			if a.kind == givenSymbol && low[a.id] < high[a.id] && (widest < 0 || high[a.id]-low[a.id] > high[widest]-low[widest]) {
				widest = a.id
			}
			return false
		})
		value := float64(g.Size.Eval(low, nil))
		r := interval{value, value}
		if widest >= 0 {
			r = g.Size.between(low, high).interval()
		}
		switch {
		case r.high < 0 || g.Zero && r.low > 0:
			return false, -1
		case r.low < 0 || g.Zero && r.high > 0:
			split = widest
		}
	}
	return split < 0, split
}

// between is s for given symbols with other ranges.
func (s Size) between(low, high []int64) Size {
	return s.mapped(func(a *atom) Size {
		if a.kind == givenSymbol {
			return symbol(givenSymbol, a.id, interval{float64(low[a.id]), float64(high[a.id])})
		}
		return function(a.kind, a.x.between(low, high), a.y.between(low, high))
	})
}
