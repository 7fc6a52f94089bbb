package compiler

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/machine/codegen"
	"github.com/weft/weft/internal/pass"
)

// Observer is told how one piece of native code is made.
type Observer interface {
	// Passed is given the result of each of Stages. Machine IR comes one function at a time.
	Passed(stage string, form pass.Form)
	// Launched is codegen.Target's Observe.
	Launched(codegen.Launch) (before, after *ir.Host)
	// Generated comes last.
	Generated(*codegen.Program, isa.Level)
}

// DryRun compiles f for options.Level and for the sake of options.Observe, and keeps no code. It gives what Fallbacks
// and ScratchBytes would. Unless f has replicas, the code need not suit this machine.
func DryRun(f *ir.Func, options Options) (causes []error, scratchBytes int, err error) {
	defer fault.Catch(&err)
	if replicates(f) != nil {
		options.Backend = Native
		e, err := Compile(f, options)
		if err != nil {
			return nil, 0, err
		}
		defer e.Close()
		return e.Fallbacks(), e.ScratchBytes(), nil
	}
	var looped fallbacks
	options.looped = looped.add
	code := Generate(f, options)
	return looped.causes(), code.ArenaBytes + code.ScratchBytes + code.FrameBytes, nil
}
