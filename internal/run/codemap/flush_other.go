//go:build unix && !darwin && !arm64

package codemap

// flushInstructions has nothing to do, as x86 keeps its caches coherent.
func flushInstructions([]byte) {}
