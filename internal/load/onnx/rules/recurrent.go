package rules

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("RNN", 6, recurrent(cell{gates: 1, states: 1, curves: []string{"Tanh"}, step: rnnStep}))
	define("GRU", 6, func(n *node) dataflow.Lowering {
		step := gruStep(n.flag("linear_before_reset", false))
		return recurrent(cell{gates: 3, states: 1, curves: []string{"Sigmoid", "Tanh"}, step: step})(n)
	})
	define("LSTM", 8, lstm(false))
	defineFused("DynamicQuantizeLSTM", 12, lstm(true))
}

func lstm(quantizes bool) rule {
	return func(n *node) dataflow.Lowering {
		step := lstmStep(n.flag("input_forget", false))
		return recurrent(cell{gates: 4, states: 2, curves: []string{"Sigmoid", "Tanh", "Tanh"}, step: step, quantizes: quantizes})(n)
	}
}

// cell is a kind of recurrent op.
type cell struct {
	gates, states int
	curves        []string // the default activations
	step          step
	quantizes     bool // the weights are transposed integers, and what they multiply is quantised dynamically
}

// product multiplies the last axis of x by the weights of some gates.
type product func(x *ir.Value, first, count int) *ir.Value

// step gives the next state, whose first part is the output, from the product of the input and its weights.
type step func(d *direction, x *ir.Value, state []*ir.Value) []*ir.Value

type function func(c *dataflow.Context, x *ir.Value) *ir.Value

// direction is one pass over the sequence.
type direction struct {
	*dataflow.Context
	index, of       int // which of how many directions it is
	hidden          int
	recurrence      product
	bias, peepholes *ir.Value // of the state
	curves          []function
	clip            float64
}

// gates takes some of the gates that lie one after another on an axis.
func (d *direction) gates(x *ir.Value, axis, first, count int) *ir.Value {
	if x == nil {
		return nil
	}
	return d.SliceAxis(x, axis, first*d.hidden, (first+count)*d.hidden)
}

// recur multiplies a state by the weights of some gates, and adds their bias.
func (d *direction) recur(h *ir.Value, first, count int) *ir.Value {
	return onto(d.Context, ir.Add, d.recurrence(h, first, count), d.gates(d.bias, 0, first, count))
}

// own takes this direction's part of an input that has so many elements for each direction. It passes nil on.
func (d *direction) own(x *ir.Value, what string, shape ...int) *ir.Value {
	if shaped(x, what, slices.Concat([]int{d.of}, shape)...) == nil {
		return nil
	}
	return wide(d.Context, d.Item(x, 0, d.index))
}

// weights gives the product with input 1, which is W, or with input 2, which is R.
func (d *direction) weights(kind cell, input, terms int) product {
	c, what, width := d.Context, map[int]string{1: "W", 2: "R"}[input], kind.gates*d.hidden
	if !kind.quantizes {
		w := d.own(c.In(input), what, width, terms)
		return func(x *ir.Value, first, count int) *ir.Value {
			return dot(c, x, x.Rank()-1, d.gates(w, 0, first, count), 1)
		}
	}
	codes := c.Item(shaped(c.In(input), what, d.of, terms, width), 0, d.index)
	parameter := func(input int) *ir.Value {
		if c.In(input).Rank() == 1 {
			return d.own(c.In(input), "a scale or zero point of "+what)
		}
		return d.own(c.In(input), "a scale or zero point of "+what, width)
	}
	w := quantized{codes, parameter(6 + 2*input), parameter(7 + 2*input)}
	return func(x *ir.Value, first, count int) *ir.Value {
		return d.gates(scaledMatMul(c, quantizeDynamically(c, x), w), x.Rank()-1, first, count)
	}
}

func (d *direction) activate(curve int, x *ir.Value) *ir.Value {
	if !math.IsInf(d.clip, 1) {
		x = d.Clamp(x, -d.clip, d.clip)
	}
	return d.curves[curve](d.Context, x)
}

func rnnStep(d *direction, x *ir.Value, state []*ir.Value) []*ir.Value {
	return []*ir.Value{d.activate(0, d.Apply(ir.Add, x, d.recur(state[0], 0, 1)))}
}

