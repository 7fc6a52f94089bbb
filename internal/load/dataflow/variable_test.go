package dataflow_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

func written(name string, x float64) *model.Variable {
	return &model.Variable{Name: name, Initial: array.Scalar(array.Int32, x), Written: true}
}

func addTo(c *context, v *model.Variable, x *ir.Value) { c.Write(v, c.Add(c.Read(v), x)) }

func holds(t *testing.T, m *weft.Model, name, want string) {
	t.Helper()
	if got := m.Vars()[name].Value().String(); got != want {
		t.Errorf("%s holds %s, want %s", name, got, want)
	}
}

func TestVariablesKeepTheirState(t *testing.T) {
	onBackends(t, func() dataflow.Program {
		v, u := written("v", 1), written("u", 10)
		return oneNode(oneInt, 1, func(c *context) {
			addTo(c, v, c.In(0))
			addTo(c, v, c.In(0))
			c.Return(c.Add(c.Mul(c.Read(v), 2), c.Read(u)))
		}, written("unused", 0), u, v)
	}, func(t *testing.T, m *weft.Model) {
		gives(t, m, "20", i32(2))
		holds(t, m, "v", "5")
		m.Vars()["u"].Set(i32(0))
		if out, err := applied(t, m, i32(1)); err != nil || text(out) != "14" {
			t.Errorf("applied, it gives %v and error %v", out, err)
		}
		holds(t, m, "v", "7")
		if f := must(bridge.Trace(m, inputs(i32(0)))); len(f.Body.Params) != 3 || len(f.Body.Results) != 2 {
			t.Errorf("it takes %v and gives %v, want two variables in and one out", ir.Types(f.Body.Params), ir.Types(f.Body.Results))
		}
	})
}

func TestVariablesInLoopsAndBranches(t *testing.T) {
	for _, inCondition := range []bool{false, true} {
		onBackends(t, func() dataflow.Program {
			ticks, odd := written("ticks", 0), written("odd", 0)
			return oneNode(oneInt, 2, func(c *context) {
				one := c.Scalar(array.Int32, 1)
				c.Loop(nil, func(values) *ir.Value {
					if inCondition {
						c.Write(odd, c.Add(c.Read(odd), 0))
					}
					return c.Lt(c.Read(ticks), c.In(0))
				}, func(values) values {
					addTo(c, ticks, one)
					return c.Branch(c.Do(ir.Rem, c.Read(ticks), 2), just(), func() values { addTo(c, odd, one); return nil })
				})
				c.Return(c.Read(ticks), c.Read(odd))
			}, ticks, odd)
		}, func(t *testing.T, m *weft.Model) {
			gives(t, m, "5 3", i32(5))
			gives(t, m, "5 3", i32(2))
			gives(t, m, "8 4", i32(8))
			isWhole(t, m, i32(0))
		})
	}
}

func TestAFailedCallChangesNothingAcrossCuts(t *testing.T) {
	onBackends(t, func() dataflow.Program {
		calls, p, q := written("calls", 0), written("p", 1), written("q", 2)
		return oneNode(oneInt, 1, func(c *context) {
			addTo(c, calls, c.Scalar(array.Int32, 1))
			old := c.Read(p)
			c.Write(p, c.Read(q))
			c.Write(q, old)
			kept := positives(c, c.In(0))
			c.Check(c.Lt(kept, c.Scalar(array.Int32, 9)), "too large")
			c.Return(kept)
		}, calls, p, q)
	}, func(t *testing.T, m *weft.Model) {
		fails(t, m, weft.ErrAssertion, "too large", ints(9))
		holds(t, m, "calls", "0")
		var callers sync.WaitGroup
		for range 11 {
			callers.Go(func() { gives(t, m, "[1]", ints(1, 0)) })
		}
		callers.Wait()
		holds(t, m, "calls", "11")
		holds(t, m, "p", "2")
		holds(t, m, "q", "1")
	})
}

