package irtest

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// IndexedLoops returns a program of the kind that is written element by element, and inputs for it.
// Its loops and branches read and write single elements, rows and windows of a few arrays, at indices that follow
// the counters or the data and may be out of range. Floats hold only small integers, so every result is exact.
func IndexedLoops(seed uint64) (*ir.Func, []*array.Array) {
	g := &indexer{generator: newGenerator(seed, Config{})}
	var arrays []*ir.Value
	for range g.between(1, 3) {
		shape := oneOf(g.generator, []int{g.between(2, 12)}, []int{g.between(9, 300)}, []int{g.between(2, 20), g.between(1, 40)})
		dtype := oneOf(g.generator, array.Int32, array.Int32, array.Float32, array.Float32, array.Float64, array.Int64, array.Int8, array.Uint16, array.Float16, array.Bool)
		arrays = append(arrays, g.data(array.Of(dtype, shape...)))
	}
	g.arrays, g.numbers = len(arrays), []*ir.Value{g.data(array.Of(array.Int32))}
	g.old = slices.Clone(arrays)
	state := append(arrays, g.data(array.Of(array.Int32)), g.data(array.Of(array.Int32)))
	return g.Finish("main", g.repeat(state)...), g.inputs
}

// indexer builds the statements of IndexedLoops. Each changes a state, which lists the arrays and then some Int32s.
type indexer struct {
	*generator
	arrays   int
	counters []*ir.Value // of the enclosing loops
	numbers  []*ir.Value // other Int32s in scope
	old      []*ir.Value // earlier versions of the arrays
}

// data adds an input of small integers.
func (g *indexer) data(t array.Type) *ir.Value {
	a := array.New(t)
	for i := range a.Len() {
		if t.DType.Is(array.Signed | array.Float) {
			a.SetFloat(i, float64(g.between(-3, 20)))
		} else {
			a.SetFloat(i, float64(g.between(0, 1)*g.between(1, 20)))
		}
	}
	g.inputs = append(g.inputs, a)
	return g.Param(t)
}

func (g *indexer) number(state []*ir.Value) *ir.Value {
	return oneOf(g.generator, slices.Concat(state[g.arrays:], g.numbers[max(len(g.numbers)-3, 0):], g.counters)...)
}

func (g *indexer) holds(state []*ir.Value) *ir.Value {
	return g.Compare(oneOf(g.generator, ir.LT, ir.GE, ir.NE), g.scalarOp(ir.And, g.number(state), 3), g.scalarOp(ir.And, g.number(state), 5))
}

// position is an index into an axis of n elements. Often it is next to the last counter, so that trips meet.
func (g *indexer) position(state []*ir.Value, n int, dtype array.DType) *ir.Value {
	i := g.counters[len(g.counters)-1]
	switch g.between(0, 7) {
	case 0:
		i = g.Scalar(array.Int32, float64(g.between(0, n-1)))
	case 1, 2:
		i = g.number(state)
	case 3:
		i = g.Apply(ir.Sub, g.Scalar(array.Int32, float64(n-g.between(0, 2))), i)
	default:
		i = g.scalarOp(ir.Add, i, float64(g.between(-1, 1)))
	}
	i = g.Convert(i, dtype)
	if dtype == array.Int64 && g.chance(8) {
		i = g.Apply(ir.Add, i, g.Scalar(dtype, oneOf(g.generator, -1.0, 1)*(1<<32)))
	}
	if dtype.Is(array.Signed) && n < 100 && g.chance(2) { // as in NumPy
		i = g.Apply(ir.Select, g.Compare(ir.LT, i, g.Scalar(dtype, 0)), g.Apply(ir.Add, i, g.Scalar(dtype, float64(n))), i)
	}
	return i
}

// place picks an element, a row or a window of x.
func (g *indexer) place(state []*ir.Value, x *ir.Value) (starts []*ir.Value, sizes []int) {
	dtype := oneOf(g.generator, array.Int32, array.Int32, array.Int32, array.Int32, array.Int64, array.Uint32, array.Int8)
	for _, n := range x.Shape {
		starts, sizes = append(starts, g.position(state, n, dtype)), append(sizes, 1)
	}
	if last := x.Rank() - 1; g.chance(4) {
		sizes[last] = oneOf(g.generator, x.Shape[last], g.between(1, min(x.Shape[last], 5)))
	}
	return starts, sizes
}

func (g *indexer) slice(x *ir.Value, starts []*ir.Value, sizes []int) *ir.Value {
	return g.Convert(g.Op(ir.DynamicSlice, ir.Shape(sizes), append([]*ir.Value{x}, starts...)...), array.Int32)
}

