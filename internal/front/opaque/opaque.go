// Package opaque lets a public type hold state that weft's other packages can reach, and its users cannot.
//
// The type embeds a Box, under an unexported alias. The Box's one method is unexported too, so it adds nothing
// to the type's API, but it is promoted, and so the type satisfies Holder.
package opaque

// Box holds a T.
type Box[T any] struct{ contents T }

func (b *Box[T]) open() *T { return &b.contents } //nolint:unused // Open calls it, through Holder.

// Holder is a pointer, never nil, to a Box or to a struct that embeds one.
type Holder[T any] interface{ open() *T }

// Of returns the Box that holds contents.
func Of[T any](contents T) Box[T] { return Box[T]{contents} }

// Contents returns what a Box holds.
func Contents[T any](b Box[T]) T { return b.contents }

// Open gives access to what a Holder holds.
func Open[T any](h Holder[T]) *T { return h.open() }
