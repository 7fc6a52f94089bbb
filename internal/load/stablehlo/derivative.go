package stablehlo

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/bytecode"
	"github.com/weft/weft/internal/load/stablehlo/recognise"
	"github.com/weft/weft/internal/load/stablehlo/translate"
)

// A differentiator says how the functions that are built from one module are differentiated: by the VJP that jax.export
// stored beside the module, or else by their ops and what is recognised among them, with a warning.
type differentiator struct {
	file string
	kept []int // the positions of the function's arguments that the module takes

	// vjp, unless nil, loads the stored VJP. That waits until it is needed, since it may be larger than the model.
	vjp func() (*storedVJP, error)
	// doubt is the warning for a derivative that does not come from the file.
	doubt *ir.Doubt
}

// storedVJP takes a function's arguments and then its results' cotangents, but only those that it uses.
// It gives a cotangent for every argument.
type storedVJP struct {
	*translate.Module
	*differentiator
}

// newDifferentiator is for a module of the file. exported is nil unless that is a serialised export.
// order is that of the module's derivative: 1 for the model itself, and 2 for its stored VJP.
func newDifferentiator(file string, exported *bytecode.Exported, order int) *differentiator {
	d := &differentiator{file: file}
	d.doubt = d.warning("the file does not hold this derivative", fmt.Sprintf("export it with jax.export and serialize(vjp_order=%d)", order))
	if exported == nil || exported.VJP == nil {
		return d
	}
	vjp := exported.VJP.Clone()
	d.kept = exported.Kept
	d.vjp = sync.OnceValues(func() (_ *storedVJP, err error) {
		defer fault.Catch(&err)
		stored := &storedVJP{loadExported(file, vjp, nil).Keeping(recognise.Operands), newDifferentiator(file, vjp, order+1)}
		stored.kept, vjp = vjp.Kept, nil
		return stored, nil
	})
	return d
}

func (d *differentiator) warning(cause, cure string) *ir.Doubt {
	warning := fault.New(fault.ErrDoubt, "the derivative may differ from JAX's: %s, and stop_gradient and your own "+
		"custom_jvp or custom_vjp rules leave no trace in StableHLO; to be sure, %s", cause, cure)
	warning.Pos.File = d.file
	return &ir.Doubt{Cause: warning}
}

// attach returns f, which was built from the module, with its derivative.
func (d *differentiator) attach(f *ir.Func) *ir.Func {
	return differentiatedAs(f, func() *ir.Func {
		if d.vjp == nil {
			return recovered(f, d.doubt)
		}
		derivative, err := d.stored(f)
		if err != nil {
			return recovered(f, d.warning("the stored VJP cannot be used ("+err.Error()+")", "differentiate before exporting"))
		}
		return calling(f, derivative)
	})
}

// attachToLifted is attach for a function that takes some of the module's constants as further parameters.
// A stored VJP has its own copies of those, and gives no cotangents for them.
func (d *differentiator) attachToLifted(f *ir.Func) *ir.Func {
	return differentiatedAs(f, func() *ir.Func {
		return recovered(f, d.warning("the file holds none for other weights than its own",
			"make the weights arguments, and export with jax.export and serialize(vjp_order=1)"))
	})
}

func differentiatedAs(f *ir.Func, instead func() *ir.Func) *ir.Func {
	return calling(f, &ir.Derivative{Instead: sync.OnceValue(instead)})
}

// calling returns a function that applies f as one op, which has this derivative.
func calling(f *ir.Func, derivative *ir.Derivative) *ir.Func {
	callee := *f
	callee.Derivative = derivative
	b := ir.NewBuilder()
	return b.Finish(f.Name, b.Emit(ir.Call, &callee, b.Params(ir.Types(f.Body.Params)))...)
}

// recovered returns f with the derivatives of the functions of JAX that it holds, and a doubt about the rest.
func recovered(f *ir.Func, doubt *ir.Doubt) *ir.Func {
	b := ir.NewBuilder()
	args := ir.Each(b.Params(ir.Types(f.Body.Params)), func(x *ir.Value) *ir.Value {
		if !x.DType.Is(array.Inexact) {
			return x
		}
		return b.Marked("doubt", x, &ir.Derivative{Doubt: doubt})
	})
	return b.Finish(f.Name, b.Emit(ir.Call, recognise.Functions(f), args)...)
}

// stored makes the stored VJP into a rule for f.
func (d *differentiator) stored(f *ir.Func) (_ *ir.Derivative, err error) {
	defer fault.Catch(&err)
	vjp, err := d.vjp()
	if err != nil {
		return nil, err
	}
	b := ir.NewBuilder()
	x := b.Params(ir.Types(f.Body.Params))
	b.Params(ir.Types(f.Body.Results))
	cts := b.Params(ir.Types(f.Body.Results))

	arguments := len(vjp.Outputs)
	if len(d.kept) != len(x) || len(vjp.kept) != len(vjp.Inputs) ||
		slices.ContainsFunc(d.kept, func(position int) bool { return position >= arguments }) ||
		slices.ContainsFunc(vjp.kept, func(position int) bool { return position >= arguments+len(cts) }) {
		fault.Raise(fault.ErrInvalid, "its arguments do not fit the function's")
	}
	args := make([]*ir.Value, len(vjp.kept))
	for i, position := range vjp.kept {
		switch input := slices.Index(d.kept, position); {
		case input >= 0:
			args[i] = x[input]
		case position >= arguments:
			args[i] = cotangentAs(b, cts[position-arguments], vjp.Inputs[i])
		default:
			fault.Raise(fault.ErrInvalid, "it needs arg%d, which the function itself does not take", position)
		}
	}
	results := b.Emit(ir.Call, vjp.attach(vjp.Build(ir.Types(args))), args)
	grads := make([]*ir.Value, len(x))
	for i, position := range d.kept {
		switch grads[i] = results[position]; {
		case !x[i].DType.Is(array.Inexact):
			grads[i] = b.Full(x[i].Type, 0)
		case !grads[i].Equal(x[i].Type):
			fault.Raise(fault.ErrInvalid, "it gives %v for an argument of %v", grads[i].Type, x[i].Type)
		}
	}
	return &ir.Derivative{Backward: b.Finish(f.Name, grads...), Covered: len(x)}, nil
}

// cotangentAs gives a cotangent the type that a VJP declares for it. JAX passes that of an integer as booleans, which nothing reads.
func cotangentAs(b *ir.Builder, ct *ir.Value, declared array.Type) *ir.Value {
	if ct.DType.Is(array.Inexact) {
		return ct
	}
	return b.Full(array.Of(declared.DType, ct.Shape[:min(declared.Rank(), ct.Rank())]...), 0)
}
