package fuse

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// readFirst returns f with the ops that read an array moved up before the op that overwrites it, unless they need that op.
func readFirst(f *ir.Func) *ir.Func {
	if len(newOrders(f)) == 0 {
		return f
	}
	f = ir.Rewrite(f, nil) // a copy, whose ops can be moved
	for r, ops := range newOrders(f) {
		r.Ops = ops
	}
	return f
}

// newOrders gives the ops of each region in which some should move.
func newOrders(f *ir.Func) map[*ir.Region][]*ir.Op {
	o, orders := findOverwrites(f), map[*ir.Region][]*ir.Op{}
	regions := []*ir.Region{f.Body}
	for op := range f.Body.All() {
		if op.Kind == ir.While || op.Kind == ir.Case {
			regions = append(regions, op.Regions...)
		}
	}
	for _, r := range regions {
		if !slices.ContainsFunc(r.Ops, func(op *ir.Op) bool { return o.arrays[op] != nil }) {
			continue
		}
		s := newSorter(o, r)
		for _, op := range r.Ops {
			s.place(op)
		}
		if !slices.Equal(s.placed, r.Ops) {
			orders[r] = s.placed
		}
	}
	return orders
}

// sorter sorts the ops of a region topologically, depth first.
type sorter struct {
	*overwrites
	needs   map[*ir.Op][]*ir.Op    // for each op that is not yet placed, those that must come before it
	readers map[*ir.Value][]*ir.Op // of each overwritten array
	waiting map[*ir.Op]bool        // the ops that are being placed
	placed  []*ir.Op
}

func newSorter(o *overwrites, r *ir.Region) *sorter {
	s := &sorter{overwrites: o, needs: map[*ir.Op][]*ir.Op{}, readers: map[*ir.Value][]*ir.Op{}, waiting: map[*ir.Op]bool{}}
	var lastEffect *ir.Op
	for _, op := range r.Ops {
		inputs := op.Inputs()
		s.needs[op] = ir.Each(inputs, func(v *ir.Value) *ir.Op { return v.Op })
		if !op.Speculable() { // A loop may end only because a check before it has passed.
			s.needs[op] = append(s.needs[op], lastEffect)
		}
		if op.HasEffects() {
			lastEffect = op
		}
		for _, x := range o.read(inputs) {
			if !slices.Contains(o.arrays[op], x) {
				s.readers[x] = append(s.readers[x], op)
			}
		}
	}
	return s
}

func (s *sorter) place(op *ir.Op) {
	needs, pending := s.needs[op]
	if !pending {
		return
	}
	s.waiting[op] = true
	for _, earlier := range needs {
		s.place(earlier)
	}
	blocked := map[*ir.Op]bool{}
	for _, x := range s.arrays[op] {
		for _, reader := range s.readers[x] {
			if !s.isBlocked(reader, blocked) {
				s.place(reader)
			}
		}
	}
	delete(s.waiting, op)
	delete(s.needs, op)
	s.placed = append(s.placed, op)
}

// isBlocked reports whether op needs one that is waiting. known holds earlier answers.
func (s *sorter) isBlocked(op *ir.Op, known map[*ir.Op]bool) bool {
	blocked, found := known[op]
	if !found {
		blocked = s.waiting[op] || slices.ContainsFunc(s.needs[op], func(earlier *ir.Op) bool { return s.isBlocked(earlier, known) })
		known[op] = blocked
	}
	return blocked
}
