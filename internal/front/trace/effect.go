package trace

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/replica"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// HostFunc is Go code that a program calls. It may keep args, and returns values
// of the types that were announced.
type HostFunc func(ctx context.Context, args []*Value) ([]*Value, error)

// Host calls fn when the program gets here. Its error or panic ends the program,
// and is reported under name at the user's present line.
func (g *Graph) Host(name string, args []*Value, results []array.Type, fn HostFunc) []*Value {
	return g.host(&ir.Host{Name: name, Results: results}, args, fn)
}

// Print is Host for a function that only prints.
func (g *Graph) Print(args []*Value, fn HostFunc) {
	g.host(&ir.Host{Name: "Print", Role: ir.RolePrint}, args, fn)
}

// Fail is Host for a function that always fails. says is as in ir.Host.
func (g *Graph) Fail(name string, args []*Value, says func([]string) string, fn HostFunc) []*Value {
	return g.host(&ir.Host{Name: name, Role: ir.RoleCheck, Message: says}, args, fn)
}

func (g *Graph) host(h *ir.Host, args []*Value, fn HostFunc) []*Value {
	pos := Caller()
	if slices.ContainsFunc(slices.Concat(Bounds(args), h.Results), func(t array.Type) bool { return t.DType == array.String }) {
		fault.Raise(fault.ErrInvalid, "it can neither take nor give strings")
	}
	if slices.ContainsFunc(args, (*Value).IsOpen) && !g.eager() {
		args, fn = g.withShapes(h, args, fn)
	}
	h.Run = func(ctx context.Context, args, results []*array.Array) error {
		err := variable.Hosting(ctx, func(callers context.Context) error {
			return replica.Hosting(ctx, callers, func(ctx context.Context) error { return callHost(ctx, fn, args, results) })
		})
		if err == nil {
			return nil
		}
		located := *AsFault(err)
		if located.Pos.File != "" { // a place within the host function
			located = fault.Error{Kind: err, Message: err.Error()}
		}
		located.Pos, located.Op = pos, h.Name
		return &located
	}
	if !g.eager() {
		return g.emit(ir.HostCall, h, args)
	}
	outputs := make([]*array.Array, len(h.Results))
	for i, t := range h.Results {
		outputs[i] = array.New(t)
	}
	if err := h.Run(g.ctx, arrays(args), outputs); err != nil {
		panic(err)
	}
	return concretes(outputs)
}

// withShapes follows a host call's operands with their true shapes, by which it cuts off their padding before fn sees them.
func (g *Graph) withShapes(h *ir.Host, args []*Value, fn HostFunc) ([]*Value, HostFunc) {
	var dims []open.Size
	nodes, n := g.lift(args), len(args)
	for i, x := range nodes {
		dims = append(dims, g.lengths.Dims(x)...)
		nodes[i] = g.lengths.Filled(x, g.builder.Scalar(x.DType, 0))
	}
	if says := h.Message; says != nil {
		h.Message = func(operands []string) string { return says(operands[:n]) }
	}
	return g.wrap(append(nodes, g.lengths.Vector(array.Int32, dims))), func(ctx context.Context, padded []*Value) ([]*Value, error) {
		lengths := ir.Each(array.View[int32](padded[n].Array()), func(length int32) int { return int(length) })
		return fn(ctx, compute(padded[:n], func(b *ir.Builder, xs []*ir.Value) (live []*ir.Value) {
			for _, x := range xs {
				live, lengths = append(live, b.Slice(x, make([]int, x.Rank()), lengths[:x.Rank()])), lengths[x.Rank():]
			}
			return live
		}))
	}
}

func callHost(ctx context.Context, fn HostFunc, args, results []*array.Array) (err error) {
	defer Guard("the host function", &err)
	copies := make([]*Value, len(args))
	for i, arg := range args {
		copies[i] = Concrete(arg.Clone())
	}
	outputs, err := fn(ctx, copies)
	for i, output := range outputs {
		copy(results[i].Data, output.Array().Data)
	}
	return err
}
