package test

import (
	"fmt"
	"math"
	"testing"

	"github.com/weft/weft"
)

// spectrumByProducts is the transform of a real x along axes, as a product with a matrix of roots for each.
func spectrumByProducts(x tensor, axes []int) tensor {
	z := x.Cast(weft.Complex128)
	for _, axis := range axes {
		n, label := x.Shape()[axis], 'a'+rune(axis)
		k := weft.Iota(weft.Float64, n)
		angles := k.Reshape(n, 1).Mul(k).Mul(-2 * math.Pi / float64(n))
		result := []rune("abc")
		result[axis] = 'k'
		z = weft.Einsum(fmt.Sprintf("abc,%ck->%s", label, string(result)), z, weft.Complex(angles.Cos(), angles.Sin()))
	}
	return z
}

func TestTransformsAlongSeveralAxes(t *testing.T) {
	x := weft.NewKey(1).Normal(weft.Float64, 4, 5, 6)
	for _, axes := range [][]int{{0}, {0, 1, 2}, {2, 0, 1}, {2, 0}} {
		last := axes[len(axes)-1]
		n, full := x.Shape()[last], spectrumByProducts(x, axes)
		half := full.Slice(last, 0, n/2+1)
		for name, c := range map[string]struct {
			op       func(tensor) tensor
			in, want tensor
		}{
			"FFTN":   {func(x tensor) tensor { return parts(x.FFTN(axes...)) }, x, parts(full)},
			"IFFTN":  {func(z tensor) tensor { return z.IFFTN(axes...).Real() }, full, x},
			"RFFTN":  {func(x tensor) tensor { return parts(x.RFFTN(axes...)) }, x, parts(half)},
			"IRFFTN": {func(z tensor) tensor { return z.IRFFTN(n, axes...) }, half, x},
		} {
			t.Run(fmt.Sprint(name, axes), func(t *testing.T) {
				near(t, c.op(c.in), c.want, false)
				mapped := weft.Jit(func(g *graph, batch tensor) tensor { return weft.Vmap(g, batch, c.op) })
				near(t, must(mapped.Call(ctx, thrice(c.in))), thrice(c.want), false)
			})
		}
	}
}

// A linear function changes by its derivative, however long the step.
func TestDerivativesOfTransformsAlongSeveralAxes(t *testing.T) {
	keys := weft.NewKey(2)
	draw := func(i int) tensor { return keys.FoldIn(i).Normal(weft.Float64, 4, 5, 6) }
	x, step, w := draw(0), draw(1), weft.Complex(draw(2), draw(3))
	for name, op := range map[string]func(tensor) tensor{
		"complex": func(x tensor) tensor { return x.FFTN(0, 2).Mul(w).IFFTN().Mul(w).Imag().Sum() },
		"even":    func(x tensor) tensor { return x.RFFTN(2, 0).Mul(w.Slice(0, 0, 3)).IRFFTN(4, 1, 0).Mul(w.Real()).Sum() },
		"odd":     func(x tensor) tensor { return x.RFFTN(0, 1).Mul(w.Slice(1, 0, 3)).IRFFTN(5, 2, 1).Mul(w.Real()).Sum() },
	} {
		t.Run(name, func(t *testing.T) {
			slopes := must(weft.Jit(func(g *graph, x tensor) tensor {
				_, forward := weft.JVP(g, x, step, op)
				return weft.Stack(0, forward, weft.Grad(g, x, op).Mul(step).Sum())
			}).Call(ctx, x))
			change := op(x.Add(step)).Sub(op(x))
			near(t, slopes, weft.Stack(0, change, change), false)
		})
	}
}
