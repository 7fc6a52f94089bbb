// Package onnx turns an ONNX file into a dataflow program.
package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/beside"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/onnx/format"
	"github.com/weft/weft/internal/load/onnx/rules"
)

// Load reads the model at a path on disk. If any results are named, it keeps only those.
func Load(path string, results ...string) (model.Source, error) {
	file, err := format.RandomAccess(os.Open(path))
	if err != nil {
		return nil, err
	}
	return load(path, file, format.External(beside.OnDisk(path)), results)
}

// LoadFS reads the model at a path in fsys.
func LoadFS(fsys fs.FS, path string, results ...string) (model.Source, error) {
	file, err := format.RandomAccess(fsys.Open(path))
	if err != nil {
		return nil, err
	}
	return load(path, file, format.External(beside.In(fsys, path)), results)
}

func load(path string, file format.File, external func(string) (format.File, error), results model.Results) (_ model.Source, err error) {
	defer func() { _ = file.Close() }() // it was only read
	defer blame(path, &err)
	defer fault.Catch(&err)
	m, err := format.Parse(file, file.Size)
	if err != nil {
		return nil, err
	}
	if err := m.ReadTensors(external); err != nil {
		return nil, err
	}
	program := translate(m, results, nil)
	if program.Overridable = overridable(m.Graph); len(program.Overridable) > 0 {
		program.Override = func(names []string) dataflow.Program { return translate(m, results, names) }
	}
	return dataflow.New(program)
}

// blame adds the model's path to an error that has no place.
func blame(path string, err *error) {
	if placed, ok := errors.AsType[*fault.Error](*err); ok && placed.Pos.File == "" {
		placed.Pos.File = path
	} else if *err != nil && !ok {
		*err = fmt.Errorf("%s: %w", path, *err)
	}
}

// initializers gives a graph's weights by name.
func initializers(g *format.Graph) map[string]*format.Tensor {
	stored := map[string]*format.Tensor{}
	for _, t := range g.Initializers {
		stored[t.Name] = t
	}
	return stored
}

// overridable describes the inputs that have initializers, as all weights do in older models.
func overridable(g *format.Graph) (ports []model.Port) {
	stored := initializers(g)
	for _, p := range g.Inputs {
		if port, ok := storedPort(p, stored[p.Name]); ok {
			ports = append(ports, port)
		}
	}
	return ports
}

// storedPort describes an input by what is declared of it, or by its weight where the two disagree. It fails if no tensor could replace that.
func storedPort(p format.Port, weight *format.Tensor) (model.Port, bool) {
	if weight == nil || weight.Array == nil || weight.Element.Encoded() {
		return model.Port{}, false
	}
	p.Element, p.Container = weight.Element, ""
	port := portOf("input", p, nil)
	if !port.Fits(weight.Array.Shape) {
		port.Shape, port.Dims = weight.Array.Shape, nil
	}
	port.Default = weight.Array
	return port, true
}

// translate gives the program for some results. Of the inputs that have initializers, it takes those that are given.
func translate(m *format.Model, results model.Results, given []string) dataflow.Program {
	main, stored := *m.Graph, initializers(m.Graph)
	main.Inputs = slices.DeleteFunc(slices.Clone(main.Inputs), func(p format.Port) bool { return stored[p.Name] != nil && !slices.Contains(given, p.Name) })
	seen := map[string]bool{}
	main.Outputs = slices.DeleteFunc(slices.Clone(main.Outputs), func(p format.Port) bool {
		again := seen[p.Name]
		seen[p.Name] = true
		return again
	})
	if len(main.Outputs) == 0 {
		fault.Raise(fault.ErrInvalid, "the graph has no outputs")
	}
	main.Outputs = ir.Pick(main.Outputs, results.Among(ir.Each(main.Outputs, func(p format.Port) string { return p.Name })))

	program := dataflow.Program{Graph: dataflow.NewGraph("main"), Names: map[*array.Array]string{}, Metadata: m.Metadata}
	for _, t := range main.Initializers {
		program.Names[t.Array] = t.Name
	}
	top := &scope{translator: newTranslator(m), opsets: m.Opsets, graph: program.Graph}
	if len(m.Functions) > limit.Waiting || top.size(&main) > limit.Nodes {
		tooLarge()
	}
	params, outputs := top.fill(&main)
	for i, p := range main.Inputs {
		port, isStored := storedPort(p, stored[p.Name])
		switch {
		case isStored:
		case len(results) > 0 && !isTensor(p) && params[i].maps == nil && !program.Graph.Reads(i):
			port = model.Port{Name: p.Name, Type: array.Of(array.Float32), AnyRank: true} // only results that are left out need it
		case p.Element == 0 && p.Container == "":
			fault.Raise(fault.ErrInvalid, "input %q has no element type", p.Name)
		default:
			port = portOf("input", p, params[i].maps)
		}
		program.Inputs = append(program.Inputs, port)
	}
	for i, p := range main.Outputs {
		program.Outputs = append(program.Outputs, portOf("output", p, outputs[i].maps))
	}
	if len(results) > 0 {
		program.SpareUnread()
	}
	return program
}

// isTensor reports whether a port is a tensor of one of weft's types.
func isTensor(p format.Port) bool {
	_, supported := p.Element.DType()
	return supported && p.Container == ""
}

// portOf describes an input or an output. Maps become a matrix, with a row for each map and a column for each key.
func portOf(role string, p format.Port, maps *rules.Maps) model.Port {
	var labels model.Labels
	if maps != nil {
		labels = maps.Keys
		columns := cmp.Or(int64(len(labels.Text)), array.Open)
		p = format.Port{Name: p.Name, Element: cmp.Or(p.Element, format.Float), Ranked: true, Dims: []format.Dim{{Size: array.Open}, {Size: columns}}}
	}
	port := model.Port{Name: p.Name, AnyRank: !p.Ranked, Labels: labels}
	var supported bool
	port.DType, supported = p.Element.DType()
	advice := ""
	if role == "output" {
		advice = "; to load the other results alone, name them with --fetch, or weft.WithResults"
	}
	if p.Container != "" {
		fault.Raise(fault.ErrUnsupported, "%s %q is a %s: a model's inputs and outputs must be tensors or maps%s", role, p.Name, p.Container, advice)
	} else if !supported && p.Element != 0 {
		fault.Raise(fault.ErrUnsupported, "%s %q has the element type %v, which is not supported%s", role, p.Name, p.Element, advice)
	}
	for _, dim := range p.Dims {
		if dim.Size > math.MaxInt {
			fault.Raise(fault.ErrLimit, "%s %q has the dimension %d", role, p.Name, dim.Size)
		}
		port.Shape, port.Dims = append(port.Shape, int(max(dim.Size, array.Open))), append(port.Dims, dim.Name)
	}
	return port
}
