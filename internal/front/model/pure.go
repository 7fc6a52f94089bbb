package model

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Pure is the Source of a model that has no variables and is never cut: the types of its inputs decide its function.
type Pure struct {
	// Interface has the ports and the counts of ops.
	Interface Outline
	// Specialize gives the function for inputs of these types.
	Specialize func(inputs []array.Type) (*ir.Func, error)
	// Lifted, unless nil, gives its derivative to a function that has weights as further parameters.
	Lifted func(f *ir.Func) *ir.Func
	// Replicated, unless nil, is ForReplicas.
	Replicated func(n int) Source
}

// Outline implements Source.
func (p *Pure) Outline() Outline { return p.Interface }

// Inputs implements Source.
func (p *Pure) Inputs() []Port { return p.Interface.Inputs }

// Outputs implements Source.
func (p *Pure) Outputs() []Port { return p.Interface.Outputs }

// State implements Source.
func (p *Pure) State() []*Variable { return nil }

// Lower implements Source.
func (p *Pure) Lower(inputs []Input) (*Whole, error) {
	f, err := p.Specialize(TypesOf(inputs))
	if err != nil {
		return nil, err
	}
	return &Whole{Func: f}, nil
}

// Pieces implements Source.
func (p *Pure) Pieces(int, Compiler, bool) Pieces { return nil }

// Weights implements Source. None has a name.
func (p *Pure) Weights(w *Whole) []Weight {
	return ir.Each(storedIn(w.Func), func(v *ir.Value) Weight { return Weight{Value: v} })
}

// Lift implements Source.
func (p *Pure) Lift(w *Whole, _ []Input, weights []*ir.Value) (*Whole, error) {
	if len(weights) == 0 {
		return w, nil
	}
	f := withParams(w.Func, weights)
	if p.Lifted != nil {
		f = p.Lifted(f)
	}
	return &Whole{Func: f}, nil
}

// Thaw implements Source.
func (p *Pure) Thaw(names []string) (Source, error) {
	if len(names) > 0 {
		return nil, NoSuchVariable(names[0])
	}
	return p, nil
}

// ForReplicas implements Source.
func (p *Pure) ForReplicas(n int) Source {
	if p.Replicated == nil {
		return p
	}
	return p.Replicated(n)
}
