package variable

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/goroutine"
)

// hosts lists the goroutines that are running a host function for a call that holds a cell.
type hosts struct {
	count atomic.Int32 // spares all others the cost of asking who they are
	ids   sync.Map
}

// Hosting runs a host function of the program that was given ctx. It passes on the caller's
// own context, which unlike ctx may be kept. If host uses one of the call's variables it
// fails, where it would otherwise wait for itself.
func Hosting(ctx context.Context, host func(context.Context) error) error {
	tx, found := ctx.Value(transactionKey{}).(*Transaction)
	if !found {
		return host(ctx)
	}
	id := goroutine.ID()
	for _, c := range tx.cells {
		c.hosts.ids.Store(id, nil)
		c.hosts.count.Add(1)
	}
	defer func() {
		for _, c := range tx.cells {
			c.hosts.count.Add(-1)
			c.hosts.ids.Delete(id)
		}
	}()
	return host(tx.within.Context)
}

// acquire takes the cell's lock.
func (c *Cell) acquire(ctx context.Context, weight int64) error {
	if c.hosts.count.Load() > 0 {
		if _, hosting := c.hosts.ids.Load(goroutine.ID()); hosting {
			return fault.New(fault.ErrInvalid, "the variable made at %v is held by the call that runs this host function: pass its value in, and return the new one", c.origin)
		}
	}
	return c.lock.Acquire(ctx, weight)
}
