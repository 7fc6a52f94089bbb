package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/emit/aot"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow"
)

// inspection is the work of inspect, and what it has found.
type inspection struct {
	*inspectFlags
	findings
	recorder  inspect.Recorder
	generated isa.Level
	callBytes int   // the most that a call of any piece holds
	failure   error // why the model is not compiled
}

func (i *inspection) fail(cause error) { i.failure, i.NotCompiled = cause, cause.Error() }

func (i *inspection) note(format string, args ...any) {
	i.Notes = append(i.Notes, fmt.Sprintf(format, args...))
}

// load reads the model and outlines it. One that weft does not support is a finding, and no error.
func (i *inspection) load(modelPath string) (loaded, error) {
	backend, why := weft.DefaultBackend()
	i.findings = newFindings(modelPath, backend, why)
	i.onKind, i.onTensorFlow = func(kind string) { _, i.Kind, _ = strings.Cut(kind, " ") }, i.chooseResults
	l, err := i.buildFlags.load(modelPath)
	var outliner model.Outliner = l.source
	if err != nil {
		if i.Kind == "" || !errors.Is(err, fault.ErrUnsupported) {
			return l, err
		}
		i.fail(err)
		if !errors.As(err, &outliner) {
			return l, nil
		}
		i.NotCompiled = "the model uses ops that weft does not support"
	}
	o := outliner.Outline()
	i.Inputs, i.Outputs, i.Unsupported = describePorts(o.Inputs), describePorts(o.Outputs), append(i.Unsupported, o.Refusals...)
	i.Metadata, i.Overridable = o.Metadata, describePorts(o.Overridable)
	maps.Copy(i.Ops, o.Ops)
	i.Variables = append(i.Variables, ir.Each(o.Variables, describeVariable)...)
	return l, nil
}

// chooseResults lists a SavedModel's signatures, and picks results where a call would have to name them.
func (i *inspection) chooseResults(kind string, file *tensorflow.File, options *tensorflow.Options) {
	if kind == kindGraphDef {
		if len(options.Fetches) == 0 {
			for _, name := range slices.Backward(file.Ends()) {
				options.Fetches = append(options.Fetches, tensorflow.Fetch{Tensor: name})
			}
			i.note("with no --fetch, the results are the nodes that nothing uses")
		}
		return
	}
	signatures, _ := file.Signatures(nil) // loading reports the same error
	for _, s := range signatures {
		var inputs, outputs []model.Port
		for _, feed := range s.Feeds {
			inputs = append(inputs, feed.Port)
		}
		for _, fetch := range s.Fetches {
			outputs = append(outputs, fetch.Port)
		}
		i.Signatures = append(i.Signatures, signatureInfo{s.Name, describePorts(inputs), describePorts(outputs)})
	}
	i.Signature = cmp.Or(options.Signature, "serving_default")
	if options.Signature == "" && len(signatures) > 0 && !slices.ContainsFunc(signatures, func(s tensorflow.Signature) bool { return s.Name == i.Signature }) {
		i.Signature, options.Signature = signatures[0].Name, signatures[0].Name
		i.note("there is no signature serving_default, so this is the first; choose with --signature")
	}
}

// bind gives each input a type, and its elements if a file has them.
func (i *inspection) bind(l loaded) (*inputs, error) {
	ports := l.source.Inputs()
	if _, err := i.rounds(ports); err != nil {
		return nil, err
	}
	lengths, err := i.knownLengths(ports, l.given)
	if err != nil {
		return nil, err
	}
	var assumed []string
	for _, port := range ports {
		if i.shapes[port.Name] == nil && (l.given[port.Name] != nil || port.Default != nil) {
			continue
		}
		port.Shape = slices.Clone(port.Shape)
		for axis, length := range port.Shape {
			name := aot.DimNames(port)[axis]
			if _, known := lengths[name]; length == array.Open && !known && i.shapes[port.Name] == nil {
				port.Shape[axis], name = 1, cmp.Or(name, fmt.Sprintf("axis %d of %s", axis, port.Name))
				if !slices.Contains(assumed, name) {
					assumed = append(assumed, name)
				}
			}
		}
		t, err := i.typeOf(port, 0, lengths)
		if err != nil {
			i.fail(err)
			return nil, nil
		}
		l.given[port.Name] = &array.Array{Type: t}
	}
	if len(assumed) > 0 {
		i.note("open dimensions were taken as 1 (%s); give them with --dim, --shape or --inputs", strings.Join(assumed, ", "))
	}
	return bindInputs(ports, l.given, &i.programFlags)
}

// knownLengths gives the sizes of named dimensions: from --dim, or else from an input whose shape is given.
func (i *inspection) knownLengths(ports []model.Port, files map[string]*array.Array) (map[string]int, error) {
	lengths := map[string]int{}
	for _, port := range ports {
		var shape []int
		if shapes := i.shapes[port.Name]; shapes != nil {
			shape = shapes[0]
		} else if a := files[port.Name]; a != nil {
			shape = a.Shape
		}
		if len(shape) != len(port.Shape) {
			continue
		}
		for axis, length := range shape {
			if name := aot.DimNames(port)[axis]; name != "" {
				lengths[name] = length
			}
		}
	}
	for _, d := range i.dims {
		if err := i.requireOpen(d.Name, ports, files); err != nil {
			return nil, err
		}
		lengths[d.Name] = d.At(0)
	}
	return lengths, nil
}
