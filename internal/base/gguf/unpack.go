package gguf

import (
	"encoding/binary"
	"math"

	"github.com/weft/weft/internal/base/array"
)

// A record of 32 elements starts with its Float16 scale and, in the types that end in 1, its offset.

func unpackQ80(record []byte, to unpacked) {
	copy(to.scales, record)
	copy(to.codes, record[2:])
}

func unpackQ40(record []byte, to unpacked) {
	copy(to.scales, record)
	splitNibbles(to.codes, record[2:], 16)
}

func unpackQ41(record []byte, to unpacked) {
	copy(to.scales, record)
	copy(to.offsets, record[2:])
	splitNibbles(to.codes, record[4:], 16)
}

func unpackQ50(record []byte, to unpacked) {
	copy(to.scales, record)
	fiveBits(to.codes, record[2:], 16)
}

func unpackQ51(record []byte, to unpacked) {
	copy(to.scales, record)
	copy(to.offsets, record[2:])
	fiveBits(to.codes, record[4:], 0)
}

// fiveBits reads the top bits of 32 codes and then their low nibbles, and subtracts the code that stands for 0.
func fiveBits(codes, from []byte, zero byte) {
	top := binary.LittleEndian.Uint32(from)
	splitNibbles(codes, from[4:], 16)
	for i := range codes {
		codes[i] += byte(top>>i&1)<<4 - zero
	}
}

// splitNibbles reads runs of so many bytes. A run's low nibbles come first, and then its high ones.
func splitNibbles(codes, from []byte, run int) {
	for ; len(codes) > 0; codes, from = codes[2*run:], from[run:] {
		for i, pair := range from[:run] {
			codes[i], codes[run+i] = pair&15, pair>>4
		}
	}
}

// In a record of 256 elements, each block's scale is a small integer times one Float16. The product is exact in Float32.

func unpackQ4K(record []byte, to unpacked) {
	sixBitScales(record, to)
	splitNibbles(to.codes, record[16:], 32)
}

func unpackQ5K(record []byte, to unpacked) {
	sixBitScales(record, to)
	top := record[16:48] // Bit b of each byte belongs to block b.
	splitNibbles(to.codes, record[48:], 32)
	for i := range to.codes {
		to.codes[i] |= top[i%32] >> (i / 32) & 1 << 4
	}
}

// sixBitScales reads two units, and then 12 bytes with their multiples for eight blocks: the scales, and the negated offsets.
// The first four blocks have six bits of a byte for each. The others have a nibble, below the two bits that those leave.
func sixBitScales(record []byte, to unpacked) {
	scaleUnit, offsetUnit := half(record), -half(record[2:])
	for b := range 4 {
		scale, offset, shared := record[4+b], record[8+b], record[12+b]
		putFloat(to.scales, b, scaleUnit*float32(scale&63))
		putFloat(to.offsets, b, offsetUnit*float32(offset&63))
		putFloat(to.scales, 4+b, scaleUnit*float32(scale>>6<<4|shared&15))
		putFloat(to.offsets, 4+b, offsetUnit*float32(offset>>6<<4|shared>>4))
	}
}

func unpackQ6K(record []byte, to unpacked) {
	top, multiples, unit := record[128:192], record[192:208], half(record[208:])
	splitNibbles(to.codes, record, 64)
	for i := range to.codes {
		// Each half of the record has 32 bytes, whose four pairs of bits belong to its four quarters.
		pair := top[i/128*32+i%32] >> (i % 128 / 32 * 2) & 3
		to.codes[i] += pair<<4 - 32
	}
	for b, multiple := range multiples {
		putFloat(to.scales, b, unit*float32(int8(multiple)))
	}
}

func half(from []byte) float32 {
	return float32(array.ScalarBits(array.Float16, uint64(binary.LittleEndian.Uint16(from))).Float(0))
}

func putFloat(to []byte, i int, x float32) {
	binary.NativeEndian.PutUint32(to[4*i:], math.Float32bits(x))
}
