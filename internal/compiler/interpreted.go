package compiler

import (
	"context"
	"sync/atomic"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

// interpreted runs a function as it was written, with no pass applied.
type interpreted struct {
	source  *ir.Func
	watched bool
	closed  atomic.Bool
}

func (in *interpreted) Run(ctx context.Context, params, results [][]byte) error {
	if in.closed.Load() {
		return fault.New(fault.ErrInvalid, "the compiled function has been closed")
	}
	inputs := make([]*array.Array, len(params))
	for i, data := range params {
		inputs[i] = &array.Array{Type: in.source.Body.Params[i].Type, Data: data}
		if len(data) < inputs[i].Bytes() { // it has only its live bytes
			inputs[i] = array.New(inputs[i].Type)
			copy(inputs[i].Data, data)
		}
	}
	run := interp.Run
	if in.watched {
		run = interp.Watch
	}
	outputs, err := run(ctx, in.source, inputs)
	for i, output := range outputs {
		copy(results[i], output.Data)
	}
	return err
}

func (in *interpreted) Close() { in.closed.Store(true) }
