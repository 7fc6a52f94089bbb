package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/ir"
)

// findings is what inspect prints.
type findings struct {
	Model         string          `json:"model"`
	Kind          string          `json:"kind"`
	Metadata      model.Metadata  `json:"metadata"`
	Backend       string          `json:"backend"`
	BackendReason string          `json:"backend_reason"`
	Signatures    []signatureInfo `json:"signatures"`
	Signature     string          `json:"signature,omitempty"`
	Inputs        []portInfo      `json:"inputs"`
	Outputs       []portInfo      `json:"outputs"`
	Overridable   []portInfo      `json:"overridable,omitempty"`
	Variables     []variableInfo  `json:"variables"`
	Ops           map[string]int  `json:"ops"`
	Unsupported   []model.Refusal `json:"unsupported"`
	Dimensions    []dimensionInfo `json:"dimensions"`
	Cuts          []cutInfo       `json:"cuts"`
	Fallbacks     []string        `json:"fallbacks"`
	Program       *programInfo    `json:"program"`
	NotCompiled   string          `json:"not_compiled,omitempty"`
	Notes         []string        `json:"notes"`
}

// newFindings has empty lists, which JSON tells from none.
func newFindings(path string, backend weft.Backend, why string) findings {
	return findings{
		Model: path, Backend: backend.String(), BackendReason: why, Signatures: []signatureInfo{}, Inputs: []portInfo{}, Outputs: []portInfo{},
		Variables: []variableInfo{}, Ops: map[string]int{}, Unsupported: []model.Refusal{}, Cuts: []cutInfo{},
		Dimensions: []dimensionInfo{}, Fallbacks: []string{}, Notes: []string{},
	}
}

type signatureInfo struct {
	Name    string     `json:"name"`
	Inputs  []portInfo `json:"inputs"`
	Outputs []portInfo `json:"outputs"`
}

type portInfo struct {
	Name     string   `json:"name"`
	DType    string   `json:"dtype"` // "" if it is not stated, or is none of weft's
	Shape    []int    `json:"shape"` // nil if it is not stated
	Dims     []string `json:"dims,omitempty"`
	Optional bool     `json:"optional,omitempty"`
	Labels   []string `json:"labels,omitempty"`

	text string
}

type variableInfo struct {
	portInfo
	Bytes   int  `json:"bytes"`
	Written bool `json:"written"`
}

// dimensionInfo is an open dimension of the inputs. Its Bound is 0 if the program serves only that Length.
type dimensionInfo struct {
	Name     string `json:"name"`
	Length   int    `json:"length"`
	Bound    int    `json:"bound"`
	PinnedBy string `json:"pinned_by,omitempty"`
}

func (d dimensionInfo) fate() string {
	switch {
	case d.PinnedBy != "":
		return "pinned by " + d.PinnedBy
	case d.Bound == 0:
		return "static at this length"
	default:
		return "open up to " + strconv.Itoa(d.Bound)
	}
}

type cutInfo struct {
	Node  string `json:"node"`
	Op    string `json:"op"`
	Cause string `json:"cause"`
}

type programInfo struct {
	ISA             string         `json:"isa"`
	Threads         int            `json:"threads"`
	Inputs          []portInfo     `json:"inputs"`
	Outputs         []portInfo     `json:"outputs"`
	Programs        int            `json:"programs"`
	Ops             map[string]int `json:"ops"`
	Kernels         int            `json:"kernels"`
	DistinctKernels int            `json:"distinct_kernels"`
	Checks          int            `json:"checks"`
	HostCalls       int            `json:"host_calls"`
	Memory          memoryInfo     `json:"memory"`
}

type memoryInfo struct {
	Inputs    int `json:"inputs"`
	Outputs   int `json:"outputs"`
	Variables int `json:"variables"`
	inspect.Memory
	Total int `json:"total"`
}

func describePort(port model.Port) portInfo {
	p := portInfo{Name: port.Name, Optional: port.Default != nil, Labels: port.Labels.Text, text: port.TypeText()}
	if port.DType != 0 {
		p.DType = port.DType.String()
	} else {
		p.text = "?" + p.text[strings.Index(p.text, "["):]
	}
	if !port.AnyRank {
		p.Shape = append([]int{}, port.Shape...)
	}
	if strings.Join(port.Dims, "") != "" {
		p.Dims = port.Dims
	}
	return p
}

