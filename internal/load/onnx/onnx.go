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
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/onnx/format"
	"github.com/weft/weft/internal/load/onnx/rules"
)

// Load reads the model at a path on disk.
func Load(path string) (model.Source, error) {
	file, err := format.RandomAccess(os.Open(path))
	if err != nil {
		return nil, err
	}
	return load(path, file, format.Beside(path))
}

// LoadFS reads the model at a path in fsys.
func LoadFS(fsys fs.FS, path string) (model.Source, error) {
	file, err := format.RandomAccess(fsys.Open(path))
	if err != nil {
		return nil, err
	}
	return load(path, file, format.BesideIn(fsys, path))
}

func load(path string, file format.File, beside func(string) (format.File, error)) (_ model.Source, err error) {
	defer func() {
		_ = file.Close() // it was only read
		if placed, ok := errors.AsType[*fault.Error](err); ok && placed.Pos.File == "" {
			placed.Pos.File = path
		} else if err != nil && !ok {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	defer fault.Catch(&err)
	m, err := format.Parse(file, file.Size)
	if err != nil {
		return nil, err
	}
	if err := m.ReadTensors(beside); err != nil {
		return nil, err
	}
	return dataflow.New(translate(m))
}

func translate(m *format.Model) dataflow.Program {
	main := *m.Graph
	// Older models list their weights as inputs too.
	stored, names := map[string]bool{}, map[*array.Array]string{}
	for _, t := range main.Initializers {
		stored[t.Name], names[t.Array] = true, t.Name
	}
	main.Inputs = slices.DeleteFunc(slices.Clone(main.Inputs), func(p format.Port) bool { return stored[p.Name] })
	seen := map[string]bool{}
	main.Outputs = slices.DeleteFunc(slices.Clone(main.Outputs), func(p format.Port) bool {
		again := seen[p.Name]
		seen[p.Name] = true
		return again
	})
	if len(main.Outputs) == 0 {
		fault.Raise(fault.ErrInvalid, "the graph has no outputs")
	}

	program := dataflow.Program{Graph: dataflow.NewGraph("main"), Names: names}
	top := &scope{translator: newTranslator(m), opsets: m.Opsets, graph: program.Graph}
	if len(m.Functions) > limit.Waiting || top.size(&main) > limit.Nodes {
		tooLarge()
	}
	params, results := top.fill(&main)
	for i, p := range main.Inputs {
		if p.Element == 0 && p.Container == "" {
			fault.Raise(fault.ErrInvalid, "input %q has no element type", p.Name)
		}
		program.Inputs = append(program.Inputs, portOf("input", p, params[i].maps))
	}
	for i, p := range main.Outputs {
		program.Outputs = append(program.Outputs, portOf("output", p, results[i].maps))
	}
	return program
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
	if p.Container != "" {
		fault.Raise(fault.ErrUnsupported, "%s %q is a %s: a model's inputs and outputs must be tensors or maps", role, p.Name, p.Container)
	} else if !supported && p.Element != 0 {
		fault.Raise(fault.ErrUnsupported, "%s %q has the element type %v, which is not supported", role, p.Name, p.Element)
	}
	for _, dim := range p.Dims {
		if dim.Size > math.MaxInt {
			fault.Raise(fault.ErrLimit, "%s %q has the dimension %d", role, p.Name, dim.Size)
		}
		port.Shape, port.Dims = append(port.Shape, int(max(dim.Size, array.Open))), append(port.Dims, dim.Name)
	}
	return port
}
