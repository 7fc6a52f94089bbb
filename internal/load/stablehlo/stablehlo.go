// Package stablehlo reads StableHLO, whose text form is also that of the IR.
// The parsers in ir/mlir give a syntax tree, and package translate turns that into a function.
package stablehlo

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/bytecode"
	"github.com/weft/weft/internal/ir/mlir/text"
	"github.com/weft/weft/internal/load/stablehlo/recognise"
	"github.com/weft/weft/internal/load/stablehlo/translate"
)

// Parse reads a StableHLO program, whose inputs it names arg0, arg1… and whose
// results out0, out1…. Messages call the file name. Parse does not keep data. If any results are named, it keeps only those.
func Parse(name string, data []byte, results ...string) (_ model.Source, err error) {
	var choice translate.Choice
	var chosen []int
	if len(results) > 0 {
		choice = func(outputs int) []int {
			chosen = model.Results(results).Among(ir.Each(ir.Axes(outputs), func(i int) string { return "out" + strconv.Itoa(i) }))
			return chosen
		}
	}
	defer outlineRefusal(&err, &chosen)
	defer fault.Catch(&err)
	exported := bytecode.Unwrap(data)
	module := load(name, data, exported, choice).Keeping(recognise.Operands)
	outline := model.Outline{Inputs: ports("arg", module.Inputs), Outputs: resultPorts(module.Outputs, chosen), Ops: module.Ops}
	outline.Metadata = metadataOf(module, data, exported)
	for i, unread := range module.Unread {
		if unread {
			outline.Inputs[i] = outline.Inputs[i].Unneeded()
		}
	}
	if exported != nil && len(exported.Kept) == len(outline.Inputs) { // The inputs keep their numbers, though unused ones were dropped.
		for i, position := range exported.Kept {
			outline.Inputs[i].Name = "arg" + strconv.Itoa(position)
		}
	}
	d := newDifferentiator(name, exported, 1)
	if choice != nil && d.vjp != nil {
		d.vjp, d.doubt = nil, d.warning("the stored VJP is that of all results", "load them all")
	}
	if slices.ContainsFunc(module.Inputs, func(t array.Type) bool { return slices.Contains(t.Shape, array.Open) }) {
		return &opener{openSource(outline, module, d), module}, nil
	}
	return fixedSource(outline, module, d), nil
}

// sniffed is how many bytes at the start of a file tell text from binary data.
const sniffed = 64

// load tells the forms apart by content. exported is what data holds, if it is an export of JAX.
func load(name string, data []byte, exported *bytecode.Exported, choice translate.Choice) *translate.Module {
	if bytecode.Detect(data) {
		return translate.LoadSome(name, bytecode.Parse(name, data), choice)
	}
	if exported != nil {
		return loadExported(name, exported, choice)
	}
	if bytes.IndexByte(data[:min(len(data), sniffed)], 0) >= 0 {
		panic(&fault.Error{Kind: fault.ErrInvalid, Pos: fault.Pos{File: name},
			Message: "this is binary data or UTF-16, but neither MLIR bytecode nor a whole serialised jax.export object"})
	}
	return translate.LoadSome(name, text.Parse(name, string(data)), choice)
}

func loadExported(name string, exported *bytecode.Exported, choice translate.Choice) *translate.Module {
	var bound []int
	if len(exported.Platforms) > 1 { // The first input then picks one.
		bound = append(bound, max(slices.Index(exported.Platforms, "cpu"), 0))
	}
	return translate.LoadSome(name, bytecode.Parse(name, exported.Module), choice, bound...)
}

// openSource builds a function from the module for each set of input types.
func openSource(outline model.Outline, module *translate.Module, d *differentiator) *model.Pure {
	return &model.Pure{
		Interface: outline,
		Specialize: func(inputs []array.Type) (_ *ir.Func, err error) {
			defer fault.Catch(&err)
			return d.attach(module.Build(inputs)), nil
		},
		Lifted:     d.attachToLifted,
		Replicated: func(n int) model.Source { return openSource(outline, module.ForReplicas(n), d) },
	}
}

// fixedSource builds at once the only function that fits the module's inputs.
// It keeps the module only if that may yet be built for several replicas.
func fixedSource(outline model.Outline, module *translate.Module, d *differentiator) model.Source {
	f := d.attach(module.Build(module.Inputs))
	for i, result := range f.Body.Results {
		outline.Outputs[i].Type = result.Type
	}
	source := &model.Pure{Interface: outline, Lifted: d.attachToLifted, Specialize: func(inputs []array.Type) (*ir.Func, error) {
		if want := ir.Types(f.Body.Params); !slices.EqualFunc(inputs, want, array.Type.Equal) {
			return nil, fault.New(fault.ErrInvalid, "the inputs are %v, but the program takes %v", inputs, want)
		}
		return f, nil
	}}
	if module.ForReplicas(2) != module {
		source.Replicated = openSource(outline, module, d).ForReplicas
	}
	return source
}

func ports(prefix string, types []array.Type) []model.Port {
	named := make([]model.Port, len(types))
	for i, t := range types {
		named[i] = model.Port{Name: prefix + strconv.Itoa(i), Type: t}
	}
	return named
}

// resultPorts names results by their places among all. chosen lists those places, unless all are kept.
func resultPorts(types []array.Type, chosen []int) []model.Port {
	named := ports("out", types)
	for i, place := range chosen[:min(len(chosen), len(named))] {
		named[i].Name = "out" + strconv.Itoa(place)
	}
	return named
}
