// Package model is what every importer hands over: a program with named inputs
// and results, whose shapes may stay open until the inputs are known.
package model

import (
	"strconv"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Port is a named input or result.
type Port struct {
	Name string
	array.Type
	// AnyRank says that the shape is not stated at all.
	AnyRank bool
	// Dims, unless nil, has a name or "" for each dimension.
	Dims []string
	// Default, unless nil, is the value of an input that is not given.
	Default *array.Array
	// Labels names the columns of a matrix that stands for a list of maps.
	Labels Labels
}

// Labels are strings or integers. Text is nil if there are none.
type Labels struct {
	Text []string // integers are in decimal
	Ints []int64  // nil unless they are integers
}

// IntLabels makes Labels of integers.
func IntLabels(ints []int64) Labels {
	return Labels{Text: ir.Each(ints, func(x int64) string { return strconv.FormatInt(x, 10) }), Ints: ints}
}

// Source is a parsed model. It is safe for concurrent use.
type Source interface {
	Outliner
	Inputs() []Port
	Outputs() []Port
	// State lists the variables that keep their values between calls. The model's other variables are constants.
	State() []*Variable

	// Lower gives the model as one function, for inputs that are in the order of Inputs and agree with it.
	// If a shape depends on data, the kind of the error is a *NeedsCut.
	Lower(inputs []Input) (*Whole, error)
	// Pieces returns what runs the model when it needs cuts, and keeps at most capacity pieces. It is nil if that never happens.
	// Unless static is set, a piece serves many lengths.
	Pieces(capacity int, compile Compiler, static bool) Pieces

	// Weights lists the float arrays of the model's file that w computes with, in order of first use.
	Weights(w *Whole) []Weight
	// Lift is Lower with a last parameter in place of each of some weights of w, which Lower gave for the same inputs.
	Lift(w *Whole, inputs []Input, weights []*ir.Value) (*Whole, error)
	// Thaw returns the model with the named variables as State, even if no call writes them.
	Thaw(names []string) (Source, error)
	// ForReplicas returns the model for n replicas, if it has collectives that do not say how many take part, and otherwise itself.
	ForReplicas(n int) Source
}

// Overrider is a Source with inputs that are weights unless a call gives them values. They are not among its Inputs.
type Overrider interface {
	// Overridable lists them, each with its weight as the Default.
	Overridable() []Port
	// Override returns the model that has the named ones among its Inputs, and no others that are overridable.
	Override(names []string) (Source, error)
}

// Weight is a constant, or the broadcast of one. Name is empty if the file gives it none.
type Weight struct {
	Name  string
	Value *ir.Value
}

// Specialize gives the function of a model for inputs of which only the types are known.
func Specialize(source Source, types []array.Type) (*ir.Func, error) {
	w, err := source.Lower(ir.Each(types, func(t array.Type) Input { return Input{Type: t} }))
	if err != nil {
		return nil, err
	}
	return w.Func, nil
}
