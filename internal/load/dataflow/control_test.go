package dataflow_test

import (
	gocontext "context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

func just(v ...dataflow.Value) func() values { return func() values { return v } }

func TestBranches(t *testing.T) {
	alike := func() dataflow.Program {
		return oneNode(twoInts, 2, func(c *context) {
			branch := func(by float64) func() values {
				return func() values { return values{c.Mul(c.In(0), by), c.Vector(array.Int32, []int{1, -1})} }
			}
			out := c.Branch(c.In(1), branch(2), branch(3), branch(4))
			c.Return(tensor(out[0]), c.ReshapeTo(c.In(0), c.Ints(tensor(out[1]))))
		})
	}
	onBackends(t, alike, func(t *testing.T, m *weft.Model) {
		gives(t, m, "[3 6] [[1 2]]", ints(1, 2), i32(1))
		gives(t, m, "[4 8] [[1 2]]", ints(1, 2), i32(-1))
		isWhole(t, m, ints(1, 2), i32(0))
	})

	unlike := func() dataflow.Program {
		return oneNode(twoInts, 1, func(c *context) {
			c.ReturnValues(c.Branch(c.In(1), just(c.In(0)),
				func() values { return values{c.Concat(0, c.In(0), c.In(0))} },
				func() values { return values{positives(c, c.In(0))} },
				func() values { return values{c.ReshapeTo(c.In(0), []int{5})} })...)
		})
	}
	onBackends(t, unlike, func(t *testing.T, m *weft.Model) {
		gives(t, m, "[1 0]", ints(1, 0), i32(0))
		gives(t, m, "[1 0 1 0]", ints(1, 0), i32(1))
		gives(t, m, "[1]", ints(1, 0), i32(2))
		fails(t, m, weft.ErrInvalid, "do not fill", ints(1, 0), i32(9))
		needsCut(t, m, "its branches cannot be compiled as one", ints(1, 0), i32(0))
	})

	known := load(t, oneNode(oneInt, 1, func(c *context) {
		isScalar := c.Eq(c.Integer(array.Int32, int64(c.In(0).Rank())), c.Integer(array.Int32, 0))
		c.ReturnValues(c.Branch(isScalar, func() values { return values{c.SliceAxis(c.In(0), 0, 0, 1)} }, just(c.In(0)))...)
	}))
	gives(t, known, "5", i32(5))
	gives(t, known, "[6]", ints(6, 7))
	isWhole(t, known, i32(5))
}

func TestALoopKeepsWhatItPassesOnKnown(t *testing.T) {
	onBackends(t, func() dataflow.Program {
		return oneNode(twoInts, 2, func(c *context) {
			start := values{c.Scalar(array.Int32, 0), c.In(0), c.Vector(array.Int32, []int{2, 1}), "a tag", dataflow.Tuple{Items: values{dataflow.Blank{}}}}
			end := c.Loop(start, below(c, c.In(1)), func(s values) values {
				x := c.Mul(tensor(s[1]), 2)
				return values{c.Add(tensor(s[0]), 1), x, s[2], s[3], dataflow.Tuple{Items: values{c.ReshapeTo(x, c.Ints(tensor(s[2])))}}}
			})
			c.ReturnValues(end[1], end[4].(dataflow.Tuple).Items[0])
		})
	}, func(t *testing.T, m *weft.Model) {
		gives(t, m, "[8 16] [[8] [16]]", ints(1, 2), i32(3))
		gives(t, m, "[1 2] [[0] [0]]", ints(1, 2), i32(0))
		isWhole(t, m, ints(1, 2), i32(3))
	})
}

func TestACountedLoopIsAScan(t *testing.T) {
	m := load(t, oneNode(oneFloat, 2, func(c *context) {
		end := c.Loop(values{c.Scalar(array.Int32, 0), c.Scalar(array.Int64, 1), c.In(0)}, func(s values) *ir.Value {
			return c.And(below(c, c.Scalar(array.Int32, 100))(s), c.Ge(c.Scalar(array.Int64, 5), tensor(s[1])))
		}, func(s values) values {
			return values{c.Add(tensor(s[0]), 1), c.Add(tensor(s[1]), 2), c.Mul(tensor(s[2]), c.In(0))}
		})
		c.Return(tensor(end[2]), c.Iota(array.Of(array.Int32, c.Int(tensor(end[0]))), 0))
	}))
	gives(t, m, "[16] [0 1 2]", floats(2))
	gradients := weft.Jit(func(g *weft.Graph, xs weft.Tensor) weft.Tensor {
		return weft.Vmap(g, xs, func(x weft.Tensor) weft.Tensor {
			return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return m.Apply(g, inputs(x))["0"] })
		})
	})
	if got := fmt.Sprint(weft.Data[float32](must(gradients.Call(t.Context(), floats(1, 2))))); got != "[4 32]" {
		t.Errorf("the gradients of x⁴ are %s", got)
	}
}

