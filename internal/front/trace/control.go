package trace

import (
	"log/slog"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Body is the code of a region.
type Body func(params []*Value) []*Value

var indexType = array.Of(array.Int32)

func index(i int) *Value { return Concrete(array.Scalar(array.Int32, float64(i))) }

func requirePredicate(what string, v *Value) {
	if !v.Type().Equal(array.Of(array.Bool)) {
		fault.Raise(fault.ErrInvalid, "%s must be a bool scalar, not %v: compare, reduce with Any or All, or choose elementwise with Where", what, v.Type())
	}
}

func (g *Graph) poll() {
	if err := g.ctx.Err(); err != nil {
		panic(AsFault(err))
	}
}

// While runs body for as long as cond holds. The body must keep the types of state.
func (g *Graph) While(owner string, state []*Value, cond func([]*Value) *Value, body Body) []*Value {
	test := func(state []*Value) []*Value {
		more := cond(state)
		requirePredicate("the condition", more)
		return []*Value{more}
	}
	if !g.eager() {
		types := ir.Each(state, (*Value).trueType)
		return g.emit(ir.While, nil, state, g.openRegion(owner, types, test), g.openRegion(owner, types, body))
	}
	defer g.step().Enter(0).Leave()
	for g.poll(); test(state)[0].Array().Int(0) != 0; g.poll() {
		state = body(state)
	}
	return state
}

// If runs one of two branches, whose results must have the same types.
func (g *Graph) If(owner string, pred *Value, then, otherwise Body) []*Value {
	requirePredicate("the predicate", pred)
	if !g.eager() {
		ifTrue := g.region(owner, nil, then)
		return g.emit(ir.Case, nil, []*Value{pred}, g.region(owner, nil, otherwise), ifTrue)
	}
	defer g.step().Enter(int(pred.Array().Int(0))).Leave()
	if pred.Array().Int(0) != 0 {
		return then(nil)
	}
	return otherwise(nil)
}

// Switch runs the branch that an Int32 scalar picks: the last, if it is out of range.
func (g *Graph) Switch(selector *Value, branches []Body) []*Value {
	if g.eager() {
		taken := int(min(uint64(selector.Array().Int(0)), uint64(len(branches)-1)))
		defer g.step().Enter(taken).Leave()
		return branches[taken](nil)
	}
	regions := make([]*ir.Region, len(branches))
	for i, branch := range branches {
		regions[i] = g.region("Switch", nil, branch)
	}
	return g.emit(ir.Case, nil, []*Value{selector}, regions...)
}

// Scan runs body on each of the rows of xs in turn, or in reverse. The body takes the state and
// the rows, and gives the state and outputs. Scan gives the state and the outputs stacked.
func (g *Graph) Scan(rows open.Size, reverse bool, state, xs []*Value, body Body) []*Value {
	const owner = "Scan"
	n, k := rows.Bound(), len(state)
	requireCount(n)
	if n == 0 {
		return slices.Concat(state, noRows(g.resultTypes(owner, slices.Concat(Types(state), rowTypes(xs)), body)[k:]))
	}
	if g.eager() {
		stacks := g.stackEach(n, reverse, func(i *Value) []*Value {
			results := body(slices.Concat(state, rowsAt(owner, xs, i)))
			state = results[:k]
			return results[k:]
		})
		return slices.Concat(state, stacks)
	}
	b, lengths := g.builder, open.Of(g.builder)
	init := slices.Concat([]*Value{index(0)}, state)
	trip := g.openRegion(owner, ir.Each(init, (*Value).trueType), func(p []*Value) []*Value {
		count := p[0].node
		i := count
		if reverse {
			i = b.Apply(ir.Sub, lengths.Scalar(array.Int32, rows.Add(-1)), count)
		}
		results := g.lift(body(slices.Concat(p[1:], rowsAt(owner, xs, g.wrap([]*ir.Value{i})[0]))))
		for j, output := range results[k:] { // only now is it known what the loop must carry for them
			t := trueType{output.DType, lengths.Dims(output)}.stacked(rows)
			stack := b.Param(t.bounds())
			lengths.Declare(stack, t.dims)
			results[k+j] = b.SetRowAt(stack, i, output)
		}
		return g.wrap(slices.Concat([]*ir.Value{b.Apply(ir.Add, count, b.Scalar(array.Int32, 1))}, results))
	})
	for _, stack := range trip.Params[len(init):] {
		init = append(init, g.wrap([]*ir.Value{lengths.Splat(b.Scalar(stack.DType, 0), lengths.Dims(stack))})...)
	}
	test := b.Region(Bounds(init), func(p []*ir.Value) []*ir.Value {
		return []*ir.Value{b.Compare(ir.LT, p[0], lengths.Scalar(array.Int32, rows))}
	})
	return g.emit(ir.While, nil, init, test, trip)[1:]
}

// Inline applies a finished function.
func (g *Graph) Inline(f *ir.Func, args []*Value) []*Value {
	g.requireOwnLanes(f)
	if !g.eager() {
		pinAll("", args)
		return g.wrap(g.inline(f, g.lift(args)))
	}
	for _, arg := range args {
		arg.keep() // a pullback reads them again later
	}
	for _, doubt := range f.Doubts() {
		LogDoubt(doubt)
	}
	outputs, err := interp.Run(g.ctx, f, arrays(args))
	if err != nil {
		panic(AsFault(err))
	}
	return concretes(outputs)
}

// inline copies a function's ops as they are. It has seen to any padding itself.
func (g *Graph) inline(f *ir.Func, args []*ir.Value) []*ir.Value {
	defer open.Of(g.builder).Suspend()()
	return ir.NewRewriter(g.builder, f, nil).Inline(f.Body, args)
}

// LogDoubt logs a warning, unless it has done so for this doubt before.
func LogDoubt(doubt *ir.Doubt) {
	doubt.Logged.Do(func() {
		slog.Warn("weft: a derivative may be wrong; weft.OnFallback takes this warning", "cause", doubt.Cause)
	})
}

func requireCount(n int) {
	if n < 0 || n > math.MaxInt32 {
		fault.Raise(fault.ErrInvalid, "the count is %d, but must be from 0 to %d", n, math.MaxInt32)
	}
}

func stacked(n int, t array.Type) array.Type {
	return array.Type{DType: t.DType, Shape: slices.Concat([]int{n}, t.Shape)}
}

func rowTypes(xs []*Value) []array.Type {
	types := Types(xs)
	for i := range types {
		types[i].Shape = types[i].Shape[1:]
	}
	return types
}

func rowsAt(owner string, xs []*Value, i *Value) []*Value {
	return ApplyOpen(owner, slices.Concat([]*Value{i}, xs), func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		rows := make([]*ir.Value, len(xs))
		for j, x := range args[1:] {
			rows[j] = b.RowAt(x, args[0])
		}
		return rows
	})
}

