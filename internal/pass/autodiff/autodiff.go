// Package autodiff differentiates IR.
//
// Each op has one rule, its derivative in forward mode, which is linear in the
// tangents. Reverse mode emits that rule and transposes what it finds there, so
// only linear ops say anything about reverse mode. The output is ordinary IR,
// which can be differentiated, mapped and compiled like any other.
//
// Conventions are JAX's. Ties share a derivative equally, and complex cotangents
// are transposed but not conjugated. Throughout, a nil tangent or cotangent is a
// zero that was never computed, and so cannot turn an infinity into a NaN.
package autodiff

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/simplify"
)

// DefaultBudget is the Options.Budget that 0 stands for.
const DefaultBudget = 256 << 20

// Options configures reverse mode.
type Options struct {
	// Budget is the bytes that one loop may store for its trips, over all lanes.
	// Past it the loop keeps checkpoints, and it may exceed it with the fewest of those.
	Budget int
	// Lanes is the number of lanes in the maps that will enclose the output; 0 means none.
	Lanes int
}

// deriver emits derivatives.
type deriver struct {
	compose.Builder
	budget float64 // for one lane
	inMap  bool    // a map that is being reversed encloses this code
	lanes  int     // of that map, or else of those that will enclose the output
	// stacked holds the values of the function being reversed that differ between the lanes of the map. It is nil if they are not known.
	stacked map[*ir.Value]bool
	// totals holds the values, of any function, that count only by their sum over the lanes. It may be nil.
	totals map[*ir.Value]bool
	doubts *[]*ir.Doubt // those met so far, or nil if they do not count
}

func (o Options) deriver(b *ir.Builder) deriver {
	return deriver{Builder: compose.On(b), budget: float64(cmp.Or(o.Budget, DefaultBudget)) / float64(max(o.Lanes, 1)), lanes: o.Lanes, doubts: new([]*ir.Doubt)}
}

// prepare inlines calls and moves invariant work and state out of loops and maps.
func prepare(f *ir.Func) *ir.Func {
	return pass.Run(f, pass.Pass{Name: simplify.Pass.Name, Run: simplify.KeepingDerivatives})
}

// Forward returns the function that takes f's arguments and then tangents for those
// that wrt marks. It gives f's results and then a tangent for each of the first n.
func Forward(f *ir.Func, wrt []bool, n int) *ir.Func {
	return pass.Run(prepare(f), pass.Pass{Name: "jvp", Run: func(f *ir.Func) *ir.Func {
		d := deriver{Builder: compose.On(ir.NewBuilder()), doubts: new([]*ir.Doubt)}
		x := d.Params(ir.Types(f.Body.Params))
		dx, _ := spread(d.Params(ir.Types(only(x, wrt))), wrt)
		y, dy := d.push(f, x, dx, ir.Each(ir.Axes(len(f.Body.Results)), func(i int) bool { return i < n }))
		return d.Finish(f.Name, slices.Concat(y, d.doubted(d.filled(dy[:n], y)))...)
	}})
}

// Reverse splits reverse mode in two. forward takes f's arguments, and gives its results
// and then residuals. backward takes the arguments, the residuals and a cotangent for
// each result that wanted marks. It gives one for each argument that wrt marks.
func Reverse(f *ir.Func, wrt, wanted []bool, options Options) (forward, backward *ir.Func) {
	d := options.deriver(ir.NewBuilder())
	var j *joint
	forward = pass.Run(prepare(f), pass.Pass{Name: "vjp-forward", Run: func(f *ir.Func) *ir.Func {
		j = d.join(f, wrt, wanted, nil, len(wrt), nil)
		j.store(isView)
		results, residuals := j.forward(d.IR(), d.Params(ir.Types(j.inputs)))
		return d.Finish(f.Name, slices.Concat(results, residuals)...)
	}})
	backward = pass.Run(forward, pass.Pass{Name: "vjp-backward", Run: func(forward *ir.Func) *ir.Func {
		d.Builder = compose.On(ir.NewBuilder())
		x := d.Params(ir.Types(j.inputs))
		residuals := d.Params(ir.Types(forward.Body.Results[len(f.Body.Results):]))
		grads, _ := j.backward(d.IR(), x, residuals, d.Params(ir.Types(j.seeds)), nil)
		return d.Finish(f.Name, d.doubted(d.filled(only(grads, wrt), only(x, wrt)))...)
	}})
	return forward, backward
}

// SuitsForward reports whether r can run once for each direction: it has no effects, and no rule made for reverse mode.
func SuitsForward(r *ir.Region) bool {
	for op := range r.All() {
		callee := op.Callee()
		if custom := op.Derivative(); custom != nil && custom.Instead != nil {
			callee = custom.Instead()
		}
		if op.Kind == ir.HostCall || callee != nil && (callee.Derivative != nil && callee.Derivative.Backward != nil || !SuitsForward(callee.Body)) {
			return false
		}
	}
	return true
}
