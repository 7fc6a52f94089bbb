package replica

import (
	"reflect"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// WithHostCalls turns the collectives of a body, none of them in a map, into host calls. Sums that do
// not depend on each other, such as those of a model's gradients, become one, so that the replicas meet once for all.
func (p *Plan) WithHostCalls(body *ir.Func) *ir.Func {
	c := &combiner{Plan: p}
	c.Rewriter = ir.NewRewriter(ir.NewBuilder(), body, c.rule)
	return c.Finish(body.Name, c.region(body.Body, c.Params(ir.Types(body.Body.Params)))...)
}

type combiner struct {
	*Plan
	*ir.Rewriter
	// branches counts the enclosing Case ops. Replicas in different branches may have to meet, and could combine differently.
	branches int
}

func (c *combiner) rule(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	switch op.Kind {
	case ir.Collective:
		return c.call(op)
	case ir.Case:
		c.branches++
		defer func() { c.branches-- }()
	case ir.While:
		regions := make([]*ir.Region, len(op.Regions))
		for i, old := range op.Regions {
			regions[i] = r.Region(ir.Types(old.Params), func(params []*ir.Value) []*ir.Value { return c.region(old, params) })
		}
		return r.Emit(ir.While, nil, args, regions...)
	}
	return r.Copy(op, args)
}

func (c *combiner) call(ops ...*ir.Op) []*ir.Value {
	host := &ir.Host{Role: ir.RoleExchange, Name: "collective", Run: c.Add(ops...).Exchange}
	var args []*ir.Value
	for _, op := range ops {
		args, host.Results = append(args, c.Lookup(op.Args[0])), append(host.Results, op.Results[0].Type)
	}
	defer func(outer fault.Pos) { c.Pos = outer }(c.Pos)
	c.Pos = ops[0].Pos
	return c.Emit(ir.HostCall, host, args)
}

// region holds each sum back, with the ops that use it, until another effect comes or the region ends.
func (c *combiner) region(old *ir.Region, params []*ir.Value) []*ir.Value {
	var sums, held []*ir.Op
	pending := map[*ir.Op]bool{}
	waits := func(op *ir.Op) bool {
		return len(sums) > 0 && slices.ContainsFunc(op.Inputs(), func(v *ir.Value) bool { return pending[v.Op] })
	}
	flush := func() {
		if len(sums) > 0 {
			for i, result := range c.call(sums...) {
				c.Bind(sums[i].Results, []*ir.Value{result})
			}
		}
		for _, op := range held {
			c.Visit(op)
		}
		sums, held = nil, nil
		clear(pending)
	}
	c.Bind(old.Params, params)
	for _, op := range old.Ops {
		spec, isCollective := op.Attr.(ir.CollectiveSpec)
		switch {
		case isCollective && spec.Pattern == ir.AllReduce && c.branches == 0:
			if waits(op) || len(sums) > 0 && (op.Args[0].DType != sums[0].Args[0].DType || !reflect.DeepEqual(op.Attr, sums[0].Attr)) {
				flush()
			}
			sums, pending[op] = append(sums, op), true
		case !op.Speculable():
			flush()
			c.Visit(op)
		case waits(op):
			held, pending[op] = append(held, op), true
		default:
			c.Visit(op)
		}
	}
	flush()
	return c.LookupAll(old.Results)
}
