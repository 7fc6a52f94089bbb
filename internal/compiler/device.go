package compiler

import (
	"context"
	"sync"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/device"
)

// onDevice runs a program of which nothing is resident.
type onDevice struct{ device.Program }

func (d onDevice) Run(ctx context.Context, params, results [][]byte) error {
	_, err := d.Program.Run(ctx, params, results, nil)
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
func (e *Executable) OnDevice() device.Program {
	d, _ := e.runner.(onDevice)
	return d.Program
}
