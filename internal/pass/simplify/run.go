// Package simplify simplifies functions without changing their results.
//
// No rule changes a result on NaN, infinities or signed zeros, or rounds
// differently, beyond reordering a reduction. Effects stay, in their order. A
// rule may give a value to an element that Extent or Compact left undefined,
// but never makes a defined element depend on one.
package simplify

import "github.com/weft/weft/internal/ir"

// A round is one run of the passes over a function.
type round struct {
	f *ir.Func
	// loops holds what simplify assumed about each loop that it built.
	loops map[*ir.Op]assumptions

	keepsDerivatives bool
}

var passes = []func(*round){
	// One forward walk inlines, folds, simplifies, unrolls, shares and hoists, so
	// that each of those sees what the others made of an op's operands.
	simplify,
	// It edits in place the function that simplify has just built, and so must follow it.
	sweep,
}

// maxRounds keeps Run linear. A further round is needed only where simplifying
// a loop's body reveals something about the loop.
const maxRounds = 4

// Run returns a simpler function, with no Call, that has the same parameters,
// results and effects. It returns f itself if there is nothing to simplify.
func Run(f *ir.Func) *ir.Func { return round{f: f}.run() }

// KeepingDerivatives is Run for a function that is yet to be differentiated: it
// keeps the calls of functions that have an ir.Derivative.
func KeepingDerivatives(f *ir.Func) *ir.Func { return round{f: f, keepsDerivatives: true}.run() }

func (r round) run() *ir.Func {
	f := r.f
	for range maxRounds {
		for _, pass := range passes {
			pass(&r)
		}
		if !r.revealedMore() {
			break
		}
	}
	if sameFunc(f, r.f) {
		return f
	}
	return r.f
}
