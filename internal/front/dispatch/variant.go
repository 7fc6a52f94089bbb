package dispatch

import (
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/front/variable"
)

// Variant returns another form of a function, which keeps its programs in the same cache, and shares its options and memory.
// Variants of one name must be the same function. It is nil unless f keeps lengths open. Closing f closes it.
func Variant[In, Other, Out any](f *Func[In, Out], name string, body func(*trace.Graph, Other) Out, o Opening[Other]) *Func[Other, Out] {
	if f.opening == nil {
		return nil
	}
	return &Func[Other, Out]{
		Cache: f.Cache, body: body, config: f.config, ins: tree.For[Other](), outs: f.outs,
		scratch: f.scratch, arenas: f.arenas, opening: &o, variant: name,
	}
}

// Supply gives a call the variables whose types only its program tells, by the Arg of their slots.
// The function's body stands in for them with variable.Recorder.Formal, and has no other variables among its arguments.
type Supply func(slots []variable.Slot) ([]*variable.Cell, error)
