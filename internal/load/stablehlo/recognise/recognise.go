// Package recognise finds JAX's functions among the ops that it expanded them into, and gives them back their derivatives.
//
// The ops of such a function have the right value but often the wrong slope: they branch at special points, compute
// branches that are NaN and then discard them, or work on the bits of a float. There are three ways to find one:
//
//   - A short function is known by its exact form (forms.go), so that a formula of the user's own that merely equals it keeps its own slope.
//   - A function that JAX compiles apart has its name in the file (named.go).
//   - A long expansion without a name is a part of the program that depends on few values (search.go).
//
// The last two are candidates only. They are run on sample points (probe.go), and must give the values of a function in
// the catalogue (identify.go). So the user's own functions are not mistaken for JAX's, and nothing depends on how one version of JAX spells them.
package recognise

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// Functions returns f with its calls inlined, and with a derivative attached to each function of JAX that it holds.
// The results are the same, but for rounding.
func Functions(f *ir.Func) *ir.Func {
	flat := flattener{}.flatten(f)
	s := newSearch(flat)
	return ir.Rewrite(flat, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if y := byForm(compose.On(r.Builder), op, r.Lookup); y != nil {
			return []*ir.Value{y}
		}
		if found := s.endingAt(op); found != nil {
			return []*ir.Value{found.emit(r.Builder, r.LookupAll(found.operands))}
		}
		return r.Copy(op, args)
	})
}

// flattener inlines calls. It holds what each callee has become.
type flattener map[*ir.Func]*ir.Func

func (done flattener) flatten(f *ir.Func) *ir.Func {
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		callee := op.Callee()
		if callee == nil || callee.Derivative != nil {
			return r.Copy(op, args)
		}
		if done[callee] == nil {
			done[callee] = byName(done.flatten(callee))
		}
		return inline(r.Builder, done[callee], args)
	})
}

func inline(b *ir.Builder, f *ir.Func, args []*ir.Value) []*ir.Value {
	return ir.NewRewriter(b, f, nil).Inline(f.Body, args)
}

// build makes a function with parameters of the types of some values.
func build(name string, like []*ir.Value, body func(b compose.Builder, params []*ir.Value) *ir.Value) *ir.Func {
	b := compose.On(ir.NewBuilder())
	return b.Finish(name, body(b, b.Params(ir.Types(like))))
}
