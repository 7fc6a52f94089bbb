package open

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/base/fault"
)

// Table holds the given symbols of a function that is being traced, and what has been decided about them.
// Every decision leaves a guard, so that all calls which pass the guards would have been traced alike.
type Table struct {
	values, bounds []int64
	// known has what some atoms have turned out to be, by key.
	known  map[string]Size
	guards Guards
	pins   []Pin
}

// Pin says why a given symbol has become a constant.
type Pin struct {
	Symbol int
	Cause
}

// Cause is the op that could not keep a length open.
type Cause struct {
	Pos        fault.Pos
	Op, Reason string
}

// NewTable returns the table for a call in which the given symbols have these values.
// Each symbol is from 2 up to its bound, or else is a constant, if its bound is 0.
func NewTable(values, bounds []int64) *Table {
	return &Table{values: slices.Clone(values), bounds: slices.Clone(bounds), known: map[string]Size{}}
}

// Len is the number of given symbols.
func (t *Table) Len() int { return len(t.values) }

// Symbol is given symbol number i, or what it has turned out to be.
func (t *Table) Symbol(i int) Size {
	if t.bounds[i] == 0 {
		return Size{constant: t.values[i]}
	}
	return t.resolved(symbol(givenSymbol, i, interval{2, float64(t.bounds[i])}))
}

// resolved replaces those atoms of s that are known.
func (t *Table) resolved(s Size) Size {
	if len(t.known) == 0 {
		return s
	}
	return s.mapped(func(a *atom) Size {
		if known, found := t.known[a.key]; found {
			return t.rebuilt(known, nil)
		}
		return a.size()
	})
}

// rebuilt computes s anew, from the table's given symbols and, unless that is nil, from other computed ones.
func (t *Table) rebuilt(s Size, computed []Size) Size {
	return s.mapped(func(a *atom) Size {
		switch {
		case a.kind == givenSymbol:
			return t.Symbol(a.id)
		case a.kind != computedSymbol:
			return t.function(a.kind, t.rebuilt(a.x, computed), t.rebuilt(a.y, computed))
		case computed != nil:
			return t.resolved(computed[a.id])
		default:
			return t.resolved(a.size())
		}
	})
}

// Present is the value of a Size of given symbols in the call that is being compiled. It leaves no guard, so it is only for errors.
func (t *Table) Present(s Size) int { return int(s.Eval(t.values, nil)) }

// Guards lists what the values of the given symbols must satisfy.
func (t *Table) Guards() Guards { return slices.Clip(t.guards) }

// Pins lists the symbols that have been pinned, in order.
func (t *Table) Pins() []Pin { return slices.Clip(t.pins) }

func (t *Table) guard(g Guard) {
	if !slices.ContainsFunc(t.guards, func(old Guard) bool { return old.Zero == g.Zero && old.Size.Same(g.Size) }) {
		t.guards = append(t.guards, g)
	}
}

// Less reports whether x < y. That is not known if it depends on a computed symbol.
func (t *Table) Less(x, y Size) (less, known bool) {
	gap := y.Minus(x)
	switch r := gap.interval(); {
	case r.low > 0 || r.high <= 0:
		return r.low > 0, true
	case gap.IsComputed():
		return false, false
	case gap.Eval(t.values, nil) > 0:
		t.guard(Guard{Size: gap.Add(-1)})
		return true, true
	default:
		t.guard(Guard{Size: x.Minus(y)})
		return false, true
	}
}

// Equal reports whether x = y, as Less does.
func (t *Table) Equal(x, y Size) (equal, known bool) {
	less, knowsLess := t.Less(x, y)
	if less {
		return false, true
	}
	greater, knowsGreater := t.Less(y, x)
	return knowsLess && knowsGreater && !greater, greater || knowsLess && knowsGreater
}

// Min is the lesser of x and y.
func (t *Table) Min(x, y Size) Size { return t.function(least, x, y) }

// Max is the greater of x and y.
func (t *Table) Max(x, y Size) Size { return t.function(greatest, x, y) }

// Div is x/y rounded down, for a y that is positive.
func (t *Table) Div(x, y Size) Size { return t.function(quotient, x, y) }

