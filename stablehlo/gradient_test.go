package stablehlo_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/stablehlo"
)

// The models are those of testdata/gradients/make.py, and the expected values are JAX's.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gradientModel(name string) *weft.Model {
	return must(stablehlo.Load(filepath.Join("testdata", "gradients", name+".jaxexport")))
}

// gradientCase returns a model's inputs, and all the arrays that are stored with them.
func gradientCase(name string) (in, stored named) {
	in, stored = named{}, named{}
	for key, a := range must(npy.ReadArchiveFile(filepath.Join("testdata", "gradients", name+".npz"))) {
		stored[key] = bridge.Tensor(a)
		if strings.HasPrefix(key, "arg") {
			in[key] = stored[key]
		}
	}
	return in, stored
}

func total(tensors named) weft.Tensor {
	sum := weft.Zeros(weft.Float32)
	for _, leaf := range weft.Leaves(tensors) {
		sum = sum.Add(leaf.Tensor.Sum())
	}
	return sum
}

func onesLike(x weft.Tensor) weft.Tensor { return weft.Ones(x.DType(), x.Shape()...) }

func wantClose(t *testing.T, what string, got, want weft.Tensor) {
	t.Helper()
	wanted := weft.Data[float32](want)
	for i, x := range weft.Data[float32](got) {
		if w := float64(wanted[i]); !expect.Near(float64(x), w, 2e-5+2e-4*math.Abs(w)) {
			t.Errorf("%s: element %d is %v, want %v", what, i, x, w)
		}
	}
}

// listening returns an option that collects the warnings about derivatives.
func listening(warnings *[]string) weft.Option {
	return weft.OnFallback(func(cause error) error {
		if strings.Contains(cause.Error(), "derivative") {
			*warnings = append(*warnings, cause.Error())
		}
		return nil
	})
}

func wantWarning(t *testing.T, warnings []string, words ...string) {
	t.Helper()
	if len(warnings) != min(len(words), 1) {
		t.Fatalf("the warnings are %q, want one only with %q", warnings, words)
	}
	for _, word := range words {
		if !strings.Contains(warnings[0], word) {
			t.Errorf("the warning is %q, want it to mention %q", warnings[0], word)
		}
	}
}

func TestLibraryFunctionsHaveJAXsDerivatives(t *testing.T) {
	for _, version := range []string{"0.10.2", "0.12.1"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			m := gradientModel("library-" + version)
			in, stored := gradientCase("library-" + version)
			smooth := named{}
			for key := range stored {
				if fields := strings.Fields(key); fields[0] == "second" {
					smooth[fields[1]] = in[fields[1]]
				}
			}
			gradient := func(g *weft.Graph, in, at named) (values, grads named) {
				values, pullback := weft.VJP(g, at, func(at named) named {
					all := maps.Clone(in)
					maps.Copy(all, at)
					return m.Apply(g, all)
				})
				return values, pullback(weft.Map(values, onesLike))
			}
			var warnings []string
			got := must(weft.Jit(func(g *weft.Graph, in named) map[string]named {
				values, grads := gradient(g, in, in)
				return map[string]named{"value": values, "grad": grads, "second": weft.Grad(g, smooth, func(at named) weft.Tensor {
					_, grads := gradient(g, in, at)
					return total(grads)
				})}
			}, listening(&warnings)).Call(t.Context(), in))

			for key, want := range stored {
				if fields := strings.Fields(key); len(fields) > 1 {
					wantClose(t, key, got[fields[0]][fields[1]], want)
				}
			}
			for name, want := range must(m.Call(t.Context(), in)) {
				if !math.IsNaN(float64(weft.Item[float32](want.Sum()))) { // spence is NaN below 0.
					wantClose(t, name, got["value"][name], want)
				}
			}
			wantWarning(t, warnings, "library-"+version, "stop_gradient", "vjp_order=1")
		})
	}
}

// slope gives the gradient of a model's first result in arg0.
func slope(g *weft.Graph, m *weft.Model, in named, x weft.Tensor) weft.Tensor {
	return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor {
		all := maps.Clone(in)
		all["arg0"] = x
		return m.Apply(g, all)["out0"].Sum()
	})
}

func TestStoredVJPHoldsTheUsersRules(t *testing.T) {
	m := gradientModel("rules")
	in, want := gradientCase("rules")
	var warnings []string
	got := must(weft.Jit(func(g *weft.Graph, x weft.Tensor) named {
		return named{
			"grad":   slope(g, m, in, x),
			"second": weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return slope(g, m, in, x).Sum() }),
			"mapped": weft.Vmap(g, x.Reshape(2, 2), func(x weft.Tensor) weft.Tensor { return slope(g, m, in, x) }),
		}
	}, listening(&warnings)).Call(t.Context(), in["arg0"]))
	wantClose(t, "the gradient", got["grad"], want["grad"])
	wantClose(t, "the gradient of each half", got["mapped"], want["grad"])
	wantClose(t, "the second derivative", got["second"].Slice(0, 0, 3), want["second"]) // The last is NaN in JAX too, once the export is read back.
	wantWarning(t, warnings)
}

