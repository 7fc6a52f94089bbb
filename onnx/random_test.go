package onnx_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
)

var (
	scale     = flag.Int("scale", 1, "multiplies the number of random graphs")
	firstSeed = flag.Uint64("seed", 0, "the first seed of the random graphs")
)

func randomTensor(r *rand.Rand, shape ...int) weft.Tensor {
	elements := make([]float64, array.Count(shape))
	for i := range elements {
		elements[i] = 2*r.Float64() - 1
	}
	return weft.From(elements, shape...)
}

func randomInputs(r *rand.Rand, width int) tensors {
	length := func() int { return []int{0, 1, 2, 2, 3, 3, 4, 5, 7, 9, 12, 15, 16, 16, 17}[r.IntN(15)] }
	b := length()
	return tensors{"x": randomTensor(r, length(), b), "z": randomTensor(r, length(), cmp.Or(width, b))}
}

// sameResults compares shapes, and elements to within a relative tolerance.
func sameResults(got, want tensors, tolerance float64) error {
	for name := range want {
		g, w := must(bridge.Array(got[name])), must(bridge.Array(want[name]))
		if !g.Equal(w.Type) {
			return fmt.Errorf("%s is %v, want %v", name, g.Type, w.Type)
		}
		for i := range w.Len() {
			if x, y := g.Float(i), w.Float(i); g.Bits(i) != w.Bits(i) && !(math.IsNaN(x) && math.IsNaN(y)) && !(math.Abs(x-y) <= tolerance*(1+math.Abs(y))) {
				return fmt.Errorf("element %d of %s, %v, is %v, want %v", i, name, w.Type, x, y)
			}
		}
	}
	return nil
}

func eachRandomModel(t *testing.T, count int, givesY bool, check func(data []byte, inputs func() tensors) (tensors, error)) {
	t.Helper()
	failures := 0
	for seed := *firstSeed; seed < *firstSeed+uint64(count**scale) && failures < 20; seed++ {
		data, width, history := randomModel(seed, givesY)
		r := rand.New(rand.NewPCG(seed, 1))
		if in, err := check(data, func() tensors { return randomInputs(r, width) }); err != nil {
			t.Errorf("seed %d, %q, on %v and %v: %v", seed, history, in["x"].Shape(), in["z"].Shape(), err)
			failures++
		}
	}
}

// The interpreter is the oracle, as it knows only static shapes. A second model, which meets the same calls
// in no fixed order, must give the very same bits.
func TestRandomGraphsAgreeWithInterpreter(t *testing.T) {
	eachRandomModel(t, 8, true, func(data []byte, inputs func() tensors) (tensors, error) {
		m, other, oracle := loadWith(t, data), loadWith(t, data), loadWith(t, data, weft.WithBackend(weft.Interpreter))
		defer m.Close()
		defer other.Close()
		var calls, results []tensors
		for range 5 {
			in := inputs()
			want, err := oracle.Call(t.Context(), in)
			if err != nil {
				return in, fmt.Errorf("the oracle: %w", err)
			}
			got, err := m.Call(t.Context(), in)
			if err != nil {
				return in, err
			}
			if err := sameResults(got, want, 1e-8); err != nil {
				return in, err
			}
			calls, results = append(calls, in), append(results, got)
		}
		var callers sync.WaitGroup
		errs := make([]error, len(calls))
		for i, in := range slices.Backward(calls) {
			callers.Go(func() {
				var got tensors
				if got, errs[i] = other.Call(t.Context(), in); errs[i] == nil {
					errs[i] = sameResults(got, results[i], 0)
				}
			})
		}
		callers.Wait()
		if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
			return calls[i], fmt.Errorf("in another order: %w", errs[i])
		}
		return nil, nil
	})
}

// A graph whose sizes come from data is mapped over two examples and differentiated, unless it says why it cannot be.
// The oracle is the interpreter's value for each example, and a central difference.
func TestRandomGraphsUnderTransforms(t *testing.T) {
	tried, compared := 0, 0
	eachRandomModel(t, 16, false, func(data []byte, inputs func() tensors) (tensors, error) {
		m, oracle, in := loadWith(t, data), loadWith(t, data, weft.WithBackend(weft.Interpreter)), inputs()
		defer m.Close()
		r, shape := rand.New(rand.NewPCG(1, 2)), append([]int{2}, in["x"].Shape()...)
		xs, direction := randomTensor(r, shape...), randomTensor(r, shape[1:]...)
		f := weft.Jit(func(g *weft.Graph, xs weft.Tensor) tensors {
			s := func(x weft.Tensor) weft.Tensor { return m.Apply(g, tensors{"x": x, "z": in["z"]})["s"] }
			return weft.Vmap(g, xs, func(x weft.Tensor) tensors {
				return tensors{"s": s(x), "slope": weft.Grad(g, x, s).Mul(direction).Sum()}
			})
		})
		defer f.Close()
		got, err := f.Call(t.Context(), xs)
		if tried++; err != nil {
			if errors.Is(err, fault.ErrInternal) || !errors.Is(err, weft.ErrUnsupported) && !errors.Is(err, weft.ErrAssertion) {
				return in, err
			}
			return nil, nil
		}
		at := func(example int, step float64) float64 {
			x := slices.Clone(weft.Data[float64](direction))
			for i := range x {
				x[i] = weft.Data[float64](xs)[example*len(x)+i] + step*x[i]
			}
			return weft.Data[float64](must(oracle.Call(t.Context(), tensors{"x": weft.From(x, shape[1:]...), "z": in["z"]}))["s"])[0]
		}
		const h = 1e-8
		compared++
		return in, sameResults(got, tensors{
			"s":     weft.From([]float64{at(0, 0), at(1, 0)}),
			"slope": weft.From([]float64{(at(0, h) - at(0, -h)) / (2 * h), (at(1, h) - at(1, -h)) / (2 * h)}),
		}, 1e-3)
	})
	if compared < tried/4 {
		t.Errorf("only %d of %d graphs could be transformed", compared, tried)
	}
}
