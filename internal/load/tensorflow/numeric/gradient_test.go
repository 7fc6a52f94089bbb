package numeric

import (
	"fmt"
	"math/cmplx"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/expect"
)

// loss is the same weighted sum as in testdata/gradients.py.
func (r recording) loss(outputs map[string]weft.Tensor) weft.Tensor {
	total := weft.Scalar(0.0)
	for i := range r.Kept {
		y := outputs[fmt.Sprint(i)]
		switch {
		case y.DType() != weft.Complex64 && y.DType() != weft.Complex128:
			y = y.Cast(weft.Float64)
			if r.Unsigned {
				y = y.Square()
			}
		case r.Unsigned:
			y = y.Real().Square().Add(y.Imag().Square())
		default:
			y = y.Real().Sub(y.Imag().Mul(r.Imaginary))
		}
		weights := ir.Each(ir.Axes(array.Count(y.Shape())), func(k int) float64 { return float64((k*7+9)%11-4) / 4 })
		total = total.Add(y.Cast(weft.Float64).Reshape(len(weights)).Mul(weft.From(weights)).Sum())
	}
	return total
}

// Where TensorFlow's gradient is not finite, any will do.
func TestGradientsAgreeWithTensorFlow(t *testing.T) {
	all, err := readFile("testdata/gradients.jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range all {
		t.Run(r.Op, func(t *testing.T) {
			t.Parallel()
			m, feeds, err := load(r.node(t), ir.Each(r.Inputs, stored.array), hasNoGradient)
			if err != nil {
				t.Fatal(err)
			}
			defer m.Close()
			if err := r.checkGradients(t, m, feeds); err != nil {
				t.Error(err)
			}
		})
	}
}

func hasNoGradient(a *array.Array) bool { return !a.DType.Is(array.Inexact) || a.DType.IsHalf() }

func (r recording) checkGradients(t *testing.T, m *weft.Model, feeds map[string]weft.Tensor) error {
	gradients, err := weft.Jit(func(g *weft.Graph, in map[string]weft.Tensor) map[string]weft.Tensor {
		return weft.Grad(g, in, func(in map[string]weft.Tensor) weft.Tensor { return r.loss(m.Apply(g, in)) })
	}, weft.WithBackend(weft.Interpreter)).Call(t.Context(), feeds)
	if err != nil {
		return err
	}
	wanted := ir.Each(r.Outputs, stored.array)
	for i := range r.Inputs {
		gradient, fed := gradients[fmt.Sprint(i)]
		if !fed {
			continue
		}
		got, err := bridge.Array(gradient)
		if err != nil {
			return err
		}
		if err := gradientDifference(got, wanted[0]); err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
		wanted = wanted[1:]
	}
	return nil
}

// gradientDifference allows for sums that cancel, by an error relative to the largest element.
func gradientDifference(got, want *array.Array) error {
	finite := func(z complex128) bool { return !cmplx.IsNaN(z) && !cmplx.IsInf(z) }
	largest := 1.0
	for i := range want.Len() {
		if w := want.Complex(i); finite(w) {
			largest = max(largest, cmplx.Abs(w))
		}
	}
	for i := range want.Len() {
		g, w := got.Complex(i), want.Complex(i)
		if finite(w) && !expect.Near(cmplx.Abs(g-w), 0, 1e-4*largest) {
			return fmt.Errorf("element %d of the gradient is %v, want %v", i, g, w)
		}
	}
	return nil
}
