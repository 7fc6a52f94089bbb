package compiler

import (
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/ir"
)

// CheckMemory refuses a call that cannot fit in the machine, because Go cannot
// recover from a failed allocation. It is to be called before the results are allocated.
func (e *Executable) CheckMemory() error {
	const gib = 1 << 30
	need := e.interpretedBytes
	if e.backend != Interpreter {
		for _, size := range e.resultBytes {
			need += float64(size)
		}
	}
	if e.backend == Native { // A device's scratch memory is its own.
		need += float64(e.scratchBytes)
	}
	if need > gib && need > float64(memory.Total()) {
		return fault.New(fault.ErrLimit, "a call needs at least %.1f GiB of memory, and this machine has %.1f GiB", need/gib, float64(memory.Total())/gib)
	}
	return nil
}

// peakBytes is the most memory that the values computed in r, or in one region or
// callee within it, take at one time. It is a float so as not to overflow.
func peakBytes(r *ir.Region, known map[*ir.Region]float64) float64 {
	if peak, ok := known[r]; ok {
		return peak
	}
	var peak, held float64
	live := map[*ir.Value]bool{}
	use := func(values []*ir.Value) {
		for _, v := range values {
			if v.Op != nil && !live[v] {
				live[v], held = true, held+float64(v.Bytes())
			}
		}
	}
	use(r.Results)
	for _, op := range slices.Backward(r.Ops) {
		use(op.Results)
		peak = max(peak, held)
		for _, v := range op.Results {
			held -= float64(v.Bytes())
		}
		use(op.Args)
		for _, inner := range op.Regions {
			peak = max(peak, peakBytes(inner, known))
		}
		if callee := op.Callee(); callee != nil {
			peak = max(peak, peakBytes(callee.Body, known))
		}
	}
	known[r] = peak
	return peak
}
