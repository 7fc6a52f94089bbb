package numeric

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	for i, names := range []string{"FFT IFFT RFFT IRFFT", "FFT2D IFFT2D RFFT2D IRFFT2D", "FFT3D IFFT3D RFFT3D IRFFT3D"} {
		fourier(strings.Fields(names), i+1)
	}
}

// fourier defines the complex transform of the last axes, its inverse, the real one and its inverse.
func fourier(names []string, axes int) {
	inner := func(x value) []int {
		require(x.Rank() >= axes, "needs %d axes, not shape %v", axes, x.Shape)
		return x.Shape[x.Rank()-axes:]
	}
	transform := func(s site, x value, spec ir.FFTSpec, dims []int, result array.DType) value {
		if x.Len() == 0 || array.Count(spec.Lengths) == 0 {
			return s.full(result, 0, slices.Concat(x.Shape[:x.Rank()-axes], dims)...)
		}
		return s.Convert(s.Op(ir.FFT, spec, x), result)
	}
	for i, inverse := range []bool{false, true} {
		plain(names[i], func(s site, in values) value {
			return transform(s, in[0], ir.FFTSpec{Lengths: inner(in[0]), Inverse: inverse}, inner(in[0]), in[0].DType)
		})
		define(names[2+i], func(n *node.Node) single {
			dtype := n.DType([]string{"Tcomplex", "Treal"}[i])
			return func(s site, in values) value {
				requireShape(in[1], []int{axes}, "the lengths")
				x, lengths := in[0], s.sizes(in[1])
				from, to := lengths, ir.With(lengths, axes-1, min(last(lengths), last(lengths)/2+1))
				if inverse {
					from, to = to, from
				}
				if have := inner(x); x.Len() > 0 {
					require(slices.EqualFunc(have, from, func(m, n int) bool { return m >= n }), "the shape %v is too short for the lengths %v", x.Shape, lengths)
					x = s.Slice(x, make([]int, x.Rank()), slices.Concat(x.Shape[:x.Rank()-axes], from))
				}
				return transform(s, x, ir.FFTSpec{Lengths: lengths, Inverse: inverse, Real: true}, to, dtype)
			}
		})
	}
}
