package main

import (
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
)

// function is a model with the transforms that the flags ask for, written as a user of the library would write it.
// Its inputs and results are in the order of the model's ports.
type function = func(g *weft.Graph, in []weft.Tensor) []weft.Tensor

// replaced returns a copy of all with other tensors at some positions.
func replaced(all []weft.Tensor, positions []int, others []weft.Tensor) []weft.Tensor {
	all = slices.Clone(all)
	for k, i := range positions {
		all[i] = others[k]
	}
	return all
}

// transformed reports whether --vmap, --grad or --shard was given.
func (in *inputs) transformed() bool { return len(in.wrt)+len(in.vmap.inputs)+len(in.split) > 0 }

func (in *inputs) tensors() []weft.Tensor { return ir.Each(in.arrays, bridge.Tensor) }

// byName gives a model its inputs.
func byName(source model.Source, tensors []weft.Tensor) bridge.Named {
	named := bridge.Named{}
	for i, port := range source.Inputs() {
		named[port.Name] = tensors[i]
	}
	return named
}

// inOrder lists a model's results.
func inOrder(source model.Source, named bridge.Named) []weft.Tensor {
	return ir.Each(source.Outputs(), func(port model.Port) weft.Tensor { return named[port.Name] })
}

// outputs names the results of the function.
func (in *inputs) outputs(source model.Source) []model.Port {
	if len(in.wrt) == 0 {
		return source.Outputs()
	}
	ports := ir.Pick(source.Inputs(), in.wrt)
	for i := range ports {
		ports[i].Name = "grad_" + ports[i].Name
	}
	return ports
}

// function returns the model as the flags transform it. Each replica of --shard runs all that --grad and --vmap ask.
// If pin is set, an input that decides a shape is fixed at its present value. Otherwise it cuts the model, which is an error.
func (in *inputs) function(source model.Source, pin bool) (function, error) {
	if in.replicas > 0 {
		source = source.ForReplicas(in.replicas)
	}
	whole, err := in.lowerExample(source, pin)
	if err != nil {
		return nil, err
	}
	m, err := bridge.NewModel(lowered{source, whole})
	if err != nil {
		return nil, err
	}
	fn := func(g *weft.Graph, tensors []weft.Tensor) []weft.Tensor {
		return inOrder(source, m.Apply(g, byName(source, tensors)))
	}
	if len(in.wrt) > 0 {
		fn = differentiated(fn, in.wrt)
	}
	if len(in.vmap.inputs) > 0 {
		fn = in.vmap.mapped(fn)
	}
	if in.replicas > 0 {
		fn = in.sharded(fn)
	}
	return fn, nil
}

// lowered is a model that has been lowered already, for the only inputs that it will be given.
type lowered struct {
	model.Source
	whole *model.Whole
}

func (l lowered) Lower([]model.Input) (*model.Whole, error) { return l.whole, nil }

// lowerExample lowers the model for one example of one replica, and checks that the transforms can be applied to that.
func (in *inputs) lowerExample(source model.Source, pin bool) (*model.Whole, error) {
	example := make([]model.Input, len(in.arrays))
	for i, a := range in.arrays {
		t := in.partType(i)
		if axis := in.vmap.axisOf(t.Rank()); in.vmap.maps(i) {
			t.Shape = slices.Concat(t.Shape[:axis], t.Shape[axis+1:])
		}
		example[i] = model.Input{Type: t, Sample: true}
		if pin && hasElements(a) && !slices.Contains(slices.Concat(in.wrt, in.vmap.inputs, in.split), i) {
			example[i].Elements = func() *array.Array { return a }
		}
	}
	whole, err := source.Lower(example)
	if err != nil {
		return nil, err
	}
	for _, name := range whole.Pinned {
		in.note("input %q decides a shape, so the program holds only for the value that was given", name)
	}
	if len(in.wrt) == 0 {
		return whole, nil
	}
	if len(whole.Written) > 0 {
		whole.Written = nil
		in.note("with --grad the model's variables keep their initial values")
	}
	return whole, requireGradient(whole.Body.Results[:len(source.Outputs())])
}

// trace returns the transformed model as IR, for a command that does not run it. Inputs that decide a shape are pinned.
func (in *inputs) trace(source model.Source) (*model.Whole, error) {
	fn, err := in.function(source, true)
	if err != nil {
		return nil, err
	}
	traced, err := bridge.Describe(weft.Jit(fn, onDoubt(func(cause error) { in.note("%v", cause) })), in.tensors())
	if err != nil {
		return nil, err
	}
	state := source.State()
	variableOf := func(cell *variable.Cell) *model.Variable {
		return state[slices.IndexFunc(state, func(v *model.Variable) bool { return v.Cell() == cell })]
	}
	return &model.Whole{Func: traced.Func, Used: ir.Each(traced.Used, variableOf), Written: ir.Each(traced.Written, variableOf)}, nil
}
