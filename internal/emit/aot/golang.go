package aot

import (
	"encoding/binary"
	"fmt"
	"go/format"
	"slices"
	"strings"
)

// goSource is what the Go templates are given. Names have prefixes, so that several types can share a package.
type goSource struct {
	source
	Public, Private string
	Stem            string // of the files' names
	Constraint      string // that the targets meet
	Version         int
	Steps           *steps // nil if the program has no strings
	Arch            string // of an assembly file
}

// goGroup is one of the structs of arguments, results and variables.
type goGroup struct {
	Type, Receiver string
	Ports          []*port
}

// Groups lists the structs that are generated.
func (s goSource) Groups() []goGroup {
	groups := []goGroup{{s.Public + "Args", "a", s.Args}, {s.Public + "Results", "r", s.Results}}
	if len(s.Vars) > 0 {
		groups = append(groups, goGroup{s.Public + "Vars", "v", s.Vars})
	}
	return groups
}

// GoType is the Go type of an element.
func (p *port) GoType() string {
	if p.DType.IsHalf() {
		return "uint16"
	}
	return p.DType.String()
}

func goFiles(b *bundle) []file {
	s := goSource{source: b.source(), Version: b.manifest.Version(), Steps: b.steps, Constraint: constraint(b.targets)}
	// Without underscores, since the go command reads a meaning into what follows one.
	s.Private, s.Stem = strings.ToLower(s.Type[:1])+s.Type[1:], strings.ToLower(strings.ReplaceAll(s.Type, "_", ""))
	if s.Type != defaultType {
		s.Public = s.Type
	}
	files := []file{
		{s.Stem + ".bin", [][]byte{b.manifest.Encode(), b.weights.data}},
		s.goFile("model", ".go"), s.goFile("native", "_native.go"), s.goFile("other", "_other.go"),
	}
	for _, arch := range architectures {
		assembly := file{name: s.Stem + "_" + arch + ".s"}
		if i := slices.IndexFunc(b.targets, func(t target) bool { return t.Arch == arch }); i >= 0 {
			s.Arch, s.Constraint = arch, constraint(b.targets[i:i+1])
			assembly.parts = [][]byte{expand("model.s", s), directives(arch, b.texts[arch])}
		}
		files = append(files, assembly)
	}
	return files
}

func (s goSource) goFile(template, suffix string) file {
	text, err := format.Source(expand(template+".go", s))
	if err != nil {
		panic(err)
	}
	return file{s.Stem + suffix, [][]byte{text}}
}

func constraint(targets []target) string {
	var platforms []string
	for _, t := range targets {
		for _, system := range t.Systems {
			platforms = append(platforms, "("+system+" && "+t.Arch+")")
		}
	}
	if len(platforms) == 1 {
		return strings.Trim(platforms[0], "()")
	}
	return strings.Join(platforms, " || ")
}

// directives spells machine code for Go's assembler. Its length is a multiple of a line's.
func directives(arch string, code []byte) (text []byte) {
	const lineBytes = 32
	for line := range slices.Chunk(code, lineBytes) {
		for separator := "\t"; len(line) > 0; separator = "; " {
			if arch == "amd64" {
				text, line = fmt.Appendf(text, "%sQUAD $0x%016x", separator, binary.LittleEndian.Uint64(line)), line[8:]
			} else {
				text, line = fmt.Appendf(text, "%sWORD $0x%08x", separator, binary.LittleEndian.Uint32(line)), line[4:]
			}
		}
		text = append(text, '\n')
	}
	return text
}
