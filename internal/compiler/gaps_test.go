package compiler_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/emit/export"
	"github.com/weft/weft/internal/emit/offload"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/stablehlo/translate"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/autodiff"
	"github.com/weft/weft/internal/pass/simplify"
	"github.com/weft/weft/internal/testing/irtest"
	"github.com/weft/weft/internal/testing/passtest"
)

// treatments are all that can be done to a function. Each compares what comes of it with the interpreter.
var treatments = map[string]func(f *ir.Func) error{
	"simplify": func(f *ir.Func) error { return interpretsAlike(pass.Run(f, simplify.Pass), f) },
	"compile":  compilesRightly,
	"vmap": func(f *ir.Func) error {
		return compilesRightly(irtest.Mapped(f, ir.Repeat(true, len(f.Body.Params)), 3))
	},
	"jvp": func(f *ir.Func) error {
		return compilesRightly(autodiff.Forward(f, inexact(f.Body.Params), len(f.Body.Results)))
	},
	"vjp": func(f *ir.Func) error { return compilesRightly(pullback(f)) },
	"export": func(f *ir.Func) error {
		text, err := export.StableHLO(f)
		if err != nil {
			return err
		}
		parsed, err := translate.ParseFunc(text)
		if err != nil {
			return err
		}
		return interpretsAlike(parsed, f)
	},
	"offload": func(f *ir.Func) error {
		return ir.Verify(offload.Prepare(f, offload.Target{Platform: plugin{}}).Module().Main)
	},
}

// gaps lists what cannot be done to which op, with some words of the refusal.
var gaps = map[ir.Kind]map[string]string{
	ir.NextAfter: {"jvp": "no derivative", "vjp": "no derivative"},
	ir.HostCall:  {"jvp": "no derivative", "vjp": "no derivative", "export": "a call of Go", "offload": "cannot call Go"},
}

// plugin is a platform with a device for each replica of the samples.
type plugin struct{}

func (plugin) Len() int       { return side }
func (plugin) String() string { return "plugin" }

// TestEveryOpTakesEveryTreatment is the checklist for a new op. It fails for a gap that is not listed, and for a listed one that has closed.
func TestEveryOpTakesEveryTreatment(t *testing.T) {
	for _, kind := range ir.Kinds() {
		f := sample(kind)
		if f == nil || !slices.ContainsFunc(slices.Collect(f.Body.All()), func(op *ir.Op) bool { return op.Kind == kind }) {
			t.Errorf("%v has no sample", kind)
			continue
		}
		for name, treat := range treatments {
			err := func() (err error) {
				defer fault.Catch(&err)
				return treat(f)
			}()
			words, isGap := gaps[kind][name]
			isRefusal := errors.Is(err, fault.ErrUnsupported) && strings.Contains(err.Error(), words)
			if isGap && !isRefusal {
				t.Errorf("%s of %v: got the error %v, want a refusal with %q", name, kind, err, words)
			} else if !isGap && err != nil {
				t.Errorf("%s of %v: %v", name, kind, err)
			}
		}
	}
}

func inexact(all values) []bool {
	return ir.Each(all, func(v *ir.Value) bool { return v.DType.Is(array.Inexact) })
}

// pullback takes f's arguments, and gives their cotangents for cotangents of ones.
func pullback(f *ir.Func) *ir.Func {
	forward, backward := autodiff.Reverse(f, inexact(f.Body.Params), inexact(f.Body.Results), autodiff.Options{})
	b := ir.NewBuilder()
	args := b.Params(ir.Types(f.Body.Params))
	args = append(args, b.Emit(ir.Call, forward, args)[len(f.Body.Results):]...)
	for _, cotangent := range backward.Body.Params[len(args):] {
		args = append(args, b.Full(cotangent.Type, 1))
	}
	return b.Finish("pullback", b.Emit(ir.Call, backward, args)...)
}

// agreesWith compares a way to run f with the interpreter.
func agreesWith(f *ir.Func, run func(inputs []*array.Array) ([]*array.Array, error)) error {
	inputs := passtest.Inputs(f, 1)[0]
	want, err := interp.Run(context.Background(), f, inputs)
	if err != nil {
		return err
	}
	got, err := run(inputs)
	if err != nil {
		return err
	}
	return irtest.Compare(got, want)
}

func interpretsAlike(changed, f *ir.Func) error {
	return agreesWith(f, func(inputs []*array.Array) ([]*array.Array, error) {
		return interp.Run(context.Background(), changed, inputs)
	})
}

// compilesRightly uses the default back end, which is native code wherever that runs.
func compilesRightly(f *ir.Func) error {
	e, err := compiler.Compile(f, compiler.Options{})
	if err != nil {
		return err
	}
	defer e.Close()
	return agreesWith(f, func(inputs []*array.Array) ([]*array.Array, error) {
		data := func(a *array.Array) []byte { return a.Data }
		results := ir.Each(e.Results, array.New)
		return results, e.Run(context.Background(), ir.Each(inputs, data), ir.Each(results, data))
	})
}