func gruStep(resetsAfter bool) step {
	return func(d *direction, x *ir.Value, state []*ir.Value) []*ir.Value {
		h, together := state[0], 2
		if resetsAfter {
			together = 3
		}
		recurred := d.recur(h, 0, together)
		gate := func(i int) *ir.Value {
			return d.activate(0, d.Apply(ir.Add, d.gates(x, 1, i, 1), d.gates(recurred, 1, i, 1)))
		}
		update, reset := gate(0), gate(1)
		var kept *ir.Value
		if resetsAfter {
			kept = d.Apply(ir.Mul, reset, d.gates(recurred, 1, 2, 1))
		} else {
			kept = d.recur(d.Apply(ir.Mul, reset, h), 2, 1)
		}
		fresh := d.activate(1, d.Apply(ir.Add, d.gates(x, 1, 2, 1), kept))
		return []*ir.Value{d.Apply(ir.Add, d.Apply(ir.Mul, affine(d.Context, update, -1, 1), fresh), d.Apply(ir.Mul, update, h))}
	}
}

func lstmStep(coupled bool) step {
	return func(d *direction, x *ir.Value, state []*ir.Value) []*ir.Value {
		all := d.Apply(ir.Add, x, d.recur(state[0], 0, 4))
		gate := func(i int, memory *ir.Value) *ir.Value {
			x := d.gates(all, 1, i, 1)
			if d.peepholes != nil {
				x = d.Apply(ir.Add, x, d.Mul(memory, d.gates(d.peepholes, 0, i, 1)))
			}
			return d.activate(0, x)
		}
		input, forget := gate(0, state[1]), gate(2, state[1])
		if coupled {
			forget = affine(d.Context, input, -1, 1)
		}
		memory := d.Apply(ir.Add, d.Apply(ir.Mul, forget, state[1]), d.Apply(ir.Mul, input, d.activate(1, d.gates(all, 1, 3, 1))))
		return []*ir.Value{d.Apply(ir.Mul, gate(1, memory), d.curves[2](d.Context, memory)), memory}
	}
}

// namedCurve finds an activation whatever the case of its name. It takes its parameters from the front of lists.
func namedCurve(name string, parameters ...*[]float64) function {
	known := maps.Clone(activations)
	known["Affine"] = activation{affine, alphaAndBeta, [2]float64{1, 0}}
	known["Clip"] = activation{clipped, alphaAndBeta, [2]float64{math.Inf(-1), math.Inf(1)}}
	known["ScaledTanh"] = activation{func(c *dataflow.Context, x *ir.Value, alpha, beta float64) *ir.Value {
		return c.Scale(c.Apply(ir.Tanh, c.Scale(x, beta)), alpha)
	}, alphaAndBeta, [2]float64{1, 1}}
	for candidate, a := range known {
		if !strings.EqualFold(candidate, name) {
			continue
		}
		p := a.defaults
		for i, list := range parameters[:len(a.attributes)] {
			if len(*list) > 0 {
				p[i], *list = (*list)[0], (*list)[1:]
			}
		}
		return func(c *dataflow.Context, x *ir.Value) *ir.Value { return a.curve(c, x, p[0], p[1]) }
	}
	refuse("activation %q", name)
	return nil
}

// curvesOf gives the activations of each direction.
func curvesOf(n *node, defaults []string, directions int) [][]function {
	names, alphas, betas := n.texts("activations"), n.floats("activation_alpha"), n.floats("activation_beta")
	if len(names) == 0 {
		names = slices.Repeat(defaults, directions)
	}
	require(len(names) == len(defaults)*directions || len(names) == 2*len(defaults), "has %d activations", len(names))
	curves := make([]function, len(names))
	for i, name := range names {
		curves[i] = namedCurve(name, &alphas, &betas)
	}
	return slices.Collect(slices.Chunk(curves, len(defaults)))
}

