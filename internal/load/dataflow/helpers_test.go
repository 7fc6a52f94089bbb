package dataflow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/runner"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/testing/expect"
)

type (
	named   = map[string]weft.Tensor
	context = dataflow.Context
	values  = []dataflow.Value
	refs    = []dataflow.Ref
)

func ints(xs ...int32) weft.Tensor      { return weft.From(xs) }
func floats(xs ...float32) weft.Tensor  { return weft.From(xs) }
func i32(x int32) weft.Tensor           { return weft.Scalar(x) }
func tensor(v dataflow.Value) *ir.Value { return v.(*ir.Value) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// add appends a node of one output, named like its op in lower case.
func add(g *dataflow.Graph, op string, lower dataflow.Lowering, inputs ...dataflow.Ref) dataflow.Ref {
	return g.Add(dataflow.Node{Name: strings.ToLower(op), Op: op, Inputs: inputs, Outputs: 1, Lower: lower})[0]
}

func reshape(c *context)  { c.Return(c.ReshapeTo(c.In(0), c.Ints(c.In(1)))) }
func shape(c *context)    { c.Return(c.Vector(array.Int32, c.In(0).Shape)) }
func plus(c *context)     { c.Return(c.Add(c.In(0), c.In(1))) }
func positive(c *context) { c.Return(positives(c, c.In(0))) }

func positives(c *context, x *ir.Value) *ir.Value {
	return c.Take(x, 0, c.Positions(c.Gt(x, c.Scalar(x.DType, 0))))
}

// below is the condition that the first part of a loop's state is less than limit.
func below(c *context, limit *ir.Value) func(values) *ir.Value {
	return func(s values) *ir.Value { return c.Lt(tensor(s[0]), limit) }
}

// program makes a program with inputs a, b… of any shape, whose results are named 0, 1….
func program(dtypes []array.DType, build func(g *dataflow.Graph, in refs) refs, variables ...*model.Variable) dataflow.Program {
	p := dataflow.Program{Graph: dataflow.NewGraph("main"), Variables: variables}
	var in refs
	for i, dtype := range dtypes {
		in = append(in, p.Graph.Param())
		p.Inputs = append(p.Inputs, model.Port{Name: string(rune('a' + i)), Type: array.Of(dtype), AnyRank: true})
	}
	results := build(p.Graph, in)
	for i := range results {
		p.Outputs = append(p.Outputs, model.Port{Name: fmt.Sprint(i), AnyRank: true})
	}
	p.Graph.Return(results...)
	return p
}

// oneNode makes a program of one node, which takes all inputs.
func oneNode(dtypes []array.DType, outputs int, lower dataflow.Lowering, variables ...*model.Variable) dataflow.Program {
	return program(dtypes, func(g *dataflow.Graph, in refs) refs {
		return g.Add(dataflow.Node{Name: "only", Op: "Test", Inputs: in, Outputs: outputs, Lower: lower, Effect: true})
	}, variables...)
}

var (
	oneInt      = []array.DType{array.Int32}
	twoInts     = []array.DType{array.Int32, array.Int32}
	oneFloat    = []array.DType{array.Float32}
	floatAndInt = []array.DType{array.Float32, array.Int32}
)

func load(t testing.TB, p dataflow.Program, options ...weft.Option) *weft.Model {
	p.Compile = runner.Initializer(must(bridge.Config(options...)))
	m := must(bridge.NewModel(must(dataflow.New(p)), options...))
	t.Cleanup(m.Close)
	return m
}

// onBackends tests a program on the interpreter and on the default back end.
func onBackends(t *testing.T, build func() dataflow.Program, test func(t *testing.T, m *weft.Model)) {
	t.Run("interp", func(t *testing.T) { test(t, load(t, build(), weft.WithBackend(weft.Interpreter))) })
	t.Run("default", func(t *testing.T) { test(t, load(t, build())) })
}

func inputs(tensors ...weft.Tensor) named {
	in := named{}
	for i, x := range tensors {
		in[string(rune('a'+i))] = x
	}
	return in
}

func text(out named) string {
	var parts []string
	for i := range len(out) {
		parts = append(parts, strings.Fields(fmt.Sprint(out[fmt.Sprint(i)]))...)
	}
	return strings.ReplaceAll(strings.Join(parts, " "), "[ ", "[")
}

func gives(t *testing.T, m *weft.Model, want string, in ...weft.Tensor) {
	t.Helper()
	out, err := m.Call(t.Context(), inputs(in...))
	if got := text(out); err != nil || got != want {
		t.Errorf("on %v got %s and error %v, want %s", in, got, err, want)
	}
}

func fails(t *testing.T, m *weft.Model, kind error, want string, in ...weft.Tensor) {
	t.Helper()
	_, err := m.Call(t.Context(), inputs(in...))
	isError(t, err, kind, want)
}

var isError = expect.IsFault

// applied calls the model from within another function, where it cannot be cut.
func applied(t *testing.T, m *weft.Model, in ...weft.Tensor) (named, error) {
	return weft.Jit(m.Apply).Call(t.Context(), inputs(in...))
}

// isWhole checks that the model is one program, and returns its text.
func isWhole(t *testing.T, m *weft.Model, in ...weft.Tensor) string {
	t.Helper()
	p, err := weft.Jit(m.Apply).Compile(t.Context(), inputs(in...))
	if err != nil {
		t.Fatal(err)
	}
	return p.IR()
}

func needsCut(t *testing.T, m *weft.Model, want string, in ...weft.Tensor) {
	t.Helper()
	_, err := applied(t, m, in...)
	isError(t, err, weft.ErrUnsupported, want)
}

// compilesNothing checks that code finds all the programs that it needs in the cache.
func compilesNothing(t *testing.T, m *weft.Model, code func()) {
	t.Helper()
	before := m.Stats().Misses
	if code(); m.Stats().Misses != before {
		t.Errorf("%d more programs were compiled", m.Stats().Misses-before)
	}
}
