package weft

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
)

// HostCall calls a Go function when the program gets here, exactly once (under
// [Vmap], once for each lane), whether or not its result is used. fn gets concrete
// copies of in's tensors, and must return a tree like like, whose elements are not
// read. Its error or panic fails the call. So does using a variable that the
// running function does.
func HostCall[In, Out any](g *Graph, in In, like Out, fn func(ctx context.Context, in In) (Out, error), options ...Option) Out {
	defer trace.Blame("HostCall")
	refuse(options)
	args, results := tree.ShapeOf(in), tree.ShapeOf(like)
	return results.With(g.graph().Host("HostCall", args.Tensors, trace.Types(results.Tensors),
		func(ctx context.Context, values []*trace.Value) ([]*trace.Value, error) {
			out, err := fn(ctx, args.With(values))
			if err != nil {
				return nil, err
			}
			return results.Match(out, "the function must return what was announced", "as announced", "as returned"), nil
		}))
}

// message is a format whose arguments may hold tensors that have no value yet.
type message struct {
	format  string
	args    []any
	tensors []*trace.Value
	fillers []func(values []*trace.Value) any // by argument; nil for one without tensors
	counts  map[int]int                       // of tensors, by argument
}

func newMessage(format string, args []any) *message {
	m := &message{format: format, args: slices.Clone(args), fillers: make([]func([]*trace.Value) any, len(args)), counts: map[int]int{}}
	for i, arg := range args {
		if shape := shapeIfTree(arg); shape != nil && len(shape.Tensors) > 0 {
			first := len(m.tensors)
			m.tensors, m.counts[i] = append(m.tensors, shape.Tensors...), len(shape.Tensors)
			m.fillers[i] = func(values []*trace.Value) any { return shape.With(values[first:]) }
		}
	}
	return m
}

// shapeIfTree returns nil for what is no tree, which fmt can still print.
func shapeIfTree(x any) *tree.Shape[any] {
	var notTree error
	defer fault.Catch(&notTree)
	return tree.ShapeOf(x)
}

func (m *message) text(values []*trace.Value) string {
	args := slices.Clone(m.args)
	for i, fill := range m.fillers {
		if fill != nil {
			args[i] = fill(values)
		}
	}
	return fmt.Sprintf(m.format, args...)
}

// textWith formats the message with a text in place of each tensor.
func (m *message) textWith(operands []string) string {
	args := slices.Clone(m.args)
	for i, fill := range m.fillers {
		if fill != nil {
			args[i], operands = verbatim(listed(operands[:m.counts[i]])), operands[m.counts[i]:]
		}
	}
	return fmt.Sprintf(m.format, args...)
}

func listed(texts []string) string {
	if len(texts) == 1 {
		return texts[0]
	}
	return fmt.Sprint(texts)
}

// verbatim prints as itself under any verb.
type verbatim string

func (v verbatim) Format(state fmt.State, _ rune) { fmt.Fprint(state, string(v)) }

// Print writes a line to standard output when the program gets here. It formats as
// fmt.Printf does, with the values that tensors among args have then.
func Print(g *Graph, format string, args ...any) {
	defer trace.Blame("Print")
	m := newMessage(format, args)
	g.graph().Print(m.tensors, func(_ context.Context, values []*trace.Value) ([]*trace.Value, error) {
		_, err := fmt.Println(m.text(values))
		return nil, err
	})
}

// Assert fails the call with [ErrAssertion] unless all of cond's bools are true. The
// message is formatted as by [Print]. A check that passes never leaves compiled code.
func Assert(g *Graph, cond Tensor, format string, args ...any) {
	check(g, "Assert", cond, format, args)
}

// CheckFinite returns x, and fails the call with [ErrAssertion] if an element of it is infinite or NaN.
func CheckFinite(g *Graph, x Tensor, name string) Tensor {
	finite := x.unary("CheckFinite", ir.IsFinite)
	check(g, "CheckFinite", finite, "%s is not finite: %v", []any{name, x})
	return x
}

// CheckIndex returns indices, and fails the call with [ErrAssertion] if one is not from
// 0 to n-1. Indexing alone would clamp it, or drop the write.
func CheckIndex(g *Graph, indices Tensor, n int) Tensor {
	inRange := indices.openOp("CheckIndex", func(b builder, x node) node {
		if !x.DType.Is(array.Integer) {
			invalid("indices must be integers")
		}
		wide := b.Convert(x, array.Int64)
		return b.And(b.Ge(wide, b.Scalar(array.Int64, 0)), b.Lt(wide, b.Scalar(array.Int64, float64(n))))
	})
	check(g, "CheckIndex", inRange, "an index is out of range for length %d: %v", []any{n, indices})
	return indices
}

func check(g *Graph, op string, cond Tensor, format string, args []any) {
	defer trace.Blame(op)
	m, lanes := newMessage(format, args), g.graph().Lanes()
	report := func(_ context.Context, values []*trace.Value) ([]*trace.Value, error) {
		text := m.text(values)
		if len(lanes) > 0 {
			text += fmt.Sprintf(" (in lane %v)", Stack(0, tensorsOf(values[len(m.tensors):])...).Squeeze())
		}
		return nil, fault.New(ErrAssertion, "%s", text)
	}
	says := func(operands []string) string {
		text := m.textWith(operands)
		if len(lanes) > 0 {
			text += " (in lane " + listed(operands[len(m.tensors):]) + ")"
		}
		return text
	}
	g.graph().If(op, cond.fold(op, ir.And, array.Boolean, nil).v,
		func([]*trace.Value) []*trace.Value { return nil },
		func([]*trace.Value) []*trace.Value {
			return g.graph().Fail(op, slices.Concat(m.tensors, lanes), says, report)
		})
}
