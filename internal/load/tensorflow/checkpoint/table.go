package checkpoint

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/weft/weft/internal/base/fault"
)

// A checkpoint's index is a LevelDB table. goleveldb reads those, but it allocates whatever
// size a file claims for a block, so that one damaged byte could end the process.

const (
	tableMagic  = 0xdb4775248b80fb57
	footerSize  = 48
	trailerSize = 5 // of a block: its compression, and its checksum
	// maxKeyGrowth bounds how much larger than a block its keys are, with their shared prefixes
	// written out. TensorFlow writes every sixteenth key in full.
	maxKeyGrowth = 64
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum is LevelDB's masked CRC-32C.
func checksum(data []byte) uint32 {
	return bits.RotateLeft32(crc32.Checksum(data, castagnoli), -15) + 0xa282ead8
}

func corrupt(why string) {
	fault.Raise(fault.ErrInvalid, "the checkpoint's index is %s; %s", why, advice)
}

// readTable lists a table's entries. The values share its memory.
func readTable(table []byte) map[string][]byte {
	if len(table) < footerSize || binary.LittleEndian.Uint64(table[len(table)-8:]) != tableMagic {
		corrupt("truncated, or is no checkpoint index")
	}
	footer := cursor(table[len(table)-footerSize:])
	footer.number() // the place of the metadata, of which there is none
	footer.number()
	index, _ := blockAt(table, 0, footer)
	entries, end := map[string][]byte{}, uint64(0)
	readBlock(index, func(_ string, handle []byte) {
		var block []byte
		block, end = blockAt(table, end, handle)
		readBlock(block, func(key string, value []byte) { entries[key] = value })
	})
	return entries
}

// blockAt gives the block that a handle points to, which may not start before from, and its end.
func blockAt(table []byte, from uint64, handle cursor) (block []byte, end uint64) {
	offset, size, rest := handle.number(), handle.number(), cursor(table)
	if offset < from {
		corrupt("corrupt: its blocks overlap")
	}
	rest.take(offset)
	whole := rest
	block = rest.take(size)
	trailer := rest.take(trailerSize)
	if checksum(whole[:size+1]) != binary.LittleEndian.Uint32(trailer[1:]) {
		corrupt("corrupt: a checksum does not match")
	}
	if trailer[0] != 0 {
		fault.Raise(fault.ErrUnsupported, "the checkpoint's index is compressed, which TensorFlow's own are not")
	}
	return block, offset + size
}

func readBlock(block []byte, visit func(key string, value []byte)) {
	if len(block) < 4 {
		corrupt("corrupt: a block is too short")
	}
	restarts := 4 * (uint64(binary.LittleEndian.Uint32(block[len(block)-4:])) + 1)
	if restarts > uint64(len(block)) {
		corrupt("corrupt: a block is too short")
	}
	key, budget := "", maxKeyGrowth*int64(len(block))
	for rest := cursor(block[:uint64(len(block))-restarts]); len(rest) > 0; {
		shared, fresh, size := rest.number(), rest.number(), rest.number()
		budget -= int64(len(key))
		if shared > uint64(len(key)) || budget < 0 {
			corrupt("corrupt: a key is malformed")
		}
		key = key[:shared] + string(rest.take(fresh))
		visit(key, rest.take(size))
	}
}

// cursor is the bytes that are still to be read.
type cursor []byte

func (c *cursor) number() uint64 {
	x, n := binary.Uvarint(*c)
	if n <= 0 {
		corrupt("corrupt: a number is malformed")
	}
	*c = (*c)[n:]
	return x
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(*c)) {
		corrupt("corrupt: it points past its end")
	}
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}
