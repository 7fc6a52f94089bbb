package ir

import (
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/fault"
)

// Derivative overrides how the calls of a Func are differentiated. It has no
// bearing on what they compute. Exactly one of the fields before Covered is set.
type Derivative struct {
	// Stop makes the results constants.
	Stop bool
	// Recompute has reverse mode run the function again, and store nothing from within it.
	Recompute bool
	// Unknown says why the derivative cannot be known. Differentiating a call is an error.
	Unknown string
	// Doubt belongs to a function that returns its one argument. A derivative that passes through a call may be wrong.
	Doubt *Doubt
	// Instead gives a function with the same results, which is differentiated in this one's place.
	// It is called only then, so that a model that is merely run does not pay for it. It may raise faults.
	Instead func() *Func
	// Forward takes the arguments, the results and a tangent for each covered
	// argument. It gives a tangent for each result.
	Forward *Func
	// Backward takes the arguments, the results and a cotangent for each result.
	// It gives a cotangent for each covered argument.
	Backward *Func

	// Covered is the number of leading arguments that Forward or Backward accounts for.
	Covered int
	// Taken says that a derivative has passed through the Doubt, and that the argument comes from it.
	Taken bool
}

// A Doubt says why the derivative of a loaded model may not be the one that its framework gives.
type Doubt struct {
	Cause *fault.Error
	// Logged keeps the log from repeating it.
	Logged sync.Once
}

// Doubts lists, once each, the doubts about the derivatives that f computes.
func (f *Func) Doubts() (doubts []*Doubt) {
	for op := range f.Body.WithCallees() {
		if d := op.Derivative(); d != nil && d.Taken && !slices.Contains(doubts, d.Doubt) {
			doubts = append(doubts, d.Doubt)
		}
	}
	return doubts
}

// Derivative returns that of the function which op calls, and nil for any other op.
func (op *Op) Derivative() *Derivative {
	if callee := op.Callee(); callee != nil {
		return callee.Derivative
	}
	return nil
}

// StopGradient emits x as a value that has no derivative.
func (b *Builder) StopGradient(x *Value) *Value {
	return b.Marked("stop_gradient", x, &Derivative{Stop: true})
}

// RefuseGradient emits x as a value through which a derivative is an error, with this name and reason.
func (b *Builder) RefuseGradient(x *Value, name, reason string) *Value {
	return b.Marked(name, x, &Derivative{Unknown: reason})
}

// Marked emits x as the result of a function that returns its argument, and has this name and derivative.
func (b *Builder) Marked(name string, x *Value, derivative *Derivative) *Value {
	inner := NewBuilder()
	identity := inner.Finish(name, inner.Param(x.Type))
	identity.Derivative = derivative
	return b.Op(Call, identity, x)
}
