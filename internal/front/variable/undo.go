package variable

import (
	"context"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
)

// windows describes the boxes that one op writes: their size on every axis, and
// the axes on which an index places them.
type windows struct{ sizes, axes []int }

// undoLog holds what a call has overwritten in one variable.
type undoLog struct {
	runs     []run
	old      []byte // the runs' former contents, one after another
	complete bool   // the log is one run over the whole variable, and needs no more
}

// run is a stretch of a variable's bytes.
type run struct{ offset, length int }

const runBytes = 16

// logger returns the host function that logs windows (its first argument) at
// their indices (the others), and passes the indices on.
func logger(slot int, where *windows) func(ctx context.Context, args, results []*array.Array) error {
	return func(ctx context.Context, args, results []*array.Array) error {
		tx := ctx.Value(transactionKey{}).(*Transaction)
		tx.logs[slot].record(array.Array{Type: tx.slots[slot].Type, Data: tx.cells[slot].data}, where, args[0].Data, args[1:])
		for i, result := range results {
			copy(result.Data, args[i+1].Data)
		}
		return nil
	}
}

func (l *undoLog) record(target array.Array, where *windows, old []byte, indices []*array.Array) {
	if l.complete || len(old) == 0 {
		return
	}
	l.old = append(l.old, old...)
	var start [array.MaxRank]int
	for window := range len(old) / (array.Count(where.sizes) * target.DType.Size()) {
		for i, axis := range where.axes {
			from, at := indices[0], window*len(where.axes)+i
			if len(indices) > 1 {
				from, at = indices[i], 0
			}
			start[axis] = clampIndex(from, at, target.Shape[axis]-where.sizes[axis])
		}
		l.addBox(target.Shape, where.sizes, start[:], 0, len(target.Data))
	}
	// A long loop of writes must not grow the log without bound.
	if len(l.old)+runBytes*len(l.runs) > len(target.Data) {
		whole := slices.Clone(target.Data)
		l.replay(whole)
		*l = undoLog{runs: append(l.runs[:0], run{0, len(whole)}), old: whole, complete: true}
	}
}

func clampIndex(indices *array.Array, i, most int) int {
	index := indices.Int(i)
	if index < 0 && indices.DType == array.Uint64 {
		index = math.MaxInt64
	}
	return int(min(max(index, 0), int64(most)))
}

// addBox lists the runs of a box within the array of this shape that fills length bytes from offset.
func (l *undoLog) addBox(shape, sizes, start []int, offset, length int) {
	stride := length / shape[0]
	offset += start[0] * stride
	if slices.Equal(shape[1:], sizes[1:]) {
		l.runs = append(l.runs, run{offset, sizes[0] * stride})
		return
	}
	for i := range sizes[0] {
		l.addBox(shape[1:], sizes[1:], start[1:], offset+i*stride, stride)
	}
}

// replay undoes the writes in data, the latest first.
func (l *undoLog) replay(data []byte) {
	end := len(l.old)
	for _, r := range slices.Backward(l.runs) {
		end -= copy(data[r.offset:], l.old[end-r.length:end])
	}
}

func (l *undoLog) reset() { *l = undoLog{runs: l.runs[:0], old: l.old[:0]} }
