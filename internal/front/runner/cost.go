package runner

import "time"

// Compilations counts the programs and pieces that have been compiled, and the time that has gone into tracing and compiling.
func (m *Model[Tensor]) Compilations() (count int, took time.Duration) {
	count, took = m.whole.Stats().Made(), m.whole.BuildTime()
	if m.pieces != nil {
		count, took = count+m.pieces.Stats().Made(), took+m.pieces.BuildTime()
	}
	return count, took
}
