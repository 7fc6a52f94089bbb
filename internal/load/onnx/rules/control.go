package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("If", 1, branch)
	define("Loop", variadic, loop)
	define("Scan", variadic, scan)
}

func condition(c *dataflow.Context, v dataflow.Value) *ir.Value {
	x, isTensor := v.(*ir.Value)
	require(isTensor && x.DType == array.Bool, "the condition must be a bool tensor")
	return scalar(c, x)
}

func branch(n *node) dataflow.Lowering {
	then, otherwise := n.graph("then_branch", 0, len(n.Outputs)), n.graph("else_branch", 0, len(n.Outputs))
	return func(c *dataflow.Context) {
		c.ReturnValues(c.Branch(condition(c, c.Value(0)),
			func() []dataflow.Value { return c.Call(otherwise, nil) },
			func() []dataflow.Value { return c.Call(then, nil) })...)
	}
}

// The state of a Loop is its condition, and then the values that it carries.
func loop(n *node) dataflow.Lowering {
	carried := max(len(n.Inputs)-2, 0)
	require(len(n.Outputs) >= carried, "has %d outputs for %d carried values", len(n.Outputs), carried)
	body, stacks := n.graph("body", 2+carried, 1+len(n.Outputs)), len(n.Outputs) > carried
	return func(c *dataflow.Context) {
		state := append([]dataflow.Value{c.Scalar(array.Bool, 1)}, c.Values()[min(2, c.NumIn()):]...)
		if c.Value(1) != nil {
			state[0] = condition(c, c.Value(1))
		}
		limit := c.Integer(array.Int64, math.MaxInt64)
		if given := c.Optional(0); given != nil {
			limit = c.Convert(scalar(c, given), array.Int64)
		}
		trip := func(i *ir.Value, state []dataflow.Value) ([]dataflow.Value, []*ir.Value) {
			results := c.Call(body, append([]dataflow.Value{c.Convert(i, array.Int64)}, state...))
			next := append([]dataflow.Value{condition(c, results[0])}, results[1:1+carried]...)
			return next, dataflow.Tensors(results[1+carried:])
		}
		if stacks {
			goesOn, trips := func(state []dataflow.Value) *ir.Value { return state[0].(*ir.Value) }, open.Size{}
			if spelled := c.Lengths().Spelled(limit); spelled != nil {
				trips = spelled[0]
			}
			final, stacks, isOpen := c.CollectOpen(trips, state, goesOn, trip)
			if !isOpen {
				final, stacks = c.Collect(max(c.Int(limit), 0), state, goesOn, trip)
			}
			c.ReturnValues(append(final[1:], dataflow.Values(stacks)...)...)
			return
		}
		c.ReturnValues(c.LoopUpTo(limit, append([]dataflow.Value{c.Integer(array.Int64, 0)}, state...),
			func(state []dataflow.Value) *ir.Value {
				return c.Apply(ir.And, c.Compare(ir.LT, state[0].(*ir.Value), limit), state[1].(*ir.Value))
			},
			func(state []dataflow.Value) []dataflow.Value {
				i := state[0].(*ir.Value)
				next, _ := trip(i, state[1:])
				return append([]dataflow.Value{c.Add(i, 1)}, next...)
			})[2:]...)
	}
}

// scanner runs a Scan's body over its inputs.
type scanner struct {
	body                                                     *dataflow.Graph
	carried                                                  int
	inputAxes, inputDirections, outputAxes, outputDirections []int
}

func scan(n *node) dataflow.Lowering {
	batched, inputs, directions := n.Opset < 9, len(n.Inputs), "scan_input_directions"
	if batched {
		inputs, directions = inputs-1, "directions"
		if n.hasInput(0) {
			refuse("sequence_lens")
		}
	}
	scanned := n.count("num_scan_inputs", 0)
	carried := inputs - scanned
	stacked := len(n.Outputs) - carried
	require(carried >= 0 && stacked >= 0, "has too few inputs or outputs for num_scan_inputs")
	list := func(name string, length int) []int { return listOr(name, n.ints(name), length, 0) }
	s := scanner{
		body: n.graph("body", inputs, len(n.Outputs)), carried: carried,
		inputAxes: list("scan_input_axes", scanned), inputDirections: list(directions, scanned),
		outputAxes: list("scan_output_axes", stacked), outputDirections: list("scan_output_directions", stacked),
	}
	if !batched {
		return func(c *dataflow.Context) { c.Return(s.run(c, c.Ins())...) }
	}
	return func(c *dataflow.Context) {
		args := dataflow.Tensors(c.Values()[1:])
		c.Lengths().PinShapes("it scans a batch", args...)
		_, stacks := c.Collect(commonLength(args), nil, nil, func(i *ir.Value, _ []dataflow.Value) ([]dataflow.Value, []*ir.Value) {
			return nil, s.run(c, rows(c, args, i))
		})
		c.Return(stacks...)
	}
}

func commonLength(xs []*ir.Value) int {
	for _, x := range xs {
		require(x.Rank() > 0 && x.Shape[0] == xs[0].Shape[0], "the inputs to scan differ in length")
	}
	return xs[0].Shape[0]
}

func rows(c *dataflow.Context, xs []*ir.Value, i *ir.Value) []*ir.Value {
	taken := make([]*ir.Value, len(xs))
	for k, x := range xs {
		taken[k] = row(c, x, i)
	}
	return taken
}

func (s scanner) run(c *dataflow.Context, args []*ir.Value) []*ir.Value {
	directed := func(x *ir.Value, direction int) *ir.Value {
		if direction == 0 {
			return x
		}
		return c.Op(ir.Reverse, ir.AxisList{0}, x)
	}
	xs := slices.Clone(args[s.carried:])
	for k, x := range xs {
		xs[k] = directed(c.MoveAxis(x, compose.Axis(s.inputAxes[k], x.Rank()), 0), s.inputDirections[k])
	}
	trips := c.Dim(xs[0], 0)
	for _, x := range xs {
		if length := c.Dim(x, 0); length.IsComputed() || trips.IsComputed() {
			c.Lengths().Pin("it scans that axis", length, trips)
		} else if c.AnyOpen(xs...) {
			c.Lengths().Equate(length, trips, "the inputs to scan differ in length: %v and %v")
		}
	}
	trip := func(i *ir.Value, state []dataflow.Value) ([]dataflow.Value, []*ir.Value) {
		results := c.Call(s.body, slices.Concat(state, dataflow.Values(rows(c, xs, i))))
		return results[:s.carried], dataflow.Tensors(results[s.carried:])
	}
	final, stacks, isOpen := c.CollectOpen(trips, dataflow.Values(args[:s.carried]), nil, trip)
	if !isOpen {
		for _, x := range xs {
			c.Fix(x, 0)
		}
		final, stacks = c.Collect(commonLength(xs), dataflow.Values(args[:s.carried]), nil, trip)
	}
	results := dataflow.Tensors(final)
	for k, y := range stacks {
		results = append(results, c.MoveAxis(directed(y, s.outputDirections[k]), 0, compose.Axis(s.outputAxes[k], y.Rank())))
	}
	return results
}
