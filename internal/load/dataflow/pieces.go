package dataflow

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/lru"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/text"
)

// pieces implements model.Pieces.
type pieces struct {
	*lru.Cache[*piece]
	model   *Model
	compile model.Compiler
	axes    []open.Axes // of each input; nil if no length is open

	mu         sync.Mutex
	cuts       []model.Cut
	dimensions []open.Dimension
}

// piece is a part of a program. It takes the live arrays, and the indices below count in those followed by its results.
type piece struct {
	executable model.Executable // nil if it is not the first and has nothing to compute
	results    []array.Type
	from       *state
	contract   *open.Contract // It has results only for the last piece.

	next  *state // nil after the last piece
	live  []int  // the arrays for next
	asked int    // the one that was demanded, or -1

	vars []Value // after the last piece, each variable is nil, handed or constant
}

func (p *piece) Close() {
	if p.executable != nil {
		p.executable.Close()
	}
}

// Pieces returns what runs the model from cut to cut, and keeps at most capacity pieces.
func (m *Model) Pieces(capacity int, compile model.Compiler, static bool) model.Pieces {
	return m.pieces(capacity, compile, static)
}

func (m *Model) pieces(capacity int, compile model.Compiler, static bool) *pieces {
	r := &pieces{Cache: lru.New[*piece](capacity), model: m, compile: compile}
	if !static {
		r.axes = ir.Each(m.inputs, model.Port.OpenAxes)
	}
	return r
}

func (r *pieces) Cuts() []model.Cut {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.cuts)
}

func (r *pieces) Dimensions() []open.Dimension {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.dimensions)
}

func (r *pieces) noteDimensions(found []open.Dimension) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dimensions == nil {
		r.dimensions = found
	}
	for _, d := range found {
		if i := slices.IndexFunc(r.dimensions, func(old open.Dimension) bool { return old.Name == d.Name }); i >= 0 {
			r.dimensions[i].Pinned = cmp.Or(r.dimensions[i].Pinned, d.Pinned)
		}
	}
}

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

// position is how far a call has got.
type position struct {
	from     *state // nil at the start
	key      key
	demanded *array.Array
	lengths  open.Arguments
	types    []array.Type // at the start, those of the inputs and then of the written variables
}

// start is the position before the first node. A variable that is not initialised has a zero type.
func (r *pieces) start(types []array.Type) *position {
	at := &position{types: types}
	for i, t := range types {
		var axes open.Axes
		if i < len(r.axes) {
			axes = r.axes[i]
		}
		at.lengths.Add(t, axes)
	}
	at.key = at.lengths.Key(key{0})
	return at
}

// find returns the piece that goes on from a position, to be released.
func (r *pieces) find(ctx context.Context, at *position) (*lru.Entry[*piece], error) {
	return r.Find(ctx, at.key, func() (p *piece, err error) {
		table := open.NewTable(at.lengths.Values, at.lengths.Bounds)
		err = table.Trace(func() (err error) {
			p, err = r.build(at, table)
			return err
		}, nil)
		r.noteDimensions(at.lengths.Dimensions(table.Pins()))
		return p, err
	}, func(p *piece, key []byte) ([]byte, bool) { return p.contract.Guards.Detour(key, at.lengths.Values) })
}

// run takes the values of the written variables, which are nil if not initialised, and returns them as they end up.
func (r *pieces) run(ctx context.Context, inputs, vars []*array.Array) (outputs, final []*array.Array, err error) {
	ctx, table := text.Begin(ctx)
	live := ir.Each(slices.Concat(inputs, vars), table.Handles)
	at := r.start(ir.Each(live, func(a *array.Array) array.Type {
		if a == nil {
			return array.Type{}
		}
		return a.Type
	}))
	live = slices.DeleteFunc(live, func(a *array.Array) bool { return a == nil })
	for {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		entry, err := r.find(ctx, at)
		if err != nil {
			return nil, nil, err
		}
		p := entry.Value
		arrays, err := p.run(ctx, live, &at.lengths)
		entry.Release()
		if err != nil {
			return nil, nil, err
		}
		if p.next == nil {
			return ir.Each(p.outputs(arrays[len(live):], at.lengths.Values), table.Spell), p.finalVars(arrays, table), nil
		}
		at.from, at.demanded, live = p.next, nil, ir.Pick(arrays, p.live)
		at.lengths.Values, at.lengths.Bounds = p.next.symbols(at.lengths.Values, live)
		at.lengths.Names = append(ir.Pick(at.lengths.Names, p.next.given), make([]string, len(p.next.demanded))...)
		at.key = open.AppendKey(append(at.key[:0], p.next.key...), at.lengths.Values, at.lengths.Bounds)
		if p.asked >= 0 {
			at.demanded = arrays[p.asked]
			at.key = append(at.key.arrayType(at.demanded.Type), at.demanded.Data...)
		}
	}
}

