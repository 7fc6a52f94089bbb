package dataflow_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/emit/export"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/stablehlo"
)

func TestShapeArithmeticIsFolded(t *testing.T) {
	m := load(t, program(oneInt, func(g *dataflow.Graph, in refs) refs {
		dims := add(g, "Shape", shape, in[0])
		flipped := add(g, "Flip", func(c *context) { c.Return(c.Op(ir.Reverse, ir.AxisList{0}, c.In(0))) }, dims)
		return refs{add(g, "Reshape", reshape, in[0], flipped), dims, g.Const(array.Scalar(array.Int32, 7))}
	}))
	x := weft.From([]int32{1, 2, 3, 4, 5, 6}, 2, 3)
	gives(t, m, "[[1 2] [3 4] [5 6]] [2 3] 7", x)
	if code := isWhole(t, m, x); strings.Contains(code, "reverse") {
		t.Errorf("arithmetic on shapes is left in\n%s", code)
	}
}

func reshaping() dataflow.Program {
	return program(floatAndInt, func(g *dataflow.Graph, in refs) refs {
		once := add(g, "Reshape", reshape, in[0], in[1])
		return refs{add(g, "Add", plus, once, add(g, "Again", reshape, in[0], in[1]))}
	})
}

func TestAShapeThatIsAnInput(t *testing.T) {
	x := floats(1, 2, 3, 4)
	onBackends(t, reshaping, func(t *testing.T, m *weft.Model) {
		must(m.Compile(t.Context(), inputs(x, ints(0, 0))))
		gives(t, m, "[[2 4] [6 8]]", x, ints(2, 2))
		gives(t, m, "[[2 4 6 8]]", x, ints(1, -1))
		if got := m.Stats().Programs; got != 3 {
			t.Errorf("there are %d pieces, want the first and one for each shape", got)
		}
		compilesNothing(t, m, func() { gives(t, m, "[[0 2] [0 2]]", floats(0, 1, 0, 1), ints(2, 2)) })
		fails(t, m, weft.ErrInvalid, `node "reshape": Reshape: 4 elements do not fill the shape [3] (inputs: float32[4], int32[1])`, x, ints(3))
		fails(t, m, weft.ErrInvalid, `missing input "b"`, x)
		needsCut(t, m, `node "reshape": Reshape: it needs the elements of input 1`, x, ints(2, 2))

		gradient := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
			return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return m.Apply(g, inputs(x, ints(2, 2)))["0"].Sum() })
		})
		if got := fmt.Sprint(must(gradient.Call(t.Context(), x))); got != "[2 2 2 2]" {
			t.Errorf("with a concrete shape the gradient is %s", got)
		}
		m.Close()
		fails(t, m, weft.ErrInvalid, "closed", x, ints(2, 2))
	})
}

func TestASampleFixesAShapeButNotData(t *testing.T) {
	m, sample := load(t, reshaping()), inputs(floats(1, 2), ints(2, 1))
	f := must(must(bridge.Runner(m)).Whole(sample)).Func
	e := must(compiler.Compile(f, compiler.Options{}))
	defer e.Close()
	run := func(dims ...int32) error {
		return e.Run(t.Context(), [][]byte{make([]byte, 8), array.From(dims, 2).Data}, [][]byte{make([]byte, 8)})
	}
	if err := run(2, 1); err != nil {
		t.Error(err)
	}
	isError(t, run(1, 2), weft.ErrAssertion, `input "b" is [1 2], but decides a shape and was fixed at [2 1]`)

	isError(t, stablehlo.ExportModel(io.Discard, m, sample), weft.ErrUnsupported, `input "b" decides a shape`)

	_, err := bridge.Trace(load(t, oneNode(oneInt, 1, positive)), inputs(ints(1, 0)))
	isError(t, err, weft.ErrUnsupported, "the size of its result depends on a value computed from input 0")
}

