package weft

import (
	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/run/codemap"
)

// MemoryStats counts the memory that weft holds outside Go's heap, where neither the heap
// profile nor [runtime.MemStats] sees it. Close frees a function's or model's share at once.
// What a PJRT plugin allocates is not counted.
type MemoryStats struct {
	CodeBytes  int // executable pages
	ModelBytes int // models' weights, as packed for matrix products and convolutions, and their working memory
}

// ReadMemoryStats returns the counters for the whole process.
func ReadMemoryStats() MemoryStats {
	return MemoryStats{CodeBytes: codemap.CodeBytes(), ModelBytes: memory.Mapped()}
}
