package lower

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
)

// plain is the nest that runs over the root's results and stores each element.
func (n *nest) plain() {
	shape := n.root.Results[0].Shape
	at := n.overElements(shape, n.needed(shape))
	for i, x := range n.compute(n.root, at) {
		if v := n.root.Results[i]; n.Stored(v) {
			n.store(v, at.flat, x)
			n.noteExtents(v, at.axes)
		}
	}
}

func (n *nest) scatter() {
	op, spec, count := n.root, n.root.Attr.(ir.ScatterSpec), len(n.root.Results)
	target, indices, updates := op.Results[0], op.Args[count], op.Args[count+1:]
	at := n.over(updates[0].Shape)
	sizes := ir.Repeat(1, target.Rank())
	for i, axis := range spec.SpannedAxes(target.Rank()) {
		sizes[axis] = updates[0].Shape[spec.WindowAxes[i]]
	}
	for i := range spec.IndexedAxes {
		n.stopAtDropped(indices, n.component(spec.Indexing, indices, at, i))
	}
	axes, fits := n.indexed(spec.Indexing, target, sizes, indices, at)
	flat := n.point(target.Shape, axes).flat

	// Steps of a variable that alone decides an axis of the target cannot meet.
	for _, v := range n.Vars {
		v.Ordered = !spec.Unique
		for axis, index := range axes {
			v.Ordered = v.Ordered && (index.Scale(v) == 0 || slices.Contains(spec.IndexedAxes, axis))
		}
	}
	var args []*kir.Node
	for _, v := range op.Results {
		args = append(args, n.load(v, flat))
	}
	for _, update := range updates {
		args = append(args, n.element(update, at))
	}
	for i, x := range n.call(op.Regions[0], args) {
		s := n.storeOf(op.Results[i], flat, x)
		if fits != n.Bool(true) {
			s.When = n.Apply(kir.And, fits, cmp.Or(s.When, fits))
		}
		n.Stores = append(n.Stores, s)
	}
}

// stopAtDropped ends a Scatter's loop where an Extent makes its indices negative.
func (n *nest) stopAtDropped(v *ir.Value, at point) {
	for v.Op != nil && (fuse.IsView(v.Op) || v.Is(ir.Concat) && at.axes[v.Op.Axis()].IsConst()) && !n.Stored(v) {
		if v.Is(ir.Concat) {
			v, at = n.joined(v.Op, at)
		} else {
			v, at = n.source(v.Op, at)
		}
	}
	if v.Is(ir.Extent) && len(v.Op.Args) == 3 {
		if fill := v.Op.Args[2].Literal(); fill != nil && fill.Float(0) < 0 {
			n.limit(at.axes[v.Op.Axis()], v.Op.Args[1])
		}
	}
}

// rows makes the nest run over all of a shape but one axis. It returns a map from a place along that to a point.
func (n *nest) rows(shape []int, axis int) func(along *kir.Index) point {
	others := ir.With(shape, axis, 1)
	axes := n.overLimited(others, n.needed(others)).axes
	return func(along *kir.Index) point { return n.point(shape, ir.With(axes, axis, along)) }
}

func (n *nest) cumulative() {
	x, v, spec := n.root.Args[0], n.root.Results[0], n.root.Attr.(ir.CumulativeSpec)
	row, step := n.rows(x.Shape, spec.Axis), n.Var(x.Shape[spec.Axis])
	step.Limit = n.needed(x.Shape)[spec.Axis]
	at := row(n.Of(step))
	if spec.Reverse {
		at = row(n.Affine(n.Of(step), -1, step.Max))
	}
	dtype := x.DType
	if spec.Monoid == ir.Add && dtype == array.Float32 {
		dtype = array.Float64 // as fast, and a long sum does not stall
	}
	n.Loops = append(n.Loops, n.Fold([]*kir.Atom{step}, []*kir.Node{n.identity(spec.Monoid, dtype)},
		func(state []*kir.Node) ([]*kir.Node, []kir.Store) {
			term := elementwise.Apply(n.Builder, ir.Convert, ir.ElementType(dtype), x.DType, n.element(x, at))
			total := elementwise.Apply(n.Builder, spec.Monoid, nil, dtype, state[0], term)
			return []*kir.Node{total}, []kir.Store{n.storeOf(v, at.flat, elementwise.Apply(n.Builder, ir.Convert, ir.ElementType(x.DType), dtype, total))}
		}))
	n.noteExtents(v, ir.With(at.axes, spec.Axis, n.At(0)))
}

// compact writes each position at the count so far, where the next overwrites it unless it is true.
func (n *nest) compact() {
	mask, length, positions, count := n.root.Args[0], n.root.Args[1], n.root.Results[0], n.root.Results[1]
	total := n.Int(kir.I32, 0)
	if mask.Len() > 0 {
		step := n.Var(mask.Len())
		step.Ordered, step.Limit = true, &kir.Limit{Length: n.scalar(length), Kind: kir.Sparse}
		i := n.Of(step)
		c := n.Fold([]*kir.Atom{step}, []*kir.Node{total}, func(state []*kir.Node) (next []*kir.Node, stores []kir.Store) {
			keep := n.at(mask, []*kir.Index{i})
			if i.IsConst() {
				keep = n.Apply(kir.And, keep, n.Apply(kir.Lt, total, step.Limit.Length))
			}
			if n.Stored(positions) {
				stores = append(stores, n.storeOf(positions, n.Clamped(state[0], step.Max), n.Value(kir.I32, i)))
			}
			return []*kir.Node{n.Apply(kir.Add, state[0], elementwise.Apply(n.Builder, ir.Convert, ir.ElementType(array.Int32), array.Bool, keep))}, stores
		})
		n.Loops, total = append(n.Loops, c), c.Results[0]
	}
	if n.Stored(count) {
		n.store(count, n.At(0), total)
	}
}
