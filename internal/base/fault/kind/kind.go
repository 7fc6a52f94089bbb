// Package kind holds the kinds of fault apart from package fault, whose
// formatting programs compiled ahead of time do not link.
package kind

import "errors"

// The kinds of fault, for errors.Is.
var (
	ErrInvalid     = errors.New("invalid input")
	ErrUnsupported = errors.New("unsupported")
	ErrAssertion   = errors.New("assertion failed")
	ErrLimit       = errors.New("limit exceeded")
	ErrInternal    = errors.New("internal error")
)
