package trace

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// OpenFunc is Func for arguments of these true shapes, which are in the table's symbols.
func (g *Graph) OpenFunc(name string, table *open.Table, params []array.Type, shapes [][]open.Size, body func(params []*Value) []*Value) (*ir.Func, *open.Contract) {
	b := ir.NewBuilder()
	g.builder = b
	defer func() { g.builder = nil }()
	lengths, args := open.Track(b, table, front{}), make([]*ir.Value, len(params))
	for i, t := range params {
		args[i] = b.Param(open.ParamType(t.DType, shapes[i]))
	}
	lengths.TakeSymbols()
	for i, param := range args {
		args[i] = lengths.Take(param, shapes[i])
	}
	results, contract := lengths.Return(g.within("Jit", nil, func([]*Value) []*Value { return body(g.wrap(args)) }))
	return b.Finish(name, results...), contract
}

// Table holds the symbols of the function that is being traced. It is nil unless that is an OpenFunc.
func (g *Graph) Table() *open.Table {
	if g.eager() || g.builder.Interceptor == nil {
		return nil
	}
	return open.Of(g.builder).Table
}

// Dims is the true shape of v.
func (v *Value) Dims() []open.Size {
	if !v.Traced() {
		return open.Consts(v.Type().Shape...)
	}
	v.scope.requireOpen()
	return open.Of(v.scope.graph.builder).Dims(v.node)
}

// Symbols is the vector of the given symbols, for a function that takes it.
func (g *Graph) Symbols() *Value { return g.wrap([]*ir.Value{open.Of(g.builder).Given()})[0] }

// InlineOpen is Inline for a function that has been traced with the graph's Table, and whose first results have these true shapes.
// Its last result is the report, unless that is empty.
func (g *Graph) InlineOpen(f *ir.Func, args []*Value, shapes [][]open.Size, report open.Report) []*Value {
	if g.Table() == nil {
		return g.Inline(f, args)
	}
	lengths := open.Of(g.builder)
	defer lengths.Suspend()()
	results := g.Inline(f, args)
	var vector *ir.Value
	if last := len(results) - 1; report.Len() > 0 {
		results, vector = results[:last], results[last].node
	}
	received := lengths.Receive(report, vector)
	for i, shape := range shapes {
		results[i] = g.wrap([]*ir.Value{lengths.Within(results[i].node, received(shape))})[0]
	}
	return results
}

// front implements open.Front for Go code, which is never cut.
type front struct{}

func (front) Cause(reason string) open.Cause { return open.Cause{Pos: Caller(), Reason: reason} }

func (front) Elements(x *ir.Value, _ bool) *array.Array { return x.Literal() }

func (f front) Check(*ir.Value, string, ...any) { f.Demand(nil, false, "it compares lengths") }

func (front) Demand(_ []open.Size, _ bool, reason string) {
	fault.Raise(fault.ErrUnsupported, "a length depends on data, and %s", reason)
}
