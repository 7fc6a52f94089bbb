package model

import (
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/variable"
)

// Variable is a model's state. Programs that share one share its value.
type Variable struct {
	Name    string
	Initial *array.Array // nil if it is not initialised
	// Written says that a call may write it. Otherwise it is a constant once the model's initialisers have run.
	Written bool
	// Local says that it lasts for one call, and may hold more than a tensor.
	Local bool

	cell *variable.Cell
	made sync.Once
}

// Cell is the storage of a variable that is among a model's State, and nil for any other.
func (v *Variable) Cell() *variable.Cell { return v.cell }

// Allocate gives the variable its Cell, which starts with its Initial value, unless it has one already.
func (v *Variable) Allocate() {
	v.made.Do(func() {
		v.cell = variable.New(fault.Pos{File: v.Name})
		if v.Initial != nil {
			v.cell.Set(v.Initial)
		}
	})
}

// NoSuchVariable is the error for a name that is given to Thaw in vain.
func NoSuchVariable(name string) error {
	return fault.New(fault.ErrInvalid, "the model has no variable %q", name)
}
