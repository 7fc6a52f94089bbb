package open

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Transfer takes Sizes out of a function, to its caller or to the program that runs after it.
// It numbers the symbols anew as it meets them, so that Sizes which mean the same there look the same.
type Transfer struct {
	// Given lists the function's given symbol for each that the Sizes now have. It stays empty if KeepsGiven is set.
	Given      []int
	KeepsGiven bool

	t        *Tracker
	computed []int
}

// NewTransfer returns a Transfer of t's Sizes.
func (t *Tracker) NewTransfer() *Transfer { return &Transfer{t: t} }

// Out gives sizes in the new symbols.
func (tr *Transfer) Out(sizes []Size) []Size {
	if sizes == nil {
		return nil
	}
	return ir.Each(sizes, tr.out)
}

func (tr *Transfer) out(s Size) Size {
	number := func(list *[]int, id int) int {
		if !slices.Contains(*list, id) {
			*list = append(*list, id)
		}
		return slices.Index(*list, id)
	}
	return s.mapped(func(a *atom) Size {
		switch {
		case a.kind == givenSymbol && tr.KeepsGiven:
			return a.size()
		case a.kind == givenSymbol:
			return symbol(a.kind, number(&tr.Given, a.id), a.interval)
		case a.kind == computedSymbol:
			return symbol(a.kind, number(&tr.computed, a.id), a.interval)
		default:
			return function(a.kind, tr.out(a.x), tr.out(a.y))
		}
	})
}

// Symbols is the number of computed symbols that the Sizes so far have.
func (tr *Transfer) Symbols() int { return len(tr.computed) }

// Report is the computed symbols that a function gives along with its results.
type Report struct{ intervals []interval }

// Len is their number. They are the elements of an Int64 vector, which is absent if there are none.
func (r Report) Len() int { return len(r.intervals) }

// Values reads the vector, which may be nil if the report is empty.
func (r Report) Values(vector *array.Array) []int64 {
	return ir.Each(ir.Axes(r.Len()), func(i int) int64 { return vector.Int(i) })
}

// Report emits the vector of the computed symbols that the Sizes so far have. It is nil if they have none.
func (tr *Transfer) Report() (Report, *ir.Value) {
	if len(tr.computed) == 0 {
		return Report{}, nil
	}
	defer tr.t.Suspend()()
	var r Report
	var scalars []*ir.Value
	for _, id := range tr.computed {
		r.intervals = append(r.intervals, tr.t.computed[id].interval)
		scalars = append(scalars, tr.t.atomValue(&atom{kind: computedSymbol, id: id}))
	}
	return r, tr.t.b.Stack(scalars)
}

// Receive returns what gives this Tracker's Sizes for those of a Transfer. vector holds the report, and may be nil if that is empty.
func (t *Tracker) Receive(r Report, vector *ir.Value) func([]Size) []Size {
	computed := make([]Size, r.Len())
	for i, known := range r.intervals {
		computed[i] = t.newSymbol(element{of: vector, index: i, interval: known})
	}
	return func(sizes []Size) []Size {
		return ir.Each(sizes, func(s Size) Size { return t.rebuilt(s, computed) })
	}
}

// Learn says that a Size which was passed to Front.Demand is now a given symbol.
func (t *Tracker) Learn(demanded Size, symbol int) {
	if len(demanded.terms) == 1 && demanded.IsComputed() && demanded.Same(demanded.terms[0].atoms[0].size()) {
		t.known[demanded.terms[0].key] = t.Symbol(symbol)
	}
}
