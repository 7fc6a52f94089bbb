package nn

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"github.com/weft/weft"
)

// Optimizer is a way to move parameters against their gradients: [SGD], [AdamW], or what [Custom] makes of
// a [Rule] of your own. [PerParameter] and [MasterWeights] make one optimiser of others.
type Optimizer interface {
	// moments is how many averages it keeps for each parameter.
	moments() int
	// step is [Rule.Step].
	step(count, param, grad weft.Tensor, moments []weft.Tensor) (weft.Tensor, []weft.Tensor)
}

// State is what an [Optimizer] remembers. It is a tree, to be saved with the parameters.
type State struct {
	Steps   weft.Tensor              // an Int64 scalar, the updates made so far
	Moments map[string][]weft.Tensor // by the parameter's path
}

// Start returns an optimiser's state before the first update of params.
func Start[P any](o Optimizer, params P) State {
	s := State{Steps: weft.Scalar[int64](0), Moments: map[string][]weft.Tensor{}}
	for _, leaf := range trained(params) {
		require(s.Moments[leaf.Path] == nil, "Start", "two parameters have the path %q", leaf.Path)
		s.Moments[leaf.Path] = append([]weft.Tensor{}, ruleFor(o, leaf).Start(wide(leaf.Tensor))...)
	}
	return s
}

// Update returns params and the state after one step. grads is a tree like params.
// Variables stay as they are, and so do tensors that are frozen or hold no real floats.
func Update[P any](o Optimizer, s State, params, grads P) (P, State) {
	require(!s.Steps.IsZero(), "Update", "the state is empty: make it with Start")
	gradOf, updated := map[string]weft.Tensor{}, map[string]weft.Tensor{}
	for _, leaf := range trained(grads) {
		gradOf[leaf.Path] = leaf.Tensor
	}
	next := State{Steps: s.Steps.Add(1), Moments: map[string][]weft.Tensor{}}
	for _, leaf := range trained(params) {
		rule, param, grad := ruleFor(o, leaf), wide(leaf.Tensor), gradOf[leaf.Path]
		moments, started := s.Moments[leaf.Path]
		require(started && len(moments) == len(rule.Start(param)), "Update", "the state was not started for %q with this optimiser", leaf.Path)
		require(!grad.IsZero() && slices.Equal(grad.Shape(), param.Shape()), "Update", "%q has no gradient of its shape, %v", leaf.Path, param.Shape())
		moved, moments := rule.Step(next.Steps, param, wide(grad), moments)
		updated[leaf.Path], next.Moments[leaf.Path] = moved.Cast(leaf.Tensor.DType()), append([]weft.Tensor{}, moments...)
	}
	return weft.MapLeaves(params, func(leaf weft.Leaf) weft.Tensor { return cmp.Or(updated[leaf.Path], leaf.Tensor) }), next
}

func isFloat(x weft.Tensor) bool {
	return slices.Contains([]weft.DType{weft.Float16, weft.BFloat16, weft.Float32, weft.Float64}, x.DType())
}

func isHalf(x weft.Tensor) bool { return x.DType() == weft.Float16 || x.DType() == weft.BFloat16 }

func trained[P any](tree P) []weft.Leaf {
	return slices.DeleteFunc(weft.Leaves(tree), func(leaf weft.Leaf) bool { return leaf.Var != nil || leaf.Frozen || !isFloat(leaf.Tensor) })
}

// wide gives floats at least 32 bits, since in 16 squares overflow and small steps vanish.
func wide(x weft.Tensor) weft.Tensor {
	if !isHalf(x) {
		return x
	}
	return x.Cast(weft.Float32)
}

// scaled multiplies by a Go number, or by a tensor of any float type.
func scaled(x weft.Tensor, factor weft.Operand) weft.Tensor {
	if t, ok := factor.(weft.Tensor); ok {
		factor = t.Cast(x.DType())
	}
	return x.Mul(factor)
}

