// Package vectorize turns the scalar expressions of a kir.Nest into machine IR,
// for a group of lanes at a time: consecutive values of one loop variable.
//
// A value that is the same in all lanes takes one register, in which it is
// repeated; scalar code is the case in which all values are so. Any other takes as
// many registers as its lanes fill, which interleaves independent work. Only
// loop counters and addresses are in integer registers.
package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// Emitter writes the code of one nest.
type Emitter struct {
	*mir.Builder
	*Analysis

	bases    []mir.Value // by buffer
	held     []Held      // by buffer; nil for one in memory
	recent   []Recent    // by buffer, or nil
	atoms    []mir.Value // by ID: a variable's value, in the first lane if lanes run along it
	values   []Value     // by node ID
	trail    []int       // the IDs that have values, so that a scope can forget its own
	shadowed []binding   // what each Bind replaced

	lanes  int
	across *kir.Dependence // on the variable that the lanes run along
	active Value           // the lanes that take this path; all, if it has no registers
	live   Value           // likewise, the lanes that are short of the variable's limit

	lengths map[*kir.Node]mir.Value // of limits
	equals  map[*kir.Node]*kir.Node // see consequences
}

type binding struct {
	atom  int
	value mir.Value
}

// New returns an Emitter for a nest whose buffers, tables apart, start at bases.
func New(b *mir.Builder, a *Analysis, bases []mir.Value) *Emitter {
	e := &Emitter{
		Builder: b, Analysis: a, bases: bases, recent: make([]Recent, len(a.Nest.Buffers)),
		held: make([]Held, len(a.Nest.Buffers)), atoms: make([]mir.Value, len(a.Nest.Atoms)),
		values: make([]Value, len(a.Nest.Nodes)), lanes: 1, across: a.On(nil), lengths: map[*kir.Node]mir.Value{},
	}
	e.readLengths()
	return e
}

// Bind gives a variable a value, until the end of the Scope.
func (e *Emitter) Bind(v *kir.Atom, value mir.Value) {
	e.shadowed = append(e.shadowed, binding{v.ID, e.atoms[v.ID]})
	e.atoms[v.ID] = value
}

// Supply makes value stand for n, until the end of the Scope.
func (e *Emitter) Supply(n *kir.Node, value Value) {
	e.values[n.ID] = value
	e.trail = append(e.trail, n.ID)
}

// Scope runs body and then forgets the values that it computed.
func (e *Emitter) Scope(body func()) {
	mark, lanes, across, active, live := len(e.trail), e.lanes, e.across, e.active, e.live
	bound := len(e.shadowed)
	body()
	for _, old := range slices.Backward(e.shadowed[bound:]) {
		e.atoms[old.atom] = old.value
	}
	e.shadowed = e.shadowed[:bound]
	for _, id := range e.trail[mark:] {
		e.values[id] = Value{}
	}
	e.trail, e.lanes, e.across, e.active, e.live = e.trail[:mark], lanes, across, active, live
}

// Eval emits what n needs, and returns its value.
func (e *Emitter) Eval(n *kir.Node) Value {
	if e.values[n.ID].Regs == nil {
		switch simpler := e.equals[n]; {
		case simpler == always || simpler == never:
			e.Supply(n, e.compute(simpler))
		case simpler != nil:
			e.Supply(n, e.Eval(simpler))
		case n.Op == kir.Result:
			e.Run(n.Control)
		default:
			e.Supply(n, e.compute(n))
		}
	}
	return e.values[n.ID]
}

// Integer is the value, in an integer register, of an I32 that is not negative and is the same in all lanes.
func (e *Emitter) Integer(n *kir.Node) mir.Value {
	if n.Op == kir.Const {
		return e.Int(int(n.Int()))
	}
	return e.Vec(mir.First, mir.I32, e.Eval(n).Regs[0])
}

// Body emits the nest's loops and stores for the current values of its variables.
func (e *Emitter) Body() {
	for _, c := range e.Nest.Loops {
		e.Run(c)
	}
	if guesses := e.guesses(); guesses != nil {
		e.guessingStores(guesses)
	} else {
		e.stores(e.Nest.Stores)
	}
}
