package checkpoint

import (
	"encoding/binary"
	"fmt"

	"github.com/weft/weft/internal/base/array"
)

// strings reads a tensor of strings. It is stored as their lengths in varints, four bytes that check those, and their bytes.
// Its checksum is that of the same with each length in four bytes.
func (r *Reader) strings(key string, t array.Type) *array.Array {
	entry := r.entry(key, key)
	malformed := func() { corrupt(fmt.Sprintf("corrupt: the strings of %q do not suit their lengths", key)) }
	if entry.GetSize() < int64(t.Len())+4 || entry.GetSize() > array.MaxBytes {
		malformed()
	}
	s := r.claim(key, entry)
	rest := s.read(array.Of(array.Uint8, int(entry.GetSize())), entry).Data
	var checked []byte
	for range t.Len() {
		length, size := binary.Uvarint(rest)
		if size <= 0 || length > uint64(len(rest)) {
			malformed()
		}
		checked, rest = binary.LittleEndian.AppendUint32(checked, uint32(length)), rest[size:]
	}
	checked = append(checked, rest...)
	s.verify(key, checked, entry)
	a, all := array.NewSpelled(t), string(rest[min(4, len(rest)):])
	for i := range a.Strings {
		length := uint64(binary.LittleEndian.Uint32(checked[4*i:]))
		if length > uint64(len(all)) {
			malformed()
		}
		a.Strings[i], all = all[:length], all[length:]
	}
	return a
}
