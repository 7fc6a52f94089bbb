package fuse

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// An array is updated in place only if nothing reads its old elements afterwards. Otherwise it is copied, and a loop
// that does so on each trip takes quadratic time. Two rules prevent that: reads move up before the update (order.go),
// and a read is stored rather than inlined in a nest that runs after the update (outlives).

// overwrites tells which ops would overwrite which arrays, and which values read those.
type overwrites struct {
	// arrays lists what each op would update in place, itself or in its regions.
	arrays map[*ir.Op][]*ir.Value
	// by lists the updates and the loops that take over an array's memory.
	by map[*ir.Value][]*ir.Op
	// shows lists the overwritten arrays that a value is, or is made from by views and pointwise ops that keep their size.
	shows map[*ir.Value][]*ir.Value
}

func findOverwrites(f *ir.Func) *overwrites {
	o := &overwrites{map[*ir.Op][]*ir.Value{}, map[*ir.Value][]*ir.Op{}, map[*ir.Value][]*ir.Value{}}
	o.find(f.Body)
	for x := range o.by {
		o.shows[x] = []*ir.Value{x}
	}
	for op := range f.Body.All() {
		if !IsView(op) && !IsPointwise(op) {
			continue
		}
		v := op.Results[0]
		for _, x := range o.read(op.Args) {
			if x.Len() == v.Len() {
				o.shows[v] = append(o.shows[v], x)
			}
		}
	}
	return o
}

func (o *overwrites) find(r *ir.Region) {
	for _, op := range r.Ops {
		taken := slices.Clone(Targets(op))
		for _, inner := range op.Regions {
			o.find(inner)
		}
		switch op.Kind {
		case ir.While:
			for i, v := range op.Regions[1].Params {
				if o.by[v] != nil {
					taken = append(taken, op.Args[i])
				}
			}
		case ir.Case:
			for _, branch := range op.Regions {
				for _, inner := range branch.Ops {
					o.arrays[op] = append(o.arrays[op], o.arrays[inner]...)
				}
			}
		}
		for _, x := range taken {
			for x.Op != nil && IsCopy(x.Op) {
				x = x.Op.Args[0]
			}
			if x.Len() > 1 && !x.Is(ir.Constant) {
				o.arrays[op], o.by[x] = append(o.arrays[op], x), append(o.by[x], op)
			}
		}
	}
}

// read lists the overwritten arrays that values show.
func (o *overwrites) read(values []*ir.Value) (arrays []*ir.Value) {
	for _, v := range values {
		for _, x := range o.shows[v] {
			if !slices.Contains(arrays, x) {
				arrays = append(arrays, x)
			}
		}
	}
	return arrays
}

// outlives reports whether op reads part of an array that would be overwritten before a nest that needs op's result has ended.
func (p *Placement) outlives(op *ir.Op) bool {
	v := op.Results[0]
	for _, x := range p.overwrites.read(op.Args) {
		for _, update := range p.overwrites.by[x] {
			at := p.position[update]
			if update.Kind == ir.DynamicUpdateSlice && update.Args[1].Len() == 1 {
				at++ // its nest has no loop, and so loads all that it needs before it stores
			}
			if v.Len() < x.Len() && p.position[op] < at && at <= p.lastUse[v.ID] {
				return true
			}
		}
	}
	return false
}
