package variable

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
)

// Transaction is one call's hold on its variables. It can be used again after End.
type Transaction struct {
	within logContext
	slots  []Slot
	cells  []*Cell // by slot
	logs   []undoLog
	order  []int // the slots, in the order of locking
	held   int   // how many of those are locked

	onDevice bool // RunOn has made the writes
}

type transactionKey struct{}

// logContext leads a program's undo records and host functions to its transaction. Unlike
// context.WithValue it costs no allocation.
type logContext struct {
	context.Context
	tx *Transaction
}

func (c *logContext) Value(key any) any {
	if key == (transactionKey{}) {
		return c.tx
	}
	return c.Context.Value(key)
}

func (s *Slot) weight() int64 {
	if s.Written {
		return exclusive
	}
	return shared
}

// Begin waits for the slots' variables, of which args are those that are arguments,
// and returns the context in which to run the program. End must follow, even an error.
func (tx *Transaction) Begin(ctx context.Context, slots []Slot, args []*Cell) (context.Context, error) {
	tx.slots, tx.within = slots, logContext{ctx, tx}
	for i := range slots {
		cell := slots[i].Captured
		if cell == nil {
			cell = args[slots[i].Arg]
			cell.requireStorage()
		}
		tx.cells, tx.order = append(tx.cells, cell), append(tx.order, i)
	}
	for len(tx.logs) < len(slots) {
		tx.logs = append(tx.logs, undoLog{})
	}
	slices.SortFunc(tx.order, func(a, b int) int { return byID(tx.cells[a], tx.cells[b]) })
	for _, i := range tx.order {
		cell := tx.cells[i]
		if err := cell.acquire(ctx, slots[i].weight()); err != nil {
			return nil, err
		}
		tx.held++
		switch t := cell.Type(); {
		case t == nil && !slots[i].Written:
			return nil, cell.uninitialized()
		case t == nil:
			cell.data, cell.spare = array.Alloc(slots[i].Bytes()), nil
			cell.evict()
		case !t.Equal(slots[i].Type):
			return nil, cell.mismatch(*t, slots[i].Type)
		}
	}
	return &tx.within, nil
}

// Buffers appends the variables' memory to a program's other parameters and results.
func (tx *Transaction) Buffers(params, results [][]byte) (_, _ [][]byte) {
	for i, cell := range tx.cells {
		params = append(params, cell.current())
		switch slot := &tx.slots[i]; {
		case slot.InPlace:
			results = append(results, cell.data)
		case slot.Written:
			if cell.spare == nil {
				cell.spare = array.Alloc(len(cell.data))
			}
			results = append(results, cell.spare)
		}
	}
	return params, results
}

// End keeps the writes or undoes them, and lets other calls in.
func (tx *Transaction) End(commit bool) {
	for _, i := range tx.order[:tx.held] {
		slot, cell := &tx.slots[i], tx.cells[i]
		switch {
		case !commit:
			tx.logs[i].replay(cell.data)
		case !slot.Written || tx.onDevice:
		case slot.InPlace:
			cell.evict()
		default:
			cell.data, cell.spare = cell.spare, cell.data
			cell.evict()
		}
		if commit && cell.Type() == nil {
			cell.typ.Store(new(slot.Type))
		}
		tx.logs[i].reset()
		cell.lock.Release(slot.weight())
	}
	clear(tx.cells)
	*tx = Transaction{cells: tx.cells[:0], order: tx.order[:0], logs: tx.logs}
}
