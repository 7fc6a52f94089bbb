package test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft"
)

func TestStridedViewsFollowTheirFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		dims, strides, places := []int{}, []int{}, []int32{0}
		for range random.IntN(5) {
			dim, stride := random.IntN(4), random.IntN(7)
			var longer []int32
			for _, place := range places {
				for i := range dim {
					longer = append(longer, place+int32(i*stride))
				}
			}
			dims, strides, places = append(dims, dim), append(strides, stride), longer
		}
		var data []int32
		if len(places) > 0 {
			data = weft.Data[int32](weft.Iota(weft.Int32, int(places[len(places)-1])+1))
			blames(t, panicOf(func() { weft.FromStrided(data[:len(data)-1], dims, strides) }), weft.ErrInvalid, "FromStrided", "reaches past")
		}
		if got := weft.FromStrided(data, dims, strides); !slices.Equal(got.Shape(), dims) || !slices.Equal(weft.Data[int32](got), places) {
			t.Fatalf("the shape %v with the strides %v gives %+v, want %v", dims, strides, got, places)
		}
	}
}

func TestStridedViews(t *testing.T) {
	data := []complex128{1, 2i, 3, 4i, 5}
	gives(t, weft.FromStrided(data, []int{2, 2}, []int{1, 3}), "[1 0 0 5]", func(_ *graph, x tensor) tensor { return x.Real().Reshape(4) })
	if dense := weft.FromStrided(data, []int{2, 1, 2}, []int{2, math.MaxInt, 1}); &weft.Data[complex128](dense)[0] != &data[0] {
		t.Error("elements in row-major order were copied")
	}
	for want, view := range map[string][2][]int{
		"for each axis":      {{2, 2}, {1}},
		"of 0 or more":       {{2}, {-1}},
		"negative dimension": {{-1}, {1}},
		"reaches past":       {{3, 3}, {math.MaxInt, 1}},
	} {
		blames(t, panicOf(func() { weft.FromStrided(data, view[0], view[1]) }), weft.ErrInvalid, want)
	}
}