func TestUninitialisedVariables(t *testing.T) {
	onBackends(t, func() dataflow.Program {
		v := &model.Variable{Name: "v", Written: true}
		return oneNode(twoInts, 1, func(c *context) {
			c.ReturnValues(c.Branch(c.In(1),
				func() values { return values{c.Read(v)} },
				func() values { c.Write(v, c.In(0)); return values{c.Read(v)} },
				func() values { return values{c.Scalar(array.Bool, map[bool]float64{true: 1}[c.Initialized(v)])} })...)
		}, v)
	}, func(t *testing.T, m *weft.Model) {
		fails(t, m, weft.ErrInvalid, `the variable "v" is not initialised`, ints(1, 2), i32(0))
		gives(t, m, "false", ints(1, 2), i32(2))
		gives(t, m, "[1 2]", ints(1, 2), i32(1))
		gives(t, m, "true", ints(1, 2), i32(2))
		gives(t, m, "[1 2]", ints(7, 7), i32(0))
		fails(t, m, weft.ErrInvalid, "holds int32[2], and cannot change to int32[3]", ints(1, 2, 3), i32(1))
	})

	v := &model.Variable{Name: "v", Written: true}
	m := load(t, oneNode(oneInt, 1, func(c *context) { c.Write(v, c.In(0)); c.Return(c.Read(v)) }, v))
	gives(t, m, "[4]", ints(4))
	holds(t, m, "v", "[4]")
}

func TestInitAndVariablesThatAreOnlyRead(t *testing.T) {
	scale, count := &model.Variable{Name: "scale"}, &model.Variable{Name: "count", Written: true}
	p := oneNode(oneFloat, 1, func(c *context) {
		c.Return(c.Fold(ir.Add, c.Mul(c.Mul(c.In(0), c.Read(scale)), c.Read(scale)), nil))
	}, scale, count)
	p.Init = dataflow.NewGraph("init")
	p.Init.Add(dataflow.Node{Name: "init", Op: "Assign", Effect: true, Lower: func(c *context) {
		c.Write(scale, c.Add(c.Iota(array.Of(array.Float32, 2), 0), 2))
		c.Write(count, c.Scalar(array.Int32, 3))
	}})
	p.Init.Return()
	m, in := load(t, p), inputs(floats(1, 1))
	gives(t, m, "13", floats(1, 1))
	holds(t, m, "count", "3")
	weights := must(m.Weights(in))
	if got := fmt.Sprint(slices.Collect(maps.Keys(m.Vars())), weights); got != "[count] map[scale:[2 3]]" {
		t.Errorf("the variables and weights are %s", got)
	}
	gradient := weft.Jit(func(g *weft.Graph, w named) named {
		return weft.Grad(g, w, func(w named) weft.Tensor { return m.ApplyWeights(g, w, in)["0"] })
	})
	if got := fmt.Sprint(must(gradient.Call(t.Context(), weights))); got != "map[scale:[4 6]]" {
		t.Errorf("the gradient is %s", got)
	}

	thawed := must(must(bridge.Runner(m)).Source.Thaw([]string{"scale"}))
	if whole := must(thawed.Lower([]model.Input{{Type: array.Of(array.Float32, 2)}})); !slices.Equal(whole.Used, []*model.Variable{scale}) {
		t.Errorf("thawed, it uses %v", whole.Used)
	}
}

func TestLocalVariablesLastForOneCall(t *testing.T) {
	stack := &model.Variable{Name: "stack", Local: true}
	m := load(t, oneNode(oneInt, 1, func(c *context) {
		c.Loop(values{c.Scalar(array.Int32, 0)}, below(c, c.In(0)), func(s values) values {
			old, _ := c.Load(stack).(dataflow.Tuple)
			c.Store(stack, dataflow.Tuple{Items: slices.Concat(old.Items, s)})
			return values{c.Add(tensor(s[0]), 1)}
		})
		c.Return(c.Join(0, dataflow.Tensors(c.Load(stack).(dataflow.Tuple).Items), true))
	}, stack))
	gives(t, m, "[0 1 2 3]", i32(4))
	gives(t, m, "[0 1]", i32(2))
}

func TestOtherWeightsDecideAnew(t *testing.T) {
	gate := &model.Variable{Name: "gate", Initial: array.Scalar(array.Float32, 1)}
	m := load(t, oneNode(oneFloat, 1, func(c *context) {
		isOpen := c.Gt(c.Read(gate), c.Scalar(array.Float32, 0))
		c.ReturnValues(c.Branch(isOpen, just(c.In(0)), just(c.Mul(c.In(0), c.Read(gate))))...)
	}, gate))
	tuned := weft.Jit(func(g *weft.Graph, w named) named { return m.ApplyWeights(g, w, inputs(floats(5))) })
	for value, want := range map[float32]string{2: "[10]", -2: "[5]"} {
		if got := text(must(tuned.Call(t.Context(), named{"gate": weft.Scalar(value)}))); got != want {
			t.Errorf("with a gate of %v got %s, want %s", value, got, want)
		}
	}
}
