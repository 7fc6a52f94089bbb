package weft

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
)

// Replicate runs fn on all devices at once, each on its entry of xs, and lists the results. fn is
// compiled once, and the replicas wait for each other only at collectives. The entries must agree
// in structure, constants, dtypes and, without [WithPadding], shapes. What fn captures goes to all.
//
// A variable at one place of xs may be another in each entry. Any other is shared: replicas
// may read it, and either add to it or all assign it the same value, and do not see each
// other's writes. If one replica fails, all stop, and the call fails.
func Replicate[X, Y any](g *Graph, devices Devices, xs []X, fn func(r *Replica, x X) Y, options ...Option) []Y {
	defer trace.Blame("Replicate")
	s := shardingOf(options, false)
	g.graph().Tracing()
	if len(xs) == 0 && devices.Len() >= 0 {
		return []Y{}
	}
	if len(xs) != devices.Len() {
		invalid("there are %d arguments, but each of the %v needs one", len(xs), devices)
	}
	return replicate(g, "Replicate", devices, xs, s.padding, fn)
}

func replicate[X, Y any](g *Graph, owner string, devices Devices, xs []X, padding *Padding, fn func(*Replica, X) Y) []Y {
	in := argumentsOf(xs, padding)
	var out outcome[Y]
	stacks := in.run(g, owner, devices, func(r *Replica, rows []*trace.Value, call func([]*trace.Value) X) []*trace.Value {
		return out.of(owner, r, in.variants(r, rows), func(args []*trace.Value) Y { return fn(r, call(args)) })
	})
	ys := make([]Y, len(xs))
	for id := range ys {
		ys[id] = out.forReplica(id, stacks, in.varsOf(id))
	}
	return ys
}

// arguments are those of all replicas.
type arguments[X any] struct {
	*tree.Shape[X]                // of the first
	stacks         []*trace.Value // each tensor, with a row for each replica
	types          [][]array.Type // by replica and tensor, before any padding; nil if there is none
	visible        bool           // fn sees the padding
	own            [][]*tree.Var  // for each variable, that of each replica, or nil if it is shared
	standIns       []*tree.Var    // what fn sees of the variables
}

func argumentsOf[X any](xs []X, padding *Padding) *arguments[X] {
	in := &arguments[X]{Shape: tree.ShapeOf(xs[0])}
	leaves, flats := tensorLeaves(xs[0]), make([]*tree.Flat, len(xs))
	for id, x := range xs {
		flats[id] = tree.Flatten(x)
		if !bytes.Equal(flats[id].Key, in.Key) {
			invalid("replicas must agree in the structure and constants of their arguments, but %s",
				tree.Difference(xs[0], x, false, "in replica 0", fmt.Sprintf("in replica %d", id)))
		}
		in.types = append(in.types, trace.Types(flats[id].Tensors))
		for k, t := range in.types[id] {
			switch first, name := in.types[0][k], nameOf(leaves[k]); {
			case t.DType != first.DType || t.Rank() != first.Rank():
				invalid("replicas must agree in dtypes and ranks, but %s is %v in replica 0 and %v in replica %d", name, first, t, id)
			case padding == nil && !t.Equal(first):
				invalid("replicas must agree in shapes, unless WithPadding is given, but %s is %v in replica 0 and %v in replica %d", name, first, t, id)
			}
		}
	}
	shapes := ir.Largest(in.types)
	if padding != nil {
		shapes, in.visible = padding.shapes(leaves, in.types), padding.Visible
	} else {
		in.types = nil
	}
	for k, shape := range shapes {
		rows := make([]Tensor, len(xs))
		for id, flat := range flats {
			rows[id] = Tensor{flat.Tensors[k]}.op("Replicate", func(b builder, x node) node { return b.PadTo(x, shape) })
		}
		in.stacks = append(in.stacks, Stack(0, rows...).v)
	}
	in.own = ownVariables(xs[0], flats)
	return in
}

func nameOf(leaf Leaf) string { return cmp.Or(leaf.Path, "the argument") }

// ownVariables lists, for each variable of the arguments, that of each replica, or nil if all have the same.
func ownVariables[X any](first X, flats []*tree.Flat) [][]*tree.Var {
	leaves := slices.DeleteFunc(Leaves(first), func(leaf Leaf) bool { return leaf.Var == nil })
	own, owner := make([][]*tree.Var, len(leaves)), map[*variable.Cell]int{}
	for k, leaf := range leaves {
		shared := !slices.ContainsFunc(flats, func(flat *tree.Flat) bool { return flat.Vars[k].Cell != flats[0].Vars[k].Cell })
		for id := 0; id < len(flats) && !shared; id++ {
			v := flats[id].Vars[k]
			if earlier, taken := owner[v.Cell]; taken {
				invalid("the variable %s must be the same in all replicas or another in each, but replicas %d and %d share one", nameOf(leaf), earlier, id)
			}
			if v.Cell == nil || v.Cell.Type() == nil {
				invalid("the variable %s of replica %d is not initialised", nameOf(leaf), id)
			}
			if t := *flats[0].Vars[k].Cell.Type(); !t.Equal(*v.Cell.Type()) {
				invalid("replicas must agree in dtypes and shapes, but the variable %s holds %v in replica 0 and %v in replica %d", nameOf(leaf), t, *v.Cell.Type(), id)
			}
			own[k], owner[v.Cell] = append(own[k], v), id
		}
	}
	return own
}

