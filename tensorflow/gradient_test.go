package tensorflow_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/tensorflow"
)

// lossOf is the loss of testdata/make_gradients.py.
func lossOf(g *weft.Graph, model *weft.Model) func(weft.Tensor) weft.Tensor {
	return func(x weft.Tensor) weft.Tensor { return model.Apply(g, named{"x": x})["y"].Sin().Sum() }
}

func gradientOf(model *weft.Model) func(*weft.Graph, weft.Tensor) weft.Tensor {
	return func(g *weft.Graph, x weft.Tensor) weft.Tensor { return weft.Grad(g, x, lossOf(g, model)) }
}

func TestCustomGradients(t *testing.T) {
	refused := map[string]string{
		"dropped": "experimental_custom_gradients", "unsupported_rule": "UnicodeScript",
		"rule_that_writes": `writes the variable "state"`,
	}
	files := openArchive(t, "testdata/gradients.zip")
	for _, entry := range must(fs.ReadDir(files, ".")) {
		name := entry.Name()
		t.Run(name, func(t *testing.T) {
			model, want := must(tensorflow.LoadFS(files, name+"/model")), tensorsIn(files, name+"/expected.npz")
			defer model.Close()
			in := named{"x": want["x"]}
			wantClose(t, "the result", must(weft.Jit(model.Apply).Call(t.Context(), in))["y"], want["y"])
			if words := refused[name]; words != "" {
				_, err := weft.Jit(gradientOf(model)).Call(t.Context(), want["x"])
				wantError(t, err, weft.ErrUnsupported, `node "IdentityN"`, "custom gradient", words)
				if len(model.Vars()) > 0 {
					t.Errorf("the gradient has made state of %v", model.Vars())
				}
				return
			}
			check := func(what string, want weft.Tensor, fn func(g *weft.Graph, x weft.Tensor) weft.Tensor) {
				t.Helper()
				got, err := weft.Jit(fn).Call(t.Context(), in["x"])
				if err != nil {
					t.Fatalf("%s: %v", what, err)
				}
				wantClose(t, what, got, want)
			}
			check("the gradient", want["first"], gradientOf(model))
			check("the weight's gradient", want["w"], func(g *weft.Graph, x weft.Tensor) weft.Tensor {
				return weft.Grad(g, must(model.Weights(in))["w"], func(w weft.Tensor) weft.Tensor {
					return model.ApplyWeights(g, named{"w": w}, named{"x": x})["y"].Sin().Sum()
				})
			})
			if len(model.Vars()) == 0 {
				check("a lane's gradient", want["first"], func(g *weft.Graph, x weft.Tensor) weft.Tensor {
					return weft.Grad(g, weft.Stack(0, x.Mul(0.25), x), func(xs weft.Tensor) weft.Tensor {
						return weft.Vmap(g, xs, lossOf(g, model)).Sum()
					}).At(1)
				})
			}
			second := func(g *weft.Graph, x weft.Tensor) weft.Tensor {
				return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return gradientOf(model)(g, x).Square().Sum() })
			}
			if name == "rule_with_a_rule" {
				_, err := weft.Jit(second).Call(t.Context(), in["x"])
				wantError(t, err, weft.ErrUnsupported, "within another")
			} else if _, found := want["second"]; found {
				check("the second derivative", want["second"], second)
			}
		})
	}
}

func TestGradientsThatAGraphDefNames(t *testing.T) {
	square := function("square", "m:z:0", node("m", "Mul", "x", "x", floats))
	sum := strings.Replace(function("sum", "a:z:0", node("a", "AddV2", "x", "dy", floats)), "output_arg", `input_arg { name: "dy" } output_arg`, 1)
	library := "library {" + square + sum + ` gradient { function_name: "square" gradient_func: "sum" } }`
	gradient := func(y string) (weft.Tensor, error) {
		model := must(loadText(input("x")+y+library, tensorflow.WithFetches("y")))
		defer model.Close()
		return weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
			return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return model.Apply(g, named{"x": x})["y"].Mul(10) })
		}).Call(t.Context(), number(3))
	}
	for y, want := range map[string]float32{
		node("y", "square", "x"): 3 + 10,
		node("y", "Floor", "x", floats, `_gradient_op_type=s: "Identity"`): 10,
		node("y", "Square", "x", floats, `_gradient_op_type=s: "Square"`):  60,
	} {
		wantClose(t, y, must(gradient(y)), number(want))
	}
	for y, words := range map[string]string{
		node("y", "Relu", "x", floats, `_gradient_op_type=s: "GuidedRelu"`): "GuidedRelu",
		node("y", "PreventGradient", "x", floats, `message=s: "not twice"`): "not twice",
	} {
		_, err := gradient(y)
		wantError(t, err, weft.ErrUnsupported, `node "y"`, words)
	}
}

// A root that is masked out has the gradient 0 in TensorFlow, and where it is not masked the slope is still infinite.
func TestRootAtZero(t *testing.T) {
	model := must(loadText(input("x")+node("y", "Sqrt", "x", floats), tensorflow.WithFetches("y")))
	defer model.Close()
	both := must(weft.Jit(func(g *weft.Graph, in [2]weft.Tensor) [2]weft.Tensor {
		root := func(x weft.Tensor) weft.Tensor { return model.Apply(g, named{"x": x})["y"] }
		_, forward := weft.JVP(g, in[0], in[1], root)
		return [2]weft.Tensor{forward, weft.Grad(g, in[0], func(x weft.Tensor) weft.Tensor { return root(x).Mul(in[1]).Sum() })}
	}).Call(t.Context(), [2]weft.Tensor{weft.From([]float32{0, 0, -1, 4}), weft.From([]float32{0, 1, 0, 1})}))
	for _, got := range both {
		if text := got.String(); text != "[0 +Inf 0 0.25]" {
			t.Errorf("the derivative is %s", text)
		}
	}
}
