package compiler

import (
	"context"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/codemap"
)

// hostCall is what a HostCall op needs at run time, without the program around it.
type hostCall struct {
	host  *ir.Host
	args  int
	types []array.Type // of the operands, then the results
}

// hostServers returns a maker of servers for these ops. Each reuses its arrays, so that a call allocates nothing.
func hostServers(ops []*ir.Op) func() codemap.Host {
	calls, most := make([]hostCall, len(ops)), 0
	for i, op := range ops {
		calls[i] = hostCall{op.Host(), len(op.Args), ir.Types(slices.Concat(op.Args, op.Results))}
		most = max(most, len(calls[i].types))
	}
	return func() codemap.Host {
		arrays := make([]*array.Array, most)
		for i := range arrays {
			arrays[i] = new(array.Array)
		}
		return func(ctx context.Context, subject int, addresses []unsafe.Pointer) error {
			return calls[subject].serve(ctx, arrays, addresses)
		}
	}
}

func (c *hostCall) serve(ctx context.Context, arrays []*array.Array, addresses []unsafe.Pointer) error {
	arrays = arrays[:len(c.types):len(c.types)]
	for i, t := range c.types {
		arrays[i].Type = t
		if t.Len() > 0 {
			arrays[i].Data = unsafe.Slice((*byte)(addresses[i]), t.Bytes())
		}
		if i >= c.args && !c.host.Role.FillsResults() {
			clear(arrays[i].Data) // the memory has held other values
		}
	}
	err := c.host.Run(ctx, arrays[:c.args:c.args], arrays[c.args:])
	for _, a := range arrays {
		a.Data = nil
	}
	return err
}
