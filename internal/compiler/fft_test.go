package compiler

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
)

// directTerm is element i of an FFT of x, summed from the definition in float64.
func directTerm(x *array.Array, spec ir.FFTSpec, shape []int, i int) complex128 {
	lengths, axes := spec.Lengths, len(spec.Lengths)
	in, out := x.Shape[x.Rank()-axes:], shape[len(shape)-axes:]
	first, n := i/array.Count(out)*array.Count(in), lengths[axes-1]
	var sum complex128
	for j := range array.Count(in) {
		turns := 0.0
		for axis, from, to := axes-1, j, i; axis >= 0; axis, from, to = axis-1, from/in[axis], to/out[axis] {
			turns += float64(from%in[axis]*(to%out[axis])%lengths[axis]) / float64(lengths[axis])
		}
		turns -= math.Round(turns)
		if !spec.Inverse {
			turns = -turns
		}
		term := x.Complex(first+j) * cmplx.Rect(1, 2*math.Pi*turns)
		if k := j % in[axes-1]; spec.Inverse && spec.Real && k > 0 && 2*k < n {
			term *= 2 // It also stands for its mirror image.
		}
		sum += term
	}
	if spec.Inverse && spec.Real {
		sum = complex(real(sum), 0)
	}
	if spec.Inverse {
		sum /= complex(float64(array.Count(lengths)), 0)
	}
	return sum
}

// checkFFT compares some terms of a transform with their definition. Bits of variant choose its kind, and whether it is mapped over the batch.
func checkFFT(t *testing.T, r *rand.Rand, batch int, lengths []int, variant int, options Options) {
	t.Helper()
	spec := ir.FFTSpec{Lengths: lengths, Inverse: variant&1 != 0, Real: variant&2 != 0}
	input, epsilon := array.Of(array.Complex64, append([]int{batch}, lengths...)...), 0x1p-24
	if variant&4 != 0 {
		// The direct sum has rounding errors of its own, which grow with its length.
		input.DType, epsilon = array.Complex128, 0x1p-53*(1+math.Sqrt(float64(array.Count(lengths)))/8)
	}
	if last := &input.Shape[len(lengths)]; spec.Real && spec.Inverse {
		*last = *last/2 + 1
	} else if spec.Real {
		input.DType = input.DType.Real()
	}
	parts := array.Of(input.DType.Real(), input.Bytes()/input.DType.Real().Size())
	x := &array.Array{Type: input, Data: filled(parts, func(int) float64 { return r.NormFloat64() }).Data}
	results, err := runNative(t, build(arrays{x}, func(b *ir.Builder, p values) values {
		if variant&8 != 0 {
			return mapped(b, p, func(_ *ir.Value, x values) values { return b.Emit(ir.FFT, spec, x) })
		}
		return b.Emit(ir.FFT, spec, p)
	}), arrays{x}, options)
	if err != nil {
		t.Fatalf("%+v of %v: %v", spec, input, err)
	}
	got, typical := results[0], math.Sqrt(2*float64(array.Count(lengths)))
	if spec.Inverse {
		typical /= float64(array.Count(lengths))
	}
	places := []int{0, got.Len() - 1}
	for range min(max(20_000/array.Count(lengths), 2), got.Len()) {
		places = append(places, r.IntN(got.Len()))
	}
	for _, i := range places {
		if want := directTerm(x, spec, got.Shape, i); !(cmplx.Abs(got.Complex(i)-want) <= 16*epsilon*typical) {
			t.Fatalf("%+v of %v, variant %d: element %d is %v, want %v", spec, input, variant, i, got.Complex(i), want)
		}
	}
}

func TestFFTAgreesWithItsDefinition(t *testing.T) {
	needNative(t)
	r := rand.New(rand.NewPCG(*firstSeed, 7))
	for i, shape := range [][]int{
		{1, 1}, {9, 2}, {1, 16}, {131, 12}, {257, 200}, {128, 64}, {24, 45}, {10, 1001}, {33, 97}, {9, 2 * 37}, {8, 3 * 17 * 41}, {3, 131},
		{8, 2048}, {3, 40_000}, {1, 67_200}, {2, 6, 35}, {1, 300, 160}, {1, 20, 3, 50}, {1, 1100, 8},
	} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			for kind := range 4 {
				checkFFT(t, r, shape[0], shape[1:], kind+4*((i+kind)%4), Options{})
			}
		})
	}
}

func TestFFTsOfRandomShapes(t *testing.T) {
	needNative(t)
	best, _ := isa.Best()
	for seed := *firstSeed; seed < *firstSeed+uint64(12**scale); seed++ {
		r := rand.New(rand.NewPCG(seed, 8))
		room := 1 << r.IntN(18)
		length := func() int {
			n := 1 + r.IntN(room)
			if r.IntN(3) > 0 {
				n = 1
				for limit := 1 + r.IntN(room); 2*n <= limit; {
					n *= []int{2, 2, 2, 2, 3, 3, 5, 7, 11, 13, 17}[r.IntN(11)]
				}
			}
			room = max(room/n, 1)
			return n
		}
		shape := ir.Each(ir.Axes(2+r.IntN(5)/2), func(int) int { return length() })
		r.Shuffle(len(shape), func(i, j int) { shape[i], shape[j] = shape[j], shape[i] })
		var options Options
		if (best == isa.AVX512 || best == isa.AVX512VNNI) && seed%2 == 0 {
			options.Level = isa.AVX2
		}
		checkFFT(t, r, shape[0], shape[1:], r.IntN(16), options)
	}
}
