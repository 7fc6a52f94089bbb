package recognise

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

const (
	// minDepth is the fewest ops in a row, and minOps the fewest in all, that make an expansion worth probing.
	// A loop or a call counts for minDepth.
	minDepth, minOps = 8, 32
	// maxDominators is how many of the values that a result depends on alone are tried as its operand, nearest first.
	maxDominators = 8
	// maxOperands is the most that a function without a name takes.
	maxOperands = 3
	// maxConstants is how many constants are tried as operands, of those that have minUses.
	maxConstants, minUses = 3, 3
)

// A search finds the expansions that have no name.
//
// It must be shown the ops in program order, so that it finds each function at the first op that has its values.
// What the user does to the result afterwards, however slight, then stays outside.
type search struct {
	*prober
	users [][]*ir.Op
	facts []facts // by the ID of a value
	found []*match
}

type facts struct {
	constant bool
	// dominator is the nearest value of which this one is a function alone, or nil.
	dominator *ir.Value
	// depth is the length of the longest path to it from the value that heads its dominators.
	depth int
}

func newSearch(f *ir.Func) *search {
	return &search{prober: newProber(f), users: f.Users(), facts: make([]facts, f.NumValues)}
}

// endingAt returns the function that op gives the result of, or nil.
func (s *search) endingAt(op *ir.Op) *match {
	s.learn(op)
	if len(op.Results) != 1 || op.Kind == ir.Call {
		return nil
	}
	y := op.Results[0]
	if !y.DType.Is(array.Inexact) || y.Len() == 0 || s.facts[y.ID].constant {
		return nil
	}
	m := s.ofOneOperand(y)
	if m == nil && op.Kind == ir.Select {
		m = s.ofSeveralOperands(y)
	}
	if m == nil || slices.ContainsFunc(s.found, m.continues) {
		return nil
	}
	s.found = append(s.found, m)
	return m
}

// continues reports whether m is an earlier match with further ops, which happen to change none of the samples.
func (m *match) continues(earlier *match) bool {
	return m.fn == earlier.fn && slices.Contains(between(m.operands, m.result), earlier.result.Op)
}

// mayBeWithin reports whether op is of a kind that expansions use. Any other ends the search.
func mayBeWithin(op *ir.Op) bool {
	switch op.Kind {
	case ir.Constant:
		return op.Results[0].Len() <= maxTable
	case ir.Iota, ir.Bitcast, ir.Broadcast, ir.Reshape, ir.Transpose, ir.Reverse, ir.Slice, ir.DynamicSlice, ir.Concat, ir.Reduce, ir.Dot:
		return true
	case ir.While, ir.Case, ir.Call:
		return !op.HasEffects()
	default:
		return op.Kind.Elementwise()
	}
}

// varying lists op's inputs that are not constants.
func (s *search) varying(op *ir.Op) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(op.Inputs()), func(v *ir.Value) bool { return s.facts[v.ID].constant })
}

func weightOf(op *ir.Op) int {
	if op.Kind == ir.While || op.Kind == ir.Call {
		return minDepth
	}
	return 1
}

// learn records the facts of op's results.
func (s *search) learn(op *ir.Op) {
	if !mayBeWithin(op) {
		return
	}
	inputs := s.varying(op)
	known := facts{constant: len(inputs) == 0}
	for i, v := range inputs {
		known.depth = max(known.depth, s.facts[v.ID].depth+weightOf(op))
		if i == 0 {
			known.dominator = v
		}
		known.dominator = s.commonDominator(known.dominator, v)
	}
	for _, y := range op.Results {
		s.facts[y.ID] = known
	}
}

func (s *search) commonDominator(v, w *ir.Value) *ir.Value {
	for v != w && v != nil && w != nil {
		if s.facts[v.ID].depth < s.facts[w.ID].depth {
			v, w = w, v
		}
		v = s.facts[v.ID].dominator
	}
	if v != w {
		return nil
	}
	return v
}