func describePorts(ports []model.Port) []portInfo {
	described := make([]portInfo, len(ports))
	for i, port := range ports {
		described[i] = describePort(port)
	}
	return described
}

func describeVariable(v *model.Variable) variableInfo {
	if v.Initial == nil {
		return variableInfo{portInfo{Name: v.Name, text: "not initialised"}, 0, v.Written}
	}
	return variableInfo{describePort(model.Port{Name: v.Name, Type: v.Initial.Type}), v.Initial.Bytes(), v.Written}
}

// writeJSON also escapes the characters that JSON allows and a terminal acts on.
func (f *findings) writeJSON(w io.Writer) error {
	data, err := json.MarshalIndent(f, "", "  ")
	for _, r := range string(data) + "\n" {
		if r == '\n' || strconv.IsPrint(r) {
			fmt.Fprint(w, string(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(w, `\u%04x`, unit)
		}
	}
	return err
}

func (f *findings) writeText(w io.Writer) {
	fmt.Fprintf(w, "%s: %s\nback end: %s (%s)\n", pretty.Text(f.Model), f.Kind, f.Backend, f.BackendReason)
	var rows [][]string
	add := func(cells ...string) { rows = append(rows, cells) }
	section := func(title string) {
		writeSection(w, title, rows)
		rows = nil
	}
	writeSection(w, "metadata", metadataRows(f.Metadata))
	for _, s := range f.Signatures {
		add(s.Name, "("+spellPorts(s.Inputs)+") -> ("+spellPorts(s.Outputs)+")")
		if s.Name == f.Signature && len(f.Signatures) > 1 {
			rows[len(rows)-1][0] += " (shown)"
		}
	}
	section("signatures")
	writeSection(w, "inputs", portRows(f.Inputs))
	if len(f.Overridable) > 0 {
		add(abridged(ir.Each(f.Overridable, func(p portInfo) string { return p.Name })))
	}
	section("weights that may be given as inputs")
	writeSection(w, "outputs", portRows(f.Outputs))
	writeSection(w, pretty.Count(len(f.Variables), "variable"), variableRows(f.Variables))
	writeCounts(w, "op", f.Ops)
	for _, r := range f.Unsupported {
		const most = 3
		places := strings.Join(r.Places[:min(len(r.Places), most)], ", ")
		if len(r.Places) > most {
			places += fmt.Sprintf(" and %d more", len(r.Places)-most)
		}
		add(r.Op, strings.TrimSuffix("at "+places+": "+r.Reason, ": "))
	}
	section("unsupported")
	for _, d := range f.Dimensions {
		add(d.Name, strconv.Itoa(d.Length), d.fate())
	}
	section("open dimensions")
	for _, cut := range f.Cuts {
		add(model.Cut(cut).String())
	}
	section(pretty.Count(len(f.Cuts), "cut"))
	for _, cause := range f.Fallbacks {
		add(cause)
	}
	section(pretty.Count(len(f.Fallbacks), "fallback"))
	if f.Program != nil {
		f.Program.writeText(w, len(f.Cuts)+len(f.Fallbacks) == 0)
	} else {
		fmt.Fprintf(w, "\nnot compiled: %s\n", pretty.Lines(f.NotCompiled))
	}
	for _, note := range f.Notes {
		add(note)
	}
	section("notes")
}

func (p *programInfo) writeText(w io.Writer, plain bool) {
	summary := fmt.Sprintf("%s, %d of them distinct", pretty.Count(p.Kernels, "kernel"), p.DistinctKernels)
	if p.Kernels == p.DistinctKernels {
		summary = pretty.Count(p.Kernels, "kernel")
	}
	if p.Programs > 1 {
		summary += ", in " + pretty.Count(p.Programs, "program")
	}
	if p.Checks > 0 {
		summary += "; " + pretty.Count(p.Checks, "check")
	}
	if p.HostCalls > 0 {
		summary += "; " + pretty.Count(p.HostCalls, "call") + " to Go"
	}
	if plain {
		summary += "; no cuts or fallbacks"
	}
	rows := [][]string{{"takes", spellPorts(p.Inputs)}, {"gives", spellPorts(p.Outputs)}, {"runs", summary}}
	writeSection(w, fmt.Sprintf("compiled for %s and %s", p.ISA, pretty.Count(p.Threads, "thread")), slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
	writeCounts(w, "compiled op", p.Ops)
	rows = nil
	m := p.Memory
	for _, part := range []struct {
		name  string
		bytes int
	}{
		{"inputs", m.Inputs}, {"outputs", m.Outputs}, {"variables", m.Variables}, {"constants", m.Constants}, {"packed weights", m.Packed}, {"code", m.Code},
		{"temporaries, for each call", m.Temporaries}, {"scratch, for each call", m.CallScratch}, {"workers' scratch", m.WorkerScratch},
	} {
		if part.bytes > 0 {
			rows = append(rows, []string{fmt.Sprintf("%9s", pretty.Bytes(part.bytes)), part.name})
		}
	}
	writeSection(w, "planned memory: "+pretty.Bytes(m.Total), rows)
}

func spellPorts(ports []portInfo) string {
	spelled := make([]string, len(ports))
	for i, p := range ports {
		spelled[i] = p.Name + " " + p.text
	}
	return strings.Join(spelled, ", ")
}

func portRows(ports []portInfo) (rows [][]string) {
	for _, p := range ports {
		if p.Optional {
			p.text += " (optional)"
		}
		if p.Labels != nil {
			p.text += " with the columns " + abridged(p.Labels)
		}
		rows = append(rows, []string{p.Name, p.text})
	}
	return rows
}

// abridged lists the first few names.
func abridged(names []string) string {
	const most = 8
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// metadataRows cuts long values short, such as a whole vocabulary. JSON has them in full.
func metadataRows(m model.Metadata) (rows [][]string) {
	add := func(key, value string) {
		const most = 100
		if value = strings.Join(strings.Fields(value), " "); utf8.RuneCountInString(value) > most {
			value = string([]rune(value)[:most]) + "…"
		}
		if value != "" {
			rows = append(rows, []string{key, value})
		}
	}
	add("name", m.Name)
	add("description", m.Description)
	add("domain", m.Domain)
	if m.Version != 0 {
		add("version", strconv.FormatInt(m.Version, 10))
	}
	add("producer", m.Producer+" "+m.ProducerVersion)
	for _, key := range slices.Sorted(maps.Keys(m.Properties)) {
		add(key, m.Properties[key])
	}
	return rows
}

// variableRows lists the variables that calls write, and a few of the others.
func variableRows(variables []variableInfo) (rows [][]string) {
	const mostFrozen = 12
	frozen, hidden := 0, 0
	for _, v := range variables {
		if v.Written {
			rows = append(rows, []string{v.Name, v.text, "written"})
		} else if frozen++; frozen <= mostFrozen {
			rows = append(rows, []string{v.Name, v.text, "only read"})
		} else {
			hidden += v.Bytes
		}
	}
	if frozen > mostFrozen {
		rows = append(rows, []string{fmt.Sprintf("and %d more that are only read, of %s; --json lists all", frozen-mostFrozen, pretty.Bytes(hidden))})
	}
	return rows
}

// writeCounts lists the most common first, on as few lines as fit.
func writeCounts(w io.Writer, noun string, counts map[string]int) {
	var rows [][]string
	total := 0
	for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) }) {
		entry, last := name+" "+strconv.Itoa(counts[name]), len(rows)-1
		total += counts[name]
		if last >= 0 && len(rows[last][0])+len(entry)+4 < lineWidth {
			rows[last][0] += ", " + entry
		} else {
			rows = append(rows, []string{entry})
		}
	}
	writeSection(w, pretty.Count(total, noun), rows)
}

// writeSection writes aligned rows under a title, unless there are none.
func writeSection(w io.Writer, title string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\n", title)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = pretty.Text(cell)
		}
		fmt.Fprintf(table, "  %s\n", strings.Join(row, "\t"))
	}
	_ = table.Flush() // w keeps its error
}
