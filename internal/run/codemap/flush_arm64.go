//go:build unix && !darwin

package codemap

// flushInstructions makes what has been written to code visible to instruction fetch on all cores.
//
//go:noescape
func flushInstructions(code []byte)
