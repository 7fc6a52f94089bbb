package weft

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
)

// While applies body to the state for as long as cond, a bool scalar, is true, and
// returns the last state. The body must keep the state's structure, constants, dtypes and shapes.
func While[S any](g *Graph, init S, cond func(S) Tensor, body func(S) S, options ...Option) S {
	defer trace.Blame("While")
	refuse(options)
	state := tree.ShapeOf(init)
	return state.With(g.graph().While("While", state.Tensors,
		func(now []*trace.Value) *trace.Value { return cond(state.With(now)).v },
		func(now []*trace.Value) []*trace.Value { return nextState(state, body(state.With(now))) }))
}

func nextState[S any](state *tree.Shape[S], next S) []*trace.Value {
	return state.Match(next, "the body must keep the state's structure, constants, dtypes and shapes", "before it", "after it")
}

// For applies body to the state n times, with i counting from 0. n is a Go int, and
// i then an Int32, or an integer scalar that may be known only at run time.
func For[S any](g *Graph, n Operand, init S, body func(i Tensor, state S) S, options ...Option) S {
	defer trace.Blame("For")
	refuse(options)
	count, state := Tensor{valueOf("For", n, Int32)}, tree.ShapeOf(init)
	requireIntegerScalar("the count", count)
	return state.With(g.graph().While("For", slices.Concat(valuesOf(ZerosLike(count)), state.Tensors),
		func(now []*trace.Value) *trace.Value { return Tensor{now[0]}.Lt(count).v },
		func(now []*trace.Value) []*trace.Value {
			i := Tensor{now[0]}
			next := nextState(state, body(i, state.With(now[1:])))
			return slices.Concat(valuesOf(i.Add(1)), next)
		})[1:])
}

func requireIntegerScalar(what string, t Tensor) {
	if typ := t.v.Type(); typ.Rank() != 0 || !typ.DType.Is(array.Integer) {
		invalid("%s must be an integer scalar, not %v", what, typ)
	}
}

// Scan runs body on each row of xs in turn, and carries a state from one to the next.
// It returns the last state and body's outputs, stacked on a new first axis. It takes [WithReverse].
func Scan[S, X, Y any](g *Graph, init S, xs X, body func(state S, x X) (S, Y), options ...Option) (S, Y) {
	defer trace.Blame("Scan")
	var order scanning
	for _, o := range options {
		o.require(o.scanning != nil)
		o.scanning(&order)
	}
	state, rows := tree.ShapeOf(init), tree.ShapeOf(xs)
	k, outputs := len(state.Tensors), alike[Y]{what: "steps"}
	results := g.graph().Scan(commonLength(xs, false), order.reverse, state.Tensors, rows.Tensors, func(now []*trace.Value) []*trace.Value {
		next, y := body(state.With(now[:k]), rows.With(now[k:]))
		return slices.Concat(nextState(state, next), outputs.add(y))
	})
	return state.With(results[:k]), outputs.With(results[k:])
}

// scanning holds the options of a Scan.
type scanning struct{ reverse bool }

// WithReverse has [Scan] go from the last row to the first. Each output still has the place of its row.
func WithReverse() Option {
	return Option{box: named("WithReverse", true), scanning: func(s *scanning) { s.reverse = true }}
}

// Cond returns what then returns if pred, a bool scalar, is true, and what otherwise
// returns if not. Only that branch runs. Both must return the same structure,
// constants, dtypes and shapes.
func Cond[T any](g *Graph, pred Tensor, then, otherwise func() T, options ...Option) T {
	defer trace.Blame("Cond")
	refuse(options)
	results := alike[T]{what: "branches"}
	values := g.graph().If("Cond", pred.v, results.branch(then), results.branch(otherwise))
	return results.With(values)
}

// Switch runs the branch that index, an integer scalar, picks; if that is out of
// range, the last. Branches must agree as in [Cond].
func Switch[T any](g *Graph, index Tensor, branches []func() T, options ...Option) T {
	defer trace.Blame("Switch")
	refuse(options)
	requireIntegerScalar("the index", index)
	if len(branches) == 0 {
		invalid("needs at least one branch")
	}
	results := alike[T]{what: "branches"}
	bodies := make([]trace.Body, len(branches))
	for i, branch := range branches {
		bodies[i] = results.branch(branch)
	}
	selector := index.op("Switch", builder.Index32)
	values := g.graph().Switch(selector.v, bodies)
	return results.With(values)
}

// alike takes apart trees that must all match the first.
type alike[T any] struct {
	*tree.Shape[T]
	what string
}

func (a *alike[T]) add(t T) []*trace.Value {
	if a.Shape == nil {
		a.Shape = tree.ShapeOf(t)
		return a.Tensors
	}
	return a.Match(t, "all "+a.what+" must return the same structure, constants, dtypes and shapes", "in the first", "in another")
}

func (a *alike[T]) branch(fn func() T) trace.Body {
	return func([]*trace.Value) []*trace.Value { return a.add(fn()) }
}
