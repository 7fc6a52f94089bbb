package autodiff

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/pass/simplify"
)

type values = []*ir.Value

// program builds a function of arrays like args.
func program(args []*array.Array, body func(d deriver, x values) values) *ir.Func {
	d := deriver{Builder: compose.On(ir.NewBuilder())}
	return d.Finish("f", body(d, d.Params(ir.Each(args, func(a *array.Array) array.Type { return a.Type })))...)
}

func run(t *testing.T, f *ir.Func, args ...*array.Array) []*array.Array {
	t.Helper()
	if err := ir.Verify(f); err != nil {
		t.Fatal(err)
	}
	results, err := interp.Run(context.Background(), f, args)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// compiled runs f on the default back end.
func compiled(t *testing.T, f *ir.Func, args ...*array.Array) []*array.Array {
	t.Helper()
	executable, err := compiler.Compile(f, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer executable.Close()
	data := func(a *array.Array) []byte { return a.Data }
	results := ir.Each(executable.Results, array.New)
	if err := executable.Run(context.Background(), ir.Each(args, data), ir.Each(results, data)); err != nil {
		t.Fatal(err)
	}
	return results
}

func lowered(f *ir.Func, treatment batch.Treatment) *ir.Func {
	return simplify.Run(batch.Run(simplify.Run(f), batch.Options{Treatment: treatment}))
}

// sampler makes arrays whose parts are between 0.2 and 0.8, inside the domain of most functions.
type sampler struct{ *rand.Rand }

func newSampler(seed uint64) sampler { return sampler{rand.New(rand.NewPCG(seed, 1))} }

func (s sampler) of(dtype array.DType, shape ...int) *array.Array {
	a := array.New(array.Of(dtype, shape...))
	for i := range a.Len() {
		a.SetComplex(i, complex(0.2+0.6*s.Float64(), 0.2+0.6*s.Float64()))
	}
	return a
}

func (s sampler) floats(shape ...int) *array.Array { return s.of(array.Float64, shape...) }

// directions samples an array for each of the values that has a derivative.
func (s sampler) directions(like values) []*array.Array {
	return ir.Each(only(like, inexact(like)), func(v *ir.Value) *array.Array { return s.of(v.DType, v.Shape...) })
}

func inexact(vs values) []bool {
	return ir.Each(vs, func(v *ir.Value) bool { return v.DType.Is(array.Inexact) })
}

// forwardOf returns the function from f's arguments and their tangents to its results' tangents.
func forwardOf(f *ir.Func) *ir.Func {
	d := deriver{Builder: compose.On(ir.NewBuilder())}
	x := d.Params(ir.Types(f.Body.Params))
	n := len(f.Body.Results)
	dy := d.Emit(ir.Call, Forward(f, inexact(x), n), slices.Concat(x, d.Params(ir.Types(only(x, inexact(x))))))[n:]
	return d.Finish("forward", only(dy, inexact(dy))...)
}

// reverseOf returns the function from f's arguments and its results' cotangents to the arguments'.
func reverseOf(f *ir.Func, options Options) *ir.Func {
	d := deriver{Builder: compose.On(ir.NewBuilder())}
	x := d.Params(ir.Types(f.Body.Params))
	y := f.Body.Results
	forward, backward := Reverse(f, inexact(x), inexact(y), options)
	residuals := d.Emit(ir.Call, forward, x)[len(y):]
	return d.Finish("reverse", d.Emit(ir.Call, backward, slices.Concat(x, residuals, d.Params(ir.Types(only(y, inexact(y))))))...)
}

// pairing is the real part of the sum of products, which transposition preserves.
func pairing(xs, ys []*array.Array) (sum float64) {
	for k, x := range xs {
		for i := range x.Len() {
			sum += real(x.Complex(i) * ys[k].Complex(i))
		}
	}
	return sum
}

func moved(xs, directions []*array.Array, step float64) []*array.Array {
	xs = ir.Each(xs, (*array.Array).Clone)
	for _, x := range xs {
		if x.DType.Is(array.Inexact) {
			for i := range x.Len() {
				x.SetComplex(i, x.Complex(i)+complex(step, 0)*directions[0].Complex(i))
			}
			directions = directions[1:]
		}
	}
	return xs
}

// finiteDifference estimates the derivative of f along dx to fourth order.
func finiteDifference(t *testing.T, f *ir.Func, x, dx []*array.Array) []*array.Array {
	t.Helper()
	const h = 1e-5
	floats := inexact(f.Body.Results)
	estimate := ir.Each(ir.Types(only(f.Body.Results, floats)), array.New)
	for _, point := range [][2]float64{{1, 8}, {-1, -8}, {2, -1}, {-2, 1}} {
		estimate = moved(estimate, only(run(t, f, moved(x, dx, point[0]*h)...), floats), point[1]/(12*h))
	}
	return estimate
}

func difference(got, want []*array.Array, tolerance float64) error {
	for k, w := range want {
		if !got[k].Equal(w.Type) {
			return fmt.Errorf("result %d is %v, want %v", k, got[k].Type, w.Type)
		}
		for i := range w.Len() {
			if a, b := got[k].Complex(i), w.Complex(i); !(cmplx.Abs(a-b) <= tolerance*(1+cmplx.Abs(b))) {
				return fmt.Errorf("result %d, element %d: got %v, want %v", k, i, a, b)
			}
		}
	}
	return nil
}

func requireClose(t *testing.T, what string, got, want []*array.Array, tolerance float64) {
	t.Helper()
	if err := difference(got, want, tolerance); err != nil {
		t.Fatalf("%s: %v", what, err)
	}
}

// checkOrder compares both modes with finite differences, and then, to the given order, those of their outputs.
func checkOrder(t *testing.T, path string, order int, options Options, f *ir.Func, x []*array.Array) {
	t.Helper()
	s := newSampler(uint64(order))
	dx, cts := s.directions(f.Body.Params), s.directions(f.Body.Results)
	forward, reverse := forwardOf(f), reverseOf(f, options)
	dy := run(t, forward, slices.Concat(x, dx)...)
	requireClose(t, path+"forward", dy, finiteDifference(t, f, x, dx), 1e-6)
	if got, want := pairing(run(t, reverse, slices.Concat(x, cts)...), dx), pairing(cts, dy); !(math.Abs(got-want) <= 1e-9*(1+math.Abs(want))) {
		t.Fatalf("%sreverse: the gradient gives a slope of %v, want %v", path, got, want)
	}
	if order > 1 {
		checkOrder(t, path+"forward, then ", order-1, options, forward, slices.Concat(x, dx))
		checkOrder(t, path+"reverse, then ", order-1, options, reverse, slices.Concat(x, cts))
	}
}

// check tests the first and second derivatives of body at x.
func check(t *testing.T, name string, body func(d deriver, x values) values, x ...*array.Array) {
	t.Helper()
	t.Run(name, func(t *testing.T) { checkOrder(t, "", 2, Options{}, program(x, body), x) })
}

func floats(xs ...float64) *array.Array { return array.From(xs, len(xs)) }

func ints(xs []int32, shape ...int) *array.Array { return array.From(xs, shape...) }

func gradient(t *testing.T, f *ir.Func, options Options, wrt ...int) *ir.Func {
	t.Helper()
	g, err := gradientOfSum(f, wrt, options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// largest is the most elements in any array that f computes.
func largest(f *ir.Func) (n int) {
	for op := range f.Body.All() {
		for _, v := range op.Results {
			n = max(n, v.Len())
		}
	}
	return n
}

func count(f *ir.Func, kind ir.Kind) (n int) {
	for op := range f.Body.All() {
		if op.Kind == kind {
			n++
		}
	}
	return n
}

// gradientOfSum returns the function that gives, for each of the parameters in wrt, the gradient of the sum of f's first result.
func gradientOfSum(f *ir.Func, wrt []int, options Options) (_ *ir.Func, err error) {
	defer fault.Catch(&err)
	marked := ir.Each(ir.Axes(len(f.Body.Params)), func(i int) bool { return slices.Contains(wrt, i) })
	forward, backward := Reverse(f, marked, ir.With(make([]bool, len(f.Body.Results)), 0, true), options)
	b := ir.NewBuilder()
	x := b.Params(ir.Types(f.Body.Params))
	residuals := ir.NewRewriter(b, forward, nil).Inline(forward.Body, x)[len(f.Body.Results):]
	seed := b.Full(f.Body.Results[0].Type, 1)
	grads, _ := spread(ir.NewRewriter(b, backward, nil).Inline(backward.Body, slices.Concat(x, residuals, one(seed))), marked)
	return b.Finish(f.Name, ir.Pick(grads, wrt)...), nil
}
