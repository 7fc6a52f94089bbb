package bytecode

import (
	"encoding/binary"
	"slices"
)

// Exported is what weft needs of a serialised jax.export object.
type Exported struct {
	Module    []byte    // a portable artifact, which shares the object's memory
	Platforms []string  // those that the module was lowered for
	Kept      []int     // the positions of the function's arguments that the module takes
	VJP       *Exported // the function's derivative in reverse mode, or nil if none was stored
}

// Clone returns a copy that shares no memory with the file.
func (e *Exported) Clone() *Exported {
	if e == nil {
		return nil
	}
	return &Exported{slices.Clone(e.Module), e.Platforms, e.Kept, e.VJP.Clone()}
}

// The fields of the object, which is a FlatBuffers table.
const (
	platformsField = 9
	moduleField    = 13
	keptField      = 15
	vjpField       = 17
)

// maxOrder bounds the derivatives that are read, each of which is the VJP of the one before.
const maxOrder = 8

// Unwrap reads a serialised jax.export object. Such a file has no magic
// number, so it is one if it has bytecode in the right place. Otherwise the result is nil.
func Unwrap(data []byte) *Exported {
	b := flatBuffer(data)
	if e := b.exported(b.follow(0), 0); Detect(e.Module) {
		return e
	}
	return nil
}

func (b flatBuffer) exported(root int64, order int) *Exported {
	e := &Exported{Module: b.bytes(b.field(root, moduleField))}
	if vjp := b.field(root, vjpField); vjp != absent && order < maxOrder {
		e.VJP = b.exported(vjp, order+1)
	}
	const maxPlatforms = 16
	first, count := b.vector(b.field(root, platformsField), 4)
	for i := range min(count, maxPlatforms) {
		e.Platforms = append(e.Platforms, string(b.bytes(b.follow(first+4*i))))
	}
	first, count = b.vector(b.field(root, keptField), 2)
	for i := range count {
		e.Kept = append(e.Kept, int(b.uint16(first+2*i)))
	}
	return e
}

// flatBuffer reads by offsets. What lies outside the buffer reads as 0, and so as absent or empty.
type flatBuffer []byte

const absent = -1

func (b flatBuffer) holds(at, size int64) bool { return at >= 0 && at+size <= int64(len(b)) }

func (b flatBuffer) uint16(at int64) int64 {
	if !b.holds(at, 2) {
		return 0
	}
	return int64(binary.LittleEndian.Uint16(b[at:]))
}

func (b flatBuffer) uint32(at int64) int64 {
	if !b.holds(at, 4) {
		return 0
	}
	return int64(binary.LittleEndian.Uint32(b[at:]))
}

func (b flatBuffer) follow(at int64) int64 { return at + b.uint32(at) }

// field returns the place of the object that a table's field points to.
func (b flatBuffer) field(table, field int64) int64 {
	layout, slot := table-int64(int32(b.uint32(table))), 4+2*field
	if slot >= b.uint16(layout) || b.uint16(layout+slot) == 0 {
		return absent
	}
	return b.follow(table + b.uint16(layout+slot))
}

func (b flatBuffer) vector(at, itemSize int64) (first, count int64) {
	count = b.uint32(at)
	if at == absent || !b.holds(at+4, count*itemSize) {
		return 0, 0
	}
	return at + 4, count
}

func (b flatBuffer) bytes(at int64) []byte {
	first, count := b.vector(at, 1)
	return b[first : first+count]
}
