package trace

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
)

// Replica is the code of one Replicate, while it is traced. Each replica works on a copy of the
// variables. Afterwards a shared one takes the value that all have assigned, or what all have added.
type Replica struct {
	ID *Value
	// Own stands for the variables of which each replica has another.
	Own []*variable.Cell
	// PaddingShows says that the arguments have been padded, and that the code sees the padding.
	PaddingShows bool

	count    int                               // of the replicas
	uneven   bool                              // the code is traced once for each set of shapes
	depth    int                               // of the maps around it
	sums     map[*variable.Cell]*variable.Cell // of what this replica has added to a shared variable
	assigned map[*variable.Cell]assignment
}

// assignment is the last that replicas make to a variable that they share.
type assignment struct {
	pos     fault.Pos
	trusted bool // all assignments to the variable are known to agree
}

// Replicate runs body on each device, for its row of each of xs, and stacks the results.
// Each entry of own lists a variable for each replica.
func (g *Graph) Replicate(owner string, spec ir.ReplicateSpec, xs []*Value, own [][]*variable.Cell, body func(r *Replica, rows []*Value) []*Value) []*Value {
	g.eager()
	if g.replica != nil {
		fault.Raise(fault.ErrInvalid, "replication cannot be nested: use one list of all devices, and groups for the collectives")
	}
	pos, n := Caller(), len(xs)
	r := &Replica{count: spec.Replicas(), depth: g.depth(), sums: map[*variable.Cell]*variable.Cell{}, assigned: map[*variable.Cell]assignment{}}
	params := slices.Concat([]array.Type{indexType}, rowTypes(xs))
	o := g.outline(owner, params, func(p []*Value) []*Value {
		r.ID, g.replica = p[0], r
		defer func() { g.replica = nil }()
		for _, cells := range own {
			r.Own = append(r.Own, g.Vars.Local(*cells[0].Type(), cells[0].Origin()))
		}
		return body(r, p[1:])
	})

	b := ir.NewBuilder()
	b.Pos = pos
	inputs, stacks, shared := slices.Concat(xs, o.Further), b.Params(Types(xs)), b.Params(Types(o.Further))
	for i, c := range o.Used {
		var x *Value
		switch param := o.Body.Params[len(o.Body.Params)-len(o.Used)+i]; {
		case slices.Contains(r.Own, c):
			x = g.stackOf(owner, own[slices.Index(r.Own, c)])
		case r.isSum(c):
			x = Concrete(array.New(param.Type))
		default:
			x = g.initial(o, c, param)
		}
		inputs, shared = append(inputs, x), append(shared, b.Param(x.Type()))
		if slices.Contains(r.Own, c) {
			stacks, shared[len(shared)-1] = append(stacks, shared[len(shared)-1]), nil
		}
	}
	first := len(o.Body.Results) - len(o.Written)
	region := b.Region(params, func(p []*ir.Value) []*ir.Value {
		for i, x := range shared {
			if x == nil {
				shared[i] = b.Param(o.Body.Params[1+n+i].Type)
			}
		}
		results := ir.NewRewriter(b, o.Func, nil).Inline(o.Body, slices.Concat(p[:1+n], shared))
		for i, c := range o.Written {
			if r.isSum(c) {
				results[first+i] = r.sum(b, results[first+i])
			}
		}
		return results
	})
	r.requireAgreement(o.Written, region)
	results := g.Inline(b.Finish(owner, b.Emit(ir.Replicate, spec, stacks, region)...), inputs)

	for i, c := range o.Written {
		if _, assigned := r.assigned[c]; assigned {
			g.Write(c, Row(results[first+i], 0))
		} else if sum := r.sums[c]; sum != nil {
			g.Update(c, func(x *Value) *Value { return plus(x, Row(results[first+slices.Index(o.Written, sum)], 0)) })
		} else if at := slices.Index(r.Own, c); at >= 0 {
			for id, cell := range own[at] {
				g.Write(cell, Row(results[first+i], id))
			}
		}
	}
	return results[:first]
}

// Row is one slice of x on its first axis.
func Row(x *Value, i int) *Value {
	return Apply("Replicate", []*Value{x}, func(b *ir.Builder, x []*ir.Value) []*ir.Value { return []*ir.Value{b.Row(x[0], i)} })[0]
}

func (g *Graph) stackOf(owner string, cells []*variable.Cell) *Value {
	values := make([]*Value, len(cells))
	for i, c := range cells {
		values[i] = g.Read(c)
	}
	return Apply(owner, values, func(b *ir.Builder, xs []*ir.Value) []*ir.Value {
		rows := make([]*ir.Value, len(xs))
		for i, x := range xs {
			rows[i] = b.Reshape(x, stacked(1, x.Type).Shape...)
		}
		return []*ir.Value{b.Concat(0, rows...)}
	})[0]
}

func (r *Replica) isSum(c *variable.Cell) bool {
	for _, sum := range r.sums {
		if sum == c {
			return true
		}
	}
	return false
}