func TestALoopWhoseStateGrows(t *testing.T) {
	grow := func(limit func(*context) *ir.Value) func() dataflow.Program {
		return func() dataflow.Program {
			return oneNode(twoInts, 1, func(c *context) {
				c.ReturnValues(c.Loop(values{c.Scalar(array.Int32, 0), c.In(0)}, below(c, limit(c)), func(s values) values {
					return values{c.Add(tensor(s[0]), 1), c.Concat(0, tensor(s[1]), c.Reshape(tensor(s[0]), 1))}
				})[1])
			})
		}
	}
	onBackends(t, grow(func(c *context) *ir.Value { return c.In(1) }), func(t *testing.T, m *weft.Model) {
		gives(t, m, "[9 0 1 2 3]", ints(9), i32(4))
		gives(t, m, "[9]", ints(9), i32(0))
		needsCut(t, m, "its state is by turns int32[1] and int32[2]", ints(9), i32(4))
	})
	unrolled := load(t, grow(func(c *context) *ir.Value { return c.Scalar(array.Int32, 3) })())
	gives(t, unrolled, "[9 0 1 2]", ints(9), i32(0))
	isWhole(t, unrolled, ints(9), i32(0))
}

// The outer loop calls a graph that captures the input and has a loop that cuts.
func TestCutsWithinLoopsAndCalls(t *testing.T) {
	onBackends(t, func() dataflow.Program {
		return program(twoInts, func(g *dataflow.Graph, in refs) refs {
			body := g.Nested("body")
			i, total := body.Param(), body.Param()
			body.Return(add(body, "Next", func(c *context) { c.Return(c.Add(c.In(0), 1)) }, i), add(body, "Twice", func(c *context) {
				c.ReturnValues(c.Loop(values{c.Scalar(array.Int32, 0), c.In(0)}, below(c, c.Scalar(array.Int32, 2)), func(s values) values {
					return values{c.Add(tensor(s[0]), 1), c.Add(tensor(s[1]), c.Fold(ir.Add, positives(c, c.In(1)), nil))}
				})[1])
			}, total, in[0]))
			return g.Add(dataflow.Node{Name: "loop", Op: "While", Inputs: in[1:], Outputs: 2, Graphs: []*dataflow.Graph{body}, Lower: func(c *context) {
				zero := c.Scalar(array.Int32, 0)
				c.ReturnValues(c.Loop(values{zero, zero}, below(c, c.In(0)), func(s values) values { return c.Call(body, s) })...)
			}})
		})
	}, func(t *testing.T, m *weft.Model) {
		gives(t, m, "6 48", ints(1, -2, 3), i32(6))
		compilesNothing(t, m, func() { gives(t, m, "500 9000", ints(4, 5, 0), i32(500)) })
		gives(t, m, "0 0", ints(1, -2, 3), i32(0))
		needsCut(t, m, `it holds node "twice" (Twice)`, ints(1), i32(1))
	})
}

func TestAnEndlessLoopEndsWithItsContext(t *testing.T) {
	m := load(t, oneNode(oneInt, 1, func(c *context) {
		c.ReturnValues(c.Loop(c.Values(), func(values) *ir.Value { return c.Scalar(array.Bool, 1) }, func(s values) values {
			return values{c.Reshape(tensor(s[0]), ir.Repeat(1, 1-tensor(s[0]).Rank())...)}
		})...)
	}))
	ctx, cancel := gocontext.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := m.Call(ctx, inputs(i32(1)))
	isError(t, err, gocontext.DeadlineExceeded, "")
}

func TestCollect(t *testing.T) {
	collect := func(trips int, cond func(*context) func(values) *ir.Value, row func(c *context, x *ir.Value) *ir.Value) func() dataflow.Program {
		return func() dataflow.Program {
			return oneNode(oneInt, 2, func(c *context) {
				end, stacks := c.Collect(trips, values{c.Scalar(array.Int32, 0)}, cond(c), func(i *ir.Value, s values) (values, []*ir.Value) {
					return values{c.Add(tensor(s[0]), 2)}, []*ir.Value{row(c, c.Reshape(i, 1))}
				})
				c.Return(tensor(end[0]), c.Reshape(stacks[0], stacks[0].Len()))
			})
		}
	}
	always := func(*context) func(values) *ir.Value { return nil }
	belowInput := func(c *context) func(values) *ir.Value { return below(c, c.In(0)) }
	belowSix := func(c *context) func(values) *ir.Value { return below(c, c.Scalar(array.Int32, 6)) }
	itself := func(_ *context, x *ir.Value) *ir.Value { return x }
	cutting := func(c *context, x *ir.Value) *ir.Value { return positives(c, c.Add(x, c.In(0))) }
	upTo := func(n int) string { return fmt.Sprint(2*n, ir.Axes(n)) }

	for want, build := range map[string]func() dataflow.Program{
		upTo(0): collect(0, always, itself), upTo(40): collect(40, always, itself),
		upTo(2): collect(2, belowSix, itself), upTo(3): collect(-1, belowSix, itself),
	} {
		onBackends(t, build, func(t *testing.T, m *weft.Model) {
			gives(t, m, want, i32(0))
			isWhole(t, m, i32(0))
		})
	}
	onBackends(t, collect(50, belowInput, itself), func(t *testing.T, m *weft.Model) {
		for _, n := range []int{0, 1, 16, 17, 49, 50, 70} {
			gives(t, m, upTo(min(n, 50)), i32(int32(2*n)))
		}
		needsCut(t, m, "the number of its trips", i32(4))
	})
	onBackends(t, collect(-1, belowInput, cutting), func(t *testing.T, m *weft.Model) {
		gives(t, m, "6 [5 6 7]", i32(5))
		out := must(m.Call(t.Context(), inputs(i32(40))))
		if got := text(out); !strings.HasPrefix(got, "40 [40 41") || !strings.HasSuffix(got, "58 59]") {
			t.Errorf("got %s", got)
		}
	})
	fails(t, load(t, collect(3, always, cutting)()), weft.ErrInvalid, "differ from trip to trip", i32(0))
}
