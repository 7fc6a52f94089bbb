package ir

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

func init() {
	define(While, "while", variadic, 2, inferWhile)
	define(Case, "case", 1, variadic, inferCase)
	define(Call, "call", variadic, 0, inferCall)
	define(ParallelFor, "parallel_for", variadic, 1, inferParallelFor)
	define(HostCall, "host_call", variadic, 0, inferHostCall)
	define(Barrier, "optimization_barrier", 1, 0, func(op *Op) []array.Type { return Types(op.Args) })
	define(RandomBits, "rng_bit_generator", 1, 0, inferRandomBits)
}

func inferWhile(op *Op) []array.Type {
	state := Types(op.Args)
	op.requireRegion("the condition", op.Regions[0], state, predicate)
	op.requireRegion("the body", op.Regions[1], state, state)
	return state
}

func inferCase(op *Op) []array.Type {
	selector := op.Args[0]
	op.require(selector.Equal(array.Of(array.Int32)) && len(op.Regions) > 0 || selector.Equal(predicate[0]) && len(op.Regions) == 2,
		"needs an int32 scalar and a branch, or a bool scalar and two")
	results := Types(op.Regions[0].Results)
	for _, branch := range op.Regions {
		op.requireRegion("a branch", branch, nil, results)
	}
	return results
}

func inferCall(op *Op) []array.Type {
	callee := op.Callee()
	op.requireTypes("the arguments of "+callee.Name, op.Args, Types(callee.Body.Params))
	return Types(callee.Body.Results)
}

func inferParallelFor(op *Op) []array.Type {
	lanes := op.Lanes()
	op.require(lanes >= 0, "the number of lanes must not be negative")
	if lanes > math.MaxInt32 { // as when the lanes of nested maps are joined
		panic(op.Fault(fault.ErrLimit, "the number of lanes must be at most %d", math.MaxInt32))
	}
	return inferRows(op, lanes)
}

// inferRows checks a region that takes an index and a row of each operand, and stacks its results.
func inferRows(op *Op, lanes int) []array.Type {
	body := op.Regions[0]
	params := one(array.Int32, nil)
	for _, x := range op.Args {
		if x.Rank() == 0 || x.Shape[0] != lanes {
			op.fail("every operand needs a first axis of length %d", lanes)
		}
		params = append(params, array.Type{DType: x.DType, Shape: x.Shape[1:]})
	}
	op.requireTypes("the parameters of the body", body.Params, params)
	results := Types(body.Results)
	for i := range results {
		results[i].Shape = slices.Concat([]int{lanes}, results[i].Shape)
	}
	return results
}

func inferRandomBits(op *Op) []array.Type {
	state, spec := op.Args[0], op.Attr.(RandomSpec)
	op.require(state.DType == array.Uint64 && state.Rank() == 1 && (state.Len() == 2 || spec.Philox && state.Len() == 3),
		"the state must be uint64[2], or uint64[3] for Philox")
	op.require(spec.Type.DType.Is(array.Integer|array.Float), "the output must hold integers or floats")
	return []array.Type{state.Type, spec.Type}
}

func inferHostCall(op *Op) []array.Type {
	host := op.Host()
	givesStrings := slices.ContainsFunc(host.Results, func(t array.Type) bool { return t.DType == array.String })
	op.require(host.Role == RoleStep || !givesStrings && !HasStrings(op.Args), "it can neither take nor give strings")
	return host.Results
}
