package compiler

import (
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
)

// fallbacks lists the ops within maps that run lane by lane.
type fallbacks []fault.Error

func (list *fallbacks) add(op *ir.Op, cause string) {
	found := op.Fault(fault.ErrUnsupported, "runs lane by lane, because %s", cause)
	if host := op.Host(); host != nil {
		found.Op = host.Name
	}
	// Chunks, nested maps and unrolled loops hold copies of one op.
	if !slices.Contains(*list, *found) {
		*list = append(*list, *found)
	}
}

// fallbacksOf finds what native code would list, for a function that is interpreted.
func fallbacksOf(f *ir.Func) (list fallbacks) {
	var beyondNative error // then there is no native code to list anything for
	defer fault.Catch(&beyondNative)
	pass.Run(f, Options{looped: list.add}.passes()...)
	return list
}

// Fallbacks lists the ops within maps that native code runs lane by lane, each with its place and the cause.
func (e *Executable) Fallbacks() []error { return e.fallbacks().causes() }

// FallbacksOf is Fallbacks for a function that has not been compiled.
func FallbacksOf(f *ir.Func) []error { return fallbacksOf(f).causes() }

func (list fallbacks) causes() (causes []error) {
	for _, found := range list {
		causes = append(causes, &found)
	}
	return causes
}
