package aot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/abi"
	"github.com/weft/weft/internal/run/formula"
	"github.com/weft/weft/internal/run/manifest"
)

// cSource is what the C templates are given. The driver is in the header, so that the object needs no relocations.
type cSource struct {
	source
	Constants                                                           []cConstant
	PortRows, NumberRows, KernelRows, PhraseRows, ServiceRows, CodeRows []string
	DimRows, StepRows, AxisRows, LayoutRows                             []string

	numbers, steps int            // in NumberRows and StepRows
	formulas       map[string]int // the position of each row of steps
}

type cConstant struct {
	Name  string
	Value int
}

// protocol is what the C driver must know of packages abi, manifest and formula.
var protocol = []cConstant{
	{"RESUME", abi.Resume}, {"REQUEST", abi.Request}, {"SUBJECT", abi.Subject}, {"FUEL", abi.Fuel}, {"LINK", abi.Link},
	{"SCRATCH", abi.Scratch}, {"BEGIN", abi.Begin}, {"END", abi.End}, {"ARENA", abi.Arena}, {"TABLE", abi.Table},
	{"DONE", abi.Done}, {"POLL", abi.Poll}, {"PARALLEL", abi.Parallel}, {"FULL_TANK", abi.FullTank},
	{"SWAPPED", int(manifest.Swapped)}, {"IN_PLACE", int(manifest.InPlace)}, {"FAIL", int(manifest.Fail)}, {"SAVE", int(manifest.Save)},
	{"BOOL", int(manifest.Bool)}, {"SIGNED", int(manifest.Signed)}, {"UNSIGNED", int(manifest.Unsigned)}, {"BFLOAT", int(manifest.BFloat)},
	{"MOST_SHOWN", manifest.MostShown},
	{"NUMBER", int(formula.Number)}, {"GIVEN", int(formula.Given)}, {"COMPUTED", int(formula.Computed)}, {"SUM", int(formula.Sum)},
	{"PRODUCT", int(formula.Product)}, {"LEAST", int(formula.Least)}, {"GREATEST", int(formula.Greatest)},
}

func cFiles(b *bundle) []file {
	s := &cSource{source: b.source(), formulas: map[string]int{}}
	s.addPorts()
	reported := s.addLayouts(b.layouts())
	var constants, services, frameBytes, logBytes int
	for _, code := range b.manifest.Codes {
		s.addCode(code)
		constants, services = max(constants, len(code.Constants)), max(services, len(code.Services))
		frameBytes, logBytes = max(frameBytes, code.FrameBytes), max(logBytes, code.LogBytes)
	}
	const lengthsAndReport = 2
	s.Constants = append(slices.Clip(protocol), cConstant{"TABLE_LENGTH", len(s.Args) + len(s.Results) + lengthsAndReport + 2*len(s.Vars) + constants},
		cConstant{"DIMS", len(s.Dims)}, cConstant{"REPORTED", reported},
		cConstant{"SERVICES", services}, cConstant{"FRAME_BYTES", frameBytes}, cConstant{"LOG_BYTES", logBytes})

	objects := map[string][][]byte{}
	for _, t := range b.targets {
		name := s.Package + "_" + t.Arch + ".o"
		if len(b.targets) == 1 {
			name = s.Package + ".o"
		}
		objects[name] = object(b, t.Arch)
	}
	files := []file{{s.Package + ".h", [][]byte{expand("model.h", s)}}, {s.Package + ".o", objects[s.Package+".o"]}}
	for _, arch := range architectures {
		name := s.Package + "_" + arch + ".o"
		files = append(files, file{name, objects[name]})
	}
	return files
}

func (s *cSource) addPorts() {
	axes := 0
	for i, p := range slices.Concat(s.Args, s.Results, s.Vars) {
		var v manifest.Var
		if i >= len(s.Args)+len(s.Results) {
			v = s.Manifest.Vars[p.Position]
		}
		s.PortRows = append(s.PortRows, cString(p.Text)+", "+
			cRow(slices.Max(listed([]*port{p})[0].Bytes), p.DType.Size(), axes, len(p.labels), v.Initial, int(v.Update)))
		axes += len(p.labels)
	}
}

// addLayouts returns the most lengths that a program reports.
func (s *cSource) addLayouts(layouts []manifest.Layout) (reported int) {
	for _, d := range s.Manifest.Dims {
		var ends []int
		for _, span := range d.Spans {
			ends = append(ends, span.First, span.Last)
		}
		s.DimRows = append(s.DimRows, cString(d.String())+", "+cRow(s.addNumbers(ends), len(d.Spans)))
	}
	for size, l := range layouts {
		temps := 0
		for _, code := range s.Manifest.Codes {
			if code.Size == size {
				temps = max(temps, code.ArenaBytes)
			}
		}
		s.LayoutRows = append(s.LayoutRows, cRow(s.addSteps(slices.Concat(l.Guards...)), len(l.Guards), len(s.AxisRows), l.Reported, temps))
		for _, axis := range slices.Concat(slices.Concat(l.Args, l.Results)...) {
			s.AxisRows = append(s.AxisRows, fmt.Sprintf("%s, %t", cRow(s.addSteps(axis.Length), axis.Bound), axis.Length.IsComputed()))
		}
		reported = max(reported, l.Reported)
	}
	return reported
}

