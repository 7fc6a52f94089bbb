package trace

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// OpenFunc is Func for arguments of these true shapes, which are in the table's symbols.
func (g *Graph) OpenFunc(name string, table *open.Table, params []array.Type, shapes [][]open.Size, body func(params []*Value) []*Value) (*ir.Func, *open.Contract) {
	b := ir.NewBuilder()
	g.builder, g.lengths = b, open.Track(b, table, front{g})
	defer func() { g.builder, g.lengths = nil, nil }()
	defer table.Unchanged()() // The user's code may recover from the panic that ends a trace.
	args := make([]*ir.Value, len(params))
	for i, t := range params {
		args[i] = b.Param(open.ParamType(t.DType, shapes[i]))
	}
	g.lengths.TakeSymbols()
	for i, param := range args {
		args[i] = g.lengths.Take(param, shapes[i])
	}
	results, contract := g.lengths.Return(g.within("Jit", nil, func([]*Value) []*Value { return body(g.wrap(args)) }))
	return b.Finish(name, results...), contract
}

// Table holds the symbols of the function that is being traced. It is nil unless that is an OpenFunc.
func (g *Graph) Table() *open.Table {
	if g.eager() || g.lengths == nil {
		return nil
	}
	return g.lengths.Table
}

// Symbols is the vector of the given symbols, for a function that takes it.
func (g *Graph) Symbols() *Value { return g.wrap([]*ir.Value{g.lengths.Given()})[0] }

// InlineOpen is Inline for a function that has been traced with the graph's Table, and whose first results have these true shapes.
// Its last result is the report, unless that is empty.
func (g *Graph) InlineOpen(f *ir.Func, args []*Value, shapes [][]open.Size, report open.Report) []*Value {
	if g.Table() == nil || shapes == nil {
		return g.Inline(f, args)
	}
	g.requireOwnLanes(f)
	for _, x := range args {
		g.fixIfOutlining(x.dims...)
	}
	results := g.inline(f, g.lift(args))
	var vector *ir.Value
	if last := len(results) - 1; report.Len() > 0 {
		results, vector = results[:last], results[last]
	}
	received := g.lengths.Receive(report, vector)
	for i, shape := range shapes {
		results[i] = g.lengths.Within(results[i], received(shape))
	}
	return g.wrap(results)
}

// front implements open.Front for Go code, whose lengths never depend on data.
type front struct{ g *Graph }

func (f front) Cause(reason string) open.Cause {
	return open.Cause{Pos: Caller(), Op: f.g.op, Reason: reason}
}

func (front) Elements(x *ir.Value, _ bool) *array.Array { return x.Literal() }

func (f front) Check(ok *ir.Value, format string, args ...any) {
	var places []int
	var tensors []*ir.Value
	for i, arg := range args {
		if x, isTensor := arg.(*ir.Value); isTensor {
			places, tensors = append(places, i), append(tensors, x)
		}
	}
	text := slices.Clone(args)
	for _, i := range places {
		text[i] = nil // The message must not keep the IR alive.
	}
	says := func(operands []string) string {
		filled := slices.Clone(text)
		for j, i := range places {
			filled[i] = operands[j]
		}
		return fmt.Sprintf(format, filled...)
	}
	g, fail := f.g, func(_ context.Context, values []*Value) ([]*Value, error) {
		return nil, fault.New(fault.ErrInvalid, "%s", says(ir.Each(values, func(v *Value) string { return pretty.Array(v.Array(), "%v") })))
	}
	g.builder.If(ok, func() []*ir.Value { return nil }, func() []*ir.Value { return g.nodes(g.Fail(g.op, g.wrap(tensors), says, fail)) })
}

func (front) Demand(_ []open.Size, _ bool, reason string) {
	fault.Raise(fault.ErrUnsupported, "a length depends on data, and %s", reason)
}
