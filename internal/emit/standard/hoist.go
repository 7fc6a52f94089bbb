package standard

import (
	"reflect"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// HoistCollectives takes out of a Case the collectives that all its branches have in common, as those of
// unequal shards do. To XLA they would be different ops, which it may reorder or combine differently.
// Replicas that have become the lanes of a map would not meet in them at all.
func HoistCollectives(f *ir.Func) *ir.Func {
	for slices.ContainsFunc(slices.Collect(f.Body.All()), sharesCollectives) { // once for each level of nesting
		f = ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
			if sharesCollectives(op) {
				return cutAtCollectives(r, op, args)
			}
			return r.Copy(op, args)
		})
	}
	return f
}

func isCollective(op *ir.Op) bool { return op.Kind == ir.Collective }

func sharesCollectives(op *ir.Op) bool {
	if op.Kind != ir.Case || !slices.ContainsFunc(op.Regions[0].Ops, isCollective) {
		return false
	}
	collectives := func(r *ir.Region) []*ir.Op {
		return slices.DeleteFunc(slices.Clone(r.Ops), func(op *ir.Op) bool { return !isCollective(op) })
	}
	return !slices.ContainsFunc(op.Regions[1:], func(other *ir.Region) bool {
		return !slices.EqualFunc(collectives(op.Regions[0]), collectives(other), func(a, b *ir.Op) bool {
			return a.Pos == b.Pos && a.Args[0].Equal(b.Args[0].Type) && reflect.DeepEqual(a.Attr, b.Attr)
		})
	})
}

// cutAtCollectives emits a Case for each stretch between them. Each hands on what any branch needs later.
func cutAtCollectives(r *ir.Rewriter, op *ir.Op, selector []*ir.Value) []*ir.Value {
	starts := make([]int, len(op.Regions))
	for {
		var handed []*ir.Value
		var owners, ends []int
		for k, old := range op.Regions {
			ends = append(ends, len(old.Ops))
			if n := slices.IndexFunc(old.Ops[starts[k]:], isCollective); n >= 0 {
				ends[k] = starts[k] + n
				live := liveAfter(old, starts[k], ends[k])
				handed, owners = append(handed, live...), append(owners, ir.Repeat(k, len(live))...)
			}
		}
		last := ends[0] == len(op.Regions[0].Ops)
		var branches []*ir.Region
		for k, old := range op.Regions {
			r.Open()
			for i, inner := range old.Ops[:ends[k]] {
				if i >= starts[k] || inner.Kind == ir.Constant {
					r.Visit(inner)
				}
			}
			if last {
				branches = append(branches, r.Close(r.LookupAll(old.Results)...))
				continue
			}
			results := r.LookupAll(old.Ops[ends[k]].Args)
			for i, v := range handed {
				if owners[i] == k {
					results = append(results, r.Lookup(v))
				} else {
					results = append(results, r.Full(v.Type, 0))
				}
			}
			branches = append(branches, r.Close(results...))
		}
		results := r.Emit(ir.Case, nil, selector, branches...)
		if last {
			return results
		}
		r.Bind(handed, results[1:])
		first := op.Regions[0].Ops[ends[0]]
		r.Pos = first.Pos
		exchanged := r.Copy(first, results[:1:1])
		r.Pos = op.Pos
		for k, old := range op.Regions {
			r.Bind(old.Ops[ends[k]].Results, exchanged)
			starts[k] = ends[k] + 1
		}
	}
}

// liveAfter lists what r's ops from start up to end compute for those after the one at end. Constants are left out.
func liveAfter(r *ir.Region, start, end int) (live []*ir.Value) {
	used := map[*ir.Value]bool{}
	for _, v := range r.Results {
		used[v] = true
	}
	for _, op := range r.Ops[end+1:] {
		for _, v := range op.Inputs() {
			used[v] = true
		}
	}
	for _, op := range r.Ops[start:end] {
		for _, v := range op.Results {
			if used[v] && op.Kind != ir.Constant {
				live = append(live, v)
			}
		}
	}
	return live
}
