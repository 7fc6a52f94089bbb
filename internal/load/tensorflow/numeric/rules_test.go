package numeric

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
	"github.com/weft/weft/internal/testing/expect"
)

func TestEveryOpHasACase(t *testing.T) {
	untested := maps.Clone(allRules())
	for _, r := range recordings(t) {
		if r.Says == "" {
			delete(untested, r.Op)
		}
	}
	if len(untested) > 0 {
		t.Errorf("no case runs %v", slices.Sorted(maps.Keys(untested)))
	}
}

// Defaults come from the definitions, so a rule that reads each attribute has them all right.
func TestRulesAccountForEveryAttribute(t *testing.T) {
	for _, r := range recordings(t) {
		n := r.node(t)
		if allRules()[r.Op](n); len(n.Unread()) > 0 {
			t.Errorf("%s neither reads nor ignores %v", r.Op, n.Unread())
		}
	}
}

// example returns the first case of an op.
func example(t *testing.T, op string) (*node.Node, []*array.Array) {
	t.Helper()
	all := recordings(t)
	r := all[slices.IndexFunc(all, func(r recording) bool { return r.Op == op })]
	return r.node(t), ir.Each(r.Inputs, stored.array)
}

func TestUnimplementedAttributesAreRefusedAtLoad(t *testing.T) {
	text := func(s string) *pb.Attr { return &pb.Attr{Value: &pb.Attr_S{S: []byte(s)}} }
	yes := &pb.Attr{Value: &pb.Attr_B{B: true}}
	for _, c := range []struct {
		op, name string
		attr     *pb.Attr
		says     string
	}{
		{"MaxPool", "data_format", text("NCHW_VECT_C"), `data_format "NCHW_VECT_C"`},
		{"ScaleAndTranslate", "kernel_type", text("sinc"), `kernel_type "sinc"`},
		{"TridiagonalSolve", "perturb_singular", yes, "perturb_singular"},
		{"Relu", "from_a_later_version", yes, "attribute from_a_later_version"},
		{"Reshape", "T", &pb.Attr{Value: &pb.Attr_Type{Type: pb.DataType_DT_QINT8}}, "type qint8"},
		{"_FusedMatMul", "fused_ops", &pb.Attr{Value: &pb.Attr_List_{List: &pb.Attr_List{S: [][]byte{[]byte("Mish")}}}}, `fused op "Mish"`},
	} {
		n, inputs := example(t, c.op)
		n.Attr[c.name] = c.attr
		if _, _, err := load(n, inputs, none); !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: the error is %v, and should say %s", c.op, err, c.says)
		}
	}
}

// Each input in turn loses or gains an axis, is emptied, or has its integers made negative.
func TestBadInputsAreReportedAsSuch(t *testing.T) {
	t.Parallel()
	reshaped := func(a *array.Array, shape ...int) *array.Array {
		b := array.New(array.Of(a.DType, shape...))
		copy(b.Data, a.Data)
		return b
	}
	changes := []func(a *array.Array) *array.Array{
		func(a *array.Array) *array.Array { return reshaped(a) },
		func(a *array.Array) *array.Array { return reshaped(a, a.Shape[min(1, a.Rank()):]...) },
		func(a *array.Array) *array.Array { return reshaped(a, append([]int{2}, a.Shape...)...) },
		func(a *array.Array) *array.Array {
			return reshaped(a, append([]int{0}, a.Shape[min(1, a.Rank()):]...)...)
		},
		func(a *array.Array) *array.Array {
			return reshaped(a, slices.Concat(a.Shape[:max(a.Rank()-1, 0)], []int{0})...)
		},
		func(a *array.Array) *array.Array { return array.New(a.Type) },
		func(a *array.Array) *array.Array {
			a = a.Clone()
			for i := range a.Len() {
				a.SetFloat(i, -7)
			}
			return a
		},
	}
	seen := map[string]bool{}
	for _, r := range recordings(t) {
		if seen[r.Op] {
			continue
		}
		seen[r.Op] = true
		inputs, n := ir.Each(r.Inputs, stored.array), r.node(t)
		for i, input := range inputs {
			for _, change := range changes {
				changed := change(input)
				if _, err := outputsOf(n, ir.With(inputs, i, changed), 1, integers, weft.WithBackend(weft.Interpreter)); errors.Is(err, fault.ErrInternal) {
					t.Errorf("%s with %v for input %d: %v", r.Op, changed.Type, i, err)
				}
			}
		}
	}
}

func TestUnseededDrawsDifferAndFitTheirDistribution(t *testing.T) {
	const size = 20_000
	for op, want := range map[string]struct{ mean, variance float64 }{
		"RandomUniform": {0.5, 1.0 / 12}, "RandomStandardNormal": {0, 1}, "TruncatedNormal": {0, 0.7737},
	} {
		n, _ := example(t, op)
		delete(n.Attr, "seed")
		delete(n.Attr, "seed2")
		m, feeds, err := load(n, []*array.Array{array.From([]int32{size}, 1)}, integers)
		if err != nil {
			t.Fatal(err)
		}
		var draws [2][]float32
		for i := range draws {
			results, err := m.Call(t.Context(), feeds)
			if err != nil {
				t.Fatal(err)
			}
			draws[i] = weft.Data[float32](results["0"])
		}
		var mean, variance float64
		for _, x := range draws[1] {
			mean += float64(x) / size
			variance += math.Pow(float64(x)-want.mean, 2) / size
		}
		// The bounds are seven standard errors or more.
		if !expect.Near(mean, want.mean, 0.05*math.Sqrt(want.variance)) || !expect.Near(variance/want.variance, 1, 0.07) || slices.Equal(draws[0], draws[1]) {
			t.Errorf("%s has mean %v and variance %v, or repeats itself", op, mean, variance)
		}
	}
}

// Differentiating an op must give what TensorFlow's gradient op gives, at the kinks too.
func TestActivationsHaveTensorFlowsDerivatives(t *testing.T) {
	for _, op := range []string{"Relu", "Relu6", "LeakyRelu", "Softplus", "Softsign"} {
		gradient, inputs := example(t, op+"Grad")
		want, err := outputsOf(gradient, inputs, 1, none)
		if err != nil {
			t.Fatal(err)
		}
		m, feeds, err := load(node.New(&pb.Node{Op: op}), inputs[1:], none)
		if err != nil {
			t.Fatal(err)
		}
		got, err := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
			return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor {
				return m.Apply(g, map[string]weft.Tensor{"0": x})["0"].Mul(bridge.Tensor(inputs[0])).Sum()
			})
		}).Call(t.Context(), feeds["0"])
		if err != nil {
			t.Fatal(err)
		}
		if err := difference(array.From(weft.Data[float32](got), want[0].Shape...), want[0], recording{}); err != nil {
			t.Errorf("%s: %v", op, err)
		}
	}
}
