package tfops

import (
	"encoding/binary"

	"github.com/dchest/siphash"
	farm "github.com/dgryski/go-farm"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[Bucket]("tf.StringToHashBucket")
	text.Register[Fingerprint]("tf.Fingerprint")
}

// Hash names a hash function.
type Hash uint8

// The functions of StringToHashBucketFast, StringToHashBucketStrong and StringToHashBucket.
const (
	Farm Hash = iota
	Sip
	Murmur
)

func (h Hash) of(s string, key [2]uint64) uint64 {
	switch h {
	case Sip:
		return siphash.Hash(key[0], key[1], []byte(s))
	case Murmur:
		return murmur([]byte(s))
	default:
		return farm.Fingerprint64([]byte(s))
	}
}

const murmurFactor = 0xc6a4a7935bd1e995

func shiftMix(x uint64) uint64 { return x ^ x>>47 }

// absorb and finish are MurmurHash64A's steps for a word and for the end. Crosses combine their hashes by them too.
func absorb(h, word uint64) uint64 {
	return (h ^ shiftMix(word*murmurFactor)*murmurFactor) * murmurFactor
}

func finish(h uint64) uint64 { return shiftMix(shiftMix(h) * murmurFactor) }

// murmur is MurmurHash64A with TensorFlow's seed.
func murmur(data []byte) uint64 {
	h := 0xDECAFCAFFE ^ uint64(len(data))*murmurFactor
	for ; len(data) >= 8; data = data[8:] {
		h = absorb(h, binary.LittleEndian.Uint64(data))
	}
	if len(data) > 0 {
		var tail [8]byte
		copy(tail[:], data)
		h = (h ^ binary.LittleEndian.Uint64(tail[:])) * murmurFactor
	}
	return finish(h)
}

// Bucket gives each string's hash modulo Buckets.
type Bucket struct {
	Hash    Hash
	Key     [2]uint64 // of Sip
	Buckets int64
}

// Kernel implements text.Op.
func (b Bucket) Kernel() (text.Kernel, error) {
	if b.Buckets < 1 {
		return nil, fault.New(fault.ErrInvalid, "it needs at least one bucket, not %d", b.Buckets)
	}
	return kernel(func(in arrays) arrays {
		return measures(in[0], func(s string) int64 { return int64(b.Hash.of(s, b.Key) % uint64(b.Buckets)) })
	})
}

// Fingerprint gives eight bytes for each row of a tensor of any type.
type Fingerprint struct{ Hash Hash }

// Kernel implements text.Op.
func (f Fingerprint) Kernel() (text.Kernel, error) {
	add := func(to []byte, s string) []byte {
		return binary.LittleEndian.AppendUint64(to, f.Hash.of(s, [2]uint64{}))
	}
	return kernel(func(in arrays) arrays {
		x, data := in[0], in[0].Data
		for _, s := range x.Strings {
			data = add(data, s)
		}
		rows := x.Shape[0]
		out := array.New(array.Of(array.Uint8, rows, 8))
		if x.DType == array.String && x.Len() == rows { // A row of one string is not hashed again.
			copy(out.Data, data)
			return arrays{out}
		}
		for i := range rows {
			size := len(data) / rows
			add(out.Data[8*i:8*i], string(data[i*size:][:size]))
		}
		return arrays{out}
	})
}
