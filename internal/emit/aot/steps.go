package aot

import (
	"cmp"
	"path"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/stored"
)

// steps are the calls of ops in Go that a program makes, and where their description lies among the weights.
type steps struct {
	calls      []*text.Call
	Start, End int
}

// number returns the position of a call, and adds it if it is new.
func (s *steps) number(call *text.Call) int {
	if i := slices.Index(s.calls, call); i >= 0 {
		return i
	}
	s.calls = append(s.calls, call)
	return len(s.calls) - 1
}

func (s *steps) store(w *weights) {
	data, err := stored.Encode(s.calls)
	if err != nil {
		fault.Raise(fault.ErrInternal, "internal error: a step cannot be stored: %v", err)
	}
	s.Start = w.add(data)
	s.End = s.Start + len(data)
}

// Packages names those below aot/rt/text that link the kernels. Each has the name of the package that it links.
func (s *steps) Packages() (names []string) {
	for _, call := range s.calls {
		if name := path.Base(reflect.TypeOf(call.Step.Op).PkgPath()); name != "text" && name != "basic" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsString reports whether the port holds strings.
func (p *port) IsString() bool { return p.DType == array.String }

// refuseStrings raises one fault that lists all that a C program cannot have.
func (d *described) refuseStrings() {
	const advice = "which a C build cannot have: build a Go package"
	var refusals []*fault.Error
	for _, p := range slices.Concat(d.args, d.results) {
		if p.IsString() {
			refusals = append(refusals, fault.New(fault.ErrUnsupported, "%q holds strings, "+advice, p.Text))
		}
	}
	for _, f := range d.funcs {
		for op := range f.Body.WithCallees() {
			if op.HasRole(ir.RoleStep) {
				refusal := op.Fault(fault.ErrUnsupported, "it is a step in Go, "+advice)
				refusal.Op = cmp.Or(op.Host().Step.Op, op.Host().Name)
				refusals = append(refusals, refusal)
			}
		}
	}
	fault.RaiseUnsupported(refusals)
}