func TestSizesThatDependOnData(t *testing.T) {
	weights := array.From(make([]float32, 600), 20, 30)
	build := func() dataflow.Program {
		return program(oneInt, func(g *dataflow.Graph, in refs) refs {
			turned := add(g, "Transpose", func(c *context) { c.Return(c.Permute(c.In(0), nil)) }, g.Const(weights))
			doubled := add(g, "Add", plus, in[0], in[0])
			first := add(g, "First", positive, in[0])
			second := add(g, "Second", func(c *context) { c.Return(positives(c, c.Sub(c.In(0), 2))) }, first)
			total := add(g, "Total", func(c *context) { c.Return(c.Fold(ir.Add, c.In(0), nil)) }, turned)
			return refs{first, second, doubled, in[0], total}
		})
	}
	onBackends(t, build, func(t *testing.T, m *weft.Model) {
		gives(t, m, "[1 3] [1] [2 -4 6] [1 -2 3] 0", ints(1, -2, 3))
		gives(t, m, "[] [] [0 -4] [0 -2] 0", ints(0, -2))
		gives(t, m, "[] [] [] [] 0", ints())
		compilesNothing(t, m, func() { gives(t, m, "[9 2] [7] [0 18 4] [0 9 2] 0", ints(0, 9, 2)) })
		x := []int32{1, 2, 3}
		out := must(m.Call(t.Context(), inputs(weft.From(x))))
		if x[0] = 5; weft.Data[int32](out["3"])[0] != 1 {
			t.Error("a result shares memory with an input")
		}
	})

	var pieces []*ir.Func
	runner := must(dataflow.New(build())).Pieces(8, func(f *ir.Func) (model.Executable, error) {
		pieces = append(pieces, f)
		return compiler.Compile(f, compiler.Options{})
	}, true)
	defer runner.Close()
	must(runner.Run(t.Context(), []*array.Array{array.From([]int32{3, 4}, 2)}))
	if got := fmt.Sprint(runner.Cuts()); !strings.HasPrefix(got, `[node "first" (First): the size`) || !strings.Contains(got, `node "second"`) {
		t.Errorf("the cuts are %s", got)
	}
	if stored := new(model.Pure).Weights(&model.Whole{Func: pieces[len(pieces)-1]}); len(stored) != 1 || stored[0].Value.Literal() != weights {
		t.Errorf("the last piece holds %v, want the weights themselves", stored)
	}
}

func TestServingManyShapes(t *testing.T) {
	m := load(t, oneNode(oneInt, 1, positive), weft.WithCacheSize(2))
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for n := 1; n < 40; n++ {
				x := make([]int32, n)
				x[caller%n] = 7
				gives(t, m, "[7]", weft.From(x))
			}
		})
	}
	callers.Wait()
	if stats := m.Stats(); stats.Programs > 16 || stats.Evictions == 0 {
		t.Errorf("the cache is not bounded: %+v", stats)
	}
}

func TestChecks(t *testing.T) {
	checked := func() dataflow.Program {
		return oneNode(oneInt, 1, func(c *context) {
			c.Check(c.Lt(c.In(0), c.Scalar(array.Int32, 3)), "%v is not below %d", c.In(0), 3)
			c.Return(c.In(0))
		})
	}
	onBackends(t, checked, func(t *testing.T, m *weft.Model) {
		gives(t, m, "[1 2]", ints(1, 2))
		fails(t, m, weft.ErrAssertion, `node "only": Test: [1 5] is not below 3`, ints(1, 5))
	})
	if _, err := export.StableHLO(must(bridge.Trace(load(t, checked()), inputs(ints(1))))); err != nil {
		t.Errorf("a check keeps the model from being exported: %v", err)
	}
}

