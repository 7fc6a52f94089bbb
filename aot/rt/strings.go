package rt

import (
	"unsafe"

	"github.com/weft/weft/internal/run/manifest"
)

// Steps is the part of an instance that holds the strings of a run, and runs the ops that are written in Go.
// Package text implements it, so that a program without strings links none of that.
type Steps interface {
	// Reset forgets the strings of the last run.
	Reset()
	// Add gives strings the handles by which the machine code knows them.
	Add(handles []int32, strings []string)
	// At returns the string of a handle.
	At(handle int32) string
	// Serve makes one of the program's calls.
	Serve(call int, operands, results [][]byte) error
}

// WithSteps says that p has strings, and returns it. load is given the weights from start up to end, once.
// It returns what makes the Steps of each instance.
func (p *Program) WithSteps(load func(data []byte) (func() Steps, error), start, end int) *Program {
	p.loadSteps = func() (func() Steps, error) { return load(p.weights[start:end]) }
	return p
}

const handleBytes = 4

// Strings returns the argument that borrows data.
func Strings(data []string) Arg { return Arg{strings: data, bytes: len(data) * handleBytes} }

// ResultStrings is [Result] for strings. It returns a new slice.
func ResultStrings(x *Instance, i int) []string {
	handles := Result[int32](x, i)
	strings := make([]string, len(handles))
	for k, handle := range handles {
		strings[k] = x.steps.At(handle)
	}
	return strings
}

// step serves a manifest.Step.
func (x *Instance) step(s *manifest.Service, arrays []unsafe.Pointer) error {
	data := make([][]byte, 0, len(s.Operands)+len(s.Results))
	for _, sizes := range [][]int{s.Operands, s.Results} {
		for _, size := range sizes {
			data = append(data, bytesAt(arrays[len(data)], size))
		}
	}
	if err := x.steps.Serve(s.Var, data[:len(s.Operands)], data[len(s.Operands):]); err != nil {
		return x.program.fail(err, err.Error())
	}
	return nil
}
