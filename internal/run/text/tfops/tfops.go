// Package tfops has the kernels of TensorFlow's ops on strings, and of its CTC decoders.
//
// The importer has checked the types and ranks of a kernel's inputs. The kernel checks what depends on their elements.
package tfops

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/run/text"
)

type arrays = []*array.Array

// kernel makes a kernel of a function that raises its faults.
func kernel(run func(in arrays) arrays) (text.Kernel, error) {
	return func(in arrays) (arrays, error) { return run(in), nil }, nil
}

func require(ok bool, format string, args ...any) {
	if !ok {
		fault.Raise(fault.ErrInvalid, format, args...)
	}
}

// stringsLike makes an array of x's shape from a function of each position.
func stringsLike(x *array.Array, element func(i int) string) arrays {
	out := make([]string, x.Len())
	for i := range out {
		out[i] = element(i)
	}
	return arrays{array.FromStrings(out, x.Shape...)}
}

// rewriting is the kernel that applies f to each string.
func rewriting(f func(string) string) (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		return stringsLike(in[0], func(i int) string { return f(in[0].Strings[i]) })
	})
}

// measures applies f to each string of x.
func measures[T array.Element](x *array.Array, f func(string) T) arrays {
	out := array.New(array.Of(array.DTypeOf[T](), x.Shape...))
	elements := array.View[T](out)
	for i, s := range x.Strings {
		elements[i] = f(s)
	}
	return arrays{out}
}
