package codegen

import (
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// radixSort sorts keys and their positions by one byte after another, the lowest first.
func (r *routineEmitter) radixSort() {
	const buckets = 256
	size, all := r.Key.Type.Bits()/8, r.Builder.Count(r.length, 1)
	keys, positions := r.reserve(r.length*size), r.reserve(r.length*4)
	otherKeys, otherPositions, counts := r.reserve(r.length*size), r.reserve(r.length*4), r.reserve(size*buckets*4)

	r.overKeys(r.VectorBytes/4, vectorize.Stateless(func() {
		r.StoreWhole(r.Eval(r.Key), element(keys, r.Current(r.Var), size))
	}))
	r.writePositions(positions)
	r.Each(r.Builder.Count(size*buckets*4, r.VectorBytes), func(at mir.Value) {
		r.Access(r.Whole(mir.VStore, r.Splat(4, 0)), element(counts, at, 1))
	})
	r.Each(all, func(i mir.Value) {
		for digit := range size {
			count := element(counts, r.Load(1, element(keys, i, size).Plus(digit)), 4).Plus(digit * buckets * 4)
			r.Store(4, count, r.Imm(mir.Add, r.Load(4, count), 1))
		}
	})

	sorted := r.For(r.Builder.Count(size, 1), []mir.Value{keys, positions, otherKeys, otherPositions}, func(digit mir.Value, lists []mir.Value) []mir.Value {
		next, digits := r.Op(mir.Add, counts, r.Imm(mir.Mul, digit, buckets*4)), r.Op(mir.Add, lists[0], digit)
		sharing := r.Load(4, element(next, r.Load(1, mir.Address{Base: digits}), 4))
		// A byte that all keys share orders nothing.
		return r.If(r.Test(sharing, mir.Equal, r.Int(r.length)), func() []mir.Value { return lists }, func() []mir.Value {
			r.For(r.Builder.Count(buckets, 1), []mir.Value{r.Int(0)}, func(bucket mir.Value, before []mir.Value) []mir.Value {
				count := r.Load(4, element(next, bucket, 4))
				r.Store(4, element(next, bucket, 4), before[0])
				return []mir.Value{r.Op(mir.Add, before[0], count)}
			})
			r.Each(all, func(i mir.Value) {
				cursor := element(next, r.Load(1, element(digits, i, size)), 4)
				to := r.Load(4, cursor)
				r.Store(4, cursor, r.Imm(mir.Add, to, 1))
				r.Store(size, element(lists[2], to, size), r.Load(size, element(lists[0], i, size)))
				r.Store(4, element(lists[3], to, 4), r.Load(4, element(lists[1], i, 4)))
			})
			return []mir.Value{lists[2], lists[3], lists[0], lists[1]}
		})
	})
	r.writeOut(sorted[1])
}

// mergeSort merges runs of positions that double in length. Whatever the comparator says, the result is a permutation.
func (r *routineEmitter) mergeSort() {
	positions, other, length := r.reserve(r.length*4), r.reserve(r.length*4), r.Int(r.length)
	r.writePositions(positions)
	below := func(state []mir.Value) mir.Cond { return r.Test(state[0], mir.Less, length) }
	sorted := r.while([]mir.Value{r.Int(1), positions, other}, below, func(pass []mir.Value) []mir.Value {
		run, from, to := pass[0], pass[1], pass[2]
		r.while([]mir.Value{r.Int(0)}, below, func(state []mir.Value) []mir.Value {
			middle := r.Op(mir.Min, r.Op(mir.Add, state[0], run), length)
			end := r.Op(mir.Min, r.Op(mir.Add, middle, run), length)
			r.merge(from, to, state[0], middle, end)
			return []mir.Value{end}
		})
		return []mir.Value{r.Imm(mir.Shl, run, 1), to, from}
	})
	r.writeOut(sorted[1])
}

// goesFirst gives 1 if the comparator puts entry j of a list of positions before entry i, and otherwise 0.
func (r *routineEmitter) goesFirst(positions, j, i mir.Value) (answer []mir.Value) {
	r.Scope(func() {
		r.Bind(r.Var, r.Load(4, element(positions, j, 4)))
		r.Bind(r.Other, r.Load(4, element(positions, i, 4)))
		answer = []mir.Value{r.Imm(mir.And, r.Integer(r.Key), 1)}
	})
	return answer
}

// merge only copies two runs that are already in order, as those in the padding of an open axis are.
func (r *routineEmitter) merge(from, to, start, middle, end mir.Value) {
	span := mir.Span{From: start, To: end, Step: 1, Trips: r.length, NotEmpty: true}
	overlap := r.If(r.Test(middle, mir.Less, end),
		func() []mir.Value { return r.goesFirst(from, middle, r.Imm(mir.Add, middle, -1)) },
		func() []mir.Value { return []mir.Value{r.Int(0)} })[0]
	r.If(r.Test(overlap, mir.Equal, r.Int(0)), func() []mir.Value {
		r.Each(span, func(k mir.Value) { r.Store(4, element(to, k, 4), r.Load(4, element(from, k, 4))) })
		return nil
	}, func() []mir.Value {
		r.interleave(from, to, span, middle)
		return nil
	})
}

// interleave merges the runs that meet at middle, element by element.
func (r *routineEmitter) interleave(from, to mir.Value, span mir.Span, middle mir.Value) {
	constant := func(x int) func() []mir.Value { return func() []mir.Value { return []mir.Value{r.Int(x)} } }
	r.For(span, []mir.Value{span.From, middle}, func(k mir.Value, heads []mir.Value) []mir.Value {
		i, j := heads[0], heads[1]
		compare := func() []mir.Value { return r.goesFirst(from, j, i) }
		second := r.If(r.Test(i, mir.Less, middle), func() []mir.Value {
			return r.If(r.Test(j, mir.Less, span.To), compare, constant(0))
		}, constant(1))[0]
		taken := r.Op(mir.Add, i, r.Op(mir.Mul, r.Op(mir.Sub, j, i), second))
		r.Store(4, element(to, k, 4), r.Load(4, element(from, taken, 4)))
		return []mir.Value{r.Op(mir.Add, i, r.Imm(mir.Xor, second, 1)), r.Op(mir.Add, j, second)}
	})
}
