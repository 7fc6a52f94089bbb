package aot

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/manifest"
)

// Program is what to compile.
type Program struct {
	Args, Results []Choice
	Vars          []*Var
	// Dims are the dimensions that stay open. The Sizes must then come from one call of AddModel.
	Dims  manifest.Dims
	Sizes []Size
}

// Name is that of an argument, a result or a variable.
type Name struct {
	Text string
	// Chosen says that the user gave it for generated code. It is then refused if it does not suit, and not adapted.
	Chosen bool
}

// Choice picks an input or an output of the functions, and names it.
type Choice struct {
	Name
	Index int
	// Columns has the labels of a matrix that stands for maps.
	Columns []string
}

// Var is a variable.
type Var struct {
	Name
	array.Type
	Initial *array.Array // nil for zeros
	Written bool
	cell    *variable.Cell
}

// Size is the function for one set of shapes or, with Dims, for many. Its parameters are inputs and then the variables
// that it Uses. Its results are outputs and then the variables that it Writes.
// The lengths of any Dims are a last input, and any report of computed lengths is a last output.
type Size struct {
	*ir.Func
	Uses, Writes []*Var
	// Fixed holds the value of each input that is not among the Args.
	Fixed map[int]*array.Array

	lengths *lengths // nil if the function's types are the true ones
}

// Add appends a size, and to p.Vars those of its variables that are new. name is asked for their names.
func (p *Program) Add(s Size, uses, writes []*variable.Cell, name func(*variable.Cell) Name) {
	types := ir.Types(s.Body.Params[len(s.Body.Params)-len(uses):])
	for i, cell := range uses {
		v := p.Var(cell)
		if v == nil {
			v = p.AddVar(cell, name(cell), types[i])
		}
		if !v.Equal(types[i]) {
			invalid("variable %q must have one type, but is %v and %v", v.Text, v.Type, types[i])
		}
		s.Uses = append(s.Uses, v)
	}
	for _, cell := range writes {
		v := p.Var(cell)
		s.Writes, v.Written = append(s.Writes, v), true
	}
	p.Sizes = append(p.Sizes, s)
}

// AddVar appends a variable that starts with the cell's present value, if it has one.
func (p *Program) AddVar(cell *variable.Cell, name Name, t array.Type) *Var {
	v := &Var{Name: name, Type: t, cell: cell}
	if cell.Type() != nil {
		v.Initial = variable.Snapshot(cell)[0]
	}
	p.Vars = append(p.Vars, v)
	return v
}

// Var returns the variable of a cell, or nil.
func (p *Program) Var(cell *variable.Cell) *Var {
	if i := slices.IndexFunc(p.Vars, func(v *Var) bool { return v.cell == cell }); i >= 0 {
		return p.Vars[i]
	}
	return nil
}

// arrange returns the size's function with the parameters that all share, the arguments and then
// the variables, and likewise the results and then the variables that any size writes.
func (p *Program) arrange(s Size) *ir.Func {
	w := ir.NewRewriter(ir.NewBuilder(), s.Func, nil)
	operands := make([]*ir.Value, len(s.Body.Params)-len(s.Uses))
	for _, arg := range p.Args {
		operands[arg.Index] = w.Param(s.Body.Params[arg.Index].Type)
	}
	if last := len(operands) - 1; len(p.Dims) > 0 {
		operands[last] = w.Param(s.Body.Params[last].Type)
	}
	state := map[*Var]*ir.Value{}
	for _, v := range p.Vars {
		state[v] = w.Param(v.Type)
	}
	for i := range operands {
		if operands[i] == nil {
			operands[i] = w.Constant(s.Fixed[i])
		}
	}
	for _, v := range s.Uses {
		operands = append(operands, state[v])
	}
	outputs := w.Inline(s.Body, operands)
	for i, v := range s.Writes {
		state[v] = outputs[len(outputs)-len(s.Writes)+i]
	}
	var results []*ir.Value
	for _, result := range p.Results {
		results = append(results, outputs[result.Index])
	}
	if s.reported() > 0 {
		results = append(results, outputs[len(outputs)-len(s.Writes)-1])
	}
	for _, v := range p.Vars {
		if v.Written {
			results = append(results, state[v])
		}
	}
	return w.Finish(s.Name, results...)
}
