package nn

import (
	"slices"

	"github.com/weft/weft"
)

// Rule is an optimiser of your own, written for one parameter. [Custom] makes it an [Optimizer].
// Parameters and gradients of 16 bits reach it as Float32.
type Rule interface {
	// Start returns what to remember of a parameter before its first step: any number of tensors, of any shapes.
	// It must have no effects, since [Update] calls it too, to check the state.
	Start(param weft.Tensor) (moments []weft.Tensor)
	// Step returns the parameter and its moments after step number count, an Int64 scalar that starts at 1.
	// They must keep their dtypes and shapes.
	Step(count, param, grad weft.Tensor, moments []weft.Tensor) (weft.Tensor, []weft.Tensor)
}

// Custom returns the optimiser that applies a rule to each parameter.
func Custom(rule Rule) Optimizer {
	require(rule != nil, "Custom", "the rule is nil")
	return byLeaf(func(leaf weft.Leaf) Rule { return checked{rule, leaf.Path} })
}

// PerParameter returns the optimiser that leaves each parameter to the one that choose gives for it, or unchanged if
// that is nil. choose may look at the path, dtype and shape, and must always give a parameter the same kind of optimiser.
func PerParameter(choose func(weft.Leaf) Optimizer) Optimizer {
	return byLeaf(func(leaf weft.Leaf) Rule {
		if o := choose(leaf); o != nil {
			return ruleFor(o, leaf)
		}
		return unchanged{}
	})
}

// MasterWeights returns o with a Float32 copy of each 16-bit parameter in its state. The copy takes the steps, and the
// parameter is the copy rounded, so steps that are too small for 16 bits still add up.
// An element that is changed between updates starts again from its new value.
func MasterWeights(o Optimizer) Optimizer {
	return byLeaf(func(leaf weft.Leaf) Rule {
		if !isHalf(leaf.Tensor) {
			return ruleFor(o, leaf)
		}
		return mastered{ruleFor(o, leaf), leaf.Tensor.DType()}
	})
}

// ruleFor gives the rule by which o updates a parameter.
func ruleFor(o Optimizer, leaf weft.Leaf) Rule {
	require(o != nil, "Optimizer", "the optimiser is nil")
	if choose, ok := o.(byLeaf); ok {
		return choose(leaf)
	}
	return averaging{o}
}

// byLeaf is an optimiser with a rule for each parameter. Optimizer's methods are not told the parameter, so ruleFor
// does not use them. They are reached only through a struct that embeds the interface.
type byLeaf func(weft.Leaf) Rule

func (byLeaf) moments() int {
	require(false, "Optimizer", "only SGD and AdamW can be embedded in a struct: pass this optimiser itself")
	return 0
}

func (byLeaf) step(_, param, _ weft.Tensor, moments []weft.Tensor) (weft.Tensor, []weft.Tensor) {
	return param, moments // Update has called moments, which refuses.
}

// averaging is the rule of SGD or AdamW, whose moments start as zeros.
type averaging struct{ Optimizer }

func (a averaging) Start(param weft.Tensor) []weft.Tensor {
	moments := make([]weft.Tensor, a.moments())
	for i := range moments {
		moments[i] = weft.ZerosLike(param)
	}
	return moments
}

func (a averaging) Step(count, param, grad weft.Tensor, moments []weft.Tensor) (weft.Tensor, []weft.Tensor) {
	return a.step(count, param, grad, moments)
}

// unchanged is the rule of a parameter that is not trained.
type unchanged struct{}

func (unchanged) Start(weft.Tensor) []weft.Tensor { return nil }

func (unchanged) Step(_, param, _ weft.Tensor, _ []weft.Tensor) (weft.Tensor, []weft.Tensor) {
	return param, nil
}

// checked holds a user's rule to its contract. A state whose types changed would be compiled anew for each step.
type checked struct {
	Rule
	path string
}

func (c checked) Step(count, param, grad weft.Tensor, moments []weft.Tensor) (weft.Tensor, []weft.Tensor) {
	alike := func(x, y weft.Tensor) bool {
		return !x.IsZero() && !y.IsZero() && x.DType() == y.DType() && sameShape(x, y)
	}
	moved, next := c.Rule.Step(count, param, grad, slices.Clone(moments))
	require(alike(moved, param), "Update", "the Step of %T must keep the dtype and shape of the parameter %q", c.Rule, c.path)
	require(slices.EqualFunc(next, moments, alike), "Update", "the Step of %T must keep the number, dtypes and shapes of the moments of %q", c.Rule, c.path)
	return moved, next
}

// mastered keeps the master copy of a parameter after the moments of its rule.
type mastered struct {
	Rule
	dtype weft.DType // the parameter's
}

func (m mastered) Start(param weft.Tensor) []weft.Tensor {
	return slices.Concat(m.Rule.Start(param), []weft.Tensor{param})
}

func (m mastered) Step(count, param, grad weft.Tensor, moments []weft.Tensor) (weft.Tensor, []weft.Tensor) {
	last := len(moments) - 1
	master := weft.Where(moments[last].Cast(m.dtype).Eq(param.Cast(m.dtype)), moments[last], param)
	master, moments = m.Rule.Step(count, master, grad, moments[:last])
	return master, slices.Concat(moments, []weft.Tensor{master})
}
