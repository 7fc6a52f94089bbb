package interp

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/replica"
	"github.com/weft/weft/internal/ir"
)

func (f frame) replicate(op *ir.Op, args []*array.Array) []*array.Array {
	body, plan, sites := op.Regions[0], replica.NewPlan(op), map[*ir.Op]*replica.Site{}
	for inner := range body.WithCallees() {
		if inner.Kind == ir.Collective {
			sites[inner] = plan.Add(inner)
		}
	}
	results := ir.Each(ir.Types(op.Results), array.New)
	team := plan.NewTeam(func(ctx context.Context, id int) error {
		params := []*array.Array{array.ScalarBits(array.Int32, uint64(id))}
		for _, x := range args {
			params = append(params, row(x, id))
		}
		own := frame{&machine{ctx: ctx, sites: sites, watch: f.watch.forReplica(id)}, slices.Clone(f.values)}
		for i := range own.values {
			own.values[i].owned = false
		}
		for i, result := range own.run(own.plan(body), borrow(params)) {
			copy(row(results[i], id).Data, result.Data)
		}
		return nil
	})
	raise(team.Run(f.ctx, func(others replica.Group) {
		for _, stack := range results {
			others.AllGather(row(stack, plan.Local()[0]).Clone().Data, stack.Data)
		}
	}))
	return results
}

func (f frame) collective(op *ir.Op, args []*array.Array) []*array.Array {
	if f.sites[op] == nil {
		b := ir.NewBuilder()
		return export(f.call(b.Finish("", b.Unreplicated(op, b.Param(args[0].Type))), borrow(args)))
	}
	results := ir.Each(ir.Types(op.Results), array.New)
	f.poll()
	raise(f.sites[op].Exchange(f.ctx, args, results))
	return results
}

func raise(err error) {
	if known, ok := err.(*fault.Error); ok { //nolint:errorlint // a wrapper's text must not be lost
		panic(known)
	} else if err != nil {
		fault.Raise(err, "%v", err)
	}
}
