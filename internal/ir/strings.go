package ir

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

// StepHost returns the Host that serves a call of a step.
func StepHost(call *text.Call) *Host {
	data := func(a *array.Array) []byte { return a.Data }
	return &Host{
		Role: RoleStep, Name: call.Step.Name(), Results: call.Results, Step: call,
		Run: func(ctx context.Context, args, results []*array.Array) error {
			return call.Serve(text.TableOf(ctx), Each(args, data), Each(results, data))
		},
	}
}

// StringsHost returns the Host that gives a spelled-out array.
func StringsHost(a *array.Array) *Host {
	return StepHost(&text.Call{Step: text.Must(text.Constant{Value: a}), Site: text.Site{Results: []array.Type{a.Type}}})
}

// HasStrings reports whether any of values holds strings.
func HasStrings(values []*Value) bool {
	return slices.ContainsFunc(values, func(v *Value) bool { return v.DType == array.String })
}

// NeedsTable reports whether f has strings or steps, so that a call of it needs a text.Table.
func (f *Func) NeedsTable() bool {
	for op := range f.Body.WithCallees() {
		if op.HasRole(RoleStep) || HasStrings(op.Results) {
			return true
		}
	}
	return HasStrings(f.Body.Params)
}
