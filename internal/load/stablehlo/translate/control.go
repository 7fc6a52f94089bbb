package translate

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func init() {
	rules["func.call"] = rule{operands: variadic, emit: call, callee: "callee"}
	rules["stablehlo.composite"] = rule{operands: variadic, regions: variadic, emit: call, callee: "decomposition"}
	rules["stablehlo.while"] = rule{operands: variadic, regions: 2, emit: while}
	rules["stablehlo.if"] = rule{operands: 1, regions: 2, emit: branchOnBool}
	rules["stablehlo.case"] = rule{operands: 1, regions: variadic, emit: branchOnIndex}
	rules["stablehlo.map"] = rule{operands: variadic, regions: 1, emit: mapElements}
	rules["weft.parallel_for"] = rule{operands: variadic, regions: 1, emit: func(s *site) []*ir.Value {
		return s.Emit(ir.ParallelFor, ir.Lanes(s.op.Int("lanes")), s.args, s.region(0, syntax.Leaves(s.op.Regions[0].Params)))
	}}
	rules["stablehlo.get_tuple_element"] = rule{operands: variadic, emit: tupleElement}
	rules["sdy.sharding_group"] = rule{operands: 1, emit: func(*site) []*ir.Value { return nil }}

	for _, name := range passingOn {
		rules[name] = rule{operands: variadic, emit: func(s *site) []*ir.Value { return s.args }}
	}
}

// passingOn lists the ops that give their operands back, with tuples flat, tokens gone and one device.
var passingOn = []string{
	"stablehlo.tuple", "stablehlo.after_all", "stablehlo.create_token", "stablehlo.optimization_barrier",
	"sdy.sharding_constraint", "sdy.reshard", "sdy.propagation_barrier", "builtin.unrealized_conversion_cast",
	"@Sharding", "@xla.sdy.FuncResultSharding", "@LayoutConstraint", "@annotate_device_placement",
}

func call(s *site) []*ir.Value { return s.apply(s.op, s.module.callee(s.op), s.args) }

func while(s *site) []*ir.Value {
	unchanged := s.unchangedState()
	noteInvariants := func(state []*ir.Value) {
		for _, i := range unchanged {
			s.invariant[state[i]] = s.args[i]
		}
	}
	regions := make([]*ir.Region, 2)
	for i := range regions {
		regions[i] = s.Region(ir.Types(s.args), func(state []*ir.Value) []*ir.Value {
			noteInvariants(state)
			return s.inline(s.op, s.op.Regions[i], state)
		})
	}
	results := s.Emit(ir.While, nil, s.args, regions...)
	noteInvariants(results)
	return results
}

// unchangedState lists the operands that a loop's body hands on as they are, so that a shape may depend on them.
func (s *site) unchangedState() (unchanged []int) {
	body, first := s.op.Regions[1], 0
	returned := body.Ops[len(body.Ops)-1].Operands
	for i, param := range body.Params[:min(len(body.Params), len(returned))] {
		if s.module.dynamic && param == returned[i] && param.Type.Kind == syntax.Tensor && first < len(s.args) {
			unchanged = append(unchanged, first)
		}
		first += countLeaves(param.Type)
	}
	return unchanged
}

func branchOnBool(s *site) []*ir.Value {
	if s.args[0].DType != array.Bool {
		s.op.Fail("the predicate must be bool, not %v", s.args[0].DType)
	}
	if known := s.knownSelector(); known != nil {
		return s.inline(s.op, s.op.Regions[1-known.Int(0)], nil)
	}
	ifTrue := s.region(0, nil)
	return s.Emit(ir.Case, nil, s.args, s.region(1, nil), ifTrue)
}

func branchOnIndex(s *site) []*ir.Value {
	if s.args[0].DType != array.Int32 {
		s.op.Fail("the index must be int32, not %v", s.args[0].DType)
	}
	if known := s.knownSelector(); known != nil && len(s.op.Regions) > 0 {
		return s.inline(s.op, s.op.Regions[min(uint64(known.Int(0)), uint64(len(s.op.Regions)-1))], nil)
	}
	branches := make([]*ir.Region, len(s.op.Regions))
	for i := range branches {
		branches[i] = s.region(i, nil)
	}
	return s.Emit(ir.Case, nil, s.args, branches...)
}

// knownSelector returns a branch's selector if the inputs' shapes decide it. The
// other branches are then left out, as their shapes need not make sense.
func (s *site) knownSelector() *array.Array {
	if !s.module.dynamic || s.args[0].Rank() > 0 {
		return nil
	}
	return s.fold(s.args[0])
}

// mapElements gives each element a lane of its own.
func mapElements(s *site) []*ir.Value {
	s.need(1)
	shape, lanes := s.args[0].Shape, s.args[0].Len()
	flat := make([]*ir.Value, len(s.args))
	for i, x := range s.args {
		if !x.Equal(array.Type{DType: x.DType, Shape: shape}) {
			s.op.Fail("the shapes %v and %v differ", shape, x.Shape)
		}
		flat[i] = s.Reshape(x, lanes)
	}
	params := append([]array.Type{array.Of(array.Int32)}, s.scalarParams(s.op.Regions[0])...)
	body := s.Region(params, func(p []*ir.Value) []*ir.Value { return s.inline(s.op, s.op.Regions[0], p[1:]) })
	var results []*ir.Value
	for _, stacked := range s.Emit(ir.ParallelFor, ir.Lanes(lanes), flat, body) {
		results = append(results, s.Reshape(stacked, shape...))
	}
	return results
}

func tupleElement(s *site) []*ir.Value {
	index := s.op.Int("index")
	if len(s.op.Operands) != 1 || s.op.Operands[0].Type.Kind != syntax.Tuple {
		s.op.Fail("takes one tuple")
	}
	parts, rest := s.op.Operands[0].Type.Parts, s.args
	if index < 0 || index >= len(parts) {
		s.op.Fail("a tuple of %d has no element %d", len(parts), index)
	}
	for _, part := range parts[:index] {
		rest = rest[countLeaves(part):]
	}
	return rest[:countLeaves(parts[index])]
}