func noRows(types []array.Type) []*Value {
	stacks := make([]*Value, len(types))
	for i, t := range types {
		stacks[i] = Concrete(array.NewSpelled(stacked(0, t)))
	}
	return stacks
}

// stackEach calls row n times, at least once, and stacks its concrete results.
func (g *Graph) stackEach(n int, reverse bool, row func(i *Value) []*Value) []*Value {
	var stacks []*array.Array
	for i := range n {
		g.poll()
		if reverse {
			i = n - 1 - i
		}
		stacks = withRow(stacks, n, i, row(index(i)))
	}
	return concretes(stacks)
}

// withRow sets row i of stacks of n rows, which it makes if there are none yet.
func withRow(stacks []*array.Array, n, i int, row []*Value) []*array.Array {
	for j, result := range arrays(row) {
		if j == len(stacks) {
			stacks = append(stacks, array.NewSpelled(stacked(n, result.Type)))
		}
		copy(stacks[j].Data[i*len(result.Data):], result.Data)
		copy(stacks[j].Strings[i*len(result.Strings):], result.Strings)
	}
	return stacks
}

func arrays(values []*Value) []*array.Array {
	all := make([]*array.Array, len(values))
	for i, v := range values {
		all[i] = v.Array()
	}
	return all
}

func concretes(all []*array.Array) []*Value {
	values := make([]*Value, len(all))
	for i, a := range all {
		values[i] = Concrete(a)
	}
	return values
}
