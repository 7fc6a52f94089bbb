package aot

import (
	"bytes"
	"crypto/sha256"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/memory"
)

// mostWeightBytes is the most that go:embed takes, and is within the reach of C's default code model.
const mostWeightBytes = 2_000_000_000

// weights holds each distinct constant once, whatever the sizes and levels that use it.
type weights struct {
	data    []byte
	offsets map[[sha256.Size]byte]int
	digests []byte
}

// add returns the offset of a constant.
func (w *weights) add(constant []byte) int {
	if len(constant) == 0 {
		return 0
	}
	digest := sha256.Sum256(constant)
	if offset, found := w.offsets[digest]; found && bytes.HasPrefix(w.data[offset:], constant) {
		return offset
	}
	if len(constant) > mostWeightBytes-len(w.data) {
		fault.Raise(fault.ErrLimit, "the weights take over %d bytes, which is more than a linker embeds: make the largest of them arguments", mostWeightBytes)
	}
	if w.offsets == nil {
		w.offsets = map[[sha256.Size]byte]int{}
	}
	const largestElement = 16
	w.data = padded(w.data, largestElement)
	if len(constant) >= memory.Alignment {
		w.data = padded(w.data, memory.Alignment)
	}
	w.offsets[digest], w.digests = len(w.data), append(w.digests, digest[:]...)
	w.data = append(w.data, constant...)
	return w.offsets[digest]
}
