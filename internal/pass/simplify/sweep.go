package simplify

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// sweep removes what neither a result nor an effect needs: ops, loop state, and
// results and operands of regions. It edits the function, which nothing else may
// hold, and numbers its values densely again.
func sweep(r *round) {
	f := r.f
	w := sweeper{live: make([]bool, f.NumValues), owner: make([]*ir.Op, f.NumValues), running: map[*ir.Op]bool{}}
	w.prepare(f.Body, nil)
	w.need(f.Body.Results...)
	for len(w.pending) > 0 {
		v := w.pending[len(w.pending)-1]
		w.pending = w.pending[:len(w.pending)-1]
		w.trace(v)
	}
	w.compact(f.Body)
	f.NumValues = w.numValues
}

type sweeper struct {
	live      []bool          // by ID
	owner     []*ir.Op        // by the ID of a region's parameter
	running   map[*ir.Op]bool // the live ops that have regions or effects
	pending   []*ir.Value
	numValues int
}

// prepare finds the owners of parameters, and runs the ops that have effects. It reports whether there are any.
func (w *sweeper) prepare(r *ir.Region, owner *ir.Op) (hasEffects bool) {
	for _, p := range r.Params {
		w.owner[p.ID] = owner
	}
	for _, op := range r.Ops {
		mustRun := op.Kind.Has(ir.Effectful)
		for _, inner := range op.Regions {
			mustRun = w.prepare(inner, op) || mustRun
		}
		if mustRun {
			w.run(op)
			hasEffects = true
		}
	}
	return hasEffects
}

func (w *sweeper) need(values ...*ir.Value) {
	for _, v := range values {
		if !w.live[v.ID] {
			w.live[v.ID] = true
			w.pending = append(w.pending, v)
		}
	}
}

// run marks what op needs whichever of its results are used.
func (w *sweeper) run(op *ir.Op) {
	if len(op.Regions) > 0 || op.Kind.Has(ir.Effectful) {
		if w.running[op] {
			return
		}
		w.running[op] = true
	}
	switch op.Kind {
	case ir.While:
		w.need(op.Regions[0].Results...)
	case ir.Case:
		w.need(op.Args...)
	case ir.ParallelFor, ir.Replicate:
		params := op.Regions[0].Params
		w.need(params[0])
		for i, x := range op.Args {
			if boundsLanes(x) {
				w.need(params[i+1])
			}
		}
	default:
		w.need(op.Args...)
		for _, r := range op.Regions {
			w.need(r.Results...)
		}
	}
}

// trace marks what a live value is computed from.
func (w *sweeper) trace(v *ir.Value) {
	op, i := v.Op, v.Index
	if op == nil {
		op = w.owner[v.ID]
		if op == nil {
			return
		}
	}
	w.run(op)
	switch {
	case op.Kind == ir.While:
		cond, body := op.Regions[0], op.Regions[1]
		w.need(op.Args[i], cond.Params[i], body.Params[i], body.Results[i], op.Results[i])
	case (op.Kind == ir.ParallelFor || op.Kind == ir.Replicate) && v.Op == nil:
		if i > 0 {
			w.need(op.Args[i-1])
		}
	case op.Kind == ir.ParallelFor || op.Kind == ir.Replicate || op.Kind == ir.Case:
		for _, r := range op.Regions {
			w.need(r.Results[i])
		}
	}
}

func (w *sweeper) isLive(v *ir.Value) bool { return w.live[v.ID] }

// compact drops what is dead from r. It reads a value's old ID only before it gives it the new one.
func (w *sweeper) compact(r *ir.Region) {
	w.number(r.Params)
	r.Ops = slices.DeleteFunc(r.Ops, func(op *ir.Op) bool {
		return !slices.ContainsFunc(op.Results, w.isLive) && !w.running[op]
	})
	for _, op := range r.Ops {
		w.narrow(op)
		for _, inner := range op.Regions {
			w.compact(inner)
		}
		w.number(op.Results)
	}
}

// narrow drops the dead operands and results of control flow.
func (w *sweeper) narrow(op *ir.Op) {
	switch op.Kind {
	case ir.While:
		cond, body := op.Regions[0], op.Regions[1]
		op.Args, body.Results = w.where(op.Args, op.Results), w.where(body.Results, op.Results)
		cond.Params, body.Params = w.where(cond.Params, op.Results), w.where(body.Params, op.Results)
	case ir.ParallelFor, ir.Replicate:
		body := op.Regions[0]
		op.Args, body.Results = w.where(op.Args, body.Params[1:]), w.where(body.Results, op.Results)
		body.Params = w.where(body.Params, body.Params)
	case ir.Case:
		for _, r := range op.Regions {
			r.Results = w.where(r.Results, op.Results)
		}
	default:
		return
	}
	op.Results = w.where(op.Results, op.Results)
}

// where lists the values whose counterparts are live.
func (w *sweeper) where(values, counterparts []*ir.Value) []*ir.Value {
	var kept []*ir.Value
	for i, v := range values {
		if w.isLive(counterparts[i]) {
			kept = append(kept, v)
		}
	}
	return kept
}

func (w *sweeper) number(values []*ir.Value) {
	for i, v := range values {
		v.ID, v.Index = w.numValues, i
		w.numValues++
	}
}
