package codegen

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// routine runs a nest that sorts or selects. A unit is a row.
type routine struct {
	division
	*kir.Routine
	rows []*kir.Atom
}

// routineEmitter emits the routine for one row.
type routineEmitter struct {
	*routine
	*vectorize.Emitter
	length int
	out    mir.Address
}

func newRoutine(n *kir.Nest) *routine {
	r := &routine{Routine: n.Routine, rows: n.Vars}
	length := r.Var.Steps()
	perElement := [...]int{kir.SortByKey: 50, kir.SortByTest: 60 * bits.Len(uint(length)), kir.TopByKey: 3}[r.Kind]
	r.units = kir.Steps(r.rows)
	r.cost = float64(r.units) * float64(length) * float64(perElement)
	if slices.ContainsFunc(r.rows, isCounted) {
		r.live = func(c counter) count { return c.product(c.each(r.rows)...) }
	}
	return r
}

func (r *routine) String() string {
	return [...]string{kir.SortByKey: "radix sort", kir.SortByTest: "merge sort", kir.TopByKey: "selection with a heap"}[r.Kind]
}

func (r *routine) emit(e *vectorize.Emitter, unit mir.Value) {
	bindCounted(e, r.rows, counterOf(e).each(r.rows), unit)
	whenLive(e, slices.DeleteFunc(slices.Clone(r.rows), func(v *kir.Atom) bool { return !v.IsOpen() }), func() { r.emitRow(e) })
}

func (r *routine) emitRow(e *vectorize.Emitter) {
	out := e.Address(r.Buffer, r.Start)
	re := &routineEmitter{routine: r, Emitter: e, length: r.Var.Steps(), out: mir.Address{Base: e.Pointer(out), Disp: out.Disp}}
	switch r.Kind {
	case kir.SortByKey:
		re.radixSort()
	case kir.SortByTest:
		re.mergeSort()
	default:
		re.selectTop()
	}
}

// reserve sets scratch memory aside, with room after it for a whole vector to be stored, and returns its address.
func (r *routineEmitter) reserve(bytes int) mir.Value {
	at := scratchAt(r.Emitter, r.scratchBytes)
	r.scratchBytes += arith.RoundUp(bytes, array.Alignment) + array.Alignment
	return r.Imm(mir.Add, at.Base, at.Disp)
}

func element(base, i mir.Value, size int) mir.Address {
	return mir.Address{Base: base, Index: i, Scale: size}
}

// overKeys runs body along the row, that many lanes at a time, unless the keys lie too far apart for lanes.
func (r *routineEmitter) overKeys(lanes int, body vectorize.Step) {
	if r.CanRunAlong(r.Var) {
		r.Across(r.Var, r.All(r.Var), lanes, nil, body)
	} else {
		r.Over(r.Var, r.All(r.Var), nil, body)
	}
}

// writePositions fills a list with 0, 1, 2…
func (r *routineEmitter) writePositions(list mir.Value) {
	r.Across(r.Var, r.All(r.Var), r.VectorBytes/4, nil, vectorize.Stateless(func() {
		r.StoreWhole(r.Positions(), element(list, r.Current(r.Var), 4))
	}))
}

// writeOut copies a list of positions to the result.
func (r *routineEmitter) writeOut(list mir.Value) {
	r.Each(r.Builder.Count(r.length, 1), func(i mir.Value) {
		r.Store(4, element(r.out.Base, i, 4).Plus(r.out.Disp), r.Load(4, element(list, i, 4)))
	})
}

// while runs body for as long as test holds, and returns the last state.
func (r *routineEmitter) while(init []mir.Value, test func(state []mir.Value) mir.Cond, body func(state []mir.Value) []mir.Value) []mir.Value {
	var current []mir.Value
	return r.Loop(init, mir.Unbounded, func(state []mir.Value) (mir.Cond, []mir.Value) {
		current = state
		return test(state), state
	}, func() []mir.Value { return body(current) })
}
