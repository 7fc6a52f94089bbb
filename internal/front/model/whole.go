package model

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Whole is a model as one function. Its parameters are the inputs and then the variables that
// it uses. Its results are the outputs and then the variables that it writes.
type Whole struct {
	*ir.Func
	Used, Written []*Variable
	// Pinned names the inputs whose samples decided a shape. The function fails on other values of them.
	Pinned []string

	// The rest is set only by LowerOpen. TakesSymbols says that the vector of the given symbols follows the inputs.
	TakesSymbols bool
	// Shapes has the true shapes of the outputs, which have their bounds in the function. Unless it is empty, the Report is the last result.
	Shapes [][]open.Size
	Report open.Report
	// TakesRooms says that an input with a Room is passed as that, and that an output may come in a larger room too.
	TakesRooms bool
}

// Opener is a Source that can leave lengths open.
type Opener interface {
	// LowerOpen is Lower for inputs whose Dims are in the symbols of a table. If it returns an error for which
	// open.MustRetrace holds, the table has changed, and the Dims with it.
	//
	// called says that the function is only to be run. Lengths of outputs may then depend on data. If the table is nil too,
	// no length is open at all, and any that depends on data needs a cut.
	LowerOpen(inputs []Input, table *open.Table, called bool) (*Whole, error)
}

// Input is what is known of an input before a call.
type Input struct {
	array.Type
	// Dims, unless nil, is the true shape, of which Type has the bounds.
	Dims []open.Size
	// Room, unless nil, is the shape of a larger array that starts with the input, and in which it may grow. Only LowerOpen reads it.
	Room []int
	// Elements, unless nil, gives the elements. It is called only if a shape depends on them.
	Elements func() *array.Array
	// Sample says that calls may bring other elements. Then they serve only if they are a shape, an axis or the like.
	Sample bool
}

// ParamType is the type of the input's parameter, in a function that takes rooms.
func (input Input) ParamType() array.Type {
	if input.Room != nil {
		return array.Of(input.DType, input.Room...)
	}
	return input.Type
}

// Take gives the input, with its true shape, for a parameter of its ParamType.
func (input Input) Take(lengths *open.Tracker, param *ir.Value) *ir.Value {
	switch {
	case input.Room != nil:
		return lengths.Within(param, input.Dims)
	case open.AllConst(input.Dims):
		return param
	default:
		return lengths.Resize(param, input.Dims)
	}
}

// TypesOf lists the types of inputs.
func TypesOf(inputs []Input) []array.Type {
	return ir.Each(inputs, func(input Input) array.Type { return input.Type })
}
