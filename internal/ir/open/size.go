// Package open lets a function be traced once for many lengths.
//
// The IR has static shapes. An open axis has a bound there, and only a prefix of it is live: the rest is padding,
// which may hold anything. Beside the IR, a [Tracker] keeps the length of each open axis as a [Size], a polynomial
// in symbols. It sees each op as it is emitted, hides the padding from the op, and works out the lengths of its results.
//
// A symbol is of one of two kinds. A given symbol is known before the program runs, as a dimension of an argument is.
// A [Table] has its value in the call that is being compiled, decides questions by that, and keeps each answer as
// a guard that later calls must pass. A computed symbol is known only to the running program, as a count of
// true elements is. Questions about it become IR.
//
// What cannot be done for any length pins the length. For a given symbol, tracing then starts again with a constant in its place.
package open

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Size is an integer, as a polynomial in atoms. It never changes. The zero Size is 0.
type Size struct {
	constant int64
	terms    []term // by rising key, and none with the factor 0
}

// term is a multiple of a product of atoms.
type term struct {
	factor int64
	atoms  []*atom // by rising key
	key    string  // that of the product
}

func newTerm(factor int64, atoms []*atom) term {
	slices.SortFunc(atoms, func(p, q *atom) int { return cmp.Compare(p.key, q.key) })
	keys := make([]string, len(atoms))
	for i, a := range atoms {
		keys[i] = a.key
	}
	return term{factor, atoms, strings.Join(keys, "*")}
}

// Const is the Size that is always n.
func Const(n int) Size { return Size{constant: int64(n)} }

// Consts is Const for each of ns.
func Consts(ns ...int) []Size {
	sizes := make([]Size, len(ns))
	for i, n := range ns {
		sizes[i] = Const(n)
	}
	return sizes
}

// IsConst reports whether s has no symbols.
func (s Size) IsConst() bool { return len(s.terms) == 0 }

// Is reports whether s is the constant n.
func (s Size) Is(n int) bool { return s.IsConst() && s.constant == int64(n) }

// AllConst reports whether none of sizes has a symbol.
func AllConst(sizes []Size) bool {
	return !slices.ContainsFunc(sizes, func(s Size) bool { return !s.IsConst() })
}

// Same reports whether two Sizes are the same polynomial. Others may still be equal.
func (s Size) Same(other Size) bool {
	return s.constant == other.constant &&
		slices.EqualFunc(s.terms, other.terms, func(p, q term) bool { return p.factor == q.factor && p.key == q.key })
}

// Plus is s + other.
func (s Size) Plus(other Size) Size {
	return sumOf(s.constant+other.constant, slices.Concat(s.terms, other.terms))
}

// Add is s + n.
func (s Size) Add(n int) Size { return Size{s.constant + int64(n), s.terms} }

// Minus is s - other.
func (s Size) Minus(other Size) Size { return s.Plus(other.Times(Const(-1))) }

// Times is s · other.
func (s Size) Times(other Size) Size {
	var terms []term
	for _, p := range s.terms {
		terms = append(terms, term{p.factor * other.constant, p.atoms, p.key})
		for _, q := range other.terms {
			terms = append(terms, newTerm(p.factor*q.factor, slices.Concat(p.atoms, q.atoms)))
		}
	}
	for _, q := range other.terms {
		terms = append(terms, term{q.factor * s.constant, q.atoms, q.key})
	}
	return sumOf(s.constant*other.constant, terms)
}

// Product multiplies sizes. That of a shape is its number of elements.
func Product(sizes []Size) Size {
	product := Const(1)
	for _, s := range sizes {
		product = product.Times(s)
	}
	return product
}

// sumOf collects like terms, in the slice that it is given.
func sumOf(constant int64, terms []term) Size {
	slices.SortFunc(terms, func(p, q term) int { return cmp.Compare(p.key, q.key) })
	collected := terms[:0]
	for _, t := range terms {
		if last := len(collected) - 1; last >= 0 && collected[last].key == t.key {
			collected[last].factor += t.factor
		} else {
			collected = append(collected, t)
		}
	}
	return Size{constant, slices.DeleteFunc(collected, func(t term) bool { return t.factor == 0 })}
}

// over divides s by a single term, and reports whether that left no remainder.
func (s Size) over(divisor term) (Size, bool) {
	var quotient Size
	for _, t := range s.terms {
		atoms := slices.Clone(t.atoms)
		for _, a := range divisor.atoms {
			i := slices.IndexFunc(atoms, func(own *atom) bool { return own.key == a.key })
			if i < 0 {
				return Size{}, false
			}
			atoms = slices.Delete(atoms, i, i+1)
		}
		switch {
		case t.factor%divisor.factor != 0:
			return Size{}, false
		case len(atoms) == 0:
			quotient.constant += t.factor / divisor.factor
		default:
			quotient = quotient.Plus(Size{terms: []term{newTerm(t.factor/divisor.factor, atoms)}})
		}
	}
	return quotient, s.constant == 0
}

// String is the same for two Sizes only if they are the same polynomial.
func (s Size) String() string {
	var parts []string
	for _, t := range s.terms {
		if t.factor == 1 {
			parts = append(parts, t.key)
		} else {
			parts = append(parts, strconv.FormatInt(t.factor, 10)+"*"+t.key)
		}
	}
	if s.constant != 0 || parts == nil {
		parts = append(parts, strconv.FormatInt(s.constant, 10))
	}
	return strings.Join(parts, "+")
}

// Eval is the value of s for these values of the given and the computed symbols.
func (s Size) Eval(given, computed []int64) int64 {
	sum := s.constant
	for _, t := range s.terms {
		product := t.factor
		for _, a := range t.atoms {
			product *= a.eval(given, computed)
		}
		sum += product
	}
	return sum
}

// mapped replaces each atom of the polynomial.
func (s Size) mapped(replace func(*atom) Size) Size {
	sum := Size{constant: s.constant}
	for _, t := range s.terms {
		product := Size{constant: t.factor}
		for _, a := range t.atoms {
			product = product.Times(replace(a))
		}
		sum = sum.Plus(product)
	}
	return sum
}

// has reports whether any atom of s, at any depth, passes a test.
func (s Size) has(test func(*atom) bool) bool {
	for _, t := range s.terms {
		if slices.ContainsFunc(t.atoms, func(a *atom) bool { return test(a) || a.x.has(test) || a.y.has(test) }) {
			return true
		}
	}
	return false
}

// IsComputed reports whether only the running program knows s.
func (s Size) IsComputed() bool { return s.has(func(a *atom) bool { return a.kind == computedSymbol }) }
