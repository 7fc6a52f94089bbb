// Package offload is the pipeline that ends in a module for a device's own compiler. Unlike an
// export, such a module has a caller that knows it: one that passes in its large constants and
// a random seed, and turns a failure code among its results into an error.
package offload

import (
	"context"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/emit/standard"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/pass/simplify"
)

const unmatched = "only some of the replicas of a group reach a collective here: on a plugin, they must all take the same way to it"

// Target says where a function is to run.
type Target struct {
	Platform ir.Platform
	// Device runs a function that does not replicate.
	Device int
	// WholeParams and WholeResults count the last of each, which are never split between devices.
	WholeParams, WholeResults int
}

// Source is a function that is ready to be made into modules. Its methods raise faults.
type Source struct {
	f       *ir.Func
	target  Target
	devices []int
	checks  []*ir.Op // the host calls that fail
	meets   []*ir.Op // the loops and branches on which replicas must agree
	seeded  bool
}

// Module is a function of standard ops, which every one of its Devices runs.
type Module struct {
	// Main takes the function's parameters; then a Seed, if Seeded; then the Constants; and then, if there
	// are several devices, the Int32 position of its own. It ends its results with a Code, if Checked.
	Main            *ir.Func
	Devices         []int
	Constants       []*array.Array
	Seeded, Checked bool
	// SplitParams and SplitResults mark the arrays of which each device has only its own
	// stretch of the bytes. All devices have the whole of the others.
	SplitParams, SplitResults []bool
}

var (
	// Seed is the type of the random bits that a module starts its draws from.
	Seed = array.Of(array.Uint64, 2)
	// Code is the type of the number that tells of a module's first failure. It is 0 if there was none.
	Code = array.Of(array.Int32)
)

// Prepare simplifies f and vectorises its maps. Shapes on a device are static, so divergent loops and branches are masked.
func Prepare(f *ir.Func, target Target) *Source {
	f = pass.Run(f, simplify.Pass)
	refuseHostCalls(f)
	s := &Source{target: target}
	vectorize := simplify.After(batch.Pass(batch.Options{Treatment: batch.Mask}))
	// Maps come first, so that the replicas which become lanes are the innermost.
	f = pass.Run(f, vectorize)
	s.f = pass.Run(f,
		pass.Pass{Name: "hoist-collectives", Run: standard.HoistCollectives},
		pass.Pass{Name: "place", Run: func(f *ir.Func) (placed *ir.Func) {
			placed, s.devices = place(f, target)
			return placed
		}},
		vectorize)
	for op := range s.f.Body.All() {
		if op.Fails() {
			s.checks = append(s.checks, op)
		} else if op.HasRole(ir.RoleDraw) {
			s.seeded = true
		}
	}
	s.meets = meetings(s.f)
	return s
}

// Module returns the module that computes the function's results.
func (s *Source) Module() *Module {
	checked := len(s.checks)+len(s.meets) > 0
	if !checked && !s.seeded {
		return s.finish(s.f, false, s.target.WholeResults)
	}
	whole := s.target.WholeResults
	if checked {
		whole++
	}
	return s.finish(s.withEffects(nil, checked), checked, whole)
}

func (s *Source) withEffects(examined *ir.Op, checked bool) *ir.Func {
	return pass.Run(s.f, pass.Pass{Name: "effects", Run: func(*ir.Func) *ir.Func { return s.thread(examined, checked) }}, simplify.Pass)
}

// Diagnostic returns the module whose results are what the message of a failure shows, or nil if it shows
// nothing. Running that after the failure spares every other call from carrying those values out.
func (s *Source) Diagnostic(code int) *Module {
	if code < 0 || len(s.checks[code-1].Args) == 0 {
		return nil
	}
	f := s.withEffects(s.checks[code-1], true)
	return s.finish(f, true, len(f.Body.Results))
}

// Failure returns the error that a code stands for. shown holds the results of its Diagnostic, or is nil if they are not known.
func (s *Source) Failure(ctx context.Context, code int, shown []*array.Array) error {
	if code < 0 {
		return s.meets[-code-1].Fault(fault.ErrInvalid, unmatched)
	}
	check := s.checks[code-1]
	host := check.Host()
	if len(shown) == len(check.Args) {
		if err := host.Run(ctx, shown, nil); err != nil {
			return err
		}
	}
	return &fault.Error{Kind: fault.ErrAssertion, Pos: check.Pos, Op: host.Name, Message: "it failed on the device, which could not show the values"}
}

func (s *Source) finish(f *ir.Func, checked bool, wholeResults int) *Module {
	m := &Module{Devices: s.devices, Seeded: s.seeded, Checked: checked}
	f = pass.Run(f, pass.Pass{Name: "lift-constants", Run: func(f *ir.Func) (lifted *ir.Func) {
		lifted, m.Constants = liftConstants(f)
		return lifted
	}})
	m.SplitParams, m.SplitResults = make([]bool, len(s.f.Body.Params)), make([]bool, len(f.Body.Results))
	if len(s.devices) > 1 {
		params, results := m.SplitParams[:len(m.SplitParams)-s.target.WholeParams], m.SplitResults[:len(m.SplitResults)-wholeResults]
		f = pass.Run(f, pass.Pass{Name: "spread", Run: func(f *ir.Func) *ir.Func { return spread(f, len(s.devices), params, results) }}, simplify.Pass)
	}
	m.Main = standard.Main(f)
	return m
}

// refuseHostCalls raises one fault that lists all the calls of Go that have no form on a device.
func refuseHostCalls(f *ir.Func) {
	const why = "a plugin's device cannot call Go: take this out, or run the function on the CPU"
	var refusals []*fault.Error
	for op := range f.Body.All() {
		if host := op.Host(); host != nil && host.Role != ir.RoleDraw && !host.Role.Fails() {
			refusals = append(refusals, &fault.Error{Kind: fault.ErrUnsupported, Pos: op.Pos, Op: host.Name, Message: why})
		}
	}
	fault.RaiseUnsupported(refusals)
}
