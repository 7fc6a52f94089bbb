// Package device is the interface to a back end outside the core of the module, such as a PJRT plugin.
package device

import (
	"context"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Device is a back end with a compiler and memory of its own. Its code is linked only by those who use it.
type Device interface {
	Compile(f *ir.Func, resident Resident) (Program, error)
}

// Resident counts a function's last parameters and last results, which stay in a device's memory.
type Resident struct{ Params, Results int }

// Program is a Device's form of a function. It is safe for concurrent use.
type Program interface {
	// Run takes the resident parameters from state, which it leaves intact, and the others from
	// params. It returns the resident results, and puts the others in results.
	Run(ctx context.Context, params, results [][]byte, state []Buffer) ([]Buffer, error)
	// Upload copies an array to the program's device.
	Upload(t array.Type, data []byte) (Buffer, error)
	// Accepts reports whether Run can be given b.
	Accepts(b Buffer) bool
	ScratchBytes() int
	Close()
}

// Buffer is an array in a device's memory. It never changes. The garbage collector frees one that is lost.
type Buffer interface {
	Download(data []byte) error
	Free()
}