func (g *indexer) read(state []*ir.Value) {
	x := state[g.rand.IntN(g.arrays)]
	if g.chance(6) {
		x = oneOf(g.generator, g.old...)
	}
	starts, sizes := g.place(state, x)
	part := g.slice(x, starts, sizes)
	g.numbers = append(g.numbers, g.Reduce(oneOf(g.generator, ir.Add, ir.Max), part, ir.Axes(part.Rank())...))
}

func (g *indexer) write(state []*ir.Value) {
	k := g.rand.IntN(g.arrays)
	x := state[k]
	starts, sizes := g.place(state, x)
	update := g.Splat(g.number(state), sizes)
	if !g.chance(3) {
		others, _ := g.place(state, x)
		update = g.Apply(oneOf(g.generator, ir.Add, ir.Xor), update, g.slice(x, others, sizes))
	}
	update = g.Convert(g.Apply(ir.And, update, g.Full(update.Type, 31)), x.DType)
	if g.chance(4) { // A scatter drops what a slice would clamp.
		indices := g.Concat(0, ir.Each(starts, func(i *ir.Value) *ir.Value { return g.Reshape(i, 1) })...)
		spec := ir.ScatterSpec{Indexing: ir.Indexing{WindowAxes: ir.Axes(x.Rank()), IndexedAxes: ir.Axes(x.Rank())}}
		state[k] = g.Emit(ir.Scatter, spec, []*ir.Value{x, indices, update}, g.Overwriter(x.DType))[0]
	} else {
		state[k] = g.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{x, update}, starts)...)
	}
	if g.chance(8) {
		state[k] = g.Apply(ir.Select, g.Splat(g.holds(state), x.Shape), state[k], x)
	}
	g.old = append(g.old, x)
}

// statements emits a few, in a scope of their own.
func (g *indexer) statements(state []*ir.Value) []*ir.Value {
	defer func(numbers, old []*ir.Value) { g.numbers, g.old, g.depth = numbers, old, g.depth+1 }(g.numbers, g.old)
	g.depth--
	state = slices.Clone(state)
	for range g.between(1, 5) {
		switch choice, k := g.between(0, 11), g.between(g.arrays, len(state)-1); {
		case choice < 3:
			g.read(state)
		case choice < 5:
			state[k] = g.Apply(oneOf(g.generator, ir.Add, ir.Sub, ir.Min, ir.Xor), g.number(state), g.number(state))
		case choice == 5:
			state[k], state[g.arrays] = state[g.arrays], state[k]
		case choice == 6 && g.depth > 0:
			copy(state, g.repeat(state))
		case choice == 7 && g.depth > 0:
			copy(state, g.choose(state))
		default:
			g.write(state)
		}
	}
	return state
}

func (g *indexer) choose(state []*ir.Value) []*ir.Value {
	selector, branches := g.holds(state), make([]*ir.Region, 2)
	if g.chance(3) {
		selector, branches = g.scalarOp(ir.Rem, g.number(state), 4), make([]*ir.Region, 3)
	}
	for i := range branches {
		branches[i] = g.Region(nil, func([]*ir.Value) []*ir.Value {
			if g.chance(3) {
				return slices.Clone(state)
			}
			return g.statements(state)
		})
	}
	return g.Emit(ir.Case, nil, []*ir.Value{selector}, branches...)
}

// repeat emits a loop, whose number of trips may depend on the data.
func (g *indexer) repeat(state []*ir.Value) []*ir.Value {
	limit := g.Scalar(array.Int32, float64(g.between(0, 5*g.depth)))
	if g.chance(2) {
		limit = g.scalarOp(ir.And, g.number(state), 7)
	}
	within := func(counter *ir.Value) (leave func()) {
		counters, numbers := g.counters, g.numbers
		g.counters = append(g.counters, counter)
		return func() { g.counters, g.numbers = counters, numbers }
	}
	start := g.Scalar(array.Int32, float64(g.between(-1, 1)))
	return g.While(append([]*ir.Value{start}, state...), func(p []*ir.Value) *ir.Value {
		defer within(p[0])()
		more := g.Compare(ir.LT, p[0], limit)
		if g.chance(4) {
			g.read(p[1:])
			more = g.Apply(ir.And, more, g.Compare(ir.NE, g.scalarOp(ir.And, g.numbers[len(g.numbers)-1], 7), p[0]))
		}
		return more
	}, func(p []*ir.Value) []*ir.Value {
		defer within(p[0])()
		return append([]*ir.Value{g.scalarOp(ir.Add, p[0], 1)}, g.statements(p[1:])...)
	})[1:]
}
