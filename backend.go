package weft

import (
	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/base/store"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/run/codemap"
)

// Backend is a way to run compiled programs.
type Backend uint8

// The back ends. The default is Native where it exists, and otherwise Interpreter.
const (
	Native      = Backend(compiler.Native)      // generated machine code
	Interpreter = Backend(compiler.Interpreter) // slow, but on every platform
	PJRT        = Backend(compiler.PJRT)        // a plugin's device, which an option of package pjrt chooses
)

// String is "native", "interp" or "pjrt".
func (b Backend) String() string {
	if b != Native && b != Interpreter && b != PJRT {
		return "unknown"
	}
	return compiler.Backend(b).String()
}

// DefaultBackend returns the back end that functions and models use in this process unless an
// option chooses another, and a phrase for a log that says why: the instruction set of native
// code, or what keeps the process from generating any.
//
// The environment variable WEFT_CODEGEN=off turns code generation off.
func DefaultBackend() (backend Backend, why string) {
	chosen, why := compiler.DefaultBackend()
	return Backend(chosen), why
}

// MemoryStats counts the memory that weft holds outside Go's heap, where neither the heap
// profile nor [runtime.MemStats] sees it. Close frees a function's or model's share of the first two at once.
// What a PJRT plugin allocates is not counted.
type MemoryStats struct {
	CodeBytes  int // executable pages
	ModelBytes int // models' weights, as packed for matrix products and convolutions, and their working memory
	// WeightBytes is models' weights as they were loaded, resident or not. They outlast Close, until nothing refers to them.
	WeightBytes int
}

// ReadMemoryStats returns the counters for the whole process.
func ReadMemoryStats() MemoryStats {
	return MemoryStats{CodeBytes: codemap.CodeBytes(), ModelBytes: memory.Mapped(), WeightBytes: store.Bytes()}
}