// run traces body, which gets the rows of the stacks and what makes an argument of such tensors.
func (in *arguments[X]) run(g *Graph, owner string, devices Devices, body func(*Replica, []*trace.Value, func([]*trace.Value) X) []*trace.Value) []*trace.Value {
	var cells [][]*variable.Cell
	for _, vars := range in.own {
		var list []*variable.Cell
		for _, v := range vars {
			list = append(list, v.Cell)
		}
		if list != nil {
			cells = append(cells, list)
		}
	}
	return g.graph().Replicate(owner, devices.spec(), in.stacks, cells, func(inner *trace.Replica, rows []*trace.Value) []*trace.Value {
		in.standIns = slices.Clone(in.Vars)
		for k, next := 0, inner.Own; k < len(in.own); k++ {
			if in.own[k] != nil {
				in.standIns[k], next = &tree.Var{Cell: next[0]}, next[1:]
			}
		}
		r := &Replica{g: g.graph(), inner: inner, groups: ir.OneGroup(devices.Len()), padded: in.types != nil}
		return body(r, rows, func(tensors []*trace.Value) X { return tree.Rebuild(in.With(in.Tensors), tensors, in.standIns) })
	})
}

// varsOf returns what finds the variable that one which fn saw stands for in a replica.
func (in *arguments[X]) varsOf(id int) func(*tree.Var) *tree.Var {
	return func(v *tree.Var) *tree.Var {
		if k := slices.Index(in.standIns, v); k >= 0 && in.own[k] != nil {
			return in.own[k][id]
		}
		return v
	}
}

// variants are the sets of shapes for which fn is traced.
type variants struct {
	of   []int // by replica; nil if there is only one
	args []func() []*trace.Value
}

func (in *arguments[X]) variants(r *Replica, rows []*trace.Value) (v variants) {
	if in.visible {
		r.inner.PaddingShows = true
		r.lengths = map[*trace.Value][][]int{}
		for k, row := range rows {
			for _, types := range in.types {
				r.lengths[row] = append(r.lengths[row], types[k].Shape)
			}
		}
	}
	if in.types == nil || in.visible {
		return variants{args: []func() []*trace.Value{func() []*trace.Value { return rows }}}
	}
	for id, types := range in.types {
		if first := slices.IndexFunc(in.types, func(other []array.Type) bool { return slices.EqualFunc(types, other, array.Type.Equal) }); first < id {
			v.of = append(v.of, v.of[first])
			continue
		}
		v.of, v.args = append(v.of, len(v.args)), append(v.args, func() []*trace.Value { return unpadded(rows, types) })
	}
	return v
}

func unpadded(values []*trace.Value, types []array.Type) []*trace.Value {
	cut := make([]*trace.Value, len(values))
	for k, v := range values {
		cut[k] = Tensor{v}.op("Replicate", func(b builder, x node) node { return b.Slice(x, make([]int, x.Rank()), types[k].Shape) }).v
	}
	return cut
}

// outcome is what fn has returned for each variant.
type outcome[Y any] struct {
	variant []int
	shapes  []*tree.Shape[Y]
}

func (o *outcome[Y]) of(owner string, r *Replica, v variants, fn func([]*trace.Value) Y) []*trace.Value {
	var branches []trace.Body
	for _, args := range v.args {
		branches = append(branches, func([]*trace.Value) []*trace.Value {
			o.shapes = append(o.shapes, tree.ShapeOf(fn(args())))
			return o.shapes[len(o.shapes)-1].Tensors
		})
	}
	if len(branches) == 1 {
		return branches[0](nil)
	}
	o.variant = v.of
	return r.g.SwitchPadded(owner, r.own(v.of).v, branches)
}

func (o *outcome[Y]) forReplica(id int, stacks []*trace.Value, actual func(*tree.Var) *tree.Var) Y {
	shape := o.shapes[0]
	if o.variant != nil {
		shape = o.shapes[o.variant[id]]
	}
	rows, vars := make([]*trace.Value, len(stacks)), slices.Clone(shape.Vars)
	for k, stack := range stacks {
		rows[k] = trace.Row(stack, id)
	}
	for k, v := range vars {
		vars[k] = actual(v)
	}
	return tree.Rebuild(shape.With(shape.Tensors), unpadded(rows, trace.Types(shape.Tensors)), vars)
}
