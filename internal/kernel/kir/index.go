package kir

import (
	"cmp"
	"math"
	"slices"
)

// Index is a sum of a constant and multiples of atoms. Equal sums are one Index.
type Index struct {
	ID    int
	Const int
	Terms []Term // by rising Atom.ID, so outer variables come first
}

// Term is a multiple of an atom.
type Term struct {
	Atom  *Atom
	Scale int
}

// Atom is an integer from 0 to Max: a loop variable, a quotient, or a value from data.
type Atom struct {
	ID  int
	Max int

	Dividend *Index // of a quotient; never negative
	Divisor  int
	Data     *Node // an I32

	// Limit, if not nil, ends a variable's loop early.
	Limit *Limit
	// Ordered means that a variable's steps may write the same element, so that
	// they happen in order, and in the nest's order with other such variables.
	Ordered bool
}

// IsVar reports whether a is a loop variable.
func (a *Atom) IsVar() bool { return a.Dividend == nil && a.Data == nil }

// Steps is the number of values that a variable takes, at most.
func (a *Atom) Steps() int { return a.Max + 1 }

// Steps is the number of values that variables take together, at most.
func Steps(vars []*Atom) int {
	steps := 1
	for _, v := range vars {
		steps *= v.Steps()
	}
	return steps
}

// IsConst reports whether x is x.Const.
func (x *Index) IsConst() bool { return len(x.Terms) == 0 }

// Var returns the variable that x is, or nil.
func (x *Index) Var() *Atom {
	if x.Const == 0 && len(x.Terms) == 1 && x.Terms[0].Scale == 1 && x.Terms[0].Atom.IsVar() {
		return x.Terms[0].Atom
	}
	return nil
}

// Scale is the multiple of a in x's own terms.
func (x *Index) Scale(a *Atom) int {
	for _, t := range x.Terms {
		if t.Atom == a {
			return t.Scale
		}
	}
	return 0
}

// Range bounds x, inclusively. A term that spans far more than any array counts as less, so that nothing overflows.
func (x *Index) Range() (low, high int) {
	const vast = min(1<<56, math.MaxInt)
	low, high = x.Const, x.Const
	for _, t := range x.Terms {
		span := t.Scale * t.Atom.Max
		if math.Abs(float64(t.Scale)*float64(t.Atom.Max)) > vast {
			span = vast * cmp.Compare(t.Scale, 0)
		}
		low, high = low+min(0, span), high+max(0, span)
	}
	return low, high
}

func (b *Builder) index(constant int, terms []Term) *Index {
	const prime = 0x100000001b3
	hash := uint64(constant) * prime
	for _, t := range terms {
		hash = ((hash^uint64(t.Atom.ID+1))*prime ^ uint64(t.Scale)) * prime
	}
	for _, old := range b.indices[hash] {
		if old.Const == constant && slices.Equal(old.Terms, terms) {
			return old
		}
	}
	x := &Index{ID: len(b.Indices), Const: constant, Terms: slices.Clone(terms)}
	b.Indices = append(b.Indices, x)
	b.indices[hash] = append(b.indices[hash], x)
	return x
}

func (b *Builder) atom(a Atom) *Atom {
	if !a.IsVar() {
		for _, old := range slices.Backward(b.Atoms) {
			if old.Dividend == a.Dividend && old.Divisor == a.Divisor && old.Data == a.Data {
				return old
			}
		}
	}
	a.ID = len(b.Atoms)
	b.Atoms = append(b.Atoms, &a)
	return &a
}

// At is a constant index.
func (b *Builder) At(constant int) *Index { return b.index(constant, nil) }

// Var declares a variable that counts n steps from 0.
func (b *Builder) Var(n int) *Atom { return b.atom(Atom{Max: n - 1}) }

// Of is the index that equals a.
func (b *Builder) Of(a *Atom) *Index {
	if a.Max == 0 {
		return b.At(0)
	}
	return b.index(0, []Term{{a, 1}})
}

