package compiler

import (
	"context"
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Device is a back end with a compiler and memory of its own. Its code is linked only by those who use it.
type Device interface {
	Compile(f *ir.Func, resident Resident) (DeviceProgram, error)
}

// Resident counts a function's last parameters and last results, which stay in a device's memory.
type Resident struct{ Params, Results int }

// DeviceProgram is a Device's form of a function. It is safe for concurrent use.
type DeviceProgram interface {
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

// onDevice runs a program of which nothing is resident.
type onDevice struct{ DeviceProgram }

func (d onDevice) Run(ctx context.Context, params, results [][]byte) error {
	_, err := d.DeviceProgram.Run(ctx, params, results, nil)
	return err
}

func (e *Executable) compileFor(f *ir.Func, options Options) (*Executable, error) {
	if options.Threads > 0 {
		return nil, fault.New(fault.ErrInvalid, "a limit on threads does not apply to a plugin, which decides that itself")
	}
	program, err := options.Device.Compile(f, options.Resident)
	if err != nil {
		return nil, err
	}
	e.backend, e.runner, e.scratchBytes = PJRT, onDevice{program}, program.ScratchBytes()
	e.fallbacks = sync.OnceValue(func() fallbacks { return fallbacksOf(f) })
	return e, nil
}

// OnDevice returns the program of a function that was compiled for a Device, and otherwise nil.
// If any of its arrays are Resident, that is the way to run it.
func (e *Executable) OnDevice() DeviceProgram {
	d, _ := e.runner.(onDevice)
	return d.DeviceProgram
}
