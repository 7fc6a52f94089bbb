package runner

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/pass/simplify"
)

// bind checks the inputs, adds the defaults, and puts them in the model's order.
func (m *Model[Tensor]) bind(in map[string]Tensor) ([]*trace.Value, []array.Type, error) {
	ports, present := m.Source.Inputs(), make(map[string]*trace.Value, len(in))
	for name, t := range in {
		if v := tree.Unwrap(t); v != nil {
			present[name] = v
		}
	}
	model.FillDefaults(ports, present, trace.Concrete)
	for _, port := range ports { // An open axis must not pass for a fixed one by its bound.
		if v := present[port.Name]; v.IsOpen() && port.Rank() == v.Rank() {
			for axis, dim := range port.Shape {
				if dim != array.Open {
					v.Dim("Apply", axis)
				}
			}
		}
	}
	return model.Bind(ports, present, (*trace.Value).Bounds)
}

// lower returns the function for these inputs, or for others like them if they are only samples.
// It also returns the inputs in the function's order.
func (m *Model[Tensor]) lower(in map[string]Tensor, samples bool) (*model.Whole, []*trace.Value, error) {
	inputs, _, err := m.bind(in)
	if err != nil {
		return nil, nil, err
	}
	whole, err := m.Source.Lower(describe(fixed(inputs), samples))
	return whole, inputs, err
}

// fixed pins the open axes of inputs.
func fixed(inputs []*trace.Value) []*trace.Value {
	for _, v := range inputs {
		v.Pin("Apply")
	}
	return inputs
}

func describe(inputs []*trace.Value, samples bool) []model.Input {
	return ir.Each(inputs, func(v *trace.Value) model.Input {
		input := model.Input{Type: v.Bounds(), Dims: v.Dims(), Sample: samples}
		if !v.Traced() {
			input.Elements = v.Array
		}
		return input
	})
}

// body is the model as a traced function. called says that g is the model's own, which is only run.
func (m *Model[Tensor]) body(g *trace.Graph, in map[string]Tensor, called bool) map[string]Tensor {
	inputs, _, err := m.bind(in)
	if err != nil {
		panic(trace.AsFault(err))
	}
	var whole *model.Whole
	if opener, opens := m.Source.(model.Opener); opens && (called || g.Table() != nil) {
		whole, err = opener.LowerOpen(describe(inputs, false), g.Table(), called)
	} else {
		whole, err = m.Source.Lower(describe(fixed(inputs), false))
	}
	if err != nil {
		panic(trace.AsFault(err))
	}
	return m.inline(g, whole, inputs, nil)
}

// openAxes gives the open axes of each input, in the order of their names.
func (m *Model[Tensor]) openAxes(in map[string]Tensor) (axes []open.Axes) {
	ports := m.Source.Inputs()
	for _, name := range slices.Sorted(maps.Keys(in)) {
		switch i, err := model.Find(ports, name); {
		case tree.Unwrap(in[name]) == nil:
		case err != nil: // bind reports it
			axes = append(axes, open.Axes{})
		default:
			axes = append(axes, ports[i].OpenAxes())
		}
	}
	return axes
}

// inline applies a function whose parameters are the inputs, its variables and then the weights.
func (m *Model[Tensor]) inline(g *trace.Graph, whole *model.Whole, inputs, weights []*trace.Value) map[string]Tensor {
	args := slices.Clip(inputs)
	if whole.TakesSymbols {
		args = append(args, g.Symbols())
	}
	inMap := len(g.Lanes()) > 0
	if inMap {
		requireOnlyAdds(whole, len(args), len(m.Source.Outputs()))
	}
	for _, v := range whole.Used {
		if v.Cell().Type() != nil && (!inMap || !slices.Contains(whole.Written, v)) {
			args = append(args, g.Read(v.Cell()))
		} else { // It is written before it is read, or the model is to give what this lane adds.
			args = append(args, trace.Zeros(whole.Body.Params[len(args)].Type))
		}
	}
	results := g.InlineOpen(whole.Func, append(args, weights...), whole.Shapes, whole.Report)
	outputs := len(m.Source.Outputs())
	for i, v := range whole.Written {
		if inMap {
			g.Add(v.Cell(), results[outputs+i])
		} else {
			g.Write(v.Cell(), results[outputs+i])
		}
	}
	return m.named(results[:outputs])
}

// requireOnlyAdds refuses a model whose variables or results would depend on the order in which lanes apply it.
// The parameters and results for its variables start at these positions.
func requireOnlyAdds(whole *model.Whole, firstParam, firstResult int) {
	if len(whole.Written) == 0 {
		return
	}
	body := simplify.Flattened(whole.Func).Body
	for i, v := range whole.Written {
		if body.Accumulates(body.Params[firstParam+slices.Index(whole.Used, v)]) != firstResult+i {
			fault.Raise(fault.ErrInvalid, "the model overwrites the variable %q, or both reads and changes it, so the outcome would depend "+
				"on the order of the examples: under a map, it may only read a variable or only add to it", v.Name)
		}
	}
}

func (m *Model[Tensor]) named(results []*trace.Value) map[string]Tensor {
	out := make(map[string]Tensor, len(results))
	for i, port := range m.Source.Outputs() {
		out[port.Name] = tree.Wrap[Tensor](results[i])
	}
	return out
}

// Samples describes inputs like in, in the order of the model's ports.
func (m *Model[Tensor]) Samples(in map[string]Tensor) (_ []model.Input, err error) {
	defer fault.Catch(&err)
	inputs, _, err := m.bind(in)
	return describe(inputs, true), err
}

// Whole returns the model as one function for inputs like in, in the order of its ports.
func (m *Model[Tensor]) Whole(in map[string]Tensor) (_ *model.Whole, err error) {
	defer fault.Catch(&err)
	whole, _, err := m.mustFor(in).lower(in, true)
	return whole, err
}

// Trace is Whole for an export.
func (m *Model[Tensor]) Trace(in map[string]Tensor) (*ir.Func, error) {
	whole, err := m.Whole(in)
	if err != nil {
		return nil, err
	}
	if len(whole.Pinned) > 0 { // Exported code has no checks, and so would ignore another value.
		return nil, fault.New(fault.ErrUnsupported, "input %q decides a shape, so it cannot be a parameter: "+
			"export a function that passes it to the model's Apply as a concrete tensor", whole.Pinned[0])
	}
	return whole.Func, nil
}
