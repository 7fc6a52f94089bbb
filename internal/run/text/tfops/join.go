package tfops

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[JoinAxes]("tf.ReduceJoin")
	text.Register[JoinSegments]("tf.UnsortedSegmentJoin")
	text.Register[Firsts]("tf.Unique")
}

// JoinAxes joins the strings along all axes after the first few. A second input gives the number of those.
type JoinAxes struct{ Separator string }

// Kernel implements text.Op.
func (j JoinAxes) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		x, kept := in[0], in[1].Int(0)
		size := array.Count(x.Shape[kept:])
		return stringsLike(array.FromStrings(nil, x.Shape[:kept]...), func(i int) string { return strings.Join(x.Strings[i*size:][:size], j.Separator) })
	})
}

// JoinSegments takes strings, a segment for each along their leading axes, and the number of segments.
type JoinSegments struct{ Separator string }

// Kernel implements text.Op.
func (j JoinSegments) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		x, ids, count := in[0], in[1], in[2].Int(0)
		require(slices.Equal(ids.Shape, x.Shape[:ids.Rank()]), "segments of shape %v do not suit strings of shape %v", ids.Shape, x.Shape)
		out := array.FromStrings(nil, append([]int{int(count)}, x.Shape[ids.Rank():]...)...)
		requireMade(int64(out.Len()))
		parts, size := make([][]string, out.Len()), array.Count(out.Shape[1:])
		for i, s := range x.Strings {
			id := ids.Int(i / size)
			require(0 <= id && id < count, "the segment %d is not in [0, %d)", id, count)
			at := int(id)*size + i%size
			parts[at] = append(parts[at], s)
		}
		return stringsLike(out, func(i int) string { return strings.Join(parts[i], j.Separator) })
	})
}

// Firsts gives the position of the first string that equals each, so that numeric ops can tell them apart.
type Firsts struct{ DType array.DType }

// Kernel implements text.Op.
func (f Firsts) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		out, firsts := array.New(array.Of(f.DType, in[0].Shape...)), map[string]int{}
		for i, s := range in[0].Strings {
			if _, seen := firsts[s]; !seen {
				firsts[s] = i
			}
			out.SetBits(i, uint64(firsts[s]))
		}
		return arrays{out}
	})
}
