package weft

import "github.com/weft/weft/internal/base/fault"

// Error is the type of every error that weft returns or panics with. Its fields are
//
//	Kind    error  // one of the Err values, or an underlying error such as the context's
//	Pos     Pos    // the place in your Go code or in a model file, if known
//	Op      string // the operation, if any
//	Message string
type Error = fault.Error

// Pos is a place in a file. Its fields File, Line and Column are zero where unknown.
type Pos = fault.Pos

// The kinds of error, for [errors.Is], which also finds the context's errors and
// those of host functions.
var (
	ErrInvalid     = fault.ErrInvalid     // a mistake in the program or its inputs
	ErrUnsupported = fault.ErrUnsupported // a valid program that weft cannot run
	ErrAssertion   = fault.ErrAssertion   // a check failed while the program ran
	ErrLimit       = fault.ErrLimit       // a size or memory limit
	ErrInternal    = fault.ErrInternal    // a bug in weft
)

func invalid(format string, args ...any) { fault.Raise(ErrInvalid, format, args...) }