// Sum is constant + Σ scales[i]·parts[i].
func (b *Builder) Sum(constant int, parts []*Index, scales []int) *Index {
	var room [12]Term
	terms := room[:0]
	for i, part := range parts {
		constant += part.Const * scales[i]
		for _, t := range part.Terms {
			at, found := slices.BinarySearchFunc(terms, t, func(p, q Term) int { return cmp.Compare(p.Atom.ID, q.Atom.ID) })
			if !found {
				terms = slices.Insert(terms, at, Term{Atom: t.Atom})
			}
			terms[at].Scale += t.Scale * scales[i]
		}
	}
	return b.index(constant, slices.DeleteFunc(terms, func(t Term) bool { return t.Scale == 0 }))
}

// Affine is scale·x + constant.
func (b *Builder) Affine(x *Index, scale, constant int) *Index {
	return b.Sum(constant, []*Index{x}, []int{scale})
}

// Plus is x + scale·y.
func (b *Builder) Plus(x *Index, scale int, y *Index) *Index {
	return b.Sum(0, []*Index{x, y}, []int{1, scale})
}

// split writes x as d·whole + rest, where rest has the terms that d does not
// divide and a least value from 0 to d-1.
func (b *Builder) split(x *Index, d int) (whole, rest *Index) {
	var wholeTerms, restTerms []Term
	low := x.Const
	for _, t := range x.Terms {
		if t.Scale%d == 0 {
			wholeTerms = append(wholeTerms, Term{t.Atom, t.Scale / d})
		} else {
			restTerms = append(restTerms, t)
			low += min(0, t.Scale*t.Atom.Max)
		}
	}
	carry := low / d
	if low%d < 0 {
		carry--
	}
	return b.index(carry, wholeTerms), b.index(x.Const-carry*d, restTerms)
}

// Quotient is x/d, rounded down. A remainder is x - d·Quotient(x, d), so that
// an index that was taken apart adds up to itself again.
func (b *Builder) Quotient(x *Index, d int) *Index {
	whole, rest := b.split(x, d)
	_, high := rest.Range()
	if high < d {
		return whole
	}
	for _, t := range rest.Terms {
		if t.Scale > 1 && d%t.Scale == 0 {
			coarse, fine := b.split(rest, t.Scale)
			if _, most := fine.Range(); most < t.Scale {
				return b.Plus(whole, 1, b.Quotient(coarse, d/t.Scale))
			}
		}
	}
	return b.Plus(whole, 1, b.Of(b.atom(Atom{Max: high / d, Dividend: rest, Divisor: d})))
}

// Within is x, which is known to be from 0 to most. The range of a remainder is
// far too wide, and would overflow after a few more; this starts afresh when that is near.
func (b *Builder) Within(x *Index, most int) *Index {
	const roomy = 1 << 48
	low, high := x.Range()
	if low >= 0 && high <= most || (float64(high)-float64(low))*float64(most) < roomy {
		return x
	}
	return b.Of(b.atom(Atom{Max: most, Dividend: x, Divisor: 1}))
}

// Clamped is the index that a signed I32 gives when it is clamped to 0…most.
func (b *Builder) Clamped(n *Node, most int) *Index {
	if n.Op == IndexValue {
		if low, high := n.Index.Range(); low >= 0 && high <= most {
			return n.Index
		}
	}
	n = b.Apply(Min, b.Apply(Max, n, b.Int(I32, 0)), b.Int(I32, int64(most)))
	if n.Op == Const {
		return b.At(int(n.Int()))
	}
	return b.Of(b.atom(Atom{Max: most, Data: n}))
}

// Value is x as an integer of type t.
func (b *Builder) Value(t Type, x *Index) *Node {
	if x.IsConst() {
		return b.Int(t, int64(x.Const))
	}
	return b.intern(Node{Op: IndexValue, Type: t, Index: x})
}
