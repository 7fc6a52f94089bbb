package codegen

import (
	"math"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// An item is a key above the complement of a 31-bit position, so that of two items the greater wins.
const (
	positionBits = 31
	positionMask = 1<<positionBits - 1
)

// selectTop keeps the best items so far in a heap, with the worst on top. Vector
// code passes over the keys below that one's, which soon are nearly all.
func (r *routineEmitter) selectTop() {
	const lanes = 32
	// The heap counts from 1. After its end comes an item that nothing is above, so that each parent has two children.
	heap, keys, threshold := r.reserve(8*(r.Routine.Count+2)), r.reserve(4*lanes), mir.Address{Base: r.reserve(4)}
	top, count := mir.Address{Base: heap, Disp: 8}, r.Int(r.Routine.Count)
	r.Each(r.Builder.Count(r.Routine.Count, 1), func(i mir.Value) { r.Store(8, element(heap, i, 8).Plus(8), r.Int(0)) })
	r.Store(8, element(heap, count, 8).Plus(8), r.Int(math.MaxInt))
	r.Store(4, threshold, r.Int(0))

	r.overKeys(lanes, vectorize.Stateless(func() {
		key := r.Eval(r.Key)
		least := r.Access(mir.Instr{Op: mir.VLoadSplat, Size: 4}, threshold)
		passing := vectorize.Value{Regs: make([]mir.Value, arith.CeilDiv(4*r.Lanes(), r.VectorBytes))}
		for i := range passing.Regs {
			passing.Regs[i] = r.Vec(mir.VEq, mir.I32, r.Vec(mir.VMaxU, mir.I32, key.Reg(i), least), key.Reg(i))
		}
		r.When(r.Any(passing), func() {
			r.StoreWhole(key, mir.Address{Base: keys})
			bits := r.Int(0)
			for i, mask := range passing.Regs {
				bits = r.Op(mir.Or, bits, r.Imm(mir.Shl, r.Pure(mir.Instr{Op: mir.SignBits, Args: [3]mir.Value{mask}}), i*r.VectorBytes/4))
			}
			r.eachBit(r.Imm(mir.And, bits, 1<<r.Lanes()-1), func(lane mir.Value) {
				position := r.Imm(mir.Xor, r.Op(mir.Add, r.Current(r.Var), lane), positionMask)
				item := r.Op(mir.Or, r.Imm(mir.Shl, r.Load(4, element(keys, lane, 4)), positionBits), position)
				r.When(r.Test(r.Load(8, top), mir.Less, item), func() { r.sink(heap, item, count) })
			})
			r.Store(4, threshold, r.Imm(mir.Shr, r.Load(8, top), positionBits))
		})
	}))

	r.Each(r.Builder.Count(r.Routine.Count, 1), func(i mir.Value) {
		size := r.Op(mir.Sub, count, i)
		r.Store(4, element(r.out.Base, size, 4).Plus(r.out.Disp-4), r.Imm(mir.Xor, r.Imm(mir.And, r.Load(8, top), positionMask), positionMask))
		last := r.Load(8, element(heap, size, 8))
		r.Store(8, element(heap, size, 8), r.Int(math.MaxInt))
		r.sink(heap, last, r.Imm(mir.Sub, size, 1))
	})
}

func (r *routineEmitter) eachBit(bits mir.Value, body func(bit mir.Value)) {
	r.while([]mir.Value{bits}, func(state []mir.Value) mir.Cond { return r.Test(state[0], mir.NotEqual, r.Int(0)) },
		func(state []mir.Value) []mir.Value {
			body(r.Pure(mir.Instr{Op: mir.TrailingZeros, Args: [3]mir.Value{state[0]}}))
			return []mir.Value{r.Op(mir.And, state[0], r.Imm(mir.Sub, state[0], 1))}
		})
}

// sink replaces the top of a heap of that size with item, which moves down to its place.
func (r *routineEmitter) sink(heap, item, size mir.Value) {
	var hole, child, least mir.Value
	place := r.Loop([]mir.Value{r.Int(1)}, positionBits, func(state []mir.Value) (mir.Cond, []mir.Value) {
		hole = state[0]
		left := r.Imm(mir.Shl, hole, 1)
		lesser := r.If(r.Test(size, mir.Less, left), func() []mir.Value { return []mir.Value{left, item} }, func() []mir.Value {
			x, y := r.Load(8, element(heap, left, 8)), r.Load(8, element(heap, left, 8).Plus(8))
			return []mir.Value{r.Op(mir.Add, left, r.Imm(mir.Shr, r.Op(mir.Sub, y, x), 63)), r.Op(mir.Min, x, y)}
		})
		child, least = lesser[0], lesser[1]
		return r.Test(least, mir.Less, item), state
	}, func() []mir.Value {
		r.Store(8, element(heap, hole, 8), least)
		return []mir.Value{child}
	})
	r.Store(8, element(heap, place[0], 8), item)
}
