// Package ir is weft's tensor program representation: SSA with regions, with
// StableHLO's ops and semantics, static shapes, and no tuples or tokens.
//
// A Func is immutable once built. A pass makes a new one with Rewrite, so every
// op that exists has been through a Builder, which infers and checks its types.
package ir

import (
	"iter"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Func is a function. Those that it calls hang on its Call ops.
type Func struct {
	Name string
	Body *Region
	// NumValues bounds the IDs of all values in Body, at any depth.
	NumValues int
	// Derivative, unless nil, says how calls are differentiated.
	Derivative *Derivative
	// LowRank says that the function gives w + a·b for its three matrices, and that a product with the result may be distributed over the sum.
	LowRank bool
}

// Region is a list of ops, in program order. They may use values of enclosing regions.
type Region struct {
	Params  []*Value
	Ops     []*Op
	Results []*Value
}

// Op is one operation. Kind says which type Attr has, and what Args and Regions mean.
type Op struct {
	Kind    Kind
	Attr    Attr
	Args    []*Value
	Regions []*Region
	Results []*Value
	Pos     fault.Pos
}

// Value is a region's parameter or an op's result.
type Value struct {
	array.Type
	ID    int // dense within a Func, so that it can index a slice
	Op    *Op // nil for a parameter
	Index int // among the parameters, or the op's results
}

// Is reports whether v is a result of an op of this kind.
func (v *Value) Is(kind Kind) bool { return v.Op != nil && v.Op.Kind == kind }

// Types lists the types of values.
func Types(values []*Value) []array.Type {
	types := make([]array.Type, len(values))
	for i, v := range values {
		types[i] = v.Type
	}
	return types
}

// All yields the ops of r at any depth, each before those of its own regions.
// It does not enter called functions.
func (r *Region) All() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { r.walk(yield) }
}

func (r *Region) walk(yield func(*Op) bool) bool {
	for _, op := range r.Ops {
		if !yield(op) {
			return false
		}
		for _, inner := range op.Regions {
			if !inner.walk(yield) {
				return false
			}
		}
	}
	return true
}

// WithCallees yields the ops of r at any depth, and once each those of the functions that it calls.
func (r *Region) WithCallees() iter.Seq[*Op] {
	return func(yield func(*Op) bool) {
		seen := map[*Func]bool{}
		for pending := []*Region{r}; len(pending) > 0; pending = pending[1:] {
			for op := range pending[0].All() {
				if !yield(op) {
					return
				}
				if callee := op.Callee(); callee != nil && !seen[callee] {
					seen[callee], pending = true, append(pending, callee.Body)
				}
			}
		}
	}
}

// Users lists, by the ID of each value, the ops that use it, with nil for a region that returns it.
func (f *Func) Users() [][]*Op {
	users := make([][]*Op, f.NumValues)
	use := func(user *Op, values []*Value) {
		for _, v := range values {
			users[v.ID] = append(users[v.ID], user)
		}
	}
	use(nil, f.Body.Results)
	for op := range f.Body.All() {
		use(op, op.Args)
		for _, r := range op.Regions {
			use(nil, r.Results)
		}
	}
	return users
}

// Captures lists, in order of first use, the outer values that op's regions use.
func (op *Op) Captures() []*Value {
	if len(op.Regions) == 0 {
		return nil
	}
	var captures []*Value
	seen := map[*Value]bool{}
	use := func(values []*Value) {
		for _, v := range values {
			if !seen[v] {
				seen[v] = true
				captures = append(captures, v)
			}
		}
	}
	define := func(values []*Value) {
		for _, v := range values {
			seen[v] = true
		}
	}
	var visit func(regions []*Region)
	visit = func(regions []*Region) {
		for _, r := range regions {
			define(r.Params)
			for _, inner := range r.Ops {
				use(inner.Args)
				visit(inner.Regions)
				define(inner.Results)
			}
			use(r.Results)
		}
	}
	visit(op.Regions)
	return captures
}

// Contains reports whether op is of this kind or holds such an op, in a region or a callee.
func (op *Op) Contains(kind Kind) bool { return op.holds(func(k Kind) bool { return k == kind }) }

func (op *Op) holds(wanted func(Kind) bool) bool {
	if wanted(op.Kind) {
		return true
	}
	regions := op.Regions
	if op.Kind == Call {
		regions = []*Region{op.Callee().Body}
	}
	for _, r := range regions {
		for _, inner := range r.Ops {
			if inner.holds(wanted) {
				return true
			}
		}
	}
	return false
}

// HasEffects reports whether op must run exactly once, in program order, used or not.
func (op *Op) HasEffects() bool { return op.holds(func(k Kind) bool { return k.Has(Effectful) }) }

// Speculable reports whether op may run where the program would not have run it:
// it has no effects, is sure to end, and does not depend on which lanes run it.
func (op *Op) Speculable() bool { return !op.HasEffects() && !op.Contains(While) && !op.CrossesLanes() }

// Alias says that a function's result is computed in the memory of a parameter.
type Alias struct{ Param, Result int }
