package weft

import (
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/variable"
)

// Var is a mutable tensor of fixed dtype and shape that outlives calls. A function may
// capture it or take it as an argument; one program then serves all Vars of that type.
//
// Reads and writes happen in program order. A call changes its variables all at once
// or, if it fails, not at all, and calls that write the same variable take turns.
// Assigning v.Read(g).SetAt(…), AddAt or SetWindow costs only what that writes.
type Var struct {
	cell *variable.Cell // the layout of tree.Var
}

// NewVar returns a variable that holds a copy of init. If init is the zero Tensor, the
// variable is uninitialised, and takes its dtype and shape from the first write. If
// compiled code has that write in a branch or loop that does not run, the variable becomes zeros.
func NewVar(init Tensor) *Var {
	defer trace.Blame("NewVar")
	v := &Var{variable.New(trace.Caller())}
	if !init.IsZero() {
		v.cell.Set(init.v.Array())
	}
	return v
}

func (v *Var) storage() *variable.Cell {
	if v == nil {
		return nil // whose methods say what is wrong
	}
	return v.cell
}

// Read returns the value that v has at this point of the program.
func (v *Var) Read(g *Graph) Tensor {
	defer trace.Blame("Read")
	return Tensor{g.graph().Read(v.storage())}
}

// Assign makes x the value of v from this point of the program on. Under [Vmap], x
// must be the same in all lanes.
func (v *Var) Assign(g *Graph, x Tensor) {
	defer trace.Blame("Assign")
	g.graph().Write(v.storage(), x.v)
}

// AssignAdd adds x to v. Under [Vmap], every lane that gets here adds its own.
func (v *Var) AssignAdd(g *Graph, x Operand) {
	defer trace.Blame("AssignAdd")
	g.graph().Update(v.storage(), func(sum *trace.Value) *trace.Value { return Tensor{sum}.Add(x).v })
}

// Initialized reports whether v has a value.
func (v *Var) Initialized() bool { return v.storage() != nil && v.cell.Type() != nil }

// Value returns a copy of v's value, once no call is writing it. It is for Go code:
// a traced function uses Read.
func (v *Var) Value() Tensor {
	defer trace.Blame("Value")
	return Tensor{trace.Concrete(variable.Snapshot(v.storage())[0])}
}

// Set copies x into v, once no call is using it. It is for Go code: a traced function uses Assign.
func (v *Var) Set(x Tensor) {
	defer trace.Blame("Set")
	v.storage().Set(x.v.Array())
}

// Snapshot returns copies of the values that several variables have at one moment.
func Snapshot(vars ...*Var) []Tensor {
	defer trace.Blame("Snapshot")
	cells := make([]*variable.Cell, len(vars))
	for i, v := range vars {
		cells[i] = v.storage()
	}
	values := make([]Tensor, len(vars))
	for i, a := range variable.Snapshot(cells...) {
		values[i] = Tensor{trace.Concrete(a)}
	}
	return values
}