func recurrent(kind cell) rule {
	return func(n *node) dataflow.Lowering {
		reverses := map[string][]bool{"forward": {false}, "reverse": {true}, "bidirectional": {false, true}}[n.choice("direction", "forward", "reverse", "bidirectional")]
		curves, clip := curvesOf(n, kind.curves, len(reverses)), n.float("clip", math.Inf(1))
		batchFirst, declared := n.option("layout", 0, 1) == 1, n.int("hidden_size", 0)
		return func(c *dataflow.Context) {
			swapped := func(x *ir.Value) *ir.Value {
				if batchFirst && x != nil && x.Rank() == 3 {
					return c.Transpose(x, 1, 0, 2)
				}
				return x
			}
			c.Lengths().PinShapes("it is a dimension of the weights", c.In(1), c.In(2), c.Optional(3), c.Optional(7))
			x, hidden := swapped(wide(c, ranked(c, 0, 3))), ranked(c, 2, 3).Shape[2]
			if kind.quantizes {
				hidden = c.In(2).Shape[1]
			}
			require(declared == 0 || declared == hidden, "hidden_size is %d, but the weights have %d", declared, hidden)
			c.Fix(x, 2)
			batch, width := c.Dim(x, 1), kind.gates*hidden
			lengths := sized(c, c.Optional(4), "sequence_lens", batch)
			if lengths != nil {
				checkSizes(c, "sequence length", lengths, open.Size{}, c.Dim(x, 0))
			}
			outputs := make([][]*ir.Value, 1+kind.states)
			for i, reverse := range reverses {
				d := &direction{Context: c, index: i, of: len(reverses), hidden: hidden, curves: curves[i], clip: clip}
				bias := d.own(c.Optional(3), "B", 2*width)
				d.recurrence, d.peepholes = d.weights(kind, 2, hidden), d.own(c.Optional(7), "P", 3*hidden)
				d.bias = d.gates(bias, 0, kind.gates, kind.gates)
				state := ir.Repeat(zerosOf(c, x.DType, batch, open.Const(hidden)), kind.states)
				for k := range state {
					if given := sized(c, swapped(c.Optional(5+k)), "an initial state", open.Const(d.of), batch, open.Const(hidden)); given != nil {
						state[k] = wide(c, c.Item(given, 0, i))
					}
				}
				products := onto(c, ir.Add, d.weights(kind, 1, x.Shape[2])(x, 0, kind.gates), d.gates(bias, 0, 0, kind.gates))
				for k, y := range d.run(kind.step, products, lengths, state, reverse) {
					outputs[k] = append(outputs[k], y)
				}
			}
			results := []*ir.Value{c.Join(1, outputs[0], true)}
			if batchFirst {
				results[0] = c.MoveAxis(results[0], 2, 0)
			}
			for _, state := range outputs[1:] {
				results = append(results, swapped(c.Join(0, state, true)))
			}
			returnAs(c, c.In(0), results...)
		}
	}
}

// run returns the outputs of all steps, and then the last state. Past its length a sequence's outputs are 0.
func (d *direction) run(step step, products, lengths *ir.Value, state []*ir.Value, reverse bool) []*ir.Value {
	c, steps := d.Context, d.Dim(products, 0)
	before := func(t *ir.Value) *ir.Value {
		return c.ExpandDims(c.Lt(t, c.Convert(lengths, array.Int32)), 1)
	}
	outputs := zerosOf(c, products.DType, steps, c.Dim(products, 1), open.Const(d.hidden))
	results := c.Trips(steps, append([]*ir.Value{outputs}, state...), func(t *ir.Value, old []*ir.Value) []*ir.Value {
		if reverse {
			t = c.Apply(ir.Sub, c.Lengths().Scalar(t.DType, steps.Add(-1)), t)
		}
		state := step(d, row(c, products, t), old[1:])
		y := state[0]
		if lengths != nil {
			y = c.Where(before(t), y, 0)
			for k := range state {
				state[k] = c.Where(before(t), state[k], old[1+k])
			}
		}
		return append([]*ir.Value{setRow(c, old[0], t, y)}, state...)
	})
	results = slices.Clone(results) // they are the loop's own
	for k := 1; lengths != nil && k < len(results); k++ {
		results[k] = c.Where(before(c.Scalar(array.Int32, 0)), results[k], 0)
	}
	return results
}
