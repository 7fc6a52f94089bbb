//go:build amd64 || arm64

package test

import (
	"testing"

	"github.com/weft/weft"
)

func TestWhatCouldNeverFitInMemoryIsAnError(t *testing.T) {
	const side = 1 << 21
	for _, fn := range []func(*graph, tensor) tensor{
		func(_ *graph, x tensor) tensor { return x.BroadcastTo(side, side) },
		func(_ *graph, x tensor) tensor { return weft.Zeros(weft.Float32, side, side).Add(1).Sum().Add(x) },
		func(_ *graph, x tensor) tensor {
			return weft.Iota(weft.Float32, side).Add(x).BroadcastTo(side, side).Sort(0).Sum()
		},
	} {
		everyWay(t, fn, func(t *testing.T, call func(tensor) (tensor, error)) {
			y, err := call(f32(1))
			if err == nil { // An eager broadcast takes no memory until it is read.
				err = panicOf(func() { weft.Data[float32](y) })
			}
			failsWith(t, err, weft.ErrLimit, "this machine has")
		})
	}
}
