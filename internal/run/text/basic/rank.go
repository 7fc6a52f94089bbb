package basic

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

func init() { text.Register[Rank]("Rank") }

// Rank gives Int32 numbers that compare with each other as an array's strings do.
type Rank struct{}

// Kernel implements text.Op.
func (Rank) Kernel() (text.Kernel, error) {
	return func(in []*array.Array) ([]*array.Array, error) {
		sorted, ranks := slices.Sorted(slices.Values(in[0].Strings)), make([]int32, in[0].Len())
		for i, s := range in[0].Strings {
			rank, _ := slices.BinarySearch(sorted, s)
			ranks[i] = int32(rank)
		}
		return []*array.Array{array.From(ranks, in[0].Shape...)}, nil
	}, nil
}