func (r *pieces) Prepare(ctx context.Context, inputs []array.Type) (model.Executable, error) {
	types := slices.Concat(inputs, make([]array.Type, r.model.written))
	for i, v := range r.model.State() {
		if held := v.Cell().Type(); held != nil {
			types[len(inputs)+i] = *held
		}
	}
	entry, err := r.find(ctx, r.start(types))
	if err != nil {
		return nil, err
	}
	defer entry.Release()
	return entry.Value.executable, nil
}

// first is the state at a position that is the start.
func (m *Model) first(at *position, table *open.Table) *state {
	s, shapes := &state{root: new(record)}, at.lengths.Shapes(table)
	s.capacity = capacityFor(open.Bounds(slices.Concat(shapes[:len(m.inputs)]...)))
	values := make([]Value, len(at.types)+len(m.mutable)-m.written)
	for i, t := range at.types {
		if t.DType != 0 {
			values[i], s.live = argument{handed(len(s.live)), shapes[i]}, append(s.live, open.ParamType(t.DType, shapes[i]))
		}
	}
	s.first, s.vars = values[:len(m.inputs)], values[len(m.inputs):]
	return s
}

// run returns the live arrays, followed by the piece's results.
func (p *piece) run(ctx context.Context, live []*array.Array, lengths *open.Arguments) (_ []*array.Array, err error) {
	defer fault.Catch(&err)
	if p.executable == nil {
		return live, nil
	}
	arrays := slices.Grow(live[:len(live):len(live)], len(p.results))
	for i, t := range p.results {
		if i < len(p.contract.Results) {
			t = p.contract.Results[i].Room(lengths.Values, nil)
		}
		arrays = append(arrays, array.Uncleared(t))
	}
	data := ir.Each(arrays, func(a *array.Array) []byte { return a.Data })
	params := data[:len(live):len(live)]
	if p.contract.TakesSymbols {
		params = append(params, lengths.Vector())
	}
	return arrays, p.executable.Run(ctx, params, data[len(live):])
}

// outputs picks the model's outputs from the results of the last piece.
func (p *piece) outputs(results []*array.Array, given []int64) []*array.Array {
	outputs := slices.Clone(results[:len(p.contract.Results)])
	for i, result := range p.contract.Results {
		if result.IsComputed() {
			outputs[i] = result.Trim(outputs[i], given, p.contract.Report.Values(results[len(outputs)]))
		}
	}
	return outputs
}

func (p *piece) finalVars(arrays []*array.Array, table *text.Table) []*array.Array {
	final := make([]*array.Array, len(p.vars))
	for i, v := range p.vars {
		switch v := v.(type) {
		case handed:
			final[i] = table.Spell(arrays[v])
		case constant:
			final[i] = v.Array
		}
	}
	return final
}

// build lowers and compiles the piece that starts from a position.
func (r *pieces) build(at *position, table *open.Table) (_ *piece, err error) {
	defer fault.Catch(&err)
	from, demanded := at.from, at.demanded
	if from == nil {
		from = r.model.first(at, table)
	}
	if r.axes == nil {
		table = nil
	}
	if demanded != nil {
		demanded = demanded.Clone() // it may be the caller's
	}
	t, args := from.thaw(r.model, demanded, table)
	p, root := &piece{from: from, asked: -1}, t.record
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
		for t.Current() != t.region { // A lowering may want a length within a loop of its own.
			t.Close()
		}
		_, p.contract = t.lengths.Return(nil)
		var live []*ir.Value
		p.next, live = t.freeze(root, asked)
		for _, x := range live {
			p.live = append(p.live, place(x))
		}
		if asked.value != nil {
			p.asked = place(asked.value)
		}
		r.note(asked.cut)
	} else {
		results, p.contract = t.lengths.Return(results)
		p.vars = mapLeaves(t.vars[:r.model.written], func(v Value) Value {
			x, initialized := v.(*ir.Value)
			switch {
			case !initialized:
				return nil
			case x.Is(ir.Constant):
				return constant{r.model.strings.spell(x.Literal())}
			default:
				return handed(place(x))
			}
		})
	}
	if f, _ := t.finish(results); len(results) > 0 || len(f.Body.Ops) > 0 || at.from == nil {
		if p.executable, err = r.compile(f); err != nil {
			return nil, err
		}
	}
	p.results = ir.Types(results)
	return p, nil
}