// shares reports whether the present code is a replica's, and c the same variable in all.
func (r *Replica) shares(c *variable.Cell) bool { return r != nil && !slices.Contains(r.Own, c) }

// requireAgreement refuses writes whose outcome would depend on the replica. The region's last results are the written variables.
func (r *Replica) requireAgreement(written []*variable.Cell, region *ir.Region) {
	if len(r.assigned) == 0 {
		return
	}
	agreed := ir.Agreed(region)[len(region.Results)-len(written):]
	for i, c := range written {
		refusal := &fault.Error{Kind: fault.ErrInvalid, Op: "Assign"}
		switch last, assigned := r.assigned[c]; {
		case assigned && r.sums[c] != nil:
			refusal.Pos, refusal.Message = last.pos, "replicas both assign and add to a variable that they share, so the outcome would depend on their order: do one or the other"
		case assigned && !agreed[i] && !last.trusted:
			refusal.Pos, refusal.Message = last.pos, "replicas share the variable made at "+c.Origin().String()+", but may give it different values: "+
				"assign what a collective such as Mean gives, use AssignAdd, or pass each replica a variable of its own"
		default:
			continue
		}
		panic(refusal)
	}
}

// noteAssign records that the user's code assigns c.
func (g *Graph) noteAssign(c *variable.Cell, trusted bool) {
	if r := g.replica; r.shares(c) {
		earlier, found := r.assigned[c]
		r.assigned[c] = assignment{Caller(), trusted && (!found || earlier.trusted)}
	}
}

// WriteAgreed is Write for a value that the caller knows to be the same in all replicas that share c.
// Where their shapes differ, each takes a branch of its own, so the analysis could not prove that.
func (g *Graph) WriteAgreed(c *variable.Cell, x *Value) {
	g.write(c, x)
	g.noteAssign(c, g.replica != nil && g.replica.uneven)
}

// noteAdd repeats, on the replica's sum for c, what the user's code adds to c.
func (g *Graph) noteAdd(c *variable.Cell, add func(sum *Value) *Value) {
	if r := g.replica; r.shares(c) {
		if r.sums[c] == nil {
			r.sums[c] = g.Vars.Local(g.Vars.Read(g.builder, c).Type, c.Origin())
		}
		g.update(r.sums[c], add)
	}
}

// atReplica reports whether a replica's code is not within a map of its own.
func (g *Graph) atReplica() bool { return g.replica != nil && g.replica.depth == len(g.lanes) }

// Shares reports whether the present code is a replica's, and c the same variable in all.
func (g *Graph) Shares(c *variable.Cell) bool { return g != nil && g.replica.shares(c) }

// PaddingShows reports whether the present code is a replica's that sees its arguments' padding.
func (g *Graph) PaddingShows() bool { return g.replica != nil && g.replica.PaddingShows }

// SumOfReplicas adds up x over all replicas. The present code must be a replica's.
func (g *Graph) SumOfReplicas(x *Value) *Value { return g.Collective(g.replica, x, g.replica.sum) }

func (r *Replica) sum(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Op(ir.Collective, ir.CollectiveSpec{Monoid: ir.Add, Groups: ir.OneGroup(r.count)}, x)
}

// Collective spells an exchange among the replicas of r.
func (g *Graph) Collective(r *Replica, x *Value, build func(b *ir.Builder, x *ir.Value) *ir.Value) *Value {
	if g.replica != r {
		fault.Raise(fault.ErrInvalid, "the Replica has escaped from the function that it was given to: use it only there")
	}
	g.builder.Pos = Caller()
	return g.wrap([]*ir.Value{build(g.builder, g.lift([]*Value{x})[0])})[0]
}

// SwitchPadded is Switch, while tracing, for branches whose results differ in their dimensions.
// It pads those with zeros to the largest.
func (g *Graph) SwitchPadded(owner string, selector *Value, branches []Body) []*Value {
	g.replica.uneven = true
	regions, types := make([]*ir.Region, len(branches)), make([][]array.Type, len(branches))
	for i, branch := range branches {
		regions[i] = g.region(owner, nil, branch)
		types[i] = ir.Types(regions[i].Results)
		if !slices.EqualFunc(types[i], types[0], func(t, u array.Type) bool { return t.DType == u.DType && t.Rank() == u.Rank() }) {
			fault.Raise(fault.ErrInvalid, "results may differ between replicas only in their dimensions, but are (%s) and (%s)", listTypes(types[0]), listTypes(types[i]))
		}
	}
	b, bounds := g.builder, ir.Largest(types)
	for i, r := range regions {
		b.Open()
		b.Current().Ops = r.Ops
		for k, v := range r.Results {
			r.Results[k] = b.PadTo(v, bounds[k])
		}
		regions[i] = b.Close(r.Results...)
	}
	return g.emit(ir.Case, nil, []*Value{selector}, regions...)
}