func TestUnsupportedOpsAreListedTogether(t *testing.T) {
	_, err := dataflow.New(program(oneInt, func(g *dataflow.Graph, in refs) refs {
		add(g, "Unused", nil, in[0])
		inner := g.Nested("inner")
		inner.Return(add(inner, "Strings", nil, in[0]))
		outs := g.Add(dataflow.Node{Name: "r", Op: "Resize", Refusal: `mode "odd"`, Outputs: 1, Graphs: []*dataflow.Graph{inner}})
		return append(outs, g.Add(dataflow.Node{Name: "s", Op: "Strings", Outputs: 1})...)
	}))
	isError(t, err, weft.ErrUnsupported, "Resize (mode \"odd\") at \"r\"\n  Strings at \"strings\", \"s\"")
	if listed, ok := errors.AsType[*dataflow.Unsupported](err); !ok || len(listed.Ops) != 2 {
		t.Errorf("got %v, want a list of two ops", err)
	}
}

func TestPorts(t *testing.T) {
	p := oneNode(twoInts, 1, plus)
	p.Inputs[0] = model.Port{Name: "a", Type: array.Of(array.Int32, array.Open), Dims: []string{"batch"}}
	p.Inputs[1].Default = array.Scalar(array.Int32, 10)
	m := load(t, p)
	gives(t, m, "[11 12]", ints(1, 2))
	gives(t, m, "[2 3]", ints(1, 2), i32(1))
	fails(t, m, weft.ErrInvalid, "want int32[batch]", i32(1))
	if ports := m.Inputs(); ports[0].DimNames[0] != "batch" || ports[0].Optional || !ports[1].Optional || !ports[1].AnyRank {
		t.Errorf("the inputs are %+v", ports)
	}
}

func TestALoweringThatPanicsNamesItsNode(t *testing.T) {
	fails(t, load(t, oneNode(oneInt, 1, func(c *context) { c.Return(c.Ins()[3]) })), weft.ErrInternal, `node "only": Test`, i32(1))
}

// BenchmarkSpecialize lowers 700 nodes, of which a third are arithmetic on shapes.
func BenchmarkSpecialize(b *testing.B) {
	m := must(dataflow.New(program(oneFloat, func(g *dataflow.Graph, in refs) refs {
		x, weights := in[0], g.Const(array.New(array.Of(array.Float32, 384, 384)))
		for range 100 {
			dims := add(g, "Add", plus, add(g, "Shape", shape, x), g.Const(array.Scalar(array.Int32, 0)))
			y := add(g, "MatMul", func(c *context) { c.Return(c.MatMul(c.In(0), c.In(1))) }, x, weights)
			y = add(g, "Softmax", func(c *context) { c.Return(c.Softmax(c.In(0), -1, false)) }, y)
			x = add(g, "Reshape", reshape, add(g, "Add", plus, add(g, "Add", plus, x, y), y), dims)
		}
		return refs{x}
	})))
	for b.Loop() {
		must(model.Specialize(m, []array.Type{array.Of(array.Float32, 1, 128, 384)}))
	}
}

func BenchmarkCutCall(b *testing.B) {
	m, in := load(b, oneNode(oneInt, 1, positive)), inputs(ints(1, 0, 3))
	var out named
	for b.Loop() {
		if err := m.CallInto(b.Context(), in, &out); err != nil {
			b.Fatal(err)
		}
	}
}

func TestPackedWeightsOutliveCollections(t *testing.T) {
	const width = 512
	weights := array.From(ir.Repeat(float32(1), width*width), width, width)
	m := load(t, program(oneFloat, func(g *dataflow.Graph, in refs) refs {
		return refs{add(g, "MatMul", func(c *context) { c.Return(c.Fold(ir.Max, c.MatMul(c.In(0), c.In(1)), nil)) }, in[0], g.Const(weights))}
	}), weft.WithCacheSize(1))
	for _, rows := range []int{32, 32, 33, 34, 34} {
		x := weft.Ones(weft.Float32, rows, width)
		gives(t, m, "512", x)
		runtime.GC()
		if code := must(m.Compile(t.Context(), inputs(x))).IR(); !strings.Contains(code, "dot_general") {
			t.Errorf("the program's IR is lost: %.200s", code)
		}
	}
}
