package weft

import (
	"cmp"

	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir/open"
)

// Vmap applies fn to each row of xs, as if in a loop, and stacks the results on a new
// first axis. The rows run side by side, and each takes only its own branches and
// trips. All tensors in xs have first axes of one length, or of length 1, which is
// repeated. What fn captures is the same for every row, and is not copied.
//
// fn may read a variable, add to it, or assign it a value that is the same in all
// lanes, but only one of the three. It takes [WithAxis], [WithResultAxis] and [WithChunk].
func Vmap[X, Y any](g *Graph, xs X, fn func(x X) Y, options ...Option) Y {
	defer trace.Blame("Vmap")
	m := mappingOf(options, true)
	if m.axis != 0 {
		xs = MapLeaves(xs, func(leaf Leaf) Tensor {
			if rank := leaf.Tensor.v.Rank(); m.axis >= rank || m.axis < -rank {
				invalid("%s is %v, and has no axis %d", cmp.Or(leaf.Path, "the argument"), leaf.Tensor.v.Type(), m.axis)
			}
			return leaf.Tensor.MoveAxis(m.axis, 0)
		})
	}
	rows, results := tree.ShapeOf(xs), alike[Y]{what: "lanes"}
	stacks := g.graph().Map("Vmap", commonLength(xs, true), m.chunk, rows.Tensors, func(_ *trace.Value, row []*trace.Value) []*trace.Value {
		return results.add(fn(rows.With(row)))
	})
	return results.With(m.placed(stacks))
}

// PFor is [Vmap] over the Int32 scalars 0 to n-1. For as many lanes as an open axis has elements, give Vmap its [Tensor.Positions].
func PFor[Y any](g *Graph, n int, fn func(i Tensor) Y, options ...Option) Y {
	defer trace.Blame("PFor")
	m, results := mappingOf(options, false), alike[Y]{what: "lanes"}
	stacks := g.graph().Map("PFor", open.Const(n), m.chunk, nil, func(i *trace.Value, _ []*trace.Value) []*trace.Value { return results.add(fn(Tensor{i})) })
	return results.With(m.placed(stacks))
}

// WithAxis has [Vmap] map over, or [Shard] cut, this axis of every tensor of its argument, not the first.
func WithAxis(axis int) Option {
	return Option{box: named("WithAxis", true), mapping: func(m *mapping) { m.axis, m.hasAxis = axis, true },
		sharding: func(s *sharding) { s.axes = perTensor[int]{all: axis} }}
}

// WithResultAxis makes the lanes this axis of every result of [Vmap] or [PFor], not the first.
// [Shard] joins its results along it.
func WithResultAxis(axis int) Option {
	return Option{box: named("WithResultAxis", true), mapping: func(m *mapping) { m.resultAxis = axis },
		sharding: func(s *sharding) { s.resultAxes = perTensor[int]{all: axis} }}
}

// WithChunk has [Vmap] or [PFor] run at most n lanes at a time, and [Jacobian],
// [BatchJacobian] or [Hessian] n rows or columns, so that scratch memory follows n.
// The results are the same, but for rounding. 1 is one after another, and the default is all at once.
func WithChunk(n int) Option {
	return Option{box: named("WithChunk", n > 0), derive: func(d *derivation) { d.chunk = n }, mapping: func(m *mapping) { m.chunk = n }}
}

// OnFallback has a function or model call handle, when it is compiled, for each op
// within a map that must run lane by lane. The error has the op, its place and the cause.
// If handle returns an error, compiling fails. Without this option, native code logs a warning with log/slog.
//
// handle is also told, once, if the function differentiates a loaded model whose file may lack rules of the
// framework that wrote it. That is only a warning: if handle returns an error, it is logged.
//
// It is told too, once for each [Conversation], if calls must copy a state of 16 KiB or more. An error then fails the call.
func OnFallback(handle func(cause error) error) Option {
	return configuring("OnFallback", handle != nil, func(c *dispatch.Config) { c.OnFallback = handle })
}

// mapping holds the options of a map.
type mapping struct {
	axis, resultAxis, chunk int
	hasAxis                 bool
}

func mappingOf(options []Option, hasArgument bool) (m mapping) {
	for _, o := range options {
		o.require(o.mapping != nil)
		o.mapping(&m)
		o.require(hasArgument || !m.hasAxis)
	}
	return m
}

// placed moves the lanes of the results to their axis.
func (m mapping) placed(stacks []*trace.Value) []*trace.Value {
	if m.resultAxis == 0 {
		return stacks
	}
	for i, stack := range stacks {
		if rank := stack.Rank(); m.resultAxis >= rank || m.resultAxis < -rank {
			invalid("a result is %v with its lanes, and has no axis %d", stack.Type(), m.resultAxis)
		}
		stacks[i] = Tensor{stack}.MoveAxis(0, m.resultAxis).v
	}
	return stacks
}

// commonLength is the length of the first axis of all tensors in xs, but perhaps those where it is 1.
func commonLength[X any](xs X, repeatOne bool) open.Size {
	var first tree.Note
	for _, leaf := range tree.Describe(xs) {
		if leaf.Tensor == nil {
			continue
		}
		switch x := leaf.Tensor; {
		case x.Rank() == 0:
			invalid("%s is a scalar, and has no rows: capture it instead", leaf.Name())
		case first.Tensor == nil || repeatOne && first.Tensor.Dims()[0].Is(1):
			first = leaf
		case repeatOne && x.Dims()[0].Is(1):
		case !trace.SameLength(first.Tensor, 0, x, 0):
			invalid("first axes differ: %s is %v but %s is %v", first.Name(), first.Tensor.Type(), leaf.Name(), x.Type())
		}
	}
	if first.Tensor == nil {
		invalid("there is no tensor to take rows from: Iota gives one of any length")
	}
	return first.Tensor.Dims()[0]
}
