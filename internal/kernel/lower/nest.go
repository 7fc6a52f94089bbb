package lower

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/live"
)

// nest is a kir.Nest under construction.
type nest struct {
	*kir.Nest
	*Lowerer
	root  *ir.Op
	dense []*ir.Value // see Nest

	values  []*ir.Value // by buffer
	known   map[elementOf]*kir.Node
	scalars map[*ir.Value][]*kir.Node // the elements of values that are held one by one
	slices  map[*ir.Value]laneSlice
	inLanes bool // within a region whose values are held one by one

	// isFlat means that it starts from one loop over all elements, which only a nest that mayBeFlat does.
	isFlat, mayBeFlat bool

	splits  map[axisOf][]int // the lengths of the loops that an axis is split into
	loops   map[*kir.Atom]loopOf
	lengths map[*kir.Atom]*ir.Value // what each variable's Limit is
	covered int                     // the filled Extents being evaluated, which hide undefined elements
}

// point is an index into an array: along each axis, and from its start.
type point struct {
	axes []*kir.Index
	flat *kir.Index
}

type elementOf struct {
	value *ir.Value
	flat  *kir.Index
}

// axisOf names an axis of an op's results, or, with a nil op, of the nest itself.
type axisOf struct {
	op   *ir.Op
	axis int
}

// loopOf says which of an axis's loops a variable is.
type loopOf struct {
	axisOf
	part int
}

func newNest(l *Lowerer, root *ir.Op, splits map[axisOf][]int) *nest {
	return &nest{
		Nest: &kir.Nest{Builder: kir.NewBuilder()}, Lowerer: l, root: root, splits: splits,
		known: map[elementOf]*kir.Node{}, scalars: map[*ir.Value][]*kir.Node{}, slices: map[*ir.Value]laneSlice{},
		loops: map[*kir.Atom]loopOf{}, lengths: map[*kir.Atom]*ir.Value{},
	}
}

func (n *nest) point(shape []int, axes []*kir.Index) point {
	return point{axes, n.Sum(0, axes, array.Strides(shape))}
}

// unflatten is the point of a shape that lies flat elements from its start.
func (n *nest) unflatten(shape []int, flat *kir.Index) point {
	axes, above := make([]*kir.Index, len(shape)), n.At(0)
	for axis, stride := range array.Strides(shape) {
		if shape[axis] == 1 {
			axes[axis] = n.At(0)
			continue
		}
		quotient := n.Quotient(flat, stride)
		axes[axis], above = n.Plus(quotient, -shape[axis], above), quotient
	}
	return point{axes, flat}
}

// nth is the point of a shape's element i.
func (n *nest) nth(shape []int, i int) point {
	axes := make([]*kir.Index, len(shape))
	for axis, rest := len(shape)-1, i; axis >= 0; axis-- {
		axes[axis], rest = n.At(rest%shape[axis]), rest/shape[axis]
	}
	return point{axes, n.At(i)}
}

// loopsOver declares variables that run over a shape, for an op's reduction or, if op is nil, for the nest.
// limits is nil, or has the limit of each axis that has one.
func (n *nest) loopsOver(op *ir.Op, shape []int, limits []*kir.Limit) (vars []*kir.Atom, axes []*kir.Index) {
	for axis, dim := range shape {
		key, index := axisOf{op, axis}, n.At(0)
		if n.splits[key] == nil {
			n.splits[key] = []int{dim}
		}
		for part, length := range n.splits[key] {
			v := n.Var(length)
			if part == 0 && limits != nil {
				v.Limit = limits[axis].Then(kir.Map{Scale: 1, Divisor: dim / length})
			}
			// Splitting rounds a limit up, which a sum and an exact loop cannot allow.
			if v.Limit == nil || op == nil && v.Limit.Kind != kir.Exact {
				n.loops[v] = loopOf{key, part}
			}
			vars, index = append(vars, v), n.Plus(n.Of(v), length, index)
		}
		axes = append(axes, index)
	}
	return vars, axes
}

