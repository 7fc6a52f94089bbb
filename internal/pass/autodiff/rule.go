package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// A rule says how to differentiate one kind of op.
type rule struct {
	// jvp gives the results' tangents. What it does to s.dx must be linear, and have a transpose.
	jvp func(s *site) []*ir.Value
	// transpose gives the active operands' cotangents, from that of the one result.
	// It gives nil if this op is not linear in them, and then jvp is transposed.
	transpose func(s *site, ct *ir.Value) []*ir.Value
	// expand, unless it gives nil, spells op in ops that have rules.
	expand func(op *ir.Op) expansion

	// Control flow emits the op itself, along with its derivative.
	push func(s *site) (results, tangents []*ir.Value)
	pull func(s *site) (results []*ir.Value, back reversal)

	flat    bool   // the derivative is zero wherever it exists, or there are no floats to have one
	missing string // why there is no derivative
}

// An expansion emits what the op at s computes from s.x.
type expansion func(s *site) []*ir.Value

// rules is filled by init functions, since rules refer back to it.
var rules [256]rule

func init() {
	for _, kind := range []ir.Kind{
		ir.Floor, ir.Ceil, ir.RoundEven, ir.RoundAway, ir.Bitcast, ir.Compare, ir.IsFinite, ir.Not, ir.And, ir.Or, ir.Xor, ir.Popcount,
		ir.LeadingZeros, ir.ShiftLeft, ir.ShiftRightLogical, ir.ShiftRightArithmetic, ir.Constant, ir.Iota, ir.RandomBits, ir.Compact,
	} {
		rules[kind].flat = true
	}
	rules[ir.NextAfter].missing = "it steps between neighbouring floats"
	rules[ir.HostCall].missing = "it calls Go: give it a custom rule, or stop the gradient of its operands"
}

// site is an op that is being differentiated.
type site struct {
	deriver
	source *ir.Rewriter // of the function that holds op
	fn     *ir.Func     // that function
	op     *ir.Op
	inputs []*ir.Value // inputsOf(op)
	active []bool      // for each input
	wanted []bool      // for each result

	x, dx, y []*ir.Value // the inputs, their tangents and the results, in the new function
}

func (d deriver) site(source *ir.Rewriter, f *ir.Func, op *ir.Op, active marks) *site {
	inputs := inputsOf(op)
	return &site{
		deriver: d, source: source, fn: f, op: op, inputs: inputs,
		active: active.of(inputs), wanted: active.of(op.Results), x: source.LookupAll(inputs),
	}
}

// inputsOf lists what op's results are a function of: its operands, and then
// what its regions capture, other than fills.
func inputsOf(op *ir.Op) []*ir.Value {
	if matrix := factorised(op); matrix != nil {
		return []*ir.Value{matrix}
	}
	if len(op.Regions) == 0 || isPlainFold(op) {
		return op.Args
	}
	return slices.Concat(op.Args, slices.DeleteFunc(op.Captures(), isFill))
}

func isPlainFold(op *ir.Op) bool {
	_, isMonoid := op.Regions[0].Monoid()
	return isMonoid && (op.Kind == ir.Reduce || op.Kind == ir.ReduceWindow || op.Kind == ir.Scatter)
}

func isFill(v *ir.Value) bool { return v.Splat() != nil }

// captured lists what the op's regions capture, in the new function.
func (s *site) captured() []*ir.Value { return s.x[len(s.op.Args):] }

func (s *site) refuse(reason string) {
	err := s.op.Fault(fault.ErrUnsupported, "has no derivative: %s", reason)
	switch attr := s.op.Attr.(type) {
	case *ir.Host:
		err.Op = attr.Name
	case *ir.Func:
		err.Op = attr.Name
	}
	panic(err)
}

// detached builds a function of its own, with parameters of the given types and
// then one for each of the op's captures. build gets a site in it, whose x are the former.
func (s *site) detached(params []array.Type, build expansion) *ir.Func {
	inner := *s
	inner.Builder = compose.On(ir.NewBuilder())
	inner.Pos = s.op.Pos
	inner.source = ir.NewRewriter(inner.IR(), s.fn, nil)
	inner.x = inner.Params(params)
	captures := s.inputs[len(s.op.Args):]
	inner.source.Bind(captures, inner.Params(ir.Types(captures)))
	for _, v := range s.op.Captures() {
		if isFill(v) {
			fill := inner.Constant(&array.Array{Type: array.Of(v.DType), Data: v.Splat().Data})
			inner.source.Bind([]*ir.Value{v}, []*ir.Value{inner.Splat(fill, v.Shape)})
		}
	}
	return inner.Finish(s.op.Kind.String(), build(&inner)...)
}

// closed returns one of the op's regions as a function of its parameters and the op's captures.
func (s *site) closed(r *ir.Region) *ir.Func {
	return s.detached(ir.Types(r.Params), func(inner *site) []*ir.Value {
		results := inner.source.Inline(r, inner.x)
		for op := range r.All() {
			s.markSummed(op.Results, inner.source.LookupAll(op.Results))
		}
		return results
	})
}

// expanded returns the op as a function of s.x, if its rule has an expansion for it.
func (s *site) expanded() *ir.Func {
	if expand := rules[s.op.Kind].expand; expand != nil {
		if build := expand(s.op); build != nil {
			return s.detached(ir.Types(s.op.Args), build)
		}
	}
	return nil
}

// again emits the op on other operands.
func (s *site) again(args ...*ir.Value) *ir.Value { return s.source.Copy(s.op, args)[0] }

// linear is the rule of an op that is linear in all its float operands together.
func linear(transpose func(s *site, ct *ir.Value) []*ir.Value) rule {
	return rule{jvp: onTangents, transpose: transpose}
}

func onTangents(s *site) []*ir.Value {
	args := slices.Clone(s.x[:len(s.op.Args)])
	for i, x := range args {
		if x.DType.Is(array.Inexact) {
			args[i] = s.orZeros(s.dx[i], x)
		}
	}
	return one(s.again(args...))
}

// bilinear is the rule of a product, given the transpose in each operand.
func bilinear(transpose func(s *site, ct *ir.Value, operand int) *ir.Value) rule {
	return rule{
		jvp: func(s *site) []*ir.Value {
			return one(s.sumOfTerms(func(i int) *ir.Value { return s.again(ir.With(s.x, i, s.dx[i])...) }))
		},
		transpose: func(s *site, ct *ir.Value) []*ir.Value {
			return s.eachActive(func(i int) *ir.Value { return transpose(s, ct, i) })
		},
	}
}

// sumOfTerms adds a term for each operand that has a tangent.
func (s *site) sumOfTerms(term func(operand int) *ir.Value) (sum *ir.Value) {
	for i, dx := range s.dx {
		if dx != nil {
			sum = s.add(sum, term(i))
		}
	}
	return sum
}

func (s *site) eachActive(cotangent func(operand int) *ir.Value) []*ir.Value {
	cts := make([]*ir.Value, len(s.active))
	for i, active := range s.active {
		if active {
			cts[i] = cotangent(i)
		}
	}
	return cts
}
