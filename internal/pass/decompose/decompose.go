// Package decompose rewrites the types and ops that the native back end lacks
// into those that it has. What comes out has no complex type, no Real, Imag or
// Complex, no Cholesky, TriangularSolve, Linalg, RandomBits or
// SelectAndScatter, and no Bitcast that changes width. An FFT is left to the pass Fourier.
//
// A complex value becomes two real arrays. Where it meets the outside (as a
// parameter, a result, or an operand or result of a HostCall) it becomes one real
// array with the same bytes: one with a further last axis of 2.
package decompose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/pass"
)

// Pass is Run.
var Pass = pass.Pass{Name: "decompose", Run: Run, Removes: func(op *ir.Op) bool { return isComposite(op) || anyComplex(op.Results) }}

// Run decomposes f, which must have no Call ops. If there is nothing to do it returns f.
func Run(f *ir.Func) *ir.Func {
	if !needsWork(f.Body) {
		return f
	}
	l := &lowering{compose.On(ir.NewBuilder()), make([]number, f.NumValues), findStackable(f)}
	// An array that may end after its live elements stays a vector, so that only its Repad or Unpad touches it.
	shortParams, shortResults := f.Short(nil)
	params := ir.Each(f.Body.Params, func(v *ir.Value) number {
		packed := packedType(v.Type)
		if v.DType.Is(array.Complex) && shortParams[v.Index] && f.HasOpenLengths() {
			return l.unpack(l.Reshape(l.Param(array.Of(packed.DType, packed.Len())), packed.Shape...), v.DType)
		}
		return l.unpack(l.Param(packed), v.DType)
	})
	results := ir.Each(l.inline(f.Body, params), number.packed)
	for i, y := range results {
		if shortResults[i] && y.Is(ir.Reshape) {
			results[i] = y.Op.Args[0]
		}
	}
	return l.Finish(f.Name, results...)
}

func needsWork(r *ir.Region) bool {
	return anyComplex(r.Params) || slices.ContainsFunc(r.Ops, func(op *ir.Op) bool {
		return isComposite(op) || anyComplex(op.Results) || slices.ContainsFunc(op.Regions, needsWork)
	})
}

// isComposite reports whether op must go even if its types are real.
func isComposite(op *ir.Op) bool {
	if op.Kind == ir.Bitcast {
		return op.Args[0].DType.Size() != op.Results[0].DType.Size()
	}
	spec, _ := op.Attr.(ir.FFTSpec)
	return op.Kind.Has(ir.Composite) && !spec.Split
}

func isComplex(v *ir.Value) bool { return v.DType.Is(array.Complex) }

func anyComplex(values []*ir.Value) bool { return slices.ContainsFunc(values, isComplex) }

// lowering builds the new function.
type lowering struct {
	compose.Builder
	values    []number          // by the ID of the source's value
	stackable map[*ir.Op]*ir.Op // the routines that serve all lanes of a map at once, and their maps
}

func (l *lowering) lookup(v *ir.Value) number { return l.values[v.ID] }

func (l *lowering) bind(old []*ir.Value, values []number) {
	for i, v := range old {
		l.values[v.ID] = values[i]
	}
}

// inline lowers a region of the source into the current one.
func (l *lowering) inline(r *ir.Region, args []number) []number {
	outer := l.Pos
	l.bind(r.Params, args)
	for _, op := range r.Ops {
		l.Pos = op.Pos
		l.bind(op.Results, l.lower(op, ir.Each(op.Args, l.lookup)))
	}
	l.Pos = outer
	return ir.Each(r.Results, l.lookup)
}

func (l *lowering) lower(op *ir.Op, args []number) []number {
	switch op.Kind {
	case ir.Real:
		return []number{{re: args[0].re}}
	case ir.Imag:
		return []number{{re: args[0].complex().im}}
	case ir.Bitcast:
		to := op.Results[0].DType
		return []number{l.unpack(bitcast(l.Expr(args[0].pack()), to.Real()).Value, to)}
	case ir.RandomBits:
		return l.randomBits(op.Attr.(ir.RandomSpec), args[0].re)
	case ir.FFT:
		if isComposite(op) {
			return []number{l.splitFFT(op, args[0])}
		}
	case ir.Cholesky, ir.TriangularSolve, ir.Linalg:
		if around := l.stackable[op]; around != nil {
			return l.linalgAcross(around, op, args[0])
		}
		return l.linalg(op, args)
	case ir.SelectAndScatter:
		return []number{l.selectAndScatter(op, args[0], args[1], args[2])}
	}
	if anyComplex(op.Args) || anyComplex(op.Results) {
		return l.split(op, args)
	}
	return l.flatten(op, args)
}

// flatten keeps op, and gives each complex operand, parameter and result two places.
func (l *lowering) flatten(op *ir.Op, args []number) []number {
	return l.regroup(l.Emit(op.Kind, op.Attr, parts(args), ir.Each(op.Regions, l.region)...), ir.Each(op.Results, isComplex))
}

func (l *lowering) region(r *ir.Region) *ir.Region {
	l.Open()
	return l.Close(parts(l.inline(r, ir.Each(r.Params, l.param)))...)
}

// param adds the parameters that stand for one of the source.
func (l *lowering) param(v *ir.Value) number {
	return l.eachPart(v.Type, func(t array.Type) *ir.Value { return l.Param(t) })
}

// eachPart makes a number of type t from one real array, or two.
func (l *lowering) eachPart(t array.Type, part func(array.Type) *ir.Value) number {
	partType := array.Type{DType: t.DType.Real(), Shape: t.Shape}
	z := number{re: l.Expr(part(partType))}
	if t.DType.Is(array.Complex) {
		z.im = l.Expr(part(partType))
	}
	return z
}

func (l *lowering) zeros(t array.Type) number {
	return l.eachPart(t, func(part array.Type) *ir.Value { return l.Full(part, 0) })
}

// parts lists the real arrays of numbers, in order.
func parts(numbers []number) []*ir.Value {
	values := make([]*ir.Value, 0, len(numbers))
	for _, z := range numbers {
		values = append(values, z.re.Value)
		if z.isComplex() {
			values = append(values, z.im.Value)
		}
	}
	return values
}

// regroup undoes parts, given which numbers are complex.
func (l *lowering) regroup(values []*ir.Value, twoParts []bool) []number {
	numbers := make([]number, len(twoParts))
	for i := range numbers {
		numbers[i].re, values = l.Expr(values[0]), values[1:]
		if twoParts[i] {
			numbers[i].im, values = l.Expr(values[0]), values[1:]
		}
	}
	return numbers
}

// loop emits n trips over a state, which the body counts with an Int32 scalar.
func (l *lowering) loop(n int, state []number, body func(i tensor, state []number) []number) []number {
	if n == 0 {
		return state
	}
	twoParts := ir.Each(state, number.isComplex)
	return l.regroup(l.For(n, parts(state), func(i *ir.Value, values []*ir.Value) []*ir.Value {
		return parts(body(l.Expr(i), l.regroup(values, twoParts)))
	}), twoParts)
}

// whileAny repeats body as long as any element of the condition holds.
func (l *lowering) whileAny(state []number, condition func(state []number) tensor, body func(state []number) []number) []number {
	twoParts := ir.Each(state, number.isComplex)
	return l.regroup(l.While(parts(state), func(values []*ir.Value) *ir.Value {
		return anywhere(condition(l.regroup(values, twoParts))).Value
	}, func(values []*ir.Value) []*ir.Value {
		return parts(body(l.regroup(values, twoParts)))
	}), twoParts)
}
