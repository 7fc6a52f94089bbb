package irtest

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// need says which values an op can take.
type need struct {
	class   array.Class
	exact   bool
	minRank int
	large   bool // the op reads only a part, so the operand may be larger than the room
}

const realTypes = array.Any &^ array.Complex

var (
	anything  = need{class: array.Any}
	exactReal = need{class: realTypes, exact: true}
)

var dimensions = []int{1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 33, 64, 70, 129, 257, 515, 1031, 4099, 20011, 70001}

// dim returns an awkward length, of at most limit if that is positive.
func (g *generator) dim(limit int) int {
	if g.chance(40) {
		return 0
	}
	end, _ := slices.BinarySearch(dimensions, max(limit, 1)+1)
	first := g.rand.IntN(end)
	if g.room > 1000 {
		return dimensions[max(first, g.rand.IntN(end))]
	}
	return dimensions[first]
}

// shape returns a shape of at most room elements.
func (g *generator) shape(rank, room int) []int {
	shape := make([]int, rank)
	for _, axis := range g.rand.Perm(rank) {
		shape[axis] = g.dim(room)
		room /= max(shape[axis], 1)
	}
	return shape
}

func (g *generator) dtype(class array.Class) array.DType {
	allowed := slices.DeleteFunc(slices.Clone(g.dtypes), func(d array.DType) bool { return !d.Is(class) })
	if len(allowed) == 0 {
		allowed = array.DTypes(class)
	}
	return oneOf(g, allowed...)
}

// find returns a value in scope that ok accepts, most often a recent one.
func (g *generator) find(ok func(value) bool) (value, bool) {
	var found *entry
	for _, e := range slices.Backward(g.pool) {
		if ok(e.value) {
			found = e
			if g.chance(3) || !e.used && !g.chance(4) {
				break
			}
		}
	}
	if found == nil {
		return value{}, false
	}
	found.used = true
	return found.value, true
}

// pick returns a value of any shape.
func (g *generator) pick(n need) value {
	x, ok := g.find(func(v value) bool {
		return v.DType.Is(n.class) && (v.exact() || !n.exact) && v.Rank() >= n.minRank &&
			(n.large || v.Len() <= 2*g.room) && (v.Len() > 0 || g.chance(3))
	})
	if ok && !g.chance(10) {
		return x
	}
	rank := max(n.minRank, oneOf(g, 0, 1, 1, 2, 2, 2, 3, 3, 4))
	return g.operand(array.Of(g.dtype(n.class), g.shape(rank, g.room)...), n.exact)
}

// operand returns a value of type t: one in scope, one made from another, or a new one.
func (g *generator) operand(t array.Type, exact bool) value {
	if !g.chance(4) {
		if x, ok := g.find(func(v value) bool { return v.Equal(t) && (v.exact() || !exact) }); ok {
			return x
		}
	}
	if g.chance(2) || len(g.lanes) > 0 && g.chance(2) {
		if x, ok := g.find(func(v value) bool { return v.Len() > 0 && (v.exact() || !exact && v.DType == t.DType) }); ok {
			return g.convert(g.resize(x, t.Shape), t.DType)
		}
	}
	return g.fresh(t)
}

// resize cuts or repeats the elements of x, which has some, to fill a shape.
func (g *generator) resize(x value, shape []int) value {
	n := array.Count(shape)
	if axis := slices.Index(shape, x.Len()); axis >= 0 {
		return x.with(g.Broadcast(g.Reshape(x.Value, x.Len()), shape, []int{axis}))
	}
	if x.Len() == 1 {
		return x.with(g.Splat(g.Reshape(x.Value), shape))
	}
	flat := g.Reshape(x.Value, x.Len())
	if copies := (n + x.Len() - 1) / x.Len(); copies > 1 {
		flat = g.Reshape(g.Broadcast(flat, []int{copies, x.Len()}, []int{1}), copies*x.Len())
	}
	start := g.between(0, flat.Len()-n)
	return x.with(g.Reshape(g.SliceAxis(flat, 0, start, start+n), shape...))
}

// fresh returns a new input or constant.
func (g *generator) fresh(t array.Type) value {
	switch {
	case g.chance(12):
		return value{g.Splat(g.Constant(g.data(array.Of(t.DType))), t.Shape), inputSpan}
	case g.entry == nil || g.chance(6):
		return value{g.Constant(g.data(t)), inputSpan}
	}
	g.inputs = append(g.inputs, g.data(t))
	x := value{g.ParamOf(g.entry, t), inputSpan}
	g.pool = append(g.pool, &entry{x, true})
	return x
}

// data returns floats within inputSpan, or integers that are mostly small.
func (g *generator) data(t array.Type) *array.Array {
	a := array.New(t)
	wild := g.chance(4)
	half := func() float64 { return float64(g.between(-8, 8)) / 2 }
	for i := range a.Len() {
		switch {
		case t.DType.Is(array.Inexact):
			a.SetComplex(i, complex(half(), half()))
		case t.DType == array.Bool:
			a.SetBits(i, g.rand.Uint64()&1)
		case wild && g.chance(2):
			least, most := t.DType.Limits()
			a.SetBits(i, oneOf(g, g.rand.Uint64(), g.rand.Uint64(), uint64(least), most))
		case t.DType.Is(array.Signed):
			a.SetBits(i, uint64(g.between(-9, 20)))
		default:
			a.SetBits(i, uint64(g.between(0, 20)))
		}
	}
	return a
}

// varying returns an Int32 scalar that, inside a map, most often differs between lanes.
func (g *generator) varying() *ir.Value {
	x := g.operand(array.Of(array.Int32), true).Value
	if len(g.lanes) > 0 && !g.chance(3) {
		return g.Apply(ir.Add, x, oneOf(g, g.lanes...).Value)
	}
	return x
}

// indices returns integers that are mostly from 0 to limit, and at times far outside.
func (g *generator) indices(dtype array.DType, shape []int, limit int) *ir.Value {
	if len(g.lanes) > 0 && g.chance(6) {
		return g.Splat(g.Convert(oneOf(g, g.lanes...).Value, dtype), shape)
	}
	x := g.operand(array.Of(dtype, shape...), true).Value
	if g.chance(8) {
		return x
	}
	if limit > 20 {
		x = g.scalarOp(ir.Mul, x, float64(limit/20+1))
	}
	if g.chance(2) && dtype.Is(array.Signed) {
		x = g.Apply(ir.Abs, x)
	}
	return g.scalarOp(ir.Rem, x, float64(limit+g.between(1, 2)))
}

func (g *generator) indexType() array.DType {
	if g.cfg.DTypes == nil && g.chance(4) {
		return g.dtype(array.Integer)
	}
	return array.Int32
}
