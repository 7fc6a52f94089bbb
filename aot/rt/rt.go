// Package rt is what a package that was compiled ahead of time needs at run time: the driver of its
// machine code, and the pool of threads that it shares with every other weft program in the process.
// It links no compiler and maps no executable pages.
//
// Programs use its errors and [Signature]. The rest is for generated code to call.
package rt

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/base/fault/kind"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/run/manifest"
)

// SupportsVersion1 exists in every release that runs generated code of version 1. That code
// names it, and so does not compile with an earlier release.
const SupportsVersion1 = true

// SupportsVersion2 is the same for code with open dimensions, or with results whose shapes depend on data.
const SupportsVersion2 = true

// The kinds of error, for errors.Is, which also finds the context's errors. They are the same values as package weft's.
var (
	ErrInvalid     = kind.ErrInvalid     // an argument has the wrong length, or the like
	ErrUnsupported = kind.ErrUnsupported // there is no code for this platform or processor
	ErrAssertion   = kind.ErrAssertion   // a check failed while the program ran
	ErrLimit       = kind.ErrLimit       // the program needs more memory than the machine has
)

type failure struct {
	kind    error
	message string
}

func (f *failure) Error() string { return f.message }

func (f *failure) Unwrap() error { return f.kind }

// Signature describes a program for one size.
type Signature struct{ Args, Results, Vars Ports }

// Ports lists arguments, results or variables by position.
type Ports []Port

// Port describes an argument, a result or a variable.
type Port struct {
	Name    string // as the model has it, or the configuration
	DType   string // such as "float32"
	Shape   []int  // with the greatest length for an axis whose length depends on data
	Count   int    // of the elements
	Bytes   int
	Written bool // it is a variable that a run changes
}

// Index returns the position of the port with that name, or -1.
func (ports Ports) Index(name string) int {
	for i := range ports {
		if ports[i].Name == name {
			return i
		}
	}
	return -1
}

// Program is what all instances of a generated type share. It does nothing until the first is made.
type Program struct {
	data  string
	text  *uint64
	stamp uint64

	decoded  sync.Once
	manifest *manifest.Manifest // nil if the files are damaged

	loaded  sync.Once
	weights []byte
	codes   []*manifest.Code // by program: the best that this processor runs
	err     error

	loadSteps func() (func() Steps, error) // nil without strings
	newSteps  func() Steps
}

// NewProgram returns the program of a generated package, given its embedded file, its machine code
// (nil where it has none) and the stamp that both must bear.
func NewProgram(data string, text *uint64, stamp uint64) *Program {
	return &Program{data: data, text: text, stamp: stamp}
}

func (p *Program) decode() {
	if m, _ := manifest.Decode(p.data); m != nil && m.Stamp == p.stamp && (p.text == nil || *p.text == p.stamp) {
		p.manifest = m
	}
}

func (p *Program) load() {
	if p.decoded.Do(p.decode); p.manifest == nil {
		p.err = &failure{ErrInvalid, "the files of a generated package are damaged, or come from different builds: run weft build again"}
		return
	}
	// An embedded file has no alignment, and no huge pages.
	p.weights = memory.Alloc(p.manifest.WeightBytes)
	copy(p.weights, p.data[len(p.data)-len(p.weights):])
	if p.err = p.chooseCodes(); p.err != nil || p.loadSteps == nil {
		return
	}
	var err error
	if p.newSteps, err = p.loadSteps(); err != nil {
		p.err = p.fail(ErrUnsupported, "its steps cannot be read: "+err.Error())
	}
}

func (p *Program) chooseCodes() error {
	if p.text == nil {
		return p.fail(ErrUnsupported, runtime.GOOS+"/"+runtime.GOARCH+" is unsupported: it was not among the targets of weft build")
	}
	if uintptr(unsafe.Pointer(p.text))%memory.Alignment != 0 {
		return p.fail(ErrUnsupported, "this linker is unsupported: it has not aligned the machine code")
	}
	p.codes = make([]*manifest.Code, p.manifest.Sizes)
	var lack error
	for _, level := range isa.Of(runtime.GOARCH) {
		for i := range p.manifest.Codes {
			code := &p.manifest.Codes[i]
			if code.Level != level.String() {
				continue
			}
			if err := level.Check(); err == nil {
				p.codes[code.Size] = code
			} else if lack == nil {
				lack = err
			}
		}
	}
	if p.codes[0] == nil {
		return p.fail(ErrUnsupported, "unsupported: "+lack.Error())
	}
	return nil
}

func (p *Program) fail(kind error, message string) error {
	return &failure{kind, p.manifest.Name + ": " + message}
}
