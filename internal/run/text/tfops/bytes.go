package tfops

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[Base64]("tf.DecodeBase64")
	text.Register[Raw]("tf.DecodeRaw")
}

// Base64 decodes or encodes the alphabet that is safe in URLs. Decoding takes text with or without padding.
type Base64 struct{ Encode, Pad bool }

// Kernel implements text.Op.
func (b Base64) Kernel() (text.Kernel, error) {
	encoding := base64.RawURLEncoding
	if b.Pad {
		encoding = base64.URLEncoding
	}
	return rewriting(func(s string) string {
		if b.Encode {
			return encoding.EncodeToString([]byte(s))
		}
		data, err := encoding.DecodeString(strings.TrimRight(s, "="))
		require(err == nil, "a string is not base64 with - and _ in place of + and /: %v", err)
		return string(data)
	})
}

// Raw takes the bytes of each string for a vector of numbers. A second input gives a number of bytes
// to which each is cut or padded. Without it, all must have the same.
type Raw struct {
	DType     array.DType
	BigEndian bool
}

// Kernel implements text.Op.
func (r Raw) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		x, length := in[0], 0
		if len(in) > 1 {
			length = int(in[1].Int(0))
		} else if x.Len() > 0 {
			length = len(x.Strings[0])
		}
		require(length%r.DType.Size() == 0, "%d bytes are not a whole number of %v", length, r.DType)
		out := array.New(array.Of(r.DType, append(slices.Clip(x.Shape), length/r.DType.Size())...))
		for i, s := range x.Strings {
			require(len(in) > 1 || len(s) == length, "the strings must be equally long, but have %d and %d bytes", length, len(s))
			copy(out.Data[i*length:][:length], s)
		}
		if r.BigEndian {
			for number := range slices.Chunk(out.Data, r.DType.Real().Size()) {
				slices.Reverse(number)
			}
		}
		return arrays{out}
	})
}
