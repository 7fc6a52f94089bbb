package numeric

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	define("DataFormatDimMap", func(n *node.Node) single {
		places := placesIn(n.Text("dst_format"), n.Text("src_format"))
		return func(s site, in values) value {
			axes := s.FloorMod(in[0], s.Scalar(in[0].DType, float64(len(places))))
			return s.Take(s.c.Vector(in[0].DType, places), 0, axes)
		}
	})
	define("DataFormatVecPermute", func(n *node.Node) single {
		from, to := n.Text("src_format"), n.Text("dst_format")
		return func(s site, in values) value {
			from, to := from, to
			if in[0].Rank() > 0 && in[0].Shape[0] == len(from)-2 {
				spatial := strings.NewReplacer("N", "", "C", "")
				from, to = spatial.Replace(from), spatial.Replace(to)
			}
			require(in[0].Rank() > 0 && in[0].Shape[0] == len(from), "needs one row for each letter of %q", from)
			return s.Take(in[0], 0, s.c.Vector(array.Int32, placesIn(from, to)))
		}
	})
}

// placesIn gives the position in format of each letter of labels.
func placesIn(format, labels string) []int {
	places := ir.Each([]byte(labels), func(label byte) int { return strings.IndexByte(format, label) })
	require(slices.Equal(slices.Sorted(slices.Values(places)), ir.Axes(len(format))), "%q and %q must have the same letters", format, labels)
	return places
}
