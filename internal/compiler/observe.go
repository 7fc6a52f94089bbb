package compiler

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/codegen"
)

// Observer is told how one piece of native code is made, in the order of its methods.
type Observer interface {
	// Passed is given the function after each of Stages.
	Passed(stage string, f *ir.Func)
	Planned(*plan.Plan)
	// Launched is codegen.Target's Observe.
	Launched(codegen.Launch) (before, after *ir.Host)
	Generated(*codegen.Program)
}

// SourceStage is the stage before any pass.
const SourceStage = "source"

// Stages names the forms that a function goes through in the tensor IR, in order.
func Stages() []string {
	names := []string{SourceStage}
	for _, pass := range passes {
		names = append(names, pass.name)
	}
	return names
}

func generateObserved(f *ir.Func, options Options, t codegen.Target) *codegen.Program {
	o := options.Observe()
	options.observer, t.Observe = o, o.Launched
	o.Passed(SourceStage, f)
	p := plan.Make(prepare(f, options), options.Aliases)
	o.Planned(p)
	code := codegen.Generate(p, t)
	o.Generated(code)
	return code
}

// Rehearse compiles f for options.Level and for the sake of options.Observe, and keeps no code. It gives what Fallbacks
// and ScratchBytes would. Unless f has replicas, the code need not suit this machine.
func Rehearse(f *ir.Func, options Options) (causes []error, scratchBytes int, err error) {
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