// limitsOf makes limits of lengths, which are nil or one for each axis of a shape.
func (n *nest) limitsOf(lengths []live.Length, shape []int) []*kir.Limit {
	limits := make([]*kir.Limit, len(shape))
	for axis, length := range lengths {
		if length.Of != nil && shape[axis] > 1 {
			limit := &kir.Limit{Length: n.scalar(length.Of), Kind: kir.Padded, Bound: shape[axis]}
			limits[axis] = limit.Then(kir.Map{Scale: 1, Offset: length.Offset, Divisor: 1})
		}
	}
	return limits
}

// needed gives the limits of the root's results, for the axes of a shape that are longer than 1.
func (n *nest) needed(shape []int) []*kir.Limit { return n.limitsOf(n.Limits[n.root].Results, shape) }

// over makes the nest run over a shape.
func (n *nest) over(shape []int) point { return n.overLimited(shape, nil) }

// overLimited is over, with the limit of each axis that has one.
func (n *nest) overLimited(shape []int, limits []*kir.Limit) point {
	vars, axes := n.loopsOver(nil, shape, limits)
	n.Vars = vars
	return n.point(shape, axes)
}

// overElements runs the nest over the needed elements of a shape, for a builder that needs no loop for each axis.
func (n *nest) overElements(shape []int, limits []*kir.Limit) point {
	n.mayBeFlat = n.Limits == nil
	if n.isFlat {
		return n.unflatten(shape, n.over([]int{array.Count(shape)}).flat)
	}
	return n.overLimited(shape, limits)
}

// refine splits loops whose variable is divided by a factor of its length, and reports whether there were any.
func (n *nest) refine() bool {
	refined := map[axisOf]bool{}
	for _, q := range n.Quotients() {
		v := q.Dividend.Var()
		loop, found := n.loops[v]
		if found && !refined[loop.axisOf] && v.Steps()%q.Divisor == 0 {
			n.splits[loop.axisOf] = slices.Replace(n.splits[loop.axisOf], loop.part, loop.part+1, v.Steps()/q.Divisor, q.Divisor)
			refined[loop.axisOf] = true
		}
	}
	return len(refined) > 0
}

func (n *nest) buffer(v *ir.Value) int { return n.bufferAs(v, v.DType) }

// bufferAs is v's memory, with elements of a type.
func (n *nest) bufferAs(v *ir.Value, dtype array.DType) int {
	element := elementwise.ElementOf(dtype)
	for i, value := range n.values {
		if value == v && n.Buffers[i].Element == element {
			return i
		}
	}
	i := n.Buffer(element)
	n.values = append(append(n.values, make([]*ir.Value, i-len(n.values))...), v)
	return i
}

func (n *nest) load(v *ir.Value, flat *kir.Index) *kir.Node {
	if d, found := n.Dense[v]; found {
		return n.loadDense(d, v.Shape, flat)
	}
	return elementwise.Decode(n.Builder, v.DType, n.Load(n.buffer(v), flat))
}

func (n *nest) storeOf(v *ir.Value, flat *kir.Index, x *kir.Node) kir.Store {
	if d, found := n.Dense[v]; found {
		return n.storeDense(d, v.Shape, flat, x)
	}
	return kir.Store{Buffer: n.buffer(v), Index: flat, Value: elementwise.Encode(n.Builder, v.DType, x)}
}

func (n *nest) store(v *ir.Value, flat *kir.Index, x *kir.Node) {
	n.Stores = append(n.Stores, n.storeOf(v, flat, x))
}

// limit notes that what is being computed is undefined once index reaches length.
func (n *nest) limit(index *kir.Index, length *ir.Value) {
	if v := index.Var(); v != nil && v.Limit == nil && n.covered == 0 {
		n.lengths[v], v.Limit = length, &kir.Limit{Length: n.scalar(length), Kind: kir.Sparse}
	}
}

// noteExtents records, for a value that the nest writes at these axes, where it stops early.
func (n *nest) noteExtents(v *ir.Value, axes []*kir.Index) {
	delete(n.extents, v)
	for axis, index := range axes {
		if length := n.lengths[index.Var()]; length != nil {
			if n.extents[v] == nil {
				n.extents[v] = make([]*ir.Value, v.Rank())
			}
			n.extents[v][axis] = length
		}
	}
}