// CeilDiv is x/n rounded up.
func (t *Table) CeilDiv(x Size, n int) Size { return t.Div(x.Add(n-1), Const(n)) }

func (t *Table) function(kind atomKind, x, y Size) Size {
	s := function(kind, x, y)
	if kind == quotient || s.Same(x) || s.Same(y) {
		return t.resolved(s)
	}
	switch less, known := t.Less(y, x); {
	case !known:
		return t.resolved(s)
	case less == (kind == least):
		return y
	default:
		return x
	}
}

// Clamp is x, moved into the range from low to high.
func (t *Table) Clamp(x, low, high Size) Size { return t.Max(t.Min(x, high), low) }

// FromEnd resolves a position that counts from the end of an axis if it is negative.
func (t *Table) FromEnd(i, length Size) Size {
	negative, known := t.Less(i, Size{})
	switch {
	case !known:
		return i.Minus(length.Times(t.Clamp(i, Const(-1), Size{})))
	case negative:
		return i.Plus(length)
	default:
		return i
	}
}

// errRetrace is the kind of the fault that ends a trace whose symbols have changed.
var errRetrace = errors.New("a length has changed while the function was traced")

// MustRetrace reports whether err only says that tracing must start again, with the same Table.
func MustRetrace(err error) bool { return errors.Is(err, errRetrace) }

func retrace() { fault.Raise(errRetrace, "internal error: %v", errRetrace) }

// Unchanged returns what ends the trace again, if it should have ended since this call. It is to be deferred.
func (t *Table) Unchanged() (require func()) {
	before := len(t.known)
	return func() {
		if len(t.known) > before {
			retrace()
		}
	}
}

// pin makes a constant of each given symbol in sizes, and reports whether there were any.
func (t *Table) pin(cause Cause, sizes ...Size) (pinned bool) {
	for _, s := range sizes {
		s.has(func(a *atom) bool {
			if _, known := t.known[a.key]; a.kind == givenSymbol && !known {
				value := Size{constant: t.values[a.id]}
				t.guard(Guard{Size: a.size().Minus(value), Zero: true})
				t.known[a.key], t.pins, pinned = value, append(t.pins, Pin{a.id, cause}), true
			}
			return false
		})
	}
	return pinned
}

// PinAll makes a constant of every given symbol, and reports whether any was not. Tracing must then start again.
func (t *Table) PinAll(cause Cause) (pinned bool) {
	for i := range t.values {
		pinned = t.pin(cause, t.Symbol(i)) || pinned
	}
	return pinned
}

// equate notes that a Size of given symbols is 0, as it is in this call.
// If that tells what one of the symbols is, tracing starts again without it.
func (t *Table) equate(zero Size, cause Cause) {
	if len(zero.terms) == 1 && len(zero.terms[0].atoms) == 1 && zero.terms[0].atoms[0].kind == givenSymbol {
		t.pin(cause, zero)
		retrace()
	}
	t.guard(Guard{Size: zero, Zero: true})
	for _, candidate := range slices.Backward(zero.terms) {
		a := candidate.atoms[0]
		if len(candidate.atoms) > 1 || a.kind != givenSymbol || candidate.factor*candidate.factor != 1 {
			continue
		}
		// A definition by a difference would lose what is known of the symbol: that it is 2 or more.
		definition := a.size().Minus(zero.Times(Size{constant: candidate.factor}))
		if definition.interval().low >= 2 && !definition.has(func(other *atom) bool { return other.key == a.key }) {
			t.known[a.key] = definition
			retrace()
		}
	}
}

// Trace runs trace until that no longer has to start again.
//
// If it fails while symbols are open, it runs once more with all of them pinned, unless final says that this is no use.
// So an error has the caller's own shapes in it, and a bound that is too large is no error at all.
func (t *Table) Trace(trace func() error, final func(error) bool) error {
	for {
		err := trace()
		if MustRetrace(err) {
			continue
		}
		failure, isFault := errors.AsType[*fault.Error](err)
		if !isFault || errors.Is(err, fault.ErrInternal) || final != nil && final(err) ||
			!t.PinAll(Cause{failure.Pos, failure.Op, "with the bounds for lengths, " + failure.Message}) {
			return err
		}
	}
}