// rateAt gives an optimiser's Rate for step number count, from 1 on.
func rateAt(optimizer string, rate weft.Operand, count weft.Tensor) weft.Operand {
	if fn, ok := rate.(func(weft.Tensor) weft.Tensor); ok {
		rate = Schedule(fn)
	}
	value := reflect.ValueOf(rate)
	isNumber := value.CanFloat() || value.CanInt() || value.CanUint()
	require(isNumber || value.IsValid() && !value.IsZero(), optimizer, "Rate is not set: give a number, a scalar or a Schedule")
	switch rate := rate.(type) {
	case Schedule:
		return rate(count.Sub(1))
	case weft.Tensor:
		return rate
	}
	require(isNumber, optimizer, "Rate is a %T, but must be a number, a scalar or a Schedule", rate)
	return rate
}

// SGD is stochastic gradient descent. With Momentum m, the velocity becomes m·velocity + gradient.
type SGD struct {
	Rate     weft.Operand // a Go number, a scalar or a [Schedule]
	Momentum float64
}

func (o SGD) moments() int {
	if o.Momentum == 0 {
		return 0
	}
	return 1
}

func (o SGD) step(count, param, grad weft.Tensor, moments []weft.Tensor) (weft.Tensor, []weft.Tensor) {
	if o.Momentum != 0 {
		grad = moments[0].Mul(o.Momentum).Add(grad)
		moments = []weft.Tensor{grad}
	}
	return param.Sub(scaled(grad, rateAt("SGD", o.Rate, count))), moments
}

// AdamW is Adam with decoupled weight decay: each step also takes Rate·WeightDecay of every parameter.
type AdamW struct {
	Rate                  weft.Operand // as in [SGD]
	WeightDecay           float64
	Beta1, Beta2, Epsilon float64 // 0 stands for the usual 0.9, 0.999 and 1e-8
}

func (AdamW) moments() int { return 2 }

func (o AdamW) step(count, param, grad weft.Tensor, moments []weft.Tensor) (weft.Tensor, []weft.Tensor) {
	average := func(old, latest weft.Tensor, beta float64) (kept, unbiased weft.Tensor) {
		kept = old.Mul(beta).Add(latest.Mul(1 - beta))
		return kept, kept.Mul(weft.Div(-1, count.Cast(kept.DType()).Mul(math.Log(beta)).Expm1())) // over 1 − βᵗ
	}
	first, mean := average(moments[0], grad, cmp.Or(o.Beta1, 0.9))
	second, square := average(moments[1], grad.Square(), cmp.Or(o.Beta2, 0.999))
	direction := mean.Div(square.Sqrt().Add(cmp.Or(o.Epsilon, 1e-8)))
	if o.WeightDecay != 0 {
		direction = direction.Add(param.Mul(o.WeightDecay))
	}
	return param.Sub(scaled(direction, rateAt("AdamW", o.Rate, count))), []weft.Tensor{first, second}
}

// DecayOnly returns o with weight decay for just the parameters that mask accepts.
func (o AdamW) DecayOnly(mask func(weft.Leaf) bool) Optimizer {
	without := o
	without.WeightDecay = 0
	return PerParameter(func(leaf weft.Leaf) Optimizer {
		if mask(leaf) {
			return o
		}
		return without
	})
}

// Norm is the Euclidean length of all that [Update] would train in a tree, taken as one vector.
// It is a Float32, or a Float64 if any of that is.
func Norm[P any](tree P) weft.Tensor {
	total := weft.Scalar[float32](0)
	for _, leaf := range trained(tree) {
		squares := wide(leaf.Tensor).Square().Sum()
		if squares.DType() != total.DType() {
			squares, total = squares.Cast(weft.Float64), total.Cast(weft.Float64)
		}
		total = total.Add(squares)
	}
	return total.Sqrt()
}

// ClipNorm scales grads down, if need be, to a [Norm] of limit. Under [weft.Vmap] it clips each example's.
func ClipNorm[P any](grads P, limit float64) P {
	require(limit > 0, "ClipNorm", "the limit is %v, but must be positive", limit)
	factor := weft.Div(limit, Norm(grads).Maximum(limit))
	return weft.Map(grads, func(x weft.Tensor) weft.Tensor {
		if !isFloat(x) {
			return x
		}
		return scaled(wide(x), factor).Cast(x.DType())
	})
}
