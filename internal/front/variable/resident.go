package variable

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir/device"
)

// residence holds the copies that devices have of a cell's value. They are made when
// they are needed, and all end with the next write.
type residence struct {
	mu     sync.Mutex // among those who share the cell's lock
	copies []device.Buffer
	stale  bool // a device wrote the first copy, and the cell's data is out of date
}

// Resident says which arrays of a function from Thread are variables.
func Resident(slots []Slot) device.Resident {
	resident := device.Resident{Params: len(slots)}
	for _, slot := range slots {
		if slot.Written {
			resident.Results++
		}
	}
	return resident
}

// current returns the cell's data, which it first fetches if a device wrote last. The cell is locked.
func (c *Cell) current() []byte {
	if r := c.residence.Load(); r != nil {
		r.fetch(c)
	}
	return c.data
}

func (r *residence) fetch(c *Cell) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refresh(c)
}

func (r *residence) refresh(c *Cell) {
	if !r.stale {
		return
	}
	if err := r.copies[0].Download(c.data); err != nil {
		fault.Raise(err, "the variable made at %v cannot be fetched from its device: %v", c.origin, err)
	}
	r.stale = false
}

// evict frees the copies, when the value has changed. The cell is locked for writing.
func (c *Cell) evict() {
	if c.residence.Load() != nil {
		c.residence.Swap(nil).free()
	}
}

func (r *residence) free() {
	for _, b := range r.copies {
		b.Free()
	}
}

// copyFor returns the cell's value where program can use it. The cell is locked.
func (c *Cell) copyFor(program device.Program, t array.Type) (device.Buffer, error) {
	if c.residence.Load() == nil {
		c.residence.CompareAndSwap(nil, new(residence))
	}
	r := c.residence.Load()
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.copies, program.Accepts); i >= 0 {
		return r.copies[i], nil
	}
	r.refresh(c)
	b, err := program.Upload(t, c.data)
	if err == nil {
		r.copies = append(r.copies, b)
	}
	return b, err
}

// RunOn runs a program whose variables are Resident, in place of Buffers and a run of one's own.
// What it writes stays on the device. If it succeeds, End must commit.
func (tx *Transaction) RunOn(ctx context.Context, program device.Program, params, results [][]byte) (err error) {
	state := make([]device.Buffer, len(tx.cells))
	for i, cell := range tx.cells {
		if state[i], err = cell.copyFor(program, tx.slots[i].Type); err != nil {
			return err
		}
	}
	written, err := program.Run(ctx, params, results, state)
	if err != nil {
		return err
	}
	for i, cell := range tx.cells {
		if tx.slots[i].Written {
			cell.evict()
			cell.residence.Store(&residence{copies: []device.Buffer{written[0]}, stale: true})
			written = written[1:]
		}
	}
	tx.onDevice = true
	return nil
}
