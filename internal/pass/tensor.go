package pass

import (
	"fmt"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
)

// Pass is a stage from tensor IR to tensor IR.
type Pass struct {
	Name string
	// Run returns its input if it has nothing to do.
	Run func(*ir.Func) *ir.Func
	// Tidy, unless nil, cleans up after a Run that has changed something.
	Tidy func(*ir.Func) *ir.Func
	// Removes, unless nil, tells the ops that the pass leaves none of. No later pass of the pipeline may make one.
	Removes func(*ir.Op) bool
}

// Run takes f through a pipeline of passes.
func (r Runner) Run(f *ir.Func, pipeline ...Pass) *ir.Func {
	for i, p := range pipeline {
		f = Stage(r, p.Name, func() Tensor {
			next := p.Run(f)
			if next != f && p.Tidy != nil {
				verified(p.Name, func() Tensor { return Tensor{Func: next} })
				Guard(p.Name+", as it was tidied", func() { next = p.Tidy(next) })
			}
			return Tensor{Func: next, passed: pipeline[:i+1]}
		}).Func
	}
	return f
}

// Run takes f through a pipeline that nothing observes.
func Run(f *ir.Func, pipeline ...Pass) *ir.Func { return Runner{}.Run(f, pipeline...) }

// Tensor is the Form of tensor IR.
type Tensor struct {
	*ir.Func
	passed []Pass
}

// String prints the function in StableHLO's notation, without the elements of large constants.
func (t Tensor) String() string { return printer.Options{Brief: true}.Print(t.Func) }

// Verify checks the function, and that it has no op which one of the passes so far has removed.
func (t Tensor) Verify() error {
	if err := ir.Verify(t.Func); err != nil {
		return err
	}
	for op := range t.Body.All() {
		for _, p := range t.passed {
			if p.Removes != nil && p.Removes(op) {
				return fmt.Errorf("it has a %v of %v, which is not allowed after the pass %s", op.Kind, ir.Types(op.Args), p.Name)
			}
		}
	}
	return nil
}
