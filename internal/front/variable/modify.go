package variable

import (
	"context"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/base/array"
)

// Modify holds distinct cells while change computes their next values from the present ones, which
// it must not modify or keep. A nil value is none. If change fails, the cells stay as they were.
func Modify(ctx context.Context, cells []*Cell, change func(values []*array.Array) ([]*array.Array, error)) error {
	for _, c := range slices.SortedFunc(slices.Values(cells), byID) {
		if err := c.acquire(ctx, exclusive); err != nil {
			return err
		}
		defer c.lock.Release(exclusive)
	}
	values := make([]*array.Array, len(cells))
	for i, c := range cells {
		if t := c.Type(); t != nil {
			values[i] = &array.Array{Type: *t, Data: c.current()}
		}
	}
	next, err := change(values)
	if err != nil {
		return err
	}
	// One cell's next value may be another's present one, so all are copied before any changes.
	var changed []int
	for i, c := range cells {
		if a := next[i]; a != nil && (values[i] == nil || unsafe.SliceData(a.Data) != unsafe.SliceData(c.data)) {
			if len(c.spare) != len(a.Data) {
				c.spare = array.Alloc(len(a.Data))
			}
			copy(c.spare, a.Data)
			changed = append(changed, i)
		}
	}
	for _, i := range changed {
		c := cells[i]
		c.evict()
		c.data, c.spare = c.spare, c.data
		if values[i] == nil {
			c.spare = nil
			c.typ.Store(new(next[i].Type))
		}
	}
	return nil
}
