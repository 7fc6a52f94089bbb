// Package handles gives strings the type of their handles, so that no later pass need know of them.
//
// Up to here they have a type of their own, on which the builder allows no arithmetic.
package handles

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
)

// Pass makes every String an Int32.
var Pass = pass.Pass{Name: "handles", Run: run}

func run(f *ir.Func) *ir.Func {
	if !f.NeedsTable() {
		return f
	}
	r := ir.NewRewriter(ir.NewBuilder(), f, retype)
	return r.Finish(f.Name, r.Inline(f.Body, r.Params(ir.Each(ir.Types(f.Body.Params), numeric)))...)
}

func numeric(t array.Type) array.Type {
	if t.DType == array.String {
		t.DType = array.Int32
	}
	return t
}

func retype(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	attr := op.Attr
	switch {
	case op.Kind == ir.Call:
		return ir.NewRewriter(r.Builder, op.Callee(), retype).Inline(op.Callee().Body, args)
	case op.Kind == ir.Constant && ir.HasStrings(op.Results):
		return []*ir.Value{r.Constant(&array.Array{Type: numeric(op.Results[0].Type), Data: op.Literal().Data})}
	case op.HasRole(ir.RoleStep):
		host := *op.Host()
		host.Results = ir.Each(host.Results, numeric)
		attr = &host
	}
	regions := ir.Each(op.Regions, func(old *ir.Region) *ir.Region {
		return r.Region(ir.Each(ir.Types(old.Params), numeric), func(params []*ir.Value) []*ir.Value { return r.Inline(old, params) })
	})
	return r.Emit(op.Kind, attr, args, regions...)
}