// addSteps returns the position of the first.
func (s *cSource) addSteps(steps formula.Formula) int {
	var row strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&row, " {%d, %d},", step.Operator, step.N)
	}
	if _, found := s.formulas[row.String()]; !found && len(steps) > 0 {
		s.formulas[row.String()], s.StepRows = s.steps, append(s.StepRows, row.String())
		s.steps += len(steps)
	}
	return s.formulas[row.String()]
}

func (s *cSource) addCode(c manifest.Code) {
	s.CodeRows = append(s.CodeRows, cString(c.Level)+", "+
		cRow(c.Size, c.Offset, c.Args, c.Main, c.Exit, s.addNumbers(c.Constants), len(c.Constants), len(s.KernelRows), len(s.ServiceRows)))
	for _, k := range c.Kernels {
		s.KernelRows = append(s.KernelRows, cRow(k.Entry, k.Args, k.Grain))
	}
	for _, service := range c.Services {
		s.ServiceRows = append(s.ServiceRows, cRow(int(service.Kind), s.addNumbers(slices.Concat(service.Operands, service.Results)),
			len(service.Operands), len(service.Results), len(s.PhraseRows), len(service.Message), service.Var, service.Log))
		for _, p := range service.Message {
			s.PhraseRows = append(s.PhraseRows, fmt.Sprintf("%s, %s, %t", cString(p.Text), cRow(p.Operand, int(p.Format), p.ElementSize), p.IsList))
		}
	}
}

// addNumbers returns the position of the first.
func (s *cSource) addNumbers(numbers []int) int {
	for row := range slices.Chunk(numbers, 12) {
		s.NumberRows = append(s.NumberRows, cRow(row...))
	}
	s.numbers += len(numbers)
	return s.numbers - len(numbers)
}

func cRow(numbers ...int) string { return joinInts(numbers, ", ") }

// Driver is the part of the header that is the same for all programs, but for its prefixes.
func (s *cSource) Driver() (string, error) {
	var text strings.Builder
	prefixes := strings.NewReplacer("prefix_:", s.Package+":", "prefix_", s.Package+"_", "PREFIX_", strings.ToUpper(s.Package)+"_")
	for _, name := range []string{"state.h", "sizes.h", "instance.h", "run.h"} {
		part, err := templateFiles.ReadFile("templates/" + name)
		if err != nil {
			return "", err
		}
		text.WriteString(prefixes.Replace(string(part)))
	}
	return text.String(), nil
}

// Platforms is the preprocessor's condition that the targets meet.
func (s *cSource) Platforms() string {
	macros := map[string]string{"amd64": "__x86_64__", "arm64": "__AARCH64EL__", "linux": "__linux__", "freebsd": "__FreeBSD__"}
	var platforms []string
	for _, t := range s.Targets {
		for _, system := range t.Systems {
			platforms = append(platforms, "(defined("+macros[system]+") && defined("+macros[t.Arch]+"))")
		}
	}
	return strings.Join(platforms, " || ")
}

type cGroup struct {
	Kind  string
	Ports []*port
}

// Groups lists the kinds of port.
func (s *cSource) Groups() []cGroup {
	return []cGroup{{"arg", s.Args}, {"result", s.Results}, {"var", s.Vars}}
}

// CType is the C type of an element, or of a part of a complex one.
func (p *port) CType() string {
	switch p.DType.Real() {
	case array.Bool:
		return "bool"
	case array.Float32:
		return "float"
	case array.Float64:
		return "double"
	default:
		return p.GoType() + "_t"
	}
}

// CRow is Row with a last axis for the parts of a complex number.
func (p *port) CRow() []int {
	if p.DType.Is(array.Complex) {
		return append(slices.Clip(p.Row()), 2)
	}
	return p.Row()
}

// CNote explains a CType that is not the element's own.
func (p *port) CNote() string {
	switch p.DType {
	case array.Complex64, array.Complex128:
		return " as pairs of parts"
	case array.Float16, array.BFloat16:
		return " as its bits"
	default:
		return ""
	}
}

// cString quotes text so that it is safe in a comment too, and holds no trigraph.
func cString(text string) string {
	const longest = 4095 // that C99 promises
	quoted := []byte{'"'}
	for _, c := range []byte(text[:min(len(text), longest)]) {
		if c < ' ' || c > '~' || strings.IndexByte(`"\*?`, c) >= 0 {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}
