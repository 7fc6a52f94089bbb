package variables

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// optimizer is the update that one family of Apply ops makes to its first inputs.
type optimizer struct {
	variables int
	update    func(s step)
}

// step is one update of some rows. Inputs go by the names in the op's definition.
type step struct {
	compose.Builder
	inputs map[string]*ir.Value
	flags  map[string]bool
}

func (s step) get(name string) term { return s.Expr(s.inputs[name]) }

func (s step) has(name string) bool { return s.inputs[name] != nil }

func (s step) set(name string, x term) term {
	s.inputs[name] = s.BroadcastTo(x.Value, s.inputs[name].Shape)
	return s.get(name)
}

// approach moves a running mean some of the way to x.
func (s step) approach(name string, x, decay term) term {
	return s.set(name, s.get(name).Add(x.Sub(s.get(name)).Mul(decay.SubtractFrom(1))))
}

func (s step) descend(by term) { s.set("var", s.get("var").Sub(by)) }

// term is a value with its arithmetic as methods.
type term = compose.Expr

// shrink moves x towards zero, and no further.
func shrink(x, by term) term {
	return x.Apply(ir.Sign).Mul(x.Apply(ir.Abs).Sub(by).Max(x.Like(0)))
}

func (o optimizer) rule(n *node.Node) dataflow.Lowering {
	flags := map[string]bool{}
	for _, name := range []string{"use_nesterov", "update_slots", "multiply_linear_by_lr"} {
		flags[name] = n.Defines(name) && n.Bool(name)
	}
	names := make([]string, len(n.Def.Inputs))
	for i, arg := range n.Def.Inputs {
		names[i] = arg.Name
		if arg.Name == "delta" {
			names[i] = "grad"
		}
	}
	return func(c *dataflow.Context) {
		s := step{c.Builder, map[string]*ir.Value{}, flags}
		state := make([]*ir.Value, o.variables)
		for i, name := range names {
			if i < o.variables {
				state[i] = c.Read(variable(c, i))
				if !state[i].Equal(state[0].Type) {
					c.Invalid("%s is %v, but var is %v", name, state[i].Type, state[0].Type)
				}
			} else if s.inputs[name] = c.In(i); name != "grad" && name != "indices" && c.In(i).Rank() > 0 {
				c.Invalid("%s must be a scalar", name)
			}
		}
		if s.has("indices") {
			state = o.sparse(c, s, names, state)
		} else {
			state = o.dense(c, s, names, state, s.inputs["grad"])
		}
		for i, x := range state {
			c.Write(variable(c, i), x)
		}
	}
}

func (o optimizer) dense(c *dataflow.Context, s step, names []string, state []*ir.Value, gradient *ir.Value) []*ir.Value {
	if !gradient.Equal(state[0].Type) {
		c.Invalid("the gradient is %v, but what it updates is %v", gradient.Type, state[0].Type)
	}
	s.inputs["grad"] = gradient
	for i, x := range state {
		s.inputs[names[i]] = x
	}
	o.update(s)
	updated := make([]*ir.Value, len(state))
	for i := range updated {
		updated[i] = s.inputs[names[i]]
	}
	return updated
}

// sparse updates one row after another, as TensorFlow does: an index may come twice.
func (o optimizer) sparse(c *dataflow.Context, s step, names []string, state []*ir.Value) []*ir.Value {
	indices, gradients := c.Index32(s.inputs["indices"]), s.inputs["grad"]
	if indices.Rank() != 1 || gradients.Rank() == 0 || gradients.Shape[0] != indices.Len() || state[0].Rank() == 0 {
		c.Invalid("it needs a vector of indices, and a row of the gradient for each")
	}
	rows := c.Integer(array.Int32, int64(state[0].Shape[0]))
	c.Check(c.And(c.Ge(indices, c.Scalar(array.Int32, 0)), c.Lt(indices, rows)), "the indices %v are not all in [0, %v)", indices, rows)
	if indices.Len() == 0 || state[0].Len() == 0 {
		return state
	}
	return c.For(indices.Len(), state, func(i *ir.Value, state []*ir.Value) []*ir.Value {
		at, updated := []*ir.Value{c.At(indices, []*ir.Value{i})}, slices.Clone(state)
		for k, x := range state {
			updated[k] = c.At(x, at)
		}
		for k, row := range o.dense(c, s, names, updated, c.At(gradients, []*ir.Value{i})) {
			updated[k] = c.SetWindow(state[k], c.ExpandDims(row, 0), at)
		}
		return updated
	})
}