func TestWhichDerivativesWarn(t *testing.T) {
	in, want := gradientCase("activations")
	stored, bare := gradientModel("activations_vjp"), gradientModel("activations")
	weights := must(stored.Weights(in))
	forward := func(g *weft.Graph, m *weft.Model, x weft.Tensor) weft.Tensor {
		_, dy := weft.JVP(g, x, onesLike(x), func(x weft.Tensor) weft.Tensor { return m.Apply(g, named{"arg0": x})["out0"] })
		return dy.Sum(0)
	}
	for name, c := range map[string]struct {
		gradient func(g *weft.Graph, x weft.Tensor) weft.Tensor
		words    []string
	}{
		"reverse mode":         {func(g *weft.Graph, x weft.Tensor) weft.Tensor { return slope(g, bare, in, x) }, []string{"vjp_order=1"}},
		"forward mode":         {func(g *weft.Graph, x weft.Tensor) weft.Tensor { return forward(g, bare, x) }, []string{"vjp_order=1"}},
		"stored, reverse mode": {func(g *weft.Graph, x weft.Tensor) weft.Tensor { return slope(g, stored, in, x) }, nil},
		"stored, forward mode": {func(g *weft.Graph, x weft.Tensor) weft.Tensor { return forward(g, stored, x) }, nil},
		"stored, but of a lower order": {func(g *weft.Graph, x weft.Tensor) weft.Tensor {
			first, _ := weft.JVP(g, x, x, func(x weft.Tensor) weft.Tensor { return slope(g, stored, in, x) })
			return first
		}, []string{"vjp_order=2"}},
		"stored, with other weights": {func(g *weft.Graph, x weft.Tensor) weft.Tensor {
			return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return total(stored.ApplyWeights(g, weights, named{"arg0": x})) })
		}, []string{"weights", "vjp_order=1"}},
		"not through the model": {func(g *weft.Graph, x weft.Tensor) weft.Tensor {
			return weft.Grad(g, x, func(y weft.Tensor) weft.Tensor {
				return y.Mul(want["grad"]).Sum().Add(total(bare.Apply(g, named{"arg0": x})))
			})
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var warnings []string
			f := weft.Jit(c.gradient, listening(&warnings))
			wantClose(t, "the gradient", must(f.Call(t.Context(), in["arg0"])), want["grad"])
			wantWarning(t, warnings, c.words...)
			if listed := must(f.Compile(t.Context(), in["arg0"])).Fallbacks(); len(listed) != len(warnings) {
				t.Errorf("the program lists %v", listed)
			}
		})
	}
}

// A program that refuses fallbacks differentiated such models in the first release, and still does.
func TestWarningIsLoggedOnceUnlessItIsTaken(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	in, want := gradientCase("activations")
	for name, options := range map[string][]weft.Option{
		"no handler":  nil,
		"interpreter": {weft.WithBackend(weft.Interpreter)},
		"refused":     {weft.OnFallback(func(error) error { return errors.New("refused") })},
		"eager":       nil,
	} {
		log.Reset()
		m := gradientModel("activations")
		gradient := func(g *weft.Graph, x weft.Tensor) weft.Tensor { return slope(g, m, in, x) }
		call := weft.Jit(gradient, options...).Call
		if name == "eager" {
			call = func(ctx context.Context, x weft.Tensor) (weft.Tensor, error) {
				return gradient(weft.Eager(ctx), x), nil
			}
		}
		wantClose(t, name, must(call(t.Context(), in["arg0"])), want["grad"])
		must(call(t.Context(), weft.Ones(weft.Float32, 7)))
		if strings.Count(log.String(), "vjp_order=1") != 1 {
			t.Errorf("%s: the log is %q, want one warning", name, &log)
		}
	}
}

func TestStoredVJPOfAFunctionThatDropsAnArgument(t *testing.T) {
	in, want := gradientCase("activations")
	whole := must(os.ReadFile(filepath.Join("testdata", "gradients", "dropped.jaxexport")))
	damaged := slices.Clone(whole)
	clear(damaged[bytes.Index(damaged, []byte("ML\xefR")):][:32]) // The VJP's module comes first.
	for name, c := range map[string]struct {
		data  []byte
		words []string
	}{"whole": {whole, nil}, "damaged": {damaged, []string{"the stored VJP cannot be used"}}} {
		m := must(stablehlo.LoadFS(fstest.MapFS{name: {Data: c.data}}, name))
		var warnings []string
		got := must(weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
			return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return total(m.Apply(g, named{"arg1": x})) })
		}, listening(&warnings)).Call(t.Context(), in["arg0"]))
		wantClose(t, name, got, want["grad"])
		wantWarning(t, warnings, c.words...)
	}
}
