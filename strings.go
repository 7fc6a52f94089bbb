package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
)

// FromStrings is [From] for a tensor of strings, which may hold any bytes.
// Such a tensor can be reshaped, sliced, joined and gathered, and given to a [Model]. Arithmetic on it is an error.
func FromStrings(data []string, dims ...int) Tensor {
	defer trace.Blame("FromStrings")
	return shaped(array.FromStrings(data, len(data)), dims)
}

// Strings is [Data] for a tensor of strings.
func Strings(t Tensor) []string {
	defer trace.Blame("Strings")
	a := t.v.Array()
	if a.DType != array.String {
		invalid("the tensor holds %v, not strings: read it with Data", a.DType)
	}
	return a.Strings
}
