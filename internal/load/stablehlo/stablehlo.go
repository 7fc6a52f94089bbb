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
	"github.com/weft/weft/internal/load/stablehlo/translate"
)

// Parse reads a StableHLO program, whose inputs it names arg0, arg1… and whose
// results out0, out1…. Messages call the file name. Parse does not keep data.
func Parse(name string, data []byte) (_ model.Source, err error) {
	defer outlineRefusal(&err)
	defer fault.Catch(&err)
	module, positions := load(name, data)
	s := &source{inputs: ports("arg", module.Inputs), ops: module.Ops}
	if len(positions) == len(s.inputs) {
		for i, position := range positions {
			s.inputs[i].Name = "arg" + strconv.Itoa(position)
		}
	}
	if slices.ContainsFunc(module.Inputs, func(t array.Type) bool { return slices.Contains(t.Shape, model.Open) }) {
		s.module, s.outputs = module, ports("out", module.Outputs)
	} else {
		if s.fixed = module.Build(module.Inputs); module.ForReplicas(2) != module {
			s.module = module
		}
		s.outputs = ports("out", ir.Types(s.fixed.Body.Results))
	}
	return s, nil
}

// sniffed is how many bytes at the start of a file tell text from binary data.
const sniffed = 64

// load tells the forms apart by content. An export of JAX also says which
// positions the inputs had before the unused ones were dropped.
func load(name string, data []byte) (_ *translate.Module, positions []int) {
	if bytecode.Detect(data) {
		return translate.Load(name, bytecode.Parse(name, data)), nil
	}
	if exported, ok := bytecode.Unwrap(data); ok {
		var bound []int
		if len(exported.Platforms) > 1 { // The first input then picks one.
			bound = append(bound, max(slices.Index(exported.Platforms, "cpu"), 0))
		}
		return translate.Load(name, bytecode.Parse(name, exported.Module), bound...), exported.Kept
	}
	if bytes.IndexByte(data[:min(len(data), sniffed)], 0) >= 0 {
		panic(&fault.Error{Kind: fault.ErrInvalid, Pos: fault.Pos{File: name},
			Message: "this is binary data or UTF-16, but neither MLIR bytecode nor a whole serialised jax.export object"})
	}
	return translate.Load(name, text.Parse(name, string(data))), nil
}

// ParseFunc reads text whose entry function has no open dimension. It undoes printer.Print, unless there is a HostCall.
func ParseFunc(source string) (_ *ir.Func, err error) {
	defer fault.Catch(&err)
	module := translate.Load("", text.Parse("", source))
	return module.Build(module.Inputs), nil
}

// source has the one program that fits its inputs, or the module to build programs from.
type source struct {
	inputs, outputs []model.Port
	ops             map[string]int
	fixed           *ir.Func
	module          *translate.Module
}

func ports(prefix string, types []array.Type) []model.Port {
	named := make([]model.Port, len(types))
	for i, t := range types {
		named[i] = model.Port{Name: prefix + strconv.Itoa(i), Type: t}
	}
	return named
}

func (s *source) Inputs() []model.Port  { return s.inputs }
func (s *source) Outputs() []model.Port { return s.outputs }

// ForReplicas returns the source for n replicas of a program that has collectives, but does not say how many take part.
func (s *source) ForReplicas(n int) model.Source {
	if s.module == nil {
		return s
	}
	return &source{inputs: s.inputs, outputs: s.outputs, ops: s.ops, module: s.module.ForReplicas(n)}
}

func (s *source) Specialize(inputs []array.Type) (_ *ir.Func, err error) {
	defer fault.Catch(&err)
	if s.fixed == nil {
		return s.module.Build(inputs), nil
	}
	if want := ir.Types(s.fixed.Body.Params); !slices.EqualFunc(inputs, want, array.Type.Equal) {
		return nil, fault.New(fault.ErrInvalid, "the inputs are %v, but the program takes %v", inputs, want)
	}
	return s.fixed, nil
}
