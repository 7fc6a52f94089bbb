package text

import (
	"context"
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Table holds the strings of one call. The handle n stands for the nth that was added, and 0 for the empty string.
// Equal strings may have different handles. The zero Table is empty.
type Table struct {
	strings  []string
	measured *outcome
}

type tableKey struct{}

// Begin returns the context for a call of a program that has strings, and the table that it carries.
func Begin(ctx context.Context) (context.Context, *Table) {
	t := new(Table)
	return context.WithValue(ctx, tableKey{}, t), t
}

// TableOf returns the table that a context carries.
func TableOf(ctx context.Context) *Table { return ctx.Value(tableKey{}).(*Table) }

// Reset empties the table, and keeps its memory.
func (t *Table) Reset() {
	clear(t.strings)
	*t = Table{strings: t.strings[:0]}
}

// Add adds strings, and stores their handles.
func (t *Table) Add(handles []int32, strings []string) {
	if len(strings) > math.MaxInt32-len(t.strings) {
		fault.Raise(fault.ErrLimit, "one call has more than %d strings", math.MaxInt32)
	}
	for i := range strings {
		handles[i] = int32(len(t.strings) + i + 1)
	}
	t.strings = append(t.strings, strings...)
}

// At returns the string of a handle.
func (t *Table) At(handle int32) string {
	if handle <= 0 || int(handle) > len(t.strings) {
		return ""
	}
	return t.strings[handle-1]
}

// Handles gives an array as a program holds it. An array of numbers, or nil, stays as it is.
func (t *Table) Handles(a *array.Array) *array.Array {
	if a == nil || a.DType != array.String {
		return a
	}
	held := array.New(a.Type)
	t.Add(array.View[int32](held), a.Strings)
	return held
}

// Spell undoes Handles.
func (t *Table) Spell(a *array.Array) *array.Array {
	if a == nil || a.DType != array.String {
		return a
	}
	strings := make([]string, a.Len())
	for i, handle := range array.View[int32](a)[:len(strings)] {
		strings[i] = t.At(handle)
	}
	return array.FromStrings(strings, a.Shape...)
}
