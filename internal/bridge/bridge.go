// Package bridge lets weft's other public packages reach what the root package
// does not export. The root package, which they import, sets these functions.
package bridge

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

var (
	// NewModel returns the *weft.Model that runs source. options is a []weft.Option.
	NewModel func(source model.Source, options any) (any, error)

	// Trace returns the program of function, a *weft.Func[In, Out] or a *weft.Model,
	// for arguments like in. Its parameters are the tensors of in (a model's in the
	// order of its inputs) and then the variables that it uses. Its results are the
	// tensors of Out (in the order of a model's outputs) and then the variables that it writes.
	Trace func(function, in any) (*ir.Func, error)

	// Whole is Trace for a *weft.Model, and also tells which variables those are.
	Whole func(model, in any) (*dataflow.Whole, error)

	// Source returns what a *weft.Model was made from.
	Source func(model any) model.Source
	// NewDevices returns the weft.Devices that lists all of a platform's.
	NewDevices func(platform ir.Platform) any

	// Wrap returns the weft.Tensor that borrows a.
	Wrap func(a *array.Array) any

	// Unwrap returns the elements of a concrete weft.Tensor, which must not be modified.
	Unwrap func(tensor any) (*array.Array, error)
)
