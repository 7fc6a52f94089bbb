package onnxops

import (
	"encoding/binary"
	"math/bits"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

func init() { text.Register[Murmur]("onnx.MurmurHash3") }

// Murmur is MurmurHash3 of com.microsoft, with 32 bits. It hashes each string, or the little-endian bytes of each number.
type Murmur struct {
	Seed uint32
	To   array.DType
}

// IsElementwise implements text.Elementwise.
func (Murmur) IsElementwise() bool { return true }

// Kernel implements text.Op.
func (m Murmur) Kernel() (text.Kernel, error) {
	return func(in []*array.Array) ([]*array.Array, error) {
		x, hashes := in[0], array.New(array.Of(m.To, in[0].Shape...))
		var key []byte
		for i := range x.Len() {
			if x.DType == array.String {
				key = append(key[:0], x.Strings[i]...)
			} else {
				key = binary.LittleEndian.AppendUint64(key[:0], x.Bits(i))[:x.DType.Size()]
			}
			hashes.SetBits(i, uint64(murmur(key, m.Seed)))
		}
		return []*array.Array{hashes}, nil
	}, nil
}

func murmur(key []byte, h uint32) uint32 {
	scramble := func(word []byte) uint32 {
		return bits.RotateLeft32(binary.LittleEndian.Uint32(word)*0xcc9e2d51, 15) * 0x1b873593
	}
	rest := key
	for ; len(rest) >= 4; rest = rest[4:] {
		h = bits.RotateLeft32(h^scramble(rest), 13)*5 + 0xe6546b64
	}
	var tail [4]byte
	copy(tail[:], rest)
	h ^= scramble(tail[:]) ^ uint32(len(key))
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}
