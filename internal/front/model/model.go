// Package model is what every importer hands over: a program with named inputs
// and results, whose shapes may stay open until the inputs are known.
package model

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Open stands in a Port's shape for a dimension that the inputs decide.
const Open = -1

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
}

// Source is a parsed model. It is safe for concurrent use.
type Source interface {
	Inputs() []Port
	Outputs() []Port
	// Specialize gives the program for inputs of these types, which are in the
	// order of Inputs and agree with it. Its results are in the order of Outputs.
	Specialize(inputs []array.Type) (*ir.Func, error)
}
