package model

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Whole is a model as one function. Its parameters are the inputs and then the variables that
// it uses. Its results are the outputs and then the variables that it writes.
type Whole struct {
	*ir.Func
	Used, Written []*Variable
	// Pinned names the inputs whose samples decided a shape. The function fails on other values of them.
	Pinned []string
}

// Input is what is known of an input before a call.
type Input struct {
	array.Type
	// Elements, unless nil, gives the elements. It is called only if a shape depends on them.
	Elements func() *array.Array
	// Sample says that calls may bring other elements. Then they serve only if they are a shape, an axis or the like.
	Sample bool
}

// TypesOf lists the types of inputs.
func TypesOf(inputs []Input) []array.Type {
	return ir.Each(inputs, func(input Input) array.Type { return input.Type })
}
