// Package simplify simplifies functions without changing their results.
//
// No rule changes a result on NaN, infinities or signed zeros, or rounds
// differently, beyond reordering a reduction, or where an ir.Func.LowRank
// allows it. Effects stay, in their order. A rule may give a value to an
// element that Extent or Compact left undefined, but never makes a defined
// element depend on one.
package simplify

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
)

// Pass is Run. It inlines calls, which no later pass takes.
var Pass = pass.Pass{Name: "simplify", Run: Run, Removes: func(op *ir.Op) bool { return op.Kind == ir.Call }}

// After returns p, with Run to simplify what it has changed.
func After(p pass.Pass) pass.Pass {
	p.Tidy = Run
	return p
}

// A round is one walk and one sweep over a function.
type round struct {
	f *ir.Func
	// loops holds what simplify assumed about each loop that it built.
	loops map[*ir.Op]assumptions

	keepsDerivatives bool
}

// maxRounds keeps Run linear. A further round is needed only where simplifying
// a loop's body reveals something about the loop.
const maxRounds = 4

// Run returns a simpler function, with no Call, that has the same parameters,
// results and effects. It returns f itself if there is nothing to simplify.
func Run(f *ir.Func) *ir.Func { return round{f: f}.run() }

// KeepingDerivatives is Run for a function that is yet to be differentiated: it
// keeps the calls of functions that have an ir.Derivative, or inlines what that gives Instead.
func KeepingDerivatives(f *ir.Func) *ir.Func { return round{f: f, keepsDerivatives: true}.run() }

// Flattened inlines the calls of f and drops what is dead, and leaves all else as it is written.
func Flattened(f *ir.Func) *ir.Func {
	var inline ir.Rule
	inline = func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if callee := op.Callee(); callee != nil {
			return ir.NewRewriter(r.Builder, callee, inline).Inline(callee.Body, args)
		}
		return r.Copy(op, args)
	}
	r := round{f: ir.Rewrite(f, inline)}
	sweep(&r)
	return r.f
}

func (r round) run() *ir.Func {
	f := r.f
	for range maxRounds {
		// One forward walk inlines, folds, simplifies, unrolls, shares and hoists, so
		// that each of those sees what the others made of an op's operands.
		simplify(&r)
		// The sweep edits in place the function that has just been built.
		sweep(&r)
		if !r.revealedMore() {
			break
		}
	}
	if sameFunc(f, r.f) {
		return f
	}
	return r.f
}
