package dataflow

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/lru"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
)

// pieces implements model.Pieces.
type pieces struct {
	*lru.Cache[*piece]
	model    *Model
	compile  model.Compiler
	building atomic.Int64 // nanoseconds

	mu   sync.Mutex
	cuts []model.Cut
}

// piece is a part of a program. It takes the live arrays, and the indices below count in those followed by its results.
type piece struct {
	executable model.Executable // nil if it is not the first and has nothing to compute
	results    []array.Type
	from       *state

	next  *state // nil after the last piece
	live  []int  // the arrays for next
	asked int    // the one that was demanded

	outputs int     // of the last piece: its first results are the model's
	vars    []Value // and each variable ends up nil, handed or constant
}

func (p *piece) Close() {
	if p.executable != nil {
		p.executable.Close()
	}
}

// Pieces returns what runs the model from cut to cut, and keeps at most capacity pieces.
func (m *Model) Pieces(capacity int, compile model.Compiler) model.Pieces {
	return m.pieces(capacity, compile)
}

func (m *Model) pieces(capacity int, compile model.Compiler) *pieces {
	return &pieces{Cache: lru.New[*piece](capacity), model: m, compile: compile}
}

func (r *pieces) Cuts() []model.Cut {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.cuts)
}

func (r *pieces) BuildTime() time.Duration { return time.Duration(r.building.Load()) }

func (r *pieces) note(cut model.Cut) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.cuts, func(c model.Cut) bool { return c.Node == cut.Node && c.Op == cut.Op }) {
		r.cuts = append(r.cuts, cut)
	}
}

func (r *pieces) Run(ctx context.Context, inputs []*array.Array) (outputs []*array.Array, err error) {
	defer fault.Catch(&err)
	cells := make([]*variable.Cell, r.model.written)
	for i, v := range r.model.State() {
		cells[i] = v.Cell()
	}
	err = variable.Modify(ctx, cells, func(values []*array.Array) (next []*array.Array, err error) {
		outputs, next, err = r.run(ctx, inputs, values)
		return next, err
	})
	return outputs, err
}

// run takes the values of the written variables, which are nil if not initialised, and returns them as they end up.
func (r *pieces) run(ctx context.Context, inputs, vars []*array.Array) (outputs, final []*array.Array, err error) {
	var from *state
	var demanded *array.Array
	var types []array.Type
	live := slices.Concat(inputs, vars)
	for _, a := range live {
		types = append(types, array.Type{})
		if a != nil {
			types[len(types)-1] = a.Type
		}
	}
	live, k := slices.DeleteFunc(live, func(a *array.Array) bool { return a == nil }), startKey(types)
	for {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		entry, err := r.Get(ctx, k, func() (*piece, error) {
			if from == nil {
				from = r.model.start(types)
			}
			return r.build(from, demanded)
		})
		if err != nil {
			return nil, nil, err
		}
		p := entry.Value
		arrays, err := p.run(ctx, live)
		entry.Release()
		if err != nil {
			return nil, nil, err
		}
		if p.next == nil {
			return arrays[len(live):][:p.outputs], p.finalVars(arrays), nil
		}
		from, demanded, live = p.next, arrays[p.asked], ir.Pick(arrays, p.live)
		k = append(append(k[:0], from.key...).arrayType(demanded.Type), demanded.Data...)
	}
}

func (r *pieces) Prepare(ctx context.Context, inputs []array.Type) (model.Executable, error) {
	types := slices.Concat(inputs, make([]array.Type, r.model.written))
	for i, v := range r.model.State() {
		if held := v.Cell().Type(); held != nil {
			types[len(inputs)+i] = *held
		}
	}
	entry, err := r.Get(ctx, startKey(types), func() (*piece, error) { return r.build(r.model.start(types), nil) })
	if err != nil {
		return nil, err
	}
	defer entry.Release()
	return entry.Value.executable, nil
}

// start is the state before the first node. types are those of the inputs, and then
// of the written variables, with a zero one for a variable that is not initialised.
func (m *Model) start(types []array.Type) *state {
	s := &state{root: new(record)}
	values := make([]Value, len(types)+len(m.mutable)-m.written)
	for i, t := range types {
		if t.DType != 0 {
			values[i], s.live = handed(len(s.live)), append(s.live, t)
		}
	}
	s.first, s.vars = values[:len(m.inputs)], values[len(m.inputs):]
	return s
}

func startKey(types []array.Type) key {
	k := key{0}
	for _, t := range types {
		k = k.arrayType(t)
	}
	return k
}

// run returns the live arrays, followed by the piece's results.
func (p *piece) run(ctx context.Context, live []*array.Array) (_ []*array.Array, err error) {
	defer fault.Catch(&err)
	if p.executable == nil {
		return live, nil
	}
	arrays := slices.Grow(live[:len(live):len(live)], len(p.results))
	for _, t := range p.results {
		arrays = append(arrays, array.Uncleared(t))
	}
	data := make([][]byte, len(arrays))
	for i, a := range arrays {
		data[i] = a.Data
	}
	return arrays, p.executable.Run(ctx, data[:len(live)], data[len(live):])
}

func (p *piece) finalVars(arrays []*array.Array) []*array.Array {
	final := make([]*array.Array, len(p.vars))
	for i, v := range p.vars {
		switch v := v.(type) {
		case handed:
			final[i] = arrays[v]
		case constant:
			final[i] = v.Array
		}
	}
	return final
}

// build lowers and compiles the piece that starts from a state.
func (r *pieces) build(from *state, demanded *array.Array) (_ *piece, err error) {
	defer fault.Catch(&err)
	defer func(start time.Time) { r.building.Add(int64(time.Since(start))) }(time.Now())
	if demanded != nil {
		demanded = demanded.Clone() // it may be the caller's
	}
	t, args := from.thaw(r.model, demanded)
	p, root := &piece{from: from}, t.record
	var results []*ir.Value
	asked, failure := t.catch(func() { results = t.main(args) })
	if failure != nil {
		return nil, failure
	}
	place := func(x *ir.Value) int {
		if x.Op == nil {
			return x.Index
		}
		results = append(results, x)
		return len(from.live) + len(results) - 1
	}
	if asked != nil {
		var live []*ir.Value
		p.next, live = t.freeze(root, asked.value)
		for _, x := range live {
			p.live = append(p.live, place(x))
		}
		p.asked = place(asked.value)
		r.note(asked.cut)
	} else {
		p.outputs = len(results)
		p.vars = mapLeaves(t.vars[:r.model.written], func(v Value) Value {
			x, initialized := v.(*ir.Value)
			switch {
			case !initialized:
				return nil
			case x.Is(ir.Constant):
				return constant{x.Literal()}
			default:
				return handed(place(x))
			}
		})
	}
	if f, _ := t.finish(results); len(results) > 0 || len(f.Body.Ops) > 0 || demanded == nil {
		if p.executable, err = r.compile(f); err != nil {
			return nil, err
		}
	}
	p.results = ir.Types(results)
	return p, nil
}
