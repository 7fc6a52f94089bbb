package kir

import "slices"

// Limit is a number of steps that is known only at run time, and that no loop of the nest changes.
// It counts as the variable's Steps if it is more.
type Limit struct {
	Length *Node // an I32 that is not negative
	Maps   []Map // applied to it in turn
	Kind   LimitKind
	Bound  int // the size of the axis that Length is a length of, unless it is Sparse
}

// LimitKind says what may happen past a limit.
type LimitKind uint8

// The kinds of limit, each stricter than the last.
const (
	// Sparse steps may run past the limit, which is often far below the bound: the lanes of a map that are still live.
	Sparse LimitKind = iota
	// Padded steps may run past the limit too, but those of a Reduce then add nothing to it.
	Padded
	// Guarded steps are Padded, but load nothing past the limit, where the memory may end.
	Guarded
	// Exact steps never run past the limit.
	Exact
)

// Map takes x to (Scale·x + Offset − Skip·Lead) / Divisor, rounded up, and at least 0.
type Map struct {
	Scale, Offset, Divisor int
	Lead                   *Atom // one of the nest's Lead, or nil
	Skip                   int
}

// Then returns the limit that m makes of l, which may be nil.
func (l *Limit) Then(m Map) *Limit {
	if l == nil || m == (Map{Scale: 1, Divisor: 1}) {
		return l
	}
	return &Limit{l.Length, append(slices.Clip(l.Maps), m), l.Kind, l.Bound}
}

// Is reports whether a variable has a limit of that kind.
func (a *Atom) Is(kind LimitKind) bool { return a.Limit != nil && a.Limit.Kind == kind }

// IsOpen reports whether a variable has a limit that is not Sparse.
func (a *Atom) IsOpen() bool { return a.Limit != nil && a.Limit.Kind != Sparse }

// Below returns the variable whose open limit keeps x less than a length, or nil.
func (x *Index) Below(length *Node) *Atom {
	if len(x.Terms) != 1 || x.Terms[0].Scale != 1 {
		return nil
	}
	v, excess := x.Terms[0].Atom, x.Const
	if !v.IsOpen() || v.Limit.Length != length {
		return nil
	}
	for i, m := range v.Limit.Maps {
		// A limit that has been cut off at 0 would grow again.
		if m != (Map{Scale: 1, Offset: m.Offset, Divisor: 1}) || i > 0 && m.Offset > 0 {
			return nil
		}
		excess += m.Offset
	}
	if excess > 0 {
		return nil
	}
	return v
}

// IsExact reports whether one of the nest's loops is. Its indices may then be in range only within the limits.
func (n *Nest) IsExact() bool {
	return slices.ContainsFunc(n.Atoms, func(v *Atom) bool { return v.Is(Exact) })
}

// leastBound is the least bound of an open length, and serves any from 2. Larger bounds serve only lengths of over half as much.
const leastBound = 16

// Fewest estimates the fewest steps that variables take together.
func Fewest(vars ...*Atom) int {
	steps := 1
	for _, v := range vars {
		switch {
		case !v.IsOpen():
			steps *= v.Steps()
		case v.Limit.Bound <= leastBound:
			steps *= min(max(2*v.Steps()/v.Limit.Bound, 1), v.Steps())
		default:
			steps *= v.Steps()/2 + 1
		}
	}
	return steps
}

// Typical estimates the steps that variables take together. Of several open lengths the first is a batch, which is often small.
func Typical(vars []*Atom) int {
	i := slices.IndexFunc(vars, (*Atom).IsOpen)
	if i < 0 || vars[i].Limit.Bound > leastBound || !slices.ContainsFunc(vars[i+1:], (*Atom).IsOpen) {
		return Steps(vars)
	}
	return Steps(vars) / vars[i].Steps() * Fewest(vars[i])
}
