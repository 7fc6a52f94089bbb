package replica

import (
	"context"

	"github.com/weft/weft/internal/base/array"
)

// Code runs a Part's compiled body.
type Code func(ctx context.Context, params, results [][]byte) error

// Launch is the memory with which a Part runs, one call at a time.
type Launch struct {
	*Part
	team    *Team
	local   []int
	frames  []frame // by replica
	outputs []*array.Array
	share   func(Group)
}

// frame is what one replica of this process is given.
type frame struct {
	params, results [][]byte
	scratch         [][]byte // for the results that do not go straight to the caller
}

// direct reports whether a replica computes its result in the caller's memory. MPI cannot gather into its own source.
func (p *Part) direct(o *outlet, id int) bool {
	return o.rows[id] != nil && (p.network == nil || !o.stack)
}

// ScratchBytes bounds what a Launch holds for each replica.
func (p *Part) ScratchBytes() (bytes int) {
	last := p.Local()[len(p.Local())-1]
	for k := range p.results {
		if !p.direct(&p.results[k], last) {
			bytes += p.results[k].size
		}
	}
	return bytes
}

// NewLaunch returns a Launch whose replicas run code.
func (p *Part) NewLaunch(code Code) *Launch {
	l := &Launch{Part: p, local: p.Local(), frames: make([]frame, p.Replicas())}
	for _, id := range l.local {
		f := frame{make([][]byte, 1+len(p.params)), make([][]byte, len(p.results)), make([][]byte, len(p.results))}
		f.params[0] = array.ScalarBits(array.Int32, uint64(id)).Data
		for k := range p.results {
			if o := &p.results[k]; !p.direct(o, id) {
				f.scratch[k] = array.Alloc(o.size)
			}
		}
		l.frames[id] = f
	}
	l.team = p.NewTeam(func(ctx context.Context, id int) error { return code(ctx, l.frames[id].params, l.frames[id].results) })
	l.share = l.shareResults
	return l
}

// Run serves the host call that stands for the Part.
func (l *Launch) Run(ctx context.Context, args, results []*array.Array) error {
	for _, id := range l.local {
		f := &l.frames[id]
		for i, windows := range l.params {
			f.params[1+i] = windows[id].of(args)
		}
		for k := range l.results {
			f.results[k] = f.scratch[k]
			if l.direct(&l.results[k], id) {
				f.results[k] = l.results[k].rows[id].of(results)
			}
		}
	}
	l.outputs = results
	err := l.team.Run(ctx, l.share)
	for _, id := range l.local {
		clear(l.frames[id].params[1:])
		clear(l.frames[id].results)
	}
	l.outputs = nil
	return err
}

func (l *Launch) shareResults(all Group) {
	for k, o := range l.results {
		switch {
		case o.agreed:
		case o.stack:
			all.AllGather(l.frames[l.local[0]].results[k], l.outputs[o.rows[0].array].Data)
		default:
			for id, row := range o.rows {
				if row != nil {
					all.Broadcast(row.of(l.outputs), id)
				}
			}
		}
	}
}
