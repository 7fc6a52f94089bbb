package weft

import "github.com/weft/weft/internal/compiler"

// DefaultBackend returns the back end that functions and models use in this process unless an
// option chooses another, and a phrase for a log that says why: the instruction set of native
// code, or what keeps the process from generating any.
//
// The environment variable WEFT_CODEGEN=off turns code generation off.
func DefaultBackend() (backend Backend, why string) {
	chosen, why := compiler.DefaultBackend()
	return Backend(chosen), why
}