// ofOneOperand tries y as a function of each value that dominates it.
func (s *search) ofOneOperand(y *ir.Value) *match {
	tried := 0
	for x := s.facts[y.ID].dominator; x != nil && tried < maxDominators; x = s.facts[x.ID].dominator {
		if s.facts[y.ID].depth-s.facts[x.ID].depth < minDepth {
			continue
		}
		tried++
		if !x.Equal(y.Type) {
			continue
		}
		if m := s.identify(unnamed(), []*ir.Value{x}, y); m != nil {
			return m
		}
	}
	return nil
}

// ofSeveralOperands grows a part of the program backwards from y, and tries it whenever it has few inputs.
// The ops of an expansion stand together and their values have no other use, so it always adds the latest op that only the part uses.
func (s *search) ofSeveralOperands(y *ir.Value) *match {
	inside, size := map[*ir.Op]bool{}, 0
	isPrivate := func(v *ir.Value) bool {
		return !slices.ContainsFunc(s.users[v.ID], func(user *ir.Op) bool { return !inside[user] })
	}
	var inputs []*ir.Value
	for op := y.Op; op != nil; {
		for inner := range (&ir.Region{Ops: []*ir.Op{op}}).WithCallees() {
			inside[inner], size = true, size+1
		}
		inputs = slices.DeleteFunc(append(inputs, s.varying(op)...), func(v *ir.Value) bool { return v.Op == op })
		slices.SortFunc(inputs, func(v, w *ir.Value) int { return v.ID - w.ID })
		inputs = slices.Compact(inputs)
		if size >= minOps && len(inputs) <= maxOperands {
			if m := s.withConstants(inputs, y); m != nil {
				return m
			}
		}
		op = nil
		for i, v := range slices.Backward(inputs) {
			if v.Op != nil && mayBeWithin(v.Op) && !slices.ContainsFunc(v.Op.Results, func(v *ir.Value) bool { return !isPrivate(v) }) {
				op = v.Op
			}
			if op != nil || len(inputs)-i > maxOperands {
				break
			}
		}
	}
	return nil
}

// withConstants tries y as a function of the inputs in every order, and of constants too, as in gammainc(2.0, x).
func (s *search) withConstants(inputs []*ir.Value, y *ir.Value) *match {
	if slices.ContainsFunc(inputs, func(x *ir.Value) bool { return x.DType != y.DType }) {
		return nil
	}
	choices := slices.Concat(inputs, s.operandLike(inputs, y))
	var try func(operands []*ir.Value) *match
	try = func(operands []*ir.Value) *match {
		isUnused := func(x *ir.Value) bool { return !slices.Contains(operands, x) }
		if len(operands) > 1 && !slices.ContainsFunc(inputs, isUnused) {
			if m := s.identify(unnamed(), operands, y); m != nil {
				return m
			}
		}
		for _, x := range choices {
			if len(operands) == maxOperands || !isUnused(x) {
				continue
			}
			if m := try(append(slices.Clip(operands), x)); m != nil {
				return m
			}
		}
		return nil
	}
	return try(nil)
}

// operandLike lists the last constants that are made before the ops from the inputs to y, and that several of those use.
func (s *search) operandLike(inputs []*ir.Value, y *ir.Value) (constants []*ir.Value) {
	ops, uses := between(inputs, y), map[*ir.Value]int{}
	first := ops[slices.IndexFunc(ops, func(op *ir.Op) bool { return !s.facts[op.Results[0].ID].constant })]
	for _, op := range ops {
		for _, v := range op.Inputs() {
			uses[v]++
			if uses[v] == minUses && s.facts[v.ID].constant && v.DType == y.DType && v.ID < first.Results[0].ID {
				constants = append(constants, v)
			}
		}
	}
	slices.SortFunc(constants, func(v, w *ir.Value) int { return w.ID - v.ID })
	return constants[:min(len(constants), maxConstants)]
}
